//! The running part of a pipeline: its threads, and the consumer's end of their queue.

use std::collections::VecDeque;
use std::fmt;

use super::source::Step;
use crate::Result;
use crate::iter::Shuffle;
use crate::queue::threads::{Workers, catching, is_stopping};
use crate::queue::{Receiver, Sender};

/// The most elements that the consumer takes from the queue under one lock.
const CHUNK: usize = 256;

/// The elements of a [`Pipeline`](super::Pipeline) on their way to being batched.
pub struct Joined<T>(pub(super) Order<T>);

pub(super) enum Order<T> {
    AsTheyCome(Inbox<T>),
    Shuffled(Shuffle<Inbox<T>, T>),
}

impl<T> Iterator for Joined<T> {
    type Item = Result<T>;

    #[inline]
    fn next(&mut self) -> Option<Result<T>> {
        match &mut self.0 {
            Order::AsTheyCome(inbox) => inbox.next(),
            Order::Shuffled(shuffle) => shuffle.next(),
        }
    }
}

impl<T> fmt::Debug for Joined<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Joined").finish_non_exhaustive()
    }
}

pub(super) struct Inbox<T> {
    chunk: VecDeque<T>,
    receiver: Receiver<T>,
    _threads: Workers,
}

impl<T: Send + 'static> Inbox<T> {
    /// Starts a thread for each of `steps`.
    pub fn start(steps: Vec<Step<T>>, sender: Sender<T>, receiver: Receiver<T>) -> Result<Self> {
        let mut threads = Workers::default();
        for step in steps {
            let sender = sender.clone();
            threads.spawn(move || produce(step, &sender))?;
        }
        Ok(Self { chunk: VecDeque::new(), receiver, _threads: threads })
    }
}

fn produce<T>(mut step: Step<T>, sender: &Sender<T>) {
    let mut made = Vec::new();
    while !is_stopping() {
        let more = catching(|| step(&mut made)).flatten();
        let refused = match made.len() {
            1 => made.pop().map_or(0, |item| sender.push(item).is_err().into()),
            _ => sender.push_many(&mut made).map_or(made.len(), |()| 0),
        };
        if refused > 0 {
            sender.count_given_up(refused);
        }
        match more {
            Ok(true) if refused == 0 => {}
            Err(error) if !is_stopping() => return sender.fail(error),
            _ => return,
        }
    }
}

impl<T> Iterator for Inbox<T> {
    type Item = Result<T>;

    #[inline]
    fn next(&mut self) -> Option<Result<T>> {
        if self.chunk.is_empty() {
            let mut chunk = std::mem::take(&mut self.chunk).into();
            let popped = self.receiver.step(|receiver| receiver.pop_ready(CHUNK, &mut chunk));
            self.chunk = chunk.into();
            if let Err(error) = popped? {
                return Some(Err(error));
            }
        }
        self.chunk.pop_front().map(Ok)
    }
}
