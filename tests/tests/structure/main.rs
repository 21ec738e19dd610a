//! Specs, nested values and their encodings.

mod plain;
