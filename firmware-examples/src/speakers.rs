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
pub const FINGERPRINT: u64 = 0xdede746033e0c570;

/// The classes, in the order of the model's outputs.
pub const LABELS: [&str; 2] = ["cards", "librivox"];

/// One reading of every channel. Fill it by name, so that no two axes can swap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[bytemuck(crate = "feedline_core::internal::bytemuck")]
#[repr(C)]
pub struct Frame {
    /// At 32768 counts to a unit.
    pub audio: i16,
}

impl Frame {
    /// A frame to fill a ring's slots with.
    pub const ZERO: Self = Frame { audio: 0 };
}

impl feed::Frame for Frame {
    type Reading = i16;
    type Channels = Const<1>;

    #[inline(always)]
    fn readings(&self) -> impl AsRef<[i16]> {
        [self.audio]
    }
}

/// What the model's input tensor holds.
pub type Input = i8;

/// The scale and zero point of the model's input.
pub const QUANTIZER: Quantizer = Quantizer::new(0.026153957, -15);

/// How the steps' rows become the model's input. A scale starts from a mean and a deviation.
pub const ROWS: Recipe<'static, Frame, Input> = Recipe::new(
    &[
        Channel::new("audio.mel0_173Hz", Scale::new(-0.39022604, 4.0997157).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel1_223Hz", Scale::new(-0.49160063, 4.1251907).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel2_276Hz", Scale::new(-1.0141758, 3.9846375).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel3_332Hz", Scale::new(-1.0875058, 4.1006045).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel4_392Hz", Scale::new(-1.1175039, 4.1827364).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel5_455Hz", Scale::new(-1.2564282, 4.098392).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel6_521Hz", Scale::new(-1.3368826, 3.6623738).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel7_591Hz", Scale::new(-1.7953945, 3.7038).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel8_666Hz", Scale::new(-2.4548707, 3.8876934).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel9_744Hz", Scale::new(-2.6528726, 3.676971).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel10_828Hz", Scale::new(-3.0325956, 3.4944017).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel11_916Hz", Scale::new(-3.3137374, 3.4339213).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel12_1009Hz", Scale::new(-3.3860514, 3.2900057).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel13_1107Hz", Scale::new(-3.7185411, 3.3406315).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel14_1211Hz", Scale::new(-3.8741057, 3.3308141).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel15_1321Hz", Scale::new(-3.8734112, 3.182836).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel16_1438Hz", Scale::new(-3.7526727, 3.1292365).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel17_1561Hz", Scale::new(-3.7193165, 3.1109023).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel18_1691Hz", Scale::new(-3.8409057, 3.1262088).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel19_1829Hz", Scale::new(-3.963493, 3.1519403).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel20_1975Hz", Scale::new(-4.099114, 3.0548465).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel21_2129Hz", Scale::new(-4.0405264, 3.0490446).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel22_2292Hz", Scale::new(-3.9661827, 3.2031198).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel23_2464Hz", Scale::new(-3.5998805, 3.3682296).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel24_2647Hz", Scale::new(-3.3750231, 3.3608377).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel25_2839Hz", Scale::new(-3.5900302, 3.1997194).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel26_3043Hz", Scale::new(-3.6061676, 3.215274).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel27_3259Hz", Scale::new(-3.3255315, 3.1596189).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel28_3487Hz", Scale::new(-2.9868655, 2.9331882).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel29_3728Hz", Scale::new(-3.3658996, 3.2771938).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel30_3983Hz", Scale::new(-3.6312757, 3.3284183).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel31_4253Hz", Scale::new(-3.952916, 3.422709).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel32_4539Hz", Scale::new(-4.8026524, 3.613614).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel33_4840Hz", Scale::new(-5.9888735, 3.7322774).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel34_5159Hz", Scale::new(-6.090981, 3.6426742).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel35_5497Hz", Scale::new(-6.1619573, 3.5421195).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel36_5854Hz", Scale::new(-6.5361915, 3.461357).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel37_6232Hz", Scale::new(-6.84882, 3.3472254).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel38_6631Hz", Scale::new(-7.677684, 3.3653622).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
        Channel::new("audio.mel39_7053Hz", Scale::new(-9.002671, 3.337583).with_counts_per_unit(738.65985).with_quantizer(QUANTIZER)),
    ],
    Windowing::new(49, 5).with_on_gap(OnGap::Restart),
)
.with_rate_hz(16000.0)
.with_fingerprint(FINGERPRINT);

/// The whole pipeline: frames through [`STEPS`], and their rows through [`ROWS`].
pub const RECIPE: Recipe<'static, Frame, Input> = ROWS.with_steps(
    &[
        Channel::new("audio", Scale::new(0.0, 1.0).with_counts_per_unit(32768.0)),
    ],
    &STEPS,
)
.with_test_digest(0xd734b09e);

