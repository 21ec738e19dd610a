//! What a recipe with events must not say, and what of it a model depends on.

use feedline::device::{Export, Model};
use feedline::window::Quantizer;
use feedline_tests::project::{Project, assert_says};
use feedline_tests::{seeded, watch};

use crate::naive;

#[test]
fn a_mistake_is_named() {
    let rows = naive::in_units(&naive::bursts(&mut seeded(0), 300), [100.0; 3]);
    let log = naive::table(",label", &rows, |row| [",fall", ",none"][row / 150].to_owned());
    let project = Project::with([("log.csv", log)]);
    let input = "input = { files = ['log.csv'], channels = ['x', 'y', 'z'], rate_hz = 100, label = 'label' }";
    let trigger = |keys: &str| format!("window.size = 9\ntrigger = {{ channels = ['x'], {keys} }}");
    let detect = |keys: &str| format!("window = {{ size = 9, hop = 3 }}\ndetect = {{ {keys} }}");
    let cases = [
        ("window.size = 9".to_owned(), "needs `hop`, or a [trigger]"),
        (trigger("above = 1") + "\nwindow.hop = 3", "takes the place of `hop`"),
        (trigger("above = 1") + "\nwindow.on_gap = 'flag'", "never spans a gap"),
        (trigger("above = 1, below = 2"), "not both"),
        (trigger("below = -1"), "never negative"),
        (trigger("above = nan"), "never negative"),
        (trigger("above = 1, before = 9"), "less than the window's `size`"),
        (trigger("above = 1, hold = 0"), "`hold` under [trigger]"),
        (trigger("above = 1").replace("'x'", "'X '"), "`x`"),
        (trigger("above = 1").replace("'x'", "'x', 'x'"), "a name twice"),
        (trigger("above = 1, strongest = ['fell']"), "`fell`, which is no class"),
        (trigger("above = 1600"), "the columns' own units"),
        (trigger("above = 1600") + "\ndevice.counts_per_unit = [100, 100, 100]", "can never fire"),
        (
            trigger("above = 1")
                + "\ndevice.range = [[-4, 9], 4, 4]\nsignal = [{ step = 'preemphasis' }]",
            "centred on 0",
        ),
        (detect("classes = ['fell']"), "did you mean `fall`?"),
        (detect("classes = []"), "`classes` under [detect] is empty"),
        (detect("classes = ['fall'], threshold = 90"), "a probability"),
        (detect("classes = ['fall'], average = 0"), "from 1 to 255"),
        (detect("classes = ['fall'], hold_s = inf"), "`hold_s` must be at most"),
    ];
    for (keys, cause) in cases {
        assert_says(
            project.build(&format!("{input}\n{keys}")).unwrap_err(),
            &["recipe.toml", cause],
        );
    }
}

#[test]
fn the_trigger_is_in_the_contract_and_the_detector_and_the_counts_are_not() {
    let trigger = "window.size = 9\ntrigger = { channels = ['x', 'y'], above = 1.5, before = 2 }\n";
    let contract = |keys: &str| naive::lock(keys).contract();
    for same in [
        "detect.classes = ['a']",
        "detect = { classes = ['b'], threshold = 0.9 }",
        "device.counts_per_unit = [100, 100, 100]",
    ] {
        assert_eq!(contract(&format!("{trigger}{same}")), contract(trigger), "{same}");
    }
    for (from, to) in [
        ("1.5", "1.6"),
        ("= 2", "= 3"),
        (", 'y'", ""),
        ("above", "below"),
        ("= 2", "= 2, hold = 4"),
    ] {
        assert_ne!(contract(&trigger.replace(from, to)), contract(trigger), "{to}");
    }
    assert_ne!(contract("window = { size = 9, hop = 7 }"), contract(trigger));
}

#[test]
fn export_stops_where_the_detector_would_be_wrong_or_silent() {
    let project = watch::project();
    let lock = project
        .build(&(project.read("recipe.toml") + "\n[detect]\nclasses = ['ROW']"))
        .unwrap()
        .lock;
    assert_says(Export::new(&lock, &watch::model()).unwrap_err(), &["logits", "softmax"]);

    let lock = naive::lock(
        "window = { size = 9, hop = 7 }\ndetect = { classes = ['a'], threshold = 0.999 }",
    );
    let refusal = Export::new(&lock, &Model::for_lock(&lock, Some(Quantizer::new(0.04, 0))));
    assert_says(refusal.unwrap_err(), &["0.999 never fires"]);
    Export::new(&lock, &Model::for_lock(&lock, None)).unwrap();
}
