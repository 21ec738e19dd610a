//! Finds input files, detects their kinds, and writes output atomically.
//!
//! ```
//! # let dir = tempfile::tempdir()?;
//! # std::env::set_current_dir(&dir)?;
//! std::fs::write("b.csv", "")?;
//! std::fs::write("a.csv", "")?;
//! let found = feedline::files::matching(["*.csv", "b.*"])?;
//! assert_eq!(found, ["a.csv", "b.csv"].map(std::path::PathBuf::from));
//! # Ok::<(), feedline::Error>(())
//! ```
//!
//! # How a command replaces the files of a folder
//!
//! 1. The command locks the folder. A second writer is refused, except on a file system that has no locks.
//! 2. It writes and syncs every draft. A failure or a kill up to here leaves the old set.
//! 3. It creates a marker, `build.incomplete` or `batch.incomplete`.
//! 4. It removes the files of earlier runs, whatever their number of shards, and then renames the drafts.
//! 5. It removes the marker.
//!
//! Ctrl-C does not interrupt steps 3 to 5. If the process is killed during them, the marker stays, with some files of
//! either the old set or the new, until the command is run again. Old and new files can be mixed only where outputs are
//! symbolic links.

mod folder;
mod pinned;
mod product;
pub(crate) mod set;

pub(crate) use folder::Folder;
pub(crate) use pinned::{Pinned, matching_whole_builds};
pub use product::Product;
pub(crate) use set::Set;

pub use crate::disk::{discard_drafts_then, matching, within, write_whole};
pub use crate::format::kind::FileKind;
