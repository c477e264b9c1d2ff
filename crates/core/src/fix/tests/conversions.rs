//! The cases that the Python and TypeScript files must pass too.

use crate::on_big_stack;
use serde_json::{Value, json};

use crate::restore::{Entry, Map};
use crate::source::Source;

#[test]
fn the_shared_cases_pass() {
    let cases: Vec<Value> = serde_json::from_str(include_str!(
        "../../../../../tests/fixtures/restore/cases.json"
    ))
    .unwrap();
    assert!(cases.len() > 50);
    on_big_stack(|| {
        for case in &cases {
            let definitions = case.get("definitions").unwrap_or(&json!([])).clone();
            let entry = json!({"name": "", "file": "", "shape": case["shape"], "definitions": definitions, "original": true, "sent": true});
            let entry: Entry = serde_json::from_value(entry).unwrap();
            for (way, from, to) in [
                ("restore", "reply", "restored"),
                ("reverse", "restored", "reply"),
            ] {
                if let Some(given) = case
                    .get(from)
                    .filter(|_| case.get("only").is_none_or(|only| only == way))
                {
                    let got = if way == "restore" {
                        entry.restore(given)
                    } else {
                        entry.reverse(given)
                    };
                    let wanted = case
                        .get("error")
                        .map_or(Ok(case[to].clone()), |pointer| Err(pointer.clone()));
                    assert_eq!(
                        got.map_err(|why| why.pointer.into()),
                        wanted,
                        "{way}: {}",
                        case["name"]
                    );
                }
            }
        }
    })
}

#[test]
fn a_map_of_format_1_still_restores() {
    let source = Source::decode(
        "map.json",
        include_bytes!("../../../../../tests/fixtures/formats/map-1.json"),
    )
    .unwrap();
    let map = Map::load(&source).unwrap();
    let reply = json!({"value": [{
        "unit_price": null,
        "tags": [{"key": "a", "value": {"item_1": 1, "item_2": "x"}}],
        "extra": {"option_2": "[1]"},
    }]});
    let restored = json!([{"tags": {"a": [1, "x"]}, "extra": [1]}]);
    assert_eq!(
        map.entries()[map.find(Some("add_lines")).unwrap()].restore(&reply),
        Ok(restored)
    );
}
