//! The V2 checkpoint bundle.
