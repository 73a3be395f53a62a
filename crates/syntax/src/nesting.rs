use crate::Diagnostic;

/// How deeply the constructs of an input may nest.
pub const MAX_NESTING: usize = 1_000;

/// How many operators may stand in a row, as in `a + b + c`, which is a deep tree with no nesting in its text.
pub const MAX_CHAIN: usize = 100_000;

/// Counts a recursive parser's depth, and refuses input past [`MAX_NESTING`].
#[derive(Clone, Debug, Default)]
pub struct Nesting {
    depth: usize,
}

impl Nesting {
    /// Goes one level down. The caller gives the error its place.
    pub fn enter(&mut self) -> Result<(), Diagnostic> {
        if self.depth == MAX_NESTING {
            return Err(Diagnostic::error(format!(
                "nested more deeply than the limit of {MAX_NESTING} levels"
            )));
        }
        self.depth += 1;
        Ok(())
    }

    /// Comes back from a level that was entered.
    pub fn leave(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }
}
