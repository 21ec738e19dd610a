//! Printing that the commands share. Text from a user's file goes through `printable`.

use std::io::{self, Write};

use feedline::{Error, Finding, printable};
use indicatif::HumanCount;
use serde_json::Value;

/// One line on standard error. If that is closed or full, there is nowhere to say so.
pub fn diagnostic(level: &str, text: &str) {
    _ = io::stderr().write_all(format!("{level}: {}\n", printable(text)).as_bytes());
}

/// Prints `findings`, with many of a kind as one line.
pub fn warnings(findings: &[Finding]) {
    Finding::merged(findings)
        .iter()
        .for_each(|finding| diagnostic("warning", &finding.to_string()));
}

/// Prints `error`, which has a line for each finding that stopped the command.
pub fn error(error: &Error) {
    error.to_string().lines().for_each(|line| diagnostic("error", line));
}

pub fn json(out: &mut impl Write, value: &Value) -> io::Result<()> {
    writeln!(out, "{}", json_text(value))
}

/// `value`, escaping too the control characters that JSON would let through to the terminal.
pub fn json_text(value: &Value) -> String {
    let mut safe = String::new();
    // Such characters can be only in strings, and none is beyond 16 bits.
    for c in format!("{value:#}").chars() {
        if c > '~' && !printable(c.encode_utf8(&mut [0; 4])).starts_with(c) {
            safe.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// A number with its thousands marked.
pub fn count(count: u64) -> String {
    HumanCount(count).to_string()
}

/// Prints `rows` in columns, of which those in `numbers` align right.
pub fn table(
    out: &mut impl Write,
    numbers: std::ops::Range<usize>,
    rows: &[Vec<String>],
) -> io::Result<()> {
    let rows: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max()
    };
    let widths: Vec<_> = (0..).map_while(width).map(|width| width.min(40)).collect();
    for row in &rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if numbers.contains(&column) {
                format!("{cell:>width$}")
            } else {
                format!("{cell:width$}")
            }
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// The measured rate beside the recipe's.
pub fn rate(out: &mut impl Write, measured: Option<f64>, recipe: Option<f64>) -> io::Result<()> {
    let recipe = recipe.map_or("none".to_owned(), |hz| format!("{hz} Hz"));
    match measured {
        Some(measured) => writeln!(out, "rate: {measured:.2} Hz measured, {recipe} in the recipe"),
        None => writeln!(out, "rate: {recipe} in the recipe, not measured"),
    }
}

/// When the windows of `lock` come.
pub fn cadence(lock: &feedline::recipe::Lock) -> String {
    match lock.has_trigger() {
        true => "at each trigger".to_owned(),
        false => format!("every {} rows", lock.windowing().hop()),
    }
}
