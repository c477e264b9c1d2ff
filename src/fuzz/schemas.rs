//! Schema files, and all that walks a schema: the gate, instances, baits, controls and shrinking.

use serde_json::Value;

use super::{POLICY, SCOPE};
use super::{files, fuzz};
use crate::boundaries::documented;
use crate::boundaries::gate::{Gate, Profile};
use crate::boundaries::review::review;
use crate::report::check;
use crate::schema::reduce::{self, Parts, Specimen};
use crate::schema::{Schema, instance};
use crate::schema::{baits, control};
use crate::source::{Diagnostic, Source};
use crate::spec::{self, Mode};

#[test]
fn schemas() {
    let keywords =
        Source::decode("keywords.yaml", include_bytes!("../../specs/keywords.yaml")).unwrap();
    let cases = spec::load(&keywords, &|_| unreachable!()).unwrap().cases;
    let mut seeds: Vec<_> = cases
        .iter()
        .map(|case| case.schema(&SCOPE).unwrap().unwrap().text().to_string())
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
        let gates = [Gate::new(&profile, POLICY)];
        check::terminal::render(&review(&source, &document, &gates), &gates);
        for found in document.schemas {
            take_apart(found.value);
        }
    });
}

fn take_apart(value: Value) {
    let Ok(schema) = Schema::lenient(value) else {
        return;
    };
    let instance = instance::conform(schema.value(), None, &mut fastrand::Rng::with_seed(0));
    instance.map(|instance| schema.validate(&instance));
    let constraints = schema
        .compile()
        .ok()
        .and_then(|()| baits::constraints(&schema, None, 20).ok());
    let mut bait = None;
    for found in constraints
        .into_iter()
        .flatten()
        .flat_map(|constraint| constraint.bait)
    {
        found.control(&schema);
        control(&schema, &found.value);
        bait = Some(found.value);
    }

    let specimen = Specimen {
        schema: schema.value().clone(),
        bait,
    };
    for parts in [
        Parts::members(&specimen.schema),
        Parts::keywords(&specimen.schema),
    ] {
        parts.keep(
            &specimen,
            &Vec::from_iter((0..parts.all.len()).map(|part| part % 2 == 0)),
        );
    }
    for hoist in [reduce::roots, reduce::hoists]
        .iter()
        .flat_map(|list| list(&specimen.schema).pop())
    {
        hoist.apply(&specimen);
    }
    for bound in reduce::bounds(&specimen.schema).iter().take(2) {
        reduce::lowered(&specimen, &[(&bound.pointer, bound.floor)]);
    }
}
