//! `init`'s recipe, unedited, reads each form of log rightly.

use feedline_tests::project::{Project, Run, assert_says};
use serde_json::json;

const ROWS: usize = 48;

/// Three axes that neither rise nor repeat, to two decimals.
fn frame(row: usize) -> [f64; 3] {
    let wave = |speed: f64, level: f64| ((row as f64 * speed).sin() * 40.0 + level).round() / 100.0;
    [wave(0.7, 10.0), wave(0.45, -60.0), wave(1.1, 100.0)]
}

fn axes(row: usize, between: &str) -> String {
    frame(row).map(|value| format!("{value:.2}")).join(between)
}

fn lines(header: &str, line: impl Fn(usize) -> String) -> String {
    header.to_owned() + &(0..ROWS).map(|row| line(row) + "\n").collect::<String>()
}

/// The seconds and milliseconds of a row at 25 Hz.
fn clock(row: usize) -> (usize, usize) {
    (row * 40 / 1000, row * 40 % 1000)
}

struct Built {
    project: Project,
    recipe: String,
    build: Run,
}

#[track_caller]
fn init_and_build(project: Project, logs: &str) -> Built {
    let init = project.feedline(&format!("init {logs}"));
    assert_eq!(init.status, 0, "{}", init.stderr);
    project.write("recipe.toml", &init.stdout);
    let build = project.feedline("build recipe.toml -o out");
    assert_eq!(build.status, 0, "{}\n{}", init.stdout, build.stderr);
    Built { project, recipe: init.stdout, build }
}

/// Checks that the first window holds the three axes, and that recipe and report say `parts`.
#[track_caller]
fn assert_reads(log: impl AsRef<[u8]>, parts: &[&str]) -> Built {
    let built = init_and_build(Project::with([("log.txt", log)]), "log.txt");
    let all = format!("{}\n{}\n{}", built.recipe, built.build.stdout, built.build.stderr);
    let lock = feedline::recipe::Lock::open(built.project.path("out/recipe.lock")).unwrap();
    let channels = lock.channels(None);
    assert_eq!(channels.len(), 3, "{all}");
    for (row, scaled) in built.project.windows("train")[0].x.chunks(3).enumerate() {
        for ((scaled, channel), expected) in scaled.iter().zip(&channels).zip(frame(row)) {
            let found = scaled * channel.scale().deviation() + channel.scale().mean();
            assert!((f64::from(found) - expected).abs() < 1e-4, "row {row}: {found} in\n{all}");
        }
    }
    assert_says(all, parts);
    built
}

const TIMED: [&str; 4] = ["rate_hz = 25\n", "48 read", "gaps: 0", "25.00 Hz measured"];

