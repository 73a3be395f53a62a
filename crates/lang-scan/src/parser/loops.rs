//! Loops and jumps. A loop of plain Structured Text is written out round by round, and a jump sets flags that the
//! statements after it heed.

use std::mem::take;

use certes_controller::{Expr, Kind, Op, Stmt, Type, Var};
use certes_syntax::{Cursor, Span};

use super::arithmetic::is_between;
use super::operand::{Form, Operand};
use super::platform::Choice;
use super::{Parsed, Parser};
use crate::lexer::{Spelt, Token};
use crate::literal;
use crate::names::{Entry, Meaning};

/// The rounds that are written out for a loop whose text suggests no more.
const USUAL_ROUNDS: usize = 32;
/// The most rounds that an array or a constant suggests.
const MOST_SUGGESTED: usize = 4_096;
/// A loop whose number of rounds is not known gets no more than fit these operations.
const MOST_OPERATIONS: usize = 200_000;

/// What it takes to start and end a round is about that of reading so much text.
const BYTES_FOR_A_ROUND: usize = 100;

/// The jumps and the open loops of a unit.
#[derive(Default)]
pub(super) struct Flow {
    /// How many jumps have been read.
    pub(super) jumps: usize,
    /// Declared at the first of those.
    flags: Option<Flags>,
    /// What lowers the flags when the unit is called.
    pub(super) resets: Vec<Stmt>,
    /// For each open loop, whether it goes on.
    running: Vec<Var>,
    counters: Vec<String>,
    /// The most rounds that the loop at hand suggests.
    suggested: usize,
}

#[derive(Clone)]
struct Flags {
    /// Whether the rest of the round, or of the body, is skipped.
    skipping: Var,
    returned: Var,
}

impl Flow {
    pub(super) fn is_counter(&self, name: &str) -> bool {
        self.counters.iter().any(|counter| counter.eq_ignore_ascii_case(name))
    }

    /// Notes the length of an array that is indexed, or a constant in a loop's condition.
    pub(super) fn note_bound(&mut self, bound: i128) {
        if let Some(bound) = usize::try_from(bound).ok().filter(|&bound| bound <= MOST_SUGGESTED) {
            self.suggested = self.suggested.max(bound + 1);
        }
    }

