//! Variables that are used before they are set.

use indexmap::IndexSet;

use super::stmt::{Action, Block, Target};
use crate::{Expr, Var};

/// Whether the body may read or return a variable that still has the arbitrary value it started with.
pub(super) fn uses_unset(body: &Block, results: &[Var]) -> bool {
    /// Follows the variables that may be unset. `None` if one is used.
    fn flow<'a>(block: &'a Block, results: &[Var], mut unset: Vec<&'a Var>) -> Option<Vec<&'a Var>> {
        let before = unset.clone();
        for statement in &block.0 {
            if let Action::While(looping) = &statement.action {
                unset = crate::deeper(|| flow(&looping.setup, results, unset))?;
            }
            let mut read = statement.expressions().into_iter().flat_map(Expr::parts).filter_map(Expr::as_var);
            if read.any(|var| unset.contains(&var)) {
                return None;
            }
            let inner = |block, unset: &Vec<&'a Var>| crate::deeper(|| flow(block, results, unset.clone()));
            match &statement.action {
                Action::Declare(var, None) => unset.push(var),
                Action::Assign { var, .. } => unset.retain(|other| *other != var),
                Action::Call(call) => unset.retain(|other| !call.results.contains(other)),
                Action::Block(block) => unset = inner(block, &unset)?,
                Action::If(_, then, otherwise) => {
                    let both: IndexSet<_> =
                        [inner(then, &unset)?, inner(otherwise, &unset)?].concat().into_iter().collect();
                    unset = both.into_iter().collect();
                }
                Action::While(looping) => drop(inner(&looping.body, &unset)?),
                Action::Mark(_) => unset.clone_from(&before),
                Action::Jump(Target::Return) if unset.iter().any(|var| results.contains(var)) => return None,
                Action::Jump(_) | Action::Stop => unset.clear(),
                _ => {}
            }
        }
        Some(unset)
    }
    flow(body, results, results.iter().collect())
        .is_none_or(|unset| unset.iter().any(|var| results.contains(var)))
}
