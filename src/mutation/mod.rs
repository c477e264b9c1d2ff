//! Changed forms of a schema and of its values, which measurements send: baits, controls, and
//! smaller schemas.

pub mod bait;
pub mod control;
pub mod edit;
pub mod variants;
