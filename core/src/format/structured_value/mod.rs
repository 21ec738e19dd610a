//! StructuredValue: a nest of specs.
