//! What each column is for. Its values decide, and its name is only a hint.

use std::collections::HashSet;

use super::census::{Census, Values};
use super::hints::{self, Part};
use super::{Guess, clocks, form, time_formats};
use crate::Error;
use crate::log::number::{has_thousands_marked, is_number};
use crate::log::{Clock, Role};
use crate::names::{self, Lookup};

const MAX_CHANNELS: usize = 256;

/// Classes and states are numbered from about 0. A column that stays this far from it may be a reading.
const FAR_FROM_CODES: f64 = 10.0;

/// The columns, and what has been decided of each so far.
struct Judge<'a> {
    census: &'a Census,
    verdicts: Vec<Option<(Role, String)>>,
    guess: &'a mut Guess,
}

pub(super) fn assign(census: &Census, guess: &mut Guess) {
    let sensor = guess.form.only_where.first().map(|(name, _)| name.clone());
    let clocks = clocks::find(census, guess.rate_hz);
    if let Some(clock) = clocks.first() {
        guess.rate_hz = Some(clock.rhythm.rate_hz());
        guess.jitter = Some(clock.rhythm.jitter).filter(|&jitter| jitter != Clock::JITTER);
        guess.notes.extend(clock.note.clone());
    }

    let mut judge = Judge { census, verdicts: vec![None; census.columns.len()], guess };
    let is_sensor = |column: &Values| sensor.as_ref() == Some(&column.name) && column.is_constant();
    judge.leave_out_all("it names the sensor", is_sensor);
    judge.leave_out_all("it is empty", |column| column.share_missing() == 1.0);
    let mut places = clocks.iter().map(|clock| &clock.places);
    places.next().into_iter().flatten().for_each(|&at| judge.decide(at, Role::Time, "the time"));
    places.flatten().for_each(|&place| judge.leave_out(place, "it is another clock"));
    judge.keys_by_name();
    let target = judge.target();
    let counter = judge.counter();
    judge.leave_out_odd_text();
    judge.leave_out_what_is_no_reading();
    let frame_len = if clocks.is_empty() { judge.recording_in_each_row() } else { None };
    judge.keys_by_values();
    judge.channels();

    let names = judge.usable_names();
    let verdicts = judge.verdicts.into_iter().flatten();
    let columns = census.columns.iter().zip(verdicts).zip(&names);
    guess.columns = columns
        .map(|((values, (role, reason)), name)| values.describe(name, role, &reason))
        .collect();
    let channels = guess.columns.iter().filter(|column| column.role == Role::Channel);
    guess.channels = channels.map(|column| column.name.clone()).collect();
    guess.time = clocks.first().map(|clock| clock.timestamps(&names));
    guess.target = target.map(|place| names[place].clone());
    guess.counter = counter.map(|place| names[place].clone());
    if let Some(frame_len) = frame_len {
        let frames = guess.channels.len() / frame_len;
        guess.form.frames_per_row = Some(frames);
        guess.channels = (1..=frame_len).map(|number| format!("channel{number}")).collect();
        guess.notes.push(format!(
            "each row is taken for a whole recording: {frames} frames of {frame_len} channels"
        ));
    }
}

impl<'a> Judge<'a> {
    /// The columns that are still to be judged.
    fn open(&self, fits: impl Fn(&Values) -> bool) -> Vec<(usize, &'a Values)> {
        let columns = self.census.columns.iter().enumerate();
        columns.filter(|&(place, column)| self.verdicts[place].is_none() && fits(column)).collect()
    }

    /// The first verdict on a column stands.
    fn decide(&mut self, place: usize, role: Role, reason: &str) {
        self.verdicts[place].get_or_insert_with(|| (role, reason.to_owned()));
    }

    fn has(&self, role: Role) -> bool {
        self.verdicts.iter().flatten().any(|verdict| verdict.0 == role)
    }

    fn leave_out(&mut self, place: usize, why: &str) {
        self.decide(place, Role::Other, &format!("left out: {why}"));
    }

    fn leave_out_all(&mut self, why: &str, applies: impl Fn(&Values) -> bool) {
        self.open(applies).into_iter().for_each(|(place, _)| self.leave_out(place, why));
    }

