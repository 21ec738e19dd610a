//! Labels and splits as data sets give them, by a recipe and by `init`.

use std::collections::BTreeSet;

use feedline::FindingKind;
use feedline::build::{Build, LockedLogs, Report};
use feedline_tests::project::{Project, assert_says, assert_stops, lines};
use feedline_tests::sound;
use sha2::{Digest, Sha256};

use crate::{noise, table};

/// A folder with a clip of 400 samples at each of `paths`.
fn clips<S: AsRef<str>>(paths: impl IntoIterator<Item = S>) -> Project {
    let project = Project::with([("README.md", "About these clips")]);
    for (seed, path) in (1..).zip(paths) {
        project.write(path.as_ref(), sound::wav(&sound::noise(seed, 400)));
    }
    project
}

fn recipe(input: &str, rest: &str) -> String {
    format!(
        "[input]\nfiles = ['**/*.wav']\nchannels = ['audio']\n{input}\n[window]\nsize = 400\nhop = 400\n{rest}"
    )
}

/// Each log of `split` with its class, as `file=class`.
fn labelled(project: &Project, split: &str) -> Vec<String> {
    let lock = feedline::recipe::Lock::open(project.path("out/recipe.lock")).unwrap();
    let class = |label: Option<i64>| label.map_or("", |label| &lock.labels()[label as usize]);
    let windows = project.windows(split).into_iter();
    let all: BTreeSet<_> = windows.map(|it| format!("{}={}", it.file, class(it.label))).collect();
    all.into_iter().collect()
}

#[track_caller]
fn init(project: &Project, logs: &str) -> Report {
    let init = project.feedline(&format!("init {logs}"));
    assert_eq!(init.status, 0, "{}", init.stderr);
    project.build(&init.stdout).unwrap_or_else(|error| panic!("{}\n{error}", init.stdout))
}

#[track_caller]
fn assert_init_stops(project: &Project, logs: &str, parts: &[&str]) {
    let init = project.feedline(&format!("init {logs}"));
    assert_eq!((init.status, &*init.stdout), (1, ""));
    assert_says(init.stderr, parts);
}

#[test]
fn a_map_gives_exact_names_first_and_then_the_longest_pattern() {
    let project = clips(["yes.wav", "F01.wav", "F02.wav", "F1x.wav", "07.wav", "cat.wav"]);
    let mapped = |map: &str| {
        project.build(&recipe(&format!("label_from = 'file_name'\nlabel_map = {{ {map} }}"), ""))
    };
    let report = mapped(
        "yes = 'yes', F02 = 'trip', 'F*' = 'fall', 'F*x' = 1, 7 = 'seven', '*' = 'other', no = 'no'",
    );
    assert_says(lines(&report.unwrap().warnings), &["no row has the label `no`"]);
    let expected = [
        "07.wav=seven",
        "F01.wav=fall",
        "F02.wav=trip",
        "F1x.wav=1",
        "cat.wav=other",
        "yes.wav=yes",
    ];
    assert_eq!(labelled(&project, "train"), expected);
    assert_says(
        mapped("Yes = 'yes', '*' = 'other'").unwrap_err(),
        &["yes.wav", "looks like `Yes`"],
    );
    assert_says(mapped("'F*' = 'a', '*x' = 'b'").unwrap_err(), &["`F1x` fits both"]);
}

#[test]
fn labels_lists_the_classes_of_a_map() {
    let rows = noise(1, 6).into_iter().zip(["a1", "a2", "b", "b", "c", "c"]);
    let project =
        Project::with([("log.csv", table("x,y,k", rows.map(|(xy, k)| format!("{xy},{k}"))))]);
    let keys = "label = 'k'\nlabel_map = { 'a?' = 'a' }\nlabels = ['a', 'b']\nbad_rows = 'skip'";
    let report = project.build(&crate::recipe(keys)).unwrap();
    assert_eq!((report.lock.train_windows(), report.rows_skipped), (2, 2));
}

