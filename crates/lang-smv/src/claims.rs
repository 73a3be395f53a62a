//! Findings as assurance claims.

use certes_assurance::{Claim, Evidence, Scope};
use certes_model_check::Verdict;

use crate::{Answer, Finding, Kind, Model};

/// What a finding is limited to and rests on. It keeps its own, so that no other model can lend it one.
#[derive(Debug)]
pub(crate) struct Basis {
    scope: Scope,
    premises: Vec<Claim>,
}

impl Model {
    /// What an answer to a question of this kind is limited to: the constants, and for a temporal one the runs that
    /// go on for ever. Ask after the search, which is what finds a run that ends.
    pub fn scope(&self, kind: Kind) -> Scope {
        let replaced = self.replaced.iter().map(|(name, value)| (&**name, &**value));
        let scope = self
            .constants()
            .chain(replaced)
            .fold(Scope::new(), |scope, (name, value)| scope.with_constant(name, value));
        if kind != Kind::Invariant && self.has_dead_end() {
            scope.not_claiming("runs that end in a state with no successor")
        } else {
            scope
        }
    }

    /// The fairness conditions that a question of this kind takes as given. [`Kind::Ltl`] has them all.
    pub fn premises(&self, kind: Kind) -> Vec<Claim> {
        let (source, all) = (self.source(), Vec::from_iter(self.fairness(Kind::Ltl)));
        let premise = |span| {
            let id = format!("fairness-{}", all.partition_point(|&other| other <= span));
            Claim::new(
                id,
                format!("fairness of {}", source.one_line(span)),
                Evidence::assumed("declared in the model"),
            )
            .with_origin(format!("{}:{}", source.name(), source.line(span)))
        };
        self.fairness(kind).map(premise).collect()
    }

    pub(crate) fn basis(&self, kind: Kind) -> Basis {
        Basis { scope: self.scope(kind), premises: self.premises(kind) }
    }
}

impl Finding {
    /// The fairness conditions that its [claim](Self::claim) rests on.
    pub fn premises(&self) -> &[Claim] {
        &self.basis.premises
    }

    /// It as a claim, in its model's [scope](Model::scope) and resting on its [premises](Self::premises).
    ///
    /// ```
    /// use certes_lang_smv::assurance::Case;
    /// use certes_lang_smv::{Budget, Model, Source};
    ///
    /// let mut model = Model::parse(&Source::new("m", "MODULE main VAR on : boolean; JUSTICE on LTLSPEC G F on"))?;
    /// let report = model.check(&Budget::unlimited())?;
    /// let live = &report.findings()[0];
    /// let case = Case::new(live.premises().iter().cloned().chain([live.claim("live")]))?;
    /// assert_eq!(case.get("live").unwrap().summary(), "proved given (fairness of on)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn claim(&self, id: impl Into<String>) -> Claim {
        let (statement, method) = (self.specification.statement(), self.engine.method());
        let claim = match &self.answer {
            Answer::Verdict(verdict) => verdict.claim(id, statement, method),
            Answer::Delay(delay) => Verdict::<()>::Holds(self.vacuity.clone()).claim(
                id,
                format!("{statement} is {delay}"),
                method,
            ),
            Answer::Unsupported(why) => return Claim::new(id, statement, Evidence::unsupported(*why)),
        };
        claim.with_scope(self.basis.scope.clone()).resting_on_all(self.premises().iter().map(Claim::id))
    }
}
