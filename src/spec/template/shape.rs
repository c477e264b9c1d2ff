//! JSON values with templates in their strings and keys, and the builders `$nest` and `$repeat`.

use std::collections::HashSet;

use minijinja::{Error, Value};
use serde_json::{Map, Value as Json};

use super::engine::{ENGINE, MAX_ITEMS, key_text, too_deep};
use super::{
    Expression, MAX_EXPRESSION_BYTES, Meter, Read, Text, bind, describe, from_json, is_template,
};
use crate::source::json::MAX_NESTING;
use crate::source::{Diagnostic, excerpt, nearest, suggestion};
use crate::spec::document::{Mistakes, Site};

/// Depth is overestimated while building, so this only keeps the stack safe. The exact limit is
/// applied to the result.
const DEEPEST_ESTIMATE: usize = 8 * MAX_NESTING;

/// A template whose result is any JSON value.
#[derive(Debug)]
pub struct Shape {
    root: Node,
    site: Site,
    reads: Vec<Read>,
}

#[derive(Debug)]
enum Node {
    Fixed(Value),
    /// With the number of levels that it may add around `inner`.
    Expression(Box<Expression>, usize),
    Text(Text),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>, Site),
    Nest(Box<Nest>),
    Repeat(Box<Repeat>),
}

#[derive(Debug)]
struct Count {
    node: Node,
    site: Site,
}

#[derive(Debug)]
struct Nest {
    times: Count,
    wrap: Node,
    leaf: Node,
}

#[derive(Debug)]
struct Repeat {
    times: Count,
    key: Option<(Node, Site)>,
    value: Node,
}

impl Shape {
    /// Reports every mistake, and gives a shape only if there was none.
    pub fn compile(value: &Json, site: Site, mistakes: &mut Mistakes) -> Option<Self> {
        let before = mistakes.count();
        let mut compiler = Compiler {
            reads: Vec::new(),
            mistakes,
        };
        let root = compiler.node(value, &site);
        let reads = compiler.reads;
        (mistakes.count() == before).then_some(Self { root, site, reads })
    }

    /// A value that is data, whatever its strings hold.
    pub fn fixed(value: &Json, site: Site) -> Self {
        Self {
            root: Node::Fixed(from_json(value)),
            site,
            reads: Vec::new(),
        }
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn reads(&self) -> &[Read] {
        &self.reads
    }

    pub fn render(&self, variables: &Value) -> Result<Json, Diagnostic> {
        let mut renderer = Renderer {
            site: &self.site,
            meter: Meter::default(),
        };
        let (value, _) = renderer.node(&self.root, variables, 0)?;
        let converted = renderer.meter.convert(&value);
        converted.map_err(|error| renderer.explain(&error))
    }
}

struct Compiler<'a> {
    reads: Vec<Read>,
    mistakes: &'a mut Mistakes,
}

