//! Turns a team's own schemas into cases, one for each constraint: for the `audit` command, and
//! for a probe with the key `audit`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use schemaprobe_core::profile::Verdict;
use schemaprobe_core::request::Mode;
use schemaprobe_core::request::document::Found;
use schemaprobe_core::schema::{Schema, Validity, lint};
use schemaprobe_core::source::{self, Diagnostic, Source, suggestion, typed};
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::compiled::{SchemaTemplate, Templates};
use super::document::{Mistakes, ReadSibling, Site};
use super::format::{AuditKeys, Probe};
use super::template::Shape;
use super::{Budget, Case, Kind, Origin, Spec, schema_file};
use crate::mutation::bait::{self, Constraint, Variation};

/// Each takes about ten requests.
const MOST_CONSTRAINTS: usize = 2000;
const SPEC_NAME: &str = "audit";

/// One schema, ready to be audited.
pub struct Audit {
    /// Its `value` has moved to `schema`.
    found: Found,
    schema: Arc<Schema>,
    pub constraints: Vec<Arc<Constraint>>,
    /// How this one is sent, if not as the others.
    pub mode: Option<Mode>,
    has_example: bool,
}

/// A valid value that baits are to stay close to.
pub struct Example {
    value: Value,
    site: Site,
}

impl Example {
    pub fn read(file: &Arc<Source>) -> Result<Self, Diagnostic> {
        Ok(Self {
            value: source::parse(file)?,
            site: Site::root(file),
        })
    }

    fn check(&self, schema: &Schema) -> Result<&Value, Diagnostic> {
        let (place, why) = match schema.validate(&self.value) {
            Validity::Valid => return Ok(&self.value),
            Validity::Unknown(why) => (String::new(), why.to_owned()),
            Validity::Invalid(mut found) => {
                let first = found.swap_remove(0);
                (first.pointer, first.message)
            }
        };
        let pointer = format!("{}{place}", self.site.pointer);
        let message = format!("the example does not fit the schema: {why}");
        Err(Diagnostic::at(&self.site.source, &pointer, message)
            .help("give a value that the schema allows; each bait is this value with one change"))
    }
}

impl Audit {
    /// Every one of `schemas`, or the one with this `name`. At least one has a constraint.
    pub fn all(
        mut schemas: Vec<Found>,
        name: Option<&str>,
        example: Option<&Example>,
    ) -> Result<Vec<Self>, Diagnostic> {
        let names = Vec::from_iter(schemas.iter().map(|found| found.name.clone()));
        let names = Vec::from_iter(names.iter().map(String::as_str));
        schemas.retain(|found| name.is_none_or(|name| found.name == name));
        if let (Some(name), []) = (name, &schemas[..]) {
            let unknown = Diagnostic::plain(format!("there is no schema named `{name}`"));
            return Err(unknown.help(suggestion(name, &names)));
        }
        if example.is_some() && schemas.len() > 1 {
            let many = format!("one example cannot serve {} schemas", schemas.len());
            return Err(Diagnostic::plain(many).help("choose one of them by its name"));
        }
        let (mut audits, mut taken) = (Vec::new(), HashSet::new());
        for (index, mut found) in schemas.into_iter().enumerate() {
            // Results are kept by name.
            if !taken.insert(found.name.clone()) {
                found.name += &format!(" ({})", index + 1);
            }
            audits.push(Self::of(found, example)?);
        }
        match audits.iter().all(|audit| audit.constraints.is_empty()) {
            true => Err(Diagnostic::plain("there is no constraint to audit")
                .help("the schema allows every value")),
            false => Ok(audits),
        }
    }

    pub fn of(mut found: Found, example: Option<&Example>) -> Result<Self, Diagnostic> {
        let schema = Schema::lenient(found.value.take()).map_err(|error| found.mistake(error))?;
        let at = |pointer: &str, message: String| {
            let (source, pointer) = found.locate(pointer);
            Diagnostic::at(source, &pointer, message)
        };
        schema.compile().map_err(|error| {
            let (message, help) = lint::explain(schema.value(), &error);
            at(&error.pointer, format!("invalid schema: {message}")).help(help)
        })?;
        let example = example.map(|example| example.check(&schema)).transpose()?;
        let constraints = bait::constraints(&schema, example, MOST_CONSTRAINTS)
            .map_err(|many| at("", many.to_string()).help("audit its parts one at a time"))?;
        Ok(Self {
            found,
            schema: Arc::new(schema),
            constraints: constraints.into_iter().map(Arc::new).collect(),
            mode: None,
            has_example: example.is_some(),
        })
    }

