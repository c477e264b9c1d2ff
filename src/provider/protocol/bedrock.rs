//! Amazon Bedrock's Converse protocol. Its streams are binary, and are not read.

use reqwest::Url;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Field, Protocol, Settings, path_segment, root_of};
use crate::provider::body::Node;
use crate::provider::envelope::{Decoded, Envelope};
use crate::provider::exchange::{Part, Request};
use crate::provider::form::ToolChoice;
use crate::provider::lenient::{Lenient, count, is_set, parse, read, string_or_json};
use crate::spec::{Message, Mode};

pub struct Bedrock;

impl Protocol for Bedrock {
    fn locate(&self, url: &mut Url, settings: Settings) {
        let path = root_of(url, &["/model"]);
        let root = path.split_once("/model/").map_or(&*path, |(root, _)| root);
        let model = path_segment(settings.model);
        url.set_path(&format!("{root}/model/{model}/converse"));
    }

    fn reserved(&self) -> &'static [Field] {
        &[
            &["messages"],
            &["system"],
            &["outputConfig", "textFormat"],
            &["toolConfig", "tools"],
        ]
    }

    fn tool_choice_field(&self) -> Field {
        &["toolConfig", "toolChoice"]
    }

    fn mode_fields(&self) -> &'static [(Mode, Field)] {
        &[(Mode::Tool, &["toolConfig"])]
    }

    fn body<'a>(&self, settings: Settings<'a>, request: &'a Request) -> Node<'a> {
        let parts = request.parts();
        let mode = match (request.mode, parts.first().copied()) {
            (Mode::Tool, Some(_)) => vec![("toolConfig", tools(&parts, settings))],
            (_, Some(part)) => vec![("outputConfig", format(part))],
            (_, None) => Vec::new(),
        };
        let blocks = |text| Node::List(vec![Node::object([("text", Node::Text(text))])]);
        let turn = |message: &'a Message| {
            let role = Node::Text(message.role.into());
            Node::object([("role", role), ("content", blocks(&message.content))])
        };
        let inference = Node::object([
            (settings.cap_field, Node::Count(request.max_tokens)),
            ("temperature", Node::number(settings.temperature)),
        ]);
        Node::object([
            ("messages", Node::List(request.turns().map(turn).collect())),
            (
                "system",
                request.instructions().map_or(Node::Absent, blocks),
            ),
            ("inferenceConfig", inference),
        ])
        .with(mode)
    }

    fn read(&self, body: &str) -> serde_json::Result<Envelope> {
        let response: Response = parse(body)?;
        if is_set(response.message) || is_set(response.error) {
            return Ok(Envelope::error(body));
        }
        if response.output.is_none() && !is_set(response.stop_reason) {
            return Ok(Envelope::Nothing);
        }
        let usage: Counts = read(response.usage).unwrap_or_default();
        let cached = [
            usage.cache_read_input_tokens,
            usage.cache_write_input_tokens,
        ];
        let cached: u64 = cached.into_iter().filter_map(count).sum();
        let mut answer = Decoded {
            stop_reason: read(response.stop_reason),
            model: read(response.model),
            input_tokens: count(usage.input_tokens).map(|fresh| fresh + cached),
            output_tokens: count(usage.output_tokens),
            ..Decoded::default()
        };
        let blocks = response.output.and_then(|output| output.message?.content);
        for block in blocks.unwrap_or_default() {
            answer.text += &string_or_json(block.text)?;
            answer.reasoned |= is_set(block.reasoning_content);
            let arguments = |call: Call| call.input.map_or("", RawValue::get).to_owned();
            answer.calls.extend(block.tool_use.map(arguments));
        }
        Ok(Envelope::Decoded(answer))
    }

    fn read_stream(&self, _: &[&str]) -> serde_json::Result<Envelope> {
        Ok(Envelope::Nothing)
    }

    fn is_end_marker(&self, _: &str) -> bool {
        false
    }

    fn streams(&self) -> bool {
        false
    }
}

/// Here the schema is a string of JSON; in a tool it is an object.
fn format(part: Part<'_>) -> Node<'_> {
    let named = Node::named(part).with(vec![("schema", Node::Text(part.schema.get()))]);
    let format = Node::object([
        ("type", Node::Text("json_schema")),
        ("structure", Node::object([("jsonSchema", named)])),
    ]);
    Node::object([("textFormat", format)])
}

fn tools<'a>(parts: &[Part<'a>], settings: Settings) -> Node<'a> {
    let tool = |part: &Part<'a>| {
        let schema = Node::object([("json", Node::Raw(part.schema))]);
        let spec = vec![
            ("strict", Node::flag(part.strict == Some(true))),
            ("inputSchema", schema),
        ];
        Node::object([("toolSpec", Node::named(*part).with(spec))])
    };
    let choice = match settings.tool_choice {
        ToolChoice::Named => ("tool", Node::object([("name", Node::Text(parts[0].name))])),
        ToolChoice::Any => ("any", Node::object([])),
        ToolChoice::Auto => ("auto", Node::object([])),
    };
    Node::object([
        ("tools", Node::List(parts.iter().map(tool).collect())),
        ("toolChoice", Node::object([choice])),
    ])
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    #[serde(borrow)]
    output: Option<Output<'a>>,
    #[serde(borrow)]
    stop_reason: Lenient<'a>,
    #[serde(borrow)]
    usage: Lenient<'a>,
    /// Bedrock names no model, but a gateway or the simulator may.
    #[serde(borrow)]
    model: Lenient<'a>,
    #[serde(borrow)]
    message: Lenient<'a>,
    #[serde(borrow)]
    error: Lenient<'a>,
}

#[derive(Deserialize)]
struct Output<'a> {
    #[serde(borrow)]
    message: Option<Content<'a>>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow)]
    content: Option<Vec<Block<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block<'a> {
    #[serde(borrow)]
    text: Lenient<'a>,
    #[serde(borrow)]
    tool_use: Option<Call<'a>>,
    #[serde(borrow)]
    reasoning_content: Lenient<'a>,
}

#[derive(Deserialize)]
struct Call<'a> {
    #[serde(borrow)]
    input: Lenient<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Counts<'a> {
    #[serde(borrow)]
    input_tokens: Lenient<'a>,
    #[serde(borrow)]
    cache_read_input_tokens: Lenient<'a>,
    #[serde(borrow)]
    cache_write_input_tokens: Lenient<'a>,
    #[serde(borrow)]
    output_tokens: Lenient<'a>,
}
