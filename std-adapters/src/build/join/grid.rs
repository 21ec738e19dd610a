//! Opens the logs of a recording, and decides how each is brought to the recipe's rate.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use feedline_core::internal::align::Between;

use super::aligned::Aligned;
use super::design::{Design, MOST_UNFILTERED, Pace};
use super::joined::Joined;
use super::kernel::Kernels;
use super::stream::{Method, Source};
use crate::build::given::Given;
use crate::build::logs::{Log, Logs};
use crate::log::rhythm::{Rhythm, longest_wait};
use crate::log::time::SECOND;
use crate::log::{Clock, Keys, Request, Rows, WithGaps};
use crate::recipe::{AlignmentFacts, Resample, SensorFacts};
use crate::{Error, Finding, FindingKind, Result};

/// How many timestamps a resampled stream's own rate is measured by.
const TIMES_MEASURED: usize = 4096;

/// The most logs by which a joined sensor's usual pace is measured.
const LOGS_MEASURED: usize = 9;

/// A wrong unit of time changes a rate 1,000 times, so a log this far from the grid likely has one.
const SUSPECT_RATIO: f64 = 400.0;

/// A larger ratio is surely a mistake, and would fill the disk or the memory.
const MAX_RATIO: f64 = 10_000.0;

/// What logs are resampled to.
pub(in crate::build) struct Grid {
    method: Resample,
    rate_hz: f64,
    /// Whether a log that states no rate is taken to have the grid's.
    is_by_row: bool,
    /// That of `[input]`, and then those of its joins.
    sensors: Vec<Sensor>,
    /// For each channel and then each target, its index in the streams' concatenated readings.
    order: Vec<usize>,
    counts_per_unit: Option<Vec<f32>>,
    allowed: Vec<String>,
    kernels: Kernels,
    given: Arc<Given>,
}

struct Sensor {
    name: String,
    request: Arc<Request>,
    jitter: f64,
    /// The places of its channels in a frame, rising, and its column for each.
    places: Vec<usize>,
    columns: Vec<usize>,
    /// A device has one alignment, so all logs that are like this are joined by the same.
    usual: Option<Pace>,
}

/// A log that has been measured, and is ready to be read.
struct Opened {
    rows: Box<dyn Rows>,
    pace: Pace,
    is_by_row: bool,
    trials: VecDeque<Keys<String>>,
}

impl Grid {
    /// `None` if the logs are not resampled. `main` reads the columns of `[input]` itself.
    pub fn new(logs: &Logs<'_>, main: &Request, order: Vec<usize>) -> Result<Option<Self>> {
        let (settings, input) = (logs.settings, &logs.settings.input);
        let Some(method) = input.resample().filter(|_| !logs.are_as_written) else {
            return Ok(None);
        };
        let mut requests = vec![(Request { keys: Keys::NONE, ..main.clone() }, input.jitter)];
        for join in &input.join {
            requests.push((join.as_input(input).request()?, join.jitter.or(input.jitter)));
        }
        let (channels, mut first) = (&order[..input.channels.len()], 0);
        let sensor = |((request, jitter), name): ((Request, Option<f64>), String)| {
            let own = first..first + request.channels.len();
            first = own.end;
            let places = channels.iter().enumerate().filter(|(_, index)| own.contains(index));
            let (places, columns) = places.map(|(place, index)| (place, index - own.start)).unzip();
            let jitter = jitter.unwrap_or(Clock::JITTER_WHEN_RESAMPLED);
            Sensor { name, request: Arc::new(request), jitter, places, columns, usual: None }
        };
        let mut grid = Self {
            method,
            // Only a join by row may have no rate, and any will then do.
            rate_hz: input.rate_hz.unwrap_or(1.0),
            is_by_row: input.joins_by_row(),
            sensors: requests.into_iter().zip(input.sensor_names()).map(sensor).collect(),
            counts_per_unit: (0..channels.len()).map(|at| settings.counts_per_unit(at)).collect(),
            order,
            allowed: settings.allow.clone(),
            kernels: Kernels::default(),
            given: logs.given.clone(),
        };
        if grid.is_join() {
            (0..grid.sensors.len()).for_each(|index| grid.learn_pace(index, &logs.files));
        }
        Ok(Some(grid))
    }

    fn is_join(&self) -> bool {
        self.sensors.len() > 1
    }

