//! Scala's tokens, with brackets matched and the line ends that can end a statement marked.

use certes_syntax::lex::{self, run};
use certes_syntax::{Source, Span};

use crate::{Result, error, unsupported};

/// Reading a number takes time quadratic in its length.
const LONGEST_NUMBER: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Number,
    /// A keyword or a name, which may end in symbols after an underscore, as `__>:` does.
    Word,
    /// A name between backticks. Its text is without them.
    Quoted,
    Operator,
    /// A string, with any prefix and its quotes.
    Text,
    /// A name after a quote, as the elements of enums once were.
    Symbol,
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) class: Class,
    pub(crate) text: &'a str,
    pub(crate) span: Span,
    /// Whether it starts a line, outside parentheses and square brackets.
    pub(crate) on_new_line: bool,
    /// The position of the token that closes this one, or its own.
    pub(crate) closer: usize,
}

fn is_symbol(c: char) -> bool {
    "!#%&*+-/:<=>?@\\^|~¬×÷".contains(c) || (('\u{2190}'..='\u{2aff}').contains(&c) && !"∀∃⊢".contains(c))
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The length of the symbols at the start, up to any comment.
fn symbols(text: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| {
        !is_symbol(c) || text[at..].starts_with("//") || text[at..].starts_with("/*")
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

/// The length of the string at the start.
fn string(text: &str) -> Option<usize> {
    if let Some(rest) = text.strip_prefix("\"\"\"") {
        let end = rest.find("\"\"\"")?;
        return Some(3 + end + run(&rest[end..], |c| c == '"'));
    }
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 1),
            (_, b'\n') => return None,
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}

/// The class and length of the token at an offset.
fn token(source: &Source, start: usize, first: char) -> Result<(Class, usize)> {
    let rest = &source.text()[start..];
    let here = |length: usize| Span::new(start, start + length);
    let word = run(rest, is_letter);
    Ok(match first {
        '(' | ')' | '[' | ']' | '{' | '}' | ',' | ';' | '.' => (Class::Punctuation, 1),
        '∀' | '∃' => (Class::Word, first.len_utf8()),
        '⊢' => (Class::Operator, first.len_utf8()),
        '\'' if let name @ 1.. = run(&rest[1..], is_letter)
            && !rest[1 + name..].starts_with('\'') =>
        {
            (Class::Symbol, 1 + name)
        }
        '\'' => return unsupported(source, here(1), "a character"),
        '`' => match rest[1..].find(['`', '\n']).filter(|&end| rest[1 + end..].starts_with('`')) {
            Some(end) => (Class::Quoted, end + 2),
            None => return error(source, here(1), "this backtick is never closed"),
        },
        '0'..='9' if word > LONGEST_NUMBER => {
            return error(
                source,
                here(1),
                format!("a number is longer than the limit of {LONGEST_NUMBER} digits"),
            );
        }
        '0'..='9'
            if rest[word..]
                .strip_prefix('.')
                .is_some_and(|after| after.starts_with(|c: char| c.is_ascii_digit())) =>
        {
            return unsupported(source, here(word), "floating point");
        }
        '0'..='9' => (Class::Number, word),
        _ if rest[word..].starts_with('"') => match string(&rest[word..]) {
            Some(_) if &rest[..word] == "l" => {
                return unsupported(source, here(2), "the `l\"…\"` notation of Logika 3");
            }
            Some(length) => (Class::Text, word + length),
            None => return error(source, here(word + 1), "this string is never closed"),
        },
        _ if word > 1 && rest[..word].ends_with('_') => (Class::Word, word + symbols(&rest[word..])),
        _ if word > 0 => (Class::Word, word),
        _ if is_symbol(first) => (Class::Operator, symbols(rest)),
        _ => return error(source, here(first.len_utf8()), format!("unexpected character {first:?}")),
    })
}

pub(crate) fn tokens(source: &Source) -> Result<Vec<Token<'_>>> {
    let (text, mut at) = (source.text(), 0);
    let (mut tokens, mut open, mut line_ended) = (Vec::<Token<'_>>::new(), Vec::<usize>::new(), false);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let skipped = match first {
            _ if lex::is_blank(first) => first.len_utf8(),
            _ if rest.starts_with("//") || (at == 0 && rest.starts_with("#!")) => run(rest, |c| c != '\n'),
            _ if rest.starts_with("/*") => match lex::nested_comment(rest, "/*", "*/") {
                Some(length) => length,
                None => return error(source, Span::new(at, at + 2), "this comment is never closed"),
            },
            '*' if tokens.is_empty() => return unsupported(source, Span::new(at, at + 1), "a truth table"),
            _ => 0,
        };
        if skipped > 0 {
            line_ended |= rest[..skipped].contains('\n');
            at += skipped;
            continue;
        }
        let (class, length) = token(source, at, first)?;
        let (span, position) = (Span::new(at, at + length), tokens.len());
        let on_new_line =
            std::mem::take(&mut line_ended) && open.last().is_none_or(|&opener| tokens[opener].text == "{");
        match first {
            '(' | '[' | '{' => open.push(position),
            ')' | ']' | '}' => match open.pop().map(|opener| &mut tokens[opener]) {
                Some(opener) if matches!((opener.text, first), ("(", ')') | ("[", ']') | ("{", '}')) => {
                    opener.closer = position
                }
                Some(opener) => {
                    return error(
                        source,
                        opener.span,
                        format!("this `{}` is closed by `{first}`", opener.text),
                    );
                }
                None => return error(source, span, format!("this `{first}` closes nothing")),
            },
            _ => {}
        }
        let text = if class == Class::Quoted { &rest[1..length - 1] } else { &rest[..length] };
        tokens.push(Token { class, text, span, on_new_line, closer: position });
        at += length;
    }
    if let Some(opener) = open.pop() {
        return error(source, tokens[opener].span, format!("this `{}` is never closed", tokens[opener].text));
    }
    let end = tokens.last().map_or(0, |last| last.span.end());
    tokens.push(Token {
        class: Class::End,
        text: "",
        span: Span::new(end, end),
        on_new_line: true,
        closer: tokens.len(),
    });
    Ok(tokens)
}
