//! Example and SequenceExample: named lists of values.
