//! `FOR` loops.

use std::mem::take;

use certes_controller::{Expr, Kind, Op, Stmt, Type, Var};
use certes_syntax::{Cursor, Span};

use super::arithmetic::is_between;
use super::operand::{Form, Operand};
use super::platform::Choice;
use super::{Parsed, Parser};
use crate::lexer::Token;
use crate::names::{Entry, Meaning};

/// What it takes to start and end a round is about that of reading so much text.
const BYTES_FOR_A_ROUND: usize = 100;

/// The head of a `FOR` in plain Structured Text.
struct Count<'a> {
    name: Token<'a>,
    counter: Meaning,
    first: Expr,
    /// As it was when the loop began.
    last: Operand,
    /// What evaluates that again, and its value then.
    again: (Vec<Stmt>, Expr),
    step: i128,
    span: Span,
}

impl<'a> Parser<'a> {
    /// The head of a `FOR`, whose prelude is then the unit's.
    fn count(&mut self) -> Parsed<Count<'a>> {
        let name = self.next;
        let counter = self.place()?;
        let ty = self.type_of(&counter).filter(|ty| matches!(ty, Type::Int(_)) && self.last == name.span);
        let ty =
            ty.ok_or_else(|| self.unsupported_at(name.span, "a counter other than an integer variable is"))?;
        self.expect(":=")?;
        let first = self.expression_for(Some(ty.clone()))?;
        let first = self.stored(&first, &ty)?;
        let first = self.kept(first, name.span)?;
        self.expect("TO")?;

