//! Simultaneous substitution that visits each shared node once, and captures nothing.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Dag;
use crate::error::Result;
use crate::program::expr::{Binder, Kind};
use crate::{Expr, Var, deeper};

/// Variables in ascending order, each with a simplified value.
type Values = Vec<(Var, Expr)>;

/// Binders change the values in force. Each distinct set of them has its own memory.
type Scopes = IndexMap<Values, FxHashMap<Expr, Expr>, FxBuildHasher>;

fn lookup<'a>(values: &'a Values, var: &Var) -> Option<&'a Expr> {
    values.binary_search_by(|(own, _)| own.cmp(var)).ok().map(|at| &values[at].1)
}

fn enter(scopes: &mut Scopes, mut values: Values) -> usize {
    values.sort_by(|a, b| a.0.cmp(&b.0));
    let entry = scopes.entry(values);
    let scope = entry.index();
    entry.or_default();
    scope
}

impl Dag<'_> {
    pub(crate) fn simplify(&mut self, expr: &Expr) -> Result<Expr> {
        self.substitute(expr, [])
    }

    /// The simplified expression with values for distinct variables.
    pub(crate) fn substitute(
        &mut self,
        expr: &Expr,
        values: impl IntoIterator<Item = (Var, Expr)>,
    ) -> Result<Expr> {
        let used = values.into_iter().filter(|(var, _)| expr.mentions(var));
        let values = used.map(|(var, value)| Ok((var, self.simplify(&value)?))).collect::<Result<_>>()?;
        let mut scopes = Scopes::default();
        let scope = enter(&mut scopes, values);
        self.rewrite(expr, &mut scopes, scope)
    }

    fn rewrite(&mut self, expr: &Expr, scopes: &mut Scopes, scope: usize) -> Result<Expr> {
        let values = &scopes.keys()[scope];
        if self.owns(expr) && !values.iter().any(|(var, _)| expr.mentions(var)) {
            return Ok(expr.clone());
        }
        if let Kind::Var(var) = expr.kind() {
            return Ok(lookup(values, var).cloned().unwrap_or_else(|| self.var(var)));
        }
        if let Some(known) = scopes[scope].get(expr) {
            return Ok(known.clone());
        }
        self.step()?;
        let result = deeper(|| self.rewrite_parts(expr, scopes, scope))?;
        scopes[scope].insert(expr.clone(), result.clone());
        Ok(result)
    }

    fn rewrite_all(&mut self, exprs: &[Expr], scopes: &mut Scopes, scope: usize) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.rewrite(expr, scopes, scope)).collect()
    }

    fn rewrite_parts(&mut self, expr: &Expr, scopes: &mut Scopes, scope: usize) -> Result<Expr> {
        match (expr.kind(), expr.operands()) {
            (Kind::Apply(crate::Op::Ite), [condition, then, otherwise]) => {
                // The branch that is not taken may be most of the graph.
                if let Some(holds) = self.rewrite(condition, scopes, scope)?.as_bool() {
                    return self.rewrite(if holds { then } else { otherwise }, scopes, scope);
                }
            }
            (Kind::Let(var), [value, body]) => {
                let mut values = scopes.keys()[scope].clone();
                values.retain(|(own, _)| own != var && body.mentions(own));
                values.push((var.clone(), self.rewrite(value, scopes, scope)?));
                let inner = enter(scopes, values);
                return self.rewrite(body, scopes, inner);
            }
            (Kind::Bind(binder), operands) => {
                let (binder, values) = self.avoid_capture(expr, binder, scopes.keys()[scope].clone());
                let inner = enter(scopes, values);
                let operands = self.rewrite_all(operands, scopes, inner)?;
                return Ok(self.bind(binder, operands));
            }
            _ => {}
        }
        let operands = self.rewrite_all(expr.operands(), scopes, scope)?;
        self.rebuild(expr, operands)
    }

    /// The binder, renamed where a value mentions its variables, and the values in force under it.
    fn avoid_capture(&mut self, quantified: &Expr, binder: &Binder, mut values: Values) -> (Binder, Values) {
        values.retain(|(var, _)| quantified.mentions(var));
        let mut binder = binder.clone();
        for position in 0..binder.vars.len() {
            let var = binder.vars[position].clone();
            let is_captured = |var: &Var| values.iter().any(|(_, value)| value.mentions(var));
            if is_captured(&var) {
                let mut fresh = var.clone();
                while is_captured(&fresh) || quantified.mentions(&fresh) || binder.vars.contains(&fresh) {
                    let primed = || Var::new(format!("{fresh}'"), var.ty().clone());
                    fresh = self.renamed.entry(fresh.clone()).or_insert_with(primed).clone();
                }
                values.push((var, self.var(&fresh)));
                binder.vars[position] = fresh;
            }
        }
        (binder, values)
    }
}
