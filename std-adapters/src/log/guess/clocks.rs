//! Guesses which columns are clocks or counters, and which clock to use.

use super::census::{Census, Values};
use super::{hints, time_formats};
use crate::log::rhythm::Rhythm;
use crate::log::time::{SECOND, TimeUnit, Timestamps, parse_clock, parse_formatted};
use crate::names;

/// With fewer steps than this, an ordinary signal could rise monotonically by chance.
const CONVINCING_STEPS: u64 = 12;

/// A possible source of timestamps.
pub(super) struct Candidate {
    /// One column, or a date's and a time's.
    pub places: Vec<usize>,
    pub unit: Option<TimeUnit>,
    pub format: Option<String>,
    /// In nanoseconds. If time runs backwards, this is measured on the reversed rows.
    pub rhythm: Rhythm,
    pub runs_backwards: bool,
    /// Whether its name, range or format marks it as a time, and not just its even steps.
    is_certain: bool,
    pub note: Option<String>,
}

impl Candidate {
    /// `None` if `times` have no rhythm, forwards or backwards.
    fn new(places: Vec<usize>, mut times: Vec<i128>) -> Option<Self> {
        let forwards = Rhythm::of(&times);
        times.reverse();
        let (rhythm, runs_backwards) =
            (forwards.or_else(|| Rhythm::of(&times))?, forwards.is_none());
        let (unit, format, note) = (None, None, None);
        Some(Self { places, unit, format, rhythm, runs_backwards, is_certain: true, note })
    }

    pub fn timestamps(&self, names: &[String]) -> Timestamps {
        let columns = self.places.iter().map(|&place| names[place].clone()).collect();
        Timestamps { columns, unit: self.unit, format: self.format.clone() }
    }
}

/// Whether it rises often and falls rarely, like a clock with an occasional reset.
pub(super) fn only_rises(column: &Values) -> bool {
    column.is_numeric() && column.rises >= CONVINCING_STEPS && 20 * column.falls <= column.rises
}

/// As [`only_rises`], but excludes a recording number, which rises by 1 once in many rows.
pub(super) fn rises_steadily(column: &Values) -> bool {
    only_rises(column)
        && (4 * column.rises >= column.steps || 2 * column.rises_by_one < column.rises)
}

/// Whether it is named as a sensor is, and so is a reading even if it only rises.
pub(super) fn is_of_sensor(column: &Values) -> bool {
    hints::sensor_in(&column.name).is_some()
        && !hints::is_of_clock(&column.name)
        && hints::time_unit(&column.name).is_none()
}

/// Whether nearly every step adds 1.
pub(super) fn counts(column: &Values) -> bool {
    let least = if column.is_named(hints::COUNTER) { 2 } else { CONVINCING_STEPS };
    column.is_numeric()
        && !column.has_fractions
        && column.rises_by_one >= least
        && 5 * column.rises_by_one >= 4 * column.steps
}

/// All clocks among the columns, best first: forward, then certain, then most even.
pub(super) fn find(census: &Census, stated_hz: Option<f64>) -> Vec<Candidate> {
    let candidate = |place: usize| match census.columns[place].is_numeric() {
        true => of_numbers(census, place, stated_hz),
        false => of_text(census, place),
    };
    let mut clocks: Vec<_> = (0..census.columns.len()).filter_map(candidate).collect();
    let unevenness = |clock: &Candidate| (clock.rhythm.unevenness * 20.0).min(1e6).round() as u64;
    clocks.sort_by_key(|clock| {
        (clock.runs_backwards, !clock.is_certain, unevenness(clock), clock.note.is_some())
    });
    clocks
}

