//! Expressions.

use super::ast::{Binder, Bound, Definition, DefinitionForm, Expr, ExprKind, Form, Name, Parameter, Place};
use super::cursor::{Parse, Parser};
use super::lexer::Kind;
use super::operators::{Precedence, infix, is_postfix, prefix};
use certes_syntax::Cursor;

/// The operator whose right operand is being parsed.
type Pending = Option<(&'static str, Precedence)>;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parse<Expr> {
        self.operand_of(None)
    }

    fn finish(&self, start: Place, kind: ExprKind) -> Expr {
        Expr { kind, place: self.since(start) }
    }

    fn operand_of(&mut self, pending: Pending) -> Parse<Expr> {
        self.nested(|parser| parser.operations(pending))
    }

    fn operations(&mut self, pending: Pending) -> Parse<Expr> {
        let start = self.place();
        let mut left = self.prefixed(pending)?;
        let mut previous = "";
        while let Some(precedence) = infix(self.symbol()) {
            let symbol = self.symbol();
            if let Some((outer, around)) = pending.filter(|(_, around)| precedence.low <= around.high) {
                let is_prefix = infix(outer).is_none();
                if precedence.high < around.low
                    || (outer == symbol && precedence.associates)
                    || (is_prefix && precedence.high <= around.low)
                {
                    break;
                }
                let message = format!("`{outer}` and `{symbol}` need parentheses to say which applies first");
                return Err(self.error(self.place(), message));
            }
            let name = self.named(symbol);
            let right = self.operand_of(Some((symbol, precedence)))?;
            let form = match symbol {
                "/\\" => Some(Form::And),
                "\\/" => Some(Form::Or),
                "\\X" => Some(Form::Product),
                _ => None,
            };
            if let (ExprKind::Form(_, operands), true) =
                (&mut left.kind, form.is_some() && previous == symbol)
            {
                // Each factor of a product costs as much as a level.
                if symbol == "\\X" {
                    self.deepen()?
                } else {
                    self.may_chain(operands.len() - 1)?
                }
                operands.push(right);
                left.place = self.since(start);
                continue;
            }
            self.deepen()?;
            previous = symbol;
            left = self.finish(
                start,
                match form {
                    Some(form) => ExprKind::Form(form, vec![left, right]),
                    None => ExprKind::Apply(name, vec![left, right]),
                },
            );
        }
        Ok(left)
    }

    fn prefixed(&mut self, pending: Pending) -> Parse<Expr> {
        let (start, symbol) = (self.place(), self.symbol());
        if let Some((name, precedence)) = prefix(symbol) {
            let operator = self.named(name);
            // The minus in `a \div -b * c` must not draw `* c` into the divisor.
            let tighter = pending.filter(|(_, around)| name == "-." && around.low > precedence.high);
            let operand = self.operand_of(tighter.or(Some((name, precedence))))?;
            return Ok(self.finish(start, ExprKind::Apply(operator, vec![operand])));
        }
        if matches!(symbol, "/\\" | "\\/") {
            return self.bullets(symbol);
        }
        let mut expr = self.primary()?;
        loop {
            let kind = match self.symbol() {
                "[" | "." => ExprKind::Form(Form::Index, vec![expr, self.key()?]),
                symbol if is_postfix(symbol) => ExprKind::Apply(self.named(symbol), vec![expr]),
                _ => return Ok(expr),
            };
            self.deepen()?;
            expr = self.finish(start, kind);
        }
    }

    fn bullets(&mut self, bullet: &'static str) -> Parse<Expr> {
        let (start, column, outer) = (self.place(), self.token(0).column, self.fence);
        let mut items = Vec::new();
        while self.token(0).column == column && self.eat(bullet) {
            self.fence = Some(column);
            let item = self.expression();
            self.fence = outer;
            items.push(item?);
        }
        Ok(self.finish(start, ExprKind::Bullets(if bullet == "/\\" { Form::And } else { Form::Or }, items)))
    }

    /// `[a]`, `[a, b]` or `.field`.
    fn key(&mut self) -> Parse<Expr> {
        let start = self.place();
        if self.eat(".") {
            return self.field();
        }
        self.expect("[")?;
        let mut keys = self.separated(Self::expression)?;
        self.expect("]")?;
        Ok(if keys.len() == 1 {
            keys.remove(0)
        } else {
            self.finish(start, ExprKind::Form(Form::Tuple, keys))
        })
    }

    fn field(&mut self) -> Parse<Expr> {
        let name = match self.symbol() {
            keyword if keyword.starts_with(|first: char| first.is_ascii_uppercase()) => self.named(keyword),
            _ => self.name()?,
        };
        Ok(Expr { kind: ExprKind::Text(name.text), place: name.place })
    }

    fn primary(&mut self) -> Parse<Expr> {
        let (start, kind) = (self.place(), self.peek().clone());
        if matches!(kind, Kind::Word(_) | Kind::Step) {
            return self.reference();
        }
        if (infix(self.symbol()).is_some() || is_postfix(self.symbol())) && self.symbol_at(1) == "(" {
            let kind = ExprKind::Apply(self.named(self.symbol()), self.arguments()?);
            return Ok(self.finish(start, kind));
        }
        let before = self.at;
        self.advance();
        let kind = match kind {
            Kind::Number(number) => ExprKind::Number(number),
            Kind::Decimal => ExprKind::Opaque("a real number"),
            Kind::Text(text) => ExprKind::Text(text),
            Kind::Symbol("@") => ExprKind::Apply(Name { text: "@".into(), place: start }, Vec::new()),
            Kind::Symbol("(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                inner.kind
            }
            Kind::Symbol("{") => self.braces()?,
            Kind::Symbol("[") => self.brackets()?,
            Kind::Symbol("<<") => self.angles()?,
            Kind::Symbol("IF") => {
                let condition = self.expression()?;
                self.expect("THEN")?;
                let then = self.expression()?;
                self.expect("ELSE")?;
                ExprKind::Form(Form::If, vec![condition, then, self.expression()?])
            }
            Kind::Symbol("CASE") => self.arms()?,
            Kind::Symbol("LET") => {
                let mut units = Vec::new();
                while units.is_empty() || !self.eat("IN") {
                    self.local_unit(&mut units)?;
                }
                ExprKind::Let(units, Box::new(self.expression()?))
            }
            Kind::Symbol("\\A") => self.binder(Binder::Forall)?,
            Kind::Symbol("\\E") => self.binder(Binder::Exists)?,
            Kind::Symbol("\\AA" | "\\EE") => self.binder(Binder::Temporal)?,
            Kind::Symbol("CHOOSE") => self.binder(Binder::Choose)?,
            Kind::Symbol(fairness @ ("WF_" | "SF_")) => {
                let subscript = self.subscript()?;
                self.expect("(")?;
                let action = self.expression()?;
                self.expect(")")?;
                let form = if fairness == "WF_" { Form::WeakFairness } else { Form::StrongFairness };
                ExprKind::Form(form, vec![action, subscript])
            }
            _ => {
                self.at = before;
                return Err(self.expected("an expression"));
            }
        };
        Ok(self.finish(start, kind))
    }

    /// A name with its arguments and selectors, or a labelled expression.
    fn reference(&mut self) -> Parse<Expr> {
        let start = self.place();
        let name = if *self.peek() == Kind::Step { self.named("<step>") } else { self.name()? };
        let arguments = self.arguments()?;
        if self.eat("::") {
            let body = Box::new(self.expression()?);
            return Ok(self.finish(start, ExprKind::Label(name, body)));
        }
        let mut expr = self.finish(start, ExprKind::Apply(name, arguments));
        while self.eat("!") {
            let name = match self.peek().clone() {
                Kind::Number(position) => self.named(&position.to_string()),
                Kind::Symbol("(") => Name { text: "()".into(), place: self.place() },
                Kind::Symbol(symbol) => self.named(symbol),
                _ => self.name()?,
            };
            let arguments = self.arguments()?;
            self.deepen()?;
            expr = self.finish(start, ExprKind::Select(Box::new(expr), name, arguments));
        }
        Ok(expr)
    }

    fn arguments(&mut self) -> Parse<Vec<Expr>> {
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        let arguments = self.separated(Self::argument)?;
        self.expect(")")?;
        Ok(arguments)
    }

    /// An expression, or an operator that is passed to another.
    pub(super) fn argument(&mut self) -> Parse<Expr> {
        let (start, symbol) = (self.place(), self.symbol());
        if self.symbol() == "LAMBDA" {
            let name = self.named("LAMBDA");
            let parameters = self.separated(|parser| Ok(Parameter { name: parser.name()?, arity: 0 }))?;
            self.expect(":")?;
            let (body, form) = (self.expression()?, DefinitionForm::Operator);
            let lambda = Definition { name, parameters, body, form, is_local: true };
            return Ok(self.finish(start, ExprKind::Lambda(Box::new(lambda))));
        }
        let is_only_infix =
            infix(symbol).is_some() && self.symbol_at(1) != "(" && !matches!(symbol, "-" | "/\\" | "\\/");
        let is_operator = infix(symbol).is_some() || prefix(symbol).is_some() || is_postfix(symbol);
        if is_only_infix || (is_operator && matches!(self.symbol_at(1), "," | ")")) {
            let name = self.named(symbol);
            return Ok(self.finish(start, ExprKind::Apply(name, Vec::new())));
        }
        self.expression()
    }

    /// What follows `]_`, `>>_` or `WF_`.
    fn subscript(&mut self) -> Parse<Expr> {
        let start = self.place();
        if !self.is_word_at(0) {
            return self.nested(Self::primary);
        }
        let kind = ExprKind::Apply(self.name()?, self.subscript_arguments()?);
        let mut expr = self.finish(start, kind);
        while self.eat("!") {
            let (name, arguments) = (self.name()?, self.subscript_arguments()?);
            self.deepen()?;
            expr = self.finish(start, ExprKind::Select(Box::new(expr), name, arguments));
        }
        Ok(expr)
    }

    /// In `WF_I(a)!v(b)(A)`, the last parentheses hold the action and no arguments.
    fn subscript_arguments(&mut self) -> Parse<Vec<Expr>> {
        let (mut ahead, mut depth) = (1, usize::from(self.is("(")));
        while depth > 0 && *self.peek_at(ahead) != Kind::End {
            depth += usize::from(self.symbol_at(ahead) == "(");
            depth -= usize::from(self.symbol_at(ahead) == ")");
            ahead += 1;
        }
        if matches!(self.symbol_at(ahead), "!" | "(") { self.arguments() } else { Ok(Vec::new()) }
    }

    fn arms(&mut self) -> Parse<ExprKind> {
        let mut parts = Vec::new();
        loop {
            let is_other = !parts.is_empty() && self.eat("OTHER");
            if !is_other {
                parts.push(self.expression()?);
            }
            self.expect("->")?;
            parts.push(self.expression()?);
            if is_other || !self.eat("[]") {
                return Ok(ExprKind::Form(Form::Case, parts));
            }
        }
    }

    fn binder(&mut self, binder: Binder) -> Parse<ExprKind> {
        let start = self.place();
        let bounds = self.bounds()?;
        if binder == Binder::Choose && bounds.len() > 1 {
            return Err(self.error(self.since(start), "CHOOSE binds one name, or one tuple of names"));
        }
        self.expect(":")?;
        Ok(ExprKind::Binder(binder, bounds, Box::new(self.expression()?)))
    }

    pub(super) fn bounds(&mut self) -> Parse<Vec<Bound>> {
        let mut bounds = Vec::new();
        self.separated(|parser| {
            let is_tuple = parser.eat("<<");
            let names = parser.separated(Self::name)?;
            if is_tuple {
                parser.expect(">>")?;
            }
            let set = if parser.eat("\\in") { Some(parser.expression()?) } else { None };
            for names in names.chunks(if is_tuple { names.len() } else { 1 }) {
                parser.deepen()?;
                bounds.push(Bound { names: names.to_vec(), is_tuple, set: set.clone() });
            }
            Ok(())
        })?;
        Ok(bounds)
    }

    fn angles(&mut self) -> Parse<ExprKind> {
        let mut items = if self.symbol() == ">>" { Vec::new() } else { self.separated(Self::expression)? };
        if items.len() == 1 && self.eat(">>_") {
            items.push(self.subscript()?);
            return Ok(ExprKind::Form(Form::MustChange, items));
        }
        self.expect(">>")?;
        Ok(ExprKind::Form(Form::Tuple, items))
    }

    /// How many tokens ahead `\in` is, if names or a tuple of names lead up to it.
    fn names_before_in(&self) -> Option<usize> {
        let is_tuple = self.symbol() == "<<";
        let mut ahead = usize::from(is_tuple);
        while self.is_word_at(ahead) && self.symbol_at(ahead + 1) == "," {
            ahead += 2;
        }
        let after = ahead + 1 + usize::from(is_tuple);
        let is_closed = !is_tuple || self.symbol_at(ahead + 1) == ">>";
        (self.is_word_at(ahead) && is_closed && self.symbol_at(after) == "\\in").then_some(after)
    }

    fn braces(&mut self) -> Parse<ExprKind> {
        if self.eat("}") {
            return Ok(ExprKind::Form(Form::Set, Vec::new()));
        }
        let may_filter = self.names_before_in().is_some();
        let mut items = self.separated(Self::expression)?;
        let kind = if items.len() == 1 && self.eat(":") {
            let first = items.remove(0);
            match as_bound(&first).filter(|_| may_filter) {
                Some(bound) => ExprKind::Binder(Binder::Filter, vec![bound], Box::new(self.expression()?)),
                None => ExprKind::Binder(Binder::Map, self.bounds()?, Box::new(first)),
            }
        } else {
            ExprKind::Form(Form::Set, items)
        };
        self.expect("}")?;
        Ok(kind)
    }

    fn brackets(&mut self) -> Parse<ExprKind> {
        let kind = match self.symbol_at(1) {
            separator @ ("|->" | ":") => {
                let fields = self.separated(|parser| {
                    let name = parser.field()?;
                    parser.expect(separator)?;
                    Ok([name, parser.expression()?])
                })?;
                let form = if separator == ":" { Form::RecordSet } else { Form::Record };
                ExprKind::Form(form, fields.into_iter().flatten().collect())
            }
            _ if self.names_before_in().is_some() && self.has_maps_to() => {
                let bounds = self.bounds()?;
                self.expect("|->")?;
                ExprKind::Binder(Binder::Function, bounds, Box::new(self.expression()?))
            }
            _ => {
                let first = self.expression()?;
                if self.eat("]_") {
                    return Ok(ExprKind::Form(Form::MayStutter, vec![first, self.subscript()?]));
                } else if self.eat("->") {
                    ExprKind::Form(Form::FunctionSet, vec![first, self.expression()?])
                } else if self.eat("EXCEPT") {
                    ExprKind::Except(Box::new(first), self.separated(Self::update)?)
                } else {
                    return Err(self.expected("`->`, `EXCEPT` or `]_`"));
                }
            }
        };
        self.expect("]")?;
        Ok(kind)
    }

    /// Whether `|->` comes before the open bracket closes, which tells `[x \in S |-> e]` from `[x \in S]_v`.
    fn has_maps_to(&self) -> bool {
        let mut depth = 0;
        for ahead in 0.. {
            match self.token(ahead).kind {
                Kind::Symbol("|->") if depth == 0 => return true,
                Kind::Symbol("[") => depth += 1,
                Kind::Symbol("]" | "]_") if depth > 0 => depth -= 1,
                Kind::Symbol("]" | "]_") | Kind::End => break,
                _ => {}
            }
        }
        false
    }

    fn update(&mut self) -> Parse<(Vec<Expr>, Expr)> {
        self.expect("!")?;
        let mut path = vec![self.key()?];
        while matches!(self.symbol(), "[" | ".") {
            path.push(self.key()?);
        }
        self.expect("=")?;
        Ok((path, self.expression()?))
    }
}

/// `x \in S` or `<<x, y>> \in S`, read again as what a set filter binds.
fn as_bound(expr: &Expr) -> Option<Bound> {
    let name = |expr: &Expr| match &expr.kind {
        ExprKind::Apply(name, arguments) if arguments.is_empty() => Some(name.clone()),
        _ => None,
    };
    let ExprKind::Apply(operator, operands) = &expr.kind else { return None };
    let ([pattern, set], "\\in") = (&operands[..], &*operator.text) else { return None };
    let (names, is_tuple) = match &pattern.kind {
        ExprKind::Form(Form::Tuple, items) => (items.iter().map(name).collect::<Option<_>>()?, true),
        _ => (vec![name(pattern)?], false),
    };
    Some(Bound { names, is_tuple, set: Some(set.clone()) })
}
