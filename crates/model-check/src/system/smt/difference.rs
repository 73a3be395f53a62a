//! Compares the solver's form of expressions with their values in given cases.

use certes_base::Budget;
use certes_lasso::Reason;
use certes_smt_bridge::{Substitution, Term};

use super::Prover;
use super::encode::{Encoded, Encoder};
use super::link::{GaveUp, Goal, Link, Solved};
use crate::system::Expr;

impl Prover {
    /// Has the solver evaluate its own form of `results`, to compare that with a reference. Each case gives a
    /// constant for each of `variables`, and then for each of `results`. The answer is the position of the first
    /// case in which those are not the results.
    pub fn first_difference(
        &self,
        variables: &[Expr],
        results: &[Expr],
        cases: &[Vec<Expr>],
        budget: &Budget,
    ) -> Result<Option<usize>, Reason> {
        if cases.iter().any(|case| case.len() != variables.len() + results.len()) {
            return Err(Reason::GaveUp("a case needs one value for each variable and each result".into()));
        }
        let ids = |exprs: &[Expr]| {
            let ids = exprs.iter().map(|&expr| self.problem.system.terms.id(expr));
            ids.collect::<Result<Vec<_>, _>>().map_err(|error| GaveUp(Reason::GaveUp(error.to_string())))
        };
        let goal = Goal { problem: &self.problem, solver: &self.solver, budget, assumed: &[] };
        let search = || -> Solved<_> {
            let mut link = Link::new(goal, &ids(results)?)?;
            let mut encoded = |exprs: &[Expr]| -> Solved<Vec<Term>> {
                ids(exprs)?.into_iter().map(|id| Ok(link.encoder.at(id, 0)?)).collect()
            };
            let (variables, results, mut agreements) = (encoded(variables)?, encoded(results)?, Vec::new());
            for case in cases {
                let mut values = encoded(case)?.into_iter();
                let pairs = variables
                    .iter()
                    .zip(&mut values)
                    .map(|(variable, value)| Ok((variable.clone(), Encoder::widened(&value, variable)?)));
                let mut substitution = Substitution::new(pairs.collect::<Encoded<Vec<_>>>()?)?;
                let each = results.iter().zip(values).map(|(result, value)| {
                    let result = Encoder::widened(&substitution.apply(result), &value)?;
                    result.equals(&Encoder::widened(&value, &result)?)
                });
                agreements.push(Term::all(each.collect::<Result<Vec<_>, _>>()?)?);
            }
            // Halving finds the first difference, and takes one query if there is none.
            let (mut agreed, mut differs, mut end) = (0, None, agreements.len());
            while agreed < end {
                if link.is_satisfiable(&[Term::all(agreements[agreed..end].iter().cloned())?.not()?])? {
                    differs = Some(end - 1);
                } else {
                    agreed = end;
                }
                end = differs.map_or(agreed, |last| (agreed + last).div_ceil(2));
            }
            Ok(differs)
        };
        search().map_err(|GaveUp(reason)| reason)
    }
}
