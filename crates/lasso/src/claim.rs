//! Outcomes as assurance claims.

use std::fmt::Display;

use certes_assurance::{self as assurance, Claim, Evidence, Role, Scope};
use certes_mtl_core::{Context, Truth};

use crate::{Marking, Outcome, Reason, TimedMarking};

impl Outcome {
    /// The claim that the formula holds with the interval found. It has `evidence` only if it does.
    ///
    /// ```
    /// use certes_assurance::{Evidence, Label, Scope};
    /// use certes_lasso::Outcome;
    /// use certes_lasso::mtl::{Context, Interval, parse};
    ///
    /// let context = Context::only_candidate(parse("F[0,3] done")?)?;
    /// let evidence = Evidence::proved("my checker", "exhaustive search");
    /// let claim = Outcome::Weakened(Interval::new(0, 5)?).claim("deadline", &context, evidence, Scope::new());
    /// assert_eq!((claim.statement(), claim.label()), ("F[0,5] done", Some(Label::Proved)));
    /// assert_eq!(claim.scope().not_claimed(), ["the original requirement F[0,3] done"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn claim<A: Clone + Display>(
        &self,
        id: impl Into<String>,
        context: &Context<A>,
        evidence: Evidence,
        mut scope: Scope,
    ) -> Claim {
        let interval = self.interval(context.interval()).unwrap_or(context.interval());
        if interval != context.interval() {
            scope = scope.not_claiming(format!("the original requirement {}", context.formula()));
        }
        let claim = Claim::new(id, context.fill(interval).to_string(), evidence).with_scope(scope);
        match self {
            Self::Holds | Self::Weakened(_) | Self::Unbounded(_) => claim,
            Self::Impossible => claim.with_verdict(assurance::Verdict::refuted("a run that no bound saves")),
            Self::Unknown { reason, .. } => {
                claim.with_verdict(assurance::Verdict::unknown(reason.to_string()))
            }
        }
    }
}

impl<A: Display> Marking<'_, A> {
    /// The claim that the formula holds on the trace called `trace`. At best it is tested.
    pub fn claim(&self, id: impl Into<String>, trace: &str) -> Claim {
        on_log(id.into(), self.formula().to_string(), self.verdict(), trace)
    }
}

impl<A: Display> TimedMarking<'_, A> {
    /// The claim that the formula holds on the trace called `trace`. At best it is tested.
    pub fn claim(&self, id: impl Into<String>, trace: &str) -> Claim {
        on_log(id.into(), self.formula().to_string(), self.verdict(), trace)
    }
}

fn on_log(id: String, statement: String, verdict: Truth, trace: &str) -> Claim {
    let outcome = match verdict {
        Truth::True => Evidence::tested([trace]).into(),
        Truth::False => assurance::Verdict::refuted(format!("it fails on {trace}")),
        Truth::Unknown => assurance::Verdict::unknown(Reason::Unrecorded.to_string()),
    };
    Claim::new(id, statement, outcome).with_role(Role::Support).with_scope(Scope::new().with_log(trace))
}
