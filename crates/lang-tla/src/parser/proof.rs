//! Proofs, which are parsed only to find where they end.

use super::ast::{Expr, ExprKind};
use super::cursor::{Parse, Parser};
use super::lexer::Kind;
use certes_syntax::Cursor;

impl Parser<'_> {
    /// An expression, or `ASSUME ... PROVE ...`.
    pub(super) fn statement(&mut self) -> Parse<Expr> {
        let start = self.place();
        if self.symbol_at(1) == "::" && self.symbol_at(2) == "ASSUME" {
            self.at += 2;
        }
        if !self.eat("ASSUME") {
            return self.expression();
        }
        self.nested(|parser| parser.separated(Self::hypothesis))?;
        self.expect("PROVE")?;
        self.expression()?;
        Ok(Expr { kind: ExprKind::Opaque("ASSUME ... PROVE"), place: self.since(start) })
    }

    fn hypothesis(&mut self) -> Parse<()> {
        let is_new = self.eat("NEW");
        let has_level = match self.peek() {
            Kind::Word(word) => matches!(&**word, "STATE" | "ACTION" | "TEMPORAL") && self.is_word_at(1),
            _ => matches!(self.symbol(), "CONSTANT" | "VARIABLE"),
        };
        self.at += usize::from(has_level);
        if !is_new && !has_level {
            return self.statement().map(drop);
        }
        self.parameter()?;
        if self.eat("\\in") {
            self.expression()?;
        }
        Ok(())
    }

    /// Skips a proof, if one follows. Its last step is a `QED`, so the steps' levels need no tracking.
    pub(super) fn proof(&mut self) -> Parse<()> {
        loop {
            match self.symbol() {
                "PROOF" | "OBVIOUS" | "OMITTED" => drop(self.advance()),
                "BY" => self.citation()?,
                _ if *self.peek() == Kind::Step => self.step()?,
                _ => return Ok(()),
            }
        }
    }

    fn step(&mut self) -> Parse<()> {
        self.advance();
        match self.symbol() {
            "QED" => drop(self.advance()),
            "USE" | "HIDE" => self.citation()?,
            "HAVE" | "CASE" | "WITNESS" | "SUFFICES" => {
                self.advance();
                self.separated(Self::statement)?;
            }
            "TAKE" | "PICK" => {
                self.advance();
                self.bounds()?;
                if self.eat(":") {
                    self.expression()?;
                }
            }
            _ if self.eat("DEFINE") || self.symbol() == "INSTANCE" || self.starts_definition() => {
                while !matches!(self.peek(), Kind::Step | Kind::End) {
                    self.local_unit(&mut Vec::new())?;
                }
            }
            _ => drop(self.statement()?),
        }
        Ok(())
    }

    fn starts_definition(&self) -> bool {
        let mut ahead = 1;
        if matches!(self.symbol_at(1), "(" | "[") {
            let mut depth = 0;
            while ahead == 1 || (depth > 0 && *self.peek_at(ahead) != Kind::End) {
                depth += i32::from(matches!(self.symbol_at(ahead), "(" | "["));
                depth -= i32::from(matches!(self.symbol_at(ahead), ")" | "]" | "]_"));
                ahead += 1;
            }
        }
        self.is_word_at(0)
            && (self.symbol_at(ahead) == "==" || (self.is_word_at(2) && self.symbol_at(3) == "=="))
    }

    /// `BY`, `USE` or `HIDE`, with its facts and definitions.
    pub(super) fn citation(&mut self) -> Parse<()> {
        self.advance();
        self.eat("ONLY");
        let cited = |parser: &mut Self| match parser.symbol() {
            "MODULE" => {
                parser.advance();
                parser.name().map(drop)
            }
            _ => parser.argument().map(drop),
        };
        if !matches!(self.symbol(), "DEF" | "DEFS") {
            self.separated(cited)?;
        }
        if self.eat("DEF") || self.eat("DEFS") {
            self.separated(|parser| match parser.symbol() {
                "" | "MODULE" => cited(parser),
                symbol => parser.expect(symbol),
            })?;
        }
        Ok(())
    }
}
