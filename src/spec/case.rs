//! One runnable unit of a spec: a sweep, a feature, a constraint or a corpus entry, and its requests.

use std::sync::Arc;

use arcstr::ArcStr;
use minijinja::Value as Variables;
use schemaprobe_core::profile::{About, Verdict};
use schemaprobe_core::request::{Declarations, Message, Mode, Recorded, Role};
use schemaprobe_core::schema::{Feature, Schema};
use schemaprobe_core::source::{Diagnostic, excerpt};
use schemaprobe_sim::Stub;
use serde_json::Value;

use super::assertion::{FailedAssertion, Observed};
use super::compiled::{SchemaTemplate, Templates, Vars};
use super::template::{COLUMNS, Meter, Shape, bind, from_json};
use super::{Outcome, prompt};
use crate::mutation::bait::Constraint;

/// There is one for each row of a corpus, so what rows have in common is shared and never copied.
#[derive(Clone, Debug)]
pub struct Case {
    pub spec: ArcStr,
    pub probe: ArcStr,
    pub entry: Option<ArcStr>,
    /// The entry's name was made from its prompt, since the user gave it none.
    pub has_derived_name: bool,
    pub description: Option<ArcStr>,
    pub tags: Arc<Vec<String>>,
    pub mode: Mode,
    pub samples: u32,
    /// From 0 to 1.
    pub pass_rate: f64,
    /// The share of its corpus that must pass, from 0 to 1.
    pub entry_pass_rate: f64,
    pub kind: Kind,
    pub origin: Origin,
    pub(super) templates: Arc<Templates>,
    pub(super) vars: Vars,
    pub(super) input: Option<Variables>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Sweep(Box<Sweep>),
    Feature {
        feature: Box<Feature>,
        expect: Option<Verdict>,
    },
    /// One keyword of an audited schema.
    Constraint {
        constraint: Arc<Constraint>,
        expect: Option<Verdict>,
    },
    Corpus {
        expect: Outcome,
        stub: Option<Arc<Stub>>,
    },
}

