//! Measures how much of a collection of real schemas can be baited.
//!
//! `SCHEMAPROBE_DATA` names a folder that holds `data/jsonschemabench/`.

use std::collections::BTreeMap;
use std::path::Path;

use schemaprobe_core::schema::Schema;
use schemaprobe_core::source::json;

use crate::input::on_big_stack;
use crate::mutation::bait::{NoBait, constraints};

#[test]
#[ignore = "needs SCHEMAPROBE_DATA"]
fn most_published_schemas_get_an_instance_and_most_constraints_a_bait() {
    let data = std::env::var_os("SCHEMAPROBE_DATA").expect("set SCHEMAPROBE_DATA");
    let files = std::fs::read_dir(Path::new(&data).join("data/jsonschemabench")).unwrap();
    let mut paths = Vec::from_iter(files.map(|entry| entry.unwrap().path()));
    paths.sort();
    let (mut built, mut lengths) = (0, Vec::new());
    let mut missing: BTreeMap<NoBait, BTreeMap<String, usize>> = BTreeMap::new();
    for path in &paths {
        let found = on_big_stack(|| {
            let value = json::parse(&std::fs::read_to_string(path).unwrap()).unwrap();
            let schema = Schema::lenient(value)?;
            schema.compile()?;
            Ok::<_, schemaprobe_core::schema::SchemaError>(
                constraints(&schema, None, usize::MAX).unwrap(),
            )
        });
        match found {
            Err(error) => println!("{}: {error}", path.display()),
            Ok(found) if found.iter().any(|one| one.bait == Err(NoBait::NoInstance)) => {
                println!("{}: no instance", path.display());
            }
            Ok(found) => {
                built += 1;
                for constraint in found {
                    match constraint.bait {
                        Ok(bait) => lengths.push(bait.value.bytes()),
                        Err(why) => {
                            let keywords = missing.entry(why).or_default();
                            *keywords.entry(constraint.keyword).or_default() += 1;
                        }
                    }
                }
            }
        }
    }
    let mut all = lengths.len();
    for (why, keywords) in &missing {
        let count: usize = keywords.values().sum();
        println!("{why:?}: {count} {keywords:?}");
        all += count;
    }
    lengths.sort_unstable();
    let baited = lengths.len();
    println!("instances: {built} of {}", paths.len());
    println!(
        "baits: {baited} of {all}; median {} bytes",
        lengths[baited / 2]
    );
    assert!(built * 100 >= paths.len() * 90 && baited * 100 >= all * 85);
}
