//! A body of plain Structured Text that is a sequential function chart. In each call the transitions fire, and then the
//! actions that are on run in the order of their declarations.

use std::collections::HashMap;
use std::mem::take;

use certes_controller::{BuildError, Expr, Kind as Obligation, Op, Step, Stmt, Type};
use certes_syntax::{Cursor, Span};
use indexmap::IndexMap;

use super::platform::Limit;
use super::storage::Storage;
use super::units::UnitKind;
use super::{Parsed, Parser};
use crate::lexer::{Kind, Spelt, Token};
use crate::names::Meaning;

/// How a step turns an action on or off.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Qualifier {
    /// While a condition holds: `N`, `L` and `D`.
    While,
    Set,
    Reset,
    /// `P` and `P1`.
    Entering,
    /// `P0`.
    Leaving,
}

#[derive(Default)]
struct Parts<'a> {
    /// What evaluates the conditions of the transitions.
    conditions: Vec<Stmt>,
    /// For each step, whether a transition so far can leave it.
    left: HashMap<String, Expr>,
    /// For each action, by its name in lower case, the conditions of its uses.
    uses: IndexMap<String, (Token<'a>, Vec<(Qualifier, Expr)>)>,
    bodies: IndexMap<String, Vec<Stmt>>,
}

fn any<'e>(mut conditions: impl Iterator<Item = &'e Expr>) -> Result<Expr, BuildError> {
    conditions.try_fold(Expr::from(false), |any, condition| any.with(Op::Or, condition))
}

impl<'a> Parser<'a> {
    pub(super) fn at_sfc(&self) -> bool {
        let second = self.second();
        let is_named = second.kind == Kind::Word && !second.is("S") && !second.is("R")
            || self.lexer.after(second).is(":");
        self.is_plain() && self.at(&["INITIAL_STEP", "STEP", "TRANSITION", "ACTION"]) && is_named
    }

    pub(super) fn sfc(&mut self) -> Parsed<Vec<Stmt>> {
        let start = self.next.span;
        let closing = self.unit.kind.closing();
        let words = self.lexer.tokens(start.start()).take_while(|word| !word.is(closing));
        let steps = Vec::from_iter(words.filter(|word| word.is("STEP") || word.is("INITIAL_STEP")));
        if steps.is_empty() || self.unit.kind == UnitKind::Function {
            return Err(self.expected("a statement"));
        }
        self.limit(Limit::Chart);
        let name = self.storage.unique(&self.unit.qualified("chart"));
        let mut chart = self.build(start, |builder| builder.chart(&name, start))?;
        // A transition may name a step that stands below it.
        for keyword in steps {
            let name = self.lexer.after(keyword);
            if name.kind == Kind::Word && self.lexer.after(name).is(":") {
                let full_name = self.storage.unique(&self.unit.qualified(name.text));
                let step = self.build(name.span, |builder| {
                    builder.step(&mut chart, &full_name, keyword.is("INITIAL_STEP"))
                })?;
                self.declare(name, Meaning::Step(step), true)?;
            }
        }
        self.unit.chart = Some(chart);

        let mut parts = Parts::default();
        while !self.next.is(closing) {
            self.sfc_item(&mut parts)?;
        }
        let chart = self.unit.chart.take().ok_or_else(|| self.expected("a chart"))?;
        let mut statements = take(&mut parts.conditions);
        statements.push(self.build(start, |builder| builder.make_chart_callable(chart))?);
        statements.extend(self.actions(parts)?);
        Ok(statements)
    }

    fn sfc_item(&mut self, parts: &mut Parts<'a>) -> Parsed<()> {
        if self.eat("STEP") || self.eat("INITIAL_STEP") {
            let step = self.step()?;
            self.expect(":")?;
            while !self.next.is("END_STEP") {
                self.association(&step, parts)?;
            }
            self.close("END_STEP")
        } else if self.eat("TRANSITION") {
            self.transition(parts)
        } else if self.eat("ACTION") {
            let name = self.name()?;
            self.expect(":")?;
            self.start_of_body()?;
            if self.at_sfc() {
                return Err(self.unsupported("a chart within an action is"));
            }
            let body = self.statements()?;
            if parts.bodies.insert(name.text.to_lowercase(), body).is_some() {
                return Err(self.error(name.span, format!("`{}` is declared twice", name.text)));
            }
            self.close("END_ACTION")
        } else {
            Err(self.expected("STEP, INITIAL_STEP, TRANSITION or ACTION"))
        }
    }

    /// `action(N);`
    fn association(&mut self, step: &Step, parts: &mut Parts<'a>) -> Parsed<()> {
        let name = self.name()?;
        self.expect("(")?;
        let word = if self.next.is(")") { "N".to_owned() } else { self.advance().text.to_uppercase() };
        let mut condition = Expr::from(step.active());
        let qualifier = match &*word {
            "N" => Qualifier::While,
            "S" => Qualifier::Set,
            "R" => Qualifier::Reset,
            "P" | "P1" => Qualifier::Entering,
            "P0" => Qualifier::Leaving,
            "L" | "D" | "DS" => {
                self.expect(",")?;
                let duration = self.value(&Type::DINT)?;
                parts.conditions.append(&mut self.unit.prelude);
                let is_in_time =
                    self.time_in(step, name.span)?.with(if word == "L" { Op::Lt } else { Op::Ge }, duration);
                condition = self.built(
                    name.span,
                    is_in_time.and_then(|is_in_time| condition.with(Op::And, is_in_time)),
                )?;
                if word == "DS" { Qualifier::Set } else { Qualifier::While }
            }
            _ => return Err(self.unsupported_at(self.last, &format!("the qualifier {word} is"))),
        };
        if self.next.is(",") {
            return Err(self.unsupported("an action's indicator is"));
        }
        self.expect(")")?;
        parts
            .uses
            .entry(name.text.to_lowercase())
            .or_insert((name, Vec::new()))
            .1
            .push((qualifier, condition));
        self.semicolon()
    }

