//! Takes the credentials out of a body, such as the token and headers of a remote MCP server.

use serde_json::Value;
use url::Url;

/// Keys that hold a schema, or the arguments or result of a call. In those, `token` is a field's name.
const DATA_KEYS: [&str; 16] = [
    "schema",
    "format",
    "jsonschema",
    "inputschema",
    "responseschema",
    "responsejsonschema",
    "parametersjsonschema",
    "responseformat",
    "function",
    "functions",
    "functiondeclarations",
    "functioncall",
    "functionresponse",
    "toolspec",
    "tooluse",
    "toolresult",
];
/// How the name of a credential ends.
const SECRET_ENDINGS: [&str; 13] = [
    "authorization",
    "authentication",
    "auth",
    "authconfig",
    "headers",
    "token",
    "apikey",
    "accesskey",
    "secret",
    "secrets",
    "password",
    "credentials",
    "connectionstring",
];
/// Some MCP servers have their token as a step of the path.
const LONGEST_PLAIN_STEP: usize = 20;

pub fn without_secrets(mut body: Value) -> Value {
    clean(&mut body, false);
    body
}

fn clean(value: &mut Value, is_server: bool) {
    let fields = match value {
        Value::Array(items) => return items.iter_mut().for_each(|item| clean(item, is_server)),
        Value::Object(fields) => fields,
        _ => return,
    };
    let kind = fields.get("type").and_then(Value::as_str);
    if matches!(kind, Some("function" | "tool_use")) {
        return;
    }
    fields.retain(|key, value| {
        let key = key.to_ascii_lowercase().replace(['_', '-'], "");
        let is_server = is_server || key == "mcpservers" || key == "serverurl";
        match value {
            _ if DATA_KEYS.contains(&key.as_str()) => {}
            _ if SECRET_ENDINGS.iter().any(|ending| key.ends_with(ending)) => return false,
            Value::String(text) if key.ends_with("url") || key.ends_with("uri") => {
                if let Some(address) = plain_address(text, is_server) {
                    *text = address;
                }
            }
            inner => clean(inner, is_server),
        }
        true
    });
}

/// `None` if it is plain already, or is no web address.
fn plain_address(text: &str, is_server: bool) -> Option<String> {
    let given = Url::parse(text).ok().filter(Url::has_host)?;
    let mut url = given.clone();
    url.set_query(None);
    url.set_fragment(None);
    url.set_username("").and(url.set_password(None)).ok()?;
    if is_server {
        let shown = |step: &'_ str| match step.len() > LONGEST_PLAIN_STEP {
            true => "redacted".to_owned(),
            false => step.to_owned(),
        };
        url.set_path(&Vec::from_iter(given.path().split('/').map(shown)).join("/"));
    }
    (url != given).then(|| url.into())
}
