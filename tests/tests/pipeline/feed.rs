use feedline_core::feed::{Channel, Feed, Mismatch, Recipe, RecipeError};
use feedline_core::queue::ring::Ring;
use feedline_core::window::{OnGap, Quantizer, Scale, Windowing};
use feedline_core::wire::{RestoreError, Snapshot};
use feedline_tests::seeded;
use rand::RngExt;

const INPUT: Quantizer = Quantizer::new(0.5, -3);
const CHANNELS: [Channel; 2] = [
    Channel::new("x", Scale::new(0.0, 2.0).with_quantizer(INPUT)),
    Channel::new("y", Scale::new(10.0, 2.0).with_quantizer(INPUT)),
];
const RECIPE: Recipe<[i16; 2], i8> = Recipe::new(&CHANNELS, Windowing::new(3, 2));

#[test]
fn through_a_ring_or_pushed_at_any_pace_the_windows_are_the_same() {
    let mut rng = seeded(3);
    for windowing in [Windowing::new(5, 2), Windowing::new(2, 5).with_on_gap(OnGap::Flag)] {
        let (fixed, dynamic) =
            (Recipe::new(&CHANNELS, windowing), Recipe::new(&CHANNELS, windowing));
        let mut from_ring = Feed::new(&fixed, [0i8; 14]).unwrap();
        let mut pushed = Feed::new(&dynamic, [0i8; 20]).unwrap();
        let mut ring = Ring::new([[0i16; 2]; 7]);
        let (mut tx, mut rx) = ring.split();
        let (mut expected, mut found) = (Vec::new(), Vec::new());
        for _ in 0..500 {
            for _ in 0..rng.random_range(0..10) {
                let frame = [rng.random_range(-99..99), rng.random_range(-99..99)];
                if !tx.push(frame) {
                    pushed.gap(1);
                } else if pushed.push_readings(&frame).unwrap() {
                    expected.push(format!("{:?}", pushed.window()));
                }
            }
            while from_ring.advance(&mut rx) {
                found.push(format!("{:?}", from_ring.window()));
            }
        }
        assert!(rx.lost() > 50 && expected.len() > 300);
        assert_eq!(found, expected);
    }
}

#[test]
fn a_recipe_that_does_not_fit_is_refused() {
    let three = Recipe::<[i16; 3], i8>::new(&CHANNELS, Windowing::new(1, 1));
    assert_eq!(Feed::new(&three, [0; 9]).unwrap_err(), RecipeError::ChannelCount { expected: 2 });

    let flat = [CHANNELS[0], Channel::new("y", Scale::new(0.0, 0.0))];
    let flat = Recipe::<[f32; 2], f32>::new(&flat, Windowing::new(1, 1));
    assert_eq!(Feed::new(&flat, [0.0; 9]).unwrap_err(), RecipeError::Scale { channel: 1 });

    let any = Recipe::<[f32], f32>::new(&CHANNELS, Windowing::new(1, 1));
    let short = Feed::new(&any, [0.0; 2]).unwrap().push_readings(&[1.0]);
    assert_eq!(short, Err(RecipeError::ChannelCount { expected: 2 }));
}

#[test]
fn the_self_test_names_the_channel_that_differs() {
    let mut feed = Feed::new(&RECIPE, [0; 6]).unwrap();
    let frames = [[1, 12], [2, 7]];
    assert_eq!(feed.self_test(&frames, &[-2, -1, -1, -6]), Ok(()));
    assert_eq!(feed.self_test(&frames, &[-2, -1, -1, -5]), Err(Mismatch::SelfTest { channel: 1 }));
    assert!(feed.self_test(&[], &[]).is_err());
    assert!(!feed.push([0, 0]) && !feed.push([0, 0]), "the test's frames must be gone");
}

#[test]
fn a_snapshot_is_refused_under_other_scales() {
    let mut feed = Feed::new(&RECIPE, [0; 6]).unwrap();
    assert!(!feed.push([1, 12]) && !feed.push([2, 7]));
    let mut saved = [0; 64];
    feed.save(&mut saved).unwrap();

    let mut resumed = Feed::new(&RECIPE, [0; 12]).unwrap();
    resumed.restore(&saved).unwrap();
    assert!(resumed.push([3, 10]));
    assert_eq!(resumed.window().samples(), [-2, -1, -1, -6, 0, -3]);

    let swapped = [CHANNELS[1], CHANNELS[0]];
    let swapped = Recipe::<[i16; 2], i8>::new(&swapped, RECIPE.windowing());
    let refusal = Feed::new(&swapped, [0; 6]).unwrap().restore(&saved);
    assert!(matches!(refusal, Err(RestoreError::OtherSetting { .. })));
}
