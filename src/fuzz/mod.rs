//! Feeds damaged input to every parser that we wrote. None may panic.
//!
//! As ordinary tests these make a few hundred seeded tries. With `FUZZ_SECONDS` set, each goes on
//! for that long from a new seed, and also reports its slowest input. There is no coverage guidance.

mod mutate;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use serde_json::json;

use crate::boundaries::gate::{Gate, Policy, Profile};
use crate::boundaries::review::review;
use crate::boundaries::{Boundaries, documented};
use crate::probe::{Answer, judge};
use crate::provider::{Endpoint, HttpResponse, Request};
use crate::report::{Record, check, junit, summary};
use crate::runner::journal::{Earlier, Reader};
use crate::schema::{Schema, instance};
use crate::source::{Diagnostic, Source, on_big_stack};
use crate::spec::config::TargetConfig;
use crate::spec::{self, Message, Mode, Scope};

const QUICK_TRIES: u64 = 300;

fn fuzz(seeds: Vec<String>, target: impl Fn(&[u8]) + Send + Sync) {
    assert!(!seeds.is_empty());
    let time = std::env::var("FUZZ_SECONDS")
        .ok()
        .map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let mut luck = fastrand::Rng::with_seed(time.map_or(0, |_| fastrand::u64(..)));
    let (started, mut tries, mut slowest) = (Instant::now(), 0, Duration::ZERO);
    on_big_stack(|| {
        while time.map_or(tries < QUICK_TRIES, |time| started.elapsed() < time) {
            let (input, before) = (mutate::mutate(&seeds, &mut luck), Instant::now());
            let survived = catch_unwind(AssertUnwindSafe(|| target(&input))).is_ok();
            assert!(survived, "the input was \"{}\"", input.escape_ascii());
            (tries, slowest) = (tries + 1, slowest.max(before.elapsed()));
        }
    });
    println!("{tries} inputs; the slowest took {slowest:?}");
}

fn files(folder: &str, ending: &str) -> Vec<String> {
    let paths = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.is_file() && path.to_str().unwrap().ends_with(ending))
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect()
}

fn load_and_render(bytes: &[u8]) {
    let sibling = |name: &str| Source::decode(name, b"name,input\na,b\n");
    let loaded = Source::decode("spec.yaml", bytes)
        .map_err(|mistake| vec![mistake])
        .and_then(|source| {
            let _ = spec::config::load(&source);
            spec::load(&source, &sibling)
        });
    match loaded {
        Err(mistakes) => drop(Vec::from_iter(mistakes.iter().map(Diagnostic::render))),
        Ok(spec) => spec.cases.iter().take(3).for_each(|case| {
            let scope = Scope {
                provider: "p",
                model: "m",
                target: "t",
                n: Some(2),
                nonce: 1234,
            };
            let _ = case
                .schema(&scope)
                .and_then(|schema| case.render(&scope, schema.as_deref()));
        }),
    }
}

#[test]
fn specs_and_config() {
    let pages = files("docs", ".md");
    let blocks = pages.iter().flat_map(|page| {
        page.split("```yaml\n")
            .skip(1)
            .filter_map(|rest| rest.split("```").next())
    });
    fuzz(blocks.map(str::to_owned).collect(), load_and_render);
}

#[test]
fn templates() {
    let expression = regex::Regex::new(r"\{\{.*\}\}").unwrap();
    let specs = files("specs", ".yaml");
    let seeds = specs
        .iter()
        .flat_map(|spec| expression.find_iter(spec))
        .map(|found| found.as_str().to_owned());
    fuzz(seeds.collect(), |template| {
        let schema =
            json!({"enum": {"$repeat": "{{ n }}", "value": String::from_utf8_lossy(template)}});
        let probe = json!({"name": "p", "sweep": {"from": 1, "to": 3}, "schema": schema});
        let spec = json!({"version": 1, "name": "s", "vars": {"far_end": {}, "filler": {}}, "probes": [probe]});
        load_and_render(spec.to_string().as_bytes());
    });
}

#[test]
fn replies_and_streams() {
    let schema =
        Arc::new(Schema::new(json!({"type": "object", "additionalProperties": false})).unwrap());
    let endpoint = |provider: &str, stream| {
        let config = TargetConfig {
            provider: provider.into(),
            model: Some("m".into()),
            base_url: Some("http://127.0.0.1".into()),
            stream,
            ..Default::default()
        };
        Endpoint::new(&config).unwrap()
    };
    let providers = [
        "openai",
        "openai-responses",
        "anthropic",
        "gemini",
        "ollama",
    ];
    let endpoints: Vec<_> = providers
        .iter()
        .flat_map(|provider| [false, true].map(|stream| endpoint(provider, stream)))
        .collect();
    fuzz(files("tests/fixtures/replies", ""), |body| {
        for (status, mode) in [
            (200, Mode::JsonSchema),
            (200, Mode::Tool),
            (400, Mode::JsonObject),
            (429, Mode::Text),
        ] {
            let request = Request {
                mode,
                schema: Some(schema.clone()),
                messages: vec![Message::user("Hi")],
                max_tokens: 50,
            };
            let response = HttpResponse {
                status,
                headers: Default::default(),
                body: body.to_vec().into(),
                received: SystemTime::now(),
            };
            for reply in endpoints
                .iter()
                .flat_map(|endpoint| endpoint.decode(&request, &response))
            {
                judge(
                    &Answer::Replied {
                        reply,
                        max_tokens: 50,
                        latency_ms: 0,
                    },
                    Some(&schema),
                );
            }
        }
    });
}

#[test]
fn journals() {
    fuzz(files("tests/fixtures/formats", ".jsonl"), |bytes| {
        let Ok(mut journal) = Reader::new("journal".into(), bytes) else {
            return;
        };
        let (mut record, mut earlier) = (Record::new(&journal.header), Earlier::default());
        while let Ok(Some(event)) = journal.next_event() {
            earlier.take(&event);
            record.take(event);
        }
        record.conclude(&mut Boundaries::default(), true);
        summary::render(&record);
        let mut xml = Vec::new();
        junit::write(&record, &mut xml).unwrap();
        roxmltree::Document::parse(str::from_utf8(&xml).unwrap()).unwrap();
    });
}

#[test]
fn schemas() {
    let keywords =
        Source::decode("keywords.yaml", include_bytes!("../../specs/keywords.yaml")).unwrap();
    let scope = Scope {
        provider: "p",
        model: "m",
        target: "t",
        n: None,
        nonce: 1234,
    };
    let cases = spec::load(&keywords, &|_| unreachable!()).unwrap().cases;
    let mut seeds: Vec<_> = cases
        .iter()
        .map(|case| case.schema(&scope).unwrap().unwrap().text().to_string())
        .collect();
    seeds.extend(files("examples/shop/schemas", ""));
    let profile = Profile::documented(&documented::profile("anthropic").unwrap(), Mode::Tool);
    fuzz(seeds, |bytes| {
        let Ok(source) = Source::decode("schema", bytes) else {
            return;
        };
        let Ok(document) = crate::document::read(&source, &|_, _| Err(Diagnostic::plain("absent")))
        else {
            return;
        };
        let gates = [Gate::new(
            &profile,
            Policy {
                margin: 0.2,
                strict: false,
                today: jiff::civil::Date::ZERO,
            },
        )];
        check::terminal::render(&review(&source, &document, &gates), &gates);
        for found in document.schemas {
            let value = instance::conform(&found.value, None, &mut fastrand::Rng::with_seed(0));
            Schema::new(found.value)
                .ok()
                .zip(value)
                .map(|(schema, value)| schema.validate(&value));
        }
    });
}