    fn transition(&mut self, parts: &mut Parts<'a>) -> Parsed<()> {
        let start = self.last;
        if !self.at(&["FROM", "("]) {
            self.name()?;
        }
        if self.next.is("(") {
            return Err(self.unsupported("a transition's PRIORITY is"));
        }
        let from = self.steps("FROM")?;
        let to = self.steps("TO")?;
        let span = start.to(self.last);
        if self.next.is(":") {
            return Err(self.unsupported("Instruction List is"));
        }
        self.expect(":=")?;
        let (mut prelude, condition) = self.condition()?;
        self.semicolon()?;
        self.close("END_TRANSITION")?;

        let can_fire = self.scratch(&Type::Bool, span)?;
        let evaluate = || {
            let is_enabled =
                from.iter().try_fold(Expr::from(true), |all, step| all.with(Op::And, step.active()))?;
            prelude.push(Stmt::assign(&can_fire, condition)?);
            Stmt::branch(vec![(is_enabled, prelude)], vec![Stmt::assign(&can_fire, false)?])
        };
        parts.conditions.push(self.built(span, evaluate())?);
        for step in &from {
            let mut is_left = Expr::from(&can_fire);
            if let Some(earlier) = parts.left.get(step.name()) {
                let statement = format!(
                    "no two transitions can leave `{}` at once, where PLCs choose differently",
                    step.name()
                );
                self.oblige(
                    Obligation::Portability,
                    &statement,
                    earlier.with(Op::And, &can_fire).and_then(|both| both.not()),
                    span,
                )?;
                is_left = self.built(span, earlier.with(Op::Or, &can_fire))?;
            }
            parts.left.insert(step.name().to_owned(), is_left);
        }
        parts.conditions.append(&mut self.unit.prelude);
        self.in_chart(span, |_, chart| chart.transition(&from, &to, &can_fire, span))
    }

    pub(super) fn time_in(&mut self, step: &Step, span: Span) -> Parsed<Expr> {
        if self.unit.chart.is_none() {
            return Err(self.unsupported_at(span, "a step's time outside its chart is"));
        }
        self.need_period(span)?;
        self.in_chart(span, |builder, chart| builder.time_in(chart, step)).map(|time| Expr::from(&time))
    }

    /// Decides which actions are on, assigns those that are variables, and then runs the others.
    fn actions(&mut self, Parts { uses, bodies, .. }: Parts<'a>) -> Parsed<Vec<Stmt>> {
        let mut statements = Vec::new();
        let mut are_on = HashMap::new();
        for (key, (name, uses)) in uses {
            let is_on = self.control(name, &uses)?;
            statements.append(&mut self.unit.prelude);
            if bodies.contains_key(&key) {
                are_on.insert(key, (is_on, name.span));
            } else {
                let variable = self.resolve(name)?;
                statements.extend(self.store(&variable, is_on, name.span)?);
            }
        }
        for (key, body) in bodies {
            if let Some((is_on, span)) = are_on.remove(&key) {
                statements.push(self.built(span, Stmt::when(is_on, body))?);
            }
        }
        Ok(statements)
    }

    /// Whether an action is on, as the standard's `ACTION_CONTROL` has it.
    fn control(&mut self, name: Token<'_>, uses: &[(Qualifier, Expr)]) -> Parsed<Expr> {
        let span = name.span;
        let is_used = |wanted| uses.iter().any(|(qualifier, _)| *qualifier == wanted);
        let with = |wanted| {
            any(uses.iter().filter(|(qualifier, _)| *qualifier == wanted).map(|(_, condition)| condition))
        };
        let is_allowed = self.built(span, with(Qualifier::Reset).and_then(|is_reset| is_reset.not()))?;
        let mut reasons = vec![self.built(span, with(Qualifier::While))?];
        for (qualifier, part) in
            [(Qualifier::Set, "stored"), (Qualifier::Entering, "entered"), (Qualifier::Leaving, "inside")]
        {
            if !is_used(qualifier) {
                continue;
            }
            let register = self.unit.qualified(&format!("{}.{part}", name.text));
            let register = self.allocate(&register, &Type::Bool.into(), Storage::Register, span)?;
            let before = self.load(&register, span)?;
            let now = self.built(span, with(qualifier))?;
            let reason = match qualifier {
                Qualifier::Entering => before.not().and_then(|was_off| was_off.with(Op::And, &now)),
                Qualifier::Leaving => now.not().and_then(|is_off| is_off.with(Op::And, before)),
                _ => before.with(Op::Or, &now).and_then(|is_set| is_set.with(Op::And, &is_allowed)),
            };
            let reason = self.built(span, reason)?;
            let reason = self.kept(reason, span)?;
            let remember =
                self.store(&register, if qualifier == Qualifier::Set { reason.clone() } else { now }, span)?;
            self.unit.prelude.extend(remember);
            reasons.push(reason);
        }
        let is_on =
            self.built(span, any(reasons.iter()).and_then(|is_wanted| is_wanted.with(Op::And, is_allowed)))?;
        self.kept(is_on, span)
    }
}
