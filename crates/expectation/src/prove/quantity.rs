//! What a procedure's bound is a bound on, in words.

use crate::program::calculus::Fixpoint;
use crate::program::effects::statements;
use crate::program::stmt::Action;
use crate::transform::premises::fixpoints;
use crate::{Procedure, Program};

/// Without a calculus each loop has the fixed point that suits its rule. A greatest one counts the runs that never
/// end, even those of probability 0, and so is no expected value.
pub(super) fn quantity(program: &Program, procedure: &Procedure) -> String {
    let post = procedure.combined(&procedure.post).quoted();
    if let Some(calculus) = procedure.calculus {
        return format!("{calculus} of {post}");
    }
    let mut all =
        program.reachable_from(procedure).into_iter().flat_map(|each| statements(each.statements()));
    let has_costs = all.any(|statement| matches!(statement.action, Action::Tick(_)));
    match Vec::from_iter(fixpoints(program, procedure))[..] {
        [] if has_costs => format!("the expected value of {post} with the costs"),
        [] => format!("the expected value of {post}"),
        [Fixpoint::Least] if has_costs => format!("ert of {post}, by least fixed points,"),
        [Fixpoint::Least] => format!("wp of {post}, by least fixed points,"),
        [Fixpoint::GreatestUpToOne] => format!("wlp of {post}, by greatest fixed points up to 1,"),
        [Fixpoint::Greatest] => format!("uwlp of {post}, by greatest fixed points,"),
        _ => format!("the pre-expectation of {post}, by a mix of fixed points that is no one calculus,"),
    }
}
