//! Every stage's snapshot. A state is refused whole, or gives a stage that works.
//!
//! The input is the number of a stage, and a state, which gets a right frame and checksum.

#![no_main]

use feedline::buffer::Heap;
use feedline::event::Events;
use feedline::feed::{Channel, Feed, Recipe};
use feedline::queue::{ByteFifo, EpochProducer, Fifo, Queue, ShuffleQueue};
use feedline::random::Philox;
use feedline::sequence::{
    ElementSaver, ElementSequence, Handle, Sequence, SequenceSlot, Settings, SparseTable,
    StateSaver, TableSlot,
};
use feedline::structure::{ElementBuf, Spec, spec};
use feedline::tensor::{AnyTensor, Dense, Sparse, Strings};
use feedline::window::{OnGap, Scale, Windowing, Windows};
use feedline::wire::Snapshot;
use feedline_fuzz::{accepted, snapshot, written};

feedline_fuzz::target!();

fn seeds() -> Vec<Vec<u8>> {
    (0..).zip(stages()).map(|(number, stage)| [vec![number], stage.state()].concat()).collect()
}

fn check(input: &[u8]) -> Option<()> {
    let (&number, state) = input.split_first()?;
    STAGES.with(|stages| stages.get(usize::from(number))?.check(state))
}

thread_local!(static STAGES: Vec<Box<dyn Stage>> = stages());

trait Stage {
    fn state(&self) -> Vec<u8>;
    fn check(&self, state: &[u8]) -> Option<()>;
}

/// A way to make a stage that is in the middle of its work, and a step of that work.
impl<S: Snapshot, New: Fn() -> S, Step: Fn(&mut S, u8)> Stage for (New, Step) {
    fn state(&self) -> Vec<u8> {
        written(|sink| self.0().write_state(sink))
    }

    fn check(&self, state: &[u8]) -> Option<()> {
        let ((new, step), mut stage) = (self, self.0());
        let saved = |stage: &S| stage.save(&mut Heap::new()).unwrap().to_vec();
        // The state may also be a whole frame.
        accepted(new().restore(state));
        if accepted(stage.restore(&snapshot(S::KIND, S::VERSION, state))).is_none() {
            assert_eq!(saved(&stage), saved(&new()), "a refusal changes nothing");
            return None;
        }
        let mut twin = new();
        twin.restore(&saved(&stage)).unwrap();
        for number in 0..12 {
            assert_eq!(saved(&twin), saved(&stage), "a restored stage goes the same way");
            step(&mut stage, number);
            step(&mut twin, number);
        }
        Some(())
    }
}

/// A stage that starts as `new` makes it, after three of its steps.
fn stage<S: Snapshot + 'static>(new: fn() -> S, step: fn(&mut S, u8)) -> Box<dyn Stage> {
    let busy = move || {
        let mut stage = new();
        (0..3).for_each(|number| step(&mut stage, number));
        stage
    };
    Box::new((busy, step))
}

fn step_queue(queue: &mut impl Queue<u16>, number: u8) {
    _ = (queue.push(number.into()), queue.push(7), queue.pop());
    assert!(queue.len() <= queue.capacity());
}

const WINDOWING: Windowing = Windowing::new(4, 2).with_on_gap(OnGap::Flag);
const RECIPE: Recipe<[i16; 1], f32> = Recipe::new(&[Channel::new("x", Scale::IDENTITY)], WINDOWING);
const STEPS: Spec = spec!(tuple(u8[?], sparse(i64[?])));
/// Windows that overlap, with one row before a count above 99; and the mean of two scores.
const WITH_EVENTS: Recipe<'static, [i16; 1], f32, 1> =
    Recipe::new(&[Channel::new("x", Scale::IDENTITY)], Windowing::new(5, 4)).with_events(
        Events::constant(&[17, 9, 1, 4, 1, 1, 10_000, 0, -1, 0, 1, 2, 3, 1 << 23, 2, 1, 0]),
    );

const PAIRS: Settings = Settings::unroll(2).batch_size(2);

