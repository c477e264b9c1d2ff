//! Asks for the properties of an object in another way: renamed, null for absent, or a level up.

use serde_json::{Value, json};

use super::combine;
use super::reshape::require;
use super::site::{Edit, Site, free_name, rename_key, some_names};
use super::types::types_of;
use crate::fix::account::Loss;
use crate::fix::draft::{FIELDS, FORM, NOTES, ORIGIN, mark, mark_mut};
use crate::fix::record::Rewrite;
use crate::schema::keyword::{applies_to, constrains, is_keyword};
use crate::schema::walk::{self, Child, Keywords};

const LONGEST_NAME: usize = 64;

/// `name` in letters, digits and `_`, and whatever else `is_kept` says.
pub fn plain_name(name: &str, is_kept: impl Fn(char) -> bool) -> String {
    let plain = name.replace(
        |own: char| !own.is_ascii_alphanumeric() && !is_kept(own),
        "_",
    );
    // A number may yet be added to tell it from another.
    let plain = String::from_iter(plain.chars().take(if name.len() > LONGEST_NAME {
        LONGEST_NAME - 4
    } else {
        LONGEST_NAME
    }));
    if plain.is_empty() { "_".into() } else { plain }
}

/// Gives `key` of `keywords` the name `new`, and keeps the way to the original.
fn rename(keywords: &mut Keywords, key: &str, new: &str) {
    let mut field = mark_mut(keywords, FIELDS)[key].take();
    if field["path"].is_null() {
        field["path"] = json!([key]);
    }
    mark_mut(keywords, FIELDS)[new] = field;
    if let Some(named) = keywords["properties"].as_object_mut() {
        rename_key(named, key, new);
    }
    let required = keywords
        .get_mut("required")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    required
        .filter(|name| *name == key)
        .for_each(|name| *name = new.into());
}

pub fn rename_keys(site: &Site) -> Option<Edit> {
    let named = walk::properties(site.keywords).filter(|_| site.is_error())?;
    // The finding does not say which key is at fault, so the oddest are tried first.
    let ways: [fn(&str) -> Option<String>; 3] = [
        |name| {
            (name == "$ref" || name.contains(|own: char| own.is_control() || "\"\\".contains(own)))
                .then(|| plain_name(name, |_| false))
        },
        |name| Some(plain_name(name, |own| ".-".contains(own))),
        |name| Some(plain_name(name, |_| false) + if is_keyword(name) { "_" } else { "" }),
    ];
    Edit::first_of(ways.into_iter().filter_map(|way| {
        let mut pairs: Vec<(String, String)> = Vec::new();
        for (old, new) in named
            .keys()
            .filter_map(|old| Some((old, way(old).filter(|new| new != old)?)))
        {
            let new = free_name(&new, |name| {
                named.contains_key(name) || pairs.iter().any(|(_, taken)| taken == name)
            });
            pairs.push((old.clone(), new));
        }
        pairs.first()?;
        let message = format!(
            "renames {} to {}",
            some_names(pairs.iter().map(|(old, _)| &**old)),
            some_names(pairs.iter().map(|(_, new)| &**new))
        );
        let edit = site.edit(Rewrite::RenameKeys, message, move |keywords| {
            pairs
                .iter()
                .for_each(|(old, new)| rename(keywords, old, new))
        });
        Some(edit.moving().removes(&["properties"]).breaking(&[
            "dependentRequired",
            "propertyNames",
            "patternProperties",
        ]))
    }))
}

pub fn optional_to_nullable(site: &Site) -> Option<Edit> {
    site.is_error().then_some(())?;
    let (whole, named) = (site.whole, walk::properties(site.keywords)?);
    let mut fields = Vec::new();
    for name in walk::optional_properties(site.keywords) {
        let takes_null = whole.builder.allows(&named[name], &Value::Null);
        // The property may take null only because it was loosened.
        let given = mark(Child::root(&named[name]).keywords(), ORIGIN)
            .as_str()
            .and_then(|at| whole.input.root().pointer(at));
        let is_kept =
            takes_null && given.is_none_or(|given| whole.input.allows(given, &Value::Null));
        fields.push((name.clone(), takes_null, is_kept));
    }
    fields.first()?;
    let names = |only_kept: bool| {
        some_names(
            fields
                .iter()
                .filter(|(.., is_kept)| *is_kept || !only_kept)
                .map(|(name, ..)| &**name),
        )
    };
    let (message, kept) = (
        format!("requires {}, with null for absent", names(false)),
        names(true),
    );
    let edit = site.edit(Rewrite::OptionalToNullable, message, move |keywords| {
        for (name, takes_null, is_kept) in &fields {
            if !takes_null {
                allow_null(&mut keywords["properties"][name]);
            }
            mark_mut(keywords, FIELDS)[name]["null"] =
                if *is_kept { "kept" } else { "absent" }.into();
        }
        require(keywords, fields.into_iter().map(|(name, ..)| name));
    });
    let edit = edit.moving().of_keyword("properties").breaking(&[
        "minProperties",
        "maxProperties",
        "dependentRequired",
    ]);
    let edit = Edit {
        is_in_place: true,
        ..edit
    };
    Some(match kept.is_empty() {
        true => edit,
        false => edit.losing(
            Loss::AbsentOrNull,
            format!("{kept} can also be null, so absent comes back as null"),
        ),
    })
}

