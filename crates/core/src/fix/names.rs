//! Gives tools and formats names that every provider takes.

use std::sync::Arc;

use super::account::Change;
use super::record::Rewrite;
use super::rewrite::{free_name, plain_name};
use crate::check::Gate;
use crate::request::document::{Found, Head};

/// The new name, if the old one is refused. `taken` are the other names of the request.
pub fn rename(
    found: &Found,
    gates: &[Arc<Gate>],
    taken: &[String],
    may_reshape: bool,
) -> Option<(String, Change)> {
    let head = found.head.as_ref()?;
    let refusals = |head: &Head| {
        Vec::from_iter(
            gates
                .iter()
                .filter_map(|gate| gate.check_name(head, found.is_tool)),
        )
    };
    let reasons = Some(refusals(head)).filter(|reasons| !reasons.is_empty())?;
    // A reply names the tool that it calls, and never its format.
    (may_reshape || !found.is_tool).then_some(())?;
    let plain = plain_name(&found.name, |own| own == '-');
    let candidates = [
        plain.clone(),
        plain_name(&format!("_{plain}"), |own| own == '-'),
    ];
    let mut candidates = candidates
        .into_iter()
        .map(|name| free_name(&name, |name| taken.iter().any(|other| other == name)));
    let name = candidates.find(|name| {
        refusals(&Head {
            name: Some(name.clone()),
            ..head.clone()
        })
        .is_empty()
    })?;
    let (rewrite, what) = if found.is_tool {
        (Rewrite::RenameTool, "tool")
    } else {
        (Rewrite::RenameFormat, "response format")
    };
    let mut change = Change::plain(rewrite, format!("names the {what} `{name}`"));
    (change.summary.keyword, change.reasons) = (Some("name".into()), reasons);
    Some((name, change))
}
