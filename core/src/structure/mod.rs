//! Type specs and nested values.
