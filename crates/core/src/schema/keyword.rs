//! The one table of facts about the keywords of drafts 4 to 2020-12. Every list of keywords that
//! has a meaning of its own is a group in this table.

/// The kind of value that a keyword takes in draft 2020-12.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Schema,
    SchemaList,
    /// A map from the user's own names to subschemas.
    SchemaMap,
    Text,
    Number,
    Count,
    Flag,
    List,
    /// Any value, or one that needs a rule of its own.
    Other,
}

pub struct Keyword {
    pub name: &'static str,
    /// Its place in a set of keywords, which is one `u64`.
    pub bit: u64,
    pub takes: Takes,
    /// The types whose values it can rule out. Empty if that is every type.
    pub types: &'static [&'static str],
    groups: u32,
}

/// In a set of keywords, this stands for any key that is no keyword.
pub const UNKNOWN: u64 = 1 << 63;

const ANY: &[&str] = &[];
const STRING: &[&str] = &["string"];
const NUMBER: &[&str] = &["number", "integer"];
const ARRAY: &[&str] = &["array"];
const OBJECT: &[&str] = &["object"];

/// Declares each group as a list of names, in the order of the table.
macro_rules! groups {
    ($($(#[$doc:meta])* $group:ident = $list:ident;)*) => {
        enum Group { $($group),* }
        $($(#[$doc])* pub const $list: [&str; count(Group::$group)] = members(Group::$group);)*
    };
}

groups! {
    /// These keywords can rule out a value.
    Rule = RULES;
    /// These say what kind of value a subschema is about.
    Shape = SHAPING;
    /// The subschemas of these keywords apply to the same value as their holder does.
    InPlace = IN_PLACE;
    /// These join other subschemas to their holder, whatever the value is.
    Combining = COMBINING;
    /// The subschemas of these keywords apply only if the value meets a condition.
    Conditional = CONDITIONAL;
    /// These relate several parts of a value, in a way that few decoders can follow.
    Relation = RELATIONS;
    /// These judge the inside of a value, so that value cannot be given another shape.
    Watching = WATCHING;
    /// A decoder that ignores one of these has no use for the subschemas under it.
    Skippable = SKIPPABLE;
    Unevaluated = UNEVALUATED;
    /// A boolean is the ordinary value of these, and not an odd subschema.
    Closing = CLOSING;
    /// Together these say which subschema holds for each property.
    Entries = ENTRIES;
    /// Together these say which subschema holds for each item.
    Items = ITEMS;
    /// `then` and `else` mean nothing without `if`.
    If = IF;
    /// The two counts mean nothing without `contains`.
    Contains = CONTAINS;
    Bound = BOUNDS;
    /// The dynamic references are taken to lead where a `$ref` would.
    Reference = REFERENCES;
    Definition = DEFINITIONS;
    /// These organise a document, and so do not count as siblings of a `$ref`.
    Structural = STRUCTURAL;
    /// These name a subschema, so a copy of it must not have them.
    Identifying = IDENTIFYING;
}

macro_rules! table {
    ($($name:literal $takes:ident $types:ident [$($group:ident)*])*) => {
        pub const KEYWORDS: [&str; 63] = [$($name),*];
        const GROUPS: [u32; 63] = [$(0 $(| 1 << Group::$group as u32)*),*];

        pub fn keyword(name: &str) -> Option<&'static Keyword> {
            match name {
                $($name => Some(const {
                    let index = position($name);
                    let (bit, groups) = (1 << index, GROUPS[index]);
                    &Keyword { name: $name, bit, takes: Takes::$takes, types: $types, groups }
                }),)*
                _ => None,
            }
        }
    };
}

table! {
    "type"                  Other       ANY     [Rule Shape]
    "allOf"                 SchemaList  ANY     [Rule Shape InPlace Combining]
    "$ref"                  Text        ANY     [Rule Shape Combining Reference Structural]
    "$dynamicRef"           Other       ANY     [Rule Reference]
    "$recursiveRef"         Other       ANY     [Rule Reference]
    "anyOf"                 SchemaList  ANY     [Rule Shape InPlace Combining]
    "oneOf"                 SchemaList  ANY     [Rule Shape InPlace Combining]
    "not"                   Schema      ANY     [Rule InPlace Relation Watching Skippable]
    "if"                    Schema      ANY     [Rule InPlace Relation Watching Skippable If]
    "then"                  Schema      ANY     [Rule InPlace Relation Conditional If]
    "else"                  Schema      ANY     [Rule InPlace Relation Conditional If]
    "dependentSchemas"      SchemaMap   OBJECT  [Rule InPlace Relation Conditional Watching Skippable]
    "dependencies"          SchemaMap   OBJECT  [Rule InPlace Relation Conditional Watching Skippable]
    "dependentRequired"     Other       OBJECT  [Rule Relation]
    "contains"              Schema      ARRAY   [Rule Relation Watching Skippable Contains]
    "minContains"           Count       ARRAY   [Rule Relation Contains]
    "maxContains"           Count       ARRAY   [Rule Relation Contains]
    "unevaluatedProperties" Schema      OBJECT  [Rule Relation Watching Skippable Unevaluated Closing]
    "unevaluatedItems"      Schema      ARRAY   [Rule Relation Watching Skippable Unevaluated Closing]
    "enum"                  List        ANY     [Rule Shape Watching]
    "const"                 Other       ANY     [Rule Shape Watching]
    "properties"            SchemaMap   OBJECT  [Rule Entries]
    "patternProperties"     SchemaMap   OBJECT  [Rule Entries Skippable]
    "additionalProperties"  Schema      OBJECT  [Rule Entries Closing]
    "propertyNames"         Schema      OBJECT  [Rule Skippable]
    "required"              Other       OBJECT  [Rule]
    "minProperties"         Count       OBJECT  [Rule]
    "maxProperties"         Count       OBJECT  [Rule]
    "prefixItems"           SchemaList  ARRAY   [Rule Items]
    "items"                 Schema      ARRAY   [Rule Items]
    "additionalItems"       Schema      ARRAY   [Rule Items Skippable Closing]
    "minItems"              Count       ARRAY   [Rule]
    "maxItems"              Count       ARRAY   [Rule]
    "uniqueItems"           Flag        ARRAY   [Rule]
    "minLength"             Count       STRING  [Rule]
    "maxLength"             Count       STRING  [Rule]
    "pattern"               Text        STRING  [Rule]
    "format"                Text        STRING  [Rule]
    "minimum"               Number      NUMBER  [Rule Bound]
    "maximum"               Number      NUMBER  [Rule Bound]
    "exclusiveMinimum"      Number      NUMBER  [Rule Bound]
    "exclusiveMaximum"      Number      NUMBER  [Rule Bound]
    "multipleOf"            Number      NUMBER  [Rule]
    "$defs"                 SchemaMap   ANY     [Structural Definition]
    "definitions"           SchemaMap   ANY     [Structural Definition]
    "$schema"               Text        ANY     [Structural Identifying]
    "$id"                   Text        ANY     [Structural Identifying]
    "id"                    Other       ANY     [Identifying]
    "$anchor"               Text        ANY     [Structural Identifying]
    "$dynamicAnchor"        Other       ANY     [Identifying]
    "$recursiveAnchor"      Other       ANY     []
    "$vocabulary"           Other       ANY     []
    "$comment"              Text        ANY     [Structural]
    "title"                 Text        ANY     []
    "description"           Text        ANY     []
    "default"               Other       ANY     []
    "examples"              List        ANY     []
    "deprecated"            Flag        ANY     []
    "readOnly"              Flag        ANY     []
    "writeOnly"             Flag        ANY     []
    "contentEncoding"       Text        ANY     []
    "contentMediaType"      Text        ANY     []
    "contentSchema"         Schema      ANY     []
}

const fn position(name: &str) -> usize {
    let mut index = 0;
    while !KEYWORDS[index].eq_ignore_ascii_case(name) {
        index += 1;
    }
    index
}

const fn count(group: Group) -> usize {
    let (bit, mut index, mut count) = (1 << group as u32, 0, 0);
    while index < GROUPS.len() {
        count += (GROUPS[index] & bit != 0) as usize;
        index += 1;
    }
    count
}

const fn members<const N: usize>(group: Group) -> [&'static str; N] {
    let (bit, mut names, mut index, mut found) = (1 << group as u32, [""; N], 0, 0);
    while found < N {
        if GROUPS[index] & bit != 0 {
            names[found] = KEYWORDS[index];
            found += 1;
        }
        index += 1;
    }
    names
}

/// The set of some keywords. It fails to compile in a constant if one of them is unknown.
pub const fn set_of(mut names: &[&str]) -> u64 {
    let mut set = 0;
    while let [name, rest @ ..] = names {
        (set, names) = (set | 1 << position(name), rest);
    }
    set
}

/// The set that has only `key`.
pub fn bit_of(key: &str) -> u64 {
    keyword(key).map_or(UNKNOWN, |keyword| keyword.bit)
}

/// How a keyword holds its subschemas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// One subschema, or a list of them.
    Schemas,
    /// A map from the user's own names to subschemas.
    Named,
}

pub fn holds(key: &str) -> Option<Holds> {
    match keyword(key)?.takes {
        Takes::Schema | Takes::SchemaList => Some(Holds::Schemas),
        Takes::SchemaMap => Some(Holds::Named),
        _ => None,
    }
}

pub fn is_keyword(key: &str) -> bool {
    keyword(key).is_some()
}

/// Whether `key` is a keyword that can rule out a value.
pub fn constrains(key: &str) -> bool {
    keyword(key).is_some_and(|keyword| keyword.groups & 1 << Group::Rule as u32 != 0)
}

/// The types whose values `key` can rule out, unless that is every type.
pub fn applies_to(key: &str) -> Option<&'static [&'static str]> {
    Some(keyword(key)?.types).filter(|types| !types.is_empty())
}

/// Whether the keyword stays where it is when the rules beside it move. `$ref` is one of the rules.
pub fn is_structural(key: &str) -> bool {
    key != "$ref" && STRUCTURAL.contains(&key)
}

/// The groups of keywords that mean something only together.
pub const COMPANIONS: [&[&str]; 2] = [&IF, &CONTAINS];
