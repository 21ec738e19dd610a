//! `build` from WAV files to log-mel windows, beside `tf.signal` and librosa.

use std::time::Instant;

use feedline::build::Build;
use feedline_tests::project::Project;
use feedline_tests::{sound, succeed, tensorflow};

const CLIPS: usize = 4000;

fn main() {
    let speech = sound::speech(1.0);
    let input = "input = { files = ['clips/*.wav'], channels = ['audio'], rate_hz = 16000 }";
    let recipe = [input, &sound::signal_key(sound::LOG_MEL), "window = { size = 49, hop = 49 }"];
    let project = Project::with([("recipe.toml", recipe.join("\n"))]);
    for clip in 0..CLIPS {
        project.write(&format!("clips/{clip:04}.wav"), sound::wav(&speech[clip * 31..][..16_000]));
    }

    // Each run has a new folder, or it would also be timed deleting the files of the run before.
    let build = |run| {
        let (out, start) = (project.path(&format!("out{run}")), Instant::now());
        let report = Build::open(project.path("recipe.toml")).unwrap().write(out);
        assert_eq!(report.unwrap().lock.train_windows(), CLIPS as u64);
        start.elapsed()
    };
    println!("{CLIPS} clips of one second, in seconds, at the best of six runs");
    println!("feedline build {:.3}", (0..6).map(build).min().unwrap().as_secs_f64());
    print!("{}", succeed(tensorflow("time_log_mel.py").arg(project.path("clips"))));
}
