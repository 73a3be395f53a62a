//! Builds the automaton's states as a search meets them.
//!
//! A state is the obligations that earlier positions left for this one, and what past operators
//! remember. It is expanded for one letter at a time, so atoms never cause a branch.

use std::collections::BTreeMap;

use certes_base::{Budget, StopReason};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Gate, Gates, Mode, Width};

const FOR_EVER: u64 = u64::MAX;
/// Dropping moves that others make needless is quadratic, so it is skipped above this many.
const MOST_MOVES_COMPARED: usize = 256;

/// What a move does with the hole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Flag {
    None,
    /// A measured hole lasts another step.
    Lasts,
    /// A measured release ends here without having been released.
    Expires,
    /// The block claims to have reached a cycle, which makes it as long as we like.
    ClaimsCycle,
    /// The block goes on after its claim.
    Circles,
}

/// Gates with their counters, sorted.
type Entries = Vec<(usize, u64)>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct State {
    obligations: Entries,
    memory: Entries,
    is_first: bool,
    has_claimed_cycle: bool,
}

#[derive(Debug)]
pub(crate) struct Move {
    pub(crate) target: usize,
    pub(crate) flag: Flag,
    /// How much wider a measured hole is for this move.
    pub(crate) score: u64,
    /// Positions in [`Automaton::eventualities`] that this move puts off.
    pub(crate) postponed: Vec<usize>,
}

#[derive(Clone)]
struct Branch {
    /// Taken from the back, so that every demand on a gate is known before it is expanded.
    pending: BTreeMap<usize, u64>,
    next: State,
    postponed: Vec<usize>,
    flag: Flag,
    score: u64,
}

impl Branch {
    /// What it takes once it is finished, with the state and the move that it becomes.
    fn bytes(&self) -> usize {
        let entries =
            self.next.obligations.capacity() + self.next.memory.capacity() + self.postponed.capacity();
        4 * size_of::<Self>() + entries * size_of::<(usize, u64)>()
    }
}

pub(crate) struct Automaton<'g, A> {
    gates: &'g Gates<A>,
    used: Vec<bool>,
    /// Operands of past operators that speak of the future. Each position guesses whether to show them.
    guessed: Vec<usize>,
    eventualities: Vec<usize>,
    states: IndexSet<State, FxBuildHasher>,
    bytes: usize,
}

impl<'g, A> Automaton<'g, A> {
    pub(crate) const INITIAL: usize = 0;

    pub(crate) fn new(gates: &'g Gates<A>) -> Self {
        let used = gates.used();
        let mut looks_ahead = Vec::new();
        let mut guessed = IndexSet::new();
        let mut eventualities = Vec::new();
        for (index, &gate) in gates.gates.iter().enumerate() {
            let future_operands: Vec<usize> =
                gate.operands().filter(|&operand| looks_ahead[operand]).collect();
            let is_future =
                matches!(gate, Gate::Later(..) | Gate::Until(..) | Gate::Release(..) | Gate::Delayed(..));
            looks_ahead.push(is_future || (!gate.is_past() && !future_operands.is_empty()));
            if used[index] && gate.is_past() {
                guessed.extend(future_operands);
            }
            // Where time can stop, even a deadline can be put off for ever.
            let is_promise = match gate {
                Gate::Until(_, _, width) => gates.is_clocked || !matches!(width, Width::Steps(_)),
                Gate::Delayed(_, window) => matches!(gates.gates[window], Gate::Until(..)),
                _ => false,
            };
            if used[index] && is_promise {
                eventualities.push(index);
            }
        }
        let states = IndexSet::from_iter([State { is_first: true, ..State::default() }]);
        Self { gates, used, guessed: guessed.into_iter().collect(), eventualities, states, bytes: 0 }
    }

