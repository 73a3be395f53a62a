//! Types, scopes, and the restrictions on calls, recursion and rules.

use rustc_hash::FxHashSet;

use super::effects::statements;
use super::expr::{Kind, parts};
use super::function::check_arguments;
use super::stmt::{Action, Call};
use super::types::MAX_NESTED_LISTS;
use crate::error::{Result, ensure};
use crate::evaluate::Evaluator;
use crate::{Axiom, Clause, Definition, Error, Expr, Procedure, Program, Stmt, Type, Value, Var, deeper};

pub(super) fn program(program: &Program) -> Result<()> {
    for definition in program.0.definitions.values() {
        check_definition(definition).map_err(|error| error.at(definition.span))?;
    }
    for (axiom, symbols) in &program.0.axioms {
        check_axiom(axiom, symbols.is_empty()).map_err(|error| error.at(axiom.span))?;
    }
    for procedure in program.procedures() {
        let mut checker = Checker { program, procedure, scope: Scope::default() };
        checker.procedure().map_err(|error| error.at(procedure.span))?;
    }
    Ok(())
}

fn check_definition(Definition { function, body, .. }: &Definition) -> Result<()> {
    let mut scope = Scope::default();
    function.parameters().iter().try_for_each(|parameter| scope.declare(parameter))?;
    scope.expr(body, function.result(), &format!("the body of `{}`", function.name()))
}

fn check_axiom(axiom: &Axiom, is_about_nothing: bool) -> Result<()> {
    Scope::default().expr(&axiom.formula, &Type::Bool, "an axiom")?;
    ensure!(
        !is_about_nothing,
        "the axiom `{}` mentions no function or domain, so no proof would use it",
        axiom.name
    );
    Ok(())
}

/// The variables that an expression may read.
#[derive(Default)]
pub(crate) struct Scope {
    visible: FxHashSet<Var>,
    declared: FxHashSet<Var>,
}

impl Scope {
    fn declare(&mut self, var: &Var) -> Result<()> {
        ensure!(self.declared.insert(var.clone()), "`{var}` is declared twice");
        self.visible.insert(var.clone());
        check_type(var.ty())
    }

    pub(crate) fn expr(&self, expr: &Expr, wanted: &Type, what: &str) -> Result<()> {
        self.expr_with(None, expr, wanted, what)
    }

    /// `bound` is one more variable that the expression may read.
    pub(crate) fn expr_with(
        &self,
        bound: Option<&Var>,
        expr: &Expr,
        wanted: &Type,
        what: &str,
    ) -> Result<()> {
        expr.expect(wanted, what)?;
        if let Some(var) = expr.free().iter().find(|&var| !self.visible.contains(var) && Some(var) != bound) {
            return Err(Error::invalid(format!("`{var}` is not in scope in {what}")));
        }
        parts([expr]).into_iter().try_for_each(|part| match part.kind() {
            Kind::Bind(binder) => binder.vars.iter().map(Var::ty).try_for_each(check_type),
            _ => check_type(part.sort()),
        })
    }

    /// Fails if a rule binds a variable that the program has too.
    pub(crate) fn binder(&self, var: &Var, wanted: &Type) -> Result<()> {
        ensure!(!self.visible.contains(var), "the rule's variable `{var}` is also a variable of the program");
        ensure!(var.ty() == wanted, "the rule's variable `{var}` must be {wanted}, but is {}", var.ty());
        Ok(())
    }
}

fn check_type(ty: &Type) -> Result<()> {
    if ty.innermost().1 > MAX_NESTED_LISTS {
        return Err(Error::limitation(format!(
            "lists nest more deeply than the limit of {MAX_NESTED_LISTS}"
        )));
    }
    Ok(())
}

struct Checker<'a> {
    program: &'a Program,
    procedure: &'a Procedure,
    scope: Scope,
}

