use core::fmt;

/// The name of one segment of a sequence, or of that sequence's end.
///
/// It prints as TensorFlow's keys do: `00000_of_00002:key`, and `STOP:key` for the end.
/// A live stream's count prints as `?????` while it is unknown. With
/// [unique keys](super::Settings::unique_keys), `#` and the insertion index follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SegmentKey<K> {
    /// The key that the sequence came with.
    pub sequence: K,
    /// The segment's number, counted from 0; `None` for the end.
    pub number: Option<u64>,
    /// How many segments the sequence has, if that is known.
    pub count: Option<u64>,
    /// The insertion index, if that is what makes the key unique.
    pub suffix: Option<u64>,
}

impl<K: fmt::Display> fmt::Display for SegmentKey<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.number, self.count) {
            (Some(number), Some(count)) => write!(f, "{number:05}_of_{count:05}")?,
            (Some(number), None) => write!(f, "{number:05}_of_?????")?,
            (None, _) => f.write_str("STOP")?,
        }
        write!(f, ":{}", self.sequence)?;
        self.suffix.map_or(Ok(()), |suffix| write!(f, "#{suffix}"))
    }
}