fn stages() -> Vec<Box<dyn Stage>> {
    vec![
        stage(|| Fifo::new([0u16; 5]), step_queue),
        stage(|| ShuffleQueue::new([0u16; 7], 2, Philox::new(9)).unwrap(), step_queue),
        stage(
            || ByteFifo::new([0u8; 30]),
            |queue, number| _ = (queue.push(&[number; 3]), queue.push(&[]), queue.pop()),
        ),
        stage(
            || EpochProducer::range(0..5).unwrap().shuffle(3).forever(),
            |rows, _| assert!(rows.next().is_none_or(|row| row < 5)),
        ),
        stage(
            || Windows::new(Windowing::new(3, 5), 2, Heap::<i16>::new()).unwrap(),
            |windows, number| {
                if windows.advance(&mut &[number.into(); 3][..]) {
                    assert_eq!(windows.current().samples().len(), 6);
                }
            },
        ),
        stage(
            || Feed::new(&RECIPE, Heap::new()).unwrap(),
            |feed, number| {
                feed.gap(u32::from(number % 4 == 1));
                if feed.push([number.into()]) {
                    assert_eq!(feed.window().samples().len(), 4);
                }
            },
        ),
        stage(
            || Feed::new(&WITH_EVENTS, Heap::new()).unwrap(),
            |feed, number| {
                for count in [number, 200, number / 2] {
                    if feed.push([count.into()]) {
                        assert_eq!(feed.window().samples().len(), 5);
                        _ = feed.detect(&[number]);
                    }
                }
                assert!(feed.due() > 0);
            },
        ),
        stage(
            || StateSaver::new(PAIRS, 0u16, [SequenceSlot::EMPTY; 2]).unwrap(),
            |saver, number| {
                saver.current().finish(|row| row.steps().len() as u16);
                _ = saver.push(Sequence::live(number % 2, [0u8; 3]));
                _ = (saver.append(&0, &[1, 2]), saver.append(&1, &[3, 4]), saver.advance());
                match number {
                    5 => _ = saver.gap(&0),
                    9 => _ = saver.close(),
                    _ => {}
                }
            },
        ),
        stage(
            || StateSaver::new(PAIRS, vec![0.5f32], Heap::new()).unwrap(),
            |saver, number| {
                saver.current().finish(|row| vec![row.steps().len() as f32]);
                let sequence = Sequence::new(format!("é{number}"), vec![[1i16, 2]; 5]);
                _ = (saver.push(sequence.with_context((true, 7usize))), saver.advance());
            },
        ),
        stage(
            || ElementSaver::new(PAIRS, STEPS, spec!(none()), &0u8, 3).unwrap(),
            |saver, number| {
                let batch = saver.current();
                _ = (accepted(batch.steps()), accepted(batch.context()));
                if let Some(states) = accepted(batch.states()) {
                    accepted(batch.finish(&states));
                }
                let sparse = Sparse::new(&[1i64, 2], &[5i64, 6], [3]).unwrap();
                let steps: [AnyTensor; 2] = [Dense::vector(&[1u8, 2, 3]).into(), sparse.into()];
                let steps = ElementBuf::new(STEPS, steps.map(Into::into).into()).unwrap();
                _ = (saver.push(ElementSequence::new(number, steps)), saver.advance());
            },
        ),
        stage(
            || SparseTable::new([TableSlot::EMPTY; 4], [0; 40]),
            |table, number| {
                let words = Strings::new(b"abc", &[0, 1, 3]).unwrap();
                let _ = table.add(Sparse::new(&[0i32, 1, 1, 2], words, [2, 3]).unwrap());
                for handle in handles() {
                    let Ok(found) = table.get(handle) else { continue };
                    Sparse::new(found.indices(), found.values(), found.shape()).unwrap();
                    if number % 4 == 3 {
                        table.remove(handle).unwrap();
                    }
                }
            },
        ),
    ]
}

/// The handles that a table of four slots gives first.
fn handles() -> [Handle; 4] {
    let mut table = SparseTable::new([TableSlot::EMPTY; 4], [0; 40]);
    [(); 4].map(|()| table.add(Sparse::new(&[0i32], &[0u8], [1]).unwrap()).unwrap())
}
