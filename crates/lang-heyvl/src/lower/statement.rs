use certes_expectation::{Distribution, Rule, Stmt, Var};
use certes_syntax::{Diagnostic, Span, with_stack};

use super::Lowering;
use crate::ast::{self, ExprKind, StmtKind};
use crate::{Result, error};

pub(super) const DISTRIBUTIONS: [&str; 5] = ["flip", "ber", "unif", "binom", "hyper"];

impl Lowering<'_> {
    pub(super) fn block(&mut self, written: &[ast::Stmt]) -> Result<Vec<Stmt>> {
        self.scoped(|this| {
            let mut block = Vec::new();
            for statement in written {
                let outer = this.message;
                this.message = this.error_message(&statement.annotations)?.or(outer);
                let lowered = with_stack(|| this.statement(statement, &mut block))?.at(statement.span);
                block.push(
                    std::mem::replace(&mut this.message, outer).into_iter().fold(lowered, Stmt::with_message),
                );
            }
            Ok(block)
        })
    }

    /// A declaration with a value adds the bare declaration to `block`, and gives the assignment.
    fn statement(&mut self, written: &ast::Stmt, block: &mut Vec<Stmt>) -> Result<Stmt> {
        let rule = self.rule(&written.annotations)?;
        if let (Some((_, span)), false) = (&rule, matches!(written.kind, StmtKind::While(..))) {
            return error(self.source, *span, "this annotation belongs before a `while` loop");
        }
        Ok(match &written.kind {
            StmtKind::Block(statements) => Stmt::block(self.block(statements)?),
            StmtKind::Var(parameter, value) => {
                // The value is read in the scope before the declaration.
                let var = Var::new(self.text(parameter.name), self.ty(&parameter.ty)?);
                let targets = std::slice::from_ref(&var);
                let assignment = value.as_ref().map(|value| self.assignment(targets, value)).transpose()?;
                self.bind(parameter.name, &var)?;
                let declaration = Stmt::declare(&var);
                block.extend(assignment.is_some().then(|| declaration.clone()));
                assignment.unwrap_or(declaration)
            }
            StmtKind::Assign(targets, value) => {
                self.vars(targets).and_then(|targets| self.assignment(&targets, value))?
            }
            StmtKind::Havoc(direction, names) => Stmt::havoc(*direction, &self.vars(names)?),
            StmtKind::Unary(make, expectation) => make(self.expr(expectation)?),
            StmtKind::Plain(statement) => statement.clone(),
            StmtKind::If(condition, [then, otherwise]) => {
                Stmt::if_else(self.expr(condition)?, self.block(then)?, self.block(otherwise)?)
            }
            StmtKind::Choose(choice, [first, second]) => {
                Stmt::choose(*choice, self.block(first)?, self.block(second)?)
            }
            StmtKind::While(guard, body) => {
                // It is about the least fixed point, unless a calculus says otherwise.
                let bare = self.allows_bare_loops.then(|| Rule::unroll(0).with_terminator(0));
                let Some(rule) = rule.map(|(rule, _)| rule).or(bare) else {
                    let keyword = Span::new(written.span.start(), written.span.start() + "while".len());
                    let error = Diagnostic::error("a loop needs a proof rule").at(self.source, keyword);
                    return Err(
                        error.with_help("put `@invariant(…)`, `@unroll(…)` or another rule before it")
                    );
                };
                Stmt::while_loop(self.expr(guard)?, rule, self.block(body)?)
            }
        })
    }

    fn vars(&mut self, names: &[Span]) -> Result<Vec<Var>> {
        names.iter().map(|&name| self.var(name)).collect()
    }

    fn assignment(&mut self, targets: &[Var], value: &ast::Expr) -> Result<Stmt> {
        let mut distribution = None;
        match &value.kind {
            ExprKind::Parenthesised(inner) => return with_stack(|| self.assignment(targets, inner)),
            ExprKind::Call(name, arguments) => match self.callables.get(self.text(*name)) {
                Some(&(declared, None)) => {
                    self.outline.refer(*name, declared);
                    return Ok(Stmt::call(self.text(*name), self.exprs(arguments)?, targets));
                }
                Some(_) => {}
                None => distribution = self.distribution(*name, arguments)?,
            },
            _ => {}
        }
        match (targets, distribution) {
            ([target], Some(distribution)) => Ok(Stmt::sample(target, distribution)),
            ([target], None) => Ok(Stmt::assign(target, self.expr(value)?)),
            (_, distribution) => {
                // An unknown name is the likelier fault.
                distribution.is_none().then(|| self.expr(value)).transpose()?;
                error(
                    self.source,
                    value.span,
                    format!("this has one value, which cannot go to {} variables", targets.len()),
                )
            }
        }
    }

    fn distribution(&mut self, name: Span, arguments: &[ast::Expr]) -> Result<Option<Distribution>> {
        Ok(Some(match (self.text(name), arguments) {
            ("flip", [probability]) => Distribution::flip(self.expr(probability)?),
            ("ber", [yes, no]) => Distribution::bernoulli(self.count(yes)?, self.count(no)?),
            ("unif", [least, greatest]) => Distribution::uniform(self.count(least)?, self.count(greatest)?),
            ("binom", [n, yes, no]) => {
                Distribution::binomial(self.count(n)?, self.count(yes)?, self.count(no)?)
            }
            ("hyper", [all, marked, n]) => {
                Distribution::hypergeometric(self.count(all)?, self.count(marked)?, self.count(n)?)
            }
            ("flip", _) => return self.wrong_count(name, "1", arguments.len()),
            ("ber" | "unif", _) => return self.wrong_count(name, "2", arguments.len()),
            ("binom" | "hyper", _) => return self.wrong_count(name, "3", arguments.len()),
            _ => return Ok(None),
        }))
    }
}
