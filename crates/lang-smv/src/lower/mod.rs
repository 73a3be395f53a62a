//! Flattens modules into one transition system.

mod arrays;
mod census;
mod declare;
mod expression;
mod functions;
mod instantiate;
mod names;
mod statements;
pub(crate) mod temporal;
mod truths;

use std::sync::Arc;

use certes_model_check::system::{Choice, Expr, System, SystemChecker, SystemError, Terms};
use certes_syntax::{Diagnostic, Span};

pub(crate) use self::instantiate::MAIN;
pub(crate) use self::names::Names;
pub(crate) use self::statements::lower;
use crate::ast::Tree;
use crate::places::Places;

/// The most variables, definitions and instances that a model may flatten into.
pub const MAX_NAMES: usize = 1_000_000;

/// The most expressions that may be lowered, each counted once for every instance of its module.
pub const MAX_EXPRESSIONS: usize = 10_000_000;

type Lowered<T> = Result<T, Diagnostic>;

/// What an expression stands for.
#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    One(Expr),
    Set(Choice),
    /// The first index, and the elements.
    Array(i64, Arc<[Meaning]>),
}

/// Variables can be declared only while the system is being built.
pub(crate) enum Target<'a> {
    System(&'a mut System),
    Checker(&'a mut SystemChecker),
}

pub(crate) struct Lowering<'a> {
    pub(crate) places: &'a Places,
    pub(crate) tree: &'a Tree,
    pub(crate) names: &'a mut Names,
    target: Target<'a>,
    work: usize,
    /// The first input variable that has been lowered since this was cleared. Folding may have dropped it.
    mentioned_step: Option<Expr>,
}

impl<'a> Lowering<'a> {
    pub(crate) fn new(places: &'a Places, tree: &'a Tree, names: &'a mut Names, target: Target<'a>) -> Self {
        Self { places, tree, names, target, work: 0, mentioned_step: None }
    }

    fn terms(&mut self) -> &mut Terms {
        match &mut self.target {
            Target::System(system) => system.terms(),
            Target::Checker(checker) => checker.terms(),
        }
    }

    /// Builds with the terms, and blames `span` for a type error.
    pub(crate) fn build<T>(
        &mut self,
        span: Span,
        build: impl FnOnce(&mut Terms) -> Result<T, SystemError>,
    ) -> Lowered<T> {
        self.spend(1, span)?;
        build(self.terms()).map_err(|error| self.places.error(span, error.to_string()))
    }

    fn change<T>(
        &mut self,
        span: Span,
        change: impl FnOnce(&mut System) -> Result<T, SystemError>,
    ) -> Lowered<T> {
        let Target::System(system) = &mut self.target else {
            unreachable!("every variable is declared at load")
        };
        change(system).map_err(|error| self.places.error(span, error.to_string()))
    }

    fn spend(&mut self, work: usize, span: Span) -> Lowered<()> {
        self.work += work;
        let done = self.work.max(self.terms().size());
        self.count_expressions(done, span)
    }

    fn count_expressions(&self, count: usize, span: Span) -> Lowered<()> {
        if count > MAX_EXPRESSIONS {
            return Err(self.places.error(
                span,
                format!("the model flattens into more than the limit of {MAX_EXPRESSIONS} expressions"),
            ));
        }
        Ok(())
    }
}
