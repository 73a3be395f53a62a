//! Questions that are put to a new process as one script: a whole file, or Horn clauses.

use std::fmt::Write;

use super::process::{Process, Watch, excerpt};
use crate::parse::{Interpretation, Parser};
use crate::term::script::Script;
use crate::{
    Budget, CancelToken, Function, Horn, HornAnswer, Profile, Reason, Solver, SolverError, Status,
    StopReason, Term,
};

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

    /// Whether it can [solve Horn clauses](Self::solve_clauses), which only Z3 can.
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
        let mut script = Script::default();
        for clause in clauses {
            let variables = clause.vars();
            let closed =
                if variables.is_empty() { clause.clone() } else { Term::forall(&variables, clause, &[])? };
            script.assert(&closed, None)?;
        }
        let watch = || match abandon.is_cancelled() {
            true => Err(Reason::Stopped(StopReason::Cancelled)),
            false => budget.check().map_err(Reason::Stopped),
        };
        match self.run_horn(script.text(), &mut [predicate].into_iter(), &watch)? {
            HornAnswer::Solved(meanings) => Ok(Some(meanings[0].1.apply(arguments.iter().cloned())?)),
            _ => Ok(None),
        }
    }

    /// Looks for meanings of the predicates under which all the clauses hold.
    pub fn solve_clauses(&self, horn: &Horn, budget: &Budget) -> Result<HornAnswer, SolverError> {
        if !self.solves_horn() {
            return Ok(HornAnswer::Unknown(Reason::Incomplete(
                "it has no engine for Horn clauses".to_owned(),
            )));
        }
        match self
            .run_horn(&horn.commands()?, &mut horn.predicates(), &|| budget.check().map_err(Reason::Stopped))
        {
            Err(SolverError::Stopped(reason)) => Ok(HornAnswer::Unknown(reason)),
            answer => answer,
        }
    }

    fn run_horn(
        &self,
        commands: &str,
        predicates: &mut dyn Iterator<Item = &Function>,
        watch: Watch<'_>,
    ) -> Result<HornAnswer, SolverError> {
        let mut text = "(set-logic HORN)\n".to_owned();
        for option in HORN_OPTIONS {
            let _ = writeln!(text, "(set-option :fp.xform.{option} false)");
        }
        text += commands;
        text += "(check-sat)\n";
        let mut process = Process::start(self)?;
        match status(process.reply(&mut text.as_bytes(), watch)?)? {
            Status::Sat => {}
            Status::Unsat => return Ok(HornAnswer::Refuted),
            Status::Unknown(reason) => return Ok(HornAnswer::Unknown(reason)),
        }
        let model = String::from_utf8_lossy(process.reply(&mut &b"(get-model)\n"[..], watch)?).into_owned();
        let meanings = predicates.map(|predicate| Ok((predicate.clone(), meaning(&model, predicate)?)));
        meanings.collect::<Result<_, _>>().map(HornAnswer::Solved)
    }
}

/// A predicate that the model leaves out is one that nothing depends on.
fn meaning(model: &str, predicate: &Function) -> Result<Interpretation, SolverError> {
    let read = Parser::interpretation(model, predicate)
        .map_err(|error| SolverError::Nonsense(error.message().to_owned()))?;
    Ok(read.unwrap_or_else(|| {
        let parameter = |(at, sort): (usize, &crate::Sort)| Term::internal(format!("!b{at}"), sort.clone());
        Interpretation {
            parameters: predicate.parameters().iter().enumerate().map(parameter).collect(),
            body: Term::bool(true),
        }
    }))
}
