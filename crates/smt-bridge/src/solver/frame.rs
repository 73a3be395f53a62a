//! Where one reply ends.

/// Finds the end of one S-expression in text that arrives in pieces.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) start: usize,
    scanned: usize,
    begun: bool,
    depth: usize,
    pub(super) deepest: usize,
    /// The byte that ends the string, quoted symbol or comment we are in.
    closer: Option<u8>,
}

impl Frame {
    pub(super) fn scan(&mut self, text: &[u8]) -> Option<usize> {
        while let Some(&byte) = text.get(self.scanned) {
            self.scanned += 1;
            match (self.closer, byte) {
                (Some(closer), _) => self.closer = Some(closer).filter(|&closer| closer != byte),
                (_, b';') => self.closer = Some(b'\n'),
                _ if byte.is_ascii_whitespace() && self.begun && self.depth == 0 => {
                    return Some(self.scanned - 1);
                }
                _ if byte.is_ascii_whitespace() => {}
                (_, b')') if self.depth <= 1 => return Some(self.scanned),
                _ => {
                    self.begun = true;
                    match byte {
                        b'"' | b'|' => self.closer = Some(byte),
                        b'(' => self.depth += 1,
                        b')' => self.depth -= 1,
                        _ => {}
                    }
                    self.deepest = self.deepest.max(self.depth);
                }
            }
            if !self.begun {
                self.start = self.scanned;
            }
        }
        None
    }
}