    fn doubt(&mut self, cause: String, remedy: &str) {
        self.guess.doubt.get_or_insert_with(|| Error::data(cause).with_remedy(remedy));
    }

    /// Gives `role` to the first open column that `fits`.
    fn give(&mut self, role: Role, reason: &str, fits: impl Fn(&Values) -> bool) -> Option<usize> {
        let (place, _) = *self.open(fits).first()?;
        self.decide(place, role, reason);
        Some(place)
    }

    fn keys_by_name(&mut self) {
        let is_wide = self.census.is_wide();
        let is_key = |column: &Values| {
            let repeats =
                column.listed().is_some_and(|values| 2 * values.len() as u64 <= column.steps + 4);
            !column.is_constant()
                && (!column.is_numeric() || !column.has_fractions)
                && column.share_missing() < 0.5
                && (repeats || 2 * column.changes <= column.steps || is_wide)
        };
        let is_split =
            |column: &Values| column.listed().is_some_and(|all| Part::are_all(all.keys()));
        self.give(Role::Subject, "the split", is_split);
        let named =
            |words| move |column: &Values| is_key(column) && hints::identifies(&column.name, words);
        self.give(Role::Recording, "the recording", named(hints::RECORDING));
        // Beside a column that gives the split, a subject only parts recordings.
        if let Some(role) =
            [Role::Subject, Role::Recording].into_iter().find(|&role| !self.has(role))
        {
            self.give(role, "the subject", named(hints::SUBJECT));
        }
        self.leave_out_all("it is named as a subject", named(hints::SUBJECT));
        // Classes are numbered one after another, or last a while. A count of movement is neither.
        let is_count = |column: &Values| {
            let Some([min, max]) = column.range.filter(|_| column.is_numeric() && !is_wide) else {
                return false;
            };
            column.listed().map_or(10 * column.changes > column.steps, |all| {
                let brief = all.values().filter(|value| value.rows <= 2 * value.runs).count();
                max - min > 4.0 * all.len() as f64 && 2 * brief > all.len()
            })
        };
        self.give(Role::Label, "the label", |column| {
            is_key(column) && column.is_named(hints::LABEL) && !is_count(column)
        });
    }

    /// Finds a numeric column that is named like a label but is not a class: a regression target.
    /// As a channel, it would leak the answer to the model.
    fn target(&mut self) -> Option<usize> {
        let is_wide = self.census.is_wide();
        let fits = |column: &Values| !is_wide && column.varies() && column.is_named("label target");
        self.give(Role::Other, "a number to predict", fits)
    }

    fn counter(&mut self) -> Option<usize> {
        // If the log has no other readings, a sawtooth is its signal and not a wrapping counter.
        let has_readings = !self.open(|it| it.varies() && !clocks::counts(it)).is_empty();
        let counts =
            |column: &Values| clocks::counts(column) && (has_readings || column.falls == 0);
        let first =
            self.give(Role::Other, "the frame counter", |c| counts(c) && c.share_missing() < 0.1);
        self.leave_out_all("it is another counter", counts);
        first
    }

    /// Leaves out text columns that look like dates, times or numbers.
    fn leave_out_odd_text(&mut self) {
        let census = self.census;
        for (place, column) in self.open(|it| it.texts > 0 && !it.is_numeric()) {
            let cells = || census.cells(place).filter(|cell| !cell.is_empty()).take(64);
            let mostly = |test: fn(&str) -> bool| {
                let fitting: Vec<_> = cells().filter(|cell| test(cell)).collect();
                (2 * fitting.len() > cells().count()).then(|| fitting[0])
            };
            let starts_as_number =
                |cell: &str| cell.trim_start_matches(['-', '(']).starts_with(char::is_numeric);
            let (name, is_lively) =
                (names::shorten(&column.name), 3 * column.changes > column.steps);
            let spelt = mostly(has_thousands_marked).or(mostly(has_unit).filter(|_| is_lively));
            let why = if mostly(time_formats::is_date).is_some() {
                self.leave_out(place, "it is a date");
                continue;
            } else if column.is_named(hints::TIME) {
                "it is named as a time, but is in no known form or does not go forward; set `time` \
                 and `time_format`"
            } else if let Some(cell) = spelt.filter(|_| !column.is_constant()).map(names::shorten) {
                self.doubt(
                    format!("`{name}`, with cells such as `{cell}`, could be text, or readings with separators or units"),
                    "save them as plain numbers, or write a recipe that sets `decimal` or leaves the column out",
                );
                self.leave_out(place, "its cells are not plain numbers");
                continue;
            } else if is_lively && mostly(starts_as_number).is_some() {
                "its cells start as numbers do, but are none"
            } else {
                continue;
            };
            self.leave_out(place, why);
            self.guess.notes.push(format!("`{name}` is left out: {why}"));
        }
    }

