//! Tensors in `defmt` logs, which take the parts as they are and so need no `core::fmt`.

use defmt::{Format, Formatter, write};

use super::{
    AnyTensor, AnyValue, AnyValues, Dense, Index, Ragged, RowPartition, Sparse, Strings, Values,
    with_scalar,
};

impl Format for Strings<'_> {
    fn format(&self, f: Formatter<'_>) {
        write!(f, "[");
        for (position, string) in self.items().enumerate() {
            write!(f, "{=str}{=[u8]:a}", if position == 0 { "" } else { ", " }, string);
        }
        write!(f, "]");
    }
}

impl Format for AnyValues<'_> {
    fn format(&self, f: Formatter<'_>) {
        with_scalar!(self.dtype(),
            T => write!(f, "{}", self.as_slice::<T>().unwrap_or_default()),
            _ => write!(f, "{}", self.as_strings().unwrap_or(Strings::EMPTY)))
    }
}

impl Format for AnyValue<'_> {
    fn format(&self, f: Formatter<'_>) {
        self.as_values().format(f);
    }
}

impl<V: Values + Format> Format for Dense<V> {
    fn format(&self, f: Formatter<'_>) {
        write!(f, "dense {} {}", self.shape(), self.values());
    }
}

impl<V: Values + Format, I: Index + Format> Format for Sparse<'_, V, I> {
    fn format(&self, f: Formatter<'_>) {
        write!(f, "sparse {} {} at {}", self.shape(), self.values(), self.indices());
    }
}

impl<I: Index + Format> Format for RowPartition<'_, I> {
    fn format(&self, f: Formatter<'_>) {
        if let Some(row_len) = self.uniform_len() {
            return write!(f, "{} rows of {}", self.len(), row_len);
        }
        write!(f, "splits");
        self.splits().for_each(|split| write!(f, " {}", split));
    }
}

impl<V: Values + Format, I: Index + Format> Format for Ragged<'_, V, I> {
    fn format(&self, f: Formatter<'_>) {
        write!(f, "ragged {} over {}", self.partitions(), self.flat_values());
    }
}

impl Format for AnyTensor<'_> {
    fn format(&self, f: Formatter<'_>) {
        match self {
            Self::Dense(dense) => write!(f, "{}", dense),
            Self::Sparse(sparse) => write!(f, "{}", sparse),
            Self::Sparse32(sparse) => write!(f, "{}", sparse),
            Self::Ragged(ragged) => write!(f, "{}", ragged),
            Self::Ragged32(ragged) => write!(f, "{}", ragged),
        }
    }
}
