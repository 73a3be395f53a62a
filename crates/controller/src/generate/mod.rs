//! Code for a controller. Only checked names and numbers are written, so no text of a user's becomes code.

mod contract;
mod kani;
mod names;
pub(crate) mod rust;
pub(crate) mod structured_text;

use num_traits::ToPrimitive;

use crate::{BigRational, Controller};

impl Controller {
    /// A `no_std` Rust crate, which cannot panic. `REAL` is `f64`, and external functions are a trait. Under
    /// `cfg(kani)` it has harnesses for the Kani model checker.
    pub fn to_rust(&self) -> String {
        rust::generate(self)
    }

    /// An IEC 61131-3 function block, with its types and functions. `REAL` is `LREAL`, and external functions
    /// are left to the project that it is added to.
    pub fn to_structured_text(&self) -> String {
        structured_text::generate(self, false)
    }
}

/// Lines, each indented by the blocks that are open.
#[derive(Default)]
pub(crate) struct Code {
    pub(crate) text: String,
    depth: usize,
}

impl Code {
    pub(crate) fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.text += &"    ".repeat(if line.is_empty() { 0 } else { self.depth });
        self.text += line;
        self.text.push('\n');
    }

    pub(crate) fn open(&mut self, line: impl AsRef<str>) {
        self.line(line);
        self.depth += 1;
    }

    pub(crate) fn close(&mut self, line: impl AsRef<str>) {
        self.depth -= 1;
        self.line(line);
    }

    /// Ends one block and starts the next.
    pub(crate) fn reopen(&mut self, line: impl AsRef<str>) {
        self.depth -= 1;
        self.open(line);
    }
}

pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

/// The nearest double, which is infinite past their range.
pub(crate) fn double(real: &BigRational) -> f64 {
    real.to_f64().unwrap_or(f64::INFINITY)
}
