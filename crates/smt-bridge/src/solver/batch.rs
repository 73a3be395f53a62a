//! Questions that are put to a new process as one script: a whole file, or Horn clauses.

use std::fmt::Write;

use super::formula;
use super::process::{Process, excerpt};
use crate::term::script::Script;
use crate::{Budget, CancelToken, Function, Profile, Reason, Solver, SolverError, Status, StopReason, Term};

/// Z3 would otherwise change the clauses, and then state the solution with quantifiers.
const HORN_OPTIONS: [&str; 3] = ["slice", "inline_linear", "inline_eager"];

fn status(reply: &[u8]) -> Result<Status, SolverError> {
    match reply {
        b"sat" => Ok(Status::Sat),
        b"unsat" => Ok(Status::Unsat),
        b"unknown" => Ok(Status::Unknown(Reason::Incomplete("unknown".to_owned()))),
        other => Err(SolverError::Nonsense(format!("`{}` is not a verdict", excerpt(other)))),
    }
}

impl Solver {
    /// Runs a script that prints nothing but the answer to each `(check-sat)`, and gives those answers. Each such
    /// command must have a line to itself.
    ///
    /// ```
    /// use certes_smt_bridge::{Budget, Solver, Status};
    ///
    /// let script = "(set-logic ALL)\n(assert (> 1 2))\n(check-sat)\n";
    /// assert_eq!(Solver::discover()?.run_script(script, &Budget::unlimited())?, [Status::Unsat]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_script(&self, script: &str, budget: &Budget) -> Result<Vec<Status>, SolverError> {
        let watch = || budget.check().map_err(Reason::Stopped);
        let mut process = Process::start(self)?;
        let text = format!("(set-option :print-success false)\n{script}\n");
        let mut input = text.as_bytes();
        let mut statuses = Vec::new();
        let checks = script.lines().filter(|line| line.trim() == "(check-sat)").count();
        while statuses.len() < checks {
            match process.reply(&mut input, &watch)? {
                // A solver that acknowledges commands by default does so again after each reset.
                b"success" => {}
                reply => statuses.push(status(reply)?),
            }
        }
        Ok(statuses)
    }

    /// Whether it can [solve Horn clauses](Self::solve_horn), which only Z3 can.
    pub fn solves_horn(&self) -> bool {
        self.profile == Profile::Z3
    }

    /// Looks for a meaning of `predicate` under which each clause holds for all values of its variables, and gives
    /// that meaning at `arguments`. It is `None` if the solver finds that there is none, or gives up.
    ///
    /// The meaning is only read back, so confirm it before relying on it.
    pub fn solve_horn(
        &self,
        (predicate, arguments): (&Function, &[Term]),
        clauses: &[Term],
        abandon: &CancelToken,
        budget: &Budget,
    ) -> Result<Option<Term>, SolverError> {
        let watch = || match abandon.is_cancelled() {
            true => Err(Reason::Stopped(StopReason::Cancelled)),
            false => budget.check().map_err(Reason::Stopped),
        };
        let mut text = "(set-logic HORN)\n".to_owned();
        for option in HORN_OPTIONS {
            let _ = writeln!(text, "(set-option :fp.xform.{option} false)");
        }
        let mut script = Script::default();
        for clause in clauses {
            let variables = clause.vars();
            let closed =
                if variables.is_empty() { clause.clone() } else { Term::forall(&variables, clause, &[])? };
            script.assert(&closed, None)?;
        }
        text += script.text();
        text += "(check-sat)\n";
        let mut process = Process::start(self)?;
        if status(process.reply(&mut text.as_bytes(), &watch)?)? != Status::Sat {
            return Ok(None);
        }
        let model = process.reply(&mut &b"(get-model)\n"[..], &watch)?;
        formula::definition(&String::from_utf8_lossy(model), predicate, arguments).map(Some)
    }
}
