//! What requirements are judged on: a model in any language, or logs.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use certes_assurance::{self as assurance, Evidence, Scope};
use certes_base::Budget;
use certes_lasso::mtl::{Atom, Context, Formula, Interval, Truth};
use certes_lasso::{Answer, Counterexample, Oracle, Outcome, Reason, Trace, WeakenError, Weakener};
use certes_model_check::system::{Certificate, Uncertified};
use certes_model_check::{Assuming, BestCase, Vacuity, Verdict as Found};
use certes_report::{Certification, Claim, Phase, Run, Witness};
use certes_syntax::Diagnostic;

use crate::certificate::Certified;
use crate::findings::{Failure, Findings};
use crate::timing;

type ErrorOf<S> = <<S as Subject>::Oracle as Oracle<<S as Subject>::Atom>>::Error;
type WitnessOf<S> = <<S as Subject>::Oracle as Oracle<<S as Subject>::Atom>>::Witness;

/// A model that can be asked about formulas: an [`Oracle`], and what its language adds to that.
pub trait Subject {
    /// An atom in the model's own terms.
    type Atom: Clone + Eq + Hash;
    /// What decides formulas, such as a checker of `certes-model-check`.
    type Oracle: Oracle<Self::Atom, Error: std::error::Error>;

    /// How far to look where the oracle cannot tell whether a finite bound exists.
    const LARGEST_BOUND: u64 = 1 << 16;

    /// The oracle.
    fn oracle(&mut self) -> &mut Self::Oracle;

    /// What the latest answer rests on.
    fn basis(&self) -> Basis;

    /// What a formula that holds assumes, beside the premises of the [`basis`](Self::basis), which all results have.
    fn premises_of(&mut self, _formula: &Formula<Self::Atom>, _budget: &Budget) -> Vec<assurance::Claim> {
        Vec::new()
    }

    /// A counterexample as people are shown it. By default that has the values of the formula's atoms.
    fn witness(&self, _run: &WitnessOf<Self>, trace: &Trace<Atom>) -> Witness {
        trace.into()
    }

    /// The phases of some steps of a counterexample, in order, if it can tell what timers they wait for. `atoms`
    /// are those of the formula.
    fn phases(
        &self,
        _run: &WitnessOf<Self>,
        _steps: Range<u64>,
        _atoms: &[Self::Atom],
    ) -> Option<Vec<Phase>> {
        None
    }

    /// The value of a constant, if it is an integer. By default the [`basis`](Self::basis) tells it.
    fn constant(&self, name: &str) -> Option<i64> {
        let scope = self.basis().scope;
        scope.constants().find(|&(other, _)| other == name)?.1.parse().ok()
    }

    /// A certificate of something that its oracle has found to hold. By default there is none.
    fn certificate(
        &mut self,
        _claim: Certified<'_, Self::Atom>,
        _budget: &Budget,
    ) -> Result<Certificate, Uncertified> {
        Err(Uncertified::Unsupported("models in this language have no certificates"))
    }

    /// Whose fault an error of the oracle is. By default it is a check that did not finish.
    fn explain(&self, error: ErrorOf<Self>) -> Failure {
        Failure::Unfinished(error.to_string())
    }
}

/// What a result on a subject rests on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Basis {
    /// The evidence of a formula that holds.
    pub evidence: Evidence,
    /// The engine's name.
    pub engine: Option<String>,
    /// What the result is limited to, such as the values of the constants.
    pub scope: Scope,
    /// What it assumes, such as fairness, by the identifiers that [`Findings::share`](crate::Findings::share) gave.
    /// An oracle that judges only some runs must say so here.
    pub premises: Vec<String>,
    /// What people are told that it leaves out, beside its scope's having that.
    pub(crate) not_covered: Vec<String>,
    /// Whether the scope already says how long a step lasts.
    pub has_period: bool,
}

impl Basis {
    /// That of a proof by one of our engines, which assumes nothing.
    pub fn proved(engine: impl ToString, method: &str, scope: Scope) -> Self {
        Self { engine: Some(engine.to_string()), ..Self::new(Evidence::proved("Certes", method), scope) }
    }

    /// That of any evidence which assumes nothing.
    pub fn new(evidence: Evidence, scope: Scope) -> Self {
        Self {
            evidence,
            engine: None,
            scope,
            premises: Vec::new(),
            not_covered: Vec::new(),
            has_period: false,
        }
    }
}

/// Each atom of the requirements in a model's own terms, or why it has no meaning there.
pub type Atoms<A> = HashMap<Atom, Result<A, Diagnostic>>;

