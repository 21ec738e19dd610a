//! Specs of nested values, and elements: a spec with a flat list of tensors.
//!
//! ```
//! use feedline_core::structure::{Aligned, Element, ElementView, Encoded, Spec, spec};
//! use feedline_core::tensor::{Dense, Ragged};
//!
//! const SPEC: Spec = spec!(dict { label: u8[], words: ragged(i16[?, ?]) });
//!
//! let words = Ragged::from_splits(&[1i16, 2, 3], &[0i64, 2, 3])?;
//! let components = [Dense::scalar(&7u8).into(), words.into()];
//! let element = ElementView::new(SPEC, &components)?;
//!
//! let mut buffer = Aligned::<64>::new();
//! let decoded = Encoded::new(SPEC, element.encode(&mut buffer)?)?;
//! assert_eq!(decoded.field("words").unwrap().to_string(), "[[1, 2], [3]]");
//!
//! let error = ElementView::new(SPEC, &[components[0]; 2]).unwrap_err();
//! assert_eq!(error.to_string(), "words: expected ragged int16 [?,?], found dense");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build;
mod checked;
mod element;
mod encoding;
mod error;
mod kind;
mod packed;
mod path;
mod plain;
mod relations;
mod spec;
mod tensor_spec;
mod transform;

#[doc(hidden)]
#[path = "macros.rs"]
pub mod __macros;

#[doc(inline)]
pub use crate::{__plain as plain, __spec as spec};
pub use build::StoredSpec;
pub use checked::{Scan, checked, checked_fn};
pub use element::{Element, ElementView};
pub use encoding::{Aligned, Encoded};
pub use error::{Cause, StructureError, Summary};
pub use kind::{ArraySpec, Kind};
pub use plain::Plain;
pub use spec::{MAX_DEPTH, Spec};
pub use tensor_spec::{Layout, TensorSpec, Width};
