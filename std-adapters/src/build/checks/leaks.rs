//! Finds readings that are in two splits, at any offset or timestamp.
//!
//! A rolling hash covers the last few rows. The first pass keeps some of those hashes from every
//! recording, however short, as marks. The second looks for the marks at every row.

use std::collections::{BTreeMap, HashMap};

use crate::build::gather::Tally;
use crate::build::logs::Log;
use crate::build::spool::Spool;
use crate::log::Break;
use crate::recipe::Split;
use crate::{Finding, FindingKind, Result, names};

/// A hash covers about this many readings, and at least 8 rows: too many to agree by chance.
const READINGS_HASHED: usize = 64;

/// A recording gets this many marks at the least, and all of them about this many more.
const MARKS_PER_RECORDING: u64 = 4;
const MARKS_IN_ALL: u64 = 100_000;

/// One shared mark could be chance, among billions of rows of a nearly quiet sensor.
const LEAST_SHARED: u32 = 2;

/// What comes this often in one recording is a test tone or a pattern, which any log may have.
const PERIODIC: u32 = 3;

/// Sound below four counts of 16 bits is dither, and a converter may give every clip the same.
const SILENCE: f32 = 4.0 / 32768.0;

/// An odd multiplier (2^64 over the golden ratio) that mixes every bit into the high bits.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A set of logs that were read together.
pub(in crate::build) struct Readings<'a> {
    pub rows: Spool,
    pub logs: &'a [Log],
    pub tally: &'a Tally,
}

/// Where a hash was seen: the set, the log and the subject, by their numbers, and the split.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    set: u8,
    log: u32,
    subject: u32,
    split: Split,
}

#[derive(Default)]
struct Mark {
    /// For each split, the first source that has it.
    sources: [Option<Source>; 3],
    /// The latest recording that has it, and how often.
    latest: ((u8, usize), u32),
    is_periodic: bool,
    /// Whether it is the hash of a whole recording.
    is_whole: bool,
}

