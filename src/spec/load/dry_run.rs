//! Renders each case at load time, to find what would otherwise fail after money was spent.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use schemaprobe_core::schema::{Feature, Metric, Schema, Validity, lint, walk};
use schemaprobe_core::source::{Diagnostic, json};

use super::tools;
use crate::spec::compiled::SchemaTemplate;
use crate::spec::document::{Mistakes, Site};
use crate::spec::{Case, Kind, Scope, Sweep};

/// Each row of a corpus can have a schema of its own, and a validator is large.
const MOST_SCHEMAS_KEPT: usize = 256;
/// The ends of the range of `nonce`.
const NONCES: [u32; 2] = [1000, 9999];

fn scope(n: Option<u64>, nonce: u32) -> Scope<'static> {
    Scope {
        provider: "sim",
        model: "sim",
        target: "sim",
        n,
        nonce,
    }
}

#[derive(Default)]
pub struct DryRun {
    /// Valid schemas by their text, so that a corpus compiles one validator and not one an entry.
    checked: HashMap<String, Arc<Schema>>,
    /// Known again by its address, which saves hashing a long text for each entry.
    latest: Option<Arc<Schema>>,
    /// Corpus files in which an unused input has been pointed out.
    warned: HashSet<String>,
}

impl DryRun {
    /// `site` is the probe or entry that `case` was made from, in the probe at `probe`.
    pub fn run(&mut self, case: &Case, site: &Site, probe: &Site, mistakes: &mut Mistakes) {
        let is_inline = Arc::ptr_eq(&site.source, &probe.source);
        let with_row = |mistake| match is_inline {
            true => mistake,
            false => case.noted_in(mistake),
        };
        let applies = mistakes.keep(case.applies(&scope(None, NONCES[0])).map_err(with_row));
        if has_unread_input(case)
            && (is_inline || self.warned.insert(site.source.name().to_owned()))
        {
            let unread = site.join("input").key_error("this input is never used");
            let unread = unread.help("put `{{ input }}` in the `prompt`").warning();
            mistakes.push(unread);
        }
        if mistakes.keep(check_parts(case, site, probe)).is_none() {
            return;
        }
        let n = match &case.kind {
            Kind::Sweep(sweep) => Some(sweep.from),
            _ => None,
        };
        let reads_nonce = case
            .templates
            .value_reads()
            .any(|read| read.name == "nonce");
        let mut smallest = None;
        for &nonce in &NONCES[..1 + usize::from(reads_nonce)] {
            match self.sample(case, &scope(n, nonce), mistakes) {
                Ok(schema) => smallest = smallest.or(schema),
                Err(mistake) => return mistakes.push(with_row(mistake)),
            }
        }
        let outcome = match (&case.kind, smallest) {
            (Kind::Sweep(sweep), Some(schema)) if sweep.from <= sweep.to => {
                check_growth(case, sweep, &schema, &site.join("sweep"))
            }
            (Kind::Feature { feature, .. }, Some(schema)) => {
                for nonce in NONCES {
                    self.check_values(case, &scope(None, nonce), mistakes);
                }
                check_presence(feature, &schema, &site.join("feature"))
            }
            (Kind::Corpus { .. }, _) if applies == Some(true) => {
                case.foresee_assertions(&scope(None, NONCES[0]))
            }
            _ => Ok(()),
        };
        mistakes.keep(outcome);
    }

    /// The baits after the first must break the schema too, and allowed values must not.
    fn check_values(&mut self, case: &Case, scope: &Scope, mistakes: &mut Mistakes) {
        for other in case.other_baits() {
            let sampled = self.sample(&other, scope, mistakes);
            mistakes.keep(sampled);
        }
        for (allowed, template) in case.allowed().zip(&case.templates.allows) {
            let check = || {
                let schema = allowed.schema(scope)?;
                let value = allowed.render(scope, schema.as_deref())?.bait;
                let why = match schema
                    .zip(value)
                    .map(|(schema, value)| schema.validate(&value))
                {
                    Some(Validity::Invalid(broken)) => broken[0].message.clone(),
                    Some(Validity::Unknown(why)) => why.to_owned(),
                    _ => return Ok(()),
                };
                let invalid = template
                    .site()
                    .error(format!("the schema does not allow this value: {why}"));
                Err(invalid.help("give a valid value; an invalid one belongs under `baits`"))
            };
            mistakes.keep(check());
        }
    }

