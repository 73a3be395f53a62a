//! Checks all that a configuration asks for: assumptions, then safety, then liveness.

use std::sync::atomic::Ordering::Relaxed;

use certes_model_check::lasso::Answer;
use certes_model_check::mtl::Formula;
use certes_model_check::{
    Budget, CheckError, Checker, Model as _, Oracle, Property, Reason, Run, Sink, Vacuity, Verdict,
};
use certes_syntax::Diagnostic;

use crate::compile::{Behaviour, Part};
use crate::plan::Goal;
use crate::value::Value;
use crate::{Action, Atom, Failure, Fault, Finding, Instance, Kind, Model, Report, Search, State, Trace};

type Error = CheckError<Run<State, Action>, Fault>;

/// How to search.
#[derive(Clone, Debug, Default)]
pub struct Options {
    fingerprints: bool,
    goes_on: bool,
}

impl Options {
    /// Keeps 64 bits for each explored state, unless there is a temporal property. "Holds" is then only
    /// very likely: see [`Report::collision_odds`].
    #[must_use]
    pub fn with_fingerprints(self, fingerprints: bool) -> Self {
        Self { fingerprints, ..self }
    }

    /// Goes on after a violation, until every property has its verdict.
    #[must_use]
    pub fn with_keep_going(self, goes_on: bool) -> Self {
        Self { goes_on, ..self }
    }
}

/// One run of [`Instance::check`].
struct Check<'a> {
    instance: &'a Instance,
    options: &'a Options,
    budget: &'a Budget,
    /// For each goal, the verdicts on those of its parts that have one.
    verdicts: Vec<Vec<Verdict<Trace>>>,
    /// Why the parts with no verdict have none.
    reason: Reason,
    /// Goals that turned out to need what we lack.
    unsupported: Vec<(usize, Diagnostic)>,
    assertion: Option<Finding>,
    report: Report,
    #[cfg(feature = "assurance")]
    bases: crate::claims::Bases,
}

/// An oracle for the behaviours that are not `excluded`, so that a violation or a trigger in the others does not count.
struct Unless<'a, O> {
    checker: &'a mut O,
    excluded: Option<&'a Formula<Atom>>,
}

impl<O: Oracle<Atom>> Oracle<Atom> for Unless<'_, O> {
    type Witness = O::Witness;
    type Error = O::Error;

    fn check(
        &mut self,
        formula: &Formula<Atom>,
        budget: &Budget,
    ) -> Result<Answer<Atom, O::Witness>, O::Error> {
        match self.excluded {
            Some(excluded) => self.checker.check(&excluded.clone().or(formula.clone()), budget),
            None => self.checker.check(formula, budget),
        }
    }
}

impl Instance {
    /// Checks the assumptions, and then all that the configuration asks for.
    ///
    /// As in TLC the first violation ends the check, and leaves what is still open unknown.
    pub fn check(&mut self, options: &Options, budget: &Budget) -> Result<Report, Failure> {
        self.program.budget = budget.clone();
        let mut check = Check::new(self, options, budget);
        let done = check.run();
        check.conclude(done, |_| true)
    }

    /// Checks only the assumptions.
    pub fn check_assumptions(&mut self, budget: &Budget) -> Result<Report, Failure> {
        self.program.budget = budget.clone();
        let options = Options::default();
        let mut check = Check::new(self, &options, budget);
        let done = check.assumptions();
        check.conclude(done, |kind| kind == Kind::Assumption)
    }
}

impl Model<'_> {
    /// A checker's error, with its run spelt out.
    pub fn explain(&self, error: CheckError<Run<State, Action>, Fault>) -> Failure {
        match error {
            CheckError::Model { error, run, .. } => Failure { fault: error, trace: self.trace(&run) },
            other => Diagnostic::unsupported(other.to_string()).into(),
        }
    }
}

impl<'a> Check<'a> {
    fn new(instance: &'a Instance, options: &'a Options, budget: &'a Budget) -> Self {
        Self {
            instance,
            options,
            budget,
            verdicts: vec![Vec::new(); instance.plan.goals.len()],
            reason: Reason::GaveUp("the check ended at another violation".into()),
            unsupported: Vec::new(),
            assertion: None,
            report: Report::empty(),
            #[cfg(feature = "assurance")]
            bases: Default::default(),
        }
    }

