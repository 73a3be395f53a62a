//! Findings as assurance claims.

use certes_assurance::{Claim, Evidence, Scope};
use certes_model_check::Verdict;

use crate::{Answer, Finding, Kind, Model};

impl Model {
    /// What every result about this model is limited to: its constants.
    pub fn scope(&self) -> Scope {
        let replaced = self.replaced.iter().map(|(name, value)| (&**name, &**value));
        self.constants()
            .chain(replaced)
            .fold(Scope::new(), |scope, (name, value)| scope.with_constant(name, value))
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

    /// A finding of this model as a claim, in its [scope](Self::scope) and resting on its
    /// [premises](Self::premises).
    ///
    /// ```
    /// use certes_lang_smv::assurance::Case;
    /// use certes_lang_smv::{Budget, Kind, Model, Source};
    ///
    /// let mut model = Model::parse(&Source::new("m", "MODULE main VAR on : boolean; JUSTICE on LTLSPEC G F on"))?;
    /// let report = model.check(&Budget::unlimited())?;
    /// let case = Case::new(model.premises(Kind::Ltl).into_iter().chain([model.claim("live", &report.findings()[0])]))?;
    /// assert_eq!(case.get("live").unwrap().summary(), "proved given (fairness of on)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn claim(&self, id: impl Into<String>, finding: &Finding) -> Claim {
        let (statement, method) = (finding.specification.statement(), finding.engine.method());
        let claim = match &finding.answer {
            Answer::Verdict(verdict) => verdict.claim(id, statement, method),
            Answer::Delay(delay) => {
                Verdict::<()>::Holds(None).claim(id, format!("{statement} is {delay}"), method)
            }
            Answer::Unsupported(why) => return Claim::new(id, statement, Evidence::unsupported(*why)),
        };
        let premises = self.premises(finding.specification.kind());
        claim.with_scope(self.scope()).resting_on_all(premises.iter().map(Claim::id))
    }
}
