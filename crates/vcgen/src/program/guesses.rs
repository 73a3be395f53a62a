//! Measures that may show a recursion or a loop to end, where none is given.

use crate::{Expr, Loop, Op, Type, Var};

/// Each guess that fails is a query.
const MAX_GUESSES: usize = 60;

/// Integers that are ordered lexicographically.
pub(crate) type Measure = Vec<Expr>;

/// That an integer or a length falls, that the gap between two of them closes, or that a pair of them falls.
pub(crate) fn of_recursion<'a>(parameters: impl IntoIterator<Item = &'a Var>) -> Vec<Measure> {
    let quantity = |var: &Var| match var.ty() {
        Type::Seq(_) => Some(var.length()),
        ty => ty.is_integer().then(|| var.cast(Type::Int)),
    };
    let quantities = Vec::from_iter(parameters.into_iter().filter_map(quantity).take(MAX_GUESSES));
    let pairs = || {
        let all = quantities.iter().flat_map(|first| quantities.iter().map(move |second| (first, second)));
        all.filter(|(first, second)| first.address() != second.address())
    };
    let singles = quantities.iter().map(|quantity| vec![quantity.clone()]);
    let gaps = pairs().map(|(high, low)| vec![high - low]);
    let ordered = pairs().map(|(first, second)| vec![first.clone(), second.clone()]);
    singles.chain(gaps).chain(ordered).take(MAX_GUESSES).collect()
}

/// That the gap closes between two integers which the guard or an invariant compares. A guess may mention only
/// variables that are `known` at the loop's head.
pub(crate) fn of_loop(looping: &Loop, is_known: impl Fn(&Var) -> bool) -> Vec<Measure> {
    let conditions =
        [&looping.guard].into_iter().chain(looping.invariants.iter().map(|clause| &clause.condition));
    let gaps = |part: &Expr| match part.as_operation()? {
        (Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Eq | Op::Ne, [left, right])
            if left.checked_ty().is_integer() && part.parts().filter_map(Expr::as_var).all(&is_known) =>
        {
            let [left, right] = [left, right].map(|side| side.cast(Type::Int));
            Some([vec![&right - &left], vec![left - right]])
        }
        _ => None,
    };
    conditions.flat_map(Expr::parts).filter_map(gaps).flatten().take(MAX_GUESSES).collect()
}
