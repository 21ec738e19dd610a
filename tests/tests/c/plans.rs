//! Plans and joined sensors from C: on the host under the sanitizers, and on the chips beside Rust.

use std::fs;
use std::path::Path;
use std::process::Command;

use feedline::FindingKind;
use feedline::device::{Export, Model, Replay};
use feedline::recipe::Lock;
use feedline::window::Quantizer;
use feedline_tests::firmware::{self, M0, M4};
use feedline_tests::project::{Project, assert_says};
use feedline_tests::{hex, joined, root, succeed, watch};

use crate::tools::{example, host_program, qemu};

fn windows(log: &str) -> Vec<Vec<i8>> {
    let lines = log.lines().filter_map(|line| line.strip_prefix("window "));
    lines.map(|digits| hex(digits).into_iter().map(u8::cast_signed).collect()).collect()
}

fn export(lock: &Lock, model: &Model) -> Export {
    Export::new(&lock.clone().allowing(FindingKind::ALL.iter().copied()), model).unwrap()
}

/// `plans.c`, built for `export` in `project`.
fn program(project: &Project, export: &Export) -> impl Fn() -> Command + use<> {
    export.write_c(project.path(""), "input").unwrap();
    let built = host_program(project, "cc", &[&root("tests/c/plans.c"), Path::new("input.c")]);
    let (path, folder) = (built.get_program().to_owned(), project.path(""));
    move || {
        let mut command = Command::new(&path);
        command.current_dir(&folder);
        command
    }
}

const COUNTS: &str = "device.counts_per_unit = [4096, 4096, 4096, 938.7, 938.7, 938.7]";

/// A build of 700 rows of the watch, from row `start` on, with these keys.
fn built(start: usize, keys: &str) -> (Project, Lock, Vec<[i16; 6]>) {
    let frames = watch::held_out()[start..][..700].to_vec();
    let row = |(row, counts): (usize, &[i16; 6])| {
        let units =
            counts.iter().enumerate().map(|(at, &it)| f64::from(it) / [4096.0, 938.7][at / 3]);
        format!(
            "{}{}\n",
            String::from_iter(units.map(|it| format!("{it},"))),
            ["a", "b"][row / 50 % 2]
        )
    };
    let log =
        "ax,ay,az,wx,wy,wz,l\n".to_owned() + &String::from_iter(frames.iter().enumerate().map(row));
    let project = Project::with([("log.csv", log)]);
    let input = "input = { files = ['log.csv'], channels = ['ax', 'ay', 'az', 'wx', 'wy', 'wz'], rate_hz = 50, label = 'l' }";
    let (change, keys) = keys.split_once(';').unwrap_or(("=>", keys));
    let (from, to) = change.split_once("=>").unwrap();
    let lock = project
        .build(&format!("allow = ['empty-class']\n{input}\n{COUNTS}\n{keys}").replacen(from, to, 1))
        .unwrap()
        .lock;
    (project, lock, frames)
}

const HOP: &str = "window = { size = 20, hop = 10 }\n";
const LOW: &str = "signal = [{ step = 'lowpass', cutoff_hz = 9 }]\n";
const DETECT: &str = "detect = { classes = ['b'], average = 2, threshold = 0.9, hold_s = 0.5 }\n";
const TRIGGER: &str = "window = { size = 20, label = 'last' }\ntrigger = { channels = ['wx', 'wy'], above = 0.4, before = 5 }\n";

#[test]
#[ignore = "needs a C compiler and CMake: run tests/run"]
fn firmware_of_one_lock_gives_the_bytes_and_detections_of_another() {
    let changes =
        [("hop = 10", "hop = 7"), ("= 9", "= 4"), ("0.9", "0.4"), ("before = 5", "before = 8")];
    let other = |keys: &str| {
        changes.iter().fold(keys.to_owned(), |keys, (from, to)| keys.replace(from, to))
    };
    for keys in [[HOP, "", ""], [HOP, LOW, ""], [HOP, "", DETECT], [TRIGGER, LOW, DETECT]]
        .map(|it| it.concat())
    {
        let ((old, old_lock, _), (new, lock, frames)) =
            (built(0, &keys), built(1400, &other(&keys)));
        let old_model = Model::new([20, 6], Some(Quantizer::new(0.1, -9)));
        let (model, run) = (joined::model(&lock), program(&old, &export(&old_lock, &old_model)));
        export(&lock, &model).write_plan(old.path("new.plan")).unwrap();
        export(&old_lock, &model).write_plan(old.path("old.plan")).unwrap();
        [&old, &new].iter().for_each(|it| _ = it.write("frames", bytemuck::cast_slice(&frames)));

        let native = succeed(&mut program(&new, &export(&lock, &model))());
        let lock = lock.allowing(FindingKind::ALL.iter().copied());
        let (found, expected) = (windows(&native), joined::device_input(&new, &lock, &model));
        assert!(found == expected, "{keys}: {} and {} windows", found.len(), expected.len());
        assert_eq!(native.contains("detected b"), keys.contains("detect"), "{keys}");
        let updated = succeed(run().args(["old.plan", "new.plan"]).env("AT_ONCE", ""));
        assert!(updated == format!("old.plan: ok\nnew.plan: ok\n{native}"), "{keys}");

        let captured = succeed(run().arg("new.plan").envs([("AT_ONCE", ""), ("WITH_CAPTURE", "")]));
        assert!(captured == format!("new.plan: ok\n{native}"), "{keys}");
        let replay = Replay::run(&lock, old.path("capture"), Some(&model)).unwrap();
        assert!(
            replay.agrees() && replay.windows_agreeing == windows(&native).len() as u64,
            "{replay:?}"
        );
    }
}

