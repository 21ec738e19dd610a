//! Stacks the readers for one log (gaps, resampling, joins, labels), to give the frames that the
//! device's sensors would.

use std::path::Path;
use std::sync::Arc;

use super::annotations::Annotations;
use super::join::{Joined, Stream};
use super::logs::{Log, Logs};
use super::lowpass::LowPassed;
use crate::iter::Dataset;
use crate::log::rhythm::Rhythm;
use crate::log::time::Clock;
use crate::log::{self, Keys, Request, Rows, WithGaps};
use crate::queue::threads::catching;
use crate::recipe::PathPattern;
use crate::recipe::{Input, Settings, Split};
use crate::{Error, Result};

/// How many timestamps a resampled stream's own rate is measured by.
const TIMES_MEASURED: usize = 4096;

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
    joins: Vec<Arc<Request>>,
    /// For each channel and then each target, its index in the streams' concatenated readings.
    order: Vec<usize>,
    pub annotations: Option<Annotations>,
}

impl Opener {
    pub fn new(logs: &Logs<'_>) -> Result<Self> {
        let Settings { input, split, .. } = logs.settings;
        let pattern = input.path_pattern.as_deref().map(PathPattern::new).transpose()?;
        let fields = pattern.map(|pattern| pattern.names).unwrap_or_default();
        let column = |name: Option<&String>| name.filter(|name| !fields.contains(name)).cloned();

        let targets = input.targets().iter().filter_map(|name| column(Some(name)));
        let wanted: Vec<_> = input.channels.iter().cloned().chain(targets).collect();
        let joined = input.join.iter().flat_map(|join| join.channels.keys());
        let own = wanted.iter().filter(|&name| !joined.clone().any(|other| other == name));
        let side_by_side: Vec<_> = own.clone().chain(joined.clone()).collect();
        let order = wanted.iter().filter_map(|name| side_by_side.iter().position(|&n| n == name));

        let keys = Keys {
            recording: column(input.recording.as_ref()),
            subject: column(split.as_ref().and_then(|split| split.by.as_ref())),
            label: column(input.label.as_ref()),
        };
        let dealt = Request { channels: own.cloned().collect(), keys, ..input.request()? };
        let held_out =
            Request { keys: Keys { subject: None, ..dealt.keys.clone() }, ..dealt.clone() };
        let joins = input.join.iter().map(|join| join.as_input(input).request().map(Arc::new));
        Ok(Self {
            input: input.clone(),
            requests: [dealt, held_out].map(Arc::new),
            joins: joins.collect::<Result<_>>()?,
            order: order.collect(),
            annotations: Annotations::read(logs)?,
        })
    }

    /// The rows of each of `logs`, in order. Threads open them ahead, since opening parses the
    /// first block, which for most logs is the whole file.
    pub fn open_all(
        self: &Arc<Self>,
        logs: &[Log],
    ) -> Result<impl Iterator<Item = Result<Box<dyn Rows>>> + use<>> {
        // Sound is quicker to read than to store, so the thread that stores it keeps a core.
        let is_sound = logs.iter().all(|log| log::is_named_wav(&log.path));
        let cores = (log::threads() - usize::from(is_sound)).max(1);
        let (opener, threads) = (self.clone(), cores.min(logs.len()));
        // Waking a thread takes as long as reading a small log, so a task has several.
        let largest = logs.iter().map(|log| log.bytes).fold(1, u64::max);
        let most_logs = FILES_AT_ONCE / (cores * (1 + self.joins.len()));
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
        let rows: Box<dyn Rows> = match self.input.resample() {
            None => Box::new(self.at_own_rate(&log.path, request)?),
            Some(method) => {
                let mut streams = vec![self.stream(&log.path, request, self.input.jitter)?];
                for ((path, request), join) in
                    log.partners.iter().zip(&self.joins).zip(&self.input.join)
                {
                    streams.push(self.stream(path, request, join.jitter.or(self.input.jitter))?);
                }
                Box::new(Joined::new(streams, self.order.clone(), self.input.rate_hz, method))
            }
        };
        Ok(match &self.annotations {
            Some(annotations) => annotations.label(index, rows),
            None => rows,
        })
    }

    fn at_own_rate(&self, path: &Path, request: &Arc<Request>) -> Result<WithGaps> {
        let (rows, rate_hz) = (log::open(path, request)?, self.input.rate_hz);
        if let Some(stated) = rows.stated_rate_hz().filter(|hz| (hz / rate_hz - 1.0).abs() > 0.01) {
            let cause =
                format!("it is sampled at {stated} Hz, but the recipe's `rate_hz` is {rate_hz}");
            let remedy = "correct that, or set `resample = \"linear\"` under [input]";
            return Err(Error::data(cause).in_file(path).with_remedy(remedy));
        }
        Ok(WithGaps::new(rows, path, request.clock.clone()))
    }

    /// Opens a log for resampling. Gaps are detected at the log's own rate, not the grid's.
    fn stream(&self, path: &Path, request: &Arc<Request>, jitter: Option<f64>) -> Result<Stream> {
        let mut rows = log::open(path, request)?;
        let rate_hz = match rows.stated_rate_hz() {
            Some(stated) => stated,
            None => {
                let measured = measure(rows.as_mut()).map_err(|error| error.in_file(path))?;
                rows = log::open(path, request)?;
                measured.unwrap_or(self.input.rate_hz)
            }
        };
        let mut aliases = rate_hz > 1.1 * self.input.rate_hz;
        if aliases && rows.is_audio() {
            let filtered = LowPassed::new(rows, rate_hz / self.input.rate_hz);
            (rows, aliases) = (Box::new(filtered.map_err(|error| error.in_file(path))?), false);
        }
        let clock = Clock::new(rate_hz, jitter.unwrap_or(Clock::JITTER_WHEN_RESAMPLED));
        Ok(Stream::new(Box::new(WithGaps::new(rows, path, clock)), path, rate_hz, aliases))
    }
}

/// The rate that the first timestamps of `rows` show, if there are enough.
fn measure(rows: &mut dyn Rows) -> Result<Option<f64>> {
    let mut times = Vec::new();
    while times.len() < TIMES_MEASURED && rows.advance()? {
        let run = rows.current();
        if run.times.is_empty() {
            let error =
                Error::config("`resample` needs the time of each row, and this log has none");
            return Err(error.with_remedy("name its column with `time` under [input]"));
        }
        times.extend(run.times.iter().take(TIMES_MEASURED - times.len()));
    }
    Ok(Rhythm::of(&times).map(|rhythm| rhythm.rate_hz()))
}
