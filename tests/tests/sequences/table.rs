//! The table of sparse tensors by handle.

use std::collections::HashMap;

use feedline::buffer::{Heap, List, TooSmall};
use feedline::registry::Registry;
use feedline::sequence::*;
use feedline::tensor::{
    Sparse, SparseBuf, SparseBuilder, StringList, Strings, TensorError, Values,
};
use feedline::wire::Snapshot;
use feedline_tests::seeded;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::snapshot::forgeries;

type Table = SparseTable<[TableSlot; 4], [u64; table_words_len(4, 1, 8, 8)]>;

fn table() -> Table {
    SparseTable::new([TableSlot::EMPTY; _], [0; _])
}

fn bytes_out() -> SparseBuilder<List<Heap<u8>>, Heap<i64>> {
    SparseBuilder::new(List::new(Heap::new()), Heap::new())
}

#[test]
fn rows_added_through_one_name_are_taken_together_and_renumbered() {
    let registry = Registry::new();
    let add = |indices: &[i64], letters: &[u8]| {
        let offsets: Vec<u32> = (0..=letters.len() as u32).collect();
        let tensor =
            Sparse::new(indices, Strings::new(letters, &offsets).unwrap(), [4, 5]).unwrap();
        let table = open_table(&registry, "a").unwrap();
        table.with(|table| table.add_many(tensor, &mut [Handle::default(); 4]).unwrap().to_vec())
    };
    let (first, second) = (add(&[0, 0, 0, 1, 2, 0], b"abc"), add(&[1, 4, 2, 3], b"de"));

    let mut out = SparseBuilder::new(StringList::new([0; 3], [0; 4]), [0i64; 6]);
    let table = open_table(&registry, "a").unwrap();
    table.with(|table| table.take_many([&first[1..], &second[1..]].concat(), &mut out)).unwrap();
    assert_eq!(out.view().indices(), [1, 0, 3, 4, 4, 3]);
    assert_eq!(out.view().values().items().collect::<Vec<_>>(), [b"c", b"d", b"e"]);
    assert_eq!(out.view().shape().dims(), [6, 5]);
    assert_eq!(table.with(|table| table.len()), 2);

    let segments = SparseBuf::from(out.view()).reshape([2, 3, 5].map(Some)).unwrap();
    assert_eq!(segments.view().indices(), [0, 1, 0, 1, 0, 4, 1, 1, 3]);
}

#[test]
fn a_handle_is_taken_once_and_a_refused_take_takes_none() {
    let (mut table, mut out) = (table(), bytes_out());
    let tensor = Sparse::new(&[2], &[7u8], [3]).unwrap();
    let [a, b] = [(); 2].map(|()| table.add(tensor).unwrap());
    assert_eq!(table.take_many([a, b, a], &mut out), Err(TableError::Stale { position: 2 }));
    let mut floats = SparseBuilder::new(List::new([0.0f32; 2]), [0i32; 4]);
    let wrong_dtype = table.take_many([a], &mut floats);
    assert!(matches!(wrong_dtype, Err(TableError::Tensor(TensorError::DType { .. }))));
    table.take_many([a], &mut out).unwrap();

    // The slot of `a` is in use again, and `a` is still stale.
    table.add(tensor).unwrap();
    assert_eq!(table.take_many([b, a], &mut out), Err(TableError::Stale { position: 1 }));
    assert_eq!(table.remove(Handle::default()), Err(TableError::Stale { position: 0 }));
    assert_eq!((table.len(), table.get(b).unwrap()), (2, tensor.erase()));
}

#[test]
fn a_tensor_that_does_not_fit_or_is_unordered_adds_nothing() {
    let (mut table, mut handles) = (table(), Heap::new());
    let mut refuse = |indices: &[i64], shape: [usize; 2]| {
        let values = vec![1u8; indices.len() / 2];
        let tensor = Sparse::new(indices, &values[..], shape).unwrap();
        let error = table.add_many(tensor, &mut handles).unwrap_err();
        assert!(table.is_empty());
        error
    };
    assert_eq!(
        refuse(&[], [1 << 30, 1]),
        TableError::Slots(TooSmall { needed: 1 << 30, capacity: 4 })
    );
    assert_eq!(refuse(&[1, 0, 0, 0], [2, 1]), TensorError::Unordered { entry: 1 }.into());
    assert!(matches!(refuse(&[0; 100], [2, 1]), TableError::Words(_)));
}

#[test]
fn random_adds_and_takes_agree_with_a_map_in_the_stated_room_and_across_snapshots() {
    let (mut rng, mut table, mut out) = (seeded(3), table(), bytes_out());
    let (mut held, mut order) = (HashMap::<Handle, Vec<u8>>::new(), Vec::new());
    for _ in 0..3000 {
        let room = 8 - held.values().map(Vec::len).sum::<usize>();
        if held.len() < 4 && rng.random() {
            let values: Vec<u8> = (0..rng.random_range(0..=room)).map(|_| rng.random()).collect();
            let indices: Vec<i32> = (0..values.len() as i32).collect();
            let handle = table.add(Sparse::new(&indices, &values[..], [8]).unwrap()).unwrap();
            assert_eq!(held.insert(handle, values), None);
            order.push(handle);
        } else {
            order.shuffle(&mut rng);
            let taken =
                order.split_off(order.len().saturating_sub(*[1, 2].choose(&mut rng).unwrap()));
            table.take_many(taken.iter().copied(), &mut out).unwrap();
            let expected: Vec<u8> = taken.iter().flat_map(|it| held.remove(it).unwrap()).collect();
            assert_eq!((out.len(), out.view().values()), (taken.len(), &expected[..]));
        }
        if rng.random_ratio(1, 4) {
            let mut fresh = self::table();
            fresh.restore(table.save(&mut Heap::new()).unwrap()).unwrap();
            table = fresh;
        }
        assert_eq!(table.len(), held.len());
    }
}

#[test]
fn a_forged_snapshot_gives_errors_and_no_panic() {
    let mut table = table();
    let handle = table.add(Sparse::new(&[1], Strings::one(b"ab"), [2]).unwrap()).unwrap();
    let snapshot = table.save(&mut Heap::new()).unwrap().to_vec();
    let is_readable = |forged: &Vec<u8>| table.restore(forged).is_ok() && table.get(handle).is_ok();
    let readable = forgeries(&snapshot).filter(is_readable).count();
    assert!((1..forgeries(&snapshot).count()).contains(&readable));
}
