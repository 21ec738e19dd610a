use bytemuck::Pod;

use super::Quantizer;
use super::quantize::FixedLine;
use crate::tensor::Scalar;

/// How one channel's readings become model input.
///
/// A reading is divided by its counts per unit, standardised, and for an int8 model
/// quantised. From i16 counts to int8 the three steps are folded into one line in
/// integers, worked out at compile time if the scale is a `const`.
///
/// ```
/// use feedline_core::window::{Quantizer, Scale};
///
/// const AX: Scale = Scale::new(0.25, 0.5)
///     .with_counts_per_unit(4096.0)
///     .with_quantizer(Quantizer::new(0.031, -3));
///
/// let standardised: f32 = AX.apply(4096i16);
/// let quantised: i8 = AX.apply(4096i16);
/// assert_eq!((standardised, quantised), (1.5, 45));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Scale {
    line: FixedLine,
    mean: f32,
    deviation: f32,
    counts_per_unit: f32,
    quantizer: Quantizer,
}

impl Scale {
    /// Leaves readings as they are.
    pub const IDENTITY: Self = Self::new(0.0, 1.0);

    /// Standardises by `mean` and `deviation`, with one count a unit and one unit a step.
    pub const fn new(mean: f32, deviation: f32) -> Self {
        Self::fold(mean, deviation, 1.0, Quantizer::new(1.0, 0))
    }

    /// Says how many i16 counts make one unit. An `f32` reading is in units already.
    #[must_use]
    pub const fn with_counts_per_unit(self, counts_per_unit: f32) -> Self {
        Self::fold(self.mean, self.deviation, counts_per_unit, self.quantizer)
    }

    /// Says how the model's int8 input is quantised.
    #[must_use]
    pub const fn with_quantizer(self, quantizer: Quantizer) -> Self {
        Self::fold(self.mean, self.deviation, self.counts_per_unit, quantizer)
    }

    const fn fold(mean: f32, deviation: f32, counts_per_unit: f32, quantizer: Quantizer) -> Self {
        let steps_per_unit = 1.0 / (deviation as f64 * quantizer.scale() as f64);
        let line = FixedLine::new(
            steps_per_unit / counts_per_unit as f64,
            quantizer.zero_point() as f64 - mean as f64 * steps_per_unit,
        );
        Self { line, mean, deviation, counts_per_unit, quantizer }
    }

    /// The mean, in units.
    pub const fn mean(&self) -> f32 {
        self.mean
    }

    /// The standard deviation, in units.
    pub const fn deviation(&self) -> f32 {
        self.deviation
    }

    /// How many i16 counts make one unit.
    pub const fn counts_per_unit(&self) -> f32 {
        self.counts_per_unit
    }

    /// How int8 output is quantised.
    pub const fn quantizer(&self) -> Quantizer {
        self.quantizer
    }

    /// The slope, intercept and bounds of the integer line, for a constant of this type in C.
    #[doc(hidden)]
    pub const fn folded_line(&self) -> [i32; 4] {
        self.line.numbers()
    }

    /// The words of a scale in a plan's file.
    pub(crate) const WORDS: usize = 8;

    /// Those words. The line is among them, so that a device needs no `f64` to work it out.
    #[doc(hidden)]
    pub fn to_words(&self) -> [i32; Self::WORDS] {
        let [slope, intercept, low, high] = self.line.numbers();
        let floats = [self.mean, self.deviation, self.counts_per_unit, self.quantizer.scale()];
        let [mean, deviation, counts_per_unit, step] = bytemuck::cast(floats);
        let (bounds, zero_point) = (high << 16 | low & 0xffff, self.quantizer.zero_point().into());
        [slope, intercept, bounds, mean, deviation, counts_per_unit, step, zero_point]
    }

    pub(crate) fn from_words(words: &[i32; Self::WORDS]) -> Self {
        let [slope, intercept, bounds, floats @ .., zero_point] = *words;
        let [mean, deviation, counts_per_unit, step] = bytemuck::cast(floats);
        let line = FixedLine::from_numbers(slope, intercept, bytemuck::cast(bounds));
        Self {
            line,
            mean,
            deviation,
            counts_per_unit,
            quantizer: Quantizer::new(step, zero_point as i8),
        }
    }

