//! Dense, sparse and ragged views.
