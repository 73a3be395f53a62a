//! Which bounds of a requirement to move, and how.

use certes_lasso::Tradeoff;
use certes_lasso::mtl::{Atom, Context, ContextError, Path, Template};
use certes_syntax::Diagnostic;

use crate::requirement::Requirement;

/// A list of more candidates than this helps nobody.
const MOST_LISTED: usize = 20;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Bounds")]
pub(crate) struct BoundArgs {
    /// The operator to weaken: 0 is a left or only operand, 1 a right one. Repeat it to trade bounds off
    #[arg(long, value_name = "0,1", conflicts_with = "requirements")]
    path: Vec<Path>,
    /// The named bound to weaken [default: every one]. Repeat it to trade bounds off
    #[arg(long, value_name = "NAME", conflicts_with = "requirements")]
    vary: Vec<String>,
    /// If the requirement holds, find the strongest bound that still does
    #[arg(long, conflicts_with_all = ["each", "pareto"])]
    margin: bool,
    /// Try every bound alone, and rank the results
    #[arg(long, conflicts_with = "pareto")]
    each: bool,
    /// Trade every bound off against the others, and give the minimal joint weakenings
    #[arg(long)]
    pareto: bool,
}

pub(super) enum Plan {
    /// With the reason why no bound can move, if one was to.
    AsWritten(Option<String>),
    /// With whether its margin is wanted.
    One(Context<Atom>, bool),
    Each(Vec<Context<Atom>>),
    Front(Tradeoff<Atom>),
}

impl Plan {
    pub(super) fn new(requirement: &Requirement, bounds: Option<&BoundArgs>) -> Result<Self, Diagnostic> {
        let (Ok(stated), Some(bounds)) = (&requirement.stated, bounds) else {
            return Ok(Self::AsWritten(None));
        };
        match bounds.plan(&stated.template, requirement.listed.is_some()) {
            Ok(plan) => Ok(plan),
            Err(ContextError::NoCandidate) if requirement.listed.is_some() => Ok(Self::AsWritten(None)),
            Err(error) if requirement.listed.is_some() => Ok(Self::AsWritten(Some(error.to_string()))),
            Err(error) => Err(explain(&error, &stated.template)),
        }
    }
}

impl BoundArgs {
    fn plan(&self, template: &Template, is_listed: bool) -> Result<Plan, ContextError> {
        let named = self.vary.iter().map(|name| template.context(name));
        let mut contexts: Vec<_> =
            named.chain(self.path.iter().map(|path| at_path(template, path))).collect::<Result<_, _>>()?;
        if contexts.is_empty() && !self.each && !self.pareto {
            // A name that is a lower bound somewhere is only a constant.
            let named = template.names().into_iter().map(|name| template.context(name));
            contexts = named
                .filter(|context| !matches!(context, Err(ContextError::LowerBound(_))))
                .collect::<Result<_, _>>()?;
        }
        if contexts.is_empty() {
            contexts = template.contexts().collect();
            match (contexts.len(), template.names().first()) {
                (0, Some(name)) => contexts.push(template.context(name)?),
                (0, None) => contexts.push(Context::only_candidate(template.formula().clone())?),
                (2.., _) if !self.each && !self.pareto && !is_listed => {
                    return Err(ContextError::SeveralCandidates);
                }
                _ => {}
            }
        }
        Ok(match contexts.len() {
            _ if self.each => Plan::Each(contexts),
            1 if !self.pareto => Plan::One(contexts.remove(0), self.margin),
            _ => Plan::Front(Tradeoff::new(contexts)?),
        })
    }
}

/// A path to one copy of a named bound picks them all.
fn at_path(template: &Template, path: &Path) -> Result<Context<Atom>, ContextError> {
    let alone = Context::new(template.formula().clone(), path)?;
    template.name_at(alone.hole()).map_or(Ok(alone.clone()), |name| template.context(name))
}

fn explain(error: &ContextError, template: &Template) -> Diagnostic {
    let (diagnostic, candidates) = (Diagnostic::error(error.to_string()), template.formula().candidates());
    let choices = Vec::from_iter(
        candidates.iter().take(MOST_LISTED).map(|at| format!("--path '{}' for {at}", at.path())),
    )
    .join(", or ");
    match error {
        ContextError::NoCandidate => {
            diagnostic.with_help("write an interval, as in F[0,10], outside any `<->`")
        }
        ContextError::SeveralCandidates => {
            diagnostic.with_help(format!("use {choices}, or --each, or --pareto"))
        }
        ContextError::NoSuchPath(_) | ContextError::NotWeakenable(_) if !candidates.is_empty() => {
            diagnostic.with_help(format!("use {choices}"))
        }
        ContextError::NoSuchBound(name) => diagnostic.suggest(name, template.names()),
        _ => diagnostic,
    }
}
