//! The obligations of the scan: invariants at power-on and after each step, and those at points of the body.
//!
//! The invariants about the state are proved together: each may assume all at the start of a scan. One that
//! fails is withdrawn, and whatever leant on it is tried again.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::attempt::{Attempt, Effort, Found};
use super::explore::{Broken, Explored};
use super::marking::Markings;
use super::{Finding, Job, Kind, Premise, Verdict, replay};
use crate::circuit::{FALSE, Gate, Style, Unrolled, Wire};
use crate::interpret::{frame, holds};
use crate::run::named;
use crate::{Obligation, Op, Reason, Run};

pub(super) struct Scans<'a> {
    pub(super) job: Job<'a>,
    pub(super) unrolled: Unrolled,
    pub(super) premises: Vec<(Premise, Wire)>,
    /// What the premises depend on, which bears on every goal.
    under_premises: IndexSet<Wire>,
    style: Style,
    /// The invariants that may be assumed.
    lemmas: Vec<Option<Lemma>>,
}

#[derive(Clone)]
struct Lemma {
    wire: Wire,
    leaves: IndexSet<Wire>,
    /// Whether it shares a leaf with what the premises depend on.
    is_near_premises: bool,
    /// What its own proof used, numbered as in [`Scans::ask`].
    used: Vec<usize>,
}

impl<'a> Scans<'a> {
    pub(super) fn new(job: Job<'a>, style: Style) -> Self {
        let unrolled = Unrolled::scan(job.controller, style);
        let (premises, lemmas) =
            (Premise::all(job.controller, &unrolled), vec![None; job.controller.invariants.len()]);
        let under_premises = unrolled.circuit.leaves(premises.iter().map(|(_, wire)| *wire), true);
        Self { job, unrolled, premises, under_premises, style, lemmas }
    }

    /// A rounding error is free in every scan, so a longer search seldom helps with one.
    fn effort(&self, goal: Wire) -> Effort {
        if self.is_rounded(goal, &[]) {
            Effort { depth: 3, ..Effort::ONE_SCAN }
        } else {
            self.job.options.effort
        }
    }

    fn lemma(&self, wire: Wire, used: &[usize]) -> Option<Lemma> {
        let leaves = self.unrolled.circuit.leaves([wire], false);
        Some(Lemma {
            wire,
            is_near_premises: !leaves.is_disjoint(&self.under_premises),
            leaves,
            used: used.to_vec(),
        })
    }

    /// A proof's `used` counts the premises first, and then the invariants. `own` is the goal's invariant.
    pub(super) fn ask(&self, goal: Wire, effort: Effort, own: Option<usize>) -> Attempt {
        let (circuit, count) = (&self.unrolled.circuit, self.premises.len());
        let near = LazyCell::new(|| circuit.leaves([goal], true));
        let lemmas = self.lemmas.iter().enumerate().filter_map(|(number, lemma)| {
            lemma
                .as_ref()
                .filter(|lemma| lemma.is_near_premises || !lemma.leaves.is_disjoint(&near))
                .map(|lemma| (count + number, lemma.wire))
        });
        let (numbers, given): (Vec<_>, Vec<_>) =
            self.premises.iter().map(|(_, wire)| *wire).enumerate().chain(lemmas).unzip();
        let mut attempt = self.job.attempt(circuit, goal, &given, effort);
        if count > 0 {
            let is_doubted = |position: usize| Some(numbers[position]) != own.map(|own| count + own);
            attempt = self.job.trimmed(circuit, (goal, &given), attempt, is_doubted);
        }
        if let Attempt::Proved { used, .. } = &mut attempt {
            used.iter_mut().for_each(|position| *position = numbers[*position]);
        }
        attempt
    }

