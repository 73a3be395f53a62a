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

mod document;
mod fret;
mod options;
mod text;

#[doc(no_inline)]
pub use certes_mtl_core as mtl;
#[doc(no_inline)]
pub use certes_syntax::{self as syntax, Diagnostic, Severity, Source, Span};
pub use document::{Document, Requirement};
pub use options::Options;