    /// How many promises there are that a run may not put off for ever.
    pub(crate) fn eventualities(&self) -> usize {
        self.eventualities.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The moves out of `state` when the atoms have the values in `letter`. Of those that are `unknown`,
    /// neither truth nor falsity can be shown. The step takes `elapsed`.
    pub(crate) fn moves(
        &mut self,
        state: usize,
        letter: &FixedBitSet,
        unknown: &FixedBitSet,
        elapsed: u64,
        budget: &Budget,
    ) -> Result<Vec<Move>, StopReason> {
        let state = self.states[state].clone();
        // Whether the hole's counter ticks, whether the next state has claimed a cycle, and the flag.
        let phases: &[(bool, bool, Flag)] = match (self.gates.mode, state.has_claimed_cycle) {
            (Mode::Coloured, false) => &[(false, false, Flag::None), (false, true, Flag::ClaimsCycle)],
            (Mode::Coloured, true) => &[(false, true, Flag::Circles), (true, false, Flag::None)],
            _ => &[(true, false, Flag::None)],
        };
        let mut finished = Vec::new();
        let mut guesses = vec![false; self.guessed.len()];
        loop {
            for &(hole_ticks, has_claimed_cycle, flag) in phases {
                let (values, memory) = self.present(&state, (letter, unknown), &guesses, hole_ticks, elapsed);
                let next = State { memory, has_claimed_cycle, ..State::default() };
                let branch = Branch { pending: BTreeMap::new(), next, postponed: Vec::new(), flag, score: 0 };
                let position = Position { automaton: self, values: &values, hole_ticks, elapsed };
                if let Some((rest, score)) = position.without_skipped_hole(&state) {
                    let expired = Branch { flag: Flag::Expires, score, ..branch.clone() };
                    position.expand(position.load(expired, &rest, &guesses), &mut finished, budget)?;
                }
                position.expand(position.load(branch, &state, &guesses), &mut finished, budget)?;
            }
            // The guesses count through all their values, as a binary number does.
            let Some(first_unguessed) = guesses.iter().position(|&guess| !guess) else { break };
            guesses[..first_unguessed].fill(false);
            guesses[first_unguessed] = true;
        }
        Ok(self.needed(finished).into_iter().map(|branch| self.intern(branch)).collect())
    }

    /// The value of every gate that does not look ahead, and what to remember for the next position.
    fn present(
        &self,
        state: &State,
        (letter, unknown): (&FixedBitSet, &FixedBitSet),
        guesses: &[bool],
        hole_ticks: bool,
        elapsed: u64,
    ) -> (Vec<Option<bool>>, Entries) {
        // For each since and trigger, how much longer what it remembers counts.
        let mut lasting = vec![None; self.used.len()];
        let mut values = Vec::<Option<bool>>::with_capacity(self.used.len());
        let mut memory = Entries::new();
        for (index, &gate) in self.gates.gates.iter().enumerate() {
            let guess = |operand| {
                self.guessed.iter().zip(guesses).any(|(&guessed, &guess)| guessed == operand && guess)
            };
            let shown = |operand: usize| values[operand].unwrap_or_else(|| guess(operand));
            let first = state.memory.partition_point(|entry| entry.0 < index);
            let mut remembered =
                state.memory[first..].iter().take_while(|entry| entry.0 == index).map(|entry| entry.1);
            let value = match gate {
                _ if !self.used[index] => None,
                Gate::Constant(value) => Some(value),
                Gate::Literal { atom, positive } => Some(letter[atom] == positive && !unknown[atom]),
                Gate::And(p, q) | Gate::Or(p, q) => {
                    let deciding = Some(matches!(gate, Gate::Or(..)));
                    if values[p] == deciding || values[q] == deciding {
                        deciding
                    } else {
                        values[p].and(values[q])
                    }
                }
                Gate::Later(..) | Gate::Until(..) | Gate::Release(..) | Gate::Delayed(..) => None,
                Gate::Aged(lower, window) => {
                    let (remembers, kept) =
                        aged(&Vec::from_iter(remembered), lasting[window], lower, elapsed);
                    memory.extend(kept.map(|entry| (index, entry)));
                    Some(remembers == matches!(self.gates.gates[window], Gate::Since(..)))
                }
                // Only values that differ from the one before position 0 are kept in flight.
                Gate::Earlier { steps, operand, weak } => {
                    let in_flight: Vec<u64> = remembered.collect();
                    memory.extend(in_flight.iter().filter_map(|due| Some((index, due.checked_sub(1)?))));
                    memory.extend((shown(operand) != weak).then_some((index, steps - 1)));
                    Some((in_flight.first() == Some(&0)) != weak)
                }
                // A trigger is the negation of a since of negations.
                Gate::Since(p, q, width) | Gate::Trigger(p, q, width) => {
                    let sign = matches!(gate, Gate::Since(..));
                    let carried = if shown(p) == sign { remembered.next() } else { None };
                    let remaining = if shown(q) == sign { Some(self.counter(width)) } else { carried };
                    let kept = if width == Width::Hole && !hole_ticks {
                        remaining
                    } else {
                        remaining.and_then(|remaining| tick(remaining, elapsed))
                    };
                    lasting[index] = remaining;
                    memory.extend(kept.map(|remaining| (index, remaining)));
                    Some(remaining.is_some() == sign)
                }
            };
            values.push(value);
        }
        (values, memory)
    }

    /// What an operator's counter starts from. A coloured hole counts blocks, and lasts to the end of the next.
    fn counter(&self, width: Width) -> u64 {
        match (width, self.gates.mode) {
            (Width::Steps(steps), _) => steps,
            (Width::Hole, Mode::Coloured) => 1,
            _ => FOR_EVER,
        }
    }

    /// Drops each move for which another leaves no more to do.
    fn needed(&self, mut branches: Vec<Branch>) -> Vec<Branch> {
        if branches.len() > MOST_MOVES_COMPARED {
            return branches;
        }
        let mut kept: Vec<Branch> = Vec::new();
        for branch in branches.drain(..) {
            if !kept.iter().any(|other| self.is_as_easy(other, &branch)) {
                kept.retain(|other| !self.is_as_easy(&branch, other));
                kept.push(branch);
            }
        }
        kept
    }

    fn is_as_easy(&self, easy: &Branch, hard: &Branch) -> bool {
        let is_implied = |&(gate, counter): &(usize, u64)| {
            hard.next.obligations.iter().filter(|entry| entry.0 == gate).any(|entry| {
                match self.gates.gates[gate] {
                    Gate::Until(..) => entry.1 <= counter,
                    Gate::Release(..) => entry.1 >= counter,
                    _ => entry.1 == counter,
                }
            })
        };
        (easy.flag, easy.score, easy.next.has_claimed_cycle, &easy.next.memory)
            == (hard.flag, hard.score, hard.next.has_claimed_cycle, &hard.next.memory)
            && easy.postponed.iter().all(|promise| hard.postponed.contains(promise))
            && easy.next.obligations.iter().all(is_implied)
    }

    fn intern(&mut self, mut branch: Branch) -> Move {
        branch.next.obligations.sort_unstable();
        branch.next.obligations.dedup();
        let bytes = 2 * size_of::<State>()
            + size_of_val(&branch.next.obligations[..])
            + size_of_val(&branch.next.memory[..]);
        let (target, is_new) = self.states.insert_full(branch.next);
        self.bytes += if is_new { 2 * bytes } else { 0 };
        Move { target, flag: branch.flag, score: branch.score, postponed: branch.postponed }
    }
}

/// A counter so much later, or `None` if it has run out.
fn tick(counter: u64, elapsed: u64) -> Option<u64> {
    if counter == FOR_EVER { Some(counter) } else { counter.checked_sub(elapsed) }
}

/// Whether a window remembered something at the latest position that is `lower` old, and that still counts. With it
/// comes what to keep for the position `elapsed` from now.
///
/// What is kept is pairs, oldest first: the age of a position at which the window's counter was not what the one
/// before had left, and that counter. One that has run out is kept as `NOTHING`.
fn aged(
    kept: &[u64],
    now: Option<u64>,
    lower: u64,
    elapsed: u64,
) -> (bool, impl Iterator<Item = u64> + use<>) {
    const NOTHING: u64 = FOR_EVER - 1;
    let pairs = kept.chunks(2).map(|pair| (pair[0], (pair[1] != NOTHING).then_some(pair[1])));
    // Of the positions that share a time, only the last will be looked at.
    let mut changes = Vec::from_iter(pairs.filter(|&(age, _)| age > 0));
    if changes.last().and_then(|&(age, counter)| tick(counter?, age)) != now {
        changes.push((0, now));
    }
    let old = changes.partition_point(|&(age, _)| age >= lower);
    let left = changes.drain(..old).next_back().and_then(|(age, counter)| tick(counter?, age - lower));
    changes.splice(..0, left.map(|left| (lower, Some(left))));
    let later =
        move |(age, counter): (u64, Option<u64>)| [age.saturating_add(elapsed), counter.unwrap_or(NOTHING)];
    (left.is_some(), changes.into_iter().flat_map(later))
}

/// The ways to meet some obligations at one position.
struct Position<'a, 'g, A> {
    automaton: &'a Automaton<'g, A>,
    values: &'a [Option<bool>],
    hole_ticks: bool,
    /// How long the step from this position takes.
    elapsed: u64,
}

impl<A> Position<'_, '_, A> {
    /// Makes pending what the state owes, what was guessed, and at the first position the whole violation.
    fn load(&self, mut branch: Branch, state: &State, guesses: &[bool]) -> Option<Branch> {
        let gates = self.automaton.gates;
        for &(index, counter) in &state.obligations {
            match (gates.gates[index], counter) {
                (Gate::Later(_, operand), 0) => branch = self.demand(branch, operand)?,
                (Gate::Later(..), _) => branch.next.obligations.push((index, counter - 1)),
                (Gate::Delayed(lower, _), waited) if waited < lower => self.wait(&mut branch, index, waited),
                (Gate::Delayed(lower, window), waited) => {
                    branch = self.open(branch, window, waited - lower)?
                }
                _ => self.merge(&mut branch, index, counter),
            }
        }
        let guessed =
            self.automaton.guessed.iter().zip(guesses).filter(|(_, guess)| **guess).map(|(&gate, _)| gate);
        guessed
            .chain(state.is_first.then_some(gates.root))
            .try_fold(branch, |branch, gate| self.demand(branch, gate))
    }

