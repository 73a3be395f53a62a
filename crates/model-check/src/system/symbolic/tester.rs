//! A formula's violations as more bits of state, with intervals as binary counters.
//!
//! As in the explicit automaton, a state holds the obligations that earlier positions left and what
//! past operators remember. Each gate becomes a condition on steps that is enough for it to hold.

use super::layout::TESTER_BITS;
use super::manager::{Bdd, Done, Level, Manager};
use super::vector::Vector;
use crate::Fairness;
use crate::tableau::{Gate, Gates, Mode, Width};

pub(super) struct Tester {
    pub(super) states: Vec<Level>,
    pub(super) initial: Bdd,
    pub(super) parts: Vec<Bdd>,
    pub(super) promises: Vec<Fairness<Bdd>>,
    /// The states with no obligation, from which any run of the system is a violation.
    pub(super) free: Bdd,
    pub(super) measured: Option<Phases>,
    /// For each coloured hole: whether it lasts to the end of this block, and to that of the next.
    pub(super) coloured: Vec<[Bdd; 2]>,
}

/// A measured hole has not begun, lasts, or is over. All are conditions on steps.
pub(super) struct Phases {
    pub(super) waits: Bdd,
    pub(super) lasts: Bdd,
    pub(super) ends: Bdd,
    /// The steps that a run can take without its violation depending on the hole's width.
    pub(super) for_any_width: Bdd,
}

/// Which gates a tester needs.
pub(super) struct Plan {
    root: usize,
    /// The violation is `F root` and nothing looks back, so it can start in any reachable state.
    pub(super) starts_anywhere: bool,
    /// For each gate, whether a run must show it at no position, at one, or perhaps at more.
    demands: Vec<u8>,
}

impl Plan {
    /// `None` if the tester would need more bits than there are.
    pub(super) fn new<A>(gates: &Gates<A>) -> Option<Self> {
        let looks_back = gates.gates.iter().zip(gates.used()).any(|(gate, used)| used && gate.is_past());
        let root = match gates.gates[gates.root] {
            Gate::Until(p, q, Width::Infinite) if !looks_back && gates.gates[p] == Gate::Constant(true) => q,
            _ => gates.root,
        };
        let mut demands = vec![0_u8; gates.gates.len()];
        demands[root] = 1;
        for (index, &gate) in gates.gates.iter().enumerate().rev() {
            for (side, operand) in gate.operands().enumerate() {
                let is_once = matches!(
                    (gate, side),
                    (Gate::And(..) | Gate::Or(..) | Gate::Later(..), _) | (Gate::Until(..), 1)
                );
                demands[operand] = (demands[operand] + demands[index] * if is_once { 1 } else { 2 }).min(2);
            }
        }
        let plan = Self { root, starts_anywhere: root != gates.root, demands };
        let bits = gates.gates.iter().enumerate().map(|(index, &gate)| plan.bits(index, gate));
        (bits.fold(1, u64::saturating_add) <= TESTER_BITS.into()).then_some(plan)
    }

    fn bits(&self, index: usize, gate: Gate) -> u64 {
        let counting = |largest: u64| u64::from(u64::BITS - largest.leading_zeros());
        match gate {
            _ if self.demands[index] == 0 => 0,
            Gate::Constant(_) | Gate::Literal { .. } | Gate::And(..) | Gate::Or(..) => 0,
            Gate::Later(steps, _) if self.demands[index] == 1 => counting(steps),
            Gate::Later(steps, _) | Gate::Earlier { steps, .. } => steps,
            Gate::Until(.., width)
            | Gate::Release(.., width)
            | Gate::Since(.., width)
            | Gate::Trigger(.., width) => match width {
                Width::Steps(steps) => counting(steps),
                Width::Infinite => 1,
                Width::Hole => 2,
            },
        }
    }
}

/// Some bits of the tester, the highest first, now and next.
struct Register {
    now: Vec<Bdd>,
    next: Vec<Bdd>,
}

impl Register {
    fn counters(&self) -> [Vector; 2] {
        [&self.now, &self.next].map(|bits| Vector::unsigned(bits.iter().rev().cloned()))
    }
}

