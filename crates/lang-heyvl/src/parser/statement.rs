use certes_expectation::Direction::{Lower, Upper};
use certes_expectation::{self as expectation, Choice};
use certes_syntax::Cursor;

use super::Parser;
use crate::Result;
use crate::ast::{Stmt, StmtKind};
use crate::lexer::Kind;

/// The statement that a keyword makes of an expectation.
fn unary(keyword: &str) -> Option<fn(expectation::Expr) -> expectation::Stmt> {
    use expectation::Stmt;
    Some(match keyword {
        "assert" => |e| Stmt::assert(Lower, e),
        "coassert" => |e| Stmt::assert(Upper, e),
        "assume" => |e| Stmt::assume(Lower, e),
        "coassume" => |e| Stmt::assume(Upper, e),
        "compare" => |e| Stmt::compare(Lower, e),
        "cocompare" => |e| Stmt::compare(Upper, e),
        "tick" | "reward" => Stmt::tick,
        "weigh" => Stmt::weigh,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Vec<Stmt>> {
        self.expect("{")?;
        self.nested(|this| {
            let mut statements = Vec::new();
            while !this.eat("}") {
                if !this.eat(";") {
                    let (annotations, start) = (this.annotations()?, this.peek(0).span);
                    statements.push(Stmt { annotations, kind: this.statement()?, span: this.since(start) });
                }
            }
            Ok(statements)
        })
    }

    fn statement(&mut self) -> Result<StmtKind> {
        let keyword = self.spelling(0);
        if self.is("{") {
            return self.block().map(StmtKind::Block);
        }
        if self.is_name() && matches!(self.spelling(1), "=" | ",") {
            let targets = self.items(Self::name)?;
            self.expect("=")?;
            return Ok(StmtKind::Assign(targets, self.expr()?));
        }
        let (start, direction) = (self.place(), if keyword.starts_with("co") { Upper } else { Lower });
        self.advance();
        Ok(match (keyword, unary(keyword)) {
            (_, Some(make)) => StmtKind::Unary(make, self.expr()?),
            ("var", _) => StmtKind::Var(self.parameter()?, self.eat("=").then(|| self.expr()).transpose()?),
            ("havoc" | "cohavoc", _) => StmtKind::Havoc(direction, self.items(Self::name)?),
            ("validate" | "covalidate", _) => StmtKind::Plain(expectation::Stmt::validate(direction)),
            ("negate" | "conegate", _) => StmtKind::Plain(expectation::Stmt::negate(direction)),
            ("label", _) if !self.is("(") => self.name().map(|_| StmtKind::Block(Vec::new()))?,
            ("while", _) => StmtKind::While(self.expr()?, self.block()?),
            ("if", _) => self.branches()?,
            _ => {
                self.rewind(start);
                if self.is_name() && self.spelling(1) == "(" {
                    return Ok(StmtKind::Assign(Vec::new(), self.primary()?));
                }
                let error = self.expected(if self.peek(0).kind == Kind::End { "`}`" } else { "a statement" });
                let keywords =
                    ["assert", "assume", "coassert", "coassume", "havoc", "cohavoc", "tick", "while", "var"];
                return Err(match self.spelling(1) {
                    ":" if self.spelling(2) == "=" => error.with_help("an assignment is written with `=`"),
                    _ if self.is_name() => error.suggest(keyword, keywords),
                    _ => error,
                });
            }
        })
    }

    fn branches(&mut self) -> Result<StmtKind> {
        let choice = match self.spelling(0) {
            "⊓" => Choice::Demonic,
            "⊔" => Choice::Angelic,
            "+" | "⊕" => Choice::Additive,
            _ => {
                let (condition, then) = (self.expr()?, self.block()?);
                let otherwise = if self.eat("else") { self.block()? } else { Vec::new() };
                return Ok(StmtKind::If(condition, [then, otherwise]));
            }
        };
        self.advance();
        Ok(StmtKind::Choose(choice, self.both_blocks()?))
    }

    fn both_blocks(&mut self) -> Result<[Vec<Stmt>; 2]> {
        let first = self.block()?;
        self.expect("else")
            .map_err(|error| error.with_help("a choice needs an `else`, even an empty `else {}`"))?;
        Ok([first, self.block()?])
    }
}
