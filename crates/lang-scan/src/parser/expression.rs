//! Expressions, with the precedence of IEC 61131-3 and `=>` below all.

use certes_controller::{Expr, Op, Type, Var};
use certes_syntax::{Cursor, Span};

use super::operand::{Form, Operand};
use super::{Parsed, Parser};
use crate::lexer::{Kind, Spelt, Token};
use crate::literal;
use crate::names::{Meaning, elementary, is_keyword};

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

impl<'a> Parser<'a> {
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
        LEVELS.iter().enumerate().find_map(find)
    }

    fn above(&mut self, loosest: usize) -> Parsed<Operand> {
        self.nested(|this| {
            let mut left = this.unary()?;
            while let Some((level, op)) = this.operator().filter(|(level, _)| *level >= loosest) {
                this.advance();
                let right = this.above(level + usize::from(op != Op::Implies))?;
                let span = left.span.to(right.span);
                left = this.operation(op, &[left, right], span)?;
            }
            if this.next.is("**") { Err(this.unsupported("`**` is")) } else { Ok(left) }
        })
    }

    fn unary(&mut self) -> Parsed<Operand> {
        let start = self.next.span;
        if !self.at(&["NOT", "-", "+"]) {
            return self.primary().map(|form| Operand { form, span: start.to(self.last) });
        }
        let (sign, operand) = (self.advance(), self.nested(Self::unary)?);
        match sign.text {
            "+" => Ok(operand),
            _ => {
                self.operation(if sign.is("-") { Op::Neg } else { Op::Not }, &[operand], start.to(self.last))
            }
        }
    }

    fn primary(&mut self) -> Parsed<Form> {
        let token = self.next;
        match token.kind {
            Kind::Number | Kind::Time => self.number(),
            _ if self.eat("(") => self.expression().and_then(|inner| self.expect(")").map(|()| inner.form)),
            Kind::Word if self.at(&["TRUE", "FALSE"]) => Ok(Form::Typed(self.advance().is("TRUE").into())),
            Kind::Word if self.second().is("#") => self.qualified(),
            Kind::Word if self.eat("PERIOD") => {
                let period =
                    self.names.period.ok_or_else(|| self.error(token.span, "no PERIOD is given above"))?;
                self.built(token.span, Expr::literal(i128::from(period), &Type::DINT)).map(Form::Typed)
            }
            Kind::Word if self.eat("PREV") => {
                self.expect("(")?;
                let name = self.name()?;
                let var = self.resolve(name).and_then(|meaning| self.variable(name, meaning))?;
                let previous = match self.names.is_in_atom {
                    true => Expr::from(&var.remembered()),
                    false => self.built(token.span, Expr::previous(&var))?,
                };
                let element = self.element(previous, token.span)?;
                self.expect(")").map(|()| Form::Typed(element))
            }
            Kind::Word if is_keyword(token.text) => Err(self.expected("an expression")),
            Kind::Word => self.named(),
            _ => Err(self.expected("an expression")),
        }
    }

    fn number(&mut self) -> Parsed<Form> {
        let Token { kind, text, span } = self.advance();
        if kind == Kind::Time {
            let time =
                literal::time(text).and_then(|time| Expr::literal(literal::whole(&time)?, &Type::DINT).ok());
            return time.map(Form::Typed).ok_or_else(|| {
                self.error(span, "a time is whole milliseconds, up to 24 days, such as T#1m30s")
            });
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

    /// `INT#5`, `REAL#-1` or `Mode#Off`.
    fn qualified(&mut self) -> Parsed<Form> {
        let name = self.advance();
        let ty = match elementary(name.text) {
            Some(ty) => ty,
            None if let Meaning::Type(ty) = self.resolve(name)? => ty,
            None => return Err(self.error(name.span, "expected a type before `#`")),
        };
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
        let members = self.names.members.get(&name.text.to_lowercase())?;
        self.outline.refer(name.span, members[0].1);
        Some(match &members[..] {
            [(only, _)] => Form::Typed(only.clone()),
            _ => Form::Member(members.iter().map(|(member, _)| member.clone()).collect()),
        })
    }

    fn named(&mut self) -> Parsed<Form> {
        let name = self.advance();
        if self.next.is("(") {
            return self.call(name);
        } else if self.names.get(name.text).is_none()
            && let Some(member) = self.member(name)
        {
            return Ok(member);
        }
        let whole = match self.resolve(name)? {
            Meaning::Constant(value) => value,
            Meaning::Step(step) if self.next.is(".") && self.second().is("T") => {
                return self.step_time(&step, name.span).map(Form::Typed);
            }
            meaning => Expr::from(&self.variable(name, meaning)?),
        };
        self.element(whole.at(name.span), name.span).map(Form::Typed)
    }

    /// A variable, or the part of an instance, a timer, an edge detector or a step that follows its name.
    pub(super) fn variable(&mut self, name: Token<'_>, meaning: Meaning) -> Parsed<Var> {
        let parts = match &meaning {
            Meaning::Var(var) => return Ok(var.clone()),
            Meaning::Instance(instance) => return self.member_of(instance, false),
            Meaning::Timer(timer, _) => vec![("Q", timer.output()), ("ET", timer.elapsed())],
            Meaning::Edge(edge, _) => vec![("Q", edge.output())],
            Meaning::Step(step) => vec![("X", step.active())],
            _ => return Err(self.error(name.span, format!("`{}` is not a variable", name.text))),
        };
        let part = self.eat(".").then(|| parts.iter().find(|(part, _)| self.eat(part))).flatten();
        part.map(|(_, var)| Var::clone(var)).ok_or_else(|| {
            let choices = Vec::from_iter(parts.iter().map(|(part, _)| format!("`{}.{part}`", name.text)));
            self.error(name.span, format!("write {}", choices.join(" or ")))
        })
    }

    /// `whole`, or its element if an index follows.
    pub(super) fn element(&mut self, whole: Expr, start: Span) -> Parsed<Expr> {
        if !self.eat("[") {
            return Ok(whole);
        }
        let outer = self.wanted.take();
        let index = self.expression().and_then(|index| self.index(&index))?;
        self.wanted = outer;
        self.expect("]")?;
        Ok(self.built(start, whole.index(index))?.at(start.to(self.last)))
    }

    fn call(&mut self, name: Token<'a>) -> Parsed<Form> {
        if !self.names.get(name.text).is_some_and(|entry| matches!(entry.meaning, Meaning::Function(_)))
            && let Some(builtin) = self.builtin(name)?
        {
            return Ok(builtin);
        }
        let Meaning::Function(function) = self.resolve(name)? else {
            return Err(
                self.error(name.span, format!("`{}` is not a function that can be called here", name.text))
            );
        };
        let parameters = Vec::from_iter(function.parameters().iter().map(|var| (var.name(), var.ty())));
        let arguments = self.arguments(name, &parameters)?;
        Ok(Form::Typed(self.built(name.span, Expr::call(&function, arguments))?.at(name.span.to(self.last))))
    }

    /// One for each parameter, given in order or as `name := value`.
    pub(super) fn arguments(&mut self, callee: Token<'_>, parameters: &[(&str, &Type)]) -> Parsed<Vec<Expr>> {
        let (mut given, mut count) = (vec![None; parameters.len()], 0);
        self.expect("(")?;
        while !self.next.is(")") && (count == 0 || self.eat(",")) {
            let (start, is_named) = (self.next, self.second().is(":="));
            let position =
                if is_named { parameters.iter().position(|(name, _)| start.is(name)) } else { Some(count) };
            let Some(position) =
                position.filter(|&position| given.get(position).is_some_and(Option::is_none))
            else {
                let names = Vec::from_iter(parameters.iter().map(|(name, _)| *name)).join(", ");
                return Err(self.error(start.span, format!("`{}` takes ({names}), each once", callee.text)));
            };
            (0..2 * usize::from(is_named)).for_each(|_| _ = self.advance());
            (given[position], count) = (Some(self.value(parameters[position].1)?), count + 1);
        }
        self.expect(")")?;
        let missing = |name: &str| {
            self.error(callee.span.to(self.last), format!("`{}` also needs `{name}`", callee.text))
        };
        given
            .into_iter()
            .zip(parameters)
            .map(|(value, (name, _))| value.ok_or_else(|| missing(name)))
            .collect()
    }
}
