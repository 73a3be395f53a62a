//! What the Certes front ends share: source files, diagnostics, outlines, and the common steps of lexers and
//! parsers.
//!
//! ```
//! use certes_syntax::{Diagnostic, Source, Span};
//!
//! let source = Source::new("pump.smv", "VAR level : 0..9;\nINVARSPEC levle < 9\n");
//! let error = Diagnostic::error("unknown name `levle`")
//!     .at(&source, Span::new(28, 33))
//!     .suggest("levle", ["level", "pump"]);
//!
//! assert_eq!(error.position().map(|p| (p.line, p.column)), Some((2, 11)));
//! assert_eq!(error.help(), Some("did you mean `level`?"));
//! ```

mod cursor;
mod diagnostic;
pub mod lex;
mod location;
mod nesting;
mod outline;
mod source;

#[doc(no_inline)]
pub use certes_base::{Span, deeper as with_stack};
pub use cursor::Cursor;
pub use diagnostic::{Diagnostic, Severity};
pub use location::Location;
pub use nesting::{MAX_CHAIN, MAX_NESTING, Nesting};
pub use outline::{Outline, Symbol, SymbolKind};
pub use source::{MAX_SOURCE_BYTES, Position, Source};