const METADATA: &str = "[annotations]\nfiles = ['meta/all.csv']\nfile = 'clip'\nlabel = 'class'\n";

#[test]
fn a_table_gives_each_clip_its_class_and_its_fold() {
    let project = clips(["audio/a/1.wav", "audio/b/1.wav", "audio/b/2.wav", "audio/b/3.wav"]);
    let rows = "clip,fold,class\n..\\audio\\a\\1.wav,1,dog\nb/1.wav,1,rain\n2,2,dog\n002.wav,1,cow\ngone.wav,1,cat\n";
    project.write("meta/all.csv", rows);
    let recipe = recipe("", &format!("{METADATA}[split]\nby = 'fold'\ntest = [2]"));
    assert_stops(project.build(&recipe), FindingKind::MissingLabels, &["3.wav", "no row"]);

    project.write("meta/all.csv", format!("{rows}3.wav,2,rain\n"));
    let report = project.build(&recipe).unwrap();
    assert_says(lines(&report.warnings), &["all.csv: line 6", "`gone.wav`", "such rows: 1"]);
    assert_eq!(labelled(&project, "train"), ["audio/a/1.wav=dog", "audio/b/1.wav=rain"]);
    assert_eq!(labelled(&project, "test"), ["audio/b/2.wav=dog", "audio/b/3.wav=rain"]);
    let logs = LockedLogs::open(&report.lock, project.path(""), drop).unwrap();
    assert_eq!(logs.groups("test", "fold").unwrap(), ["2", "2"]);
    assert_eq!(logs.groups("test", "class").unwrap(), ["dog", "rain"]);
    let folds = Build::open(project.path("recipe.toml"))
        .unwrap()
        .write_folds("fold", project.path("folds"));
    assert_eq!(folds.unwrap().len(), 2);

    for (row, says) in
        [("3.wav,2,Rain", "look like one"), ("3.wav,2,rain\n3,2,dog", "says otherwise")]
    {
        project.write("meta/all.csv", format!("{rows}{row}\n"));
        assert_says(project.build(&recipe).unwrap_err(), &["all.csv: line", says]);
    }
}

#[test]
fn audacitys_track_is_read_as_it_is_exported() {
    let project = clips(["rec.wav"]);
    let track = "0,000000\t0,010000\tdog\u{a0}bark\n\\\t100,0\t2000,0\n0,012000\t0,012000\t\n0,015000\t0,025000\train\n";
    project.write("rec.txt", track);
    let keys = "[annotations]\nfiles = ['rec.txt']\nstart = 'a'\nend = 'b'\nlabel = 'c'\n";
    let build =
        |more: &str| project.build(&recipe("", &format!("{keys}{more}")).replace("400", "80"));
    assert_says(build("").unwrap_err(), &["rec.txt", "`columns = [...]` under [annotations]"]);
    let columns = "columns = ['a', 'b', 'c']\n";
    assert_says(build(columns).unwrap_err(), &["rec.txt: line 1, column 2", "`time_unit`"]);
    let report = build(&format!("{columns}time_unit = 's'")).unwrap();
    assert_says(lines(&report.warnings), &["rec.txt: line 3", "point labels: 1"]);
    let windows: Vec<_> =
        project.windows("train").iter().map(|it| (it.row, it.label.unwrap())).collect();
    assert_eq!(windows, [(0, 0), (80, 0), (240, 1), (320, 1)]);
    assert_eq!(report.lock.labels(), ["dog bark", "rain"]);
}

