//! Rewrites that change the shape of a reply. Each leaves a mark, from which the map is derived.

use serde_json::{Value, json};

use super::keywords::further_items;
use super::loosen::in_words;
use super::references::define_root;
use super::site::{Edit, Site, any_of, free_name, is_free, replace_key, some_names};
use super::types::{split, types_of};
use super::{combine, objects};
use crate::fix::account::Kind::Reshaped;
use crate::fix::account::Loss;
use crate::fix::draft::{
    DECLARED, DEFINITIONS, FIELDS, FORM, NOTES, ORIGIN, add_to_mark, mark, mark_mut,
};
use crate::schema::walk::{self, Child, Keywords, constrains};

/// They count or name the keys of an object.
const ON_KEYS: &[&str] = &[
    "minProperties",
    "maxProperties",
    "dependentRequired",
    "propertyNames",
];
const OF_MAPS: [&str; 3] = ["additionalProperties", "patternProperties", "propertyNames"];
const LONGEST_NAME: usize = 64;

fn closed_object(properties: Keywords, required: Vec<String>) -> Keywords {
    let keys = ["type", "properties", "required", "additionalProperties"].map(str::to_owned);
    Keywords::from_iter(keys.into_iter().zip([
        "object".into(),
        properties.into(),
        required.into(),
        false.into(),
    ]))
}

/// Puts `rules` in place of all constraints, and keeps the annotations.
fn stand_in(keywords: &mut Keywords, rules: Keywords, form: Value) {
    keywords.retain(|key, _| !constrains(key));
    keywords.extend(rules);
    [FIELDS, DECLARED]
        .iter()
        .for_each(|name| _ = mark_mut(keywords, name).take());
    *mark_mut(keywords, FORM) = form;
}

fn require(keywords: &mut Keywords, names: impl IntoIterator<Item = String>) {
    let mut required = walk::members(keywords, "required").to_vec();
    required.extend(names.into_iter().map(Value::from));
    keywords.insert("required".into(), required.into());
}

/// `schema` as the one property of an object.
pub fn wrap(schema: &mut Value, key: &str) {
    let mut wrapper = closed_object(
        Keywords::from_iter([(key.to_owned(), schema.take())]),
        vec![key.to_owned()],
    );
    *mark_mut(&mut wrapper, FORM) = json!({"kind": "wrapped", "key": key});
    *schema = wrapper.into();
}

pub fn wrap_root(site: &Site) -> Option<Edit> {
    let is_plain_object =
        types_of(site.keywords) == ["object"] && site.is_about(&["type", "properties"]);
    (site.finding.is_about_root && site.is_error() && !is_plain_object).then_some(())?;
    let edit = site.edit_value(
        Reshaped,
        "wrap_root",
        "puts the root under the property `value` of an object",
        |root| {
            define_root(root);
            let mut outer = Keywords::new();
            if let Some(own) = root.as_object_mut() {
                let of_document = ["$schema", "$id", "id", "title"]
                    .into_iter()
                    .chain(DEFINITIONS);
                outer.extend(of_document.filter_map(|key| own.shift_remove_entry(key)));
            }
            wrap(root, "value");
            outer.append(root.as_object_mut().unwrap_or(&mut Keywords::new()));
            *root = outer.into();
        },
    );
    Some(edit.moving())
}

pub fn map_to_pairs(site: &Site) -> Option<Edit> {
    let is_about_keys = site.is_about(&[
        "patternProperties",
        "propertyNames",
        "minProperties",
        "maxProperties",
    ]);
    (is_about_keys || (site.is_about(&["open_object", "additionalProperties"]) && site.is_error()))
        .then(|| as_pairs(site))?
}

