//! Memory maps, in which a long record is checked only when its batch is made.

use feedline::format::example::{Example, Feature};
use feedline::format::tfrecord::{Compression, Losses, record_len};
use feedline::loader::{Loader, Sharding};
use feedline::{Error, ErrorKind, Place};
use feedline_tests::seeded;
use rand::RngExt;

use crate::support::{Data, drain, encode, ids, numbered, offset_of, run, sorted, write};

const RECORDS: i64 = 40;

/// As `numbered`, but all except every fifth have 3 KB more.
fn long(id: i64) -> Vec<u8> {
    let ballast = vec![0.5; if id % 5 == 4 { 0 } else { 750 + id as usize }];
    // Two Examples in a row are read as one.
    [numbered(id), encode(&Example::new(&[("ballast", Feature::Floats(&ballast))]))].concat()
}

fn long_records() -> Data {
    let data = Data::new(&[RECORDS]);
    write(&data.file(0), Compression::None, (0..RECORDS).map(long));
    data
}

fn start_of(id: i64) -> usize {
    (0..id).map(|id| record_len(long(id).len())).sum()
}

/// A batch and the checkpoint after it, or an error.
type Item = Result<(Vec<i64>, Vec<u8>), String>;

fn story(loader: Loader) -> Vec<Item> {
    let mut batches = loader.batch(3).unwrap();
    let step = || {
        let batch = batches.next()?.map_err(|error| error.to_string());
        Some(batch.map(|batch| (ids(&batch), batches.state().unwrap())))
    };
    std::iter::from_fn(step).collect()
}

#[test]
fn with_short_records_a_map_changes_neither_batches_nor_damage_nor_checkpoints() {
    let compressions = [Compression::None, Compression::None, Compression::Gzip];
    for (skip, is_damaged) in [(false, false), (false, true), (true, true)] {
        let data = Data::compressed(&[900, 0, 41, 13], &compressions);
        if is_damaged {
            data.edit(0, |bytes| {
                bytes[offset_of(300) + 20] ^= 1;
                bytes[offset_of(500)] ^= 1;
                bytes.truncate(offset_of(899) + 5);
            });
        }
        let outcome = |first, second| {
            let loader = data.loader().interleave(3).shuffle(50).epochs(2).skip_damaged(skip);
            let mut batches = loader.clone().mapped(first).batch(16).unwrap();
            batches.nth(5).unwrap().unwrap();
            let state = batches.state().unwrap();
            let mut batches = loader.mapped(second).resume_from(&state).batch(16).unwrap();
            let (found, error) = drain(&mut batches);
            (state, found, error.map(|error| error.to_string()), batches.progress())
        };
        let expected = outcome(false, false);
        assert_eq!(expected.2.is_some(), is_damaged && !skip);
        assert_eq!([outcome(true, false), outcome(false, true)], [expected.clone(), expected]);
    }
}

#[test]
fn with_long_records_a_map_changes_nothing_unless_their_data_is_damaged() {
    let edits: [fn(&mut Vec<u8>); 4] = [
        |_| {},
        |bytes| bytes[start_of(21) + 9] ^= 1,
        |bytes| bytes.truncate(start_of(21) + 2500),
        |bytes| drop(bytes.drain(start_of(21) + 100..start_of(22))),
    ];
    for (case, edit) in edits.into_iter().enumerate() {
        let data = long_records();
        data.edit(0, edit);
        let loader = data.loader().shuffle(8).epochs(2);
        for (loader, is_limited) in [(loader.clone(), false), (loader.record_limit(3100), true)] {
            let expected = story(loader.clone());
            assert_eq!(expected.last().unwrap().is_err(), case > 0 || is_limited);
            assert_eq!(story(loader.mapped(true)), expected, "case {case}");
        }
    }
}

#[test]
fn damaged_data_is_found_at_once_where_it_decides_the_order() {
    let data = long_records();
    data.edit(0, |bytes| bytes[start_of(21) + 2000] ^= 1);
    let loader = data.loader().shuffle(8);
    // Record 21 is not this worker's.
    let worker = loader.clone().shard(0, 2).sharding(Sharding::Record);
    assert!(story(worker.clone()).last().unwrap().is_err());
    for loader in [worker, loader.skip_damaged(true)] {
        assert_eq!(story(loader.clone().mapped(true)), story(loader));
    }
}

#[test]
fn damaged_data_stops_a_run_at_its_turn_and_skipping_gets_the_rest() {
    let data = long_records();
    let order = run(data.loader().shuffle(8), 3).concat();
    data.edit(0, |bytes| bytes[start_of(21) + 2000] ^= 1);
    let names_the_record = |error: &Error| {
        let place = Some(Place::Record { index: 21, offset: start_of(21) as u64 });
        (error.kind(), error.path(), error.place())
            == (ErrorKind::Corrupt, Some(&*data.file(0)), place)
    };

    let loader = data.loader().shuffle(8);
    let mut batches = loader.clone().mapped(true).batch(3).unwrap();
    let (before, error) = drain(&mut batches);
    assert!(before.concat().iter().eq(order.iter().take_while(|&&id| id != 21)));
    assert!(names_the_record(&error.unwrap()));

    let loader = loader.resume_from(&batches.state().unwrap());
    assert!(names_the_record(&loader.clone().batch(3).unwrap_err()));
    let mut skipping = loader.skip_damaged(true).batch(3).unwrap();
    assert!(names_the_record(skipping.first_damage().unwrap()));
    // The record is counted once, even if the run is resumed again before its next batch.
    let again = data.loader().shuffle(8).skip_damaged(true).resume_from(&skipping.state().unwrap());
    for batches in [&mut again.batch(3).unwrap(), &mut skipping] {
        let all = sorted([before.clone(), drain(batches).0].concat().concat());
        assert!(all.into_iter().eq((0..RECORDS).filter(|&id| id != 21)));
        let bytes = (start_of(22) - start_of(21)) as u64;
        assert_eq!(batches.progress().skipped, Losses { stretches: 1, bytes });
    }
}

#[test]
fn whatever_the_damage_a_mapped_run_that_resumes_with_skipping_loses_no_good_record() {
    let mut rng = seeded(5);
    for case in 0..200 {
        let data = long_records();
        for _ in 0..rng.random_range(1..4) {
            data.edit(0, |bytes| {
                let at = rng.random_range(0..bytes.len());
                match rng.random_range(0..3) {
                    0 => drop(bytes.drain(at..bytes.len().min(at + rng.random_range(1..7000)))),
                    _ => bytes[at] ^= 1,
                }
            });
        }
        let loader = data.loader().shuffle(rng.random_range(0..50));
        let mut batches = loader.clone().mapped(true).batch(3).unwrap();
        let (before, error) = drain(&mut batches);
        assert!(error.is_some(), "case {case}");
        let loader = loader.skip_damaged(true);
        let after = run(loader.clone().resume_from(&batches.state().unwrap()), 3);
        let good = sorted(run(loader, 3).concat());
        assert_eq!(sorted([before, after].concat().concat()), good, "case {case}");
    }
}
