//! Termination: measures that are given, and measures that are guessed for recursive functions.

use certes_smt_bridge::Term;

use super::{Check, Executor};
use crate::conditions::ledger::Scope;
use crate::error::Result;
use crate::program::Item;
use crate::{Expr, Kind, Span, Type, Var};

/// Each guess is a query, and there is one for every pair of parameters.
const MAX_GUESSES: usize = 40;

/// A measure, with what its variables stand for.
type Reading<'a> = (&'a [Expr], &'a Scope);

impl Executor<'_> {
    /// Whether a call from the running code can lead back to it.
    pub(super) fn recurses(&self, callee: Item) -> bool {
        let analysis = self.program.analysis();
        self.running.is_some_and(|running| analysis[running].component == analysis[callee].component)
    }

    /// Requires one reading to be lexicographically below another, at a part that was not negative.
    pub(super) fn lowers(
        &mut self,
        before: Reading<'_>,
        after: Reading<'_>,
        call: Option<&Expr>,
        span: Option<Span>,
    ) -> Result<()> {
        let (mut scope, mut condition) = (Scope::default(), None);
        for (earlier, later) in before.0.iter().zip(after.0).rev() {
            let alike = earlier.checked_ty() == later.checked_ty()
                && matches!(later.checked_ty(), Type::Machine { .. });
            let mut read = |part: &Expr, from: &Scope| -> Result<Var> {
                let part = if alike { part.clone() } else { part.cast(Type::Int) };
                let var = Var::new("measure", part.checked_ty().clone());
                scope.now.insert_mut(var.id(), self.define("measure", &part, from)?);
                Ok(var)
            };
            let (was, is) = (read(earlier, before.1)?, read(later, after.1)?);
            let here = is.lt(&was).and(was.ge(0));
            condition = Some(condition.map_or(here.clone(), |rest| here.or(is.equals(&was).and(rest))));
        }
        let Some(condition) = condition else { return Ok(()) };
        self.check(
            Check { span, expr: call, ..Check::new(Kind::Termination, &before.0[0]) },
            &condition,
            &scope,
        )
    }

    /// Guesses that an integer or a length falls, or that the gap between two of them closes.
    pub(super) fn guess_measures(&mut self, parameters: &[Var]) {
        let quantity = |var: &Var| match var.ty() {
            Type::Seq(_) => Some(var.length()),
            ty => ty.is_integer().then(|| var.cast(Type::Int)),
        };
        let quantities: Vec<_> = parameters.iter().filter_map(quantity).take(MAX_GUESSES).collect();
        let pairs = quantities.iter().flat_map(|high| quantities.iter().map(move |low| (high, low)));
        let gaps = pairs.filter(|(high, low)| high.address() != low.address()).map(|(high, low)| high - low);
        self.guesses = quantities
            .iter()
            .cloned()
            .chain(gaps)
            .take(MAX_GUESSES)
            .map(|guess| (guess, Vec::new()))
            .collect();
    }

    /// Notes how a recursive call may fail to lower each guess.
    pub(super) fn test_guesses(&mut self, caller: &Scope, callee: &Scope) -> Result<()> {
        for at in 0..self.guesses.len() {
            let guess = self.guesses[at].0.clone();
            let (was, is) = (self.term(&guess, caller)?, self.term(&guess, callee)?);
            let lowered = is.lt(&was)?.and(&was.ge(&Term::int(0))?)?;
            self.guesses[at].1.push(self.state.path.and(&lowered.not()?)?);
        }
        Ok(())
    }

    pub(super) fn record_guesses(&mut self) -> Result<()> {
        for (_, failures) in std::mem::take(&mut self.guesses) {
            let mut question = self.question();
            question.query = question.query.assert(Term::any(failures)?);
            self.ledger.guesses.push(question);
        }
        Ok(())
    }
}
