//! Twelve-byte elements from four producers into batches of 256, each way beside its peer.

use std::hint::black_box;
use std::thread::scope;
use std::time::Instant;

use feedline::batch::Pipeline;
use feedline::queue;
use feedline_tests::{succeed, tensorflow};

type Element = [i16; 6];

const PRODUCERS: usize = 4;
const BATCH: usize = 256;
const CAPACITY: usize = 4096;
/// Each queue is also tried with far more room, and its better time counts.
const ROOMY: usize = 16 * CAPACITY;
const MIN_AFTER_POP: usize = 10_000;
const EACH: usize = 1000 * BATCH;
const ROUNDS: usize = 15;

fn element(number: usize) -> Element {
    [number as i16; 6]
}

/// Runs `produce` on each of four threads and `consume` on this one, which counts.
fn race<S: Clone + Send>(sender: S, produce: fn(S), consume: impl FnOnce() -> usize) -> usize {
    scope(|scope| {
        for sender in vec![sender; PRODUCERS] {
            scope.spawn(move || produce(sender));
        }
        consume()
    })
}

/// With no capacity, the channel is unbounded.
fn crossbeam(capacity: Option<usize>) -> usize {
    let (sender, receiver) =
        capacity.map_or_else(crossbeam_channel::unbounded, crossbeam_channel::bounded);
    let produce = |sender: crossbeam_channel::Sender<Element>| {
        (0..EACH).for_each(|number| sender.send(element(number)).unwrap());
    };
    race(sender, produce, || {
        let (mut batch, mut count) = (Vec::new(), 0);
        loop {
            batch.clear();
            batch.extend(receiver.iter().take(BATCH));
            match black_box(&batch).len() {
                0 => return count,
                len => count += len,
            }
        }
    })
}

fn blocking(capacity: usize, produce: fn(queue::Sender<Element>)) -> usize {
    let (sender, receiver) = queue::blocking("elements", queue::fifo(capacity)).unwrap();
    race(sender, produce, || {
        let (mut batch, mut count) = (Vec::new(), 0);
        while receiver.pop_up_to(BATCH, &mut batch).is_ok() {
            count += black_box(&batch).len();
            batch.clear();
        }
        count
    })
}

fn one_at_a_time(capacity: usize) -> usize {
    blocking(capacity, |sender| (0..EACH).for_each(|number| sender.push(element(number)).unwrap()))
}

fn many_at_a_time(capacity: usize) -> usize {
    blocking(capacity, |sender| {
        let mut chunk = Vec::new();
        for start in (0..EACH).step_by(BATCH) {
            chunk.extend((start..start + BATCH).map(element));
            sender.push_many(&mut chunk).unwrap();
        }
    })
}

fn shuffled(pipeline: Pipeline<Element>) -> usize {
    let pipeline = pipeline.capacity(MIN_AFTER_POP + CAPACITY).shuffle(MIN_AFTER_POP, 1);
    pipeline.batch(BATCH).unwrap().map(|batch| black_box(batch.unwrap()).len()).sum()
}

fn shuffled_one_at_a_time() -> usize {
    let sources = [(); PRODUCERS].map(|()| (0..EACH).map(element).map(Ok));
    shuffled(sources.into_iter().fold(Pipeline::new("elements"), Pipeline::source))
}

fn shuffled_many_at_a_time() -> usize {
    let chunk = |start| Ok(Vec::from_iter((start..start + BATCH).map(element)));
    let sources = [(); PRODUCERS].map(|()| (0..EACH).step_by(BATCH).map(chunk));
    shuffled(sources.into_iter().fold(Pipeline::new("elements"), Pipeline::source).unbatch())
}

/// TensorFlow's nanoseconds per element, one at a time and many at a time.
fn shuffle_batch() -> Vec<f64> {
    let settings = [BATCH, MIN_AFTER_POP, MIN_AFTER_POP + CAPACITY, PRODUCERS];
    let output = succeed(tensorflow("time_shuffle_batch.py").args(settings.map(|n| n.to_string())));
    output.split_whitespace().map(|time| time.parse().unwrap()).collect()
}

/// The best nanoseconds per element of each way. They take turns, to share any noise.
fn best_times<const N: usize>(ways: [fn() -> usize; N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (way, best) in ways.iter().zip(&mut best) {
            let start = Instant::now();
            assert_eq!(way(), PRODUCERS * EACH);
            *best = best.min(start.elapsed().as_nanos() as f64 / (PRODUCERS * EACH) as f64);
        }
    }
    best
}

fn report(name: &str, ours: f64, peer: &str, theirs: f64) {
    println!("{name:24} {ours:6.1} ns   {peer:28} {theirs:8.1} ns   {:6.1}x", theirs / ours);
}

fn main() {
    let times = best_times([
        || crossbeam(Some(CAPACITY)),
        || crossbeam(Some(ROOMY)),
        || crossbeam(None),
        || one_at_a_time(CAPACITY),
        || one_at_a_time(ROOMY),
        || many_at_a_time(CAPACITY),
        || many_at_a_time(ROOMY),
        shuffled_one_at_a_time,
        shuffled_many_at_a_time,
    ]);
    let [channel, one, many] = [&times[..3], &times[3..5], &times[5..7]]
        .map(|tries| tries.iter().copied().fold(f64::INFINITY, f64::min));
    let [.., shuffled_one, shuffled_many] = times;
    report("queue, one at a time", one, "crossbeam-channel", channel);
    report("queue, many at a time", many, "crossbeam-channel", channel);
    let tensorflow = shuffle_batch();
    report("shuffled, one at a time", shuffled_one, "shuffle_batch", tensorflow[0]);
    report("shuffled, many at a time", shuffled_many, "shuffle_batch, enqueue_many", tensorflow[1]);
}
