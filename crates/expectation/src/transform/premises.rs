//! What a proof needs besides its inequalities. Each is checked, and no proof stands without its checks.
//!
//! The checks follow the body forwards. They know the bound's `pre`, the branches taken, earlier assertions and
//! assumptions, and what a loop's rule says of its head: where those fail, the proof depends on nothing further.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Inequality;
use super::assignments::Assignments;
use crate::dag::Dag;
use crate::error::Result;
use crate::program::calculus::Fixpoint;
use crate::program::effects::{modified, statements};
use crate::program::expr::Kind as Node;
use crate::program::stmt::{Action, Call, Loop};
use crate::rules::Argument;
use crate::{
    Calculus, Clause, Definition, Direction, Expr, Kind, Obligation, Op, Procedure, Program, Quantifier,
    Span, Stmt, Type, Var, deeper,
};

pub(crate) struct Check {
    pub(crate) obligation: Obligation,
    /// None for what cannot be checked.
    pub(crate) claim: Option<Expr>,
}

/// That no division by zero affects the value, unless that is plain.
fn defined(program: &Program, expr: &Expr, known: &mut FxHashMap<Expr, Option<Expr>>) -> Option<Expr> {
    if let Some(known) = known.get(expr) {
        return known.clone();
    }
    let operands = expr.operands();
    let parts: Vec<_> = deeper(|| operands.iter().map(|operand| defined(program, operand, known)).collect());
    let part = |position: usize| parts[position].clone().unwrap_or(true.into());
    let all = parts.iter().flatten().cloned().reduce(|a, b| a.and(b));
    // An operand that has a value and passes this test decides the result.
    let unless = |all: Expr, decides: &dyn Fn(&Expr) -> Expr| {
        all.or(part(0).and(decides(&operands[0]))).or(part(1).and(decides(&operands[1])))
    };
    let is_bottom = |e: &Expr| if *e.sort() == Type::Bool { !e } else { e.equals(0) };
    let condition = match (expr.kind(), all) {
        (Node::Apply(Op::Div | Op::Mod), all)
            if operands[1].as_literal().is_none() || operands[1].is_zero() =>
        {
            Some(all.into_iter().fold(!operands[1].equals(0), |own, all| own.and(all)))
        }
        (Node::Call(function), all) if program.0.inlined.contains(function) => {
            let inside = deeper(|| defined(program, &program.0.definitions[function].body, known));
            let here = inside.map(|inside| at_arguments(function.parameters(), operands, inside));
            all.into_iter().chain(here).reduce(|all, here| all.and(here))
        }
        (_, None) => None,
        (Node::Apply(Op::Ite), _) => Some(part(0).and(operands[0].ite(part(1), part(2)))),
        (Node::Apply(Op::And | Op::Mul), Some(all)) => Some(unless(all, &is_bottom)),
        (Node::Apply(Op::Or), Some(all)) => Some(unless(all, &Expr::clone)),
        (Node::Apply(Op::Implies), Some(all)) => Some(all.or(part(0).and(is_bottom(&operands[0])))),
        (Node::Let(var), _) => Some(part(0).and(Expr::let_in(var, &operands[0], part(1)))),
        (Node::Bind(binder), _) => Some(Expr::bind(Quantifier::Forall, &binder.vars, part(0))),
        (_, all) => all,
    };
    known.insert(expr.clone(), condition.clone());
    condition
}

/// Binds all parameters at once, since an argument may mention a variable that is also a parameter.
fn at_arguments(parameters: &[Var], arguments: &[Expr], body: Expr) -> Expr {
    let twins = Vec::from_iter(parameters.iter().map(Var::twin));
    let body = parameters.iter().zip(&twins).fold(body, |body, (var, twin)| Expr::let_in(var, twin, body));
    twins.iter().zip(arguments).fold(body, |body, (twin, argument)| Expr::let_in(twin, argument, body))
}

fn divisors(program: &Program, expr: &Expr) -> Option<(String, Inequality)> {
    let condition = defined(program, expr, &mut FxHashMap::default())?;
    Some((format!("no divisor in {} is zero", expr.quoted()), Inequality::holds(&condition)))
}

pub(crate) fn of_definition(dag: &mut Dag<'_>, definition: &Definition) -> Result<Vec<Check>> {
    let obligation =
        |kind, statement| Obligation::new(definition.function.name(), kind, statement, definition.span);
    let mut checks = Vec::new();
    // The solver gets a definition for all arguments, unless it is inlined. Then each call is checked instead.
    if !dag.program.0.inlined.contains(&definition.function)
        && let Some((statement, claim)) = divisors(dag.program, &definition.body)
    {
        checks.push(Check {
            obligation: obligation(Kind::Divisor, statement),
            claim: Some(claim.marked(dag, None)?),
        });
    }
    if dag.program.0.function_cycles.contains_key(&definition.function) {
        let statement =
            format!("the recursion of `{}` ends, or has a constant solution", definition.function.name());
        let claim = super::termination::claim(dag, &definition.function)?;
        checks.push(Check { obligation: obligation(Kind::Termination, statement), claim: Some(claim) });
    }
    Ok(checks)
}

