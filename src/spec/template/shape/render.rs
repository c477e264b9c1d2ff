//! Builds the value that a shape stands for.

use std::collections::HashSet;

use minijinja::{Error, Value};
use schemaprobe_core::source::json::MAX_NESTING;
use schemaprobe_core::source::{Diagnostic, excerpt};

use super::{Count, Nest, Node};
use crate::spec::document::Site;
use crate::spec::template::engine::MAX_ITEMS;
use crate::spec::template::meter::{key_text, too_deep};
use crate::spec::template::{Meter, bind, describe, from_json};

/// Depth is overestimated while building, so this only keeps the stack safe. The exact limit is
/// applied to the result.
const DEEPEST_ESTIMATE: usize = 8 * MAX_NESTING;

/// Builds template values, which share their parts: each level of a `$nest` costs the same.
pub struct Renderer<'a> {
    pub site: &'a Site,
    pub meter: Meter,
}

impl Renderer<'_> {
    pub fn explain(&self, error: &Error) -> Diagnostic {
        let diagnostic = self.site.error(describe(error));
        diagnostic.help("check the templates in this value; docs/specs.md lists their limits")
    }

    /// The value and an estimate of its depth, given that of `inner`.
    pub fn node(
        &mut self,
        node: &Node,
        variables: &Value,
        inner_depth: usize,
    ) -> Result<(Value, usize), Diagnostic> {
        self.meter.burn(1).map_err(|error| self.explain(&error))?;
        let mut deepest = 0;
        let mut child = |renderer: &mut Self, node: &Node, variables: &Value| {
            let (value, depth) = renderer.node(node, variables, inner_depth)?;
            deepest = deepest.max(depth);
            Ok::<_, Diagnostic>(value)
        };
        let value = match node {
            Node::Fixed(value) => return Ok((value.clone(), 0)),
            Node::Derived(value) => return Ok((from_json(&value.get()), 0)),
            Node::Text(text) => return Ok((text.render(variables, &mut self.meter)?.into(), 0)),
            Node::Expression(expression, levels) => {
                let value = expression.eval(variables, &mut self.meter)?;
                return Ok((value, inner_depth + levels));
            }
            Node::Nest(nest) => return self.nest(nest, variables, inner_depth),
            Node::List(items) => {
                let items = items.iter().map(|item| child(self, item, variables));
                items.collect::<Result<_, _>>()?
            }
            Node::Map(entries, site) => {
                let mut pairs = Vec::new();
                for (key, value) in entries {
                    pairs.push((child(self, key, variables)?, child(self, value, variables)?));
                }
                distinct(pairs, site)?
            }
            Node::Repeat(repeat) => {
                let times = self.count(&repeat.times, variables)?;
                let (mut keys, mut values) = (Vec::new(), Vec::new());
                for i in 0..times {
                    let own = vec![("i", i.into()), ("last", (i + 1 == times).into())];
                    let variables = bind(variables, own);
                    if let Some((key, _)) = &repeat.key {
                        keys.push(child(self, key, &variables)?);
                    }
                    values.push(child(self, &repeat.value, &variables)?);
                }
                match &repeat.key {
                    Some((_, site)) => distinct(keys.into_iter().zip(values).collect(), site)?,
                    None => values.into(),
                }
            }
        };
        Ok((value, deepest + 1))
    }

    fn nest(
        &mut self,
        nest: &Nest,
        variables: &Value,
        inner_depth: usize,
    ) -> Result<(Value, usize), Diagnostic> {
        let (mut value, mut depth) = self.node(&nest.leaf, variables, inner_depth)?;
        for _ in 0..self.count(&nest.times, variables)? {
            let variables = bind(variables, vec![("inner", value)]);
            (value, depth) = self.node(&nest.wrap, &variables, depth)?;
            if depth > DEEPEST_ESTIMATE {
                return Err(self.explain(&too_deep()));
            }
        }
        Ok((value, depth))
    }

    fn count(&mut self, count: &Count, variables: &Value) -> Result<usize, Diagnostic> {
        let (value, _) = self.node(&count.node, variables, 0)?;
        let times = value.as_usize().filter(|_| value.is_number());
        times.filter(|&times| times <= MAX_ITEMS).ok_or_else(|| {
            let found = match value.is_number() {
                true => value.to_string(),
                false => format!("a {}", value.kind()),
            };
            let message = format!("expected a whole number from 0 to {MAX_ITEMS}, found {found}");
            let help = "write a number, or one expression such as \"{{ n // 2 }}\"";
            count.site.error(message).help(help)
        })
    }
}

fn distinct(pairs: Vec<(Value, Value)>, site: &Site) -> Result<Value, Diagnostic> {
    let mut seen = HashSet::with_capacity(pairs.len());
    for (key, _) in &pairs {
        let key = key_text(key).map_err(|error| site.error(describe(&error)))?;
        if let Some(key) = seen.replace(key) {
            let repeated = site.error(format!("the key `{}` comes out twice", excerpt(&key, 80)));
            return Err(repeated.help("make the keys differ, as in \"field_{{ i }}\""));
        }
    }
    Ok(Value::from_pairs(pairs))
}
