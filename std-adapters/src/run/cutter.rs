//! The runner's second half: from unscaled rows to scaled windows.

use std::collections::VecDeque;

use super::firing::Firing;
use super::timeline::{Fired, Place, Timeline};
use super::values::{Values, convert, unnamed};
use crate::buffer::Heap;
use crate::feed::{Channel, Feed, Recipe};
use crate::log::Break;
use crate::signal::Design;
use crate::window::{ModelInput, Window, Windowing, Windows};
use crate::{Error, Result};

/// Scales rows into samples of type `M`, and cuts them into windows.
#[derive(Clone, Debug)]
pub(crate) struct Cutter<M> {
    columns: Vec<Channel<'static>>,
    /// With a trigger these end at every row, and `firing` chooses among them.
    windows: Windows<Heap<M>>,
    firing: Option<Firing>,
    timeline: Timeline,
    /// Room for the rows of one push.
    scaled: Vec<M>,
}

impl<M: ModelInput + Default> Cutter<M> {
    /// For the rows that `design` makes, or else for frames. Fails where a device's feed would.
    pub fn new(
        columns: &[Channel<'_>],
        windowing: Windowing,
        design: Option<&Design>,
        firing: Option<Firing>,
    ) -> Result<Self> {
        Feed::new(&Recipe::<[f32], M>::new(columns, windowing), Heap::new())
            .map_err(Error::config)?;
        let windowing =
            if firing.is_some() { Windowing::new(windowing.size(), 1) } else { windowing };
        let windows = Windows::new(windowing, columns.len(), Heap::new()).map_err(Error::config)?;
        let (columns, timeline) = (unnamed(columns), Timeline::new(design));
        Ok(Self { columns, windows, firing, timeline, scaled: Vec::new() })
    }

    /// Takes the `rows` that a stepper made of `frames` frames, and passes each window that they
    /// complete to `each`. Call it also if there are no rows. After an error, restart it.
    pub fn push(
        &mut self,
        rows: Values<'_>,
        frames: usize,
        mut each: impl FnMut(Window<'_, M>, Place) -> Result<()>,
    ) -> Result<()> {
        let Self { columns, windows, firing, timeline, scaled } = self;
        let mut ends = VecDeque::new();
        if let Some(firing) = firing {
            firing
                .push(rows, |row, strength| ends.push_back((timeline.rows + row as u64, strength)));
        }
        let mut rest = match rows {
            Values::Units(units) => convert(units, columns, scaled, |c, x| c.scale().apply(x)),
            Values::Counts(counts) => convert(counts, columns, scaled, |c, x| c.scale().apply(x)),
        };
        let size = windows.windowing().size() as u64;
        timeline.frames += frames as u64;
        timeline.rows += (rest.len() / columns.len()) as u64;
        while !rest.is_empty() && windows.advance(&mut rest) {
            let last = timeline.rows - (rest.len() / columns.len()) as u64 - 1;
            let fired = match (&firing, ends.pop_front_if(|end| end.0 == last)) {
                (None, _) => None,
                (Some(_), None) => continue,
                (Some(firing), Some((_, strength))) => {
                    let shown = timeline.place_of(last + 1 - firing.onward() as u64).frames;
                    Some(Fired { frame: shown.start.midpoint(shown.end - 1), strength })
                }
            };
            let mut place = Place { fired, ..timeline.place_of(last) };
            place.frames.start = timeline.place_of(last + 1 - size).frames.start;
            place.follows = windows.follows() && fired.is_none();
            each(windows.current(), place)?;
        }
        timeline.forget_before(timeline.rows.saturating_sub(size - 1));
        Ok(())
    }

    /// The rows of the latest push, scaled.
    pub fn scaled(&self) -> &[M] {
        &self.scaled
    }

    /// Notes that frames are missing here, and does as the windowing says.
    pub fn gap(&mut self) {
        self.windows.gap(1);
        self.firing.iter_mut().for_each(Firing::restart);
        self.timeline.gap();
    }

    /// Goes on after a break in a log.
    pub fn resume(&mut self, after: Break) {
        match after {
            Break::None => {}
            Break::Gap => self.gap(),
            Break::Recording => self.restart(),
        }
    }

    /// Starts a new recording.
    pub fn restart(&mut self) {
        self.windows.restart();
        self.firing.iter_mut().for_each(Firing::restart);
        self.timeline.restart();
    }

    /// No window to come shows a frame before this one, so what is known of those can be dropped.
    pub fn oldest_frame(&self) -> u64 {
        let held = self.windows.windowing().size() as u64 - 1;
        self.timeline.place_of(self.timeline.rows.saturating_sub(held)).frames.start
    }
}