#[test]
#[ignore = "needs a C compiler and CMake: run tests/run"]
fn a_plan_that_does_not_fit_leaves_the_feed_as_it_was() {
    let (project, lock, frames) = built(0, &[HOP, LOW].concat());
    let run = program(&project, &export(&lock, &joined::model(&lock)));
    project.write("frames", bytemuck::cast_slice(&frames));
    let (other, code, room) = ("is for other frames", "needs other code", "too small");
    let cases = [
        (format!("'ax', 'ay'=>'ay', 'ax';{HOP}{LOW}"), other),
        (format!("rate_hz = 50=>rate_hz = 51;{HOP}{LOW}"), other),
        (format!("[4096=>[2048;{HOP}{LOW}"), other),
        (format!("size = 20=>size = 21;{HOP}{LOW}"), other),
        (format!("'l'=>'l', labels = ['b', 'a'];{HOP}{LOW}"), other),
        (HOP.to_owned(), code),
        (format!("{HOP}signal = [{{ step = 'preemphasis' }}]"), code),
        ([HOP, LOW, DETECT].concat(), other),
        ([TRIGGER, LOW].concat(), code),
        (format!("= 9=>= 9, order = 8;{HOP}{LOW}"), room),
    ];
    export(&lock, &Model::new([20, 6], None)).write_plan(project.path("float")).unwrap();
    let mut loading = run();
    for (number, (keys, _)) in cases.iter().enumerate() {
        let (_, lock, _) = built(0, keys);
        export(&lock, &joined::model(&lock)).write_plan(project.path(&number.to_string())).unwrap();
        loading.arg(number.to_string());
    }
    let printed = succeed(loading.arg("float"));
    let causes = cases.iter().map(|case| case.1).chain([other]);
    printed.lines().zip(causes).for_each(|(line, cause)| assert_says(line, &[cause]));
    assert!(windows(&printed) == joined::device_input(&project, &lock, &joined::model(&lock)));
}

#[test]
#[ignore = "needs a C compiler and CMake: run tests/run"]
fn a_plan_brings_its_alignment_and_joined_sensors_go_through_steps() {
    let recipe = joined::recipe() + "[[signal]]\nstep = 'highpass'\ncutoff_hz = 1\n";
    let arrivals = joined::arrivals();
    let (old, old_lock) = joined::project(&arrivals[..900], &recipe);
    let (new, lock) =
        joined::project(&arrivals, &recipe.replace("time =", "resample = 'hold'\ntime ="));
    let model = joined::model(&lock);
    export(&lock, &model).write_plan(old.path("plan")).unwrap();
    let slower: Vec<_> =
        arrivals.iter().map(|it| joined::Arrival { time: it.time / 2 * 3, ..*it }).collect();
    export(&joined::project(&slower, &recipe).1, &model).write_plan(old.path("slower")).unwrap();
    let record = |it: &joined::Arrival| {
        let [x, y, z] = it.counts;
        [it.time as i16, (it.time >> 16) as i16, it.sensor as i16, x, y, z]
    };
    old.write("frames", bytemuck::cast_slice(&Vec::from_iter(arrivals.iter().map(record))));

    let mut run = program(&old, &export(&old_lock, &model))();
    let printed =
        succeed(run.args(["plan", "slower"]).envs([("AT_ONCE", ""), ("WITH_CAPTURE", "")]));
    assert_says(&printed, &["plan: ok", "slower: the plan is for other frames"]);
    assert!(windows(&printed) == joined::device_input(&new, &lock, &model));
    let replay = Replay::run(&lock, old.path("capture"), Some(&model)).unwrap();
    assert!(
        replay.agrees() && replay.rejoin.as_ref().unwrap().frames_agreeing == replay.frames,
        "{replay:?}"
    );
}