/// What a probe is when no key says otherwise.
impl Default for Kind {
    fn default() -> Self {
        Self::Corpus {
            expect: Outcome::default(),
            stub: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sweep {
    pub from: u64,
    pub to: u64,
    /// A built-in metric, or else an axis whose value is `n`.
    pub measures: String,
    pub at_least: Option<u64>,
}

impl Sweep {
    pub fn measures_bytes(&self) -> bool {
        self.measures.parse() == Ok(schemaprobe_core::schema::Metric::RequestBytes)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub file: ArcStr,
    pub line: usize,
}

/// What templates know of the sample that they are rendered for.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub provider: &'a str,
    pub model: &'a str,
    pub target: &'a str,
    pub n: Option<u64>,
    pub nonce: u32,
}

#[derive(Clone, Debug)]
pub struct Rendered {
    pub messages: Vec<Message>,
    /// Whether the spec wrote the prompt.
    pub own_prompt: bool,
    pub bait: Option<Value>,
    /// Only the spec's own; a derived control is not made here.
    pub control: Option<Arc<Schema>>,
    pub max_tokens: u32,
    /// The cap is meant for the reply alone.
    pub room_to_reason: bool,
    pub declared: Option<Arc<Declarations>>,
}

impl Case {
    pub fn applies(&self, scope: &Scope) -> Result<bool, Diagnostic> {
        match &self.templates.when {
            Some(when) => when.template.is_true(&self.variables(scope)),
            None => Ok(true),
        }
    }

    pub fn when(&self) -> Option<&str> {
        Some(self.templates.when.as_ref()?.template.text())
    }

    pub fn is_stubbed(&self) -> bool {
        matches!(self.kind, Kind::Corpus { stub: Some(_), .. })
    }

    pub fn declared(&self) -> Option<&Arc<Declarations>> {
        self.templates.declared.as_ref()
    }

    pub fn recorded(&self) -> Option<&Recorded> {
        self.declared()?.recorded.as_ref()
    }

    /// Whether its mode sends a schema, and it has none to send.
    pub fn lacks_schema(&self) -> bool {
        let is_declared = self.declared().is_some_and(|declared| match self.mode {
            Mode::Tool => !declared.tools.is_empty(),
            _ => declared.format.is_some(),
        });
        self.mode.sends_schema() && self.templates.schema.is_none() && !is_declared
    }

    /// Whether `--mode tool` would leave out the schema of a probe that has its own tools.
    pub fn has_unsent_schema(&self) -> bool {
        self.mode == Mode::Tool && self.declared().is_some() && self.templates.schema.is_some()
    }

    /// What tells this entry from the others: its `input`, or else what the model was to answer.
    pub fn input_among(&self, messages: &[Message]) -> String {
        let asked = messages.iter().rposition(|own| own.role == Role::User);
        let line = |message: &Message| match message.answered() {
            Some(call) => format!("result of {}: {}", call.name, message.content),
            None => message.content.clone(),
        };
        let turns = messages[asked.unwrap_or(0)..].iter();
        let turns = turns.filter(|own| own.role != Role::Assistant).map(line);
        (self.input.as_ref()).map_or_else(|| Vec::from_iter(turns).join("; "), as_text)
    }

    /// `SPEC/PROBE`, or `SPEC/PROBE/ENTRY`.
    pub fn path(&self) -> String {
        let steps = [&self.spec, &self.probe].into_iter().chain(&self.entry);
        Vec::from_iter(steps.map(ArcStr::as_str)).join("/")
    }

    /// Whether the spec gives `max_tokens`.
    pub fn has_fixed_cap(&self) -> bool {
        self.templates.is_cap_fixed
    }

    pub fn has_bait(&self) -> bool {
        self.templates.bait.is_some()
    }

    pub fn about(&self) -> &About {
        &self.templates.about
    }

    /// This case with each of its later baits in place of the first.
    pub fn other_baits(&self) -> impl Iterator<Item = Self> {
        let baits = self.templates.more_baits.iter().enumerate();
        baits.map(|(index, bait)| {
            let mut other = self.repeating(Arc::clone(bait));
            if let Kind::Constraint { constraint, .. } = &mut other.kind {
                *constraint = Arc::new(constraint.with_subtle_bait(index));
            }
            other
        })
    }

    /// This case with each of its allowed values in place of the bait.
    pub fn allowed(&self) -> impl Iterator<Item = Self> {
        (self.templates.allows.iter()).map(|value| self.repeating(Arc::clone(value)))
    }

    /// This case with another schema and bait, which are no templates.
    pub fn with_fixed(&self, schema: Schema, bait: &Value) -> Option<Self> {
        let site = self.templates.schema.as_ref()?.site().clone();
        let mut other = self.repeating(Arc::new(Shape::fixed(bait, site.clone())));
        Arc::make_mut(&mut other.templates).schema =
            Some(SchemaTemplate::built(Arc::new(schema), site));
        Some(other)
    }

    /// The written control was meant for the first bait, and so was a prompt that spells it out.
    fn repeating(&self, value: Arc<Shape>) -> Self {
        let mut templates = Templates::clone(&self.templates);
        (templates.prompt).take_if(|prompt| prompt.reads.iter().all(|read| read.name != "bait"));
        (templates.bait, templates.control) = (Some(value), None);
        Self {
            templates: Arc::new(templates),
            ..self.clone()
        }
    }

    pub fn schema(&self, scope: &Scope) -> Result<Option<Arc<Schema>>, Diagnostic> {
        let schema = self.templates.schema.as_ref();
        schema
            .map(|schema| schema.render(&self.variables(scope)))
            .transpose()
    }

    /// Whether the schema changes from sample to sample. If not, one serves each `n`.
    pub fn schema_varies(&self) -> bool {
        let schema = self.templates.schema.as_deref();
        let reads = schema.map_or(&[][..], SchemaTemplate::reads);
        reads.iter().any(|read| read.name == "nonce")
    }

    /// The request of one sample. `schema` is what [`Case::schema`] gave for this scope.
    pub fn render(&self, scope: &Scope, schema: Option<&Schema>) -> Result<Rendered, Diagnostic> {
        let templates = &self.templates;
        let variables = self.variables(scope);
        let bait = templates.bait.as_ref();
        let bait = bait.map(|own| own.render(&variables)).transpose()?;
        let control = templates.control.as_ref();
        let control = control.map(|own| own.render(&variables)).transpose()?;

        // Converting a large schema is slow, so it is done only for templates that read it.
        let parts = [
            ("schema", schema.map(Schema::value)),
            ("bait", bait.as_ref()),
        ];
        let parts = parts
            .into_iter()
            .filter(|(name, _)| templates.request_reads().any(|read| read.name == *name));
        let parts = parts.filter_map(|(name, value)| Some((name, from_json(value?))));
        let variables = bind(&variables, parts.collect());

        let mut meter = Meter::default();
        let mut messages = Vec::new();
        if let Some(system) = &templates.system {
            let content = system.template.render(&variables, &mut meter)?;
            // An entry turns its probe's system message off with "".
            if !content.is_empty() {
                messages.push(Message::new(Role::System, content));
            }
        }
        for (message, content) in templates.turns() {
            let content = content.template.render(&variables, &mut meter)?;
            messages.push(Message {
                content,
                ..message.clone()
            });
        }
        let compact_bait = bait.as_ref().map(Value::to_string);
        match (self.recorded(), &templates.prompt, &compact_bait) {
            (Some(recorded), ..) => messages.clone_from(&recorded.messages),
            (_, Some(prompt), _) => messages.push(Message::user(
                prompt.template.render(&variables, &mut meter)?,
            )),
            (_, None, Some(bait)) => messages.push(Message::user(prompt::with_bait(bait))),
            _ if templates.ends_in_a_result() => {}
            _ => messages.push(Message::user(
                (self.input.as_ref()).map_or_else(|| prompt::WITHOUT_BAIT.into(), as_text),
            )),
        }
        let max_tokens = match (&templates.max_tokens, &compact_bait, self.recorded()) {
            (Some(cap), ..) => token_cap(cap, templates.is_cap_fixed, &variables)?,
            (None, Some(bait), _) => prompt::tokens_with_bait(bait),
            (None, None, Some(own)) => {
                prompt::TOKENS_RECORDED.saturating_add(own.thinking_tokens())
            }
            (None, None, None) => prompt::TOKENS_WITHOUT_BAIT,
        };
        // The application's own cap is kept, unless it is the higher.
        let own_cap = self.recorded().and_then(Recorded::max_tokens);
        let own_cap = own_cap.filter(|own| *own <= max_tokens);
        Ok(Rendered {
            messages,
            own_prompt: templates.prompt.is_some(),
            bait,
            control,
            max_tokens: own_cap.unwrap_or(max_tokens),
            room_to_reason: !templates.is_cap_fixed && own_cap.is_none(),
            declared: templates.declared.clone(),
        })
    }

    /// Fails if an assertion is bound to meet a variable that it cannot convert.
    pub fn foresee_assertions(&self, scope: &Scope) -> Result<(), Diagnostic> {
        let templates = &self.templates;
        let Some(assertions) = templates.assertions.as_ref().filter(|all| all.converts()) else {
            return Ok(());
        };
        let example = templates.schema.as_ref().and_then(|own| own.example());
        (assertions.foresee(&self.variables(scope), example)).map_err(|why| self.noted_in(why))
    }

    /// `mistake`, which is at a template, with the entry that it was rendered for.
    pub(super) fn noted_in(&self, mistake: Diagnostic) -> Diagnostic {
        let Origin { file, line } = &self.origin;
        match &self.entry {
            Some(entry) => mistake.note(format!("for the entry `{entry}` at {file}:{line}")),
            None => mistake,
        }
    }

    /// The first assertion that the reply does not meet.
    pub fn failed_assertion(&self, scope: &Scope, reply: &Observed) -> Option<FailedAssertion> {
        let assertions = self.templates.assertions.as_ref()?;
        assertions.first_failure(&self.variables(scope), reply)
    }

    fn variables(&self, scope: &Scope) -> Variables {
        let mut own = vec![
            ("provider", scope.provider.into()),
            ("model", scope.model.into()),
            ("target", scope.target.into()),
            ("mode", self.mode.to_string().into()),
            ("nonce", scope.nonce.into()),
        ];
        own.extend(scope.n.map(|n| ("n", n.into())));
        own.extend(self.input.clone().map(|input| ("input", input)));
        own.extend(self.templates.columns.clone().map(|all| (COLUMNS, all)));
        bind(&Variables::from_dyn_object(Arc::clone(&self.vars)), own)
    }
}

/// Text as it is, and any other input as compact JSON.
fn as_text(input: &Variables) -> String {
    input
        .as_str()
        .map_or_else(|| serde_json::json!(input).to_string(), str::to_owned)
}

/// A fraction is rounded up, so that `{{ n * 2.5 }}` works.
fn token_cap(template: &Shape, is_fixed: bool, variables: &Variables) -> Result<u32, Diagnostic> {
    let cap = template.render(variables)?;
    let number = cap.as_f64().or_else(|| cap.as_str()?.trim().parse().ok());
    match number.map(f64::ceil) {
        Some(tokens) if (1.0..=f64::from(u32::MAX)).contains(&tokens) => Ok(tokens as u32),
        _ => {
            let found = excerpt(&cap.to_string(), 40);
            let key = if is_fixed {
                "max_tokens"
            } else {
                "reply_tokens"
            };
            let message = format!("`{key}` must be from 1 to {}, not {found}", u32::MAX);
            let help = "write a number, or one expression such as \"{{ 64 + 8 * n }}\"";
            Err(template.site().error(message).help(help))
        }
    }
}
