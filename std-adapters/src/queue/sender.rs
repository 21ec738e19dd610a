use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::exchange::{Exchange, Request};
use super::threads::{catching, is_stopping};
use super::waiting::{Ending, Shared};
use super::{HeapFifo, PushError, Queue, Stage, Staged};
use crate::{Error, ErrorKind, Result};

/// The pushing end of a [`blocking`](super::blocking) queue. Clone it for each producer.
///
/// Dropping the last one closes the queue. Dropping one in a panic fails the queue.
pub struct Sender<T, Q: Queue<T> = HeapFifo<T>> {
    shared: Arc<Shared<T, Q>>,
    timeout: Option<Duration>,
}

impl<T, Q: Queue<T>> Sender<T, Q> {
    pub(super) fn new(shared: Arc<Shared<T, Q>>) -> Self {
        shared.with(|exchange| exchange.senders += 1);
        Self { shared, timeout: None }
    }

    /// Limits how long each push of this handle waits; then it is refused as
    /// [`PushError::Full`]. Zero never waits, and `None` is no limit.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.timeout = timeout;
    }

    /// Adds `item`, waiting for room, or hands it back.
    #[inline]
    pub fn push(&self, item: T) -> Result<(), PushError<T>> {
        match self.shared.with(|exchange| exchange.try_push(item)) {
            Err(PushError::Full(item)) => {
                let (left, ending) = self.shared.call_one(Request::Push, Some(item), self.timeout);
                left.map_or(Ok(()), |item| Err(refusal(ending, item)))
            }
            outcome => outcome,
        }
    }

    /// Moves all of `items` into the queue as room appears, with no other push
    /// between them. If this fails, those that did not go in are still in `items`.
    pub fn push_many(&self, items: &mut Vec<T>) -> Result<(), PushError> {
        if items.is_empty() {
            return Ok(());
        }
        let ending = self.shared.call(Request::Push, items, self.timeout);
        if items.is_empty() { Ok(()) } else { Err(refusal(ending, ())) }
    }

    /// Pushes all that `source` yields, with no timeout, until the queue refuses an
    /// item, which is returned. An error or a panic in `source` [fails](Self::fail) the queue.
    pub fn feed(mut self, source: impl IntoIterator<Item = Result<T>>) -> Option<T> {
        self.timeout = None;
        let pushing = || {
            let mut source = source.into_iter();
            while !is_stopping()
                && let Some(item) = source.next()
            {
                if let Err(refused) = self.push(item?) {
                    return Ok(Some(refused.into_item()));
                }
            }
            Ok(None)
        };
        catching(pushing).flatten().map_err(|error| self.fail(error)).ok()?
    }

    /// Refuses new pushes from every sender. Those that are waiting still complete.
    pub fn close(&self) {
        self.shared.with(Exchange::close);
    }

    /// Closes the queue, and refuses the pushes that are waiting too. What is in the
    /// queue can still be popped.
    pub fn cancel(&self) {
        self.shared.with(Exchange::cancel);
    }

    /// Closes the queue with a cause, which every receiver gets after the items
    /// before it. The first cause is the one that is kept.
    pub fn fail(&self, cause: Error) {
        // A later cause is dropped outside the lock, like all else that is the caller's.
        let mut cause = Some(cause);
        self.shared.with(|exchange| {
            exchange.failure = exchange.failure.take().or_else(|| cause.take());
            exchange.close();
        });
    }

    /// Counts items that were refused, and that their producer now drops.
    pub(crate) fn count_given_up(&self, count: usize) {
        self.shared.with(|_| self.shared.stage.count_refused(count));
    }

    /// Whether new pushes are refused.
    pub fn is_closed(&self) -> bool {
        self.shared.with(|exchange| exchange.is_closing())
    }

    /// How many pushes are waiting for room, from all senders.
    pub fn waiting(&self) -> usize {
        self.shared.with(|exchange| exchange.waiting().0)
    }
}

fn refusal<T>(ending: Ending, item: T) -> PushError<T> {
    match ending {
        Ending::TimedOut => PushError::Full(item),
        Ending::Done | Ending::Stopped => PushError::Closed(item),
    }
}

impl<T, Q: Queue<T>> Clone for Sender<T, Q> {
    fn clone(&self) -> Self {
        let mut clone = Self::new(self.shared.clone());
        clone.timeout = self.timeout;
        clone
    }
}

impl<T, Q: Queue<T>> Drop for Sender<T, Q> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.fail(Error::new(ErrorKind::Panic, "a producer panicked"));
        }
        self.shared.with(|exchange| {
            exchange.senders -= 1;
            if exchange.senders == 0 {
                exchange.close();
            }
        });
    }
}

impl<T, Q: Queue<T>> Staged for Sender<T, Q> {
    fn stage(&self) -> &Stage {
        &self.shared.stage
    }
}

impl<T, Q: Queue<T>> fmt::Debug for Sender<T, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sender").field(self.stage()).finish()
    }
}
