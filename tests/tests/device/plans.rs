//! Plans in exported Rust modules: what is followed, and why the rest is refused.

use std::fs;

use feedline::FindingKind;
use feedline::device::{Export, Model};
use feedline::feed::Feed;
use feedline::recipe::Lock;
use feedline::update::PlanError;
use feedline::wire::{Checksum, Portable};
use feedline_tests::project::{Project, assert_says};
use feedline_tests::{joined, root, watch};

use crate::{exported, exported_steps as vibration};

/// The words of the plan of `lock`, which unlike bytes are sure to be aligned.
fn plan(lock: &Lock, model: &Model) -> Vec<u32> {
    let lock = lock.clone().allowing(FindingKind::ALL.iter().copied());
    let bytes = Export::new(&lock, model).unwrap().plan();
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

#[test]
fn a_module_with_steps_follows_other_filters_and_another_hop() {
    // With no recordings and no split, the log is one stream, all of which `device_input` gives.
    let rows = watch::read("watch.csv");
    let project = Project::with([("watch.csv", &rows)]);
    let recipe = fs::read_to_string(root("firmware-examples/vibration/vibration.toml")).unwrap();
    let changes = [
        ("../watch/", ""),
        ("recording = \"recording\"", ""),
        ("by = \"subject\"\ntest = [\"8\"]", ""),
        ("[split]", ""),
        ("cutoff_hz = 0.2", "cutoff_hz = 0.5"),
        ("4, 8, 25", "5, 12, 25"),
        ("hop = 2\n", "hop = 1\n"),
    ];
    let recipe = changes.iter().fold(recipe, |recipe, (from, to)| recipe.replace(from, to));
    let lock = project.build(&recipe).unwrap().lock.allowing([FindingKind::Int8Clipping]);
    let words = plan(&lock, &joined::model(&lock));

    let (mut storage, mut step_storage): (vibration::Storage, vibration::StepStorage) =
        ([0; _], [0; _]);
    let mut feed = Feed::with_steps(&vibration::RECIPE, &mut storage, &mut step_storage).unwrap();
    let plan = vibration::load_plan(&feed, bytemuck::cast_slice(&words)).unwrap();
    let mut channels = vibration::PLAN_CHANNELS;
    let recipe = plan.recipe(&mut channels).unwrap();
    feed = Feed::with_steps(&recipe, &mut storage, &mut step_storage).unwrap();
    plan.self_test(&mut feed).unwrap();
    assert!(vibration::self_test(&mut feed).is_err());

    let frames = watch::Row::all(&rows).into_iter().map(|row| row.counts());
    let window = |[ax, ay, az, ..]: [i16; 6]| {
        feed.push(vibration::Frame { ax, ay, az }).then(|| feed.window().samples().to_vec())
    };
    let windows: Vec<_> = frames.filter_map(window).collect();
    assert!(
        windows.len() > 100
            && windows == joined::device_input(&project, &lock, &joined::model(&lock))
    );
}

#[test]
fn every_cut_every_flipped_bit_and_every_other_firmwares_plan_is_refused() {
    let project = watch::project();
    let feed = Feed::new(&exported::RECIPE, [0; exported::STORAGE_LEN]).unwrap();
    let load = |words: &[u32]| exported::load_plan(&feed, bytemuck::cast_slice(words)).map(drop);
    let lock = Lock::open(project.path("out/recipe.lock")).unwrap();
    let mut words = plan(&lock, &watch::model());
    assert_eq!(load(&words), Ok(()));
    for len in 0..4 * words.len() {
        let cut = &bytemuck::cast_slice(&words)[..len];
        assert_eq!(exported::load_plan(&feed, cut).unwrap_err(), PlanError::Damaged);
    }
    for bit in 0..32 * words.len() {
        words[bit / 32] ^= 1 << (bit % 32);
        assert_eq!(load(&words), Err(PlanError::Damaged), "{bit}");
        words[bit / 32] ^= 1 << (bit % 32);
    }
    assert_eq!(load(&[&words[..], &[0]].concat()), Err(PlanError::Damaged));

    words[0] = u32::from_le_bytes(*b"FLu\x02");
    words.pop();
    words.push(Portable.append(0, bytemuck::cast_slice(&words)));
    assert_eq!(load(&words), Err(PlanError::UnknownVersion { found: 2 }));

    assert_eq!(load(&plan(&lock, &Model::new([100, 6], None))), Err(PlanError::Model));
    let changes = [
        ("938.7]", "469.0]", PlanError::Frames),
        ("size = 100", "size = 90", PlanError::Shape),
        ("label = \"exercise\"", "", PlanError::Classes),
        ("[device]", "[[signal]]\nstep = 'preemphasis'\n[device]", PlanError::Code),
    ];
    for (from, to, error) in changes {
        let lock = project.build(&watch::read("watch.toml").replace(from, to)).unwrap().lock;
        assert_eq!(load(&plan(&lock, &joined::model(&lock))), Err(error));
    }
}

#[test]
fn the_command_replaces_only_a_plan_and_checks_one() {
    let project = watch::project();
    let export =
        |more| project.feedline(&format!("export out/recipe.lock --model model.tflite {more}"));
    assert_says(export("--plan model.tflite").stderr, &["not one that `export` wrote"]);
    assert_eq!(project.feedline("export out/recipe.lock --input float32 --plan p").status, 0);
    assert_says(export("--plan p --check").stderr, &["the plan is stale"]);
    assert_eq!([export("--plan p").status, export("--plan p --check").status], [0, 0]);
}
