//! Runs the detector at many thresholds at once, and matches its detections with events.

use std::collections::VecDeque;

use super::figures::{Counts, EventFigures, EventReport, Located};
use crate::Result;
use crate::build::spool::Stretch;
use crate::event::{Detector, Leader, Scores};
use crate::recipe::{DetectKeys, Lock};
use crate::run::{Averaging, Holding, Moment};

/// A window whose scores are still to come.
pub(super) struct Waiting {
    pub at: Moment,
    pub log: u32,
    pub time_s: f64,
    /// Whether it ends in the split that is scored.
    pub counts: bool,
}

pub(super) struct Sweep<'a> {
    /// In the order of their thresholds. There are at most 128.
    trials: Vec<Trial<'a>>,
    /// The place among those of the threshold that is reported in full.
    main: usize,
    averaging: Averaging,
    classes: Vec<usize>,
    span: u64,
    rate_hz: f64,
    /// The events that a detection to come may still find, in the order of their starts.
    events: VecDeque<Event>,
    /// The numbers of those that have not ended.
    open: Vec<u32>,
    /// The frames of the recording up to the end of the latest stretch.
    frames: u64,
    /// For each of `classes`, how many events there are.
    totals: Vec<u64>,
    seconds: f64,
    detections: Vec<(u32, Located)>,
    /// Whether the last of those is the one that the main detector is holding for.
    is_last_held: bool,
    missed: Vec<(u32, Located)>,
}

/// The detector at one threshold.
struct Trial<'a> {
    threshold: f64,
    detector: Detector<'a>,
    holding: Holding,
    /// For each class that may fire.
    counts: Vec<Counts>,
}

struct Event {
    number: u32,
    class: usize,
    start: Moment,
    /// The frames of its recording up to its end; `u64::MAX` until that has come.
    end: u64,
    log: u32,
    time_s: f64,
    counts: bool,
    /// A bit for each trial that has found it.
    found: u128,
}

impl<'a> Sweep<'a> {
    /// `thresholds` are in order, and `main` is one of them.
    pub fn new(lock: &Lock, detector: Detector<'a>, thresholds: &[f64], main: f64) -> Self {
        let classes: Vec<_> = detector.classes().collect();
        let trial = |&threshold: &f64| Trial {
            threshold,
            detector: detector.with_threshold(DetectKeys::level(threshold)),
            holding: Holding::default(),
            counts: vec![Counts::default(); classes.len()],
        };
        Self {
            trials: thresholds.iter().map(trial).collect(),
            main: thresholds.partition_point(|&threshold| threshold < main),
            averaging: Averaging::default(),
            span: lock.contents.recipe.span(lock.signal()),
            rate_hz: lock.rate_hz().unwrap_or(f64::NAN),
            events: VecDeque::new(),
            open: Vec::new(),
            frames: 0,
            totals: vec![0; classes.len()],
            seconds: 0.0,
            detections: Vec::new(),
            is_last_held: false,
            missed: Vec::new(),
            classes,
        }
    }

    /// Takes the events, each a number and a class, of a `stretch` that starts `now`. Those that
    /// begin here are scored if it `counts`.
    pub fn enter(
        &mut self,
        present: impl Iterator<Item = (u32, usize)>,
        stretch: &Stretch<'_>,
        now: Moment,
        counts: bool,
    ) {
        let (mut open, log, time_s) = (Vec::new(), stretch.log, stretch.times.first_s);
        for (number, class) in present {
            let Some(place) = self.classes.iter().position(|&own| own == class) else { continue };
            open.push(number);
            if !self.open.contains(&number) {
                self.totals[place] += u64::from(counts);
                let (start, end) = (now, u64::MAX);
                self.events.push_back(Event {
                    number,
                    class,
                    start,
                    end,
                    log,
                    time_s,
                    counts,
                    found: 0,
                });
            }
        }
        for &number in self.open.iter().filter(|number| !open.contains(number)) {
            let event = self.events.iter_mut().rfind(|event| event.number == number);
            event.into_iter().for_each(|event| event.end = self.frames);
        }
        (self.open, self.frames) = (open, now.frames + stretch.rows as u64);
    }

