//! Specs of nested values, and elements: all of [`feedline_alloc::structure`].
//!
//! ```
//! use feedline::structure::{checked, spec};
//!
//! let mut frames = checked(spec!(i16[3]), [[1i16, 2]]);
//! let error = feedline::Error::from(frames.next().unwrap().unwrap_err());
//! assert_eq!(error.to_string(), "dimension 0: expected size 3, found 2");
//! ```

pub use feedline_alloc::structure::*;
