//! Text that grows by lines.

use std::fmt::Display;

#[derive(Default)]
pub(super) struct Lines(pub(super) String);

impl Lines {
    /// Adds text that ends its own lines.
    pub(super) fn add(&mut self, text: impl Display) {
        self.0 += &text.to_string();
    }

    pub(super) fn say(&mut self, line: impl Display) {
        self.add(format_args!("{line}\n"));
    }

    /// Adds a line under the name of a claim, past the column of verdicts.
    pub(super) fn remark(&mut self, line: impl Display) {
        self.say(format_args!("         {line}"));
    }

    /// Adds an empty line, unless nothing came before.
    pub(super) fn set_apart(&mut self) {
        if !self.0.is_empty() {
            self.say("");
        }
    }
}
