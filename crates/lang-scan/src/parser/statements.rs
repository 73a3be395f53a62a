//! Assignments, calls, `IF` and `CASE`.

use std::mem::take;

use certes_controller::{Expr, Op, Stmt, Type};
use certes_syntax::{Cursor, Span};

use super::blocks::{EDGE_PARAMETERS, TIMER_PARAMETERS};
use super::operand::{Form, Operand};
use super::platform::Choice;
use super::{Parsed, Parser};
use crate::lexer::{Kind, Spelt};
use crate::names::{Meaning, Unread};

/// A condition with what must run before it, and the statements that it guards.
struct Arm {
    prelude: Vec<Stmt>,
    condition: Expr,
    body: Vec<Stmt>,
}

impl Parser<'_> {
    /// Up to a keyword that closes or divides a block, or up to the label of a `CASE`.
    pub(super) fn statements(&mut self) -> Parsed<Vec<Stmt>> {
        let mut statements = Vec::new();
        let jumps = self.unit.flow.jumps;
        loop {
            while self.eat(";") {}
            let is_divided = self.at(&["ELSE", "ELSIF"]) || self.is_plain() && self.next.is("UNTIL");
            if self.next.kind == Kind::End || self.at_closing() || is_divided || self.at_label() {
                return Ok(statements);
            }
            let start = self.next.span;
            let may_be_skipped = self.unit.flow.jumps > jumps;
            let statement = self.nested(Self::statement)?;
            if may_be_skipped {
                statements.push(self.unless_skipped(statement, start)?);
            } else {
                statements.extend(statement);
            }
        }
    }

    /// Whether a `:` comes before anything that only a statement has.
    fn at_label(&self) -> bool {
        let decisive = [":", ":=", ";", "IF", "CASE", "FOR", "WHILE", "REPEAT"];
        let mut ahead = self.lexer.tokens(self.next.span.start());
        ahead.find(|next| decisive.iter().any(|text| next.is(text))).is_some_and(|next| next.is(":"))
    }

    /// One statement of the text, with its prelude.
    pub(super) fn statement(&mut self) -> Parsed<Vec<Stmt>> {
        let start = self.next.span;
        let is_continue = self.is_plain() && self.next.is("CONTINUE") && self.entry("CONTINUE").is_none();
        if !self.is_plain() && self.at(&["WHILE", "REPEAT", "EXIT", "RETURN"]) {
            let error = self.unsupported(&format!("{} is", self.next.text.to_uppercase()));
            Err(error.with_help("every scan takes a fixed path: use FOR with constant bounds, and IF"))
        } else if self.eat("IF") {
            self.conditional(start)
        } else if self.eat("CASE") {
            self.case(start)
        } else if self.at(&["FOR", "WHILE", "REPEAT"]) {
            self.repetition()
        } else if is_continue || self.at(&["EXIT", "RETURN"]) {
            self.jump()
        } else {
            let own = self.assignment_or_call()?;
            self.unit.enabled = None;
            Ok([take(&mut self.unit.prelude), own, take(&mut self.unit.postlude)].concat())
        }
    }

    /// A condition, with its prelude.
    pub(super) fn condition(&mut self) -> Parsed<(Vec<Stmt>, Expr)> {
        let first = if self.next.is("NOT") { self.second() } else { self.next };
        self.unit.lone_call = Some(first.span.start());
        let condition = self.value(&Type::Bool)?;
        if self.unit.enabled.is_some() || !self.unit.postlude.is_empty() {
            return Err(self.unsupported_at(first.span, "EN and ENO in a condition are"));
        }
        Ok((take(&mut self.unit.prelude), condition))
    }

    fn conditional(&mut self, start: Span) -> Parsed<Vec<Stmt>> {
        let mut arms = Vec::new();
        while arms.is_empty() || self.eat("ELSIF") {
            self.may_chain(arms.len())?;
            let (prelude, condition) = self.condition()?;
            self.expect("THEN")?;
            arms.push(Arm { prelude, condition, body: self.statements()? });
        }
        let mut otherwise = self.otherwise("END_IF")?;
        // An arm with a prelude starts a branch of its own, within the `ELSE` of those before it.
        while !arms.is_empty() {
            let mut last = arms.split_off(arms.iter().rposition(|arm| !arm.prelude.is_empty()).unwrap_or(0));
            let prelude = take(&mut last[0].prelude);
            let last = last.into_iter().map(|arm| (arm.condition, arm.body)).collect();
            otherwise = [prelude, vec![self.built(start, Stmt::branch(last, otherwise))?]].concat();
        }
        Ok(otherwise)
    }

    fn case(&mut self, start: Span) -> Parsed<Vec<Stmt>> {
        self.unit.lone_call = Some(self.next.span.start());
        let operand = self.expression()?;
        let selector = self.settled(&operand)?;
        let selector = self.repeatable(selector, operand.span)?;
        let selector = self.kept(selector, operand.span)?;
        let mut statements = take(&mut self.unit.prelude);
        let mut arms = Vec::new();
        self.expect("OF")?;
        while !self.at(&["ELSE", "END_CASE"]) {
            self.may_chain(arms.len())?;
            arms.push((self.labels(&selector)?, self.statements()?));
        }
        let otherwise = self.otherwise("END_CASE")?;
        statements.push(self.built(start, Stmt::branch(arms, otherwise))?);
        Ok(statements)
    }

    fn otherwise(&mut self, end: &str) -> Parsed<Vec<Stmt>> {
        let mut otherwise = Vec::new();
        if self.eat("ELSE") {
            _ = self.is_plain() && self.eat(":");
            otherwise = self.statements()?;
        }
        self.close(end).map(|()| otherwise)
    }

    fn labels(&mut self, selector: &Expr) -> Parsed<Expr> {
        let start = self.next.span;
        let ranges = self.separated(|this| {
            let first = this.constant(selector.ty())?;
            Ok((first, if this.eat("..") { Some(this.constant(selector.ty())?) } else { None }))
        })?;
        self.expect(":")?;
        let compared = |op, value| selector.with(op, Expr::literal(value, selector.ty())?);
        let any = ranges.into_iter().try_fold(None::<Expr>, |any, (first, last)| {
            let matches = match last {
                Some(last) => compared(Op::Ge, first)?.with(Op::And, compared(Op::Le, last)?)?,
                None => compared(Op::Eq, first)?,
            };
            any.map_or(Ok(matches.clone()), |any| any.with(Op::Or, matches)).map(Some)
        });
        Ok(self.built(start, any)?.unwrap_or(false.into()))
    }

    fn assignment_or_call(&mut self) -> Parsed<Vec<Stmt>> {
        let name = self.next;
        let meaning = self.entry(name.text).map(|entry| entry.meaning.clone());
        let is_name = name.kind == Kind::Word && !self.is_keyword(name) || name.kind == Kind::Address;
        if !is_name || meaning.is_none() && self.lacking().is_some() {
            return Err(self.expected("a statement"));
        } else if self.is_plain() && meaning.is_none() && self.at(&["JMP", "GOTO", "REGION", "__TRY"]) {
            return Err(self.unsupported(&format!("{} is", name.text.to_uppercase())));
        }
        if self.second().is("(")
            && let Some(call) = self.call_by_name(meaning)?
        {
            return Ok(call);
        }
        let place = self.place()?;
        let span = name.span.to(self.last);
        let statements = match place.sample() {
            Meaning::Instance(sample) if self.next.is("(") => self.call_instance(name, &place, sample)?,
            _ if self.is_plain() && self.at(&["S", "R"]) && self.second().is("=") => {
                self.set_or_reset(&place, span)?
            }
            _ => self.assignment(&place, span)?,
        };
        self.semicolon().map(|()| statements)
    }

    /// The call that comes next, unless it is that of an instance.
    fn call_by_name(&mut self, meaning: Option<Meaning>) -> Parsed<Option<Vec<Stmt>>> {
        let name = self.next;
        self.unit.lone_call = Some(name.span.start());
        let call = match meaning {
            Some(Meaning::Timer(_, Some(callable))) => {
                self.resolve(name)?;
                callable.call(self.block_arguments(TIMER_PARAMETERS)?)
            }
            Some(Meaning::Edge(_, Some(callable))) => {
                self.resolve(name)?;
                callable.call(self.block_arguments(EDGE_PARAMETERS)?)
            }
            None | Some(Meaning::Routine(_) | Meaning::Unread(Unread::Function, _)) if self.is_plain() => {
                self.advance();
                match self.entry(name.text).is_some().then(|| self.resolve(name)).transpose()? {
                    Some(Meaning::Routine(routine)) => _ = self.call_routine(name, &routine)?,
                    _ => _ = self.call(name)?,
                }
                return self.semicolon().map(|()| Some(Vec::new()));
            }
            Some(Meaning::Block(_)) => {
                let error = self
                    .error(name.span, format!("`{}` is a function block, and no instance of one", name.text));
                return Err(error.with_help("declare a variable of that type, and call that"));
            }
            _ => return Ok(None),
        };
        self.built(name.span, call).map(|call| Some(vec![call]))
    }

    /// From `:=`.
    fn assignment(&mut self, place: &Meaning, span: Span) -> Parsed<Vec<Stmt>> {
        self.expect(":=")?;
        // A call could change an index of the place.
        self.unit.lone_call = Some(self.next.span.start()).filter(|_| !matches!(place, Meaning::Picked(..)));
        let operand = self.expression_for(self.type_of(place))?;
        if self.is_plain() && self.next.is(":=") {
            return Err(self.unsupported("an assignment within another is"));
        }
        let known = self.unit.prelude.len();
        let assignment = self.assign(place, &operand, span)?;
        let Some(enabled) = self.unit.enabled.take() else { return Ok(assignment) };

        let ty = self
            .type_of(place)
            .ok_or_else(|| self.unsupported_at(span, "EN with an array or a struct is"))?;
        let assignment = [self.unit.prelude.split_off(known), assignment].concat();
        let zero = self.built(span, Expr::literal(ty.default_value(), &ty))?;
        let cleared = self.store(place, zero, span)?;
        let keeps = self.choice(Choice::DISABLED_KEEPS, operand.span)?;
        let arms = vec![(enabled, assignment), (keeps, Vec::new())];
        self.built(span, Stmt::branch(arms, cleared)).map(|branch| vec![branch])
    }

    /// From the `S=` or `R=` of CODESYS.
    fn set_or_reset(&mut self, place: &Meaning, span: Span) -> Parsed<Vec<Stmt>> {
        let value = Operand { form: Form::Typed(self.advance().is("S").into()), span };
        self.advance();
        let condition = self.value(&Type::Bool)?;
        let assignment = self.assign(place, &value, span)?;
        self.built(span, Stmt::when(condition, assignment)).map(|guarded| vec![guarded])
    }
}
