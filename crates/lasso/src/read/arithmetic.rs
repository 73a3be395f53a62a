//! Arithmetic on columns, as in `{abs(level - target) <= 0.5}`. It is decimal, so 0.1 + 0.2 is 0.3.

use certes_log::{Cell, NotANumber, Rows};
use certes_mtl_core::{Comparison, Truth};
use rust_decimal::Decimal;

use super::ReadError;
use super::signals::{Files, Signals, Term};

/// Parsing recurses this deep at most.
const DEEPEST: usize = 100;

type Binary = fn(Decimal, Decimal) -> Option<Decimal>;

/// `C` is a column, by its name until that is looked up.
#[derive(Clone, Copy, Debug)]
enum Step<C> {
    Number(Decimal),
    Column(C),
    /// With the number that stands in for it at the first row.
    Previous(C, Option<Decimal>),
    Operation(Operation),
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Negate,
    Abs,
    Binary(Binary),
    Compare(Comparison),
}

/// A comparison of two expressions, in postfix order.
#[derive(Debug)]
pub(super) struct Program {
    steps: Vec<Step<Term>>,
    stack: Vec<Decimal>,
}

/// A side of a comparison.
pub(super) enum Piece<'t> {
    Column(&'t str),
    Text(&'t str),
}

struct Parser<'t> {
    rest: &'t str,
    steps: Vec<Step<&'t str>>,
    is_too_deep: bool,
}

/// The steps of a whole comparison, or of one side. `None` if the text is not that.
fn parse(text: &str, is_comparison: bool) -> Result<Option<Vec<Step<&str>>>, ReadError> {
    let mut parser = Parser { rest: text, steps: Vec::new(), is_too_deep: false };
    let parsed = if is_comparison { parser.comparison() } else { parser.sum(0) };
    if parser.is_too_deep {
        return Err(ReadError::TooDeep { limit: DEEPEST });
    }
    Ok((parsed.is_some() && parser.rest.trim().is_empty()).then_some(parser.steps))
}

/// The columns that a text names, if it is arithmetic.
pub(super) fn names_in(text: &str) -> Vec<&str> {
    let steps = [true, false].into_iter().find_map(|is_comparison| parse(text, is_comparison).ok()?);
    steps.into_iter().flatten().filter_map(Step::column).collect()
}

impl<C> Step<C> {
    fn column(self) -> Option<C> {
        if let Self::Column(column) | Self::Previous(column, _) = self { Some(column) } else { None }
    }
}

