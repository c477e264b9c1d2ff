//! Checks and fixes a request, and restores a reply, on several threads that share one checker.
//!
//! `cargo run -p schemaprobe-core --example threads`

use std::error::Error;

use schemaprobe_core::{Checker, FixOptions, Permits, Policy, Profile};

type Outcome = Result<String, Box<dyn Error + Send + Sync>>;

/// OpenAI takes neither an optional property nor a map in a strict schema.
const REQUEST: &str = r#"{
  "model": "gpt-4o-mini",
  "messages": [{"role": "user", "content": "Count the stock."}],
  "response_format": {"type": "json_schema", "json_schema": {"name": "stock", "strict": true, "schema": {
    "type": "object",
    "properties": {
      "counts": {"type": "object", "additionalProperties": {"type": "integer"}},
      "note": {"type": "string"}
    },
    "required": ["counts"]
  }}}
}"#;

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let profiles = ["openai", "ollama"].into_iter().filter_map(Profile::named);
    let checker = &Checker::new(profiles, Policy::default());
    std::thread::scope(|scope| {
        let threads =
            ["bolts", "nuts", "washers"].map(|item| scope.spawn(move || handle(checker, item)));
        for thread in threads {
            let line = thread.join().map_err(|_| "a thread panicked")??;
            std::io::Write::write_all(&mut std::io::stdout(), line.as_bytes())?;
        }
        Ok(())
    })
}

fn handle(checker: &Checker, item: &str) -> Outcome {
    let document = checker.read("request.json", REQUEST)?;
    let findings = checker.check(&document)[0].findings.len();

    let permits = Permits {
        reshape: true,
        ..Permits::default()
    };
    let fixed = checker.fix(
        document,
        FixOptions {
            permits,
            ..FixOptions::default()
        },
    )?;
    if !fixed.passes() {
        return Err("the request could not be fixed".into());
    }

    // An application would now send `fixed.text()`. This is what a model might answer.
    let reply = format!(r#"{{"counts": [{{"key": "{item}", "value": 3}}], "note": null}}"#);
    let restored = checker.restore(&fixed.map(), Some("stock"), &reply)?;
    let restored = String::from_iter(restored.split_whitespace());
    assert_eq!(restored, format!(r#"{{"counts":{{"{item}":3}}}}"#));
    Ok(format!(
        "{findings} findings before the fix; the reply is {restored}\n"
    ))
}
