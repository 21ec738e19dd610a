//! The input pipeline that the model was trained with.
//!
//! Written by `feedline export`. Do not edit it; export again.

#![allow(dead_code, clippy::approx_constant, clippy::excessive_precision)]
#![cfg_attr(rustfmt, rustfmt_skip)]

use feedline_core::feed::{self, Channel, Mismatch, Recipe};
use feedline_core::internal::bytemuck::{Pod, Zeroable};
use feedline_core::signal;
use feedline_core::update::{Firmware, Plan, PlanError};
use feedline_core::window::{Const, OnGap, Quantizer, Scale, Windowing};

feedline_core::exported_for_interface!(2);

/// The fingerprint of the lock that this was exported from.
pub const FINGERPRINT: u64 = 0xa10c99266e4e7360;

/// The classes, in the order of the model's outputs.
pub const LABELS: [&str; 7] = ["ABD", "ER", "FEL", "IR", "PEN", "ROW", "TRAP"];

/// One reading of every channel. Fill it by name, so that no two axes can swap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[bytemuck(crate = "feedline_core::internal::bytemuck")]
#[repr(C)]
pub struct Frame {
    /// At 4096 counts to a unit.
    pub ax: i16,
    /// At 4096 counts to a unit.
    pub ay: i16,
    /// At 4096 counts to a unit.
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
pub const QUANTIZER: Quantizer = Quantizer::new(0.030034482, 7);

/// How the steps' rows become the model's input. A scale starts from a mean and a deviation.
pub const ROWS: Recipe<'static, Frame, Input> = Recipe::new(
    &[
        Channel::new("ax.band0_0.2to0.6Hz", Scale::new(3.31873, 2.8227735).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ax.band1_0.6to1Hz", Scale::new(3.9663584, 2.2533052).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ax.band2_1to2Hz", Scale::new(3.487719, 1.950728).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ax.band3_2to4Hz", Scale::new(1.6228983, 2.0247543).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ax.band4_4to8Hz", Scale::new(0.3658814, 1.4299965).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ax.band5_8to25Hz", Scale::new(0.69907814, 1.2800564).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ax.rms", Scale::new(0.40377566, 0.33553746).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("ax.zero_crossings", Scale::new(8.309524, 7.671804).with_counts_per_unit(1.0).with_quantizer(QUANTIZER)),
        Channel::new("ay.band0_0.2to0.6Hz", Scale::new(1.8224124, 2.180748).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ay.band1_0.6to1Hz", Scale::new(2.4222653, 2.1534388).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ay.band2_1to2Hz", Scale::new(3.083926, 1.7760986).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ay.band3_2to4Hz", Scale::new(1.8454701, 1.5169142).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ay.band4_4to8Hz", Scale::new(1.1340841, 1.2713404).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ay.band5_8to25Hz", Scale::new(1.5348313, 1.4778037).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("ay.rms", Scale::new(0.23370652, 0.18526205).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("ay.zero_crossings", Scale::new(16.11111, 9.210692).with_counts_per_unit(1.0).with_quantizer(QUANTIZER)),
        Channel::new("az.band0_0.2to0.6Hz", Scale::new(3.2670975, 2.585146).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("az.band1_0.6to1Hz", Scale::new(3.6925623, 2.7737875).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("az.band2_1to2Hz", Scale::new(3.5915644, 2.0616956).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("az.band3_2to4Hz", Scale::new(2.306295, 1.9103112).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("az.band4_4to8Hz", Scale::new(1.0998522, 1.5967853).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("az.band5_8to25Hz", Scale::new(1.1212605, 1.3112682).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("az.rms", Scale::new(0.41386873, 0.39729935).with_counts_per_unit(4096.0).with_quantizer(QUANTIZER)),
        Channel::new("az.zero_crossings", Scale::new(10.940476, 8.622163).with_counts_per_unit(1.0).with_quantizer(QUANTIZER)),
    ],
    Windowing::new(2, 2).with_on_gap(OnGap::Restart),
)
.with_rate_hz(50.0)
.with_fingerprint(FINGERPRINT);

/// The whole pipeline: frames through [`STEPS`], and their rows through [`ROWS`].
pub const RECIPE: Recipe<'static, Frame, Input> = ROWS.with_steps(
    &[
        Channel::new("ax", Scale::new(0.0, 1.0).with_counts_per_unit(4096.0)),
        Channel::new("ay", Scale::new(0.0, 1.0).with_counts_per_unit(4096.0)),
        Channel::new("az", Scale::new(0.0, 1.0).with_counts_per_unit(4096.0)),
    ],
    &STEPS,
)
.with_test_digest(0x50247bde);

/// The state and the working room of the signal steps.
pub type StepStorage = [i32; STEPS.storage_len()];

/// Ring slots that ride out a model which takes a little over one hop to run.
pub const RING_LEN: usize = 80;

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

/// What `Feed::with_steps(&RECIPE, &mut storage, &mut step_storage)` makes.
pub type Feed<'a> = feed::Feed<'a, Frame, &'a mut Storage, &'a mut StepStorage>;

/// Checks the interpreter's input tensor. Call it at boot, with `None` for a float tensor.
pub fn check_input(shape: &[usize], quantizer: Option<Quantizer>) -> Result<(), Mismatch> {
    RECIPE.check_input(shape, quantizer)
}

/// Whether to reset the model's state before it takes the feed's window.
///
/// This model's state is none, so it never needs a reset.
pub fn needs_reset(_feed: &feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>, impl feed::StepBuffer>) -> bool {
    false
}

/// Checks that this build on this chip computes the desktop's bytes. Call it at boot.
pub fn self_test(feed: &mut feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>, impl feed::StepBuffer>) -> Result<(), Mismatch> {
    feed.self_test(TEST_FRAMES, TEST_EXPECTED)
}

/// Room for the scales of a plan: `plan.recipe(&mut channels)`.
pub const PLAN_CHANNELS: [Channel<'static>; 27] = [RECIPE.channels()[0]; _];

/// Checks that this firmware, with the storage of `feed`, can follow a plan. It changes nothing.
///
/// `bytes` are from `feedline export --plan`. Their checksum finds damage, but it is no signature.
pub fn load_plan<'a>(feed: &feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>, impl feed::StepBuffer>, bytes: &'a [u8]) -> Result<Plan<'a>, PlanError> {
    use feedline_core::internal::Kernel;
    const KERNELS: &[&Kernel] = &[&Kernel::filter::<feedline_core::wire::Portable>(true), &Kernel::power_features::<feedline_core::wire::Portable>(false)];
    Plan::new(bytes, &Firmware::of(feed, &RECIPE, [0xefcc02cc, 0xe696f09f, 0x04ba6bc2], KERNELS, None))
}

const TEST_FRAMES: &[Frame] = &[
    Frame { ax: 0, ay: 0, az: 0 },
    Frame { ax: 5, ay: -37, az: 210 },
    Frame { ax: -37, ay: 210, az: -650 },
    Frame { ax: 210, ay: -650, az: 1900 },
    Frame { ax: -650, ay: 1900, az: -1400 },
    Frame { ax: 1900, ay: -1400, az: 5 },
    Frame { ax: -1400, ay: 5, az: -37 },
];

const TEST_EXPECTED: &[Input] = &[
    -128, -128, -128, -128, -128, -128, -33, -29, -128, -128, -128, -128, -128, -128, -35, -51, -128, -128, -128, -128, -128, -128, -28, -35,
    -83, -118, -119, -76, 4, 23, -22, 10, -79, -81, -77, -72, -5, 5, -15, -8, -54, -49, -39, -17, 17, 15, -17, 7,
    -55, -67, -64, -30, 67, 93, -18, 79, -29, -38, -28, -3, 60, 66, -2, 57, -32, -29, -8, 15, 57, 81, -13, 54,
];

/// The signal steps, as the words of the lock's plan.
pub const STEPS: signal::Steps<'static> = signal::Steps::constant(3, &[
    24136774, 206, 3, -1584520660, 1, 6, 5,
    527414166, -1054828332, 527414166, 1054661743, -518124010, 5, 191,
    4, 128, 32, 0, 34, 128, 1310720,
    11599951, 32178491, 62784193, 103089375, 152766351, 211290825, 278138503,
    352654015, 434116454, 521739377, 614670804, 711993218, 812854636, 916206467,
    1021065658, 1126383615, 1231242821, 1334594684, 1435456147, 1532778621, 1625710123,
    1713333134, 1794795673, 1869311296, 1936159096, 1994683702, 2044360816, 2084666144,
    2115271998, 2135850692, 2146140080, 2146140159, 2135850928, 2115272388, 2084666686,
    2044361504, 1994684528, 1936160054, 1869312376, 1794796864, 1713334425, 1625711502,
    1532780075, 1435457661, 1334596243, 1231244412, 1126385221, 1021067264, 916208058,
    812856195, 711994732, 614672258, 521740756, 434117745, 352655206, 278139583,
    211291783, 152767177, 103090063, 62784735, 32178881, 11600187, 1310799,
    92, 32768, 32768, 32768, -821786178, -1518426754, -1983983868,
    -1518426754, -2147483648, -1518445950, -1983983868, -1518445950, 821851714, 32768,
    32768, 32768, -210468706, -418938250, -623344253, -418938250, -821786178,
    -1193044590, -623344253, -1193044590, -1659982132, -821786178, -1518426754, -1983983868,
    -1012297955, -1785546525, -2137066636, -1193044590, -1983983868, -2106189575, -1362322162,
    -2106136825, -1893909417, -1518426754, -2147483648, -1518445950, -1659982132, -2106189575,
    -1012305693, -1785546525, -1984024324, -418939510, -1893874775, -1785575651, 210534242,
    -1983983868, -1518445950, 821851714, -2054956328, -1193055634, 1362387698, -2106136825,
    -821791166, 1785612061, -2137066636, -418939510, 2055021864, 32768, -105349081,
    -210468706, -315063965, -418938250, -521763882, -623344253, -723417221, -821786178,
    -918123446, -1012297955, -1103982026, -1193044590, -1279223504, -1362322162, -1442143959,
    -1518426754, -1591105014, -1659982132, -1724861504, -1785546525, -1841906126, -1893874775,
    -1941255866, -1983983868, -2021927711, -2054956328, -2083069722, -2106136825, -2124157640,
    -2137066636, -2144863816, 7, 131073, 393219, 1376267, 65,
    0, 18, -786429, -786429, -786429, -786429, -786429,
    -786429, -786429, -786429, -786429, -786429, -786429, -786429,
    -786429, -786429, -786429, -786429, -786429, -786429, -653118,
    1, 0, -1560432367,
]);
