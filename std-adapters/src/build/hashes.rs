//! Each log's row count and SHA-256 hash, for the lock.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::cast_slice;
use sha2::{Digest, Sha256};

use super::gather::Tally;
use super::logs::{Log, Logs};
use super::spool::{Spool, Stretch, as_sample, unpack};
use crate::Result;
use crate::log::Break;
use crate::recipe::{FileFacts, LabelRule};

/// The logs are hashed in this many shares, so that a thread that joins late still finds some.
const SHARES: usize = 32;

/// The work of hashing, which any number of threads may join.
pub(super) struct Hashing<'a> {
    spool: &'a Spool,
    logs: &'a Logs<'a>,
    tally: &'a Tally,
    next_log: AtomicUsize,
}

impl<'a> Hashing<'a> {
    pub fn new(spool: &'a Spool, logs: &'a Logs<'a>, tally: &'a Tally) -> Self {
        Self { spool, logs, tally, next_log: AtomicUsize::new(0) }
    }

    /// Hashes logs until none is left. Returns those that this call took, by their numbers.
    pub fn work(&self) -> Result<BTreeMap<usize, FileFacts>> {
        let (count, mut facts) = (self.logs.files.len(), BTreeMap::new());
        let share = count.div_ceil(SHARES);
        while let first = self.next_log.fetch_add(share, Relaxed)
            && first < count
        {
            let numbers = first..count.min(first + share);
            let mut hashes = hash_logs(self.spool, numbers.clone(), self.tally)?;
            // The rows' labels do not show where one event ends and the next begins.
            if self.logs.settings.has_intervals()
                && self.logs.settings.label_rule() == LabelRule::Event
            {
                for (log, file) in numbers.clone().zip(&mut hashes) {
                    let events = self.tally.events.of_log(log as u32).iter();
                    events.for_each(|it| file.hash.update(cast_slice(&[it.first, it.rows])));
                }
            }
            facts.extend(
                numbers
                    .zip(hashes)
                    .map(|(number, hash)| (number, hash.finish(&self.logs.files[number]))),
            );
        }
        Ok(facts)
    }
}

fn hash_logs(spool: &Spool, numbers: Range<usize>, tally: &Tally) -> Result<Vec<LogHash>> {
    let mut files = vec![LogHash::default(); numbers.len()];
    let (mut bytes, mut last_keys) = (Vec::new(), None);
    let is_audio = |log: usize| tally.sound_bits[log].is_some();
    spool.for_each_of(spool.recordings_of(numbers.clone()), is_audio, |_, stretch, samples| {
        let label = tally.labels.met.names.get(stretch.label as usize).map_or("", String::as_str);
        let [low, high] = (label.len() as u16).to_le_bytes();
        let start =
            [&[stretch.after as u8, stretch.split as u8, low, high], label.as_bytes()].concat();
        let file = &mut files[stretch.log as usize - numbers.start];
        file.rows += stretch.rows as u64;
        let keys = (stretch.label, stretch.split);
        let has_changed = last_keys.replace(keys) != Some(keys);
        if !is_audio(stretch.log as usize) {
            file.add_rows(start, stretch, &mut bytes);
            return Ok(());
        }
        // Sound has far more rows, so its start is hashed only after a break or a change.
        if has_changed || stretch.after != Break::None {
            file.hash.update(start);
        }
        if !stretch.targets.is_empty() {
            file.targets.get_or_insert_default().update(cast_slice(stretch.targets));
        }
        match samples {
            Some(samples) => file.add_samples(samples),
            None => file.add_sound(stretch.readings),
        }
        Ok(())
    })?;
    Ok(files)
}

#[derive(Clone, Default)]
struct LogHash {
    rows: u64,
    hash: Sha256,
    /// The targets of sound, which are hashed apart from its samples.
    targets: Option<Sha256>,
    /// Whether its sound has had a reading that is no 16-bit sample.
    needs_floats: bool,
}

impl LogHash {
    fn finish(mut self, log: &Log) -> FileFacts {
        self.targets.into_iter().for_each(|targets| self.hash.update(targets.finalize()));
        let [high, low] = bytemuck::cast::<[u8; 32], [_; 2]>(self.hash.finalize().into())
            .map(u128::from_be_bytes);
        FileFacts {
            name: log.name.clone(),
            rows: self.rows,
            sha256: format!("{high:032x}{low:032x}"),
        }
    }

    /// Hashes each row as `start`, readings and targets. `bytes` is room to work in.
    fn add_rows(&mut self, mut start: Vec<u8>, stretch: &Stretch<'_>, bytes: &mut Vec<u8>) {
        let mut targets = stretch.targets.chunks((stretch.targets.len() / stretch.rows).max(1));
        for frame in stretch.frames() {
            bytes.extend_from_slice(&start);
            bytes.extend_from_slice(cast_slice(frame));
            targets.next().inspect(|targets| bytes.extend_from_slice(cast_slice(targets)));
            start[0] = Break::None as u8;
            // Hashing is faster in large blocks.
            if bytes.len() > 1 << 14 {
                self.hash.update(bytes.drain(..));
            }
        }
        self.hash.update(bytes.drain(..));
    }

    /// Hashes readings as `i16`, which takes half the time, until one is not exactly a 16-bit
    /// sample, and as `f32` from there on. So the result does not depend on where stretches end.
    fn add_sound(&mut self, mut readings: &[f32]) {
        if !self.needs_floats {
            let samples: Vec<_> = readings.iter().map_while(|&one| as_sample(one)).collect();
            self.hash.update(cast_slice(&samples));
            (readings, self.needs_floats) = (&readings[samples.len()..], true);
        }
        self.hash.update(cast_slice(readings));
    }

    /// As [`add_sound`](Self::add_sound), for readings that are known to be `samples`.
    fn add_samples(&mut self, samples: &[i16]) {
        match self.needs_floats {
            true => self.add_sound(&samples.iter().copied().map(unpack).collect::<Vec<_>>()),
            false => self.hash.update(cast_slice(samples)),
        }
    }
}
