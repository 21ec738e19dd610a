use std::fmt;

use super::waiting::Shared;
use super::{HeapFifo, HeapShuffleQueue, Queue, Receiver, Sender, Stage, Staged};
use crate::registry::{OpenError, Registry};
use crate::{Error, Result};

/// A blocking queue in a [`Registry`], from which anyone can get either end.
///
/// It waits for its first sender, closes when its last is dropped, and keeps its
/// items for as long as it has its name.
///
/// ```
/// use feedline::queue::Named;
/// use feedline::registry::Registry;
///
/// static QUEUES: Registry = Registry::new();
/// Named::fifo(&QUEUES, "labels", (), 32)?.sender().push(7)?;
/// assert_eq!(Named::fifo(&QUEUES, "labels", (), 32)?.receiver().pop().ok(), Some(7));
/// assert!(Named::<i32>::fifo(&QUEUES, "labels", (), 64).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Named<T, Q: Queue<T> = HeapFifo<T>>(Receiver<T, Q>);

/// What all who open one name must agree on, beside the types.
#[derive(Clone, Debug, PartialEq)]
struct Settings<S> {
    spec: S,
    capacity: usize,
    min_after_pop: usize,
    seed: Option<u64>,
}

impl<T: Send + 'static> Named<T> {
    /// Opens the first-in, first-out queue `name`, making it if need be. `spec` describes
    /// its elements where their type does not; otherwise pass `()`.
    pub fn fifo<S>(registry: &Registry, name: &str, spec: S, capacity: usize) -> Result<Self>
    where
        S: Clone + PartialEq + fmt::Debug + Send + Sync + 'static,
    {
        Self::open(registry, name, spec, None, super::fifo(capacity))
    }
}

impl<T: Send + 'static> Named<T, HeapShuffleQueue<T>> {
    /// As [`fifo`](Named::fifo), for the queue that [`shuffled`](super::shuffled) makes.
    pub fn shuffled<S>(
        registry: &Registry,
        name: &str,
        spec: S,
        capacity: usize,
        min_after_pop: usize,
        seed: u64,
    ) -> Result<Self>
    where
        S: Clone + PartialEq + fmt::Debug + Send + Sync + 'static,
    {
        let queue = super::shuffled(capacity, min_after_pop, seed);
        let queue = queue.map_err(|error| Error::from(error).in_stage(name))?;
        Self::open(registry, name, spec, Some(seed), queue)
    }
}

impl<T: Send + 'static, Q: Queue<T> + Send + 'static> Named<T, Q> {
    fn open<S>(registry: &Registry, name: &str, spec: S, seed: Option<u64>, new: Q) -> Result<Self>
    where
        S: Clone + PartialEq + fmt::Debug + Send + Sync + 'static,
    {
        let (capacity, min_after_pop) = (new.capacity(), new.min_after_pop());
        let new = Self(Receiver::new(Shared::new(name, new)?));
        Ok(registry.open(name, Settings { spec, capacity, min_after_pop, seed }, || new)?)
    }

    /// A new pushing end.
    pub fn sender(&self) -> Sender<T, Q> {
        Sender::new(self.0.state())
    }

    /// A new popping end.
    pub fn receiver(&self) -> Receiver<T, Q> {
        self.0.clone()
    }
}

impl<T, Q: Queue<T>> Clone for Named<T, Q> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T, Q: Queue<T>> Staged for Named<T, Q> {
    fn stage(&self) -> &Stage {
        self.0.stage()
    }
}

impl<T, Q: Queue<T>> fmt::Debug for Named<T, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Named").field(self.stage()).finish()
    }
}

impl From<OpenError> for Error {
    fn from(error: OpenError) -> Self {
        Self::config(error)
    }
}
