//! Assignments, `IF`, `CASE` and `FOR`.

use certes_controller::{Expr, Op, Stmt, Type, Var};
use certes_syntax::Cursor;

use super::{Parsed, Parser};
use crate::lexer::{Kind, Spelt, token};
use crate::names::{Entry, Meaning};

impl Parser<'_> {
    /// Up to a keyword that closes or divides a block, or up to the label of a `CASE`.
    pub(super) fn statements(&mut self) -> Parsed<Vec<Stmt>> {
        let mut statements = Vec::new();
        loop {
            while self.eat(";") {}
            let is_end = self.next.kind == Kind::End
                || self.next.text.to_uppercase().starts_with("END_")
                    && crate::names::is_keyword(self.next.text);
            if is_end || self.at(&["ELSE", "ELSIF"]) || self.at_label() {
                return Ok(statements);
            }
            statements.push(self.nested(Self::statement)?);
        }
    }

    /// Whether a `:` comes before anything that only a statement has.
    fn at_label(&self) -> bool {
        let mut ahead =
            std::iter::successors(Some(self.next), |last| Some(token(self.source.text(), last.span.end())));
        let decisive = ahead.find(|next| {
            next.kind == Kind::End || [":", ":=", ";", "IF", "CASE", "FOR"].iter().any(|text| next.is(text))
        });
        decisive.is_some_and(|next| next.is(":"))
    }

    pub(super) fn statement(&mut self) -> Parsed<Stmt> {
        let start = self.next.span;
        if self.at(&["WHILE", "REPEAT", "EXIT", "RETURN"]) {
            let error = self.unsupported(&format!("{} is", self.next.text.to_uppercase()));
            Err(error.with_help("every scan takes a fixed path: use FOR with constant bounds, and IF"))
        } else if self.eat("IF") {
            let mut arms = Vec::new();
            while arms.is_empty() || self.eat("ELSIF") {
                self.may_chain(arms.len())?;
                let condition = self.value(&Type::Bool)?;
                self.expect("THEN")?;
                arms.push((condition, self.statements()?));
            }
            let otherwise = self.otherwise("END_IF")?;
            self.built(start, Stmt::branch(arms, otherwise))
        } else if self.eat("CASE") {
            let (selector, mut arms) = (self.expression()?, Vec::new());
            let selector = self.repeatable(self.settled(&selector)?, selector.span)?;
            self.expect("OF")?;
            while !self.at(&["ELSE", "END_CASE"]) {
                self.may_chain(arms.len())?;
                arms.push((self.labels(&selector)?, self.statements()?));
            }
            let otherwise = self.otherwise("END_CASE")?;
            self.built(start, Stmt::branch(arms, otherwise))
        } else if self.eat("FOR") {
            self.repeat()
        } else if let Some(call) = self.block_call()? {
            Ok(call)
        } else {
            let (place, value) = self.assignment()?;
            self.built(start, Stmt::assign(place, value))
        }
    }

    fn otherwise(&mut self, end: &str) -> Parsed<Vec<Stmt>> {
        let otherwise = if self.eat("ELSE") { self.statements()? } else { Vec::new() };
        self.close(end).map(|()| otherwise)
    }

    pub(super) fn assignment(&mut self) -> Parsed<(Expr, Expr)> {
        if self.next.kind != Kind::Word || crate::names::is_keyword(self.next.text) {
            return Err(self.expected("a statement"));
        }
        let place = self.place()?;
        self.expect(":=")?;
        let value = self.value(place.ty())?;
        self.expect(";").map(|()| (place, value))
    }

    /// What is assigned.
    pub(super) fn place(&mut self) -> Parsed<Expr> {
        let name = self.name()?;
        let var = match self.resolve(name)? {
            Meaning::Instance(instance) => self.member_of(&instance, true)?,
            meaning => self.variable(name, meaning)?,
        };
        self.element(Expr::from(&var).at(name.span), name.span)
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

    fn repeat(&mut self) -> Parsed<Stmt> {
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
