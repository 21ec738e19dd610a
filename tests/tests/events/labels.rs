//! Which windows a build labels with which events.

use feedline::FindingKind;
use feedline::build::{LockedLogs, Report};
use feedline::device::{Inputs, Model};
use feedline_tests::project::{Project, assert_says, assert_stops};
use feedline_tests::seeded;
use rand::{Rng, RngExt};

use crate::naive::{self, LABELS, Trigger};

const NONE: usize = 3;
const INPUT: &str = "
    allow = ['empty-class', 'lost-labels', 'outliers']
    scale = { mean = 0, deviation = 1 }
    input = { files = ['log*.csv'], channels = ['x', 'y', 'z'], rate_hz = 100, labels = ['a', 'b', 'c', 'none']";

/// The rows of an event, and its class.
type Event = (std::ops::Range<usize>, usize);

/// Events in the order of their starts, which differ. Many overlap.
fn events(random: &mut impl Rng, rows: usize, most_rows: usize) -> Vec<Event> {
    let starts: Vec<_> = (0..rows - most_rows).filter(|_| random.random_bool(0.04)).collect();
    let event =
        |start| (start..start + random.random_range(1..=most_rows), random.random_range(0..3));
    starts.into_iter().map(event).collect()
}

/// The first row and the label of each train window.
fn built(project: &Project) -> Vec<(usize, usize)> {
    project
        .windows("train")
        .iter()
        .map(|it| (it.row as usize, it.label.unwrap() as usize))
        .collect()
}

/// The device makes the windows that the build wrote, in their order.
fn check_device_input(project: &Project, report: &Report) {
    let logs = LockedLogs::open(&report.lock, project.path(""), drop).unwrap();
    let input = logs.device_input("train", &Model::for_lock(&report.lock, None), drop).unwrap();
    assert!(
        input == Inputs::Float(project.windows("train").into_iter().flat_map(|it| it.x).collect())
    );
}

/// The label of the window of `rows`, and the events that it shows.
fn label(
    events: &[Event],
    rows: std::ops::Range<usize>,
    fired: Option<usize>,
) -> Option<(usize, Vec<usize>)> {
    let touches = |&at: &usize| events[at].0.start < rows.end && rows.start < events[at].0.end;
    let is_whole = |at: &usize| rows.start <= events[*at].0.start && events[*at].0.end <= rows.end;
    let touched: Vec<_> = (0..events.len()).filter(touches).collect();
    if touched.is_empty() {
        return Some((NONE, Vec::new()));
    }
    let Some(t) = fired else {
        let whole: Vec<_> = touched.iter().copied().filter(is_whole).collect();
        let class = events[*whole.first()?].1;
        return touched.iter().all(|&at| events[at].1 == class).then_some((class, whole));
    };
    let distance = |at: &usize| events[*at].0.clone().map(|row| row.abs_diff(t)).min().unwrap();
    let own = touched
        .into_iter()
        .rev()
        .filter(|at| distance(at) == 0 || is_whole(at))
        .min_by_key(distance)?;
    Some((events[own].1, vec![own]))
}

#[test]
fn windows_take_the_labels_of_intervals_and_points_as_in_the_naive_model() {
    for seed in 0..40 {
        let mut random = seeded(seed);
        let (is_triggered, are_points, is_timed) = (seed % 2 == 0, seed % 4 > 1, seed % 8 > 3);
        let trigger = Trigger { is_below: false, limit: 1.6037, ..Trigger::random(&mut random) };
        let rows = naive::in_units(&naive::bursts(&mut random, 1500), [100.0; 3]);
        let events = events(&mut random, rows.len(), if are_points { 1 } else { 14 });
        let mut table = "start,end,label\n".to_owned();
        for (rows, class) in events.iter().rev() {
            // A point in time goes to the nearest row, which may be the one before it.
            let jitter = if are_points { random.random_range(-4..5) } else { 0 };
            let [start, end] = [rows.start, rows.end]
                .map(|row| if is_timed { 1000 + 10 * row as i64 + jitter } else { row as i64 });
            table += &format!("{start},{end},{}\n", LABELS[*class]);
        }
        let log = naive::table(",ms", &rows, |row| format!(",{}", 1000 + 10 * row));
        let project = Project::with([("log.csv", log), ("events.csv", table)]);
        let (size, hop) = (trigger.size, random.random_range(1..6));
        let recipe = format!(
            "{INPUT} {} }}\nannotations = {{ files = ['events.csv'], {}, label = 'label', otherwise = 'none' }}\n{}",
            if is_timed { ", time = 'ms', time_unit = 'ms'" } else { "" },
            if are_points { "at = 'start'" } else { "start = 'start', end = 'end'" },
            if is_triggered {
                trigger.keys(["x", "y", "z"])
            } else {
                format!("window = {{ size = {size}, hop = {hop}, label = 'event' }}")
            },
        );
        let report = project.build(&recipe).unwrap_or_else(|error| panic!("seed {seed}: {error}"));

        let windows: Vec<_> = match is_triggered {
            true => {
                trigger.fired(&rows).into_iter().map(|t| (t - trigger.before, Some(t))).collect()
            }
            false => (0..=rows.len() - size).step_by(hop).map(|start| (start, None)).collect(),
        };
        let labelled = windows
            .iter()
            .filter_map(|&(start, t)| Some((start, label(&events, start..start + size, t)?)));
        let expected: Vec<_> = labelled.clone().map(|(start, (class, _))| (start, class)).collect();
        assert_eq!(built(&project), expected, "seed {seed}");

        let caught: Vec<_> = labelled.flat_map(|(_, (_, shown))| shown).collect();
        for (class, counted) in report.classes.iter().enumerate() {
            let own = (0..events.len()).filter(|&at| events[at].1 == class);
            let missed = own.clone().filter(|at| !caught.contains(at)).count() as u64;
            assert_eq!(
                (counted.events, counted.events_missed),
                (own.count() as u64, missed),
                "seed {seed}"
            );
        }
        check_device_input(&project, &report);
    }
}

#[test]
fn a_clip_of_an_event_gives_its_strongest_trigger_and_a_negative_one_gives_all() {
    for seed in 0..10 {
        let mut random = seeded(seed);
        let trigger = Trigger { is_below: false, limit: 1.6037, ..Trigger::random(&mut random) };
        let (project, mut expected, mut missed) = (Project::with([("empty", "")]), Vec::new(), 0);
        for clip in 0..9 {
            let rows = naive::in_units(
                &naive::bursts(&mut random, if clip == 3 { 30 } else { 200 }),
                [100.0; 3],
            );
            let class = [0, 1, NONE][clip % 3];
            project.write(
                &format!("log{clip}.csv"),
                naive::table(",label", &rows, |_| format!(",{}", LABELS[class])),
            );
            let mut fired = trigger.fired(&rows);
            let reach = trigger.hold.min(trigger.size - trigger.before);
            let peak = |t: usize| {
                rows[t..t + reach].iter().map(|row| trigger.length(row)).fold(0.0, f64::max)
            };
            if class == 0 {
                fired = Vec::from_iter(
                    fired.iter().copied().rev().max_by(|&a, &b| peak(a).total_cmp(&peak(b))),
                );
                missed += u64::from(fired.is_empty());
            }
            expected.extend(fired.into_iter().map(|t| (t - trigger.before, class)));
        }
        let keys = trigger.keys(["x", "y", "z"]);
        let report = project
            .build(&format!("{INPUT}, label = 'label' }}\n{keys}strongest = ['a']"))
            .unwrap();
        assert_eq!(built(&project), expected, "seed {seed}");
        assert_eq!((report.classes[0].events, report.classes[0].events_missed), (3, missed));
        assert_eq!(report.short_recordings, 0);
        check_device_input(&project, &report);

        // A copy has a strongest trigger of its own, here after a filter.
        let more = "signal = [{ step = 'lowpass', cutoff_hz = 40 }]\naugment = { copies = 2, gain = 0.1, shift_s = 0.1 }";
        let report = project
            .build(&format!("{INPUT}, label = 'label' }}\n{more}\n{keys}strongest = ['a']"))
            .unwrap();
        assert!((4..=9).contains(&report.classes[0].train_windows), "seed {seed}: {report:?}");
        check_device_input(&project, &report);
    }
}

fn knocks(marked: impl Fn(usize) -> bool) -> Project {
    let rows: Vec<_> = (0..400)
        .map(|row| {
            [if row % 100 == 50 { 3.0 } else { f64::from(row % 7) / 10.0 }, f64::from(row % 3), 1.0]
        })
        .collect();
    Project::with([(
        "log.csv",
        naive::table(",label", &rows, |row| {
            [",none", ",knock"][usize::from(marked(row))].to_owned()
        }),
    )])
}

const BY_COLUMN: &str =
    "input = { files = ['log.csv'], channels = ['x', 'y'], rate_hz = 100, label = 'label' }\n";

#[test]
fn runs_of_a_column_are_events_of_the_classes_that_are_detected() {
    let project = knocks(|row| (48..53).contains(&(row % 100)));
    let recipe = format!("{BY_COLUMN}window = {{ size = 10, hop = 5, label = 'event' }}\n");
    assert_says(project.build(&recipe).unwrap_err(), &["must know the events", "[detect]"]);
    project.build(&format!("{recipe}detect.classes = ['knock']")).unwrap();
    let around_first: Vec<_> =
        built(&project).into_iter().filter(|it| (35..60).contains(&it.0)).collect();
    assert_eq!(around_first, [(35, 1), (45, 0), (55, 1)]);
}

#[test]
fn the_report_counts_the_events_that_no_trigger_caught_and_most_stop_the_build() {
    let trigger = "window.size = 10\ntrigger = { channels = ['x'], above = 2, before = 3 }\ndetect.classes = ['knock']";
    let recipe = format!("allow = ['empty-class']\n{BY_COLUMN}{trigger}");
    let project = knocks(|row| (48..53).contains(&(row % 100)) || row == 20);
    project.write("recipe.toml", &recipe);
    let printed = project.feedline("build recipe.toml -o out").stdout;
    assert_says(printed, &["at each trigger", "events of knock: 5, with 1 that no trigger caught"]);

    let project = knocks(|row| row == 50 || row % 100 == 20);
    assert_stops(
        project.build(&recipe),
        FindingKind::LostLabels,
        &["4 of the 5 events of `knock`", "[trigger]"],
    );
}

#[test]
fn moving_where_two_events_meet_makes_a_build_stale() {
    let project = knocks(|_| false);
    project.write("events.csv", "start,end,label\n48,52,knock\n52,54,knock\n");
    let recipe = "input = { files = ['log.csv'], channels = ['x', 'y'], rate_hz = 100 }
        annotations = { files = ['events.csv'], start = 'start', end = 'end', label = 'label', otherwise = 'none' }
        window = { size = 5, hop = 1, label = 'event' }";
    let lock = project.build(recipe).unwrap().lock;
    project.write("events.csv", "start,end,label\n48,50,knock\n50,54,knock\n");
    assert_says(
        LockedLogs::open(&lock, project.path(""), drop).unwrap_err(),
        &["not the log that the lock"],
    );
}
