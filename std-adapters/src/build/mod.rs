//! From sensor logs to training windows in TFRecord files.
//!
//! The logs are read twice, as streams: once for the statistics and the classes, and
//! once through the core's [`Feed`](crate::feed::Feed), the code that firmware runs.
//!
//! ```
//! # let dir = tempfile::tempdir()?;
//! # std::env::set_current_dir(&dir)?;
//! std::fs::write("log.csv", "x\n1\n2\n3\n4\n5\n")?;
//! std::fs::write("recipe.toml", r#"
//!     input = { files = ["log.csv"], channels = ["x"], rate_hz = 10 }
//!     window = { size = 2, hop = 2 }
//! "#)?;
//! let report = feedline::build::Build::open("recipe.toml")?.write("out")?;
//! assert_eq!((report.lock.train_windows(), report.rows_left_over), (2, 1));
//! # Ok::<(), feedline::Error>(())
//! ```

mod cut;
mod keys;
mod logs;
mod output;
mod report;
mod rows;
mod survey;

pub use report::{Class, Progress, Report};

use std::fmt;
use std::path::{Path, PathBuf};

use crate::recipe::{Contents, Lock, Settings};
use crate::{Error, Result};
use logs::Logs;
use output::Output;
use survey::Survey;

/// Each shard of each split is an open file, and systems allow about a thousand.
const MAX_SHARDS: usize = 256;

/// A recipe that is ready to be built.
pub struct Build<'a> {
    path: PathBuf,
    settings: Settings,
    shards: Option<usize>,
    on_progress: Box<dyn FnMut(Progress) + 'a>,
}

impl<'a> Build<'a> {
    /// Reads and checks the recipe at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let settings = Settings::open(&path)?;
        Ok(Self { path, settings, shards: None, on_progress: Box::new(drop) })
    }

    /// Deals each split's windows in turn to `count` files, from 1 to 256.
    #[must_use]
    pub fn shards(self, count: usize) -> Self {
        Self { shards: Some(count), ..self }
    }

    /// Calls `report` every few thousand rows.
    #[must_use]
    pub fn on_progress(self, report: impl FnMut(Progress) + 'a) -> Self {
        Self { on_progress: Box::new(report), ..self }
    }

    /// Writes the windows, `recipe.lock` and `load.py` into `folder`.
    ///
    /// No file appears until all are whole, so a failure leaves earlier output as it was.
    pub fn write(self, folder: impl AsRef<Path>) -> Result<Report> {
        let path = self.path.clone();
        self.run(folder.as_ref()).map_err(|error| error.in_file(path))
    }

    fn run(mut self, folder: &Path) -> Result<Report> {
        if self.shards.is_some_and(|count| !(1..=MAX_SHARDS).contains(&count)) {
            return Err(Error::config(format!("there can be 1 to {MAX_SHARDS} shards")));
        }
        let logs = Logs::find(&self.settings, self.path.parent().unwrap_or(Path::new("")))?;
        let mut survey = Survey::take(&logs, &mut self.on_progress)?;
        let mut output = Output::create(folder, &logs, self.shards)?;
        let cut = cut::run(&logs, &mut survey, &mut output, &mut self.on_progress)?;

        let Survey { labels, channels, train_rows, tally, warnings } = survey;
        let [train_windows, test_windows] = cut.windows;
        let contents = Contents {
            labels,
            train_rows,
            train_windows,
            test_windows,
            recipe: self.settings.clone(),
            files: tally.files.clone(),
            channels,
            profiles: cut.profiles(),
        };
        let mut report = Report::new(Lock::new(contents, self.shards)?, tally, &cut, warnings)?;
        report.written = output.publish(&report.lock)?;
        Ok(report)
    }
}

impl fmt::Debug for Build<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Build")
            .field("path", &self.path)
            .field("shards", &self.shards)
            .finish_non_exhaustive()
    }
}
