use feedline_core::feed::{Channel, Feed, Recipe};
use feedline_core::window::{Moments, Quantizer, Scale, Windowing};
use feedline_tests::seeded;
use rand::RngExt;

#[test]
fn quantising_rounds_ties_away_from_zero_and_saturates() {
    let cases = [
        (0.25, -2),
        (-0.25, -4),
        (0.75, -1),
        (1.25, 0),
        (0.249_999_99, -3),
        (65.0, 127),
        (65.5, 127),
        (-62.5, -128),
        (-63.0, -128),
        (3e10, 127),
        (f32::INFINITY, 127),
        (f32::NEG_INFINITY, -128),
        (f32::NAN, -3),
    ];
    for (value, expected) in cases {
        assert_eq!(Quantizer::new(0.5, -3).quantize(value), expected, "{value}");
    }
}

/// Runs every count through a feed, and returns how many differ from the float formula.
fn check_every_count(mean: f32, deviation: f32, per_unit: f32, step: f32, zero_point: i8) -> usize {
    let scale = Scale::new(mean, deviation).with_counts_per_unit(per_unit);
    let scale = scale.with_quantizer(Quantizer::new(step, zero_point));
    let channels = [Channel::new("x", scale)];
    let recipe = Recipe::new(&channels, Windowing::new(1, 1));
    let mut feed = Feed::new(&recipe, [0i8]).unwrap();
    let differing = (i16::MIN..=i16::MAX).filter(|&count| {
        let score =
            (f64::from(count) / f64::from(per_unit) - f64::from(mean)) / f64::from(deviation);
        let exact =
            ((score / f64::from(step)).round() + f64::from(zero_point)).clamp(-128.0, 127.0);
        assert!(feed.push([count]));
        let ours = feed.window().samples()[0];
        assert_eq!(ours, scale.apply::<i16, i8>(count));
        assert!((f64::from(ours) - exact).abs() <= 1.0, "{count}: {ours}, not {exact}; {scale:?}");
        f64::from(ours) != exact
    });
    differing.count()
}

#[test]
fn the_integer_path_is_within_one_step_for_every_count() {
    let differing = check_every_count(0.38, 0.5, 4096.0, 0.031, -3);
    assert!(differing < 65_536 / 50, "{differing} counts are off by one");

    // Either side of where clamping starts, far-off means, and counts coarser than the range.
    for per_unit in [3.99, 4.0, 4.01, 2.0, 1.0, 0.3, 1e-2, 1e-5, 1e9] {
        for mean_in_counts in [0.0, 0.3, 32_767.0, -32_768.4, 40_000.0, -1e9] {
            check_every_count(mean_in_counts / per_unit, 1.0, per_unit, 1.0, 127);
        }
    }
    let mut rng = seeded(2);
    for _ in 0..30 {
        let per_unit = 10f32.powf(rng.random_range(-1.0..5.0));
        let mean = rng.random_range(-40_000.0..40_000.0) / per_unit;
        let deviation = 10f32.powf(rng.random_range(-2.0..1.0));
        check_every_count(mean, deviation, per_unit, rng.random_range(0.005..0.3), rng.random());
    }
}

#[test]
fn no_scale_however_wrong_panics() {
    let odd = [0.0, -1.0, f32::NAN, f32::INFINITY, f32::MIN_POSITIVE, f32::MAX, 1.0];
    for (mean, deviation, step) in
        odd.map(|a| odd.map(|b| odd.map(|c| (a, b, c)))).concat().concat()
    {
        let scale = Scale::new(mean, deviation).with_quantizer(Quantizer::new(step, 0));
        let _: [i8; 3] = [scale.apply(i16::MIN), scale.apply(i16::MAX), scale.apply(1.0)];
        let is_divisor = |value: f32| value.is_finite() && value > 0.0;
        assert_eq!(scale.is_valid(), mean.is_finite() && is_divisor(deviation) && is_divisor(step));
    }
}

#[test]
fn moments_survive_an_offset_that_cancels_a_sum_of_squares() {
    // 0 to 999, evenly: mean 499.5, variance (1000² - 1) / 12.
    let moments: Moments = (0..2_000_000).map(|i| 1e9 + f64::from(i * 7 % 1000)).collect();
    assert!((moments.mean() - (1e9 + 499.5)).abs() < 1e-4);
    assert!((moments.deviation() / (999_999.0f64 / 12.0).sqrt() - 1.0).abs() < 1e-8);
    assert_eq!(Moments::default().deviation(), 0.0);
}
