//! Questions about formulas alone, whose atoms are independent of each other.

use std::hash::Hash;

use certes_base::Budget;
use certes_lasso::{Answer, Oracle, Reason, Trace};
use certes_mtl_core::{Formula, Truth};
use indexmap::IndexMap;

use crate::Verdict;
use crate::assuming::why_open;
use crate::system::{Domain, Specification, System, Type};

/// Whether something can be met. `R` is the type of runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Satisfiability<R> {
    /// This run meets it, and was replayed.
    Satisfiable(R),
    /// No infinite run meets it.
    Unsatisfiable,
    /// The search did not finish.
    Unknown(Reason),
}

/// Whether some infinite run meets a formula. Distinct atoms are independent: for arithmetic, use a
/// [`Specification`].
///
/// With the feature `smt` and a solver, the cost does not follow the widths of the intervals.
///
/// ```
/// use certes_model_check::mtl::parse;
/// use certes_model_check::{Budget, Satisfiability, satisfiable};
///
/// let found = satisfiable(&parse("F[0,3] stopped & G[0,5] !stopped")?, &Budget::unlimited());
/// assert!(matches!(found, Satisfiability::Unsatisfiable));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn satisfiable<A: Clone + Eq + Hash>(formula: &Formula<A>, budget: &Budget) -> Satisfiability<Trace<A>> {
    match run_meeting(formula, budget) {
        Ok(Some(trace)) => Satisfiability::Satisfiable(trace),
        Ok(None) => Satisfiability::Unsatisfiable,
        Err(reason) => Satisfiability::Unknown(reason),
    }
}

/// Whether every infinite run that meets `premise` meets `conclusion`, as [`satisfiable`] tells. A refutation has a
/// run that meets only the premise. Vacuity is not looked for.
///
/// ```
/// use certes_model_check::mtl::parse;
/// use certes_model_check::{Budget, Verdict, implies};
///
/// let (narrow, wide) = (parse("G(p -> F[1,2] q)")?, parse("G(p -> F[0,3] q)")?);
/// assert!(implies(&narrow, &wide, &Budget::unlimited()).passes());
/// assert!(matches!(implies(&wide, &narrow, &Budget::unlimited()), Verdict::Refuted(Some(_))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn implies<A: Clone + Eq + Hash>(
    premise: &Formula<A>,
    conclusion: &Formula<A>,
    budget: &Budget,
) -> Verdict<Trace<A>> {
    match satisfiable(&premise.clone().and(!conclusion.clone()), budget) {
        Satisfiability::Satisfiable(trace) => Verdict::Refuted(Some(trace)),
        Satisfiability::Unsatisfiable => Verdict::Holds(None),
        Satisfiability::Unknown(reason) => Verdict::Unknown(reason),
    }
}

/// Whether each formula [`implies`] the other. A refutation has a run that meets just one of them.
pub fn equivalent<A: Clone + Eq + Hash>(
    left: &Formula<A>,
    right: &Formula<A>,
    budget: &Budget,
) -> Verdict<Trace<A>> {
    match implies(left, right, budget) {
        refuted @ Verdict::Refuted(_) => refuted,
        forwards => match implies(right, left, budget) {
            Verdict::Holds(_) => forwards,
            backwards => backwards,
        },
    }
}

fn run_meeting<A: Clone + Eq + Hash>(
    formula: &Formula<A>,
    budget: &Budget,
) -> Result<Option<Trace<A>>, Reason> {
    fn gave_up(error: impl ToString) -> Reason {
        Reason::GaveUp(error.to_string())
    }
    let mut system = System::new();
    let mut signals = IndexMap::new();
    for atom in formula.atoms() {
        if !signals.contains_key(atom) {
            let signal = system.state(format!("atom {}", signals.len()), Domain::All(Type::Bool));
            signals.insert(atom.clone(), signal.map_err(gave_up)?);
        }
    }
    let denied = !formula.map(|atom| signals[atom]);
    let mut runs = Specification::new(system, []).map_err(gave_up)?;
    let trace = match runs.check(&denied, budget).map_err(gave_up)? {
        Answer::Holds => return Ok(None),
        Answer::Refuted(run) => run.trace().renamed(signals),
        open => return Err(why_open(open)),
    };
    match trace.mark(formula).map_err(gave_up)?.verdict() {
        Truth::True => Ok(Some(trace)),
        _ => Err(gave_up("the run that was found failed its replay")),
    }
}
