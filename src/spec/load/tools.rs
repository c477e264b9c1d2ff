//! The `tools` of a probe, and the calls and results among its `messages`.

use std::sync::Arc;

use schemaprobe_core::request::conversation::{Ids, pair_calls};
use schemaprobe_core::request::{Declarations, Declared, Message, Role, ToolCall, ToolUse};
use schemaprobe_core::schema::{Schema, lint};
use schemaprobe_core::source::{Diagnostic, suggestion};
use serde_json::Value;

use crate::spec::assertion::CALL_VARIABLES;
use crate::spec::document::Site;
use crate::spec::format::{CallKeys, MessageKeys, Probe, ToolKeys};
use crate::spec::{Case, Kind};

/// Lays the `tools` and `tool_choice` that are written at `site` over those from above.
pub fn declare(
    declared: &mut Option<Arc<Declarations>>,
    keys: &Probe,
    site: &Site,
) -> Result<(), Diagnostic> {
    if keys.tools.is_none() && keys.tool_choice.is_none() {
        return Ok(());
    }
    let (list, choice) = (site.join("tools"), site.join("tool_choice"));
    let tools: Arc<[Declared]> = match (&keys.tools, &*declared) {
        (Some(own), _) => (own.iter().enumerate())
            .map(|(index, keys)| tool(keys, &own[..index], &list.join(index)))
            .collect::<Result<_, _>>()?,
        (None, Some(outer)) => Arc::clone(&outer.tools),
        (None, None) => Arc::default(),
    };
    let tool_use = match &keys.tool_choice {
        Some(word) if tools.is_empty() => {
            let alone = choice.key_error(format!("there are no tools to choose `{word}` from"));
            return Err(alone.help("list them under `tools`, here or above"));
        }
        Some(word) => ToolUse::of(word),
        None => (declared.as_ref()).map_or_else(ToolUse::default, |outer| outer.tool_use.clone()),
    };
    let own = Declarations {
        tools,
        tool_use,
        ..Declarations::default()
    };
    if let ToolUse::Named(name) = &own.tool_use
        && !own.tools.is_empty()
        && own.tool(name).is_none()
    {
        let names = own.tools.iter().map(|tool| tool.name.as_str());
        let known = Vec::from_iter(names.chain(["auto", "required", "none"]));
        let unknown = choice.error(format!(
            "`tool_choice` is `{name}`, and no tool has that name"
        ));
        return Err(unknown.help(suggestion(name, &known)));
    }
    // An entry turns its probe's tools off with an empty list.
    *declared = (!own.tools.is_empty()).then(|| Arc::new(own));
    Ok(())
}

fn tool(keys: &ToolKeys, earlier: &[ToolKeys], site: &Site) -> Result<Declared, Diagnostic> {
    if earlier.iter().any(|other| other.name == keys.name) {
        let twice = site.join("name").error("another tool has this name");
        return Err(twice.help("rename one of the two"));
    }
    let mut tool = Declared::plain_tool(keys.name.clone(), keys.description.clone());
    tool.strict = keys.strict.or(Some(false));
    if let Some(value) = &keys.parameters {
        let compiled = Schema::lenient(value.clone()).and_then(|own| own.compile().map(|()| own));
        tool.schema = Arc::new(compiled.map_err(|error| {
            let (message, help) = lint::explain(value, &error);
            let at = format!("{}/parameters{}", site.pointer, error.pointer);
            Diagnostic::at(&site.source, &at, format!("invalid schema: {message}")).help(help)
        })?);
    }
    Ok(tool)
}

/// The messages at `list` with their calls and results paired, and no content yet.
pub fn conversation(written: &[MessageKeys], list: &Site) -> Result<Vec<Message>, Diagnostic> {
    let read = (written.iter().enumerate()).map(|(index, keys)| message(keys, &list.join(index)));
    let mut messages = read.collect::<Result<Vec<_>, _>>()?;
    pair_calls(&mut messages, Ids::Kept).map_err(|(index, why)| {
        let help = "follow an assistant's `tool_calls` with one `role: tool` message for each";
        list.join(index).error(why).help(help)
    })?;
    Ok(messages)
}

fn message(keys: &MessageKeys, site: &Site) -> Result<Message, Diagnostic> {
    let calls = keys.tool_calls.as_deref().unwrap_or_default();
    for (key, is_given, role) in [
        ("tool_calls", !calls.is_empty(), Role::Assistant),
        ("tool_call_id", keys.tool_call_id.is_some(), Role::Tool),
    ] {
        if is_given && keys.role != role {
            let misplaced = site
                .join(key)
                .key_error(format!("this role has no `{key}`"));
            return Err(misplaced.help(format!("write `role: {}`", <&str>::from(role))));
        }
    }
    if keys.content.is_none() && calls.is_empty() {
        let missing = site.error("the key `content` is missing");
        return Err(missing.help("add the text of the message"));
    }
    let call = |keys: &CallKeys| {
        let arguments = Value::Object(keys.arguments.clone().unwrap_or_default());
        ToolCall::new(
            keys.id.as_deref().unwrap_or_default(),
            &keys.name,
            &arguments,
        )
    };
    Ok(match keys.role {
        Role::Tool => Message::result(keys.tool_call_id.as_deref().unwrap_or_default(), "", ""),
        role => Message {
            calls: calls.iter().map(call).collect(),
            ..Message::new(role, "")
        },
    })
}

/// Refuses tools where they could not be sent, or where an assertion could not see them.
pub fn check_use(case: &Case, probe: &Site) -> Result<(), Diagnostic> {
    if case.declared().is_none() {
        return Ok(());
    }
    let hidden = CALL_VARIABLES.into_iter().find(|name| {
        let mut reads = case.templates.assertions.iter().flat_map(|all| &all.reads);
        case.vars.contains_key(*name) && reads.any(|read| read.name == *name)
    });
    let (message, help) = match hidden {
        _ if !matches!(case.kind, Kind::Corpus { .. }) => (
            "a sweep, a feature or an audit cannot have `tools`".to_owned(),
            "write `mode: tool` to send its schema as a tool".to_owned(),
        ),
        _ if case.has_unsent_schema() => (
            "in `tool` mode, a `schema` has no use beside `tools`".to_owned(),
            "remove the schema, or write `mode: json_schema` to make it the format of the answer"
                .to_owned(),
        ),
        Some(name) => (
            format!("beside tools, `{name}` in `assert` is the model's call, and not the variable"),
            format!("rename the variable, as in `expected_{name}`"),
        ),
        None => return Ok(()),
    };
    Err(probe.error(message).help(help))
}
