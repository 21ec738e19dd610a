//! The input pipeline that the model was trained with.
//!
//! Written by `feedline export`. Do not edit it; export again.

#![allow(dead_code, clippy::approx_constant, clippy::excessive_precision)]
#![cfg_attr(rustfmt, rustfmt_skip)]

use feedline_core::align;
use feedline_core::feed::{self, Channel, Mismatch, Recipe};
use feedline_core::internal::bytemuck::{Pod, Zeroable};
use feedline_core::queue::ring::Ring;
use feedline_core::update::{Firmware, Plan, PlanError};
use feedline_core::window::{Const, OnGap, Quantizer, Scale, Windowing};

feedline_core::exported_for_interface!(2);

/// The fingerprint of the lock that this was exported from.
pub const FINGERPRINT: u64 = 0x8c0ce385af0a50d9;

/// The classes, in the order of the model's outputs.
pub const LABELS: [&str; 0] = [];

/// One reading of every channel. Fill it by name, so that no two axes can swap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[bytemuck(crate = "feedline_core::internal::bytemuck")]
#[repr(C, align(4))]
pub struct Frame {
    /// From -2.1445313 to 1.0385742 in the training logs, at 4096 counts to a unit.
    pub ax: i16,
    /// From -0.5644531 to 1.3110352 in the training logs, at 4096 counts to a unit.
    pub ay: i16,
    /// From -1.3444824 to 1.0283203 in the training logs, at 4096 counts to a unit.
    pub az: i16,
    /// From -1.9782678 to 2.1955895 in the training logs, at 938.7 counts to a unit.
    pub wx: i16,
    /// From -4.6127625 to 6.0796847 in the training logs, at 938.7 counts to a unit.
    pub wy: i16,
    /// From -2.2413976 to 1.8312559 in the training logs, at 938.7 counts to a unit.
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
pub const QUANTIZER: Quantizer = Quantizer::new(0.05, 3);

/// How frames become the model's input. A scale starts from a mean and a deviation.
pub const RECIPE: Recipe<'static, Frame, Input> = Recipe::new(
    &[
        Channel::new("ax", Scale::new(-0.62276113, 0.57749337).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("ay", Scale::new(0.37576675, 0.46387726).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("az", Scale::new(-0.07697612, 0.32058102).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("wx", Scale::new(0.011287581, 0.5059597).with_counts_per_unit(938.7).with_quantizer(QUANTIZER)),
        Channel::new("wy", Scale::new(-0.04009322, 1.6011593).with_counts_per_unit(938.7).with_quantizer(QUANTIZER)),
        Channel::new("wz", Scale::new(-0.044639286, 0.7263322).with_counts_per_unit(938.7).with_quantizer(QUANTIZER)),
    ],
    Windowing::new(50, 25).with_on_gap(OnGap::Restart),
)
.with_rate_hz(50.0)
.with_fingerprint(FINGERPRINT);

/// A sensor that gave 101.3 frames a second in the training logs.
pub mod acc {
    /// One reading of each of its channels.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Frame {
        /// From -2.1445313 to 1.0385742 in the training logs, at 4096 counts to a unit.
        pub ax: i16,
        /// From -0.5644531 to 1.3110352 in the training logs, at 4096 counts to a unit.
        pub ay: i16,
        /// From -1.3444824 to 1.0283203 in the training logs, at 4096 counts to a unit.
        pub az: i16,
    }

    impl super::feed::Frame for Frame {
        type Reading = i16;
        type Channels = super::Const<3>;

        #[inline(always)]
        fn readings(&self) -> impl AsRef<[i16]> {
            [self.ax, self.ay, self.az]
        }
    }

    /// The frames that its ring holds, while the model runs and the other sensors catch up.
    pub const RING_LEN: usize = 126;
}

/// A sensor that gave 49.0 frames a second in the training logs.
pub mod gyro {
    /// One reading of each of its channels.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Frame {
        /// From -1.9782678 to 2.1955895 in the training logs, at 938.7 counts to a unit.
        pub wx: i16,
        /// From -4.6127625 to 6.0796847 in the training logs, at 938.7 counts to a unit.
        pub wy: i16,
        /// From -2.2413976 to 1.8312559 in the training logs, at 938.7 counts to a unit.
        pub wz: i16,
    }

    impl super::feed::Frame for Frame {
        type Reading = i16;
        type Channels = super::Const<3>;

        #[inline(always)]
        fn readings(&self) -> impl AsRef<[i16]> {
            [self.wx, self.wy, self.wz]
        }
    }

    /// The frames that its ring holds, while the model runs and the other sensors catch up.
    pub const RING_LEN: usize = 61;
}

/// How the sensors' frames are put on one grid, as the words of the lock's alignment.
pub const ALIGNMENT: align::Alignment<'static> = align::Alignment::constant(&[23153734, 6, 20000, 0, 0, 18754, 631688, 0, 3, 0, 1, 2, 16, 332271858, 60411704, -87813240, -49704804, 31095843, 35504583, -7264325, -21572767, -1977630, 10729956, 3777293, -4041959, -2568375, 948101, 984331, -54579, 0, 122472, 1306363, 1, 3, 3, 4, 5, 0]);

/// Where each sensor's interrupt pushes its frames, with their times in microseconds.
#[derive(Debug)]
pub struct Inlets<'a> {
    /// That of [`acc`].
    pub acc: align::Inlet<'a, acc::Frame>,
    /// That of [`gyro`].
    pub gyro: align::Inlet<'a, gyro::Frame>,
}

