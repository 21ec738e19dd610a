//! [`feedline_core::sequence`] on the heap, and a saver for named tensors.
//!
//! For plain Rust types, give a [`StateSaver`] a [`Heap`](crate::buffer::Heap) of
//! slots. For dense and sparse tensors that a spec describes, use an [`ElementSaver`]:
//!
//! ```
//! use feedline_alloc::sequence::{ElementSaver, ElementSequence, Settings};
//! use feedline_alloc::structure::{Element, ElementBuf, Spec, spec};
//! use feedline_alloc::tensor::dense;
//!
//! const STEPS: Spec = spec!(dict { ids: i32[?] });
//! let settings = Settings::unroll(2).batch_size(8);
//! let mut saver = ElementSaver::new(settings, STEPS, spec!(none()), &[0.0f32; 3], 100)?;
//! saver.push(ElementSequence::new("a", ElementBuf::new(STEPS, vec![dense![1, 2, 3].into()])?))?;
//! saver.close();
//!
//! for expected in ["[[1, 2]]", "[[3, 0]]"] {
//!     assert!(saver.advance()?);
//!     let batch = saver.current();
//!     assert_eq!(batch.steps()?.field("ids").unwrap().to_string(), expected);
//!     let states = batch.states()?; // A model would change these.
//!     batch.finish(&states)?;
//! }
//! assert!(saver.is_finished());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod element;
mod persist;
#[cfg(feature = "registry")]
mod table;

pub use element::{
    ElementError, ElementRefused, ElementRow, ElementSaver, ElementSegmentBatch, ElementSequence,
};
pub use feedline_core::sequence::*;
#[cfg(feature = "registry")]
pub use table::{SharedTable, open_table};
