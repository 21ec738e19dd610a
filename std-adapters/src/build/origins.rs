//! What the frames of each window carry: their labels, events, targets and splits.

use std::collections::VecDeque;
use std::ops::Range;

use super::spool::{Stretch, UNLABELLED};
use crate::log::Break;
use crate::recipe::{Split, TargetRule};

/// What is known of the recent frames. They are numbered as the runner numbers them.
pub(super) struct Origins {
    parts: VecDeque<Part>,
    frames: u64,
    /// Scratch space for `majority`: each label that a window has, with its votes.
    votes: Vec<(u32, u64)>,
}

/// What is known of one stretch.
pub(super) struct Part {
    pub frames: Range<u64>,
    /// The first frame's place in its log.
    first: u64,
    pub label: u32,
    pub events: u32,
    pub split: Split,
    pub is_padding: bool,
    pub is_copy: bool,
    targets: Vec<f32>,
}

impl Part {
    /// How many of `frames` it has.
    pub fn overlap(&self, frames: &Range<u64>) -> u64 {
        self.within(frames).len() as u64
    }

    /// The overlap with `frames`, relative to this part's first frame.
    fn within(&self, frames: &Range<u64>) -> Range<usize> {
        let Range { start, end } = self.frames;
        let own = |frame: u64| (frame.clamp(start, end) - start) as usize;
        own(frames.start)..own(frames.end)
    }
}

impl Origins {
    pub fn new() -> Self {
        Self { parts: VecDeque::new(), frames: 0, votes: Vec::new() }
    }

    /// Takes the stretch that the runner is about to get. No window to come shows a frame before
    /// `oldest`.
    pub fn add(&mut self, stretch: &Stretch<'_>, oldest: u64) {
        let Stretch {
            after, first, label, events, split, is_padding, is_copy, rows, targets, ..
        } = *stretch;
        if after == Break::Recording {
            self.parts.clear();
            self.frames = 0;
        }
        self.forget_before(oldest);
        let frames = self.frames..self.frames + rows as u64;
        self.frames = frames.end;
        let targets = targets.to_vec();
        self.parts.push_back(Part {
            frames,
            first,
            label,
            events,
            split,
            is_padding,
            is_copy,
            targets,
        });
    }

    /// The window, or the row, that shows `frames`.
    pub fn of(&mut self, frames: Range<u64>) -> Origin<'_> {
        self.forget_before(frames.start);
        let len = self.parts.partition_point(|part| part.frames.start < frames.end).max(1);
        let parts = &self.parts.make_contiguous()[..len];
        Origin { parts, frames, votes: &mut self.votes }
    }

    fn forget_before(&mut self, frame: u64) {
        while self.parts.pop_front_if(|part| part.frames.end <= frame).is_some() {}
    }
}

/// The frames of one window.
pub(super) struct Origin<'a> {
    /// Those that overlap them.
    pub parts: &'a [Part],
    pub frames: Range<u64>,
    votes: &'a mut Vec<(u32, u64)>,
}

impl Origin<'_> {
    /// The first frame's place in its log.
    pub fn row(&self) -> u64 {
        self.parts[0].first.wrapping_add(self.frames.start - self.parts[0].frames.start)
    }

    pub fn is_mixed(&self) -> bool {
        self.parts.iter().any(|part| part.label != self.parts[0].label)
    }

    /// `None` for a window that lies in two splits, or is a copy of held-out rows.
    pub fn split(&self) -> Option<Split> {
        let &Part { split, is_copy, .. } = self.parts.last()?;
        let is_in_one = self.parts.iter().all(|part| part.split == split);
        (is_in_one && (!is_copy || split == Split::Train)).then_some(split)
    }

    /// The most frequent label, ignoring padding. A tie goes to the label seen last.
    pub fn majority(&mut self) -> u32 {
        // Each label moves to the end when it is seen, and the last of equals wins.
        self.votes.clear();
        for part in self.parts {
            let before = self.votes.iter().position(|&(label, _)| label == part.label);
            let before = before.map_or(0, |place| self.votes.remove(place).1);
            let more = if part.is_padding { 0 } else { part.overlap(&self.frames) };
            self.votes.push((part.label, before + more));
        }
        self.votes.iter().max_by_key(|&&(_, votes)| votes).map_or(UNLABELLED, |&(label, _)| label)
    }

    /// The value of each target. Padding does not count towards a mean.
    pub fn targets(&self, rule: TargetRule) -> Vec<f32> {
        let width = self.parts[0].targets.len() / self.parts[0].within(&(0..u64::MAX)).len();
        if width == 0 {
            return Vec::new();
        }
        let is_all_padding = self.parts.iter().all(|part| part.is_padding);
        let parts = self.parts.iter().filter(|part| !part.is_padding || is_all_padding);
        let mut rows = parts.flat_map(|part| {
            let rows = part.within(&self.frames);
            part.targets[rows.start * width..rows.end * width].chunks_exact(width)
        });
        if rule == TargetRule::Last {
            return rows.next_back().unwrap_or_default().to_vec();
        }
        let (mut sums, mut count) = (vec![0.0; width], 0.0);
        for row in rows {
            sums.iter_mut().zip(row).for_each(|(sum, &target)| *sum += f64::from(target));
            count += 1.0;
        }
        sums.into_iter().map(|sum| (sum / count) as f32).collect()
    }
}
