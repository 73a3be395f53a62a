//! Chooses the instants at which spans are asked: where something that a sketch needs could break them.

use std::rc::Rc;

use certes_base::deeper;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Circuit;
use super::instants::{Instants, Literal, Span, Time};
use super::sketch::Sketch;
use crate::system::System;
use crate::system::smt::link::Solved;
use crate::tableau::{Gate, Width};

/// No more of the literals under one gate are matched.
const MOST_MENTIONS: usize = 1 << 10;
/// Below so many windows, a literal is too far to say where it bears on a span.
const MOST_WINDOWS: usize = 2;
/// Up to this position, to go back step by step is cheaper than to ask since when a literal has held.
const NEAR_THE_START: i128 = 64;

pub(super) struct Matcher {
    /// For each atom, its signals, each with how many steps earlier it is read.
    reads: Vec<Vec<(usize, i128)>>,
    /// For a gate and a number of windows, the literals below, at their times if the gate is at the start.
    mentions: FxHashMap<(usize, usize), Rc<[Literal]>>,
    /// The pairs of literals between which a change has been placed.
    changes: FxHashSet<(Literal, Time)>,
    /// Since when a literal has held.
    onsets: FxHashMap<Literal, Time>,
}

fn reads(system: &System, id: usize) -> Vec<(usize, i128)> {
    let mut found =
        IndexSet::<_>::from_iter(system.terms.variables_under([id]).map(|variable| (variable, 0)));
    let mut visited = 0;
    while let Some(&(variable, lag)) = found.get_index(visited) {
        found.extend(
            system.terms.variables_under(system.remembered_by(variable)).map(|earlier| (earlier, lag + 1)),
        );
        visited += 1;
    }
    found.into_iter().filter(|&(variable, _)| system.remembered_by(variable).is_none()).collect()
}

impl Matcher {
    pub(super) fn new(circuit: &Circuit<'_>) -> Self {
        let reads = circuit.gates.atoms.iter().map(|atom| reads(&circuit.part.problem.system, atom.index()));
        Self {
            reads: reads.collect(),
            mentions: FxHashMap::default(),
            changes: FxHashSet::default(),
            onsets: FxHashMap::default(),
        }
    }

    /// Asks each span where it speaks of the very instant of a literal that may be against it. Gives the spans that
    /// were asked anew, and has the sketch keep the other such instants where they are.
    pub(super) fn ask_near(
        &mut self,
        instants: &mut Instants<'_>,
        sketch: &mut Sketch,
    ) -> Solved<Vec<usize>> {
        self.ask_matches(instants, sketch, 0)
    }

    /// Asks more with each stage, since the nearest instants have led to no answer.
    pub(super) fn ask_widely(
        &mut self,
        instants: &mut Instants<'_>,
        sketch: &mut Sketch,
        stage: usize,
    ) -> Solved<()> {
        let first_steps = if stage < 2 { 1 } else { 1 << stage };
        for span in sketch.spans.clone() {
            let Span { gate, from, to, .. } = instants.spans[span];
            let start = if sketch.at(from) < 0 { Time::START } else { from };
            let early = (0..first_steps).map(|steps: i32| start.plus(steps));
            for time in
                early.take_while(|&time| to.is_none_or(|to| sketch.at(time) <= sketch.at(to))).chain(to)
            {
                instants.ask(span, time)?;
            }
            let thresholds =
                instants.circuit.thresholds(gate).into_iter().map(|steps| Time::START.plus(steps));
            ask_within(instants, sketch, span, thresholds.collect())?;
        }
        for literals in sketch.by_atom() {
            for (&earlier, later) in literals.iter().zip(literals.iter().skip(1)) {
                let own = Gate::Literal { atom: earlier.atom, positive: earlier.positive };
                if earlier.positive != later.positive
                    && earlier.time.plus(1) != later.time
                    && let Some(gate) = instants.circuit.gates.gates.get_index_of(&own)
                    && self.changes.insert((earlier, later.time))
                {
                    instants.add_change(earlier, gate, later.time)?;
                }
            }
        }
        self.ask_matches(instants, sketch, stage.min(MOST_WINDOWS)).map(drop)
    }

