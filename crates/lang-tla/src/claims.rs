//! Findings as assurance claims.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use certes_assurance::{self as assurance, Claim, Evidence, Scope};
use certes_model_check::Conformance;

use crate::{Finding, Followed, Instance, Pace, Restriction, Search};

/// What a finding is limited to and rests on. It keeps its own, so that no other instance can lend it one.
#[derive(Debug)]
pub(crate) struct Basis {
    scope: Scope,
    premises: Vec<Claim>,
}

/// The bases of one instance's findings, each made once.
#[derive(Default)]
pub(crate) struct Bases(HashMap<(Search, bool), Arc<Basis>>);

impl Bases {
    /// That of a finding of `search`. With `has_invariant`, some of its conjuncts were left to the safety search.
    pub(crate) fn of(&mut self, instance: &Instance, search: Search, has_invariant: bool) -> Arc<Basis> {
        let searches = if has_invariant { &[Search::Safety, search][..] } else { &[search] };
        let make = || Basis { scope: instance.scope(search), premises: instance.premises_of_all(searches) };
        self.0.entry((search, has_invariant)).or_insert_with(|| make().into()).clone()
    }
}

impl Search {
    /// How it proves a property, in words.
    pub fn method(self) -> &'static str {
        if self == Self::Constants { "evaluation" } else { "exhaustive search of the reachable states" }
    }
}

impl Restriction {
    /// The identifier and the statement of what a search takes for granted because of it.
    fn premise(&self, search: Search) -> Option<(String, String)> {
        match (self, search) {
            (Self::View(name), Search::Safety | Search::Liveness) => {
                Some(("view".into(), format!("states with the same {name} behave alike")))
            }
            (Self::Symmetry(name), Search::Safety) => {
                Some(("symmetry".into(), format!("the model is symmetric under {name}")))
            }
            (Self::Liveness(at), Search::Liveness | Search::Timed) => {
                Some((format!("fairness {}", at.text()), at.text()))
            }
            _ => None,
        }
    }

    /// What a search does not cover because of it.
    fn limit(&self, search: Search) -> Option<String> {
        match self {
            Self::Random(at) => Some(format!("other outcomes of the random choice {}", at.text())),
            _ if search == Search::Constants => None,
            Self::Constraint(name) => Some(format!("behaviours that leave the constraint {name}")),
            Self::Subscript(name) => Some(format!(
                "steps outside the next-state action that change {name}, which its subscript leaves out"
            )),
            _ => None,
        }
    }
}

impl Instance {
    fn at_constants(&self) -> Scope {
        let constants = self.constants();
        let scope =
            constants.iter().fold(Scope::new(), |scope, (name, value)| scope.with_constant(name, value));
        if constants.is_empty() {
            scope
        } else {
            scope.not_claiming("larger or other values of the constants")
        }
    }

    /// What the results of a search are limited to.
    pub fn scope(&self, search: Search) -> Scope {
        let mut scope = self.at_constants().not_claiming("that any implementation follows the model");
        if search == Search::Timed {
            scope = scope.not_claiming(match self.clock {
                Some(_) => "behaviours that stutter where the next-state action can take a step",
                None => "behaviours that stutter, since each step of the next-state action is a tick",
            });
        }
        self.restrictions().iter().filter_map(|each| each.limit(search)).fold(scope, Scope::not_claiming)
    }

    /// What a search takes as given: a view, a symmetry, or fairness.
    pub fn premises(&self, search: Search) -> Vec<Claim> {
        self.premises_of_all(&[search])
    }

    fn premises_of_all(&self, searches: &[Search]) -> Vec<Claim> {
        let (restrictions, mut seen) = (self.restrictions(), HashSet::new());
        // With a clock the view applies, as it does to liveness.
        let searches = searches.iter().map(|&search| match search {
            Search::Timed if self.clock.is_some() => Search::Liveness,
            other => other,
        });
        let premises =
            restrictions.iter().flat_map(|each| searches.clone().filter_map(|search| each.premise(search)));
        let assumed = |(id, statement)| Claim::new(id, statement, Evidence::assumed("declared in the model"));
        premises.filter(|(id, _)| seen.insert(id.clone())).map(assumed).collect()
    }

