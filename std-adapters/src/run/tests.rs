use std::ops::Range;

use super::timeline::Place;
use super::{Cutter, Stepper, Values};
use crate::buffer::Heap;
use crate::feed::{Channel, Feed, Recipe, StepBuffer};
use crate::random::{Philox, below};
use crate::signal::{Design, Series};
use crate::window::{OnGap, Quantizer, Scale, Windowing};

/// Unbroken runs of frames. A gap comes after each.
type Runs<'a> = &'a [Vec<[i16; 2]>];

const PLAIN: Channel = Channel::new("", Scale::IDENTITY);

fn design(steps: &str) -> Option<Design> {
    let inputs = ["x", "y"].map(|name| Series::new(name, 1.0));
    let text = format!("signal = [{{ {} }}]", steps.replace(';', "}, {"));
    (!steps.is_empty()).then(|| Design::parse(&text, 1000.0, &inputs).unwrap())
}

/// Plays `runs` in pieces of random lengths, after a recording that must leave no trace.
fn play<M: super::InputSample>(
    design: Option<&Design>,
    mut cutter: Cutter<M>,
    runs: Runs<'_>,
) -> Vec<(Vec<M>, Place)> {
    let (mut stepper, mut windows, mut rng) = (Stepper::new(2, design), Vec::new(), Philox::new(1));
    let rows = stepper.push(Values::Units(&[9.0; 2 * 77]));
    cutter.push(rows.values, rows.frames, |_, _| Ok(())).unwrap();
    stepper.restart();
    cutter.restart();
    let mut oldest = 0;
    for mut run in runs.iter().map(Vec::as_slice) {
        while !run.is_empty() {
            let piece = run.split_off(..below(&mut rng, 90).min(run.len())).unwrap();
            let rows = stepper.push(Values::Counts(piece.as_flattened()));
            let keep = |window: crate::window::Window<'_, M>, place: Place| {
                assert!(place.frames.start >= oldest);
                windows.push((window.samples().to_vec(), place));
                Ok(())
            };
            cutter.push(rows.values, rows.frames, keep).unwrap();
            oldest = oldest.max(cutter.oldest_frame());
        }
        stepper.gap();
        cutter.gap();
    }
    windows
}

/// Each window of a device's feed, and how many frames it had taken by then.
fn on_a_device(
    mut feed: Feed<'_, [i16; 2], Heap<i8>, impl StepBuffer>,
    runs: Runs<'_>,
) -> Vec<(Vec<i8>, u64)> {
    let (mut windows, mut taken) = (Vec::new(), 0);
    for run in runs {
        for &frame in run {
            taken += 1;
            windows.extend(feed.push(frame).then(|| (feed.window().samples().to_vec(), taken)));
        }
        feed.gap(1);
    }
    windows
}

#[test]
fn windows_are_those_of_a_devices_feed_and_come_at_the_same_frames() {
    let lists = [
        "",
        "step = 'highpass', cutoff_hz = 9",
        "step = 'decimate', by = 3; step = 'decimate', by = 2",
        "step = 'decimate', by = 2; step = 'statistics', size = 5, hop = 9, statistics = ['rms']",
        "step = 'log_mel', size = 16, hop = 5, bands = 2, preset = 'librosa'; step = 'mfcc', count = 2",
    ];
    let mut rng = Philox::new(2);
    let mut draw = |limit: usize| below(&mut rng, limit);
    for (case, design) in lists.repeat(8).into_iter().map(design).enumerate() {
        let mut run = |len| Vec::from_iter((0..len).map(|_| [0; 2].map(|_| draw(2000) as i16)));
        let runs = [400, 3, 0, 41, 25, 300].map(&mut run);
        let on_gap = [OnGap::Restart, OnGap::Flag][case % 2];
        let windowing = Windowing::new(1 + draw(6), 1 + draw(7)).with_on_gap(on_gap);
        let scale = Scale::new(3.0, 900.0).with_quantizer(Quantizer::new(0.05, 1));
        let width = design.as_ref().map_or(2, |design| design.outputs().len());
        let (columns, steps) =
            (vec![Channel::new("", scale); width], design.as_ref().map(Design::steps));

        let recipe = Recipe::new(&columns, windowing);
        let expected = match &steps {
            Some(steps) => {
                let recipe = recipe.with_steps(&[PLAIN; 2], steps);
                on_a_device(Feed::with_steps(&recipe, Heap::new(), Heap::new()).unwrap(), &runs)
            }
            None => on_a_device(Feed::new(&recipe, Heap::new()).unwrap(), &runs),
        };
        let cutter = Cutter::new(&columns, windowing, design.as_ref(), None).unwrap();
        let found = play(design.as_ref(), cutter, &runs).into_iter();
        assert!(!expected.is_empty());
        assert_eq!(Vec::from_iter(found.map(|(window, place)| (window, place.taken))), expected);
    }
}

/// Runs of frames whose readings are their own numbers, so that a window tells what it shows.
fn numbered(lens: &[i16]) -> Vec<Vec<[i16; 2]>> {
    let mut frames = (0..).map(|number| [number; 2]);
    lens.iter().map(|&len| frames.by_ref().take(len as usize).collect()).collect()
}

#[test]
fn a_window_shows_the_frames_of_its_place_also_across_flagged_gaps() {
    let design =
        design("step = 'statistics', size = 50, hop = 30, statistics = ['least', 'greatest']");
    let windowing = Windowing::new(3, 1).with_on_gap(OnGap::Flag);
    let cutter = Cutter::<f32>::new(&[PLAIN; 4], windowing, design.as_ref(), None).unwrap();
    let windows = play(design.as_ref(), cutter, &numbered(&[99, 20, 55, 49, 200]));
    assert_eq!(windows.len(), 2 + 1 + 6 - 2);
    for (window, place) in windows {
        assert_eq!(place.frames, window[0] as u64..window[11] as u64 + 1);
    }
}

#[test]
fn a_decimated_ramp_has_the_middle_of_the_frames_that_it_shows() {
    let lists = [
        "step = 'decimate', by = 8",
        "step = 'decimate', by = 3, taps = 48",
        "step = 'decimate', by = 2; step = 'decimate', by = 5",
        "step = 'decimate', by = 4; step = 'statistics', size = 6, hop = 2, statistics = ['mean']",
    ];
    for design in lists.map(design) {
        let (mut stepper, runs) = (Stepper::new(2, design.as_ref()), numbered(&[100, 900]));
        stepper.push(Values::Counts(runs[0].as_flattened()));
        stepper.gap();
        let rows = stepper.push(Values::Counts(runs[1].as_flattened()));
        let (Values::Counts(values), places) =
            (rows.values, Vec::from_iter(rows.places().map(|place| place.frames)))
        else {
            panic!("steps make counts")
        };
        // The first row is made of a history that is filled with the first frame.
        assert_eq!((values[0], &places[0]), (100, &(100..101)));
        let is_settled = |(_, place): &(_, &Range<u64>)| place.start > 300;
        let settled: Vec<_> = values.iter().step_by(2).zip(&places).filter(is_settled).collect();
        assert!(settled.len() > 50);
        for (&value, place) in settled {
            let middle = (place.start + place.end - 1) as f64 / 2.0;
            assert!((f64::from(value) - middle).abs() <= 1.0, "{value} at {place:?}");
        }
    }
}