pub(crate) fn meaning<A: Clone>(atoms: &Atoms<A>, atom: &Atom) -> Result<A, Diagnostic> {
    let lacking = || Err(Diagnostic::error(format!("the language gave `{atom}` no meaning")));
    atoms.get(atom).cloned().unwrap_or_else(lacking)
}

/// A subject or some logs, asked in the atoms that the user wrote.
pub(crate) trait Judge {
    fn weaken(&mut self, context: &Context<Atom>) -> Result<Weakened, Failure>;
    /// The verdict, with no word on vacuity, and the run that explains it.
    fn check(&mut self, formula: &Formula<Atom>) -> Result<(Found<()>, Option<Arc<Run>>), Failure>;
    /// Why a formula that holds may say nothing.
    fn vacuity(&mut self, formula: &Formula<Atom>) -> Result<Option<Doubt>, Failure>;
    /// What the latest answer rests on.
    fn basis(&self) -> Basis;
    /// The strongest bound that some run meets. The result's `run` is that one.
    fn best_case(&mut self, _context: &Context<Atom>) -> Result<Weakened, Failure> {
        Err(Diagnostic::error("--best is for models, since a log has only its own run").into())
    }
    /// The requirements that a formula which holds is taken to follow from.
    fn premises_of(&mut self, _formula: &Formula<Atom>) -> Result<Vec<assurance::Claim>, Failure> {
        Ok(Vec::new())
    }
    /// Adds to the first claim about a requirement all else that logs show of it as it is `written`.
    fn annotate(&mut self, _written: &Formula<Atom>, _shown: &mut Claim) {}

    /// Adds the certificate of a statement that holds, if one is wanted.
    fn certify(&mut self, _: &str, _: Certified<'_, Atom>, _: &mut Findings) -> Option<Certification> {
        None
    }
}

#[derive(Debug)]
pub(crate) enum Doubt {
    Vacuous(String),
    /// Vacuity was not ruled out.
    Open(String),
    /// The runs that matter were not checked.
    Unchecked(String),
}

#[derive(Debug)]
pub(crate) struct Weakened {
    pub(crate) outcome: Outcome,
    pub(crate) rounds: Vec<String>,
    /// The strongest interval that a round showed to hold.
    pub(crate) proved: Option<Interval>,
    /// The run that needs the weakest bound, or for a log that needs none, the log.
    pub(crate) run: Option<Arc<Run>>,
    /// Those of a model's longest wait, largest first.
    pub(crate) phases: Vec<Phase>,
}

pub(crate) struct OnModel<'a, S: Subject> {
    pub(crate) subject: &'a mut S,
    pub(crate) atoms: &'a Atoms<S::Atom>,
    /// What its runs are restricted to, and the same as premises.
    pub(crate) assumed: Option<(Formula<S::Atom>, Vec<assurance::Claim>)>,
    pub(crate) budget: &'a Budget,
}

impl<S: Subject> OnModel<'_, S> {
    fn oracle(&mut self) -> Assuming<'_, S::Oracle, S::Atom> {
        Assuming::new(self.subject.oracle(), self.assumed.as_ref().map(|(assumption, _)| assumption))
    }

    fn explain(&self, error: WeakenError<ErrorOf<S>>) -> Failure {
        match error {
            WeakenError::Oracle(error) => self.subject.explain(error),
            other => Failure::Unfinished(other.to_string()),
        }
    }

    fn atom(&self, atom: &Atom) -> Result<S::Atom, Failure> {
        meaning(self.atoms, atom).map_err(Failure::Formula)
    }

    /// The same run over the atoms as the user wrote them.
    fn run(
        &self,
        found: &Counterexample<S::Atom, WitnessOf<S>>,
        formula: &Formula<Atom>,
    ) -> Option<Arc<Run>> {
        let pairs = formula.atoms().map(|written| Some((written.clone(), self.atom(written).ok()?)));
        let trace = found.trace().renamed(pairs.collect::<Option<Vec<_>>>()?);
        let mut witness = self.subject.witness(found.witness(), &trace);
        witness.time_stops = trace.time_stops();
        // A loop of unknown values only stands for whatever may follow.
        let is_known =
            |start: &usize| trace.atoms().all(|atom| trace.value(atom, *start as u64) != Truth::Unknown);
        witness.recurs_from =
            trace.loop_start().filter(|start| witness.loop_start.is_none() && is_known(start));
        Some(Arc::new(Run::Counterexample { witness, trace }))
    }

    fn phases(
        &self,
        context: &Context<Atom>,
        outcome: &Outcome,
        (own, shown): (&WitnessOf<S>, &Run),
    ) -> Option<Vec<Phase>> {
        let Run::Counterexample { trace, witness } = shown else { return None };
        let wait = timing::longest_wait(context, outcome, trace)?;
        let atoms = Vec::from_iter(context.formula().atoms().filter_map(|atom| self.atom(atom).ok()));
        let Some(mut phases) = self.subject.phases(own, wait.clone(), &atoms) else {
            return Some(timing::phases_by_state(witness, trace, wait));
        };
        for phase in &mut phases {
            phase.length = trace.time_at(phase.start + phase.length) - trace.time_at(phase.start);
        }
        Some(phases)
    }
}