    pub fn name(&self) -> &str {
        &self.found.name
    }

    /// Says that the schema is left out, if it has nothing to audit.
    pub fn omission(&self) -> Option<Diagnostic> {
        let (source, pointer) = self.found.locate("");
        let message = format!("`{}` is skipped, since it has no constraint", self.name());
        (self.constraints.is_empty()).then(|| Diagnostic::at(source, &pointer, message).warning())
    }

    /// The file that holds `constraint`, and the pointer of its subschema there.
    pub fn locate(&self, constraint: &Constraint) -> (&Arc<Source>, String) {
        self.found.locate(&constraint.pointer)
    }

    /// A copy of `base` for each constraint.
    pub(super) fn cases(&self, base: &Case, expect: Option<Verdict>) -> Vec<Case> {
        let root = Site::root(self.found.locate("").0);
        let schema = SchemaTemplate::built(Arc::clone(&self.schema), root.clone());
        let fixed = |value: &Variation| Arc::new(Shape::derived(value, root.clone()));
        let case = |constraint: &Arc<Constraint>| {
            let (source, pointer) = self.found.locate(&constraint.keyword_pointer());
            let bait = constraint.bait.as_ref().ok();
            Case {
                entry: Some(format!("#{}", constraint.keyword_pointer()).into()),
                kind: Kind::Constraint {
                    constraint: Arc::clone(constraint),
                    expect,
                },
                origin: Origin {
                    file: source.shared_name(),
                    line: source.line_of(&pointer),
                },
                templates: Arc::new(Templates {
                    schema: Some(Arc::clone(&schema)),
                    bait: bait.map(|bait| fixed(&bait.value)),
                    more_baits: (constraint.subtle.iter())
                        .map(|bait| fixed(&bait.value))
                        .collect(),
                    allows: constraint.allows.iter().map(fixed).collect(),
                    control: None,
                    has_own_example: self.has_example,
                    ..Templates::clone(&base.templates)
                }),
                ..base.clone()
            }
        };
        self.constraints.iter().map(case).collect()
    }
}

/// Keeps the constraints that one of `patterns` picks, by keyword or by a pointer that they lie under.
pub fn keep_only(audits: &mut Vec<Audit>, patterns: &[String]) -> Result<(), Diagnostic> {
    let picks = |pattern: &String, constraint: &Constraint| {
        let pattern = pattern.trim_start_matches('#').trim_end_matches('/');
        let pointer = constraint.keyword_pointer() + "/";
        WildMatch::new(pattern).matches(&constraint.keyword)
            || WildMatch::new(&format!("{pattern}/*")).matches(&pointer)
    };
    let all = || audits.iter().flat_map(|audit| &audit.constraints);
    if let Some(idle) = patterns
        .iter()
        .find(|pattern| !all().any(|one| picks(pattern, one)))
    {
        let help = "give a keyword such as `pattern`, or a pointer as `--dry-run` shows it";
        return Err(Diagnostic::plain(format!("`--only {idle}` matches no constraint")).help(help));
    }
    if patterns.is_empty() {
        return Ok(());
    }
    audits.retain_mut(|audit| {
        (audit.constraints).retain(|one| patterns.iter().any(|pattern| picks(pattern, one)));
        !audit.constraints.is_empty()
    });
    Ok(())
}

/// Puts audited constraints in the order in which a short budget is best spent: keywords that
/// decoders often ignore before those that nearly all hold, and one use of each before a second of
/// any. Other cases stay ahead of them, in their own order.
pub fn riskiest_first<T>(cases: &mut [T], case: impl Fn(&T) -> &Case) {
    let is_audited = |one: &T| matches!(case(one).kind, Kind::Constraint { .. });
    if !cases.iter().any(is_audited) {
        return;
    }
    let mut uses = HashMap::new();
    cases.sort_by_cached_key(|one| {
        let Kind::Constraint { constraint, .. } = &case(one).kind else {
            return None;
        };
        let safety = match constraint.keyword.as_str() {
            "type" | "required" | "additionalProperties" => 2,
            "enum" | "const" | "anyOf" => 1,
            _ => 0,
        };
        let earlier = uses.entry(constraint.keyword.clone()).or_insert(0);
        *earlier += 1;
        Some((safety, *earlier))
    });
}

