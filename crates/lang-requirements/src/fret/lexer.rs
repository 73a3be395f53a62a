//! The tokens of FRET's sentences and formulas.

/// Longer spellings come before their prefixes.
const SYMBOLS: [&str; 24] = [
    "<->", "<=>", "->", "=>", "<=", ">=", "!=", "<>", "==", "=", "<", ">", "!", "~", "&", "|", "+", "-", "*",
    "/", "^", "(", ")", ",",
];

pub(super) fn tokens(text: &str) -> Result<Vec<&str>, String> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let closed_by = |close: char| {
            rest.find(close)
                .map(|at| at + 1)
                .ok_or_else(|| format!("a `{first}` in its formula is never closed"))
        };
        let length = match first {
            '[' => closed_by(']')?,
            '{' => closed_by('}')?,
            '"' => quoted_length(rest).ok_or("a `\"` in its formula is never closed")?,
            _ if first.is_alphanumeric() || first == '_' => word_length(rest),
            _ => SYMBOLS
                .iter()
                .find(|symbol| rest.starts_with(**symbol))
                .map(|symbol| symbol.len())
                .ok_or_else(|| format!("its formula has an unexpected `{first}`"))?,
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// With both quotes. A backslash hides the character after it.
fn quoted_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (at, '"') => return Some(at + 1),
            (_, '\\') => _ = characters.next(),
            _ => {}
        }
    }
}

fn word_length(text: &str) -> usize {
    let is_number = text.starts_with(|c: char| c.is_ascii_digit());
    let continues = |&(at, c): &(usize, char)| match c {
        '+' | '-' => is_number && text[..at].ends_with(['e', 'E']),
        // One letter before a bracket is an operator, and more are an array.
        '[' | ']' => at > 1,
        _ => c.is_alphanumeric() || "_.%".contains(c),
    };
    text.char_indices().find(|each| !continues(each)).map_or(text.len(), |(at, _)| at)
}
