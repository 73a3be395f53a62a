//! The expectation transformer: from the expectation after a statement to the one before it.

mod assignments;
mod deterministic;
mod inequality;
pub(crate) mod premises;
mod site;
pub(crate) mod soundness;
pub(crate) mod termination;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

pub(crate) use inequality::{Inequality, Note, Noted};
pub(crate) use site::Site;

use crate::dag::Dag;
use crate::error::Result;
use crate::program::stmt::{Action, Call, Loop};
use crate::{
    BigRational, Blame, Budget, Choice, Clause, Direction, Expr, Kind, Obligation, Op, Procedure, Program,
    Span, Stmt, Var, deeper,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The smallest conditions.
    Prove,
    /// Assertions are marked so that they can be blamed, and each condition of a rule has a switch.
    Diagnose,
    /// The expectation before each statement is kept, and the conditions of rules are left out of it.
    Explain,
}

/// How a rule wants the body of its loop read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    AsWritten,
    /// For the probability of an event, which a cost would inflate.
    WithoutCosts,
    /// For an upper bound on every run: each choice takes the greater value, and an assertion or assumption
    /// that cuts a run short gives ∞.
    Worst,
}

/// A side condition of a rule.
pub(crate) struct Side {
    pub(crate) obligation: Obligation,
    /// That it holds in all states.
    pub(crate) everywhere: Expr,
    /// For one that need hold only where the bound depends on it. While this is false it is taken for granted.
    pub(crate) switch: Option<Var>,
}

pub(crate) struct Conditions {
    /// That the procedure's bound holds, with those side conditions that have a switch.
    pub(crate) bound: Expr,
    /// In the same order for every purpose.
    pub(crate) sides: Vec<Side>,
    steps: Vec<Step>,
}

/// The expectation before a statement.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The place of the statement.
    pub span: Span,
    /// The expected value of the rest of the procedure, as far as the annotations tell.
    pub expectation: Expr,
}

pub(crate) struct Transformer<'d, 'a> {
    dag: &'d mut Dag<'a>,
    procedure: &'a Procedure,
    purpose: Purpose,
    reading: Reading,
    sides: IndexMap<(*const Loop, Kind), Side>,
    steps: IndexMap<*const Stmt, Step>,
    visited: FxHashSet<*const Loop>,
}

pub(crate) fn conditions<'a>(
    dag: &mut Dag<'a>,
    procedure: &'a Procedure,
    purpose: Purpose,
) -> Result<Conditions> {
    let (sides, steps, visited) = Default::default();
    let mut transformer =
        Transformer { dag, procedure, purpose, reading: Reading::AsWritten, sides, steps, visited };
    let post = transformer.clauses(&procedure.post, "the post", None)?;
    let value = transformer.block(procedure.statements(), &post)?;
    let relation = procedure.direction.pick(Op::Le, Op::Ge);
    let bound =
        Inequality::new(("the bound", &procedure.combined(&procedure.pre)), relation, ("the body", &value));
    Ok(Conditions {
        bound: bound.hiding(transformer.sides.values()).marked(transformer.dag, None)?,
        sides: transformer.sides.into_values().collect(),
        steps: transformer.steps.into_values().collect(),
    })
}

impl Program {
    /// The expectation before each statement of a procedure that has a place, in the order of their places.
    ///
    /// A loop stands for the value that its rule gives it. Its body is followed by the invariant, the ranking or
    /// the terminator.
    pub fn explain(&self, procedure: &str, budget: &Budget) -> Result<Vec<Step>> {
        let mut steps =
            conditions(&mut Dag::new(self, budget), self.procedure(procedure)?, Purpose::Explain)?.steps;
        steps.sort_by_key(|step| step.span.start());
        Ok(steps)
    }
}