    fn leave_out_what_is_no_reading(&mut self) {
        let rate_hz = self.guess.rate_hz;
        self.leave_out_all("it rises steadily, as a clock or a counter does", |column| {
            clocks::rises_steadily(column) && !clocks::is_of_sensor(column)
        });
        self.leave_out_all("most of its cells have no value", |column| {
            column.share_missing() >= 0.5
        });
        let is_near = |column: &Values, value: f64| (column.mean() / value - 1.0).abs() < 0.15;
        let restates_rate = |column: &Values| {
            let is_interval =
                |hz: f64| [1.0, 1e3, 1e6, 1e9].iter().any(|unit| is_near(column, unit / hz));
            column.is_named(hints::RATE) && rate_hz.is_some_and(|hz| is_near(column, hz))
                || column.is_named(hints::INTERVAL)
                    && rate_hz.is_none_or(is_interval)
                    && column.range.is_some_and(|[min, _]| min >= 0.0)
        };
        self.leave_out_all("it tells how fast the rows came", restates_rate);
        self.leave_out_all("it is named as a clock or a counter, and mostly rises", |column| {
            (column.is_named(hints::TIME) || column.is_named(hints::COUNTER))
                && column.rises > 3 * column.falls
        });
        self.leave_out_all("it is named as an identifier", |column| {
            column.is_numeric() && !column.has_fractions && column.is_named("id unnamed")
        });
        self.leave_out_all("its numbers are too large for 32-bit floats", |column| {
            column.is_numeric()
                && column.range.is_some_and(|[min, max]| min.abs().max(max.abs()) > 1e38)
        });
        if !self.open(Values::varies).is_empty() {
            self.leave_out_all("it is the same in every row", Values::is_constant);
        }
    }

    /// The channel count, if each row is a whole recording. Then every column but the keys is a
    /// reading.
    fn recording_in_each_row(&mut self) -> Option<usize> {
        let census = self.census;
        let is_free = |&at: &usize| self.verdicts[at].as_ref().is_none_or(|it| it.0 == Role::Other);
        let mut others: Vec<_> = (0..census.columns.len()).filter(is_free).collect();
        let stands_out = |&place: &usize| {
            let (column, middle) =
                (&census.columns[place], &census.columns[census.columns.len() / 2]);
            !column.is_numeric()
                || middle.has_fractions && !column.has_fractions && column.listed().is_some()
        };
        let ends = [others.first(), others.last()].into_iter().flatten().copied();
        let label = ends.filter(|_| !self.has(Role::Label)).find(stands_out);
        others.retain(|&place| Some(place) != label);
        // Many distinct names mean separate sensors. A recording has a few stems, as in
        // `x0, y0, x1, y1`.
        let stem = |&at: &usize| census.columns[at].name.replace(char::is_numeric, "");
        (HashSet::<_>::from_iter(others.iter().map(stem)).len() <= 12).then_some(())?;
        let rows = census.sample.iter().take(64);
        let readings: Vec<Vec<_>> = rows
            .filter_map(|row| others.iter().map(|&at| census.decimal.parse(row.cell(at))).collect())
            .collect();
        let frame_len = form::channels_of_recordings(&readings);
        if frame_len.is_none() && form::are_smooth_along(&readings) {
            let count = others.len();
            let cause = format!(
                "each row could be one frame of {count} channels, or a whole recording of {count} frames"
            );
            self.doubt(cause, &format!(
                "write a recipe that names them all in `channels`, or one channel and `frames_per_row = {count}`"
            ));
        }
        let frame_len = frame_len?;
        others.into_iter().for_each(|place| {
            self.verdicts[place] = Some((Role::Channel, "part of each row's recording".to_owned()))
        });
        label.inspect(|&place| self.verdicts[place] = Some((Role::Label, "the label".to_owned())));
        Some(frame_len)
    }

