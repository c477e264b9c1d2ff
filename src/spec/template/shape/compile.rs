//! Reads a value of a spec into a shape, and reports every mistake in it.

use minijinja::Value;
use schemaprobe_core::source::{nearest, suggestion};
use serde_json::{Map, Value as Json};

use super::{Count, Nest, Node, Repeat};
use crate::spec::document::{Mistakes, Site};
use crate::spec::template::engine::ENGINE;
use crate::spec::template::text::is_template;
use crate::spec::template::{Expression, MAX_EXPRESSION_BYTES, Read, Text, from_json};

pub struct Compiler<'a> {
    pub reads: Vec<Read>,
    pub mistakes: &'a mut Mistakes,
}

impl Compiler<'_> {
    pub fn node(&mut self, value: &Json, site: &Site) -> Node {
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
