//! Writes recursion out to a fixed depth, and removes the parts that no value can fit.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::loosen;
use super::references::{define, define_root};
use super::site::{Edit, Site, replace_key};
use crate::fix::account::Loss;
use crate::fix::draft::{FIELDS, definition_around, mark};
use crate::fix::record::Rewrite;
use crate::schema::graph::Graph;
use crate::schema::walk::{self, Keywords};
use crate::source::json::steps;

/// The deepest that passes every limit is taken.
const LEVELS: [usize; 5] = [5, 4, 3, 2, 1];

pub fn cut(site: &Site) -> Option<Edit> {
    (site.is_error() && site.whole.is_recursive(site.schema)).then_some(())?;
    Edit::first_of(LEVELS.map(|levels| {
        let message = format!("writes the recursion out {levels} levels deep");
        let edit = site.edit_root(Rewrite::CutRecursion, message, move |root| {
            unroll(root, levels)
        });
        let loss = format!("a value that is nested more than {levels} levels deep cannot be given");
        edit.moving()
            .of_keyword("$ref")
            .losing(Loss::DeeperValues, loss)
    }))
}

/// Each definition on a cycle gets a copy for each level, whose references lead one level down.
fn unroll(root: &mut Value, levels: usize) {
    define_root(root);
    let graph = Graph::new(root);
    // By the reference to each definition on a cycle: its own references on that cycle, and where they stand.
    let mut cycles: Vec<(String, Vec<(String, String)>)> = Vec::new();
    for id in graph.written().filter(|id| graph.is_recursive(*id)) {
        let (at, keywords) = (graph.pointer(id), graph[id].keywords());
        let own = definition_around(&at);
        let link = (
            at[own.len()..].to_owned(),
            keywords["$ref"].as_str().unwrap_or_default().to_owned(),
        );
        match cycles.last_mut().filter(|(last, _)| last[1..] == own) {
            Some((_, links)) => links.push(link),
            None => cycles.push((format!("#{own}"), vec![link])),
        }
    }
    // A definition is missing from the level below if no value fits it there.
    let mut below: HashMap<&String, String> = HashMap::default();
    for level in (1..=levels).rev() {
        let mut here = HashMap::default();
        for (reference, links) in &cycles {
            let mut copy = root.pointer(&reference[1..]).cloned().unwrap_or_default();
            for (at, target) in links.iter().rev() {
                match (copy.pointer_mut(at), below.get(target)) {
                    (Some(Value::Object(holder)), Some(deeper)) => {
                        holder["$ref"] = deeper.clone().into()
                    }
                    (Some(holder), None) => *holder = false.into(),
                    _ => {}
                }
            }
            prune(&mut copy, true);
            let name = format!(
                "{}_{level}",
                steps(&reference[1..]).last().unwrap_or_default()
            );
            match (level, root.pointer_mut(&reference[1..])) {
                (1, Some(own)) => {
                    *own = copy;
                }
                _ if copy == false => {}
                _ => {
                    _ = here.insert(
                        reference,
                        define(root, &name, super::merge::anonymous(copy)),
                    )
                }
            }
        }
        below = here;
    }
}

/// Makes `schema` `false` if a part that it needs is, and removes the other such parts. An array
/// of those can still be empty, which is kept only where the value cannot be left out.
fn prune(schema: &mut Value, is_needed: bool) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    let mut is_never = false;
    for keyword in ["anyOf", "oneOf", "allOf", "prefixItems"] {
        if let Some(Value::Array(branches)) = keywords.get_mut(keyword) {
            let is_union = matches!(keyword, "anyOf" | "oneOf");
            branches
                .iter_mut()
                .for_each(|branch| prune(branch, is_needed || !is_union));
            branches.retain(|branch| !is_union || *branch != false);
            is_never |= branches.is_empty() || branches.contains(&false.into());
        }
    }
    // A union that is down to null alone is better said so.
    if let [only] = walk::members(keywords, "anyOf")
        && only["type"] == "null"
        && !keywords.contains_key("type")
    {
        replace_key(keywords, "anyOf", "type", "null".into());
    }
    let required = walk::members(keywords, "required").to_vec();
    let fields = mark(keywords, FIELDS).clone();
    for keyword in ["properties", "patternProperties"] {
        if let Some(Value::Object(named)) = keywords.get_mut(keyword) {
            named.retain(|name, rule| {
                let (was_false, is_required) = (
                    *rule == false && keyword != "properties",
                    required.contains(&json!(name)),
                );
                prune(rule, is_required && fields[name]["null"].is_null());
                is_never |= is_required && *rule == false;
                was_false || *rule != false
            });
        }
    }
    for keyword in ["additionalProperties", "items"] {
        if let Some(rule) = keywords.get_mut(keyword) {
            prune(rule, true);
        }
    }
    if keywords.get("items") == Some(&false.into()) && !keywords.contains_key("prefixItems") {
        is_never |= !is_needed || keywords.get("minItems").and_then(Value::as_f64) > Some(0.0);
        end_array(keywords);
    }
    if is_never {
        *schema = false.into();
    }
}

/// Says `items: false` with `maxItems`.
fn end_array(keywords: &mut Keywords) {
    let length = walk::members(keywords, "prefixItems").len() as u64;
    let most = keywords
        .get("maxItems")
        .and_then(Value::as_u64)
        .map_or(length, |most| most.min(length));
    match length {
        0 => keywords["items"] = json!({"type": "null"}),
        _ => _ = keywords.shift_remove("items"),
    }
    keywords.insert("maxItems".into(), most.into());
}

/// `false` in place of a subschema is mended at its holder.
pub fn remove_false(site: &Site) -> Option<Edit> {
    site.is_error().then_some(())?;
    let (before, last) = site.pointer.rsplit_once('/')?;
    let name = steps(site.pointer).last()?;
    let equivalent = |holder: Site, change: Box<dyn FnOnce(&mut Keywords)>| {
        let edit = holder.edit(Rewrite::RemoveFalse, "says `false` in another way", change);
        Edit {
            shown_at: Some(site.pointer.to_owned()),
            ..edit.moving()
        }
    };
    let (holder, keyword) = match before.rsplit_once('/') {
        Some((holder, keyword))
            if walk::Child::at(site.pointer, site.schema).keyword == keyword
                && site.at(holder)?.has(keyword) =>
        {
            (holder, keyword)
        }
        _ => (before, last),
    };
    let holder = site.at(holder)?;
    match keyword {
        "items" if last == "items" => Some(equivalent(holder, Box::new(end_array))),
        "anyOf" | "oneOf"
            if walk::members(holder.keywords, keyword)
                .iter()
                .any(|branch| *branch != false) =>
        {
            let keyword = keyword.to_owned();
            let retain = move |own: &mut Keywords| {
                _ = own[&keyword]
                    .as_array_mut()
                    .map(|list| list.retain(|branch| *branch != false))
            };
            Some(equivalent(holder, Box::new(retain)))
        }
        "properties" if !walk::members(holder.keywords, "required").contains(&json!(name)) => {
            let is_closed = walk::is_closed(holder.keywords);
            let note = format!("no property {}", json!(name));
            let remove = move |own: &mut Keywords| {
                _ = own["properties"]
                    .as_object_mut()
                    .map(|named| named.shift_remove(&name))
            };
            Some(match is_closed {
                true => equivalent(holder, Box::new(remove)),
                false => loosen::with_note(&holder, "properties", note, remove).moving(),
            })
        }
        "properties" | "$defs" | "definitions" => None,
        _ => loosen::keyword(&holder, keyword),
    }
}
