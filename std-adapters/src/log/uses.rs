//! What a request uses each column for. Text and typed columns follow the same rules here.

use std::borrow::Cow;

use super::rows::{Key, Keys, Request};
use crate::{Error, Result, names};

/// The names of a log's columns.
pub(super) trait Header {
    fn width(&self) -> usize;

    /// The column that `name` stands for, or `None` if there is none.
    fn find(&self, name: &str) -> Result<Option<usize>>;

    /// The same for a column that must be there, and that the recipe gives under `key`.
    fn require(&self, name: &str, key: &str) -> Result<usize>;
}

/// Places of columns.
pub(super) struct Uses {
    /// A row's readings: one frame, or a whole recording's.
    pub readings: Vec<usize>,
    pub keys: Keys<usize>,
    pub time: Vec<usize>,
    pub counter: Option<usize>,
    /// For each test of `where`.
    pub tested: Vec<usize>,
}

impl Uses {
    /// In a log that has nothing but channels, such as sound.
    pub fn of_channels(header: &impl Header, channels: &[String]) -> Result<Self> {
        let mut readings = Vec::new();
        for name in channels {
            let column = header.require(name, "channels")?;
            if readings.contains(&column) {
                return Err(Error::config(format!("`channels` names the column `{name}` twice")));
            }
            readings.push(column);
        }
        Ok(Self { readings, keys: Keys::NONE, time: Vec::new(), counter: None, tested: Vec::new() })
    }

    pub fn of_table(header: &impl Header, request: &Request) -> Result<Self> {
        let Request { channels, form, keys, .. } = request;
        let find = |name: &Option<String>, key, is_optional| match name {
            Some(name) if is_optional => header.find(name),
            name => name.as_ref().map(|name| header.require(name, key)).transpose(),
        };
        let named = if form.frames_per_row.is_none() { &channels[..] } else { &[] };
        let time = request.time.iter().flat_map(|time| &time.columns);
        let tested = form.only_where.iter().map(|(name, _)| header.require(name, "where"));
        let mut uses = Self {
            readings: Self::of_channels(header, named)?.readings,
            keys: Keys {
                recording: find(&keys.recording, "recording", request.are_groups_optional)?,
                label: find(&keys.label, "label", request.is_label_optional)?,
                subject: find(&keys.subject, "by", request.are_groups_optional)?,
            },
            time: time.map(|name| header.require(name, "time")).collect::<Result<_>>()?,
            counter: find(&request.counter, "counter", false)?,
            tested: tested.collect::<Result<_>>()?,
        };
        if let Some(frames) = form.frames_per_row {
            uses.readings = uses.all_others(header.width(), frames, channels.len())?;
        }
        Ok(uses)
    }

    /// The readings of a row that is a whole recording.
    fn all_others(&self, width: usize, frames: usize, channels: usize) -> Result<Vec<usize>> {
        let is_free = |column: &usize| self.besides_readings().all(|used| used != column);
        let columns: Vec<_> = (0..width).filter(is_free).collect();
        if columns.len() == frames * channels {
            return Ok(columns);
        }
        let error = Error::data(format!(
            "a row has {} readings, but {frames} frames of {channels} channels make {}",
            columns.len(),
            frames * channels
        ));
        Err(error.with_remedy(
            "check `frames_per_row`; each column is a reading unless `label`, `recording` or `by` names it",
        ))
    }

    pub fn besides_readings(&self) -> impl Iterator<Item = &usize> {
        self.keys.iter().chain(&self.time).chain(&self.counter).chain(&self.tested)
    }

    /// The columns that are used, and the same uses by their places among only those.
    pub fn compacted(&self) -> (Vec<usize>, Self) {
        let mut columns: Vec<_> =
            self.readings.iter().chain(self.besides_readings()).copied().collect();
        columns.sort_unstable();
        columns.dedup();
        let place = |column: &usize| columns.partition_point(|other| other < column);
        let [readings, time, tested] =
            [&self.readings, &self.time, &self.tested].map(|all| all.iter().map(place).collect());
        let (keys, counter) = (self.keys.map(place), self.counter.as_ref().map(place));
        (columns, Self { readings, keys, time, counter, tested })
    }

    /// A row's keys. `bad_cell` makes the error for a column, given what is wrong with its `cell`.
    pub fn read_keys<'a>(
        &self,
        request: &Request,
        cell: impl Fn(usize) -> Cow<'a, str>,
        bad_cell: impl Fn(usize, &str) -> Error,
    ) -> Result<Keys<Key>> {
        let keys = self.keys.map(|&at| Key { value: names::key(&cell(at)), column: Some(at) });
        for (key, &at) in keys.iter().zip(self.keys.iter()) {
            names::key_fault(&key.value).map_or(Ok(()), |fault| Err(bad_cell(at, &fault)))?;
        }
        match keys.label.as_ref().zip(self.keys.label) {
            Some((label, at)) if !request.classes.allows(&label.value) => {
                Err(bad_cell(at, "is not in the recipe's `labels`"))
            }
            _ => Ok(keys),
        }
    }

    /// Whether a bad row is left out, rather than an error. `number` reads one of its cells.
    pub fn skips(&self, request: &Request, number: impl Fn(usize) -> Option<f64>) -> bool {
        let mut readings = self.readings.iter().filter_map(|&at| number(at));
        request.skips_bad_rows || readings.any(|it| request.missing.contains(&(it as f32)))
    }
}
