//! Printing that the commands share. Text from a user's file goes through `printable`.

use std::io::{self, Write};

use feedline::printable;
use indicatif::HumanCount;

pub fn warnings(warnings: &[String]) {
    for warning in warnings {
        eprintln!("warning: {}", printable(warning));
    }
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
pub fn rate(out: &mut impl Write, measured: Option<f64>, recipe: f64) -> io::Result<()> {
    match measured {
        Some(measured) => {
            writeln!(out, "rate: {measured:.2} Hz measured, {recipe} Hz in the recipe")
        }
        None => writeln!(out, "rate: {recipe} Hz in the recipe; no timestamps to measure it by"),
    }
}
