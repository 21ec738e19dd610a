//! The batcher over the caller's buffers.

use feedline::batch::{BatchError, Batcher, PaddedBuilder};
use feedline::buffer::List;
use feedline::structure::{ElementView, spec};
use feedline::tensor::{
    AnyList, DType, Dense, DenseBuilder, Ragged, RaggedBuilder, SparseBuilder, StringList, Strings,
};
use feedline_tests::seeded;
use rand::RngExt;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn random_rows_agree_with_nested_vectors_and_a_refused_one_changes_nothing() -> Outcome {
    for seed in 0..200 {
        let (mut dice, size) = (seeded(seed), 1 + seed as usize % 4);
        let stores = [List::new([0u8; 64]), List::new([0; 64])];
        let columns = (
            List::new([0usize; 4]),
            PaddedBuilder::new(stores, [0i32; 4], [None])?,
            SparseBuilder::new(List::new([0u8; 32]), [0i32; 64]),
            // This one runs out of room.
            RaggedBuilder::new(List::new([0u8; 9]), [[0i32; 5]]),
        );
        let mut batcher = Batcher::new(size, columns)?.pad_remainder();
        let mut model: Vec<Vec<u8>> = Vec::new();
        for _ in 0..40 {
            let row: Vec<u8> = (0..dice.random_range(0..6)).map(|_| dice.random()).collect();
            let flushes = dice.random_bool(0.2);
            if flushes {
                batcher.flush()?;
            } else {
                let fits = model.concat().len() + row.len() <= 9;
                let pushed = batcher.push((row.len(), &row[..], &row[..], &row[..]));
                assert_eq!(!fits, matches!(pushed, Err(BatchError::Column { index: 3, .. })));
                model.extend(fits.then_some(row));
            }
            assert_eq!(batcher.len(), model.len());
            assert_eq!(batcher.advance(), model.len() == size || (flushes && !model.is_empty()));
            let batch = batcher.current();
            if batch.real_len() == 0 {
                continue;
            }
            assert!(batch.mask().eq((0..size).map(|row| row < model.len())));
            model.resize(size, Vec::new());
            let (lens, padded, sparse, ragged) = *batch;
            assert!(model.iter().map(Vec::len).eq(lens.iter().copied()));
            assert!(padded.lengths().iter().map(|&len| len as usize).eq(lens.iter().copied()));
            assert_eq!(ragged.to_string(), format!("{model:?}"));
            model.iter_mut().for_each(|row| row.resize(*lens.iter().max().unwrap(), 0));
            assert_eq!(padded.values().to_string(), format!("{model:?}"));
            assert_eq!(sparse.to_dense(0, &mut List::new([0; 32]))?, padded.values());
            model.clear();
        }
    }
    Ok(())
}

#[test]
fn a_whole_batch_cannot_be_overwritten_and_a_remainder_is_counted() -> Outcome {
    let mut batcher = Batcher::new(2, List::new([0; 2]))?.drop_remainder();
    batcher.push(1).and(batcher.push(2))?;
    assert_eq!(batcher.push(3), Err(BatchError::Full));
    batcher.flush()?;
    assert!(batcher.advance() && !batcher.advance());
    assert_eq!(*batcher.current(), [1, 2]);
    batcher.push(3).and(batcher.flush())?;
    assert_eq!((batcher.advance(), batcher.dropped()), (false, 1));
    Ok(())
}

#[test]
fn a_row_that_makes_the_padding_too_large_is_refused_and_another_may_follow() -> Outcome {
    let store = || StringList::new([0; 16], [0; 6]);
    let words = |bytes, offsets| Dense::vector(Strings::new(bytes, offsets).unwrap());
    let mut batcher = Batcher::new(2, PaddedBuilder::new([store(), store()], [0i32; 2], [None])?)?;
    batcher.push(words(b"a", &[0, 1]))?;
    assert!(batcher.push(words(b"bcd", &[0, 1, 2, 3])).is_err());
    batcher.push(words(b"efg", &[0, 1, 3]))?;
    assert!(batcher.advance());
    assert_eq!(
        batcher.current().values(),
        Dense::new(words(b"aefg", &[0, 1, 1, 2, 4]).values(), [2, 2])?
    );
    Ok(())
}

#[test]
fn an_element_with_a_spec_fills_a_tuple_of_builders() -> Outcome {
    let store = |dtype| AnyList::new(dtype, [0; 4], [0; 0]);
    let mut lists = RaggedBuilder::new(store(DType::I16), [[0i32; 8]; 2]);
    lists.reset([None, None], 2)?;
    let mut batcher = Batcher::new(2, (DenseBuilder::new(store(DType::U8), [])?, lists))?;

    let words = Ragged::from_splits(&[1i16, 2, 3], &[0i64, 2, 3])?;
    let components = [Dense::scalar(&7u8).into(), words.into()];
    let element =
        ElementView::new(spec!(dict { label: u8[], words: ragged(i16[?, ?]) }), &components)?;
    batcher.push(&element)?;
    assert_eq!(batcher.push(&7u8), Err(BatchError::Misfit));
    assert!(matches!(batcher.push(&(7u8, [[1f32]])), Err(BatchError::Column { index: 1, .. })));
    batcher.push(&(8u8, [[4i16], [5]]))?;
    assert!(batcher.advance());
    let (labels, words) = *batcher.current();
    assert_eq!(format!("{labels} {words}"), "[7, 8] [[[1, 2], [3]], [[4], [5]]]");
    Ok(())
}
