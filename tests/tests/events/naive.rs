//! The rules of the manual, written as plainly as can be, and streams to try them on.

use std::fmt::Write;

use feedline::recipe::Lock;
use feedline_tests::project::Project;
use rand::{Rng, RngExt};

pub const LABELS: [&str; 4] = ["a", "b", "c", "none"];
pub const RATE_HZ: usize = 100;

#[derive(Clone, Debug)]
pub struct Trigger {
    pub columns: Vec<usize>,
    pub limit: f64,
    pub is_below: bool,
    pub size: usize,
    pub before: usize,
    pub hold: usize,
}

impl Trigger {
    pub fn random(random: &mut impl Rng) -> Self {
        let (size, is_below) = (random.random_range(1..24), random.random_bool(0.2));
        let before = random.random_range(0..size);
        let holds = [size - before, 1, random.random_range(1..40)];
        let columns = [&[0, 1, 2][..], &[1], &[2, 0]][random.random_range(0..3)].to_vec();
        // No sum of squares of the streams' counts is so near to these that rounding could matter.
        let limit = if is_below { 0.0537 } else { 1.6037 };
        Self { columns, limit, is_below, size, before, hold: holds[random.random_range(0..3)] }
    }

    /// The keys of a recipe, for columns of these `names`.
    pub fn keys(&self, names: [&str; 3]) -> String {
        let Self { limit, size, before, hold, .. } = self;
        let names: Vec<_> = self.columns.iter().map(|&at| names[at]).collect();
        let side = if self.is_below { "below" } else { "above" };
        let hold = if *hold == size - before { String::new() } else { format!("hold = {hold}") };
        format!(
            "window.size = {size}\n[trigger]\nchannels = {names:?}\n{side} = {limit}\nbefore = {before}\n{hold}\n"
        )
    }

    pub fn length(&self, row: &[f64]) -> f64 {
        self.columns.iter().map(|&at| row[at] * row[at]).sum::<f64>().sqrt()
    }

    /// The rows of an unbroken run that fire, and whose windows are whole.
    pub fn fired(&self, rows: &[[f64; 3]]) -> Vec<usize> {
        let mut fired = Vec::<usize>::new();
        for (t, row) in rows.iter().enumerate().skip(self.before) {
            let length = self.length(row);
            let fires = if self.is_below { length < self.limit } else { length > self.limit };
            if fires && fired.last().is_none_or(|last| t >= last + self.hold) {
                fired.push(t);
            }
        }
        fired.retain(|t| t - self.before + self.size <= rows.len());
        fired
    }
}

#[derive(Clone, Debug)]
pub struct Detector {
    pub classes: Vec<usize>,
    pub average: usize,
    /// In 100ths.
    pub threshold: u32,
    pub hold_frames: usize,
}

/// A window as a detector sees it: which unbroken run it is of, its end, and its scores in 256ths.
pub type Scored = (usize, usize, [u8; 4]);

impl Detector {
    pub fn random(random: &mut impl Rng) -> Self {
        Self {
            classes: [&[0][..], &[2, 0], &[0, 1, 2]][random.random_range(0..3)].to_vec(),
            average: random.random_range(1..5),
            threshold: [50, 60, 75][random.random_range(0..3)],
            hold_frames: [0, 7, 30, 200][random.random_range(0..4)],
        }
    }

    pub fn keys(&self) -> String {
        let classes: Vec<_> = self.classes.iter().map(|&class| LABELS[class]).collect();
        let (average, threshold) = (self.average, f64::from(self.threshold) / 100.0);
        let hold_s = self.hold_frames as f64 / RATE_HZ as f64;
        format!(
            "[detect]\nclasses = {classes:?}\naverage = {average}\nthreshold = {threshold}\nhold_s = {hold_s:?}\n"
        )
    }

    /// The time and the class of each detection.
    pub fn detections(&self, windows: &[Scored]) -> Vec<(usize, usize)> {
        let mut found = Vec::<(usize, usize)>::new();
        for latest in windows.windows(self.average) {
            let &(run, time, _) = latest.last().unwrap();
            let sum = |class: usize| latest.iter().map(|it| u32::from(it.2[class])).sum::<u32>();
            let highest = *self.classes.iter().rev().max_by_key(|&&class| sum(class)).unwrap();
            let reaches = 100 * sum(highest) >= self.threshold * 256 * self.average as u32;
            let is_free = found.last().is_none_or(|last| time >= last.0 + self.hold_frames);
            if latest[0].0 == run && reaches && is_free {
                found.push((time, highest));
            }
        }
        found
    }
}

/// Counts of a sensor that is mostly quiet, with bursts.
pub fn bursts(random: &mut impl Rng, len: usize) -> Vec<[i16; 3]> {
    let mut loud_for = 0usize;
    let frame = |_| {
        let burst = if random.random_bool(0.03) { random.random_range(1..12) } else { 0 };
        loud_for = loud_for.saturating_sub(1).max(burst);
        let reach = if loud_for > 0 { 400 } else { 30 };
        [(); 3].map(|()| random.random_range(-reach..reach))
    };
    (0..len).map(frame).collect()
}

pub fn in_units(frames: &[[i16; 3]], counts_per_unit: [f64; 3]) -> Vec<[f64; 3]> {
    frames
        .iter()
        .map(|frame| [0, 1, 2].map(|at| f64::from(frame[at]) / counts_per_unit[at]))
        .collect()
}

/// A table of `rows` with the columns x, y and z, and whatever `rest` gives each row.
pub fn table(header: &str, rows: &[[f64; 3]], rest: impl Fn(usize) -> String) -> String {
    let mut text = format!("x,y,z{header}\n");
    for (at, [x, y, z]) in rows.iter().enumerate() {
        writeln!(text, "{x},{y},{z}{}", rest(at)).unwrap();
    }
    text
}

/// A lock with [`LABELS`], whose windows hold unscaled units. `keys` complete its recipe.
pub fn lock(keys: &str) -> Lock {
    let rows = in_units(&bursts(&mut feedline_tests::seeded(0), 2000), [100.0; 3]);
    let log = table(",label", &rows, |row| format!(",{}", LABELS[row / 500]));
    let recipe = format!(
        "allow = ['empty-class', 'lost-labels', 'outliers', 'rounding', 'clipping']
         input = {{ files = ['log.csv'], channels = ['x', 'y', 'z'], rate_hz = {RATE_HZ}, label = 'label' }}
         scale = {{ mean = 0, deviation = 1 }}\n{keys}"
    );
    Project::with([("log.csv", log)])
        .build(&recipe)
        .unwrap_or_else(|e| panic!("{e}\n{recipe}"))
        .lock
}
