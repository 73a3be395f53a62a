//! Scopes, calls and jumps. Expressions have checked their own types.

use indexmap::{IndexMap, IndexSet};

use super::Parts;
use super::expr::Kind;
use super::items::{Meaning, Passing};
use super::stmt::{Action, Block, Call, Target};
use crate::error::{Result, ensure};
use crate::{Clause, Definition, Error, Expr, Label, Loop, Procedure, Stmt, Type, Var, deeper};

pub(super) fn check(parts: &mut Parts) -> Result<()> {
    parts.globals.iter().try_for_each(|var| var.ty().validate())?;
    // Bodies are taken out in turn, so that the arguments of their calls can be adapted in place.
    for at in 0..parts.procedures.len() {
        let mut body = parts.procedures[at].body.take();
        let procedure = &parts.procedures[at];
        Checker::new(parts, Some(procedure))
            .procedure(procedure, body.as_mut())
            .map_err(|error| error.or_at(procedure.span))?;
        parts.procedures[at].body = body;
    }
    for definition in parts.functions.values() {
        Checker::new(parts, None).definition(definition).map_err(|error| error.or_at(definition.span))?;
    }
    Checker::new(parts, None).clauses(&parts.axioms)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Parameter,
    Local,
    Bound,
}

struct Checker<'a> {
    parts: &'a Parts,
    procedure: Option<&'a Procedure>,
    scope: IndexMap<Var, Role>,
    /// The marks that a jump from here may go to.
    labels: IndexSet<Label>,
    in_loop_body: bool,
    in_function: bool,
}

impl<'a> Checker<'a> {
    fn new(parts: &'a Parts, procedure: Option<&'a Procedure>) -> Self {
        Self {
            parts,
            procedure,
            scope: IndexMap::new(),
            labels: IndexSet::new(),
            in_loop_body: false,
            in_function: false,
        }
    }

    fn is_global(&self, var: &Var) -> bool {
        self.procedure.is_some() && self.parts.globals.contains(var)
    }

    fn bind(&mut self, var: &Var, role: Role) -> Result<()> {
        var.ty().validate()?;
        let is_new = !self.is_global(var) && !self.scope.contains_key(var);
        ensure!(is_new, "`{}` is declared where it is already in scope", var.name());
        self.scope.insert(var.clone(), role);
        Ok(())
    }

    fn read(&self, var: &Var) -> Result<()> {
        ensure!(self.is_global(var) || self.scope.contains_key(var), "`{}` is not in scope", var.name());
        Ok(())
    }

    fn passing(&self, var: &Var) -> Option<Passing> {
        self.procedure?.parameters.iter().find(|(parameter, _)| parameter == var).map(|(_, passing)| *passing)
    }

    fn write(&self, var: &Var, partly: bool) -> Result<()> {
        let passing = self.passing(var);
        ensure!(passing != Some(Passing::Value), "the parameter `{}` cannot be written", var.name());
        ensure!(
            partly || passing != Some(Passing::FixedLength),
            "only elements of `{}` can be written",
            var.name()
        );
        self.read(var)
    }

    fn procedure(&mut self, procedure: &Procedure, body: Option<&mut Block>) -> Result<()> {
        for (var, passing) in &procedure.parameters {
            let is_sequence = matches!(var.ty(), Type::Seq(_));
            ensure!(is_sequence || *passing != Passing::FixedLength, "`{}` has no length to fix", var.name());
            self.bind(var, Role::Parameter)?;
        }
        procedure.modifies.iter().flatten().try_for_each(|var| self.write(var, true))?;
        self.clauses(&procedure.requires)?;
        self.measure(&procedure.measure)?;
        procedure.results.iter().try_for_each(|var| self.bind(var, Role::Local))?;
        self.clauses(&procedure.ensures)?;
        body.map_or(Ok(()), |body| self.block(body))
    }

    fn definition(&mut self, definition: &Definition) -> Result<()> {
        let function = &definition.function;
        function.result().validate()?;
        function.parameters().iter().try_for_each(|var| self.bind(var, Role::Parameter))?;
        self.clauses(&definition.requires)?;
        self.measure(&definition.measure)?;
        self.in_function = true;
        if let Meaning::Procedure(name) = &definition.meaning {
            let procedure = self.callee(name)?;
            let is_lemma = procedure.results.is_empty() && *function.result() == Type::Bool;
            let alike = procedure.parameter_vars().eq(function.parameters())
                && (is_lemma || procedure.results.iter().map(Var::ty).eq([function.result()]))
                && definition.requires.is_empty();
            ensure!(
                alike,
                "`{}` needs the parameters, result and preconditions of `{name}`",
                function.name()
            );
        }
        definition.body().map_or(Ok(()), |body| self.expr(body, false))
    }

