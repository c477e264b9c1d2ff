//! From the text of a spec to its cases, or to all of its mistakes.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::document::{self, Mistakes, Site};
use super::format::{BudgetKeys, Entry, Probe, SpecFile};
use super::settings::{Compiler, ReadSibling, Settings};
use super::template::{bind, from_json};
use super::trial::Trials;
use super::variables::{self, Given};
use super::{Budget, Case, Kind, Origin, kind};
use crate::source::{Diagnostic, Source};

const DEFAULT_SAMPLES: u32 = 3;
const DEFAULT_REQUESTS: u64 = 500;
const KIND_KEYS: [&str; 3] = ["sweep", "feature", "corpus"];

#[derive(Clone, Debug)]
pub struct Spec {
    pub name: String,
    pub description: Option<String>,
    pub budget: Budget,
    pub cases: Vec<Arc<Case>>,
    pub warnings: Vec<Diagnostic>,
    pub source: Arc<Source>,
}

/// Loads a spec. `read_sibling` gives the file that a `schema_file` names.
pub fn load(source: &Arc<Source>, read_sibling: ReadSibling) -> Result<Spec, Vec<Diagnostic>> {
    let (document, mistakes) = document::parse(source)?;
    let (file, mut mistakes) = document::read::<SpecFile>(source, document, mistakes)?;
    let root = Site::root(source);
    let name = Names::default().claim(file.name, &root, "spec", &mut mistakes);
    let mut loader = Loader {
        spec: name.clone(),
        compiler: Compiler::new(mistakes, read_sibling),
        trials: Trials::default(),
        cases: Vec::new(),
    };
    let spec_keys = Probe {
        tags: file.tags,
        vars: file.vars,
        ..Probe::default()
    };
    let settings = loader
        .compiler
        .lay_over(&Settings::default(), &spec_keys, &root);
    let settings = loader.defaults(&settings, file.defaults, &root.join("defaults"));
    loader.probes(&settings, file.probes, &root);
    Ok(Spec {
        name,
        description: file.description,
        budget: file.budget.and_then(budget).unwrap_or(Budget {
            requests: Some(DEFAULT_REQUESTS),
            ..Budget::default()
        }),
        cases: loader.cases,
        warnings: loader.compiler.mistakes.finish()?,
        source: Arc::clone(source),
    })
}

/// `None` if it caps nothing.
fn budget(keys: BudgetKeys) -> Option<Budget> {
    let budget = Budget {
        requests: keys.requests.map(|count| count.0),
        tokens: keys.tokens.map(|count| count.0),
        usd: keys.usd.map(|amount| amount.0),
        time: keys.time.map(|time| time.0),
    };
    (budget != Budget::default()).then_some(budget)
}

struct Loader<'a> {
    spec: String,
    compiler: Compiler<'a>,
    trials: Trials,
    cases: Vec<Arc<Case>>,
}

/// A case before its checks.
struct Draft<'a> {
    probe: &'a str,
    entry: Option<String>,
    input: Option<Value>,
    kind: Kind,
    settings: &'a Settings,
    site: &'a Site,
}