    /// A log that cannot be read is passed over here, and stops the build when its turn comes.
    fn learn_pace(&mut self, index: usize, logs: &[Log]) {
        let sensor = &self.sensors[index];
        let sample = logs.iter().step_by(logs.len().div_ceil(LOGS_MEASURED).max(1));
        let pace = |log| self.measure(path_of(log, index), &sensor.request, sensor.jitter).ok();
        let paces = sample.filter_map(pace).map(|opened| self.pace_in_join(&opened, sensor));
        self.sensors[index].usual = Pace::usual(paces.collect());
    }

    /// A device's microphone runs at the grid's rate, so sound is brought to that before a join.
    fn pace_in_join(&self, opened: &Opened, sensor: &Sensor) -> Pace {
        match opened.rows.sound_bits() {
            Some(_) => self.steady_pace(self.rate_hz, sensor.jitter),
            None => opened.pace,
        }
    }

    /// That of a log with no timestamps.
    fn steady_pace(&self, rate_hz: f64, jitter: f64) -> Pace {
        let patience = (1.0 + jitter.max(Clock::JITTER)) * SECOND / rate_hz;
        Pace { rate_hz, has_packets: false, patience, is_on_grid: rate_hz == self.rate_hz }
    }

    fn between(&self) -> Between {
        if self.method == Resample::Hold { Between::Hold } else { Between::Linear }
    }

    /// How a device joins its sensors, if the recipe has a join.
    pub fn facts(&self) -> Option<AlignmentFacts> {
        let on_device = || self.sensors.iter().filter(|sensor| !sensor.places.is_empty());
        let paces = on_device().map(|sensor| Some((sensor.usual?, sensor.places.clone())));
        let paces: Vec<_> = paces.collect::<Option<_>>()?;
        let Design { tick_ns, words } = Design::new(self.rate_hz, self.between(), &paces);
        let sensors = on_device().zip(paces).map(|(sensor, (pace, _))| SensorFacts {
            name: sensor.name.clone(),
            rate_hz: pace.rate_hz,
        });
        Some(AlignmentFacts::new(tick_ns, sensors.collect(), words))
    }

    /// The frames of `log` and its partners. `main` says what to read of the log itself.
    pub fn open(&self, log: &Log, main: &Arc<Request>) -> Result<Joined> {
        let (mut sources, mut paces, mut rates_hz) = (Vec::new(), Vec::new(), Vec::new());
        for (index, sensor) in self.sensors.iter().enumerate() {
            let (path, keys) = (path_of(log, index), Keys { label: None, ..main.keys.clone() });
            let joined =
                || Request { keys, are_groups_optional: true, ..(*sensor.request).clone() };
            let request = if index == 0 { main.clone() } else { Arc::new(joined()) };
            let opened = self.measure(path, &request, sensor.jitter)?;
            let pace = self.pace_in_join(&opened, sensor);
            let usual = sensor.usual.filter(|usual| usual.is_like(&pace));
            paces.push((usual.unwrap_or(pace), sensor.places.clone()));
            rates_hz.push(opened.pace.rate_hz);
            sources.push(self.source(opened, path, sensor)?);
        }
        // A joined log with a wrong unit shows by not overlapping, so one near the grid is enough.
        let finding = rates_hz.iter().all(|&hz| self.ratio(hz) > SUSPECT_RATIO).then(|| {
            let (own_hz, rate_hz) = (rates_hz[0], self.rate_hz);
            let cause = format!("its rate is {own_hz:.3} Hz, far from the recipe's {rate_hz}");
            FindingKind::Rate.found(cause).in_file(&log.path).with_remedy("check `time_unit`")
        });
        // Judged at once, since resampling by such a ratio could take hours.
        let findings = Finding::judge(finding.into_iter().collect(), &self.allowed)?;
        let aligned = self.is_join().then(|| {
            let design = Design::new(self.rate_hz, self.between(), &paces);
            let columns: Vec<_> = self.sensors.iter().map(|of| of.columns.clone()).collect();
            Aligned::new(&design, &columns, self.counts_per_unit.clone())
        });
        Joined::new(sources, aligned.transpose()?, self.order.clone(), self.rate_hz, findings)
    }

    /// How many times faster or slower `rate_hz` is.
    fn ratio(&self, rate_hz: f64) -> f64 {
        (rate_hz / self.rate_hz).max(self.rate_hz / rate_hz)
    }

