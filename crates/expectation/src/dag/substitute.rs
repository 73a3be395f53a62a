//! Simultaneous substitution that visits each shared node once, and captures nothing.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Dag;
use crate::error::Result;
use crate::program::expr::{Binder, Kind};
use crate::{BigRational, Error, Expr, Function, Value, Var, deeper};

/// Variables in ascending order, each with a simplified value.
type Values = Vec<(Var, Expr)>;

/// What each set of values has made of each node so far. An unrolling applies the same few sets again and
/// again, to graphs that are mostly old.
pub(super) type Memory = IndexMap<Values, FxHashMap<Expr, Expr>, FxBuildHasher>;

/// Repeated squaring would otherwise fill the memory within one step.
const MAX_BITS: u64 = 1 << 17;

fn check_size(expr: &Expr) -> Result<()> {
    let is_huge = |number: &BigRational| number.numer().bits().max(number.denom().bits()) > MAX_BITS;
    match expr.kind() {
        Kind::Literal(Value::Real(number)) if is_huge(number) => {}
        Kind::Linear(weights) if weights.iter().any(|weight| is_huge(&weight.0)) => {}
        _ => return Ok(()),
    }
    Err(Error::limitation(format!("a number has more than the limit of {MAX_BITS} bits")))
}

fn lookup<'a>(values: &'a Values, var: &Var) -> Option<&'a Expr> {
    values.binary_search_by(|(own, _)| own.cmp(var)).ok().map(|at| &values[at].1)
}

impl Dag<'_> {
    /// The number under which the memory knows these values.
    fn enter(&mut self, mut values: Values) -> usize {
        values.sort_by(|a, b| a.0.cmp(&b.0));
        let entry = self.memory.entry(values);
        let scope = entry.index();
        entry.or_default();
        scope
    }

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
        let scope = self.enter(values);
        self.rewrite(expr, scope)
    }

    /// The simplified expression, with what `replace` makes of each call from its new arguments.
    pub(crate) fn replace_calls(
        &mut self,
        expr: &Expr,
        replace: &impl Fn(&mut Self, &Function, Vec<Expr>) -> Result<Expr>,
        known: &mut FxHashMap<Expr, Expr>,
    ) -> Result<Expr> {
        if let Some(known) = known.get(expr) {
            return Ok(known.clone());
        }
        let operands = expr.operands().iter().map(|part| deeper(|| self.replace_calls(part, replace, known)));
        let operands = operands.collect::<Result<_>>()?;
        let result = match expr.kind() {
            Kind::Call(function) => replace(self, function, operands)?,
            _ => self.rebuild(expr, operands)?,
        };
        known.insert(expr.clone(), result.clone());
        Ok(result)
    }

    fn rewrite(&mut self, expr: &Expr, scope: usize) -> Result<Expr> {
        let values = &self.memory.keys()[scope];
        if self.owns(expr) && !values.iter().any(|(var, _)| expr.mentions(var)) {
            return Ok(expr.clone());
        }
        if let Kind::Var(var) = expr.kind() {
            return Ok(lookup(values, var).cloned().unwrap_or_else(|| self.var(var)));
        }
        if let Some(known) = self.memory[scope].get(expr) {
            return Ok(known.clone());
        }
        self.step()?;
        let result = deeper(|| self.rewrite_parts(expr, scope))?;
        check_size(&result)?;
        self.remembered += 1;
        self.memory[scope].insert(expr.clone(), result.clone());
        Ok(result)
    }

    fn rewrite_all(&mut self, exprs: &[Expr], scope: usize) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.rewrite(expr, scope)).collect()
    }

    fn rewrite_parts(&mut self, expr: &Expr, scope: usize) -> Result<Expr> {
        match (expr.kind(), expr.operands()) {
            (Kind::Apply(crate::Op::Ite), [condition, then, otherwise]) => {
                // The branch that is not taken may be most of the graph.
                if let Some(holds) = self.rewrite(condition, scope)?.as_bool() {
                    return self.rewrite(if holds { then } else { otherwise }, scope);
                }
            }
            (Kind::Let(var), [value, body]) => {
                let mut values = self.memory.keys()[scope].clone();
                values.retain(|(own, _)| own != var && body.mentions(own));
                values.push((var.clone(), self.rewrite(value, scope)?));
                let inner = self.enter(values);
                return self.rewrite(body, inner);
            }
            (Kind::Bind(binder), operands) => {
                let (binder, values) = self.avoid_capture(expr, binder, self.memory.keys()[scope].clone());
                let inner = self.enter(values);
                let operands = self.rewrite_all(operands, inner)?;
                return Ok(self.bind(binder, operands));
            }
            _ => {}
        }
        let operands = self.rewrite_all(expr.operands(), scope)?;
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