    /// What a proof used, and what the invariants among that used in turn.
    fn closure(&self, used: &[usize]) -> BTreeSet<usize> {
        let (mut all, mut pending) = (BTreeSet::new(), used.to_vec());
        while let Some(number) = pending.pop() {
            let lemma =
                number.checked_sub(self.premises.len()).and_then(|number| self.lemmas[number].as_ref());
            if all.insert(number) {
                pending.extend(lemma.iter().flat_map(|lemma| &lemma.used));
            }
        }
        all
    }

    pub(super) fn premises_of(&self, used: &[usize]) -> Vec<Premise> {
        self.closure(used)
            .into_iter()
            .filter_map(|number| Some(self.premises.get(number)?.0.clone()))
            .collect()
    }

    /// On doubles, a proof that passes through a rounding also needs that nothing overflows.
    fn is_rounded(&self, goal: Wire, used: &[usize]) -> bool {
        if self.style != Style::Doubles {
            return false;
        }
        let wire = |number: usize| match self.premises.get(number) {
            Some((_, wire)) => Some(*wire),
            None => Some(self.lemmas[number - self.premises.len()].as_ref()?.wire),
        };
        let cone =
            self.unrolled.circuit.cone(self.closure(used).into_iter().filter_map(wire).chain([goal]), true);
        cone.into_iter().any(|wire| matches!(self.unrolled.circuit.gate(wire), Gate::Round(_)))
    }