impl<S: Subject> Judge for OnModel<'_, S> {
    fn weaken(&mut self, context: &Context<Atom>) -> Result<Weakened, Failure> {
        let lowered = context.try_map(|atom| self.atom(atom))?;
        let weakener = Weakener::new(&lowered).with_largest_bound(S::LARGEST_BOUND);
        let budget = self.budget;
        let found = weakener.run(&mut self.oracle(), budget).map_err(|error| self.explain(error))?;
        let run = found.counterexample().and_then(|run| self.run(run, context.formula()));
        let both = found.counterexample().map(Counterexample::witness).zip(run.as_deref());
        let phases = both.and_then(|both| self.phases(context, found.outcome(), both));
        Ok(Weakened {
            outcome: found.outcome().clone(),
            proved: found.proved(),
            rounds: found.rounds().iter().map(ToString::to_string).collect(),
            run,
            phases: timing::ranked(phases.unwrap_or_default()),
        })
    }

    fn best_case(&mut self, context: &Context<Atom>) -> Result<Weakened, Failure> {
        let lowered = context.try_map(|atom| self.atom(atom))?;
        let budget = self.budget;
        let found =
            BestCase::find(&mut self.oracle(), &lowered, budget).map_err(|error| self.explain(error))?;
        Ok(Weakened {
            outcome: found.outcome().clone(),
            proved: found.met(),
            rounds: Vec::new(),
            run: found.run().and_then(|run| self.run(run, context.formula())),
            phases: Vec::new(),
        })
    }

    fn premises_of(&mut self, formula: &Formula<Atom>) -> Result<Vec<assurance::Claim>, Failure> {
        let lowered = formula.try_map(|atom| self.atom(atom))?;
        let mut premises = self.subject.premises_of(&lowered, self.budget);
        premises.extend(self.assumed.iter().flat_map(|(_, assumed)| assumed.iter().cloned()));
        Ok(premises)
    }

    fn check(&mut self, formula: &Formula<Atom>) -> Result<(Found<()>, Option<Arc<Run>>), Failure> {
        let lowered = formula.try_map(|atom| self.atom(atom))?;
        let budget = self.budget;
        let answer = self.oracle().check(&lowered, budget);
        Ok(match answer.map_err(|error| self.subject.explain(error))? {
            Answer::Holds => (Found::Holds(None), None),
            Answer::Refuted(run) => (Found::Refuted(Some(())), self.run(&run, formula)),
            Answer::NoneWithin(depth) => (Found::Unknown(Reason::Bounded(depth)), None),
            Answer::Unknown(reason) => (Found::Unknown(reason), None),
            _ => return Err(Failure::Unfinished("the checker's answer is of a new kind".into())),
        })
    }

    fn vacuity(&mut self, formula: &Formula<Atom>) -> Result<Option<Doubt>, Failure> {
        let lowered = formula.try_map(|atom| self.atom(atom))?;
        let budget = self.budget;
        let vacuity = self.oracle().vacuity(&lowered, budget);
        Ok(vacuity.map_err(|error| self.subject.explain(error))?.map(|vacuity| match vacuity {
            Vacuity::NotRuledOut(_) => Doubt::Open(vacuity.to_string()),
            _ if vacuity.checks_nothing() => Doubt::Unchecked(vacuity.to_string()),
            _ => Doubt::Vacuous(vacuity.to_string()),
        }))
    }

    fn basis(&self) -> Basis {
        self.subject.basis()
    }

    fn certify(
        &mut self,
        statement: &str,
        claim: Certified<'_, Atom>,
        findings: &mut Findings,
    ) -> Option<Certification> {
        let budget = self.budget;
        let unknown = |_| Uncertified::Unsupported("an atom has no meaning in the model");
        findings.certify(&[statement.to_owned()], budget, || match claim {
            _ if self.assumed.is_some() => Err(Uncertified::Unsupported("claims under --assume have none")),
            Certified::Formula(formula) => {
                let formula = formula.try_map(|atom| self.atom(atom)).map_err(unknown)?;
                self.subject.certificate(Certified::Formula(&formula), budget)
            }
            Certified::Bound { context, interval, refuted } => {
                let context = &context.try_map(|atom| self.atom(atom)).map_err(unknown)?;
                self.subject.certificate(Certified::Bound { context, interval, refuted }, budget)
            }
        })
    }
}
