//! Joined sensors in an exported module, beside the build, and what `replay` makes of their captures.

use std::convert::Infallible;

use feedline::FindingKind;
use feedline::capture::{AlignedCapture, CaptureRecord, aligned_storage_len};
use feedline::device::{Export, Replay};
use feedline::feed::Feed;
use feedline::format::tfrecord::{Compression, Records, Writer};
use feedline::wire::Portable;
use feedline_tests::joined::{self, Arrival};
use feedline_tests::project::{Project, assert_says, assert_stops};
use feedline_tests::{root, seeded};
use rand::RngExt;

use crate::exported_join::{self as input, Inlets, SensorStorage, acc, gyro};

fn push(inlets: &mut Inlets<'_>, &Arrival { sensor, time, counts: [x, y, z] }: &Arrival) {
    match sensor {
        0 => inlets.acc.push(acc::Frame { ax: x, ay: y, az: z }, time as u32),
        _ => inlets.gyro.push(gyro::Frame { wx: x, wy: y, wz: z }, time as u32),
    };
}

/// The windows of a main loop that runs after each number of microseconds that `busy` gives.
fn windows(arrivals: &[Arrival], mut busy: impl FnMut() -> u64) -> (Vec<Vec<i8>>, [u32; 2]) {
    let (mut storage, mut samples, mut made) = (SensorStorage::new(), [0; _], Vec::new());
    let (mut inlets, mut sensors) = storage.split().unwrap();
    let (mut feed, mut rest) = (input::Feed::new(&input::RECIPE, &mut samples).unwrap(), arrivals);
    while let [first, ..] = rest {
        let end = first.time + busy();
        let len = rest.iter().take_while(|it| (first.time..end).contains(&it.time)).count();
        let some = rest.split_off(..len).unwrap();
        some.iter().for_each(|arrival| push(&mut inlets, arrival));
        while sensors.advance(&mut feed) {
            made.push(feed.window().samples().to_vec());
        }
    }
    (made, sensors.lost())
}

#[test]
fn the_examples_exports_are_current() {
    let (_project, lock) = joined::project(&joined::arrivals(), &joined::recipe());
    let (export, examples) =
        (Export::new(&lock, &joined::model(&lock)).unwrap(), root("firmware-examples"));
    let (module, folder) = (examples.join("src/joined.rs"), examples.join("c/exported"));
    if std::env::var_os("REWRITE").is_some() {
        export.write(&module).and(export.write_c(&folder, "joined")).unwrap();
    }
    export
        .check(module)
        .and(export.check_c(folder, "joined"))
        .expect("run this test with REWRITE=1");
}

#[test]
fn the_windows_are_the_builds_however_late_the_main_loop_is() {
    let arrivals = joined::arrivals();
    let (project, lock) = joined::project(&arrivals, &joined::recipe());
    let expected = joined::device_input(&project, &lock, &joined::model(&lock));
    assert!(expected.len() > 50);
    // The model may take a hop.
    for (seed, most) in [1, 60_000, 500_000].into_iter().enumerate() {
        let mut rng = seeded(seed as u64);
        assert!(
            windows(&arrivals, || rng.random_range(1..=most)) == (expected.clone(), [0; 2]),
            "{most}"
        );
    }
    let (made, lost) = windows(&arrivals, || 3_000_000);
    assert!(made.len() < expected.len() && lost.iter().all(|&frames| frames > 100), "{lost:?}");
}

/// Whatever happens to the clock at frame 1,000, windows come again within a few seconds.
#[test]
fn no_clock_stalls_the_sensors_for_long() {
    let all = joined::arrivals();
    let (calm, _) = windows(&all, || 1);
    let minutes = |count: u64| count * 60_000_000;
    for jump in [minutes(1), minutes(30), minutes(50), minutes(71), (1 << 32) - minutes(1)] {
        for end in [1001, all.len()] {
            let mut arrivals = all.clone();
            arrivals[1000..end].iter_mut().for_each(|arrival| arrival.time += jump);
            let (made, _) = windows(&arrivals, || 1);
            assert!(
                made.len() + 6 >= calm.len(),
                "{jump}, {end}: {} of {}",
                made.len(),
                calm.len()
            );
        }
    }
}

