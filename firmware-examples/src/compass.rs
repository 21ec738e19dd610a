//! The input pipeline that the model was trained with.
//!
//! Written by `feedline export`. Do not edit it; export again.

#![allow(dead_code, clippy::approx_constant, clippy::excessive_precision)]
#![cfg_attr(rustfmt, rustfmt_skip)]

use feedline_core::feed::{self, Channel, Mismatch, Recipe};
use feedline_core::internal::bytemuck::{Pod, Zeroable};
use feedline_core::update::{Firmware, Plan, PlanError};
use feedline_core::window::{Const, OnGap, Quantizer, Scale, Windowing};

feedline_core::exported_for_interface!(2);

/// The fingerprint of the lock that this was exported from.
pub const FINGERPRINT: u64 = 0x8340e38d5446cea9;

/// The classes, in the order of the model's outputs.
pub const LABELS: [&str; 2] = ["still", "turning"];

/// One reading of every channel. Fill it by name, so that no two axes can swap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[bytemuck(crate = "feedline_core::internal::bytemuck")]
#[repr(C)]
pub struct Frame {
    /// From -0.482 to 0.436 in the training logs, at 1100 counts to a unit.
    pub x: i16,
    /// From -0.437 to 0.383 in the training logs, at 1100 counts to a unit.
    pub y: i16,
    /// From 0.048 to 0.472 in the training logs, at 980 counts to a unit.
    pub z: i16,
}

impl Frame {
    /// A frame to fill a ring's slots with.
    pub const ZERO: Self = Frame { x: 0, y: 0, z: 0 };
}

impl feed::Frame for Frame {
    type Reading = i16;
    type Channels = Const<3>;

    #[inline(always)]
    fn readings(&self) -> impl AsRef<[i16]> {
        [self.x, self.y, self.z]
    }
}

/// What the model's input tensor holds.
pub type Input = i8;

/// The scale and zero point of the model's input.
pub const QUANTIZER: Quantizer = Quantizer::new(0.016758889, 15);

/// How frames become the model's input. A scale starts from a mean and a deviation.
pub const RECIPE: Recipe<'static, Frame, Input> = Recipe::new(
    &[
        Channel::new("x", Scale::new(-0.023, 0.24612036).with_counts_per_unit(1100.0).with_quantizer(QUANTIZER)),
        Channel::new("y", Scale::new(-0.045273438, 0.22772773).with_counts_per_unit(1100.0).with_quantizer(QUANTIZER)),
        Channel::new("z", Scale::new(0.32005078, 0.11369185).with_counts_per_unit(980.0).with_quantizer(QUANTIZER)),
    ],
    Windowing::new(32, 16).with_on_gap(OnGap::Restart),
)
.with_rate_hz(30.0)
.with_fingerprint(FINGERPRINT);

/// Ring slots that ride out a model which takes a little over one hop to run.
pub const RING_LEN: usize = 20;

/// The samples in a window.
pub const WINDOW_LEN: usize = RECIPE.window_len();

/// The samples of storage to give a feed. As few as `WINDOW_LEN` will do, with more copying.
pub const STORAGE_LEN: usize = RECIPE.storage_len();

/// One row of a window, which is a step for a state saver.
pub type Row = [Input; RECIPE.channels().len()];

/// A copy of a window, as a queue keeps it: `feed.window().try_into()`.
pub type Window = [Row; RECIPE.windowing().size()];

/// The storage of a feed.
pub type Storage = [Input; STORAGE_LEN];

/// What `Feed::new(&RECIPE, &mut storage)` makes.
pub type Feed<'a> = feed::Feed<'a, Frame, &'a mut Storage>;

/// Checks the interpreter's input tensor. Call it at boot, with `None` for a float tensor.
pub fn check_input(shape: &[usize], quantizer: Option<Quantizer>) -> Result<(), Mismatch> {
    RECIPE.check_input(shape, quantizer)
}

/// Whether to reset the model's state before it takes the feed's window.
///
/// This model's state is none, so it never needs a reset.
pub fn needs_reset(_feed: &feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>>) -> bool {
    false
}

/// Checks that this build on this chip computes the desktop's bytes. Call it at boot.
pub fn self_test(feed: &mut feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>>) -> Result<(), Mismatch> {
    feed.self_test(TEST_FRAMES, TEST_EXPECTED)
}

/// Room for the scales of a plan: `plan.recipe(&mut channels)`.
pub const PLAN_CHANNELS: [Channel<'static>; 3] = [RECIPE.channels()[0]; _];

/// Checks that this firmware, with the storage of `feed`, can follow a plan. It changes nothing.
///
/// `bytes` are from `feedline export --plan`. Their checksum finds damage, but it is no signature.
pub fn load_plan<'a>(feed: &feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>>, bytes: &'a [u8]) -> Result<Plan<'a>, PlanError> {
    use feedline_core::internal::Kernel;
    const KERNELS: &[&Kernel] = &[];
    Plan::new(bytes, &Firmware::of(feed, &RECIPE, [0x69046776, 0xc3c2b2a2, 0x04ba6bc2], KERNELS, None))
}

const TEST_FRAMES: &[Frame] = &[
    Frame { x: -25, y: 201, z: 124 },
    Frame { x: 245, y: -476, z: 355 },
    Frame { x: -486, y: 43, z: 659 },
    Frame { x: 75, y: 727, z: -4143 },
    Frame { x: 814, y: -10070, z: 4770 },
    Frame { x: -10855, y: 9970, z: 314 },
    Frame { x: 10804, y: -50, z: 425 },
];

const TEST_EXPECTED: &[Input] = &[
    15, 75, -87,
    75, -87, 37,
    -87, 37, 127,
    37, 127, -128,
    127, -128, 127,
    -128, 127, 15,
    127, 15, 75,
];
