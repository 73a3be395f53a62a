//! A small part of C: one function over `int`s, which are unbounded here, with `assume`, `assert` and `unknown()`.

use std::collections::HashMap;

use certes_syntax::{Diagnostic, Nesting, Source, Span, lex};
use certes_vcgen::{BigInt, Expr, Loop, Op, Procedure, Stmt, Type, Var};

type Parsed<T> = Result<T, Diagnostic>;

/// The binary operators, loosest first.
const LEVELS: [&[(&str, Op)]; 6] = [
    &[("||", Op::Or)],
    &[("&&", Op::And)],
    &[("==", Op::Eq), ("!=", Op::Ne)],
    &[("<", Op::Lt), ("<=", Op::Le), (">", Op::Gt), (">=", Op::Ge)],
    &[("+", Op::Add), ("-", Op::Sub)],
    &[("*", Op::Mul), ("/", Op::Div), ("%", Op::Rem)],
];
const PAIRS: [&str; 11] = ["||", "&&", "==", "!=", "<=", ">=", "+=", "-=", "*=", "++", "--"];

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn tokens(text: &str) -> Vec<Span> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (length, is_token) = match first {
            _ if first.is_whitespace() => (first.len_utf8(), false),
            '/' if rest.starts_with("//") => (lex::run(rest, |each| each != '\n'), false),
            '/' if let Some(end) = rest.strip_prefix("/*").and_then(|inside| inside.find("*/")) => {
                (end + 4, false)
            }
            _ if is_word(first) => (lex::run(rest, is_word), true),
            _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (2, true),
            _ => (first.len_utf8(), true),
        };
        tokens.extend(is_token.then(|| Span::new(at, at + length)));
        at += length;
    }
    tokens
}

/// C has no truth values, and `vcgen` does not mix them with numbers.
fn truth(value: Expr) -> Expr {
    if value.ty() == Ok(&Type::Int) { value.differs(0) } else { value }
}

fn number(value: Expr) -> Expr {
    if value.ty() == Ok(&Type::Bool) { value.ite(1, 0) } else { value }
}

pub(crate) struct Parser<'a> {
    source: &'a Source,
    /// Those that are left, last first.
    tokens: Vec<Span>,
    names: HashMap<&'a str, Var>,
    nesting: Nesting,
    /// What gives each `unknown()` of the present expression its value.
    choices: Vec<Stmt>,
}

impl<'a> Parser<'a> {
    pub(crate) fn main(source: &'a Source) -> Parsed<Procedure> {
        let tokens = tokens(source.text()).into_iter().rev().collect();
        let mut parser =
            Self { source, tokens, names: HashMap::new(), nesting: Nesting::default(), choices: Vec::new() };
        ["int", "main", "(", ")"].into_iter().try_for_each(|word| parser.expect(word))?;
        let body = parser.statement()?;
        if parser.tokens.is_empty() {
            Ok(Procedure::new("main").body(body))
        } else {
            Err(parser.unexpected("the end"))
        }
    }

    fn span(&self) -> Span {
        self.tokens.last().copied().unwrap_or(Span::new(self.source.text().len(), self.source.text().len()))
    }

