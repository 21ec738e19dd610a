//! The adapters that run on the caller's thread.

use feedline::iter::{self, Dataset, Staged};
use feedline::random::Philox;
use feedline::{ErrorKind, Result};

use crate::{all, fault, story};

fn numbers(len: u32) -> impl Iterator<Item = Result<u32>> {
    (0..len).map(Ok)
}

/// 0, 1, 2, an error, 3, 4.
fn broken() -> impl Iterator<Item = Result<u32>> {
    numbers(3).chain([Err(fault("bad")), Ok(3), Ok(4)])
}

#[test]
fn a_buffer_that_holds_everything_gives_the_order_of_tensorflows_queue() {
    let shuffled = numbers(10).shuffle(usize::MAX, Philox::new(42)).unwrap();
    assert_eq!(all(shuffled), [2, 1, 5, 7, 6, 3, 0, 9, 8, 4]);
}

#[test]
fn epochs_do_not_mix_and_each_has_its_own_order() {
    let epoch = |epoch| numbers(20).shuffle(8, Philox::for_epoch(1, epoch));
    let mut rows = all(iter::repeat(Some(3), epoch).unwrap());
    assert_ne!(rows[..20], rows[20..40]);
    rows.chunks_mut(20).for_each(<[u32]>::sort_unstable);
    assert_eq!(rows, all(numbers(20)).repeat(3));
}

#[test]
fn repeating_for_ever_ends_at_an_epoch_with_no_element() {
    assert_eq!(story(iter::repeat(None, |n| Ok(numbers(2 - n as u32))).unwrap()), "0 1 0");
    assert_eq!(story(iter::repeat(None, |_| Ok(broken().skip(3).take(1))).unwrap()), "<bad>");
    let unopened = |epoch| if epoch == 0 { Ok(numbers(1)) } else { Err(fault("gone")) };
    assert_eq!(story(iter::repeat(None, unopened).unwrap()), "0 <repeat: gone>");
}

#[test]
fn shards_are_disjoint_and_complete_and_may_be_empty() {
    let shard = |len, index| all(numbers(len).shard(index, 3).unwrap());
    assert_eq!([0, 1, 2].map(|index| shard(7, index)), [&[0, 3, 6][..], &[1, 4], &[2, 5]]);
    assert!(shard(2, 2).is_empty());
}

#[test]
fn an_error_comes_after_all_before_it_and_the_rest_follows() -> Result<()> {
    let mut shuffled: Vec<_> = broken().shuffle(9, Philox::new(1))?.map(Result::ok).collect();
    shuffled.split_mut(Option::is_none).for_each(<[_]>::sort_unstable);
    assert_eq!(shuffled, [Some(0), Some(1), Some(2), None, Some(3), Some(4)]);

    assert_eq!(story(broken().shard(1, 2)?), "1 <bad> 3");
    assert_eq!(story(broken().window(2, 1)?), "[0, 1] [1, 2] [2] <bad> [3, 4] [4]");
    let inputs = [Ok(broken()), Err(fault("gone")), Ok(broken())];
    let expected = "0 1 <gone> 0 1 2 <bad> 2 <bad> 3 4 3 4";
    assert_eq!(story(inputs.into_iter().interleave(2, 2)?), expected);
    assert_eq!(story(broken().prefetch(2)?), "0 1 2 <bad> 3 4");
    assert_eq!(story(broken().parallel_map(3, |n| Ok(n * 2))?), "0 2 4 <bad> 6 8");
    Ok(())
}

#[test]
fn counters_account_for_every_element() -> Result<()> {
    let mut stages = Vec::new();
    let shard = numbers(22).shard(0, 2)?.watched(&mut stages);
    let shuffle = shard.shuffle(4, Philox::new(1))?.named("mix").watched(&mut stages);
    assert_eq!(shuffle.window(2, 3)?.stride(3)?.drop_remainder().watched(&mut stages).count(), 3);
    let expected = [
        "shard: 22 in, 11 out, 11 dropped, at most 1 held",
        "mix: 11 in, 11 out, 0 dropped, at most 4 held",
        "window: 11 in, 4 out, 7 dropped, at most 4 held",
    ];
    let lines: Vec<_> = stages.iter().map(ToString::to_string).collect();
    assert!(lines.iter().map(|line| line.split(';').next().unwrap()).eq(expected), "{lines:?}");
    Ok(())
}

#[test]
fn sizes_that_cannot_work_are_refused_and_huge_ones_cost_nothing() -> Result<()> {
    let inputs = || [Ok(numbers(2)), Ok(numbers(1))].into_iter();
    let refusals = [
        numbers(1).shuffle(0, Philox::new(1)).err(),
        numbers(1).shard(0, 0).err(),
        numbers(1).shard(2, 2).err(),
        numbers(1).window(0, 1).err(),
        numbers(1).window(1, 0).err(),
        numbers(1).window(1, 1)?.stride(0).err(),
        numbers(1).prefetch(0).err(),
        numbers(1).parallel_map(0, Ok).err(),
        numbers(1).parallel_map(usize::MAX, Ok).err(),
        inputs().interleave(0, 1).err(),
        inputs().interleave(1, 0).err(),
        iter::repeat(Some(0), |_| Ok(numbers(1))).err(),
    ];
    for error in refusals.map(Option::unwrap) {
        assert!(error.kind() == ErrorKind::Config && error.stage().is_some(), "{error}");
    }
    assert_eq!(story(inputs().interleave(usize::MAX, usize::MAX)?), "0 1 0");
    assert_eq!(story(numbers(2).window(usize::MAX, usize::MAX)?.stride(usize::MAX)?), "[0]");
    assert_eq!(story(numbers(2).prefetch(usize::MAX)?), "0 1");
    Ok(())
}
