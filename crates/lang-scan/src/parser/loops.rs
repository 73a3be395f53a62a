//! Loops and jumps. A loop of plain Structured Text is written out round by round, and a jump sets flags that the
//! statements after it heed.

use std::mem::take;

use certes_controller::{Expr, Kind, Stmt, Type, Var};
use certes_syntax::{Cursor, Span};

use super::{Parsed, Parser};
use crate::lexer::{Spelt, Token};
use crate::literal;
use crate::names::Meaning;

/// The rounds that are written out for a loop whose text suggests no more.
const USUAL_ROUNDS: usize = 32;
/// The most rounds that an array or a constant suggests.
const MOST_SUGGESTED: usize = 4_096;
/// A loop whose number of rounds is not known gets no more than fit these operations.
const MOST_OPERATIONS: usize = 200_000;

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
    pub(super) counters: Vec<String>,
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
    pub(super) fn rounds(&self, round: &[Stmt]) -> usize {
        let operations: usize = round.iter().map(Stmt::operations).sum();
        self.suggested.max(USUAL_ROUNDS).min(MOST_OPERATIONS / operations.max(1)).max(1)
    }
}

impl Parser<'_> {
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
    pub(super) fn round(&mut self, running: &Var, span: Span) -> Parsed<Stmt> {
        let jumps = self.unit.flow.jumps;
        let mut body = self.statements()?;
        if self.unit.flow.jumps > jumps {
            let Flags { skipping, returned } = self.flags(span)?;
            body.push(self.built(span, Stmt::assign(&skipping, &returned))?);
        }
        self.built(span, Stmt::when(running, body))
    }

    /// If the loop is running, runs the prelude and decides whether it goes on.
    pub(super) fn test(
        &mut self,
        running: &Var,
        (mut prelude, goes_on): (Vec<Stmt>, Expr),
        span: Span,
    ) -> Parsed<Stmt> {
        prelude.push(self.built(span, Stmt::assign(running, goes_on))?);
        self.built(span, Stmt::when(running, prelude))
    }

    pub(super) fn has_ended(&self, running: &Var, rounds: usize, span: Span) -> Parsed<Stmt> {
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
    pub(super) fn note_constants(&mut self, start: usize) {
        let end = self.last.end();
        for token in self.lexer.tokens(start).take_while(|token| token.span.end() <= end) {
            let constant = match self.entry(token.text).map(|entry| &entry.meaning) {
                Some(Meaning::Constant(value)) => value.as_literal().and_then(|value| value.as_int()),
                _ => literal::integer(token.text),
            };
            self.unit.flow.note_bound(constant.unwrap_or(0));
        }
    }
}
