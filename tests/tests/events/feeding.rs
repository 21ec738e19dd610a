//! A feed's triggered windows and detections, on random streams with gaps and any chunking.

use feedline::buffer::Heap;
use feedline::device::{HostFeed, Inputs};
use feedline::event::{DetectError, Events};
use feedline::feed::{Feed, Frame, Mismatch, Recipe, RecipeError, StepBuffer};
use feedline::queue::ring::Ring;
use feedline::recipe::Lock;
use feedline::window::Windowing;
use feedline::wire::Snapshot;
use feedline_tests::{seeded, sound};
use rand::{Rng, RngExt};

use crate::naive::{self, Detector, Scored, Trigger};

/// Windows with the frames up to their ends, lost ones included; and detections, likewise.
#[derive(Debug, Default, PartialEq)]
struct Outcome {
    windows: Vec<(usize, Vec<f32>)>,
    detections: Vec<(usize, usize)>,
}

/// Unbroken runs of frames, each with how many are lost after it.
type Runs<F> = Vec<(Vec<F>, u32)>;

/// Scores that depend only on the window's number, and often tie.
fn scores(window: usize) -> [u8; 4] {
    let mut random = seeded(window as u64);
    [(); 4].map(|()| [0, 64, 128, 192, 255, random.random()][random.random_range(0..6)])
}

/// Plays `runs` through a ring in random pieces, and now and then goes on from a snapshot.
fn play<'a, F: Frame + Copy + Default + 'a, W: StepBuffer>(
    new_feed: impl Fn() -> Feed<'a, F, Heap<f32>, W, 1>,
    runs: &Runs<F>,
    random: &mut impl Rng,
) -> Outcome {
    let (mut ring, mut feed, mut outcome) =
        (Ring::new([F::default(); 97]), new_feed(), Outcome::default());
    let ((mut tx, mut rx), mut lost) = (ring.split(), 0);
    for (frames, lost_after) in runs {
        let mut frames = &frames[..];
        while !frames.is_empty() {
            let len = if random.random() { 1 } else { random.random_range(1..90) };
            tx.push_slice(frames.split_off(..len.min(frames.len())).unwrap());
            let mut soonest = rx.delivered() + feed.due();
            while feed.advance(&mut rx) {
                assert!(rx.delivered() >= soonest || feed.window().lost() > 0);
                soonest = rx.delivered() + feed.due();
                if random.random_bool(0.1) {
                    let saved = feed.save(&mut Heap::new()).unwrap().to_vec();
                    feed = new_feed();
                    feed.restore(&saved).unwrap();
                }
                let (time, given) = (rx.delivered() + lost, scores(outcome.windows.len()));
                outcome.windows.push((time, feed.window().samples().to_vec()));
                let found = match random.random_range(0..3) {
                    0 => feed.detect(&given),
                    1 => feed.detect(&given.map(|score| (i16::from(score) - 128) as i8)),
                    _ => feed.detect(&given.map(|score| f32::from(score) / 256.0)),
                };
                outcome.detections.extend(found.unwrap().map(|class| (time, class)));
                assert_eq!(feed.detect(&given), Err(DetectError::NoWindow));
            }
        }
        tx.lose(*lost_after);
        lost += *lost_after as usize;
    }
    outcome
}

fn play_on_host(
    lock: &Lock,
    runs: &Runs<[f32; 3]>,
    random: &mut impl Rng,
) -> (Vec<f32>, Vec<(usize, usize)>) {
    let (mut feed, mut samples, mut found) =
        (HostFeed::new(lock, None).unwrap(), Vec::new(), Vec::new());
    let window_len: usize = lock.window_shape().iter().product();
    for (frames, lost) in runs {
        for piece in frames.chunks(random.random_range(1..200)) {
            let Inputs::Float(made) = feed.push(piece.as_flattened()).unwrap() else { panic!() };
            let first = samples.len() / window_len;
            samples.extend(made);
            let given: Vec<_> = (first..samples.len() / window_len).flat_map(scores).collect();
            found.extend(
                feed.detect(&given).unwrap().iter().map(|it| (it.frames as usize, it.class)),
            );
        }
        feed.lose(*lost).unwrap();
    }
    (samples, found)
}

/// Rows of units, with the frames that it takes to make the first and each further one.
type Rows = (Vec<[f64; 3]>, usize, usize);

