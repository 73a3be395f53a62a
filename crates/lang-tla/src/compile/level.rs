//! Whether a term is about constants, a state, a step or a behaviour.

use certes_syntax::with_stack;

use super::Compiler;
use super::frame::{Binding, Env, Site, Suspension, ThunkId};
use crate::parser::ast::{Binder, Form};
use crate::resolve::{Body, DefinitionId, TermId, TermKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Constant,
    State,
    Action,
    Temporal,
}

impl Compiler<'_> {
    pub(super) fn highest(&mut self, site: Site, terms: &[TermId]) -> Level {
        terms.iter().map(|&term| self.level(site.at(term))).max().unwrap_or(Level::Constant)
    }

    /// An operator is taken to use all its arguments, so this may be too high.
    pub(super) fn level(&mut self, site: Site) -> Level {
        with_stack(|| {
            if let Some(callee) = self.callee(site) {
                let arguments = self.highest(site, callee.arguments);
                return match self.native(site).map(|(name, _)| name) {
                    Some("'" | "UNCHANGED" | "\\cdot") => Level::Action,
                    Some("[]" | "<>" | "~>" | "-+->") => Level::Temporal,
                    Some("ENABLED" | "TLCGet") => Level::State,
                    _ => arguments.max(self.definition_level(callee.id, callee.home)),
                };
            }
            match *self.kind(site) {
                TermKind::Local(scope, index, ref arguments) => match self.local(scope, index, site.env) {
                    Some(Binding::Thunk(thunk)) => self.thunk_level(thunk),
                    Some(Binding::Parameter(..) | Binding::Old(..)) => Level::State,
                    _ => self.highest(site, arguments),
                },
                TermKind::Form(Form::WeakFairness | Form::StrongFairness, _) => Level::Temporal,
                TermKind::Bind { binder: Binder::Temporal, .. } => Level::Temporal,
                TermKind::Form(Form::MayStutter | Form::MustChange, _) => Level::Action,
                ref other => self.highest(site, &other.parts()),
            }
        })
    }

    pub(super) fn thunk_level(&mut self, id: ThunkId) -> Level {
        let thunk = self.thunks[id];
        let level = thunk.level.unwrap_or_else(|| match thunk.source {
            Suspension::Argument(site) => self.level(site),
            Suspension::Definition(definition) => self.definition_level(definition, thunk.owner),
        });
        *self.thunks[id].level.insert(level)
    }

    /// Its parameters count as constants.
    pub(super) fn definition_level(&mut self, id: DefinitionId, home: Env) -> Level {
        let (term, least) = match self.body(id) {
            Body::Term(term) => (term, Level::Constant),
            Body::Mapped(_, term) => (term, Level::State),
            Body::Variable(_) => return Level::State,
            Body::Native | Body::Constant | Body::Promised => return Level::Constant,
        };
        if let Some((known, is_looked_up)) = self.levels.get_mut(&(id, home)) {
            *is_looked_up = true;
            return *known;
        }
        let (position, _) = self.levels.insert_full((id, home), (least, false));
        let level = self.level(Site { term, env: home }).max(least);
        // Any definition on a circle, recursive or not, may have been taken for less than it is.
        if level > least && self.levels[position].1 {
            self.levels.truncate(position);
        }
        self.levels.insert((id, home), (level, false));
        level
    }
}
