//! All executions up to a bound, as one query. Checks narrow the path, as a failed one ends execution.

use certes_smt_bridge::{Query, Sort, Term};
use rustc_hash::FxHashMap;

use super::{Executor, Settings, fence};
use crate::conditions::Site;
use crate::conditions::ledger::{Scope, Version};
use crate::error::Result;
use crate::program::Item;
use crate::program::stmt::Target;
use crate::{Kind, Loop, Origin, Program, Stmt, Type, Var};

/// Iterations whose guard folds to true add no branch, so this many are not counted against the bound.
const FREE_ITERATIONS: usize = 2_000;

#[derive(Default)]
pub(crate) struct Unrolling {
    /// What every execution satisfies.
    pub(crate) query: Query,
    pub(crate) inputs: Vec<(Var, Term)>,
    /// Each free choice, in the order of execution, with a variable that says whether it is made.
    pub(crate) choices: Vec<(Term, Version)>,
    /// The ways in which each check can be the first to fail.
    pub(crate) failures: FxHashMap<Site, Vec<Term>>,
    /// How many iterations of each loop, and how many nested recursive calls, are followed.
    bound: usize,
    free_iterations: usize,
    recursion: usize,
}

pub(crate) fn unroll(
    program: &Program,
    owner: Option<Item>,
    settings: Settings,
    bound: usize,
) -> Result<Unrolling> {
    let mut executor = Executor::new(program, owner, settings);
    executor.unrolling = Some(Unrolling { bound, free_iterations: FREE_ITERATIONS, ..Unrolling::default() });
    executor.owner()?;
    Ok(Unrolling { query: executor.chain.query.assert(fence()), ..executor.unrolling.unwrap_or_default() })
}

impl Executor<'_> {
    /// A version with any value, which an execution must be told.
    pub(super) fn choose(&mut self, name: &str, ty: &Type) -> Result<Version> {
        let version = self.arbitrary(name, ty)?;
        if let Some(unrolling) = &mut self.unrolling {
            let made = Term::var(&format!("chosen.{}", unrolling.choices.len()), Sort::Bool);
            unrolling.choices.push((made.clone(), version.clone()));
            self.note(made.equals(&self.state.path)?);
        }
        Ok(version)
    }

    fn limits(&mut self) -> &mut Unrolling {
        self.unrolling.get_or_insert_default()
    }

    pub(super) fn unroll_loop(&mut self, statement: &Stmt, looping: &Loop) -> Result<()> {
        self.invariants(statement, looping, Kind::InvariantEntry)?;
        let mut exits = Vec::new();
        let waiting = self.jumps.len();
        let mut left = self.limits().bound;
        while !self.is_dead() {
            let head = self.scope();
            self.before_guard(statement, looping)?;
            if self.is_dead() {
                break;
            }
            let fork = self.fork(&looping.guard, &self.scope())?;
            self.take(&fork, false, Origin::NegatedGuard)?;
            exits.push(self.state.clone());
            let certain = fork.term.as_bool() == Some(true) && looping.guard.as_literal().is_none();
            let free = &mut self.limits().free_iterations;
            let count = if certain && *free > 0 { free } else { &mut left };
            let Some(fewer) = count.checked_sub(1) else { break };
            *count = fewer;
            self.take(&fork, true, Origin::Guard)?;
            self.iterate(statement, looping, &head)?;
        }
        exits.extend(self.jumps_to(&Target::Break, waiting));
        self.join(exits)
    }

    /// Inlines a call, unless recursion has reached the bound.
    pub(super) fn follow_call(&mut self, callee: usize, scope: Scope) -> Result<Scope> {
        let step = usize::from(self.recurses(Item::Procedure(callee)));
        if self.limits().recursion + step > self.limits().bound {
            self.state.ended = true;
            return Ok(scope);
        }
        self.limits().recursion += step;
        let after = self.inline(callee, scope)?;
        self.limits().recursion -= step;
        Ok(after)
    }
}
