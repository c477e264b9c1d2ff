//! Schema files, and all that walks a schema: the gate, instances, bait, controls and shrinking.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use schemaprobe_core::fix::Permits;
use schemaprobe_core::profile::Profile;
use schemaprobe_core::schema::{Schema, Validity, instance};
use schemaprobe_core::source::{Diagnostic, Source};
use schemaprobe_core::{Checker, FixOptions};
use serde_json::Value;

use super::{POLICY, SCOPE, files, fuzz};
use crate::mutation::edit::{self, Parts, SchemaWithBait};
use crate::mutation::{bait, control};
use crate::report::{Detail, check};
use crate::spec;

/// How much got far enough to be judged.
#[derive(Debug, Default)]
struct Tally {
    instances: AtomicUsize,
    baits: AtomicUsize,
}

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
    let profiles = ["anthropic", "openai", "ollama"].map(|name| Profile::named(name).unwrap());
    let checker = Checker::new(profiles, POLICY);
    let tally = Tally::default();
    fuzz(seeds, |bytes| {
        let Ok(source) = Source::decode("schema", bytes) else {
            return;
        };
        let Ok(document) = schemaprobe_core::request::document::read(&source, &|_, _| {
            Err(Diagnostic::plain("absent"))
        }) else {
            return;
        };
        let reviewed = checker.check(&document);
        check::terminal::render(
            &reviewed,
            &[],
            &[(checker.clone(), 0..reviewed.len())],
            Detail::Full,
        );
        let permits = Permits {
            reshape: true,
            loosen_unreachable: true,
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
        let (document, result) = (&fixed.document, &fixed.result);
        assert_eq!(
            (result.schemas.len(), result.mistakes().count()),
            (document.schemas.len(), 0)
        );
        fixed.map();
        for (found, fixed) in document.schemas.iter().zip(&fixed.schemas) {
            let entry = fixed.entry(found, String::new());
            let _ = (entry.restore(&found.value), entry.reverse(&found.value));
        }
        for found in fixed.document.schemas {
            take_apart(found.value, &tally);
        }
    });
    let fewest = tally.instances.load(Relaxed).min(tally.baits.load(Relaxed));
    assert!(fewest >= 20, "{tally:?}");
}

fn take_apart(value: Value, tally: &Tally) {
    let Ok(schema) = Schema::lenient(value) else {
        return;
    };
    let instance = instance::conform(schema.value(), None, &mut fastrand::Rng::with_seed(0));
    let verdict = instance.map(|instance| schema.validate(&instance));
    assert!(
        !matches!(verdict, Some(Validity::Invalid(_))),
        "{verdict:?}"
    );
    tally
        .instances
        .fetch_add(usize::from(verdict == Some(Validity::Valid)), Relaxed);
    let constraints = schema
        .compile()
        .ok()
        .and_then(|()| bait::constraints(&schema, None, 20).ok());
    let mut bait = None;
    for found in constraints
        .into_iter()
        .flatten()
        .flat_map(|constraint| constraint.bait)
    {
        let value = found.value.get();
        assert_ne!(schema.validate(&value), Validity::Valid, "{found:?}");
        let controls = [
            found.control(&schema),
            control::lifted(&schema, &value, None),
        ];
        for control in controls.into_iter().flatten() {
            assert_eq!(control.validate(&value), Validity::Valid, "{found:?}");
        }
        tally.baits.fetch_add(1, Relaxed);
        bait = Some(value);
    }

    let subject = SchemaWithBait {
        schema: schema.value().clone(),
        bait,
    };
    for parts in [
        Parts::members(&subject.schema),
        Parts::keywords(&subject.schema),
    ] {
        parts.keep(
            &subject,
            &Vec::from_iter((0..parts.all.len()).map(|part| part % 2 == 0)),
        );
    }
    for hoist in [edit::roots, edit::hoists]
        .iter()
        .flat_map(|list| list(&subject.schema).pop())
    {
        hoist.apply(&subject);
    }
    for bound in edit::bounds(&subject.schema).iter().take(2) {
        edit::lowered(&subject, &[(&bound.pointer, bound.floor)]);
    }
}