        let known = self.unit.prelude.len();
        let end = self.expression_for(Some(ty))?;
        self.note_constants(end.span.start());
        let value = self.index(&end)?;
        let again = (self.unit.prelude[known..].to_vec(), value.clone());
        let form = if end.typed().is_some() { Form::Typed(self.kept(value, end.span)?) } else { end.form };
        let step = if self.eat("BY") { self.integer::<i32>()?.into() } else { 1 };
        let span = name.span.to(self.last);
        if step == 0 {
            return Err(self.error(span, "a loop needs a step that is not zero"));
        }
        self.expect("DO")?;
        Ok(Count { name, counter, first, last: Operand { form, span: end.span }, again, step, span })
    }

    /// `FOR`. Its body is read again for each round, in which the counter is then a constant if its first value is.
    pub(super) fn counted(&mut self, running: &Var) -> Parsed<Vec<Stmt>> {
        let count = self.count()?;
        let Count { name, step, span, .. } = count;

        let mut statements = take(&mut self.unit.prelude);
        let first = count.first.as_literal().and_then(|first| first.as_int());
        let known = first.zip(count.last.integer()).map(|(first, last)| {
            let passed = if step > 0 { last.saturating_sub(first) } else { first.saturating_sub(last) };
            if passed < 0 {
                1
            } else {
                usize::try_from(passed / step.abs()).unwrap_or(usize::MAX).saturating_add(1)
            }
        });
        let body = self.next.span.start();
        let key = name.text.to_lowercase();
        let hidden = self.names.locals.get(&key).cloned();
        let declared = self.entry(name.text).map_or(name.span, |entry| entry.span);
        self.unit.flow.counters.push(key.clone());

        let mut rounds = known.unwrap_or(1);
        let mut done = 0;
        while done < rounds {
            let (value, test) = self.arrive(&count, done, running)?;
            let entry = Entry {
                name: name.text.to_owned(),
                meaning: Meaning::Constant(value.clone()),
                span: declared,
            };
            self.names.locals.insert(key.clone(), entry);
            self.go_to(body);
            // So that only what the body assigns is noted there.
            let noted = if let Meaning::Var(var) = &count.counter {
                self.unit.instance.uses.assigned.take(var)
            } else {
                None
            };
            let round = [test, self.round(running, span)?, self.leave(&count, &value, running)?];
            self.unit.instance.uses.assigned.extend(noted);
            if done == 0 {
                rounds = known.unwrap_or_else(|| self.unit.flow.rounds(&round));
                // Paid for at once, so that a loop that is too long is refused without being read.
                self.spend_on_text((self.next.span.end() - body + BYTES_FOR_A_ROUND).saturating_mul(rounds))?;
            }
            statements.extend(round);
            done += 1;
        }
        statements.push(self.arrive(&count, rounds, running)?.1);
        if known.is_none() {
            statements.push(self.has_ended(running, rounds, span)?);
        }

        self.unit.flow.counters.pop();
        match hidden {
            Some(hidden) => self.names.locals[&key] = hidden,
            None => _ = self.names.locals.shift_remove(&key),
        }
        self.close("END_FOR").map(|()| statements)
    }

    /// The counter's value after so many rounds, and what assigns it and decides whether there is another.
    fn arrive(&mut self, count: &Count<'_>, done: usize, running: &Var) -> Parsed<(Expr, Stmt)> {
        let Count { counter, first, last, step, span, .. } = count;
        let distance = Expr::literal(step.saturating_mul(done as i128), &Type::LINT);
        let value = self
            .built(*span, distance.and_then(|distance| first.with(Op::Add, distance.convert(first.ty())?)))?;
        let now = Operand { form: Form::Typed(value.clone()), span: *span };
        let goes_on = self.operation(if *step > 0 { Op::Le } else { Op::Ge }, &[now, last.clone()], *span)?;
        let goes_on = self.coerced(&goes_on, &Type::Bool)?;
        let mut prelude = take(&mut self.unit.prelude);
        let assignment = self.store(counter, value.clone(), *span)?;
        let is_kept = if done == 0 { false.into() } else { self.choice(Choice::FOR_KEEPS_LAST, *span)? };
        let is_assigned = is_kept.not().and_then(|steps_on| steps_on.with(Op::Or, &goes_on));
        prelude.push(
            self.built(*span, is_assigned.and_then(|is_assigned| Stmt::when(is_assigned, assignment)))?,
        );
        Ok((value, self.test(running, (prelude, goes_on), *span)?))
    }

    /// The obligations at the end of a round, without which PLCs differ in what comes next.
    fn leave(&mut self, count: &Count<'_>, value: &Expr, running: &Var) -> Parsed<Stmt> {
        let Count { counter, last, again: (prelude, last_now), step, span, .. } = count;
        if let Meaning::Var(var) = counter
            && self.unit.instance.uses.assigned.contains(var)
        {
            let is_same = Expr::from(var).with(Op::Eq, value);
            self.oblige(Kind::Portability, "the body leaves the loop's counter alone", is_same, *span)?;
        }
        if let Some(at_first) = last.typed() {
            self.unit.prelude.extend(prelude.iter().cloned());
            self.oblige(
                Kind::Portability,
                "the body leaves the loop's end alone",
                last_now.with(Op::Eq, at_first),
                *span,
            )?;
        }
        if let Type::Int(int) = value.ty() {
            let fits = is_between(value, int.lowest() - step, int.highest() - step);
            self.oblige(Kind::Portability, "the loop's counter does not wrap", fits, *span)?;
        }
        let obligations = take(&mut self.unit.prelude);
        self.built(*span, Stmt::when(running, obligations))
    }

    /// The `FOR` of a `.scan` file, whose bounds are constants and whose counter lives only in it.
    pub(super) fn fixed_loop(&mut self) -> Parsed<Stmt> {
        let name = self.name()?;
        self.expect(":=")?;
        let first: i32 = self.integer()?;
        self.expect("TO")?;
        let last: i32 = self.integer()?;
        let step: i32 = if self.eat("BY") { self.integer()? } else { 1 };
        let range = (i64::from(first), i64::from(last), i64::from(step));
        let ty = match self.names.get(name.text).map(|entry| &entry.meaning) {
            Some(Meaning::Var(var)) if matches!(var.ty(), Type::Int(_)) => var.ty().clone(),
            Some(_) => {
                return Err(self.error(
                    name.span,
                    format!("`{}` is declared as something that cannot count a loop", name.text),
                ));
            }
            None if range.0.abs().max(range.1.abs()) + range.2.abs() <= i16::MAX.into() => Type::INT,
            None => Type::DINT,
        };
        let (counter, head) = (self.built(name.span, Var::counter(name.text, ty))?, name.span.to(self.last));
        self.expect("DO")?;
        let entry =
            Entry { name: name.text.to_owned(), meaning: Meaning::Var(counter.clone()), span: name.span };
        let hidden = self.names.locals.insert(name.text.to_lowercase(), entry);
        let body = self.statements()?;
        match hidden {
            Some(hidden) => self.names.locals.insert(name.text.to_lowercase(), hidden),
            None => self.names.locals.swap_remove(&name.text.to_lowercase()),
        };
        self.close("END_FOR")?;
        Stmt::repeat(&counter, range, body).map_err(|error| self.error(head, error.to_string()))
    }
}