impl Program {
    /// One piece that is a whole comparison, or two that `comparison` relates. `None` if they are not arithmetic.
    pub(super) fn new(
        pieces: &[Piece<'_>],
        comparison: Option<Comparison>,
        signals: &mut Signals,
        files: &Files<'_>,
    ) -> Result<Option<Self>, ReadError> {
        let mut written = Vec::new();
        for piece in pieces {
            match *piece {
                Piece::Column(name) => written.push(Step::Column(name)),
                Piece::Text(text) => {
                    let Some(steps) = parse(text, comparison.is_none())? else { return Ok(None) };
                    written.extend(steps);
                }
            }
        }
        written.extend(comparison.map(|comparison| Step::Operation(Operation::Compare(comparison))));
        let located = written.into_iter().map(|step| {
            Ok(match step {
                Step::Number(number) => Step::Number(number),
                Step::Column(name) => Step::Column(Term::Now(signals.named(name, files)?)),
                Step::Previous(name, initial) => Step::Previous(signals.previous(name, files)?, initial),
                Step::Operation(operation) => Step::Operation(operation),
            })
        });
        Ok(Some(Self { steps: located.collect::<Result<_, ReadError>>()?, stack: Vec::new() }))
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = Term> {
        self.steps.iter().copied().filter_map(Step::column)
    }

    /// An empty cell, a zero divisor or an overflow makes it unknown.
    pub(super) fn evaluate(
        &mut self,
        signals: &Signals,
        rows: &impl Rows,
    ) -> Result<Truth, (Term, NotANumber)> {
        let stack = &mut self.stack;
        stack.clear();
        for &step in &self.steps {
            let value = match step {
                Step::Number(number) => Some(number),
                Step::Previous(term, Some(initial)) if signals.is_at_first_row(term.signal()) => {
                    Some(initial)
                }
                Step::Column(term) | Step::Previous(term, _) => {
                    signals.cell(term, rows).decimal().map_err(|why| (term, why))?
                }
                Step::Operation(Operation::Negate) => stack.pop().map(|a| -a),
                Step::Operation(Operation::Abs) => stack.pop().map(|a| a.abs()),
                Step::Operation(Operation::Binary(operate)) => {
                    stack.pop().zip(stack.pop()).and_then(|(b, a)| operate(a, b))
                }
                Step::Operation(Operation::Compare(comparison)) => {
                    let order = stack.pop().zip(stack.pop()).map(|(b, a)| a.cmp(&b));
                    return Ok(order.map_or(Truth::Unknown, |order| comparison.accepts(order).into()));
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
        self.sum(0).map(|()| self.steps.push(Step::Operation(Operation::Compare(comparison))))
    }

    fn sum(&mut self, depth: usize) -> Option<()> {
        self.chain(&[("+", Decimal::checked_add), ("-", Decimal::checked_sub)], |parser| {
            let operators: [(_, Binary); 4] = [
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
        operators: &[(&str, Binary)],
        operand: impl Fn(&mut Self) -> Option<()>,
    ) -> Option<()> {
        operand(self)?;
        while let Some(&(_, operate)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            operand(self)?;
            self.steps.push(Step::Operation(Operation::Binary(operate)));
        }
        Some(())
    }

    fn factor(&mut self, depth: usize) -> Option<()> {
        if depth > DEEPEST {
            self.is_too_deep = true;
            return None;
        }
        if self.eat("(") {
            return self.sum(depth).and_then(|()| self.expect(")"));
        }
        let step = if self.eat("-") {
            self.factor(depth + 1)?;
            Step::Operation(Operation::Negate)
        } else if let Some(name) = self.braced_name() {
            Step::Column(name)
        } else {
            match self.word()? {
                function @ ("abs" | "min" | "max" | "prev") if self.eat("(") => self.call(function, depth)?,
                word if word.starts_with(|c: char| c.is_alphabetic() || c == '_') => Step::Column(word),
                word => Step::Number(number(word)?),
            }
        };
        self.steps.push(step);
        Some(())
    }

    /// What follows a function's `(`.
    fn call(&mut self, function: &str, depth: usize) -> Option<Step<&'t str>> {
        let step = if function == "prev" {
            let name = self.braced_name().or_else(|| self.word())?;
            let initial = if self.eat(",") { Some(self.signed_number()?) } else { None };
            Step::Previous(name, initial)
        } else if function == "abs" {
            self.sum(depth)?;
            Step::Operation(Operation::Abs)
        } else {
            self.sum(depth)?;
            self.expect(",")?;
            self.sum(depth)?;
            Step::Operation(Operation::Binary(if function == "min" {
                |a, b| Some(a.min(b))
            } else {
                |a, b| Some(a.max(b))
            }))
        };
        self.expect(")").map(|()| step)
    }

    fn expect(&mut self, symbol: &str) -> Option<()> {
        self.eat(symbol).then_some(())
    }

    fn signed_number(&mut self) -> Option<Decimal> {
        let is_negative = self.eat("-");
        number(self.word()?).map(|size| if is_negative { -size } else { size })
    }

    /// A column's name in braces of its own.
    fn braced_name(&mut self) -> Option<&'t str> {
        let (name, rest) = self.rest.trim_start().strip_prefix('{')?.split_once('}')?;
        self.rest = rest;
        Some(name)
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

fn number(word: &str) -> Option<Decimal> {
    Cell::parse(word).decimal().ok()?
}