    /// Whether the mean is finite, and the three divisors finite and above 0.
    pub const fn is_valid(&self) -> bool {
        // Tests on the bits, so that a core without an FPU links no float code for this.
        const fn is_divisor(value: f32) -> bool {
            value.to_bits() > 0 && value.to_bits() < f32::INFINITY.to_bits()
        }
        self.mean.abs().to_bits() < f32::INFINITY.to_bits()
            && is_divisor(self.deviation)
            && is_divisor(self.counts_per_unit)
            && is_divisor(self.quantizer.scale())
    }

    /// Scales one reading.
    #[inline(always)]
    pub fn apply<R: Reading, M: ModelInput>(&self, reading: R) -> M {
        M::from_reading::<R, false>(self, reading)
    }

    /// Whether [`apply_shallow`](Self::apply_shallow) is right for every reading.
    pub(crate) const fn is_shallow(&self) -> bool {
        self.line.is_shallow()
    }

    /// As [`apply`](Self::apply), without the clamp that only a steep slope needs.
    #[inline(always)]
    pub(crate) fn apply_shallow<R: Reading, M: ModelInput>(&self, reading: R) -> M {
        M::from_reading::<R, true>(self, reading)
    }

    /// As [`apply_shallow`](Self::apply_shallow) from counts to int8, before it is saturated.
    #[inline(always)]
    pub(crate) fn shallow_steps(&self, count: i16) -> i32 {
        self.line.steps(count)
    }

    #[inline(always)]
    fn standardize(&self, units: f32) -> f32 {
        (units - self.mean) / self.deviation
    }
}

/// What a sensor delivers: `i16` counts, or `f32` in the units of the training logs.
pub trait Reading: Pod + sealed::Reading {}

/// What a model takes: `i8` or `f32`.
pub trait ModelInput: Pod + Scalar + sealed::ModelInput {}

impl Reading for i16 {}
impl Reading for f32 {}
impl ModelInput for i8 {}
impl ModelInput for f32 {}

mod sealed {
    use super::Scale;

    pub trait Reading: Copy {
        const IS_COUNTS: bool;
        fn from_count(count: i16) -> Self;
        fn to_counts(self, scale: &Scale) -> i16;
        fn to_float(self, scale: &Scale) -> f32;
        fn to_int8<const SHALLOW: bool>(self, scale: &Scale) -> i8;
    }

    impl Reading for i16 {
        const IS_COUNTS: bool = true;

        fn from_count(count: i16) -> Self {
            count
        }

        #[inline(always)]
        fn to_counts(self, _: &Scale) -> i16 {
            self
        }

        #[inline(always)]
        fn to_float(self, scale: &Scale) -> f32 {
            scale.standardize(f32::from(self) / scale.counts_per_unit)
        }

        #[inline(always)]
        fn to_int8<const SHALLOW: bool>(self, scale: &Scale) -> i8 {
            if SHALLOW { scale.line.apply_shallow(self) } else { scale.line.apply(self) }
        }
    }

    impl Reading for f32 {
        const IS_COUNTS: bool = false;

        fn from_count(count: i16) -> Self {
            count.into()
        }

        #[inline]
        fn to_counts(self, scale: &Scale) -> i16 {
            // Adding this leaves the rounded integer in the low mantissa bits, with no call to
            // libm.
            const ROUNDER: f32 = (3 << 22) as f32;
            // Without an FPU, subtracting 0 would take as long as any other subtraction.
            let units = if scale.mean.to_bits() == 0 { self } else { self - scale.mean };
            let counts = (units * scale.counts_per_unit).clamp(i16::MIN.into(), i16::MAX.into());
            if counts.is_nan() { 0 } else { (counts + ROUNDER).to_bits() as i16 }
        }

        #[inline(always)]
        fn to_float(self, scale: &Scale) -> f32 {
            scale.standardize(self)
        }

        #[inline]
        fn to_int8<const SHALLOW: bool>(self, scale: &Scale) -> i8 {
            scale.quantizer.quantize(scale.standardize(self))
        }
    }

    pub trait ModelInput {
        const IS_INT8: bool;
        fn from_reading<R: Reading, const SHALLOW: bool>(scale: &Scale, reading: R) -> Self;
    }

    impl ModelInput for i8 {
        const IS_INT8: bool = true;

        #[inline(always)]
        fn from_reading<R: Reading, const SHALLOW: bool>(scale: &Scale, reading: R) -> i8 {
            reading.to_int8::<SHALLOW>(scale)
        }
    }

    impl ModelInput for f32 {
        const IS_INT8: bool = false;

        #[inline(always)]
        fn from_reading<R: Reading, const SHALLOW: bool>(scale: &Scale, reading: R) -> f32 {
            reading.to_float(scale)
        }
    }
}