    pub fn add_seconds(&mut self, seconds: f64) {
        self.seconds += seconds;
    }

    /// Takes the `scores` of the next window.
    pub fn score(&mut self, window: Waiting, scores: &[f32]) -> Result<()> {
        let at = window.at;
        while let Some(event) = self.events.pop_front_if(|event| {
            (event.start.recordings, event.end.saturating_add(self.span))
                < (at.recordings, at.frames)
        }) {
            self.retire(&event);
        }
        let detector = self.trials[self.main].detector;
        let Some(leader) = self.averaging.add(&detector, at, Scores::of(scores))? else {
            return Ok(());
        };
        let mean = f64::from(leader.sum) / f64::from(Detector::ONE) / detector.average() as f64;

        // A mean has only just reached the threshold when it fires, so its peak says more.
        let is_held = self.is_last_held && self.trials[self.main].holding.left(at) > 0;
        if let Some((_, last)) =
            self.detections.last_mut().filter(|last| is_held && last.1.class == leader.class)
        {
            last.score = last.score.max(mean);
        }
        for number in 0..self.trials.len() {
            let Trial { detector, holding, .. } = &mut self.trials[number];
            if !detector.is_reached_by(leader) {
                break;
            }
            if holding.fires(detector, at, leader) {
                let outcome = self.judge(number, leader, &window);
                if number == self.main {
                    self.is_last_held = outcome.is_some();
                    let (class, time_s) = (leader.class, window.time_s);
                    let located = |is_false_alarm| Located {
                        file: String::new(),
                        time_s,
                        class,
                        score: mean,
                        is_false_alarm,
                    };
                    self.detections.extend(outcome.map(|it| (window.log, located(it))));
                }
            }
        }
        Ok(())
    }

    /// Counts a detection of trial `number`. Says whether it is a false alarm, unless it lies
    /// outside the split.
    fn judge(&mut self, number: usize, leader: Leader, window: &Waiting) -> Option<bool> {
        let (at, bit) = (window.at, 1 << number);
        let place = self.classes.iter().position(|&class| class == leader.class)?;
        let counts = &mut self.trials[number].counts[place];
        let has_begun = |event: &&mut Event| {
            (event.start.recordings, event.start.frames) <= (at.recordings, at.frames)
        };
        let found = self.events.iter_mut().take_while(has_begun).find(|event| {
            (event.class, event.start.recordings, event.found & bit)
                == (leader.class, at.recordings, 0)
                && at.frames <= event.end.saturating_add(self.span)
        });
        let Some(event) = found else {
            counts.false_alarms += u64::from(window.counts);
            return window.counts.then_some(true);
        };
        event.found |= bit;
        event.counts.then(|| {
            counts.found += 1;
            counts.latencies_s += (at.frames - event.start.frames) as f64 / self.rate_hz;
            false
        })
    }

    fn retire(&mut self, event: &Event) {
        let &Event { log, time_s, class, .. } = event;
        let missed =
            Located { file: String::new(), time_s, class, score: 0.0, is_false_alarm: false };
        self.missed
            .extend((event.counts && event.found >> self.main & 1 == 0).then_some((log, missed)));
    }

    /// `names` are those of the logs.
    pub fn finish(mut self, names: &[String]) -> EventReport {
        std::mem::take(&mut self.events).iter().for_each(|event| self.retire(event));
        let hours = self.seconds / 3600.0;
        let figures = |trial: &Trial<'_>| {
            let classes = self.classes.iter().zip(&self.totals).zip(&trial.counts);
            let classes =
                classes.map(|((&class, &events), &counts)| (class, Counts { events, ..counts }));
            EventFigures::of_classes(trial.threshold, hours, classes.collect())
        };
        let sweep: Vec<_> = self.trials.iter().map(figures).collect();
        let named =
            |(log, one): (u32, Located)| Located { file: names[log as usize].clone(), ..one };
        EventReport {
            figures: sweep[self.main].clone(),
            sweep,
            detections: self.detections.into_iter().map(named).collect(),
            missed: self.missed.into_iter().map(named).collect(),
            validation: None,
            detect: String::new(),
            warnings: Vec::new(),
        }
    }
}
