use super::trials::Visit;
use super::{Halt, Machine, Step, Store, lowered, unknown};
use crate::conditions::Context;
use crate::program::items::Passing;
use crate::program::stmt::{Action, Block, Call, Target};
use crate::program::{Item, address};
use crate::{Clause, Kind, Loop, Procedure, Stmt, Value, Var, deeper};

/// The jump that a statement ends with, if any.
type Flow = Step<Option<Target>>;

impl Machine<'_> {
    pub(super) fn procedure(&mut self, at: usize) -> Step<()> {
        let procedure = &self.program.parts().procedures[at];
        let Some(body) = &procedure.body else { return self.contract_alone(at) };
        procedure.results.iter().try_for_each(|result| self.havoc(result))?;
        self.body(procedure, body)
    }

    /// Runs a procedure that computes a function. It assigns its result before using it.
    pub(super) fn pure_procedure(&mut self, procedure: &Procedure, body: &Block) -> Step<Value> {
        let outer = std::mem::replace(&mut self.pure, true);
        let ran = self.havoc(&procedure.results[0]).and_then(|()| self.body(procedure, body));
        self.pure = outer;
        ran.map(|()| self.frame.now[&procedure.results[0]].clone())
    }

    fn body(&mut self, procedure: &Procedure, body: &Block) -> Step<()> {
        let depth = self.frame.now.len();
        self.frame.unset.clone_from(&procedure.results);
        self.statements(body)?;
        (self.frame.context, self.frame.span) = (Context::of(procedure), procedure.span);
        procedure.ensures.iter().try_for_each(|clause| self.require(Kind::Postcondition, clause))?;
        self.close(depth);
        Ok(())
    }

    /// A procedure without a body may do anything that its contract allows.
    fn contract_alone(&mut self, at: usize) -> Step<()> {
        let procedure = &self.program.parts().procedures[at];
        if self.pure {
            return unknown(format!("`{}` has no body", procedure.name));
        }
        let writes = &self.program.analysis()[Item::Procedure(at)].writes;
        writes.iter().chain(&procedure.results).try_for_each(|var| self.havoc(var))?;
        let fixed = procedure.parameters.iter().filter(|(_, passing)| *passing == Passing::FixedLength);
        let lengths = fixed.map(|(var, _)| var.length().equals(var.old().length()));
        for condition in lengths.chain(procedure.ensures.iter().map(|clause| clause.condition.clone())) {
            match self.holds(&condition) {
                Ok(true) => {}
                Ok(false) | Err(Halt::Failed(_)) => return Err(Halt::Blocked),
                Err(halt) => return Err(halt),
            }
        }
        Ok(())
    }

    fn havoc(&mut self, var: &Var) -> Step<()> {
        match if self.pure { None } else { (self.choose)(var) } {
            // The placeholder is never read.
            _ if self.pure => self.frame.now.insert(var.clone(), Value::Bool(false)),
            Some(value) if value.has_type(var.ty()) => self.frame.now.insert(var.clone(), value),
            _ => return unknown(format!("no value was chosen for {var:?}")),
        };
        Ok(())
    }

    fn require(&mut self, kind: Kind, clause: &Clause) -> Step<()> {
        if !self.is_violated(clause)? {
            return Ok(());
        }
        let own = clause.condition.span();
        self.fail(
            kind,
            None,
            Some(clause),
            if kind == Kind::Assertion { self.frame.span.or(own) } else { own },
        )
    }

    /// Drops the local variables after the first `depth`.
    fn close(&mut self, depth: usize) {
        let later = self.frame.now.split_off(depth);
        self.frame
            .now
            .extend(later.into_iter().filter(|(var, _)| self.program.parts().globals.contains(var)));
    }

    fn block(&mut self, block: &Block) -> Flow {
        let depth = self.frame.now.len();
        let jump = self.statements(block)?;
        self.close(depth);
        Ok(jump)
    }

    fn statements(&mut self, block: &Block) -> Flow {
        let mut jump = None;
        for statement in &block.0 {
            match (&jump, &statement.action) {
                (None, _) => jump = deeper(|| self.statement(statement))?,
                (Some(Target::Label(wanted)), Action::Mark(label)) if wanted == label => jump = None,
                _ => {}
            }
        }
        Ok(jump)
    }

    fn statement(&mut self, statement: &Stmt) -> Flow {
        self.tick(1)?;
        (self.frame.context, self.frame.span) = (Context::of(statement), statement.span);
        match &statement.action {
            Action::Declare(var, Some(value)) | Action::Assign { var, value: Some(value), .. } => {
                let value = self.eval(value)?;
                self.frame.now.insert(var.clone(), value);
            }
            Action::Declare(var, None) | Action::Assign { var, value: None, .. } => self.havoc(var)?,
            Action::Assume(clause) => self.holds(&clause.condition)?.then_some(()).ok_or(Halt::Blocked)?,
            Action::Assert(clause) => self.require(Kind::Assertion, clause)?,
            Action::Infer(..) => {}
            Action::If(condition, then, otherwise) => {
                let chosen = if self.holds(condition)? { then } else { otherwise };
                return self.block(chosen);
            }
            Action::While(looping) => {
                let depth = self.frame.now.len();
                let jump = self.looping(statement, looping)?;
                self.close(depth);
                return Ok(jump);
            }
            Action::Call(call) => self.call(call)?,
            Action::Block(block) => return self.block(block),
            Action::Jump(target) => return Ok(Some(target.clone())),
            Action::Stop => return Err(Halt::Ended),
            Action::Invalid(error) => return unknown(error.to_string()),
            Action::Mark(_) => {}
        }
        if !self.frame.unset.is_empty() {
            let written = self.program.analysis().writes(self.program.parts(), statement);
            self.frame.unset.retain(|var| !written.contains(&var));
        }
        Ok(None)
    }

    fn looping(&mut self, statement: &Stmt, looping: &Loop) -> Flow {
        let context = Context::of(statement);
        self.frame.context = context.during(Kind::InvariantEntry);
        looping.invariants.iter().try_for_each(|clause| self.require(Kind::InvariantEntry, clause))?;
        let mut iteration = 0;
        loop {
            self.frame.context = context;
            self.visit(statement, iteration, false);
            let before = self.eval_all(&looping.measure)?;
            if let Some(jump) = self.statements(&looping.setup)? {
                return Ok(Some(jump));
            }
            (self.frame.context, self.frame.span) = (context, statement.span);
            if !self.holds(&looping.guard)? {
                if looping.setup.0.is_empty() {
                    self.visit(statement, iteration, true);
                }
                return Ok(None);
            }
            match self.block(&looping.body)? {
                None | Some(Target::Continue) => {}
                Some(Target::Break) => return Ok(None),
                jump => return Ok(jump),
            }
            (self.frame.context, self.frame.span) =
                (context.during(Kind::InvariantPreserved), statement.span);
            looping
                .invariants
                .iter()
                .try_for_each(|clause| self.require(Kind::InvariantPreserved, clause))?;
            if !lowered(&before, &self.eval_all(&looping.measure)?) {
                return self.fail(Kind::Termination, None, None, looping.measure[0].span());
            }
            iteration += 1;
        }
    }

    fn visit(&mut self, statement: &Stmt, iteration: usize, is_last: bool) {
        if let Some(observer) = &mut self.observer {
            observer(Visit { address: address(statement), iteration, is_last, frame: &self.frame });
        }
    }

    fn call(&mut self, call: &Call) -> Step<()> {
        let (parts, analysis) = (self.program.parts(), self.program.analysis());
        let (at, callee) = parts.callee(call);
        let arguments = self.eval_all(&call.arguments)?;
        let globals = analysis[Item::Procedure(at)].globals.iter();
        let mut values: Store =
            globals.filter_map(|var| Some((var.clone(), self.frame.now.get(var)?.clone()))).collect();
        values.extend(callee.parameter_vars().cloned().zip(arguments));
        let frame = self.enter(Item::Procedure(at), values, None)?;
        let ((), frame) = self.within(frame, |this| this.procedure(at))?;
        for (theirs, ours) in
            analysis.shared_writes(parts, call).chain(callee.results.iter().zip(&call.results))
        {
            self.frame.now.extend(frame.now.get(theirs).map(|value| (ours.clone(), value.clone())));
        }
        Ok(())
    }
}