#[test]
fn rows_may_count_from_one_and_sensors_with_no_clock_join_by_row() {
    let log = |seed, rows| table("", noise(seed, rows)).trim_start().replace(',', " ");
    let project = Project::with([
        ("acc_exp01.txt", log(1, 8)),
        ("gyro_exp01.txt", log(2, 8)),
        ("labels.txt", "1 5 2 4\n1 6 5 6\n".to_owned()),
    ]);
    let recipe = "[input]\nfiles = ['acc_*']\npath_pattern = '*_exp{exp}.txt'\ncolumns = ['x', 'y']\nchannels = ['x', 'g']
        join = [{ files = ['gyro_*'], channels = { g = 'y' } }]
        [annotations]\nfiles = ['labels.txt']\ncolumns = ['exp', 'kind', 'from', 'to']
        start = 'from'\nend = 'to'\nlabel = 'kind'\nfirst_row = 1\nincludes_end = true
        [window]\nsize = 1\nhop = 1";
    project.build(recipe).unwrap();
    let windows: Vec<_> =
        project.windows("train").iter().map(|it| (it.row, it.label.unwrap())).collect();
    assert_eq!(windows, [(1, 0), (2, 0), (3, 0), (4, 1), (5, 1)]);
    let found =
        crate::unscaled(&project, "train").into_iter().map(|frame| frame[1].round().to_string());
    assert!(found.eq(noise(2, 8)[1..6].iter().map(|row| row.split_once(',').unwrap().1)));

    project.write("gyro_exp01.txt", log(2, 7));
    assert_stops(project.build(recipe), FindingKind::Overlap, &["7 rows", "row by row"]);
}

#[test]
fn lists_hold_out_files_from_their_own_folder() {
    let project = clips(["set/go/a.wav", "set/go/b.wav", "set/go/c.wav", "set/up/a.wav"]);
    project.write("set/test.txt", "\u{feff}go/a.wav\r\n\r\nleft/a.wav\r\n");
    project.write("set/val.txt", ".\\go\\b.wav");
    let recipe = recipe("", "[split]\ntest_list = 'set/test.txt'\nvalidation_list = 'set/val.txt'");
    assert_says(
        lines(&project.build(&recipe).unwrap().warnings),
        &["test.txt: line 3", "such lines: 1"],
    );
    assert_eq!(labelled(&project, "test"), ["set/go/a.wav="]);
    assert_eq!(labelled(&project, "validation"), ["set/go/b.wav="]);

    for (list, kind) in
        [("set/go/b.wav", FindingKind::HeldOutValue), ("go/b.wav\nGo/c", FindingKind::LookAlike)]
    {
        project.write("set/val.txt", list);
        assert_stops(project.build(&recipe), kind, &["val.txt: line"]);
    }
    project.write("set/val.txt", "go/a.wav");
    assert_says(project.build(&recipe).unwrap_err(), &["both validation and test"]);
}

#[test]
fn shares_go_by_each_speakers_own_hash() {
    let name = |speaker: u32| {
        if speaker < 30 { format!("s{speaker}_nohash.wav") } else { format!("s{speaker}.wav") }
    };
    let project = clips((0..40).map(name));
    let keys = "path_pattern = ['{speaker}_nohash.wav', '{speaker}.wav']";
    project
        .build(&recipe(
            keys,
            "[split]\nby = 'speaker'\nshares = { validation = 0.25, test = 0.25 }",
        ))
        .unwrap();
    for (split, first_bytes) in [("test", 0..=63), ("train", 64..=191), ("validation", 192..=255)] {
        let speakers =
            (0..40).filter(|it| first_bytes.contains(&Sha256::digest(format!("s{it}"))[0]));
        let expected: BTreeSet<_> = speakers.map(|speaker| name(speaker) + "=").collect();
        assert_eq!(labelled(&project, split), Vec::from_iter(expected));
    }
}

#[test]
fn the_same_dither_in_two_clips_is_no_leak() {
    let dither = sound::noise(9, 400).into_iter().map(|count| count % 4);
    let clip = |seed| {
        sound::wav(&Vec::from_iter(sound::noise(seed, 400).into_iter().chain(dither.clone())))
    };
    let project = Project::with([("a.wav", clip(1)), ("b.wav", clip(2))]);
    let recipe = recipe("", "[split]\ntest_files = ['b.wav']");
    project.build(&recipe).unwrap();
    project.write("b.wav", clip(1));
    assert_stops(project.build(&recipe), FindingKind::Leak, &["b.wav"]);
}

