//! Finds the unions in which one reply could stand for two different values.

use foldhash::HashSet;
use serde_json::Value;

use super::derive::Deriver;
use crate::restore::shape::{Field, Null, Shape};
use crate::schema::instance::same;
use crate::schema::walk::{KINDS, kind_of};

/// The pointer of each branch that must be tagged, and the key to put it under.
pub fn ambiguous_branches(root: &Value) -> Vec<(String, String)> {
    let (mut deriver, mut found) = (Deriver::new(root), Vec::new());
    let mut unions = Vec::new();
    let graph = &deriver.graph;
    graph.walk_used(
        |_| true,
        |id| {
            let (schema, is_reshaped) =
                (graph[id].schema(), deriver.is_reshaped(graph[id].schema()));
            unions.extend(
                (is_reshaped && schema.get("anyOf").is_some()).then(|| (graph.pointer(id), schema)),
            );
            is_reshaped
        },
    );
    // Inner unions come first, so that their pointers still hold.
    unions.sort_by(|(one, _), (other, _)| other.cmp(one));
    for (at, schema) in unions {
        let Shape::Union { at, branches } = deriver.shape(&at, schema, true) else {
            continue;
        };
        let mut judge = Ambiguity {
            definitions: &deriver.definitions,
            compared: HashSet::default(),
        };
        let key = |index: usize| format!("option_{}", index + 1);
        let mut tagged = Vec::from_iter(branches.iter().enumerate().map(|(index, branch)| matches!(branch, Shape::Wrapped { key: own, .. } if *own == key(index))));
        let was_tagged = tagged.clone();
        for (one, other) in
            (0..branches.len()).flat_map(|other| (0..other).map(move |one| (one, other)))
        {
            if tagged[one] == was_tagged[one]
                && tagged[other] == was_tagged[other]
                && judge.differ(&branches[one], &branches[other])
            {
                let is_plain = !judge.differ(&branches[other], &ANY);
                let index = if tagged[other] || (is_plain && !tagged[one]) {
                    one
                } else {
                    other
                };
                found.extend(
                    (!std::mem::replace(&mut tagged[index], true))
                        .then(|| (format!("{at}/{index}"), key(index))),
                );
            }
        }
    }
    found
}

static ANY: Shape = Shape::Same {
    types: None,
    values: None,
};
/// Objects are compared down to this depth. Below it, two shapes are taken to overlap.
const MOST_LEVELS: u32 = 4;

struct Ambiguity<'a> {
    definitions: &'a [Shape],
    compared: HashSet<(*const Shape, *const Shape)>,
}

