//! A producer and a consumer on small rings, under loom's schedules and memory orderings.
//!
//! The tests of whole streams try only schedules with at most three preemptions.

use std::boxed::Box;
use std::vec::Vec;

use loom::cell::UnsafeCell;
use loom::sync::Arc;
use loom::thread;

use super::*;

fn halves<const N: usize>() -> (Producer<'static, u32>, Consumer<'static, u32>) {
    Box::leak(Box::new(Ring::new([u32::MAX; N]))).split_from(usize::MAX - 1)
}

/// Each value is its place in the stream, so values and gaps must add up exactly.
fn check_stream<const N: usize>(offered: u32, produce: fn(&mut Producer<'static, u32>)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(move || {
        let (mut tx, mut rx) = halves::<N>();
        let producer = thread::spawn(move || produce(&mut tx));
        let mut place = 0;
        let mut take = |rx: &mut Consumer<'_, u32>| {
            // Like a feed: try the single-value fast path first, then the general path.
            let mut lone = None;
            let _ =
                rx.take_exactly(1, |_| Some(()), |(), values| lone = Some(Event::Data(values[0])));
            match lone.or_else(|| rx.pop())? {
                Event::Data(value) => assert_eq!(value, core::mem::replace(&mut place, value + 1)),
                Event::Gap(lost) => place += lost,
            }
            Some(())
        };
        for _ in 0..3 {
            take(&mut rx);
        }
        producer.join().unwrap();
        while take(&mut rx).is_some() {}
        assert_eq!(place, offered);
        assert!(rx.is_finished());
    });
}

#[test]
fn overruns_are_reported_where_they_happened() {
    check_stream::<1>(4, |tx| (0..4).for_each(|value| _ = tx.push(value)));
}

#[test]
fn a_growing_gap_is_kept_apart_from_the_next() {
    check_stream::<2>(5, |tx| {
        tx.lose(1);
        tx.lose(1);
        tx.push(2);
        tx.lose(1);
        tx.push(4);
    });
}

#[test]
fn a_gap_entry_is_reused_only_after_it_was_passed() {
    loom::model(|| {
        let (mut tx, mut rx) = halves::<8>();
        for value in [1, 3, 5] {
            tx.lose(1);
            tx.push(value);
        }
        tx.lose(1);
        let producer = thread::spawn(move || {
            let kept = tx.push(7);
            tx.lose(5);
            kept
        });
        assert_eq!(rx.pop(), Some(Event::Gap(1)));
        let kept = producer.join().unwrap();
        let rest: Vec<_> = core::iter::from_fn(|| rx.pop()).skip(5).collect();
        match kept {
            true => assert_eq!(rest, [Event::Gap(1), Event::Data(7), Event::Gap(5)]),
            false => assert_eq!(rest, [Event::Gap(7)]),
        }
    });
}

/// Loom tracks only its own cells, so each slot has one that is accessed while it is borrowed.
#[test]
fn no_slot_is_written_while_it_is_read() {
    loom::model(|| {
        let (mut tx, mut rx) = halves::<2>();
        let cells = Arc::new([UnsafeCell::new(()), UnsafeCell::new(())]);
        let producer = thread::spawn({
            let cells = Arc::clone(&cells);
            move || {
                let mut written = 0;
                for _ in 0..3 {
                    let slots = tx.lend();
                    (0..slots.len()).for_each(|i| cells[(written + i) % 2].with_mut(|_| ()));
                    let count = slots.len().min(1);
                    slots.commit(count).unwrap();
                    written += count;
                }
            }
        });
        let mut read = 0;
        for _ in 0..3 {
            if let Some(Event::Data(values)) = rx.lend() {
                (0..values.len()).for_each(|i| cells[(read + i) % 2].with(|_| ()));
                values.commit(1).unwrap();
                read += 1;
            }
        }
        producer.join().unwrap();
    });
}

#[test]
fn no_slot_is_lent_while_it_is_read_with_two_loans_out() {
    loom::model(|| {
        let (tx, mut rx) = halves::<2>();
        let cells = Arc::new([UnsafeCell::new(()), UnsafeCell::new(())]);
        let producer = thread::spawn({
            let cells = Arc::clone(&cells);
            move || {
                let mut lender = Lender::new(tx);
                let [first, second] = [(); 2].map(|()| lender.lend(1).unwrap());
                cells[0].with_mut(|_| ());
                assert!(lender.commit(first));
                let third = lender.lend(1).inspect(|_| cells[0].with_mut(|_| ()));
                cells[1].with_mut(|_| ());
                assert!(lender.commit(second) && third.is_none_or(|loan| lender.commit(loan)));
            }
        });
        for read in 0..3 {
            let Some(Event::Data(values)) = rx.lend() else { break };
            cells[read % 2].with(|_| ());
            values.commit(1).unwrap();
        }
        producer.join().unwrap();
    });
}
