//! Which windows a data set keeps, and with which labels.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::event_table::EventTable;
use super::gather::Tally;
use super::origins::{Origin, Origins};
use super::spool::{Spool, UNLABELLED};
use super::thinning::Thinning;
use crate::Result;
use crate::feed::Channel;
use crate::log::Break;
use crate::recipe::{LabelRule, Settings, Split};
use crate::run::{Cutter, Firing, Place, Values};
use crate::signal::Design;
use crate::window::Scale;

/// Every pass that cuts windows labels them with a clone of one of these, so all agree.
#[derive(Clone)]
pub(super) struct Labelling {
    rule: LabelRule,
    events: Arc<EventTable>,
    strongest: Arc<Strongest>,
    thinning: Thinning,
    recording: usize,
    /// The events that have given a real window their label.
    pub caught: BTreeSet<u32>,
}

/// For the classes of which a recording holds one event, the window that is taken for it.
#[derive(Default)]
struct Strongest {
    /// The labels' numbers.
    classes: Vec<u32>,
    /// For each recording, that window's strength, and how many frames had come at its end.
    windows: Vec<Option<(u64, u64)>>,
}

impl Labelling {
    /// Labels by `rule` alone.
    pub fn by(rule: LabelRule) -> Self {
        let (events, strongest, thinning, caught) = Default::default();
        Self { rule, events, strongest, thinning, recording: 0, caught }
    }

    /// Labels as `settings` say. `rows` gives the rows that windows are cut from, after any steps
    /// of `design`. It is called only if the strongest triggers must be found.
    pub fn new(
        settings: &Settings,
        tally: &Tally,
        thinning: Thinning,
        design: Option<&Design>,
        firing: Option<Firing>,
        rows: impl FnOnce() -> Result<Spool>,
    ) -> Result<Self> {
        let plain = Self { events: tally.events.clone(), ..Self::by(settings.label_rule()) };
        let mut strongest = Strongest::default();
        for class in settings.trigger.iter().flat_map(|keys| &keys.strongest) {
            let label = tally.labels.named(&class.text(), "`strongest` under [trigger]")?;
            strongest.classes.push(label as u32);
        }
        if !strongest.classes.is_empty() {
            let columns =
                vec![Channel::new("", Scale::IDENTITY); settings.rows(design).names.len()];
            let cutter = Cutter::new(&columns, settings.windowing(), design, firing)?;
            strongest.find(&rows()?, cutter, plain.clone())?;
        }
        Ok(Self { strongest: Arc::new(strongest), thinning, ..plain })
    }

    /// Call it when `recording` begins.
    pub fn restart(&mut self, recording: usize) {
        self.recording = recording;
        self.thinning.restart();
    }

    /// The split and the label of the window at `place`, unless it is left out. Thinning counts the
    /// windows, so call it once for each.
    pub fn of(&mut self, origin: &mut Origin<'_>, place: &Place) -> Option<(Split, u32)> {
        let is_copy = origin.parts.iter().any(|part| part.is_copy);
        let labelled = origin.split().and_then(|split| {
            let (label, events) = match self.rule {
                LabelRule::Event => by_events(origin, place, &self.events)?,
                LabelRule::Uniform if origin.is_mixed() => return None,
                LabelRule::Majority => (origin.majority(), Vec::new()),
                _ => (origin.parts.last()?.label, Vec::new()),
            };
            let is_kept = label != UNLABELLED && self.strongest.keeps(self.recording, label, place);
            self.caught.extend(events.into_iter().filter(|_| is_kept && !is_copy));
            is_kept.then_some((split, label))
        });
        self.thinning.sift(labelled, is_copy)
    }
}

/// The label that events give a window, and the events that it shows. `None` if it is left out.
fn by_events(
    origin: &mut Origin<'_>,
    place: &Place,
    table: &EventTable,
) -> Option<(u32, Vec<u32>)> {
    let label_of = |event: u32| table.events[event as usize].label;
    // Each event that the window touches: its rows there, and how near to the trigger it comes.
    let mut touched = Vec::<(u32, u64, u64)>::new();
    for part in origin.parts {
        let rows = if part.is_padding { 0 } else { part.overlap(&origin.frames) };
        let distance = place.fired.map_or(0, |fired| {
            fired.frame.abs_diff(fired.frame.clamp(part.frames.start, part.frames.end - 1))
        });
        for &event in table.set(part.events) {
            match touched.iter_mut().rfind(|earlier| earlier.0 == event) {
                Some((_, held, nearest)) => {
                    (*held, *nearest) = (*held + rows, distance.min(*nearest))
                }
                None => touched.push((event, rows, distance)),
            }
        }
    }
    let is_whole =
        |&&(event, rows, _): &&(u32, u64, u64)| rows == table.events[event as usize].rows;
    match place.fired {
        None if touched.is_empty() => Some((origin.majority(), Vec::new())),
        Some(fired) if touched.is_empty() => {
            let part = origin.parts.iter().find(|part| part.frames.contains(&fired.frame))?;
            Some((part.label, Vec::new()))
        }
        None => {
            let whole: Vec<_> = touched.iter().filter(is_whole).map(|it| it.0).collect();
            let label = label_of(*whole.first()?);
            touched.iter().all(|it| label_of(it.0) == label).then_some((label, whole))
        }
        // Of several events that the trigger lies in, the one that began last has set it off.
        Some(_) => {
            let candidates = touched.iter().rev().filter(|it| it.2 == 0 || is_whole(it));
            candidates.min_by_key(|it| it.2).map(|it| (label_of(it.0), vec![it.0]))
        }
    }
}

impl Strongest {
    fn find(&mut self, rows: &Spool, mut cutter: Cutter<f32>, mut plain: Labelling) -> Result<()> {
        let mut origins = Origins::new();
        self.windows = vec![None; rows.recording_lens.len()];
        rows.for_each(|recording, stretch| {
            if stretch.after == Break::Recording {
                plain.restart(recording);
            }
            cutter.resume(stretch.after);
            origins.add(stretch, cutter.oldest_frame());
            cutter.push(Values::Units(stretch.readings), stretch.rows, |_, place| {
                let labelled = plain.of(&mut origins.of(place.frames.clone()), &place);
                let (best, strength) =
                    (&mut self.windows[recording], place.fired.map_or(0, |it| it.strength));
                if labelled.is_some_and(|(_, label)| self.classes.contains(&label))
                    && best.is_none_or(|best| strength > best.0)
                {
                    *best = Some((strength, place.taken));
                }
                Ok(())
            })
        })
    }

    fn keeps(&self, recording: usize, label: u32, place: &Place) -> bool {
        !self.classes.contains(&label)
            || self.windows[recording].is_some_and(|it| it.1 == place.taken)
    }
}
