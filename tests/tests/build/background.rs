//! Background noise, gain in decibels, and which windows of a class are copied and kept.

use std::collections::BTreeSet;

use feedline::FindingKind;
use feedline::build::{Build, LockedLogs};
use feedline::device::{Inputs, Model};
use feedline::recipe::Lock;
use feedline_tests::project::{Project, Window, assert_says, assert_stops};
use feedline_tests::seeded;
use rand::RngExt;

use crate::sound::{PCM, whole};
use crate::table;

/// Frames of two channels, which repeat nothing of another seed's.
fn readings(seed: u64, rows: usize) -> Vec<f32> {
    let mut rng = seeded(seed);
    (0..2 * rows).map(|_| rng.random_range(-99..99i8).into()).collect()
}

fn log(readings: &[f32]) -> String {
    table("x,y", readings.chunks(2).map(|frame| format!("{},{}", frame[0], frame[1])))
}

/// For `logs/*`, unscaled, with a window of 40 rows from the start of each.
fn recipe(input: &str, rest: &str) -> String {
    format!(
        "scale = {{ mean = 0, deviation = 1 }}
         window = {{ size = 40, hop = 9999, short = 'pad' }}
         {rest}
         [input]\nfiles = ['logs/*']\nchannels = ['x', 'y']\nrate_hz = 10\n{input}"
    )
}