impl<'a> Ambiguity<'a> {
    /// The alternatives of `shape`, with no reference or union left.
    fn ways(&self, shape: &'a Shape) -> Vec<&'a Shape> {
        let (mut pending, mut seen, mut ways) = (vec![shape], HashSet::default(), Vec::new());
        while let Some(shape) = pending.pop() {
            match shape {
                Shape::Ref { index } => {
                    pending.extend(seen.insert(*index).then(|| &self.definitions[*index]))
                }
                Shape::Union { branches, .. } => pending.extend(branches),
                other => ways.push(other),
            }
        }
        ways
    }

    fn differ(&mut self, one: &'a Shape, other: &'a Shape) -> bool {
        self.compared.clear();
        self.restore_differently(one, other)
    }

    /// Whether some reply may fit both, and be restored to two different values.
    fn restore_differently(&mut self, one: &'a Shape, other: &'a Shape) -> bool {
        if std::ptr::eq(one, other) || !self.compared.insert((one, other)) {
            return false;
        }
        let (ones, others) = (self.ways(one), self.ways(other));
        let mut pairs = ones
            .iter()
            .flat_map(|one| others.iter().map(move |other| (*one, *other)));
        pairs.any(|(one, other)| {
            use Shape::*;
            self.overlap(one, other, 0)
                && match (one, other) {
                    (Json { .. }, Json { .. }) | (Same { .. }, Same { .. }) => false,
                    (Pairs { shape: one }, Pairs { shape: other }) => {
                        self.restore_differently(one, other)
                    }
                    (
                        Tuple {
                            keys,
                            rest,
                            shape: one,
                        },
                        Tuple {
                            keys: theirs,
                            rest: their_rest,
                            shape: other,
                        },
                    ) if (keys, rest) == (theirs, their_rest) => {
                        self.restore_differently(one, other)
                    }
                    (
                        Wrapped { key, shape: one },
                        Wrapped {
                            key: theirs,
                            shape: other,
                        },
                    ) if key == theirs => self.restore_differently(one, other),
                    (Array { .. } | Same { .. }, Array { .. } | Same { .. }) => {
                        let longest = [one, other].map(|side| {
                            if let Array { prefix, .. } = side {
                                prefix.len()
                            } else {
                                0
                            }
                        });
                        (0..=longest[0].max(longest[1])).any(|index| {
                            self.restore_differently(item(one, index), item(other, index))
                        })
                    }
                    (Object { .. } | Same { .. }, Object { .. } | Same { .. }) => {
                        self.fields_differ(one, other) || self.fields_differ(other, one)
                    }
                    _ => true,
                }
        })
    }

    fn fields_differ(&mut self, one: &'a Shape, other: &'a Shape) -> bool {
        let ((ours, our_rest), (theirs, their_rest)) = (parts(one), parts(other));
        let differs = ours.iter().any(|own| {
            let twin = theirs.iter().find(|twin| twin.key == own.key);
            let Some(shape) = twin.map(|twin| &twin.shape).or(their_rest) else {
                return false;
            };
            let null = Shape::Same {
                types: Some(vec!["null".into()]),
                values: None,
            };
            let is_null_a_value = twin.is_none_or(|twin| twin.null != Some(Null::Absent))
                && self
                    .ways(shape)
                    .iter()
                    .any(|way| self.overlap(way, &null, 0));
            own.path() != twin.map_or(std::slice::from_ref(&own.key), Field::path)
                || (own.null == Some(Null::Absent) && is_null_a_value)
                || self.restore_differently(&own.shape, shape)
        });
        differs
            || our_rest
                .zip(their_rest)
                .is_some_and(|(ours, theirs)| self.restore_differently(ours, theirs))
    }

    /// Whether some reply may fit both. Neither is a reference or a union.
    fn overlap(&self, one: &Shape, other: &Shape, level: u32) -> bool {
        use Shape::*;
        let kinds = |shape: &Shape| match shape {
            Same {
                values: Some(values),
                ..
            } => values
                .iter()
                .map(|value| kind_of(value).to_owned())
                .collect(),
            Same {
                types: Some(types), ..
            } => types.clone(),
            Json { .. } => vec!["string".into()],
            Array { .. } | Pairs { .. } => vec!["array".into()],
            Object { .. } | Tuple { .. } | Wrapped { .. } => vec!["object".into()],
            _ => KINDS.map(str::to_owned).to_vec(),
        };
        match (one, other) {
            (Tuple { shape, .. } | Wrapped { shape, .. }, other)
            | (other, Tuple { shape, .. } | Wrapped { shape, .. }) => {
                self.overlap(shape, other, level)
            }
            (
                Same {
                    values: Some(ours), ..
                },
                Same {
                    values: Some(theirs),
                    ..
                },
            ) => ours
                .iter()
                .any(|own| theirs.iter().any(|other| same(own, other))),
            (Object { .. }, Object { .. }) if level < MOST_LEVELS => {
                [(one, other), (other, one)].iter().all(|(one, other)| {
                    let (theirs, their_rest) = parts(other);
                    parts(one).0.iter().filter(|own| own.required).all(|own| {
                        let twin = theirs
                            .iter()
                            .find(|twin| twin.key == own.key)
                            .map(|twin| &twin.shape)
                            .or(their_rest);
                        twin.is_some_and(|twin| {
                            self.ways(&own.shape).iter().any(|own| {
                                self.ways(twin)
                                    .iter()
                                    .any(|twin| self.overlap(own, twin, level + 1))
                            })
                        })
                    })
                })
            }
            _ => kinds(one).iter().any(|kind| kinds(other).contains(kind)),
        }
    }
}

/// The fields of an object, and the shape of any other key.
fn parts(shape: &Shape) -> (&[Field], Option<&Shape>) {
    match shape {
        Shape::Object {
            fields,
            others,
            closed,
        } => (fields, (!closed).then(|| others.as_deref().unwrap_or(&ANY))),
        _ => (&[], Some(&ANY)),
    }
}

fn item(shape: &Shape, index: usize) -> &Shape {
    match shape {
        Shape::Array { prefix, items } => prefix.get(index).unwrap_or(items),
        _ => &ANY,
    }
}
