//! Bytes in and out: what every format is built from.
//!
//! Encoders write to a [`Sink`], and [`measure`] gives their exact size from the
//! same code. Decoders read from a [`Cursor`], whose errors carry the offset.
//!
//! ```
//! use feedline_core::buffer::List;
//! use feedline_core::wire::{Cursor, Sink, measure};
//!
//! assert_eq!(measure(|sink| sink.write_varint(300)), 2);
//!
//! let mut bytes = List::new([0; 2]);
//! bytes.write_varint(300)?;
//! assert_eq!(*bytes, [0xac, 0x02]);
//! assert_eq!(Cursor::new(&bytes).varint()?, 300);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![doc = include_str!("snapshots.md")]

pub(crate) mod checksum;
mod cursor;
#[doc(hidden)]
pub mod proto;
mod sink;
mod snapshot;

pub use checksum::{Checksum, Portable};
pub(crate) use checksum::{Checksummed, mask};
pub use cursor::{Cursor, Fault, Malformed};
pub(crate) use sink::varint_len;
pub use sink::{Counter, Sink, measure};
pub use snapshot::{RestoreError, Snapshot};
