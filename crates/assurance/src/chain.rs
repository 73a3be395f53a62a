//! The provenance chain in words: "proved given …".

use crate::words::{join, one_line};
use crate::{Evidence, Freshness, Label, Provenance, Role, Weakest};

impl Provenance<'_> {
    /// The claim's basis on one line, such as `proved given (u >= -1.0)`.
    ///
    /// It names the direct premises. Each that is not simply assumed shows its weakest labels, so nothing
    /// weaker can hide further down. Limits of scope, vacuity and staleness follow in brackets.
    pub fn summary(self) -> String {
        let claim = self.claim();
        let premises = self.premises();
        let basis = match claim.evidence() {
            None => claim.verdict().to_string(),
            Some(_) if self.weakest() == Weakest::UNFOUNDED => {
                format!("unfounded: it would be {}", self.resting(&premises))
            }
            Some(_) if !premises.is_empty() => self.resting(&premises),
            Some(evidence) if claim.role() == Role::Warrant => format!("{} ({evidence})", evidence.label()),
            Some(Evidence::Proved { tool, .. }) => format!("proved  ({tool}, no premises)"),
            Some(evidence) => format!("{}  ({evidence})", evidence.label()),
        };
        one_line(&(basis + &self.caveats()))
    }

    /// One entry for each claim beneath this one, premises first, and then this claim's.
    ///
    /// ```text
    /// ASSUME u >= -1.0  (assumed: engineering declaration)
    /// INVARIANT s >= -1.0  →  proved given (u >= -1.0)
    /// ```
    pub fn chain(self) -> String {
        join(self.dependencies().into_iter().chain([self]).map(Provenance::link), "\n")
    }

    /// This claim's entry in a chain.
    pub fn link(self) -> String {
        let claim = self.claim();
        let heading = one_line(&claim.to_string());
        if claim.role() == Role::Warrant {
            format!("{heading}\n  →  {}: {}", one_line(claim.id()), self.summary())
        } else if self.is_plain_assumption() {
            one_line(&format!("{heading}  ({}){}", claim.verdict(), self.caveats()))
        } else {
            format!("{heading}  →  {}", self.summary())
        }
    }

    fn is_plain_assumption(self) -> bool {
        self.claim().label() == Some(Label::Assumed) && self.claim().premises().is_empty()
    }

    fn resting(self, premises: &[Self]) -> String {
        let claim = self.claim();
        let mut text = claim.verdict().word().to_owned();
        if claim.role() == Role::ErrorBound && premises.iter().all(|premise| premise.is_plain_assumption()) {
            return text + "-under-assumptions";
        }
        let (warrants, given): (Vec<Self>, Vec<Self>) =
            premises.iter().partition(|premise| premise.claim().role() == Role::Warrant);
        if !warrants.is_empty() {
            text += &format!(" via {}", join(warrants.into_iter().map(Self::as_warrant), ", "));
        }
        if !given.is_empty() {
            text += &format!(" given {}", join(given.into_iter().map(Self::as_given), ", "));
        }
        text
    }

    fn as_warrant(self) -> String {
        let tool = match self.claim().evidence() {
            Some(Evidence::Proved { tool, .. }) => format!("{}: ", tool.to_lowercase()),
            _ => String::new(),
        };
        format!("EXTERN {} [{tool}{}]", self.id(), self.strength())
    }

    fn as_given(self) -> String {
        let statement = self.claim().statement();
        if self.is_plain_assumption() {
            format!("({statement})")
        } else {
            format!("({statement}) [{}]", self.strength())
        }
    }

    /// The weakest labels, or else why there are none.
    pub(crate) fn strength(self) -> String {
        match self.claim().label() {
            Some(_) => self.weakest().to_string(),
            None => self.claim().verdict().word().to_owned(),
        }
    }

    pub(crate) fn caveats(self) -> String {
        let limits = self.claim().scope().limits();
        let scope = (!limits.is_empty()).then(|| limits.join(", "));
        let misuses = self.misused_premises().into_iter();
        let misuses = misuses.map(|(premise, gap)| format!("out of scope: {} covers {gap}", premise.id()));
        let vacuous = self.vacuous_by().map(|cause| match self.claim().vacuous() {
            Some(reason) => format!("vacuous: {reason}"),
            None => format!("rests on the vacuous {}", cause.id()),
        });
        let stale = (self.freshness() == Freshness::Stale).then(|| "stale".to_owned());
        join(
            scope.into_iter().chain(misuses).chain(vacuous).chain(stale).map(|text| format!("  [{text}]")),
            "",
        )
    }
}
