//! `SQRT`, `LN`, `SIN` and their kin, as external functions of which only bounds are known.
//!
//! The bounds are linear, and hold of the exact value and of one that is rounded.

use certes_controller::{Clause, Expr, Function, Type};
use certes_syntax::{Diagnostic, Severity, Source, Span};

use super::operand::Operand;
use super::{Parsed, Parser};
use crate::names::{Entry, Meaning, Names};

/// Conditions on the argument `x`, and on it and the result `y`.
#[derive(Clone, Copy)]
pub(super) struct Contract {
    domain: Option<&'static str>,
    bounds: Option<&'static str>,
}

pub(super) fn contract(title: &str) -> Option<Contract> {
    let (domain, bounds) = match title {
        "SQRT" => (Some("x >= 0.0"), Some("y >= MIN(x, 1.0) AND y <= MAX(x, 1.0) AND (x > 0.0 OR y = 0.0)")),
        "LN" | "LOG" => (Some("x > 0.0"), Some("y <= x AND (x < 1.0 OR y >= 0.0) AND (x > 1.0 OR y <= 0.0)")),
        "EXP" => (None, Some("y >= 0.0 AND (x < 0.0 OR y >= 1.0) AND (x > 0.0 OR y <= 1.0)")),
        "SIN" | "COS" => (None, Some("ABS(y) <= 1.0")),
        "TAN" => (None, None),
        "ASIN" => (Some("ABS(x) <= 1.0"), Some("ABS(y) <= 1.571")),
        "ACOS" => (Some("ABS(x) <= 1.0"), Some("y >= 0.0 AND y <= 3.142")),
        "ATAN" => (None, Some("ABS(y) <= 1.571")),
        _ => return None,
    };
    Some(Contract { domain, bounds })
}

impl Parser<'_> {
    pub(super) fn bounded(
        &mut self,
        title: &str,
        contract: Contract,
        argument: &Operand,
        span: Span,
    ) -> Parsed<Expr> {
        if !self.has_prelude() {
            return Err(self.unsupported_at(span, &format!("outside a body, {title} is")));
        }
        self.note_type("LREAL");
        let function = match self.platform.functions.get(title) {
            Some(known) => known.clone(),
            None => self.bounded_function(title, contract, span)?,
        };
        let argument = self.coerced(argument, &Type::Real)?;
        let call = self.built(span, Expr::call(&function, vec![argument]))?;
        // Each evaluation of the call could give another value.
        self.kept(call.at(span), span)
    }

    fn bounded_function(&mut self, title: &str, contract: Contract, span: Span) -> Parsed<Function> {
        let mut builder = self.built(span, Function::builder(title, Type::Real, span))?;
        let parameter = self.built(span, builder.parameter("x", Type::Real))?;
        let mut names = Names::default();
        for (name, var) in [("x", parameter), ("y", builder.result().clone())] {
            names
                .locals
                .insert(name.to_owned(), Entry { name: name.to_owned(), meaning: Meaning::Var(var), span });
        }
        let clause = |text: &str| {
            let condition = Parser::whole(&Source::new(title, text), names.clone(), &Type::Bool)?;
            self.built(span, Clause::new(text.replace('y', title), condition)).map(|clause| clause.at(span))
        };
        if let Some(domain) = contract.domain {
            builder.require(clause(domain)?);
        }
        if let Some(bounds) = contract.bounds {
            builder.ensure(clause(bounds)?);
        }
        let reason = "the mathematical function keeps within these bounds";
        let function = self.built(span, builder.external(&format!("bounds_of_{title}"), reason))?;
        self.platform.functions.insert(title.to_owned(), function.clone());
        let note =
            format!("only bounds of {title} are known, so a claim that does not follow from them is unknown");
        self.platform.notes.push(Diagnostic::new(Severity::Note, note).at(self.source, span));
        Ok(function)
    }
}
