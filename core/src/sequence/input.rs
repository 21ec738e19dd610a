//! What goes into a saver.

use super::Live;
use crate::buffer::Buffer;

/// A keyed sequence of steps, with its context, on its way into a saver.
///
/// `K` is the key, `D` holds the steps, `S` is the state and `C` the context.
/// The saver copies no steps: it keeps `D` and lends pieces of it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sequence<K, D, S, C = ()> {
    pub(super) key: K,
    pub(super) data: D,
    pub(super) context: C,
    pub(super) state: Option<S>,
    pub(super) extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Extent {
    Whole { steps: usize, len: usize },
    Live { capacity: usize },
}

impl<K, D, S> Sequence<K, D, S> {
    /// A whole sequence. `steps` can be a slice, an array, a `Vec` or an `Arc<[T]>`.
    pub fn new<T>(key: K, steps: D) -> Self
    where
        D: AsRef<[T]>,
    {
        let count = steps.as_ref().len();
        Self::from_data(key, steps, count)
    }

    /// A whole sequence of `steps` steps in a form of the caller's, such as a struct of columns.
    ///
    /// Each row then gives the [`data`](super::Row::data) and a [`range`](super::Row::range).
    pub fn from_data(key: K, data: D, steps: usize) -> Self {
        Self { key, data, context: (), state: None, extent: Extent::Whole { steps, len: steps } }
    }
}

impl<K, B: Buffer, S> Sequence<K, Live<B>, S> {
    /// A live stream with no steps yet. Those that it is given wait in `backlog`.
    pub fn live(key: K, backlog: B) -> Self {
        let extent = Extent::Live { capacity: backlog.capacity() };
        Self { key, data: Live { backlog, len: 0 }, context: (), state: None, extent }
    }
}

impl<K, D, S, C> Sequence<K, D, S, C> {
    /// Sets what comes with every segment: a label, a speaker, a sensor's calibration.
    pub fn with_context<N>(self, context: N) -> Sequence<K, D, S, N> {
        let Self { key, data, state, extent, .. } = self;
        Sequence { key, data, context, state, extent }
    }

    /// Starts this sequence from `state` instead of the saver's initial state.
    pub fn with_state(self, state: S) -> Self {
        Self { state: Some(state), ..self }
    }

    /// Says that only the first `len` steps of a whole sequence count.
    ///
    /// The rest are the caller's own padding. Their segments are still delivered, with a
    /// [`len`](super::Row::len) of 0. A live stream's length is what is appended to it.
    pub fn with_len(mut self, len: usize) -> Self {
        if let Extent::Whole { len: counted, .. } = &mut self.extent {
            *counted = len;
        }
        self
    }

    /// Its key.
    pub fn key(&self) -> &K {
        &self.key
    }

    /// Gives back its key, steps and context.
    pub fn into_parts(self) -> (K, D, C) {
        (self.key, self.data, self.context)
    }
}
