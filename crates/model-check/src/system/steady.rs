//! Judges all steps of a leg from two of them, with the plain evaluator.
//!
//! Within a leg each variable is a linear function of the step's number. So is any sum of them, and a comparison of
//! two such functions that comes out the same at both ends does so throughout. Where that argument fails, the steps
//! are halved. This shares nothing with the zones of the engine that made the leg.

use std::ops::Range;

use num_traits::{One, Zero};
use rustc_hash::FxHashMap;

use super::evaluate::{Evaluator, operate};
use super::legs::{Leg, Legs};
use super::terms::{Id, Node, Number, Primitive};
use super::{Terms, Type};

/// A leg that no engine has walked through is given up if it falls into more pieces than this.
const MOST_PIECES: usize = 1 << 12;

/// How a value depends on the number of the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Course {
    Constant,
    Linear,
    /// In some other way, or in a way that is not known.
    Bent,
}

/// Some expressions that are to be judged on legs.
pub(crate) struct Watched<'a> {
    terms: &'a Terms,
    roots: Vec<Id>,
    /// The nodes under them, operands first.
    nodes: Vec<Id>,
}

/// The first and the last of some steps.
struct Ends<'a> {
    terms: &'a Terms,
    leg: &'a Leg,
    evaluators: [Evaluator<'a>; 2],
    courses: FxHashMap<Id, Course>,
}

impl<'a> Watched<'a> {
    pub(crate) fn new(terms: &'a Terms, roots: Vec<Id>) -> Self {
        Self { terms, nodes: terms.cone(roots.iter().copied(), |_| false), roots }
    }

    /// Whether each root is linear over these steps within a leg. A condition then keeps its value, and whatever
    /// can be evaluated on the first step can be on all.
    pub(crate) fn are_steady(&self, leg: &Leg, steps: Range<u64>) -> bool {
        if steps.end - steps.start <= 1 || leg.rates.is_empty() {
            return true;
        }
        let rows = [steps.start, steps.end - 1].map(|step| [leg.at(step), leg.at(step + 1)]);
        let evaluators = rows.each_ref().map(|[now, next]| Evaluator::new(self.terms, now, next));
        let mut ends = Ends { terms: self.terms, leg, evaluators, courses: FxHashMap::default() };
        for &id in &self.nodes {
            let course = ends.course(id).unwrap_or(Course::Bent);
            ends.courses.insert(id, course);
        }
        self.roots.iter().all(|root| ends.courses[root] != Course::Bent)
    }

    /// Shows `visit` each step of a run in order, or one for so many over which the roots are steady. It is false
    /// if `visit` is, or if the run could not be judged.
    pub(crate) fn all_steps(
        &self,
        run: &Legs,
        mut visit: impl FnMut(u64, &mut Evaluator<'_>) -> bool,
    ) -> bool {
        for (index, leg) in run.legs.iter().enumerate() {
            let mut pending = Vec::from_iter((leg.length > 1).then_some(0..leg.length - 1));
            let mut pieces = 0;
            while let Some(steps) = pending.pop() {
                pieces += 1;
                if pieces > MOST_PIECES && !run.is_listed {
                    return false;
                } else if !self.are_steady(leg, steps.clone()) {
                    let middle = steps.start.midpoint(steps.end);
                    pending.extend([middle..steps.end, steps.start..middle]);
                    continue;
                }
                let [now, next] = [steps.start, steps.start + 1].map(|step| leg.at(step));
                if !visit(steps.end - steps.start, &mut Evaluator::new(self.terms, &now, &next)) {
                    return false;
                }
            }
            if let Some(following) = run.legs.get(index + 1).or(run.loop_start.map(|start| &run.legs[start]))
                && !visit(1, &mut Evaluator::new(self.terms, &leg.last(), &following.row))
            {
                return false;
            }
        }
        true
    }
}

impl Ends<'_> {
    fn values(&mut self, id: Id) -> Option<[Number; 2]> {
        let [first, last] = &mut self.evaluators;
        Some([first.number(id).ok()?, last.number(id).ok()?])
    }

