use std::io::Write;
use std::path::Path;

use feedline::printable;
use feedline::recipe::Lock;
use serde_json::json;

use crate::print::{self, count};

pub fn run(path: &Path, json: bool, out: &mut impl Write) -> feedline::Result<()> {
    let lock = Lock::open(path)?;
    let fingerprint = format!("{:016x}", lock.fingerprint());
    let (train, test) = (lock.train_windows(), lock.test_windows());
    let (shape, hop) = (lock.window_shape(), lock.windowing().hop());
    let channels = lock.channels(None);
    let numbers = channels.iter().map(|channel| {
        let scale = channel.scale();
        (
            channel.name(),
            scale.mean(),
            scale.deviation(),
            lock.reads_counts().then(|| scale.counts_per_unit()),
        )
    });
    if json {
        let channels = numbers.map(|(name, mean, deviation, counts_per_unit)| {
            json!({ "name": name, "mean": mean, "deviation": deviation, "counts_per_unit": counts_per_unit })
        });
        let mut windows = json!({ "train": train, "test": test });
        lock.validation_windows().inspect(|&count| windows["validation"] = count.into());
        let lock = json!({
            "fingerprint": fingerprint,
            "input_name": lock.input_name(),
            "shape": shape,
            "hop": (!lock.has_trigger()).then_some(hop),
            "rate_hz": lock.rate_hz(),
            "windows": windows,
            "labels": lock.labels(),
            "targets": lock.targets(),
            "channels": channels.collect::<Vec<_>>(),
        });
        return Ok(print::json(out, &lock)?);
    }

    let validation =
        lock.validation_windows().map(|windows| format!("{} validation, ", count(windows)));
    writeln!(out, "a lock, fingerprint {fingerprint}")?;
    writeln!(out, "name of the model's input: {}", lock.input_name())?;
    writeln!(
        out,
        "windows: {shape:?} {}{}; {} train, {}{} test",
        crate::print::cadence(&lock),
        lock.rate_hz().map(|hz| format!(" at {hz} Hz")).unwrap_or_default(),
        count(train),
        validation.unwrap_or_default(),
        count(test)
    )?;
    if !lock.targets().is_empty() {
        writeln!(out, "targets: {}", printable(&lock.targets().join(", ")))?;
    }
    writeln!(out, "labels: {}\n", printable(&lock.labels().join(", ")))?;
    let mut rows =
        vec![["channel", "mean", "deviation", "counts per unit"].map(String::from).to_vec()];
    rows.extend(numbers.map(|(name, mean, deviation, counts)| {
        let counts = counts.map_or("-".to_owned(), |counts| counts.to_string());
        vec![name.to_owned(), mean.to_string(), deviation.to_string(), counts]
    }));
    Ok(print::table(out, 1..4, &rows)?)
}
