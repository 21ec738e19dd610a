use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// The name and the live counters of a queue or an adapter. It prints as one line.
///
/// A clone follows the same stage from any thread, and outlives it.
#[derive(Clone)]
pub struct Stage(Arc<Live>);

/// Each count has one writer at a time, so none needs a locked instruction.
#[derive(Default)]
struct Live {
    name: Mutex<String>,
    received: AtomicU64,
    delivered: AtomicU64,
    dropped: AtomicU64,
    high_water: AtomicU64,
    starved_nanos: AtomicU64,
    blocked_nanos: AtomicU64,
}

/// What a [`Stage`] has done, in elements rather than batches.
///
/// The bottleneck lies after the last stage that is mostly [`blocked`](Self::blocked),
/// and before the first that is mostly [`starved`](Self::starved).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// How many came in.
    pub received: u64,
    /// How many went out.
    pub delivered: u64,
    /// How many were filtered out, left over or given up.
    pub dropped: u64,
    /// The most that were held at once.
    pub high_water: u64,
    /// How long consumers have waited for elements, summed over threads.
    pub starved: Duration,
    /// How long producers have waited for room, summed over threads.
    pub blocked: Duration,
}

impl Counters {
    /// How many are in the stage now.
    pub const fn held(&self) -> u64 {
        self.received.saturating_sub(self.delivered).saturating_sub(self.dropped)
    }
}

/// A queue or an adapter that has a [`Stage`].
pub trait Staged: Sized {
    /// Its name and counters.
    fn stage(&self) -> &Stage;

    /// Gives it the name that its errors and counters show.
    #[must_use]
    fn named(self, name: &str) -> Self {
        *self.stage().0.name.lock().unwrap_or_else(PoisonError::into_inner) = name.to_owned();
        self
    }

    /// Adds its stage to `stages`, to be read once it is buried in a chain.
    #[must_use]
    fn watched(self, stages: &mut Vec<Stage>) -> Self {
        stages.push(self.stage().clone());
        self
    }
}

impl Stage {
    pub(crate) fn new(name: &str) -> Self {
        Self(Arc::new(Live { name: Mutex::new(name.to_owned()), ..Live::default() }))
    }

    /// The stage's name.
    pub fn name(&self) -> String {
        self.0.name.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The counters as they stand.
    pub fn counters(&self) -> Counters {
        // What left is read first, so that it never exceeds what came.
        let (delivered, dropped) = (self.0.delivered.load(Acquire), self.0.dropped.load(Acquire));
        Counters {
            received: self.0.received.load(Acquire),
            delivered,
            dropped,
            high_water: self.0.high_water.load(Relaxed),
            starved: Duration::from_nanos(self.0.starved_nanos.load(Relaxed)),
            blocked: Duration::from_nanos(self.0.blocked_nanos.load(Relaxed)),
        }
    }

    #[inline]
    pub(crate) fn count_received(&self, count: usize) {
        let gone = self.0.delivered.load(Relaxed) + self.0.dropped.load(Relaxed);
        let held = add(&self.0.received, count).saturating_sub(gone);
        if held > self.0.high_water.load(Relaxed) {
            self.0.high_water.store(held, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn count_delivered(&self, count: usize) {
        add(&self.0.delivered, count);
    }

    #[inline]
    pub(crate) fn count_dropped(&self, count: usize) {
        add(&self.0.dropped, count);
    }

    /// Counts elements that came and were dropped without ever being held.
    pub(crate) fn count_refused(&self, count: usize) {
        add(&self.0.received, count);
        add(&self.0.dropped, count);
    }

    /// Counts an element that goes straight through. An error is not one.
    #[inline]
    pub(crate) fn count_passing<T>(&self, item: &crate::Result<T>) {
        self.count_received(item.is_ok().into());
        self.count_delivered(item.is_ok().into());
    }

    pub(crate) fn count_starved(&self, time: Duration) {
        self.0.starved_nanos.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub(crate) fn count_blocked(&self, time: Duration) {
        self.0.blocked_nanos.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    /// Names this stage in `error`, unless one nearer the cause is named already.
    #[cold]
    pub(crate) fn blame(&self, error: crate::Error) -> crate::Error {
        error.in_stage(&self.name())
    }
}

#[inline]
fn add(counter: &AtomicU64, count: usize) -> u64 {
    let sum = counter.load(Relaxed) + count as u64;
    counter.store(sum, Release);
    sum
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counters { received, delivered, dropped, high_water, starved, blocked } =
            self.counters();
        write!(
            f,
            "{}: {received} in, {delivered} out, {dropped} dropped, at most {high_water} held; \
             starved {starved:.1?}, blocked {blocked:.1?}",
            crate::printable(&self.name())
        )
    }
}

impl fmt::Debug for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stage").field(&self.name()).field(&self.counters()).finish()
    }
}
