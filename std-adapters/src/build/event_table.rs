//! The events that a build's logs hold, each by itself even where they overlap.

use std::collections::HashSet;

use super::keys::Labels;
use crate::Result;
use crate::log::{Break, Run};
use crate::recipe::{Key, LabelRule, Settings};

/// The number of the set of no events.
pub(super) const NO_EVENTS: u32 = 0;

/// An interval or a point of the annotations, or else a run of rows with one label.
#[derive(Clone, Debug)]
pub(super) struct Event {
    pub label: u32,
    pub log: u32,
    /// Its first row's place in that log, and how many rows it has.
    pub first: u64,
    pub rows: u64,
}

/// A stretch of rows names the events that it lies in by the number of their set.
#[derive(Debug, Default)]
pub(super) struct EventTable {
    /// In the order of their first rows.
    pub events: Vec<Event>,
    /// The sets from number 1 on. Each lists its events in order.
    sets: Vec<Vec<u32>>,
}

impl EventTable {
    pub fn set(&self, number: u32) -> &[u32] {
        number.checked_sub(1).map_or(&[], |at| &self.sets[at as usize])
    }

    pub fn of_log(&self, log: u32) -> &[Event] {
        let first_of = |log| self.events.partition_point(|event| event.log < log);
        &self.events[first_of(log)..first_of(log + 1)]
    }
}

/// Fills a table as the logs are read.
pub(super) struct EventFinder {
    kinds: Kinds,
    table: EventTable,
    /// The events of the latest rows, each after what tells it from others: its entry, or its label.
    open: Vec<(usize, u32)>,
    set: u32,
}

/// What counts as an event.
enum Kinds {
    /// The annotations' intervals, except those of this class, which rows in no interval have too.
    Intervals { background: Option<String> },
    /// The runs of these classes.
    Runs(HashSet<String>),
    /// The runs of any class.
    AllRuns,
}

impl EventFinder {
    pub fn new(settings: &Settings, labels: &Labels) -> Result<Self> {
        let listed: HashSet<_> = settings.event_classes().map(Key::text).collect();
        let kinds = match settings.annotations.as_ref().filter(|of| of.has_intervals()) {
            Some(annotations) => {
                let otherwise = annotations.otherwise.as_ref().map(Key::text);
                let class = otherwise.as_ref().map(|label| labels.class_of(label)).transpose()?;
                Kinds::Intervals { background: class.map(str::to_owned) }
            }
            None if listed.is_empty() && settings.label_rule() == LabelRule::Event => {
                Kinds::AllRuns
            }
            None => Kinds::Runs(listed),
        };
        Ok(Self { kinds, table: EventTable::default(), open: Vec::new(), set: NO_EVENTS })
    }

    /// Takes a `run` of `log` that has this `label`, and lies `within` these intervals. Returns the
    /// number of its set of events.
    pub fn add(
        &mut self,
        log: u32,
        run: &Run<'_>,
        label: u32,
        within: &[(usize, String)],
        labels: &mut Labels,
    ) -> Result<u32> {
        let (mut present, name) = (Vec::new(), labels.met.names.get(label as usize));
        match &self.kinds {
            Kinds::Intervals { background } => {
                for (number, label) in within {
                    let label = labels.number(label)?;
                    let is_event = background.as_ref() != Some(&labels.met.names[label as usize]);
                    present.extend(is_event.then_some((*number, label)));
                }
            }
            Kinds::Runs(classes) if name.is_none_or(|name| !classes.contains(name)) => {}
            _ => present.extend(name.map(|_| (label as usize, label))),
        }
        if run.after == Break::Recording {
            self.open.clear();
        }
        let events = &mut self.table.events;
        let event_of = |(key, label): (usize, u32)| {
            let event = self.open.iter().find(|open| open.0 == key).map(|open| open.1);
            let event = event.unwrap_or_else(|| {
                events.push(Event { label, log, first: run.first, rows: 0 });
                events.len() as u32 - 1
            });
            events[event as usize].rows += run.rows as u64;
            (key, event)
        };
        let mut open: Vec<_> = present.into_iter().map(event_of).collect();
        open.sort_by_key(|open| open.1);
        if open.is_empty() {
            self.set = NO_EVENTS;
        } else if open != self.open {
            self.table.sets.push(open.iter().map(|open| open.1).collect());
            self.set = self.table.sets.len() as u32;
        }
        self.open = open;
        Ok(self.set)
    }

    pub fn finish(self) -> EventTable {
        self.table
    }
}