    fn callee(&self, name: &str) -> Result<&'a Procedure> {
        self.parts.procedures.get(name).ok_or_else(|| Error::new(format!("there is no procedure `{name}`")))
    }

    fn clauses(&mut self, clauses: &[Clause]) -> Result<()> {
        clauses.iter().try_for_each(|clause| self.condition(&clause.condition))
    }

    fn condition(&mut self, condition: &Expr) -> Result<()> {
        self.expr(&condition.of_type(&Type::Bool)?, false)
    }

    fn measure(&mut self, measure: &[Expr]) -> Result<()> {
        measure.iter().try_for_each(|part| {
            ensure!(part.ty()?.is_integer(), "a measure must be an integer, not {}", part.ty()?);
            self.expr(part, false)
        })
    }

    fn expr(&mut self, expr: &Expr, old: bool) -> Result<()> {
        deeper(|| self.expr_here(expr, old)).map_err(|error| error.or_at(expr.span()))
    }

    fn expr_here(&mut self, expr: &Expr, mut old: bool) -> Result<()> {
        let (mut bound, mut outside): (&[Var], _) = (&[], 0);
        match expr.kind() {
            Kind::Invalid(error) => return Err(error.clone()),
            Kind::Var(var) => {
                ensure!(
                    !old || self.scope.get(var) != Some(&Role::Local),
                    "`{}` has no value on entry",
                    var.name()
                );
                self.read(var)?;
            }
            Kind::Call(function) => {
                let defined = self
                    .parts
                    .functions
                    .get(function.name())
                    .is_some_and(|known| known.function == *function);
                ensure!(defined, "the function `{}` is not in the program", function.name());
            }
            Kind::Old => {
                ensure!(self.procedure.is_some(), "entry values exist only in procedures");
                old = true;
            }
            Kind::Undefined => ensure!(self.in_function, "`undefined` can only be in a function's body"),
            Kind::Let(var) => (bound, outside) = (std::slice::from_ref(var), 1),
            Kind::Bounded { var, .. } => (bound, outside) = (std::slice::from_ref(var), 2),
            Kind::Quantifier { vars, .. } => bound = vars,
            Kind::Literal(_) | Kind::Apply(_) => {}
        }
        let (before, inside) = expr.operands().split_at(outside);
        before.iter().try_for_each(|operand| self.expr(operand, old))?;
        let depth = self.scope.len();
        bound.iter().try_for_each(|var| self.bind(var, Role::Bound))?;
        inside.iter().try_for_each(|operand| self.expr(operand, old))?;
        self.scope.truncate(depth);
        Ok(())
    }

    fn block(&mut self, block: &mut Block) -> Result<()> {
        let depth = self.scope.len();
        deeper(|| self.statements(block))?;
        self.scope.truncate(depth);
        Ok(())
    }

    fn statements(&mut self, block: &mut Block) -> Result<()> {
        for statement in block.0.iter().rev() {
            if let Action::Mark(label) = &statement.action {
                ensure!(
                    self.labels.insert(label.clone()),
                    "a labelled block lies inside one with the same label"
                );
            }
        }
        block
            .0
            .iter_mut()
            .try_for_each(|Stmt { action, span }| self.action(action).map_err(|error| error.or_at(*span)))
    }

    fn action(&mut self, action: &mut Action) -> Result<()> {
        match action {
            Action::Invalid(error) => return Err(error.clone()),
            Action::Declare(var, value) => {
                value.iter().try_for_each(|value| self.expr(value, false))?;
                if !self.is_global(var) {
                    self.bind(var, Role::Local)?;
                }
            }
            Action::Assign { var, value, partly } => {
                self.write(var, *partly)?;
                value.iter().try_for_each(|value| self.expr(value, false))?;
            }
            Action::Assume(clause) | Action::Assert(clause) => self.condition(&clause.condition)?,
            Action::Infer(premises, conclusion) => {
                premises.iter().chain([&conclusion.condition]).try_for_each(|each| self.condition(each))?
            }
            Action::If(condition, then, otherwise) => {
                self.condition(condition)?;
                self.block(then)?;
                self.block(otherwise)?;
            }
            Action::While(looping) => self.looping(looping)?,
            Action::Call(call) => self.call(call)?,
            Action::Block(block) => self.block(block)?,
            Action::Jump(Target::Label(label)) => {
                ensure!(self.labels.contains(label), "no enclosing block has this label")
            }
            Action::Jump(Target::Break | Target::Continue) => {
                ensure!(self.in_loop_body, "this is not in a loop's body")
            }
            Action::Mark(_) => drop(self.labels.pop()),
            Action::Jump(Target::Return) | Action::Stop => {}
        }
        Ok(())
    }

    fn looping(&mut self, looping: &mut Loop) -> Result<()> {
        self.clauses(&looping.invariants)?;
        looping.candidates.iter().try_for_each(|candidate| self.condition(candidate))?;
        self.measure(&looping.measure)?;
        looping.modifies.iter().flatten().try_for_each(|var| self.write(var, true))?;
        let (depth, outer) = (self.scope.len(), std::mem::replace(&mut self.in_loop_body, false));
        deeper(|| self.statements(&mut looping.setup))?;
        self.condition(&looping.guard)?;
        self.in_loop_body = true;
        self.block(&mut looping.body)?;
        self.in_loop_body = outer;
        self.scope.truncate(depth);
        Ok(())
    }

    fn call(&mut self, call: &mut Call) -> Result<()> {
        let callee = self.callee(&call.procedure)?;
        call.arguments = Expr::arguments(&callee.name, callee.parameter_vars(), &call.arguments)?;
        call.arguments.iter().try_for_each(|argument| self.expr(argument, false))?;
        let fits = call.results.iter().map(Var::ty).eq(callee.results.iter().map(Var::ty));
        ensure!(fits, "the results of `{}` are {:?}, not {:?}", callee.name, callee.results, call.results);
        call.results.iter().try_for_each(|var| match call.declares && !self.is_global(var) {
            true => self.bind(var, Role::Local),
            false => self.write(var, false),
        })
    }
}