    /// Passes on a delay that has been waited for so long.
    fn wait(&self, branch: &mut Branch, index: usize, waited: u64) {
        branch.next.obligations.push((index, waited.saturating_add(self.elapsed)));
        if let (0, Ok(promise)) = (self.elapsed, self.automaton.eventualities.binary_search(&index)) {
            branch.postponed.push(promise);
        }
    }

    /// Starts an until or a release this long after its interval did.
    fn open(&self, mut branch: Branch, window: usize, late: u64) -> Option<Branch> {
        let gate = self.automaton.gates.gates[window];
        let (Gate::Until(.., width) | Gate::Release(.., width)) = gate else {
            return self.demand(branch, window);
        };
        if self.is_measured(width) {
            branch.score += late;
        }
        match tick(self.automaton.counter(width), late) {
            Some(left) => self.merge(&mut branch, window, left),
            None if matches!(gate, Gate::Until(..)) => return None,
            None => {}
        }
        Some(branch)
    }

    /// If the last step has jumped past the start of a measured release, the state without that, and the widest
    /// interval that the step has jumped over.
    fn without_skipped_hole(&self, state: &State) -> Option<(State, u64)> {
        let gates = &self.automaton.gates.gates;
        state.obligations.iter().enumerate().find_map(|(position, &(index, waited))| {
            let Gate::Delayed(lower, window) = gates[index] else { return None };
            let skipped = waited.checked_sub(lower + 1)?;
            matches!(gates[window], Gate::Release(.., width) if self.is_measured(width)).then(|| {
                let mut rest = state.clone();
                rest.obligations.remove(position);
                (rest, skipped)
            })
        })
    }

