//! The input pipeline that the model was trained with.
//!
//! Written by `feedline export`. Do not edit it; export again.

#![allow(dead_code, clippy::approx_constant, clippy::excessive_precision)]
#![cfg_attr(rustfmt, rustfmt_skip)]

use feedline_core::event::Events;
use feedline_core::feed::{self, Channel, Mismatch, Recipe};
use feedline_core::internal::bytemuck::{Pod, Zeroable};
use feedline_core::update::{Firmware, Plan, PlanError};
use feedline_core::window::{Const, OnGap, Quantizer, Scale, Windowing};

feedline_core::exported_for_interface!(2);

/// The fingerprint of the lock that this was exported from.
pub const FINGERPRINT: u64 = 0xa122e3f257a76bf3;

/// The classes, in the order of the model's outputs.
pub const LABELS: [&str; 3] = ["double_tap", "other", "shake"];

/// One reading of every channel. Fill it by name, so that no two axes can swap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[bytemuck(crate = "feedline_core::internal::bytemuck")]
#[repr(C)]
pub struct Frame {
    /// From -3.19824 to 3.28564 in the training logs, at 4096 counts to a unit.
    pub ax: i16,
    /// From -0.77832 to 0.82178 in the training logs, at 4096 counts to a unit.
    pub ay: i16,
    /// From -0.26636 to 4.38525 in the training logs, at 4096 counts to a unit.
    pub az: i16,
}

impl Frame {
    /// A frame to fill a ring's slots with.
    pub const ZERO: Self = Frame { ax: 0, ay: 0, az: 0 };
}

impl feed::Frame for Frame {
    type Reading = i16;
    type Channels = Const<3>;

    #[inline(always)]
    fn readings(&self) -> impl AsRef<[i16]> {
        [self.ax, self.ay, self.az]
    }
}

/// What the model's input tensor holds.
pub type Input = i8;

/// The scale and zero point of the model's input.
pub const QUANTIZER: Quantizer = Quantizer::new(0.029739179, -20);

/// How frames become the model's input. A scale starts from a mean and a deviation.
pub const RECIPE: Recipe<'static, Frame, Input, 1> = Recipe::new(
    &[
        Channel::new("ax", Scale::new(0.0, 1.0).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("ay", Scale::new(0.0, 1.0).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("az", Scale::new(0.0, 1.0).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
    ],
    Windowing::new(80, 64).with_on_gap(OnGap::Restart),
)
.with_rate_hz(100.0)
.with_fingerprint(FINGERPRINT)
.with_events(EVENTS);

/// A window starts at a row above 1.5, with 16 rows before it and a hold of 64.
/// A class is detected when its mean over 1 windows reaches 0.51.
pub const EVENTS: Events<'static> = Events::constant(&[20, 11, 16, 64, 64, 1, 37748737, 0, -1073741824, 0, 1, 1, 1, 1, 80, 8556380, 3, 0, 2, 790053621]);

/// The model's output, which `feed.detect` takes: probabilities, in 256ths, less 128.
pub type Scores = [i8; 3];

/// Ring slots that ride out a model which takes a little over one hop to run.
pub const RING_LEN: usize = 80;

/// The samples in a window.
pub const WINDOW_LEN: usize = RECIPE.window_len();

/// The samples of storage to give a feed. As few as `WINDOW_LEN + 16` will do, with more copying.
pub const STORAGE_LEN: usize = RECIPE.storage_len();

/// One row of a window, which is a step for a state saver.
pub type Row = [Input; RECIPE.channels().len()];

/// A copy of a window, as a queue keeps it: `feed.window().try_into()`.
pub type Window = [Row; RECIPE.windowing().size()];

/// The storage of a feed.
pub type Storage = [Input; STORAGE_LEN];

/// What `Feed::new(&RECIPE, &mut storage)` makes.
pub type Feed<'a> = feed::Feed<'a, Frame, &'a mut Storage, feed::NoSteps, 1>;

/// Checks the interpreter's input tensor. Call it at boot, with `None` for a float tensor.
pub fn check_input(shape: &[usize], quantizer: Option<Quantizer>) -> Result<(), Mismatch> {
    RECIPE.check_input(shape, quantizer)
}

/// Whether to reset the model's state before it takes the feed's window.
///
/// This model's state is none, so it never needs a reset.
pub fn needs_reset(_feed: &feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>, feed::NoSteps, 1>) -> bool {
    false
}

/// Checks that this build on this chip computes the desktop's bytes. Call it at boot.
pub fn self_test(feed: &mut feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>, feed::NoSteps, 1>) -> Result<(), Mismatch> {
    feed.self_test(TEST_FRAMES, TEST_EXPECTED)
}

/// Room for the scales of a plan: `plan.recipe(&mut channels)`.
pub const PLAN_CHANNELS: [Channel<'static>; 3] = [RECIPE.channels()[0]; _];

/// Checks that this firmware, with the storage of `feed`, can follow a plan. It changes nothing.
///
/// `bytes` are from `feedline export --plan`. Their checksum finds damage, but it is no signature.
pub fn load_plan<'a>(feed: &feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>, feed::NoSteps, 1>, bytes: &'a [u8]) -> Result<Plan<'a>, PlanError> {
    use feedline_core::internal::Kernel;
    const KERNELS: &[&Kernel] = &[];
    Plan::new(bytes, &Firmware::of(feed, &RECIPE, [0x1e223d95, 0x229f02a7, 0xd9437ef1], KERNELS, None))
}

const TEST_FRAMES: &[Frame] = &[
    Frame { ax: 0, ay: 4096, az: -6963 },
    Frame { ax: 4096, ay: -6963, az: 1516 },
    Frame { ax: -6963, ay: 1516, az: 12698 },
    Frame { ax: 1516, ay: 12698, az: -32768 },
    Frame { ax: 12698, ay: -32768, az: 32767 },
    Frame { ax: -32768, ay: 32767, az: 0 },
    Frame { ax: 32767, ay: 0, az: 4096 },
];

const TEST_EXPECTED: &[Input] = &[
    -20, 14, -77,
    14, -77, -8,
    -77, -8, 84,
    -8, 84, -128,
    84, -128, 127,
    -128, 127, -20,
    127, -20, 14,
];