    /// How many rounds to write out, given the first. Any number is sound, since the loop is obliged to end by then.
    fn rounds(&self, round: &[Stmt]) -> usize {
        let operations: usize = round.iter().map(Stmt::operations).sum();
        self.suggested.max(USUAL_ROUNDS).min(MOST_OPERATIONS / operations.max(1)).max(1)
    }
}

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
    /// `EXIT`, `CONTINUE` or `RETURN`.
    pub(super) fn jump(&mut self) -> Parsed<Vec<Stmt>> {
        let keyword = self.advance();
        if keyword.is("RETURN") && self.unit.chart.is_some() {
            return Err(self.unsupported_at(keyword.span, "RETURN in an action is"));
        } else if !keyword.is("RETURN") && self.unit.flow.running.is_empty() {
            return Err(self.error(keyword.span, "this is in no loop"));
        } else if self.next.is("(") {
            return Err(self.unsupported("a jump with a condition is"));
        }
        self.semicolon()?;
        let Flags { skipping, returned } = self.flags(keyword.span)?;
        self.unit.flow.jumps += 1;
        let running = &self.unit.flow.running;
        let mut settings = vec![(&skipping, true)];
        if keyword.is("RETURN") {
            settings.push((&returned, true));
            settings.extend(running.iter().map(|running| (running, false)));
        } else if keyword.is("EXIT") {
            settings.extend(running.last().map(|running| (running, false)));
        }
        self.built(
            keyword.span,
            settings.into_iter().map(|(flag, value)| Stmt::assign(flag, value)).collect(),
        )
    }

    fn flags(&mut self, span: Span) -> Parsed<Flags> {
        if let Some(flags) = &self.unit.flow.flags {
            return Ok(flags.clone());
        }
        let flags =
            Flags { skipping: self.scratch(&Type::Bool, span)?, returned: self.scratch(&Type::Bool, span)? };
        let resets = [&flags.skipping, &flags.returned].map(|flag| Stmt::assign(flag, false));
        self.unit.flow.resets = self.built(span, resets.into_iter().collect())?;
        Ok(self.unit.flow.flags.insert(flags).clone())
    }

    pub(super) fn unless_skipped(&mut self, statements: Vec<Stmt>, span: Span) -> Parsed<Stmt> {
        let skipping = self.flags(span)?.skipping;
        self.built(span, Expr::from(&skipping).not().and_then(|goes_on| Stmt::when(goes_on, statements)))
    }

    /// `FOR`, `WHILE` or `REPEAT`.
    pub(super) fn repetition(&mut self) -> Parsed<Vec<Stmt>> {
        let keyword = self.advance();
        if !self.is_plain() {
            return self.fixed_loop().map(|statement| vec![statement]);
        }
        let running = self.scratch(&Type::Bool, keyword.span)?;
        self.unit.flow.running.push(running.clone());
        let outer = take(&mut self.unit.flow.suggested);
        let rounds =
            if keyword.is("FOR") { self.counted(&running)? } else { self.conditioned(keyword, &running)? };
        self.unit.flow.suggested = self.unit.flow.suggested.max(outer);
        self.unit.flow.running.pop();
        let start = self.built(keyword.span, Stmt::assign(&running, true))?;
        self.sequence(keyword.span, [vec![start], rounds].concat()).map(|whole| vec![whole])
    }

    /// A loop's statements, after which only a `RETURN` goes on skipping.
    fn round(&mut self, running: &Var, span: Span) -> Parsed<Stmt> {
        let jumps = self.unit.flow.jumps;
        let mut body = self.statements()?;
        if self.unit.flow.jumps > jumps {
            let Flags { skipping, returned } = self.flags(span)?;
            body.push(self.built(span, Stmt::assign(&skipping, &returned))?);
        }
        self.built(span, Stmt::when(running, body))
    }

    /// If the loop is running, runs the prelude and decides whether it goes on.
    fn test(&mut self, running: &Var, (mut prelude, goes_on): (Vec<Stmt>, Expr), span: Span) -> Parsed<Stmt> {
        prelude.push(self.built(span, Stmt::assign(running, goes_on))?);
        self.built(span, Stmt::when(running, prelude))
    }

    fn has_ended(&self, running: &Var, rounds: usize, span: Span) -> Parsed<Stmt> {
        let statement = format!("the loop ends within {rounds} rounds");
        self.built(
            span,
            Expr::from(running).not().and_then(|ended| Stmt::oblige(Kind::LoopBound, statement, ended, span)),
        )
    }

    /// `WHILE` or `REPEAT`, from after its keyword.
    fn conditioned(&mut self, keyword: Token<'_>, running: &Var) -> Parsed<Vec<Stmt>> {
        let span = keyword.span;
        let mut statements = Vec::new();
        let round = if keyword.is("WHILE") {
            let condition = self.loop_condition()?;
            let test = self.test(running, condition, span)?;
            statements.push(test.clone());
            self.expect("DO")?;
            [self.round(running, span)?, test]
        } else {
            let body = self.round(running, span)?;
            self.expect("UNTIL")?;
            let (prelude, is_done) = self.loop_condition()?;
            self.eat(";");
            let goes_on = self.built(span, is_done.not())?;
            [body, self.test(running, (prelude, goes_on), span)?]
        };
        self.close(&format!("END_{}", keyword.text.to_uppercase()))?;
        let rounds = self.unit.flow.rounds(&round);
        statements.extend(std::iter::repeat_n(round, rounds).flatten());
        statements.push(self.has_ended(running, rounds, span)?);
        Ok(statements)
    }

    fn loop_condition(&mut self) -> Parsed<(Vec<Stmt>, Expr)> {
        let start = self.next.span.start();
        let condition = self.condition()?;
        self.note_constants(start);
        Ok(condition)
    }

    /// Notes as bounds the constants between an offset and the next token.
    fn note_constants(&mut self, start: usize) {
        let end = self.last.end();
        for token in self.lexer.tokens(start).take_while(|token| token.span.end() <= end) {
            let constant = match self.entry(token.text).map(|entry| &entry.meaning) {
                Some(Meaning::Constant(value)) => value.as_literal().and_then(|value| value.as_int()),
                _ => literal::integer(token.text),
            };
            self.unit.flow.note_bound(constant.unwrap_or(0));
        }
    }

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
    fn counted(&mut self, running: &Var) -> Parsed<Vec<Stmt>> {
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
    fn fixed_loop(&mut self) -> Parsed<Stmt> {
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