    fn is_measured(&self, width: Width) -> bool {
        width == Width::Hole && self.automaton.gates.mode == Mode::Measured
    }

    /// Adds a gate to what must be shown here. The branch dies if the letter has already made that false.
    fn demand(&self, mut branch: Branch, index: usize) -> Option<Branch> {
        match (self.values[index], self.automaton.gates.gates[index]) {
            (Some(value), _) => return value.then_some(branch),
            (_, Gate::Until(.., width) | Gate::Release(.., width)) => {
                self.merge(&mut branch, index, self.automaton.counter(width))
            }
            _ => self.merge(&mut branch, index, 0),
        }
        Some(branch)
    }

    /// Of two deadlines the earlier implies the later, and of two windows the longer implies the shorter.
    fn merge(&self, branch: &mut Branch, index: usize, counter: u64) {
        let stricter =
            if matches!(self.automaton.gates.gates[index], Gate::Until(..)) { u64::min } else { u64::max };
        branch.pending.entry(index).and_modify(|other| *other = stricter(*other, counter)).or_insert(counter);
    }

    fn expand(
        &self,
        start: Option<Branch>,
        finished: &mut Vec<Branch>,
        budget: &Budget,
    ) -> Result<(), StopReason> {
        let mut open = Vec::from_iter(start);
        let mut bytes = finished.iter().map(Branch::bytes).sum();
        for turn in 0_u64.. {
            if turn.is_multiple_of(256) {
                budget.check().and(budget.check_memory(bytes))?;
            }
            let Some(mut branch) = open.pop() else { break };
            match branch.pending.pop_last() {
                Some((index, counter)) => {
                    open.extend(self.ways(branch, index, counter).into_iter().flatten())
                }
                None => {
                    bytes += branch.bytes();
                    finished.push(branch);
                }
            }
        }
        Ok(())
    }

