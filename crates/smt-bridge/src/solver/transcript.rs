//! A session's stack as the commands that its solver understands.

use super::dialect::Lacks;
use super::encode::{self, Encoding};
use crate::term::script::{Mark, Script};
use crate::{Op, Sort, SortError, Term, View};

/// One thing that a caller did to the stack.
#[derive(Clone, Debug)]
pub(super) enum Step {
    Push,
    Assert(Term),
    /// An assertion that cores name by this number.
    Track(Term, usize),
    Declare(Vec<Term>),
    Raw(String),
}

#[derive(Debug)]
pub(super) struct Transcript {
    pub(super) lacks: Lacks,
    pub(super) script: Script,
    pub(super) encoding: Encoding,
    scopes: Vec<(Mark, encode::Mark)>,
}

/// The assumption on which a tracked assertion hangs, where it cannot be named.
pub(super) fn guard(number: usize) -> Term {
    Term::internal(format!("!n{number}"), Sort::Bool)
}

impl Transcript {
    pub(super) fn new(lacks: Lacks) -> Self {
        Self { lacks, script: Script::default(), encoding: Encoding::new(lacks), scopes: Vec::new() }
    }

    pub(super) fn of(steps: &[Step], lacks: Lacks) -> Result<Self, SortError> {
        let mut transcript = Self::new(lacks);
        steps.iter().try_for_each(|step| transcript.add(step))?;
        Ok(transcript)
    }

    pub(super) fn uses_guards(&self) -> bool {
        self.lacks.named_cores && self.has_cores()
    }

    pub(super) fn has_cores(&self) -> bool {
        !self.lacks.cores && !self.lacks.scopes
    }

    fn mark(&self) -> (Mark, encode::Mark) {
        (self.script.mark(), self.encoding.mark())
    }

    fn rewind(&mut self, (script, encoding): (Mark, encode::Mark)) {
        self.script.rewind(script);
        self.encoding.rewind(encoding);
    }

    /// Does work that leaves nothing behind if it fails.
    fn atomically<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, SortError>,
    ) -> Result<T, SortError> {
        let start = self.mark();
        work(self).inspect_err(|_| self.rewind(start))
    }

    /// The term for the solver, after asserting what gives its encoding a meaning.
    fn encoded(&mut self, term: &Term) -> Result<Term, SortError> {
        let encoded = self.encoding.term(term)?;
        self.encoding.take_axioms().iter().try_for_each(|axiom| self.script.assert(axiom, None))?;
        Ok(encoded)
    }

    pub(super) fn push(&mut self) {
        self.scopes.push(self.mark());
        if !self.lacks.scopes {
            self.script.command("(push 1)");
        }
    }

    pub(super) fn pop(&mut self) {
        if let Some(start) = self.scopes.pop() {
            self.rewind(start);
        }
    }

    pub(super) fn add(&mut self, step: &Step) -> Result<(), SortError> {
        self.atomically(|this| match step {
            Step::Track(term, number) if this.has_cores() => {
                let term = this.encoded(term)?;
                if this.uses_guards() {
                    // The assertion may fold to true, and its guard is assumed all the same.
                    this.script.declare([&guard(*number)])?;
                    this.script.assert(&guard(*number).implies(&term)?, None)
                } else {
                    this.script.assert(&term, Some(*number))
                }
            }
            Step::Assert(term) | Step::Track(term, _) => {
                let term = this.encoded(term)?;
                this.script.assert(&term, None)
            }
            Step::Declare(terms) => {
                let terms: Vec<_> = terms.iter().map(|term| this.encoded(term)).collect::<Result<_, _>>()?;
                this.script.declare(&terms)
            }
            Step::Raw(command) => {
                this.script.command(command);
                Ok(())
            }
            Step::Push => {
                this.push();
                Ok(())
            }
        })
    }

    /// The standard allows only literals as assumptions, so any other term gets a name.
    pub(super) fn literal_for(&mut self, term: &Term) -> Result<Term, SortError> {
        self.atomically(|this| {
            let atom = if let View::Apply(Op::Not, [atom]) = term.view() { atom } else { term };
            if atom.is_var() && *atom.sort() == Sort::Bool {
                this.script.declare([atom])?;
                return Ok(term.clone());
            }
            let term = this.encoded(term)?;
            this.script.proxy(&term)
        })
    }

    /// The terms for the solver, unless it would have to be told of a symbol, which makes it discard its model.
    pub(super) fn known(&mut self, terms: &[Term]) -> Option<Vec<Term>> {
        let start = self.mark();
        let encoded: Option<Vec<_>> = terms.iter().map(|term| self.encoding.term(term).ok()).collect();
        let is_known =
            self.script.declare(encoded.iter().flatten()).is_ok() && self.script.mark().text == start.0.text;
        self.rewind(start);
        if is_known { encoded } else { None }
    }

    /// Whether the solver's value of a term would mean nothing, since its encoding has axioms that were not asserted.
    pub(super) fn needs_axioms(&mut self, term: &Term) -> bool {
        let start = self.mark();
        let has_axioms = self.encoding.term(term).is_ok() && !self.encoding.take_axioms().is_empty();
        self.rewind(start);
        has_axioms
    }

    /// A command that takes a list of terms.
    pub(super) fn question(&self, command: &str, terms: &[Term]) -> String {
        let mut text = format!("({command} (");
        for term in terms {
            self.script.write(&mut text, term);
            text.push(' ');
        }
        text + "))"
    }
}
