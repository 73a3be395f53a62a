//! The questions that show a function or a lemma to end where it has no measure.
//!
//! Each is asked with the facts at its own place. Later ones may come from the contract of the very call that is in
//! doubt.

use certes_smt_bridge::Term;

use super::{Executor, Settings};
use crate::conditions::ledger::{Descent, Obstacle, Scope};
use crate::encode::types::is_part_of;
use crate::error::Result;
use crate::program::guesses::{self, Measure};
use crate::program::{Item, address};
use crate::{Loop, Stmt, Type};

/// How far within a value the argument of a recursive call is looked for.
const PART_DEPTH: usize = 2;

impl Executor<'_> {
    /// The running item, if it has to end and this is its own proof.
    fn bound_to_end(&self) -> Option<Item> {
        let is_own_proof =
            self.running == self.ledger.owner && self.unrolling.is_none() && self.settings == Settings::FIRST;
        self.running.filter(|item| is_own_proof && self.program.analysis().must_end.contains(item))
    }

    fn guesses_for(&self, item: Item) -> Vec<Measure> {
        match item {
            Item::Function(at) => {
                guesses::of_recursion(self.program.parts().functions[at].function.parameters())
            }
            Item::Procedure(at) => {
                guesses::of_recursion(self.program.parts().procedures[at].parameter_vars())
            }
        }
    }

    /// Notes a recursive call that has no measure. The scopes are those on entry to the caller and to the callee.
    pub(super) fn descend_into(&mut self, callee: Item, before: &Scope, after: &Scope) -> Result<()> {
        let Some(caller) = self.bound_to_end() else { return Ok(()) };
        let component = self.program.analysis()[caller].component;
        if let (Item::Function(from), Item::Function(to)) = (caller, callee)
            && let Some((was, is)) =
                self.program.confining_measure(from).zip(self.program.confining_measure(to))
        {
            let falls = self.falls_within_domain((&was, before), (&is, after))?;
            return self.descend(Obstacle::Recursion(component), vec![falls]);
        }
        let guesses = Vec::from_iter(self.guesses_for(caller).into_iter().zip(self.guesses_for(callee)));
        let falling = guesses.iter().map(|(was, is)| self.falls((was, before), (is, after)));
        let falling = falling.collect::<Result<_>>()?;
        self.descend(Obstacle::Recursion(component), falling)?;
        if let Item::Function(_) = caller {
            let is_number =
                |measure: &Measure| matches!(&measure[..], [only] if only.checked_ty().is_integer());
            let singles = guesses.iter().take_while(|(was, is)| is_number(was) && is_number(is));
            let confined = singles.map(|(was, is)| self.falls_within_domain((was, before), (is, after)));
            let confined = confined.collect::<Result<_>>()?;
            self.descend(Obstacle::ConfinedRecursion(component), confined)?;
        }
        Ok(())
    }

    /// Notes the end of the body of a loop that has no measure.
    pub(super) fn go_round(&mut self, statement: &Stmt, looping: &Loop, head: &Scope) -> Result<()> {
        if self.bound_to_end().is_none() {
            return Ok(());
        }
        let now = self.scope();
        let guesses = guesses::of_loop(looping, |var| head.get(var, false).is_some());
        let falling =
            guesses.iter().map(|guess| self.falls((guess, head), (guess, &now))).collect::<Result<_>>()?;
        self.descend(Obstacle::Statement(address(statement)), falling)
    }

    pub(super) fn stop(&mut self, statement: &Stmt) -> Result<()> {
        if self.bound_to_end().is_some() {
            self.descend(Obstacle::Statement(address(statement)), Vec::new())?;
        }
        self.state.ended = true;
        Ok(())
    }

    /// That a measure is lexicographically lower than before, at a part that was not negative.
    fn falls(&mut self, before: (&Measure, &Scope), after: (&Measure, &Scope)) -> Result<Term> {
        let mut falls = Term::bool(false);
        for (earlier, later) in before.0.iter().zip(after.0).rev() {
            // The same guess may be about different things in functions that call each other.
            if earlier.checked_ty() != later.checked_ty() {
                falls = Term::bool(false);
                continue;
            }
            let was = self.term(earlier, before.1)?;
            let is = self.term(later, after.1)?;
            let here = match earlier.checked_ty() {
                Type::Data(data) => is_part_of(data, &is, &was, PART_DEPTH)?,
                _ => is.lt(&was)?.and(&was.ge(&Term::int(0))?)?,
            };
            falls = here.or(&is.equals(&was)?.and(&falls)?)?;
        }
        Ok(falls)
    }

    /// That a measure of one part which was not negative falls, and is still not negative.
    fn falls_within_domain(&mut self, before: (&Measure, &Scope), after: (&Measure, &Scope)) -> Result<Term> {
        let was_inside = self.term(&before.0[0].ge(0), before.1)?;
        let is_inside = self.term(&after.0[0].ge(0), after.1)?;
        Ok(was_inside.implies(&self.falls(before, after)?.and(&is_inside)?)?)
    }

    /// With no measure to try, the place must be out of reach.
    fn descend(&mut self, obstacle: Obstacle, mut falling: Vec<Term>) -> Result<()> {
        if falling.is_empty() {
            falling.push(Term::bool(false));
        }
        let mut questions = Vec::new();
        for falls in falling {
            let mut question = self.question();
            question.query = question.query.assert(falls.not()?);
            questions.push(question);
        }
        self.ledger.descents.push(Descent { obstacle, questions });
        Ok(())
    }
}
