//! Finds what a request holds beside its readable schemas, so that no command passes over it in silence.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::request::is_request;
use super::wrapper::{Entry, Role, declares_itself, listed_tools, named_part};
use crate::request::protocol;
use crate::source::json::{is_within, pointer};
use crate::source::{Diagnostic, Source, excerpt, nearest};

/// These describe what a tool returns, or hold a conversation. No model is held to a schema in them.
const NOT_FOR_THE_MODEL: [&str; 9] = [
    "outputSchema",
    "output_schema",
    "response",
    "responseJsonSchema",
    "response_json_schema",
    "messages",
    "contents",
    "metadata",
    "_meta",
];
const LONGEST_NAME: usize = 80;

/// A file, a folder or a part of a file that has nothing to check. It does not fail a command.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Skipped {
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub reason: String,
}

/// A schema with a mistake that makes it impossible to measure. The others of its file are still read.
#[derive(Debug)]
pub struct Broken {
    pub name: String,
    /// Where the schema is in the file, or should be.
    pub pointer: String,
    pub why: Diagnostic,
    /// It is a tool that has no schema where a provider looks for one.
    pub is_misplaced: bool,
}

/// A part of a request that gave no schema. Its pointer starts from that request.
#[derive(Debug)]
pub struct Leftover<'a> {
    pointer: String,
    name: &'a str,
    kind: Kind,
}

#[derive(Debug)]
enum Kind {
    NoParameters,
    NullParameters,
    /// The tool has a schema under this key, which no provider reads.
    Misplaced(String),
    /// The right key holds something else than a schema.
    NotASchema(String),
    UnknownPlace,
}

impl Skipped {
    pub fn whole(file: impl fmt::Display, reason: impl Into<String>) -> Self {
        Self {
            file: file.to_string(),
            line: None,
            reason: reason.into(),
        }
    }

    /// The file, with the line if there is one.
    pub fn place(&self) -> String {
        let line = self.line.map(|line| format!(":{line}"));
        format!("{}{}", self.file, line.unwrap_or_default())
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.place(), self.reason)
    }
}

impl Leftover<'_> {
    /// `body` is the pointer of the request.
    pub fn judged(self, source: &Arc<Source>, body: &str) -> Result<Skipped, Broken> {
        let (at, name) = (
            format!("{body}{}", self.pointer),
            excerpt(self.name, LONGEST_NAME),
        );
        let broken = |message: String, help: &str| Broken {
            name: self.name.to_owned(),
            why: Diagnostic::at(source, &at, message).help(help),
            pointer: at.clone(),
            is_misplaced: true,
        };
        let reason = match &self.kind {
            Kind::NoParameters => format!("the tool `{name}` has no parameters to check"),
            Kind::NullParameters => {
                format!("the parameters of the tool `{name}` are null, which some providers refuse")
            }
            Kind::UnknownPlace => format!(
                "the schema at {} is in a place that schemaprobe does not read",
                excerpt(&self.pointer, 2 * LONGEST_NAME)
            ),
            Kind::Misplaced(key) => {
                let key = excerpt(key, LONGEST_NAME);
                return Err(broken(
                    format!("the tool has its schema under `{key}`, where no provider looks"),
                    "put it beside the tool's name, under `parameters`; Anthropic takes `input_schema`, MCP `inputSchema`, and Bedrock `inputSchema.json`",
                ));
            }
            Kind::NotASchema(key) => {
                return Err(broken(
                    format!("the tool's `{key}` is not a JSON Schema"),
                    r#"write a map, as in `{"type": "object", "properties": {}}`"#,
                ));
            }
        };
        Ok(Skipped {
            line: Some(source.line_of(&at)),
            ..Skipped::whole(source.name(), reason)
        })
    }
}

/// The tools of `body` that gave none of `entries`, and the schemas that stand where none is read.
pub fn leftovers<'a>(body: &'a Value, entries: &[Entry]) -> Vec<Leftover<'a>> {
    if entries.iter().any(|entry| entry.pointer.is_empty()) {
        return Vec::new();
    }
    let mut found = tools_without_schemas(body, entries);
    if !entries.is_empty() || !found.is_empty() || is_request(body) {
        let leftover = found.iter().filter_map(|it| body.pointer(&it.pointer));
        let known = entries.iter().map(|entry| entry.schema).chain(leftover);
        let known = HashSet::from_iter(known.map(std::ptr::from_ref));
        found.extend(strays(body, &known).into_iter().map(|pointer| Leftover {
            pointer,
            name: "",
            kind: Kind::UnknownPlace,
        }));
    }
    found
}

