//! The README's two snippets.

use feedline::tensor::Dense;

use crate::{Result, in_built_project};

#[path = "../../../firmware-examples/src/watch.rs"]
mod watch;

fn on_the_device(sensor_fifo: [[i16; 6]; 62], mut run_model: impl FnMut(&[i8])) -> Result<usize> {
    use feedline_core::queue::ring::Ring;

    let mut ring = Ring::new([watch::Frame::ZERO; watch::RING_LEN]);
    let (mut tx, mut rx) = ring.split();
    let mut storage = [0; watch::STORAGE_LEN];
    let mut feed = watch::Feed::new(&watch::RECIPE, &mut storage)?;

    // In the interrupt. It never waits, and counts what it loses.
    for [ax, ay, az, wx, wy, wz] in sensor_fifo {
        tx.push(watch::Frame { ax, ay, az, wx, wy, wz });
    }

    // In the main loop. A window is one slice of int8, scaled as in training.
    while feed.advance(&mut rx) {
        run_model(feed.window().samples());
    }
    Ok(rx.delivered())
}

fn on_the_desktop(mut train: impl FnMut(Dense<&[f32]>, Dense<&[i64]>)) -> feedline::Result<()> {
    use feedline::loader::Loader;

    let loader = Loader::open("out/train*.tfrecord")?.shuffle(10_000).seed(7).epochs(3);
    for batch in loader.batch(64)? {
        let batch = batch?;
        train(batch.dense("x")?, batch.dense("label")?); // [64, 100, 6] and [64]
    }
    Ok(())
}

#[test]
fn the_device_takes_every_frame() {
    assert_eq!(on_the_device([[0; 6]; 62], |_| panic!("a window takes 100 frames")).unwrap(), 62);
}

#[test]
fn the_desktop_trains_on_three_epochs() -> Result {
    let mut shapes = Vec::new();
    let train = |x: Dense<&[f32]>, labels: Dense<&[i64]>| {
        shapes.push(format!("{} {}", x.shape(), labels.shape()));
    };
    in_built_project(|| Ok(on_the_desktop(train)?))?;
    assert_eq!(shapes, ["[64,100,6] [64]", "[64,100,6] [64]", "[61,100,6] [61]"].repeat(3));
    Ok(())
}
