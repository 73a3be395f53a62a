//! Calls of procedures and functions, judged by their contracts.

use std::ops::Range;

use super::{Check, Executor};
use crate::conditions::ledger::{Content, Scope, Support, Versions};
use crate::error::Result;
use crate::program::items::Passing;
use crate::program::stmt::Call;
use crate::program::{Item, address};
use crate::{Clause, Expr, Function, Kind, Origin, Place, Var};

impl Executor<'_> {
    /// The scope on entry to a callee.
    fn pass<'a>(
        &mut self,
        callee: &str,
        parameters: impl Iterator<Item = &'a Var>,
        arguments: &[Expr],
        from: &Scope,
    ) -> Result<Scope> {
        let mut now: Versions = from.now.clone();
        for (parameter, argument) in parameters.zip(arguments) {
            let version = match argument.as_var().and_then(|var| from.get(var, false)) {
                Some(version) => version.clone(),
                None => self.define(&format!("{callee}.{}", parameter.name()), argument, from)?,
            };
            now.insert_mut(parameter.id(), version);
        }
        Ok(Scope { entry: now.clone(), now, bound: Versions::default() })
    }

    fn meet(&mut self, preconditions: &[Clause], call: Option<&Expr>, scope: &Scope) -> Result<()> {
        preconditions.iter().try_for_each(|clause| {
            let check = Check {
                expr: call,
                clause: Some(clause),
                ..Check::new(Kind::Precondition, &clause.condition)
            };
            self.check(check, &clause.condition, scope)
        })
    }

    pub(super) fn function_call(&mut self, call: &Expr, function: &Function, scope: &Scope) -> Result<()> {
        let program = self.program;
        let at = self.program.parts().function_index(function);
        let recurses = self.recurses(Item::Function(at));
        if program.preconditions(at).is_empty() && !recurses {
            return Ok(());
        }
        let inner = self.pass(function.name(), function.parameters().iter(), call.operands(), scope)?;
        self.meet(program.preconditions(at), Some(call), &inner)?;
        if let Some(Item::Function(caller)) = self.running
            && recurses
        {
            let functions = &program.parts().functions;
            let own = self.scope();
            self.lowers(
                (&functions[caller].measure, &own),
                (&functions[at].measure, &inner),
                Some(call),
                None,
            )?;
            if functions[caller].measure.is_empty() {
                self.descend_into(Item::Function(at), &own, &inner)?;
            }
        }
        Ok(())
    }

    pub(super) fn call(&mut self, call: &Call) -> Result<()> {
        let program = self.program;
        let outer = self.scope();
        let span = self.span;
        let (at, callee) = program.parts().callee(call);

        // 1. The arguments are defined, and meet the preconditions.
        call.arguments.iter().try_for_each(|argument| self.defined(argument, &outer))?;
        let inner = self.pass(&callee.name, callee.parameter_vars(), &call.arguments, &outer)?;
        let first_goal = self.ledger.goals.len();
        self.meet(&callee.requires, None, &inner)?;
        let provisos = first_goal..self.ledger.goals.len();

        // 2. A recursive call lowers the measure, or one that is guessed.
        if let Some(Item::Procedure(caller)) = self.running
            && self.recurses(Item::Procedure(at))
        {
            let own = &program.parts().procedures[caller].measure;
            self.lowers((own, &outer.on_entry()), (&callee.measure, &inner), None, None)?;
            if own.is_empty() {
                self.descend_into(Item::Procedure(at), &outer.on_entry(), &inner)?;
            }
        }

        // 3. The callee acts, by its body or by its contract. The body of a lemma that may not end would give
        // facts that nothing holds to its ending.
        let summary = &program.analysis()[Item::Procedure(at)];
        let may_inline = !summary.recursive && (!callee.is_lemma || summary.plainly_returns());
        let after = match (&callee.body, &self.unrolling) {
            (Some(_), Some(_)) => self.follow_call(at, inner)?,
            (Some(_), None) if callee.inlined && may_inline => {
                self.count_copy()?;
                self.inline(at, inner)?
            }
            _ => self.apply_contract(call, inner, provisos)?,
        };

        // 4. What it wrote and its results reach the caller's variables.
        self.state.scope = outer;
        self.span = span;
        for (theirs, ours) in program
            .analysis()
            .shared_writes(program.parts(), call)
            .chain(callee.results.iter().zip(&call.results))
        {
            let version = match after.get(theirs, false) {
                Some(version) if *version.name == *ours.name() => version.clone(),
                // An inlined body has named it after its own variable.
                Some(_) => self.define(ours.name(), &theirs.expr(), &after)?,
                None => continue,
            };
            self.state.scope.now.insert_mut(ours.id(), version);
        }
        Ok(())
    }

    /// Runs a callee's body, and gives its scope on return.
    pub(super) fn inline(&mut self, callee: usize, scope: Scope) -> Result<Scope> {
        let program = self.program;
        let caller = self.running.replace(Item::Procedure(callee));
        self.state.scope = scope;
        // The caller's jumps must not land on the callee's labels, which may be the same ones.
        let waiting = std::mem::take(&mut self.jumps);
        self.body(&program.parts().procedures[callee])?;
        self.running = caller;
        self.jumps = waiting;
        Ok(self.scope())
    }

    /// Gives the callee's scope on its return. `provisos` are the goals of its preconditions.
    fn apply_contract(&mut self, call: &Call, mut scope: Scope, provisos: Range<usize>) -> Result<Scope> {
        let parts = self.program.parts();
        let analysis = self.program.analysis();
        let (at, callee) = parts.callee(call);
        let writes = &analysis[Item::Procedure(at)].writes;
        let ours: Vec<_> =
            analysis.shared_writes(parts, call).chain(callee.results.iter().zip(&call.results)).collect();
        for var in writes.iter().chain(&callee.results) {
            let name = match ours.iter().find(|(theirs, _)| *theirs == var) {
                Some((_, ours)) => ours.name().to_owned(),
                None => format!("{}.{}", callee.name, var.name()),
            };
            scope.now.insert_mut(var.id(), self.choose(&name, var.ty())?);
        }
        for (var, passing) in &callee.parameters {
            if *passing == Passing::FixedLength && writes.contains(var) {
                self.assume(
                    &var.length().equals(var.old().length()).into(),
                    &scope,
                    Origin::Contract,
                    Support::Given,
                )?;
            }
        }
        if let Some(&function) = analysis.computes.get(&at) {
            self.equate_with_function(function, &callee.results[0], &scope)?;
        }
        let first_promise = self.ledger.entries.len();
        for clause in &callee.ensures {
            let proved = callee.body.as_ref().map(|_| Support::Clause(address(clause)));
            self.assume(
                clause,
                &scope,
                Origin::Contract,
                proved.unwrap_or(Support::Trust(clause.label.clone())),
            )?;
        }
        // The callee promises nothing to a call that breaks a precondition.
        for entry in &mut self.ledger.entries[first_promise..] {
            if entry.origin == Origin::Contract {
                entry.provisos = provisos.clone();
            }
        }
        if !callee.ensures.is_empty() && !analysis[Item::Procedure(at)].plainly_returns() {
            let place = if callee.body.is_none() { Place::Assumption } else { Place::Return };
            self.probe_since(first_promise, place, self.span);
        }
        Ok(scope)
    }

    /// Says that a result is the value of the function that its procedure computes. The function is not
    /// unfolded, since that would use the contract on paths where no call is made.
    fn equate_with_function(&mut self, at: usize, result: &Var, scope: &Scope) -> Result<()> {
        let function = &self.program.parts().functions[at].function;
        let arguments = function
            .parameters()
            .iter()
            .map(|var| self.term(&var.expr(), scope))
            .collect::<Result<Vec<_>>>()?;
        let term = self.term(&result.expr(), scope)?.equals(&self.encoder.application(at, &arguments)?)?;
        let content = Content::Holds(result.equals(function.call(function.parameters())), scope.clone());
        self.restrict(&term, Origin::Contract, self.span, content, Support::Given)
    }
}
