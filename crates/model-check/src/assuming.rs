//! An oracle whose runs are restricted by a formula.

use certes_base::Budget;
use certes_lasso::{Answer, Oracle, Reason, Vacuity};
use certes_mtl_core::{Context, Formula, Interval, Side};

/// The runs of another [`Oracle`] that meet an assumption.
///
/// ```
/// use certes_model_check::lasso::{Answer, Oracle};
/// use certes_model_check::mtl::{Formula, Interval};
/// use certes_model_check::system::{Domain, System, SystemChecker, Type};
/// use certes_model_check::{Assuming, Budget};
///
/// let mut system = System::new();
/// let ready = Formula::atom(system.state("ready", Domain::All(Type::Bool))?);
/// let mut checker = SystemChecker::new(system)?;
/// let often = ready.clone().eventually(Interval::new(0, 3)?).always(Interval::ALL);
/// let answer = Assuming::new(&mut checker, Some(&often)).check(&ready.eventually(Interval::ALL), &Budget::unlimited())?;
/// assert!(matches!(answer, Answer::Holds));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Assuming<'a, O, A> {
    oracle: &'a mut O,
    assumption: Option<&'a Formula<A>>,
}

impl<'a, O, A> Assuming<'a, O, A> {
    /// With no assumption it answers as the oracle does.
    pub fn new(oracle: &'a mut O, assumption: Option<&'a Formula<A>>) -> Self {
        Self { oracle, assumption }
    }
}

/// The same holes in a formula that has the context's as its operand on one side.
pub(crate) fn framed<A: Clone>(context: &Context<A>, side: Side, whole: Formula<A>) -> Option<Context<A>> {
    let below =
        |path: certes_mtl_core::Path| [side].into_iter().chain(path.steps().iter().copied()).collect();
    let paths = Vec::from_iter(context.holes().map(|(at, _)| below(at.path())));
    Context::shared(whole, &paths).ok()
}

/// Asks about `whole`, whose operand on one side is the context with `interval` in its hole.
pub(crate) fn check_framed<A: Clone, O: Oracle<A>>(
    oracle: &mut O,
    (context, interval): (&Context<A>, Interval),
    (side, whole): (Side, Formula<A>),
    budget: &Budget,
) -> Result<Answer<A, O::Witness>, O::Error> {
    match framed(context, side, whole.clone()) {
        Some(framed) => oracle.check_hole(&framed, interval, budget),
        // Copies with no right bound are no hole.
        None => oracle.check(&whole, budget),
    }
}

impl<A: Clone, O: Oracle<A>> Oracle<A> for Assuming<'_, O, A> {
    type Witness = O::Witness;
    type Error = O::Error;

    fn check(&mut self, formula: &Formula<A>, budget: &Budget) -> Result<Answer<A, O::Witness>, O::Error> {
        match self.assumption {
            Some(assumption) => self.oracle.check(&assumption.clone().implies(formula.clone()), budget),
            None => self.oracle.check(formula, budget),
        }
    }

    fn check_hole(
        &mut self,
        context: &Context<A>,
        interval: Interval,
        budget: &Budget,
    ) -> Result<Answer<A, O::Witness>, O::Error> {
        let Some(assumption) = self.assumption else {
            return self.oracle.check_hole(context, interval, budget);
        };
        let whole = assumption.clone().implies(context.fill(interval));
        check_framed(self.oracle, (context, interval), (Side::Right, whole), budget)
    }

    fn has_finite_bound(&mut self, context: &Context<A>, budget: &Budget) -> Result<Option<bool>, O::Error> {
        let Some(assumption) = self.assumption else { return self.oracle.has_finite_bound(context, budget) };
        match framed(context, Side::Right, assumption.clone().implies(context.formula().clone())) {
            Some(framed) => self.oracle.has_finite_bound(&framed, budget),
            None => Ok(None),
        }
    }

    fn vacuity(&mut self, formula: &Formula<A>, budget: &Budget) -> Result<Option<Vacuity>, O::Error>
    where
        A: PartialEq,
    {
        let Some(assumption) = self.assumption else { return self.oracle.vacuity(formula, budget) };
        // The assumption is the only trigger of this formula. The oracle also knows of the runs that end.
        match self.oracle.vacuity(&assumption.clone().implies(formula.clone()), budget)? {
            Some(Vacuity::TriggerNeverFires(_)) => return Ok(Some(Vacuity::NoFairRun)),
            Some(Vacuity::NotRuledOut(reason)) => return Ok(Some(Vacuity::RunsInDoubt(reason))),
            Some(vacuity) => return Ok(Some(vacuity)),
            None => {}
        }
        for (index, (_, silent)) in formula.silent_triggers().enumerate() {
            match self.check(&silent, budget)? {
                Answer::Refuted(_) => {}
                Answer::Holds => return Ok(Some(Vacuity::TriggerNeverFires(index))),
                open => return Ok(Some(Vacuity::NotRuledOut(why_open(open)))),
            }
        }
        Ok(None)
    }
}

/// Why an answer is neither a proof nor a run.
pub(crate) fn why_open<A, W>(answer: Answer<A, W>) -> Reason {
    match answer {
        Answer::NoneWithin(depth) => Reason::Bounded(depth),
        Answer::Unknown(reason) => reason,
        _ => Reason::GaveUp("the checker's answer is of a new kind".into()),
    }
}
