//! That a recursive definition has a solution. Anything follows from one that has none.

use rustc_hash::FxHashMap;

use crate::dag::Dag;
use crate::error::Result;
use crate::program::expr::Kind;
use crate::{Expr, Function, Op, Quantifier, Type, Value, deeper};

/// Only this many parameters are tried in measures.
const MAX_PARAMETERS: usize = 8;

/// A size of the arguments, by their positions.
#[derive(Clone, Copy)]
enum Measure {
    Size(usize),
    Gap(usize, usize),
    /// The first falls, or stays while the second falls.
    Lexicographic(usize, usize),
}

fn size(arguments: &[Expr], position: usize) -> Option<Expr> {
    let argument = arguments.get(position)?;
    match argument.sort() {
        Type::List(_) => Some(Expr::apply(Op::Len, [argument.clone()])),
        ty => ty.is_integer().then(|| argument.clone()),
    }
}

impl Measure {
    /// That it is a natural number before a call, and less inside.
    fn falls(self, before: &[Expr], after: &[Expr]) -> Option<Expr> {
        let both = |position| Some((size(before, position)?, size(after, position)?));
        match self {
            Self::Size(position) => both(position).map(|(old, new)| old.ge(0).and(new.lt(&old))),
            Self::Gap(low, high) => {
                let ((low, new_low), (high, new_high)) = (both(low)?, both(high)?);
                Some(low.le(&high).and((new_high + low).lt(high + new_low)))
            }
            Self::Lexicographic(first, second) => {
                let stays = both(first).map(|(old, new)| old.equals(new))?;
                Some(
                    Self::Size(first)
                        .falls(before, after)?
                        .or(stays.and(Self::Size(second).falls(before, after)?)),
                )
            }
        }
    }
}

struct Walk<'a> {
    cycle: &'a [&'a Function],
    parameters: Vec<Expr>,
    measure: Measure,
    known: FxHashMap<Expr, Expr>,
}

impl Walk<'_> {
    /// That the measure falls at each call into the cycle that the value depends on.
    fn falls(&mut self, expr: &Expr) -> Expr {
        if let Some(known) = self.known.get(expr) {
            return known.clone();
        }
        let operands = expr.operands();
        let parts: Vec<_> = deeper(|| operands.iter().map(|operand| self.falls(operand)).collect());
        let all = || parts.iter().fold(Expr::from(true), |all, part| all.and(part));
        let falls = match expr.kind() {
            Kind::Call(function) if self.cycle.contains(&function) => {
                all().and(self.measure.falls(&self.parameters, operands).unwrap_or(false.into()))
            }
            Kind::Apply(Op::Ite) => parts[0].and(operands[0].ite(&parts[1], &parts[2])),
            Kind::Apply(Op::And) => parts[0].and(operands[0].implies(&parts[1])),
            Kind::Apply(Op::Or) => parts[0].and(operands[0].or(&parts[1])),
            Kind::Bind(binder) => Expr::bind(Quantifier::Forall, &binder.vars, &parts[0]),
            _ => all(),
        };
        self.known.insert(expr.clone(), falls.clone());
        falls
    }
}

/// What stands for a call of the function. A `truth` is also the number 0 or 1.
fn constant(function: &Function, truth: bool) -> Value {
    if *function.result() == Type::Bool { truth.into() } else { i32::from(truth).into() }
}

/// That the definitions on the cycle are met by functions that are constant.
fn solved_by_constant(dag: &mut Dag<'_>, cycle: &[&Function], truth: bool) -> Result<Expr> {
    let mut all = Expr::from(true);
    for member in cycle {
        if matches!(member.result(), Type::List(_) | Type::Domain(_)) {
            return Ok(false.into());
        }
        let body = dag.unfold(member, &fresh_parameters(member))?;
        let constant_on_cycle = |dag: &mut Dag<'_>, callee: &Function, arguments| {
            if cycle.contains(&callee) {
                Ok(dag.literal(constant(callee, truth)))
            } else {
                dag.call(callee, arguments)
            }
        };
        let value = dag.replace_calls(&body, &constant_on_cycle, &mut FxHashMap::default())?;
        all = all.and(value.equals(dag.literal(constant(member, truth))));
    }
    Ok(all)
}

/// They cannot be captured by a quantifier of the body, and differ between the alternatives of a claim.
fn fresh_parameters(function: &Function) -> Vec<Expr> {
    function.parameters().iter().map(|var| var.twin().expr()).collect()
}

/// That one measure falls at every call on the cycle of a recursive function, or that a constant solves it.
pub(super) fn claim(dag: &mut Dag<'_>, function: &Function) -> Result<Expr> {
    let items = &dag.program.0;
    let on_cycle =
        |other: &&Function| items.function_cycles.get(*other) == items.function_cycles.get(function);
    let cycle = Vec::from_iter(items.definitions.keys().filter(on_cycle));
    let positions = 0..function.parameters().len().min(MAX_PARAMETERS);
    let pairs =
        positions.clone().flat_map(|a| positions.clone().filter(move |&b| a != b).map(move |b| (a, b)));
    let pairs = pairs.flat_map(|(a, b)| [Measure::Gap(a, b), Measure::Lexicographic(a, b)]);

    let mut any = Expr::from(false);
    for measure in positions.clone().map(Measure::Size).chain(pairs) {
        let mut all = Expr::from(true);
        for member in &cycle {
            let parameters = fresh_parameters(member);
            let body = dag.unfold(member, &parameters)?;
            all = all
                .and(Walk { cycle: &cycle, parameters, measure, known: FxHashMap::default() }.falls(&body));
        }
        any = any.or(all);
    }
    for truth in [false, true] {
        any = any.or(solved_by_constant(dag, &cycle, truth)?);
    }
    dag.simplify(&any)
}
