//! Expressions, with the precedence of IEC 61131-3 and `=>` below all.

use certes_controller::{Expr, Op, Stmt, Type};
use certes_syntax::Cursor;

use super::operand::{Form, Operand};
use super::platform::{Choice, Limit};
use super::{Parsed, Parser};
use crate::dialect::{elementary, is_lacking_type};
use crate::lexer::{Kind, Spelt, Token};
use crate::literal;
use crate::names::Meaning;
use crate::shape::Shape;

/// Loosest first.
const LEVELS: [&[(&str, Op)]; 8] = [
    &[("=>", Op::Implies)],
    &[("OR", Op::Or), ("OR_ELSE", Op::OrElse)],
    &[("XOR", Op::Xor)],
    &[("AND", Op::And), ("&", Op::And), ("AND_THEN", Op::AndThen)],
    &[("=", Op::Eq), ("<>", Op::Ne)],
    &[("<", Op::Lt), ("<=", Op::Le), (">", Op::Gt), (">=", Op::Ge)],
    &[("+", Op::Add), ("-", Op::Sub)],
    &[("*", Op::Mul), ("/", Op::Div), ("MOD", Op::Rem)],
];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Operand> {
        self.above(0)
    }

    /// An expression that binds more tightly than a comparison.
    pub(super) fn summand(&mut self) -> Parsed<Operand> {
        self.above(LEVELS.len() - 2)
    }

    fn operator(&self) -> Option<(usize, Op)> {
        let find = |(level, operators): (usize, &&[(&str, Op)])| {
            Some((level, operators.iter().find(|(text, _)| self.next.is(text))?.1))
        };
        // Structured Text itself has no implication.
        LEVELS.iter().enumerate().skip(self.has_prelude().into()).find_map(find)
    }

    fn above(&mut self, loosest: usize) -> Parsed<Operand> {
        self.nested(|this| {
            let mut left = this.unary()?;
            while let Some((level, op)) = this.operator().filter(|(level, _)| *level >= loosest) {
                this.advance();
                let known = this.unit.prelude.len();
                let right = this.above(level + usize::from(op != Op::Implies))?;
                if matches!(op, Op::AndThen | Op::OrElse) && this.unit.prelude.len() > known {
                    this.skip_with_right_side(op, &left, known)?;
                }
                let span = left.span.to(right.span);
                left = this.operation(op, &[left, right], span)?;
            }
            Ok(left)
        })
    }

    /// Runs the prelude from `known` on only if the right side is evaluated.
    fn skip_with_right_side(&mut self, op: Op, left: &Operand, known: usize) -> Parsed<()> {
        let needed = self.unit.prelude.split_off(known);
        let value = self.coerced(left, &Type::Bool)?;
        let goes_on = if op == Op::AndThen { Ok(value) } else { value.not() };
        let guarded = self.built(left.span, goes_on.and_then(|goes_on| Stmt::when(goes_on, needed)))?;
        self.unit.prelude.push(guarded);
        Ok(())
    }

    fn unary(&mut self) -> Parsed<Operand> {
        let start = self.next.span;
        if !self.at(&["NOT", "-", "+"]) || self.at_operator_call() {
            let base = self.primary().map(|form| Operand { form, span: start.to(self.last) })?;
            return if self.next.is("**") { self.power_of(&base) } else { Ok(base) };
        }
        let sign = self.advance();
        let operand = self.nested(Self::unary)?;
        let span = start.to(self.last);
        if sign.is("-") && self.unit.last_power == Some(operand.span) {
            let error = self.unsupported_at(span, "a sign before `**` is");
            return Err(
                error.with_help("the standard's editions differ in which comes first, so add parentheses")
            );
        }
        match sign.text {
            "+" => Ok(operand),
            _ => self.operation(if sign.is("-") { Op::Neg } else { Op::Not }, &[operand], span),
        }
    }

    fn power_of(&mut self, base: &Operand) -> Parsed<Operand> {
        if !self.is_plain() {
            return Err(self.unsupported("`**` is"));
        }
        self.advance();
        let start = self.next.span;
        let exponent = self.nested(Self::primary).map(|form| Operand { form, span: start.to(self.last) })?;
        let span = base.span.to(self.last);
        self.unit.last_power = Some(span);
        let power = self.power(base, &exponent, span).map(|form| Operand { form, span })?;
        if self.next.is("**") { Err(self.unsupported("a row of `**` is")) } else { Ok(power) }
    }

    /// Whether an operator is called like a function, as in `OR(a, b, c)` or `NOT(IN := a)`.
    fn at_operator_call(&self) -> bool {
        let is_named = || self.lexer.tokens(self.next.span.end()).nth(2).is_some_and(|third| third.is(":="));
        self.is_plain()
            && (self.at(&["AND", "OR", "XOR", "MOD"]) || self.next.is("NOT") && is_named())
            && self.second().is("(")
    }

    fn primary(&mut self) -> Parsed<Form> {
        let token = self.next;
        // In plain Structured Text these are names like any other, but a requirement can use them.
        let is_special =
            |this: &Self, word| token.is(word) && !this.has_prelude() && this.entry(word).is_none();
        match token.kind {
            Kind::Number | Kind::Time => self.number(),
            _ if self.eat("(") => self.expression().and_then(|inner| self.expect(")").map(|()| inner.form)),
            Kind::Word if self.at(&["TRUE", "FALSE"]) => Ok(Form::Typed(self.advance().is("TRUE").into())),
            Kind::Word if self.second().is("#") => self.qualified(),
            Kind::Word if is_special(self, "PERIOD") => {
                self.advance();
                let period =
                    self.names.period.ok_or_else(|| self.error(token.span, "no PERIOD is given above"))?;
                self.built(token.span, Expr::literal(i128::from(period), &Type::DINT)).map(Form::Typed)
            }
            Kind::Word if is_special(self, "PREV") => self.previous().map(Form::Typed),
            Kind::Word if self.is_keyword(token) && !self.at_operator_call() => {
                Err(self.expected("an expression"))
            }
            Kind::Word | Kind::Address => self.named(),
            _ if self.is_plain() && token.is("[") => Err(self.unsupported("an array's literal in a body is")),
            _ => Err(self.expected("an expression")),
        }
    }

    fn previous(&mut self) -> Parsed<Expr> {
        let start = self.advance().span;
        self.expect("(")?;
        let name = self.name()?;
        let meaning = self.path(name, false)?;
        if let Meaning::Constant(_) = meaning {
            return Err(self.error(name.span, format!("`{}` is not a variable", name.text)));
        }
        let value = match self.names.is_in_atom {
            true => self.load_with(&meaning, start, &|var| Ok(Expr::from(&var.remembered())))?,
            false => self.load_with(&meaning, start, &Expr::previous)?,
        };
        self.expect(")").map(|()| value)
    }

    fn number(&mut self) -> Parsed<Form> {
        let Token { kind, text, span } = self.advance();
        if kind == Kind::Time {
            self.limit(Limit::Time);
            let time =
                literal::time(text).and_then(|time| Expr::literal(literal::whole(&time)?, &Type::DINT).ok());
            return time.map(Form::Typed).ok_or_else(|| {
                if self.is_plain() && literal::time(text).is_some() {
                    return self.unsupported_at(span, "a time past 24 days, or finer than a millisecond, is");
                }
                self.error(span, "a time is whole milliseconds, up to 24 days, such as T#1m30s")
            });
        }
        if literal::integer(text).is_none() {
            self.note_type("LREAL");
        }
        let real = || {
            literal::real(text)
                .filter(|_| text.contains(['.', 'e', 'E']))
                .map(|real| Form::Typed(real.into()))
        };
        literal::integer(text)
            .map(Form::Integer)
            .or_else(real)
            .ok_or_else(|| self.error(span, "this is not a number that can be held"))
    }

    /// `INT#5`, `REAL#-1`, `Mode#Off` or `Mode.Off`.
    fn qualified(&mut self) -> Parsed<Form> {
        let name = self.advance();
        if let Some(entry) = self.names.globals.get(&name.text.to_lowercase()) {
            self.refer(name.span, entry.span);
        }
        let ty = match elementary(name.text) {
            Some(ty) => ty,
            None if self.is_plain()
                && (is_lacking_type(name.text) || ["D", "LT"].iter().any(|short| name.is(short))) =>
            {
                return Err(self.unsupported_at(name.span, "dates, long times and strings are"));
            }
            None if let Meaning::Type(Shape::Simple(simple)) = self.global(name)? => simple.ty,
            None => return Err(self.error(name.span, "expected a type before `#`")),
        };
        self.note_type(name.text);
        self.advance();
        let operand = match (&ty, self.next) {
            (Type::Enum(_), member) if let Some(form) = self.member(member) => {
                Operand { form, span: self.advance().span }
            }
            (Type::Enum(_), _) => return Err(self.expected(&format!("a member of {ty}"))),
            _ => self.nested(Self::unary)?,
        };
        self.coerced(&operand, &ty).map(Form::Typed)
    }

    fn member(&mut self, name: Token<'_>) -> Option<Form> {
        let members = self.names.members.get(&name.text.to_lowercase())?.clone();
        self.refer(name.span, members[0].1);
        Some(match &members[..] {
            [(only, _)] => Form::Typed(only.clone()),
            _ => Form::Member(members.iter().map(|(member, _)| member.clone()).collect()),
        })
    }

    fn named(&mut self) -> Parsed<Form> {
        let name = self.next;
        let meaning = self.entry(name.text).map(|entry| &entry.meaning);
        let is_type = self.is_plain() && matches!(meaning, Some(Meaning::Type(_) | Meaning::Block(_)));
        let may_be_member = meaning.is_none() || is_type;
        if is_type && self.second().is(".") {
            return self.qualified();
        }
        self.advance();
        if self.next.is("(") {
            return self.call(name);
        } else if self.unit.instance.is_standard
            && let Some(choice) = Choice::named(name.text)
        {
            return self.choice(choice, name.span).map(Form::Typed);
        } else if may_be_member && let Some(member) = self.member(name) {
            return Ok(member);
        }
        let meaning = self.path(name, false)?;
        let span = name.span.to(self.last);
        match meaning.sample() {
            Meaning::Step(step) => {
                self.expect(".")?;
                self.expect("T")?;
                if self.is_plain() { self.time_in(step, span) } else { self.step_time(step, span) }
                    .map(Form::Typed)
            }
            Meaning::Group(_) => Ok(Form::Whole(meaning)),
            Meaning::Instance(_) if self.is_plain() => {
                Err(self.unsupported_at(span, "an instance as a value is"))
            }
            _ => self.load(&meaning, span).map(Form::Typed),
        }
    }
}
