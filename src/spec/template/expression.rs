//! One expression, as in `when`, `assert` and a string that is exactly one `{{ ... }}`.

use std::collections::BTreeSet;

use minijinja::{ErrorKind, Value};

use super::engine::{self, ENGINE, FUEL_USED};
use super::{Meter, Read, Written, checks, code, describe};
use crate::input::{Diagnostic, nearest};
use crate::spec::document::Site;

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
