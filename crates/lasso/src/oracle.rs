use certes_base::Budget;
use certes_mtl_core::{Context, Formula, Interval};

use crate::{Reason, Trace, Vacuity};

/// A model checker that [`Weakener`](crate::Weakener) can ask about formulas.
///
/// Counterexamples are replayed against the formula, but that they are runs of the system, and that
/// [`Answer::Holds`] is true, is taken on trust.
///
/// ```
/// use certes_lasso::mtl::{Context, Formula, Interval, Truth};
/// use certes_lasso::{Answer, Budget, Counterexample, Oracle, Outcome, Trace, TraceError, Weakener};
///
/// /// A system with one run for each delay.
/// struct Delays(Vec<usize>);
///
/// impl Oracle<&'static str> for Delays {
///     type Witness = usize;
///     type Error = TraceError;
///
///     fn check(&mut self, formula: &Formula<&'static str>, _: &Budget) -> Result<Answer<&'static str, usize>, TraceError> {
///         for &delay in &self.0 {
///             let run = Trace::lasso(delay + 1, delay)?.with("done", (0..=delay).map(|t| t == delay))?;
///             if run.mark(formula)?.verdict() == Truth::False {
///                 return Ok(Answer::Refuted(Counterexample::new(run, delay)));
///             }
///         }
///         Ok(Answer::Holds)
///     }
/// }
///
/// let context = Context::only_candidate(Formula::atom("done").eventually(Interval::new(0, 2)?))?;
/// let found = Weakener::new(&context).run(&mut Delays(vec![3, 9, 5]), &Budget::unlimited())?;
/// assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 9)?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Oracle<A: Clone> {
    /// What a counterexample is in the checker's own terms, such as a list of states.
    type Witness;
    /// What can go wrong.
    type Error;

    /// Whether every run satisfies `formula`.
    fn check(
        &mut self,
        formula: &Formula<A>,
        budget: &Budget,
    ) -> Result<Answer<A, Self::Witness>, Self::Error>;

    /// Whether every run satisfies the context with `interval` in its hole. An oracle that can find
    /// the run which needs the weakest bound should return that one, and so save rounds.
    fn check_hole(
        &mut self,
        context: &Context<A>,
        interval: Interval,
        budget: &Budget,
    ) -> Result<Answer<A, Self::Witness>, Self::Error> {
        self.check(&context.fill(interval), budget)
    }

    /// Whether some finite bound holds on all runs, or `None` if the oracle cannot tell. It is asked
    /// only about a hole that extends, and only once `[a,inf]` is not refuted.
    fn has_finite_bound(
        &mut self,
        _context: &Context<A>,
        _budget: &Budget,
    ) -> Result<Option<bool>, Self::Error> {
        Ok(None)
    }

    /// Why a formula that holds may say nothing. By default this is found by further [checks](Self::check).
    fn vacuity(&mut self, formula: &Formula<A>, budget: &Budget) -> Result<Option<Vacuity>, Self::Error>
    where
        A: PartialEq,
    {
        let silent = formula.silent_triggers().enumerate();
        let silent = silent.map(|(index, (_, silent))| (silent, Vacuity::TriggerNeverFires(index)));
        for (question, vacuity) in [(Formula::constant(false), Vacuity::NoFairRun)].into_iter().chain(silent)
        {
            let in_doubt = if vacuity.checks_nothing() { Vacuity::RunsInDoubt } else { Vacuity::NotRuledOut };
            return Ok(Some(match self.check(&question, budget)? {
                Answer::Refuted(_) => continue,
                Answer::Holds => vacuity,
                Answer::NoneWithin(depth) => in_doubt(Reason::Bounded(depth)),
                Answer::Unknown(reason) => in_doubt(reason),
            }));
        }
        Ok(None)
    }
}

/// What an [`Oracle`] says of one formula.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Answer<A, W> {
    /// A complete search found no counterexample.
    Holds,
    /// No counterexample has this many steps or fewer. Longer ones were not looked for.
    NoneWithin(u64),
    /// This run violates the formula.
    Refuted(Counterexample<A, W>),
    /// The search did not finish.
    Unknown(Reason),
}

/// A run that violates a formula: its atoms' values, and the run in the checker's own terms.
#[derive(Clone, Debug)]
pub struct Counterexample<A, W> {
    trace: Trace<A>,
    witness: W,
    pub(crate) is_cut_short: bool,
}

impl<A, W> Counterexample<A, W> {
    /// `trace` is a lasso, or a log that violates the formula however it goes on.
    pub fn new(trace: Trace<A>, witness: W) -> Self {
        Self { trace, witness, is_cut_short: false }
    }

    /// Says that the run ends where the search stops following it, as at a constraint. A bound that it needs only
    /// because it ends there is no answer.
    #[must_use]
    pub fn cut_short(self) -> Self {
        Self { is_cut_short: true, ..self }
    }

    /// The atoms' values.
    pub fn trace(&self) -> &Trace<A> {
        &self.trace
    }

    /// The run in the checker's own terms.
    pub fn witness(&self) -> &W {
        &self.witness
    }

    /// Both parts.
    pub fn into_parts(self) -> (Trace<A>, W) {
        (self.trace, self.witness)
    }
}
