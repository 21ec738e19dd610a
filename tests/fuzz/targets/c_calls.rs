//! The C library: any kind of feed, for any recipe and storage, under any order of calls.
//!
//! The input is a setup and then commands. Every buffer is on the heap at its exact size, so that
//! AddressSanitizer sees a step beyond it.

#![no_main]

// The library is `no_std` and has its own panic handler, so its other modules are compiled here.
#[path = "../../../core/c/src/boundary"]
#[allow(dead_code, clippy::missing_safety_doc)]
mod boundary {
    pub mod calls;
    pub mod handle;
    mod intake;
    pub mod kinds;
    pub mod memory;
    pub mod recipe;
    pub mod setup;
    pub mod steps;
}
#[path = "../../../core/c/src/layout.rs"]
mod layout;
#[path = "../../../core/c/src/pipeline.rs"]
#[allow(dead_code)]
mod pipeline;
#[path = "../../../core/c/src/status.rs"]
#[allow(dead_code)]
mod status;

use std::ffi::c_void;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use boundary::calls::*;
use boundary::handle::Handle;
use boundary::kinds::*;
use boundary::memory::Region;
use boundary::recipe::{Recipe, Signal};
use boundary::setup::{FEEDLINE_INTERFACE, Kind, Setup};
use feedline::feed::Channel;
use feedline::signal::{Design, Series};
use feedline::window::{Quantizer, Scale};
use feedline_core::internal::Digest;
use status::Status;

feedline_fuzz::target!();

#[allow(improper_ctypes, reason = "only their addresses are taken")]
unsafe extern "C" {
    safe static feedline_counts_to_int8_x3_with_events: Kind;
    safe static feedline_counts_to_int8_capturing_with_events: Kind;
    safe static feedline_floats_to_float_with_events: Kind;
    safe static feedline_counts_to_int8_with_steps_capturing_with_events: Kind;
}

/// Each kind, with the bytes of a reading and of a window's sample, and whether it has steps.
static KINDS: [(&Kind, usize, usize, bool); 18] = [
    (&feedline_counts_to_int8_x3, 2, 1, false),
    (&feedline_counts_to_int8_x1, 2, 1, false),
    (&feedline_counts_to_int8_x6, 2, 1, false),
    (&feedline_counts_to_int8, 2, 1, false),
    (&feedline_counts_to_int8_capturing, 2, 1, false),
    (&feedline_counts_to_float, 2, 4, false),
    (&feedline_floats_to_int8_capturing, 4, 1, false),
    (&feedline_floats_to_float, 4, 4, false),
    (&feedline_counts_to_int8_with_steps_x3, 2, 1, true),
    (&feedline_counts_to_int8_with_steps, 2, 1, true),
    (&feedline_counts_to_int8_with_steps_capturing, 2, 1, true),
    (&feedline_counts_to_float_with_steps_capturing, 2, 4, true),
    (&feedline_floats_to_int8_with_steps, 4, 1, true),
    (&feedline_floats_to_float_with_steps_capturing, 4, 4, true),
    (&feedline_counts_to_int8_x3_with_events, 2, 1, false),
    (&feedline_counts_to_int8_capturing_with_events, 2, 1, false),
    (&feedline_floats_to_float_with_events, 4, 4, false),
    (&feedline_counts_to_int8_with_steps_capturing_with_events, 2, 1, true),
];

const STEPS: [&str; 4] = [
    "{step='highpass',cutoff_hz=50},{step='decimate',by=2,taps=9}",
    "{step='preemphasis'},{step='log_mel',size=16,hop=9,bands=2},{step='mfcc',count=2}",
    "{step='magnitude'},{step='statistics',size=9,hop=4,statistics=['mean','rms']}",
    "{step='decimate',by=3},{step='bands',size=16,hop=5,edges_hz=[0,900,2000]}",
];

fn seeds() -> Vec<Vec<u8>> {
    let commands =
        [[0, 9], [1, 40], [4, 0], [2, 30], [3, 2], [4, 0], [5, 9], [6, 0], [7, 3], [8, 2]];
    let seed = |kind: u8| {
        let channels = [3, 1, 6].get(usize::from(kind)).unwrap_or(&3);
        let setup = [kind, *channels, kind, 255, 0, 0, 0, 3, 2, 0, 50, 0, 255, 99, 200, 255];
        [&setup, commands.repeat(3).as_flattened()].concat()
    };
    (0..KINDS.len() as u8).map(seed).collect()
}

