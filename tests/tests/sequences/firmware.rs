//! The `stateful` firmware, against its cell run on the host with no saver at all.

use feedline_tests::firmware::{self, M0, M4};

use crate::{cell, sensors};

/// What the firmware must log of one stream: its state after each segment.
fn expected(stream: u8) -> Vec<String> {
    // Cut the stream at its gaps first, and run each stretch whole.
    let mut stretches = vec![Vec::new()];
    for event in (0..sensors::TICKS).filter_map(|tick| sensors::poll(stream, tick)) {
        match event {
            sensors::Event::Sample(step) => stretches.last_mut().unwrap().push(step),
            sensors::Event::Overrun => stretches.push(Vec::new()),
            sensors::Event::Unplugged => break,
        }
    }
    let mut lines = Vec::new();
    for stretch in stretches {
        let mut state = cell::REST;
        for (at, step) in stretch.iter().enumerate() {
            state = cell::next(&state, step);
            if (at + 1) % 8 == 0 || at + 1 == stretch.len() {
                let (number, bits) = (lines.len(), state.map(f32::to_bits));
                lines.push(format!("stream {stream} segment {number}: {bits:?}"));
            }
        }
    }
    lines
}

#[test]
#[ignore = "needs QEMU: run tests/run"]
fn three_interleaved_streams_give_the_hosts_bits_on_the_m0_and_the_m4() {
    for target in [M0, M4] {
        let log = firmware::run("stateful", target);
        for stream in 0..sensors::STREAMS {
            let prefix = format!("stream {stream} ");
            let lines: Vec<_> = log.lines().filter(|line| line.starts_with(&prefix)).collect();
            assert!(lines.len() > 5, "{log}");
            assert_eq!(lines, expected(stream), "{target}");
        }
    }
}
