//! From a recipe to the emulated Cortex-M4F's bytes to an int8 model, on two public data sets.
//!
//! Give it the folder of the spoken digits' recordings, and that of the air blower's logs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use feedline::device::{Export, Model};
use feedline::recipe::Lock;
use feedline_tests::project::Project;
use feedline_tests::{firmware, root, sound, succeed, tensorflow};

const DIGITS: &str = r#"
[input]
files = ["FOLDER/*.wav"]
path_pattern = "{digit}_{speaker}_{take}.wav"
channels = ["audio"]
rate_hz = 8000
label = "digit"

[[signal]]
step = "log_mel"
size = 240
hop = 160
bands = 32

[window]
size = 49
hop = 50
short = "pad"
"#;

/// From the start of one of those windows to the next, and one window, in samples.
const DIGIT_HOP: usize = 50 * 160;
const DIGIT_SPAN: usize = 48 * 160 + 240;

const BLOWER: &str = r#"
[input]
files = ["FOLDER/*.csv"]
header_line = 1
columns = ["ax", "ay", "az"]
channels = ["ax", "ay", "az"]
rate_hz = 200
label_from = "file_name"

[[signal]]
step = "highpass"
cutoff_hz = 2

[[signal]]
step = "bands"
size = 128
hop = 128
edges_hz = [0, 12.5, 25, 37.5, 50, 62.5, 75, 87.5, 100]

[window]
size = 1
hop = 1

[split]
by_time = { test = 0.3 }

[device]
counts_per_unit = [8192, 8192, 8192]
"#;

/// A build and its model, with the example that they have been exported into.
struct Trial {
    project: Project,
    lock: Lock,
    example: &'static str,
    examples: PathBuf,
}

impl Trial {
    fn new(recipe: &str, folder: &Path, example: &'static str) -> Self {
        let project = Project::with([("empty", "")]);
        let lock = project.build(&recipe.replace("FOLDER", folder.to_str().unwrap())).unwrap().lock;
        let mut train = Command::new(root("target/tools/venv/bin/python"));
        train.arg(root("firmware-examples/speakers/train.py"));
        succeed(train.args([project.path("out"), project.path("model.tflite")]));

        let examples = firmware::copy_checkout("whole-set").join("firmware-examples");
        let export = Export::new(&lock, &Model::open(project.path("model.tflite")).unwrap());
        export.unwrap().write(examples.join(format!("src/{example}.rs"))).unwrap();
        // The ring for a hop of a whole second needs more RAM than the smaller board has.
        let memory = fs::read_to_string(examples.join("memory.x")).unwrap();
        fs::write(examples.join("memory.x"), memory.replace("= 16K", "= 64K")).unwrap();
        Self { project, lock, example, examples }
    }

    fn on_the_m4(&self, counts: &[i16]) -> Vec<Vec<i8>> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--release", "--bin", self.example, "--target", firmware::M4, "--"]);
        cargo.current_dir(&self.examples);
        firmware::windows(&sound::play(cargo, counts))
    }

    fn report(&self, title: &str, windows: &[Vec<i8>], labels: &[String]) {
        assert_eq!(windows.len(), labels.len());
        let bytes = self.project.write("windows", bytemuck::cast_slice(&windows.concat()));
        let classes =
            succeed(tensorflow("classify.py").arg(self.project.path("model.tflite")).arg(bytes));
        let classes =
            classes.lines().map(|class| &self.lock.labels()[class.parse::<usize>().unwrap()]);
        let right = classes.zip(labels).filter(|(class, label)| class == label).count();
        let share = 100.0 * right as f64 / labels.len() as f64;
        println!("{title}: {right} of {} right, {share:.1}%", labels.len());
    }
}

fn digits(folder: &Path, by: &str, held_out: &[&str]) {
    let recipe = format!("{DIGITS}\n[split]\nby = {by:?}\ntest = {held_out:?}");
    let trial = Trial::new(&recipe, folder, "speakers");
    let mut files: Vec<_> =
        trial.project.windows("test").into_iter().map(|window| window.file).collect();
    files.dedup();
    // Each clip is padded or cut to one window, and the next starts a hop later.
    let clip = |file: &String| {
        let bytes = fs::read(file).unwrap();
        let mut samples: Vec<_> =
            bytes[44..].as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
        samples.truncate(DIGIT_SPAN);
        samples.resize(DIGIT_HOP, 0);
        samples
    };
    let play = |files: &[String]| trial.on_the_m4(&Vec::from_iter(files.iter().flat_map(clip)));
    // The board's flash holds 250 clips.
    let windows: Vec<_> = files.chunks(250).flat_map(play).collect();
    let digit = |file: &String| file.rsplit('/').next().unwrap()[..1].to_owned();
    trial.report(
        &format!("digits, {by} {held_out:?} held out"),
        &windows,
        &Vec::from_iter(files.iter().map(digit)),
    );
}

fn blower(folder: &Path) {
    let trial = Trial::new(BLOWER, folder, "vibration");
    let (mut windows, mut labels) = (Vec::new(), Vec::new());
    for test in trial.project.windows("test").chunk_by(|a, b| a.file == b.file) {
        let log = fs::read_to_string(&test[0].file).unwrap();
        let cells = log.lines().skip(1 + test[0].row as usize).flat_map(|line| line.split(','));
        let count = |cell: &str| (cell.trim().parse::<f32>().unwrap() * 8192.0).round() as i16;
        windows.extend(trial.on_the_m4(&Vec::from_iter(cells.map(count))));
        labels.extend(
            test.iter().map(|window| trial.lock.labels()[window.label.unwrap() as usize].clone()),
        );
    }
    trial.report("air blower, the last 30% held out", &windows, &labels);
}

fn main() {
    let folders = env::args().skip(1).filter(|argument| argument != "--bench");
    let folders: Vec<_> =
        folders.map(|folder| fs::canonicalize(folder).expect("an absolute path")).collect();
    let [recordings, logs] = &folders[..] else {
        panic!("give the digits' folder and the blower's")
    };
    digits(recordings, "take", &["0", "1", "2", "3", "4"]);
    digits(recordings, "speaker", &["george"]);
    blower(logs);
}
