//! The quantities of specs and config, which are read as flags are.

use std::time::Duration;

use schemaprobe_core::source::units::{
    UnitError, parse_count, parse_duration, parse_percent, parse_usd,
};

/// Declares a value in a file that one of the parsers of units reads.
macro_rules! quantity {
    ($name:ident($inner:ty) = $parse:ident, $expected:literal) => {
        #[derive(Clone, Copy, Debug)]
        pub struct $name(pub $inner);

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
                reader
                    .deserialize_string(Quantity($expected, $parse))
                    .map(Self)
            }
        }
    };
}

quantity!(Percent(f64) = parse_percent, "a percentage");
quantity!(Time(Duration) = parse_duration, "a length of time");
quantity!(Count(u64) = parse_count, "a whole number");
quantity!(SmallCount(u32) = parse_count, "a whole number");
quantity!(Usd(f64) = parse_usd, "an amount in dollars");

struct Quantity<T>(&'static str, fn(&str) -> Result<T, UnitError>);

impl<T> serde::de::Visitor<'_> for Quantity<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.0)
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        self.1(text).map_err(E::custom)
    }
}