    /// The value of a condition that keeps it.
    fn truth(&mut self, id: Id) -> Option<bool> {
        (self.courses[&id] == Course::Constant).then(|| self.evaluators[0].holds(id).ok())?
    }

    /// `None` is as good as bent.
    fn course(&mut self, id: Id) -> Option<Course> {
        let (node, ty) = (self.terms.node(id), self.terms.ty(id));
        let worst = node.operands().map(|operand| self.courses[&operand]).max().unwrap_or(Course::Constant);
        match node {
            Node::Now(variable) | Node::Next(variable) => {
                let moves = self.leg.rates.iter().any(|&(moving, _)| moving == variable);
                Some(if moves { Course::Linear } else { Course::Constant })
            }
            _ if worst == Course::Constant => Some(Course::Constant),
            Node::Ite(condition, then, otherwise) => {
                let taken = if self.truth(condition)? { then } else { otherwise };
                Some(self.courses[&taken])
            }
            Node::Guard { ok, value, .. } => self.truth(ok).map(|_| self.courses[&value]),
            Node::Binary(op @ (Primitive::And | Primitive::Or), a, b) if ty == Type::Bool => {
                let deciding = Some(op == Primitive::Or);
                (self.truth(a) == deciding || self.truth(b) == deciding).then_some(Course::Constant)
            }
            _ if worst == Course::Bent => None,
            Node::Cast(a) if self.terms.ty(a) != Type::Real => {
                let exact = self.values(a)?;
                self.following(id, exact)
            }
            Node::Not(a) => {
                let exact = self.values(a)?.map(|value| -value);
                self.following(id, exact)
            }
            Node::Binary(op, a, b) => self.of_operation(id, op, [a, b]),
            _ => None,
        }
    }

    /// One operand is linear, and the other linear or constant.
    fn of_operation(&mut self, id: Id, op: Primitive, [a, b]: [Id; 2]) -> Option<Course> {
        let (left, right) = (self.values(a)?, self.values(b)?);
        let is_real = self.terms.ty(id) == Type::Real;
        let exact = |op| {
            [0, 1]
                .map(|end| operate(op, if is_real { Type::Real } else { Type::Int }, &left[end], &right[end]))
        };
        let is_level = |[first, last]: [Number; 2]| first == last;
        let is_low_mask = |mask: &Number| {
            *mask >= Number::zero() && (mask.numer() & (mask + Number::one()).numer()).is_zero()
        };
        let is_constant = [a, b].map(|operand| self.courses[&operand] == Course::Constant);
        match (op, is_constant) {
            (Primitive::Lt, _) => is_level(exact(op)).then_some(Course::Constant),
            (Primitive::Eq, _) => {
                (left[0].cmp(&right[0]) == left[1].cmp(&right[1])).then_some(Course::Constant)
            }
            (Primitive::Add | Primitive::Sub, _)
            | (Primitive::Mul, [true, _] | [_, true])
            | (Primitive::Shl, [_, true]) => self.following(id, exact(op)),
            // A quotient is monotone, and while it stays the same the remainder follows the dividend.
            (Primitive::Div | Primitive::Shr, [_, true]) => is_level(exact(op)).then_some(Course::Constant),
            (Primitive::Rem, [_, true]) => is_level(exact(Primitive::Div)).then_some(Course::Linear),
            (Primitive::And, [_, true]) if is_low_mask(&right[0]) => self.following(id, left),
            (Primitive::And, [true, _]) if is_low_mask(&left[0]) => self.following(id, right),
            _ => None,
        }
    }

    /// A value that is a linear one less some number of wraps, which is monotone, is linear if that number is the
    /// same at both ends.
    fn following(&mut self, id: Id, [exact_first, exact_last]: [Number; 2]) -> Option<Course> {
        let [first, last] = self.values(id)?;
        let course = if first == last { Course::Constant } else { Course::Linear };
        (last - first == exact_last - exact_first).then_some(course)
    }
}
