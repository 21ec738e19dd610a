//! Sleeping, waking, and threads that stop when their owner is dropped.

use std::any::Any;
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, PoisonError};
use std::time::Instant;
#[cfg(not(loom))]
pub(crate) use std::{
    sync::{Condvar, Mutex, MutexGuard, atomic::AtomicBool},
    thread, thread_local,
};

#[cfg(loom)]
pub(crate) use loom::{
    sync::{Condvar, Mutex, MutexGuard, atomic::AtomicBool},
    thread, thread_local,
};

use crate::{Error, ErrorKind, Result};

/// How many times a thread yields before it sleeps. A wait is usually over by then, and a sleep
/// costs both sides a system call.
const YIELDS: usize = if cfg!(loom) { 0 } else { 8 };

std::thread_local! {
    static YIELDS_HERE: std::cell::Cell<usize> = const { std::cell::Cell::new(YIELDS) };
}

/// Runs `wait` with this thread sleeping at once whenever it must wait.
///
/// That suits waiting for threads that keep every core busy. A thread that yields to them gets no
/// turn until they have run out of room, while one that is woken runs at once.
pub(crate) fn without_yielding<R>(wait: impl FnOnce() -> R) -> R {
    let before = YIELDS_HERE.replace(0);
    let outcome = wait();
    YIELDS_HERE.set(before);
    outcome
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no `const`")]
    static BELL: OnceCell<Arc<Bell>> = OnceCell::new();
}

/// Locks `mutex`, poisoned or not: a panic is reported where it is caught.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A thread's wake-up signal. Each thread sleeps on its own bell, whichever queue it waits for, so
/// dropping a pipeline can wake a thread that is blocked far upstream.
#[derive(Default)]
pub(super) struct Bell {
    rung: AtomicBool,
    stopping: AtomicBool,
    told_to_stop: AtomicBool,
    asleep: Mutex<bool>,
    alarm: Condvar,
}

impl Bell {
    /// The bell of this thread.
    pub(super) fn current() -> Arc<Self> {
        BELL.try_with(|bell| bell.get_or_init(Arc::default).clone()).unwrap_or_default()
    }

    pub(super) fn ring(&self) {
        self.rung.store(true, Release);
        if *lock(&self.asleep) {
            self.alarm.notify_one();
        }
    }

    /// Waits for a ring or the deadline. It may return early.
    pub(super) fn wait(&self, deadline: Option<Instant>) {
        for _ in 0..YIELDS_HERE.get() {
            if self.rung.swap(false, Acquire) {
                return;
            }
            thread::yield_now();
        }
        let mut asleep = lock(&self.asleep);
        if !self.rung.swap(false, Acquire) {
            *asleep = true;
            asleep = match deadline.map(|end| end.saturating_duration_since(Instant::now())) {
                None => self.alarm.wait(asleep).unwrap_or_else(PoisonError::into_inner),
                Some(left) => {
                    self.alarm.wait_timeout(asleep, left).unwrap_or_else(PoisonError::into_inner).0
                }
            };
            *asleep = false;
        }
    }
}

/// Whether this thread belongs to [`Workers`] that are being dropped.
#[inline]
pub(crate) fn is_stopping() -> bool {
    let stopping = |bell: &Arc<Bell>| bell.stopping.load(Acquire);
    BELL.try_with(|bell| bell.get().is_some_and(stopping)).unwrap_or(false)
}

/// True only on a thread's first call. The stop error is given once, so that a loop that ignores
/// errors still ends.
pub(super) fn is_first_news_of_stop() -> bool {
    !Bell::current().told_to_stop.swap(true, Relaxed)
}

/// Threads that are joined on drop. From then on, none of them waits in any queue.
#[derive(Default)]
pub(crate) struct Workers(Vec<(Arc<Bell>, thread::JoinHandle<()>)>);

impl Workers {
    pub(crate) fn spawn(&mut self, work: impl FnOnce() + Send + 'static) -> Result<()> {
        let bell = Arc::new(Bell::default());
        let its_bell = bell.clone();
        let thread = thread::Builder::new().name("feedline".into()).spawn(move || {
            BELL.with(|bell| drop(bell.set(its_bell)));
            work();
        })?;
        self.0.push((bell, thread));
        Ok(())
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        for (bell, _) in &self.0 {
            bell.stopping.store(true, Release);
            bell.ring();
        }
        // Ignore panics: they have reached the consumer already, or the consumer is gone.
        self.0.drain(..).for_each(|(_, thread)| drop(thread.join()));
    }
}

/// Runs a caller's code, and turns its panic into an error with the same message.
pub(crate) fn catching<R>(work: impl FnOnce() -> R) -> Result<R> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| panic_error(&*payload))
}

fn panic_error(payload: &(dyn Any + Send)) -> Error {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let message = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Error::new(ErrorKind::Panic, format!("panicked: {message}"))
}
