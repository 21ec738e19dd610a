//! Seeded cases whose answers come from nested vectors and plain loops.

use std::collections::BTreeMap;

use feedline_tests::seeded;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use crate::cases::{check, list, size};

const CASES: u64 = 150;

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn each(mut case: impl FnMut(&mut Self)) {
        (0..CASES).for_each(|seed| case(&mut Self(seeded(seed))));
    }

    fn up_to(&mut self, most: usize) -> usize {
        self.0.random_range(0..=most)
    }

    fn several(&mut self, count: usize, most: usize) -> Vec<usize> {
        (0..count).map(|_| self.up_to(most)).collect()
    }

    fn shape(&mut self, min_rank: usize) -> Vec<usize> {
        let rank = min_rank + self.up_to(4 - min_rank);
        (0..rank).map(|_| self.up_to(2) + self.up_to(2)).collect()
    }

    /// Nested lists of `shape`, in which `None` is a ragged dimension.
    fn lists(&mut self, shape: &[Option<usize>]) -> Value {
        let Some((dim, inner)) = shape.split_first() else { return json!(self.up_to(9)) };
        (0..dim.unwrap_or_else(|| self.up_to(3))).map(|_| self.lists(inner)).collect()
    }

    /// Entries inside `shape`, in random order.
    fn entries(&mut self, shape: &[usize]) -> Entries {
        let mut indices = indices(shape);
        indices.shuffle(&mut self.0);
        indices.truncate(self.up_to(30));
        indices.into_iter().map(|index| (index, 1 + self.up_to(8))).collect()
    }
}

/// Every index of `shape`, in row-major order.
fn indices(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![vec![]], |outer, &dim| {
        outer.iter().flat_map(|outer| (0..dim).map(|at| [outer, &[at][..]].concat())).collect()
    })
}

fn dense(shape: &[usize], value_at: impl FnMut(Vec<usize>) -> usize) -> Value {
    json!([shape, indices(shape).into_iter().map(value_at).collect::<Vec<_>>()])
}

fn zip(a: &[usize], b: &[usize], combine: fn(usize, usize) -> usize) -> Vec<usize> {
    a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect()
}

fn with(index: &[usize], axis: usize, at: usize) -> Vec<usize> {
    [&index[..axis], &[at], &index[axis + 1..]].concat()
}

#[test]
fn dense_operations_agree_with_a_map_from_indices() {
    Random::each(|random| {
        let shape = random.shape(0);
        let at: BTreeMap<_, _> =
            indices(&shape).into_iter().map(|index| (index, random.up_to(99))).collect();
        let x = dense(&shape, |index| at[&index]);

        let start: Vec<_> = shape.iter().map(|&dim| random.up_to(dim / 2)).collect();
        let size: Vec<_> = shape
            .iter()
            .zip(&start)
            .map(|(dim, start)| dim - start - random.up_to((dim - start) / 2))
            .collect();
        let block = dense(&size, |index| at[&zip(&index, &start, |a, b| a + b)]);
        check("dense_slice", &[x.clone(), json!(start), json!(size)], &block);

        let multiples: Vec<_> = shape.iter().map(|_| 1 + random.up_to(1)).collect();
        let tiled = dense(&zip(&shape, &multiples, |a, b| a * b), |index| {
            at[&zip(&index, &shape, |a, b| a % b)]
        });
        check("dense_tile", &[x.clone(), json!(multiples)], &tiled);

        let stacked =
            dense(
                &[&[2], &shape[..]].concat(),
                |index| if index[0] == 0 { at[&index[1..]] } else { 5 },
            );
        check("dense_stack", &[json!([x, dense(&shape, |_| 5)])], &stacked);

        if let Some(&len @ 1..) = shape.first() {
            let rows = random.several(3, len - 1);
            let gathered = dense(&with(&shape, 0, 3), |index| at[&with(&index, 0, rows[index[0]])]);
            check("dense_gather", &[x, json!(rows)], &gathered);
        }
    });
}

type Entries = Vec<(Vec<usize>, usize)>;

fn sparse(shape: &[usize], entries: &Entries) -> Value {
    let (indices, values): (Vec<_>, Vec<_>) = entries.iter().cloned().unzip();
    json!([shape, indices.concat(), values])
}