fn of_numbers(census: &Census, place: usize, stated_hz: Option<f64>) -> Option<Candidate> {
    let column = &census.columns[place];
    let [least, _] = column.range?;
    let (name, unit_in_name) = names::split_unit(&column.name);
    let is_named =
        hints::has(name, hints::TIME) || hints::time_unit(unit_in_name.unwrap_or(name)).is_some();
    let since_1970 = TimeUnit::ALL
        .into_iter()
        .find(|unit| (1e9..4e9).contains(&(least * unit.nanoseconds() as f64 / SECOND)));
    let is_monotonic = 20 * column.falls.min(column.rises) <= column.falls.max(column.rises);
    let is_certain = is_named
        && (is_monotonic || hints::has(name, hints::TIME) && column.rises > 3 * column.falls)
        || since_1970.is_some() && is_monotonic;
    let could_be = rises_steadily(column)
        && !counts(column)
        && !hints::has(name, hints::COUNTER)
        && !is_of_sensor(column);
    if !is_certain && !could_be {
        return None;
    }

    // The unit is not known yet, so parse as seconds. `step` is then in the column's own unit.
    let times = census.cells(place).filter_map(|cell| TimeUnit::S.parse(cell, census.decimal));
    let mut clock = Candidate::new(vec![place], times.collect())?;
    let step = clock.rhythm.period / SECOND;
    if !is_certain && (clock.runs_backwards || census.has_header && clock.rhythm.unevenness > 0.1) {
        return None;
    }
    let rate_in = |unit: TimeUnit| SECOND / unit.nanoseconds() as f64 / step;
    // Half an hour of uptime in microseconds is in the range of Unix seconds, so also require
    // plausible steps.
    let since_1970 = since_1970.filter(|&unit| {
        rate_in(unit) > 0.01 || (1.0 / rate_in(unit)).round() % 60.0 == 0.0 && step <= 3600.0
    });
    let as_stated = TimeUnit::ALL
        .into_iter()
        .find(|&unit| stated_hz.is_some_and(|hz| (0.5..2.0).contains(&(rate_in(unit) / hz))));
    let known = hints::time_unit(&column.name).or(since_1970).or(as_stated);
    // Beside a stated rate, steps of 1 in no known unit count the samples.
    if known.is_none() && stated_hz.is_some() && counts(column) {
        return None;
    }
    // A spreadsheet counts days since 1900, and these are the years 2000 to 2099.
    let in_days = ((36_526.0..73_051.0).contains(&least) && step < 1e-3).then_some(TimeUnit::Days);
    // Otherwise, the unit that makes the rate lie between 1 Hz and 1 kHz.
    let unit = known
        .or(in_days)
        .or(TimeUnit::ALL.into_iter().find(|&unit| rate_in(unit) > 1.0))
        .unwrap_or(TimeUnit::Ns);
    clock.rhythm.period = step * unit.nanoseconds() as f64;
    let note = known.is_none().then(|| {
        format!(
            "`{}` is taken for a time in {}, going only by its steps",
            names::shorten(&column.name),
            unit.name()
        )
    });
    Some(Candidate { unit: Some(unit), is_certain, note, ..clock })
}

fn of_text(census: &Census, place: usize) -> Option<Candidate> {
    let middle =
        |place: usize| census.sample.get(census.sample.len() / 2).map_or("", |row| row.cell(place));
    if time_formats::is_date(middle(place)) {
        return None;
    }
    let neighbours = [place.checked_sub(1), Some(place + 1)].into_iter().flatten();
    let with_date = neighbours
        .filter(|&other| time_formats::is_date(middle(other)))
        .map(|date| vec![date, place]);
    with_date.chain([vec![place]]).find_map(|places| {
        let join = |row: &crate::log::table::Record| {
            places.iter().map(|&at| row.cell(at)).collect::<Vec<_>>().join(" ")
        };
        let cells: Vec<_> =
            census.sample.iter().filter(|row| !row.cell(place).is_empty()).map(join).collect();
        let (format, times, note) = read_times(&cells)?;
        Some(Candidate { format, note, ..Candidate::new(places, times)? })
    })
}

/// The format of `cells` if they need one, their times, and a note if the format is ambiguous.
fn read_times(cells: &[String]) -> Option<(Option<String>, Vec<i128>, Option<String>)> {
    let standard: Vec<_> = cells.iter().filter_map(|cell| parse_clock(cell)).collect();
    if 20 * standard.len() >= 19 * cells.len() {
        return Some((None, standard, None));
    }
    let formats = time_formats::that_fit(cells);
    let read = |format: &str| {
        cells.iter().filter_map(|cell| parse_formatted(cell, format)).collect::<Vec<_>>()
    };
    let (format, times) = formats
        .iter()
        .map(|format| (format, read(format)))
        .rev()
        .max_by_key(|(_, times)| times.len())?;
    let other = time_formats::swapped(format).map(|other| (read(&other), other));
    let span = |times: &[i128]| times.windows(2).map(|two| two[0].abs_diff(two[1])).sum::<u128>();
    // The order of day and month matters only if the date changes within the log.
    let other = other.filter(|(of, _)| of.len() == times.len() && span(of) != span(&times));
    let is_unclear = other.is_some();
    let (times, format) =
        other.filter(|of| span(&of.0) < span(&times)).unwrap_or((times, format.clone()));
    let note = format!("day and month could be either way round; `{format}` gives the shorter log");
    Some((Some(format), times, is_unclear.then_some(note)))
}
