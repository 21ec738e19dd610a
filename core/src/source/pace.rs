/// Finds missed frames from their timestamps.
///
/// ```
/// use feedline_core::source::Pace;
///
/// // A frame every 20 ticks of a 16-bit timer, up to 5 ticks late.
/// let mut pace = Pace::new(20, 5).with_bits(16);
/// assert_eq!([65_500, 65_523, 6, 67].map(|now| pace.missed(now)), [0, 0, 0, 2]);
/// ```
///
/// In firmware, `tx.lose(pace.missed(now))` goes just before the frame's push.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Pace {
    period: u64,
    tolerance: u64,
    mask: u64,
    last: Option<u64>,
}

impl Pace {
    /// Expects a frame every `period` ticks, and allows it to be `tolerance` ticks late.
    ///
    /// The clock has 32 bits unless [`with_bits`](Self::with_bits) says otherwise.
    pub const fn new(period: u64, tolerance: u64) -> Self {
        Self { period, tolerance, mask: u32::MAX as u64, last: None }
    }

    /// Says that the clock wraps after `bits` bits, at most 64.
    #[must_use]
    pub const fn with_bits(self, bits: u32) -> Self {
        Self { mask: !u64::MAX.unbounded_shl(bits), ..self }
    }

    /// Takes the timestamp of a frame, and returns how many frames were missed before it.
    ///
    /// A clock that went backwards, or on by half its range, counts as one missed frame:
    /// the stream is broken there, but nothing says by how much.
    #[must_use = "pass the count to `Producer::lose`"]
    pub fn missed(&mut self, timestamp: u64) -> u32 {
        let Some(last) = self.last.replace(timestamp) else { return 0 };
        let elapsed = timestamp.wrapping_sub(last) & self.mask;
        if elapsed > self.mask / 2 {
            return 1;
        }
        if elapsed <= self.period.saturating_add(self.tolerance) {
            return 0;
        }
        let periods = (elapsed + self.period / 2) / self.period.max(1);
        u32::try_from(periods.saturating_sub(1)).unwrap_or(u32::MAX).max(1)
    }

    /// Forgets the last timestamp, as after a pause that was meant.
    pub fn restart(&mut self) {
        self.last = None;
    }
}
