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
        update(&mut self.mean, &mut self.spread, self.count as f64, value);
    }

    /// Adds each row's numbers to `N` moments whose counts are equal. The results are exactly
    /// those of [`push`](Self::push), but the compiler can do the `N` divisions as one.
    ///
    /// No part of the API: public for `feedline`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn push_rows<const N: usize>(all: &mut [Self; N], rows: impl Iterator<Item = [f32; N]>) {
        let (mut means, mut spreads) = (all.map(|one| one.mean), all.map(|one| one.spread));
        let mut count = all[0].count;
        for row in rows {
            count += 1;
            for at in 0..N {
                update(&mut means[at], &mut spreads[at], count as f64, row[at].into());
            }
        }
        *all = core::array::from_fn(|at| Self { count, mean: means[at], spread: spreads[at] });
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

/// Welford's step, for the number that brings the total to `count`.
#[inline(always)]
fn update(mean: &mut f64, spread: &mut f64, count: f64, value: f64) {
    let from_old_mean = value - *mean;
    *mean += from_old_mean / count;
    *spread += from_old_mean * (value - *mean);
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.push(value));
        moments
    }
}