/// What the `audit` command sets in place of a spec's keys.
pub struct Choices {
    pub mode: Mode,
    pub samples: u32,
    pub expect: Option<Verdict>,
    pub budget: Budget,
}

/// A spec with a probe for each of `audits`, which were read from `source`.
pub fn spec(source: &Arc<Source>, audits: &[Audit], choices: &Choices) -> Spec {
    let mut hasher = blake3::Hasher::new();
    let mut cases = Vec::new();
    for audit in audits.iter().filter(|audit| !audit.constraints.is_empty()) {
        // Journals go by this hash of the JSON `[schema, baits, expect]`, which is long.
        let mut hash = |text: &str| _ = hasher.update(text.as_bytes());
        hash(&format!("[{},[", audit.schema.text()));
        for (index, constraint) in audit.constraints.iter().enumerate() {
            hash(if index == 0 { "" } else { "," });
            let bait = constraint.bait.as_ref();
            hash(&bait.map_or("null".into(), |bait| bait.value.to_string()));
        }
        hash(&format!("],{}]", json!(choices.expect)));
        let base = Case {
            spec: SPEC_NAME.into(),
            probe: audit.name().into(),
            entry: None,
            has_derived_name: false,
            description: None,
            tags: Arc::default(),
            mode: audit.mode.unwrap_or(choices.mode),
            samples: choices.samples,
            pass_rate: 1.0,
            entry_pass_rate: 1.0,
            kind: Kind::default(),
            origin: Origin::default(),
            templates: Arc::default(),
            vars: Arc::default(),
            input: None,
        };
        cases.extend(audit.cases(&base, choices.expect).into_iter().map(Arc::new));
    }
    Spec {
        name: SPEC_NAME.into(),
        description: None,
        budget: choices.budget,
        cap: None,
        cases,
        warnings: Vec::new(),
        source: Arc::clone(source),
        digest: hasher.finalize(),
    }
}

/// What the probe at `site` asks to have audited.
pub(super) fn of_probe(
    probe: &Probe,
    site: &Site,
    read_sibling: ReadSibling,
    mistakes: &mut Mistakes,
) -> Option<Vec<Audit>> {
    let Some(path) = &probe.schema_file else {
        let help = "an audit reads its schema from a file";
        mistakes.missing(site, "schema_file", help);
        return None;
    };
    let source = read_sibling(&path_clean::clean(path).to_string_lossy());
    let document = source.and_then(|source| schema_file::read_all(&source, path, read_sibling));
    let unreadable = |why| site.join("schema_file").unreadable_sibling(why);
    let document = mistakes.keep(document.map_err(unreadable))?;
    let site = site.join("audit");
    let read = || {
        let keys = match &probe.audit {
            Some(map @ Value::Object(_)) => typed::from_value(&site.source, &site.pointer, map)?,
            Some(Value::Bool(true)) => AuditKeys::default(),
            _ => {
                return Err(site
                    .error("`audit` is `true`, or a map")
                    .help("write `audit: true`, or give `name`, `example` or `example_file`"));
            }
        };
        let example = match (keys.example, &keys.example_file) {
            (Some(_), Some(_)) => {
                let both = site.join("example_file");
                let both = both.key_error("there is an `example` here already");
                return Err(both.help("keep one of the two"));
            }
            (None, Some(path)) => Some(Example::read(&read_sibling(path)?)?),
            (value, None) => value.map(|value| Example {
                value,
                site: site.join("example"),
            }),
        };
        Audit::all(document.schemas, keys.name.as_deref(), example.as_ref())
    };
    let help = "paths start at the folder that holds this spec";
    mistakes.keep(read().map_err(|mistake| mistake.or_at(&site.source, &site.pointer, help)))
}
