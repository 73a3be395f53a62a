//! Replays a model through the plain evaluator, and finds what in the claim is to blame.

use std::fmt;

use certes_smt_bridge::Model;
use indexmap::IndexSet;
use num_traits::Signed;
use rustc_hash::FxHashSet;

use crate::encode::Encoded;
use crate::evaluate::Evaluator;
use crate::program::expr::Kind;
use crate::transform::Noted;
use crate::{Direction, Expr, Op, Program, Span, Value, Var};

/// A state in which an inequality fails. It displays as its sides and the state.
#[derive(Clone, Debug)]
pub struct Counterexample {
    state: Vec<(Var, Value)>,
    choices: Vec<(Var, Value)>,
    sides: Option<([Side; 2], Op)>,
    blame: Vec<Blame>,
    is_replayed: bool,
}

/// One side of an inequality.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Side {
    /// What it is, such as "the invariant".
    pub name: String,
    /// Its value at the counterexample's state and choices, unless that could not be computed.
    pub value: Option<Value>,
}

/// An assertion, clause or annotation that limits the value in a counterexample.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Blame {
    /// What it is, or the message that its statement was given.
    pub description: String,
    /// Its place.
    pub span: Option<Span>,
}

impl Counterexample {
    /// The initial state for a bound, and the state at the head of the loop for a side condition. Variables that
    /// do not matter are left out.
    pub fn state(&self) -> &[(Var, Value)] {
        &self.state
    }

    /// The values that it takes where any is allowed: for `havoc`, results of calls and quantifiers.
    pub fn choices(&self) -> &[(Var, Value)] {
        &self.choices
    }

    /// The two sides of the inequality.
    pub fn sides(&self) -> Option<&[Side; 2]> {
        self.sides.as_ref().map(|(sides, _)| sides)
    }

    /// What the failure runs into.
    pub fn blame(&self) -> &[Blame] {
        &self.blame
    }

    /// Whether the evaluator confirmed it. It cannot with quantifiers, uninterpreted functions or a zero divisor.
    pub fn is_replayed(&self) -> bool {
        self.is_replayed
    }

    pub(super) fn state_text(&self) -> String {
        Vec::from_iter(self.state.iter().map(|(var, value)| format!("{var} = {value}"))).join(", ")
    }

    /// What a model shows about the whole claim, or about one side condition in it. None if the claim is true there.
    pub(super) fn read(
        program: &Program,
        encoded: &Encoded,
        model: &Model,
        side: Option<usize>,
    ) -> Option<Self> {
        let oracle = |part: &Expr| encoded.encoder.value(model, part);
        let mut evaluator = Evaluator::new(program, &oracle);
        let truth = evaluator.value(&encoded.claim).ok().and_then(|truth| truth.as_bool());
        if truth == Some(true) && !evaluator.has_guessed {
            return None;
        }
        let is_replayed = truth == Some(false) && !evaluator.has_guessed && !encoded.has_limits;
        let (state, choices, blame) = Default::default();
        let mut found = Self { state, choices, sides: None, blame, is_replayed };

        let is_wanted = |mark: &&Expr| match noted(mark) {
            Some(Noted::Inequality { side: own, .. }) => {
                side.is_none() || own.as_ref().map(|own| own.0) == side
            }
            _ => false,
        };
        let failing = failing_marks(&mut evaluator, &encoded.claim);
        let Some(mark) = failing.iter().find(is_wanted) else { return Some(found) };
        let Some(Noted::Inequality { names, relation, vars, .. }) = noted(mark) else { return Some(found) };
        let (sides, state) = mark.operands()[1..].split_at(2);
        let mut value = |part: &Expr| evaluator.value(part).ok();
        found.state =
            vars.iter().zip(state).filter_map(|(var, part)| Some((var.clone(), value(part)?))).collect();
        let chosen = encoded
            .choices
            .iter()
            .filter(|var| mark.mentions(var) && !state.iter().any(|part| part.mentions(var)));
        found.choices = chosen.filter_map(|var| Some((var.clone(), value(&var.expr())?))).collect();
        if sides[0].sort().is_number() {
            found.sides = Some((
                [0, 1].map(|at| Side { name: names[at].clone(), value: value(&sides[at]) }),
                *relation,
            ));
        }

        let blame = |mark: &Expr| match noted(mark)? {
            Noted::Assertion(_, blame) | Noted::Inequality { side: Some((_, blame)), .. } => {
                Some(blame.clone())
            }
            Noted::Inequality { .. } => None,
        };
        let inside = failing_marks(&mut evaluator, &mark.operands()[0]);
        found.blame = IndexSet::<_>::from_iter(inside.iter().filter_map(blame)).into_iter().collect();
        found.blame.sort_by_key(|blame| blame.span);
        Some(found)
    }
}