fn expected(
    trigger: &Trigger,
    hop: Option<usize>,
    detector: &Detector,
    runs: &Runs<[i16; 3]>,
    rows_of: impl Fn(&[[i16; 3]]) -> Rows,
) -> Outcome {
    let (mut windows, mut scored, mut time) = (Vec::new(), Vec::<Scored>::new(), 0);
    for (run, (frames, lost)) in runs.iter().enumerate() {
        let (rows, first, further) = rows_of(frames);
        let starts: Vec<_> = match hop {
            Some(hop) => (0..(rows.len() + 1).saturating_sub(trigger.size)).step_by(hop).collect(),
            None => trigger.fired(&rows).iter().map(|t| t - trigger.before).collect(),
        };
        for start in starts {
            let end = time + first + (start + trigger.size - 1) * further;
            scored.push((run, end, scores(windows.len())));
            let samples = rows[start..][..trigger.size].as_flattened().iter().map(|&it| it as f32);
            windows.push((end, samples.collect()));
        }
        time += frames.len() + *lost as usize;
    }
    Outcome { windows, detections: detector.detections(&scored) }
}

#[test]
fn windows_and_detections_are_the_naive_models() {
    let (mut windows, mut detections) = (0, 0);
    for seed in 0..120 {
        let mut random = seeded(seed);
        let (trigger, detector) = (Trigger::random(&mut random), Detector::random(&mut random));
        let hop = (seed % 5 == 4).then(|| random.random_range(1..30));
        let counts_per_unit = [[100.0; 3], [128.0, 100.0, 250.0]][seed as usize / 3 % 2];
        let (has_steps, reads_counts) = (seed % 3 == 0, seed % 3 < 2);
        let device = format!("device.counts_per_unit = {counts_per_unit:?}\n");
        let lock = naive::lock(
            &[
                if reads_counts { &device } else { "" },
                if has_steps {
                    "signal = [{ step = 'decimate', by = 2 }, { step = 'preemphasis' }]\n"
                } else {
                    ""
                },
                &hop.map_or(trigger.keys(["x", "y", "z"]), |hop| {
                    format!("window = {{ size = {}, hop = {hop} }}\n", trigger.size)
                }),
                &detector.keys(),
            ]
            .concat(),
        );
        let mut run = |_| {
            let len = random.random_range(1..700);
            (naive::bursts(&mut random, len), random.random_range(1..60))
        };
        let runs: Runs<[i16; 3]> = (0..4).map(&mut run).collect();
        let in_units = |frames: &[[i16; 3]]| naive::in_units(frames, counts_per_unit);
        let as_floats = |(frames, lost): &(Vec<_>, u32)| {
            (in_units(frames).iter().map(|row| row.map(|it| it as f32)).collect(), *lost)
        };
        let float_runs: Runs<[f32; 3]> = runs.iter().map(as_floats).collect();

        let expected = expected(&trigger, hop, &detector, &runs, |frames| match lock.signal() {
            Some(design) => {
                let counts = [0, 1, 2].map(|at| design.outputs()[at].counts_per_unit().into());
                let rows = naive::in_units(
                    sound::rows(design, frames.as_flattened()).as_chunks().0,
                    counts,
                );
                (rows, design.steps().span(), design.steps().hop())
            }
            None => (in_units(frames), 1, 1),
        });
        let (columns, events) = (lock.channels(None), lock.events().unwrap());
        let counts = Recipe::<[i16; 3], f32>::new(&columns, lock.windowing());
        let found = match lock.signal() {
            Some(design) => {
                let (inputs, steps) = (design.channels(), design.steps());
                let recipe = counts.with_steps(&inputs, &steps).with_events(events);
                play(
                    || Feed::with_steps(&recipe, Heap::new(), Heap::new()).unwrap(),
                    &runs,
                    &mut random,
                )
            }
            None if reads_counts => {
                let recipe = counts.with_events(events);
                play(|| Feed::new(&recipe, Heap::new()).unwrap(), &runs, &mut random)
            }
            None => {
                let recipe = Recipe::new(&columns, lock.windowing()).with_events(events);
                play(|| Feed::new(&recipe, Heap::new()).unwrap(), &float_runs, &mut random)
            }
        };
        assert_eq!(found, expected, "seed {seed}: {trigger:?}, {detector:?}");

        let (samples, found) = play_on_host(&lock, &float_runs, &mut random);
        let wanted = expected.windows.iter().flat_map(|window| &window.1);
        assert!(samples.len() == wanted.clone().count(), "seed {seed}");
        assert!(samples.iter().eq(wanted), "seed {seed}");
        assert_eq!(found, expected.detections, "seed {seed}");
        (windows, detections) = (windows + expected.windows.len(), detections + found.len());
    }
    assert!(windows > 5000 && detections > 1000, "{windows}, {detections}");
}

