//! Eight producers and four consumers, with closes, errors and panics at random.

use std::sync::Mutex;
use std::thread::scope;
use std::time::Duration;

use feedline::queue::{self, PushError, Queue, Receiver, RecvError, Sender, Staged};
use feedline_tests::seeded;
use rand::RngExt;

use crate::{fault, panic_quietly};

/// A producer, and its count of the items that it made before this one.
type Item = (u64, u32);

#[derive(Default)]
struct Ledger {
    accepted: Mutex<Vec<Item>>,
    /// Whether any producer failed or panicked.
    failed: Mutex<bool>,
}

fn produce<Q: Queue<Item>>(mut sender: Sender<Item, Q>, id: u64, seed: u64, ledger: &Ledger) {
    let mut dice = seeded(seed * 100 + id);
    sender.set_timeout(dice.random_bool(0.3).then_some(Duration::from_micros(20)));
    let mut made = 0;
    while made < 150 {
        let count = dice.random_range(1..12);
        let offered: Vec<Item> = (made..made + count).map(|number| (id, number)).collect();
        let mut left = offered.clone();
        let outcome = match count {
            1..4 => sender.push(left[0]).map(|()| _ = left.remove(0)).is_ok(),
            _ => sender.push_many(&mut left) != Err(PushError::Closed(())),
        };
        let accepted = &offered[..offered.len() - left.len()];
        assert_eq!([accepted, &left].concat(), offered);
        ledger.accepted.lock().unwrap().extend(accepted);
        made += accepted.len() as u32;
        match dice.random_range(0..1000) {
            _ if !outcome && sender.is_closed() => return,
            0 => sender.close(),
            1 => sender.cancel(),
            roll @ (2 | 3) => {
                *ledger.failed.lock().unwrap() = true;
                return if roll == 2 { sender.fail(fault("bad")) } else { panic_quietly("boom") };
            }
            _ => {}
        }
    }
}

fn consume<Q: Queue<Item>>(mut receiver: Receiver<Item, Q>, id: u64, seed: u64) -> Vec<Item> {
    let mut dice = seeded(seed * 100 + id);
    receiver.set_timeout(dice.random_bool(0.3).then_some(Duration::from_micros(20)));
    let mut got = Vec::new();
    loop {
        let (count, kind) = (got.len() + dice.random_range(1..30), dice.random_range(0..3));
        let outcome = match kind {
            0 => receiver.pop().map(|item| got.push(item)),
            1 => receiver.pop_up_to(count, &mut got),
            _ => receiver.pop_exact(count, &mut got),
        };
        let is_end = matches!(outcome, Err(RecvError::Closed | RecvError::Failed(_)));
        if is_end && receiver.is_empty() {
            return got;
        }
    }
}

/// Returns whether the queue failed.
fn run<Q: Queue<Item> + Send>(queue: Q, seed: u64, keeps_order: bool) -> bool {
    let (sender, receiver) = queue::blocking("stress", queue).unwrap();
    let ledger = &Ledger::default();
    // The scope ends only when every thread has.
    let got: Vec<Vec<Item>> = scope(|scope| {
        let start = |(sender, id)| scope.spawn(move || produce(sender, id, seed, ledger));
        let producers: Vec<_> = vec![sender; 8].into_iter().zip(0..).map(start).collect();
        let start = |(receiver, id)| scope.spawn(move || consume(receiver, id, seed));
        let consumers: Vec<_> = vec![receiver.clone(); 4].into_iter().zip(8..).map(start).collect();
        for panic in producers.into_iter().filter_map(|producer| producer.join().err()) {
            assert_eq!(panic.downcast_ref(), Some(&"boom"));
        }
        consumers.into_iter().map(|consumer| consumer.join().unwrap()).collect()
    });
    for (items, id) in got.iter().flat_map(|items| (0..8).map(move |id| (items, id))) {
        assert!(!keeps_order || items.iter().filter(|item| item.0 == id).is_sorted());
    }
    let (mut accepted, mut got) = (ledger.accepted.lock().unwrap(), got.concat());
    accepted.sort_unstable();
    got.sort_unstable();
    assert_eq!(got, *accepted, "seed {seed}");
    let counters = receiver.stage().counters();
    assert_eq!((counters.received, counters.held()), (got.len() as u64, 0));
    let failed = *ledger.failed.lock().unwrap();
    assert_eq!(matches!(receiver.pop(), Err(RecvError::Failed(_))), failed);
    failed
}

#[test]
fn no_element_is_lost_or_doubled_and_no_thread_hangs() {
    let failures = (0..200).filter(|&seed| {
        let capacity = 1 + seed as usize % 23;
        match seed % 2 {
            0 => run(queue::fifo(capacity), seed, true),
            _ => run(queue::shuffled(capacity, capacity / 2, seed).unwrap(), seed, false),
        }
    });
    assert!((1..200).contains(&failures.count()));
}
