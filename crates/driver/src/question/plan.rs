//! Which bounds of a requirement to move, and how.

use certes_lasso::Tradeoff;
use certes_lasso::mtl::{Atom, Context, ContextError, Path, Template};
use certes_syntax::Diagnostic;

use crate::options::{Search, WeakeningOptions};
use crate::requirement::Requirement;

/// A list of more candidates than this helps nobody.
const MOST_LISTED: usize = 20;

#[derive(Debug)]
pub(super) enum Plan {
    /// With the reason why no bound can move, if one was to.
    AsWritten(Option<String>),
    One {
        context: Context<Atom>,
        wants_margin: bool,
    },
    Each(Vec<Context<Atom>>),
    /// With no bound, it is asked whether some run meets the formula.
    Best(Vec<Context<Atom>>),
    Front {
        tradeoff: Tradeoff<Atom>,
        wants_margins: bool,
    },
}

impl Plan {
    pub(super) fn new(
        requirement: &Requirement,
        bounds: Option<&WeakeningOptions>,
    ) -> Result<Self, Diagnostic> {
        let (Ok(stated), Some(bounds)) = (&requirement.stated, bounds) else {
            return Ok(Self::AsWritten(None));
        };
        match bounds.plan(&stated.template, requirement.listed.is_some()) {
            Ok(plan) => Ok(plan),
            Err(_) if requirement.listed.is_some() && bounds.search == Search::Best => {
                Ok(Self::Best(Vec::new()))
            }
            Err(ContextError::NoCandidate) if requirement.listed.is_some() => Ok(Self::AsWritten(None)),
            Err(error) if requirement.listed.is_some() => Ok(Self::AsWritten(Some(error.to_string()))),
            Err(error) => Err(explain(&error, &stated.template)),
        }
    }
}

impl WeakeningOptions {
    fn plan(&self, template: &Template, is_listed: bool) -> Result<Plan, ContextError> {
        let takes_all = matches!(self.search, Search::Each | Search::Pareto);
        let named = self.names.iter().map(|name| template.context(name));
        let mut contexts: Vec<_> =
            named.chain(self.paths.iter().map(|path| at_path(template, path))).collect::<Result<_, _>>()?;
        if contexts.is_empty() && !takes_all {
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
                (2.., _) if !takes_all && !is_listed => {
                    return Err(ContextError::SeveralCandidates);
                }
                _ => {}
            }
        }
        Ok(match self.search {
            Search::Each => Plan::Each(contexts),
            Search::Best => Plan::Best(contexts),
            Search::Strongest | Search::Margin if contexts.len() == 1 => {
                Plan::One { context: contexts.remove(0), wants_margin: self.search == Search::Margin }
            }
            _ => Plan::Front {
                tradeoff: Tradeoff::new(contexts)?,
                wants_margins: self.search != Search::Strongest,
            },
        })
    }
}

/// A path to one copy of a named bound picks them all.
fn at_path(template: &Template, path: &Path) -> Result<Context<Atom>, ContextError> {
    let alone = Context::new(template.formula().clone(), path)?;
    template.name_at(alone.hole()).map_or(Ok(alone.clone()), |name| template.context(name))
}

fn explain(error: &ContextError, template: &Template) -> Diagnostic {
    let diagnostic = Diagnostic::error(error.to_string());
    let candidates = template.formula().candidates();
    let choices = candidates.iter().take(MOST_LISTED).map(|at| format!("--path '{}' for {at}", at.path()));
    let choices = Vec::from_iter(choices).join(", or ");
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