impl Tester {
    /// `atoms` are those of `gates`.
    pub(super) fn new<A>(manager: &Manager, gates: &Gates<A>, plan: &Plan, atoms: &[Bdd]) -> Done<Self> {
        let mut tester = Self {
            states: vec![],
            initial: Bdd::True,
            parts: vec![],
            promises: vec![],
            free: Bdd::True,
            measured: None,
            coloured: vec![],
        };
        let start = tester.register(manager, 1);
        let mut shown: Vec<Bdd> = Vec::with_capacity(gates.gates.len());
        for (index, &gate) in gates.gates.iter().enumerate() {
            let register = tester.register(manager, plan.bits(index, gate));
            shown.push(match gate {
                _ if plan.demands[index] == 0 => Bdd::False,
                Gate::Constant(value) => value.into(),
                Gate::Literal { atom, positive } => manager.xor(&atoms[atom], &(!positive).into())?,
                Gate::And(p, q) => manager.and(&shown[p], &shown[q])?,
                Gate::Or(p, q) => manager.or(&shown[p], &shown[q])?,
                Gate::Later(steps, p) if plan.demands[index] == 1 => {
                    tester.countdown(manager, &register, steps, &shown[p])?
                }
                Gate::Later(_, p) => tester.queue(manager, &register, &shown[p])?,
                Gate::Earlier { operand, weak, .. } => {
                    tester.history(manager, &register, &shown[operand], weak)?
                }
                Gate::Until(p, q, Width::Hole) | Gate::Release(p, q, Width::Hole) => match gates.mode {
                    Mode::Coloured => tester.coloured(manager, &register, &shown[p], &shown[q])?,
                    _ => tester.measured(
                        manager,
                        &register,
                        matches!(gate, Gate::Until(..)),
                        &shown[p],
                        &shown[q],
                    )?,
                },
                Gate::Until(p, q, width) => tester.until(manager, &register, width, &shown[p], &shown[q])?,
                Gate::Release(p, q, width) => {
                    tester.release(manager, &register, width, &shown[p], &shown[q])?
                }
                Gate::Trigger(p, q, Width::Hole) => {
                    tester.coloured_past(manager, &register, &shown[p], &shown[q])?
                }
                Gate::Since(p, q, width) => tester.since(manager, &register, width, &shown[p], &shown[q])?,
                Gate::Trigger(p, q, width) => {
                    tester.trigger(manager, &register, width, &shown[p], &shown[q])?
                }
            });
        }
        tester.parts.extend([manager.implies(&start.now[0], &shown[plan.root])?, !&start.next[0]]);
        tester.free = manager.minus(&tester.free, &start.now[0])?;
        tester.initial = manager.and(&tester.initial, &start.now[0])?;
        Ok(tester)
    }

    fn register(&mut self, manager: &Manager, bits: u64) -> Register {
        let first = self.states.len() as Level;
        let levels = (first..first + bits as Level).map(|bit| 2 * bit);
        self.states.extend(levels.clone());
        let [now, next] =
            [0, 1].map(|offset| levels.clone().map(|level| manager.bit(level + offset)).collect());
        Register { now, next }
    }

    /// Adds an obligation, which is absent at the start.
    fn oblige(&mut self, manager: &Manager, owed: &Bdd, met: &Bdd) -> Done<()> {
        self.parts.push(manager.implies(owed, met)?);
        self.free = manager.minus(&self.free, owed)?;
        self.starts(manager, &!owed)
    }

    fn starts(&mut self, manager: &Manager, condition: &Bdd) -> Done<()> {
        self.initial = manager.and(&self.initial, condition)?;
        Ok(())
    }

    /// A delay that is asked for once at most. The counter is the steps left, plus one.
    fn countdown(&mut self, manager: &Manager, register: &Register, steps: u64, p: &Bdd) -> Done {
        let ([now, next], one) = (register.counters(), Vector::constant(1));
        let ticks = manager.equal(&now, &manager.add(&next, &one, usize::MAX)?)?;
        self.oblige(
            manager,
            &!&manager.less(&now, &one)?,
            &manager.ite(&manager.equal(&now, &one)?, p, &ticks)?,
        )?;
        manager.equal(&next, &Vector::constant(steps))
    }

    /// A delay with a bit for each step at which its operand may be due.
    fn queue(&mut self, manager: &Manager, register: &Register, p: &Bdd) -> Done {
        for (owed, met) in register.now.iter().zip([p].into_iter().chain(&register.next)) {
            self.oblige(manager, owed, met)?;
        }
        Ok(register.next[register.next.len() - 1].clone())
    }

    fn history(&mut self, manager: &Manager, register: &Register, p: &Bdd, weak: bool) -> Done {
        for (index, earlier) in [p].into_iter().chain(&register.now).take(register.now.len()).enumerate() {
            self.parts.push(manager.implies(&register.next[index], earlier)?);
            self.starts(manager, &manager.xor(&register.now[index], &(!weak).into())?)?;
        }
        Ok(register.now[register.now.len() - 1].clone())
    }

    /// The counter is the steps that are left. From the width on it means no obligation.
    fn until(&mut self, manager: &Manager, register: &Register, width: Width, p: &Bdd, q: &Bdd) -> Done {
        let meets = |later: &Bdd| manager.or(q, &manager.and(p, later)?);
        let Width::Steps(width) = width else {
            let shown = meets(&register.next[0])?;
            self.promises.push(Fairness::Justice(manager.implies(&register.now[0], q)?));
            return self.oblige(manager, &register.now[0], &shown).map(|()| shown);
        };
        let ([now, next], width) = (register.counters(), Vector::constant(width));
        self.oblige(manager, &manager.less(&now, &width)?, &meets(&manager.less(&next, &now)?)?)?;
        meets(&manager.less(&next, &width)?)
    }

