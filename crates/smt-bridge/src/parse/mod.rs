//! Reads SMT-LIB scripts, terms and sorts.
//!
//! ```
//! use certes_smt_bridge::parse::{Command, Parser};
//! use certes_smt_bridge::{Sort, Term};
//!
//! let mut parser = Parser::new();
//! let commands = parser.script("(declare-const x Int) (assert (> x 2)) (check-sat)")?;
//! let x = Term::var("x", Sort::Int);
//! assert_eq!(commands[1], Command::Assert(x.draft().gt(2).build()?, None));
//! assert_eq!(parser.term("(+ x 1 1)")?, (&x + 2).build()?);
//!
//! let error = parser.term("(+ x y)").unwrap_err();
//! assert_eq!(error.to_string(), "line 1, column 6: `y` is not declared");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod commands;
mod model;
mod operators;
pub(crate) mod sexp;
mod sorts;
mod symbols;
mod terms;

use std::fmt;

pub use commands::Command;
pub use model::Interpretation;
use sexp::Sexp;
use symbols::Symbols;
pub(crate) use terms::float_constant;

use crate::term::{Kind, subterms};
use crate::{Function, Sort, Span, Term};

/// Why a text is not SMT-LIB, or not of the part that [`Parser`] reads.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ParseError {
    message: String,
    span: Span,
    /// The line and the column, from 1.
    position: (usize, usize),
}

impl ParseError {
    fn new(message: impl ToString, span: Span) -> Self {
        Self { message: message.to_string(), span, position: (1, 1) }
    }

    fn placed_in(self, text: &str) -> Self {
        let before = &text[..self.span.start()];
        let line = before.rsplit('\n').next().unwrap_or_default();
        Self { position: (before.matches('\n').count() + 1, line.chars().count() + 1), ..self }
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The bytes of the text that are wrong.
    pub fn span(&self) -> Span {
        self.span
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.position.0, self.position.1, self.message)
    }
}

pub(crate) type Parsed<T> = Result<T, ParseError>;

/// Reads SMT-LIB 2.6, and remembers what it declares.
///
/// Definitions and `let`s are expanded, and integers become reals where those are wanted. What this crate prints is
/// read back as the same terms. Recursive definitions, `match`, datatypes with parameters and rounding modes that are
/// no constants are errors, as is nesting beyond 100,000.
#[derive(Clone, Debug, Default)]
pub struct Parser {
    symbols: Symbols,
    /// How many variables were made for binders and parameters.
    fresh: usize,
    /// How many nodes the expansion of definitions has visited.
    expanded: usize,
    /// Whether the text is a model, in which a solver names the elements of sorts without declaring them.
    reads_model: bool,
}

impl Parser {
    /// A parser that knows only the theories.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a function or a variable known by its [symbol](Function::symbol), and by its name if that is free.
    pub fn declare(&mut self, function: &Function) {
        function
            .parameters()
            .iter()
            .chain([function.result()])
            .for_each(|sort| self.symbols.learn_sort(sort));
        self.symbols.learn_function(function);
    }

    /// [Declares](Self::declare) every variable, function and sort of a term.
    pub fn declare_all_in(&mut self, term: &Term) {
        for part in subterms([term]) {
            self.symbols.learn_sort(part.sort());
            match part.kind() {
                Kind::Call(function) => self.declare(function),
                Kind::Quantifier(binder) => {
                    binder.sorts.iter().for_each(|sort| self.symbols.learn_sort(sort))
                }
                _ => {}
            }
        }
    }

    /// The commands of a script, up to any `exit`. Its declarations stay known.
    pub fn script(&mut self, text: &str) -> Result<Vec<Command>, ParseError> {
        self.reading(text, |this| {
            let mut commands = Vec::new();
            for command in &Sexp::all(text)? {
                if let Some(("exit", [])) = command.as_form() {
                    break;
                }
                commands.extend(this.command(command)?);
            }
            Ok(commands)
        })
    }

    /// One term.
    pub fn term(&mut self, text: &str) -> Result<Term, ParseError> {
        self.reading(text, |this| this.read_term(&Sexp::one(text)?))
    }

    /// One sort.
    pub fn sort(&mut self, text: &str) -> Result<Sort, ParseError> {
        self.reading(text, |this| this.read_sort(&Sexp::one(text)?))
    }

    fn reading<T>(&mut self, text: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expanded = 0;
        read(self).map_err(|error| error.placed_in(text))
    }

    /// A variable that no text and no caller can name.
    fn fresh_var(&mut self, sort: Sort) -> Term {
        self.fresh += 1;
        Term::internal(format!("!b{}", self.fresh), sort)
    }
}
