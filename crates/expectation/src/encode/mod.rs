//! From a claim about expectations to a query whose models are its counterexamples.

mod cases;
mod extended;
mod quantifiers;
mod terms;
mod theory;

use certes_smt_bridge::{Query, SortError, Term};

pub(crate) use terms::Encoder;
pub(crate) use theory::Unfolding;

use crate::dag::Dag;
use crate::error::Result;
use crate::{Error, Expr, Var};
use quantifiers::{Eliminator, Want};

/// A claim as the solver gets it.
pub(crate) struct Encoded {
    /// The claim, with free variables for the quantifiers that a counterexample only has to instantiate.
    pub(crate) claim: Expr,
    /// Those variables.
    pub(crate) choices: Vec<Var>,
    /// Whether the claim has variables that stand for an infimum or a supremum.
    pub(crate) has_limits: bool,
    pub(crate) assertions: Vec<Term>,
    pub(crate) encoder: Encoder,
}

impl From<SortError> for Error {
    fn from(error: SortError) -> Self {
        Self::limitation(format!("the condition cannot be encoded: {error}"))
    }
}

/// `about` are the expressions whose definitions and axioms are wanted. A claim of at least `cases_from` parts
/// is split into cases, where that helps.
pub(crate) fn encode(
    dag: &mut Dag<'_>,
    claim: &Expr,
    about: &[Expr],
    unfolding: Unfolding,
    cases_from: usize,
) -> Result<Encoded> {
    let budget = dag.budget;
    let mut eliminator = Eliminator::new(dag);
    let claim = eliminator.eliminate(claim, Want::Low)?;
    let (choices, has_limits) = (eliminator.choices.clone(), !eliminator.facts.is_empty());
    theory::add_facts(&mut eliminator, &claim, about, unfolding)?;

    let mut encoder = Encoder::default();
    let mut failure = encoder.truth(&claim)?.not()?;
    if failure.node_count() >= cases_from && !failure.has_quantifier() {
        failure = cases::split(&failure, budget)?.unwrap_or(failure);
    }
    let facts: Vec<_> = eliminator.facts.iter().map(|fact| encoder.truth(fact)).collect::<Result<_>>()?;
    let vars = eliminator.facts.iter().chain([&claim]).flat_map(Expr::free);
    let mut assertions = encoder.typing(vars)?;
    assertions.extend(facts.into_iter().chain([failure]));
    assertions.retain(|assertion| assertion.as_bool() != Some(true));
    Ok(Encoded { claim, choices, has_limits, assertions, encoder })
}

impl Encoded {
    pub(crate) fn query(&self, name: &str) -> Query {
        let query = self.assertions.iter().cloned().fold(Query::new(), Query::assert);
        query.with_name(name).with_model(self.encoder.terms_of(self.claim.free()))
    }
}
