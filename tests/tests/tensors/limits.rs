//! Invalid tensors, huge shapes and buffers that are too small.

use feedline::buffer::{Heap, List, TooSmall};
use feedline::tensor::{
    AnyValues, DType, Dense, DenseBuf, Ragged, RaggedBuf, RaggedBuilder, RowPartition, Shape,
    Sparse, SparseBuf, SparseBuilder, Strings, TensorError, Transpose, dense, ragged,
};
use feedline_tests::seeded;
use rand::seq::IndexedRandom;

#[test]
fn an_invalid_tensor_is_refused_with_its_place_and_cause() {
    let bytes: &[u8] = bytemuck::cast_slice(&[0x0201u64]);
    let order = |indices| Sparse::new(indices, &[1, 2], [9]).unwrap().check_order().err();
    let with_gap = Sparse::new(&[0, 0, 0, 2], &[1, 2], [1, 3]).unwrap();
    let refusals = [
        (Dense::new(&[1, 2, 3], [2, 2]).err(), "expected 4 items, found 3"),
        (Shape::new(&[1; 9]).err(), "rank 9 is above the limit of 8"),
        (Shape::of([1; 8]).batch(1).err(), "rank 9 is above the limit of 8"),
        (Dense::scalar(&1).row(0).err(), "no dimension 0 at rank 0"),
        (Dense::vector(&[1]).slice_rows(0..2).err(), "2 is out of range for size 1"),
        (DenseBuf::from_nested(&[vec![1], vec![]]).err(), "dimension 1: expected size 1, found 0"),
        (DenseBuf::<i32>::stack(&[]).err(), "at least one tensor is needed"),
        (Strings::new(b"ab", &[]).err(), "the first row must start at 0"),
        (Strings::new(b"ab", &[0, 3]).err(), "expected 3 items, found 2"),
        (
            Strings::new(b"ab", &[0, 3, 2]).err(),
            "position 2 of the row bounds is negative or decreasing",
        ),
        (AnyValues::from_bytes(DType::I16, &bytes[..3]).err(), "3 does not divide evenly by 2"),
        (
            AnyValues::from_bytes(DType::I16, &bytes[1..3]).err(),
            "the bytes are not aligned for their dtype",
        ),
        (AnyValues::from_bytes(DType::Bool, bytes).err(), "value 1: a bool must be 0 or 1"),
        (Sparse::new(&[0], &[1], [2, 2]).err(), "expected 2 items, found 1"),
        (
            Sparse::new(&[0, 0, 1, 2], &[1, 2], [2, 2]).err(),
            "entry 1: index 2 is outside dimension 1 of size 2",
        ),
        (Sparse::new(&[-1], &[1], [2]).err(), "entry 0: index -1 is outside dimension 0 of size 2"),
        (Sparse::new(&[0i32], &[1], [1 << 31]).err(), "a size is above the limit of 2147483647"),
        (order(&[2, 1]), "entry 1 is out of order; reorder first"),
        (order(&[2, 2]), "entry 1 repeats the index before it"),
        (
            Sparse::new(&[2, 1], &[1, 2], [9]).unwrap().rows().err(),
            "entry 1 is out of order; reorder first",
        ),
        (
            Ragged::from_sparse(with_gap, &mut [0; 2]).err(),
            "entry 1 has an empty place to its left",
        ),
        (Ragged::from_splits(&[1, 2], &[1, 2]).err(), "the first row must start at 0"),
        (Ragged::from_splits(&[1, 2], &[0, 3]).err(), "expected 3 items, found 2"),
        (
            Ragged::from_splits(&[1], &[0, 2, 1]).err(),
            "position 2 of the row bounds is negative or decreasing",
        ),
        (
            RowPartition::from_lengths(&[i32::MAX, 1], &mut [0; 3]).err(),
            "a size is above the limit of 2147483647",
        ),
    ];
    for (error, message) in refusals {
        assert_eq!(error.map(|error| error.to_string()).as_deref(), Some(message));
    }
}

