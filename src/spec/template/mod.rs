//! Templates and expressions: compiled once, rendered within limits, blind to files and environment.

mod checks;
mod code;
mod engine;
mod shape;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use minijinja::value::Object;
use minijinja::{Environment, Error, ErrorKind, Value};

use super::document::Site;
use crate::source::{Diagnostic, nearest};
use engine::{ENGINE, FUEL_USED};
pub use engine::{Meter, from_json};
pub use shape::Shape;

/// Names that are bound in front of those of `outer`.
#[derive(Debug)]
struct Layered {
    own: Vec<(&'static str, Value)>,
    outer: Value,
}

impl Object for Layered {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        match self.own.iter().find(|(own, _)| *own == name) {
            Some((_, value)) => Some(value.clone()),
            None => self.outer.as_object()?.get_value(key),
        }
    }
}

/// The variables of `outer`, and `own` in front of them.
pub fn bind(outer: &Value, own: Vec<(&'static str, Value)>) -> Value {
    let outer = outer.clone();
    Value::from_object(Layered { own, outer })
}

/// Whether every template has a function of this name.
pub fn is_function(name: &str) -> bool {
    ENGINE.globals().any(|(function, _)| function == name)
}

/// A variable that a template reads from outside itself.
#[derive(Clone, Debug)]
pub struct Read {
    pub name: String,
    pub site: Site,
    /// The template asks whether it is defined, so it need not be.
    pub is_optional: bool,
}

/// A piece of template language with its place in the spec.
#[derive(Debug)]
struct Written {
    text: String,
    site: Site,
}

/// minijinja compiles a chain such as `a + a + ...` by recursion and in quadratic time, with no
/// limit of its own.
const MAX_EXPRESSION_BYTES: usize = 4 << 10;
const MAX_TEMPLATE_BYTES: usize = 64 << 10;

impl Written {
    fn check_length(&self, longest_expression: usize) -> Result<(), Diagnostic> {
        let (what, limit) = if longest_expression > MAX_EXPRESSION_BYTES {
            ("an expression", MAX_EXPRESSION_BYTES >> 10)
        } else if self.text.len() > MAX_TEMPLATE_BYTES {
            ("the template", MAX_TEMPLATE_BYTES >> 10)
        } else {
            return Ok(());
        };
        let long = self
            .site
            .error(format!("{what} is longer than the limit of {limit} KiB"));
        Err(long.help("move long text and data into `vars` or `input`"))
    }

    fn reads(&self, undeclared: impl Fn(&str) -> Option<BTreeSet<String>>) -> Vec<Read> {
        let mut names = undeclared(&self.text).unwrap_or_default();
        // minijinja overlooks the variables in a value that is sliced.
        names.extend(
            code::without_slices(&self.text)
                .and_then(|text| undeclared(&text))
                .unwrap_or_default(),
        );
        names.retain(|name| !is_function(name));
        let read = |name: String| Read {
            is_optional: code::tests_for(&self.text, &name),
            site: self.site.clone(),
            name,
        };
        names.into_iter().map(read).collect()
    }

    /// `shift` is how far the text stood from the start of what was compiled.
    fn explain(&self, error: &Error, shift: usize) -> Diagnostic {
        let range = error.range().unwrap_or_default();
        let range = range.start.saturating_sub(shift)..range.end.saturating_sub(shift);
        let diagnostic = self.site.error(describe(error));
        let help = match error.kind() {
            ErrorKind::SyntaxError | ErrorKind::BadEscape => {
                "check the brackets and quotes; to send `{{` as text, write `{{ '{{' }}`"
            }
            ErrorKind::OutOfFuel => "build less, or use `names`, `$repeat` or `$nest`",
            ErrorKind::UndefinedError => "check the spelling, or add `| default(...)`",
            _ => "see the functions and filters under Templates in docs/specs.md",
        };
        diagnostic.narrow_within(&self.text, range).help(help)
    }
}

fn describe(error: &Error) -> String {
    match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => "the template does more work than the limit allows".into(),
        (ErrorKind::InvalidOperation, Some(detail)) => detail.to_owned(),
        (kind, Some(detail)) => format!("{kind}: {detail}"),
        (kind, None) => kind.to_string(),
    }
}

/// An expression, whose result keeps its type.
#[derive(Debug)]
pub struct Expression {
    written: Written,
    /// Gives the result and the fuel that it took, which minijinja tells only from within.
    metered: minijinja::Expression<'static, 'static>,
}

const METERED_PREFIX: &str = "[(";

impl Expression {
    pub fn compile(text: &str, site: Site) -> Result<Self, Diagnostic> {
        let written = Written {
            text: text.to_owned(),
            site,
        };
        written.check_length(text.len())?;
        if text.trim_start().starts_with("{{") {
            let braces = written.site.error("this is an expression, not a template");
            return Err(braces.help("remove the `{{` and `}}`"));
        }
        let metered = format!("{METERED_PREFIX}{text}), {FUEL_USED}()]");
        let metered = ENGINE
            .compile_expression(text)
            .and_then(|_| ENGINE.compile_expression_owned(metered))
            .map_err(|error| {
                let help = "write an expression such as `a == 1 and b != 'x'`";
                written.explain(&error, 0).help(help)
            })?;
        check_names(&written)?;
        check_patterns(&written)?;
        Ok(Self { written, metered })
    }

    pub fn text(&self) -> &str {
        &self.written.text
    }