fn overlapping() -> (Trigger, Lock) {
    let trigger = Trigger {
        columns: vec![0, 1, 2],
        limit: 1.6037,
        is_below: false,
        size: 12,
        before: 4,
        hold: 3,
    };
    let keys = trigger.keys(["x", "y", "z"]);
    (
        trigger,
        naive::lock(&format!(
            "device.counts_per_unit = [100, 100, 100]\n{keys}[detect]\nclasses = ['a']"
        )),
    )
}

#[test]
fn the_least_storage_gives_the_same_windows_and_less_is_refused() {
    let (trigger, lock) = overlapping();
    let columns = lock.channels(None);
    let recipe = Recipe::<[i16; 3], f32>::new(&columns, lock.windowing())
        .with_events(lock.events().unwrap());
    let least = recipe.storage_len() - recipe.window_len();
    assert!(matches!(
        Feed::new(&recipe, &mut vec![0.0; least - 1][..]),
        Err(RecipeError::Window(_))
    ));

    let (frames, mut storage) = (naive::bursts(&mut seeded(1), 1000), vec![0.0; least]);
    let mut feed = Feed::new(&recipe, &mut storage[..]).unwrap();
    let window = |&frame| feed.push(frame).then(|| feed.window().samples().to_vec());
    let windows = frames.iter().filter_map(window);
    let rows = naive::in_units(&frames, [100.0; 3]);
    let cut =
        |t: usize| Vec::from_iter(rows[t - 4..t + 8].as_flattened().iter().map(|&it| it as f32));
    assert_eq!(Vec::from_iter(windows), Vec::from_iter(trigger.fired(&rows).into_iter().map(cut)));
}

#[test]
fn a_length_that_equals_the_limit_does_not_fire() {
    for (keys, fires) in
        [("above = 0.29", [false, false, true]), ("below = 0.29", [true, false, false])]
    {
        let lock = naive::lock(&format!(
            "device.counts_per_unit = [100, 100, 100]\nwindow.size = 1\n[trigger]\nchannels = ['x']\n{keys}"
        ));
        let mut feed = HostFeed::new(&lock, None).unwrap();
        let fired =
            [28, -29, 30].map(|x| feed.push_counts(&[x, 0, 0]).unwrap() != Inputs::Float(vec![]));
        assert_eq!(fired, fires, "{keys}");
    }
}

#[test]
fn any_changed_word_is_refused_or_fails_the_self_test() {
    let (_, lock) = overlapping();
    let words = lock.events().unwrap().words().to_vec();
    let columns = lock.channels(None);
    let outcome = |words: &[i32]| {
        let recipe = Recipe::<[i16; 3], f32>::new(&columns, lock.windowing())
            .with_events(Events::new(words)?);
        Some(
            Feed::new(&recipe, Heap::new()).ok()?.self_test(&[[100, 200, -300]], &[1.0, 2.0, -3.0]),
        )
    };
    assert_eq!(outcome(&words), Some(Ok(())));
    for bit in 0..32 * words.len() {
        let mut changed = words.clone();
        changed[bit / 32] ^= 1 << (bit % 32);
        assert!(matches!(outcome(&changed), None | Some(Err(Mismatch::Events))), "bit {bit}");
    }
    let other = Recipe::<[i16; 3], f32>::new(&columns, Windowing::new(12, 6))
        .with_events(lock.events().unwrap());
    assert_eq!(Feed::new(&other, Heap::new()).unwrap_err(), RecipeError::Trigger);
}

#[test]
fn a_snapshot_of_another_trigger_and_scores_of_another_model_are_refused() {
    let (trigger, lock) = overlapping();
    let keys = Trigger { limit: 2.0, ..trigger }.keys(["x", "y", "z"]);
    let other = naive::lock(&format!("device.counts_per_unit = [100, 100, 100]\n{keys}"));
    let columns = lock.channels(None);
    let [ours, theirs] = [&lock, &other].map(|lock| {
        Recipe::<[i16; 3], f32>::new(&columns, lock.windowing()).with_events(lock.events().unwrap())
    });
    let [mut ours, mut theirs] =
        [&ours, &theirs].map(|recipe| Feed::new(recipe, Heap::new()).unwrap());
    let refusal = theirs.restore(ours.save(&mut Heap::new()).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("trigger"), "{refusal}");

    while !ours.push([900; 3]) {}
    assert_eq!(ours.detect(&[255u8; 3]), Err(DetectError::Scores { expected: 4 }));
    assert_eq!(ours.detect(&[255u8; 4]), Ok(Some(0)));
    assert_eq!(theirs.detect(&[255u8; 4]), Err(DetectError::NoDetector));
}
