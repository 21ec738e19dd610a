//! Twelve-byte elements through a ring from one thread to another, beside rtrb and heapless.
//!
//! A thread that finds the ring full or empty spins, briefly or for longer, and each ring is given
//! the better of the two. The rings take turns, since the time depends on where the threads land.

use std::hint::{black_box, spin_loop};
use std::thread::scope;
use std::time::Instant;

use feedline::queue::ring::{Event, Ring};

type Element = [i16; 6];

const COUNT: usize = 2_000_000;
const ROUNDS: usize = 31;
const SPINS: [usize; 2] = [1, 32];

/// Nanoseconds an element. `push` and `pop` each try once.
fn race(
    spins: usize,
    mut push: impl FnMut(Element) -> bool + Send,
    mut pop: impl FnMut() -> Option<Element>,
) -> f64 {
    let wait = move || (0..spins).for_each(|_| spin_loop());
    let start = Instant::now();
    scope(|scope| {
        scope.spawn(move || {
            for number in 0..COUNT {
                while !push([number as i16; 6]) {
                    wait();
                }
            }
        });
        let mut taken = 0;
        while taken < COUNT {
            match pop() {
                Some(element) => {
                    assert_eq!(black_box(element)[5], taken as i16);
                    taken += 1;
                }
                None => wait(),
            }
        }
    });
    start.elapsed().as_secs_f64() * 1e9 / COUNT as f64
}

fn ours(capacity: usize, spins: usize) -> f64 {
    let mut slots = vec![[0; 6]; capacity];
    let mut ring = Ring::new(&mut slots[..]);
    let (mut tx, mut rx) = ring.split();
    let pop = move || match rx.pop()? {
        Event::Data(element) => Some(element),
        Event::Gap(_) => unreachable!("`try_push` loses nothing"),
    };
    race(spins, move |element| tx.try_push(element).is_ok(), pop)
}

fn rtrb(capacity: usize, spins: usize) -> f64 {
    let (mut tx, mut rx) = rtrb::RingBuffer::new(capacity);
    race(spins, move |element| tx.push(element).is_ok(), move || rx.pop().ok())
}

fn heapless<const CAPACITY: usize>(spins: usize) -> f64 {
    let mut queue = Box::new(heapless::spsc::Queue::<Element, CAPACITY>::new());
    let (mut tx, mut rx) = queue.split();
    race(spins, move |element| tx.enqueue(element).is_ok(), move || rx.dequeue())
}

fn compare<const CAPACITY: usize>() {
    let medians = SPINS.map(|spins| {
        let round =
            |()| [ours(CAPACITY, spins), rtrb(CAPACITY, spins), heapless::<CAPACITY>(spins)];
        let rounds = [(); ROUNDS].map(round);
        [0, 1, 2].map(|ring| {
            let mut times = rounds.map(|round| round[ring]);
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        })
    });
    let [ours, rtrb, heapless] = [0, 1, 2].map(|ring| medians[0][ring].min(medians[1][ring]));
    println!("{CAPACITY:>8} {ours:>9.1} {rtrb:>6.1} {heapless:>9.1} {:>7.2}×", rtrb / ours);
}

fn main() {
    println!("ns an element, the median of {ROUNDS} rounds");
    println!("capacity  feedline   rtrb  heapless  of rtrb's speed");
    compare::<64>();
    compare::<1024>();
    compare::<16_384>();
}
