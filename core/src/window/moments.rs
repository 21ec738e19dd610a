/// The count, mean and deviation of a stream of numbers, in constant memory.
///
/// It updates the mean as it goes (Welford's method) in `f64`, so a large offset or a
/// billion rows do not cancel the variance as they would a sum of squares.
///
/// ```
/// use feedline_core::window::Moments;
///
/// let moments: Moments = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].into_iter().collect();
/// assert_eq!((moments.mean(), moments.deviation()), (5.0, 2.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Moments {
    count: u64,
    mean: f64,
    /// The sum of squared distances from the mean.
    spread: f64,
}

impl Moments {
    /// Adds a number.
    #[inline]
    pub fn push(&mut self, value: f64) {
        self.count += 1;
        let from_old_mean = value - self.mean;
        self.mean += from_old_mean / self.count as f64;
        self.spread += from_old_mean * (value - self.mean);
    }

    /// How many numbers there have been.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their mean; 0 if there are none.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// Their population standard deviation; 0 if there are none.
    pub fn deviation(&self) -> f64 {
        libm::sqrt(self.spread / self.count.max(1) as f64)
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.push(value));
        moments
    }
}
