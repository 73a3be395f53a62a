//! Binders. Bound variables are renamed to levels, so substitution can capture nothing.

use std::sync::Arc;

use crate::hash::FxHashSet;

use super::{Binder, Kind, Substitution, op, subterms};
use crate::{Op, Sort, SortError, Term};

/// Patterns are printed as trees, so a huge one is dropped.
const MAX_PATTERN_SIZE: u32 = 1_000;

impl Term {
    /// `body` holds for all values of `vars`, which come from [`Term::var`].
    ///
    /// Each pattern is a list of terms that tells the solver when to instantiate. Patterns are hints:
    /// one that a solver would refuse, for a connective in it or a variable missing, is left out.
    pub fn forall(vars: &[Term], body: &Term, patterns: &[Vec<Term>]) -> Result<Term, SortError> {
        quantify(true, vars, body, patterns)
    }

    /// `body` holds for some values of `vars`. See [`Term::forall`].
    pub fn exists(vars: &[Term], body: &Term, patterns: &[Vec<Term>]) -> Result<Term, SortError> {
        quantify(false, vars, body, patterns)
    }

    /// The body of this quantifier with `arguments` for its variables.
    pub fn instantiate(&self, arguments: &[Term]) -> Result<Term, SortError> {
        match self.kind() {
            Kind::Quantifier(binder) if arguments.iter().map(Term::sort).eq(&binder.sorts) => {
                let pairs = bound_vars(binder.level, &binder.sorts).zip(arguments.iter().cloned());
                Ok(Substitution::of_level(binder.level, pairs).apply(&self.arguments()[0]))
            }
            _ => Err(op::mismatch("instantiate", arguments)),
        }
    }
}

fn bound_vars(level: u32, sorts: &[Sort]) -> impl Iterator<Item = Term> {
    let var = move |(position, sort): (usize, &Sort)| {
        Term::intern(Kind::Bound { level, position }, Vec::new(), sort.clone())
    };
    sorts.iter().enumerate().map(var)
}

fn quantify(universal: bool, vars: &[Term], body: &Term, patterns: &[Vec<Term>]) -> Result<Term, SortError> {
    if *body.sort() != Sort::Bool {
        return Err(SortError(format!("the body of a quantifier is {}, not Bool", body.sort())));
    }
    let parts = || [body].into_iter().chain(patterns.iter().flatten());
    let binder = Binder {
        universal,
        level: parts().map(Term::height).max().unwrap_or(0) + 1,
        sorts: vars.iter().map(|var| var.sort().clone()).collect(),
        pattern_lengths: patterns.iter().map(Vec::len).collect(),
    };
    let mut bind = Substitution::new(vars.iter().cloned().zip(bound_vars(binder.level, &binder.sorts)))?;
    Ok(binder.close(&parts().map(|part| bind.apply(part)).collect::<Vec<_>>()))
}

impl Binder {
    /// The quantifier over a body and the terms of its patterns.
    pub(super) fn close(&self, parts: &[Term]) -> Term {
        // No sort is empty, so a quantifier whose variables do not occur is its body.
        if !parts[0].loose().contains(&self.level) {
            return parts[0].clone();
        }
        let patterns: Vec<_> = self.patterns(parts).filter(|pattern| self.accepts(pattern)).collect();
        let binder = Binder {
            pattern_lengths: patterns.iter().map(|pattern| pattern.len()).collect(),
            sorts: self.sorts.clone(),
            ..*self
        };
        let parts = parts[..1].iter().chain(patterns.into_iter().flatten()).cloned().collect();
        Term::intern(Kind::Quantifier(Arc::new(binder)), parts, Sort::Bool)
    }

    pub(super) fn patterns<'a>(&self, parts: &'a [Term]) -> impl Iterator<Item = &'a [Term]> {
        let mut rest = &parts[1..];
        self.pattern_lengths.iter().filter_map(move |&length| rest.split_off(..length))
    }

    fn accepts(&self, pattern: &[Term]) -> bool {
        let fits = |term: &Term| {
            !term.arguments().is_empty()
                && term.loose().contains(&self.level)
                && term.size() <= MAX_PATTERN_SIZE
        };
        if !pattern.iter().all(fits) {
            return false;
        }
        let mut covered = FxHashSet::default();
        for term in subterms(pattern) {
            match term.kind() {
                Kind::Bound { level, position } if *level == self.level => drop(covered.insert(position)),
                Kind::Quantifier(_)
                | Kind::Apply(
                    Op::Not | Op::And | Op::Or | Op::Xor | Op::Implies | Op::Ite | Op::Eq | Op::Distinct,
                ) => {
                    return false;
                }
                _ => {}
            }
        }
        covered.len() == self.sorts.len()
    }
}