fn tools_without_schemas<'a>(body: &'a Value, entries: &[Entry]) -> Vec<Leftover<'a>> {
    // Tools and their entries come in the same order.
    let mut read = (entries.iter().filter(|entry| entry.role == Role::Tool)).peekable();
    let has_tools = read.peek().is_some();
    let mut tools = Vec::from_iter(listed_tools(body).filter_map(|(at, tool, _)| {
        let entry = read.next_if(|entry| is_within(&entry.pointer, &at));
        entry.is_none().then_some((at, tool))
    }));
    if tools.is_empty() && entries.is_empty() {
        tools.extend(is_surely_a_tool(body).then(|| (String::new(), body)));
    }
    // Any list in a data file may have objects with a `name`, so something must show that these are tools.
    let is_declared = |at: &str| at.to_ascii_lowercase().contains("declarations/");
    let are_tools = has_tools
        || is_request(body)
        || (tools.iter()).any(|(at, tool)| is_surely_a_tool(tool) || is_declared(at));
    tools.retain(|_| are_tools);
    (tools.into_iter().filter_map(|(at, tool)| lack(at, tool))).collect()
}

/// The keys under which MCP or some provider takes a tool's schema.
fn input_keys() -> impl Iterator<Item = &'static str> {
    let wrapped = protocol::tool_wrappers().map(|wrapper| wrapper.input);
    (wrapped.chain(protocol::all(|row| row.tool_inputs))).chain(["inputSchema"])
}

fn is_surely_a_tool(tool: &Value) -> bool {
    let (wrapper, named) = named_part(tool);
    let is_input = |(key, value): (&String, &Value)| match input_keys().any(|known| known == key) {
        true => value.is_null() && named["description"].is_string(),
        false => is_object_schema(value) && nearest(key, input_keys()).is_some(),
    };
    named["name"].is_string()
        && (wrapper.is_some_and(|it| it.is_distinctive)
            || tool["type"] == "function"
            || keys(named).any(is_input))
}

/// What is wrong with the tool at `at`, which has no schema where one belongs.
fn lack(at: String, tool: &Value) -> Option<Leftover<'_>> {
    let (wrapper, named) = named_part(tool);
    let name = named["name"].as_str().or(tool["type"].as_str())?;
    let inner = wrapper.map_or(at.clone(), |wrapper| pointer(&at, wrapper.key));
    let beside_wrapper = keys(tool).filter(|_| wrapper.is_some());
    let all =
        (keys(named).map(|pair| (&inner, pair))).chain(beside_wrapper.map(|pair| (&at, pair)));
    // A provider's own tool, such as a search, may have settings under any key.
    let is_function = wrapper.is_some()
        || tool["type"]
            .as_str()
            .is_none_or(|it| ["function", "custom"].contains(&it));
    let mut found = (at.clone(), Kind::NoParameters);
    for (holder, (key, value)) in
        all.filter(|(_, (_, value))| is_function || is_object_schema(value))
    {
        let is_input = input_keys().any(|known| known == key);
        let is_meant = is_object_schema(value) && !NOT_FOR_THE_MODEL.contains(&&**key);
        let kind = match value {
            Value::Null if is_input => {
                found = (pointer(holder, key), Kind::NullParameters);
                continue;
            }
            _ if is_meant => Kind::Misplaced(key.clone()),
            _ if is_input => Kind::NotASchema(key.clone()),
            Value::Object(_) if nearest(key, input_keys()).is_some() => {
                Kind::Misplaced(key.clone())
            }
            _ => continue,
        };
        found = (pointer(holder, key), kind);
        break;
    }
    let (pointer, kind) = found;
    Some(Leftover {
        pointer,
        name,
        kind,
    })
}

/// The pointers of the outermost object schemas in `value`, other than the `known` ones.
fn strays(value: &Value, known: &HashSet<*const Value>) -> Vec<String> {
    let mut found = Vec::new();
    let mut search = |step: &dyn fmt::Display, inner: &Value| {
        let own = strays(inner, known).into_iter();
        found.extend(own.map(|rest| pointer("", &step.to_string()) + &rest));
    };
    match value {
        _ if known.contains(&std::ptr::from_ref(value)) => {}
        _ if is_object_schema(value) => return vec![String::new()],
        Value::Array(items) => (items.iter().enumerate()).for_each(|(at, item)| search(&at, item)),
        _ => keys(value)
            .filter(|(key, _)| !NOT_FOR_THE_MODEL.contains(&key.as_str()))
            .for_each(|(key, inner)| search(key, inner)),
    }
    found
}

fn is_object_schema(value: &Value) -> bool {
    let mut properties = keys(&value["properties"]);
    (declares_itself(value) && value["properties"].is_object())
        || properties.any(|(_, property)| declares_itself(property))
}

fn keys(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
