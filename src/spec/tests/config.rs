//! The config file, and that no key pasted into it is ever shown.

use super::{Diagnostic, Source, report, yaml_blocks};
use crate::spec::config::{self, Config};
use crate::spec::is_variable_name;

fn try_load(text: &str) -> Result<Config, Vec<Diagnostic>> {
    config::load(&Source::decode("schemaprobe.yaml", text.as_bytes()).unwrap())
}

#[test]
fn every_config_in_the_docs_loads() {
    let page = include_str!("../../../docs/targets.md");
    let blocks = yaml_blocks(page.split_once("\n## The simulator\n").unwrap().0);
    let load = |block| try_load(block).unwrap_or_else(|mistakes| panic!("{}", report(&mistakes)));
    let configs: Vec<_> = blocks.into_iter().map(load).collect();
    let prod = &configs[0].targets["prod"];
    assert_eq!(prod.api_key_env.as_deref(), Some("OPENAI_API_KEY"));
    assert_eq!(
        (prod.rate.tpm, prod.price.unwrap().output),
        (Some(200_000), 0.6)
    );
}

#[test]
fn a_pasted_key_is_refused_and_never_shown() {
    let places = [
        "{ provider: openai, api_key_env: KEY }",
        "{ provider: openai, api_key_env: \"KEY\", modle: a }",
        "{ provider: openai, api_key: KEY }",
        "{ provider: openai, api_key: KEY, [ }",
        "{ provider: openai, apikey_env: KEY }",
        "{ provider: openai, api_key_env:KEY }",
        "{ provider: openai, headers: { Authorization: Bearer KEY } }",
        "{ provider: openai, headers: { x-api-key: KEY } }",
        "{ provider: openai, base_url: 'http://me:KEY@localhost', stream: 3 }",
        "{ provider: openai, base_url: 'http://localhost?code=KEY', stream: 3 }",
        "\n    provider: openai\n    api_key_env: >-\n      KEY",
        "\n    provider: openai\n    api_key:\n      KEY",
    ];
    let keys = [
        "sk-proj-zq9x7",
        "gsk_zq9x7ABCDEFGHIJK12345",
        "ZQ9X7ABCDEF0123456789",
        "zq9x7-local",
    ];
    for (place, key) in places.iter().flat_map(|place| keys.map(|key| (place, key))) {
        let text = format!(
            "version: 1\ntargets:\n  prod: {}\n",
            place.replace("KEY", key)
        );
        let mistakes = try_load(&text).expect_err(&text);
        let shown = format!("{} {mistakes:?}", report(&mistakes));
        assert!(!shown.to_lowercase().contains("zq9x7"), "{shown}");
    }
}

#[test]
fn usual_variable_names_are_not_taken_for_keys() {
    for name in ["OPENAI_API_KEY", "my_key", "AZURE_OPENAI_KEY_EASTUS2", "_K"] {
        assert!(is_variable_name(name), "{name}");
    }
}

#[test]
fn every_mistake_in_a_config_is_reported() {
    let text = "
version: 1
targets:
  prod:
    provider: openai
    api_key_env: sk-proj-abc123
    rate: { rpm: 0, concurency: 2 }
    price: { input: 0.15 }
    timeout: 30
  ollama:qwen:
    api_key: abc
    api_key_env: $OPENAI_API_KEY
    stream: yes
";
    insta::assert_snapshot!(report(&try_load(text).unwrap_err()));
}
