//! What a formula about the whole of a loop's work says about the part that is done: its bounds become counters.

use crate::infer::loops::LoopInfo;
use crate::program::expr::Kind;
use crate::program::stmt::Action;
use crate::{Expr, Op, Type, Var};

const MAX_COUNTERS: usize = 4;
/// How many occurrences of a bound are each replaced alone.
const MAX_OCCURRENCES: usize = 3;

pub(super) struct Variants<'a> {
    info: &'a LoopInfo<'a>,
    /// The integers that the loop changes, those of its guard first.
    counters: Vec<Var>,
    /// The other integers that its procedure changes, such as the counters of the loops around it.
    marks: Vec<Var>,
}

fn shifted(expr: &Expr, offset: i64) -> Expr {
    match offset {
        0 => expr.clone(),
        ..0 => expr - -offset,
        _ => expr + offset,
    }
}

impl<'a> Variants<'a> {
    pub(super) fn new(info: &'a LoopInfo<'a>) -> Self {
        let is_assigned = |var: &Var| {
            info.procedure
                .statements()
                .any(|each| matches!(&each.action, Action::Assign { var: own, .. } if own == var))
        };
        let integers =
            info.visible.iter().rev().filter(|var| var.ty().is_integer() && is_assigned(var)).cloned();
        let (mut counters, mut marks): (Vec<_>, Vec<_>) =
            integers.partition(|var| info.modified.contains(var));
        counters.sort_by_key(|var| !info.looping.guard.mentions(var));
        counters.truncate(MAX_COUNTERS);
        marks.truncate(MAX_COUNTERS);
        Self { info, counters, marks }
    }

    /// The formula with a bound replaced by a counter, or by one more or less: everywhere, or in one place.
    pub(super) fn with_counters(&self, formula: &Expr) -> Vec<Expr> {
        let mut bounds = Vec::<&Expr>::new();
        for part in formula.parts().filter(|part| self.is_bound(part)) {
            bounds.extend((!bounds.iter().any(|known| known.is_alike(part))).then_some(part));
        }
        let mut found = Vec::new();
        for offset in [0, -1, 1] {
            for (counter, bound) in
                self.counters.iter().flat_map(|counter| bounds.iter().map(move |bound| (counter, bound)))
            {
                if counter.ty() == bound.checked_ty() {
                    found.extend(replacements(formula, bound, &shifted(&counter.expr(), offset)));
                }
            }
        }
        found
    }

    /// A variable or a length that stays, or a number that the guard mentions.
    fn is_bound(&self, part: &Expr) -> bool {
        match part.kind() {
            Kind::Apply(Op::Len) => self.info.can_state(part),
            Kind::Var(var) => {
                var.ty().is_integer() && self.info.visible.contains(var) && !self.counters.contains(var)
            }
            Kind::Old => part.checked_ty().is_integer(),
            Kind::Literal(_) => self.info.looping.guard.parts().any(|other| other.is_alike(part)),
            _ => false,
        }
    }

    /// The counters that can index, and the numbers just after them.
    fn positions(vars: &[Var]) -> impl Iterator<Item = Expr> {
        let whole = || vars.iter().filter(|var| *var.ty() == Type::Int);
        whole().map(Var::expr).chain(whole().map(|var| var + 1))
    }

    /// A quantifier over the part of its range before or after a counter, or between two.
    pub(super) fn with_ranges(&self, formula: &Expr) -> Vec<Expr> {
        let (Kind::Bounded { .. }, [start, end, body]) = (formula.kind(), formula.operands()) else {
            return Vec::new();
        };
        let over =
            |start: &Expr, end: &Expr| formula.with_operands(vec![start.clone(), end.clone(), body.clone()]);
        // A sequence that the loop builds counts its work too.
        let built = self
            .info
            .modified
            .iter()
            .filter(|var| matches!(var.ty(), Type::Seq(_)) && !self.info.recalled.contains(var));
        let mut found = Vec::from_iter(built.map(|sequence| over(start, &sequence.length())));
        for position in Self::positions(&self.counters) {
            found.extend([over(start, &position), over(&position, end)]);
            let others = Self::positions(&self.marks).chain(Self::positions(&self.counters));
            found.extend(others.map(|other| over(&other, &position)));
        }
        found.extend(Self::positions(&self.marks).flat_map(|mark| [over(start, &mark), over(&mark, end)]));
        found
    }

    /// What a universal formula says of the element that an enclosing loop is at.
    pub(super) fn instances(&self, formula: &Expr) -> Vec<Expr> {
        let (Kind::Bounded { universal: true, var }, [.., body]) = (formula.kind(), formula.operands())
        else {
            return Vec::new();
        };
        self.marks
            .iter()
            .filter(|mark| *mark.ty() == Type::Int)
            .map(|mark| body.instantiated(var, &mark.expr()))
            .collect()
    }

    /// Formulas over whole sequences that the body suggests: that elements are as on entry, that they are what the body
    /// writes, and that they pass or fail the tests that it makes of one.
    pub(super) fn over_sequences(&self, conditions: &[Expr]) -> Vec<Expr> {
        let index = Var::new("k", Type::Int);
        let everywhere = |sequence: &Expr, body: Expr| Expr::forall_in(&index, 0, sequence.length(), body);
        let sequences = self.info.recalled.iter().filter(|var| matches!(var.ty(), Type::Seq(_)));
        let mut found = Vec::from_iter(
            sequences.map(|var| everywhere(&var.expr(), var.get(&index).equals(var.old().get(&index)))),
        );
        let mut claims =
            Vec::from_iter(conditions.iter().flat_map(|condition| [condition.negated(), condition.clone()]));
        for statement in self.info.statements() {
            if let Action::Assign { var, value: Some(value), .. } = &statement.action
                && let Some((Op::Update, [_, at, element])) = value.as_operation()
            {
                let entry = var.old();
                let recalls = self.info.recalled.contains(var).then_some((var, &entry));
                claims.push(var.get(at).equals(element.substituted(recalls)));
            }
        }
        for claim in &claims {
            for (sequence, counter) in claim.parts().filter_map(|part| self.indexed_by_counter(part)) {
                found.push(everywhere(sequence, claim.substituted([(counter, &index.expr())])));
            }
        }
        found
    }

    fn indexed_by_counter<'e>(&self, part: &'e Expr) -> Option<(&'e Expr, &'e Var)> {
        let (Op::Index, [sequence, index]) = part.as_operation()? else { return None };
        let counter = index.as_var().filter(|var| *var.ty() == Type::Int && self.counters.contains(var))?;
        matches!(sequence.checked_ty(), Type::Seq(_)).then_some((sequence, counter))
    }
}

fn replacements(formula: &Expr, bound: &Expr, counter: &Expr) -> Vec<Expr> {
    let replaced = |only: Option<usize>| {
        let mut seen = 0;
        formula.rewritten(&mut |part| match part.kind() {
            _ if part.is_alike(bound) => {
                seen += 1;
                only.is_none_or(|only| only == seen).then(|| counter.clone())
            }
            // A counter has no value on entry.
            Kind::Old => Some(part.clone()),
            _ => None,
        })
    };
    let count = formula.parts().filter(|part| part.is_alike(bound)).count();
    let singly = (1..=count.min(MAX_OCCURRENCES)).filter(|_| count > 1).map(Some);
    [None].into_iter().chain(singly).map(replaced).collect()
}
