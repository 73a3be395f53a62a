//! A chart's exact marking graph, with every guard taken to be possible.

use certes_base::Budget;
use indexmap::IndexMap;

use super::{Finding, Kind, Verdict};
use crate::model::Net;
use crate::{Controller, Obligation, Reason, Run};

/// The most cells that the markings of one chart may take: their number times that of its steps.
const MAX_CELLS: usize = 1 << 27;
const MAX_HINTED: usize = 512;
const METHOD: &str = "the exact marking graph";

/// The tokens on each step.
type Marking = Box<[u8]>;

struct Graph<'a> {
    net: &'a Net,
    /// Each with the marking and the transition that first led to it.
    markings: IndexMap<Marking, Option<(usize, usize)>>,
    predecessors: Vec<Vec<usize>>,
}

/// The steps of a safe chart, and every marking that they can have.
pub(super) type Markings<'a> = (&'a Net, Vec<Marking>);

/// Also gives the markings of the charts that have few, as a hint for the proofs of invariants.
pub(super) fn prove<'a>(controller: &'a Controller, budget: &Budget) -> (Vec<Finding>, Vec<Markings<'a>>) {
    let (mut findings, mut hints) = (Vec::new(), Vec::new());
    for net in &controller.nets {
        let mut graph = Graph { net, markings: IndexMap::new(), predecessors: vec![Vec::new()] };
        let safety = graph.search(budget);
        let is_safe = safety.holds();
        findings.push(Finding::new(
            Obligation::new(Kind::ChartSafety, format!("the chart `{}` is safe", net.name), net.span),
            safety,
        ));
        for &(from, to, span) in &net.liveness {
            let verdict = match is_safe {
                true => graph.liveness(from, to),
                false => Verdict::Unknown(Reason::inconclusive("the chart is not known to be safe")),
            };
            let site = Obligation::new(Kind::StructuralLiveness, net.liveness_name(from, to), span);
            let not_claimed = vec!["that the guards allow it".to_owned()];
            findings.push(Finding { not_claimed, ..Finding::new(site, verdict) });
        }
        if is_safe && graph.markings.len() <= MAX_HINTED {
            hints.push((net, graph.markings.into_keys().collect()));
        }
    }
    (findings, hints)
}

impl Net {
    pub(super) fn liveness_name(&self, from: usize, to: usize) -> String {
        format!("from {} eventually {}", self.steps[from].name(), self.steps[to].name())
    }
}

impl Graph<'_> {
    fn marking(&self, number: usize) -> &[u8] {
        self.markings.get_index(number).map_or(&[], |(marking, _)| marking)
    }

    /// The markings before this one, from the nearest back, each with the transition that left it.
    fn ancestors(&self, number: usize) -> impl Iterator<Item = (usize, usize)> {
        std::iter::successors(self.markings[number], |&(earlier, _)| self.markings[earlier])
    }

    fn witness(&self, number: usize, what: &str) -> Verdict {
        let mut path =
            Vec::from_iter(self.ancestors(number).map(|(_, transition)| self.net.describe(transition)));
        path.reverse();
        let when = if path.is_empty() {
            "at power-on".to_owned()
        } else {
            format!("after {}", path.join(", then "))
        };
        Verdict::Refuted(Run::empty().noting(format!("{what} {when}")))
    }

    /// Goes on past a second token, to tell whether tokens pile up without end.
    fn search(&mut self, budget: &Budget) -> Verdict {
        let (net, mut first_unsafe, mut number) = (self.net, None, 0);
        self.markings
            .insert(net.steps.iter().map(|step| step.active().initial().is_true().into()).collect(), None);
        while number < self.markings.len() {
            let stop = budget
                .check()
                .and(budget.check_states(self.markings.len() as u64))
                .err()
                .map(Reason::Stopped);
            let is_full = self.markings.len() * (net.steps.len() + 128) > MAX_CELLS;
            if let Some(reason) = stop.or_else(|| {
                is_full.then(|| Reason::Limit("the markings take more than the limit of 128 MiB".to_owned()))
            }) {
                return first_unsafe.unwrap_or(Verdict::Unknown(reason));
            }
            for (transition, (from, to, _)) in net.transitions.iter().enumerate() {
                if from.iter().any(|&step| self.marking(number)[step] == 0) {
                    continue;
                }
                let mut next = Marking::from(self.marking(number));
                from.iter().for_each(|&step| next[step] -= 1);
                to.iter().for_each(|&step| next[step] = next[step].saturating_add(1));
                let (crowded, reached) = (to.iter().find(|&&step| next[step] > 1), self.markings.entry(next));
                let target = reached.index();
                reached.or_insert(Some((number, transition)));
                self.predecessors.resize(self.markings.len(), Vec::new());
                self.predecessors[target].push(number);
                let Some(step) = crowded.map(|&step| net.steps[step].name()) else { continue };
                let is_covered = |(earlier, _)| {
                    self.marking(earlier).iter().zip(self.marking(target)).all(|(before, now)| before <= now)
                };
                if self.ancestors(target).any(is_covered) {
                    return self.witness(
                        target,
                        &format!("it is unbounded: tokens pile up without end, and {step} has more than one"),
                    );
                }
                first_unsafe.get_or_insert_with(|| {
                    self.witness(target, &format!("it is unsafe: {step} has two tokens"))
                });
            }
            number += 1;
        }
        first_unsafe
            .unwrap_or_else(|| Verdict::proved(format!("{METHOD}, of {} markings", self.markings.len())))
    }

    fn liveness(&self, from: usize, to: usize) -> Verdict {
        let holding =
            |step: usize| (0..self.markings.len()).filter(move |&number| self.marking(number)[step] > 0);
        let (mut can_reach, mut pending) = (vec![false; self.markings.len()], Vec::from_iter(holding(to)));
        while let Some(number) = pending.pop() {
            if !std::mem::replace(&mut can_reach[number], true) {
                pending.extend(&self.predecessors[number]);
            }
        }
        let [source, target] = [from, to].map(|step| self.net.steps[step].name());
        match holding(from).find(|&number| !can_reach[number]) {
            Some(stuck) => self.witness(stuck, &format!("{source} is active and {target} is out of reach")),
            None => {
                let mut verdict = Verdict::proved(METHOD);
                verdict
                    .set_vacuity(holding(from).next().is_none().then(|| format!("{source} is never active")));
                verdict
            }
        }
    }
}
