use certes_expectation::{self as expectation, BigInt, BigRational, Op, Quantifier};
use certes_syntax::{Cursor, Span};

use super::Parser;
use crate::ast::{Expr, ExprKind};
use crate::lexer::Kind;
use crate::{Result, error};

const MOST_DIGITS: usize = 10_000;

const COMPARISON: u8 = 4;
const EQUALITY: u8 = 5;
const IMPLICATION: u8 = 8;

/// An infix operator with its level, where 1 binds tightest.
fn infix(symbol: &str) -> Option<(Op, u8)> {
    Some(match symbol {
        "*" => (Op::Mul, 1),
        "/" => (Op::Div, 1),
        "%" => (Op::Mod, 1),
        "+" => (Op::Add, 2),
        "-" => (Op::Sub, 2),
        "⊓" => (Op::Min, 3),
        "⊔" => (Op::Max, 3),
        "<" => (Op::Lt, COMPARISON),
        "<=" => (Op::Le, COMPARISON),
        ">" => (Op::Gt, COMPARISON),
        ">=" => (Op::Ge, COMPARISON),
        "==" => (Op::Eq, EQUALITY),
        "!=" => (Op::Ne, EQUALITY),
        "&&" => (Op::And, 6),
        "||" => (Op::Or, 7),
        "==>" => (Op::Implies, IMPLICATION),
        "<==" => (Op::CoImplies, IMPLICATION),
        "↘" => (Op::Compare, IMPLICATION),
        "↖" => (Op::CoCompare, IMPLICATION),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.nested(|this| this.up_to(IMPLICATION))
    }

    /// An expression with operators of at most this level.
    fn up_to(&mut self, loosest: u8) -> Result<Expr> {
        let (first, mut rest, mut previous) = (self.primary()?, Vec::new(), None);
        while let Some((op, level)) = infix(self.spelling(0)).filter(|&(_, level)| level <= loosest) {
            self.may_chain(rest.len())?;
            let symbol = self.advance();
            if previous.replace(level) == Some(level) && matches!(level, COMPARISON | EQUALITY) {
                return error(
                    self.source,
                    symbol,
                    "comparisons do not chain: join them with `&&`, or use parentheses",
                );
            }
            rest.push((op, if level == IMPLICATION { self.expr()? } else { self.up_to(level - 1)? }));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(Expr { span: self.since(first.span), kind: ExprKind::Chain(first.into(), rest) })
    }

    pub(super) fn primary(&mut self) -> Result<Expr> {
        let (token, spelling) = (self.peek(0), self.spelling(0));
        let is_name = self.is_name() || spelling == "let";
        let (before, start) = (self.place(), self.advance());
        let prefix = |this: &mut Self, op| Ok(ExprKind::Prefix(op, this.nested(Self::primary)?.into()));
        let enclosed =
            |this: &mut Self, end| this.expr().and_then(|inner| this.expect(end).map(|()| Box::new(inner)));
        let kind: Result<_> = match (token.kind, spelling) {
            (Kind::Number, _) => self.number(start).map(ExprKind::Literal),
            (Kind::Text, _) => Ok(ExprKind::Text),
            (_, "true" | "false") => Ok(ExprKind::Literal((spelling == "true").into())),
            (_, "∞") => Ok(ExprKind::Literal(expectation::Expr::infinity())),
            (_, "!") => prefix(self, Op::Not),
            (_, "~") => prefix(self, Op::CoNot),
            (_, "?") => prefix(self, Op::Embed),
            (_, "(") => enclosed(self, ")").map(ExprKind::Parenthesised),
            (_, "[") => enclosed(self, "]").map(|inner| ExprKind::Prefix(Op::Iverson, inner)),
            (_, "forall") => self.quantified(Quantifier::Forall),
            (_, "exists") => self.quantified(Quantifier::Exists),
            (_, "inf") => self.quantified(Quantifier::Inf),
            (_, "sup") => self.quantified(Quantifier::Sup),
            _ if is_name && self.is("(") => {
                self.parenthesised(Self::expr).map(|arguments| ExprKind::Call(start, arguments))
            }
            _ if is_name => Ok(ExprKind::Name),
            _ => {
                self.rewind(before);
                let error = self.expected("an expression");
                let help = "there is no unary minus, and `0 - x` is negative only if `x` is Int or Real";
                Err(if spelling == "-" { error.with_help(help) } else { error })
            }
        };
        Ok(Expr { kind: kind?, span: self.since(start) })
    }

    fn number(&self, span: Span) -> Result<expectation::Expr> {
        let text = self.source.slice(span);
        let digits = (text.len() <= MOST_DIGITS).then(|| text.replace('.', "").parse::<BigInt>().ok());
        let Some(digits) = digits.flatten() else {
            return error(
                self.source,
                span,
                format!("a number has more than the limit of {MOST_DIGITS} digits"),
            );
        };
        Ok(match text.split_once('.') {
            None => expectation::Expr::int(digits),
            Some((_, places)) => {
                expectation::Expr::real(BigRational::new(digits, BigInt::from(10).pow(places.len() as u32)))
            }
        })
    }

    fn quantified(&mut self, quantifier: Quantifier) -> Result<ExprKind> {
        let (vars, mut triggers) = (self.items(Self::parameter)?, Vec::new());
        while self.eat("@") {
            self.expect("trigger")?;
            triggers.push(self.parenthesised(Self::expr)?);
        }
        self.expect(".")?;
        Ok(ExprKind::Quantified { quantifier, vars, triggers, body: self.expr()?.into() })
    }
}
