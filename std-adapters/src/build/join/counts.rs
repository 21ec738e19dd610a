//! Checks what rounding to the sensors' counts does to logs that are joined in those counts.

use crate::build::spool::Spool;
use crate::recipe::{Counts, HEAVY_SHARE, Settings, TOLERATED_ERROR};
use crate::window::Moments;
use crate::{Finding, FindingKind, Result};

/// `rows` are those of one sensor as they were written: of `[input]`, or else of a join.
pub(in crate::build) fn check_counts(
    rows: &Spool,
    settings: &Settings,
    sensor: usize,
    own_columns: &[String],
) -> Result<Vec<Finding>> {
    let input = &settings.input;
    let names: Vec<_> = match sensor.checked_sub(1) {
        Some(join) => input.join[join].channels.keys().collect(),
        None => own_columns.iter().collect(),
    };
    let tally = |(column, name): (usize, &String)| {
        let counts = settings.counts(input.channels.iter().position(|channel| channel == name)?)?;
        let (name, units) = (name.clone(), Moments::default());
        Some(Tally { name, column, counts, units, clipped: 0, squared_errors: 0.0 })
    };
    let mut tallies: Vec<_> = names.into_iter().enumerate().filter_map(tally).collect();
    if input.join.is_empty() || tallies.is_empty() {
        return Ok(Vec::new());
    }
    rows.for_each(|_, stretch| {
        stretch.frames().for_each(|frame| tallies.iter_mut().for_each(|tally| tally.add(frame)));
        Ok(())
    })?;
    Ok(tallies.iter().filter_map(Tally::finding).collect())
}

struct Tally {
    name: String,
    column: usize,
    counts: Counts,
    units: Moments,
    clipped: u64,
    squared_errors: f64,
}

impl Tally {
    fn add(&mut self, frame: &[f32]) {
        let units = frame[self.column];
        self.units.push(units.into());
        self.clipped += u64::from(self.counts.clips(units));
        self.squared_errors += f64::from(self.counts.rounding_error(units)).powi(2);
    }

    fn finding(&self) -> Option<Finding> {
        let (Self { name, counts, clipped, .. }, rows) = (self, self.units.count());
        let error = (self.squared_errors / rows as f64).sqrt() / f64::from(counts.per_unit);
        let share = error / self.units.deviation();
        let finding = if *clipped as f64 > HEAVY_SHARE * rows as f64 {
            let [low, high] = counts.range();
            FindingKind::Clipping.found(format!(
                "`{name}` is beyond its sensor's range, from {low} to {high}, in {clipped} of {rows} rows"
            ))
        } else if share > TOLERATED_ERROR && share.is_finite() {
            FindingKind::Rounding.found(format!(
                "at {} counts to a unit, `{name}` loses detail: rounding it for the join errs by \
                 {:.0}% of its deviation",
                counts.per_unit,
                100.0 * share
            ))
        } else {
            return None;
        };
        Some(finding.about(name).with_remedy("check `counts_per_unit` under [device]"))
    }
}
