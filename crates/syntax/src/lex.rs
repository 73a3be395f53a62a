//! The pieces of a lexer that do not depend on its language.
//!
//! ```
//! use certes_syntax::lex;
//!
//! let text = "(* a (* nested *) comment *) rest";
//! assert_eq!(lex::nested_comment(text, "(*", "*)"), Some(28));
//! assert_eq!(lex::run(&text[28..], lex::is_blank), 1);
//! ```

use crate::Span;

/// A token of a lexer whose kinds of token are `K`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a, K> {
    /// What it is.
    pub kind: K,
    /// How it is spelt.
    pub text: &'a str,
    /// Where it stands.
    pub span: Span,
}

/// Whether a character only separates tokens. A byte order mark does, since joined files have them inside.
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// The length in bytes of the longest start of `text` whose every character `belongs`.
pub fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|character| !belongs(character)).unwrap_or(text.len())
}

/// The length of the comment that `text` opens and that may hold others, or `None` if it is never closed.
pub fn nested_comment(text: &str, open: &str, close: &str) -> Option<usize> {
    let (mut rest, mut depth) = (text.strip_prefix(open)?.as_bytes(), 1_usize);
    while depth > 0 {
        let taken = if !open.is_empty() && rest.starts_with(open.as_bytes()) {
            depth += 1;
            open.len()
        } else if rest.starts_with(close.as_bytes()) {
            depth -= 1;
            close.len()
        } else {
            1
        };
        rest = rest.get(taken..)?;
    }
    Some(text.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marks_of_a_comment_share_no_character() {
        let length = |text| nested_comment(text, "/*", "*/");
        assert_eq!(
            [length("/**/x"), length("/*/"), length("/*/**/"), length("/*∞*/")],
            [Some(4), None, None, Some(7)]
        );
    }
}
