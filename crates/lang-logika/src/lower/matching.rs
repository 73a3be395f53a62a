//! `match`, as a chain of branches of which the last must be taken.

use certes_syntax::Span;
use certes_vcgen::{Expr, Op, Type, Var};

use super::control::{Arm, halts};
use super::members::exhaustive;
use super::patterns::Matched;
use super::scope::Binding;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Case, Form, Node};
use crate::notation::CHECKED;
use crate::types::Ty;

/// What is matched.
struct Subject<'n, 'a> {
    written: &'n Node<'a>,
    value: Expr,
    ty: Ty,
    /// The whole `match`.
    span: Span,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn match_cases(
        &mut self,
        written: &Node<'a>,
        cases: &[Case<'a>],
        expected: Option<&Ty>,
        span: Span,
    ) -> Result<Typed> {
        let subject = self.operand(written, None)?;
        let ty = subject.ty.clone();
        self.with_subject(subject, written.span, |this, value| {
            this.cases(&Subject { written, value: value.clone(), ty, span }, cases, expected)
        })
    }

    /// Evaluates a value once, for work that uses it many times.
    pub(super) fn with_subject(
        &mut self,
        subject: Typed,
        span: Span,
        work: impl FnOnce(&mut Self, &Expr) -> Result<Typed>,
    ) -> Result<Typed> {
        if subject.expr.as_var().is_some() {
            return work(self, &subject.expr);
        }
        let var = self.temporary(subject.expr.span().unwrap_or(span), &subject.ty);
        let arm = self.with_bound(vec![(var.clone(), subject.expr)], |this| work(this, &var.expr()))?;
        Ok(self.close(arm, span))
    }

    fn cases(
        &mut self,
        subject: &Subject<'_, 'a>,
        cases: &[Case<'a>],
        expected: Option<&Ty>,
    ) -> Result<Typed> {
        let (case, rest) = (&cases[0], &cases[1..]);
        let matched = self.pattern(&case.pattern, &subject.value, &subject.ty)?;
        let test = match &case.guard {
            Some(guard) => Some(self.guarded_test(&matched, guard)?),
            None => matched.test(),
        };
        if rest.is_empty() {
            let check = test.map(|test| (Var::new(CHECKED, Type::Bool), exhaustive(test, subject.span)));
            let arm = self.case_body(subject, case, &matched, check, expected)?;
            return Ok(self.close(arm, subject.span));
        }
        let taken =
            |this: &mut Self, expected: Option<&Ty>| this.case_body(subject, case, &matched, None, expected);
        let passed =
            |this: &mut Self, expected: Option<&Ty>| this.capture(|this| this.cases(subject, rest, expected));
        let test = test.unwrap_or(true.into()).at(case.pattern.span);
        self.fork(test, [&taken, &passed], halts(&case.body), expected, subject.span)
    }

    /// The pattern's test and the guard, in which the pattern's variables stand for parts of the subject.
    fn guarded_test(&mut self, matched: &Matched<'a>, guard: &Node<'a>) -> Result<Expr> {
        let writes = self.frame.writes;
        let test = self.scoped(|this| {
            for (name, value, ty) in &matched.bound {
                this.bind(*name, Binding::new(*name, value, ty.clone()))?;
            }
            match matched.test() {
                Some(test) => this.short_circuit(Op::And, test, guard, guard.span),
                None => this.typed(guard, &Ty::Bool),
            }
        })?;
        // Later cases would test a subject that has changed.
        if self.frame.writes != writes {
            return self.unsupported(guard.span, "a guard that writes a variable");
        }
        Ok(test.expr)
    }

    /// `check` is evaluated before anything else.
    fn case_body(
        &mut self,
        subject: &Subject<'_, 'a>,
        case: &Case<'a>,
        matched: &Matched<'a>,
        check: Option<(Var, Expr)>,
        expected: Option<&Ty>,
    ) -> Result<Arm> {
        self.scoped(|this| {
            let mut bound = Vec::from_iter(check);
            let mut aliases = Vec::new();
            for (name, value, ty) in &matched.bound {
                let var = Var::new(name.text, ty.lowered());
                aliases.extend(ty.holds_mutable().then(|| var.clone()));
                bound.push((var, value.clone().at(name.span)));
            }
            if !aliases.is_empty() {
                aliases.extend(this.mutable_variables_in(subject.written));
            }
            for ((name, _, ty), (var, _)) in
                matched.bound.iter().zip(&bound[bound.len() - matched.bound.len()..])
            {
                this.bind(*name, Binding::new(*name, var, ty.clone()))?;
            }
            this.with_bound(bound, |this| {
                if let Form::Induct(_) = *subject.written.form {
                    let mut parts = matched.smaller.iter();
                    parts.try_for_each(|part| this.hypothesis(&subject.value, part, case.pattern.span))?;
                }
                let (statements, value) = this.borrowing(aliases, |this| this.arm(&case.body, expected))?;
                this.frame.emitted.extend(statements);
                Ok(value)
            })
        })
    }
}