fn mixing(files: &str) -> String {
    format!("augment = {{ copies = 30, background = {{ files = [{files}], snr_db = [6, 6] }} }}")
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

fn level_db(readings: &[f32]) -> f64 {
    10.0 * (dot(readings, readings) / readings.len() as f64).log10()
}

fn difference(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// Which of `noises` is `added` a multiple of, and from which row? It tries them all.
fn source(added: &[f32], noises: &[Vec<f32>], channels: usize) -> (usize, usize) {
    let places = (0..noises.len())
        .flat_map(|file| (0..noises[file].len() / channels).map(move |row| (file, row)));
    let fits = |&(file, row): &(usize, usize)| {
        let looped = noises[file].iter().cycle().skip(row * channels);
        let piece: Vec<_> = looped.take(added.len()).copied().collect();
        dot(added, &piece) > 0.99999 * (dot(added, added) * dot(&piece, &piece)).sqrt()
    };
    let found: Vec<_> = places.filter(fits).collect();
    assert_eq!(found.len(), 1, "{found:?}");
    found[0]
}

/// What each train copy has that its real window has not.
fn added(windows: &[Window]) -> Vec<Vec<f32>> {
    let real = |copy: &Window| windows.iter().find(|real| real.file == copy.file).unwrap();
    let copies = windows.iter().filter(|window| window.is_copy);
    copies.map(|copy| difference(&copy.x, &real(copy).x)).collect()
}

#[test]
fn a_copy_gains_a_piece_of_noise_at_the_ratio_and_is_otherwise_the_same() {
    // One file is looped, and one has places where it is silent throughout a copy.
    let noises = [readings(1, 50), readings(2, 7), [readings(3, 45), vec![0.0; 400]].concat()];
    let project = Project::with([("logs/a.csv", log(&readings(4, 40)))]);
    project.write("logs/short.csv", log(&readings(5, 30)));
    for (number, noise) in noises.iter().enumerate() {
        project.write(&format!("noise/{number}.csv"), log(noise));
    }
    let build = |keys: &str| {
        let augment = format!("augment = {{ copies = 100, gain_db = [-30, 5]{keys} }}");
        (project.build(&recipe("", &augment)).unwrap().lock.contract(), project.windows("train"))
    };
    let background = ", background = { files = ['noise/*'], snr_db = [-5, 25], share = 0.8 }";
    let ((contract, plain), (same_contract, mixed)) = (build(""), build(background));
    assert_eq!((contract, &plain[..2], mixed.len()), (same_contract, &mixed[..2], 202));

    let (mut ratios, mut sources) = (Vec::new(), BTreeSet::new());
    for (plain, mixed) in plain.iter().zip(&mixed).filter(|(plain, mixed)| plain != mixed) {
        let added = difference(&mixed.x, &plain.x);
        // Padding gets noise too, but is no part of the clip's level.
        let own = if plain.file == "logs/a.csv" { 80 } else { 60 };
        ratios.push(level_db(&plain.x[..own]) - level_db(&added));
        sources.insert(source(&added, &noises, 2));
    }
    assert!((140..180).contains(&ratios.len()), "{}", ratios.len());
    assert_even(&ratios, -5.0, 25.0);
    let rows = |file| Vec::from_iter(sources.iter().filter(|of| of.0 == file).map(|of| of.1));
    assert_eq!((rows(0), rows(1)), (Vec::from_iter(0..=10), Vec::from_iter(0..7)));
    assert!(!rows(2).is_empty());
}

/// Panics unless `values` lie from `low` to `high`, with about a third of them in each third.
#[track_caller]
fn assert_even(values: &[f64], low: f64, high: f64) {
    let mut thirds = [0; 3];
    for value in values {
        assert!((low - 1e-3..high + 1e-3).contains(value), "{value}");
        thirds[((value - low) / (high - low) * 2.999) as usize] += 1;
    }
    assert!(thirds.iter().all(|&count| 5 * count > values.len()), "{thirds:?}");
}

#[test]
fn gain_in_decibels_scales_the_copies_that_the_seed_gives_without_it() {
    let project = Project::with([("logs/a.csv", log(&readings(1, 40)))]);
    let copies = |keys: &str| {
        let augment = format!("augment = {{ copies = 100, gain = 0.5, shift_s = 1{keys} }}");
        project.build(&recipe("", &augment)).unwrap();
        project.windows("train").split_off(1)
    };
    let gain_db = |(plain, scaled): (Window, Window)| {
        let gain = dot(&scaled.x, &plain.x) / dot(&plain.x, &plain.x);
        assert!(plain.x.iter().zip(&scaled.x).all(|(a, b)| (a * gain as f32 - b).abs() < 1e-3));
        20.0 * gain.log10()
    };
    let pairs = copies("").into_iter().zip(copies(", gain_db = [-30, 5]"));
    assert_even(&Vec::from_iter(pairs.map(gain_db)), -30.0, 5.0);
}

#[test]
fn the_ratio_is_over_a_whole_long_recording_but_not_its_held_out_end() {
    // The noise outlasts a block of the mixer, and the recording outlasts the noise.
    let loud_end = readings(1, 10_000).into_iter().map(|reading| 9.0 * reading);
    let (real, noise) = (readings(2, 40_000), readings(3, 35_000));
    let whole: Vec<_> = real.iter().copied().chain(loud_end).collect();
    let project = Project::with([("logs/a.csv", log(&whole)), ("noise.csv", log(&noise))]);
    let rest = mixing("'noise.csv'").replace("30", "1") + "\nsplit.by_time.test = 0.2";
    project.build(&recipe("", &rest).replace("9999", "40")).unwrap();
    let windows = project.windows("train");
    let copy: Vec<_> = windows.iter().filter(|it| it.is_copy).flat_map(|it| it.x.clone()).collect();
    let added = difference(&copy, &real);
    assert!((level_db(&real) - level_db(&added) - 6.0).abs() < 0.02);
    assert!(difference(&added[70_000..], &added).iter().all(|change| change.abs() < 1e-3));
}

#[test]
fn noise_of_another_rate_or_in_stereo_is_read_as_a_log_would_be() {
    let wav = |seed, channels, rate, len| {
        let samples = readings(seed, len).into_iter().map(|reading| 100 * reading as i16);
        whole(PCM, channels, 16, rate, &Vec::from_iter(samples.flat_map(i16::to_le_bytes)))
    };
    let files = [("logs/a.wav", wav(1, 1, 8000, 20)), ("noise.wav", wav(2, 2, 16_000, 400))];
    let project = Project::with(files);
    let of_sound = |input: &str, rest: &str| {
        recipe(input, rest).replace("'x', 'y'", "'audio'").replace("hz = 10", "hz = 8000")
    };
    let error = project.build(&of_sound("", &mixing("'noise.wav'"))).unwrap_err();
    assert_says(error, &["noise.wav", "16000 Hz", "resample"]);

    let as_log = of_sound("resample = 'linear'", "").replace("logs/*", "noise.wav");
    project.build(&as_log.replace("size = 40", "size = 200")).unwrap();
    let noise = [project.windows("train").remove(0).x];
    project.build(&of_sound("resample = 'linear'", &mixing("'noise.wav'"))).unwrap();
    let places = added(&project.windows("train")).into_iter().map(|it| source(&it, &noise, 1));
    assert!(BTreeSet::from_iter(places).len() > 20);
}

#[test]
fn noise_that_is_held_out_reaches_no_copy() {
    let names = ["logs/ann-1.csv", "logs/bo-1.csv", "noise/ann-2.csv", "noise/bo-2.csv"];
    let noises = [1, 2, 3, 4].map(|seed| readings(seed, 40));
    let project = Project::with(names.into_iter().zip(noises.iter().map(|it| log(it))));
    project.write("list.txt", "logs/bo-1.csv\nnoise/ann-2.csv");
    let recipe = |split: &str| {
        let rest = format!("{}\n{split}", mixing("'logs/*', 'noise/*'"));
        recipe("path_pattern = '{who}-*'", &rest)
    };
    let used = |windows: Vec<Window>| {
        let files = added(&windows).into_iter().map(|it| source(&it, &noises, 2).0);
        Vec::from_iter(BTreeSet::from_iter(files))
    };
    for (split, expected) in [
        ("", &[0, 1, 2, 3][..]),
        ("split = { by = 'who', test = ['bo'] }", &[0, 2]),
        ("split = { validation_files = ['logs/bo*', 'noise/ann*'] }", &[0, 3]),
        ("split = { test_list = 'list.txt' }", &[0, 3]),
    ] {
        project.build(&recipe(split)).unwrap();
        assert_eq!(used(project.windows("train")), expected, "{split}");
    }
    let folds = Build::open(project.write("folds.toml", recipe(""))).unwrap();
    std::fs::remove_dir_all(project.path("out")).unwrap();
    folds.write_folds("who", project.path("out")).unwrap();
    assert_eq!(used(project.windows("ann/train")), [1, 3]);

    let by_time = recipe("split.by_time.test = 0.1").replace(", 'noise/*'", "");
    assert_says(project.build(&by_time).unwrap_err(), &["every file of `background` is held out"]);
}

#[test]
fn a_copy_of_a_held_out_log_among_the_noise_is_a_leak() {
    let held_out = readings(1, 300);
    let project = Project::with([
        ("logs/a.csv", log(&readings(2, 40))),
        ("logs/held.csv", log(&held_out)),
        ("noise.csv", log(&[&readings(3, 30), &held_out[202..]].concat())),
    ]);
    let rest = mixing("'noise.csv'") + "\nsplit.test_files = ['logs/held.csv']";
    let says = "held.csv: test readings are also train readings, in noise.csv";
    assert_stops(project.build(&recipe("", &rest)), FindingKind::Leak, &[says]);
}

#[test]
fn the_lock_knows_its_noise() {
    let files = [("logs/a.csv", log(&readings(1, 40))), ("noise/a.csv", log(&readings(2, 50)))];
    let project = Project::with(files.clone());
    let recipe = recipe("", &mixing("'noise/*'"));
    project.build(&recipe).unwrap();
    let lock = Lock::open(project.path("out/recipe.lock")).unwrap();
    let open = || LockedLogs::open(&lock, project.path(""), drop);
    let inputs = open().unwrap().device_input("train", &Model::new([1, 40, 2], None), drop);
    let windows = project.windows("train").into_iter().flat_map(|window| window.x);
    assert_eq!(inputs.unwrap(), Inputs::Float(windows.collect()));

    project.write("noise/a.csv", log(&readings(3, 50)));
    assert_says(open().unwrap_err(), &["noise/a.csv", "not the background file"]);
    assert_ne!(project.build(&recipe).unwrap().lock.fingerprint(), lock.fingerprint());
    project.write("noise/a.csv", &files[1].1);
    project.write("noise/b.csv", &files[1].1);
    assert_says(open().unwrap_err(), &["from 1 background files", "match 2"]);
}

#[test]
fn thinning_and_classes_choose_among_the_windows_of_the_whole_build() {
    for seed in 0..20 {
        let (mut rng, project) = (seeded(seed), Project::with([("README", "")]));
        for (file, name) in (0..).zip(["a", "b", "c", "held"]) {
            let mut label = ["no", "yes", "up", "no"][file];
            let row = |frame: &[f32]| {
                if file > 0 && rng.random_ratio(1, 25) {
                    label = ["no", "yes", "up"][rng.random_range(0..3)];
                }
                format!("{},{},{label}", frame[0], frame[1])
            };
            let frames = readings(4 * seed + file as u64, 200);
            project.write(&format!("logs/{name}.csv"), table("x,y,k", frames.chunks(2).map(row)));
        }
        let stride = rng.random_range(1..6);
        let build = |window: &str, augment: &str| {
            let recipe = format!(
                "allow = ['lost-labels', 'empty-class']
                 input = {{ files = ['logs/*'], channels = ['x', 'y'], label = 'k', labels = ['no', 'yes', 'up'] }}
                 window = {{ size = 4, hop = 2{window} }}
                 split = {{ test_files = ['logs/held.csv'], by_time = {{ validation = 0.2 }} }}
                 augment = {{ copies = 2, gain = 0.1{augment} }}"
            );
            let lock = project.build(&recipe).unwrap().lock;
            (lock, ["train", "validation", "test"].map(|split| project.windows(split)))
        };
        let (whole, [all, held_out @ ..]) = build("", "");
        let classes = if seed % 2 == 0 { "['yes']" } else { "['no', 'up']" };
        let (lock, [train, others @ ..]) =
            build(&format!(", thin = {{ no = {stride} }}"), &format!(", classes = {classes}"));

        let is_run = |a: &Window, b: &Window| a.label == b.label && a.row + 2 == b.row;
        let thinned = all
            .chunk_by(is_run)
            .flat_map(|run| run.iter().step_by(if run[0].label == Some(0) { stride } else { 1 }));
        let expected = thinned.filter(|it| !it.is_copy || (it.label == Some(1)) == (seed % 2 == 0));
        assert_eq!(train, Vec::from_iter(expected.cloned()), "seed {seed}");
        assert_eq!((others, lock.contract()), (held_out, whole.contract()));

        let logs = LockedLogs::open(&lock, project.path(""), drop).unwrap();
        let inputs = logs.device_input("train", &Model::new([1, 4, 2], None), drop).unwrap();
        assert_eq!(inputs, Inputs::Float(train.iter().flat_map(|it| it.x.clone()).collect()));
        let files = logs.groups("train", "file").unwrap();
        assert!(files.iter().eq(train.iter().map(|window| &window.file)));
    }
}

#[test]
fn keys_that_cannot_be_followed_are_refused() {
    let files = [("logs/a.csv", log(&readings(1, 40))), ("silence.csv", log(&[0.0; 20]))];
    let project = Project::with(files);
    let base = recipe("label_from = 'file_name'", &mixing("'silence.csv'"));
    for (from, to, says) in [
        ("", "", "`background` are silent"),
        ("silence", "absent", "absent.csv"),
        ("'silence.csv'", "", "`files` of `background` is empty"),
        ("[6, 6]", "[6, 0]", "`snr_db` must be [low, high]"),
        ("[6, 6]", "[6, 6], share = 80", "`share` of `background`"),
        ("30", "1, gain_db = [nan, 0]", "`gain_db` must be"),
        ("30", "1, classes = ['b']", "`b`, which is no class"),
        ("9999", "1, thin = { b = 2 }", "the classes are `a`"),
        ("9999", "1, thin = { a = 0 }", "at least 1"),
        ("hz = 10", "hz = 10\njoin = [{ channels = { y = 'x' } }]", "cannot go with a join"),
    ] {
        assert_says(project.build(&base.replace(from, to)).unwrap_err(), &[says]);
    }
}