impl Checker<'_> {
    fn procedure(&mut self) -> Result<()> {
        let procedure = self.procedure;
        procedure.inputs.iter().try_for_each(|var| self.scope.declare(var))?;
        self.clauses(&procedure.pre, "`pre`, which can read only the inputs")?;
        procedure.outputs.iter().try_for_each(|var| self.scope.declare(var))?;
        self.clauses(&procedure.post, "`post`")?;
        self.block(procedure.statements())?;

        // Assuming the contract at a recursive call is induction.
        if let Some(calculus) = procedure.calculus
            && self.program.0.procedure_cycles.contains_key(&procedure.name)
        {
            ensure!(
                calculus.fixpoint().iterated() != procedure.direction,
                "`{}` is recursive, and recursion proves no {} bound on {calculus}",
                procedure.name,
                procedure.direction.pick("lower", "upper"),
            );
        }
        let last = procedure.statements().last().map(std::ptr::from_ref);
        for statement in statements(procedure.statements()).filter(|&statement| last != Some(statement)) {
            if matches!(&statement.action, Action::While(looped) if looped.rule.must_come_last()) {
                let error = Error::invalid(
                    "a loop under optional stopping must be the last statement of its procedure",
                );
                return Err(error.at(statement.span));
            }
        }
        Ok(())
    }

    fn clauses(&self, clauses: &[Clause], what: &str) -> Result<()> {
        clauses.iter().try_for_each(|Clause { expectation, span }| {
            let typed = expectation.expect(&Type::EUReal, "a clause of a contract");
            typed
                .and_then(|()| self.scope.expr(expectation, &Type::EUReal, what))
                .map_err(|error| error.at(*span))
        })
    }

    fn block(&mut self, block: &[Stmt]) -> Result<()> {
        for statement in block {
            deeper(|| self.statement(statement)).map_err(|error| error.at(statement.span))?;
        }
        for statement in block {
            if let Action::Declare(var, _) = &statement.action {
                self.scope.visible.remove(var);
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Stmt) -> Result<()> {
        for var in statement.writes() {
            ensure!(self.scope.visible.contains(var), "`{var}` is not in scope");
            ensure!(!self.procedure.inputs.contains(var), "`{var}` is an input, which is read-only");
        }
        match &statement.action {
            Action::Declare(var, _) => self.scope.declare(var)?,
            Action::Assign(var, value) => {
                self.scope.expr(value, var.ty(), &format!("the value of `{var}`"))?
            }
            Action::Sample(var, distribution) => {
                distribution.fault.clone().map_or(Ok(()), Err)?;
                if let Some(chance) = &distribution.chance {
                    self.scope.expr(chance, &Type::UReal, "a probability")?;
                    let constant = Evaluator::new(self.program, &|_| None).value(chance).ok();
                    ensure!(
                        !constant.is_some_and(|p| p > Value::from(1)),
                        "the probability {} is above 1",
                        chance.quoted()
                    );
                }
                let what = format!("the value of `{var}`");
                distribution.outcomes.iter().try_for_each(|(_, value)| value.expect(var.ty(), &what))?;
            }
            Action::Assert(_, e)
            | Action::Assume(_, e)
            | Action::Compare(_, e)
            | Action::Tick(e)
            | Action::Weigh(e) => {
                self.scope.expr(e, &Type::EUReal, "the expectation of this statement")?;
            }
            Action::If(condition, _) => self.scope.expr(condition, &Type::Bool, "a condition")?,
            Action::Call(call) => self.call(call)?,
            Action::While(looped) => {
                self.scope.expr(&looped.guard, &Type::Bool, "the guard of a loop")?;
                looped.rule.check(&self.scope, &looped.body).map_err(|error| error.at(looped.rule.span))?;
            }
            Action::Havoc(..)
            | Action::Validate(_)
            | Action::Negate(_)
            | Action::Block(_)
            | Action::Choose(..) => {}
        }
        statement.blocks().iter().try_for_each(|block| self.block(block))
    }

    fn call(&self, call: &Call) -> Result<()> {
        let (caller, callee) = (self.procedure, self.program.procedure(&call.callee)?);
        let name = &callee.name;
        let types: Vec<_> = call.arguments.iter().map(Expr::ty).collect::<Result<_>>()?;
        check_arguments(name, &callee.inputs, &types).map_err(Error::invalid)?;
        call.arguments
            .iter()
            .try_for_each(|argument| self.scope.expr(argument, argument.sort(), "an argument"))?;

        let (given, taken) = (callee.outputs.len(), call.results.len());
        ensure!(
            given == taken,
            "`{name}` has {given} result{}, not {taken}",
            if given == 1 { "" } else { "s" }
        );
        for (position, (result, output)) in call.results.iter().zip(&callee.outputs).enumerate() {
            ensure!(
                result.ty() == output.ty(),
                "`{result}` is {}, but `{name}` gives {}",
                result.ty(),
                output.ty()
            );
            ensure!(!call.results[..position].contains(result), "`{result}` takes two results of one call");
        }
        ensure!(
            caller.direction == callee.direction,
            "`{}` proves {} bound, so it cannot call `{name}`, which gives {} one",
            caller.name,
            caller.direction.pick("a lower", "an upper"),
            callee.direction.pick("a lower", "an upper"),
        );
        if let (Some(own), Some(other)) = (caller.calculus, callee.calculus) {
            ensure!(
                own == other,
                "`{}` is about {own}, so it cannot call `{name}`, which is about {other}",
                caller.name
            );
        }
        Ok(())
    }
}