    /// The branches in which one pending gate is met now, or is passed on to the next position.
    fn ways(&self, branch: Branch, index: usize, counter: u64) -> [Option<Branch>; 3] {
        let carry = |mut branch: Branch, counter, width| {
            branch.next.obligations.push((index, counter));
            if self.is_measured(width) {
                branch.flag = Flag::Lasts;
                branch.score += self.elapsed;
            }
            branch
        };
        // The widest interval that ends before the next position.
        let expired = |branch: &Branch| {
            Some(Branch {
                flag: Flag::Expires,
                score: branch.score + self.elapsed.checked_sub(1)?,
                ..branch.clone()
            })
        };
        match self.automaton.gates.gates[index] {
            Gate::And(p, q) => [self.demand(branch, p).and_then(|branch| self.demand(branch, q)), None, None],
            Gate::Or(p, q) => [self.demand(branch.clone(), p), self.demand(branch, q), None],
            Gate::Later(steps, _) => [Some(carry(branch, steps - 1, Width::Infinite)), None, None],
            Gate::Delayed(..) => {
                let mut branch = branch;
                self.wait(&mut branch, index, 0);
                [Some(branch), None, None]
            }
            Gate::Until(_, q, _) if self.values[q] == Some(true) => [Some(branch), None, None],
            Gate::Until(p, q, width) => {
                let mut put_off = tick(counter, self.elapsed)
                    .and_then(|counter| Some(carry(self.demand(branch.clone(), p)?, counter, width)));
                // In steps, only an until with no deadline is a promise that a run could put off for ever.
                if let (Some(branch), Ok(promise)) =
                    (&mut put_off, self.automaton.eventualities.binary_search(&index))
                {
                    branch.postponed.push(promise);
                }
                [put_off, self.demand(branch, q), None]
            }
            Gate::Release(p, q, width) => {
                let remaining = if width == Width::Hole && !self.hole_ticks {
                    Some(counter)
                } else {
                    tick(counter, self.elapsed)
                };
                let is_released = self.values[p] == Some(true);
                match (self.demand(branch, q), remaining) {
                    (Some(branch), Some(remaining)) if !is_released => [
                        if self.is_measured(width) { expired(&branch) } else { None },
                        Some(carry(branch.clone(), remaining, width)),
                        self.demand(branch, p),
                    ],
                    (ended, _) => [ended, None, None],
                }
            }
            // These have values, so they are never pending.
            Gate::Constant(_)
            | Gate::Literal { .. }
            | Gate::Earlier { .. }
            | Gate::Aged(..)
            | Gate::Since(..)
            | Gate::Trigger(..) => [self.demand(branch, index), None, None],
        }
    }
}
