//! Guesses how a text log is written: its encoding, its format, and whether a row is a recording.

use std::path::Path;

use regex_lite::Regex;

use super::{Guess, header};
use crate::Result;
use crate::files::FileKind;
use crate::log::number::{Decimal, is_number};
use crate::log::table::{self, Dialect, Format, Layout, Printed, Record, Table};

/// Fills in the form and any stated rate, and returns the records above the first row.
pub(super) fn guess(path: &Path, guess: &mut Guess) -> Result<Vec<Record>> {
    let open = |guess: &Guess| Table::open(path, &guess.form, &[]).map(|(table, _)| table);
    let lines = table::first_lines(path, &guess.form)?;
    let plain = open(guess);
    guess.form.format = match FileKind::of(path)? {
        FileKind::Json => Some(Format::JsonLines),
        _ => is_printed(&lines, plain.as_ref().ok().map(|table| &table.layout))
            .then_some(Format::Serial),
    };
    let mut table = if guess.form.format.is_some() { open(guess) } else { plain }?;

    let layout = &table.layout;
    let is_garbled = |text: &str| text.contains('\u{fffd}');
    // Assume Windows-1252 only if invalid UTF-8 is in the header or several rows (one row is just
    // serial noise), and no valid non-ASCII character occurs.
    let garbled_rows = layout.rows.iter().filter(|row| row.cells().any(is_garbled)).count();
    if (layout.names.iter().any(|name| is_garbled(name)) || garbled_rows > 1)
        && lines.iter().all(|line| line.chars().all(|c| c.is_ascii() || c == '\u{fffd}'))
    {
        guess.form.encoding = Some(encoding_rs::WINDOWS_1252);
        guess.notes.push("the log is not UTF-8, and is read as Windows-1252".to_owned());
        table = open(guess)?;
    }

    let lines = table::first_lines(path, &guess.form)?;
    let mut records = table::records_of(&lines, &table.layout.dialect)?;
    if !matches!(table.layout.dialect, Dialect::Named(_)) {
        header::guess(&records, &lines, &table.layout, guess);
        table = open(guess)?;
        header::align(&table.layout, guess);
        table = open(guess)?;
    }
    let first_line = table.layout.first_line;
    records.retain(|record| record.line < first_line);
    let header = table.layout.header.as_ref().filter(|_| guess.form.columns.is_none());
    let preamble = (1..first_line).zip(&lines).filter(|it| header.is_none_or(|of| of.line != it.0));
    let preamble: Vec<_> = preamble.map(|(_, line)| line.as_str()).collect();
    guess.rate_hz = guess.rate_hz.or_else(|| stated_rate(&preamble.join("\n")));
    Ok(records)
}

/// Whether most lines look like serial output that parsing as a plain `table` would get wrong.
fn is_printed(lines: &[String], table: Option<&Layout>) -> bool {
    let has_header = table.is_some_and(|table| table.header.is_some());
    let table_numbers = table.map_or(0, |table| table.is_numeric.iter().filter(|&&is| is).count());
    let has_decimal_commas = table.is_some_and(|table| table.decimal == Decimal::Comma);
    // Otherwise brackets around a number are a spreadsheet's minus sign.
    let are_all_bracketed = !has_header && lines.iter().skip(1).all(|line| line.starts_with('('));
    let is_printed = |line: &&String| {
        let Printed { stamp, cells } = Printed::of(line);
        let numbers = || cells.iter().filter(|cell| is_number(cell.1));
        let frees_numbers = numbers().count() > table_numbers && !line.contains('"');
        let has_prefix =
            line.starts_with('[') || line.contains("> ") || frees_numbers && !has_decimal_commas;
        !stamp.is_empty() && has_prefix
            || numbers().any(|cell| cell.0.is_some()) && (!has_header || table_numbers == 0)
            || line.trim_end().ends_with([')', ']']) && (frees_numbers || are_all_bracketed)
    };
    let rows = || {
        lines
            .iter()
            .filter(|line| !line.starts_with('#') && line.contains(|c: char| c.is_ascii_digit()))
    };
    2 * rows().filter(is_printed).count() > rows().count()
}

