//! An obligation or a property and what is known of it, in any language.

use certes_assurance::{Case, Claim, Weakest};
use certes_syntax::{Diagnostic, Span};

/// Ordered so that several checks stand as the greatest of them does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Holds,
    Unsupported,
    Unknown,
    /// No verdict has come in.
    Open,
    /// The proof fails, though the property may be true.
    Unproved,
    Refuted,
}

pub(crate) struct Check {
    pub(crate) name: String,
    pub(crate) span: Span,
    /// Where the lens of its procedure stands.
    pub(crate) procedure: Option<Span>,
    /// Whether it has a lens of its own, as an invariant clause or a property does.
    pub(crate) has_lens: bool,
    pub(crate) standing: Standing,
    /// Why it stands so, in a sentence.
    pub(crate) reason: String,
    /// A counterexample, on several lines.
    pub(crate) trace: String,
    /// Written when it is wanted, since all sequents together take quadratic room.
    pub(crate) sequent: Option<Box<dyn Fn() -> String + Send>>,
    pub(crate) basis: Option<Basis>,
}

/// What a check that holds rests on.
pub(crate) struct Basis {
    pub(crate) own: Weakest,
    pub(crate) weakest: Weakest,
    pub(crate) chain: String,
    pub(crate) is_vacuous: bool,
}

/// What one pass over a text found.
#[derive(Default)]
pub(crate) struct Verified {
    pub(crate) checks: Vec<Check>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// How many warnings say that the checks may hold for an empty reason, without naming one.
    pub(crate) doubts: usize,
}

impl Standing {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Unsupported => "unsupported",
            Self::Unknown => "unknown",
            Self::Open => "not verified",
            Self::Unproved => "not proved",
            Self::Refuted => "refuted",
        }
    }
}

impl Check {
    pub(crate) fn new(name: impl Into<String>, span: Span) -> Self {
        Self {
            name: name.into(),
            span,
            procedure: None,
            has_lens: true,
            standing: Standing::Open,
            reason: String::new(),
            trace: String::new(),
            sequent: None,
            basis: None,
        }
    }

    pub(crate) fn decided(self, standing: Standing, reason: impl ToString) -> Self {
        Self { standing, reason: reason.to_string(), ..self }
    }

    pub(crate) fn is_vacuous(&self) -> bool {
        self.basis.as_ref().is_some_and(|basis| basis.is_vacuous)
    }
}

impl Verified {
    /// Labels each check from its claim, which may rest on other claims and on `premises`.
    pub(crate) fn new(found: Vec<(Check, Claim)>, premises: Vec<Claim>) -> Result<Self, Diagnostic> {
        let (mut checks, claims): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let case = Case::new(claims.into_iter().chain(premises))
            .map_err(|error| Diagnostic::error(format!("cannot record what the results rest on: {error}")))?;
        for (check, basis) in checks.iter_mut().zip(case.claims()) {
            let claim = basis.claim();
            if let Some(why) = claim.vacuous()
                && claim.checks_nothing()
            {
                check.standing = Standing::Unknown;
                check.reason = format!("nothing was checked: {why}");
            }
            let vacuous = claim.vacuous().map(|why| format!("\nit may say nothing: {why}"));
            let limits = claim.scope().not_claimed().iter().map(|limit| format!("\nnot claimed: {limit}"));
            check.basis = (check.standing == Standing::Holds).then(|| Basis {
                own: claim.label().into(),
                weakest: basis.weakest(),
                is_vacuous: vacuous.is_some(),
                chain: [basis.summary()].into_iter().chain(vacuous).chain(limits).collect(),
            });
        }
        Ok(Self { checks, ..Self::default() })
    }
}
