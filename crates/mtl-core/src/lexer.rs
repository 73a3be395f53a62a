//! Tokens of the text syntax. Words become operators or names only in the parser.

use crate::template::Mention;
use crate::{Bindings, Comparison, Function, Interval, Operand, ParseError, Span};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    Operand(Operand),
    Interval(Interval, Vec<Mention>),
    Compare(Comparison),
    Not,
    And,
    Or,
    Implies,
    Iff,
    Open,
    Close,
    End,
}

/// Longer spellings come before their prefixes.
const SYMBOLS: [(&str, Token); 24] = [
    ("<->", Token::Iff),
    ("->", Token::Implies),
    ("<=", Token::Compare(Comparison::Le)),
    (">=", Token::Compare(Comparison::Ge)),
    ("!=", Token::Compare(Comparison::Ne)),
    ("==", Token::Compare(Comparison::Eq)),
    ("&&", Token::And),
    ("||", Token::Or),
    ("=", Token::Compare(Comparison::Eq)),
    ("<", Token::Compare(Comparison::Lt)),
    (">", Token::Compare(Comparison::Gt)),
    ("&", Token::And),
    ("|", Token::Or),
    ("!", Token::Not),
    ("(", Token::Open),
    (")", Token::Close),
    ("¬", Token::Not),
    ("∧", Token::And),
    ("∨", Token::Or),
    ("→", Token::Implies),
    ("↔", Token::Iff),
    ("≤", Token::Compare(Comparison::Le)),
    ("≥", Token::Compare(Comparison::Ge)),
    ("≠", Token::Compare(Comparison::Ne)),
];

/// The tokens of `text`, closed by [`Token::End`].
pub(crate) fn tokens(text: &str, bindings: &Bindings) -> Result<Vec<(Token, Span)>, ParseError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        let (token, length) = token(rest, bindings).map_err(|error| error.shifted(start))?;
        tokens.push((token, Span::new(start, start + length)));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, Span::new(text.len(), text.len())));
    Ok(tokens)
}

fn token(rest: &str, bindings: &Bindings) -> Result<(Token, usize), ParseError> {
    if let Some((symbol, token)) = SYMBOLS.iter().find(|(symbol, _)| rest.starts_with(symbol)) {
        return Ok((token.clone(), symbol.len()));
    }
    let starts_number = rest.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit());
    let (operand, length) = match rest.chars().next().unwrap_or(' ') {
        '[' => return interval(rest, bindings),
        '{' => {
            let length = braced_length(rest)?;
            (Operand::Braced(rest[1..length - 1].to_owned()), length)
        }
        '"' => {
            let end =
                rest[1..].find('"').ok_or_else(|| ParseError::new("this `\"` is never closed", 0..1))?;
            (Operand::Text(rest[1..=end].to_owned()), end + 2)
        }
        _ if starts_number => {
            let length = number_length(rest);
            (Operand::Number(rest[..length].to_owned()), length)
        }
        c if c.is_alphabetic() || c == '_' => {
            let length = name_length(rest);
            call(rest, length)?.unwrap_or_else(|| (Operand::Name(rest[..length].to_owned()), length))
        }
        c => {
            let advice =
                if "+-*/%".contains(c) { ": put arithmetic in braces, as in {x + 1 < y}" } else { "" };
            return Err(ParseError::new(
                format!("unexpected `{}`{advice}", c.escape_debug()),
                0..c.len_utf8(),
            ));
        }
    };
    Ok((Token::Operand(operand), length))
}

/// `prev(x)` or `missing(x)`, if the text starts with one. Without a `(`, those words are names.
fn call(text: &str, word_length: usize) -> Result<Option<(Operand, usize)>, ParseError> {
    let (word, rest) = text.split_at(word_length);
    let function = Function::ALL.into_iter().find(|function| function.name() == word);
    let Some((function, inside)) = function.zip(rest.trim_start().strip_prefix('(')) else { return Ok(None) };
    let inside = inside.trim_start();
    let length =
        if inside.starts_with('{') { braced_length(inside).unwrap_or(0) } else { name_length(inside) };
    let (signal, after) = inside.split_at(length);
    match after.trim_start().strip_prefix(')') {
        Some(after) if length > 0 => {
            let written = format!("{word}({signal})");
            Ok(Some((Operand::Call(function, written), text.len() - after.len())))
        }
        _ => Err(ParseError::new(
            format!("`{word}` takes the name of one signal, as in {word}(x)"),
            0..word_length,
        )),
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '#')
}

/// SMV names may hold `-`, but `a->b` is still an implication here.
fn name_length(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(is_word);
        let joined = rest.strip_prefix(['.', '-']).filter(|after| after.starts_with(is_word));
        let indexed = || {
            let inside = rest.strip_prefix('[')?;
            let after = inside.trim_start_matches(|c| is_word(c) || matches!(c, '-' | '.'));
            after.strip_prefix(']').filter(|_| after.len() < inside.len())
        };
        match joined.or_else(indexed) {
            Some(after) => rest = after,
            None => return text.len() - rest.len(),
        }
    }
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let continues = |at: usize| match bytes[at] {
        b'-' | b'+' => {
            matches!(bytes[at - 1], b'e' | b'E') && bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
        }
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'),
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

fn braced_length(text: &str) -> Result<usize, ParseError> {
    let mut depth = 0_usize;
    for (at, c) in text.match_indices(['{', '}']) {
        depth = if c == "{" { depth + 1 } else { depth - 1 };
        if depth == 0 {
            return Ok(at + 1);
        }
    }
    Err(ParseError::new("this `{` is never closed", 0..1))
}

fn interval(text: &str, bindings: &Bindings) -> Result<(Token, usize), ParseError> {
    let close = text.find([']', ')']).ok_or_else(|| ParseError::new("this `[` is never closed", 0..1))?;
    let error = |message: String| ParseError::new(message, 0..close + 1);
    let (lower, upper) = text[1..close]
        .split_once(',')
        .ok_or_else(|| error("an interval has two bounds, as in [0,5]".into()))?;
    let (lower, first) = bindings.end(lower.trim(), true).map_err(|error| error.at(0..close + 1))?;
    let (interval, second) = if ["inf", "infinity", "∞"].contains(&upper.trim().to_lowercase().as_str()) {
        (bindings.all().with_bounds(lower, None), None)
    } else if text[close..].starts_with(')') {
        return Err(error("a finite interval includes its upper bound: close it with `]`".into()));
    } else {
        bindings
            .end(upper.trim(), false)
            .map(|(upper, name)| (bindings.all().with_bounds(lower, Some(upper)), name))
            .map_err(|error| error.at(0..close + 1))?
    };
    let interval = interval.map_err(|cause| error(cause.to_string()))?;
    Ok((Token::Interval(interval, first.into_iter().chain(second).collect()), close + 1))
}