    fn peek(&self) -> &'a str {
        self.source.slice(self.span())
    }

    fn eat(&mut self, word: &str) -> bool {
        self.peek() == word && self.tokens.pop().is_some()
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        Diagnostic::expected(wanted, self.tokens.last().map(|_| self.peek())).at(self.source, self.span())
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nesting.enter().map_err(|error| error.at(self.source, self.span()))?;
        let result = certes_syntax::with_stack(|| read(self));
        self.nesting.leave();
        result
    }

    fn variable(&mut self) -> Parsed<Var> {
        let var =
            self.names.get(self.peek()).cloned().ok_or_else(|| self.unexpected("a declared variable"))?;
        self.tokens.pop();
        Ok(var)
    }

    /// A statement, after those that make its choices.
    fn statement(&mut self) -> Parsed<Vec<Stmt>> {
        let span = self.span();
        let outer = std::mem::take(&mut self.choices);
        let own = self.nested(Self::bare_statement)?;
        let choices = std::mem::replace(&mut self.choices, outer);
        Ok(choices.into_iter().chain(own).map(|statement| statement.at(span)).collect())
    }

    fn bare_statement(&mut self) -> Parsed<Vec<Stmt>> {
        if self.eat("{") {
            let outer = self.names.clone();
            let mut statements = Vec::new();
            while !self.eat("}") {
                statements.extend(self.statement()?);
            }
            self.names = outer;
            return Ok(vec![Stmt::block(statements)]);
        }
        if self.eat("if") {
            let condition = self.condition()?;
            let then = self.statement()?;
            let otherwise = if self.eat("else") { self.statement()? } else { Vec::new() };
            return Ok(vec![Stmt::if_else(condition, then, otherwise)]);
        }
        if self.eat("while") {
            let looping = Loop::new(self.condition()?).before_guard(std::mem::take(&mut self.choices));
            return Ok(vec![looping.body(self.statement()?)]);
        }
        let statements = match () {
            () if self.eat("int") => self.declarations()?,
            () if self.eat("assume") => vec![Stmt::assume(self.condition()?)],
            () if self.eat("assert") => vec![Stmt::assert(self.condition()?)],
            () if self.eat("break") => vec![Stmt::break_loop()],
            () => vec![self.assignment()?],
        };
        self.expect(";").map(|()| statements)
    }

    fn declarations(&mut self) -> Parsed<Vec<Stmt>> {
        let mut statements = Vec::new();
        while statements.is_empty() || self.eat(",") {
            let name = self.peek();
            if !name.starts_with(|first: char| is_word(first) && !first.is_ascii_digit()) {
                return Err(self.unexpected("a name"));
            }
            self.tokens.pop();
            let var = Var::new(name, Type::Int);
            statements.push(if self.eat("=") {
                Stmt::declare(&var, number(self.binary(0)?))
            } else {
                Stmt::declare_any(&var)
            });
            self.names.insert(name, var);
        }
        Ok(statements)
    }

    fn assignment(&mut self) -> Parsed<Stmt> {
        if self.eat("(") {
            let inner = self.nested(Self::assignment)?;
            return self.expect(")").map(|()| inner);
        }
        let var = self.variable()?;
        let value = match () {
            () if self.eat("++") => &var + 1,
            () if self.eat("--") => &var - 1,
            () if self.eat("+=") => &var + number(self.binary(0)?),
            () if self.eat("-=") => &var - number(self.binary(0)?),
            () if self.eat("*=") => &var * number(self.binary(0)?),
            () => self.expect("=").and_then(|()| self.binary(0).map(number))?,
        };
        Ok(Stmt::assign(&var, value))
    }

    fn condition(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let condition = truth(self.binary(0)?);
        self.expect(")").map(|()| condition)
    }

    fn binary(&mut self, level: usize) -> Parsed<Expr> {
        let Some(operators) = LEVELS.get(level) else { return self.nested(Self::operand) };
        let convert = if level < 2 { truth } else { number };
        let mut left = self.binary(level + 1)?;
        while let Some((_, op)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            left = Expr::apply(op.clone(), [convert(left), convert(self.binary(level + 1)?)]);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expr> {
        if self.eat("-") {
            return Ok(-number(self.nested(Self::operand)?));
        }
        if self.eat("!") {
            return Ok(!truth(self.nested(Self::operand)?));
        }
        if self.eat("(") {
            let inner = self.binary(0)?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("unknown") {
            let choice = Var::new("unknown()", Type::Int);
            self.choices.push(Stmt::declare_any(&choice));
            return self.expect("(").and_then(|()| self.expect(")")).map(|()| choice.expr());
        }
        // A leading zero would make it octal.
        match self.peek().parse::<BigInt>() {
            Ok(value) if self.eat(&value.to_string()) => Ok(value.into()),
            _ => Ok(self.variable()?.expr()),
        }
    }
}
