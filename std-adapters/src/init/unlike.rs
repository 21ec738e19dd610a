//! Refuses to pool logs that would mean different things in one channel.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::log::guess::{self, Guess, hints};
use crate::log::{ColumnSummary, Role};
use crate::{Error, Result};

/// No more logs than this can be the sensors of one recording.
const MAX_SENSORS: usize = 16;

/// Fails if logs with no clock state different rates above their rows.
pub(super) fn check_rates(logs: &[PathBuf], guess: &Guess) -> Result<()> {
    let is_stated = guess.time.is_none() && guess.is_text;
    let Some(rate_hz) = guess.rate_hz.filter(|_| is_stated) else { return Ok(()) };
    let other = |log| Some((log, guess::stated_rate(log)?));
    let mut others = logs[1..].iter().map(PathBuf::as_path).filter_map(other);
    let Some((log, hz)) = others.find(|it| (it.1 / rate_hz - 1.0).abs() > 0.01) else {
        return Ok(());
    };
    let cause =
        format!("it states a rate of {hz} Hz, and {} one of {rate_hz} Hz", logs[0].display());
    Err(Error::data(cause).in_file(log).with_remedy("give `init` the logs of one rate"))
}

/// Fails if two logs of a folder may be of two sensors: one has a sensor's name and the other has
/// another name, or they span the same time and read unlike things.
pub(super) fn check_sensors(logs: &[PathBuf], guess: &Guess) -> Result<()> {
    let letters = |log: &Path| log.to_string_lossy().replace(char::is_numeric, "");
    let beside = logs[1..].iter().filter(|log| log.parent() == logs[0].parent());
    let (numbered, named): (Vec<_>, _) = beside.partition(|log| letters(log) == letters(&logs[0]));
    let others = if named.is_empty() { numbered } else { named };
    if guess.is_sound || !(1..MAX_SENSORS).contains(&others.len()) {
        return Ok(());
    }
    let is_sensor = |log: &Path| {
        let stem = log.file_stem().unwrap_or_default().to_string_lossy();
        hints::sensor_in(&stem).is_some_and(|(_, word)| word == stem)
    };
    let alone = |log: &PathBuf| Guess::of(std::slice::from_ref(log));
    let first = alone(&logs[0])?;
    let differs = |log: &&PathBuf| {
        let is_named = is_sensor(&logs[0]) || is_sensor(log);
        alone(log).map_or(is_named, |other| are_two_sensors(guess, [&first, &other], is_named))
    };
    let Some(other) = others.into_iter().find(differs) else { return Ok(()) };
    let first = logs[0].display();
    let cause = format!(
        "this and {first} could be two recordings of one sensor, or two sensors of one recording"
    );
    let remedy = "give `init` one of them; then add the other to `files`, or as an [[input.join]]";
    Err(Error::data(cause).in_file(other).with_remedy(remedy))
}

/// `all` is the guess for all logs together, and `two` those for two of them.
fn are_two_sensors(all: &Guess, two: [&Guess; 2], is_named: bool) -> bool {
    let pairs = |role| {
        let places = (0..all.columns.len()).filter(move |&at| all.columns[at].role == role);
        places.filter_map(move |at| two[0].columns.get(at).zip(two[1].columns.get(at)))
    };
    let has_same_keys = pairs(Role::Label).chain(pairs(Role::Subject)).all(|(a, b)| {
        a.values.iter().flat_map(BTreeMap::keys).eq(b.values.iter().flat_map(BTreeMap::keys))
    });
    let holds = |column: &ColumnSummary, other: &ColumnSummary| {
        column.range.is_none_or(|[low, high]| (low..=high).contains(&other.mean))
    };
    let rows = two.map(|guess| [0.0, guess.table.as_ref().map_or(0, |it| it.rows) as f64]);
    let times = pairs(Role::Time).next().map(|(a, b)| a.range.zip(b.range));
    let ([start, end], [_, other_end]) = times.flatten().unwrap_or(rows.into());
    let is_unlike = if start > end - start {
        pairs(Role::Time).any(|(a, b)| holds(a, b) && holds(b, a))
            && pairs(Role::Channel).any(|(a, b)| !holds(a, b) && !holds(b, a))
    } else {
        // Clocks from about 0 say only that the logs are as long, as takes of two classes may be.
        // But however one sensor is turned, its mean reading keeps its length, as gravity does.
        let [ours, theirs] = pairs(Role::Channel)
            .fold([0.0; 2], |[x, y], (a, b)| [a.mean.hypot(x), b.mean.hypot(y)]);
        (end - other_end).abs() <= 0.05 * (end - start)
            && ours.max(theirs) > 3.0 * ours.min(theirs)
            && pairs(Role::Channel)
                .any(|(a, b)| if ours > theirs { !holds(a, b) } else { !holds(b, a) })
    };
    has_same_keys && (is_named || is_unlike)
}