    /// What following a log is limited to, whatever the log is called.
    pub(crate) fn conformance_scope(&self, pace: Pace) -> Scope {
        let idle =
            pace.stutters().then(|| "that the implementation moves, since a row may take no step".to_owned());
        let hidden = pace
            .hides_steps()
            .then(|| "that each row is one step, since any number may lie between two rows".to_owned());
        let restrictions = self.restrictions();
        let fairness = restrictions
            .iter()
            .any(|each| matches!(each, Restriction::Liveness(_)))
            .then(|| "that the run satisfies fairness or other temporal conjuncts".to_owned());
        let random = restrictions.iter().filter_map(|each| each.limit(Search::Constants));
        let scope = self
            .at_constants()
            .not_claiming("other runs of the implementation, or what the log does not record");
        hidden.into_iter().chain(idle).chain(fairness).chain(random).fold(scope, Scope::not_claiming)
    }
}

impl Finding {
    /// What its [claim](Self::claim) rests on: the [premises](Instance::premises) of each search that judged
    /// a part of it.
    pub fn premises(&self) -> &[Claim] {
        &self.basis.premises
    }

    /// It as a claim, in the [scope](Instance::scope) of its search and resting on its [premises](Self::premises).
    ///
    /// ```
    /// use certes_lang_tla::assurance::Case;
    /// use certes_lang_tla::{Budget, Config, Instance, Options, Source, Specification};
    ///
    /// let module = "---- MODULE M ----\nVARIABLE on\nSpec == on = FALSE /\\ [][on' = TRUE]_on /\\ WF_on(on' = TRUE)\nLit == <>on\n====";
    /// let specification = Specification::parse(&Source::new("M.tla", module), &[]);
    /// let (config, budget) = (Config::new(&Source::new("M.cfg", "SPECIFICATION Spec PROPERTY Lit")), Budget::unlimited());
    /// let mut instance = Instance::new(&specification, &config, &budget)?;
    /// let report = instance.check(&Options::default(), &budget)?;
    ///
    /// let lit = report.findings().iter().find(|finding| finding.name() == "Lit").unwrap();
    /// let case = Case::new(lit.premises().iter().cloned().chain([lit.claim("lit")]))?;
    /// assert_eq!(case.get("lit").unwrap().summary(), "proved given (WF_on(on' = TRUE))");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn claim(&self, id: impl Into<String>) -> Claim {
        let Finding { statement, search, .. } = self;
        let claim = match &self.verdict {
            Ok(verdict) => verdict.claim(id, statement, search.method()),
            Err(why) => return Claim::new(id, statement, Evidence::unsupported(why.message())),
        };
        let hidden =
            |odds| format!("states hidden by a shared fingerprint, the odds of which are below {odds:.1e}");
        let scope =
            self.collision_odds.map(hidden).into_iter().fold(self.basis.scope.clone(), Scope::not_claiming);
        claim.with_scope(scope).resting_on_all(self.premises().iter().map(Claim::id))
    }
}

impl Followed {
    /// The claim that the log, which is called `log`, is a behaviour of the instance. At best it is validated.
    pub fn claim(&self, id: impl Into<String>, log: &str) -> Claim {
        let scope = self.scope.clone().with_log(log);
        let slice = format!("{} rows of {}", self.rows, self.observed.join(", "));
        let evidence = Evidence::validated("the TLA+ model", slice);
        let claim = Claim::new(id, format!("{log} is a behaviour of the model"), evidence).with_scope(scope);
        let verdict = match &self.conformance {
            Conformance::Conforms(_) => return claim,
            Conformance::Unknown(reason) => assurance::Verdict::unknown(reason.to_string()),
            Conformance::Departs { row: 0, .. } => {
                assurance::Verdict::refuted("row 0 is not an initial state")
            }
            Conformance::Departs { row, .. } => {
                assurance::Verdict::refuted(format!("row {row} is not a step of the model"))
            }
        };
        claim.with_verdict(verdict)
    }
}