#[test]
fn linear_indices_use_all_64_bits_and_never_wrap() -> Result<(), TensorError> {
    let (shape, last) = (Shape::of([1 << 32, 1 << 32]), [(1 << 32) - 1; 2]);
    assert_eq!(shape.linear_index(&last)?, u64::MAX);
    assert!(shape.coordinates(u64::MAX).unwrap().eq(last));
    assert!(Shape::of([1 << 33, 1 << 32]).linear_index(&[1 << 32, 0]).is_err());
    assert!(shape.linear_index(&[0, 1 << 32]).is_err() && shape.linear_index(&[0]).is_err());
    assert!(
        Shape::of([2, 3]).coordinates(6).is_none() && Shape::of([2, 0]).coordinates(0).is_none()
    );
    Ok(())
}

#[test]
fn a_huge_sparse_shape_costs_only_its_entries() -> Result<(), TensorError> {
    const HUGE: usize = 1 << 31;
    let indices = [HUGE as i64 - 1, 5, 3, HUGE as i64 - 1];
    let sparse = SparseBuf::from(Sparse::new(&indices, &[1, 2], [HUGE, HUGE])?).reorder()?;
    assert_eq!(
        sparse.reshape([None])?.view().indices(),
        [(4 << 31) - 1, (1 << 62) - (1 << 31) + 5]
    );
    assert_eq!(sparse.slice(&[3, 0], &[1, usize::MAX])?.view().values(), [2]);
    assert_eq!(
        SparseBuf::concat(&[sparse.clone(), sparse.clone()], 1)?.view().values(),
        [2, 2, 1, 1]
    );
    assert!(matches!(sparse.to_dense(0), Err(TensorError::TooSmall(_))));
    assert!(sparse.reshape([None, None]).is_err() && sparse.reshape([None, Some(3)]).is_err());

    let beyond = SparseBuf::from(Sparse::new(&[0i64; 3], &[1], [HUGE; 3])?);
    assert!(matches!(beyond.to_dense(0), Err(TensorError::TooLarge { .. })));
    assert!(matches!(beyond.reshape([None]), Err(TensorError::TooLarge { .. })));
    Ok(())
}

#[test]
fn a_huge_shape_with_no_values_costs_nothing() -> Result<(), TensorError> {
    const HUGE: usize = 1 << 60;
    let empty = DenseBuf::<u8>::new(Vec::new(), [HUGE, 0])?;
    assert_eq!(empty.tile(&[2, 5])?.view().shape(), Shape::of([2 * HUGE, 0]));
    assert_eq!(empty.slice(&[1, 0], &[HUGE - 1, 0])?.view().shape(), Shape::of([HUGE - 1, 0]));
    assert!(empty.tile(&[HUGE, 1]).is_err() && empty.unstack().is_err());
    assert!(DenseBuf::<u8>::new(Vec::new(), [HUGE, HUGE, 0]).is_err());

    let rows = RaggedBuf::from(Ragged::<_, i64>::from_dense(empty.view(), 1)?);
    assert_eq!(rows.to_dense(0)?, empty);
    assert_eq!(rows.to_sparse()?.view().shape(), Shape::of([HUGE, 0]));
    assert!(RaggedBuf::<u8>::from_padded(&empty, 0).is_err());
    assert!(Ragged::<_, i32>::from_dense(empty.view(), 1).is_err());
    Ok(())
}

#[test]
fn splitting_a_huge_shape_with_no_values_costs_nothing() -> Result<(), TensorError> {
    const HUGE: usize = 1 << 50;
    let hollow = |shape: [usize; 3]| Ragged::<_, i64>::from_dense(Dense::new(&[0u8; 0], shape)?, 2);
    let mut outs = [(); 2].map(|()| RaggedBuilder::new(List::new([0u8; 0]), [[0; 0]; 2]));
    hollow([HUGE, 5, 0])?.split_axis(1, Some(&[2, 3]), &mut outs)?;
    assert_eq!(outs[0].view().shape(), Shape::of([HUGE, 2, 0]).into());
    assert_eq!(outs[1].view().shape(), Shape::of([HUGE, 3, 0]).into());
    hollow([HUGE, 5, 0])?.split_axis(2, None, &mut outs)?;
    assert_eq!(outs[1].view().shape(), Shape::of([HUGE, 5, 0]).into());
    Ok(())
}

