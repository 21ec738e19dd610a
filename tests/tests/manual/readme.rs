//! The README's Rust snippet.

use crate::Result;

#[path = "../../../firmware-examples/src/bin/gestures/input.rs"]
mod input;

fn on_the_device(
    sensor_fifo: [[i16; 3]; 80],
    mut run_model: impl FnMut(&[i8]) -> input::Scores,
    mut report: impl FnMut(&'static str),
) -> Result {
    use feedline_core::queue::ring::Ring;

    let mut ring = Ring::new([input::Frame::ZERO; input::RING_LEN]);
    let (mut tx, mut rx) = ring.split();
    let mut storage = [0; input::STORAGE_LEN];
    let mut feed = input::Feed::new(&input::RECIPE, &mut storage)?;

    // In the interrupt. It never waits, and counts what it loses.
    for [ax, ay, az] in sensor_fifo {
        tx.push(input::Frame { ax, ay, az });
    }

    // In the main loop. A window is one slice of int8, scaled as in training.
    while feed.advance(&mut rx) {
        let scores = run_model(feed.window().samples());
        if let Some(class) = feed.detect(&scores)? {
            report(input::LABELS[class]);
        }
    }
    Ok(())
}

#[test]
fn the_device_reports_what_the_model_finds_in_a_triggered_window() -> Result {
    let (mut frames, mut reported) = ([[0, 0, 4096]; 80], Vec::new());
    on_the_device(frames, |_| panic!("1 g fires no trigger"), drop)?;
    frames[16] = [0, 0, 8192];
    on_the_device(frames, |_| [-128, -128, 127], |label| reported.push(label))?;
    assert_eq!(reported, ["shake"]);
    Ok(())
}
