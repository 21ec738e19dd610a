use crate::feed::Channel;
use crate::signal::Series;

/// Whole frames or rows, one after another.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Values<'a> {
    /// In the units of the logs.
    Units(&'a [f32]),
    /// In a sensor's counts, or those that signal steps make.
    Counts(&'a [i16]),
}

impl<'a> Values<'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Units(units) => units.len(),
            Self::Counts(counts) => counts.len(),
        }
    }

    pub fn part(self, range: std::ops::Range<usize>) -> Self {
        match self {
            Self::Units(units) => Self::Units(&units[range]),
            Self::Counts(counts) => Self::Counts(&counts[range]),
        }
    }

    /// Puts the values into `units`. Counts are those of `series`.
    pub fn to_units(self, series: &[Series], units: &mut Vec<f32>) {
        units.clear();
        match self {
            Self::Units(own) => units.extend(own),
            Self::Counts(counts) => {
                for row in counts.chunks_exact(series.len()) {
                    let pairs = row.iter().zip(series);
                    units.extend(pairs.map(|(&count, of)| f32::from(count) / of.counts_per_unit()));
                }
            }
        }
    }

    /// The values as counts of `channels`. Units are rounded as on a device, into `room`.
    pub(super) fn to_counts(self, channels: &[Channel<'_>], room: &'a mut Vec<i16>) -> &'a [i16] {
        match self {
            Self::Counts(counts) => counts,
            Self::Units(units) => convert(units, channels, room, Channel::counts),
        }
    }
}

/// Fills `room` with what `convert` makes of each of `values` and its channel.
#[inline(always)]
pub(super) fn convert<'r, 'c, T: Copy, U: Copy + Default>(
    values: &[T],
    channels: &[Channel<'c>],
    room: &'r mut Vec<U>,
    convert: impl Fn(&Channel<'c>, T) -> U,
) -> &'r [U] {
    room.resize(values.len(), U::default());
    // A loop of its own for one channel vectorises, which matters for sound.
    if let [channel] = channels {
        room.iter_mut().zip(values).for_each(|(slot, &value)| *slot = convert(channel, value));
        return room;
    }
    let width = channels.len();
    for (slots, row) in room.chunks_exact_mut(width).zip(values.chunks_exact(width)) {
        for ((slot, &value), channel) in slots.iter_mut().zip(row).zip(channels) {
            *slot = convert(channel, value);
        }
    }
    room
}

/// `channels` without their names, and so without a borrow.
pub(super) fn unnamed(channels: &[Channel<'_>]) -> Vec<Channel<'static>> {
    channels.iter().map(|channel| Channel::new("", *channel.scale())).collect()
}
