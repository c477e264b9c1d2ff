//! Checks JSON schemas against what a language-model endpoint accepts and enforces.

pub mod check;
pub mod fix;
pub mod profile;
pub mod request;
pub mod restore;
pub mod schema;
pub mod source;

#[cfg(test)]
#[path = "../../../tests/shared/property.rs"]
mod property;
#[cfg(test)]
use property::check_property;

#[cfg(test)]
#[path = "../../../tests/shared/big_stack.rs"]
mod big_stack;
#[cfg(test)]
use big_stack::on_big_stack;
