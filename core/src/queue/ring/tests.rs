use std::collections::VecDeque;
use std::vec;
use std::vec::Vec;

use super::*;
use crate::buffer::TooSmall;
use Event::{Data, Gap};

fn drain(rx: &mut Consumer<'_, u32>) -> Vec<Event<u32>> {
    core::iter::from_fn(|| rx.pop()).collect()
}

#[test]
fn holds_exactly_its_capacity_across_the_wrap_of_the_counters() {
    for capacity in 0..8 {
        let mut slots = vec![0; capacity as usize];
        let mut ring = Ring::new(&mut slots[..]);
        let (mut tx, mut rx) = ring.split_from(usize::MAX - 9);
        for _ in 0..20 {
            assert!((0..capacity).all(|value| tx.push(value)));
            assert_eq!(tx.try_push(99), Err(99));
            assert_eq!((rx.len(), rx.lost()), (capacity as usize, 0));
            assert_eq!(drain(&mut rx), (0..capacity).map(Data).collect::<Vec<_>>());
        }
    }
}

#[test]
fn with_all_gaps_waiting_it_keeps_losing_into_the_last() {
    let mut ring = Ring::new([0; 16]);
    let (mut tx, mut rx) = ring.split();
    for value in 0..4 {
        tx.push(value);
        tx.lose(1);
    }
    assert!(!tx.push(4) && !tx.push(5));
    assert_eq!([rx.pop(), rx.pop()], [Some(Data(0)), Some(Gap(1))]);
    assert!(tx.push(6));
    assert_eq!(drain(&mut rx), [Data(1), Gap(1), Data(2), Gap(1), Data(3), Gap(3), Data(6)]);
}

#[test]
fn a_gap_at_the_end_is_reported_before_the_ring_is_finished() {
    let mut ring = Ring::new([0; 1]);
    let (mut tx, mut rx) = ring.split();
    assert_eq!(tx.push_slice(&[1, 2, 3]), 1);
    drop(tx);
    assert_eq!(rx.pop(), Some(Data(1)));
    assert!(!rx.is_finished());
    assert_eq!(rx.pop(), Some(Gap(2)));
    assert!(rx.is_finished());
}

#[test]
fn a_loan_changes_nothing_until_it_is_committed() {
    let mut ring = Ring::new([0; 4]);
    let (mut tx, mut rx) = ring.split();
    tx.lend().copy_from_slice(&[1, 2, 3, 4]);
    assert_eq!(tx.lend().commit(5), Err(TooSmall { needed: 5, capacity: 4 }));
    assert!(rx.is_empty());
    tx.lend().commit(3).unwrap();

    let Some(Data(values)) = rx.lend() else { panic!("three values are waiting") };
    assert_eq!(*values, [1, 2, 3]);
    assert_eq!(values.commit(4), Err(TooSmall { needed: 4, capacity: 3 }));
    assert_eq!(drain(&mut rx), [Data(1), Data(2), Data(3)]);
}

/// The ring as its documentation describes it.
#[derive(Default)]
struct Model {
    capacity: usize,
    events: VecDeque<Event<u32>>,
}

impl Model {
    fn values(&self) -> usize {
        self.events.iter().filter(|event| matches!(event, Data(_))).count()
    }

    fn push(&mut self, value: u32) -> bool {
        let fits = self.values() < self.capacity && self.events.len() - self.values() < MAX_GAPS;
        match fits {
            true => self.events.push_back(Data(value)),
            false => self.lose(1),
        }
        fits
    }

    fn lose(&mut self, count: u32) {
        match self.events.back_mut() {
            Some(Gap(lost)) => *lost += count,
            _ => self.events.push_back(Gap(count)),
        }
    }

    fn pop(&mut self) -> Option<Event<u32>> {
        // The last gap stays, emptied, until a value follows it.
        if let [Gap(lost)] = self.events.make_contiguous() {
            return (*lost > 0).then(|| Gap(core::mem::take(lost)));
        }
        self.events
            .pop_front()
            .and_then(|event| if event == Gap(0) { self.pop() } else { Some(event) })
    }
}

#[test]
fn random_operations_agree_with_a_naive_model() {
    let mut state = 1u64;
    let mut below = |bound: u32| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as u32 % bound
    };
    for capacity in 1..12 {
        let mut model = Model { capacity, ..Model::default() };
        let mut slots = vec![0; capacity];
        let mut ring = Ring::new(&mut slots[..]);
        let (mut tx, mut rx) = ring.split_from(usize::MAX - 500);
        let mut offered = 0;
        for _ in 0..10_000 {
            let count = 1 + below(3);
            match below(12) {
                0..3 => {
                    assert_eq!(tx.push(offered), model.push(offered));
                    offered += 1;
                }
                3 => {
                    let values: Vec<u32> = (offered..offered + count).collect();
                    let kept = values.iter().filter(|&&value| model.push(value)).count();
                    assert_eq!(tx.push_slice(&values), kept);
                    offered += count;
                }
                4 | 5 => {
                    tx.lose(count);
                    model.lose(count);
                    offered += count;
                }
                _ => assert_eq!(rx.pop(), model.pop()),
            }
            let delivered = rx.delivered().wrapping_add(501);
            assert_eq!(offered as usize, delivered + rx.lost() as usize + rx.len());
        }
    }
}
