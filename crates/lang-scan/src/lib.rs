//! Reads `.scan` files, which describe scan-cycle controllers with the types and expressions of IEC 61131-3
//! Structured Text, and [plain Structured Text](Script::parse_structured_text). `.scan` is a language of its own, and
//! compatible with no other.
//!
//! ```
//! use certes_lang_scan::controller::{Budget, Solver};
//! use certes_lang_scan::{Script, Source};
//!
//! let script = Script::parse(&Source::new("heater.scan", "
//!     CONTROLLER Heater
//!     VAR_INPUT degrees : INT; END_VAR
//!     VAR_OUTPUT heat : BOOL; END_VAR
//!     IF degrees < 18 THEN heat := TRUE; ELSIF degrees > 22 THEN heat := FALSE; END_IF;
//!     INVARIANT degrees > 22 => NOT heat;
//!     END_CONTROLLER"))?;
//!
//! assert!(script.controller().prove(&Solver::discover()?, &Budget::unlimited()).holds());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The features `assurance` and `validate` turn on those of [`controller`].

mod dialect;
mod joined;
mod lexer;
mod literal;
mod log;
mod names;
mod parser;
mod script;
mod settings;
mod shape;

#[doc(no_inline)]
pub use certes_controller as controller;
#[doc(no_inline)]
pub use certes_syntax::{self as syntax, Diagnostic, Outline, Source, Span};

pub use log::RecordedScans;
pub use script::Script;
pub use settings::Settings;
