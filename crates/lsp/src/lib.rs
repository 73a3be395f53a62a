//! A language server for HeyVL, Logika, controllers, SMV and TLA+. `certes lsp` runs it on standard
//! input and output, and [`serve_with`] serves languages of your own too.
//!
//! ```
//! use certes_lsp::Budget;
//!
//! let messages = [
//!     r#"{"id": 1, "method": "initialize", "params": {"capabilities": {}}}"#,
//!     r#"{"id": 2, "method": "shutdown"}"#,
//!     r#"{"method": "exit"}"#,
//! ];
//! let input = messages.map(|message| format!("Content-Length: {}\r\n\r\n{message}", message.len())).concat();
//!
//! let mut output = Vec::new();
//! certes_lsp::serve(std::io::Cursor::new(input), &mut output, &Budget::unlimited())?;
//! assert!(String::from_utf8(output)?.contains("codeLensProvider"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod dependency;
mod document;
mod features;
mod job;
mod pass;
mod protocol;
mod server;
mod settings;

#[doc(no_inline)]
pub use certes_driver::{Budget, CancelToken, Driver, Progress, StopReason};
pub use server::{Error, serve, serve_with};
