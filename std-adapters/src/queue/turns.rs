//! A lock for work that may itself wait for long.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::Stage;
use super::threads::{Bell, Mutex, is_stopping, lock};

/// A value that threads take turns with. Unlike with a mutex, a thread that is being
/// stopped gives up waiting, so a holder outside its pipeline cannot hold up the drop.
pub(crate) struct Turns<T> {
    line: Mutex<Line>,
    /// Only the thread whose turn it is locks this.
    value: Mutex<T>,
}

#[derive(Default)]
struct Line {
    is_taken: bool,
    waiting: VecDeque<Arc<Bell>>,
}

/// Ends a turn when it is dropped, in a panic too.
struct Turn<'a>(&'a Mutex<Line>);

impl<T> Turns<T> {
    pub fn new(value: T) -> Self {
        Self { line: Mutex::default(), value: Mutex::new(value) }
    }

    /// Waits for a turn and runs `work` in it, unless this thread is stopped first.
    /// The wait counts as time that `stage` starved a consumer.
    pub fn with<R>(&self, stage: &Stage, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let was_taken = std::mem::replace(&mut lock(&self.line).is_taken, true);
        if was_taken {
            let (start, has_turn) = (Instant::now(), self.wait());
            stage.count_starved(start.elapsed());
            has_turn.then_some(())?;
        }
        let _turn = Turn(&self.line);
        let mut value = lock(&self.value);
        Some(work(&mut value))
    }

    /// Returns whether it got the turn.
    fn wait(&self) -> bool {
        let bell = Bell::current();
        loop {
            let mut line = lock(&self.line);
            line.waiting.retain(|other| !Arc::ptr_eq(other, &bell));
            // Only one thread is woken, so even a stopping one takes a free turn, to pass it on.
            if !std::mem::replace(&mut line.is_taken, true) {
                return true;
            }
            if is_stopping() {
                return false;
            }
            line.waiting.push_back(bell.clone());
            drop(line);
            bell.wait(None);
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut line = lock(self.0);
        line.is_taken = false;
        let next = line.waiting.pop_front();
        drop(line);
        next.inspect(|bell| bell.ring());
    }
}
