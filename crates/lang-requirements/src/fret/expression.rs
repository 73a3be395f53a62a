//! The expressions of FRET's sentences and formulas, and their parser.

use std::num::IntErrorKind;

use certes_syntax::with_stack;

use super::lexer::tokens;

pub(super) const DEEPEST: usize = 500;

/// Operands of prefix operators bind at least this tightly.
const COMPARISON: u8 = 7;
const NEGATION: u8 = 10;

/// The name of Lustre's `->`, which no function can have.
pub(super) const ARROW: &str = "followed by";

/// The lower and the upper bound of an operator that has an interval.
pub(crate) type Bounds = Option<(u64, u64)>;

#[derive(Debug)]
pub(crate) struct Expression<'a> {
    pub(crate) form: Form<'a>,
    height: usize,
}

/// Operators are in our spelling.
#[derive(Debug)]
pub(crate) enum Form<'a> {
    Truth(bool),
    Number(&'a str),
    /// With its quotes or escapes.
    Name(&'a str),
    Braced(&'a str),
    Unary(&'a str, Bounds, Box<Expression<'a>>),
    Logical(&'a str, Bounds, Box<[Expression<'a>; 2]>),
    Comparison(&'a str, Box<[Expression<'a>; 2]>),
    Arithmetic(&'a str, Box<[Expression<'a>; 2]>),
    Call(&'a str, Vec<Expression<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// FRETish. It has no temporal operators, and `and` and `or` join its clauses.
    Sentence,
    /// An exported formula or a mapped meaning.
    Formula,
    /// A variable's assignment. Its `->`, `pre` and `if` are read as calls.
    Lustre,
}

pub(super) struct Parser<'a> {
    /// In reverse.
    tokens: Vec<&'a str>,
    dialect: Dialect,
    depth: usize,
}

pub(crate) type Parsed<'a> = Result<Expression<'a>, String>;

fn too_deep() -> String {
    format!("its formula passes the limit of {DEEPEST} levels")
}

impl<'a> Expression<'a> {
    pub(super) fn new(form: Form<'a>) -> Parsed<'a> {
        let operands: &[Self] = match &form {
            Form::Truth(_) | Form::Number(_) | Form::Name(_) | Form::Braced(_) => &[],
            Form::Unary(_, _, operand) => std::slice::from_ref(operand),
            Form::Logical(_, _, both) | Form::Comparison(_, both) | Form::Arithmetic(_, both) => &both[..],
            Form::Call(_, arguments) => arguments,
        };
        let height = 1 + operands.iter().map(|operand| operand.height).max().unwrap_or(0);
        if height > DEEPEST { Err(too_deep()) } else { Ok(Self { form, height }) }
    }

    /// Reads the whole of a text as a [formula](Dialect::Formula).
    pub(super) fn of_formula(text: &'a str) -> Parsed<'a> {
        Self::of(text, Dialect::Formula)
    }

    pub(crate) fn of(text: &'a str, dialect: Dialect) -> Parsed<'a> {
        let mut parser = Parser::new(text, dialect)?;
        let whole = parser.expression()?;
        parser.finish()?;
        Ok(whole)
    }

    pub(super) fn is_next(&self) -> bool {
        matches!(self.form, Form::Unary("X", ..))
    }

    pub(super) fn is_last(&self) -> bool {
        matches!(self.form, Form::Name("LAST"))
    }
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str, dialect: Dialect) -> Result<Self, String> {
        let mut tokens = tokens(text)?;
        tokens.reverse();
        Ok(Self { tokens, dialect, depth: 0 })
    }

    pub(super) fn finish(self) -> Result<(), String> {
        self.tokens.last().map_or(Ok(()), |token| Err(format!("its formula has an unexpected `{token}`")))
    }

    pub(super) fn take(&mut self) -> Result<&'a str, String> {
        self.tokens.pop().ok_or_else(|| "its formula ends too early".to_owned())
    }

    /// Whether these words come next, in any letter case.
    pub(super) fn sees(&self, phrase: &str) -> bool {
        let mut ahead = self.tokens.iter().rev();
        phrase.split(' ').all(|word| ahead.next().is_some_and(|token| token.eq_ignore_ascii_case(word)))
    }

    pub(super) fn eat(&mut self, phrase: &str) -> bool {
        let is_next = self.sees(phrase);
        if is_next {
            self.tokens.truncate(self.tokens.len() - phrase.split(' ').count());
        }
        is_next
    }

    pub(super) fn expect(&mut self, phrase: &str) -> Result<(), String> {
        if self.eat(phrase) { Ok(()) } else { Err(format!("its formula lacks a `{phrase}`")) }
    }

    /// As much as can be one expression.
    pub(super) fn expression(&mut self) -> Parsed<'a> {
        self.binding_at_least(0)
    }

