use std::fmt::Write;
use std::sync::Arc;

use crate::hash::FxHashSet;

use crate::term::Kind;
use crate::term::script::Script;
use crate::{Core, Model, QueryLimits, Reason, SolverRun, SortError, Term, deeper};

/// A self-contained question for a [`Pool`](crate::Pool): can these assertions all hold?
///
/// Clones share their assertions, and a pool sends what neighbouring queries share only once. So build
/// the common facts, then clone and add each goal.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Query {
    pub(crate) last: Chain,
    name: Option<Arc<str>>,
    pub(crate) wanted: Option<Arc<[Term]>>,
    pub(crate) limits: QueryLimits,
    pub(crate) single_attempt: bool,
}

pub(crate) type Chain = Option<Arc<Link>>;

pub(crate) struct Link {
    earlier: Chain,
    pub(crate) term: Term,
    pub(crate) is_tracked: bool,
    /// How many assertions, and how many tracked ones, there are up to and including this.
    length: usize,
    tracked: usize,
}

impl Drop for Link {
    fn drop(&mut self) {
        let mut earlier = self.earlier.take();
        while let Some(mut link) = earlier.and_then(Arc::into_inner) {
            earlier = link.earlier.take();
        }
    }
}

impl std::fmt::Debug for Link {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} assertions", self.length)
    }
}

pub(crate) fn length(chain: &Chain) -> usize {
    chain.as_ref().map_or(0, |link| link.length)
}

/// How many assertions two chains have in common.
pub(crate) fn shared<'a>(mut a: &'a Chain, mut b: &'a Chain) -> usize {
    while let (Some(left), Some(right)) = (a, b) {
        if Arc::ptr_eq(left, right) {
            return left.length;
        }
        if left.length >= right.length { a = &left.earlier } else { b = &right.earlier }
    }
    0
}

/// The assertions after the first `skipped`, in order.
pub(crate) fn after(chain: &Chain, skipped: usize) -> Vec<&Link> {
    let links = std::iter::successors(chain.as_deref(), |link| link.earlier.as_deref());
    let mut links: Vec<_> = links.take_while(|link| link.length > skipped).collect();
    links.reverse();
    links
}

impl Query {
    /// No assertions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a term of sort Bool.
    pub fn assert(self, term: Term) -> Self {
        self.link(term, false)
    }

    /// Adds a term that the core can name. Its number is [`Query::tracked`] before this call.
    pub fn assert_tracked(self, term: Term) -> Self {
        self.link(term, true)
    }

    fn link(mut self, term: Term, is_tracked: bool) -> Self {
        let (length, tracked) = (length(&self.last) + 1, self.tracked() + usize::from(is_tracked));
        self.last = Some(Arc::new(Link { earlier: self.last.take(), term, is_tracked, length, tracked }));
        self
    }

    /// Names the query, for the file that it is saved in.
    pub fn with_name(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Asks for a model if the answer is `sat`, and has it checked by the evaluator. It covers the
    /// assertions' variables and the `extra` terms, which must have no quantifiers.
    pub fn with_model(self, extra: impl IntoIterator<Item = Term>) -> Self {
        Self { wanted: Some(extra.into_iter().collect()), ..self }
    }

    /// Lowers the pool's limits for this query, or gives it another seed.
    pub fn with_limits(self, limits: QueryLimits) -> Self {
        Self { limits, ..self }
    }

    /// Whether an `unknown` is asked again alone, as it is by default. Some questions are not worth that.
    pub fn with_retry(self, retry: bool) -> Self {
        Self { single_attempt: !retry, ..self }
    }

    /// How many tracked assertions there are.
    pub fn tracked(&self) -> usize {
        self.last.as_ref().map_or(0, |link| link.tracked)
    }

    /// The assertions, in order.
    pub fn assertions(&self) -> impl Iterator<Item = &Term> {
        after(&self.last, 0).into_iter().map(|link| &link.term)
    }

    /// How many assertions there are.
    pub fn assertion_count(&self) -> usize {
        length(&self.last)
    }

    /// The assertions in order, each with its number if it is tracked.
    pub fn numbered(&self) -> impl Iterator<Item = (&Term, Option<usize>)> {
        after(&self.last, 0).into_iter().map(|link| (&link.term, link.is_tracked.then(|| link.tracked - 1)))
    }

    /// A standalone SMT-LIB file.
    pub fn to_smtlib(&self) -> Result<String, SortError> {
        let mut script = Script::default();
        self.assertions().try_for_each(|term| script.assert(term, None))?;
        let mut text = String::new();
        if let Some(name) = &self.name {
            let _ = writeln!(text, "; {}", name.replace(char::is_control, " "));
        }
        Ok(text + "(set-logic ALL)\n" + script.text() + "(check-sat)\n")
    }

    pub(crate) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("query")
    }

    /// The terms whose values make up the model, if one is wanted, each after its own subterms.
    pub(crate) fn model_terms(&self) -> Option<Vec<Term>> {
        fn collect(term: &Term, seen: &mut FxHashSet<Term>, found: &mut Vec<Term>) {
            if seen.insert(term.clone()) {
                deeper(|| {
                    term.arguments()
                        .iter()
                        .chain(&term.unfolded())
                        .for_each(|part| collect(part, seen, found))
                });
                if matches!(term.kind(), Kind::Call(_)) && term.loose().is_empty() && !term.has_quantifier() {
                    found.push(term.clone());
                }
            }
        }
        let wanted = self.wanted.as_deref()?;
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        self.assertions().chain(wanted).for_each(|term| collect(term, &mut seen, &mut found));
        found.extend(wanted.iter().filter(|term| !matches!(term.kind(), Kind::Call(_))).cloned());
        Some(found)
    }
}

/// What a [`Pool`](crate::Pool) found out about a query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The assertions can all hold. The model is empty unless [`Query::with_model`] asked for it.
    #[non_exhaustive]
    Sat {
        /// The values.
        model: Model,
        /// Whether the evaluator found every assertion true. It cannot judge quantifiers.
        checked: bool,
    },
    /// They cannot.
    Unsat(Core),
    /// There is no verdict.
    Unknown(Reason),
}

/// An [`Answer`] with a record of who gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// The answer.
    pub answer: Answer,
    /// One run, or two for a cross-check, or none if no solver started.
    pub runs: Vec<SolverRun>,
}

impl Response {
    pub(crate) fn unknown(reason: Reason) -> Self {
        Self { answer: Answer::Unknown(reason), runs: Vec::new() }
    }

    pub(crate) fn is_decided(&self) -> bool {
        !matches!(self.answer, Answer::Unknown(_))
    }
}
