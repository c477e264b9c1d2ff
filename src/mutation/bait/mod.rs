//! Lists the constraints of a real schema, and derives for each a value that breaks it alone.
//!
//! `sites` finds the subschemas and a way to each, `keywords` says what constrains, `mutations`
//! and `awkward` propose values, and `derive` keeps the first one that the validator confirms. `wide`
//! keeps that from taking long on objects with many properties. Pure, and the same for the same schema.

mod awkward;
mod derive;
mod derived;
mod keywords;
mod mutations;
mod sites;
#[cfg(test)]
mod tests;
mod variation;
mod wide;

pub use derived::Bait;
use schemaprobe_core::schema::Schema;
use schemaprobe_core::schema::instance::Builder;
use schemaprobe_core::schema::refs::rooted;
use schemaprobe_core::source::json;
use serde_json::Value;
pub use variation::Variation;

/// Of compact JSON. No model copies more than this faithfully, and each try is paid for.
pub const MOST_BAIT_BYTES: usize = 16_000;

/// Of search, for all the baits of one schema.
const MOST_STEPS: usize = 20_000_000;

/// One keyword where it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    /// Of the subschema that holds the keyword.
    pub pointer: String,
    pub keyword: String,
    pub bait: Result<Bait, NoBait>,
    /// Near misses, which a decoder that keeps `bait` out may let through.
    pub subtle: Vec<Bait>,
    /// Awkward valid values. Each differs from a plain one at the bait's place.
    pub allows: Vec<Variation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum NoBait {
    #[error("no value that the schema allows was found; give an example")]
    NoInstance,
    #[error("no valid value that reaches it was found; give an example that does")]
    Unreached,
    #[error("no value that breaks it alone was found; other constraints may imply it")]
    NotAlone,
    #[error("a value that breaks it would be over {MOST_BAIT_BYTES} bytes long")]
    TooLong,
    #[error(
        "the schema's limit of {MOST_STEPS} search steps was reached; audit its parts one at a time"
    )]
    OutOfSteps,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the schema has more than {0} constraints")]
pub struct TooMany(pub usize);

impl Constraint {
    pub fn with_subtle_bait(&self, index: usize) -> Self {
        Self {
            bait: self.subtle.get(index).cloned().ok_or(NoBait::NotAlone),
            ..self.clone()
        }
    }

    pub fn keyword_pointer(&self) -> String {
        json::pointer(&self.pointer, &self.keyword)
    }
}

/// Every constraint that a value can meet, outermost first. Baits stay close to `example`, which
/// must be valid.
pub fn constraints(
    schema: &Schema,
    example: Option<&Value>,
    most: usize,
) -> Result<Vec<Constraint>, TooMany> {
    constraints_by_width(schema, example, most, wide::LEAST_PROPERTIES)
}

/// An object counts as wide from `least_properties` on.
fn constraints_by_width(
    schema: &Schema,
    example: Option<&Value>,
    most: usize,
    least_properties: usize,
) -> Result<Vec<Constraint>, TooMany> {
    let root = rooted(schema.value());
    let builder = Builder::new(&root);
    let mut listed = Vec::new();
    for site in sites::Sites::new(&root, &builder) {
        for keyword in keywords::constraining(site.keywords, site.is_branch(), &builder) {
            listed.push((site.clone(), keyword));
        }
        if listed.len() > most {
            return Err(TooMany(most));
        }
    }
    let deriver = derive::Deriver::new(schema, &builder, example);
    let mut wide = wide::WideObjects::new(&builder, &deriver, least_properties);
    let constraint = |(site, keyword): (sites::Site, &str)| {
        (wide.constraint(&site, keyword)).unwrap_or_else(|| deriver.constraint(&site, keyword))
    };
    Ok(listed.into_iter().map(constraint).collect())
}