fn sorted(entries: &Entries) -> Entries {
    let mut entries = entries.clone();
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    entries
}

/// The entries to which `new_index` gives an index.
fn moved(entries: &Entries, new_index: impl Fn(&[usize]) -> Option<Vec<usize>>) -> Entries {
    entries.iter().filter_map(|(index, value)| Some((new_index(index)?, *value))).collect()
}

#[test]
fn sparse_operations_agree_with_a_list_of_entries() {
    Random::each(|random| {
        let shape = random.shape(0);
        let entries = random.entries(&shape);
        let (x, ordered) = (sparse(&shape, &entries), sparse(&shape, &sorted(&entries)));

        // With repeated indices; and in a shape too large for an index to be sorted as one number.
        let doubled: Entries = entries
            .iter()
            .flat_map(|(index, value)| [(index.clone(), *value), (index.clone(), 0)])
            .collect();
        for shape in [shape.clone(), vec![1 << 30; shape.len()]] {
            check(
                "sparse_reorder",
                &[sparse(&shape, &doubled)],
                &sparse(&shape, &sorted(&doubled)),
            );
        }

        let at: BTreeMap<_, _> = entries.iter().cloned().collect();
        let filled = |fill| dense(&shape, |index| *at.get(&index).unwrap_or(&fill));
        check("sparse_to_dense", &[ordered.clone(), json!(11)], &filled(11));
        check("sparse_from_dense", &[filled(0)], &ordered);

        let reversed: Vec<_> = shape.iter().rev().copied().collect();
        let places: BTreeMap<_, _> = indices(&shape).into_iter().zip(indices(&reversed)).collect();
        let reshaped = moved(&entries, |index| places.get(index).cloned());
        check("sparse_reshape", &[x.clone(), json!(reversed)], &sparse(&reversed, &reshaped));

        let (start, size) = (random.several(shape.len(), 1), random.several(shape.len(), 5));
        let block = zip(&zip(&shape, &start, usize::saturating_sub), &size, usize::min);
        let inside = |index: &[usize]| {
            indices(&block).into_iter().find(|at| zip(at, &start, |a, b| a + b) == index)
        };
        check(
            "sparse_slice",
            &[x, json!(start), json!(size)],
            &sparse(&block, &moved(&entries, inside)),
        );
    });
}

#[test]
fn sparse_joins_and_cuts_agree_with_a_list_of_entries() {
    Random::each(|random| {
        let shape = random.shape(1);
        let axis = random.up_to(shape.len() - 1);
        let (mut parts, mut joined, mut stacked) = (Vec::new(), Vec::new(), Vec::new());
        let (mut total, mut longest) = (0, 0);
        for (number, size) in random.several(4, 3).into_iter().enumerate() {
            let entries = random.entries(&with(&shape, axis, size));
            parts.push(sparse(&with(&shape, axis, size), &entries));
            joined.extend(moved(&entries, |index| Some(with(index, axis, index[axis] + total))));
            stacked.extend(moved(&entries, |index| Some([&[number], index].concat())));
            (total, longest) = (total + size, longest.max(size));
        }
        let batch_shape = [&[4], &with(&shape, axis, longest)[..]].concat();
        check("sparse_stack", &[json!(parts)], &sparse(&batch_shape, &stacked));
        let (shape, joined) = (with(&shape, axis, total), sorted(&joined));
        let whole = sparse(&shape, &joined);
        check("sparse_concat", &[json!(parts), json!(axis)], &whole);

        let pieces = (0..3).map(|piece| {
            let size = |piece| (0..total).filter(|at| at % 3 == piece).count();
            let start: usize = (0..piece).map(size).sum();
            let inside = |index: &[usize]| (start..start + size(piece)).contains(&index[axis]);
            let entries = moved(&joined, |index| {
                inside(index).then(|| with(index, axis, index[axis] - start))
            });
            sparse(&with(&shape, axis, size(piece)), &entries)
        });
        let pieces = if total < 3 { Value::Null } else { pieces.collect() };
        check("sparse_split", &[whole.clone(), json!(axis), json!(3)], &pieces);

        let row = |row| {
            sparse(
                &shape[1..],
                &moved(&joined, |index| (index[0] == row).then(|| index[1..].to_vec())),
            )
        };
        check("sparse_unstack", std::slice::from_ref(&whole), &(0..shape[0]).map(row).collect());

        let keep = random.several(shape[0], 1);
        let kept_before = |row: usize| keep[..row].iter().sum();
        let kept = moved(&joined, |index| {
            (keep[index[0]] == 1).then(|| with(index, 0, kept_before(index[0])))
        });
        check(
            "sparse_filter_rows",
            &[whole, json!(keep)],
            &sparse(&with(&shape, 0, kept_before(shape[0])), &kept),
        );
    });
}