pub(in crate::build) fn find_leaks(sets: &[Readings<'_>]) -> Result<Vec<Finding>> {
    let mut marks = choose_marks(sets)?;
    // Nearly every row has no mark, and a bit says so sooner than the table.
    let bits = (64 * marks.len()).next_power_of_two().clamp(1 << 12, 1 << 26);
    let bit_of = |hash: u64| (hash >> 16) as usize % bits;
    let mut may_be_mark = vec![0u64; bits / 64];
    marks.keys().for_each(|&hash| may_be_mark[bit_of(hash) / 64] |= 1 << (bit_of(hash) % 64));
    let passes = |hash: &&u64| may_be_mark[bit_of(**hash) / 64] >> (bit_of(**hash) % 64) & 1 == 1;
    for_each_hash(sets, |recording, source, hashes, _| {
        for hash in hashes.iter().filter(passes) {
            let Some(mark) = marks.get_mut(hash) else { continue };
            mark.sources[source.split as usize].get_or_insert(source);
            let recording = (source.set, recording);
            mark.latest =
                (recording, 1 + if mark.latest.0 == recording { mark.latest.1 } else { 0 });
            mark.is_periodic |= mark.latest.1 >= PERIODIC;
        }
    })?;

    let mut shared = BTreeMap::<(Source, Source), u32>::new();
    for Mark { sources: [train, test, validation], is_whole, .. } in
        marks.values().filter(|mark| !mark.is_periodic)
    {
        for pair in
            [test.zip(*train), validation.zip(*train), test.zip(*validation)].into_iter().flatten()
        {
            *shared.entry(pair).or_default() += if *is_whole { LEAST_SHARED } else { 1 };
        }
    }
    let mut leaks: Vec<_> =
        shared.into_iter().filter(|&(_, count)| count >= LEAST_SHARED).collect();
    leaks.dedup_by_key(|((held_out, _), _)| *held_out);
    let readings = |Source { set, subject, split, .. }| {
        let name = sets[usize::from(set)].tally.subjects.met.names.get(subject as usize);
        let of = name.map(|name| format!(" of `{}`", names::shorten(name)));
        format!("{} readings{}", split.name(), of.unwrap_or_default())
    };
    let finding = |((held_out, other), _): ((Source, Source), u32)| {
        let [log, other_log] =
            [held_out, other].map(|of| &sets[usize::from(of.set)].logs[of.log as usize]);
        let cause =
            format!("{} are also {}, in {}", readings(held_out), readings(other), other_log.name);
        FindingKind::Leak.found(cause).in_file(&log.path)
    };
    Ok(leaks.into_iter().map(finding).collect())
}

/// Takes a mark every so many hashes of each recording, and the hash of the whole.
fn choose_marks(sets: &[Readings<'_>]) -> Result<HashMap<u64, Mark>> {
    let widest = sets.iter().map(|set| set.rows.rows()).sum::<u64>() / MARKS_IN_ALL;
    let (mut marks, mut current, mut due) = (HashMap::new(), None, 0);
    for_each_hash(sets, |recording, Source { set, .. }, hashes, is_whole| {
        due = if current.replace((set, recording)) == Some((set, recording)) { due } else { 0 };
        let len = sets[usize::from(set)].rows.recording_lens[recording];
        let apart = (len.saturating_sub(READINGS_HASHED as u64) / MARKS_PER_RECORDING).min(widest);
        due = if is_whole { 0 } else { due };
        while let Some(&hash) = hashes.get(due) {
            marks.insert(hash, Mark { is_whole, ..Mark::default() });
            due += 1 + apart as usize;
        }
        due -= hashes.len();
    })?;
    Ok(marks)
}

/// Calls `visit` with the recording, source and hashes of the runs of rows that are telling, and
/// with those of each whole recording that is, saying which it is. Many hashes come at once, so
/// that looking up one need not wait for the memory of the last.
fn for_each_hash(
    sets: &[Readings<'_>],
    mut visit: impl FnMut(usize, Source, &[u64], bool),
) -> Result<()> {
    (0..).zip(sets).try_for_each(|(set, readings)| for_each_hash_in(set, readings, &mut visit))
}

fn for_each_hash_in(
    set: u8,
    Readings { rows, tally, .. }: &Readings<'_>,
    mut visit: impl FnMut(usize, Source, &[u64], bool),
) -> Result<()> {
    let (mut recent, mut whole, mut rows_left) = (Recent::default(), Whole::default(), 0);
    let (mut split, mut hashes) = (Split::Train, Vec::new());
    rows.for_each(|recording, stretch| {
        let source =
            Source { set, log: stretch.log, subject: stretch.subject, split: stretch.split };
        if stretch.after == Break::Recording {
            (whole, rows_left) = (Whole::default(), rows.recording_lens[recording]);
        }
        let has_new_split = std::mem::replace(&mut split, stretch.split) != stretch.split;
        if stretch.after != Break::None || has_new_split || !stretch.is_real() {
            recent = Recent::default();
        }
        let width = stretch.readings.len() / stretch.rows;
        // The hash shifts by this many bits a row, so that it forgets what is `span` rows back.
        let shift = width.min(READINGS_HASHED / 8) as u32;
        let silence = tally.sound_bits[stretch.log as usize].map_or(0.0, |_| SILENCE);
        let span = u64::BITS.div_ceil(shift);
        for frame in stretch.frames().filter(|_| stretch.is_real()) {
            let row = frame.iter().fold(0u64, |row, reading| {
                (row ^ u64::from(reading.to_bits())).wrapping_mul(MIXER).rotate_left(32)
            });
            let is_lively =
                !recent.rows.contains(&row) && frame.iter().any(|it| it.abs() >= silence);
            recent = Recent {
                hash: (recent.hash << shift).wrapping_add(row),
                rows: [row, recent.rows[0]],
                lively: recent.lively << 1 | u64::from(is_lively),
                lively_count: recent.lively_count + u32::from(is_lively)
                    - (recent.lively >> (span - 1) & 1) as u32,
                len: span.min(recent.len + 1),
            };
            whole.hash = (whole.hash.rotate_left(23) ^ row).wrapping_mul(MIXER);
            whole.lively_readings += if is_lively { width } else { 0 };
            // Silence and a sensor at rest repeat themselves by chance.
            if recent.len == span && 2 * recent.lively_count >= span {
                hashes.push(recent.hash.wrapping_mul(MIXER));
            }
        }
        visit(recording, source, &hashes, false);
        hashes.clear();
        rows_left -= stretch.rows as u64;
        if rows_left == 0 && whole.lively_readings >= READINGS_HASHED / 4 {
            visit(recording, source, &[whole.hash], true);
        }
        Ok(())
    })
}

/// The latest rows since a break.
#[derive(Default)]
struct Recent {
    hash: u64,
    /// The hashes of the last two.
    rows: [u64; 2],
    /// A bit for each, set if it differs from both rows before it, and how many in the span are.
    lively: u64,
    lively_count: u32,
    len: u32,
}

/// A recording so far.
#[derive(Default)]
struct Whole {
    hash: u64,
    lively_readings: usize,
}
