//! Stopping a queue or a producer after every step, and going on in a fresh one.

use std::fmt::Debug;

use feedline::buffer::{Heap, TooSmall};
use feedline::queue::{self, ByteFifo, EpochProducer, Fifo, Queue, ShuffleQueue};
use feedline::random::Philox;
use feedline::wire::{Cursor, RestoreError, Snapshot};
use feedline_tests::{hex, seeded};
use rand::RngExt;

fn saved(stage: &impl Snapshot) -> Vec<u8> {
    stage.save(&mut Heap::new()).unwrap().to_vec()
}

/// Takes 150 steps twice: in one object, and in a fresh one restored before each.
fn check_resumes<S: Snapshot, R: PartialEq + Debug>(
    fresh: impl Fn() -> S,
    step: impl Fn(&mut S, u8, u8) -> R,
) {
    let (mut whole, mut bytes, mut dice) = (fresh(), saved(&fresh()), seeded(1));
    for number in 0..150 {
        let (mut resumed, roll) = (fresh(), dice.random());
        assert_eq!(resumed.restore(&bytes), Ok(&[][..]));
        assert_eq!(step(&mut resumed, number, roll), step(&mut whole, number, roll));
        bytes = saved(&resumed);
    }
}

fn step_queue(queue: &mut impl Queue<u16>, number: u8, roll: u8) -> String {
    match (number, roll) {
        (140, _) => queue.close(),
        (_, ..140) => return format!("{:?}", queue.push(number.into())),
        _ => return format!("{:?}", queue.pop()),
    }
    String::new()
}

#[test]
fn queues_resume_after_every_step() {
    check_resumes(|| Fifo::new([0u16; 5]), step_queue);
    check_resumes(|| queue::fifo(5), step_queue);
    check_resumes(|| ShuffleQueue::new([0u16; 7], 3, Philox::new(9)).unwrap(), step_queue);
    check_resumes(|| queue::shuffled(7, 3, 9).unwrap(), step_queue);
}

#[test]
fn a_byte_queue_resumes_and_is_full_at_the_same_moments() {
    check_resumes(
        || ByteFifo::new([0u8; 41]),
        |queue, number, roll| match (number, roll) {
            (140, _) => format!("{:?}", (queue.close(), queue.len())),
            (_, ..150) => format!("{:?}", queue.push(&vec![number; usize::from(roll % 11)])),
            _ => format!("{:?}", queue.pop()),
        },
    );
}

#[test]
fn a_producer_resumes_after_every_row_and_at_the_edges_of_epochs() {
    let fresh = || EpochProducer::range(10..17).unwrap().epochs(20).unwrap();
    check_resumes(fresh, |producer, _, _| producer.next());
    check_resumes(|| fresh().shuffle(3), |producer, _, _| producer.next());
}

fn wrapped_fifo() -> Fifo<u16, [u16; 2]> {
    let mut fifo = Fifo::new([0; 2]);
    fifo.push_many(&mut (1..3)).unwrap();
    fifo.pop().unwrap();
    fifo.push(0x0403).unwrap();
    fifo
}

fn wrapped_bytes() -> ByteFifo<[u8; 14]> {
    let mut bytes = ByteFifo::new([0; 14]);
    bytes.push(b"abc").and(bytes.push(b"de")).unwrap();
    bytes.pop().unwrap();
    bytes.push(b"f").unwrap();
    bytes
}

#[test]
fn the_bytes_of_each_snapshot_are_pinned() {
    let mut shuffled = ShuffleQueue::new([0u8; 4], 1, Philox::with_key(5, 6)).unwrap();
    shuffled.push(9).unwrap();
    shuffled.close();
    let mut producer = EpochProducer::range(0..3).unwrap().shuffle(7).forever();
    producer.nth(3);
    let cases = [
        (saved(&wrapped_fifo()), "fifo", "07  02 00 02 0200 0304"),
        (saved(&shuffled), "shuf", "08  01 050600 01 01 01 09"),
        (saved(&wrapped_bytes()), "byfi", "07  00 07 026465 0166"),
        (saved(&producer), "prod", "05  03 01 07 01 01"),
    ];
    for (bytes, kind, state) in cases {
        assert_eq!(
            bytes[..bytes.len() - 4],
            [b"FLsn", kind.as_bytes(), &[1], &hex(state)].concat()
        );
    }
}

#[test]
fn a_snapshot_moves_to_other_storage_if_it_fits() {
    let mut heap = queue::fifo::<u16>(100);
    heap.restore(&saved(&wrapped_fifo())).unwrap();
    assert!(heap.pop_exact(2).unwrap().eq([2, 0x0403]));

    let mut words = ByteFifo::new([0u32; 4]);
    words.restore(&saved(&wrapped_bytes())).unwrap();
    assert_eq!(words.pop(), Ok(&b"de"[..]));
    assert_eq!(words.pop(), Ok(&b"f"[..]));
}

#[test]
fn other_settings_are_refused_by_name_and_change_nothing() {
    fn refusal(mut stage: impl Snapshot, other: &impl Snapshot) -> RestoreError {
        let before = saved(&stage);
        let error = stage.restore(&saved(other)).unwrap_err();
        assert_eq!(saved(&stage), before);
        error
    }
    let other = |setting, saved, current| RestoreError::OtherSetting { setting, saved, current };
    let too_small = |needed, capacity| RestoreError::TooSmall(TooSmall { needed, capacity });
    let (rows, shuffled) = (|len| EpochProducer::range(0..len).unwrap(), queue::shuffled::<u8>);

    assert_eq!(refusal(queue::fifo::<u32>(2), &wrapped_fifo()), other("item size", 2, 4));
    assert_eq!(refusal(queue::fifo::<u16>(1), &wrapped_fifo()), too_small(2, 1));
    assert_eq!(refusal(ByteFifo::new([0u8; 10]), &wrapped_bytes()), too_small(11, 10));
    assert_eq!(refusal(rows(3), &rows(4)), other("rows", 4, 3));
    assert_eq!(refusal(rows(3).shuffle(1), &rows(3).shuffle(2)), other("seed", 2, 1));
    let error = refusal(shuffled(4, 1, 0).unwrap(), &shuffled(4, 2, 0).unwrap());
    assert_eq!(error, other("min_after_pop", 2, 1));
}

#[test]
fn any_state_is_refused_whole_or_leaves_a_working_stage() {
    fn check<S: Snapshot>(fresh: impl Fn() -> S, drain: impl Fn(&mut S)) {
        let mut dice = seeded(2);
        for _ in 0..5000 {
            let byte = |_| [0, 0, 1, 1, 2, 3, 13, 255][dice.random_range(0..8)];
            let (state, mut stage) = ((0..9).map(byte).collect::<Vec<u8>>(), fresh());
            match stage.read_state(1, Cursor::new(&state[..dice.random_range(0..10)])) {
                Ok(()) => drain(&mut stage),
                Err(_) => assert_eq!(saved(&stage), saved(&fresh())),
            }
        }
    }
    check(wrapped_fifo, |queue| assert_eq!(queue.len(), queue.clear()));
    check(wrapped_bytes, |queue| (0..queue.len()).for_each(|_| assert!(queue.pop().is_ok())));
    check(|| EpochProducer::range(0..3).unwrap().forever(), |rows| assert!(rows.next().is_some()));
}
