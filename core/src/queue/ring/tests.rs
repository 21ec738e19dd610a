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

#[test]
fn a_loan_that_cannot_be_added_takes_those_behind_it_along() {
    let mut ring = Ring::new([0; 8]);
    let (tx, mut rx) = ring.split();
    let mut lender = Lender::new(tx);
    let [first, second, third] = [(); 3].map(|()| lender.lend(2).unwrap());
    assert!(!lender.commit(second));
    assert!(lender.lend(2).is_none() && !lender.commit(first));
    lender.discard(third);

    let mut again = lender.lend(8).unwrap();
    again.fill(5);
    assert!(lender.lend(1).is_none() && lender.commit(again));
    assert_eq!(drain(&mut rx), [&[Gap(6)][..], &[Data(5); 8]].concat());
}

#[test]
fn another_rings_loan_frees_no_slot() {
    let mut rings = [Ring::new([0; 2]), Ring::new([0; 2])];
    let [(mut ours, mut rx), (mut theirs, _)] =
        rings.each_mut().map(Ring::split).map(|(tx, rx)| (Lender::new(tx), rx));
    let own = ours.lend(2).unwrap();
    assert!(!ours.commit(theirs.lend(2).unwrap()));
    assert!(ours.lend(1).is_none() && rx.pop().is_none() && ours.commit(own));
}

/// Each value is its place in the stream. It is written as the loan is made, as DMA may do at any
/// time from then on, so a slot that was lent twice would show.
#[test]
fn loans_of_any_length_and_number_keep_every_value_and_loss_in_its_place() {
    let mut state = 2u64;
    let mut below = |bound: u32| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as u32 % bound
    };
    for capacity in 1..14 {
        let mut slots = vec![0; capacity];
        let mut ring = Ring::new(&mut slots[..]);
        let (tx, mut rx) = ring.split_from(usize::MAX - 500);
        let (mut lender, mut transfers) = (Lender::new(tx), VecDeque::new());
        let (mut offered, mut ended, mut place) = (0, 0, 0);
        let mut take = |rx: &mut Consumer<'_, u32>| {
            match rx.pop()? {
                Data(value) => assert_eq!(value, core::mem::replace(&mut place, value + 1)),
                Gap(lost) => place += lost,
            }
            Some(())
        };
        for _ in 0..10_000 {
            match below(16) {
                0..3 if transfers.len() < 3 => {
                    let wanted = 1 + below(4);
                    let mut loan = lender.lend(wanted as usize);
                    let slots = loan.iter_mut().flat_map(|loan| loan.iter_mut());
                    slots.zip(offered..).for_each(|(slot, value)| *slot = value);
                    let len = loan.as_ref().map_or(wanted, |loan| loan.len() as u32);
                    transfers.push_back((loan, len));
                    offered += len;
                }
                3..7 if let Some((loan, len)) = transfers.pop_front() => {
                    match loan {
                        Some(loan) if below(20) == 0 => lender.discard(loan),
                        Some(loan) => _ = lender.commit(loan),
                        None => lender.lose(len),
                    }
                    ended += len;
                }
                _ => _ = take(&mut rx),
            }
            let delivered = rx.delivered().wrapping_add(501);
            assert_eq!(ended as usize, delivered + rx.lost() as usize + rx.len());
        }
        while take(&mut rx).is_some() {}
        assert!(place == ended && rx.delivered().wrapping_add(501) > 300 && rx.lost() > 30);
    }
}
