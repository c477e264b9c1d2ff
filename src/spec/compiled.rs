//! The compiled templates of one case, and the variables that they read.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use schemaprobe_core::profile::About;
use schemaprobe_core::request::{Declarations, Message, Role};
use schemaprobe_core::schema::Schema;
use schemaprobe_core::schema::instance::conform;
use schemaprobe_core::source::Diagnostic;
use serde_json::Value;

use super::assertion::Assertions;
use super::document::Site;
use super::template::{Expression, Read, Shape, Text, from_json};

#[derive(Clone, Debug, Default)]
pub struct Templates {
    pub when: Option<Arc<WithReads<Expression>>>,
    pub system: Option<Arc<WithReads<Text>>>,
    /// The messages between the system message and the prompt.
    pub history: Option<Arc<[Turn]>>,
    pub prompt: Option<Arc<WithReads<Text>>>,
    /// From `max_tokens` or `reply_tokens`, whichever was written last.
    pub max_tokens: Option<Arc<Shape>>,
    /// The cap came from `max_tokens`, and not from `reply_tokens`.
    pub is_cap_fixed: bool,
    pub schema: Option<Arc<SchemaTemplate>>,
    /// The tools, or a whole recorded request.
    pub declared: Option<Arc<Declarations>>,
    pub bait: Option<Arc<Shape>>,
    /// Those after `bait`.
    pub more_baits: Vec<Arc<Shape>>,
    pub allows: Vec<Arc<Shape>>,
    /// The baits of an audit were made from a value of the user's, which may be private.
    pub has_own_example: bool,
    pub about: About,
    pub control: Option<Arc<SchemaTemplate>>,
    pub assertions: Option<Arc<Assertions>>,
    /// The `Columns` of the table that the entry is a row of.
    pub columns: Option<minijinja::Value>,
}

/// A message, and the template of its content.
pub type Turn = (Message, Arc<WithReads<Text>>);

/// A template with the variables that it reads, which are slow to list.
#[derive(Debug)]
pub struct WithReads<T> {
    pub template: T,
    pub reads: Vec<Read>,
}

impl Templates {
    pub fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.history.iter().flat_map(|turns| turns.iter())
    }

    /// Whether the model is to answer a tool's result, and so needs no prompt.
    pub fn ends_in_a_result(&self) -> bool {
        let last = self.turns().last();
        self.prompt.is_none() && last.is_some_and(|(message, _)| message.role == Role::Tool)
    }

    /// What any of them reads.
    pub fn reads(&self) -> impl Iterator<Item = &Read> {
        let when = self.when.iter().flat_map(|when| &when.reads);
        let assertions = self.assertions.iter().flat_map(|all| &all.reads);
        self.request_reads()
            .chain(self.value_reads())
            .chain(assertions)
            .chain(when)
    }

    /// What the schema, the baits, the allowed values and the control read.
    pub fn value_reads(&self) -> impl Iterator<Item = &Read> {
        let schemas = [&self.schema, &self.control].into_iter().flatten();
        let values = self.bait.iter().chain(&self.more_baits).chain(&self.allows);
        let bait = values.flat_map(|value| value.reads());
        schemas.flat_map(|schema| schema.reads()).chain(bait)
    }

    /// What the messages and the token cap read.
    pub fn request_reads(&self) -> impl Iterator<Item = &Read> {
        let history = self.turns().map(|(_, content)| content);
        let messages = self.system.iter().chain(history).chain(&self.prompt);
        let cap = self.max_tokens.iter().flat_map(|cap| cap.reads());
        messages.flat_map(|message| &message.reads).chain(cap)
    }
}

#[derive(Debug)]
pub struct SchemaTemplate {
    shape: Shape,
    /// A schema that reads no variable is built, and its validator compiled, once for all cases.
    constant: OnceLock<Result<Arc<Schema>, Diagnostic>>,
    example: OnceLock<Option<minijinja::Value>>,
}

impl SchemaTemplate {
    pub fn new(shape: Shape) -> Arc<Self> {
        Arc::new(Self {
            shape,
            constant: OnceLock::new(),
            example: OnceLock::new(),
        })
    }

    pub fn built(schema: Arc<Schema>, site: Site) -> Arc<Self> {
        Arc::new(Self {
            shape: Shape::fixed(&Value::Null, site),
            constant: OnceLock::from(Ok(schema)),
            example: OnceLock::new(),
        })
    }

    pub fn site(&self) -> &Site {
        self.shape.site()
    }

    pub fn reads(&self) -> &[Read] {
        self.shape.reads()
    }

    /// A value that the schema allows, if the schema is constant and has been rendered.
    pub fn example(&self) -> Option<minijinja::Value> {
        let schema = self.constant.get()?.as_ref().ok()?;
        let build = || conform(schema.value(), None, &mut fastrand::Rng::with_seed(0));
        (self.example.get_or_init(|| build().as_ref().map(from_json))).clone()
    }

    pub fn render(&self, variables: &minijinja::Value) -> Result<Arc<Schema>, Diagnostic> {
        let build = || {
            let schema = Schema::new(self.shape.render(variables)?);
            let refuse = |message| self.site().error(message).help("nest fewer levels");
            schema.map(Arc::new).map_err(|error| refuse(error.message))
        };
        match self.reads() {
            [] => self.constant.get_or_init(build).clone(),
            _ => build(),
        }
    }
}

pub type Vars = Arc<BTreeMap<String, minijinja::Value>>;
