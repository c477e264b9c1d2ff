//! The example of each rewrite's record is its test.

use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::{measured, profiles};
use crate::check::Policy;
use crate::fix::{ExampleTarget, Kind, Permits, Rewrite};
use crate::request::document;
use crate::source::Source;
use crate::{Checker, FixOptions};

/// An example writes a long list as `[v1 to v300]`.
fn spelled_out(value: &Value) -> Value {
    let range = regex::Regex::new(r#""v(\d+) to v(\d+)""#).unwrap();
    let text = value.to_string();
    let text = range.replace_all(&text, |ends: &regex::Captures| {
        let numbers = ends[1].parse().unwrap()..=ends[2].parse::<u32>().unwrap();
        Vec::from_iter(numbers.map(|number| format!("\"v{number}\""))).join(",")
    });
    serde_json::from_str(&text).unwrap()
}

#[test]
fn each_example_is_what_fix_gives() {
    let mut wrong = Vec::new();
    for rewrite in Rewrite::iter() {
        let (usual, example) = (&rewrite.record().usual_for, &rewrite.record().example);
        assert!(
            usual
                .iter()
                .all(|own| rewrite.is_tried_on(own.feature.subject())),
            "{rewrite:?}"
        );
        let targets = match &example.on {
            ExampleTarget::Profile(name) => profiles(name),
            ExampleTarget::Rejects(feature) => measured(json!([[feature, "rejected"]]), json!([])),
            ExampleTarget::Limit(metric, most) => measured(json!([]), json!([[metric, most]])),
        };
        let as_file = |schema: &Value| match example.is_file {
            true => schema.clone(),
            false => {
                json!({"type": "object", "properties": {"v": spelled_out(schema)}, "required": ["v"], "additionalProperties": false})
            }
        };
        let source = |name: &str, value: &Value| Source::decode(name, value.to_string().as_bytes());
        let before = source("schema.json", &as_file(&example.before)).unwrap();
        let document =
            document::read(&before, &|_, name| source(name, &example.files[name])).unwrap();
        let checker = Checker::new(
            targets,
            Policy {
                margin: 0.0,
                ..Policy::default()
            },
        );
        let permits = Permits {
            reshape: true,
            ..Permits::default()
        };
        let fixed = checker
            .fix(
                document,
                FixOptions {
                    permits,
                    ..FixOptions::default()
                },
            )
            .unwrap();
        let after: Value = serde_json::from_str(fixed.text()).unwrap();
        let used = Vec::from_iter(
            fixed.schemas[0]
                .changes
                .iter()
                .map(|change| change.summary.rewrite),
        );
        if after != as_file(&example.after) || !used.contains(&rewrite) || fixed.has_errors() {
            wrong.push(format!("{rewrite:?} gave {after} by {used:?}"));
            continue;
        }

        let is_reshape = rewrite.kind() == Kind::Reshaped && rewrite != Rewrite::RenameTool;
        assert_eq!(
            [example.value.is_some(), example.reply.is_some()],
            [is_reshape; 2],
            "{rewrite:?}"
        );
        if let Some((value, reply)) = example.value.as_ref().zip(example.reply.as_ref()) {
            let whole = |value: &Value| {
                if example.is_file {
                    value.clone()
                } else {
                    json!({"v": value})
                }
            };
            let restored = checker
                .restore(&fixed.map(), None, &whole(reply).to_string())
                .unwrap();
            assert_eq!(
                serde_json::from_str::<Value>(&restored).unwrap(),
                whole(value),
                "{rewrite:?}"
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
