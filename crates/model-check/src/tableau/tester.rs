//! A formula's violations as more bits of state, with intervals as binary counters.
//!
//! As in the explicit automaton, a state holds the obligations that earlier positions left and what
//! past operators remember. Each gate becomes a condition on steps that is enough for it to hold.

use certes_base::StopReason;

use super::counters::{Built, Counters};
use super::{Gate, Gates, Mode, Plan, Width};
use crate::Fairness;

pub(crate) struct Tester<B> {
    pub(crate) bits: u32,
    pub(crate) initial: B,
    pub(crate) parts: Vec<B>,
    pub(crate) promises: Vec<Fairness<B>>,
    /// The states with no obligation, from which any run of the system is a violation.
    pub(crate) free: B,
    pub(crate) measured: Option<Phases<B>>,
    /// For each coloured hole: whether it lasts to the end of this block, and to that of the next.
    pub(crate) coloured: Vec<[B; 2]>,
}

/// A measured hole has not begun, lasts, or is over. All are conditions on steps.
#[cfg_attr(not(feature = "bdd"), expect(dead_code, reason = "only diagrams measure"))]
pub(crate) struct Phases<B> {
    pub(crate) waits: B,
    pub(crate) lasts: B,
    pub(crate) ends: B,
    /// The steps that a run can take without its violation depending on the hole's width.
    pub(crate) for_any_width: B,
}

/// Builds one gate, on its own bits. They come highest first.
struct Builder<'a, L: Counters> {
    logic: &'a L,
    tester: &'a mut Tester<L::Bit>,
    now: Vec<L::Bit>,
    next: Vec<L::Bit>,
}

impl<B: Clone> Tester<B> {
    /// `atoms` are those of `gates`.
    pub(crate) fn new<A, L: Counters<Bit = B>>(
        logic: &L,
        gates: &Gates<A>,
        plan: &Plan,
        atoms: &[B],
    ) -> Result<Self, StopReason> {
        let [starts, starts_next] = logic.memory(0);
        let initial = starts.clone();
        let free = logic.not(&starts);
        let parts = vec![logic.not(&starts_next)];
        let mut tester =
            Self { bits: 1, initial, parts, promises: vec![], free, measured: None, coloured: vec![] };
        let mut shown: Vec<B> = Vec::with_capacity(gates.gates.len());
        for (index, &gate) in gates.gates.iter().enumerate() {
            let first = tester.bits;
            tester.bits += plan.bits(index, gate) as u32;
            let (now, next) = (first..tester.bits).map(|bit| logic.memory(bit).into()).unzip();
            let mut builder = Builder { logic, tester: &mut tester, now, next };
            shown.push(match gate {
                _ if plan.demands[index] == 0 => logic.constant(false),
                Gate::Delayed(..) | Gate::Aged(..) => unreachable!("no plan has room for these"),
                Gate::Constant(value) => logic.constant(value),
                Gate::Literal { atom, positive: true } => atoms[atom].clone(),
                Gate::Literal { atom, positive: false } => logic.not(&atoms[atom]),
                Gate::And(p, q) => logic.and(&shown[p], &shown[q])?,
                Gate::Or(p, q) => logic.or(&shown[p], &shown[q])?,
                Gate::Later(steps, p) if plan.demands[index] == 1 => builder.countdown(steps, &shown[p])?,
                Gate::Later(_, p) => builder.queue(&shown[p])?,
                Gate::Earlier { operand, weak, .. } => builder.history(&shown[operand], weak)?,
                Gate::Until(p, q, Width::Hole) | Gate::Release(p, q, Width::Hole) => match gates.mode {
                    Mode::Coloured => builder.coloured(&shown[p], &shown[q])?,
                    _ => builder.measured(matches!(gate, Gate::Until(..)), &shown[p], &shown[q])?,
                },
                Gate::Until(p, q, width) => builder.until(width, &shown[p], &shown[q])?,
                Gate::Release(p, q, width) => builder.release(width, &shown[p], &shown[q])?,
                Gate::Since(p, q, width) => builder.since(width, &shown[p], &shown[q])?,
                Gate::Trigger(p, q, Width::Hole) => builder.coloured_past(&shown[p], &shown[q])?,
                Gate::Trigger(p, q, width) => builder.trigger(width, &shown[p], &shown[q])?,
            });
        }
        tester.parts.push(logic.implies(&starts, &shown[plan.root])?);
        Ok(tester)
    }
}