/// The capture of `arrivals`, through a sink that takes `limit(arrival)` bytes after each.
fn capture(arrivals: &[Arrival], limit: impl Fn(usize) -> usize) -> Vec<u8> {
    let (mut storage, mut sent) = (SensorStorage::new(), Vec::new());
    let mut records = [0; aligned_storage_len(&input::RECIPE, &input::ALIGNMENT)];
    let (mut inlets, sensors) = storage.split().unwrap();
    let feed = Feed::new(&input::RECIPE, [0; input::STORAGE_LEN]).unwrap();
    let mut capture = AlignedCapture::new(feed, sensors, &mut records, 0).unwrap();
    let mut send = |bytes: &[u8]| {
        sent.extend(bytes);
        Ok::<_, Infallible>(())
    };
    for (number, arrival) in arrivals.iter().enumerate() {
        push(&mut inlets, arrival);
        while capture.advance(0) {}
        let Ok(()) = capture.send_with(limit(number), &mut send);
    }
    capture.flush();
    let Ok(()) = capture.send_with(usize::MAX, send);
    sent
}

#[test]
fn replay_joins_the_sensors_again_also_after_a_late_start_or_dropped_records() {
    let arrivals = joined::arrivals();
    let (project, lock) = joined::project(&arrivals, &joined::recipe());
    let replay = |bytes: &[u8]| Replay::run(&lock, project.write("capture", bytes), None).unwrap();
    let (whole, stalled) = (capture(&arrivals, |_| 99), capture(&arrivals, |at| at / 500 % 2 * 99));
    for (bytes, least_share) in
        [(&whole[..], 1.0), (&whole[whole.len() / 3..], 0.9), (&stalled, 0.5)]
    {
        let replay = replay(bytes);
        let rejoin = replay.rejoin.as_ref().unwrap();
        assert!(replay.agrees() && rejoin.frames_differing == 0, "{replay:?}");
        assert!(rejoin.frames_agreeing as f64 >= least_share * replay.frames as f64, "{replay:?}");
    }
    project.write("capture", whole);
    let printed = project.feedline("replay out/recipe.lock capture").stdout;
    assert_says(printed, &["joined frames: 1,3", "the same, 0 different", "`gyro` 0"]);
}

/// `capture`, with `change` made to the data of each record of arrivals, and their checksums mended.
fn tampered(project: &Project, capture: &[u8], mut change: impl FnMut(&mut [u8])) {
    let mut file = Writer::create(project.path("capture"), Compression::None).unwrap();
    for record in Records::new(capture, Portable) {
        let mut data = record.unwrap().data.to_vec();
        if let Ok(CaptureRecord::Arrivals(_)) = CaptureRecord::parse(&data) {
            change(&mut data);
        }
        file.write(&data[..]).unwrap();
    }
    file.finish().unwrap();
}

#[test]
fn replay_finds_a_wrong_join_another_alignment_and_a_wrong_rate() {
    let arrivals = joined::arrivals();
    let (project, lock) = joined::project(&arrivals, &joined::recipe());
    let verdict = |lock| Replay::run(lock, project.path("capture"), None).unwrap().verdict();
    let (whole, victim) =
        (capture(&arrivals, |_| 99), arrivals[600..].iter().find(|it| it.sensor == 0).unwrap());
    let (stamp, mut changed) = ((victim.time as u32).to_le_bytes(), 0);
    tampered(&project, &whole, |data| {
        if let Some(at) = data.windows(4).rposition(|bytes| bytes == stamp).filter(|_| changed == 0)
        {
            (data[at + 5], changed) = (data[at + 5] ^ 4, 1);
        }
    });
    assert_says(verdict(&lock).unwrap_err(), &["frame 18", "is not what the desktop makes"]);

    project.write("capture", &whole);
    let (_, stricter) =
        joined::project(&arrivals, &joined::recipe().replace("time =", "jitter = 0.8\ntime ="));
    assert!(
        Replay::run(&stricter, project.path("capture"), None)
            .unwrap()
            .rejoin
            .unwrap()
            .has_other_alignment
    );

    let slow = arrivals.iter().map(|it| Arrival { time: it.time / 4 * 5, ..*it });
    project.write("capture", capture(&Vec::from_iter(slow), |_| 99));
    assert_stops(verdict(&lock), FindingKind::DeviceRate, &["`acc` runs at 81.", "101.3"]);
}
