/// The scale and zero point of a model's int8 input.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Quantizer {
    scale: f32,
    zero_point: i8,
}

impl Quantizer {
    /// A quantiser for which `q` stands for `(q - zero_point) * scale`.
    pub const fn new(scale: f32, zero_point: i8) -> Self {
        Self { scale, zero_point }
    }

    /// The size of one step.
    pub const fn scale(&self) -> f32 {
        self.scale
    }

    /// The value that stands for 0.
    pub const fn zero_point(&self) -> i8 {
        self.zero_point
    }

    /// TFLite's reference rule: divide in `f32`, and round ties away from zero.
    ///
    /// Values out of range saturate, infinities too. NaN gives the zero point.
    #[inline]
    pub fn quantize(&self, value: f32) -> i8 {
        let steps = libm::roundf(value / self.scale) as i32;
        saturate(steps.saturating_add(self.zero_point.into()))
    }
}

#[inline(always)]
fn saturate(value: i32) -> i8 {
    value.clamp(i8::MIN.into(), i8::MAX.into()) as i8
}

const FRACTION_BITS: u32 = 16;
const ONE: f64 = (1 << FRACTION_BITS) as f64;

/// A straight line from i16 counts to int8, in fixed point.
///
/// Rounding the slope moves the line by at most half a step over all counts, so the
/// result is within one step of the float formula.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub(super) struct FixedLine {
    slope: i32,
    intercept: i32,
    /// Counts beyond these saturate anyway. Clamping to them keeps a steep line in 32 bits.
    low: i16,
    high: i16,
}

impl FixedLine {
    /// The line that rounds `count * slope + intercept`, for a slope above 0.
    pub(super) const fn new(slope: f64, intercept: f64) -> Self {
        // Anchor the line at the count whose output is nearest to 0.
        let anchor = round(-intercept / slope).clamp(i16::MIN as f64, i16::MAX as f64);
        // With these bounds the sums fit 32 bits, and what saturated before still does.
        let at_anchor = (anchor * slope + intercept).clamp(-4096.0, 4096.0);
        let slope = slope.min(16384.0);

        let fixed_slope = round(slope * ONE) as i32;
        // Half a step turns the shift's floor into rounding.
        let at_anchor = round((at_anchor + 0.5) * ONE) as i32;
        let intercept = at_anchor.wrapping_sub(fixed_slope.wrapping_mul(anchor as i32));
        let reach = round((16384.0 / slope).min(65536.0));
        let (low, high) = ((anchor - reach) as i16, (anchor + reach) as i16);
        Self { slope: fixed_slope, intercept, low, high }
    }

    /// Any numbers make a line that can be applied.
    pub(super) const fn from_numbers(slope: i32, intercept: i32, [low, high]: [i16; 2]) -> Self {
        Self { slope, intercept, low, high }
    }

    pub(super) const fn numbers(&self) -> [i32; 4] {
        [self.slope, self.intercept, self.low as i32, self.high as i32]
    }

    /// Whether the slope is small enough (under a quarter step per count) to need no clamping.
    pub(super) const fn is_shallow(&self) -> bool {
        self.low == i16::MIN && self.high == i16::MAX
    }

    #[inline]
    pub(super) fn apply(&self, count: i16) -> i8 {
        self.apply_shallow(count.max(self.low).min(self.high))
    }

    #[inline(always)]
    pub(super) fn apply_shallow(&self, count: i16) -> i8 {
        saturate(self.steps(count))
    }

    /// The line at `count`, which must be within its bounds, before it is saturated.
    #[inline(always)]
    pub(super) fn steps(&self, count: i16) -> i32 {
        // The product may wrap, but the sum fits and so comes out right.
        i32::from(count).wrapping_mul(self.slope).wrapping_add(self.intercept) >> FRACTION_BITS
    }
}

/// `f64::round` for constants, and for values that fit an `i64`.
const fn round(value: f64) -> f64 {
    (value + 0.5f64.copysign(value)) as i64 as f64
}