    pub(super) fn prove(&mut self, explored: &Explored, markings: &[Markings<'_>]) -> Vec<Finding> {
        let (controller, mut findings) = (self.job.controller, Vec::new());
        let mut goals = Vec::from_iter(
            controller.invariants.iter().map(|invariant| self.unrolled.after(&invariant.condition)),
        );
        let initial = Vec::from_iter((0..goals.len()).map(|number| self.at_power_on(number)));
        goals.extend(markings.iter().map(|markings| self.guess(markings)));
        let attempts = self.invariants(&goals);
        let sites = Vec::from_iter(self.unrolled.obligations());
        let at_sites = self.job.each(&sites, |(_, wire)| self.ask(**wire, self.effort(**wire), None));
        let is_finite = self.ask(self.unrolled.is_finite, self.effort(self.unrolled.is_finite), None);
        let finding = |site: Obligation, broken: Broken, goal: Wire, mut attempt: Attempt| {
            if let Attempt::Proved { used, .. } = &mut attempt
                && self.is_rounded(goal, used)
            {
                match is_finite.used() {
                    Some(more) => used.extend(more),
                    None => attempt = Attempt::Unknown(Reason::inconclusive("a double may overflow")),
                }
            }
            let premises = self.premises_of(attempt.used().unwrap_or(&[]));
            let replayed = |found: &Found, is_whole| {
                replay::scans(controller, (&self.unrolled, self.style), found, &broken, is_whole)
            };
            let verdict = match (attempt, explored.runs.get(&broken)) {
                // The solver chooses its rounding errors, so only the simulator can tell whether doubles make them.
                (Attempt::Refuted(found), simulated) if self.style == Style::Doubles => {
                    replayed(&found, true)
                        .or(simulated.cloned())
                        .map_or(Verdict::Unproved(found.run), Verdict::Refuted)
                }
                (Attempt::NotInductive(..) | Attempt::Unknown(_), Some(run)) => Verdict::Refuted(run.clone()),
                (Attempt::NotInductive(found, _), None) if self.style == Style::Doubles => {
                    Verdict::Unproved(found.run)
                }
                (attempt, _) => attempt.verdict(|found, is_whole| replayed(&found, is_whole)),
            };
            Finding::new(site, verdict.given(premises))
        };
        for (number, (initial, attempt)) in initial.into_iter().zip(attempts).enumerate() {
            let invariant = &controller.invariants[number];
            let site = Obligation::new(Kind::Step, &invariant.name, invariant.span);
            findings.extend(initial.into_iter().chain([finding(
                site,
                Broken::Invariant(number),
                goals[number],
                attempt,
            )]));
        }
        for ((site, &wire), attempt) in sites.into_iter().zip(at_sites) {
            findings.push(finding(site.clone(), Broken::Site(site.clone()), wire, attempt));
        }
        let is_over_reals = controller.has_reals;
        findings.into_iter().map(|finding| Finding { is_over_reals, ..finding }).collect()
    }

    /// That a chart has one of these markings, which is proved like an invariant and never reported. The
    /// first of them is that of power-on.
    fn guess(&mut self, (net, markings): &Markings<'_>) -> Wire {
        let leaves = Vec::from_iter(net.steps.iter().map(|step| self.unrolled.leaf(step.active())));
        let circuit = &mut self.unrolled.circuit;
        let nexts = Vec::from_iter(leaves.iter().map(|leaf| circuit.registers[leaf].1));
        let [before, after] = [leaves, nexts].map(|wires| {
            markings.iter().fold(FALSE, |any, marking| {
                let each = Vec::from_iter(
                    wires
                        .iter()
                        .zip(marking)
                        .map(|(&wire, &tokens)| if tokens > 0 { wire } else { circuit.not(wire) }),
                );
                let all = circuit.all(each);
                circuit.apply(Op::Or, &[any, all])
            })
        });
        self.lemmas.push(self.lemma(before, &[]));
        after
    }

    /// An invariant that holds there may be assumed, until its step fails.
    fn at_power_on(&mut self, number: usize) -> Option<Finding> {
        let controller = self.job.controller;
        let invariant =
            Some(&controller.invariants[number]).filter(|invariant| invariant.is_about_state())?;
        let state = Vec::from_iter(controller.power_on().iter().map(|value| self.style.stored(value)));
        let verdict = match holds(&invariant.condition, &frame(&controller.state, &state)) {
            Ok(true) => {
                let wire = self.unrolled.before(&invariant.condition);
                self.lemmas[number] = self.lemma(wire, &[]);
                Verdict::proved("evaluation")
            }
            Ok(false) => Verdict::Refuted(Run::starting(named(&controller.state, &state))),
            Err(error) => Verdict::Unknown(Reason::Limit(error.to_string())),
        };
        Some(Finding::new(Obligation::new(Kind::Initial, &invariant.name, invariant.span), verdict))
    }

    fn invariants(&mut self, goals: &[Wire]) -> Vec<Attempt> {
        let (count, mut open) = (self.premises.len(), Vec::from_iter(0..goals.len()));
        let mut attempts = vec![Attempt::Unknown(Reason::inconclusive("it was not asked")); goals.len()];
        while !open.is_empty() {
            let found = self
                .job
                .each(&open, |&number| self.ask(goals[number], self.effort(goals[number]), Some(number)));
            open.iter().zip(found).for_each(|(&number, attempt)| attempts[number] = attempt);
            let failed =
                Vec::from_iter(open.iter().copied().filter(|&number| attempts[number].used().is_none()));
            let withdrawn =
                Vec::from_iter(failed.into_iter().filter(|&number| self.lemmas[number].take().is_some()));
            let needs_retry = |&number: &usize| match &attempts[number] {
                Attempt::Proved { used, .. } => {
                    withdrawn.iter().any(|failed| used.contains(&(count + failed)))
                }
                // A shorter run may break one of the others first.
                Attempt::Refuted(found) => {
                    found.scans.len() > 1 && withdrawn.iter().any(|&failed| failed != number)
                }
                Attempt::NotInductive(..) | Attempt::Unknown(_) => false,
            };
            open = (0..goals.len()).filter(needs_retry).collect();
        }
        for (number, attempt) in attempts.iter().enumerate() {
            // One about scans is no hypothesis of the others, but once proved it helps with the rest.
            let wire = self.lemmas[number].as_ref().map_or(goals[number], |lemma| lemma.wire);
            self.lemmas[number] = attempt.used().and_then(|used| self.lemma(wire, used));
        }
        attempts
    }
}