pub(crate) fn of_procedure<'a>(dag: &mut Dag<'a>, procedure: &'a Procedure) -> Result<Vec<Check>> {
    let known = dag.simplify(&procedure.direction.is_nontrivial(&procedure.combined(&procedure.pre)))?;
    let mut walker =
        Walker { dag, procedure, checks: Vec::new(), path: Path { known, values: Assignments::default() } };
    let is_wlp = procedure.calculus == Some(Calculus::Wlp);
    let is_recursive = walker.dag.program.0.procedure_cycles.contains_key(&procedure.name);
    walker.clauses(&procedure.pre, "the pre", is_wlp && is_recursive)?;
    walker.block(procedure.statements())?;
    walker.clauses(&procedure.post, "the post", is_wlp)?;
    Ok(walker.checks)
}

/// What holds of every run that reaches a point and matters.
#[derive(Clone)]
struct Path {
    known: Expr,
    values: Assignments,
}

struct Walker<'d, 'a> {
    dag: &'d mut Dag<'a>,
    procedure: &'a Procedure,
    checks: Vec<Check>,
    path: Path,
}

impl Walker<'_, '_> {
    fn add(&mut self, kind: Kind, statement: String, span: Option<Span>, claim: Option<Expr>) {
        self.checks
            .push(Check { obligation: Obligation::new(&self.procedure.name, kind, statement, span), claim });
    }

    fn check(&mut self, kind: Kind, statement: String, span: Option<Span>, claim: &Inequality) -> Result<()> {
        let marked = claim.marked(self.dag, None)?;
        let here = self.path.values.apply(self.dag, &marked)?;
        let claim = self.dag.simplify(&self.path.known.implies(here))?;
        self.add(kind, statement, span, Some(claim));
        Ok(())
    }

    fn divisors(&mut self, expr: &Expr, span: Option<Span>) -> Result<()> {
        divisors(self.dag.program, expr)
            .map_or(Ok(()), |(statement, claim)| self.check(Kind::Divisor, statement, span, &claim))
    }

    fn at_most_one(&mut self, kind: Kind, what: &str, value: &Expr, span: Option<Span>) -> Result<()> {
        let claim = Inequality::new((what, value), Op::Le, ("the limit", &1.into()));
        if value.free().is_empty() && self.dag.simplify(&claim.claim())?.as_bool() == Some(true) {
            return Ok(());
        }
        let reason = if kind == Kind::OneBounded { ", as wlp needs" } else { "" };
        self.check(kind, format!("{what} {} is at most 1{reason}", value.quoted()), span, &claim)
    }

    fn clauses(&mut self, clauses: &[Clause], what: &str, at_most_one: bool) -> Result<()> {
        clauses.iter().try_for_each(|clause| self.divisors(&clause.expectation, clause.span))?;
        if at_most_one {
            let span = clauses.first().map_or(self.procedure.span, |clause| clause.span);
            self.at_most_one(Kind::OneBounded, what, &self.procedure.combined(clauses), span)?;
        }
        Ok(())
    }

    fn learn(&mut self, fact: &Expr) -> Result<()> {
        let fact = self.path.values.apply(self.dag, fact)?;
        self.path.known = self.dag.junction(Op::And, &self.path.known, &fact);
        Ok(())
    }

    fn forget(&mut self, vars: &[Var]) {
        vars.iter().for_each(|var| self.path.values.set(var, self.dag.var(&var.twin())));
    }

    fn block(&mut self, block: &[Stmt]) -> Result<()> {
        block.iter().try_for_each(|statement| deeper(|| self.statement(statement)))
    }

    fn statement(&mut self, statement: &Stmt) -> Result<()> {
        let span = statement.span;
        if let Action::While(looped) = &statement.action {
            return self.looped(looped, looped.rule.span.or(span));
        }
        statement.reads().iter().try_for_each(|expr| self.divisors(expr, span))?;
        match &statement.action {
            Action::Declare(var, first) => self.path.values.set(var, self.dag.var(first)),
            Action::Assign(var, value) => {
                let value = self.path.values.apply(self.dag, value)?;
                self.path.values.set(var, value);
            }
            Action::Sample(var, distribution) => {
                if let Some(chance) = &distribution.chance {
                    self.at_most_one(Kind::Probability, "the probability", chance, span)?;
                }
                self.forget(statement.writes());
                if let ([(_, least), .., (_, greatest)], false) =
                    (&distribution.outcomes[..], *var.ty() == Type::Bool)
                {
                    self.learn(&least.le(var).and(var.expr().le(greatest)))?;
                }
            }
            Action::Havoc(_, vars) => self.forget(vars),
            Action::Assert(direction, e) | Action::Assume(direction, e) | Action::Compare(direction, e) => {
                self.learn(&direction.is_nontrivial(e))?;
            }
            Action::Weigh(weight) => self.learn(&weight.gt(0))?,
            Action::Validate(_) | Action::Negate(_) | Action::Tick(_) | Action::While(_) => {}
            Action::Block(block) => self.block(block)?,
            Action::If(condition, blocks) => self.branch(condition, blocks)?,
            Action::Choose(_, blocks) => self.branch(&Var::new("choice", Type::Bool).expr(), blocks)?,
            Action::Call(call) => self.call(call, span)?,
        }
        Ok(())
    }