    pub fn site(&self) -> &Site {
        &self.written.site
    }

    pub fn reads(&self) -> Vec<Read> {
        self.written.reads(|text| {
            let expression = ENGINE.compile_expression(text).ok()?;
            Some(expression.undeclared_variables(false).into_iter().collect())
        })
    }

    /// The attributes that it reads of the variable `name`, as in `usage.input`.
    pub fn attributes_of(&self, name: &str) -> BTreeSet<String> {
        let paths = self.metered.undeclared_variables(true);
        let attribute = |path: &String| {
            let rest = path.strip_prefix(name)?.strip_prefix('.')?;
            rest.split('.').next().map(str::to_owned)
        };
        paths.iter().filter_map(attribute).collect()
    }

    /// What decides it, if the whole is one test or one comparison: the tested value, or both sides.
    pub fn sides(&self) -> Option<Vec<Self>> {
        let sides = match code::sole_test(self.text()) {
            Some((subject, test, arguments)) => vec![checks::evidence(subject, test, arguments)],
            None => <[&str; 2]>::from(code::comparison(self.text())?)
                .map(str::to_owned)
                .into(),
        };
        let side = |text: &String| Self::compile(text, self.site().clone()).ok();
        sides.iter().map(side).collect()
    }

    pub fn eval(&self, variables: &Value, meter: &mut Meter) -> Result<Value, Diagnostic> {
        let mut run = || {
            let pair = self.metered.eval(variables)?;
            meter.burn(pair.get_item_by_index(1)?.as_usize().unwrap_or(0))?;
            let result = pair.get_item_by_index(0)?;
            // Strict mode lets an undefined result through.
            match result.is_undefined() {
                true => Err(ErrorKind::UndefinedError.into()),
                false => Ok(result),
            }
        };
        run().map_err(|error| self.written.explain(&error, METERED_PREFIX.len()))
    }

    pub fn is_true(&self, variables: &Value) -> Result<bool, Diagnostic> {
        Ok(self.eval(variables, &mut Meter::default())?.is_true())
    }
}

/// minijinja finds unknown filters, tests and methods only on running into them, which for an
/// assertion is after the request has been paid for.
fn check_names(written: &Written) -> Result<(), Diagnostic> {
    for (role, name) in code::callees(&written.text) {
        let help = match role {
            code::Role::Method => {
                "use a filter or a test, as in `text | lower` or `text is startingwith('{')`".into()
            }
            _ if engine::knows(role, &name) => continue,
            _ => match nearest(&name, engine::COMMON_NAMES.split_whitespace()) {
                Some(meant) if engine::knows(role, meant) => format!("did you mean `{meant}`?"),
                _ => "see the filters and tests under Templates in docs/specs.md".to_owned(),
            },
        };
        let unknown = written.site.error(format!("unknown {role} `{name}`"));
        return Err(unknown.narrow(&name).help(help));
    }
    Ok(())
}

/// Likewise for a regular expression that is written out.
fn check_patterns(written: &Written) -> Result<(), Diagnostic> {
    for literal in code::patterns(&written.text) {
        let pattern = ENGINE
            .compile_expression(literal)
            .and_then(|it| it.eval(()));
        let compiled = pattern.and_then(|it| checks::regex(it.as_str().unwrap_or_default()));
        compiled.map_err(|error| {
            let help = "the syntax is that of Rust's regex crate, which has no look-around";
            written
                .site
                .error(describe(&error))
                .narrow(literal)
                .help(help)
        })?;
    }
    Ok(())
}

/// A template whose result is text.
#[derive(Debug)]
pub struct Text {
    written: Written,
    /// A compiled template lives in an environment. Plain text needs none.
    compiled: Option<Box<Environment<'static>>>,
}

const TEMPLATE_NAME: &str = "template";

fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

impl Text {
    pub fn compile(text: &str, site: Site) -> Result<Self, Diagnostic> {
        let written = Written {
            text: text.to_owned(),
            site,
        };
        let mut compiled = is_template(text).then(|| Box::new(ENGINE.clone()));
        if let Some(engine) = &mut compiled {
            written.check_length(code::longest_tag(text))?;
            let added = engine.add_template_owned(TEMPLATE_NAME, text.to_owned());
            added.map_err(|error| written.explain(&error, 0))?;
        }
        Ok(Self { written, compiled })
    }

    /// Text that is sent as it stands, whatever braces it holds.
    pub fn verbatim(text: &str, site: Site) -> Self {
        let text = text.to_owned();
        Self {
            written: Written { text, site },
            compiled: None,
        }
    }

    pub fn reads(&self) -> Vec<Read> {
        if self.compiled.is_none() {
            return Vec::new();
        }
        self.written.reads(|text| {
            let template = self.compiled.as_ref()?.template_from_str(text).ok()?;
            Some(template.undeclared_variables(false).into_iter().collect())
        })
    }

    pub fn render(&self, variables: &Value, meter: &mut Meter) -> Result<String, Diagnostic> {
        let Some(engine) = &self.compiled else {
            return Ok(self.written.text.clone());
        };
        let mut run = || {
            let rendered = engine
                .get_template(TEMPLATE_NAME)?
                .render_captured(variables)?;
            let fuel = rendered.state().fuel_levels().map_or(0, |(used, _)| used);
            meter.burn(fuel as usize)?;
            Ok(rendered.into_output())
        };
        run().map_err(|error| self.written.explain(&error, 0))
    }
}