#[test]
fn what_a_serial_terminal_saves() {
    let stamp = |row| format!("09:15:{:02}.{:03}", clock(row).0, clock(row).1);
    let named = |row, form: &str| {
        let [x, y, z] = frame(row);
        form.replace("<x>", &x.to_string())
            .replace("<y>", &y.to_string())
            .replace("<z>", &z.to_string())
    };
    assert_reads(lines("", |row| format!("{} -> {}", stamp(row), axes(row, ","))), &TIMED);
    assert_reads(lines("", |row| format!("{} > {}", stamp(row), axes(row, "\t"))), &TIMED);
    assert_reads(
        lines("", |row| format!("[2024-03-05 {}] {}", stamp(row), axes(row, " "))),
        &TIMED,
    );
    assert_reads(lines("", |row| format!("{} {}", stamp(row), axes(row, ", "))), &TIMED);
    let header = "09:14:59.000 -> IMU ready\n09:14:59.100 -> aX,aY,aZ\n";
    let with_header = lines(header, |row| format!("{} -> {}", stamp(row), axes(row, ",")));
    assert_reads(with_header, &[r#"channels = ["aX", "aY", "aZ"]"#, "25.00 Hz measured"]);
    let pairs =
        lines("", |row| format!("{} -> {}", stamp(row), named(row, "ax:<x>,ay:<y>,az:<z>")));
    assert_reads(pairs, &[r#"channels = ["ax", "ay", "az"]"#, "25.00 Hz measured"]);

    for (form, channels) in [
        ("ax:<x> ay:<y> az:<z>", r#"["ax", "ay", "az"]"#),
        ("x = <x>, y = <y>, z = <z>", r#"["x", "y", "z"]"#),
        ("Accel X: <x> m/s^2\tY: <y> m/s^2 Z: <z> m/s^2", r#"["Accel X", "Y", "Z"]"#),
        ("{'x': <x>, 'y': <y>, 'z': <z>}", r#"["x", "y", "z"]"#),
        ("acc: (<x>, <y>, <z>)", r#"["acc", "acc 2", "acc 3"]"#),
        ("(<x>, <y>, <z>)", r#"["column1", "column2", "column3"]"#),
        ("[<x> <y> <z>]", r#"["column1", "column2", "column3"]"#),
    ] {
        assert_reads(lines("Sample rate: 25\n", |row| named(row, form)), &[channels, "48 read"]);
    }
}

#[test]
fn times_in_any_form() {
    type Spell = fn(usize, usize) -> String;
    let forms: [(Spell, &str); 10] = [
        (
            |s, ms| format!("{:.11}", 45_356.5 + (s * 1000 + ms) as f64 / 86_400_000.0),
            "time_unit = \"days\"",
        ),
        (|s, ms| format!("9:05:{s:02}.{ms:03}"), "%H:%M:%S%.f"),
        (|s, ms| format!("12:00:{s:02}:{ms}"), "%H:%M:%S:%3f"),
        (|s, ms| format!("05:{s:02}.{ms:03}"), "%M:%S%.f"),
        (|s, ms| format!("25/03/2024 12:00:{s:02}.{ms:03}"), "%d/%m/%Y %H"),
        (|s, ms| format!("3/25/2024 1:00:{s:02}.{ms:03} PM"), "%m/%d/%Y %I"),
        (|s, ms| format!("25.03.2024 12:00:{s:02}.{ms:03} +0100"), "%z"),
        (|s, ms| format!("2024/03/25 12:00:{s:02}.{ms:03} CET"), " CET"),
        (|s, ms| format!("17000000{s:02}.{ms:03}"), "time_unit = \"s\""),
        (|s, ms| format!("17000000{s:02}{ms:03}000"), "time_unit = \"us\""),
    ];
    for (spell, says) in forms {
        let log = lines("when,x,y,z\n", |row| {
            format!("{},{}", spell(clock(row).0, clock(row).1), axes(row, ","))
        });
        assert_says(assert_reads(log, &TIMED).recipe, &[says]);
    }
    let two = lines("Date,Time,x,y,z\n", |row| {
        format!("03/05/2024,12:00:{:02}.{:03},{}", clock(row).0, clock(row).1, axes(row, ","))
    });
    let recipe = assert_reads(two, &TIMED).recipe;
    assert_says(&recipe, &[r#"time = ["Date", "Time"]"#]);
    assert!(!recipe.contains("either way round") && !recipe.contains("\nlabel"));
}

#[test]
fn day_and_month_are_doubted_only_where_the_date_changes() {
    let log = lines("when,x,y,z\n", |row| {
        let (date, time) = if row < 24 { ("03/05", 86_376 + row) } else { ("03/06", row - 24) };
        format!(
            "{date}/2024 {}:{:02}:{:02},{}",
            time / 3600,
            time / 60 % 60,
            time % 60,
            axes(row, ",")
        )
    });
    assert_reads(log, &["either way round", "time_format = \"%m/%d/%Y", "gaps: 0"]);
}

#[test]
fn clocks_and_counters_are_never_channels() {
    // Neither has a name that gives it away.
    let log = lines("a,b,x,y,z\n", |row| {
        format!("{},{},{}", 81_000_000_000_000 + row * 40_000_000, row % 16, axes(row, ","))
    });
    assert_reads(log, &["time = \"a\"", "time_unit = \"ns\"", "counter = \"b\"", "gaps: 0"]);

    let two_clocks = lines("phone_ms,sensor_us,x,y,z\n", |row| {
        format!("{},{},{}", row / 6 * 240, row * 40_000, axes(row, ","))
    });
    assert_says(
        assert_reads(two_clocks, &TIMED).recipe,
        &["time = \"sensor_us\"", "\"phone_ms\": left out: it is another clock"],
    );

    let bursts = lines("timestamp,x,y,z\n", |row| {
        format!("{},{}", 1_700_000_000_000 + row / 4 * 160 + row % 4 / 2, axes(row, ","))
    });
    assert_eq!(assert_reads(bursts, &["rate_hz = 25\n", "jitter = 4", "gaps: 0"]).build.stderr, "");

    let lossy = lines("seq,x,y,z\n", |row| {
        format!("{},{}", (240 + row + row / 30 * 9) % 256, axes(row, ","))
    });
    assert_reads(lossy, &["counter = \"seq\"", "gaps: 1"]);
}

#[test]
fn the_recipe_accounts_for_every_column() {
    let header = "Date,Note,Label,Spare,x,y,z,Spare,hr,status,output_Hz,t_ms,uuid\n";
    let log = lines(header, |row| {
        let (rate, pulse) = (
            25.0 + (row % 3) as f64 / 100.0,
            if row % 10 == 0 { row.to_string() } else { "NaN".into() },
        );
        format!(
            "2024-03-05,ok,,0,{},0,{pulse},0x{:x},{rate},{},id{row}",
            axes(row, ","),
            row % 7,
            row * 40
        )
    });
    let recipe = assert_reads(log, &TIMED).recipe;
    assert_says(
        &recipe,
        &[
            "\"Date\": left out: it is a date",
            "\"Note\": left out: it is the same in every row",
            "\"Label\": left out: it is empty",
            "\"Spare\": left out: it is the same in every row",
            "\"x\", \"y\", \"z\": a channel",
            "\"hr\": left out: most of its cells have no value",
            "\"status\": left out: its cells start as numbers do",
            "\"output_Hz\": left out: it tells how fast the rows came",
            "\"t_ms\": the time",
            "\"uuid\": left out: it is text",
        ],
    );
    assert!(!recipe.contains("\nlabel"));
}

#[test]
fn without_a_header_labels_and_subjects_are_told_by_their_values() {
    let log = lines("", |row| {
        format!(
            "{},{},{},{};",
            3 + row / 24,
            ["Jog", "Sit"][row / 12 % 2],
            row * 40_000_000,
            axes(row, ",")
        )
    });
    assert_reads(log, &["label = \"column2\"", "by = \"column1\"", "rate_hz = 25\n"]);
    let log = lines("", |row| {
        format!("{:.2} {} {}", 5.0 + row as f64 * 0.04, 1 + row / 24, axes(row, " "))
    });
    assert_reads(log, &["label = \"column2\"", "time_unit = \"s\"", "rate_hz = 25\n"]);
}

#[test]
fn one_sensor_is_chosen_from_a_log_of_several() {
    let gyro = |row| axes(row + 7, ",");
    let long = lines("ms,sensor,x,y,z\n", |row| {
        format!("{0},GYRO,{1}\n{0},ACC,{2}", row * 40, gyro(row), axes(row, ","))
    });
    assert_says(assert_reads(long, &TIMED).build.stdout, &["48 not chosen by `where`"]);

    let headers = "# A,ms,ax,ay,az\n# B,ms,pressure\n";
    let own_headers = lines(headers, |row| {
        format!("A,{0},{1}\nB,{0},{2}", row * 40, axes(row, ","), 990 + row % 7)
    });
    assert_says(assert_reads(own_headers, &TIMED).recipe, &[r#"["ax", "ay", "az"]"#]);

    let sparse = lines("ms,ax,ay,az,gx,gy,gz\n", |row| {
        format!("{},{},,,\n{},,,,{}", row * 40, axes(row, ","), row * 40 + 15, gyro(row))
    });
    assert_says(assert_reads(sparse, &TIMED).recipe, &[r#"where = { "ax" = "*" }"#]);
}

#[test]
fn the_header_is_found_below_preambles_and_above_units() {
    let plain = |preamble: &str, between: &str| lines(preamble, |row| axes(row, between));
    let segment = "Bench data\t\nChannels\t3\t\t\nSamples\t48\t48\t48\nDelta_X\t0.04\t0.04\t0.04\nX_Value\tx\ty\tz\tComment\n";
    assert_reads(
        lines(segment, |row| format!("\t{}", axes(row, "\t"))),
        &[r#"["x", "y", "z"]"#, "rate_hz = 25\n", "48 read"],
    );
    assert_reads(
        plain("Low_X;Low_Y;Low_Z\nmg;g;no_units\n", ";"),
        &[r#"["Low_X", "Low_Y", "Low_Z"]"#],
    );
    assert_reads(
        plain("Unit7,Unit7,Unit7\nX,Y,Z\nCAL,CAL,CAL\nm/s2,m/s2,m/s2\n", ","),
        &[r#"channels = ["X", "Y", "Z"]"#, "48 read"],
    );
    assert_reads(
        plain("Exported at 25 Hz,,\n----------,,\n", ","),
        &["no header was found", "rate_hz = 25\n"],
    );
    let in_comment = "# {\"device\": {\"column\": [\"X\", \"Y\", \"Z\"], \"sampling rate\": 25}}\n";
    assert_reads(plain(in_comment, "\t"), &[r#"channels = ["X", "Y", "Z"]"#, "rate_hz = 25\n"]);
    assert_reads(
        plain("1700000000.0,1700000000.0,1700000000.0\n25.0,25.0,25.0\n", ","),
        &["rate_hz = 25\n", "48 read"],
    );
    assert_reads(plain("x,x,z\n", ","), &[r#"channels = ["x column1", "x column2", "z"]"#]);
}

#[test]
fn another_encoding_is_named_in_the_recipe() {
    let log = lines("Zeit [s];X [°/s];Y [µT];Z [°C]\n", |row| {
        format!("{:.2};{}", row as f64 * 0.04, axes(row, ";")).replace('.', ",")
    });
    let bytes: Vec<_> = log.chars().map(|c| c as u8).collect();
    let built = assert_reads(bytes, &TIMED);
    assert_says(&built.recipe, &["encoding = \"windows-1252\"", "X [°/s]"]);
    let without = built.recipe.replace("encoding = \"windows-1252\"", "");
    assert_says(
        built.project.build(&without).unwrap_err(),
        &["line 1", "not UTF-8", "`encoding = "],
    );
}

#[test]
fn json_lines_and_samples_from_edge_impulse() {
    let object = |row| {
        let [x, y, z] = frame(row);
        format!(r#"{{"ts": {}, "acc": {{"z": {x}, "y": {y}, "x": {z}}}, "ok": true}}"#, row * 40)
    };
    assert_says(
        assert_reads(lines("booting\n", object), &TIMED).recipe,
        &[r#"["acc.z", "acc.y", "acc.x"]"#],
    );

    let sensors = ["accX", "accY", "accZ"].map(|name| json!({ "name": name, "units": "g" }));
    let values: Vec<_> = (0..ROWS).map(frame).collect();
    let sample = json!({
        "protected": { "ver": "v1", "alg": "none" },
        "signature": "0",
        "payload": { "interval_ms": 40, "sensors": sensors, "values": values },
    });
    let mut cbor = Vec::new();
    ciborium::into_writer(&sample, &mut cbor).unwrap();
    for log in [sample.to_string().into_bytes(), format!("{sample:#}").into_bytes(), cbor] {
        assert_reads(log, &[r#"["accX", "accY", "accZ"]"#, "rate_hz = 25\n", "48 read"]);
    }
    let other = Project::with([("log.json", r#"[{"x": 1}, {"x": 2}]"#)]).feedline("init log.json");
    assert_says(other.stderr, &["JSON is not a sample from Edge Impulse"]);
}

#[test]
fn each_row_may_be_a_whole_recording() {
    let recording =
        |take: usize| (0..16).map(|row| axes(take * 16 + row, ",")).collect::<Vec<_>>().join(",");
    let log: String =
        (0..6).map(|take| format!("{},{}\n", recording(take), ["nod", "wave"][take % 2])).collect();
    let built = assert_reads(log, &["frames_per_row = 16", "[16, 3]", "recordings: 6"]);
    let origins: Vec<_> =
        built.project.windows("train").iter().map(|w| (w.row, w.label.unwrap())).collect();
    assert_eq!(origins, [(0, 0), (16, 1), (32, 0), (48, 1), (64, 0), (80, 1)]);
}

#[test]
fn blank_lines_split_only_where_that_leaves_real_recordings() {
    let spaced = lines("x,y,z\n", |row| axes(row, ",") + if row == 23 { "\n\n\n" } else { "\n" });
    assert_reads(spaced, &["split_at_blank_lines = 2", "recordings: 2;", "size = 24"]);
    assert_reads(
        lines("x,y,z\n", |row| axes(row, ",") + "\n"),
        &["split_at_blank_lines = false", "recordings: 1;"],
    );
}

#[test]
fn numbers_to_predict_are_a_target_and_no_channel() {
    let log = lines("x,y,z,target\n", |row| format!("{},{}.5", axes(row, ","), row * row % 11));
    assert_reads(log, &[r#"target = ["target"]"#]);
}

#[test]
fn a_stray_blank_line_starts_no_recording() {
    let log = lines("x,y,z\n", |row| axes(row, ",") + if row == 0 { "\n" } else { "" });
    assert_reads(log, &["split_at_blank_lines = false", "recordings: 1;"]);
}

#[test]
fn an_unnamed_clock_may_be_coarse_or_uneven() {
    let coarse = lines("", |row| format!("{:.1},{}", (row * 2 / 5) as f64 / 10.0, axes(row, ",")));
    assert_reads(coarse, &["time = \"column1\"", "gaps: 0"]);
    let uneven =
        lines("", |row| format!("{},{}", 9000 + row * 40 + row * row % 7 * 3, axes(row, ",")));
    assert_reads(uneven, &["time = \"column1\"", "gaps: 0"]);
}

#[test]
fn each_sensor_may_print_a_line_of_its_own() {
    let log = lines("", |row| {
        format!("acc: {}\ngyro: {}\nlux: {}\n", axes(row, " "), axes(row + 5, " "), row * row % 17)
    });
    let built = assert_reads(log, &[r#"where = { "acc" = "*" }"#, "48 read"]);
    assert_eq!(built.build.stderr, "");
}

#[test]
fn a_column_that_may_be_readings_stops_init() {
    type Spell = fn(usize) -> String;
    let columns: [(&str, Spell, &str); 6] = [
        (
            "x,y,z,p\n",
            |row| format!("\"1,01{}.5\"", row % 7),
            "`1,010.5`, could be text, or readings",
        ),
        ("x,y,z,p\n", |row| format!("\"1,01{}\"", row / 24), "`decimal`"),
        ("x,y,z,p\n", |row| format!("{} hPa", 990 + row % 5), "`990 hPa`"),
        ("x,y,z,p\n", |row| format!("0.{}-", 1 + row % 5), "`0.1-`"),
        ("", |row| (21 + row / 12 % 3).to_string(), "21 to 23, could be labels, or a slow reading"),
        ("", |row| format!("{},-6{}", ["go", "up"][row / 24], row / 12 % 2), "`column5`"),
    ];
    let log = |header, spell: Spell| lines(header, |row| axes(row, ",") + "," + &spell(row));
    for (header, spell, says) in columns {
        let project = Project::with([("log.csv", log(header, spell).repeat(2))]);
        let init = project.feedline("init log.csv");
        assert_eq!(init.status, 1, "{}", init.stdout);
        assert_says(init.stderr, &[says]);
    }
    assert_reads(log("x,y,z,p\n", |_| "\"1,000\"".into()), &["the same in every row"]);
    assert_reads(log("x,y,z,p\n", |row| ["1a", "2c"][row / 24].into()), &["label = \"p\""]);
    assert_reads(log("x,y,z,p\n", |row| format!("{row:04}.jpg")), &["CHECK: `p` is left out"]);
}

#[test]
fn many_short_logs_become_a_pattern_and_a_window_that_fits() {
    let project = Project::with([("logs/notes.txt", "not a log")]);
    let names = ["idle.1", "idle.2", "wave.1", "wave.2"].map(|name| format!("logs/{name}.csv"));
    names.iter().for_each(|name| {
        _ = project.write(name, lines("ms,x,y,z\n", |row| format!("{row}0,{}", axes(row, ","))))
    });
    let built = init_and_build(project, &names.join(" "));
    assert_says(
        built.recipe,
        &[r#"files = ["logs/*.csv"]"#, "size = 48", "\nlabel_from = \"file_name\""],
    );
}

#[test]
fn logs_of_two_sensors_are_joined() {
    let project = Project::with([("README", "")]);
    for take in ["ann", "bo"] {
        let log = |step: usize| {
            lines("epoch_ms,x,y,z\n", |row| {
                format!("{},{}", 1_700_000_000_000 + row * step, axes(row, ","))
            })
        };
        project.write(&format!("{take}_Accelerometer_25Hz.csv"), log(40));
        project.write(&format!("{take}_Gyroscope_20Hz.csv"), log(50));
    }
    project.write("bo_Gyroscope_20Hz (1).csv", project.read("bo_Gyroscope_20Hz.csv"));
    let built = init_and_build(project, "*.csv");
    assert_says(&built.recipe, &["logs left out", "(1).csv"]);
    assert_says(
        built.recipe,
        &["[[input.join]]", r#"["x", "y", "z", "gyroscope x", "gyroscope y", "gyroscope z"]"#],
    );
    assert_says(built.build.stdout, &["96 read", "recordings: 2;"]);
}

#[test]
fn init_mends_or_refuses_what_build_would_refuse() {
    let torn = lines("x,y,z\n", |row| if row == 40 { "0.1,0.".into() } else { axes(row, ",") });
    assert_reads(torn, &["bad_rows = \"skip\"", "CHECK: log.txt: line 42", "1 skipped"]);

    let labels =
        lines("x,y,z,label\n", |row| format!("{},{}", axes(row, ","), ["Run", "run"][row / 24]));
    assert_reads(labels, &["this recipe has no label", "look like one"]);

    let backwards =
        lines("time_ms,x,y,z\n", |row| format!("{},{}", 9000 - row * 40, axes(row, ",")));
    let refused = Project::with([("log.csv", backwards)]).feedline("init log.csv");
    assert_eq!((refused.status, refused.stdout.as_str()), (1, ""));
    assert_says(refused.stderr, &["line 3", "time runs backwards"]);
}
