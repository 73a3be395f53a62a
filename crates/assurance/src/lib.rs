//! Says exactly what every result rests on.
//!
//! ```
//! use certes_assurance::{Case, Claim, Evidence, Label};
//!
//! let case = Case::new([
//!     Claim::new("input", "u >= -1.0", Evidence::assumed("engineering declaration")).with_kind("ASSUME"),
//!     Claim::new("bound", "s >= -1.0", Evidence::proved("Z3", "one-step induction"))
//!         .with_kind("INVARIANT")
//!         .resting_on("input"),
//! ])?;
//!
//! let bound = case.get("bound").unwrap();
//! assert_eq!(bound.claim().label(), Some(Label::Proved));
//! assert_eq!(bound.weakest(), Label::Assumed.into());
//! assert_eq!(bound.summary(), "proved given (u >= -1.0)");
//! # Ok::<(), certes_assurance::CaseError>(())
//! ```

mod artifact;
mod case;
mod chain;
mod claim;
mod evidence;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "serde")]
mod json;
mod label;
mod provenance;
#[cfg(feature = "serde")]
mod read_error;
mod requirement;
mod scope;
mod standing;
mod words;

pub use artifact::{Artifact, ContentHash, Freshness};
pub use case::{Case, CaseBuilder, CaseError};
#[cfg(feature = "serde")]
pub use certes_base::Span;
pub use claim::{Claim, Premise, Role};
pub use evidence::{Evidence, Outcome};
#[cfg(feature = "files")]
pub use files::write_atomically;
#[cfg(feature = "serde")]
pub use json::FORMAT_VERSION;
pub use label::{Label, Weakest};
pub use provenance::Provenance;
#[cfg(feature = "serde")]
pub use read_error::ReadError;
pub use requirement::{Coverage, Requirement};
pub use scope::Scope;
pub use words::ParseError;
