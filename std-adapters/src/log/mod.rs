//! Sensor logs as people save them: what one holds, and a picture of it.
//!
//! A log is a table of text, a serial terminal's lines, JSON Lines, Parquet, sound, a sample from
//! Edge Impulse, a device's capture, or a [`MemoryLog`]. Each is read as one stream of timed rows.
//!
//! ```
//! # let dir = tempfile::tempdir()?;
//! # let path = dir.path().join("walk.csv");
//! std::fs::write(&path, "Exported from my phone\n\nTime (s);x\n0,00;9,81\n0,02;-1,5\n")?;
//! let summary = feedline::log::LogSummary::of(&path)?;
//! assert_eq!((summary.rows, summary.rate_hz), (2, Some(50.0)));
//! assert_eq!(summary.columns[1].range, Some([-1.5, 9.81]));
//! # Ok::<(), feedline::Error>(())
//! ```

pub(crate) mod capture;
mod classes;
mod clock;
mod counter;
mod formats;
mod gaps;
pub(crate) mod guess;
mod memory;
mod number;
mod overview;
mod pacing;
pub(crate) mod plot;
pub(crate) mod rhythm;
mod rows;
mod selection;
mod source;
mod source_rows;
mod summary;
mod table;
pub(crate) mod time;
mod time_checks;
mod uses;
mod woven;

pub(crate) use classes::Classes;
pub(crate) use clock::Clock;
pub(crate) use formats::{open, rows_of, sound_by_name, stated};
pub(crate) use gaps::WithGaps;
pub(crate) use memory::Columns;
pub use memory::MemoryLog;
pub(crate) use number::Decimal;
pub(crate) use overview::Overview;
pub(crate) use pacing::MOST_OUT_OF_ORDER;
pub(crate) use rows::{Account, Break, HeldRun, Key, Keys, Request, Rows, Run};
pub(crate) use source::Schema;
pub use summary::{ColumnSummary, LogSummary, Role};
pub(crate) use table::{Body, Form, Format, List};

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;
use std::thread;

use flate2::bufread::MultiGzDecoder;

/// The bytes of the file at `path`, gzipped or not. A short one is read whole at once, on the
/// thread that opens it.
fn unzipped(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
    Ok(match file.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        true => Box::new(MultiGzDecoder::new(file)),
        false => Box::new(file),
    })
}

/// How many threads parse logs. Beyond 8, the single consumer is the bottleneck.
pub(crate) fn threads() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    CORES.min(8)
}
