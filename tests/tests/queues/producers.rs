//! TensorFlow's `limit_epochs`, input producers and `match_filenames_once`.

use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

use feedline::iter::Dataset;
use feedline::queue::{self, EpochProducer, RecvError, SettingError};

const WORDS: [&str; 6] = ["to", "be", "or", "not", "to", "be"];

#[test]
fn a_value_repeats_for_ever_or_for_its_epochs() {
    assert!(EpochProducer::items([7]).unwrap().forever().take(100).eq([7; 100]));
    assert!(EpochProducer::items(["Love Me"]).unwrap().epochs(2).unwrap().eq(["Love Me"; 2]));
}

/// Feeds a queue of 32 from a thread, takes all epochs in one batch, and finds the end.
fn check_in_order<T>(producer: impl Iterator<Item = T> + Send, epoch: &[T], epochs: usize)
where
    T: Clone + PartialEq + Debug + Send,
{
    let total = epoch.len() * epochs;
    assert_eq!(producer.size_hint(), (total, Some(total)));
    let (sender, receiver) = queue::blocking("input", queue::fifo(32)).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| sender.feed(producer.map(Ok)));
        let mut batch = Vec::new();
        receiver.pop_exact(total, &mut batch).unwrap();
        assert_eq!(batch, vec![epoch; epochs].concat());
        assert!(matches!(receiver.pop(), Err(RecvError::Closed)));
    });
}

#[test]
fn without_shuffling_each_epoch_repeats_the_input() -> Result<(), SettingError> {
    let rows = [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]];
    check_in_order(EpochProducer::items(rows)?.epochs(2)?, &rows, 2);
    // The same, with a row length that is known only at run time.
    let rows: Vec<&[i32]> = rows.as_flattened().chunks(4).collect();
    check_in_order(EpochProducer::items(&rows)?.epochs(2)?, &rows, 2);
    check_in_order(EpochProducer::items(WORDS)?.epochs(3)?, &WORDS, 3);
    check_in_order(EpochProducer::range(0..5)?.epochs(3)?, &[0, 1, 2, 3, 4], 3);
    let slices = EpochProducer::items(["Alpha", "Beta", "Delta", "Gamma"])?.beside([2, 3, 5, 7])?;
    check_in_order(slices.epochs(3)?, &[("Alpha", 2), ("Beta", 3), ("Delta", 5), ("Gamma", 7)], 3);
    Ok(())
}

/// Each epoch is an order of `epoch`, and each order comes within 40% of its share.
fn check_frequencies<T>(producer: impl Iterator<Item = T>, epoch: &[T], epochs: usize)
where
    T: Ord + Hash + Debug,
{
    let rows: Vec<T> = producer.collect();
    assert_eq!(rows.len(), epoch.len() * epochs);
    let mut counts = HashMap::new();
    for order in rows.chunks(epoch.len()) {
        assert!(epoch.iter().all(|row| order.contains(row)), "{order:?}");
        *counts.entry(order).or_insert(0.0) += 1.0;
    }
    assert_eq!(counts.len(), (1..=epoch.len()).product::<usize>());
    let share = epochs as f64 / counts.len() as f64;
    assert!(counts.values().all(|count| f64::abs(count - share) < 0.4 * share), "{counts:?}");
}

#[test]
fn shuffling_stays_within_an_epoch_and_favours_no_order() -> Result<(), SettingError> {
    let letters = ["a", "b", "c"];
    check_frequencies(EpochProducer::items(letters)?.shuffle(271_828).epochs(600)?, &letters, 600);
    check_frequencies(EpochProducer::range(0..2)?.shuffle(314_159).epochs(200)?, &[0, 1], 200);
    let slices = EpochProducer::items(["A", "B", "D", "G"])?.beside([7, 3, 5, 2])?;
    let pairs = [("A", 7), ("B", 3), ("D", 5), ("G", 2)];
    check_frequencies(slices.shuffle(161_803).epochs(1200)?, &pairs, 1200);
    Ok(())
}

#[test]
fn the_order_depends_on_both_seed_and_epoch() {
    let order = |seed, epoch: usize| -> Vec<u64> {
        let producer = EpochProducer::range(100..150).unwrap().shuffle(seed).forever();
        producer.skip(50 * epoch).take(50).collect()
    };
    assert_eq!(order(0, 1), order(0, 1));
    assert_ne!(order(0, 1), order(0, 0));
    assert_ne!(order(0, 1), order(1, 0));
}

#[test]
fn shuffling_mixes_a_list_that_is_sorted_by_class() {
    let first: Vec<u64> = EpochProducer::range(0..1 << 40).unwrap().shuffle(1).take(64).collect();
    assert!((0..4).all(|class| first.iter().any(|row| row >> 38 == class)));
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let words = || EpochProducer::items(WORDS).unwrap();
    assert_eq!(EpochProducer::items(Vec::<String>::new()).err(), Some(SettingError::NoRows));
    assert_eq!(EpochProducer::range(3..3).err(), Some(SettingError::NoRows));
    assert_eq!(words().epochs(0).err(), Some(SettingError::NoEpochs));
    for found in [5, 7] {
        let error = words().beside(vec![0; found as usize]).err();
        assert_eq!(error, Some(SettingError::UnequalLengths { expected: 6, found }));
    }
    let error = SettingError::MinNotBelowCapacity { min_after_pop: 4, capacity: 4 };
    assert_eq!(queue::shuffled::<u8>(4, 4, 0).err(), Some(error));
    assert!(queue::blocking("empty", queue::fifo::<u8>(0)).is_err());
}

#[test]
fn consumers_can_be_made_while_an_endless_producer_runs() {
    let words =
        EpochProducer::items(WORDS).unwrap().forever().map(Ok).prefetch(32).unwrap().shared();
    for word in WORDS.repeat(2) {
        assert_eq!(words.clone().next().unwrap().unwrap(), word);
    }
}

#[test]
fn file_names_are_matched_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let files = ["match_filenames.0", "match_filenames.1", "match_filenames.2", "other"].map(path);
    files.iter().for_each(|file| std::fs::write(file, "Some contents").unwrap());
    let matching = |pattern| feedline::files::matching([path(pattern)]).unwrap();
    assert_eq!(matching("*"), files);
    assert_eq!(matching("match_filenames.?"), files[..3]);
    assert_eq!(matching("match_filenames.1"), files[1..2]);

    let names = EpochProducer::items(matching("*")).unwrap().epochs(2).unwrap();
    std::fs::write(path("late"), "").unwrap();
    assert!(names.eq([files.clone(), files].concat()));
}
