//! Reads requirement documents: text files of named formulas, and the JSON that NASA's FRET exports.
//!
//! ```
//! use certes_lang_requirements::{Document, Options, Source};
//!
//! let source = Source::new("lift.req", r#"
//!     bound n = 8
//!     LIFT-1 "A call is served in time": G(call -> F[0,n] served)
//!     LIFT-2: G(moving -> !open)
//! "#);
//! let document = Document::parse(&source, &Options::new())?;
//! let (template, _) = document.requirements()[0].formula().map_err(Clone::clone)?;
//! assert_eq!(template.context("n")?.interval().to_string(), "[0,8]");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The feature `model` adds `Signals`, which gives atoms their meaning where there is no model but the requirements.

mod declaration;
mod document;
mod fret;
mod options;
#[cfg(feature = "model")]
mod signals;
mod text;

#[cfg(feature = "model")]
#[doc(no_inline)]
pub use certes_model_check as model_check;
#[doc(no_inline)]
pub use certes_mtl_core as mtl;
#[doc(no_inline)]
pub use certes_syntax::{self as syntax, Diagnostic, Severity, Source, Span};
pub use declaration::{Declaration, SignalType};
pub use document::{Document, Requirement};
pub use options::Options;
#[cfg(feature = "model")]
pub use signals::Signals;