pub fn as_pairs(site: &Site) -> Option<Edit> {
    let patterns = site
        .keywords
        .get("patternProperties")
        .and_then(Value::as_object)
        .cloned()
        .unwrap_or_default();
    let has_fields = walk::properties(site.keywords).is_some_and(|named| !named.is_empty());
    let extra = match site.keywords.get("additionalProperties") {
        Some(extra) if !is_free(extra) => Some(extra.clone()).filter(|extra| *extra != false),
        // Keys that no pattern declares are no fields.
        None if !patterns.is_empty() => None,
        _ if !patterns.is_empty() || site.is_about(&["open_object"]) && has_fields => {
            Some(json!({}))
        }
        _ => None,
    };
    (extra.is_some() || !patterns.is_empty()).then_some(())?;
    if types_of(site.keywords).len() > 1 {
        return split(site).map(Edit::preparing);
    } else if !walk::undeclared_required(site.keywords).is_empty() {
        return objects::declared(site).map(Edit::preparing);
    }

    let mut unchecked = vec![(
        "additionalProperties".to_owned(),
        "no key is given twice".to_owned(),
    )];
    let mut uncheck = |keyword: &str| {
        unchecked.extend(
            site.keywords
                .get(keyword)
                .map(|rule| (keyword.to_owned(), in_words(keyword, rule))),
        )
    };
    let names = site
        .keywords
        .get("propertyNames")
        .filter(|names| !is_free(names));
    let key = match (names, &extra) {
        (Some(Value::Object(names)), Some(_)) => {
            let mut key = names.clone();
            if !walk::has_shape(names) {
                super::types::set_types(&mut key, &["string"]);
            }
            key.into()
        }
        (_, Some(_)) => json!({"type": "string"}),
        (_, None) => {
            uncheck("propertyNames");
            any_of(
                patterns
                    .keys()
                    .map(|pattern| json!({"type": "string", "pattern": pattern}))
                    .collect(),
            )
        }
    };
    // One subschema for all values cannot say which key takes which.
    if !patterns.is_empty() && (has_fields || patterns.len() + usize::from(extra.is_some()) > 1) {
        uncheck("patternProperties");
        if extra.is_some() {
            uncheck("additionalProperties");
        }
    }
    let value = any_of(patterns.values().cloned().chain(extra).collect());
    let pair = closed_object(
        Keywords::from_iter([("key".into(), key), ("value".into(), value)]),
        vec!["key".into(), "value".into()],
    );
    let mut list = Keywords::from_iter([
        ("type".into(), "array".into()),
        ("items".into(), pair.into()),
    ]);

    let edit = if has_fields {
        let name = free_name("additional_properties", |name| {
            site.keywords["properties"].get(name).is_some()
        });
        let message = format!(
            "asks for the other properties as a list of `key` and `value` pairs, under `{name}`"
        );
        let edit = site.edit(Reshaped, "map_to_pairs", message, move |keywords| {
            *mark_mut(&mut list, FORM) = json!({"kind": "pairs"});
            keywords.retain(|key, _| !OF_MAPS[1..].contains(&key.as_str()));
            keywords["properties"][&name] = list.into();
            keywords.insert("additionalProperties".into(), false.into());
            mark_mut(keywords, FIELDS)[&name]["path"] = json!([]);
            require(keywords, [name]);
        });
        edit.breaking(&ON_KEYS[..3])
    } else {
        for (of_keys, of_items) in [("minProperties", "minItems"), ("maxProperties", "maxItems")] {
            list.extend(
                site.keywords
                    .get(of_keys)
                    .map(|count| (of_items.to_owned(), count.clone())),
            );
        }
        let message = "asks for the map as a list of `key` and `value` pairs";
        let edit = site.edit(Reshaped, "map_to_pairs", message, |keywords| {
            stand_in(keywords, list, json!({"kind": "pairs"}))
        });
        edit.breaking(&["dependentRequired"])
    };
    let keyword = OF_MAPS
        .into_iter()
        .rev()
        .skip(1)
        .find(|name| site.has(name))
        .unwrap_or("properties");
    Some(edit.moving().of_keyword(keyword).unchecking(unchecked))
}

pub fn tuple_to_object(site: &Site) -> Option<Edit> {
    let prefix = walk::members(site.keywords, "prefixItems");
    let is_meant =
        site.is_about(&["prefixItems"]) || (site.is_about(&["type", "items"]) && site.is_error());
    (is_meant && !prefix.is_empty() && !site.finding.is_about_root).then_some(())?;
    if types_of(site.keywords).len() > 1 {
        return split(site).map(Edit::preparing);
    }
    let count = |name| {
        site.keywords
            .get(name)
            .and_then(Value::as_f64)
            .map(|count| count as usize)
    };
    let (least, most) = (count("minItems").unwrap_or(0), count("maxItems"));
    let keys = Vec::from_iter(
        (1..=prefix.len().min(most.unwrap_or(usize::MAX))).map(|place| format!("item_{place}")),
    );
    let mut properties = Keywords::from_iter(keys.iter().cloned().zip(prefix.iter().cloned()));
    let mut required = Vec::from_iter(keys.iter().take(least).cloned());
    let mut form = json!({"kind": "tuple", "keys": keys});
    let further = further_items(site.keywords);
    if further != false {
        let mut rest = json!({"type": "array", "items": further});
        let bounds = [
            (
                "minItems",
                least.checked_sub(prefix.len()).filter(|least| *least > 0),
            ),
            ("maxItems", most.map(|most| most - prefix.len())),
        ];
        bounds.into_iter().for_each(|(name, count)| {
            count
                .into_iter()
                .for_each(|count| rest[name] = count.into())
        });
        properties.insert("further_items".into(), rest);
        required.push("further_items".into());
        form["rest"] = "further_items".into();
    }
    let gaps = (least + 1 < properties.len()).then(|| {
        (
            "prefixItems".to_owned(),
            "no item is left out before one that is given".to_owned(),
        )
    });
    let message = "asks for the tuple as an object with a property for each item";
    let edit = site.edit(Reshaped, "tuple_to_object", message, |keywords| {
        stand_in(keywords, closed_object(properties, required), form)
    });
    Some(
        edit.moving()
            .of_keyword("prefixItems")
            .breaking(&["uniqueItems"])
            .unchecking(gaps),
    )
}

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
        let rule = named[key].take();
        replace_key(named, key, new, rule);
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
    let named = walk::properties(site.keywords)
        .filter(|_| site.is_about(&["properties"]) && site.is_error())?;
    // The finding does not say which key is at fault, so the oddest are tried first.
    let ways: [fn(&str) -> Option<String>; 3] = [
        |name| {
            (name == "$ref" || name.contains(|own: char| own.is_control() || "\"\\".contains(own)))
                .then(|| plain_name(name, |_| false))
        },
        |name| Some(plain_name(name, |own| ".-".contains(own))),
        |name| Some(plain_name(name, |_| false) + if walk::is_keyword(name) { "_" } else { "" }),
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
        let edit = site.edit(Reshaped, "rename_keys", message, move |keywords| {
            pairs
                .iter()
                .for_each(|(old, new)| rename(keywords, old, new))
        });
        Some(edit.moving().clearing(&["properties"]).breaking(&[
            "dependentRequired",
            "propertyNames",
            "patternProperties",
        ]))
    }))
}