/// The items `depth` levels inside the items of `lists`.
fn items(lists: &Value, depth: usize) -> Vec<Value> {
    (0..depth).fold(list(lists).to_vec(), |items, _| items.iter().flat_map(list).cloned().collect())
}

/// `lists`, which have `shape`, as partitions and flat values.
fn ragged(lists: &Value, shape: &[Option<usize>], ragged_rank: usize) -> Value {
    let partitions = (0..ragged_rank).map(|depth| {
        let rows = items(lists, depth);
        let split = |row: usize| rows[..row].iter().map(|row| list(row).len()).sum::<usize>();
        match shape[depth + 1] {
            Some(len) => json!({"rows": rows.len(), "len": len}),
            None => (0..=rows.len()).map(split).collect(),
        }
    });
    let flat_shape = [&[Some(items(lists, ragged_rank).len())], &shape[ragged_rank + 1..]].concat();
    json!([partitions.collect::<Value>(), [flat_shape, items(lists, shape.len() - 1)]])
}

/// `lists` with `change` applied to each list along `axis`, in order.
fn along(lists: &Value, axis: usize, change: &mut impl FnMut(&Value) -> Value) -> Value {
    if axis == 0 {
        change(lists)
    } else {
        list(lists).iter().map(|row| along(row, axis - 1, change)).collect()
    }
}

fn entries_of(lists: &Value) -> Entries {
    let Value::Array(rows) = lists else { return vec![(vec![], size(lists))] };
    let inside = |(row, lists)| moved(&entries_of(lists), |index| Some([&[row], index].concat()));
    rows.iter().enumerate().flat_map(inside).collect()
}

/// Runs `case` on random lists, with their shape and ragged rank.
fn each_ragged(mut case: impl FnMut(&mut Random, &Value, &[Option<usize>], usize)) {
    Random::each(|random| {
        let ragged_rank = random.up_to(3);
        let rank = (ragged_rank + 1 + random.up_to(2)).max(2);
        let mut dim = |axis| {
            let is_ragged = (1..=ragged_rank).contains(&axis) && random.up_to(3) > 0;
            (!is_ragged).then(|| random.up_to(2) + random.up_to(1) + random.up_to(1))
        };
        let shape: Vec<_> = (0..rank).map(&mut dim).collect();
        let lists = random.lists(&shape);
        case(random, &lists, &shape, ragged_rank);
    });
}

#[test]
fn ragged_conversions_agree_with_nested_lists() {
    each_ragged(|random, lists, shape, ragged_rank| {
        let (x, entries) = (ragged(lists, shape, ragged_rank), entries_of(lists));
        let longest = |axis: usize| items(lists, axis - 1).iter().map(|row| list(row).len()).max();
        let bound = |axis: usize| shape[axis].or_else(|| longest(axis)).unwrap_or(0);
        let bounds: Vec<_> = (0..shape.len()).map(bound).collect();
        check("ragged_to_sparse", std::slice::from_ref(&x), &sparse(&bounds, &entries));
        check(
            "ragged_to_string",
            &[x.clone(), Value::Null],
            &json!(lists.to_string().replace(',', ", ")),
        );

        let wanted: Vec<_> =
            shape.iter().map(|_| (random.up_to(2) == 0).then(|| random.up_to(3))).collect();
        let dims: Vec<_> =
            wanted.iter().zip(bounds).map(|(wanted, bound)| wanted.unwrap_or(bound)).collect();
        let at: BTreeMap<_, _> = entries.into_iter().collect();
        let padded = dense(&dims, |index| *at.get(&index).unwrap_or(&11));
        check("ragged_to_dense", &[x, json!(wanted), json!(11)], &padded);
    });
}

