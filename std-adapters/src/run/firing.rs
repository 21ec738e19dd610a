//! Runs a recipe's trigger over rows.

use std::collections::VecDeque;

use super::values::Values;
use crate::event::{Gate, Trigger, Word};
use crate::feed::Channel;
use crate::recipe::{EventPlan, Lock};
use crate::window::Scale;

#[derive(Clone, Debug)]
pub(crate) struct Firing {
    plan: EventPlan,
    /// How rows in units become the counts that the device's trigger sees. Empty for floats.
    in_counts: Vec<Channel<'static>>,
    counts: Vec<i16>,
    gate: Gate,
    queue: Vec<Word>,
    /// The levels of the latest rows, back to the one that fired if a window ends here.
    recent: VecDeque<u64>,
    /// The rows since the last that could fire, or since the start.
    quiet: usize,
}

fn trigger_of(plan: &EventPlan) -> Trigger<'_> {
    *plan.events().trigger().expect("a firing is made only for a trigger")
}

impl Firing {
    /// `None` unless `plan` has a trigger. Its rows have these counts to a unit, or are floats.
    pub fn new(plan: Option<&EventPlan>, counts_per_unit: Option<Vec<f32>>) -> Option<Self> {
        let plan = plan?;
        let trigger = *plan.events().trigger()?;
        let in_counts = |counts| Channel::new("", Scale::IDENTITY.with_counts_per_unit(counts));
        Some(Self {
            in_counts: counts_per_unit.into_iter().flatten().map(in_counts).collect(),
            counts: Vec::new(),
            gate: Gate::new(&trigger),
            queue: vec![[0; 4]; trigger.queue_len()],
            recent: VecDeque::new(),
            quiet: 0,
            plan: plan.clone(),
        })
    }

    /// That of `lock`, if it has a trigger.
    pub fn of(lock: &Lock) -> Option<Self> {
        let counts_per_unit = lock.contents.recipe.rows(lock.signal()).counts_per_unit;
        Self::new(lock.contents.events.as_ref(), counts_per_unit)
    }

    /// The rows from one that fires to its window's end.
    pub fn onward(&self) -> usize {
        trigger_of(&self.plan).onward()
    }

    /// Call it at the start of a recording, and after a gap.
    pub fn restart(&mut self) {
        (self.gate, self.quiet) = (Gate::new(&trigger_of(&self.plan)), 0);
        self.recent.clear();
    }

    /// Takes `rows`. For each that ends a window, `each` gets its place among them, and the
    /// window's strength: that of its strongest row from the one that fired to the hold's end.
    pub fn push(&mut self, rows: Values<'_>, mut each: impl FnMut(usize, u64)) {
        let Self { plan, in_counts, counts, gate, queue, recent, quiet } = self;
        let trigger = trigger_of(plan);
        let take = |(row, level): (usize, u64)| {
            recent.drain(..usize::from(recent.len() == trigger.onward()));
            recent.push_back(level);
            let fires = trigger.levels().fire_at(level);
            *quiet = if fires { 0 } else { quiet.saturating_add(1) };
            if gate.take(&trigger, queue, fires) {
                let strengths =
                    recent.iter().take(trigger.hold()).map(|&it| trigger.levels().strength(it));
                each(row, strengths.max().unwrap_or(0));
            }
        };
        let width = trigger.width();
        match rows {
            Values::Units(units) if in_counts.is_empty() => {
                let rows = units.chunks_exact(width);
                rows.map(|row| trigger.levels().of(row.iter().copied())).enumerate().for_each(take)
            }
            _ => {
                let rows = rows.to_counts(in_counts, counts).chunks_exact(width);
                rows.map(|row| trigger.levels().of(row.iter().copied())).enumerate().for_each(take)
            }
        }
    }

    /// Whether the rows have been quiet for so long that those before them no longer matter.
    pub fn is_settled(&self) -> bool {
        let trigger = trigger_of(&self.plan);
        self.quiet >= trigger.hold().max(trigger.onward()).max(trigger.before())
    }

    /// Whether a window could end with the latest row, if enough rows are known to tell.
    pub fn could_end_here(&self) -> Option<bool> {
        let trigger = trigger_of(&self.plan);
        (self.recent.len() == trigger.onward()).then(|| trigger.levels().fire_at(self.recent[0]))
    }

    /// Takes on the state that a device has when a window [ends here](Self::could_end_here).
    pub fn follow_window(&mut self) {
        let trigger = trigger_of(&self.plan);
        self.gate = Gate::IDLE;
        for &level in &self.recent {
            self.gate.take(&trigger, &mut self.queue, trigger.levels().fire_at(level));
        }
    }
}
