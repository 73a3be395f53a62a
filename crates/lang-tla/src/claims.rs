//! Findings as assurance claims.

use certes_assurance::{self as assurance, Claim, Evidence, Scope};
use certes_model_check::Conformance;

use crate::{Finding, Followed, Instance, Pace, Restriction, Search};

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
        let scope = self.at_constants().not_claiming("that any implementation follows the model");
        self.restrictions().iter().filter_map(|each| each.limit(search)).fold(scope, Scope::not_claiming)
    }

    /// What a search takes as given: a view, a symmetry, or fairness.
    pub fn premises(&self, search: Search) -> Vec<Claim> {
        let mut premises = Vec::from_iter(self.restrictions().iter().filter_map(|each| each.premise(search)));
        let mut seen = std::collections::HashSet::new();
        premises.retain(|(id, _)| seen.insert(id.clone()));
        let assumed = |(id, statement)| Claim::new(id, statement, Evidence::assumed("declared in the model"));
        premises.into_iter().map(assumed).collect()
    }

    /// A finding of this instance as a claim, in the [scope](Self::scope) of its search and resting on that
    /// search's [premises](Self::premises).
    ///
    /// ```
    /// use certes_lang_tla::assurance::Case;
    /// use certes_lang_tla::{Budget, Config, Instance, Options, Search, Source, Specification};
    ///
    /// let module = "---- MODULE M ----\nVARIABLE on\nSpec == on = FALSE /\\ [][on' = TRUE]_on /\\ WF_on(on' = TRUE)\nLit == <>on\n====";
    /// let specification = Specification::parse(&Source::new("M.tla", module), &[]);
    /// let (config, budget) = (Config::new(&Source::new("M.cfg", "SPECIFICATION Spec PROPERTY Lit")), Budget::unlimited());
    /// let mut instance = Instance::new(&specification, &config, &budget)?;
    /// let report = instance.check(&Options::default(), &budget)?;
    ///
    /// let lit = report.findings().iter().find(|finding| finding.name == "Lit").unwrap();
    /// let case = Case::new(instance.premises(Search::Liveness).into_iter().chain([instance.claim("lit", lit)]))?;
    /// assert_eq!(case.get("lit").unwrap().summary(), "proved given (WF_on(on' = TRUE))");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn claim(&self, id: impl Into<String>, finding: &Finding) -> Claim {
        let Finding { statement, search, .. } = finding;
        let claim = match &finding.verdict {
            Ok(verdict) => verdict.claim(id, statement, search.method()),
            Err(why) => return Claim::new(id, statement, Evidence::unsupported(why.message())),
        };
        let hidden =
            |odds| format!("states hidden by a shared fingerprint, the odds of which are below {odds:.1e}");
        let scope =
            finding.collision_odds.map(hidden).into_iter().fold(self.scope(*search), Scope::not_claiming);
        claim.with_scope(scope).resting_on_all(self.premises(*search).iter().map(Claim::id))
    }

    /// The claim that the log called `log` is a behaviour of this instance. At best it is validated.
    pub fn conformance_claim(&self, id: impl Into<String>, log: &str, followed: &Followed) -> Claim {
        let mut scope = self
            .at_constants()
            .with_log(log)
            .not_claiming("other runs of the implementation, or what the log does not record");
        if followed.pace == Pace::HiddenSteps {
            scope =
                scope.not_claiming("that each row is one step, since any number may lie between two rows");
        }
        if self.restrictions().iter().any(|each| matches!(each, Restriction::Liveness(_))) {
            scope = scope.not_claiming("that the run satisfies fairness or other temporal conjuncts");
        }
        let slice = format!("{} rows of {}", followed.rows, followed.observed.join(", "));
        let evidence = Evidence::validated("the TLA+ model", slice);
        let claim = Claim::new(id, format!("{log} is a behaviour of the model"), evidence).with_scope(scope);
        let verdict = match &followed.conformance {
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
