//! The adapters that own threads: order, failures, and what dropping them does.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};

use feedline::Result;
use feedline::iter::{Dataset, Staged};
use feedline::queue::{self, PushError};
use feedline::random::Philox;

use crate::{all, fault, panic_quietly, story, until};

#[test]
fn a_parallel_map_keeps_the_order_when_later_elements_finish_first() {
    let finished = Arc::new(AtomicU32::new(0));
    let map = move |n: u32| {
        // Each even element waits for the odd one after it.
        until(|| n % 2 == 1 || finished.load(SeqCst) > n);
        finished.fetch_max(n, SeqCst);
        Ok(n)
    };
    assert!(all((0..200).map(Ok).parallel_map(2, map).unwrap()).into_iter().eq(0..200));
}

#[test]
fn an_error_of_the_map_is_passed_on_and_a_panic_ends_it() {
    let map = |n| match n {
        1 => Err(fault("odd")),
        3 => panic_quietly("boom"),
        _ => Ok(n),
    };
    for threads in [1, 2, 5] {
        let mapped = (0..).map(Ok).parallel_map(threads, map).unwrap().named("parse");
        assert_eq!(story(mapped), "0 <parse: odd> 2 <parse: panicked: boom>");
    }
}

#[test]
fn a_panic_of_the_source_comes_after_its_elements() -> Result<()> {
    let source = || (0..).map(|n| if n < 2 { Ok(n) } else { panic_quietly("boom") });
    assert_eq!(story(source().prefetch(1)?), "0 1 <prefetch: panicked: boom>");
    assert_eq!(story(source().parallel_map(3, Ok)?), "0 1 <parallel map: panicked: boom>");
    let shared = source().shared();
    assert_eq!(story(shared.clone()), "0 1 <panicked: boom>");
    assert_eq!(story(shared), "<panicked: boom>");
    Ok(())
}

#[test]
fn prefetch_works_ahead_by_its_capacity_and_no_further() {
    let made = Arc::new(AtomicU32::new(0));
    let counter = made.clone();
    let source = std::iter::repeat_with(move || Ok(counter.fetch_add(1, SeqCst)));
    let prefetch = source.prefetch(5).unwrap();
    let stage = prefetch.stage().clone();
    until(|| made.load(SeqCst) == 6);
    drop(prefetch);
    assert_eq!((made.load(SeqCst), stage.counters().dropped), (6, 5));
}

#[test]
fn dropping_wakes_threads_that_wait_far_upstream_and_joins_them_all() -> Result<()> {
    let (sender, receiver) = queue::blocking("live", queue::fifo::<u32>(1))?;
    let (watcher, alive) = (receiver.clone(), Arc::new(()));
    let held = alive.clone();
    let pipeline = receiver
        .prefetch(2)?
        .shuffle(1000, Philox::new(1))?
        .parallel_map(3, move |n| Ok((n, held.clone())))?
        .prefetch(2)?;
    until(|| watcher.waiting() == 1);
    drop((pipeline, watcher));
    assert_eq!(Arc::strong_count(&alive), 1);
    assert_eq!(sender.push(1), Err(PushError::Closed(1)));
    Ok(())
}

#[test]
fn dropping_waits_for_a_closure_that_is_running() {
    let (started, finished) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
    let (start, finish) = (started.clone(), finished.clone());
    let (_sender, nothing) = queue::blocking("never", queue::fifo::<u32>(1)).unwrap();
    let map = move |_| {
        start.store(true, SeqCst);
        // This returns only once the drop has begun.
        let outcome = nothing.pop();
        finish.store(true, SeqCst);
        Ok(outcome?)
    };
    let mapped = (0..).map(Ok).parallel_map(1, map).unwrap();
    until(|| started.load(SeqCst));
    drop(mapped);
    assert!(finished.load(SeqCst));
}

#[test]
fn dropping_does_not_wait_for_another_reader_of_a_shared_dataset() -> Result<()> {
    let (sender, receiver) = queue::blocking("live", queue::fifo::<u32>(1))?;
    let (watcher, shared) = (receiver.clone(), receiver.shared());
    let mut outsider = shared.clone();
    let outsider = std::thread::spawn(move || outsider.next());
    until(|| watcher.waiting() == 1);

    let asked = Arc::new(AtomicBool::new(false));
    let (ask, mut shared) = (asked.clone(), shared);
    let reader = std::iter::from_fn(move || {
        ask.store(true, SeqCst);
        shared.next()
    });
    let pipeline = reader.prefetch(1)?;
    until(|| asked.load(SeqCst));
    drop(pipeline);
    sender.push(7).unwrap();
    assert_eq!(outsider.join().unwrap().unwrap()?, 7);
    Ok(())
}

/// `Cell` can be sent but not shared, and only ever has one owner in a queue.
#[test]
fn both_ends_of_a_queue_can_be_shared_if_its_items_can_be_sent() {
    let (sender, receiver) = queue::blocking("cells", queue::fifo(1)).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| sender.push(std::cell::Cell::new(7)).unwrap());
        assert_eq!(scope.spawn(|| receiver.pop()).join().unwrap().unwrap().get(), 7);
    });
}