#[test]
fn a_buffer_that_is_too_small_is_told_the_whole_size() -> Result<(), TensorError> {
    let too_small = |needed, capacity| Some(TensorError::from(TooSmall { needed, capacity }));
    let (matrix, rows) = (dense![[1, 2], [3, 4]], ragged![[1, 2, 3], [], [4]]);
    let out = &mut List::new([0; 3]);
    assert_eq!(matrix.view().tile(&[2, 3], out).err(), too_small(24, 3));
    assert_eq!(matrix.view().gather(&[0; 5], out).err(), too_small(10, 3));
    assert_eq!(rows.view().to_dense(0, out).err(), too_small(9, 3));
    assert_eq!(rows.to_sparse()?.view().to_dense(0, out).err(), too_small(9, 3));

    let out = &mut SparseBuilder::new(List::new([0; 4]), [0; 3]);
    assert_eq!(rows.view().to_sparse(out).err(), too_small(8, 3));
    assert!(out.view().is_empty());
    Ok(())
}

#[test]
fn wild_arguments_give_a_result_or_an_error() -> Result<(), TensorError> {
    let none = DenseBuf::new(Vec::new(), [2, 0, 3])?;
    let tensors = [DenseBuf::from_nested(&7)?, dense![1, 0], dense![[1, 0], [0, 2]], none];
    let (mut rng, mut outcomes) = (seeded(1), Vec::new());
    for dense in tensors.iter().cycle().take(2000) {
        let mut wild = || *[0, 0, 1, 1, 2, 3, 1 << 62, usize::MAX].choose(&mut rng).unwrap();
        let (rank, x, y) = (dense.view().shape().rank(), wild(), wild());
        let [a, b]: [Vec<_>; 2] = [(); 2].map(|()| (0..rank).map(|_| wild()).collect());
        let shape = Shape::new(&a)?;
        let sparse = SparseBuf::<_, i32>::from_dense(dense, 0)?;
        outcomes.extend([
            dense.slice(&a, &b).is_ok(),
            dense.tile(&a).is_ok(),
            dense.gather(&a).is_ok(),
            dense.view().get(&a).is_some(),
            dense.view().reshape(shape).is_ok(),
            dense.view().slice_rows(x..y).is_ok(),
            sparse.slice(&a, &b).is_ok(),
            sparse.reshape(shape).is_ok(),
            sparse.split(x, y).is_ok(),
            SparseBuf::concat(&[sparse.clone(), sparse], x).is_ok(),
            RowPartition::<i64>::uniform(x, y).is_ok(),
            RowPartition::from_row_ids(&[x as i64], Some(y), &mut Heap::new()).is_ok(),
            RowPartition::from_starts(&[0, x as i32], y, &mut [0; 3]).is_ok(),
            RowPartition::from_lengths(&[x as i64, x as i64, y as i64], &mut [0; 4]).is_ok(),
        ]);

        let Ok(rows) = Ragged::<_, i64>::from_dense(dense.view(), wild()) else { continue };
        let mut outs = [(); 2].map(|()| RaggedBuilder::new(List::new([0; 9]), [[0; 9]; 2]));
        outcomes.extend([
            rows.row(x).is_ok(),
            rows.slice_rows(x..y).is_ok(),
            rows.split(x).is_ok(),
            rows.split_axis(x, Some(&[y, wild()]), &mut outs).is_ok(),
            rows.split_axis(x, None, &mut outs[..y.min(2)]).is_ok(),
            rows.merge_dims(x, y, &mut [0; 9]).is_ok(),
            rows.gather(&a, &mut outs[0]).is_ok(),
            rows.trim(&a, &mut outs[0]).is_ok(),
            rows.matmul(&rows, Transpose::Right, &mut outs[0]).is_ok(),
            rows.to_dense_as(shape, 0, &mut List::new([0; 9])).is_ok(),
            outs[1].reset(shape, y).and_then(|()| outs[1].push(rows)).is_ok(),
            outs[1].append_zeros(x).and_then(|()| outs[1].close_list(y)).is_ok(),
            !rows.summary(x).to_string().is_empty() && outs[1].view().is_empty(),
        ]);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
    Ok(())
}
