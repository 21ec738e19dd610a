//! Nothing that is held out is also trained on.

use feedline::FindingKind;
use feedline_tests::project::{Project, assert_says, assert_stops};
use feedline_tests::sound;

use crate::{TIMED, noise, recipe, recipe_of_all, table, timed};

const HELD: &str = "[split]\ntest_files = ['held*']";

#[test]
fn readings_in_both_train_and_test_are_found_wherever_they_start() {
    let (train, even) = (noise(1, 300), |row| 20 * row);
    let at_rest = vec!["0,1".to_owned(); 200];
    let pattern: Vec<_> = (0..200).map(|row| format!("{},{}", row % 7, row % 5)).collect();
    let project = Project::with([
        ("a.csv", timed(&[&at_rest, &train[..], &pattern].concat(), even)),
        ("held-own.csv", timed(&[at_rest, noise(3, 300), pattern].concat(), even)),
    ]);
    let recipe = recipe_of_all(TIMED, 2) + HELD;
    project.build(&recipe).unwrap();
    let copy = [&noise(2, 37), &train[101..180]].concat();
    project.write("held-copy.csv", timed(&copy, |row| 86_400_000 + 20 * row));
    let says = "held-copy.csv: test readings are also train readings, in a.csv";
    assert_stops(project.build(&recipe), FindingKind::Leak, &[says]);
}

#[test]
fn an_excerpt_is_found_though_resampling_puts_it_on_another_grid() {
    let (readings, uneven) = (noise(1, 600), |row| 193 * row / 10);
    let excerpt = timed(&readings[301..], |row| uneven(row + 301));
    let project = Project::with([("a.csv", timed(&readings, uneven)), ("held.csv", excerpt)]);
    let built = project.build(&(recipe_of_all(&format!("{TIMED}\nresample = 'linear'"), 2) + HELD));
    assert_stops(built, FindingKind::Leak, &["held.csv", "a.csv"]);
}

#[test]
fn a_short_clip_is_found_among_far_more_rows_than_there_are_marks() {
    let long = noise(1, 300_000);
    let recipe = recipe_of_all("", 2).replace("hop = 2", "hop = 999") + HELD;
    let project =
        Project::with([("a.csv", table("x,y", &long)), ("b.csv", table("x,y", noise(2, 12)))]);
    project.write("held-excerpt.csv", table("x,y", &long[200_000..200_040]));
    // Too short even for the rolling hash.
    project.write("held-twin.csv", project.read("b.csv"));
    assert_stops(project.build(&recipe), FindingKind::Leak, &["held-excerpt.csv", "held-twin.csv"]);
}

fn by_subject(subjects: &[(&str, u64)], split: &str) -> feedline::Result<[u64; 2]> {
    let rows = subjects.iter().flat_map(|&(who, seed)| {
        noise(seed, 98).into_iter().map(move |row| format!("{who},{row}"))
    });
    let project = Project::with([("log.csv", table("who,x,y", rows))]);
    let lock = project.build(&format!("{}[split]\nby = 'who'\n{split}", recipe("")))?.lock;
    Ok([lock.train_windows(), lock.test_windows()])
}

#[test]
fn a_subject_who_copies_another_is_named_in_any_two_splits() {
    let subjects = [("A", 1), ("B", 2), ("E", 2)];
    let says = "validation readings of `E` are also train readings of `B`";
    assert_stops(by_subject(&subjects, "validation = ['E']"), FindingKind::Leak, &[says]);
    let says = "test readings of `B` are also validation readings of `E`";
    assert_stops(
        by_subject(&subjects, "validation = ['E']\ntest = ['B']"),
        FindingKind::Leak,
        &[says],
    );
}

#[test]
fn a_held_out_value_must_name_just_the_rows_meant() {
    let misspelled = by_subject(&[("ann", 1), ("bob", 2), ("cy", 3)], "test = ['cy', 'bo']");
    assert_stops(misspelled, FindingKind::HeldOutValue, &["no row has `bo`", "`bob`"]);
    for twin in ["08", " 008"] {
        let both = by_subject(&[("7", 1), ("8", 2), (twin, 3)], "test = [8]");
        assert_stops(both, FindingKind::LookAlike, &["line 198", "looks like `8`"]);
    }
    assert_stops(
        by_subject(&[("S1", 1), ("s01", 2)], "test = ['S1']"),
        FindingKind::LookAlike,
        &[],
    );
    assert_eq!(by_subject(&[("07", 1), ("08", 2), ("80", 3)], "test = [8]").unwrap(), [98, 49]);
    assert_eq!(by_subject(&[("7", 1), ("8", 2), ("08", 3)], "test = [8, '08']").unwrap(), [49, 98]);
}

#[test]
fn a_split_of_sound_by_what_no_path_gives_names_that_cause() {
    let clip = |seed| sound::wav(&sound::noise(seed, 400));
    let project = Project::with([("ann.wav", clip(1)), ("bo.wav", clip(2))]);
    let recipe = "input = { files = ['*.wav'], channels = ['audio'] }
                  window = { size = 100, hop = 100 }
                  split = { by = 'speaker', shares = { test = 0.5 } }";
    assert_stops(project.build(recipe), FindingKind::HeldOutValue, &["`{speaker}` in a `path_"]);
}

#[test]
fn a_held_out_pattern_brings_in_no_other_sensors_logs() {
    let names = ["A-acc.csv", "B-acc.csv", "B-gyro.csv", "test/C-acc.csv", "other.csv"];
    let project = Project::with(
        names.into_iter().zip(1..).map(|(name, seed)| (name, table("x,y", noise(seed, 4)))),
    );
    let with = |test_files| {
        let recipe = recipe("").replace("log.csv", "*-acc.csv");
        project.build(&format!("{recipe}[split]\ntest_files = ['{test_files}']"))
    };
    assert_stops(with("B-*"), FindingKind::HeldOutFiles, &["B-gyro.csv"]);
    for test_files in ["test/*", "other.csv"] {
        assert_eq!(with(test_files).unwrap().lock.test_windows(), 2);
    }
    project.write("test/C-gyro.csv", table("x,y", noise(9, 4)));
    assert_says(with("test/*").unwrap_err(), &["C-gyro.csv", "held-out-files"]);
}

#[test]
fn many_patterns_hold_out_what_each_would_alone() {
    let project = Project::with([("README", "")]);
    for clip in 0..120 {
        project.write(&format!("{}/{}_s{}_x.csv", clip % 2, clip, clip % 40), "x,y\n1,2\n3,1\n");
    }
    let patterns: Vec<_> = (0..20).map(|speaker| format!("**/*_s{speaker}_*.csv")).collect();
    let recipe =
        recipe("").replace("log.csv", "*/*.csv") + &format!("[split]\ntest_files = {patterns:?}");
    project.build(&recipe).unwrap();
    let speaker = |file: &str| file.split('_').nth(1).unwrap()[1..].parse::<u32>().unwrap();
    let test = project.windows("test");
    assert!(test.len() == 60 && test.iter().all(|window| speaker(&window.file) < 20));
}