pub fn free_to_string(site: &Site) -> Option<Edit> {
    let is_typeless = site.is_about(&["type", "true_schema"]) && !walk::has_shape(site.keywords);
    let is_free_object = site.is_about(&["open_object"])
        && walk::properties(site.keywords).is_none_or(Keywords::is_empty);
    (site.is_error() && (is_typeless || is_free_object) && !site.finding.is_about_root)
        .then_some(())?;
    match types_of(site.keywords).len() {
        0 | 1 => Some(as_string(site)),
        _ => split(site).map(Edit::preparing),
    }
}

pub fn as_string(site: &Site) -> Edit {
    let kinds = Vec::from_iter(
        walk::types(site.keywords).map(|name| if name == "integer" { "number" } else { name }),
    );
    let what = match kinds[..] {
        [only] => format!("a JSON {only}, written as a string"),
        _ => "any JSON value, written as a string".to_owned(),
    };
    let says_more = |(key, rule): &(&String, &Value)| {
        constrains(key) && *key != "type" && !is_free(rule)
            || (*key == "properties" && **rule != json!({}))
    };
    let mut rules = vec![("type".to_owned(), what)];
    rules.extend(
        site.keywords
            .iter()
            .filter(says_more)
            .map(|(key, rule)| (key.clone(), in_words(key, rule))),
    );
    let form = json!({"kind": "json", "types": Some(kinds).filter(|kinds| !kinds.is_empty())});
    let notes = rules.clone();
    let edit = site.edit(
        Reshaped,
        "free_to_string",
        "asks for the value as a string of JSON",
        move |keywords| {
            stand_in(
                keywords,
                Keywords::from_iter([("type".into(), "string".into())]),
                form,
            );
            notes
                .iter()
                .for_each(|(_, note)| add_to_mark(keywords, NOTES, note));
        },
    );
    edit.moving().unchecking(rules)
}

pub fn optional_to_nullable(site: &Site) -> Option<Edit> {
    (site.is_about(&["optional_property", "optional_properties"]) && site.is_error())
        .then_some(())?;
    let (whole, named) = (site.whole, walk::properties(site.keywords)?);
    let mut fields = Vec::new();
    for name in walk::optional_properties(site.keywords) {
        let takes_null = whole.builder.allows(&named[name], &Value::Null);
        // It may take null only because it was loosened.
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
    let edit = site.edit(Reshaped, "optional_to_nullable", message, move |keywords| {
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
            .all(|key| *key == "type" || super::types::applies_to(key).is_some());
    if is_scalar {
        keywords["type"] = json!([types_of(keywords)[0], "null"]);
    } else if let (true, Some(Value::Array(branches))) =
        (rules == ["anyOf"], keywords.get_mut("anyOf"))
    {
        branches.push(null);
    } else {
        // What the field means stays with the field.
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
    let at = crate::input::json::pointer(&format!("{}/properties", site.pointer), key);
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
    let edit = site.edit(Reshaped, "flatten", message, move |keywords| {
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
        keywords["required"]
            .as_array_mut()
            .into_iter()
            .for_each(|required| required.retain(|name| *name != key));
    });
    Some(edit.moving().of_keyword("properties").breaking(&[
        "minProperties",
        "maxProperties",
        "dependentRequired",
        "propertyNames",
        "patternProperties",
    ]))
}