    /// A column with a few values that rarely change is taken for the label, or else the subject.
    fn keys_by_values(&mut self) {
        let has_header = self.census.has_header;
        let mut steady = self.open(|column| {
            let is_code =
                !has_header && !column.has_fractions && 10 * column.changes <= column.steps;
            column.listed().is_some_and(|values| values.len() > 1)
                && column.share_missing() < 0.1
                && hints::sensor_in(&column.name).is_none()
                && if column.is_numeric() { is_code } else { 3 * column.changes <= column.steps }
        });
        steady.sort_by_key(|(_, column)| (column.is_numeric(), std::cmp::Reverse(column.changes)));
        let wanted = [(Role::Label, "label"), (Role::Subject, "subject")].into_iter();
        let wanted = wanted.filter(|of| !self.has(of.0) && (of.0 == Role::Label || !has_header));
        let mut wanted = Vec::from_iter(wanted).into_iter();
        for (place, column) in steady {
            // A subject is recorded once, and a state comes and goes.
            let mut runs = column.listed().into_iter().flatten().map(|(_, value)| value.runs);
            let comes_back =
                if column.is_numeric() { runs.all(|it| it > 2) } else { runs.any(|it| it > 1) };
            let role = wanted.next().filter(|of| of.0 == Role::Label || !comes_back);
            let name = names::shorten(&column.name);
            if let Some([min, max]) = column.range.filter(|_| column.is_numeric())
                && min.max(-max) >= FAR_FROM_CODES
                && role.is_none_or(|of| of.0 == Role::Label)
            {
                self.doubt(
                    format!("`{name}`, which goes from {min} to {max}, could be labels, or a slow reading"),
                    "give the log a header, with `label` above any labels, or write a recipe with `columns`",
                );
            }
            let why = "it keeps to one of a few values for many rows";
            role.inspect(|&(role, noun)| {
                self.decide(place, role, &format!("the {noun}"));
                self.guess.notes.push(format!("`{name}` is taken for the {noun}, as {why}"));
            });
            self.leave_out(place, why);
        }
    }

    fn channels(&mut self) {
        self.leave_out_all("it only rises", |it| {
            clocks::only_rises(it) && !clocks::is_of_sensor(it)
        });
        self.leave_out_all("it is text", |column| !column.is_numeric());
        for (place, column) in self.open(|_| true).into_iter().take(MAX_CHANNELS) {
            self.decide(place, Role::Channel, "a channel");
            // Skipping such cells as `0.33-` or `1,200.5` would lose just the negative or large ones.
            let (count, first) = (column.misspelt.0, names::shorten(&column.misspelt.1));
            if count > 2 && 10 * count > column.numbers {
                let name = names::shorten(&column.name);
                self.doubt(
                    format!("{count} cells of `{name}`, such as `{first}`, could be damaged, or numbers in another spelling"),
                    "save them as plain numbers, or write a recipe with `bad_rows = \"skip\"`",
                );
            }
        }
        self.leave_out_all("a recipe can have 256 channels", |_| true);
    }

    /// The columns' names. If a used name is empty or ambiguous, sets `columns` to rename them.
    fn usable_names(&mut self) -> Vec<String> {
        let mut names: Vec<_> =
            self.census.columns.iter().map(|column| column.name.clone()).collect();
        let lookup = Lookup::new(&names);
        let is_unclear = |name: &String| name.is_empty() || lookup.find(name).len() > 1;
        let mut verdicts = names.iter().zip(self.verdicts.iter().flatten());
        if verdicts.any(|(name, (_, why))| !why.starts_with("left out") && is_unclear(name)) {
            for (number, name) in (1..).zip(&mut names).filter(|(_, name)| is_unclear(name)) {
                *name = format!("{name} column{number}").trim().to_owned();
            }
            self.guess.form.columns = Some(names.clone());
        }
        names
    }
}

/// As in `0.3g`, `21.5 °C` or `0.33-`.
fn has_unit(cell: &str) -> bool {
    let unit = cell.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.,".contains(c));
    let number = cell[..cell.len() - unit.len()].trim_end_matches('-');
    is_number(number) && (unit.is_empty() || hints::is_unit(unit.trim_start()))
}
