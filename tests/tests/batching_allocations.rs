//! Once warm, moving a plain element allocates nothing.
//!
//! The allocator counts for the whole process, so this file has a single test.

use std::alloc::System;

use feedline::Result;
use feedline::batch::{Batcher, Batching, Columns, Form, Pipeline};
use feedline::iter::Dataset;
use feedline::queue;
use feedline::random::Philox;
use feedline::structure::Plain;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

type Frame = [i16; 6];

const BATCH: usize = 256;
const BATCHES: usize = 100;

/// The lines in which threads wait grow when they first reach a new length, which on
/// an unusual schedule is after the warm-up. There are few of them, and they are short.
const LATE_GROWTH: usize = 32;

fn frames() -> impl Iterator<Item = Result<Frame>> + Send {
    (0..=i16::MAX).cycle().map(|number| Ok([number; 6]))
}

/// The allocations of all threads while `batch` runs a hundred times, after a warm-up.
fn allocations(mut batch: impl FnMut()) -> usize {
    (0..20).for_each(|_| batch());
    let region = Region::new(ALLOCATOR);
    (0..BATCHES).for_each(|_| batch());
    region.change().allocations + region.change().reallocations
}

fn check(name: &str, most: usize, batch: impl FnMut()) {
    let count = allocations(batch);
    println!("{name}: {count} allocations for {} elements", BATCH * BATCHES);
    assert!(count <= most, "{name}: {count}");
}

#[test]
fn no_allocation_for_each_element() -> Result<()> {
    assert!(allocations(|| drop(std::hint::black_box(Box::new(0)))) >= BATCHES);

    let mut shuffled = frames().shuffle(1000, Philox::new(1))?;
    let mut batcher = Batcher::new(BATCH, Columns::new(Frame::SPEC, Form::Dense, &[])?)?;
    check("shuffle into columns", 0, || {
        while !batcher.advance() {
            batcher.push(&shuffled.next().unwrap().unwrap()).unwrap();
        }
    });

    let (sender, receiver) = queue::blocking("frames", queue::fifo(64))?;
    std::thread::scope(|scope| {
        for sender in vec![sender; 4] {
            scope.spawn(|| sender.feed(frames()));
        }
        let mut batch = Vec::new();
        check("blocking queue", LATE_GROWTH, || {
            batch.clear();
            receiver.pop_exact(BATCH, &mut batch).unwrap();
        });
        drop(receiver);
    });

    let mut threaded = frames().parallel_map(2, Ok)?.prefetch(8)?;
    check("parallel map and prefetch", LATE_GROWTH, || {
        assert_eq!(threaded.by_ref().take(BATCH).flatten().count(), BATCH);
    });
    drop(threaded);

    // Each batch is a vector of its own.
    let joined = (0..4).fold(Pipeline::new("frames"), |joined, _| joined.source(frames()));
    let kept = joined.filter(|frame| frame[0] % 3 > 0).shuffle(1000, 1);
    let mut batches = kept.batch(Batching::new(BATCH))?;
    check("pipeline", BATCHES + LATE_GROWTH, || {
        assert_eq!(batches.next().unwrap().unwrap().len(), BATCH);
    });
    Ok(())
}
