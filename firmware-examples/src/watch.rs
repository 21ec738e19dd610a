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
pub const FINGERPRINT: u64 = 0x8c0ce3406eb09c40;

/// The classes, in the order of the model's outputs.
pub const LABELS: [&str; 7] = ["ABD", "ER", "FEL", "IR", "PEN", "ROW", "TRAP"];

/// One reading of every channel. Fill it by name, so that no two axes can swap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[bytemuck(crate = "feedline_core::internal::bytemuck")]
#[repr(C, align(4))]
pub struct Frame {
    /// From -3.922991 to 0.985763 in the training logs, at 4096 counts to a unit.
    pub ax: i16,
    /// From -2.066287 to 1.586884 in the training logs, at 4096 counts to a unit.
    pub ay: i16,
    /// From -3.786914 to 2.846604 in the training logs, at 4096 counts to a unit.
    pub az: i16,
    /// From -6.005076 to 6.023877 in the training logs, at 938.7 counts to a unit.
    pub wx: i16,
    /// From -8.367883 to 8.096949 in the training logs, at 938.7 counts to a unit.
    pub wy: i16,
    /// From -5.557 to 4.910459 in the training logs, at 938.7 counts to a unit.
    pub wz: i16,
}

impl Frame {
    /// A frame to fill a ring's slots with.
    pub const ZERO: Self = Frame { ax: 0, ay: 0, az: 0, wx: 0, wy: 0, wz: 0 };
}

impl feed::Frame for Frame {
    type Reading = i16;
    type Channels = Const<6>;

    #[inline(always)]
    fn readings(&self) -> impl AsRef<[i16]> {
        [self.ax, self.ay, self.az, self.wx, self.wy, self.wz]
    }
}

/// What the model's input tensor holds.
pub type Input = i8;

/// The scale and zero point of the model's input.
pub const QUANTIZER: Quantizer = Quantizer::new(0.053911094, 0);

/// How frames become the model's input. A scale starts from a mean and a deviation.
pub const RECIPE: Recipe<'static, Frame, Input> = Recipe::new(
    &[
        Channel::new("ax", Scale::new(-0.61414576, 0.741466).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("ay", Scale::new(0.37539673, 0.47072053).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("az", Scale::new(-0.25572795, 0.61911684).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("wx", Scale::new(0.030571885, 0.8750029).with_counts_per_unit(938.7).with_quantizer(QUANTIZER)),
        Channel::new("wy", Scale::new(0.015972147, 2.582211).with_counts_per_unit(938.7).with_quantizer(QUANTIZER)),
        Channel::new("wz", Scale::new(0.033747975, 1.0744365).with_counts_per_unit(938.7).with_quantizer(QUANTIZER)),
    ],
    Windowing::new(100, 50).with_on_gap(OnGap::Restart),
)
.with_rate_hz(50.0)
.with_fingerprint(FINGERPRINT);

/// Ring slots that ride out a model which takes a little over one hop to run.
pub const RING_LEN: usize = 62;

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
pub const PLAN_CHANNELS: [Channel<'static>; 6] = [RECIPE.channels()[0]; _];

/// Checks that this firmware, with the storage of `feed`, can follow a plan. It changes nothing.
///
/// `bytes` are from `feedline export --plan`. Their checksum finds damage, but it is no signature.
pub fn load_plan<'a>(feed: &feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>>, bytes: &'a [u8]) -> Result<Plan<'a>, PlanError> {
    use feedline_core::internal::Kernel;
    const KERNELS: &[&Kernel] = &[];
    Plan::new(bytes, &Firmware::of(feed, &RECIPE, [0xeb87679e, 0xe696f09f, 0x04ba6bc2], KERNELS, None))
}

const TEST_FRAMES: &[Frame] = &[
    Frame { ax: -2516, ay: 3466, az: -5358, wx: 333, wy: 7529, wz: -32768 },
    Frame { ax: 522, ay: -1740, az: -109, wx: 2575, wy: -32768, wz: 32767 },
    Frame { ax: -7679, ay: 2251, az: 6814, wx: -32768, wy: 32767, wz: 32 },
    Frame { ax: -1392, ay: 7515, az: -32768, wx: 32767, wy: 15, wz: 1040 },
    Frame { ax: 6899, ay: -32768, az: 32767, wx: 29, wy: 2439, wz: -1683 },
    Frame { ax: -32768, ay: 32767, az: -1047, wx: 850, wy: -4106, wz: 405 },
    Frame { ax: 32767, ay: 1538, az: 1488, wx: -1368, wy: 912, wz: 3158 },
];

const TEST_EXPECTED: &[Input] = &[
    0, 19, -32, 7, 58, -128,
    19, -32, 7, 58, -128, 127,
    -32, 7, 57, -128, 127, 0,
    7, 57, -128, 127, 0, 19,
    57, -128, 127, 0, 19, -32,
    -128, 127, 0, 19, -32, 7,
    127, 0, 19, -32, 7, 57,
];