    fn measure(&self, path: &Path, request: &Arc<Request>, jitter: f64) -> Result<Opened> {
        let (mut rows, mut times, mut trials) =
            (self.given.open(path, request)?, Vec::new(), VecDeque::new());
        let is_by_row = self.is_by_row && rows.stated_rate_hz().is_none();
        if rows.stated_rate_hz().is_none() {
            let looked = look_through(rows.as_mut(), request.are_groups_optional, is_by_row);
            (times, trials) = looked.map_err(|error| error.in_file(path))?;
            rows = self.given.open(path, request)?;
        }
        let pace = match Rhythm::of(&times) {
            Some(rhythm @ Rhythm { has_packets, .. }) => {
                let rate_hz = rhythm.rate_hz();
                let patience = longest_wait(&times, &Clock::new(Some(rate_hz), jitter));
                Pace { rate_hz, has_packets, patience, is_on_grid: false }
            }
            None => self.steady_pace(rows.stated_rate_hz().unwrap_or(self.rate_hz), jitter),
        };
        if self.ratio(pace.rate_hz) > MAX_RATIO {
            let rate_hz = pace.rate_hz;
            let cause =
                format!("its rate is {rate_hz:.3e} Hz, over {MAX_RATIO} times off `rate_hz`");
            return Err(Error::data(cause).in_file(path).with_remedy("check that and `time_unit`"));
        }
        Ok(Opened { rows, pace, is_by_row, trials })
    }

    /// Gaps are detected at the log's own rate, not the grid's.
    fn source(&self, opened: Opened, path: &Path, sensor: &Sensor) -> Result<Source> {
        let Opened { rows, pace: Pace { rate_hz, has_packets, .. }, is_by_row, trials } = opened;
        let (ratio, is_sound) = (rate_hz / self.rate_hz, rows.sound_bits().is_some());
        // The rate may wander, but not until every row is a gap, or well past what was filtered for.
        let tolerated = [1.0 / (1.0 + sensor.jitter), 1.5 / ratio.min(1.0)];
        let clock = Clock::new(Some(rate_hz), sensor.jitter);
        let rows = Box::new(WithGaps::new(rows, path, clock).tolerating(tolerated));

        let width = sensor.request.channels.len();
        // A target is no waveform, and a filter would make its steps ring.
        let methods = |of_channel: &dyn Fn(usize) -> Method| {
            let method = |column| match sensor.columns.iter().position(|&own| own == column) {
                Some(at) => of_channel(sensor.places[at]),
                None => Method::Plain(self.method),
            };
            (0..width).map(method).collect()
        };
        let alone = |_| match ratio {
            1.0 if is_sound => Method::Nearest,
            _ if is_sound || ratio > MOST_UNFILTERED => {
                Method::BandLimited(self.kernels.for_ratio(ratio))
            }
            _ => Method::Plain(self.method),
        };
        let (path, aligned) = (path.to_owned(), methods(&Method::Aligned));
        if self.is_join() && !(is_sound && ratio != 1.0) {
            let methods = aligned;
            return Ok(Source {
                rows,
                path,
                rate_hz,
                has_packets: false,
                is_by_row,
                methods,
                trials,
            });
        }
        let (methods, own_path) = (methods(&alone), path.clone());
        let source =
            Source { rows, path: own_path, rate_hz, has_packets, is_by_row, methods, trials };
        if !self.is_join() {
            return Ok(source);
        }
        let rate_hz = self.rate_hz;
        let rows =
            Box::new(Joined::new(vec![source], None, (0..width).collect(), rate_hz, Vec::new())?);
        let (methods, trials) = (aligned, VecDeque::new());
        Ok(Source { rows, path, rate_hz, has_packets: false, is_by_row, methods, trials })
    }
}

/// The file of sensor `index`.
fn path_of(log: &Log, index: usize) -> &Path {
    index.checked_sub(1).map_or(&log.path, |join| &log.partners[join])
}

/// The first timestamps of `rows`, and all the log's trials, if it has any and they are wanted.
fn look_through(
    rows: &mut dyn Rows,
    wants_trials: bool,
    is_by_row: bool,
) -> Result<(Vec<i128>, VecDeque<Keys<String>>)> {
    let (mut times, mut trials) = (Vec::new(), VecDeque::new());
    while (times.len() < TIMES_MEASURED || !trials.is_empty()) && rows.advance()? {
        let run = rows.current();
        if run.times.is_empty() && !is_by_row {
            let error =
                Error::config("`resample` needs the time of each row, and this log has none");
            return Err(error.with_remedy("name its column with `time` under [input]"));
        }
        times.extend(run.times.iter().take(TIMES_MEASURED - times.len()));
        let trial = run.keys.trial();
        if wants_trials && trial != Keys::NONE && trials.back() != Some(&trial) {
            trials.push_back(trial);
        }
    }
    Ok((times, trials))
}
