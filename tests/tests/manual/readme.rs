//! The README's Rust snippets.

use feedline::batch::Batcher;
use feedline::buffer::List;
use feedline::queue::{self, Queue, ShuffleQueue};
use feedline::random::Philox;
use feedline::tensor::{Dense, Ragged, RaggedBuilder};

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

fn with_no_heap(mut train: impl FnMut(Ragged<'_, &[i16], i32>)) -> Result {
    let rows: [&[i16]; 4] = [&[1, 2], &[3], &[], &[4, 5, 6]];
    let mut queue = ShuffleQueue::new([&[][..]; 4], 2, Philox::new(7))?;
    let mut batcher = Batcher::new(2, RaggedBuilder::new(List::new([0; 8]), [[0i32; 3]]))?;

    rows.into_iter().try_for_each(|row| queue.push(row))?;
    queue.close();
    while let Ok(row) = queue.pop() {
        batcher.push(Dense::vector(row))?;
        if batcher.advance() {
            train(*batcher.current());
        }
    }
    Ok(())
}

fn with_threads(mut train: impl FnMut(Ragged<'_, &[i16], i32>)) -> Result {
    let rows: [&[i16]; 4] = [&[1, 2], &[3], &[], &[4, 5, 6]];
    let mut batcher = Batcher::new(2, RaggedBuilder::new(List::new([0; 8]), [[0i32; 3]]))?;

    let (tx, queue) = queue::blocking("rows", ShuffleQueue::new([&[][..]; 4], 2, Philox::new(7))?)?;
    std::thread::spawn(move || tx.feed(rows.map(Ok)));

    while let Ok(row) = queue.pop() {
        batcher.push(Dense::vector(row))?;
        if batcher.advance() {
            train(*batcher.current());
        }
    }
    Ok(())
}

#[test]
fn each_row_is_in_one_ragged_batch_of_two() -> Result {
    for has_threads in [false, true] {
        let mut rows = Vec::new();
        let train = |batch: Ragged<'_, &[i16], i32>| {
            let text = batch.to_string();
            let pair = text[2..text.len() - 2].split("], [").map(str::to_owned);
            rows.push(<[String; 2]>::try_from(pair.collect::<Vec<_>>()).unwrap());
        };
        if has_threads { with_threads(train) } else { with_no_heap(train) }?;
        rows.as_flattened_mut().sort();
        assert_eq!(rows.as_flattened(), ["", "1, 2", "3", "4, 5, 6"]);
    }
    Ok(())
}