/// The rate that a log's preamble states, as a rate or as an interval in seconds.
fn stated_rate(preamble: &str) -> Option<f64> {
    let find = |pattern: &str| {
        // What follows may be a unit, more digits, or the name of the next field.
        let number = "(\\d+(?:[.,]\\d+)?(?:e[-+]?\\d+)?)[ \u{a0}\u{202f}]?(\\d{3}|[µμa-z/]*[:=]?)";
        let pattern = format!("(?i){}", pattern.replace("NUMBER", number));
        let found = Regex::new(&pattern).ok()?.captures(preamble)?;
        let commas_part_cells = preamble[..found.get(1)?.start()].trim_end().ends_with(',');
        let (number, unit) = match found[1].split_once(',') {
            Some((cell, _)) if commas_part_cells => (cell, ""),
            // This comma may group thousands.
            Some((whole, part)) if whole != "0" && part.len() == 3 => return None,
            _ => (&found[1], &found[2]),
        };
        let number = number.replace(',', ".").parse::<f64>().ok().filter(|it| it.is_normal());
        Some(number? * hertz_in(unit)?)
    };
    find(r#"(?:sampl[a-z]*[ _]?(?:rate|freq[a-z]*)|data[ _]?rate|\bodr|\bfs)[ _]*(?:[(\[]?hz[)\]]?)?["' \t:=,;]+NUMBER"#)
        .or_else(|| find(r"\bdelta_x[\t ,;]+NUMBER").map(f64::recip))
        .or_else(|| find(r"(?:\bat|@|\brate:?) *(\d+(?:\.\d+)?) ?(k?hz)"))
}

/// The hertz in a unit of rate. A number with no unit, or before the next field's name, is in hertz.
fn hertz_in(word: &str) -> Option<f64> {
    match word.to_lowercase().trim_end_matches([':', '=']) {
        "k" | "khz" | "ksps" | "ks/s" | "ksa/s" => Some(1000.0),
        "" | "hz" | "hertz" | "sps" | "s/s" | "sa/s" | "/s" | "fps" => Some(1.0),
        unit => (unit.starts_with("samples") || word.ends_with([':', '='])).then_some(1.0),
    }
}

/// Whether the many values of each row follow on from each other, as one signal's would.
pub(super) fn are_smooth_along(rows: &[Vec<f64>]) -> bool {
    let steps = |lag: usize| {
        let pairs = rows.iter().flat_map(|row| row.iter().zip(row.iter().cycle().skip(lag)));
        pairs.map(|(a, b)| (a - b).abs()).sum::<f64>()
    };
    rows.first().is_some_and(|row| row.len() >= 96 && 2.0 * steps(1) < steps(row.len() / 2))
}

/// The number of channels, if each of the `rows` seems to be a whole recording of them.
///
/// In such a row, a value is closer to the one a frame to its left than to the one above it.
pub(super) fn channels_of_recordings(rows: &[Vec<f64>]) -> Option<usize> {
    let width = rows.first()?.len();
    let mean = |steps: &mut dyn Iterator<Item = f64>| {
        let (sum, count) =
            steps.fold((0.0, 0.0), |(sum, count), step| (sum + step.abs(), count + 1.0));
        if count > 0.0 { sum / count } else { f64::INFINITY }
    };
    let down =
        mean(&mut rows.windows(2).flat_map(|two| two[0].iter().zip(&two[1]).map(|(a, b)| a - b)));
    let along = |lag: usize| {
        mean(&mut rows.iter().flat_map(|row| row.iter().zip(&row[lag..]).map(|(a, b)| a - b)))
    };
    let counts = (1..=12).filter(|&count| width.is_multiple_of(count) && width / count >= 8);
    let steps: Vec<_> = counts.map(|count| (count, along(count))).collect();
    let least = steps.iter().map(|&(_, step)| step).reduce(f64::min)?;
    let (count, _) = steps.into_iter().find(|&(_, step)| step <= 1.25 * least)?;
    // The wider the table, the less likely that each column is a sensor, so less evidence is
    // needed.
    let margin = match width {
        ..24 => return None,
        24..96 => 0.8,
        96..=256 => 1.2,
        _ => return Some(count),
    };
    (least < margin * down).then_some(count)
}

#[cfg(test)]
mod tests {
    use super::stated_rate;

    #[test]
    fn a_stated_rate_is_read_with_its_unit_or_not_at_all() {
        let cases = [
            (": 50", Some(50.0)),
            (": 12,5 Hz", Some(12.5)),
            (": 16\u{a0}kHz", Some(16e3)),
            (": 25.6 kS/s", Some(25.6e3)),
            (": 100 samples/s", Some(100.0)),
            (": 100 Range: 2 g", Some(100.0)),
            (",50,50,50", Some(50.0)),
            (": 16,000 Hz", None),
            (": 16 000 Hz", None),
            (": 1 MHz", None),
            (": 10 ms", None),
            (": 1/60", None),
        ];
        for (text, expected) in cases {
            assert_eq!(stated_rate(&format!("Sample rate{text}\n")), expected, "{text}");
        }
        assert_eq!(stated_rate("Delta_X\t0,001\t0,001\n"), Some(1000.0));
    }
}
