//! Tests that span the folder, or are too long for the file that they test.

mod metrics;
