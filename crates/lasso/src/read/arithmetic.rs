//! Arithmetic on columns, as in `{abs(level - target) <= 0.5}`. It is decimal, so 0.1 + 0.2 is 0.3.

use certes_mtl_core::{Comparison, Truth};
use rust_decimal::Decimal;

use super::ReadError;
use super::cell::Dialect;

/// Parsing recurses this deep at most.
const DEEPEST: usize = 100;

type Operation = fn(Decimal, Decimal) -> Option<Decimal>;

#[derive(Clone, Copy, Debug)]
enum Step {
    Number(Decimal),
    Column(usize),
    Negate,
    Abs,
    Binary(Operation),
    Compare(Comparison),
}

/// A comparison of two expressions, in postfix order.
#[derive(Debug)]
pub(super) struct Program {
    steps: Vec<Step>,
    stack: Vec<Decimal>,
}

pub(super) fn decimal(text: &str) -> Option<Decimal> {
    let is_plain = text.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
        && !text.contains('_');
    is_plain.then(|| {
        if text.contains(['e', 'E']) { Decimal::from_scientific(text).ok() } else { text.parse().ok() }
    })?
}

/// A side of a comparison.
pub(super) enum Piece<'t> {
    Column(usize),
    Text(&'t str),
}

struct Parser<'t> {
    rest: &'t str,
    steps: Vec<Step>,
    names: Vec<&'t str>,
    is_too_deep: bool,
}

impl Program {
    /// One piece that is a whole comparison, or two that `comparison` relates. `None` if they are not
    /// arithmetic. `column` is asked about each name only once they are known to be.
    pub(super) fn new(
        pieces: &[Piece<'_>],
        comparison: Option<Comparison>,
        column: impl Fn(&str) -> Result<usize, ReadError>,
    ) -> Result<Option<Self>, ReadError> {
        let mut steps = Vec::new();
        for piece in pieces {
            let rest = match *piece {
                Piece::Text(text) => text,
                Piece::Column(column) => {
                    steps.push(Step::Column(column));
                    continue;
                }
            };
            let mut parser = Parser { rest, steps: Vec::new(), names: Vec::new(), is_too_deep: false };
            let parsed = if comparison.is_some() { parser.sum(0) } else { parser.comparison() };
            if parser.is_too_deep {
                return Err(ReadError::TooDeep { limit: DEEPEST });
            }
            if parsed.is_none() || !parser.rest.trim().is_empty() {
                return Ok(None);
            }
            for step in parser.steps {
                steps.push(if let Step::Column(name) = step {
                    Step::Column(column(parser.names[name])?)
                } else {
                    step
                });
            }
        }
        steps.extend(comparison.map(Step::Compare));
        Ok(Some(Self { steps, stack: Vec::new() }))
    }

    #[cfg(any(feature = "csv", feature = "jsonl"))]
    pub(super) fn columns(&self) -> impl Iterator<Item = usize> {
        self.steps
            .iter()
            .filter_map(|step| if let Step::Column(column) = *step { Some(column) } else { None })
    }

    /// An empty cell, a zero divisor or an overflow makes it unknown. The error is a cell's column.
    pub(super) fn evaluate<'c>(
        &mut self,
        dialects: &[Dialect],
        cell: impl Fn(usize) -> &'c str,
    ) -> Result<Truth, usize> {
        let stack = &mut self.stack;
        stack.clear();
        for &step in &self.steps {
            let value = match step {
                Step::Number(number) => Some(number),
                Step::Column(column) => match dialects[column].value(cell(column)) {
                    Some(value) => value.decimal().ok_or(column)?,
                    None => None,
                },
                Step::Negate => stack.pop().map(|a| -a),
                Step::Abs => stack.pop().map(|a| a.abs()),
                Step::Binary(operate) => stack.pop().zip(stack.pop()).and_then(|(b, a)| operate(a, b)),
                Step::Compare(comparison) => {
                    return Ok(stack
                        .pop()
                        .zip(stack.pop())
                        .map_or(Truth::Unknown, |(b, a)| comparison.accepts(a.cmp(&b)).into()));
                }
            };
            let Some(value) = value else { break };
            stack.push(value);
        }
        Ok(Truth::Unknown)
    }
}

impl<'t> Parser<'t> {
    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn comparison(&mut self) -> Option<()> {
        use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
        self.sum(0)?;
        let comparison = [Le, Ge, Ne, Lt, Gt, Eq].into_iter().find(|each| self.eat(each.symbol()))?;
        let _doubled = comparison == Eq && self.eat("=");
        self.sum(0).map(|()| self.steps.push(Step::Compare(comparison)))
    }

    fn sum(&mut self, depth: usize) -> Option<()> {
        self.chain(&[("+", Decimal::checked_add), ("-", Decimal::checked_sub)], |parser| {
            let operators: [(_, Operation); 4] = [
                ("*", Decimal::checked_mul),
                ("/", Decimal::checked_div),
                ("mod ", Decimal::checked_rem),
                ("%", Decimal::checked_rem),
            ];
            parser.chain(&operators, |parser| parser.factor(depth + 1))
        })
    }

    fn chain(
        &mut self,
        operators: &[(&str, Operation)],
        operand: impl Fn(&mut Self) -> Option<()>,
    ) -> Option<()> {
        operand(self)?;
        while let Some(&(_, operate)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            operand(self)?;
            self.steps.push(Step::Binary(operate));
        }
        Some(())
    }

    fn factor(&mut self, depth: usize) -> Option<()> {
        let step = if depth > DEEPEST {
            self.is_too_deep = true;
            return None;
        } else if self.eat("-") {
            self.factor(depth + 1).map(|()| Step::Negate)?
        } else if self.eat("(") {
            return self.sum(depth).filter(|()| self.eat(")"));
        } else {
            match self.word()? {
                "abs" if self.eat("(") => self.sum(depth).filter(|()| self.eat(")")).map(|()| Step::Abs)?,
                word @ ("min" | "max") if self.eat("(") => {
                    self.sum(depth)
                        .filter(|()| self.eat(","))
                        .and_then(|()| self.sum(depth))
                        .filter(|()| self.eat(")"))?;
                    Step::Binary(if word == "min" { |a, b| Some(a.min(b)) } else { |a, b| Some(a.max(b)) })
                }
                word if word.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                    self.names.push(word);
                    Step::Column(self.names.len() - 1)
                }
                word => Step::Number(decimal(word)?),
            }
        };
        self.steps.push(step);
        Some(())
    }

    /// A name or a number.
    fn word(&mut self) -> Option<&'t str> {
        let text = self.rest.trim_start();
        let is_number = text.starts_with(|c: char| c.is_ascii_digit());
        let continues = |&(at, c): &(usize, char)| {
            c.is_alphanumeric()
                || "_.[]".contains(c)
                || is_number && "+-".contains(c) && text[..at].ends_with(['e', 'E'])
        };
        let end = text.char_indices().find(|each| !continues(each)).map_or(text.len(), |(at, _)| at);
        self.rest = &text[end..];
        Some(&text[..end]).filter(|word| !word.is_empty())
    }
}