/// The main loop's end of the sensors: `while sensors.advance(&mut feed)`.
pub type Sensors<'a> = align::Sensors<'a, Frame, 2>;

/// Each sensor's ring, and the state of joining them.
#[derive(Debug)]
pub struct SensorStorage(
    Ring<[i32; align::ring_len::<i16>(3, acc::RING_LEN)]>,
    Ring<[i32; align::ring_len::<i16>(3, gyro::RING_LEN)]>,
    [i32; ALIGNMENT.roomy_storage_len()],
);

#[allow(clippy::new_without_default)]
impl SensorStorage {
    /// Storage that can be a `static`.
    pub const fn new() -> Self {
        Self(Ring::new([0; _]), Ring::new([0; _]), [0; _])
    }

    /// Starts the sensors, empty, and returns their two ends.
    pub fn split(&mut self) -> Result<(Inlets<'_>, Sensors<'_>), feedline_core::buffer::TooSmall> {
        let rings = (self.0.split(), self.1.split(),);
        let whole = |readings: &[i16]| Frame { ax: readings[0], ay: readings[1], az: readings[2], wx: readings[3], wy: readings[4], wz: readings[5] };
        let sensors = Sensors::new(&ALIGNMENT, &mut self.2, [rings.0.1, rings.1.1], whole)?;
        Ok((Inlets { acc: align::Inlet::new(rings.0.0), gyro: align::Inlet::new(rings.1.0) }, sensors))
    }
}

/// Ring slots that ride out a model which takes a little over one hop to run.
pub const RING_LEN: usize = 31;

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
    Plan::new(bytes, &Firmware::of(feed, &RECIPE, [0xeb87679e, 0x900de6b8, 0x04ba6bc2], KERNELS, Some(ALIGNMENT)))
}

const TEST_FRAMES: &[Frame] = &[
    Frame { ax: -2551, ay: 3439, az: -2548, wx: 186, wy: 4622, wz: -27314 },
    Frame { ax: -185, ay: -1691, az: 171, wx: 1483, wy: -32768, wz: 27230 },
    Frame { ax: -6572, ay: 2242, az: 3755, wx: -18987, wy: 32767, wz: -42 },
    Frame { ax: -1676, ay: 7429, az: -32768, wx: 19008, wy: -38, wz: 640 },
    Frame { ax: 4782, ay: -32768, az: 32767, wx: 11, wy: 1465, wz: -1201 },
    Frame { ax: -32768, ay: 32767, az: -315, wx: 486, wy: -2593, wz: 210 },
    Frame { ax: 32767, ay: 1539, az: 998, wx: -797, wy: 518, wz: 2072 },
];

const TEST_EXPECTED: &[Input] = &[
    3, 23, -31, 10, 65, -128,
    23, -31, 10, 65, -128, 127,
    -31, 10, 65, -128, 127, 3,
    10, 65, -128, 127, 3, 23,
    65, -128, 127, 3, 23, -31,
    -128, 127, 3, 23, -31, 10,
    127, 3, 23, -31, 10, 65,
];
