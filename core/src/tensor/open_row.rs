/// The methods by which every builder fills its open row.
///
/// The builder has a `values: S` store, whose first `closed_len()` values belong to closed
/// rows. These methods never touch those, which is why the store itself is not lent out.
macro_rules! open_row_methods {
    () => {
        /// Whether there is no closed row.
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// The type of the values.
        #[inline]
        pub fn dtype(&self) -> DType {
            self.values.values().dtype()
        }

        /// The number of values in the open row.
        #[inline]
        pub fn open_len(&self) -> usize {
            self.values.values().len() - self.closed_len()
        }

        /// Adds `values` to the open row.
        #[inline]
        pub fn append<V: Values>(
            &mut self,
            values: impl $crate::tensor::IntoValues<Values = V>,
        ) -> Result<(), TensorError>
        where
            S: Append<V>,
        {
            self.values.push_all(values.into_values())
        }

        /// Adds `count` times 0, `false` or the empty string to the open row.
        #[inline]
        pub fn append_zeros(&mut self, count: usize) -> Result<(), TensorError> {
            self.values.push_zeros(count)
        }

        /// Adds `count` slots to the open row, and lends them to be filled.
        /// They hold stale values until then.
        #[inline]
        pub fn append_slots<T: $crate::tensor::Scalar>(
            &mut self,
            count: usize,
        ) -> Result<&mut [T], TensorError>
        where
            S: $crate::tensor::AppendSlots<T>,
        {
            self.values.push_slots(count)
        }

        /// Keeps at most the first `len` values of the open row.
        #[inline]
        pub fn truncate_open(&mut self, len: usize) {
            self.values.truncate(self.closed_len().saturating_add(len));
        }
    };
}

pub(super) use open_row_methods;
