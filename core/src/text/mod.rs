//! Strings and lookup.
