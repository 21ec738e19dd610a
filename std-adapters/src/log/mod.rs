//! Sensor logs as people save them: what one holds, and a picture of it.
//!
//! A log is a table of text, plain or gzipped. Its separator, decimal mark and header
//! are worked out from its first lines, and it is read as a stream.
//!
//! ```
//! # let dir = tempfile::tempdir()?;
//! # let path = dir.path().join("walk.csv");
//! std::fs::write(&path, "Exported from my phone\n\nTime (s);x\n0,00;9,81\n0,02;-1,5\n")?;
//! let summary = feedline::log::Summary::of(&path)?;
//! assert_eq!((summary.rows, summary.rate_hz), (2, Some(50.0)));
//! assert_eq!(summary.columns[1].range, Some([-1.5, 9.81]));
//! # Ok::<(), feedline::Error>(())
//! ```

pub(crate) mod capture;
mod layout;
mod lines;
pub(crate) mod names;
mod number;
mod plot;
mod records;
mod roles;
mod summary;
mod table;
pub(crate) mod time;

pub(crate) use layout::Hints;
pub(crate) use number::Decimal;
pub use roles::Role;
pub use summary::{Column, Summary};
pub(crate) use table::{Line, Table};
