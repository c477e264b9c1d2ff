//! The lines of a `requests_file`, each a whole request that an application sent.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::corpus_file::{MOST_ROWS, Row, check_count};
use super::names::derived_name;
use super::settings::Settings;
use crate::input::{Diagnostic, json_lines, typed};
use crate::schema::file::body_of;
use crate::spec::Role;
use crate::spec::compiled::Templates;
use crate::spec::document::{ReadSibling, Site};
use crate::spec::format::Probe;
use crate::spec::recorded::{Reader, protocol_of, without_secrets};

/// Ours, and those of the batch files of OpenAI and Anthropic, Gemini and Bedrock.
const NAME_KEYS: [&str; 4] = ["name", "custom_id", "key", "recordId"];

/// A line with its place, or its mistake.
type Line = Result<(Row, Site), Diagnostic>;

/// Refuses the keys of `probe` that each request decides for itself.
pub fn check_keys(probe: &Probe, site: &Site) -> Result<(), Diagnostic> {
    let keys = [
        ("mode", probe.mode.is_some()),
        ("system", probe.system.is_some()),
        ("prompt", probe.prompt.is_some()),
        ("messages", probe.messages.is_some()),
        ("schema", probe.schema.is_some()),
        ("schema_file", probe.schema_file.is_some()),
        ("tools", probe.tools.is_some()),
        ("tool_choice", probe.tool_choice.is_some()),
        ("bait", probe.bait.is_some()),
        ("control", probe.control.is_some()),
    ];
    let Some((key, _)) = keys.into_iter().find(|(_, is_given)| *is_given) else {
        return Ok(());
    };
    let message =
        format!("the requests of a `requests_file` are sent whole, so `{key}` has no use");
    Err(site.join(key).key_error(message).help("remove it"))
}

/// What `probe` has that applies to whole requests. The rest of `defaults` is for other probes.
pub fn settings(probe: &Settings) -> Settings {
    let outer = &probe.templates;
    let templates = Templates {
        when: outer.when.clone(),
        max_tokens: outer.max_tokens.clone(),
        is_cap_fixed: outer.is_cap_fixed,
        about: outer.about.clone(),
        assertions: outer.assertions.clone(),
        ..Templates::default()
    };
    Settings {
        templates: Arc::new(templates),
        mode: None,
        takes_data: true,
        ..probe.clone()
    }
}

/// `site` is where the spec names the file. A line that repeats an earlier one is left out.
pub fn lines(path: &str, site: &Site, read_sibling: ReadSibling) -> Result<Vec<Line>, Diagnostic> {
    let file = read_sibling(path).map_err(|error| site.unreadable_sibling(error))?;
    let (rows, root) = (json_lines::parse(&file, MOST_ROWS)?, Site::root(&file));
    if rows.count() == 0 {
        let empty = site.error(format!("{} holds no requests", file.name()));
        return Err(empty.help("write it with `schemaprobe capture`"));
    }
    check_count(&rows, &root, ["requests", "lines"])?;
    let (mut reader, mut seen) = (Reader::default(), HashSet::new());
    let read = (0..rows.count()).filter_map(|index| {
        let (row, site) = (rows.get(index), root.join(index));
        match line(&mut reader, &row, &site) {
            Ok(read) if own_name(&row).is_none() && !seen.insert(read.keys.name.clone()) => None,
            read => Some(read.map(|read| (read, site))),
        }
    });
    let mut lines: Vec<Line> = read.collect();
    // Reports show each mode of a probe as one row.
    lines.sort_by_key(|line| {
        line.as_ref()
            .ok()
            .and_then(|(line, _)| Some(line.recorded.as_ref()?.recorded.as_ref()?.mode))
    });
    Ok(lines)
}

fn own_name(row: &Value) -> Option<&str> {
    NAME_KEYS.into_iter().find_map(|key| row[key].as_str())
}

fn line(reader: &mut Reader, row: &Value, site: &Site) -> Result<Row, Diagnostic> {
    let protocol = match row.get("protocol") {
        Some(name) => typed::from_value(&site.source, &site.join("protocol").pointer, name)?,
        None => protocol_of(row).ok_or_else(|| {
            site.error("this line is not a request for a model's reply").help(
                "give what `schemaprobe capture` wrote, or a batch file; inputs for a prompt go in a `corpus_file`",
            )
        })?,
    };
    let body = body_of(row).1;
    let mut declared = reader.read(protocol, body.clone()).map_err(|why| {
        let unreadable = site.error(format!("this request cannot be read: {why}"));
        unreadable.help("run `schemaprobe check` on the file, or remove the line")
    })?;
    let mut schemas = declared
        .format
        .as_deref()
        .into_iter()
        .chain(&*declared.tools);
    if let Some(error) = schemas.find_map(|own| own.schema.compile().err())
        && let Some(recorded) = &mut declared.recorded
    {
        recorded.unsendable = Some(format!(
            "no reply could be held to its invalid schema ({error})"
        ));
    }
    let name = match own_name(row) {
        Some(name) => name.replace('/', "-"),
        None => {
            let mut messages = declared.recorded.iter().flat_map(|own| &own.messages);
            let asked = messages.rfind(|message| message.role == Role::User);
            // Neither another model nor a new token makes it another request.
            let mut identity = without_secrets(body.clone());
            identity["model"] = Value::Null;
            identity.sort_all_objects();
            let words = asked.map_or("", |message| &message.content);
            derived_name(words, &format!("{protocol}{identity}"))
        }
    };
    Ok(Row {
        input: None,
        keys: Probe {
            name: Some(name),
            ..Probe::default()
        },
        recorded: Some(Arc::new(declared)),
    })
}
