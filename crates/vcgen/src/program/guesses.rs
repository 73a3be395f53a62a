//! Measures that may show a recursion or a loop to end, where none is given.

use crate::{Expr, Loop, Op, Type, Var};

/// Each guess that fails is a query.
const MAX_GUESSES: usize = 60;
/// How many fields of structs count as parameters. More would crowd out the gaps between the others.
const MAX_FIELDS: usize = 4;

/// Integers, or values of recursive enums, that are ordered lexicographically. Such a value is above its parts.
pub(crate) type Measure = Vec<Expr>;

/// That an integer or a length falls, that the gap between two of them closes, or that a pair of them falls. After
/// those, that a value of a recursive enum gives way to a part of it, or that a pair of them does.
pub(crate) fn of_recursion<'a>(parameters: impl IntoIterator<Item = &'a Var>) -> Vec<Measure> {
    let mut parts = Vec::from_iter(parameters.into_iter().map(Var::expr));
    let fields = Vec::from_iter(parts.iter().flat_map(fields_of).take(MAX_FIELDS));
    parts.extend(fields);
    let (mut quantities, mut trees) = (Vec::new(), Vec::new());
    for part in parts {
        match part.checked_ty() {
            Type::Seq(_) => quantities.push(part.length()),
            Type::Data(data) if data.is_recursive() => trees.push(part),
            ty if ty.is_integer() => quantities.push(part.cast(Type::Int)),
            _ => {}
        }
    }
    let gaps = pairs(&quantities).map(|pair| vec![&pair[0] - &pair[1]]);
    let numeric = singles(&quantities).chain(gaps).chain(pairs(&quantities)).take(MAX_GUESSES);
    let structural = singles(&trees).chain(pairs(&trees)).take(MAX_GUESSES);
    numeric.chain(structural).collect()
}

/// The fields of a struct that a measure can be made of.
fn fields_of(value: &Expr) -> Vec<Expr> {
    let Type::Data(data) = value.checked_ty() else { return Vec::new() };
    let [only] = data.variants() else { return Vec::new() };
    let is_measurable = |ty: &Type| match ty {
        Type::Data(data) => data.is_recursive(),
        _ => ty.is_integer() || matches!(ty, Type::Seq(_)),
    };
    only.fields.iter().filter(|(_, ty)| is_measurable(ty)).map(|(name, _)| value.field(name)).collect()
}

fn singles(parts: &[Expr]) -> impl Iterator<Item = Measure> {
    parts.iter().map(|part| vec![part.clone()])
}

fn pairs(parts: &[Expr]) -> impl Iterator<Item = Measure> {
    let all = parts.iter().flat_map(move |first| parts.iter().map(move |second| (first, second)));
    let distinct = all.filter(|(first, second)| first.address() != second.address());
    distinct.map(|(first, second)| vec![first.clone(), second.clone()])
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
