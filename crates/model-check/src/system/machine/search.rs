//! Runs a [`Plan`] through every combination of its choices.

use smallvec::{SmallVec, smallvec};

use super::code::execute;
use super::layout::{Layout, Packed};
use super::narrow::{Narrowed, Region, Solver};
use super::plan::{Action, Plan, Target};
use crate::Sink;
use crate::system::bounds::Bounds;

/// The sink is told of one unit of work for this many instructions, so that its allowance bounds time.
const INSTRUCTIONS_PER_UNIT: usize = 32;

/// A choice to come back to. The stage after it runs next.
enum Open<'a> {
    Positions { stage: usize, target: Target, first: u128, last: u128 },
    Region { stage: usize, solver: &'a Solver, region: Region },
}

pub(super) struct Search<'a> {
    plan: &'a Plan,
    layout: &'a Layout,
    slots: Vec<i128>,
    cells: Vec<Bounds>,
    /// The state and the label being built.
    packed: [Packed; 2],
    open: Vec<Open<'a>>,
    work: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(plan: &'a Plan, layout: &'a Layout, state: &[u64]) -> Self {
        let mut slots = plan.slots.clone();
        for &(variable, slot) in &plan.loads {
            slots[slot as usize] = layout.fields[variable].read(state);
        }
        let packed = layout.words.map(|words| smallvec![0; words]);
        Self { plan, layout, slots, cells: Vec::new(), packed, open: Vec::new(), work: 0 }
    }

    /// Gives each solution's state and label to `out`. The error is one in which an evaluation fails.
    pub(super) fn run<T>(
        mut self,
        out: &mut Sink<T>,
        item: impl Fn(&[Packed; 2]) -> T,
    ) -> Result<(), [Packed; 2]> {
        let mut resumed = Some(0);
        loop {
            match resumed.and_then(|stage| self.advance(stage)) {
                Some(true) => return Err(self.packed),
                Some(false) => out.push(item(&self.packed)),
                None => {}
            }
            let units = std::mem::take(&mut self.work) / INSTRUCTIONS_PER_UNIT;
            if (0..=units).any(|_| out.should_stop()) {
                return Ok(());
            }
            let Some(choice) = self.open.pop() else { return Ok(()) };
            resumed = self.resume(choice);
        }
    }

    /// Runs until a choice or a dead end, or else to a solution, and then says whether that fails.
    fn advance(&mut self, from: usize) -> Option<bool> {
        let plan = self.plan;
        for (stage, each) in plan.stages.iter().enumerate().skip(from) {
            execute(&each.code, &mut self.slots);
            self.work += each.code.len() + 2;
            match each.action {
                Action::Check(slot) => (self.slots[slot as usize] != 0).then_some(())?,
                Action::Assign { target, fails, .. } | Action::Choose { target, fails, .. }
                    if self.slots[fails as usize] != 0 =>
                {
                    self.choose(stage, target, &[Bounds::ANY])?;
                }
                Action::Assign { target, value, .. } => self.set_value(target, self.slots[value as usize])?,
                Action::Choose { target, ref alternatives, .. } => {
                    let admitted =
                        alternatives.iter().filter(|[condition, ..]| self.slots[*condition as usize] != 0);
                    let mut ranges: SmallVec<[Bounds; 4]> = admitted
                        .map(|&[_, first, last]| Bounds {
                            low: self.slots[first as usize],
                            high: self.slots[last as usize],
                        })
                        .collect();
                    ranges.sort_unstable_by_key(|range| range.low);
                    ranges.dedup_by(|later, earlier| {
                        let touch = later.low <= earlier.high + 1;
                        earlier.high = if touch { earlier.high.max(later.high) } else { earlier.high };
                        touch
                    });
                    self.choose(stage, target, &ranges)?;
                }
                Action::Enumerate(target) => self.choose(stage, target, &[Bounds::ANY])?,
                Action::Solve(ref solver) => {
                    self.cells.resize(self.slots.len(), Bounds::ANY);
                    self.open.push(Open::Region { stage, solver, region: solver.everything(self.layout) });
                    return None;
                }
                Action::Finish { fails } => return Some(self.slots[fails as usize] != 0),
            }
        }
        None
    }

    /// Takes the least member of the ranges, and leaves the others open.
    fn choose(&mut self, stage: usize, target: Target, ranges: &[Bounds]) -> Option<()> {
        let members = &self.layout.fields[target.variable].members;
        let before = self.open.len();
        let positions = ranges.iter().rev().filter_map(|&range| members.within(range));
        self.open.extend(positions.map(|(first, last)| Open::Positions { stage, target, first, last }));
        let least = (self.open.len() > before).then(|| self.open.pop())??;
        self.resume(least).map(drop)
    }

    fn resume(&mut self, choice: Open<'a>) -> Option<usize> {
        match choice {
            Open::Positions { stage, target, first, last } => {
                if first < last {
                    self.open.push(Open::Positions { stage, target, first: first + 1, last });
                }
                self.set(target, first, self.layout.fields[target.variable].members.nth(first));
                Some(stage + 1)
            }
            Open::Region { stage, solver, region } => {
                self.work += 8 * solver.cost();
                match solver.narrow(region, self.layout, &self.slots, &mut self.cells) {
                    Narrowed::Empty => None,
                    Narrowed::Halves(lower, upper) => {
                        self.open.extend([upper, lower].map(|region| Open::Region { stage, solver, region }));
                        None
                    }
                    Narrowed::Solution(point) => {
                        let mut values = solver.targets.iter().zip(point);
                        values
                            .try_for_each(|(&target, value)| self.set_value(target, value.low))
                            .map(|()| stage + 1)
                    }
                }
            }
        }
    }

    #[inline]
    fn set_value(&mut self, target: Target, value: i128) -> Option<()> {
        let (index, _) = self.layout.fields[target.variable].members.within(Bounds::point(value))?;
        self.set(target, index, value);
        Some(())
    }

    #[inline]
    fn set(&mut self, target: Target, index: u128, value: i128) {
        let field = &self.layout.fields[target.variable];
        self.slots[target.slot as usize] = value;
        field.write(&mut self.packed[usize::from(field.is_input)], index);
    }
}
