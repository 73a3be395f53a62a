//! Kleene iteration, a fixed number of times.

use super::{Argument, ProofRule, Rule, check_depth};
use crate::error::Result;
use crate::program::check::Scope;
use crate::transform::Site;
use crate::{Expr, Stmt};

#[derive(Debug)]
struct Unroll {
    depth: u32,
}

impl Rule {
    /// The loop has the value `Φ^k(T)`, for the [terminator](Rule::with_terminator) `T`. It sees the runs that
    /// leave after fewer than `k` iterations.
    pub fn unroll(k: u32) -> Self {
        Self::new(Unroll { depth: k })
    }
}

impl ProofRule for Unroll {
    fn name(&self) -> &'static str {
        "unrolling"
    }

    fn argument(&self) -> Argument {
        Argument::Iteration
    }

    fn expressions(&self) -> Vec<&Expr> {
        Vec::new()
    }

    fn check(&self, _: &Scope, _: &[Stmt]) -> Result<()> {
        check_depth(self.depth)
    }

    fn value(&self, site: &mut Site<'_, '_, '_>) -> Result<Expr> {
        let terminator = site.terminator();
        let terminator =
            site.blamed(&terminator, &format!("the end of the unrolling, at depth {}", self.depth))?;
        let value = site.iterate(self.depth, &terminator, |site, x| site.phi(x))?;
        site.iterated(value)
    }
}
