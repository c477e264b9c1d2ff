//! The baseline: double until a request fails, then bisect. The prompt is neutral, and any error
//! counts as a rejection.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Map, Value, json};

use crate::{BINARY, Fallible};

pub struct Axis {
    pub probe: &'static str,
    pub metric: &'static str,
    pub limit: u64,
    schema: fn(u64) -> Value,
}

/// The same shapes as the built-in sweeps, so that replies are of the same length.
pub const AXES: [Axis; 3] = [
    Axis {
        probe: "depth",
        metric: "depth",
        limit: 10,
        schema: |n| (0..n).fold(far_end(), |inner, _| object([("child".into(), inner)])),
    },
    Axis {
        probe: "width",
        metric: "properties",
        limit: 5000,
        schema: |n| {
            object((1..=n).map(|i| {
                (
                    format!("f{}", i - 1),
                    if i == n {
                        far_end()
                    } else {
                        json!({"type": "boolean"})
                    },
                )
            }))
        },
    },
    Axis {
        probe: "enum",
        metric: "enum_values",
        limit: 1000,
        schema: |n| {
            object([(
                "choice".into(),
                json!({"type": "string", "enum": Vec::from_iter((0..n).map(|i| format!("v{i}")))}),
            )])
        },
    },
];

fn far_end() -> Value {
    json!({"type": "string", "enum": ["other"]})
}

fn object(properties: impl IntoIterator<Item = (String, Value)>) -> Value {
    let properties = Map::from_iter(properties);
    json!({"type": "object", "required": Vec::from_iter(properties.keys()), "properties": properties, "additionalProperties": false})
}

#[derive(Default)]
pub struct Found {
    pub limit: u64,
    pub requests: u64,
    pub output_tokens: u64,
}

/// A `schemaprobe simulate` of our own.
pub struct Server {
    process: Child,
    url: String,
    client: reqwest::Client,
}

impl Server {
    pub fn start(profile: &Value) -> Fallible<Self> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, format!("{profile:#}"))?;
        let client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build()?;
        let mut process = Command::new(BINARY)
            .args(["simulate", "--port=0", "--stubs=builtin:degenerate"])
            .arg(file.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let base = process
            .stdout
            .take()
            .and_then(|out| BufReader::new(out).lines().next()?.ok());
        let url = format!(
            "{}/chat/completions",
            base.ok_or("the simulator did not start")?
        );
        Ok(Self {
            process,
            url,
            client,
        })
    }

    pub async fn search(&self, axis: &Axis, samples: u32) -> Fallible<Found> {
        let mut found = Found::default();
        let mut failed = 1;
        while self.passes(axis, failed, samples, &mut found).await? {
            (found.limit, failed) = (failed, failed * 2);
        }
        while found.limit + 1 < failed {
            let middle = found.limit.midpoint(failed);
            match self.passes(axis, middle, samples, &mut found).await? {
                true => found.limit = middle,
                false => failed = middle,
            }
        }
        Ok(found)
    }

    /// Stops at the first sample that fails.
    async fn passes(&self, axis: &Axis, n: u64, samples: u32, found: &mut Found) -> Fallible<bool> {
        let schema = (axis.schema)(n);
        let body = json!({
            "model": "any",
            "messages": [{"role": "user", "content": "Fill in the schema."}],
            "max_tokens": 100_000,
            "response_format": {"type": "json_schema", "json_schema": {"name": "probe", "strict": true, "schema": schema}},
        });
        for _ in 0..samples {
            let response = self
                .client
                .post(&self.url)
                .body(body.to_string())
                .send()
                .await?;
            found.requests += 1;
            if !response.status().is_success() {
                return Ok(false);
            }
            let reply: Value = serde_json::from_slice(&response.bytes().await?)?;
            found.output_tokens += reply["usage"]["completion_tokens"].as_u64().unwrap_or(0);
            let content = reply["choices"][0]["message"]["content"]
                .as_str()
                .unwrap_or_default();
            if !serde_json::from_str(content)
                .is_ok_and(|value| jsonschema::is_valid(&schema, &value))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
