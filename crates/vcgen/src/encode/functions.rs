//! Calls of functions.
//!
//! Small functions are inlined. The others stay uninterpreted, and their definitions are instantiated
//! at the arguments that occur, to a depth that grows on demand (Suter, Köksal and Kuncak's method).
//! Queries then have no quantifiers of our making, so a solver can also answer that a proof fails.
//! Only a call that mentions a quantified variable needs the definition as a quantified fact.

use certes_smt_bridge::{Sort, Term};
use rustc_hash::FxHashSet;

use super::types::{uninterpreted, well_typed};
use super::{Encoder, all_well_typed};
use crate::error::Result;
use crate::program::Item;
use crate::program::items::Meaning;
use crate::{Clause, Expr, Program};

/// How many instances one expression may get.
const MAX_INSTANCES: usize = 1_000;

#[derive(Clone, Debug)]
pub(super) struct Application {
    pub(super) function: usize,
    arguments: Vec<Term>,
    term: Term,
    /// When it is evaluated.
    guard: Term,
}

impl Application {
    /// Whether evaluation reaches it.
    fn needed(&self) -> Result<Term> {
        uninterpreted(&format!("needed.{}", self.function), &self.arguments, Sort::Bool)
    }
}

impl Program {
    /// What every call of a function must satisfy.
    pub(crate) fn preconditions(&self, function: usize) -> &[Clause] {
        match &self.parts().functions[function].meaning {
            Meaning::Procedure(name) => &self.parts().procedures[name].requires,
            _ => &self.parts().functions[function].requires,
        }
    }
}

impl Encoder<'_> {
    /// The function's symbol applied to arguments.
    pub(crate) fn application(&self, function: usize, arguments: &[Term]) -> Result<Term> {
        let signature = &self.program.parts().functions[function].function;
        uninterpreted(&format!("function.{}", signature.name()), arguments, signature.result().sort()?)
    }

    pub(super) fn call(&mut self, function: usize, arguments: Vec<Term>) -> Result<Term> {
        let definition = &self.program.parts().functions[function];
        let summary = &self.program.analysis()[Item::Function(function)];
        let term = self.application(function, &arguments)?;
        if let (Some(body), Some(_)) = (definition.body(), summary.inlined_size) {
            return self.in_function(function, &arguments, |this| this.closed(body));
        }
        let domain = all_well_typed(definition.function.parameters(), &arguments)?;
        self.define_for(
            &term,
            domain.implies(&well_typed(definition.function.result(), &term)?)?,
            Some(function),
        )?;
        if matches!(definition.meaning, Meaning::Uninterpreted) || self.opaque.contains(&summary.component) {
            return Ok(term);
        }
        if self.is_open(&term) {
            self.axiomatise(function)?;
        } else {
            let guard = if self.is_open(&self.guard) { Term::bool(true) } else { self.guard.clone() };
            self.applications.push(Application { function, arguments, term: term.clone(), guard });
        }
        Ok(term)
    }

    fn closed(&mut self, expr: &Expr) -> Result<Term> {
        self.term(expr, &|_, _| None)
    }

    fn in_function<T>(
        &mut self,
        function: usize,
        arguments: &[Term],
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let parameters = self.program.parts().functions[function].function.parameters();
        let application = self.application(function, arguments)?;
        let outer = self.inside.replace(application);
        let result = self.with_locals(parameters.iter().cloned().zip(arguments.iter().cloned()), work);
        self.inside = outer;
        result
    }

    /// Records what the definition says at these arguments.
    fn instantiate(&mut self, function: usize, arguments: &[Term]) -> Result<()> {
        let (program, term) = (self.program, self.application(function, arguments)?);
        let definition = &program.parts().functions[function];
        self.in_function(function, arguments, |this| {
            let mut domain = all_well_typed(definition.function.parameters(), arguments)?;
            for clause in program.preconditions(function) {
                domain = domain.and(&this.guarded(&domain, |this| this.closed(&clause.condition))?)?;
            }
            for part in program.confining_measure(function).into_iter().flatten() {
                domain = domain.and(&this.closed(&part.ge(0))?)?;
            }
            let meaning = this.guarded(&domain, |this| match &definition.meaning {
                Meaning::Uninterpreted => Ok(Term::bool(true)),
                Meaning::Body(body) => Ok(term.equals(&this.closed(body)?)?),
                Meaning::Procedure(name) => {
                    let procedure = &program.parts().procedures[name];
                    this.with_locals(procedure.results.iter().cloned().zip([term.clone()]), |this| {
                        let lemma = procedure.results.is_empty().then(|| Ok(term.clone()));
                        let clauses = procedure
                            .ensures
                            .iter()
                            .map(|clause| this.closed(&clause.condition))
                            .chain(lemma);
                        Ok(Term::all(clauses.collect::<Result<Vec<_>>>()?)?)
                    })
                }
            })?;
            this.define_for(&term, domain.implies(&meaning)?, Some(function))
        })
    }

    /// Records the definition for all arguments.
    pub(super) fn axiomatise(&mut self, function: usize) -> Result<()> {
        if !self.axiomatised.insert(function) {
            return Ok(());
        }
        let outer = (std::mem::take(&mut self.bound), std::mem::replace(&mut self.guard, Term::bool(true)));
        let parameters = self.program.parts().functions[function].function.parameters();
        let result = self.binding(parameters, |this, arguments| this.instantiate(function, arguments));
        (self.bound, self.guard) = outer;
        result
    }

    /// Instantiates definitions at the applications and at those they lead to, `depth` calls deep.
    ///
    /// Returns the fence: facts that rule out every evaluation which goes deeper, so that any model of
    /// them is genuine. There are none if nothing is left to unfold.
    pub(crate) fn unfold(&mut self, depth: usize) -> Result<Vec<Term>> {
        let mut level = std::mem::take(&mut self.applications);
        let (mut fence, mut done) = (Vec::new(), FxHashSet::default());
        for remaining in (0..=depth).rev() {
            for application in &level {
                fence.push(application.guard.implies(&application.needed()?)?);
            }
            level.retain(|application| {
                application.guard.as_bool() != Some(false) && !done.contains(&application.term)
            });
            let exhausted = remaining < depth && done.len() + level.len() > MAX_INSTANCES;
            if remaining == 0 || exhausted || level.is_empty() {
                break;
            }
            for application in level.iter().filter(|application| done.insert(application.term.clone())) {
                self.guarded(&application.needed()?, |this| {
                    this.instantiate(application.function, &application.arguments)
                })?;
            }
            level = std::mem::take(&mut self.applications);
        }
        if level.is_empty() {
            fence.clear();
        }
        for application in level {
            fence.push(application.needed()?.not()?);
        }
        Ok(fence)
    }
}
