//! Findings as assurance claims.

use certes_assurance::{Claim, Evidence, Scope};

use crate::{Finding, Model};

impl Model {
    /// What every answer is limited to: the node, and the values of the constants.
    pub fn scope(&self) -> Scope {
        let scope = Scope::new().with_constant("node", self.node());
        self.program().constants().fold(scope, |scope, (name, value)| scope.with_constant(name, value))
    }

    /// The [assertions and assumptions](Self::assumptions), as claims that every answer rests on.
    pub fn premises(&self) -> Vec<Claim> {
        let source = &self.program().source;
        let premise = |span: certes_syntax::Span| {
            let place = source.position(span.start());
            let id = format!("assumption-{}-{}", place.line, place.column);
            Claim::new(id, source.one_line(span), Evidence::assumed("declared in the model"))
                .with_origin(format!("{}:{}", source.name(), place.line))
        };
        self.assumptions().map(premise).collect()
    }

    /// One of its findings as a claim, in its [scope](Self::scope) and resting on its [premises](Self::premises).
    pub fn claim(&self, finding: &Finding, id: impl Into<String>) -> Claim {
        let statement = finding.specification().statement();
        let Some(verdict) = finding.verdict() else {
            return Claim::new(id, statement, Evidence::unsupported("`check reachable` is not supported"));
        };
        let claim = verdict.claim(id, statement, finding.engine().method());
        claim.with_scope(self.scope()).resting_on_all(self.premises().iter().map(Claim::id))
    }
}