/// Exactly `len` bytes on the heap, where `malloc` aligns them for any type.
fn buffer(len: usize) -> Box<[u8]> {
    (0..len).map(|at| (at * at / 3) as u8).collect()
}

fn region(buffer: &mut [u8]) -> Region {
    Region { start: buffer.as_mut_ptr().cast(), bytes: buffer.len() }
}

/// The words of a trigger for these windows, and of a detector of two classes. `core/src/event/layout.md`
/// says what each is.
fn events(size: usize, hop: usize, width: usize, takes_counts: bool) -> Vec<i32> {
    let [size, hop] = [size, hop].map(|rows| rows as i32);
    let mut trigger = vec![size - hop, hop, 2, takes_counts.into(), 1 << 28, 0, -1, 0];
    trigger.resize(8 + width, 1);
    let detector = [2, 3, 1 << 22, 2, 0, 1];
    let lens = [trigger.len() + detector.len() + 3, trigger.len()].map(|len| len as i32);
    [&lens[..], &trigger, &detector, &[0]].concat()
}

fn check(input: &[u8]) -> Option<()> {
    let (setup, commands) = input.split_first_chunk::<16>()?;
    let [kind, channels, chosen, spoiled, field, low, high, size, hop, flags, rest @ ..] =
        setup.map(usize::from);
    let [ring_len, offset, feed_len, window_slack, window_len, capture_len] = rest;
    let &(kind, reading_len, sample_len, has_steps) = KINDS.get(kind)?;
    let channels = channels % 11;

    let inputs: Vec<_> = (0..channels).map(|n| Series::new(format!("c{n}"), 4096.0)).collect();
    let design = match has_steps {
        true => Design::parse(&format!("signal=[{}]", STEPS[chosen % 4]), 16e3, &inputs).ok(),
        false => None,
    };
    let mut plan = design.as_ref().map_or(Vec::new(), |design| design.list().to_vec());
    if let Some((checksum, words)) = plan.split_last_mut()
        && spoiled < words.len().min(255)
    {
        words[spoiled] = i32::from((high << 8 | low) as i16);
        *checksum = Digest::of(words).0 as i32;
    }
    let kernels: Vec<_> = design.iter().flat_map(|design| design.steps().kernels()).collect();
    let kernels: Vec<_> =
        kernels.iter().skip(field % 4).map(|kernel| ptr::from_ref(kernel).cast()).collect();

    let quantizer = Quantizer::new(0.01 + low as f32, high as i8);
    let scale = Scale::new(1.0, 2.0).with_counts_per_unit(100.0).with_quantizer(quantizer);
    let columns = design.as_ref().map_or(channels, |design| design.outputs().len());
    let [inputs, columns] = [channels, columns].map(|len| vec![Channel::new("c", scale); len]);
    let signal = Signal {
        inputs: inputs.as_ptr().cast(),
        input_count: channels,
        plan: plan.as_ptr(),
        plan_len: plan.len(),
        kernels: kernels.as_ptr(),
        kernel_count: kernels.len(),
        test_digest: 0,
    };
    let (frame_bytes, window_bytes) = (channels * reading_len, size * columns.len() * sample_len);
    let (test_frames, test_expected) = (buffer(3 * frame_bytes), buffer(flags / 4 * sample_len));
    let mut events = events(size, hop, columns.len(), has_steps || reading_len == 2);
    // The first word is the length of all, for which the caller vouches.
    if let Some(word) = events[1..].get_mut(spoiled) {
        *word = i32::from((high << 8 | low) as i16);
    }
    let recipe = Recipe {
        fingerprint: 1,
        channels: columns.as_ptr().cast(),
        channel_count: columns.len(),
        size,
        hop,
        flags_gaps: flags & 1 != 0,
        rate_hz: 50.0,
        test_frames: test_frames.as_ptr().cast(),
        test_frame_count: 3,
        test_expected: test_expected.as_ptr().cast(),
        test_expected_len: flags / 4,
        signal: if has_steps == (flags & 2 == 0) { &signal } else { ptr::null() },
        events: events.as_ptr(),
    };

    let mut feed = buffer(offset % 9 + size_of::<Handle>() + feed_len * feed_len / 4);
    let feed = region(&mut feed[offset % 9..]);
    let mut ring = buffer(ring_len * frame_bytes);
    let mut window = buffer(window_bytes * window_len / 100 + window_slack);
    let mut capture = buffer(capture_len * capture_len / 4);
    let setup = Setup {
        version: FEEDLINE_INTERFACE,
        kind,
        recipe: &recipe,
        feed_bytes: feed.bytes,
        ring: ring.as_mut_ptr().cast(),
        ring_len,
        window: region(&mut window),
        capture: region(&mut capture),
        clock: None,
        tick_hz: 0,
    };
    // SAFETY: every pointer is good for its length, and outlives the calls.
    unsafe {
        let is_ready = feedline_init(feed.start.cast(), &setup) == Status::Ok;
        let offered = play(feed.start.cast(), commands, frame_bytes, window_bytes);
        let mut counts = MaybeUninit::uninit();
        assert_eq!(feedline_count(feed.start.cast(), counts.as_mut_ptr()) == Status::Ok, is_ready);
        let counts = is_ready.then(|| counts.assume_init())?;
        assert_eq!(counts.delivered + counts.waiting + counts.lost as usize, offered);
    }
    Some(())
}