    /// The counter is the positions that are left, this one included.
    fn release(&mut self, manager: &Manager, register: &Register, width: Width, p: &Bdd, q: &Bdd) -> Done {
        let meets = |later: &Bdd| manager.and(q, &manager.or(p, later)?);
        let Width::Steps(width) = width else {
            let shown = meets(&register.next[0])?;
            return self.oblige(manager, &register.now[0], &shown).map(|()| shown);
        };
        let [now, next] = register.counters();
        self.oblige(
            manager,
            &manager.less(&Vector::constant(0), &now)?,
            &meets(&keeps_up(manager, &now, &next)?)?,
        )?;
        meets(&!&manager.less(&next, &Vector::constant(width))?)
    }

    /// The counter is at most the positions for which an earlier `q` still counts.
    fn since(&mut self, manager: &Manager, register: &Register, width: Width, p: &Bdd, q: &Bdd) -> Done {
        let ([now, next], zero) = (register.counters(), Vector::constant(0));
        let (renewed, carried) = match width {
            Width::Steps(width) => {
                (!&manager.less(&Vector::constant(width), &next)?, manager.less(&next, &now)?)
            }
            _ => (Bdd::True, register.now[0].clone()),
        };
        let earned = manager.or(&manager.and(q, &renewed)?, &manager.and(p, &carried)?)?;
        self.parts.push(manager.implies(&manager.less(&zero, &next)?, &earned)?);
        let remembers = manager.less(&zero, &now)?;
        self.starts(manager, &!&remembers)?;
        manager.or(q, &manager.and(p, &remembers)?)
    }

    /// The counter is at least the positions for which an earlier `!q` still counts.
    fn trigger(&mut self, manager: &Manager, register: &Register, width: Width, p: &Bdd, q: &Bdd) -> Done {
        let [now, next] = register.counters();
        let (renewed, carried) = match width {
            Width::Steps(width) => {
                (!&manager.less(&next, &Vector::constant(width))?, keeps_up(manager, &now, &next)?)
            }
            _ => (register.next[0].clone(), !&manager.less(&next, &now)?),
        };
        self.parts.push(manager.and(&manager.or(q, &renewed)?, &manager.or(p, &carried)?)?);
        let is_clear = manager.equal(&now, &Vector::constant(0))?;
        self.starts(manager, &is_clear)?;
        manager.and(q, &manager.or(p, &is_clear)?)
    }

    fn measured(&mut self, manager: &Manager, register: &Register, is_until: bool, p: &Bdd, q: &Bdd) -> Done {
        let ([lasting, over], [lasts, over_next]) =
            ([0, 1].map(|bit| &register.now[bit]), [0, 1].map(|bit| &register.next[bit]));
        let (ends, goes_on) = (manager.minus(over_next, over)?, manager.or(lasts, over_next)?);
        self.oblige(manager, lasting, &goes_on)?;
        self.starts(manager, &!over)?;
        self.parts.extend([
            manager.implies(over, over_next)?,
            manager.implies(lasts, &manager.minus(if is_until { p } else { q }, over_next)?)?,
            manager.implies(&ends, q)?,
        ]);
        let for_any_width = if is_until { !lasts } else { manager.implies(&ends, p)? };
        self.measured = Some(Phases { waits: !&goes_on, lasts: lasts.clone(), ends, for_any_width });
        manager.minus(&goes_on, &manager.or(lasting, over)?)
    }

    fn coloured(&mut self, manager: &Manager, register: &Register, p: &Bdd, q: &Bdd) -> Done {
        let (active, fresh) = (register.now[0].clone(), register.now[1].clone());
        let meets = |stays_fresh: &Bdd| {
            manager.and(q, &manager.or(p, &manager.and(&register.next[0], stays_fresh)?)?)
        };
        self.oblige(manager, &active, &meets(&manager.implies(&fresh, &register.next[1])?)?)?;
        self.coloured.push([active, fresh]);
        meets(&register.next[1])
    }

    /// What lasts here is the memory of a `!q`.
    fn coloured_past(&mut self, manager: &Manager, register: &Register, p: &Bdd, q: &Bdd) -> Done {
        let (active, fresh) = (register.now[0].clone(), register.now[1].clone());
        let kept = |stays_fresh: &Bdd| manager.and(&register.next[0], stays_fresh);
        let shown = manager.and(q, &manager.implies(&active, p)?)?;
        let carried = manager.or(p, &kept(&manager.implies(&fresh, &register.next[1])?)?)?;
        self.parts.extend([manager.or(q, &kept(&register.next[1])?)?, manager.implies(&active, &carried)?]);
        self.starts(manager, &!&active)?;
        self.coloured.push([active, fresh]);
        Ok(shown)
    }
}

/// Whether a counter falls by one at most.
fn keeps_up(manager: &Manager, now: &Vector, next: &Vector) -> Done {
    Ok(!&manager.less(&manager.add(next, &Vector::constant(1), usize::MAX)?, now)?)
}
