//! TensorFlow's `shared_name` and iterator handles.

use feedline::iter::{Dataset, SharedDataset};
use feedline::queue::{EpochProducer, Named, Staged};
use feedline::registry::{OpenError, Registry, Shared};

use crate::all;

const NAME: &str = "SHARED_NAME_XYZ";

#[test]
fn a_producers_queue_is_found_by_its_name() {
    fn check<T: Clone + PartialEq + Send + 'static>(producer: impl Iterator<Item = T> + Clone) {
        let registry = Registry::new();
        let open = || Named::fifo(&registry, NAME, (), 32).unwrap();
        let receiver = open().receiver();
        open().sender().feed(producer.clone().map(Ok));
        assert_eq!(receiver.stage().name(), NAME);
        assert!(producer.eq(all(receiver)));
    }
    check(EpochProducer::items(["to", "be", "or", "not", "to", "be"]).unwrap().shuffle(1));
    check(EpochProducer::range(0..5).unwrap().shuffle(1));
    check(EpochProducer::items(["A", "B", "D", "G"]).unwrap().beside([7, 3, 5, 2]).unwrap());
}

#[test]
fn a_second_opening_must_agree_in_everything() {
    let registry = Registry::new();
    let open = |spec, capacity, min, seed| {
        Named::<u8, _>::shuffled(&registry, NAME, spec, capacity, min, seed).map(drop)
    };
    open("int32[2]", 8, 2, 7).and(open("int32[2]", 8, 2, 7)).unwrap();
    let cases = [
        (open("int32[3]", 8, 2, 7), "int32[3]"),
        (open("int32[2]", 9, 2, 7), "capacity: 9"),
        (open("int32[2]", 8, 3, 7), "min_after_pop: 3"),
        (open("int32[2]", 8, 2, 6), "Some(6)"),
        (Named::<u8>::fifo(&registry, NAME, "int32[2]", 8).map(drop), "Named<u8>"),
        (Named::<i8, _>::shuffled(&registry, NAME, "int32[2]", 8, 2, 7).map(drop), "i8"),
    ];
    for (outcome, difference) in cases {
        let message = outcome.unwrap_err().to_string();
        let (open, asked) = message.split_once(", not as ").unwrap();
        assert!(open.contains(NAME) && !open.contains(difference) && asked.contains(difference));
    }
    assert!(registry.remove(NAME) && !registry.remove(NAME));
    open("int32[3]", 8, 2, 7).unwrap();
}

#[test]
fn an_iterator_goes_on_through_any_handle_of_its_name() {
    let registry = Registry::new();
    let missing = registry.get::<SharedDataset<u8>>("rows").err();
    assert_eq!(missing, Some(OpenError::Missing { name: "rows".into() }));
    let mut first = registry.open("rows", (), || (0..3u8).map(Ok).shared()).unwrap();
    assert_eq!(first.next().unwrap().unwrap(), 0);
    assert_eq!(all(registry.get::<SharedDataset<u8>>("rows").unwrap()), [1, 2]);
    assert!(first.next().is_none());
}

#[test]
fn threads_that_race_to_open_a_name_get_one_value() {
    let registry = Registry::new();
    let open = || registry.open("tickets", (), || Shared::new(0..8)).unwrap();
    let mut tickets = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(|| open().next())).map(|thread| thread.join().unwrap())
    });
    tickets.sort_unstable();
    assert!(tickets.into_iter().eq((0..8).map(Some)));
}
