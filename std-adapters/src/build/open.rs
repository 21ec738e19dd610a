//! Stacks the readers for one log (gaps, resampling, joins, labels), to give the frames that the
//! device's sensors would.

use std::path::Path;
use std::sync::Arc;

use super::annotations::Annotations;
use super::given::Given;
use super::join::Grid;
use super::logs::{Log, Logs};
use crate::files::FileKind;
use crate::iter::Dataset;
use crate::log::{self, Keys, Request, Rows, WithGaps};
use crate::queue::threads::catching;
use crate::recipe::{AlignmentFacts, Input, Settings, Split};
use crate::{Error, Result};

/// A task of several logs has at most this many bytes.
const TASK_BYTES: u64 = 512 << 10;

/// The most files in the tasks that are running. Counting finished tasks that are not yet read,
/// about three times as many are open.
const FILES_AT_ONCE: usize = 8;

/// Opens any log of a build, on any thread.
pub(super) struct Opener {
    input: Input,
    /// What to read: `[0]` includes the `by` column, and `[1]`, for a log held out whole, does not.
    requests: [Arc<Request>; 2],
    grid: Option<Grid>,
    pub annotations: Option<Annotations>,
    /// The names of a frame's columns: the channels, and the targets that are not in paths.
    pub columns: Vec<String>,
    /// Whether to give rows just as the files have them, whatever their times.
    is_as_written: bool,
    given: Arc<Given>,
}

impl Opener {
    pub fn new(logs: &Logs<'_>) -> Result<Self> {
        let Settings { input, split, .. } = logs.settings;
        let is_field = |name: &String| logs.files.iter().any(|log| log.fields.contains_key(name));
        let column = |name: Option<&String>| name.filter(|name| !is_field(name)).cloned();

        let targets = input.targets().iter().filter_map(|name| column(Some(name)));
        let wanted: Vec<_> = input.channels.iter().cloned().chain(targets).collect();
        let joined = input.join.iter().flat_map(|join| join.channels.keys());
        let own = wanted.iter().filter(|&name| !joined.clone().any(|other| other == name));
        let side_by_side: Vec<_> = own.clone().chain(joined.clone()).collect();
        let order = wanted.iter().filter_map(|name| side_by_side.iter().position(|&n| n == name));
        let order = order.collect();

        let keys = Keys {
            recording: column(input.recording.as_ref()),
            subject: column(split.as_ref().and_then(|split| split.by.as_ref())),
            label: column(input.label.as_ref()),
        };
        let dealt = Request { channels: own.cloned().collect(), keys, ..input.request()? };
        let held_out =
            Request { keys: Keys { subject: None, ..dealt.keys.clone() }, ..dealt.clone() };
        Ok(Self {
            input: input.clone(),
            grid: Grid::new(logs, &dealt, order)?,
            requests: [dealt, held_out].map(Arc::new),
            annotations: Annotations::read(logs)?,
            columns: wanted,
            is_as_written: logs.are_as_written,
            given: logs.given.clone(),
        })
    }

    /// How a device joins its sensors, if the recipe has a join and a rate.
    pub fn alignment(&self) -> Option<AlignmentFacts> {
        self.input.rate_hz.and(self.grid.as_ref())?.facts()
    }

    /// The rows of each of `logs`, in order. Threads open them ahead, since opening parses the
    /// first block, which for most logs is the whole file.
    pub fn open_all(
        self: &Arc<Self>,
        logs: &[Log],
    ) -> Result<impl Iterator<Item = Result<Box<dyn Rows>>> + use<>> {
        // WAV is quicker to read than to store, so the thread that stores it keeps a core.
        let is_sound = logs.iter().all(|log| log::sound_by_name(&log.path) == Some(FileKind::Wav));
        let cores = (log::threads() - usize::from(is_sound)).max(1);
        let (opener, threads) = (self.clone(), cores.min(logs.len()));
        // Waking a thread takes as long as reading a small log, so a task has several.
        let largest = logs.iter().map(|log| log.bytes).fold(1, u64::max);
        let most_logs = FILES_AT_ONCE / (cores * (1 + self.input.join.len()));
        let per_task = most_logs.min((TASK_BYTES / largest) as usize).max(1);
        let numbered: Vec<_> = logs.iter().cloned().enumerate().collect();
        let tasks: Vec<_> = numbered.chunks(per_task).map(<[_]>::to_vec).collect();
        let open = move |task: Vec<(usize, Log)>| {
            let open = |(index, log): &(usize, Log)| catching(|| opener.open(*index, log))?;
            Ok(task.iter().map(open).collect::<Vec<_>>())
        };
        let opened = tasks.into_iter().map(Ok).parallel_map(threads, open)?;
        Ok(opened.flat_map(|task| task.unwrap_or_else(|error| vec![Err(error)])))
    }

    /// The rows of the build's log number `index`: each frame's channels, and then its targets.
    pub fn open(&self, index: usize, log: &Log) -> Result<Box<dyn Rows>> {
        let request = &self.requests[usize::from(log.split != Split::Train)];
        let rows: Box<dyn Rows> = match &self.grid {
            _ if self.is_as_written => self.given.open(&log.path, request)?,
            Some(grid) => Box::new(grid.open(log, request)?),
            None => Box::new(self.at_own_rate(&log.path, request)?),
        };
        Ok(match &self.annotations {
            Some(annotations) => annotations.label(index, log, rows),
            None => rows,
        })
    }

    fn at_own_rate(&self, path: &Path, request: &Arc<Request>) -> Result<WithGaps> {
        let rows = self.given.open(path, request)?;
        if let Some(stated) = rows.stated_rate_hz() {
            let rate_hz = self.input.rate_for(&format!("a log of {stated} Hz beside others"))?;
            if (stated / rate_hz - 1.0).abs() > 0.01 {
                let cause = format!(
                    "it is sampled at {stated} Hz, but the recipe's `rate_hz` is {rate_hz}"
                );
                let remedy = "correct that, or set `resample = \"linear\"` under [input]";
                return Err(Error::data(cause).in_file(path).with_remedy(remedy));
            }
        }
        Ok(WithGaps::new(rows, path, request.clock.clone()))
    }
}
