//! Lets users of `rsmt2` pass our terms to it. They declare each of [`Term::vars`] themselves.

use std::io::Write;

use rsmt2::SmtRes;
use rsmt2::print::{Expr2Smt, Sort2Smt, Sym2Smt};

use crate::{Function, Sort, Term};

impl Expr2Smt for Term {
    fn expr_to_smt2<W: Write>(&self, writer: &mut W, (): ()) -> SmtRes<()> {
        Ok(write!(writer, "{self}")?)
    }
}

/// Fails unless the term is a variable.
impl Sym2Smt for Term {
    fn sym_to_smt2<W: Write>(&self, writer: &mut W, (): ()) -> SmtRes<()> {
        if self.is_var() {
            self.expr_to_smt2(writer, ())
        } else {
            Err(format!("{self} is not a variable").into())
        }
    }
}

impl Sym2Smt for Function {
    fn sym_to_smt2<W: Write>(&self, writer: &mut W, (): ()) -> SmtRes<()> {
        Ok(writer.write_all(self.symbol().as_bytes())?)
    }
}

impl Sort2Smt for Sort {
    fn sort_to_smt2<W: Write>(&self, writer: &mut W) -> SmtRes<()> {
        Ok(write!(writer, "{self}")?)
    }
}