impl<L: Counters> Builder<'_, L> {
    /// Adds an obligation, which is absent at the start.
    fn oblige(&mut self, owed: &L::Bit, met: &L::Bit) -> Result<(), StopReason> {
        self.tester.parts.push(self.logic.implies(owed, met)?);
        self.tester.free = self.logic.minus(&self.tester.free, owed)?;
        self.starts_without(owed)
    }

    fn starts_without(&mut self, condition: &L::Bit) -> Result<(), StopReason> {
        self.tester.initial = self.logic.minus(&self.tester.initial, condition)?;
        Ok(())
    }

    fn number(&self, value: u64) -> Vec<L::Bit> {
        self.logic.number(value, self.now.len())
    }

    fn is_running(&self) -> Built<L> {
        self.logic.is_less(&self.number(0), &self.now)
    }

    /// Whether the counter is next at least a width. An infinite one has a single bit.
    fn renews(&self, width: Width) -> Built<L> {
        let width = if let Width::Steps(width) = width { width } else { 1 };
        Ok(self.logic.not(&self.logic.is_less(&self.next, &self.number(width))?))
    }

    /// Whether a running counter falls by one at most, or for an infinite width not at all.
    fn keeps_up(&self, width: Width) -> Built<L> {
        let least =
            if width == Width::Infinite { self.now.clone() } else { self.logic.decremented(&self.now)? };
        Ok(self.logic.not(&self.logic.is_less(&self.next, &least)?))
    }

    /// A delay that is asked for once at most. The counter is the steps left, plus one.
    fn countdown(&mut self, steps: u64, p: &L::Bit) -> Built<L> {
        let logic = self.logic;
        let ticks = logic.is_equal(&self.next, &logic.decremented(&self.now)?)?;
        self.oblige(
            &self.is_running()?,
            &logic.ite(&logic.is_equal(&self.now, &self.number(1))?, p, &ticks)?,
        )?;
        logic.is_equal(&self.next, &self.number(steps))
    }

    /// A delay with a bit for each step at which its operand may be due.
    fn queue(&mut self, p: &L::Bit) -> Built<L> {
        let mut met = p.clone();
        for (owed, next) in self.now.clone().iter().zip(self.next.clone()) {
            self.oblige(owed, &std::mem::replace(&mut met, next))?;
        }
        Ok(met)
    }

    fn history(&mut self, p: &L::Bit, weak: bool) -> Built<L> {
        let mut earlier = p.clone();
        for (now, next) in self.now.clone().into_iter().zip(self.next.clone()) {
            self.tester.parts.push(self.logic.implies(&next, &earlier)?);
            self.starts_without(&if weak { self.logic.not(&now) } else { now.clone() })?;
            earlier = now;
        }
        Ok(earlier)
    }

    /// The counter is the steps that are left. From the width on it means no obligation.
    fn until(&mut self, width: Width, p: &L::Bit, q: &L::Bit) -> Built<L> {
        let logic = self.logic;
        let meets = |later: &L::Bit| logic.or(q, &logic.and(p, later)?);
        let Width::Steps(width) = width else {
            let owed = self.now[0].clone();
            let shown = meets(&self.next[0])?;
            self.tester.promises.push(Fairness::Justice(logic.implies(&owed, q)?));
            return self.oblige(&owed, &shown).map(|()| shown);
        };
        let width = self.number(width);
        self.oblige(&logic.is_less(&self.now, &width)?, &meets(&logic.is_less(&self.next, &self.now)?)?)?;
        meets(&logic.is_less(&self.next, &width)?)
    }

    /// The counter is the positions that are left, this one included.
    fn release(&mut self, width: Width, p: &L::Bit, q: &L::Bit) -> Built<L> {
        let logic = self.logic;
        let meets = |later: &L::Bit| logic.and(q, &logic.or(p, later)?);
        self.oblige(&self.is_running()?, &meets(&self.keeps_up(width)?)?)?;
        meets(&self.renews(width)?)
    }

    /// The counter is at most the positions for which an earlier `q` still counts.
    fn since(&mut self, width: Width, p: &L::Bit, q: &L::Bit) -> Built<L> {
        let logic = self.logic;
        let remembers = self.is_running()?;
        let (renewed, carried) = match width {
            Width::Steps(width) => (
                logic.not(&logic.is_less(&self.number(width), &self.next)?),
                logic.is_less(&self.next, &self.now)?,
            ),
            _ => (logic.constant(true), remembers.clone()),
        };
        let earned = logic.or(&logic.and(q, &renewed)?, &logic.and(p, &carried)?)?;
        self.tester.parts.push(logic.implies(&logic.is_less(&self.number(0), &self.next)?, &earned)?);
        self.starts_without(&remembers)?;
        logic.or(q, &logic.and(p, &remembers)?)
    }

    /// The counter is at least the positions for which an earlier `!q` still counts.
    fn trigger(&mut self, width: Width, p: &L::Bit, q: &L::Bit) -> Built<L> {
        self.remember_failure(&self.is_running()?, [&self.renews(width)?, &self.keeps_up(width)?], p, q)
    }

    fn remember_failure(
        &mut self,
        remembers: &L::Bit,
        [renews, keeps]: [&L::Bit; 2],
        p: &L::Bit,
        q: &L::Bit,
    ) -> Built<L> {
        let logic = self.logic;
        self.tester.parts.extend([logic.or(q, renews)?, logic.implies(remembers, &logic.or(p, keeps)?)?]);
        self.starts_without(remembers)?;
        logic.and(q, &logic.implies(remembers, p)?)
    }

    fn measured(&mut self, is_until: bool, p: &L::Bit, q: &L::Bit) -> Built<L> {
        let logic = self.logic;
        let [lasting, over, lasts, over_next] =
            [&self.now[0], &self.now[1], &self.next[0], &self.next[1]].map(Clone::clone);
        let ends = logic.minus(&over_next, &over)?;
        let goes_on = logic.or(&lasts, &over_next)?;
        self.oblige(&lasting, &goes_on)?;
        self.starts_without(&over)?;
        self.tester.parts.extend([
            logic.implies(&over, &over_next)?,
            logic.implies(&lasts, &logic.minus(if is_until { p } else { q }, &over_next)?)?,
            logic.implies(&ends, q)?,
        ]);
        let for_any_width = if is_until { logic.not(&lasts) } else { logic.implies(&ends, p)? };
        self.tester.measured = Some(Phases { waits: logic.not(&goes_on), lasts, ends, for_any_width });
        logic.minus(&goes_on, &logic.or(&lasting, &over)?)
    }

    /// Registers a coloured hole. Gives whether it is active, is next renewed, and is next kept.
    fn colours(&mut self) -> Result<[L::Bit; 3], StopReason> {
        let logic = self.logic;
        let [active, fresh] = [0, 1].map(|bit| self.now[bit].clone());
        let keeps = logic.and(&self.next[0], &logic.implies(&fresh, &self.next[1])?)?;
        self.tester.coloured.push([active.clone(), fresh]);
        Ok([active, logic.and(&self.next[0], &self.next[1])?, keeps])
    }

    fn coloured(&mut self, p: &L::Bit, q: &L::Bit) -> Built<L> {
        let logic = self.logic;
        let [active, renews, keeps] = self.colours()?;
        self.oblige(&active, &logic.and(q, &logic.or(p, &keeps)?)?)?;
        logic.and(q, &logic.or(p, &renews)?)
    }

    /// What lasts here is the memory of a `!q`.
    fn coloured_past(&mut self, p: &L::Bit, q: &L::Bit) -> Built<L> {
        let [active, renews, keeps] = self.colours()?;
        self.remember_failure(&active, [&renews, &keeps], p, q)
    }
}