impl Compiler<'_> {
    fn node(&mut self, value: &Json, site: &Site) -> Node {
        match value {
            Json::String(text) if is_template(text) => match sole_expression(text) {
                Some(expression) => self.expression(expression, site),
                None => self.text(text, site),
            },
            Json::Array(items) => {
                let items = items.iter().enumerate();
                let items = items.map(|(index, item)| self.node(item, &site.join(index)));
                Node::List(items.collect()).folded()
            }
            Json::Object(map) if map.contains_key("$nest") => self.nest(map, site),
            Json::Object(map) if map.contains_key("$repeat") => self.repeat(map, site),
            Json::Object(map) => self.map(map, site).folded(),
            _ => Node::Fixed(from_json(value)),
        }
    }

    fn expression(&mut self, text: &str, site: &Site) -> Node {
        let Some(expression) = self.mistakes.keep(Expression::compile(text, site.clone())) else {
            return Node::PLACEHOLDER;
        };
        self.reads.extend(expression.reads());
        let levels = 2 * text.matches(['[', '{', '(', '|']).count();
        Node::Expression(Box::new(expression), levels)
    }

    fn text(&mut self, text: &str, site: &Site) -> Node {
        if !is_template(text) {
            return Node::Fixed(text.into());
        }
        let Some(text) = self.mistakes.keep(Text::compile(text, site.clone())) else {
            return Node::PLACEHOLDER;
        };
        self.reads.extend(text.reads());
        Node::Text(text)
    }

    fn map(&mut self, map: &Map<String, Json>, site: &Site) -> Node {
        let mut entries = Vec::new();
        for (key, value) in map {
            let site = site.join(key);
            let builder = key
                .starts_with('$')
                .then(|| nearest(key, ["$nest", "$repeat"]));
            if let Some(meant) = builder.flatten()
                && (map.contains_key("wrap") || map.contains_key("value"))
            {
                let unknown = site.key_error(format!("unknown builder `{key}`"));
                self.mistakes
                    .push(unknown.help(format!("did you mean `{meant}`?")));
            }
            entries.push((self.text(key, &site), self.node(value, &site)));
        }
        Node::Map(entries, site.clone())
    }

    fn nest(&mut self, map: &Map<String, Json>, site: &Site) -> Node {
        let form = "write `{$nest: N, wrap: ..., leaf: ...}`";
        self.check_keys(
            map,
            site,
            &["$nest", "wrap", "leaf"],
            &["wrap", "leaf"],
            form,
        );
        let before = self.mistakes.count();
        let (wrap, holds_inner) = self.part(map, site, "wrap", &["inner"]);
        if !holds_inner && map.contains_key("wrap") && self.mistakes.count() == before {
            let hollow = site.join("wrap").error("`wrap` does not use `inner`");
            self.mistakes
                .push(hollow.help("put \"{{ inner }}\" where the next level goes"));
        }
        Node::Nest(Box::new(Nest {
            times: self.count(map, site, "$nest"),
            wrap,
            leaf: self.part(map, site, "leaf", &[]).0,
        }))
    }

    fn repeat(&mut self, map: &Map<String, Json>, site: &Site) -> Node {
        const BOUND: &[&str] = &["i", "last"];
        let form = "write `{$repeat: N, value: ...}`, with `key` as well for a map";
        self.check_keys(map, site, &["$repeat", "key", "value"], &["value"], form);
        let has_key = map.contains_key("key");
        Node::Repeat(Box::new(Repeat {
            times: self.count(map, site, "$repeat"),
            key: has_key.then(|| (self.part(map, site, "key", BOUND).0, site.join("key"))),
            value: self.part(map, site, "value", BOUND).0,
        }))
    }

    fn check_keys(
        &mut self,
        map: &Map<String, Json>,
        site: &Site,
        known: &[&str],
        needed: &[&str],
        form: &str,
    ) {
        let mut misspelt = Vec::new();
        for key in map.keys().filter(|key| !known.contains(&key.as_str())) {
            misspelt.extend(nearest(key, known.iter().copied()));
            let unknown = site
                .join(key)
                .key_error(format!("unknown key `{key}` in a builder"));
            self.mistakes.push(unknown.help(suggestion(key, known)));
        }
        for key in needed {
            if !map.contains_key(*key) && !misspelt.contains(key) {
                self.mistakes.missing(site, key, form);
            }
        }
    }

    fn count(&mut self, map: &Map<String, Json>, site: &Site, key: &str) -> Count {
        Count {
            node: self.part(map, site, key, &[]).0,
            site: site.join(key),
        }
    }

    /// One key of a builder, which binds the variables `bound`; and whether it reads any of them.
    fn part(
        &mut self,
        map: &Map<String, Json>,
        site: &Site,
        key: &str,
        bound: &[&str],
    ) -> (Node, bool) {
        let start = self.reads.len();
        let node = self.node(map.get(key).unwrap_or(&Json::Null), &site.join(key));
        let is_bound = |read: &mut Read| bound.contains(&read.name.as_str());
        (node, self.reads.extract_if(start.., is_bound).count() > 0)
    }
}

impl Node {
    /// Stands for a template that did not compile, in a shape that is then thrown away.
    const PLACEHOLDER: Self = Self::Fixed(Value::UNDEFINED);

    /// A list or map without templates is built once.
    fn folded(self) -> Self {
        let fixed = |node: &Self| match node {
            Self::Fixed(value) => Some(value.clone()),
            _ => None,
        };
        let value = match &self {
            Self::List(items) => items.iter().map(fixed).collect(),
            Self::Map(entries, _) => {
                let pairs = entries
                    .iter()
                    .map(|(key, value)| fixed(key).zip(fixed(value)));
                pairs.collect::<Option<Vec<_>>>().map(Value::from_pairs)
            }
            _ => None,
        };
        value.map_or(self, Self::Fixed)
    }
}

/// The expression in a string that is exactly one `{{ ... }}`. A block scalar's last line break
/// does not count.
fn sole_expression(text: &str) -> Option<&str> {
    let inside = text
        .trim_end_matches('\n')
        .strip_prefix("{{")?
        .strip_suffix("}}")?;
    let inside = inside.strip_prefix('-').unwrap_or(inside);
    let inside = inside.strip_suffix('-').unwrap_or(inside);
    let is_sole = inside.len() <= MAX_EXPRESSION_BYTES && ENGINE.compile_expression(inside).is_ok();
    is_sole.then_some(inside)
}

/// Builds template values, which share their parts: each level of a `$nest` costs the same.
struct Renderer<'a> {
    site: &'a Site,
    meter: Meter,
}

impl Renderer<'_> {
    fn explain(&self, error: &Error) -> Diagnostic {
        let diagnostic = self.site.error(describe(error));
        diagnostic.help("check the templates in this value; docs/specs.md lists their limits")
    }

    /// The value and an estimate of its depth, given that of `inner`.
    fn node(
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