impl<'a> Transformer<'_, 'a> {
    /// Gives a simplified expression.
    fn block(&mut self, mut rest: &'a [Stmt], post: &Expr) -> Result<Expr> {
        let mut f = self.dag.simplify(post)?;
        while let [earlier @ .., last] = rest {
            self.dag.step()?;
            if last.is_deterministic && self.purpose != Purpose::Explain {
                let start =
                    rest.iter().rposition(|statement| !statement.is_deterministic).map_or(0, |at| at + 1);
                f = self.deterministic(&rest[start..], &f)?;
                rest = &rest[..start];
                continue;
            }
            let before = deeper(|| self.statement(last, &f))?;
            f = self.dag.simplify(&before)?;
            if let (Purpose::Explain, Some(span)) = (self.purpose, last.span) {
                self.steps.entry(last).or_insert_with(|| Step { span, expectation: f.clone() });
            }
            rest = earlier;
        }
        Ok(f)
    }

    fn statement(&mut self, statement: &'a Stmt, f: &Expr) -> Result<Expr> {
        let apply = |op, a: &Expr| Expr::apply(op, [a.clone(), f.clone()]);
        let is_worst = self.reading == Reading::Worst;
        Ok(match &statement.action {
            Action::Declare(var, first) => Expr::let_in(var, first, f),
            Action::Assign(var, value) => Expr::let_in(var, value, f),
            Action::Sample(var, _) if !f.mentions(var) => f.clone(),
            Action::Sample(var, distribution) => {
                let weighted = |(probability, value): &(Expr, Expr)| {
                    let outcome = self.dag.substitute(f, [(var.clone(), value.clone())])?;
                    self.dag.simplify(&(probability * outcome))
                };
                let terms: Vec<_> = distribution.outcomes.iter().map(weighted).collect::<Result<_>>()?;
                let one = BigRational::from_integer(1.into());
                self.dag.sum(terms.iter().map(|term| (&one, term)), BigRational::default())
            }
            Action::Havoc(_, vars) if is_worst => Expr::bind(Direction::Upper.quantifier(), vars, f),
            Action::Havoc(direction, vars) => Expr::bind(direction.quantifier(), vars, f),
            Action::Assert(direction, e) | Action::Assume(direction, e) if is_worst => {
                apply(Op::Max, &direction.dual().is_nontrivial(e).embed())
            }
            Action::Assert(direction, e) => direction.worse(&self.assertion(statement, *direction, e)?, f),
            Action::Assume(direction, e) => apply(direction.pick(Op::Implies, Op::CoImplies), e),
            Action::Compare(direction, e) => apply(direction.pick(Op::Compare, Op::CoCompare), e),
            Action::Validate(direction) => {
                apply(direction.pick(Op::Compare, Op::CoCompare), &direction.best())
            }
            Action::Negate(direction) => Expr::apply(direction.pick(Op::Not, Op::CoNot), [f.clone()]),
            Action::Tick(_) if self.reading == Reading::WithoutCosts => f.clone(),
            Action::Tick(cost) => apply(Op::Add, cost),
            Action::Weigh(weight) => apply(Op::Mul, weight),
            Action::Block(block) => self.block(block, f)?,
            Action::If(condition, [then, otherwise]) => {
                condition.ite(self.block(then, f)?, self.block(otherwise, f)?)
            }
            Action::Choose(choice, [first, second]) => {
                let op = match choice {
                    Choice::Demonic if is_worst => Op::Max,
                    Choice::Demonic => Op::Min,
                    Choice::Angelic => Op::Max,
                    Choice::Additive => Op::Add,
                };
                Expr::apply(op, [self.block(first, f)?, self.block(second, f)?])
            }
            Action::Call(call) => self.call(statement, call, f)?,
            Action::While(looped) => {
                let span = looped.rule.span.or(statement.span);
                looped.rule.proof.value(&mut Site::new(self, looped, span, f))?
            }
        })
    }

    fn assertion(&mut self, statement: &Stmt, direction: Direction, e: &Expr) -> Result<Expr> {
        let message = statement.message.as_deref();
        let described = || message.map_or_else(|| format!("the assertion {}", e.quoted()), str::to_owned);
        self.blamed(e, direction, statement.span, described)
    }

    /// `pre ⊓ inf over the results of (post ↘ f)`, or its dual.
    fn call(&mut self, statement: &Stmt, call: &Call, f: &Expr) -> Result<Expr> {
        let callee = self.dag.program.procedure(&call.callee)?;
        let direction = callee.direction;
        let arguments = || callee.inputs.iter().cloned().zip(call.arguments.iter().cloned());
        let pre = self.clauses(&callee.pre, &format!("the pre of `{}`", callee.name), Some(statement))?;
        let pre = self.dag.substitute(&pre, arguments())?;

        let results = Vec::from_iter(call.results.iter().map(Var::twin));
        let with_results =
            |vars: &[Var]| Vec::from_iter(vars.iter().cloned().zip(results.iter().map(Var::expr)));
        let post = callee.combined(&callee.post);
        let post = self.dag.substitute(&post, arguments().chain(with_results(&callee.outputs)))?;
        let rest = self.dag.substitute(f, with_results(&call.results))?;
        let follows = Expr::apply(direction.pick(Op::Compare, Op::CoCompare), [post, rest]);
        Ok(direction.worse(&pre, &Expr::bind(direction.quantifier(), &results, follows)))
    }

    /// The clauses combined, each to be blamed at `user` or else at its own place.
    fn clauses(&mut self, clauses: &[Clause], what: &str, user: Option<&Stmt>) -> Result<Expr> {
        let direction = self.procedure.direction;
        let blamed = |Clause { expectation, span }: &Clause| {
            let message = user.and_then(|user| user.message.as_deref());
            let described =
                || message.map_or_else(|| format!("{what}, {}", expectation.quoted()), str::to_owned);
            self.blamed(expectation, direction, user.map_or(*span, |user| user.span), described)
        };
        Ok(direction.worst_of(&clauses.iter().map(blamed).collect::<Result<Vec<_>>>()?))
    }

    fn blamed(
        &mut self,
        e: &Expr,
        direction: Direction,
        span: Option<Span>,
        described: impl FnOnce() -> String,
    ) -> Result<Expr> {
        if self.purpose != Purpose::Diagnose {
            return Ok(e.clone());
        }
        let note = Note::new(Noted::Assertion(direction, Blame { description: described(), span }));
        let value = self.dag.simplify(e)?;
        Ok(self.dag.mark(&note, vec![value]))
    }
}