#[test]
fn init_passes_over_what_only_looks_like_a_log_or_a_sensor() {
    let project =
        Project::with([("subjects_info.csv", "code,age\n1,30\n2,41\n"), ("plot.py", "x = 1\n")]);
    project.write("a.npy", b"\x93NUMPY\x01");
    project.write("a.gif", b"GIF89a\0\x01\x02");
    assert_init_stops(&project, ".", &["a.npy", "numpy.load"]);
    for (seed, name) in (1..).zip(["48acc353", "9eda1", "77f0", "c0de", "1234"]) {
        project.write(&format!("{name}.csv"), log("x,y", seed, |_| String::new()));
    }
    assert_eq!(init(&project, ".").recordings, 5);
}

#[test]
fn init_keeps_a_folders_classes_and_splits() {
    let expected =
        |project: &Project, split, all: [&str; 2]| assert_eq!(labelled(project, split), all);
    let words =
        |part: &str| ["go/1", "go/2", "up/1", "up/2"].map(|clip| format!("{part}{clip}.wav"));

    let project = clips(
        words("data/train/")
            .into_iter()
            .chain(["data/test/go/1.wav".into(), "data/val/up/1.wav".into()]),
    );
    assert_eq!(init(&project, "data").lock.train_windows(), 4);
    assert_eq!(labelled(&project, "test"), ["data/test/go/1.wav=go"]);
    assert_eq!(labelled(&project, "validation"), ["data/val/up/1.wav=up"]);

    let project = clips(words(""));
    project.write("testing_list.txt", "go/2.wav\nup/1.wav\n");
    for logs in [".", "*/*.wav"] {
        init(&project, logs);
        expected(&project, "test", ["go/2.wav=go", "up/1.wav=up"]);
    }

    let project = clips(["audio/a.wav", "audio/b.wav", "audio/c.wav", "audio/d.wav"]);
    project.write(
        "meta/all.csv",
        "name,target,category,split\na,0,dog,train\nb,1,cat,train\nc,0,dog,test\nd,1,cat,test\n",
    );
    init(&project, ".");
    expected(&project, "test", ["audio/c.wav=dog", "audio/d.wav=cat"]);

    // The second was given another label after it was named.
    let project =
        clips(["training/a.1.wav", "training/a.2.wav", "testing/a.3.wav", "testing/b.4.wav"]);
    let entry = |(path, label)| {
        format!(r#"{{"path":"{path}.wav","label":{{"type":"label","label":"{label}"}}}}"#)
    };
    let entries =
        [("training/a.1", "a"), ("training/a.2", "b"), ("testing/a.3", "a"), ("testing/b.4", "b")]
            .map(entry);
    project.write("info.labels", format!(r#"{{"version":1,"files":[{}]}}"#, entries.join(",")));
    init(&project, ".");
    expected(&project, "train", ["training/a.1.wav=a", "training/a.2.wav=b"]);
    expected(&project, "test", ["testing/a.3.wav=a", "testing/b.4.wav=b"]);
}

#[test]
fn init_takes_no_subject_for_a_class_and_no_take_for_a_split() {
    for paths in [
        ["s1/1", "s1/2", "s2/1", "s2/2"],
        ["ann/go", "ann/up", "bo/go", "bo/up"],
        ["test1", "test2", "trial1", "trial2"],
    ] {
        let lock = init(&clips(paths.map(|path| format!("{path}.wav"))), ".").lock;
        assert_eq!((lock.labels().len(), lock.train_windows()), (0, 4), "{paths:?}");
    }
}

/// A log of 80 rows, each with two readings after what `start` gives.
fn log(header: &str, seed: u64, start: impl Fn(usize) -> String) -> String {
    table(header, noise(seed, 80).iter().enumerate().map(|(row, xy)| format!("{}{xy}", start(row))))
}

#[test]
fn init_reads_what_columns_and_preambles_state() {
    let recipe_for = |text: String| {
        let project = Project::with([("log.csv", text)]);
        (init(&project, "log.csv").lock, project.read("recipe.toml"))
    };
    let parts = |row: usize| format!("{},{},", row / 20, ["train", "test"][row / 20 % 2]);
    assert_says(
        recipe_for(log("subject,split,x,y", 1, parts)).1,
        &["by = \"split\"\ntest = [\"test\"]", "[\"x\", \"y\"]"],
    );
    let counted = log("samplingrate,128.0\ntimestamp,x,y", 1, |row| format!("{row},"));
    assert_eq!(recipe_for(counted).0.rate_hz(), Some(128.0));
    let tagged = log(";Headers, time,x,y", 1, |row| format!("{},", 20 * row));
    assert_says(recipe_for(tagged).1, &["channels = [\"x\", \"y\"]", "time = \"time\""]);
    let turning =
        log("DeviceOrientation,x,y", 1, |row| ["faceUp,", "portrait,"][row / 40].to_owned());
    let (lock, _) = recipe_for(turning);
    assert_eq!((lock.test_windows(), lock.labels().len()), (0, 0));
    let in_blocks = (0..90)
        .map(|row| format!("{},{},{}", 20 * (row % 45), ["HR", "RR"][row / 45], row * row % 13));
    assert_says(
        recipe_for(table("time_ms,metric,value", in_blocks)).1,
        &["where = { \"metric\" = \"HR\" }"],
    );
    let in_turns =
        log("time_ms,of,x,y", 1, |row| format!("{},{},", row / 2 * 20, ["A", "G"][row % 2]));
    assert_says(recipe_for(in_turns).1, &["where = { \"of\" = \"A\" }"]);
    let states = log("", 1, |row| {
        format!("{},{},", ["go", "up"][row / 10 % 2], ["flat", "upright"][row / 30 % 2])
    });
    assert_eq!(recipe_for(states).0.test_windows(), 0);
    let warming = log("temperature,x,y", 1, |row| format!("{},", 20.0 + row as f64 / 8.0));
    assert_eq!(recipe_for(warming).0.window_shape()[1], 3);
    let counts =
        log("activity,x,y", 1, |row| format!("{},", if row % 16 == 3 { 90 + 7 * row } else { 0 }));
    assert_eq!(recipe_for(counts).0.window_shape()[1], 3);
    let (lock, _) =
        recipe_for(log("z,x,y", 1, |row| ["(0.5),", "0.25,", "(2),", "0.25,"][row % 4].to_owned()));
    assert_eq!(lock.channels(None)[0].scale().mean(), -0.5);
}

#[test]
fn init_stops_where_two_readings_give_different_data() {
    let shifted = Project::with([("log.csv", log("a,b,c", 1, |_| String::new()))]);
    assert_init_stops(&shifted, "log.csv", &["line 1", "`a`, `b`, or `b`, `c`"]);

    let spaced = log("time,acc x,acc y", 1, |row| format!("{},", 20 * row)).replace(',', " ");
    assert_init_stops(
        &Project::with([("log.txt", spaced)]),
        "log.txt",
        &["5 names and the rows 3 cells"],
    );

    let plain = |seed| log("x,y", seed, |_| String::new());
    assert_init_stops(
        &Project::with([("gyro.csv", plain(1)), ("wrist.csv", plain(2))]),
        ".",
        &["or two sensors"],
    );
    let uneven =
        Project::with([("imu_acc.csv", plain(1)), ("imu_gyro.csv", table("x,y", noise(2, 40)))]);
    assert_init_stops(&uneven, ".", &["several sensors, `acc`, `gyro`", "row by row"]);

    let signed = log("z,x,y", 1, |row| ["0.5,", "0.25-,", "1.5,"][row % 3].to_owned());
    assert_init_stops(
        &Project::with([("log.csv", signed)]),
        "log.csv",
        &["27 cells of `z`", "`0.25-`"],
    );

    let decay = |take: u32| {
        Vec::from_iter((0..128).map(|at| (9000 / (at + 9) + (take + at / 32) % 2).to_string()))
            .join(",")
    };
    let wide = Project::with([("log.csv", table("", (0..30).map(decay)))]);
    assert_init_stops(&wide, "log.csv", &["128 channels", "`frames_per_row = 128`"]);

    let at = |hz: u32| log(&format!("Sample rate: {hz} Hz\nx,y"), hz.into(), |_| String::new());
    let rates = Project::with([("a.csv", at(64)), ("b.csv", at(32))]);
    assert_init_stops(&rates, "a.csv b.csv", &["b.csv", "32 Hz", "64 Hz"]);

    let at = |level: usize| {
        log("time_ms,z,x,y", level as u64, |row| {
            format!("{},{},", 9_000_000 + 20 * row, level + row * row % 7)
        })
    };
    let places = Project::with([("wrist.csv", at(0)), ("ankle.csv", at(50))]);
    assert_init_stops(&places, ".", &["two recordings of one sensor, or two sensors"]);
}

#[test]
fn init_tells_two_sensors_from_two_takes_though_their_clocks_start_at_0() {
    // Each is a log's mean reading and its label. The readings vary by 1 about that mean.
    let project = |names: [&'static str; 2], logs: [([f64; 3], &str); 2], has_clock: bool| {
        let log = |seed: usize| {
            let (means, label) = logs[seed];
            table(
                if has_clock { "time_ms,x,y,z,label" } else { "k,x,y,z,label" },
                (0..80).map(|row| {
                    let wave = |axis: usize| ((row * (2 + axis + 3 * seed)) as f64 / 9.0).sin();
                    let [x, y, z] = [0, 1, 2].map(|axis| means[axis] + wave(axis));
                    let label = if label.is_empty() { ["go", "up"][row / 40] } else { label };
                    format!("{},{x:.3},{y:.3},{z:.3},{label}", 20 * row * usize::from(has_clock))
                }),
            )
        };
        Project::with([(names[0], log(0)), (names[1], log(1))])
    };
    let (flat, upright, still) = ([0.0, 0.0, 9.8], [9.8, 0.0, 0.0], [0.0; 3]);
    for (names, has_clock) in [(["a.csv", "b.csv"], true), (["s1.csv", "s2.csv"], false)] {
        for label in ["", "go"] {
            let two_sensors = project(names, [(still, label), (flat, label)], has_clock);
            assert_init_stops(&two_sensors, ".", &[names[0], names[1], "or two sensors"]);
        }
        for takes in [[(flat, ""), (upright, "")], [(still, ""); 2], [(flat, "go"), (still, "up")]]
        {
            assert_eq!(init(&project(names, takes, has_clock), ".").recordings, 2);
        }
    }
}

#[test]
fn init_joins_every_output_of_a_phones_sensors() {
    let project = Project::with([("calm/Metadata.csv", "version,device\n3,Pixel\n")]);
    let sensors = ["Accelerometer", "AccelerometerUncalibrated", "Gyroscope"];
    let paths =
        ["calm", "rough"].into_iter().flat_map(|take| sensors.map(|it| format!("{take}/{it}.csv")));
    for (seed, path) in (1..).zip(paths) {
        project.write(&path, log("time_ms,x,y", seed, |row| format!("{},", 20 * row)));
    }
    let report = init(&project, ".");
    assert_eq!((report.lock.window_shape()[1], report.recordings), (6, 2));
}