#[test]
fn ragged_operations_agree_with_nested_lists() {
    each_ragged(|random, lists, shape, ragged_rank| {
        let (x, rows) = (ragged(lists, shape, ragged_rank), list(lists));
        let unstacked = rows.iter().map(|row| json!([row, ragged_rank.saturating_sub(1)]));
        check("ragged_unstack", std::slice::from_ref(&x), &unstacked.collect());

        let other_shape: Vec<_> =
            shape.iter().map(|dim| dim.map(|dim| dim + random.up_to(1))).collect();
        let other = random.lists(&other_shape);
        check(
            "ragged_stack",
            &[json!([x, ragged(&other, &other_shape, ragged_rank)])],
            &json!([lists, other]),
        );

        let picked = random.several(rows.len().min(1) * 3, rows.len().saturating_sub(1));
        let gathered: Value = picked.iter().map(|&row| rows[row].clone()).collect();
        check("ragged_gather", &[x.clone(), json!(picked)], &json!([gathered, ragged_rank]));

        let axis = random.up_to(shape.len() - 1);
        let mask = along(lists, axis, &mut |row| json!(random.several(list(row).len(), 1)));
        let mut keep = items(&mask, axis).into_iter();
        let mut kept =
            |row: &Value| list(row).iter().filter(|_| keep.next().unwrap() == 1).cloned().collect();
        let masked = json!([along(lists, axis, &mut kept), ragged_rank.max(axis)]);
        check("ragged_boolean_mask", &[x.clone(), ragged(&mask, &shape[..=axis], axis)], &masked);

        let len = shape[axis].unwrap_or(0);
        let cut = random.up_to(len);
        let piece = |range: std::ops::Range<usize>| {
            along(lists, axis, &mut |row| json!(list(row)[range.clone()]))
        };
        let pieces = shape[axis].map(|len| [piece(0..cut), piece(cut..len)]);
        check("ragged_split", &[x.clone(), json!(axis), json!([cut, len - cut])], &json!(pieces));

        let inner = axis + random.up_to(shape.len() - 1 - axis);
        let merged = along(lists, axis, &mut |row| json!(items(row, inner - axis)));
        let partitions_left =
            (1..=ragged_rank).filter(|dim| !(axis + 1..=inner).contains(dim)).count();
        check(
            "ragged_merge_dims",
            &[x, json!(axis), json!(inner)],
            &json!([merged, partitions_left]),
        );
    });
}

#[test]
fn batched_products_agree_with_three_loops() {
    Random::each(|random| {
        let (left, right) = (random.up_to(1) == 1, random.up_to(1) == 1);
        let (mut a, mut b, mut products) = (Vec::new(), Vec::new(), Vec::new());
        let matrix =
            |rows, columns, at: &dyn Fn(usize, usize) -> usize, transposed: bool| -> Value {
                let (rows, columns) = if transposed { (columns, rows) } else { (rows, columns) };
                let at = |i, j| if transposed { at(j, i) } else { at(i, j) };
                (0..rows).map(|i| (0..columns).map(|j| at(i, j)).collect::<Value>()).collect()
            };
        for _ in 0..random.up_to(3) {
            let [rows, terms, columns] = [(); 3].map(|()| 1 + random.up_to(3));
            let (x, y) = (random.several(16, 9), random.several(16, 9));
            a.push(matrix(rows, terms, &|i, j| x[i * 4 + j], left));
            b.push(matrix(terms, columns, &|j, k| y[j * 4 + k], right));
            let sum = |i, k| (0..terms).map(|j| x[i * 4 + j] * y[j * 4 + k]).sum();
            products.push(matrix(rows, columns, &sum, false));
        }
        let [a, b] = [a, b].map(|side| ragged(&json!(side), &[None; 3], 2));
        check("ragged_matmul", &[a, b, json!(left), json!(right)], &json!([products, 2]));
    });
}