#[test]
#[ignore = "needs a C compiler and CMake: run tests/run"]
fn three_sensors_of_floats_with_any_names_join_as_in_the_build() {
    let (project, lock) = joined::oddly_named();
    let model = joined::model(&lock);
    export(&lock, &model).write_c(project.path(""), "input").unwrap();
    let main = r#"
        #include <stdio.h>
        #include "input.h"
        static input_feed feed;
        int main(void) {
            input_block__frame first = {0};
            if (input_push_block_(&feed, &first, 0) != FEEDLINE_STATUS_NOT_READY) return 1;
            if (input_init(NULL) != FEEDLINE_STATUS_NULL || input_advance(NULL) || input_init(&feed)) return 2;
            if (input_push_type(&feed, NULL, 0) != FEEDLINE_STATUS_NULL) return 3;
            for (uint32_t row = 0; row < 200; row++) {
                float value = (float)(row * row % 17) / 4;
                input_block__frame x = {value};
                input_type_frame y = {value};
                input_gyro_1_frame z = {value};
                input_push_block_(&feed, &x, 10000 * row);
                if (row % 2 == 0) input_push_type(&feed, &y, 10000 * row);
                if (row % 5 == 0) input_push_gyro_1(&feed, &z, 10000 * row);
                while (input_advance(&feed)) {
                    printf("window ");
                    for (int at = 0; at < INPUT_WINDOW_LEN; at++) printf("%02x", (uint8_t)input_window(&feed)[at]);
                    printf("\n");
                }
            }
            return 0;
        }
    "#;
    project.write("main.c", main);
    for compiler in ["cc", "c++"] {
        let printed =
            succeed(&mut host_program(&project, compiler, &["main.c", "input.c"].map(Path::new)));
        assert_eq!(windows(&printed), joined::device_input(&project, &lock, &model));
    }
}

#[test]
#[ignore = "needs QEMU and arm-none-eabi-gcc: run tests/run"]
fn two_drifting_sensors_on_the_chips_give_the_builds_bytes_and_their_captures_replay() {
    let (project, lock) = joined::project(&joined::arrivals(), &joined::recipe());
    let model = joined::model(&lock);
    let expected = joined::device_input(&project, &lock, &model);
    let check_capture = || {
        let replay = Replay::run(&lock, project.path("capture"), Some(&model)).unwrap();
        assert!(replay.agrees() && replay.windows_agreeing == expected.len() as u64, "{replay:?}");
        assert_eq!(replay.rejoin.unwrap().frames_agreeing, replay.frames);
    };
    for target in [M0, M4] {
        let mut c = qemu(&example("joined", target), target);
        let log = succeed(c.args(["-serial", "file:capture"]).current_dir(project.path("")));
        assert!(windows(&log) == expected && log.ends_with("lost=0\n"), "{target}");
        check_capture();

        let log = firmware::run("joined", target);
        assert!(
            firmware::windows(&log) == expected && log.ends_with("lost=[0, 0] dropped=0\n"),
            "{target}"
        );
        let pieces = log.lines().filter_map(|line| line.strip_prefix("capture "));
        let bytes = pieces.flat_map(|list| serde_json::from_str::<Vec<u8>>(list).unwrap());
        project.write("capture", Vec::from_iter(bytes));
        check_capture();
    }
}

#[test]
#[ignore = "needs QEMU and arm-none-eabi-gcc: run tests/run"]
fn running_firmware_on_the_chips_follows_another_locks_plan_or_goes_on_as_it_was() {
    // The firmware loads the plan after three windows, which is 200 frames.
    let (project, csv) = (watch::project(), watch::read("watch.csv"));
    let held_out = csv.lines().filter(|line| line.split(',').nth(1) == Some("8")).skip(200);
    project
        .write("watch.csv", Vec::from_iter(csv.lines().take(1).chain(held_out)).join("\n") + "\n");
    let recipe =
        watch::read("watch.toml").replace("hop = 50", "hop = 30").replace("recording =", "# ");
    let lock = project
        .build(&recipe.replace("[split]\nby = \"subject\"\ntest = [\"8\"]", ""))
        .unwrap()
        .lock;
    let expected = joined::device_input(&project, &lock, &joined::model(&lock));
    let export = "export out/recipe.lock --input int8 --scale 0.05 --zero-point 3 --plan new.plan";
    assert_says(project.feedline(export).stdout, &["wrote new.plan"]);
    let plan = fs::read(project.path("new.plan")).unwrap();

    for target in [M0, M4] {
        let before = firmware::windows(&firmware::run("watch", target));
        for len in [plan.len(), plan.len() - 4] {
            let file = project.write("sent", [&(len as u32 / 2).to_le_bytes()[..], &plan].concat());
            let loader =
                ["-device", &format!("loader,file={},addr=0x20000,force-raw=on", file.display())];
            let c = windows(&succeed(qemu(&example("update", target), target).args(loader)));
            let rust = firmware::windows(&succeed(firmware::qemu("update", target).args(loader)));
            let after = if len == plan.len() { &expected[..] } else { &before[3..] };
            assert!(c == [&before[..3], after].concat() && rust == c, "{target}, {len}");
        }
    }
}
