//! Logs that hold the rows of several sensors.

use super::census::{Census, Values};
use super::{Guess, clocks, hints};
use crate::log::table::{Form, Record};
use crate::names;

/// Sets a `where` for one sensor's rows if there are several, and says whether it did.
pub(super) fn choose(census: &Census, preamble: &[Record], guess: &mut Guess) -> bool {
    let Some(mut choices) = by_name(census).or_else(|| by_filled_cells(census)) else {
        return false;
    };
    let mut name = census.columns[choices[0].0].name.clone();
    let (column, value) = choices.remove(0);
    // Each sensor may have its own header line, whose first cell is the sensor's name.
    if let Some(header) = preamble.iter().find(|record| column == 0 && record.cell(0) == value) {
        (guess.form.header_line, name) = (Some(header.line), value.clone());
        guess.form.columns = None;
    }
    let describe = |name: &str, value: &str| match value {
        Form::ANY_VALUE => format!("`{}` has a value", names::shorten(name)),
        _ => format!("`{}` is `{}`", names::shorten(name), names::shorten(value)),
    };
    let chosen = describe(&name, &value);
    guess
        .notes
        .push(format!("the log seems to hold several sensors; only rows where {chosen} are read"));
    let name_of = |other: usize| {
        if other == column { name.clone() } else { census.columns[other].name.clone() }
    };
    guess.other_sensors =
        choices.into_iter().map(|(other, value)| (name_of(other), value)).collect();
    guess.form.only_where = vec![(name, value)];
    true
}

/// The values of a column that names each row's sensor, the one most likely wanted first.
fn by_name(census: &Census) -> Option<Vec<(usize, String)>> {
    census.columns.iter().enumerate().find_map(|(place, column)| {
        let values = column.listed().filter(|values| (2..=32).contains(&values.len()))?;
        let is_brief =
            |value: &&super::census::Listed| value.runs >= 4 && value.rows <= 4 * value.runs;
        let brief = values.values().filter(is_brief).count();
        let sensors = values.keys().filter(|value| hints::sensor_in(value).is_some()).count();
        let is_named = column.is_named(hints::SOURCE) && !column.has_fractions;
        // With one reading in each row, only such a column can say what it is a reading of.
        let is_reading = |other: &&Values| other.is_numeric() && !clocks::rises_steadily(other);
        let is_alone = census.columns.iter().filter(is_reading).count() == 1;
        let says_what = is_alone && !column.is_numeric() && column.is_named(hints::QUANTITY);
        let leads = census.columns[..place].iter().all(clocks::rises_steadily);
        let takes_turns = (leads || is_alone)
            && !column.is_numeric()
            && brief == values.len()
            && !census.is_wide();
        if column.is_named(hints::LABEL)
            || !(is_named && brief > 0
                || sensors >= 2 && (is_named || brief > 0)
                || takes_turns
                || says_what)
        {
            return None;
        }
        let first_row =
            |value: &str| census.cells(place).position(|cell| names::key(cell) == value);
        let mut values: Vec<_> =
            values.iter().filter(|(_, of)| of.rows > 1).map(|(value, _)| value).collect();
        values.sort_by_cached_key(|value| {
            (
                hints::sensor_in(value).map_or(usize::MAX, |(rank, _)| rank),
                first_row(value).unwrap_or(usize::MAX),
            )
        });
        Some(values.into_iter().map(|value| (place, value.clone())).collect::<Vec<_>>())
            .filter(|all| all.len() > 1)
    })
}

/// For logs in which each row fills only one sensor's columns: the first column of each sensor.
fn by_filled_cells(census: &Census) -> Option<Vec<(usize, String)>> {
    let is_reading = |(_, column): &(usize, &Values)| {
        column.varies() && !clocks::rises_steadily(column) && 4 * column.changes > column.steps
    };
    let readings: Vec<_> = census.columns.iter().enumerate().filter(is_reading).collect();
    if readings.iter().any(|(_, column)| column.share_missing() < 0.1) {
        return None;
    }
    let filled =
        |column: usize| census.cells(column).map(|cell| census.decimal.parse(cell).is_some());
    let mut groups = Vec::<usize>::new();
    for (place, _) in readings {
        if groups.len() < 32 && !groups.iter().any(|&first| filled(first).eq(filled(place))) {
            groups.push(place);
        }
    }
    // Require rows that fill another group but not the first. Otherwise the empty cells are just
    // bad rows of one sensor.
    let first = *groups.first()?;
    let fills_others =
        |&other: &usize| filled(first).zip(filled(other)).filter(|&(a, b)| b && !a).count();
    let others = groups.iter().map(fills_others).max()?;
    (20 * others >= census.sample.len().max(40))
        .then(|| groups.into_iter().map(|place| (place, Form::ANY_VALUE.to_owned())).collect())
}
