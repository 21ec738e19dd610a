//! Batches that are built row by row, in fixed memory.

use feedline::buffer::{List, TooSmall};
use feedline::tensor::{
    AnyList, DType, Dense, DenseBuilder, PartialShape, Ragged, RaggedBuilder, Shape, Sparse,
    SparseBuilder, StringList, Strings, TensorError, dense, ragged,
};

#[test]
fn a_dense_builder_takes_only_rows_of_its_shape() -> Result<(), TensorError> {
    let mut batch = DenseBuilder::new(AnyList::new(DType::I16, [0; 1], []), [2])?;
    batch.push(Dense::vector(&[1i16, 2]))?;
    let refusals = [
        batch.push(Dense::vector(&[1i16])),
        batch.push(Dense::scalar(&1i16)),
        batch.push(Dense::vector(&[1u16, 2])),
    ];
    let expected = [
        TensorError::Dim { axis: 0, expected: 2, found: 1 },
        TensorError::Rank { expected: 1, found: 0 },
        TensorError::DType { expected: DType::I16, found: DType::U16 },
    ];
    assert_eq!(refusals, expected.map(Err));

    batch.append_slots(2)?.copy_from_slice(&[3i16, 9]);
    batch.truncate_open(1);
    assert_eq!(batch.close_row(), Err(TensorError::Count { expected: 2, found: 1 }));
    assert_eq!(batch.view(), dense![[1i16, 2]].view());
    batch.append_zeros(1)?;
    batch.close_row()?;
    assert_eq!(batch.view(), dense![[1i16, 2], [3, 0]].view());
    batch.clear();
    assert_eq!(batch.view().shape(), Shape::of([0, 2]));
    Ok(())
}

#[test]
fn a_sparse_batch_has_the_largest_sizes_and_keeps_the_order_of_entries() -> Result<(), TensorError>
{
    let mut batch = SparseBuilder::new(List::new([0; 9]), [0i32; 15]);
    batch.reset([0, 0])?;
    batch.push(Sparse::new(&[1i64, 4, 0, 0], &[1, 2], [2, 5])?)?;
    batch.push(Sparse::new(&[4, 1], &[3], [5, 2])?)?;
    let two = Sparse::new(&[0, 1, 4, 0, 0, 0, 1, 4, 1], &[1, 2, 3], [2, 5, 5])?;
    assert_eq!(batch.view(), two);

    // Neither a row that does not fit nor one that is taken back leaves a trace.
    let refused = batch.push_dense(dense![[1, 2, 3]].view());
    assert_eq!(refused, Err(TooSmall { needed: 18, capacity: 15 }.into()));
    assert_eq!(batch.close_row(), Err(TensorError::Rank { expected: 2, found: 1 }));
    batch.push(Sparse::new(&[8, 8], &[4], [9, 9])?)?;
    batch.truncate(2);
    assert_eq!(batch.view(), two);

    batch.clear();
    batch.push_dense(dense![[0], [7]].view())?;
    assert_eq!(batch.view(), Sparse::new(&[0, 0, 0, 0, 1, 0], &[0, 7], [1, 2, 1])?);
    Ok(())
}

#[test]
fn a_ragged_row_that_does_not_fit_leaves_no_trace_whichever_buffer_is_short() {
    let (first, second) = (ragged![["a"], ["bc"]], ragged![["d", "e"], [], ["f"]]);
    let needed = [6, 6, 3, 6];
    for short in 0..=needed.len() {
        let [bytes, offsets, outer, inner] =
            std::array::from_fn(|at| needed[at] - usize::from(at == short));
        let (mut bytes, mut offsets) = (vec![0xaa; bytes], vec![99; offsets]);
        let (mut outer, mut inner) = (vec![99i32; outer], vec![99; inner]);
        let strings = StringList::new(&mut bytes[..], &mut offsets[..]);
        let mut batch = RaggedBuilder::new(strings, [&mut outer[..], &mut inner[..]]);
        batch.push(first.view()).unwrap();
        let fits = batch.push(second.view()).is_ok();
        assert_eq!(fits, short == needed.len());
        let rest = if fits { ", [['d', 'e'], [], ['f']]" } else { "" };
        assert_eq!(batch.view().to_string(), format!("[[['a'], ['bc']]{rest}]"));

        batch.truncate(0);
        batch.push(first.view()).unwrap();
        assert_eq!(batch.view().to_string(), "[[['a'], ['bc']]]");
    }
}

#[test]
fn nested_lists_are_closed_from_the_inside_out() -> Result<(), TensorError> {
    let mut batch = RaggedBuilder::new(StringList::new([0; 4], [0; 4]), [[0i64; 4]; 2]);
    batch.append(Strings::one(b"a"))?;
    assert_eq!(batch.close_row(), Err(TensorError::Count { expected: 0, found: 1 }));
    batch.close_list(1)?;
    batch.close_list(1)?;
    assert!(batch.view().is_empty() && batch.push(ragged![["b"]].view()).is_err());
    batch.close_row()?;
    batch.close_row()?;
    assert_eq!(batch.view(), ragged![[["a"], []], []].view());
    assert!(batch.close_list(2).is_err());

    let mut deeper = RaggedBuilder::new(List::new([0; 1]), [[0i32; 2]; 3]);
    deeper.close_list(2)?;
    assert_eq!(deeper.close_row(), Err(TensorError::Count { expected: 0, found: 1 }));
    Ok(())
}

#[test]
fn a_ragged_builder_keeps_the_sizes_that_its_row_shape_knows() -> Result<(), TensorError> {
    let mut batch = RaggedBuilder::new(List::new([0; 12]), [[0; 8]; 2]);
    batch.reset([None, Some(2)], 1)?;
    batch.push(ragged![[1, 2], [3, 4]].view())?;
    let uneven = TensorError::Dim { axis: 1, expected: 2, found: 1 };
    assert_eq!(batch.push(ragged![[1, 2], [3]].view()), Err(uneven));
    batch.append(&[5])?;
    assert_eq!(batch.close_row(), Err(TensorError::Indivisible { len: 1, by: 2 }));
    batch.append(&[6])?;
    batch.close_row()?;
    assert_eq!(batch.view().flat_values(), dense![[1, 2], [3, 4], [5, 6]].view());

    batch.reset([Some(2), None], 2)?;
    batch.push(Ragged::from_splits(&[1, 2, 3], &[0, 2, 3])?)?;
    assert!(batch.push_dense(dense![[1]].view()).is_err());
    assert_eq!(batch.view().shape(), PartialShape::of([Some(1), Some(2), None]));

    assert_eq!(batch.reset([None, None], 1), Err(TensorError::NotUniform { axis: 1 }));
    assert_eq!(batch.reset(PartialShape::UNKNOWN, 1), Err(TensorError::UnknownRank));
    assert_eq!(batch.reset([None; 3], 3), Err(TensorError::RaggedRank { expected: 2, found: 3 }));
    Ok(())
}
