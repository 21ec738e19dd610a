//! A queue and the calls that wait on it. Nothing here locks or sleeps.
//!
//! A call that must wait leaves its items, or its unfinished batch, in a line.
//! Whichever thread then changes the queue also does the work of those in line. So
//! they are served in order, and each is woken once, when its whole call is done.

use std::collections::VecDeque;
use std::sync::Arc;

use super::threads::Bell;
use super::{PushError, Queue, Stage};
use crate::Error;

/// What a call wants done with its items.
#[derive(Clone, Copy)]
pub(super) enum Request {
    /// Push them all.
    Push,
    /// Pop until there are so many. Leave the last few of a closed queue.
    PopExact(usize),
    /// Pop until there are so many, or the queue is closed and empty.
    PopUpTo(usize),
    /// Pop what is ready, up to so many, as soon as any is.
    PopReady(usize),
}

pub(super) struct Call<T> {
    /// Tells the caller's thread, which makes one call at a time.
    pub bell: Arc<Bell>,
    pub request: Request,
    pub items: VecDeque<T>,
}

pub(super) struct Exchange<T, Q> {
    queue: Q,
    stage: Stage,
    /// New pushes are refused. The queue itself closes once none is in line.
    closing: bool,
    pushes: VecDeque<Call<T>>,
    pops: VecDeque<Call<T>>,
    done: Vec<Call<T>>,
    /// The bells of calls just done, to be rung outside the lock.
    pub to_ring: Vec<Arc<Bell>>,
    /// Empty lists for calls of one item, so that waiting allocates nothing.
    pub spare: Vec<VecDeque<T>>,
    pub failure: Option<Error>,
    pub senders: usize,
    pub receivers: usize,
}

impl<T, Q: Queue<T>> Exchange<T, Q> {
    pub fn new(queue: Q, stage: Stage) -> Self {
        stage.count_received(queue.len());
        Self {
            closing: queue.is_closed(),
            queue,
            stage,
            pushes: VecDeque::new(),
            pops: VecDeque::new(),
            done: Vec::new(),
            to_ring: Vec::new(),
            spare: Vec::new(),
            failure: None,
            senders: 0,
            receivers: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.queue.len()
    }

    pub fn is_closing(&self) -> bool {
        self.closing
    }

    /// How many pushes and how many pops are in line.
    pub fn waiting(&self) -> (usize, usize) {
        (self.pushes.len(), self.pops.len())
    }

    /// Pushes `item` if that needs no wait.
    #[inline]
    pub fn try_push(&mut self, item: T) -> Result<(), PushError<T>> {
        if self.closing {
            return Err(PushError::Closed(item));
        }
        // With a push in line the queue is full, so this cannot overtake one.
        self.queue.push(item)?;
        self.stage.count_received(1);
        if !self.pops.is_empty() {
            self.serve_pops();
        }
        Ok(())
    }

    /// Pops an item if that needs no wait.
    #[inline]
    pub fn try_pop(&mut self) -> Option<T> {
        // With a pop in line nothing is ready, so this cannot overtake one.
        let item = self.queue.pop().ok()?;
        self.stage.count_delivered(1);
        if !self.pushes.is_empty() {
            self.settle();
        }
        Some(item)
    }

    /// Puts `call` in line, and does what can be done now.
    pub fn submit(&mut self, call: Call<T>) {
        match call.request {
            Request::Push if self.closing => self.done.push(call),
            Request::Push => self.pushes.push_back(call),
            _ => self.pops.push_back(call),
        }
        self.settle();
    }

    /// The items of the call of `bell`, if it has gone as far as it ever will.
    pub fn collect(&mut self, bell: &Arc<Bell>) -> Option<VecDeque<T>> {
        let place = self.done.iter().position(|call| Arc::ptr_eq(&call.bell, bell))?;
        self.to_ring.retain(|other| !Arc::ptr_eq(other, bell));
        Some(self.done.swap_remove(place).items)
    }

    /// Takes the call of `bell` out of its line, and returns its items.
    pub fn withdraw(&mut self, bell: &Arc<Bell>) -> VecDeque<T> {
        let call = [&mut self.pushes, &mut self.pops].into_iter().find_map(|line| {
            line.remove(line.iter().position(|call| Arc::ptr_eq(&call.bell, bell))?)
        });
        self.settle();
        call.map(|call| call.items).unwrap_or_default()
    }

    /// Refuses new pushes, and closes the queue after those in line.
    pub fn close(&mut self) {
        self.closing = true;
        self.settle();
    }

    /// Closes the queue at once. Pushes in line get back what has not gone in.
    pub fn cancel(&mut self) {
        self.queue.close();
        self.close();
    }

    /// Cancels, and returns all that is held, to be dropped outside the lock.
    pub fn abandon(&mut self) -> Vec<T> {
        self.cancel();
        let held: Vec<T> = std::iter::from_fn(|| self.queue.pop().ok()).collect();
        self.stage.count_dropped(held.len());
        held
    }

    /// Serves both lines until neither can move.
    fn settle(&mut self) {
        loop {
            self.serve_pushes();
            if self.closing && self.pushes.is_empty() {
                self.queue.close();
            }
            if self.serve_pops() == 0 || self.pushes.is_empty() {
                return;
            }
        }
    }

    fn serve_pushes(&mut self) {
        while let Some(call) = self.pushes.front_mut() {
            let offered = call.items.len();
            let outcome = self.queue.push_many(&mut Front(&mut call.items));
            self.stage.count_received(offered - call.items.len());
            if outcome == Err(PushError::Full(())) {
                return;
            }
            self.to_ring.push(call.bell.clone());
            self.done.extend(self.pushes.pop_front());
        }
    }

    /// Returns how many items left the queue.
    #[inline]
    fn serve_pops(&mut self) -> usize {
        let held = self.queue.len();
        while let Some(call) = self.pops.front_mut() {
            let (ready, closed) = (self.queue.ready_len(), self.queue.is_closed());
            let missing = |count: usize| count.saturating_sub(call.items.len());
            let (take, is_done) = match call.request {
                Request::PopExact(count) if closed && ready < missing(count) => (0, true),
                Request::PopExact(count) | Request::PopUpTo(count) => {
                    (missing(count).min(ready), closed || ready >= missing(count))
                }
                Request::PopReady(count) => (missing(count).min(ready), closed || ready > 0),
                Request::Push => (0, true),
            };
            if let Ok(popped) = self.queue.pop_exact(take) {
                popped.move_to(&mut call.items);
            }
            if !is_done {
                break;
            }
            self.to_ring.push(call.bell.clone());
            self.done.extend(self.pops.pop_front());
        }
        self.stage.count_delivered(held - self.queue.len());
        held - self.queue.len()
    }
}

/// Takes items off the front of a list, and leaves the rest in it.
struct Front<'a, T>(&'a mut VecDeque<T>);

impl<T> Iterator for Front<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.0.pop_front()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<T> ExactSizeIterator for Front<'_, T> {}
