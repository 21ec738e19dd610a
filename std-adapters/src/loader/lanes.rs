//! The open files.
//!
//! One thread at a time draws records, and reads whatever it finds missing. The others read
//! ahead between batches, so that decompression and checksums run in parallel. Who reads
//! changes nothing about what is drawn.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::order::{Lane, Location, Source};
use super::plan::Plan;
use crate::format::tfrecord::{Losses, Position, Reader, record_len};
use crate::vector::prefetch_to_write;
use crate::{Error, Result};

/// A lane is read at least this far ahead, so that small batches seldom take its lock.
const MIN_AHEAD_BYTES: usize = 16 << 10;

/// How many spare buffers a lane takes from the pool at once.
const SPARES_AT_ONCE: usize = 64;

#[derive(Debug)]
pub(super) struct Record {
    pub location: Location,
    pub data: Vec<u8>,
}

impl AsRef<Location> for Record {
    #[inline]
    fn as_ref(&self) -> &Location {
        &self.location
    }
}

/// What a file holds, in order.
enum Event {
    Record(Record),
    /// Damage that was passed over, and the first error in it.
    Skipped(Losses, Error),
    End,
    Failed(Error),
}

/// One open file, and what has been read from it but not taken.
struct Feed {
    file: usize,
    /// `None` once the last event is in `ready`.
    reader: Option<Reader>,
    ready: VecDeque<Event>,
    ready_bytes: usize,
    /// How many events to have ready.
    wanted: usize,
    spares: Vec<Vec<u8>>,
}

/// What the threads share.
pub(super) struct Lanes {
    pub plan: Arc<Plan>,
    feeds: Vec<Mutex<Option<Feed>>>,
    /// The buffers of records that have been parsed.
    spares: Mutex<Vec<Vec<u8>>>,
}

/// A panic reaches the consumer from the thread that had it, so the others need not mind.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Lanes {
    pub fn new(plan: Arc<Plan>) -> Self {
        let feeds = (0..plan.lanes()).map(|_| Mutex::new(None)).collect();
        Self { plan, feeds, spares: Mutex::default() }
    }

    /// Takes back the buffers of `records`.
    pub fn recycle(&self, records: impl Iterator<Item = Record>) {
        lock(&self.spares).extend(records.map(|record| record.data));
    }

    /// Tops up every open file that no other thread is reading.
    pub fn read_ahead(&self) {
        for feed in &self.feeds {
            if let Ok(Some(feed)) = feed.try_lock().as_deref_mut() {
                self.top_up(feed);
            }
        }
    }

    /// Opens an epoch's first `files`, so that reading ahead can fill the shuffle buffer.
    pub fn prime(&self, files: &[usize]) {
        for (feed, &file) in self.feeds.iter().zip(files) {
            let wanted = self.share().max(self.plan.settings.shuffle / self.feeds.len());
            *lock(feed) =
                Some(Feed { wanted, ..self.open(Lane { file, next: Position::default() }) });
        }
    }

    fn open(&self, Lane { file, next }: Lane) -> Feed {
        let settings = &self.plan.settings;
        let reader = settings.read(&settings.files[file]);
        let reader = reader.and_then(|mut reader| reader.skip_to(next).map(|()| reader));
        let ready = reader.as_ref().err().cloned().map(Event::Failed).into_iter().collect();
        Feed {
            file,
            reader: reader.ok(),
            ready,
            ready_bytes: 0,
            wanted: self.share(),
            spares: Vec::new(),
        }
    }

    /// One lane's part of two batches.
    fn share(&self) -> usize {
        self.plan.size.saturating_mul(2).div_ceil(self.feeds.len())
    }

    fn top_up(&self, feed: &mut Feed) {
        while let Some(reader) = &mut feed.reader
            && (feed.ready.len() < feed.wanted || feed.ready_bytes < MIN_AHEAD_BYTES)
        {
            let (before, mut damage) = (reader.losses(), None);
            let found = self.plan.settings.advance(reader, |error| _ = damage.get_or_insert(error));
            if let Some(error) = damage {
                let Losses { stretches, bytes } = reader.losses();
                let lost =
                    Losses { stretches: stretches - before.stretches, bytes: bytes - before.bytes };
                feed.ready.push_back(Event::Skipped(lost, error));
            }
            if let Ok(true) = found {
                let record = reader.current();
                let (position, len) = (record.position, record.data.len());
                let data = self.copy(record.data, &mut feed.spares);
                let location = Location { file: feed.file, position, len };
                feed.ready.push_back(Event::Record(Record { location, data }));
                feed.ready_bytes += record_len(len);
            } else {
                feed.ready.push_back(found.map_or_else(Event::Failed, |_| Event::End));
                feed.reader = None;
            }
        }
    }

    #[inline]
    fn copy(&self, data: &[u8], spares: &mut Vec<Vec<u8>>) -> Vec<u8> {
        if spares.is_empty() {
            let mut pool = lock(&self.spares);
            let keep = pool.len().saturating_sub(SPARES_AT_ONCE);
            spares.extend(pool.drain(keep..));
        }
        // Reusing a far larger buffer would let every one grow to the size of the rarest record.
        let fits = data.len()..=data.len().saturating_mul(4).max(2048);
        let spare = spares.pop().filter(|spare| fits.contains(&spare.capacity()));
        let mut buffer =
            spare.unwrap_or_else(|| Vec::with_capacity(data.len().next_multiple_of(64)));
        buffer.clear();
        if let [.., soon, _] = &spares[..] {
            prefetch_to_write(soon);
        }
        buffer.extend_from_slice(data);
        buffer
    }
}

/// The drawing thread's end of the lanes.
pub(super) struct Intake {
    pub lanes: Arc<Lanes>,
    /// Events taken from each lane, which need no lock.
    taken: Vec<VecDeque<Event>>,
    pub log: Log,
}

/// What an [`Intake`] has met since its log was last taken.
#[derive(Debug, Default)]
pub(super) struct Log {
    pub given: Vec<Option<Location>>,
    pub skipped: Losses,
    pub first_damage: Option<Error>,
}

impl Intake {
    pub fn new(lanes: Arc<Lanes>) -> Self {
        let taken = lanes.feeds.iter().map(|_| VecDeque::new()).collect();
        Self { lanes, taken, log: Log::default() }
    }

    fn take_more(&mut self, slot: usize, lane: Lane) {
        let mut feed = lock(&self.lanes.feeds[slot]);
        let feed = feed.get_or_insert_with(|| self.lanes.open(lane));
        if feed.ready.is_empty() {
            self.lanes.top_up(feed);
        }
        std::mem::swap(&mut feed.ready, &mut self.taken[slot]);
        (feed.ready_bytes, feed.wanted) = (0, self.lanes.share());
    }
}

impl Source for Intake {
    type Record = Record;
    type Error = Error;

    #[inline]
    fn next(&mut self, slot: usize, lane: Lane) -> Result<Option<Record>> {
        let record = loop {
            match self.taken[slot].pop_front() {
                None => self.take_more(slot, lane),
                Some(Event::Record(record)) => break Some(record),
                Some(Event::Skipped(lost, error)) => {
                    self.log.skipped += lost;
                    self.log.first_damage.get_or_insert(error);
                }
                Some(Event::End) => {
                    *lock(&self.lanes.feeds[slot]) = None;
                    break None;
                }
                Some(Event::Failed(error)) => {
                    self.taken[slot].push_front(Event::Failed(error.clone()));
                    return Err(error);
                }
            }
        };
        self.log.given.push(record.as_ref().map(|record| record.location));
        Ok(record)
    }
}
