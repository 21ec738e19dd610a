//! Each form of column on the heap, alone and mixed.

use feedline::Result;
use feedline::batch::{AssembledBatch, Batching, Columns, ElementBatch, Form};
use feedline::iter::Dataset;
use feedline::structure::{Element, ElementBuf, Plain, Spec, plain, spec};
use feedline::tensor::{
    AnyTensorBuf, Dense, PartialShape, Shape, Sparse, SparseBuf, dense, ragged,
};

use crate::all;
use crate::rows::tensor;

/// One batch of `rows`, and a blank row after them.
fn batch(columns: Columns, rows: Vec<Vec<AnyTensorBuf>>) -> Result<AssembledBatch<ElementBatch>> {
    let batching = Batching::new(rows.len() + 1).columns(columns.clone()).pad_remainder();
    let rows = rows.into_iter().map(|row| Ok(ElementBuf::new(columns.input_spec(), row)?));
    let batch = rows.batch(batching)?.next().unwrap()?;
    batch.spec().check_components(batch.components())?;
    Ok(batch)
}

fn sparse(indices: &[i64], values: &[i32], shape: &[usize]) -> AnyTensorBuf {
    let shape = Shape::new(shape).unwrap();
    SparseBuf::from(Sparse::new(indices, values, shape).unwrap()).into()
}

#[test]
fn every_form_mixes_in_one_batch() -> Result<()> {
    const SPEC: Spec = spec!(dict { a: i32[?], b: i32[?], c: i32[?], d: i32[?], e: i32[2], f: ragged(string[?, ?]) });
    let fields =
        [("b", Form::PaddedTo([Some(3)].into())), ("c", Form::Ragged), ("d", Form::Sparse)];
    let columns = Columns::new(SPEC, Form::Padded, &fields)?.with_fill("b", Dense::scalar(&-1))?;
    let row = |uneven: AnyTensorBuf, even: AnyTensorBuf, words: AnyTensorBuf| {
        [vec![uneven; 4], vec![even, words]].concat()
    };
    let first = row(dense![7, 0].into(), dense![1, 2].into(), ragged![["x"], []].into());
    let second = row(dense![8].into(), dense![3, 4].into(), ragged![["y", "z"]].into());
    let batch = batch(columns, vec![first, second])?;

    let expected: [AnyTensorBuf; 6] = [
        dense![[7, 0], [8, 0], [0, 0]].into(),
        dense![[7, 0, -1], [8, -1, -1], [-1, -1, -1]].into(),
        ragged![[7, 0], [8], []].into(),
        sparse(&[0, 0, 0, 1, 1, 0], &[7, 0, 8], &[3, 2]),
        dense![[1, 2], [3, 4], [0, 0]].into(),
        ragged![[["x"], []], [["y", "z"]], []].into(),
    ];
    assert_eq!(Vec::from_iter(batch.components()), expected.each_ref().map(AnyTensorBuf::view));
    let lengths = Some(&[2, 1, 0][..]);
    assert_eq!(["a", "b", "c"].map(|path| batch.lengths(path)), [lengths, lengths, None]);
    Ok(())
}

#[test]
fn a_sparse_batch_has_the_largest_sizes_and_keeps_the_order_of_entries() -> Result<()> {
    for spec in [spec!(sparse(i32[?, ?])), spec!(sparse(i32[..]))] {
        let rows = [sparse(&[1, 4, 0, 0], &[1, 2], &[2, 5]), sparse(&[4, 1], &[3], &[5, 2])];
        let columns = Columns::new(spec, Form::Dense, &[])?;
        let batch = batch(columns, rows.map(|row| vec![row]).into())?;
        let expected = sparse(&[0, 1, 4, 0, 0, 0, 1, 4, 1], &[1, 2, 3], &[3, 5, 5]);
        assert_eq!(batch.components().next(), Some(expected.view()));
    }
    Ok(())
}

#[test]
fn a_batch_is_ragged_through_the_last_unknown_size() -> Result<()> {
    let cases = [
        (spec!(i32[2, 2]), "int32 [2,2,2]", "[[0, 0], [0, 0]]"),
        (spec!(i32[2, ?]), "ragged(2) int32 [2,2,?]", "[[], []]"),
        (spec!(i32[?, 2]), "ragged(1) int32 [2,?,2]", "[]"),
    ];
    for (spec, batched, blank) in cases {
        let row = vec![dense![[1, 2], [3, 4]].into()];
        let batch = batch(Columns::new(spec, Form::Ragged, &[])?, vec![row])?;
        assert_eq!(batch.spec().to_string(), batched);
        let values = batch.components().next().unwrap().to_string();
        assert_eq!(values, format!("[[[1, 2], [3, 4]], {blank}]"));
    }
    Ok(())
}

#[test]
fn a_row_longer_than_its_given_size_is_refused_by_path() -> Result<()> {
    let to_two = Form::PaddedTo(PartialShape::of([Some(2)]));
    let columns = Columns::new(spec!(dict { ids: i32[?] }), to_two, &[])?;
    let error = batch(columns, vec![vec![dense![1, 2, 3].into()]]).unwrap_err();
    assert!(error.to_string().starts_with("batch: ids: dimension 0"), "{error}");
    Ok(())
}

#[test]
fn unbatching_keeps_empty_rows_and_batching_restores_the_whole() -> Result<()> {
    const SPEC: Spec = spec!(tuple(i32[?], sparse(i32[?, 4]), ragged(i32[?, ?])));
    let parts = |first: AnyTensorBuf, indices| {
        vec![first, sparse(indices, &[5, 6], &[3, 4]), ragged![[1, 2], [], [3]].into()]
    };
    let split = |parts| [Ok(ElementBuf::new(SPEC, parts).unwrap())].into_iter().unbatch();
    let whole = parts(dense![1, 2, 3].into(), &[0, 3, 2, 1]);
    let rows = all(split(whole.clone()));
    assert_eq!(tensor(&rows[1], "[1]"), sparse(&[], &[], &[4]).view());

    let batching = Batching::new(3).columns(Columns::new(rows[0].spec(), Form::Dense, &[])?);
    let again = all(rows.into_iter().map(Ok).batch(batching)?);
    assert!(again[0].components().eq(whole.iter().map(AnyTensorBuf::view)));

    for wrong in [parts(dense![1, 2].into(), &[0, 3, 2, 1]), parts(whole[0].clone(), &[2, 1, 0, 3])]
    {
        let error = split(wrong).next().unwrap().unwrap_err();
        assert!(error.to_string().starts_with("unbatch: [1]: "), "{error}");
    }
    Ok(())
}

#[test]
fn unbatching_an_absurd_number_of_empty_rows_is_refused_at_once() -> Result<()> {
    let element = ElementBuf::new(spec!(sparse(i32[?])), vec![sparse(&[], &[], &[1 << 60])])?;
    assert!([Ok(element)].into_iter().unbatch().next().unwrap().is_err());
    Ok(())
}

#[test]
fn a_plain_struct_fills_the_same_columns() -> Result<()> {
    plain! {
        struct Sample {
            frame: [i16; 2],
            label: u8,
        }
    }
    let samples = [1, 2].map(|n| Ok(Sample { frame: [n, -n], label: n as u8 }));
    let columns = Columns::new(Sample::SPEC, Form::Dense, &[])?;
    let batch = all(samples.into_iter().batch(Batching::new(2).columns(columns))?).remove(0);
    assert_eq!(tensor(&*batch, "frame").to_string(), "[[1, -1], [2, -2]]");
    assert_eq!(tensor(&*batch, "label").to_string(), "[1, 2]");
    Ok(())
}
