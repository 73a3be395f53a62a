use crate::hash::FxHashMap;

use super::{Kind, fold};
use crate::{SortError, Term, deeper};

/// Replaces variables by terms, all at once, folding constants on the way.
///
/// It remembers what it has rewritten, so applying it to many terms visits each shared node once.
#[derive(Clone, Debug)]
pub struct Substitution {
    rewritten: FxHashMap<Term, Term>,
    /// When instantiating a binder: only terms in which its level is loose can change.
    level: Option<u32>,
}

impl Substitution {
    /// Fails unless each pair is a distinct variable and a term of its sort.
    pub fn new(pairs: impl IntoIterator<Item = (Term, Term)>) -> Result<Self, SortError> {
        let mut rewritten = FxHashMap::default();
        for (var, term) in pairs {
            if !var.is_var() || rewritten.contains_key(&var) {
                return Err(SortError(format!("expected a variable that is listed once, found {var}")));
            }
            if var.sort() != term.sort() {
                return Err(SortError(format!("{var} cannot be replaced by a term of sort {}", term.sort())));
            }
            rewritten.insert(var, term);
        }
        Ok(Self { rewritten, level: None })
    }

    pub(super) fn of_level(level: u32, pairs: impl Iterator<Item = (Term, Term)>) -> Self {
        Self { rewritten: pairs.collect(), level: Some(level) }
    }

    /// The term with the replacements made.
    pub fn apply(&mut self, term: &Term) -> Term {
        if let Some(known) = self.rewritten.get(term) {
            return known.clone();
        }
        if term.arguments().is_empty() || self.level.is_some_and(|level| !term.loose().contains(&level)) {
            return term.clone();
        }
        let arguments: Vec<_> = deeper(|| term.arguments().iter().map(|part| self.apply(part)).collect());
        let result = match term.kind() {
            _ if arguments == term.arguments() => term.clone(),
            Kind::Apply(op) => fold::apply(op.clone(), arguments, term.sort().clone()),
            Kind::Quantifier(binder) => binder.close(&arguments),
            kind => Term::intern(kind.clone(), arguments, term.sort().clone()),
        };
        self.rewritten.insert(term.clone(), result.clone());
        result
    }
}

impl Term {
    /// Applies a [`Substitution`] once.
    pub fn substitute(&self, pairs: impl IntoIterator<Item = (Term, Term)>) -> Result<Term, SortError> {
        Ok(Substitution::new(pairs)?.apply(self))
    }
}
