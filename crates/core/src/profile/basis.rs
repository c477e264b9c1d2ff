//! Where a figure, a verdict or a rule comes from.

use std::fmt;

use jiff::civil::Date;

#[derive(Clone, Debug, PartialEq)]
pub struct Basis {
    pub target: String,
    pub model: Option<String>,
    pub date: Date,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Documented,
    Measured,
    Simulated,
    /// Measured on this version, and built in.
    Shipped(String),
    /// The schema itself was sent.
    Live,
    /// The finding follows from the schema, on any target.
    Schema,
}

impl Basis {
    /// A shipped measurement is of a version, which does not change.
    pub fn can_go_stale(&self) -> bool {
        matches!(self.origin, Origin::Measured | Origin::Simulated)
    }

    pub fn kind(&self) -> &'static str {
        match self.origin {
            Origin::Documented => "documented",
            Origin::Measured | Origin::Shipped(_) => "measured",
            Origin::Simulated => "simulated",
            Origin::Live => "live",
            Origin::Schema => "schema",
        }
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Self { target, date, .. }, model) = (self, self.model.as_deref().unwrap_or_default());
        match &self.origin {
            Origin::Documented => write!(out, "documented by {target} as of {date}, not measured"),
            Origin::Measured | Origin::Simulated => {
                write!(out, "{} on {target}, model {model}, {date}", self.kind())
            }
            Origin::Shipped(version) => write!(out, "measured on {target} {version}, {date}"),
            Origin::Live => write!(out, "sent to {target}, model {model}, {date}"),
            Origin::Schema => write!(out, "by the rules of JSON Schema"),
        }
    }
}
