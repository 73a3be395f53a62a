//! Finding loop invariants.
//!
//! Clauses are [guessed](guess) in stages of growing cost, and [filtered](houdini) down to those that are inductive,
//! until the obligations follow. [Those that the proofs need](needed) are then written into the program. Nothing here
//! is trusted: the result is proved as if its author had written it.

mod bench;
mod guess;
mod horn;
mod houdini;
mod loops;
mod measures;
mod needed;
mod readback;
mod scalars;
mod sites;
mod stages;

use std::time::Duration;

use self::bench::Bench;
use self::loops::LoopInfo;
use self::sites::Sites;
use crate::interpret::trials::Run;
use crate::{Budget, Clause, Error, Expr, Pool, Program, Span, Var};

/// How far [`Program::infer_with`] looks.
#[derive(Clone, Debug)]
#[must_use]
pub struct InferOptions {
    time: Duration,
    measures: bool,
    horn: bool,
}

impl Default for InferOptions {
    fn default() -> Self {
        Self { time: Duration::from_secs(30), measures: true, horn: true }
    }
}

impl InferOptions {
    /// Searches for up to 30 seconds, with Horn clauses, and for measures too.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how long the search may take. It never takes over two thirds of the budget's time, which leaves some for
    /// the proof.
    pub fn with_time(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Whether to look for a linear measure of each loop that has none.
    pub fn with_measures(self, measures: bool) -> Self {
        Self { measures, ..self }
    }

    /// Whether to ask the solver's engine for Horn clauses, if it has one, where guesses do not suffice.
    pub fn with_horn(self, horn: bool) -> Self {
        Self { horn, ..self }
    }
}

/// What inference added to one loop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InferredLoop {
    /// The name of its procedure.
    pub procedure: String,
    /// Its place, if it was given one.
    pub span: Option<Span>,
    /// The clauses that were added after those that it had.
    pub invariants: Vec<Expr>,
    /// What it may write, if it did not say.
    pub modifies: Option<Vec<Var>>,
    /// A measure, if it had none and one was found.
    pub decreases: Option<Expr>,
}

/// A program with the invariants that were found for it. They are proposals until its conditions are proved.
#[derive(Clone, Debug)]
pub struct Inferred {
    program: Program,
    loops: Vec<InferredLoop>,
}

impl Inferred {
    /// The program with its loops completed.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Every loop, in the order of the procedures and of their text.
    pub fn loops(&self) -> &[InferredLoop] {
        &self.loops
    }
}

impl Program {
    /// Finds invariants, modifies sets and measures for the loops, with the pool's first solver.
    ///
    /// Clauses that a loop has are kept, and must still be proved. What cannot be found within the budget is left out,
    /// and the proof then says what is missing. A failing execution that the search meets is reported by that proof.
    ///
    /// ```
    /// use certes_vcgen::{Budget, Loop, Pool, Procedure, Program, Solver, Stmt, Type, Var};
    ///
    /// let i = Var::new("i", Type::Int);
    /// let count = Loop::new(i.lt(10)).body([Stmt::assign(&i, &i + 1)]);
    /// let main = Procedure::new("main").body([Stmt::declare(&i, 0), count, Stmt::assert(i.equals(10))]);
    /// let pool = Pool::new(Solver::discover()?);
    ///
    /// let inferred = Program::builder().procedure(main).build()?.infer(&pool, &Budget::unlimited())?;
    /// assert_eq!(inferred.loops()[0].invariants[0].to_string(), "i <= 10");
    /// assert!(inferred.program().conditions()?.prove(&pool, &Budget::unlimited()).holds());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn infer(&self, pool: &Pool, budget: &Budget) -> Result<Inferred, Error> {
        self.infer_with(&InferOptions::new(), pool, budget)
    }

    /// [`infer`](Self::infer) with other options.
    pub fn infer_with(
        &self,
        options: &InferOptions,
        pool: &Pool,
        budget: &Budget,
    ) -> Result<Inferred, Error> {
        let loops = LoopInfo::all(self);
        if loops.is_empty() {
            return Ok(Inferred { program: self.clone(), loops: Vec::new() });
        }
        let conditions = self.conditions()?;
        let sites = Sites::of(&conditions, &loops);
        let time = budget.remaining_time().map_or(options.time, |left| options.time.min(left / 3 * 2));
        let budget = budget.clone().with_time(time);
        let found = pool.with_session(&budget, |session| {
            Bench::new(self, &loops, &sites, session).search(options, &budget)
        });
        let Found { clauses, failing_runs } = found.unwrap_or_default();

        let mut clauses = clauses.into_iter();
        let describe = |info: &LoopInfo<'_>| {
            let (invariants, decreases) = clauses.next().unwrap_or_default();
            let span = info.statement.span;
            let placed = |expr: Expr| span.into_iter().fold(expr, Expr::at);
            InferredLoop {
                procedure: info.procedure.name.clone(),
                span,
                invariants: invariants.into_iter().map(placed).collect(),
                modifies: info.looping.modifies.is_none().then(|| info.modified.clone()),
                decreases: decreases.map(placed),
            }
        };
        let loops = Vec::from_iter(loops.iter().map(describe));
        let mut added = loops.iter();
        let program = self.with_loops(failing_runs, &mut |looping| {
            let Some(added) = added.next() else { return };
            looping.invariants.extend(added.invariants.iter().map(Clause::from));
            looping.measure.extend(added.decreases.clone());
            looping.modifies = looping.modifies.take().or(added.modifies.clone());
        })?;
        Ok(Inferred { program, loops })
    }
}

#[derive(Default)]
struct Found {
    /// The invariants and the measure of each loop.
    clauses: Vec<(Vec<Expr>, Option<Expr>)>,
    failing_runs: Vec<Run>,
}
