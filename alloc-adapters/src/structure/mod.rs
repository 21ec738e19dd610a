//! [`feedline_core::structure`], with specs and values that own their data.

mod element;
mod spec;

pub use element::ElementBuf;
pub use feedline_core::structure::*;
pub use spec::SpecBuf;