fn allow_null(schema: &mut Value) {
    let null = json!({"type": "null"});
    let Some(keywords) = schema.as_object_mut() else {
        return *schema = null;
    };
    let rules = Vec::from_iter(
        keywords
            .keys()
            .filter(|key| constrains(key))
            .map(String::as_str),
    );
    let is_scalar = matches!(
        types_of(keywords)[..],
        ["string" | "number" | "integer" | "boolean"]
    ) && mark(keywords, FORM).is_null()
        && rules
            .iter()
            .all(|key| *key == "type" || applies_to(key).is_some());
    if is_scalar {
        keywords["type"] = json!([types_of(keywords)[0], "null"]);
    } else if let (true, Some(Value::Array(branches))) =
        (rules == ["anyOf"], keywords.get_mut("anyOf"))
    {
        branches.push(null);
    } else {
        // Annotations describe the field, so they stay outside the union.
        let mut outer = Keywords::from_iter([("anyOf".into(), Value::Null)]);
        outer.extend(
            ["title", "description", "default", "examples"]
                .into_iter()
                .filter_map(|key| keywords.shift_remove_entry(key)),
        );
        *mark_mut(&mut outer, ORIGIN) = mark(keywords, ORIGIN).clone();
        *mark_mut(&mut outer, NOTES) = mark_mut(keywords, NOTES).take();
        outer["anyOf"] = vec![schema.take(), null].into();
        *schema = outer.into();
    }
}

/// The properties of the required object under `key` move up beside it.
pub fn flatten(site: &Site, key: &str) -> Option<Edit> {
    let at = crate::source::json::pointer(&format!("{}/properties", site.pointer), key);
    let inner = site.at(&at)?;
    (walk::members(site.keywords, "required").contains(&key.into())
        && mark(site.keywords, FIELDS)[key]["null"].is_null())
    .then_some(())?;
    if inner.has("$ref") {
        return combine::merged(&inner).map(Edit::preparing);
    }
    let is_plain = |(key, rule): (&String, &Value)| {
        !constrains(key)
            || ["type", "properties", "required"].contains(&&**key)
            || (key == "additionalProperties" && *rule == false)
    };
    let has_rest = mark(inner.keywords, FIELDS)
        .as_object()
        .into_iter()
        .flatten()
        .any(|(_, field)| field["path"] == json!([]));
    let named = walk::properties(inner.keywords)
        .filter(|named| !named.is_empty())?
        .clone();
    let is_simple = types_of(inner.keywords) == ["object"] && inner.keywords.iter().all(is_plain);
    (is_simple
        && !has_rest
        && mark(inner.keywords, FORM).is_null()
        && walk::undeclared_required(inner.keywords).is_empty())
    .then_some(())?;

    let (key, inner) = (key.to_owned(), inner.keywords.clone());
    let message =
        format!("moves the properties of `{key}` up a level, with `{key}.` before their names");
    let edit = site.edit(Rewrite::Flatten, message, move |keywords| {
        let path_of = |fields: &Value, name: &str| {
            fields[name]["path"]
                .as_array()
                .cloned()
                .unwrap_or(vec![name.into()])
        };
        let start = path_of(mark(keywords, FIELDS), &key);
        let (before, mut after) = (
            walk::properties(keywords).cloned().unwrap_or_default(),
            Keywords::new(),
        );
        for (own, rule) in &before {
            if *own != key {
                after.insert(own.clone(), rule.clone());
                continue;
            }
            for (name, rule) in &named {
                let new = free_name(&format!("{key}.{name}"), |new| {
                    before.contains_key(new) || after.contains_key(new)
                });
                let path = [start.clone(), path_of(mark(&inner, FIELDS), name)].concat();
                mark_mut(keywords, FIELDS)[&new] =
                    json!({"path": path, "null": mark(&inner, FIELDS)[name]["null"]});
                require(
                    keywords,
                    walk::members(&inner, "required")
                        .contains(&json!(name))
                        .then(|| new.clone()),
                );
                after.insert(new, rule.clone());
            }
        }
        keywords["properties"] = after.into();
        if let Some(required) = keywords["required"].as_array_mut() {
            required.retain(|name| *name != key);
        }
    });
    Some(edit.moving().of_keyword("properties").breaking(&[
        "minProperties",
        "maxProperties",
        "dependentRequired",
        "propertyNames",
        "patternProperties",
    ]))
}
