//! The smartwatch recordings, read without the code under test.

use std::fs;

use feedline::device::Model;

use crate::project::Project;
use crate::{root, succeed, tensorflow};

/// What the recipe says of the sensor.
const COUNTS_PER_UNIT: [f64; 6] = [4096.0, 4096.0, 4096.0, 938.7, 938.7, 938.7];

/// One row of the recordings.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are the log's columns")]
pub struct Row {
    pub recording: u32,
    pub subject: u32,
    pub exercise: String,
    pub readings: [f64; 6],
}

impl Row {
    /// The rows of a log that is laid out like `watch.csv`.
    pub fn all(csv: &str) -> Vec<Self> {
        let row = |line: &str| {
            let cells: Vec<_> = line.split(',').collect();
            Some(Self {
                recording: cells[0].parse().ok()?,
                subject: cells[1].parse().ok()?,
                exercise: cells[2].to_owned(),
                readings: std::array::from_fn(|at| cells[3 + at].parse().expect("a number")),
            })
        };
        csv.lines().skip(1).map(|line| row(line).expect("a row")).collect()
    }

    /// What the recipe's sensor would give.
    pub fn counts(&self) -> [i16; 6] {
        std::array::from_fn(|at| (self.readings[at] * COUNTS_PER_UNIT[at]).round() as i16)
    }
}

/// The text of a file in `firmware-examples/watch`.
pub fn read(name: &str) -> String {
    fs::read_to_string(root("firmware-examples/watch").join(name)).expect("a committed file")
}

/// The counts of the held-out subject, which the firmware plays.
pub fn held_out() -> Vec<[i16; 6]> {
    Row::all(&read("watch.csv")).iter().filter(|row| row.subject == 8).map(Row::counts).collect()
}

/// A folder with the recordings, their model, and their build in `out`.
pub fn project() -> Project {
    let project = Project::with([("watch.csv", read("watch.csv"))]);
    fs::copy(root("firmware-examples/watch/model.tflite"), project.path("model.tflite"))
        .expect("the committed model");
    project.build(&read("watch.toml")).expect("the sample recipe builds");
    project
}

/// A folder with all ten subjects' recordings, and a `recipe.toml` that holds out the last three.
///
/// The first call downloads them.
pub fn whole_set() -> Project {
    let path = root("target/watch-set/watch.csv");
    if !path.exists() {
        succeed(tensorflow("fetch_watch_set.py").arg(&path));
    }
    let recipe = read("watch.toml").replace(r#"test = ["8"]"#, r#"test = ["8", "9", "10"]"#);
    let log = fs::read_to_string(path).expect("the download");
    Project::with([("watch.csv", log), ("recipe.toml", recipe)])
}

/// The committed model.
pub fn model() -> Model {
    Model::open(root("firmware-examples/watch/model.tflite")).expect("the committed model")
}
