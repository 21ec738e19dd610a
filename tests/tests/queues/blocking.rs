//! Waiting: who is served when, and what closing, failing and timeouts leave behind.

use std::thread::scope;
use std::time::Duration;

use feedline::ErrorKind;
use feedline::queue::{self, PushError, Receiver, RecvError, Sender, Staged};

use crate::{all, fault, panic_quietly, story, until};

fn fifo(capacity: usize) -> (Sender<u32>, Receiver<u32>) {
    queue::blocking("numbers", queue::fifo(capacity)).unwrap()
}

#[test]
fn waiting_pushes_finish_in_order_and_whole_and_close_waits_behind_them() {
    let (sender, receiver) = fifo(2);
    scope(|scope| {
        for (place, mut items) in [vec![0, 1, 2, 3], vec![4, 5, 6], vec![7]].into_iter().enumerate()
        {
            let sender = &sender;
            scope.spawn(move || sender.push_many(&mut items).unwrap());
            until(|| sender.waiting() == place + 1);
        }
        sender.close();
        assert_eq!(sender.push(8), Err(PushError::Closed(8)));
        assert_eq!(sender.push_many(&mut vec![]), Ok(()));
        assert_eq!(all(receiver), [0, 1, 2, 3, 4, 5, 6, 7]);
    });
}

#[test]
fn cancel_hands_back_what_did_not_go_in_and_keeps_the_rest() {
    let (sender, receiver) = fifo(2);
    let mut items = vec![0, 1, 2, 3, 4];
    scope(|scope| {
        let many = scope.spawn(|| sender.push_many(&mut items));
        until(|| sender.waiting() == 1);
        let one = scope.spawn(|| sender.push(5));
        until(|| sender.waiting() == 2);
        receiver.cancel();
        assert_eq!(many.join().unwrap(), Err(PushError::Closed(())));
        assert_eq!(one.join().unwrap(), Err(PushError::Closed(5)));
    });
    assert_eq!((all(receiver), items), (vec![0, 1], vec![2, 3, 4]));
}

#[test]
fn waiting_pops_are_served_in_order_and_may_exceed_the_capacity() {
    let (sender, receiver) = fifo(2);
    scope(|scope| {
        let consumers = [5, 1, 4].map(|count| {
            let (receiver, before) = (&receiver, receiver.waiting());
            let consumer = scope.spawn(move || {
                let mut batch = Vec::new();
                (receiver.pop_exact(count, &mut batch).is_ok(), batch)
            });
            until(|| receiver.waiting() > before);
            consumer
        });
        (0..8).for_each(|item| sender.push(item).unwrap());
        assert!(receiver.is_empty());
        drop(sender);
        let expected = [(true, vec![0, 1, 2, 3, 4]), (true, vec![5]), (false, vec![6, 7])];
        assert_eq!(consumers.map(|consumer| consumer.join().unwrap()), expected);
    });
}

#[test]
fn a_batch_of_ten_comes_through_a_shuffle_queue_of_four_that_keeps_three() {
    let (sender, receiver) = queue::blocking("mix", queue::shuffled(4, 3, 1).unwrap()).unwrap();
    let mut batch = Vec::new();
    scope(|scope| {
        scope.spawn(|| sender.push_many(&mut (0..13).collect()).unwrap());
        receiver.pop_exact(10, &mut batch).unwrap();
    });
    assert_eq!(receiver.len(), 3);
    drop(sender);
    batch.extend(all(receiver));
    batch.sort_unstable();
    assert!(batch.into_iter().eq(0..13));
}

#[test]
fn timeouts_lose_nothing() {
    for timeout in [Duration::ZERO, Duration::from_millis(2)] {
        let (mut sender, mut receiver) = fifo(2);
        sender.set_timeout(Some(timeout));
        receiver.set_timeout(Some(timeout));
        let (mut items, mut batch) = (vec![0, 1, 2], Vec::new());

        assert_eq!(sender.push_many(&mut items), Err(PushError::Full(())));
        assert_eq!(sender.push(9), Err(PushError::Full(9)));
        assert!(matches!(receiver.pop_up_to(3, &mut batch), Err(RecvError::TimedOut)));
        assert_eq!((&items[..], &batch[..]), (&[2][..], &[0, 1][..]));
        assert_eq!(story(receiver.by_ref().take(1)), "<numbers: timed out waiting for the queue>");

        sender.push_many(&mut items).unwrap();
        receiver.pop_exact(3, &mut batch).unwrap();
        assert_eq!(batch, [0, 1, 2]);
        let counters = receiver.stage().counters();
        assert_eq!((counters.received, counters.delivered, counters.high_water), (3, 3, 2));
        assert!(counters.blocked >= 2 * timeout && counters.starved >= 2 * timeout);
    }
}

#[test]
fn the_last_producer_closes_the_queue() {
    let (first, receiver) = fifo(4);
    let second = first.clone();
    assert_eq!(first.feed([Ok(1)]), None);
    assert!(!second.is_closed());
    assert_eq!(second.feed([Ok(2)]), None);
    assert_eq!(all(receiver), [1, 2]);
}

#[test]
fn every_consumer_gets_the_first_cause_after_the_elements_before_it() {
    let (sender, mut receiver) = fifo(4);
    let (late, other) = (sender.clone(), receiver.clone());
    sender.feed([Ok(1), Ok(2), Err(fault("bad record")), Ok(3)]);
    assert_eq!(late.clone().feed([Ok(4)]), Some(4));
    late.fail(fault("another"));
    assert_eq!(story(receiver.by_ref()), "1 2 <numbers: bad record>");
    assert_eq!(story(other), "<numbers: bad record>");
    assert!(matches!(receiver.pop(), Err(RecvError::Failed(e)) if e.kind() == ErrorKind::Source));
}

#[test]
fn a_panic_is_a_cause_and_not_an_end() {
    let (sender, receiver) = fifo(4);
    sender.feed((1..).map(|n| if n < 3 { Ok(n) } else { panic_quietly("boom") }));
    assert_eq!(story(receiver), "1 2 <numbers: panicked: boom>");

    let (sender, receiver) = fifo(4);
    let producer = std::thread::spawn(move || sender.push(1).map(|()| panic_quietly("boom")));
    assert_eq!(story(receiver), "1 <numbers: a producer panicked>");
    assert!(producer.join().is_err());
}

#[test]
fn dropping_the_last_consumer_frees_producers_and_counts_what_was_held() {
    let (sender, receiver) = fifo(3);
    scope(|scope| {
        let producer = scope.spawn(|| sender.clone().feed((0..).map(Ok)));
        until(|| sender.waiting() == 1);
        drop(receiver);
        assert_eq!(producer.join().unwrap(), Some(3));
    });
    let line = sender.stage().to_string();
    assert!(line.starts_with("numbers: 3 in, 0 out, 3 dropped, at most 3 held"), "{line}");
}
