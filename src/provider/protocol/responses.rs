//! OpenAI's Responses protocol.

use reqwest::Url;
use serde::Deserialize;

use super::{Field, Protocol, Settings, event_type, root_of};
use crate::provider::body::Node;
use crate::provider::envelope::{Decoded, Envelope};
use crate::provider::exchange::Request;
use crate::provider::form::ToolChoice;
use crate::provider::lenient::{Lenient, count, is_set, parse, read, string_or_json};
use crate::spec::{Message, Mode, Role};

pub struct Responses;

/// The protocol makes `type` optional, but llama-server turns down an assistant's turn without it.
fn turn(message: &Message) -> Node<'_> {
    let (role, content) = (
        ("role", Node::Text(message.role.into())),
        ("content", Node::Text(&message.content)),
    );
    match message.role {
        Role::Assistant => Node::object([("type", Node::Text("message")), role, content]),
        Role::System | Role::User => Node::object([role, content]),
    }
}

impl Protocol for Responses {
    fn locate(&self, url: &mut Url, _: Settings) {
        let root = root_of(url, &["/responses", "/chat/completions"]);
        url.set_path(&format!("{root}/responses"));
    }

    fn reserved(&self) -> &'static [Field] {
        &[
            &["model"],
            &["input"],
            &["stream"],
            &["background"],
            &["tools"],
            &["text", "format", "type"],
            &["text", "format", "schema"],
        ]
    }

    fn optional_fields(&self) -> &'static [&'static str] {
        &["parallel_tool_calls"]
    }

    fn mode_fields(&self) -> &'static [(Mode, Field)] {
        &[
            (Mode::JsonSchema, &["text", "format"]),
            (Mode::Tool, &["tool_choice"]),
            (Mode::Tool, &["parallel_tool_calls"]),
        ]
    }

    fn body<'a>(&self, settings: Settings<'a>, request: &'a Request) -> Node<'a> {
        let parts = request.parts();
        let typed = |kind, part, field| Node::declared(part, field).after("type", Node::Text(kind));
        let text = |format| vec![("text", Node::object([("format", format)]))];
        let mode = match (request.mode, parts.first().copied()) {
            (Mode::Tool, Some(first)) => {
                let tools = parts
                    .iter()
                    .map(|part| typed("function", *part, "parameters"));
                let choice = match settings.tool_choice {
                    ToolChoice::Named => Node::object([
                        ("type", Node::Text("function")),
                        ("name", Node::Text(first.name)),
                    ]),
                    ToolChoice::Any => Node::Text("required"),
                    ToolChoice::Auto => Node::Text("auto"),
                };
                vec![
                    ("tools", Node::List(tools.collect())),
                    ("tool_choice", choice),
                    ("parallel_tool_calls", Node::Bool(false)),
                ]
            }
            (_, Some(part)) => text(typed("json_schema", part, "schema")),
            (Mode::JsonObject, None) => text(Node::object([("type", Node::Text("json_object"))])),
            (_, None) => Vec::new(),
        };
        Node::object([
            ("model", Node::Text(settings.model)),
            (
                "input",
                Node::List(request.messages.iter().map(turn).collect()),
            ),
            (settings.cap_field, Node::Count(request.max_tokens)),
            ("temperature", Node::number(settings.temperature)),
            // Otherwise the provider keeps every prompt and reply.
            ("store", Node::Bool(false)),
            ("stream", Node::flag(settings.stream)),
        ])
        .with(mode)
    }

    fn read(&self, body: &str) -> serde_json::Result<Envelope> {
        let response: Response = parse(body)?;
        let status: Option<String> = read(response.status);
        if is_set(response.error) || status.as_deref() == Some("failed") {
            return Ok(Envelope::error(body));
        }
        if response.output.is_none() && status.is_none() {
            return Ok(Envelope::Nothing);
        }
        let incomplete: Incomplete = read(response.incomplete_details).unwrap_or_default();
        let usage: Counts = read(response.usage).unwrap_or_default();
        let details: Details = read(usage.output_tokens_details).unwrap_or_default();
        let mut answer = Decoded {
            stop_reason: incomplete.reason.or(status),
            // Ollama serves this protocol too, and gives no sign of who it is.
            may_cut_prompt: true,
            model: read(response.model),
            input_tokens: count(usage.input_tokens),
            output_tokens: count(usage.output_tokens),
            reasoning_tokens: count(details.reasoning_tokens),
            ..Decoded::default()
        };
        for item in response.output.unwrap_or_default() {
            read_item(item, &mut answer)?;
        }
        Ok(Envelope::Decoded(answer))
    }

    fn read_stream(&self, events: &[&str]) -> serde_json::Result<Envelope> {
        let Some((last, earlier)) = events.split_last() else {
            return Ok(Envelope::Nothing);
        };
        let Some(response) = parse::<Event>(last)?.response else {
            return Ok(Envelope::Nothing);
        };
        let mut envelope = self.read(response.get())?;
        // Some gateways do not repeat the output in the last event.
        if let Envelope::Decoded(answer) = &mut envelope
            && answer.text.is_empty()
            && answer.calls.is_empty()
            && answer.refusal.is_none()
        {
            for event in earlier {
                let piece = || string_or_json(parse::<Event>(event)?.delta);
                match event_type(event) {
                    Some("response.output_text.delta") => answer.text += &piece()?,
                    Some("response.refusal.delta") => answer.refuse(&piece()?),
                    Some("response.function_call_arguments.delta") => {
                        match answer.calls.last_mut() {
                            Some(call) => *call += &piece()?,
                            None => answer.calls.push(piece()?),
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(envelope)
    }

    fn is_end_marker(&self, event: &str) -> bool {
        matches!(
            event_type(event),
            Some("response.completed" | "response.incomplete" | "response.failed")
        )
    }
}

fn read_item(item: Item, answer: &mut Decoded) -> serde_json::Result<()> {
    match read(item.kind) {
        Some("reasoning") => answer.reasoned = true,
        Some("function_call") => answer.calls.push(string_or_json(item.arguments)?),
        Some("message") if read(item.phase) != Some("commentary") => {
            let content = item.content.map_or("[]", |content| content.get());
            for part in parse::<Vec<Part>>(content)? {
                answer.text += &string_or_json(part.text)?;
                answer.refuse(&string_or_json(part.refusal)?);
            }
        }
        _ => {}
    }
    Ok(())
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow)]
    response: Lenient<'a>,
    #[serde(borrow)]
    delta: Lenient<'a>,
}

#[derive(Deserialize)]
struct Response<'a> {
    #[serde(borrow)]
    output: Option<Vec<Item<'a>>>,
    #[serde(borrow)]
    status: Lenient<'a>,
    #[serde(borrow)]
    incomplete_details: Lenient<'a>,
    #[serde(borrow)]
    model: Lenient<'a>,
    #[serde(borrow)]
    usage: Lenient<'a>,
    #[serde(borrow)]
    error: Lenient<'a>,
}

#[derive(Deserialize)]
struct Item<'a> {
    #[serde(borrow, rename = "type")]
    kind: Lenient<'a>,
    #[serde(borrow)]
    phase: Lenient<'a>,
    #[serde(borrow)]
    content: Lenient<'a>,
    #[serde(borrow)]
    arguments: Lenient<'a>,
}

#[derive(Deserialize)]
struct Part<'a> {
    #[serde(borrow)]
    text: Lenient<'a>,
    #[serde(borrow)]
    refusal: Lenient<'a>,
}

#[derive(Default, Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Counts<'a> {
    #[serde(borrow)]
    input_tokens: Lenient<'a>,
    #[serde(borrow)]
    output_tokens: Lenient<'a>,
    #[serde(borrow)]
    output_tokens_details: Lenient<'a>,
}

#[derive(Default, Deserialize)]
struct Details<'a> {
    #[serde(borrow)]
    reasoning_tokens: Lenient<'a>,
}