    fn sample(
        &mut self,
        case: &Case,
        scope: &Scope,
        mistakes: &mut Mistakes,
    ) -> Result<Option<Arc<Schema>>, Diagnostic> {
        let templates = &case.templates;
        let schema = case.schema(scope)?.zip(templates.schema.as_ref());
        let schema = schema.map(|(schema, template)| self.check(schema, template, case, mistakes));
        let schema = schema.transpose()?;
        let request = case.render(scope, schema.as_deref())?;
        let (Some(schema), Some(bait), Some(template)) = (&schema, &request.bait, &templates.bait)
        else {
            return Ok(schema);
        };
        let at_n = scope.n.map(|n| format!(" at n = {n}")).unwrap_or_default();
        let refuse = |message: String, help| Err(template.site().error(message).help(help));
        match schema.validate(bait) {
            Validity::Invalid(_) => {}
            Validity::Valid => {
                let help =
                    "change it to a value that the schema forbids; only that can show enforcement";
                return refuse(format!("the bait does not break the schema{at_n}"), help);
            }
            Validity::Unknown(why) => {
                let message = format!("cannot tell whether the bait breaks the schema: {why}");
                return refuse(message, "use a simpler bait");
            }
        }
        if let Some((control, template)) = request.control.zip(templates.control.as_ref())
            && let Validity::Invalid(broken) = self
                .check(control, template, case, mistakes)?
                .validate(bait)
            && let Some(first) = broken.first()
        {
            let message = format!("the bait breaks the control{at_n}: {}", first.message);
            let help = "a control must allow the bait; loosen it, or remove it to have one derived";
            return Err(inside(template.site(), &first.schema_pointer)
                .error(message)
                .help(help));
        }
        Ok(Some(Arc::clone(schema)))
    }

    /// Lints a schema and builds its validator, unless an equal one has been through that.
    fn check(
        &mut self,
        schema: Arc<Schema>,
        template: &SchemaTemplate,
        case: &Case,
        mistakes: &mut Mistakes,
    ) -> Result<Arc<Schema>, Diagnostic> {
        if self
            .latest
            .as_ref()
            .is_some_and(|latest| Arc::ptr_eq(latest, &schema))
        {
            return Ok(schema);
        }
        if let Some(known) = self.checked.get(schema.text().get()) {
            return Ok(Arc::clone(known));
        }
        for lint in lint::lint(schema.value()) {
            if !is_subject(&case.kind, &lint.keyword) {
                let site = inside(
                    template.site(),
                    &json::pointer(&lint.pointer, &lint.keyword),
                );
                let warning = site.key_error(lint.message).narrow(&lint.keyword);
                mistakes.push(warning.help(lint.help).warning());
            }
        }
        schema.compile().map_err(|error| {
            let (message, help) = lint::explain(schema.value(), &error);
            let invalid = inside(template.site(), &error.pointer);
            invalid
                .error(format!("invalid schema: {message}"))
                .help(help)
        })?;
        if self.checked.len() == MOST_SCHEMAS_KEPT {
            self.checked.clear();
        }
        self.latest = Some(Arc::clone(&schema));
        self.checked
            .insert(schema.text().get().to_owned(), Arc::clone(&schema));
        Ok(schema)
    }
}

/// The whole trial of a case whose schema and bait are known to be sound.
pub fn render(case: &Case) -> Result<(), Diagnostic> {
    let scope = scope(None, NONCES[0]);
    case.applies(&scope)?;
    case.render(&scope, case.schema(&scope)?.as_deref())
        .map(drop)
}

fn inside(schema: &Site, pointer: &str) -> Site {
    json::steps(pointer).fold(schema.clone(), |site, step| site.join(step))
}

/// A feature probe may be about a keyword that JSON Schema lacks.
fn is_subject(kind: &Kind, keyword: &str) -> bool {
    let Kind::Feature { feature, .. } = kind else {
        return false;
    };
    let mut named = feature.keyword.iter().chain(&feature.with);
    feature.shape == Some(schemaprobe_core::schema::feature::Trait::UnknownKeyword)
        || named.any(|subject| subject == keyword)
}