    /// The next token as an operator, and how tightly it binds.
    fn infix(&self) -> Option<(&'a str, u8)> {
        let token = *self.tokens.last()?;
        Some(match (token, self.dialect) {
            // FRET orders these four otherwise than NuSMV and Lustre do.
            ("<->" | "<=>", Dialect::Sentence) => ("<->", 1),
            ("<->" | "<=>", _) => ("<->", 3),
            ("->", Dialect::Lustre) => (ARROW, 0),
            ("->" | "=>", _) => ("->", 2),
            (_, Dialect::Sentence) if self.sees("then") => ("->", 2),
            (_, Dialect::Sentence) if self.sees("xor") => ("xor", 3),
            _ if self.sees("xor") => ("xor", 4),
            ("|", _) | ("or", Dialect::Formula | Dialect::Lustre) => ("|", 4),
            ("&", _) | ("and", Dialect::Formula | Dialect::Lustre) => ("&", 5),
            ("U" | "S" | "T", Dialect::Formula) => (token, 6),
            ("V", Dialect::Formula) => ("R", 6),
            ("=" | "==", _) => ("=", COMPARISON),
            ("!=" | "<>", _) => ("!=", COMPARISON),
            ("<" | "<=" | ">" | ">=", _) => (token, COMPARISON),
            ("+" | "-", _) => (token, 8),
            ("*" | "/", _) => (token, 9),
            _ if self.sees("mod") => ("mod", 9),
            ("^", _) => (token, NEGATION + 1),
            _ => return None,
        })
    }

    fn binding_at_least(&mut self, least: u8) -> Parsed<'a> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(too_deep());
        }
        let mut left = with_stack(|| self.operand())?;
        while let Some((operator, binding)) = self.infix().filter(|(_, binding)| *binding >= least) {
            self.tokens.pop();
            let bounds = self.bounds()?;
            let groups_right = matches!(operator, "->" | "^" | ARROW);
            let right = self.binding_at_least(if groups_right { binding } else { binding + 1 })?;
            if operator == ARROW {
                left = Expression::new(Form::Call(ARROW, vec![left, right]))?;
                continue;
            }
            let both = Box::new([left, right]);
            left = Expression::new(match binding {
                ..COMPARISON => Form::Logical(operator, bounds, both),
                COMPARISON => Form::Comparison(operator, both),
                _ => Form::Arithmetic(operator, both),
            })?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<'a> {
        if self.dialect == Dialect::Sentence {
            // FRET drops `if` and reads `then` as an arrow, so `a & if b then c` is `(a & b) -> c`.
            while self.eat("if") {}
            for (phrase, function) in
                [("at the previous occurrence of", "prevOcc"), ("at the next occurrence of", "nextOcc")]
            {
                if self.eat(phrase) {
                    let occurrence = self.expression()?;
                    self.expect(",")?;
                    return Expression::new(Form::Call(function, vec![occurrence, self.expression()?]));
                }
            }
        }
        let is_formula = self.dialect == Dialect::Formula;
        Expression::new(match self.take()? {
            "(" => {
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(inner);
            }
            "!" | "~" | "not" => Form::Unary("!", None, self.binding_at_least(COMPARISON)?.into()),
            operator @ ("X" | "Y" | "Z" | "F" | "G" | "O" | "H") if is_formula => {
                Form::Unary(operator, self.bounds()?, self.binding_at_least(COMPARISON)?.into())
            }
            "pre" if self.dialect == Dialect::Lustre => {
                Form::Call("pre", vec![self.binding_at_least(NEGATION)?])
            }
            "if" if self.dialect == Dialect::Lustre => {
                let test = self.expression()?;
                self.expect("then")?;
                let then = self.expression()?;
                self.expect("else")?;
                Form::Call("ite", vec![test, then, self.expression()?])
            }
            "-" => Form::Unary("-", None, self.binding_at_least(NEGATION)?.into()),
            word if word.eq_ignore_ascii_case("true") => Form::Truth(true),
            word if word.eq_ignore_ascii_case("false") => Form::Truth(false),
            word if word.starts_with('{') => Form::Braced(&word[1..word.len() - 1]),
            word if word.starts_with(|c: char| c.is_ascii_digit()) => Form::Number(word),
            word if !word.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '"') => {
                return Err(format!("its formula has an unexpected `{word}`"));
            }
            function if self.eat("(") => Form::Call(function, self.arguments()?),
            name => Form::Name(name),
        })
    }

    fn arguments(&mut self) -> Result<Vec<Expression<'a>>, String> {
        let mut arguments = vec![self.expression()?];
        while self.eat(",") {
            arguments.push(self.expression()?);
        }
        self.expect(")")?;
        Ok(arguments)
    }

    /// `[1,3]`, `[<=3]`, `[<3+1]` or `[=3]`, if one comes next.
    fn bounds(&mut self) -> Result<Bounds, String> {
        let Some(written) = self.tokens.pop_if(|token| token.starts_with('[')) else { return Ok(None) };
        let inside = written[1..written.len() - 1].trim();
        let bounds = match inside.split_once(',') {
            Some((lower, upper)) => sum(lower).zip(sum(upper)),
            None if let Some(upper) = inside.strip_prefix("<=") => Some(0).zip(sum(upper)),
            None if let Some(upper) = inside.strip_prefix('<') => {
                Some(0).zip(sum(upper).and_then(|upper| upper.checked_sub(1)))
            }
            None => inside.strip_prefix('=').and_then(sum).map(|both| (both, both)),
        };
        bounds.map(Some).ok_or_else(|| format!("`{written}` in its formula is empty, or is no interval"))
    }
}

/// A whole number, or several that are added. What is too large stays so, and our own parser names the limit.
pub(super) fn sum(text: &str) -> Option<u64> {
    let term = |text: &str| match text.trim().parse::<u64>() {
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Some(u64::MAX),
        parsed => parsed.ok(),
    };
    text.split('+').try_fold(0_u64, |sum, text| Some(sum.saturating_add(term(text)?)))
}