fn noted(part: &Expr) -> Option<&Noted> {
    if let Kind::Mark(note) = part.kind() { Some(note.noted()) } else { None }
}

/// The marks that keep a claim from being true, outermost first.
fn failing_marks(evaluator: &mut Evaluator<'_>, claim: &Expr) -> Vec<Expr> {
    // `Lower` goes with a part whose value is too low, as it is what an assertion of that direction causes.
    let (mut pending, mut seen, mut marks) =
        (vec![(claim, Direction::Lower)], FxHashSet::default(), Vec::new());
    while let Some((part, fault)) = pending.pop() {
        let value = evaluator.value(part).ok();
        let is_innocent =
            value.as_ref().is_some_and(fault.pick(Value::is_top as fn(&Value) -> bool, Value::is_bottom));
        if is_innocent || !seen.insert((part, fault)) {
            continue;
        }
        let operands = part.operands();
        let mut follow = |position: usize, fault| pending.push((&operands[position], fault));
        match part.kind() {
            Kind::Mark(note) => {
                let direction = if let Noted::Assertion(direction, _) = note.noted() {
                    *direction
                } else {
                    Direction::Lower
                };
                marks.extend((direction == fault).then(|| part.clone()));
                follow(0, fault);
            }
            Kind::Apply(op @ (Op::And | Op::Or | Op::Min | Op::Max)) => {
                let one_decides = matches!(op, Op::And | Op::Min) == (fault == Direction::Lower);
                let decides = |&at: &usize| value.is_some() && evaluator.value(&operands[at]).ok() == value;
                match (0..2).find(decides).filter(|_| one_decides) {
                    Some(position) => follow(position, fault),
                    None => (0..2).rev().for_each(|position| follow(position, fault)),
                }
            }
            Kind::Apply(Op::Ite) => match evaluator.value(&operands[0]) {
                Ok(condition) => follow(if condition.is_top() { 1 } else { 2 }, fault),
                Err(_) => (1..3).for_each(|position| follow(position, fault)),
            },
            Kind::Apply(Op::Le | Op::Implies | Op::CoImplies) => {
                follow(0, fault.dual());
                follow(1, fault);
            }
            Kind::Apply(Op::Not) => follow(0, fault.dual()),
            Kind::Apply(Op::Embed | Op::Mul) => {
                (0..operands.len()).for_each(|position| follow(position, fault))
            }
            Kind::Linear(weights) => {
                for position in 0..operands.len() {
                    follow(position, if weights[position].0.is_negative() { fault.dual() } else { fault });
                }
            }
            _ => {}
        }
    }
    marks
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |side: &Side| match &side.value {
            Some(value) => format!("{} ({value})", side.name),
            None => side.name.clone(),
        };
        match &self.sides {
            Some(([left, right], relation)) => {
                let failure = match relation {
                    Op::Le => "is above",
                    Op::Ge => "is below",
                    Op::Lt => "is not below",
                    _ => "differs from",
                };
                write!(f, "{} {failure} {}", describe(left), describe(right))?;
            }
            None => f.write_str("it does not hold")?,
        }
        if self.state.is_empty() { Ok(()) } else { write!(f, " where {}", self.state_text()) }
    }
}