/// Whether the case has all that a request needs.
fn check_parts(case: &Case, site: &Site, probe: &Site) -> Result<(), Diagnostic> {
    let templates = &case.templates;
    let is_corpus = matches!(case.kind, Kind::Corpus { .. });
    if let (Some(control), None, false) = (&templates.control, &templates.bait, is_corpus) {
        let alone = control
            .site()
            .key_error("a `control` is of no use without a `bait`");
        return Err(alone.help("add a bait, or remove the control"));
    }
    tools::check_use(case, probe)?;
    if templates.schema.is_none() {
        if let Some(bait) = &templates.bait {
            let alone = bait.site().key_error("the bait has no schema to break");
            return Err(alone.help("add `schema` or `schema_file`"));
        }
        if case.lacks_schema() && !case.is_stubbed() {
            // Said once for the probe, and not for each of its entries.
            let message = format!("mode `{}` needs a schema", case.mode);
            return Err(probe.error(message).help(match is_corpus {
                true => "add `schema` or `schema_file`, or set `mode: json_object`",
                false => "add `schema` or `schema_file`",
            }));
        }
    }
    let has_prompt = templates.prompt.is_some()
        || templates.bait.is_some()
        || case.input.is_some()
        || templates.ends_in_a_result()
        || case.recorded().is_some();
    if is_corpus && !has_prompt && !case.is_stubbed() {
        return Err(site
            .error("there is nothing to send")
            .help(match case.entry {
                Some(_) => "give the entry an `input`; write `input: \"\"` for an empty one",
                None => "add a `prompt`, a `corpus`, a `sweep` or a `feature`",
            }));
    }
    Ok(())
}

fn has_unread_input(case: &Case) -> bool {
    let templates = &case.templates;
    let is_default_prompt =
        templates.prompt.is_none() && templates.bait.is_none() && !templates.ends_in_a_result();
    let is_used = is_default_prompt || templates.reads().any(|read| read.name == "input");
    case.input.is_some() && !is_used && !case.is_stubbed()
}

/// Renders the top of a sweep, without the validator, which is the slow part.
fn check_growth(
    case: &Case,
    sweep: &Sweep,
    smallest: &Schema,
    site: &Site,
) -> Result<(), Diagnostic> {
    let Sweep { from, to, .. } = *sweep;
    let top = scope(Some(to), NONCES[0]);
    let too_far = |cause: Diagnostic| {
        let line = cause.line().unwrap_or_default();
        let failure = site
            .join("to")
            .error(format!("at n = {to}, {}", cause.message()));
        failure.help(format!("lower `to`, or change the template on line {line}"))
    };
    let Some(largest) = case.schema(&top).map_err(too_far)? else {
        return Ok(());
    };
    case.render(&top, Some(&largest)).map_err(too_far)?;
    if from < to && smallest.text().get() == largest.text().get() {
        let constant = site.error(format!(
            "the schema is the same at n = {from} and at n = {to}"
        ));
        return Err(constant.help("use `n` in the schema, as in `enum: \"{{ names('v', n) }}\"`"));
    }
    let mut reach = to;
    if let Ok(metric) = sweep.measures.parse::<Metric>() {
        let start = smallest.metrics().get(metric);
        reach = largest.metrics().get(metric);
        if reach == 0 || (from < to && reach <= start) {
            let message = format!(
                "`{metric}` does not grow: it is {start} at n = {from} and {reach} at n = {to}"
            );
            return Err(site
                .join("measures")
                .error(message)
                .help(growing(smallest, &largest)));
        }
    }
    match sweep.at_least {
        Some(wanted) if wanted > reach => {
            let message = format!("the sweep ends at {reach}, so it can never show {wanted}");
            Err(site
                .join("at_least")
                .error(message)
                .help("raise `to`, or lower `at_least`"))
        }
        _ => Ok(()),
    }
}

fn growing(smallest: &Schema, largest: &Schema) -> String {
    let metrics = largest.metrics();
    let grown = metrics
        .iter()
        .filter(|&(metric, size)| size > smallest.metrics().get(metric));
    let names: Vec<&str> = grown.map(|(metric, _)| metric.into()).collect();
    match names.is_empty() {
        true => "no built-in metric grows here; give the axis a name of your own".to_owned(),
        false => format!("these grow: {}", names.join(", ")),
    }
}

/// A verdict on a keyword that was never sent would mislead `check`.
fn check_presence(feature: &Feature, schema: &Schema, site: &Site) -> Result<(), Diagnostic> {
    let mut used = Vec::new();
    walk::walk(schema.value(), &mut |_, keywords| {
        used.extend(keywords.keys().map(String::as_str));
    });
    used.sort_unstable();
    used.dedup();
    let keyword = feature.keyword.iter().map(|name| ("keyword", name));
    let mut named = keyword.chain(feature.with.iter().map(|name| ("with", name)));
    match named.find(|(_, name)| !used.contains(&name.as_str())) {
        Some((key, name)) => {
            let absent = site
                .join(key)
                .error(format!("the schema does not use `{name}`"));
            Err(absent
                .narrow(name)
                .help(schemaprobe_core::source::suggestion(name, &used)))
        }
        None => Ok(()),
    }
}
