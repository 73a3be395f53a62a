//! Floors that a case has to reach.

use crate::{Gate, Label};

/// A named floor.
///
/// No setting lets a profile pass an empty case, a requirement that nothing supports, a premise used outside
/// its scope, or a claim that is unsupported, refuted, unknown or stale or has such a claim beneath it.
///
/// ```
/// use certes_assurance::{Gate, Label, Profile};
///
/// let release = Profile::pilot().with_name("release").with_gates(Gate::ALL);
/// let no_bare_assumptions = Profile::default().with_name("evidenced").with_floor([Label::Tested, Label::Audited]);
/// assert!(release.accepts(Label::Assumed) && !no_bare_assumptions.accepts(Label::Assumed));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Profile {
    name: String,
    pub(crate) floor: Vec<Label>,
    pub(crate) fresh: bool,
    pub(crate) non_vacuous: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) allow_vacuous: bool,
    pub(crate) proved_warrants: bool,
    pub(crate) float64: bool,
    pub(crate) gates: Vec<Gate>,
    pub(crate) backends: Vec<String>,
}

/// `default`: accepts experimental evidence, and warns of a trigger that never fires.
impl Default for Profile {
    fn default() -> Self {
        Self {
            name: "default".to_owned(),
            floor: vec![Label::Experimental],
            fresh: false,
            non_vacuous: false,
            allow_vacuous: false,
            proved_warrants: false,
            float64: false,
            gates: Vec::new(),
            backends: Vec::new(),
        }
    }
}

impl Profile {
    /// Nothing experimental or vacuous, external warrants proved, evidence fresh, G1 closed, and G3 closed
    /// wherever code is generated, for compiled Rust, executed Structured Text and Kani's harnesses alike.
    pub fn pilot() -> Self {
        Self::default()
            .with_name("pilot")
            .with_floor([Label::Assumed])
            .with_non_vacuous(true)
            .with_proved_warrants(true)
            .with_fresh(true)
            .with_gates([Gate::G1, Gate::G3])
            .with_backends(["rust", "structured-text", "kani"])
    }

    /// The floor of `default`, and an explicit step to doubles for each claim over ℝ.
    pub fn float64() -> Self {
        Self::default().with_name("float64").with_float64(true)
    }

    /// `default`, `pilot` and `float64`.
    pub fn built_in() -> impl Iterator<Item = Self> {
        [Self::default(), Self::pilot(), Self::float64()].into_iter()
    }

    /// Renames the profile, as one derived from another should be.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Every claim's label has to be at least one of these.
    #[must_use]
    pub fn with_floor(self, labels: impl IntoIterator<Item = Label>) -> Self {
        Self { floor: labels.into_iter().collect(), ..self }
    }

    /// All evidence but assumptions has to name its files, and to have been compared with them.
    #[must_use]
    pub fn with_fresh(self, fresh: bool) -> Self {
        Self { fresh, ..self }
    }

    /// No claim may be vacuous.
    #[must_use]
    pub fn with_non_vacuous(self, non_vacuous: bool) -> Self {
        Self { non_vacuous, ..self }
    }

    /// A claim that [checks nothing](crate::Claim::checks_nothing) only draws a warning, unless
    /// [no claim may be vacuous](Self::with_non_vacuous).
    #[must_use]
    pub fn with_allow_vacuous(self, allow_vacuous: bool) -> Self {
        Self { allow_vacuous, ..self }
    }

    /// Each [`Role::Warrant`](crate::Role::Warrant) has to be proved, with nothing weaker beneath it.
    #[must_use]
    pub fn with_proved_warrants(self, proved_warrants: bool) -> Self {
        Self { proved_warrants, ..self }
    }

    /// Each claim over ℝ has to rest on, or be covered by, a
    /// [`Role::Representation`](crate::Role::Representation) claim.
    #[must_use]
    pub fn with_float64(self, float64: bool) -> Self {
        Self { float64, ..self }
    }

    /// Exactly these gates have to be closed; G3 only where code is generated.
    #[must_use]
    pub fn with_gates(self, gates: impl IntoIterator<Item = Gate>) -> Self {
        Self { gates: gates.into_iter().collect(), ..self }
    }

    /// Wherever code is generated, G3 asks for these targets as well as the case's own.
    #[must_use]
    pub fn with_backends(self, targets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { backends: targets.into_iter().map(Into::into).collect(), ..self }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether claims over ℝ need their step to doubles, which a tool may then try to prove.
    pub fn requires_float64(&self) -> bool {
        self.float64
    }

    /// Whether a label reaches the floor.
    pub fn accepts(&self, label: Label) -> bool {
        label != Label::Unsupported && self.floor.iter().any(|&floor| label >= floor)
    }
}