impl Loader<'_> {
    fn defaults(&mut self, outer: &Settings, keys: Option<Probe>, site: &Site) -> Settings {
        let keys = keys.unwrap_or_default();
        let name = keys.name.is_some().then_some("name");
        for key in kinds_in(&keys).chain(name) {
            let misplaced = site
                .join(key)
                .key_error(format!("`{key}` cannot have a default"));
            let help = "write it in each probe; probes can share a value through a YAML anchor";
            self.compiler.mistakes.push(misplaced.help(help));
        }
        let mut settings = self.compiler.lay_over(outer, &keys, site);
        settings.is_damaged |= self.compiler.mistakes.was_dropped(site);
        settings
    }

    fn probes(&mut self, outer: &Settings, probes: Option<Vec<Probe>>, root: &Site) {
        let help = "list at least one probe under `probes`";
        let list = root.join("probes");
        match &probes {
            None => self.compiler.mistakes.missing(root, "probes", help),
            Some(none) if none.is_empty() => {
                self.compiler
                    .mistakes
                    .push(list.error("the spec has no probes").help(help));
            }
            Some(_) => {}
        }
        let mut names = Names::default();
        for (index, mut probe) in probes.into_iter().flatten().enumerate() {
            let site = list.join(index);
            let name = names.claim(
                probe.name.take(),
                &site,
                "probe",
                &mut self.compiler.mistakes,
            );
            let settings = self.compiler.lay_over(outer, &probe, &site);
            self.probe(&name, probe, &settings, &site);
        }
    }

    fn probe(&mut self, name: &str, probe: Probe, settings: &Settings, site: &Site) {
        let mistakes = &mut self.compiler.mistakes;
        if let [first, second, ..] = kinds_in(&probe).collect::<Vec<_>>()[..] {
            let both = site
                .join(second)
                .key_error(format!("this probe has a `{first}` already"));
            return mistakes.push(both.help("split it into two probes"));
        }
        if KIND_KEYS
            .iter()
            .any(|key| mistakes.was_dropped(&site.join(key)))
        {
            return;
        }
        let kind = match (&probe.sweep, &probe.feature, probe.corpus) {
            (Some(keys), ..) => kind::sweep(keys, &site.join("sweep"), settings, mistakes),
            (_, Some(keys), _) => kind::feature(keys, &site.join("feature"), settings, mistakes),
            (.., Some(entries)) => {
                return self.corpus(name, entries, settings, &site.join("corpus"));
            }
            _ => kind::corpus(settings, mistakes),
        };
        self.case(Draft {
            probe: name,
            entry: None,
            input: None,
            kind,
            settings,
            site,
        });
    }

    fn corpus(&mut self, probe: &str, entries: Vec<Entry>, outer: &Settings, list: &Site) {
        if entries.is_empty() {
            let help = "add an entry such as `{ name: plain, input: List three fruits. }`";
            self.compiler
                .mistakes
                .push(list.error("the corpus is empty").help(help));
        }
        let mut names = Names::default();
        for (index, entry) in entries.into_iter().enumerate() {
            let site = list.join(index);
            let (input, mut keys) = entry.split();
            let name = names.claim(
                keys.name.take(),
                &site,
                "entry",
                &mut self.compiler.mistakes,
            );
            let settings = self.compiler.lay_over(outer, &keys, &site);
            let kind = kind::corpus(&settings, &mut self.compiler.mistakes);
            self.case(Draft {
                probe,
                entry: Some(name),
                input,
                kind,
                settings: &settings,
                site: &site,
            });
        }
    }

    fn case(&mut self, draft: Draft) {
        let Draft { settings, site, .. } = draft;
        let mistakes = &mut self.compiler.mistakes;
        let given = Given {
            is_sweep: matches!(draft.kind, Kind::Sweep(_)),
            has_input: draft.input.is_some() || mistakes.was_dropped(&site.join("input")),
            entry: draft.entry.as_deref(),
        };
        let is_defined = variables::check_reads(settings, &given, mistakes);
        let input = draft.input.iter().map(|input| ("input", from_json(input)));
        let case = Case {
            spec: self.spec.clone(),
            probe: draft.probe.to_owned(),
            entry: draft.entry,
            description: settings.description.clone(),
            tags: settings.tags.clone(),
            mode: settings
                .mode
                .as_ref()
                .map(|(mode, _)| *mode)
                .unwrap_or_default(),
            samples: settings.samples.unwrap_or(DEFAULT_SAMPLES),
            pass_rate: settings.pass_rate.unwrap_or(1.0),
            kind: draft.kind,
            origin: Origin {
                file: site.source.name().to_owned(),
                line: site.line(),
            },
            templates: settings.templates.clone(),
            data: bind(
                &minijinja::Value::from_dyn_object(Arc::clone(&settings.vars)),
                input.collect(),
            ),
            input: draft.input.map(|input| match input {
                Value::String(text) => text.into(),
                other => other.to_string().into(),
            }),
        };
        if is_defined && !settings.is_damaged {
            self.trials.run(&case, site, mistakes);
        }
        self.cases.push(Arc::new(case));
    }
}

fn kinds_in(probe: &Probe) -> impl Iterator<Item = &'static str> + use<> {
    let present = [
        probe.sweep.is_some(),
        probe.feature.is_some(),
        probe.corpus.is_some(),
    ];
    let keys = KIND_KEYS.into_iter().zip(present);
    keys.filter_map(|(key, is_present)| is_present.then_some(key))
}

/// The names in one list, with the line of each.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn claim(
        &mut self,
        name: Option<String>,
        owner: &Site,
        what: &str,
        mistakes: &mut Mistakes,
    ) -> String {
        let Some(name) = name else {
            mistakes.missing(
                owner,
                "name",
                &format!("give the {what} a `name`; results go by it"),
            );
            return String::new();
        };
        let site = owner.join("name");
        let help = "use a short name such as `long-enum`";
        if name.trim().is_empty() {
            mistakes.push(site.error("the name is empty").help(help));
        } else if name.contains('/') {
            let slash = site.error("a name cannot hold `/`, which joins spec, probe and entry");
            mistakes.push(slash.help("use `-` in its place"));
        } else if name.contains(char::is_control) {
            mistakes.push(
                site.error("a name must be one line of visible text")
                    .help(help),
            );
        } else if let Some(first) = self.0.get(&name) {
            let taken = site.error(format!("the name `{name}` is used twice"));
            mistakes.push(taken.help(format!("rename this {what} or the one on line {first}")));
        } else {
            self.0.insert(name.clone(), site.line());
        }
        name
    }
}
