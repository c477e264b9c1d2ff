//! What the records of `check --live` say of a schema or a tool list.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::civil::Date;

use super::finding::{GateFinding, Level, Rule};
use crate::profile::live::{FRESH_DAYS, Record, Unit};
use crate::profile::{Basis, Effect, Origin, Profile, Reception, Verdict};
use crate::request::Mode;
use crate::source::quoted;

pub struct LiveGate<'a> {
    by_digest: HashMap<&'a str, Vec<&'a Record>>,
    by_place: HashMap<(&'a str, &'a str, Mode), &'a Record>,
    /// By digest.
    outdated: HashMap<&'a str, &'a Record>,
    today: Date,
}

#[derive(Default)]
pub struct Seen {
    /// It was sent as it is now, and not long ago.
    pub is_fresh: bool,
    pub findings: Vec<GateFinding>,
}

impl<'a> LiveGate<'a> {
    pub fn new(profile: &'a Profile, today: Date) -> Self {
        let (records, outdated) = (&profile.records, profile.outdated_records.iter());
        let mut by_digest: HashMap<_, Vec<_>> = HashMap::new();
        records
            .iter()
            .for_each(|record| by_digest.entry(&*record.digest).or_default().push(record));
        let by_place = records
            .iter()
            .map(|record| ((&*record.file, &*record.name, record.mode), record));
        Self {
            by_digest,
            by_place: by_place.collect(),
            outdated: outdated.map(|record| (&*record.digest, record)).collect(),
            today,
        }
    }

    /// `shown` is the file as the user names it, and `recorded` as the records do.
    pub fn check(&self, unit: &Unit, shown: &str, recorded: impl FnOnce() -> String) -> Seen {
        if self.by_digest.is_empty() && self.outdated.is_empty() {
            return Seen::default();
        }
        let digest = unit.digest();
        let same = self.by_digest.get(&*digest).map_or(&[][..], Vec::as_slice);
        let fresh = Vec::from_iter(same.iter().filter(|record| record.is_fresh(self.today)));
        let failures = fresh.iter().filter_map(|it| failure(it, unit, shown));
        let mut findings = Vec::from_iter(failures);
        findings.dedup_by(|one, other| one.basis.target == other.basis.target);
        if fresh.is_empty() {
            let again = "run `schemaprobe check --live` again, and commit live.json";
            let outdated = |rule, message: &str, record| {
                GateFinding::new(rule, "live".into(), message.into(), again, &basis(record))
            };
            let old = same.first().map(|record| {
                outdated(
                    Rule::Stale,
                    &format!("a live record is over {FRESH_DAYS} days old, and no longer counts"),
                    record,
                )
            });
            let elsewhere = self.outdated.get(&*digest).map(|record| {
                let message = "this was sent when the target had another model, address or settings, so that answer no longer counts";
                outdated(Rule::Changed, message, record)
            });
            findings.extend(old.or(elsewhere).or_else(|| {
                let earlier = *self.by_place.get(&(&*recorded(), unit.name, unit.mode))?;
                Some(outdated(
                    Rule::Changed,
                    "this has changed since it was last sent",
                    earlier,
                ))
            }));
        }
        Seen {
            is_fresh: !fresh.is_empty(),
            findings,
        }
    }
}

fn basis(record: &Record) -> Arc<Basis> {
    Arc::new(Basis {
        target: record.target.clone(),
        model: Some(record.model.clone()),
        date: record.date,
        origin: if record.simulated {
            Origin::Simulated
        } else {
            Origin::Live
        },
    })
}

fn failure(record: &Record, unit: &Unit, file: &str) -> Option<GateFinding> {
    let (rule, verdict, what) = match record.result {
        Reception::Accepted => return None,
        Reception::Rejected => (Rule::Rejected, Verdict::Rejected, "was rejected"),
        Reception::Crashed => (Rule::Crashed, Verdict::Crashed, "crashed the server"),
        Reception::Unenforced => (
            Rule::Unenforced,
            Verdict::Unenforced,
            "switched off enforcement, and the reply was prose",
        ),
    };
    let (name, which) = match unit.schemas.len() {
        1 => (quoted(unit.name), ""),
        _ => ("TOOL".to_owned(), ", for each tool"),
    };
    let mode = if unit.mode == Mode::Tool {
        " --mode tool"
    } else {
        ""
    };
    let command = format!(
        "schemaprobe shrink {} --name {name}{mode} --target {}",
        quoted(file),
        quoted(&record.target)
    );
    let message = format!("the request {what}: {}", record.message);
    Some(GateFinding {
        level: Level::Error,
        verdict: Some(verdict),
        effect: (verdict == Verdict::Unenforced).then_some(Effect::WholeSchema),
        advice: format!("find the part at fault{which}: {command}").into(),
        predicts_failure: false,
        ..GateFinding::new(rule, "live".into(), message, "", &basis(record))
    })
}
