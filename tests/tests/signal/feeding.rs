//! Steps inside a feed.

use feedline::buffer::Heap;
use feedline::feed::{Channel, Feed, Mismatch, Recipe, RecipeError};
use feedline::queue::ring::Ring;
use feedline::signal::Steps;
use feedline::window::{OnGap, Scale, Windowing};
use feedline::wire::Snapshot;
use feedline_tests::seeded;
use feedline_tests::sound::{self, CHAINS};
use rand::RngExt;

const PLAIN: Channel = Channel::new("c", Scale::IDENTITY);

#[test]
fn windows_are_the_rows_of_each_unbroken_run_cut_naively() {
    let mut random = seeded(6);
    for (text, number) in CHAINS.iter().zip(0..) {
        let design = sound::design(text, 3).unwrap();
        let steps = design.steps();
        let most = if steps.hop() < 4 { 40 } else { 5 };
        let (size, hop) = (random.random_range(1..most), random.random_range(1..most));
        let (columns, on_gap) =
            (vec![PLAIN; steps.outputs()], [OnGap::Restart, OnGap::Flag][number % 2]);
        let rows = Recipe::<_, f32>::new(&columns, Windowing::new(size, hop).with_on_gap(on_gap));
        let recipe = rows.with_steps(&[PLAIN; 3], &steps);
        let new_feed = || Feed::with_steps(&recipe, Heap::new(), Heap::new()).unwrap();

        let runs = [sound::noise(1, 3 * 1111), sound::noise(2, 3 * 1300)];
        let (mut ring, mut feed, mut windows) = (Ring::new([[0; 3]; 500]), new_feed(), Vec::new());
        let (mut tx, mut rx) = ring.split();
        assert_eq!(feed.due(), feed.span());
        for run in &runs {
            let mut frames = run.as_chunks().0;
            while !frames.is_empty() {
                // Frames that come one by one wait for the steps, but no window may.
                let len = if random.random_ratio(1, 40) { random.random_range(1..200) } else { 1 };
                tx.push_slice(frames.split_off(..len.min(frames.len())).unwrap());
                let mut ends_at = rx.delivered() + feed.due();
                while feed.advance(&mut rx) {
                    assert_eq!(rx.delivered(), ends_at, "{text}");
                    ends_at += feed.due();
                    windows.push(feed.window().samples().to_vec());
                }
                assert!(rx.is_empty() && rx.delivered() + feed.due() == ends_at, "{text}");
                if random.random_ratio(1, 10) {
                    let saved = feed.save(&mut Heap::new()).unwrap().to_vec();
                    feed = new_feed();
                    feed.restore(&saved).unwrap();
                }
            }
            feed.gap(1);
        }

        let rows =
            runs.map(|run| Vec::from_iter(sound::rows(&design, &run).into_iter().map(f32::from)));
        let unbroken = if on_gap == OnGap::Flag { vec![rows.concat()] } else { rows.to_vec() };
        let cut = unbroken
            .iter()
            .flat_map(|rows| rows.windows(size * columns.len()).step_by(hop * columns.len()));
        assert_eq!(windows, cut.collect::<Vec<_>>(), "{text}");
    }
}

/// Pre-emphasis, which with a `coefficient` of 0 changes nothing.
fn emphasis(coefficient: i32) -> &'static Steps<'static> {
    Box::leak(Box::new(Steps::constant(1, sound::plan(1, &[(2, &[coefficient])]).leak())))
}

#[test]
fn floats_are_rounded_to_counts_with_ties_to_even() {
    for offset in [0.0, 1000.0] {
        rounds_about(offset);
    }
}

fn rounds_about(offset: f32) {
    let inputs = [Channel::new("x", Scale::new(offset, 1.0).with_counts_per_unit(4.0))];
    let recipe = Recipe::<[f32; 1], f32>::new(&[PLAIN], Windowing::new(7, 7))
        .with_steps(&inputs, emphasis(0));
    let mut feed = Feed::with_steps(&recipe, Heap::new(), Heap::new()).unwrap();
    for units in [0.1, 0.375, -0.625, 1e9, f32::NEG_INFINITY, f32::NAN, 3.0] {
        let _ = feed.push([offset + units]);
    }
    assert_eq!(feed.window().samples(), [0.0, 2.0, -2.0, 32767.0, -32768.0, 0.0, 12.0]);
}

#[test]
fn parts_that_do_not_fit_together_are_refused() {
    let error = |inputs, columns, words| {
        let recipe =
            Recipe::<[i16], i8>::new(columns, Windowing::new(1, 1)).with_steps(inputs, emphasis(0));
        Feed::with_steps(&recipe, Heap::new(), &mut vec![0; words][..]).unwrap_err()
    };
    assert_eq!(error(&[PLAIN; 2], &[PLAIN], 1000), RecipeError::Steps);
    assert_eq!(error(&[PLAIN], &[PLAIN; 2], 1000), RecipeError::Steps);
    assert!(matches!(error(&[PLAIN], &[PLAIN], 10), RecipeError::StepStorage(_)));

    let plain = Recipe::<[i16], i8>::new(&[PLAIN], Windowing::new(1, 1));
    let stepped = plain.with_steps(&[PLAIN], emphasis(0));
    assert_eq!(Feed::new(&stepped, [0]).unwrap_err(), RecipeError::Constructor);
    assert_eq!(Feed::with_steps(&plain, [0], Heap::new()).unwrap_err(), RecipeError::Constructor);
}

#[test]
fn the_self_test_sees_a_changed_scale_and_the_least_change_of_a_table() {
    let recipe = |steps, columns| {
        Recipe::<[i16], f32>::new(columns, Windowing::new(99, 1)).with_steps(&[PLAIN], steps)
    };
    let (frames, mut expected) = ([0, 100, -7], Vec::new());
    let digest = recipe(emphasis(0), &[PLAIN])
        .test_rows(&mut [0; 1000], &frames, 20, |row| expected.push(f32::from(row[0])));
    assert!(
        expected[0] == 0.0 && frames.iter().all(|&frame| expected[1..].contains(&frame.into()))
    );

    let test = |steps, columns, frames: &[i16]| {
        let recipe = recipe(steps, columns).with_test_digest(digest);
        Feed::with_steps(&recipe, Heap::new(), Heap::new())
            .unwrap()
            .self_test_readings(frames, &expected)
    };
    let shifted = [Channel::new("c", Scale::new(1.0, 1.0))];
    assert_eq!(test(emphasis(0), &[PLAIN], &frames), Ok(()));
    assert_eq!(test(emphasis(1), &[PLAIN], &frames), Err(Mismatch::Steps));
    assert_eq!(test(emphasis(0), &[PLAIN], &[]), Err(Mismatch::Steps));
    assert_eq!(test(emphasis(0), &shifted, &frames), Err(Mismatch::SelfTest { channel: 0 }));
}
