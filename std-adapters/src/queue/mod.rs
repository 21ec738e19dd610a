//! [`feedline_alloc::queue`] between threads.
//!
//! [`blocking`] adds waiting to any [`Queue`], for many producers and consumers.
//!
//! ```
//! use feedline::queue::{self, RecvError};
//!
//! let (sender, receiver) = queue::blocking("numbers", queue::fifo(2))?;
//! std::thread::spawn(move || sender.push_many(&mut vec![1, 2, 3, 4, 5]));
//!
//! let mut batch = Vec::new();
//! receiver.pop_exact(4, &mut batch)?; // more than the queue holds
//! assert_eq!(batch, [1, 2, 3, 4]);
//! assert_eq!(receiver.pop()?, 5);
//! assert!(matches!(receiver.pop(), Err(RecvError::Closed))); // the last sender is gone
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # How a queue ends
//!
//! | Event | Producers | Consumers |
//! |---|---|---|
//! | `close`, or the last `Sender` is dropped | waiting pushes complete; new ones are refused | drain the queue, then get `Closed` |
//! | `cancel` | waiting pushes get back what has not gone in | the same |
//! | `fail(error)`, or an error or panic in `feed` | as for `close` | drain the queue, then each gets the first cause |
//! | the last `Receiver` is dropped | as for `cancel`; what was held counts as dropped | |
//! | a timeout (`set_timeout`) | get back what has not gone in | keep their partial batch, and can go on filling it |
//!
//! # Limits of queues and batching
//!
//! | What | Limit | Beyond it |
//! |---|---|---|
//! | An element of a `ByteFifo` | 2³² − 1 bytes, and the buffer less a 4-byte header | `PushBytesError::TooLarge`, with the bytes needed |
//! | `pop_exact` on an open queue that does not wait | the capacity less `min_after_pop` | `PopError::TooLarge`. A blocking queue has no such limit |
//! | `min_after_pop` | below the capacity | `SettingError::MinNotBelowCapacity` |
//! | A producer's rows | 1 to 2⁶⁴ − 1 | `SettingError::NoRows` |
//! | Epochs, batch size, window size and shift, shards, a blocking queue's capacity | at least 1 | an error when the stage is made |
//! | Threads of one source or one `parallel_map` | 1 to 1,024 | the same |
//! | A batch with `pad_remainder`, or one padded row | 1 TiB, and what the system grants in one allocation | the same |
//! | Columns in a tuple | 6; `Columns` has any number | does not compile |
//! | A queue's items, for a snapshot | `Pod` | does not compile |
//!
//! A pipeline's consumer takes up to 256 elements from its queue at once, which are held beside its
//! `capacity`. Dropping a pipeline wakes threads that wait in any feedline queue or shared dataset,
//! but waits for a closure that blocks elsewhere. The registry's locks spin, so never take one in
//! an interrupt handler.

mod exchange;
#[cfg(all(test, loom))]
mod loom_tests;
mod named;
mod receiver;
mod sender;
mod spin_lock;
mod stage;
pub(crate) mod stop;
pub(crate) mod threads;
pub(crate) mod turns;
mod waiting;

pub use feedline_alloc::queue::*;
pub use named::Named;
pub use receiver::{Receiver, RecvError};
pub use sender::Sender;
pub use stage::{Counters, Stage, Staged};

use crate::{Error, Result};

/// Shares `queue` between threads. `name` shows in its errors and counters.
///
/// Threads that wait are served in the order in which they came, and the items of
/// one call stay together. The queue closes when the last [`Sender`] is dropped, and
/// is cancelled when the last [`Receiver`] is. A capacity of zero is refused.
pub fn blocking<T, Q: Queue<T>>(name: &str, queue: Q) -> Result<(Sender<T, Q>, Receiver<T, Q>)> {
    let receiver = Receiver::new(waiting::Shared::new(name, queue)?);
    Ok((Sender::new(receiver.state()), receiver))
}

/// Refuses a size or a count of zero.
pub(crate) fn at_least_one(value: usize, setting: &str, stage: &str) -> Result<usize> {
    match value {
        0 => Err(Error::config(format!("{setting} must be at least 1")).in_stage(stage)),
        _ => Ok(value),
    }
}
