//! Calls of instances and functions.

use std::collections::HashSet;
use std::sync::Arc;

use certes_controller::{Expr, Op, Stmt, Type};
use certes_syntax::{Cursor, Span};

use super::arguments::{Argument, Enabling, Given};
use super::operand::{Form, Operand};
use super::platform::Limit;
use super::{Parsed, Parser};
use crate::lexer::{Spelt, Token};
use crate::names::{Instance, Meaning};
use crate::shape::Group;

impl Parser<'_> {
    /// A call in an expression, from after its name.
    pub(super) fn call(&mut self, name: Token<'_>) -> Parsed<Form> {
        let is_own = self.names.globals.get(&name.text.to_lowercase()).is_some_and(|entry| {
            use Meaning::{Faulty, Function, Routine, Unread};
            matches!(
                entry.meaning,
                Function(_) | Routine(_) | Faulty(_) | Unread(crate::names::Unread::Function, _)
            )
        });
        if (!is_own || self.unit.instance.is_standard)
            && let Some(builtin) = self.builtin(name)?
        {
            return Ok(builtin);
        }
        // Within a function, its name is that of its result.
        let meaning = if is_own && self.is_plain() { self.global(name)? } else { self.resolve(name)? };
        match meaning {
            Meaning::Function(function) => {
                let parameters =
                    Vec::from_iter(function.parameters().iter().map(|var| (var.name(), var.ty())));
                let arguments = self.arguments(name, &parameters)?;
                let call = self.built(name.span, Expr::call(&function, arguments))?;
                Ok(Form::Typed(call.at(name.span.to(self.last))))
            }
            Meaning::Routine(routine) => {
                let result = self.call_routine(name, &routine)?;
                result.ok_or_else(|| self.error(name.span, format!("`{}` has no result", name.text)))
            }
            _ => {
                Err(self
                    .error(name.span, format!("`{}` is not a function that can be called here", name.text)))
            }
        }
    }

    /// Adds the call to the prelude, and gives its result if it has one.
    pub(super) fn call_routine(&mut self, name: Token<'_>, routine: &Instance) -> Parsed<Option<Form>> {
        if !self.has_prelude() {
            return Err(
                self.unsupported_at(name.span, "outside a body, a call of the file's own functions is")
            );
        }
        let (given, enabling) = self.given_to(name, routine)?;
        let span = name.span.to(self.last);
        let mut has_effects = routine.uses.assigned.iter().any(|var| self.storage.lasting.contains(var));
        for each in &given {
            has_effects |= matches!(each.argument, Argument::Out { .. }) || self.changes(routine, each)?;
        }
        if has_effects && !self.is_lone_call(name) {
            let error =
                self.unsupported_at(span, "within an expression, a call that assigns other variables is");
            return Err(error.with_help(
                "PLCs differ in the order of evaluation, so give the call a statement of its own",
            ));
        }
        let known = self.unit.prelude.len();
        let [inputs, body, outputs] = self.run(routine, &given, span)?;
        self.unit.prelude.extend([inputs, body, outputs].concat());
        let result = routine.members.get(&name.text.to_lowercase());
        let result = result.map(|result| self.snapshot(&result.meaning, span)).transpose()?;
        self.enable_function(enabling, known, name)?;
        Ok(result.map(|result| match result {
            Meaning::Constant(value) => Form::Typed(value),
            whole => Form::Whole(whole),
        }))
    }

    /// What a place holds now, which a later call cannot change.
    fn snapshot(&mut self, meaning: &Meaning, span: Span) -> Parsed<Meaning> {
        let Meaning::Group(group) = meaning else {
            let value = self.load(meaning, span)?;
            return self.kept(value, span).map(Meaning::Constant);
        };
        self.spend(group.items.len())?;
        let items = group.items.iter().map(|item| self.snapshot(item, span)).collect::<Parsed<_>>()?;
        Ok(Meaning::Group(Arc::new(Group { keys: group.keys.clone(), items })))
    }

    /// Whether the call that was just read is all of its expression.
    fn is_lone_call(&self, name: Token<'_>) -> bool {
        self.unit.lone_call == Some(name.span.start())
            && (self.at(&[";", "THEN", "DO", "OF"]) || self.at_closing())
    }

    /// Runs the prelude from `known` on only if `EN` is true, and leaves to the assignment what happens if it is not.
    pub(super) fn enable_function(
        &mut self,
        enabling: Enabling,
        known: usize,
        name: Token<'_>,
    ) -> Parsed<()> {
        let span = name.span.to(self.last);
        let condition =
            enabling.condition.clone().filter(|condition| condition.as_literal() != Some(&true.into()));
        if (condition.is_some() || enabling.report.is_some())
            && !(self.is_lone_call(name) && self.next.is(";"))
        {
            return Err(self.unsupported_at(span, "EN and ENO within an expression are"));
        }
        if let Some(condition) = &condition {
            let call = self.unit.prelude.split_off(known);
            let guarded = self.built(span, Stmt::when(condition, call))?;
            self.unit.prelude.push(guarded);
        }
        self.unit.enabled = condition;
        self.unit.postlude = self.report(&enabling)?;
        Ok(())
    }

    /// Gives `ENO` its value. An error that would make it false is an obligation.
    fn report(&mut self, enabling: &Enabling) -> Parsed<Vec<Stmt>> {
        let Some((place, span)) = &enabling.report else { return Ok(Vec::new()) };
        let form = Form::Typed(enabling.condition.clone().unwrap_or(true.into()));
        self.assign(place, &Operand { form, span: *span }, *span)
    }

    /// The call of an instance, or of one in an array, from its `(`.
    pub(super) fn call_instance(
        &mut self,
        name: Token<'_>,
        callee: &Meaning,
        sample: &Instance,
    ) -> Parsed<Vec<Stmt>> {
        let (given, enabling) = self.given_to(name, sample)?;
        let span = name.span.to(self.last);
        let is_steady = |each: &Given| match &each.argument {
            Argument::In(preset) => each.key == "pt" && preset.integer().is_some_and(|time| time > 0),
            _ => false,
        };
        if sample.is_timer
            && (!given.iter().any(is_steady) || !self.storage.timed.insert(sample.name.clone()))
        {
            self.limit(Limit::Preset);
        }
        let mut call = self.in_each(callee, span, &mut |this, instance| {
            let Meaning::Instance(instance) = instance else { return Ok(Vec::new()) };
            let [inputs, mut body, outputs] = this.run(instance, &given, span)?;
            if let Some(condition) = &enabling.condition {
                this.limit(Limit::Disabled);
                body = vec![this.built(span, Stmt::when(condition, body))?];
            }
            if let Some([is_called, is_enabled]) = &instance.latest_call {
                let condition = enabling.condition.clone().unwrap_or(true.into());
                body.push(this.built(span, Stmt::assign(is_called, true))?);
                body.push(this.built(span, Stmt::assign(is_enabled, condition))?);
            }
            Ok([inputs, body, outputs].concat())
        })?;
        call.extend(self.report(&enabling)?);
        Ok(call)
    }

    /// What gives the inputs, the body, and what takes the outputs. A `VAR_IN_OUT` is copied in and out, which is the
    /// same as a reference unless the callee can reach the variable in another way too.
    fn run(&mut self, callee: &Instance, given: &[Given], span: Span) -> Parsed<[Vec<Stmt>; 3]> {
        self.refuse_aliases(callee, given)?;
        self.refuse_moving_outputs(callee, given)?;
        self.spend(callee.uses.mentioned.len() + callee.body.len())?;
        let uses = &mut self.unit.instance.uses;
        uses.mentioned.extend(callee.uses.mentioned.iter().cloned());
        uses.assigned.extend(callee.uses.assigned.iter().cloned());

        let mut inputs = callee.defaults.clone();
        let mut outputs = Vec::new();
        for each @ Given { key, argument, span } in given {
            let port = &callee.members[key].meaning;
            match argument {
                Argument::In(operand) => inputs.extend(self.assign(port, operand, *span)?),
                Argument::InOut(place) => {
                    inputs.extend(self.copy(port, place, *span)?);
                    if self.changes(callee, each)? {
                        outputs.splice(0..0, self.copy(place, port, *span)?);
                    }
                }
                Argument::Out { place, is_negated, .. } => {
                    outputs.extend(self.take_output(port, place, *is_negated, *span)?)
                }
            }
        }
        Ok([inputs, vec![self.sequence(span, callee.body.clone())?], outputs])
    }

    fn take_output(
        &mut self,
        port: &Meaning,
        place: &Meaning,
        is_negated: bool,
        span: Span,
    ) -> Parsed<Vec<Stmt>> {
        if self.type_of(port).is_none() {
            return self.copy(place, port, span);
        }
        // An obligation of the conversion is about the value that the body leaves.
        let known = self.unit.prelude.len();
        let mut value = Operand { form: Form::Typed(self.load(port, span)?), span };
        if is_negated {
            value = self.operation(Op::Not, &[value], span)?;
        }
        let assignment = self.assign(place, &value, span)?;
        Ok([self.unit.prelude.split_off(known), assignment].concat())
    }

    /// Whether an argument is a `VAR_IN_OUT` that the callee assigns.
    fn changes(&mut self, callee: &Instance, given: &Given) -> Parsed<bool> {
        if !matches!(given.argument, Argument::InOut(_)) {
            return Ok(false);
        }
        Ok(self
            .variables_of(&callee.members[&given.key].meaning)?
            .iter()
            .any(|var| callee.uses.assigned.contains(var)))
    }

    fn refuse_aliases(&mut self, callee: &Instance, given: &[Given]) -> Parsed<()> {
        let mut passed = HashSet::new();
        let mut changed = HashSet::new();
        for each in given {
            let Argument::InOut(place) = &each.argument else { continue };
            let is_changed = self.changes(callee, each)?;
            let variables = self.variables_of(place)?;
            let is_reached = |var| {
                let is_seen = is_changed && (callee.uses.mentioned.contains(var) || passed.contains(var));
                is_seen || callee.uses.assigned.contains(var) || changed.contains(var)
            };
            if variables.iter().any(is_reached) {
                let what = "a VAR_IN_OUT whose variable the callee may reach in another way too is";
                return Err(self.unsupported_at(each.span, what));
            }
            if is_changed {
                changed.extend(variables.iter().cloned());
            }
            passed.extend(variables);
        }
        Ok(())
    }

    /// PLCs differ in whether the index of an output's place is read before the call, or as that output is copied.
    fn refuse_moving_outputs(&mut self, callee: &Instance, given: &[Given]) -> Parsed<()> {
        for each in given {
            let Argument::Out { indices, .. } = &each.argument else { continue };
            let mut moves = !indices.is_disjoint(&callee.uses.assigned);
            for other in given.iter().filter(|other| !indices.is_empty() && other.span != each.span) {
                if let Argument::Out { place, .. } | Argument::InOut(place) = &other.argument {
                    moves |= self.variables_of(place)?.iter().any(|var| indices.contains(var));
                }
            }
            if moves {
                return Err(
                    self.unsupported_at(each.span, "an output whose index the same call may change is")
                );
            }
        }
        Ok(())
    }

    /// The arguments of a `.scan` file's timer or edge detector, from its name to the `;`.
    pub(super) fn block_arguments(&mut self, parameters: &[(&str, &Type)]) -> Parsed<Vec<Expr>> {
        let name = self.advance();
        let given = self.arguments(name, parameters)?;
        self.expect(";").map(|()| given)
    }
}
