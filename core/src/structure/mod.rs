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
#![doc = include_str!("layout.md")]

mod build;
mod checked;
mod element;
mod encoding;
mod error;
mod kind;
mod legacy;
mod map_rows;
mod packed;
mod parts;
mod path;
mod plain;
mod relations;
mod spec;
pub(crate) mod structured;
mod tensor_array;
mod tensor_spec;
mod transform;
mod writer;

#[doc(hidden)]
#[path = "macros.rs"]
pub mod __macros;

#[doc(inline)]
pub use crate::{__plain as plain, __spec as spec};
pub use build::StoredSpec;
pub use checked::{Scan, checked, checked_fn};
pub use element::{Element, ElementView};
pub use encoding::{Aligned, Encoded};
pub use error::{Cause, KindSummary, StructureError};
pub use kind::{ArraySpec, Kind};
pub use legacy::{Legacy, LegacyClass};
pub use map_rows::{AsTensor, map_rows_into};
pub use parts::for_each_part;
pub use plain::Plain;
pub use spec::{MAX_DEPTH, Spec};
pub use tensor_array::{ArraySlot, TensorArray};
pub(crate) use tensor_spec::smallest;
pub use tensor_spec::{Layout, TensorSpec, Width};
pub(crate) use writer::Writer;