    fn ask_matches(
        &mut self,
        instants: &mut Instants<'_>,
        sketch: &mut Sketch,
        windows: usize,
    ) -> Solved<Vec<usize>> {
        let circuit = instants.circuit.clone();
        // For each signal and time, the only literal that reads it there, or `None` if there are several.
        let mut readers = FxHashMap::<usize, IndexMap<Time, Option<Literal>, FxBuildHasher>>::default();
        for &literal in &sketch.literals {
            for &(signal, lag) in &self.reads[literal.atom] {
                let reader = readers.entry(signal).or_default().entry(literal.time.plus(-lag));
                reader.and_modify(|other| *other = None).or_insert(Some(literal));
            }
        }
        let mut asked_anew = Vec::new();
        for span in sketch.spans.clone() {
            let mut times = Vec::new();
            let mut is_new = false;
            let mentions = self.mentions(&circuit, instants.spans[span].gate, windows);
            for mention in mentions.iter() {
                // A gate about an edge is met by putting the change one step earlier, and that again, for ever.
                let opposite = |time| Literal { positive: !mention.positive, time, ..*mention };
                let is_edge = windows == 0 && mentions.contains(&opposite(mention.time.plus(-1)));
                let asked_for = |time: Time| Time {
                    holes: time.holes - mention.time.holes,
                    ..time.plus(-mention.time.steps)
                };
                for (signal, lag) in self.reads[mention.atom].clone() {
                    for (read, &reader) in readers.get(&signal).into_iter().flatten() {
                        let time = read.plus(lag);
                        if is_edge
                            && reader == Some(opposite(time))
                            && let Some(onset) = self.onset(instants, opposite(time))?
                        {
                            is_new |= instants.ask(span, asked_for(onset))?;
                        } else if reader != Some(Literal { time, ..*mention }) {
                            times.push(asked_for(time));
                        }
                    }
                }
            }
            times.sort_unstable();
            times.dedup();
            if ask_within(instants, sketch, span, times)? || is_new {
                asked_anew.push(span);
            }
        }
        Ok(asked_anew)
    }

    /// Since when a literal has held, where that is worth an unknown.
    fn onset(&mut self, instants: &mut Instants<'_>, literal: Literal) -> Solved<Option<Time>> {
        if let Some(&known) = self.onsets.get(&literal) {
            return Ok(Some(known));
        }
        let is_early =
            literal.time.base == 0 && literal.time.holes == 0 && literal.time.steps <= NEAR_THE_START;
        let own = Gate::Literal { atom: literal.atom, positive: literal.positive };
        let Some(gate) = instants.circuit.gates.gates.get_index_of(&own).filter(|_| !is_early) else {
            return Ok(None);
        };
        let onset = instants.add_onset(literal, gate)?;
        self.onsets.extend([(literal, onset), (Literal { time: onset, ..literal }, onset)]);
        Ok(Some(onset))
    }

    fn mentions(&mut self, circuit: &Circuit<'_>, gate: usize, windows: usize) -> Rc<[Literal]> {
        if let Some(known) = self.mentions.get(&(gate, windows)) {
            return known.clone();
        }
        let mut found = IndexSet::<Literal>::new();
        let mut add = |operand, windows, width, sign| {
            let below = deeper(|| self.mentions(circuit, operand, windows));
            let moved = below
                .iter()
                .filter_map(|&literal| Some(Literal { time: literal.time.moved(width, sign)?, ..literal }));
            found.extend(moved);
        };
        let here = Width::Steps(0);
        match circuit.gate(gate) {
            Gate::Literal { atom, positive } => {
                _ = found.insert(Literal { atom, positive, time: Time::START })
            }
            Gate::And(p, q) | Gate::Or(p, q) => {
                [p, q].into_iter().for_each(|operand| add(operand, windows, here, 1))
            }
            Gate::Later(steps, operand) => add(operand, windows, Width::Steps(steps), 1),
            Gate::Earlier { steps, operand, .. } => add(operand, windows, Width::Steps(steps), -1),
            window @ (Gate::Until(.., width)
            | Gate::Release(.., width)
            | Gate::Since(.., width)
            | Gate::Trigger(.., width))
                if windows > 0 =>
            {
                for operand in window.operands() {
                    add(operand, windows - 1, here, 1);
                    add(operand, windows - 1, width, if window.is_past() { -1 } else { 1 });
                }
            }
            _ => {}
        }
        let found = Rc::<[Literal]>::from_iter(found.into_iter().take(MOST_MENTIONS));
        self.mentions.insert((gate, windows), found.clone());
        found
    }
}

/// Asks a span at those of some times that lie within it, once for each position. Gives whether any was new.
fn ask_within(
    instants: &mut Instants<'_>,
    sketch: &mut Sketch,
    span: usize,
    times: Vec<Time>,
) -> Solved<bool> {
    let Span { from, to, ref asked, .. } = instants.spans[span];
    let mut covered = FxHashMap::from_iter(asked.keys().map(|&time| (sketch.at(time), time)));
    let mut is_new = false;
    for time in times {
        let position = sketch.at(time);
        if instants.spans[span].asked.contains_key(&time) {
            continue;
        } else if position < 0 {
            sketch.orders.push((time.plus(1), Time::START));
        } else if position < sketch.at(from) {
            sketch.orders.push((time.plus(1), from));
        } else if let Some(to) = to.filter(|&to| position > sketch.at(to)) {
            sketch.orders.push((to.plus(1), time));
        } else if let Some(&same) = covered.get(&position) {
            sketch.orders.extend([(time, same), (same, time)]);
        } else {
            covered.insert(position, time);
            is_new |= instants.ask(span, time)?;
        }
    }
    Ok(is_new)
}
