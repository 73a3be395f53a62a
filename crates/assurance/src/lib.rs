//! Says exactly what every result rests on.
//!
//! A proof, a proof given a sensor assumption, a search to depth 20 and a passing test all earn the same
//! green tick. This crate makes the difference data, for any tool.
//!
//! ```
//! use certes_assurance::{Case, Claim, Evidence, Label, Profile};
//!
//! let case = Case::new([
//!     Claim::new("input", "u >= -1.0", Evidence::assumed("engineering declaration")),
//!     Claim::new("bound", "s >= -1.0", Evidence::proved("Z3", "one-step induction")).resting_on("input"),
//! ])?;
//!
//! let bound = case.get("bound").unwrap();
//! assert_eq!(bound.claim().label(), Some(Label::Proved));
//! assert_eq!(bound.weakest(), Label::Assumed.into());
//! assert_eq!(bound.summary(), "proved given (u >= -1.0)");
//!
//! assert!(case.judge(&Profile::default()).passes());
//! // The proof names no file, so nothing shows that it is still about the model in use.
//! assert!(!case.judge(&Profile::pilot()).passes());
//! # Ok::<(), certes_assurance::CaseError>(())
//! ```
//!
//! - A [`Claim`] has [`Evidence`], which earns it a [`Label`], or is refuted or unknown. It has a [`Scope`],
//!   premises, and the hashes of the files it was about ([`Artifact`]).
//! - A [`Case`] joins claims and [`Requirement`]s into a graph. [`Provenance`] answers questions about one
//!   claim, [`Case::gate`] about a [`Gate`], and [`Case::regressions_since`] about an earlier case.
//! - A [`Profile`] is a floor. Its [`Judgement`] lists [`Finding`]s, and renders as text, Markdown or Graphviz.
//!
//! | feature | adds |
//! | --- | --- |
//! | `serde` | the versioned JSON report: `to_json`, `Case::from_json` |
//! | `files` | hashing files, `Case::refresh_from`, `write_atomically` |
//! | `csv` | the traceability matrix: `Case::to_csv` |
//! | `manifest` | all of those, and `Manifest`, which joins saved reports and JUnit XML into a case |

mod artifact;
mod case;
mod case_error;
mod chain;
mod claim;
mod compare;
mod evidence;
#[cfg(feature = "files")]
mod files;
mod finding;
mod gate;
#[cfg(feature = "serde")]
mod json;
mod judgement;
mod label;
#[cfg(feature = "manifest")]
mod manifest;
mod profile;
mod provenance;
#[cfg(feature = "serde")]
mod read_error;
mod render;
mod requirement;
mod rules;
mod scope;
mod standing;
mod words;

pub use artifact::{Artifact, ContentHash, Freshness};
pub use case::{Case, CaseBuilder};
pub use case_error::CaseError;
#[cfg(feature = "serde")]
#[doc(no_inline)]
pub use certes_base::Span;
pub use claim::{Claim, Premise, Role};
pub use compare::Regression;
pub use evidence::{Evidence, Verdict};
#[cfg(feature = "files")]
pub use files::write_atomically;
pub use finding::{Finding, Rule, Subject};
pub use gate::{Gate, GateStatus};
pub use judgement::Judgement;
pub use label::{Label, Weakest};
#[cfg(feature = "manifest")]
pub use manifest::Manifest;
pub use profile::Profile;
pub use provenance::Provenance;
pub use requirement::{Coverage, Requirement};
pub use scope::Scope;
pub use words::ParseError;
#[cfg(feature = "serde")]
pub use {json::FORMAT_VERSION, read_error::ReadError};
