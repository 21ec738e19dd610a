//! The kinds of feed. Firmware links only those that it names.

#![allow(non_upper_case_globals, reason = "these are C's names")]

use feedline_core::feed::NoSteps;

use super::setup::{Kind, start, start_capturing};
use super::steps::WithSteps;

/// From counts to int8.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8: Kind = Kind { start: start::<[i16], i8, NoSteps, 0> };

/// The same, with a capture.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_capturing: Kind =
    Kind { start: start_capturing::<i16, i8, NoSteps, 0> };

/// From counts to floats.
#[unsafe(no_mangle)]
pub static feedline_counts_to_float: Kind = Kind { start: start::<[i16], f32, NoSteps, 0> };

/// The same, with a capture.
#[unsafe(no_mangle)]
pub static feedline_counts_to_float_capturing: Kind =
    Kind { start: start_capturing::<i16, f32, NoSteps, 0> };

/// From floats to int8.
#[unsafe(no_mangle)]
pub static feedline_floats_to_int8: Kind = Kind { start: start::<[f32], i8, NoSteps, 0> };

/// The same, with a capture.
#[unsafe(no_mangle)]
pub static feedline_floats_to_int8_capturing: Kind =
    Kind { start: start_capturing::<f32, i8, NoSteps, 0> };

/// From floats to floats.
#[unsafe(no_mangle)]
pub static feedline_floats_to_float: Kind = Kind { start: start::<[f32], f32, NoSteps, 0> };

/// The same, with a capture.
#[unsafe(no_mangle)]
pub static feedline_floats_to_float_capturing: Kind =
    Kind { start: start_capturing::<f32, f32, NoSteps, 0> };

/// From counts to int8, faster, for 1 channel.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_x1: Kind = Kind { start: start::<[i16; 1], i8, NoSteps, 0> };

/// From counts to int8, faster, for 2 channels.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_x2: Kind = Kind { start: start::<[i16; 2], i8, NoSteps, 0> };

/// From counts to int8, faster, for 3 channels.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_x3: Kind = Kind { start: start::<[i16; 3], i8, NoSteps, 0> };

/// From counts to int8, faster, for 4 channels.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_x4: Kind = Kind { start: start::<[i16; 4], i8, NoSteps, 0> };

/// From counts to int8, faster, for 5 channels.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_x5: Kind = Kind { start: start::<[i16; 5], i8, NoSteps, 0> };

/// From counts to int8, faster, for 6 channels.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_x6: Kind = Kind { start: start::<[i16; 6], i8, NoSteps, 0> };

/// From counts to int8, faster, for 7 channels.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_x7: Kind = Kind { start: start::<[i16; 7], i8, NoSteps, 0> };

/// From counts to int8, faster, for 8 channels.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_x8: Kind = Kind { start: start::<[i16; 8], i8, NoSteps, 0> };

/// From counts to int8, faster, for 9 channels.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_x9: Kind = Kind { start: start::<[i16; 9], i8, NoSteps, 0> };

/// From counts through signal steps to int8.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_with_steps: Kind =
    Kind { start: start::<[i16], i8, WithSteps, 0> };

/// The same, with a capture.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_with_steps_capturing: Kind =
    Kind { start: start_capturing::<i16, i8, WithSteps, 0> };

/// From counts through signal steps to floats.
#[unsafe(no_mangle)]
pub static feedline_counts_to_float_with_steps: Kind =
    Kind { start: start::<[i16], f32, WithSteps, 0> };

/// The same, with a capture.
#[unsafe(no_mangle)]
pub static feedline_counts_to_float_with_steps_capturing: Kind =
    Kind { start: start_capturing::<i16, f32, WithSteps, 0> };

/// From floats through signal steps to int8.
#[unsafe(no_mangle)]
pub static feedline_floats_to_int8_with_steps: Kind =
    Kind { start: start::<[f32], i8, WithSteps, 0> };

/// The same, with a capture.
#[unsafe(no_mangle)]
pub static feedline_floats_to_int8_with_steps_capturing: Kind =
    Kind { start: start_capturing::<f32, i8, WithSteps, 0> };

/// From floats through signal steps to floats.
#[unsafe(no_mangle)]
pub static feedline_floats_to_float_with_steps: Kind =
    Kind { start: start::<[f32], f32, WithSteps, 0> };

/// The same, with a capture.
#[unsafe(no_mangle)]
pub static feedline_floats_to_float_with_steps_capturing: Kind =
    Kind { start: start_capturing::<f32, f32, WithSteps, 0> };

/// From counts through signal steps to int8, faster, for 1 channel.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_with_steps_x1: Kind =
    Kind { start: start::<[i16; 1], i8, WithSteps, 0> };

/// From counts through signal steps to int8, faster, for 3 channels.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_with_steps_x3: Kind =
    Kind { start: start::<[i16; 3], i8, WithSteps, 0> };

/// From counts through signal steps to int8, faster, for 6 channels.
#[unsafe(no_mangle)]
pub static feedline_counts_to_int8_with_steps_x6: Kind =
    Kind { start: start::<[i16; 6], i8, WithSteps, 0> };

/// Defines the kinds with a trigger or a detector. Exported headers declare those that they need.
macro_rules! with_events {
    ($($name:literal: $start:ident<$frame:ty, $input:ty, $steps:ty>,)+) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("feedline_", $name, "_with_events"))]
            static KIND: Kind = Kind { start: $start::<$frame, $input, $steps, 1> };
        };
    )+};
}

with_events! {
    "counts_to_int8": start<[i16], i8, NoSteps>,
    "counts_to_int8_capturing": start_capturing<i16, i8, NoSteps>,
    "counts_to_float": start<[i16], f32, NoSteps>,
    "counts_to_float_capturing": start_capturing<i16, f32, NoSteps>,
    "floats_to_int8": start<[f32], i8, NoSteps>,
    "floats_to_int8_capturing": start_capturing<f32, i8, NoSteps>,
    "floats_to_float": start<[f32], f32, NoSteps>,
    "floats_to_float_capturing": start_capturing<f32, f32, NoSteps>,
    "counts_to_int8_with_steps": start<[i16], i8, WithSteps>,
    "counts_to_int8_with_steps_capturing": start_capturing<i16, i8, WithSteps>,
    "counts_to_float_with_steps": start<[i16], f32, WithSteps>,
    "counts_to_float_with_steps_capturing": start_capturing<i16, f32, WithSteps>,
    "floats_to_int8_with_steps": start<[f32], i8, WithSteps>,
    "floats_to_int8_with_steps_capturing": start_capturing<f32, i8, WithSteps>,
    "floats_to_float_with_steps": start<[f32], f32, WithSteps>,
    "floats_to_float_with_steps_capturing": start_capturing<f32, f32, WithSteps>,
    "counts_to_int8_x3": start<[i16; 3], i8, NoSteps>,
    "counts_to_int8_x6": start<[i16; 6], i8, NoSteps>,
    "counts_to_int8_with_steps_x1": start<[i16; 1], i8, WithSteps>,
}
