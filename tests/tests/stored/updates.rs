//! Plans as files. Each has the frames of its self-test, and the bytes that the desktop made of them.

#[path = "../../../firmware-examples/src/bin/gestures/input.rs"]
mod gestures;
#[path = "../../../firmware-examples/src/joined.rs"]
mod joined;
#[path = "../../../firmware-examples/src/vibration.rs"]
mod vibration;

use feedline::feed::Feed;
use feedline_tests::root;

/// As words, which unlike bytes are sure to be aligned.
fn words(name: &str) -> Vec<u32> {
    let bytes = std::fs::read(root(&format!("tests/frozen/plans/{name}-v1.plan"))).unwrap();
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

#[test]
fn a_plan_with_signal_steps() {
    let (mut rows, mut steps): (vibration::Storage, vibration::StepStorage) = ([0; _], [0; _]);
    let (words, mut channels) = (words("vibration"), vibration::PLAN_CHANNELS);
    let mut feed = Feed::with_steps(&vibration::RECIPE, &mut rows, &mut steps).unwrap();
    let plan = vibration::load_plan(&feed, bytemuck::cast_slice(&words)).unwrap();
    let recipe = plan.recipe(&mut channels).unwrap();
    feed = Feed::with_steps(&recipe, &mut rows, &mut steps).unwrap();
    plan.self_test(&mut feed).unwrap();
}

#[test]
fn a_plan_with_a_trigger_and_a_detector() {
    let (words, mut channels, mut rows) = (words("gestures"), gestures::PLAN_CHANNELS, [0; _]);
    let feed = gestures::Feed::new(&gestures::RECIPE, &mut rows).unwrap();
    let plan = gestures::load_plan(&feed, bytemuck::cast_slice(&words)).unwrap();
    let recipe = plan.recipe(&mut channels).unwrap();
    let events = recipe.events().unwrap();
    assert_eq!((events.trigger().unwrap().before(), events.detector().unwrap().labels()), (16, 3));
    plan.self_test(&mut gestures::Feed::new(&recipe, &mut rows).unwrap()).unwrap();
}

#[test]
fn a_plan_with_an_alignment() {
    let (words, mut channels, mut rows) = (words("joined"), joined::PLAN_CHANNELS, [0; _]);
    let feed = joined::Feed::new(&joined::RECIPE, &mut rows).unwrap();
    let plan = joined::load_plan(&feed, bytemuck::cast_slice(&words)).unwrap();
    assert_eq!(plan.alignment().map(|it| (it.sensor_count(), it.channels())), Some((2, 6)));
    let recipe = plan.recipe(&mut channels).unwrap();
    plan.self_test(&mut joined::Feed::new(&recipe, &mut rows).unwrap()).unwrap();
}
