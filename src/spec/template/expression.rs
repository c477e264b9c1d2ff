//! One expression, as in `when`, `assert` and a string that is exactly one `{{ ... }}`.

use std::collections::BTreeSet;

use minijinja::{Error, ErrorKind, Value};
use schemaprobe_core::source::{Diagnostic, nearest};

use super::engine::{self, ENGINE, FUEL_USED};
use super::operands::{self, Rewritten};
use super::{Meter, Read, Written, cells, checks, code, describe};
use crate::spec::document::Site;

/// An expression, whose result keeps its type.
#[derive(Debug)]
pub struct Expression {
    written: Written,
    /// The source of `metered`.
    code: String,
    /// Gives the result and the fuel that it took, which minijinja tells only from within.
    metered: Compiled,
    /// Of a condition, the parts that convert a variable, each with whether it is guarded.
    conversions: Vec<(Compiled, bool)>,
}

type Compiled = minijinja::Expression<'static, 'static>;

impl Expression {
    pub fn compile(text: &str, site: Site) -> Result<Self, Diagnostic> {
        Self::compile_as(operands::value, text, site)
    }

    /// An expression of which only the truth counts.
    pub fn condition(text: &str, site: Site) -> Result<Self, Diagnostic> {
        Self::compile_as(operands::condition, text, site)
    }

    fn compile_as(
        rewrite: fn(&str) -> Rewritten,
        text: &str,
        site: Site,
    ) -> Result<Self, Diagnostic> {
        let written = Written {
            text: text.to_owned(),
            site,
        };
        written.check_length(text.len())?;
        if text.trim_start().starts_with("{{") {
            let braces = written.site.error("this is an expression, not a template");
            return Err(braces.help("remove the `{{` and `}}`"));
        }
        let refuse = |error: Error| {
            let help = "write an expression such as `a == 1 and b != 'x'`";
            written.explain(&error, text).help(help)
        };
        ENGINE.compile_expression(text).map_err(refuse)?;
        let Rewritten { code, conversions } = rewrite(text);
        let code = format!("[({code}), {FUEL_USED}()]");
        let metered = (ENGINE.compile_expression_owned(code.clone())).map_err(refuse)?;
        let conversions = conversions.into_iter().filter_map(|part| {
            let compiled = ENGINE.compile_expression_owned(part.code).ok()?;
            Some((compiled, part.is_guarded))
        });
        check_names(&written)?;
        check_patterns(&written)?;
        Ok(Self {
            written,
            code,
            metered,
            conversions: conversions.collect(),
        })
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
        run().map_err(|error| self.written.explain(&error, &self.code))
    }

    pub fn is_true(&self, variables: &Value) -> Result<bool, Diagnostic> {
        Ok(self.eval(variables, &mut Meter::default())?.is_true())
    }

    pub fn converts(&self) -> bool {
        !self.conversions.is_empty()
    }

    /// Whether `error`, which evaluating it gave, is about a variable that cannot be converted.
    pub fn blames_a_variable(&self, error: &Diagnostic, variables: &Value) -> bool {
        let mut parts = self.conversions.iter();
        parts.any(|(part, _)| unconvertible(part, variables).as_deref() == Some(error.message()))
    }

    /// Why a variable cannot be converted, if an assertion is bound to try. `before` has no reply
    /// in it, and `after` has one that shows what types to expect.
    pub fn foreseen_error(&self, before: &Value, after: &Value) -> Option<String> {
        let mut certain = self
            .conversions
            .iter()
            .filter(|(_, is_guarded)| !is_guarded);
        (certain.find_map(|(part, _)| unconvertible(part, after)))
            .or_else(|| unconvertible(&self.metered, before))
    }
}

fn unconvertible(expression: &Compiled, variables: &Value) -> Option<String> {
    let error = expression.eval(variables).err()?;
    cells::is_unconvertible(&error).then(|| describe(&error))
}

/// minijinja finds unknown filters, tests and methods only on running into them, which for an
/// assertion is after the request has been paid for.
fn check_names(written: &Written) -> Result<(), Diagnostic> {
    for (kind, name) in code::callees(&written.text) {
        let help = match kind {
            code::Callee::Method => {
                "use a filter or a test, as in `text | lower` or `text is startingwith('{')`".into()
            }
            _ if engine::knows(kind, &name) => continue,
            _ => match nearest(&name, engine::COMMON_NAMES.split_whitespace()) {
                Some(meant) if engine::knows(kind, meant) => format!("did you mean `{meant}`?"),
                _ => "see the filters and tests under Templates in docs/specs.md".to_owned(),
            },
        };
        let unknown = written.site.error(format!("unknown {kind} `{name}`"));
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