/// Makes a call for each pair of bytes, and returns how many frames were pushed or reported lost.
unsafe fn play(
    feed: *mut Handle,
    commands: &[u8],
    frame_bytes: usize,
    window_bytes: usize,
) -> usize {
    // SAFETY: the library says that these bytes can be read.
    let read =
        |bytes: *const u8, len| black_box(unsafe { slice::from_raw_parts(bytes, len) }.to_vec());
    let mut offered = 0;
    for &[command, number] in commands.as_chunks().0 {
        let (count, frames) = (usize::from(number), buffer(usize::from(number) * frame_bytes));
        let (mut lent, mut pending, mut len) = (ptr::null_mut::<c_void>(), ptr::null(), 0);
        // SAFETY: as in `check`.
        unsafe {
            match command % 9 {
                0 if count > 0 => {
                    feedline_push(feed, frames.as_ptr().cast());
                    offered += 1;
                }
                1 => {
                    feedline_push_block(feed, frames.as_ptr().cast(), count);
                    offered += count;
                }
                2 if feedline_lend(feed, &mut lent, &mut len) == Status::Ok => {
                    lent.cast::<u8>().write_bytes(number, len * frame_bytes);
                    assert_eq!(feedline_commit(feed, count) == Status::Ok, count <= len);
                    offered += if count <= len { count } else { 0 };
                }
                3 => {
                    feedline_lose(feed, number.into());
                    offered += count;
                }
                4 => {
                    while feedline_advance(feed) {
                        read(feedline_window(feed).cast(), window_bytes);
                        assert!(
                            feedline_facts(feed, MaybeUninit::uninit().as_mut_ptr()) == Status::Ok
                        );
                    }
                    assert!(feedline_window(feed).is_null());
                }
                5 if feedline_capture_pending(feed, &mut pending, &mut len) == Status::Ok => {
                    read(pending, len);
                    assert_eq!(feedline_capture_consume(feed, count) == Status::Ok, count <= len);
                }
                6 if count % 2 == 0 => _ = feedline_capture_flush(feed),
                6 => _ = feedline_self_test(feed),
                7 => {
                    let dims = vec![i32::from(number as i8) / 8; count % 10];
                    feedline_check_input(feed, dims.as_ptr(), dims.len() as i32, 9, 0.5, 3);
                }
                8 if feedline_advance(feed) => {
                    let element = [FEEDLINE_FLOAT32, FEEDLINE_UINT8, FEEDLINE_INT8][count / 4 % 3];
                    let (len, mut found) = (count % 4, 0);
                    let scores =
                        vec![number; len * if element == FEEDLINE_FLOAT32 { 4 } else { 1 }];
                    feedline_detect(feed, element, scores.as_ptr().cast(), len, &mut found);
                    assert!((-1..len as i32).contains(&found));
                }
                _ => {}
            }
        }
    }
    offered
}