    fn branch(
        &mut self,
        condition: &Expr,
        blocks: &[impl std::ops::Deref<Target = [Stmt]>; 2],
    ) -> Result<()> {
        let (before, taken) = (self.path.clone(), self.path.values.apply(self.dag, condition)?);
        self.learn(&!condition)?;
        self.block(&blocks[1])?;
        let otherwise = std::mem::replace(&mut self.path, before);
        self.learn(condition)?;
        self.block(&blocks[0])?;
        self.path.values.merge(self.dag, &taken, &otherwise.values);
        self.path.known = self.dag.junction(Op::Or, &self.path.known, &otherwise.known);
        Ok(())
    }

    fn call(&mut self, call: &Call, span: Option<Span>) -> Result<()> {
        let program = self.dag.program;
        let callee = program.procedure(&call.callee)?;
        if let (Some(calculus), None) = (self.procedure.calculus, callee.calculus)
            && fixpoints(program, callee).iter().any(|&used| used != calculus.fixpoint())
        {
            let statement =
                format!("the contract of `{}`, which names no calculus, holds for {calculus}", callee.name);
            self.add(Kind::Calculus, statement, span, None);
        }
        let mut values = Assignments::default();
        for (input, argument) in callee.inputs.iter().zip(&call.arguments) {
            values.set(input, self.path.values.apply(self.dag, argument)?);
        }
        self.forget(&call.results);
        for (output, result) in callee.outputs.iter().zip(&call.results) {
            values.set(output, self.path.values.apply(self.dag, &result.expr())?);
        }
        let fact = values.apply(self.dag, &callee.direction.is_nontrivial(&callee.combined(&callee.post)))?;
        self.path.known = self.dag.junction(Op::And, &self.path.known, &fact);
        Ok(())
    }

    fn looped(&mut self, Loop { guard, rule, body }: &Loop, span: Option<Span>) -> Result<()> {
        self.forget(&modified(body));
        self.learn(&rule.proof.known_at_head(self.procedure.direction))?;
        rule.expressions().into_iter().chain([guard]).try_for_each(|expr| self.divisors(expr, span))?;

        let fixpoint = rule.fixpoint(self.procedure);
        if fixpoint == Fixpoint::GreatestUpToOne && rule.proof.argument() == Argument::Induction {
            self.at_most_one(Kind::OneBounded, "the invariant", rule.proof.expressions()[0], span)?;
        }
        if let Some(terminator) =
            rule.terminator.as_ref().filter(|own| Fixpoint::started_by(own) != Some(fixpoint))
        {
            let (relation, side) = fixpoint.iterated().pick((Op::Le, "most"), (Op::Ge, "least"));
            let claim = Inequality::new(
                ("the terminator", terminator),
                relation,
                ("the default", &fixpoint.terminator()),
            );
            let statement =
                format!("the terminator {} is at {side} the value of the loop", terminator.quoted());
            self.check(Kind::Terminator, statement, span, &claim)?;
        }
        for statement in statements(body).filter(|_| rule.proof.needs_finite_choice()) {
            if let Action::Havoc(Direction::Lower, vars) = &statement.action
                && let Some(var) = vars.iter().find(|var| *var.ty() != Type::Bool)
            {
                let what = format!("the choice of `{var}` is among finitely many values");
                self.add(Kind::FiniteChoice, what, statement.span, None);
            }
        }

        let head = self.path.clone();
        self.learn(guard)?;
        self.block(body)?;
        self.path = head;
        // The rules that end in a condition on what follows do not assume that the guard is false there.
        if matches!(rule.proof.argument(), Argument::Theorem(..)) { Ok(()) } else { self.learn(&!guard) }
    }
}

/// The fixed points that a procedure's contract rests on, through loops, recursion and trusted contracts.
pub(crate) fn fixpoints(program: &Program, procedure: &Procedure) -> IndexSet<Fixpoint> {
    let mut used = IndexSet::new();
    for procedure in program.reachable_from(procedure) {
        for statement in statements(procedure.statements()) {
            if let Action::While(looped) = &statement.action {
                used.insert(looped.rule.fixpoint(procedure));
            }
        }
        if program.0.procedure_cycles.contains_key(&procedure.name) {
            let by_induction = Fixpoint::by_iteration(procedure.direction.dual());
            used.insert(procedure.calculus.map_or(by_induction, Calculus::fixpoint));
        }
        if !procedure.has_body() {
            used.extend(procedure.calculus.map(Calculus::fixpoint));
        }
    }
    used
}