    fn parts(&self) -> impl Iterator<Item = (usize, Kind, &'a Part)> + use<'a> {
        let goals = self.instance.plan.goals.iter().enumerate();
        goals.flat_map(|(index, goal)| goal.parts.iter().flatten().map(move |part| (index, goal.kind, part)))
    }

    fn is_refuted(&self) -> bool {
        self.verdicts.iter().flatten().any(|verdict| matches!(verdict, Verdict::Refuted(_)))
    }

    fn is_over(&self) -> bool {
        self.is_refuted() && !self.options.goes_on
    }

    fn run(&mut self) -> Result<(), Failure> {
        self.assumptions()?;
        if self.is_refuted() {
            return Ok(());
        }
        match &self.instance.plan.behaviour {
            Some(behaviour) => self.search(behaviour)?,
            None => self.report.stats.get_or_insert_default().is_complete = true,
        }
        self.postconditions()
    }

    fn assumptions(&mut self) -> Result<(), Failure> {
        let instance = self.instance;
        for (goal, _, part) in self.parts().filter(|(_, kind, _)| *kind == Kind::Assumption) {
            if let (Part::Initial(atom), false) = (part, self.is_refuted()) {
                let holds = instance.evaluate(|evaluator| {
                    evaluator.scratch.printed = Some(Vec::new());
                    let holds = evaluator.truth(atom.node);
                    let printed = evaluator.scratch.printed.take().unwrap_or_default();
                    self.report.printed.extend(printed.into_iter().map(|value| evaluator.heap.show(value)));
                    holds
                })?;
                self.verdicts[goal].push(if holds { Verdict::Holds(None) } else { Verdict::Refuted(None) });
            }
        }
        Ok(())
    }

    fn search(&mut self, behaviour: &'a Behaviour) -> Result<(), Failure> {
        let is_temporal = self.parts().any(|(.., part)| matches!(part, Part::Temporal(_)));
        if is_temporal {
            self.instance.trust_fairness()?;
        }
        let model = Model::new(self.instance, behaviour, true);
        self.initial_parts(&model)?;
        if self.is_over() {
            return Ok(());
        }
        // Symmetry confuses one process's progress with another's, so liveness gets a search without it.
        let is_shared = is_temporal && self.instance.plan.symmetry.is_none();
        let mut checker = Checker::new(model);
        checker = if self.options.goes_on { checker } else { checker.with_early_stop() };
        checker = if self.options.fingerprints { checker.with_fingerprints() } else { checker };
        checker = if is_shared { checker.with_steps_kept() } else { checker };
        self.safety(&mut checker).map_err(|error| checker.model().explain(error))?;
        if is_temporal && !self.is_over() {
            if !is_shared {
                checker = Checker::new(Model::new(self.instance, behaviour, false));
            }
            self.liveness(&mut checker, behaviour).map_err(|error| checker.model().explain(error))?;
        }
        Ok(())
    }

    /// The conjuncts of properties that are about the first state alone.
    fn initial_parts(&mut self, model: &Model<'_>) -> Result<(), Failure> {
        let mut states = None;
        for (goal, kind, part) in self.parts() {
            let (Kind::Property, Part::Initial(atom)) = (kind, part) else { continue };
            let states = match &mut states {
                Some(states) => states,
                None => {
                    let mut sink = Sink::new(self.budget);
                    model.initial(&mut sink)?;
                    states.insert(Vec::from_iter(sink.take().map_err(Fault::from)?))
                }
            };
            let mut verdict = Verdict::Holds(states.is_empty().then_some(Vacuity::NoInitialState));
            for state in states {
                let trace = || Trace { states: vec![model.readings(state, state)], ..Trace::default() };
                if !model.holds(atom, state).map_err(|fault| Failure { fault, trace: trace() })? {
                    verdict = Verdict::Refuted(Some(trace()));
                    break;
                }
            }
            self.verdicts[goal].push(verdict);
        }
        Ok(())
    }

    fn safety(&mut self, checker: &mut Checker<Model<'_>>) -> Result<(), Error> {
        let Instance { plan, program, resolved, .. } = self.instance;
        let invariants = self.parts().filter_map(|(goal, _, part)| match *part {
            Part::Invariant(invariant, Some(trigger)) => {
                Some((goal, Property::TriggeredInvariant { invariant, trigger }))
            }
            Part::Invariant(invariant, None) => Some((goal, Property::Invariant(invariant))),
            _ => None,
        });
        let deadlock = plan
            .goals
            .iter()
            .position(|goal| goal.kind == Kind::Deadlock)
            .map(|goal| (goal, Property::NoDeadlock));
        let (goals, properties): (Vec<_>, Vec<_>) = invariants.chain(deadlock).unzip();
        for (goal, verdict) in goals.into_iter().zip(checker.check_all(&properties, self.budget)?) {
            self.verdicts[goal].push(match verdict {
                Verdict::Holds(Some(_)) if plan.goals[goal].kind == Kind::Possibility => {
                    Verdict::Refuted(None)
                }
                verdict => verdict.map(|run| checker.model().trace(&run)),
            });
        }
        let stats = checker.stats();
        if stats.is_complete && stats.depth > 0 {
            let idle = program
                .labels
                .iter()
                .zip(&checker.model().fired)
                .filter(|(label, fired)| label.is_leaf && !fired.load(Relaxed));
            let idle = idle.map(|(label, _)| (label.name.text.clone(), resolved.locate(label.name.place)));
            self.report.idle_actions = idle.collect();
        }
        (self.report.stats, self.report.collision_odds) = (Some(stats), checker.collision_odds());
        Ok(())
    }

    fn liveness(&mut self, checker: &mut Checker<Model<'_>>, behaviour: &Behaviour) -> Result<(), Error> {
        let assumed = behaviour.assumed.iter().map(|(formula, _)| formula.clone());
        let excluded = assumed.reduce(Formula::and).map(|assumed| !assumed);
        let admits_none = match &excluded {
            Some(excluded) => matches!(Oracle::check(checker, excluded, self.budget)?, Answer::Holds),
            None => false,
        };
        for (goal, _, part) in self.parts() {
            let (Part::Temporal(formula), false) = (part, self.is_over()) else { continue };
            let mut admitted = Unless { checker: &mut *checker, excluded: excluded.as_ref() };
            // One conjunct that demands something is enough, and telling that costs another search.
            let is_known_to_bite = self.verdicts[goal].contains(&Verdict::Holds(None));
            let verdict = match admitted.check(formula, self.budget)? {
                Answer::Holds if admits_none => Verdict::Holds(Some(Vacuity::NoFairRun)),
                Answer::Holds if is_known_to_bite => {
                    Verdict::Holds(checker.vacuity(&Formula::constant(true), self.budget)?)
                }
                Answer::Holds if excluded.is_some() => {
                    Verdict::Holds(admitted.vacuity(formula, self.budget)?)
                }
                Answer::Holds => Verdict::Holds(checker.vacuity(formula, self.budget)?),
                Answer::Refuted(found) => Verdict::Refuted(Some(checker.model().trace(found.witness()))),
                Answer::Unknown(reason) => Verdict::Unknown(reason),
                _ => Verdict::Unknown(Reason::GaveUp("the search was not complete".into())),
            };
            self.verdicts[goal].push(verdict);
        }
        Ok(())
    }

    fn postconditions(&mut self) -> Result<(), Failure> {
        let Some(stats) = self.report.stats.clone().filter(|stats| stats.is_complete) else { return Ok(()) };
        for (goal, kind, part) in self.parts() {
            let (Kind::Postcondition, Part::Initial(atom)) = (kind, part) else { continue };
            let holds = self.instance.evaluate(|evaluator| {
                let mut fields = Vec::new();
                for (name, count) in [
                    ("distinct", i64::try_from(&stats.states).unwrap_or(i64::MAX)),
                    ("diameter", stats.depth as i64),
                ] {
                    fields.push((evaluator.text(atom.node, name)?, evaluator.number(atom.node, count)?));
                }
                let slot = self.instance.program.statistics() as usize;
                evaluator.scratch.slots[slot] = evaluator.function_of(atom.node, &mut fields)?;
                let holds = evaluator.truth(atom.node);
                evaluator.scratch.slots[slot] = Value::UNSET;
                holds
            });
            match holds {
                Ok(holds) => self.verdicts[goal].push(if holds {
                    Verdict::Holds(None)
                } else {
                    Verdict::Refuted(None)
                }),
                Err(fault) if fault.is_assertion() || fault.stop_reason().is_some() => {
                    return Err(fault.into());
                }
                // It may ask for any of TLC's statistics, of which there are only two here.
                Err(fault) => self.unsupported.push((goal, fault.into_unsupported())),
            }
        }
        Ok(())
    }

    fn conclude(
        mut self,
        done: Result<(), Failure>,
        is_listed: impl Fn(Kind) -> bool,
    ) -> Result<Report, Failure> {
        match done {
            Ok(()) => {}
            Err(Failure { fault, .. }) if let Some(reason) = fault.stop_reason() => {
                self.reason = reason.into()
            }
            Err(Failure { fault, trace })
                if let Some(location) = fault.location().filter(|_| fault.is_assertion()) =>
            {
                self.assertion = Some(Finding {
                    name: format!("Assert: {}", fault.diagnostic().message()),
                    kind: Kind::Assertion,
                    statement: location.text(),
                    location,
                    search: Search::Safety,
                    collision_odds: None,
                    #[cfg(feature = "assurance")]
                    basis: self.bases.of(self.instance, Search::Safety, false),
                    verdict: Ok(Verdict::Refuted(Some(trace).filter(|trace| !trace.states.is_empty()))),
                });
            }
            Err(failure) => return Err(failure),
        }
        let goals = self.instance.plan.goals.iter().enumerate().filter(|(_, goal)| is_listed(goal.kind));
        let findings = Vec::from_iter(goals.map(|(index, goal)| self.finding(index, goal)));
        Ok(Report { findings: findings.into_iter().chain(self.assertion).collect(), ..self.report })
    }

    fn finding(&mut self, index: usize, goal: &Goal) -> Finding {
        let resolved = &self.instance.resolved;
        let verdict = match (&goal.parts, self.unsupported.iter().find(|(each, _)| *each == index)) {
            (Err(problem), _) => Err(problem.clone().explained(resolved).into_unsupported()),
            (_, Some((_, why))) => Err(why.clone()),
            (Ok(parts), None) => {
                let mut verdicts = std::mem::take(&mut self.verdicts[index]);
                if verdicts.len() < parts.len().max(usize::from(goal.kind == Kind::Deadlock)) {
                    verdicts.push(Verdict::Unknown(self.reason.clone()));
                }
                Ok(verdicts.into_iter().min_by_key(precedence).unwrap_or(Verdict::Holds(None)))
            }
        };
        let search = match goal.kind {
            Kind::Assumption => Search::Constants,
            _ if goal.parts.iter().flatten().any(|part| matches!(part, Part::Temporal(_))) => {
                Search::Liveness
            }
            _ => Search::Safety,
        };
        Finding {
            name: goal.name.clone(),
            kind: goal.kind,
            location: resolved.locate(goal.place),
            statement: match goal.kind {
                Kind::Deadlock => "every reachable state has a successor".into(),
                Kind::Assertion => goal.name.clone(),
                _ => resolved.quote(goal.statement),
            },
            search,
            collision_odds: self.report.collision_odds.filter(|_| search != Search::Constants),
            #[cfg(feature = "assurance")]
            basis: self.bases.of(
                self.instance,
                search,
                goal.parts.iter().flatten().any(|part| matches!(part, Part::Invariant(..))),
            ),
            verdict,
        }
    }
}

/// Which of its conjuncts' verdicts stands for a property: the least.
fn precedence(verdict: &Verdict<Trace>) -> (u8, usize) {
    match verdict {
        Verdict::Refuted(trace) => (0, trace.as_ref().map_or(0, |trace| trace.states.len())),
        Verdict::Unknown(_) => (1, 0),
        Verdict::Holds(Some(vacuity)) if vacuity.checks_nothing() => (2, 0),
        Verdict::Holds(None) => (3, 0),
        Verdict::Holds(Some(_)) => (4, 0),
    }
}