/// The state and the working room of the signal steps.
pub type StepStorage = [i32; STEPS.storage_len()];

/// Ring slots that ride out a model which takes a little over one hop to run.
pub const RING_LEN: usize = 2000;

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
pub const PLAN_CHANNELS: [Channel<'static>; 41] = [RECIPE.channels()[0]; _];

/// Checks that this firmware, with the storage of `feed`, can follow a plan. It changes nothing.
///
/// `bytes` are from `feedline export --plan`. Their checksum finds damage, but it is no signature.
pub fn load_plan<'a>(feed: &feed::Feed<'_, Frame, impl feedline_core::buffer::Buffer<Item = Input>, impl feed::StepBuffer>, bytes: &'a [u8]) -> Result<Plan<'a>, PlanError> {
    use feedline_core::internal::Kernel;
    const KERNELS: &[&Kernel] = &[&Kernel::power_bands::<feedline_core::wire::Portable>(true)];
    Plan::new(bytes, &Firmware::of(feed, &RECIPE, [0x392df704, 0xd5680ad8, 0x04ba6bc2], KERNELS, None))
}

const TEST_FRAMES: &[Frame] = &[
    Frame { audio: 0 },
    Frame { audio: 5 },
    Frame { audio: -37 },
    Frame { audio: 210 },
    Frame { audio: -650 },
    Frame { audio: 1900 },
    Frame { audio: -1400 },
];

const TEST_EXPECTED: &[Input] = &[
    -128, -128, -128, -128, -128, -128, -128, -128, -127, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -128, -125, -110, -95, -96, -98, -95, -95, -85, -70,
    -51, -42, -41, -47, -38, -17, -15, -10, -1, -4, -4, 8, 16, 15, 19, 18, 27, 25, 23, 18, 16, 15, 17, 19, 21, 33, 40, 25, 30, 28, 27, 34, 40, 47, 57, 58, 59, 69, 78, 89,
    -27, -31, -28, -19, -17, -20, -14, 0, 9, 6, 18, 23, 27, 22, 17, 24, 29, 27, 36, 24, 28, 23, 29, 16, 16, 26, 22, 28, 26, 24, 30, 39, 36, 56, 59, 58, 67, 69, 72, 92,
];

/// The signal steps, as the words of the lock's plan.
pub const STEPS: signal::Steps<'static> = signal::Steps::constant(1, &[
    24136774, 835, 1, -1732076590, 5, 828, 4,
    480, 320, 0, 0, 512, 65536, 851974,
    2293782, 4522035, 7471194, 11141260, 15532234, 20644114, 26476902,
    33030597, 40305198, 48300707, 56951586, 66388908, 76416064, 87164127,
    98633096, 110757436, 123471610, 136906689, 150931603, 165677422, 180947539,
    196873025, 213388345, 230493498, 248188483, 266473301, 285282416, 304615827,
    324473535, 344855538, 365761837, 387126895, 409016249, 431298826, 454040162,
    477174720, 500768036, 524754575, 549068800, 573776246, 598811378, 624174194,
    649864696, 675817346, 702097680, 728574627, 755313721, 782249426, 809447279,
    836776207, 864236209, 891892822, 919680509, 947533733, 975452495, 1003502330,
    1031552166, 1059667539, 1087782911, 1115898284, 1143948121, 1171997957, 1199916720,
    1227769946, 1255557634, 1283214249, 1310674254, 1338003184, 1365201040, 1392136749,
    1418875846, 1445352796, 1471633135, 1497585789, 1523276295, 1548639117, 1573674253,
    1598381705, 1622695935, 1646682480, 1670275803, 1693410367, 1716151709, 1738434293,
    1760323654, 1781688720, 1802595026, 1822977037, 1842834752, 1862168172, 1880977295,
    1899262122, 1916957116, 1934062277, 1950577606, 1966503102, 1981773228, 1996519057,
    2010543980, 2023979070, 2036693253, 2048817603, 2060286583, 2071034656, 2081061823,
    2090499155, 2099150045, 2107145564, 2114420177, 2120973882, 2126806681, 2131918573,
    2136309557, 2139979635, 2142928805, 2145157068, 2146598889, 2147385337, 2147385343,
    2146598905, 2145157097, 2142928844, 2139979685, 2136309619, 2131918645, 2126806765,
    2120973977, 2114420282, 2107145681, 2099150172, 2090499293, 2081061971, 2071034815,
    2060286752, 2048817783, 2036693443, 2023979269, 2010544190, 1996519276, 1981773457,
    1966503340, 1950577854, 1934062534, 1916957381, 1899262396, 1880977578, 1862168463,
    1842835052, 1822977344, 1802595341, 1781689042, 1760323984, 1738434630, 1716152053,
    1693410717, 1670276159, 1646682843, 1622696304, 1598382079, 1573674633, 1548639501,
    1523276685, 1497586183, 1471633533, 1445353199, 1418876252, 1392137158, 1365201453,
    1338003600, 1310674672, 1283214670, 1255558057, 1227770370, 1199917146, 1171998384,
    1143948549, 1115898713, 1087783340, 1059667968, 1031552595, 1003502758, 975452922,
    947534159, 919680933, 891893245, 864236630, 836776625, 809447695, 782249839,
    755314130, 728575033, 702098083, 675817744, 649865090, 624174584, 598811762,
    573776626, 549069174, 524754944, 500768399, 477175076, 454040512, 431299170,
    409016586, 387127225, 365762159, 344855853, 324473842, 304616127, 285282707,
    266473584, 248188757, 230493763, 213388602, 196873273, 180947777, 165677651,
    150931822, 136906899, 123471809, 110757626, 98633276, 87164296, 76416223,
    66389056, 56951724, 48300834, 40305315, 33030702, 26476997, 20644198,
    15532306, 11141322, 7471244, 4522074, 2293811, 851990, 65542,
    0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0,
    0, 0, 380, 32768, 32768, 32768, -821786178,
    -1518426754, -1983983868, -1518426754, -2147483648, -1518445950, -1983983868, -1518445950,
    821851714, 32768, 32768, 32768, -210468706, -418938250, -623344253,
    -418938250, -821786178, -1193044590, -623344253, -1193044590, -1659982132, -821786178,
    -1518426754, -1983983868, -1012297955, -1785546525, -2137066636, -1193044590, -1983983868,
    -2106189575, -1362322162, -2106136825, -1893909417, -1518426754, -2147483648, -1518445950,
    -1659982132, -2106189575, -1012305693, -1785546525, -1984024324, -418939510, -1893874775,
    -1785575651, 210534242, -1983983868, -1518445950, 821851714, -2054956328, -1193055634,
    1362387698, -2106136825, -821791166, 1785612061, -2137066636, -418939510, 2055021864,
    32768, 32768, 32768, -52658166, -105349081, -157974439, -105349081,
    -210468706, -315063965, -157974439, -315063965, -470514916, -210468706, -418938250,
    -623344253, -262831882, -521763882, -772831084, -315063965, -623344253, -918123446,
    -367099422, -723417221, -1058434911, -418938250, -821786178, -1193044590, -470514916,
    -918123446, -1321166057, -521763882, -1012297955, -1442143959, -572750685, -1103982026,
    -1555257411, -623344253, -1193044590, -1659982132, -673610122, -1279223504, -1755728308,
    -723417221, -1362322162, -1841906126, -772831084, -1442143959, -1918122381, -821786178,
    -1518426754, -1983983868, -870216965, -1591105014, -2039031847, -918123446, -1659982132,
    -2083069722, -965505621, -1724861504, -2115835362, -1012297955, -1785546525, -2137066636,
    -1058434911, -1841906126, -2146763556, -1103982026, -1893874775, -2144926136, -1148873764,
    -1941255866, -2131357781, -1193044590, -1983983868, -2106189575, -1236494503, -2021927711,
    -2069683676, -1279223504, -2054956328, -2021971169, -1321166057, -2083069722, -1963248673,
    -1362322162, -2106136825, -1893909417, -1402626284, -2124157640, -1814281093, -1442143959,
    -2137066636, -1724888000, -1480744116, -2144863816, -1626057829, -1518426754, -2147483648,
    -1518445950, -1555257411, -2144926136, -1402642196, -1591105014, -2137125748, -1279236400,
    -1626035099, -2124213560, -1148883932, -1659982132, -2106189575, -1012305693, -1692946112,
    -2083119334, -870222587, -1724861504, -2055002840, -723421051, -1755728308, -2021971169,
    -572753059, -1785546525, -1984024324, -418939510, -1814250619, -1941293382, -262832374,
    -1841906126, -1893909417, -105349159, -1868447511, -1841937970, 52723702, -1893874775,
    -1785575651, 210534242, -1918122381, -1724888000, 367164958, -1941255866, -1660006092,
    521829418, -1963209695, -1591126538, 673675658, -1983983868, -1518445950, 821851714,
    -2003512849, -1442160937, 965571157, -2021927711, -1362337038, 1104047562, -2039031847,
    -1279236400, 1236560039, -2054956328, -1193055634, 1362387698, -2069635620, -1103991350,
    1480809652, -2083069722, -1012305693, 1591170550, -2095258636, -918129738, 1693011648,
    -2106136825, -821791166, 1785612061, -2115835362, -723421051, 1868513047, -2124157640,
    -623347075, 1941321402, -2131300267, -521765846, 2003578385, -2137066636, -418939510,
    2055021864, -2141587819, -315064675, 2095324172, -2144863816, -210469022, 2124223176,
    -2146763556, -105349159, 2141653355, 32768, -26312702, -52658166, -79003626,
    -105349081, -131628994, -157974439, -184188807, -210468706, -236683064, -262831882,
    -288980694, -315063965, -341081696, -367099422, -393051606, -418938250, -444759354,
    -470514916, -496139401, -521763882, -547257286, -572750685, -598113007, -623344253,
    -648509958, -673610122, -698579210, -723417221, -748189691, -772831084, -797341401,
    -821786178, -846034342, -870216965, -894268512, -918123446, -941912840, -965505621,
    -988967326, -1012297955, -1035431971, -1058434911, -1081306775, -1103982026, -1126526201,
    -1148873764, -1171024715, -1193044590, -1214867852, -1236494503, -1257924541, -1279223504,
    -1300260318, -1321166057, -1341809647, -1362322162, -1382572529, -1402626284, -1422483428,
    -1442143959, -1461542344, -1480744116, -1499683741, -1518426754, -1536973156, -1555257411,
    -1573345054, -1591105014, -1608733898, -1626035099, -1643139689, -1659982132, -1676562427,
    -1692946112, -1709002113, -1724861504, -1740393211, -1755728308, -1770735722, -1785546525,
    -1800029645, -1814250619, -1828209446, -1841906126, -1855340660, -1868447511, -1881292216,
    -1893874775, -1906129651, -1918122381, -1929852965, -1941255866, -1952396622, -1963209695,
    -1973760622, -1983983868, -1993879431, -2003512849, -2012884121, -2021927711, -2030643620,
    -2039031847, -2047157928, -2054956328, -2062427047, -2069635620, -2076516511, -2083069722,
    -2089295251, -2095258636, -2100894339, -2106136825, -2111117166, -2115835362, -2120160341,
    -2124157640, -2127892794, -2131300267, -2134314524, -2137066636, -2139491067, -2141587819,
    -2143356889, -2144863816, -2145977526, -2146763556, -2147287442, 42, 393220,
    589832, 851979, 1114127, 1441811, 1769496, 2162718, 2555940,
    3080235, 3604530, 4194363, 4849733, 5570639, 6422619, 7340137,
    8388728, 9568393, 10879131, 12320944, 13959368, 15728866, 236,
    1425408000, 1979000545, 207307365, 427250688, 509435105, 468999685, 318855233,
    69749831, 1878538930, 1458316294, 963643574, 400714022, 1922319790, 1238310556,
    500528181, 1860257463, 1025840729, 148071244, 1376988606, 420246998, 1575107514,
    548765578, 1638023527, 549716331, 1580416944, 436632655, 1414739804, 221016301,
    1151609107, 2060214241, 800200038, 1667713458, 368475346, 1198337748, 2010668995,
    658640812, 1437875865, 54226069, 803019176, 1537492444, 110719289, 818092999,
    1512719758, 47410838, 717690596, 1376468607, 2024105325, 513477557, 1140011355,
    1756386916, 215579351, 812785335, 1400783369, 1979999442, 402982677, 965159126,
    1519208986, 2065394403, 456395574, 987441941, 1511213700, 2027907462, 390268958,
    893396558, 1390035993, 1880318339, 216956556, 694950713, 1167144842, 1633571714,
    2094427940, 402262642, 852239725, 1297039383, 1736727155, 23950466, 453709381,
    878782399, 1299202289, 1715034589, 2126410372, 385878759, 788603657, 1187199722,
    1581601420, 1972070896, 211026199, 593696771, 972566196, 1347700013, 1719229293,
    2087154039, 304088906, 665132265, 1022767700, 1377126284, 1728208017, 2076143974,
    273417739, 615127680, 953822919, 1289503457, 1622365901, 1952279181, 131956258,
    456266125, 777921741, 1096890341, 1413237460, 1726963099, 2038198331, 199361204,
    505615623, 809445173, 1110849855, 1409895204, 1706646757, 2001104516, 40,
    -983037, -983037, -983037, -983037, -983037, -983037, -983037,
    -983037, -983038, -983037, -983037, -983038, -983037, -983037,
    -983036, -983038, -983037, -983037, -983037, -983037, -983037,
    -983037, -983037, -983037, -983037, -983037, -983037, -983037,
    -983037, -983037, -983037, -983037, -983037, -983037, -983037,
    -983037, -983037, -983037, -983037, -983037, -653118, 1,
    0, 626492933,
]);
