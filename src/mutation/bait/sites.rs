//! Finds each subschema that describes a part of the value, with one way down to that part.

use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use schemaprobe_core::schema::instance::Builder;
use schemaprobe_core::schema::refs::{Refs, reference_to};
use schemaprobe_core::schema::walk::{self, Child, Keywords, Slot};
use schemaprobe_core::source::json::push_step;
use serde_json::{Value, json};

use super::keywords::applies;

#[derive(Clone, Debug)]
pub enum Step {
    Property(Rc<str>),
    Item(usize),
    /// The branch of a union, by its pointer.
    Branch(Rc<str>),
    /// A property for which no name was found.
    Blocked,
}

#[derive(Clone)]
pub struct Site<'a> {
    pub pointer: String,
    pub keywords: &'a Keywords,
    route: Rc<[Step]>,
}

impl Site<'_> {
    pub fn route(&self) -> &[Step] {
        &self.route
    }

    /// With only the first steps of its route, for the place that they lead to.
    pub fn up_to(&self, depth: usize) -> Self {
        Self {
            route: self.route[..depth].into(),
            ..self.clone()
        }
    }

    /// The same in a schema that starts `depth` steps down, where `moved` gives each pointer.
    pub fn below(&self, depth: usize, moved: impl Fn(&str) -> &str) -> Self {
        let step = |step: &Step| match step {
            Step::Branch(pointer) => Step::Branch(moved(pointer).into()),
            other => other.clone(),
        };
        Self {
            pointer: moved(&self.pointer).to_owned(),
            keywords: self.keywords,
            route: self.route[depth..].iter().map(step).collect(),
        }
    }

    /// The pointer of the part of the value that this subschema describes.
    pub fn place(&self) -> String {
        place(&self.route)
    }

    pub fn is_branch(&self) -> bool {
        matches!(self.route.last(), Some(Step::Branch(_)))
    }

    /// The pointers of the union branches on the way.
    pub fn branches(&self) -> impl Iterator<Item = &str> {
        self.route.iter().filter_map(|step| match step {
            Step::Branch(pointer) => Some(&**pointer),
            _ => None,
        })
    }

    /// The pointer of the part described by the outermost union on the way, if there is one.
    pub fn union_place(&self) -> Option<String> {
        let mut steps = self.route.iter();
        let first = steps.position(|step| matches!(step, Step::Branch(_)))?;
        Some(place(&self.route[..first]))
    }

    /// A schema for the whole value, which asks that this part exist and meet `demand`.
    pub fn demanding(&self, demand: Value) -> Value {
        // Assigned and not written inside `json!`, which would copy `inner` at every level.
        self.route.iter().rev().fold(demand, |inner, step| {
            let mut outer;
            match step {
                Step::Property(name) => {
                    outer = json!({"type": "object", "required": [**name]});
                    outer["properties"][&**name] = inner;
                }
                Step::Item(index) => {
                    let items = vec![true; index + 1];
                    outer = json!({"type": "array", "minItems": index + 1, "prefixItems": items});
                    outer["prefixItems"][index] = inner;
                }
                Step::Branch(pointer) => {
                    outer = json!({"allOf": [{"$ref": reference_to(pointer)}, true]});
                    outer["allOf"][1] = inner;
                }
                Step::Blocked => outer = false.into(),
            }
            outer
        })
    }
}

fn place(route: &[Step]) -> String {
    let mut place = String::new();
    for step in route {
        match step {
            Step::Property(name) => push_step(&mut place, name),
            Step::Item(index) => push_step(&mut place, &index.to_string()),
            Step::Branch(_) | Step::Blocked => {}
        }
    }
    place
}

/// Visits each subschema once, by its shortest way, and through a union only if there is no other.
pub struct Sites<'a, 'b> {
    refs: Refs<'a>,
    builder: &'b Builder<'a>,
    seen: HashSet<String>,
    plain: VecDeque<Site<'a>>,
    branches: VecDeque<Site<'a>>,
}

impl<'a, 'b> Sites<'a, 'b> {
    pub fn new(root: &'a Value, builder: &'b Builder<'a>) -> Self {
        let first = root.as_object().map(|keywords| Site {
            pointer: String::new(),
            keywords,
            route: Rc::default(),
        });
        Self {
            refs: Refs::new(root),
            builder,
            seen: HashSet::new(),
            plain: first.into_iter().collect(),
            branches: VecDeque::new(),
        }
    }

    fn enter(&mut self, site: &Site<'a>, child: Child<'a>) -> Option<()> {
        let keywords = child.schema.as_object()?;
        let pointer = child.pointer(&site.pointer);
        let tuple = |keyword| walk::members(site.keywords, keyword).len();
        let step = match (child.keyword, child.slot) {
            _ if !applies(site.keywords, child.keyword) => return None,
            ("allOf", _) => None,
            ("anyOf" | "oneOf", _) => Some(Step::Branch(pointer.as_str().into())),
            ("properties", Slot::Name(name)) => Some(Step::Property(name.into())),
            ("patternProperties", Slot::Name(pattern)) => {
                Some(self.unlisted(site.keywords, json!({"pattern": pattern})))
            }
            ("additionalProperties", _) => {
                let patterned = site.keywords.get("patternProperties");
                let patterns = patterned.and_then(Value::as_object).into_iter().flatten();
                let patterns = patterns.map(|(pattern, _)| json!({"pattern": pattern}));
                let none = json!({"not": {"anyOf": Vec::from_iter(patterns)}});
                Some(self.unlisted(site.keywords, none))
            }
            ("items" | "prefixItems", Slot::Index(index)) => Some(Step::Item(index)),
            ("items", _) => Some(Step::Item(tuple("prefixItems"))),
            ("additionalItems", _) if tuple("items") > 0 => Some(Step::Item(tuple("items"))),
            _ => return None,
        };
        let queue = match step {
            Some(Step::Branch(_)) => &mut self.branches,
            _ => &mut self.plain,
        };
        queue.push_back(Site {
            pointer,
            keywords,
            route: site.route.iter().cloned().chain(step).collect(),
        });
        Some(())
    }

    /// A property that `keywords` does not list, and whose name meets `rule`.
    fn unlisted(&self, keywords: &Keywords, rule: Value) -> Step {
        let listed = walk::properties(keywords)
            .into_iter()
            .flat_map(Keywords::keys);
        let new = json!({"type": "string", "not": {"enum": Vec::from_iter(listed)}});
        let mut rules = vec![&new, &rule];
        rules.extend(keywords.get("propertyNames"));
        match self.builder.build(&rules, Some(&"extra".into()), 0) {
            Some(Value::String(name)) => Step::Property(name.into()),
            _ => Step::Blocked,
        }
    }
}

impl<'a> Iterator for Sites<'a, '_> {
    type Item = Site<'a>;

    fn next(&mut self) -> Option<Site<'a>> {
        loop {
            let site = (self.plain.pop_front()).or_else(|| self.branches.pop_front())?;
            if !self.seen.insert(site.pointer.clone()) {
                continue;
            }
            let reference = site.keywords.get("$ref").and_then(Value::as_str);
            let target = reference.and_then(|reference| self.refs.resolve(reference));
            if let Some((pointer, Value::Object(keywords))) = target {
                self.plain.push_front(Site {
                    pointer,
                    keywords,
                    route: site.route.clone(),
                });
            }
            if self.builder.is_only_reference(site.keywords) {
                continue;
            }
            for child in walk::children(site.keywords) {
                self.enter(&site, child);
            }
            return Some(site);
        }
    }
}
