//! What an evaluation reports, how sure its rates are, and which threshold suits a budget.

use crate::{Error, Result};

/// A normal variable is within this many deviations of its mean 95 times in 100.
const DEVIATIONS: f64 = 1.959_964;

/// The outcome of playing recordings to a model and a detector.
#[derive(Clone, Debug)]
pub struct EventReport {
    /// At the detector's threshold.
    pub figures: EventFigures,
    /// At each threshold, from the lowest.
    pub sweep: Vec<EventFigures>,
    /// In the order in which they were made.
    pub detections: Vec<Located>,
    /// The start of each event that was not found.
    pub missed: Vec<Located>,
    /// The figures for which the threshold was chosen, if it was.
    pub validation: Option<EventFigures>,
    /// The detector, as lines of a recipe.
    pub detect: String,
    /// What is amiss, though the figures are right.
    pub warnings: Vec<String>,
}

/// A detection or an event.
#[derive(Clone, Debug)]
pub struct Located {
    /// Its log.
    pub file: String,
    /// The seconds since that log's first row.
    pub time_s: f64,
    /// Its place among the labels.
    pub class: usize,
    /// The highest mean that its class reached while the detector held; 0 for an event.
    pub score: f64,
    /// Whether it is a detection that found no event.
    pub is_false_alarm: bool,
}

/// How a detector did at one threshold, on one class or on all.
#[derive(Clone, Debug)]
pub struct EventFigures {
    /// The detector's.
    pub threshold: f64,
    /// How long the recordings are.
    pub hours: f64,
    /// The events that a detection found.
    pub found: u64,
    /// The others.
    pub missed: u64,
    /// The detections that found none.
    pub false_alarms: u64,
    /// The mean time from an event's start to its detection; NaN if none was found.
    pub latency_s: f64,
    /// The same for each class that may fire, by its place among the labels.
    pub classes: Vec<(usize, EventFigures)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub events: u64,
    pub found: u64,
    pub false_alarms: u64,
    /// The sum over those that were found.
    pub latencies_s: f64,
}

impl EventFigures {
    pub(super) fn of_classes(threshold: f64, hours: f64, classes: Vec<(usize, Counts)>) -> Self {
        let of = |Counts { events, found, false_alarms, latencies_s }| {
            let (missed, latency_s) = (events - found, latencies_s / found as f64);
            Self { threshold, hours, found, missed, false_alarms, latency_s, classes: Vec::new() }
        };
        let all = classes.iter().fold(Counts::default(), |all, (_, one)| Counts {
            events: all.events + one.events,
            found: all.found + one.found,
            false_alarms: all.false_alarms + one.false_alarms,
            latencies_s: all.latencies_s + one.latencies_s,
        });
        Self {
            classes: classes.into_iter().map(|(class, one)| (class, of(one))).collect(),
            ..of(all)
        }
    }

    /// The rate that was seen.
    pub fn false_alarms_per_hour(&self) -> f64 {
        self.false_alarms as f64 / self.hours
    }

    /// Where the true rate lies with 95% confidence, if false alarms come independently.
    ///
    /// This is Byar's form of the interval for a Poisson count.
    pub fn false_alarms_per_hour_range(&self) -> [f64; 2] {
        let bound = |count: f64, deviations: f64| {
            count * (1.0 - 1.0 / (9.0 * count) + deviations / (3.0 * count.sqrt())).powi(3)
        };
        let count = self.false_alarms as f64;
        let low = if self.false_alarms == 0 { 0.0 } else { bound(count, -DEVIATIONS) };
        [low, bound(count + 1.0, DEVIATIONS)].map(|count| count / self.hours)
    }

    /// Where the true share of events found lies with 95% confidence. This is Wilson's interval.
    pub fn found_share_range(&self) -> [f64; 2] {
        let (found, missed, squared) = (self.found as f64, self.missed as f64, DEVIATIONS.powi(2));
        let events = found + missed;
        let reach = DEVIATIONS * (found * missed / events.max(1.0) + squared / 4.0).sqrt();
        [-reach, reach]
            .map(|reach| ((found + squared / 2.0 + reach) / (events + squared)).clamp(0.0, 1.0))
    }
}

/// The figures of `sweep` that find the most events within `budget` false alarms an hour.
///
/// A low threshold may meet it by luck, so all higher ones must too. Of those that find as many with
/// as few false alarms, the middle one leaves the most margin either way.
pub(super) fn best_within(sweep: &[EventFigures], budget: f64) -> Result<&EventFigures> {
    let within = sweep.iter().rev().take_while(|figures| figures.false_alarms_per_hour() <= budget);
    let merit = |figures: &&EventFigures| (figures.found, std::cmp::Reverse(figures.false_alarms));
    let best = within.clone().map(|figures| merit(&figures)).max();
    let equals: Vec<_> = within.filter(|figures| Some(merit(figures)) == best).collect();
    match (sweep.last(), equals.get(equals.len() / 2)) {
        (Some(any), _) if any.found + any.missed == 0 => {
            Err(Error::data("validation has no event, so no threshold is better than another"))
        }
        (_, Some(chosen)) => Ok(chosen),
        (highest, None) => {
            let least = highest.map_or(f64::NAN, EventFigures::false_alarms_per_hour);
            let cause = format!(
                "no threshold gives {budget} false alarms an hour on validation: the highest gives {least:.1}"
            );
            Err(Error::data(cause)
                .with_remedy("raise `average` or `hold_s`, or train on more negatives"))
        }
    }
}
