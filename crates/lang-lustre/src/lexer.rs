//! Tokens. Annotations and contracts stand in comments, and become tokens too.

use certes_syntax::{Diagnostic, Source, Span, lex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    /// Its text is without the quotes.
    Quoted,
    Symbol,
    End,
}

pub(crate) type Token<'a> = lex::Token<'a, Kind>;

pub(crate) const PROPERTY: &str = "--%PROPERTY";
pub(crate) const MAIN: &str = "--%MAIN";
pub(crate) const CONTRACT: &str = "(*@contract";
pub(crate) const CONTRACT_END: &str = "*)";

/// Longer spellings come before their prefixes.
const SYMBOLS: [&str; 36] = [
    "==>", "->", "=>", "<=", ">=", "<>", "<<", "&&", "||", ":=", "::", "..", ".%", "'(", "(", ")", "[", "]",
    "{", "}", ",", ";", ":", ".", "=", "<", ">", "+", "-", "*", "/", "^", "|", "#", "@", "!",
];

struct Lexer<'a> {
    source: &'a Source,
    /// What ends the comment that holds the present contract.
    contract_end: Option<&'static str>,
}

/// The length of what comes next, and its token unless it is a blank or a comment.
type Piece<'a> = (usize, Option<(Kind, &'a str)>);

/// The last token is the end.
pub(crate) fn tokens(source: &Source) -> Result<Vec<Token<'_>>, Diagnostic> {
    let text = source.text();
    let mut lexer = Lexer { source, contract_end: None };
    let mut tokens = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let (length, token) = lexer.piece(start)?;
        tokens.extend(token.map(|(kind, text)| Token { kind, text, span: Span::new(start, start + length) }));
        start += length;
    }
    tokens.push(Token { kind: Kind::End, text: "", span: Span::new(start, start) });
    Ok(tokens)
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_~!".contains(character)
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| from + lex::run(&text[from..], |character| character.is_ascii_digit());
    let mut end = digits(0);
    if text[end..].starts_with('.') && !text[end..].starts_with("..") && !text[end..].starts_with(".%") {
        end = digits(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits(exponent) > exponent {
            end = digits(exponent);
        }
    }
    end
}

impl<'a> Lexer<'a> {
    fn piece(&mut self, start: usize) -> Result<Piece<'a>, Diagnostic> {
        let source = self.source;
        let rest = &source.text()[start..];
        let here = |diagnostic: Diagnostic| diagnostic.at(source, Span::new(start, start + 1));
        let token = |kind, length: usize| Ok((length, Some((kind, &rest[..length]))));
        if let Some(end) = self.contract_end.take_if(|end| rest.starts_with(*end)) {
            return Ok((end.len(), Some((Kind::Symbol, CONTRACT_END))));
        } else if let Some(comment) = self.comment(rest).map_err(here)? {
            return Ok(comment);
        }
        match rest.chars().next().unwrap_or(' ') {
            first if lex::is_blank(first) => Ok((lex::run(rest, lex::is_blank), None)),
            '0'..='9' if rest.starts_with("0x") => {
                Err(here(Diagnostic::unsupported("hexadecimal numbers are not supported")))
            }
            '0'..='9' => token(Kind::Number, number_length(rest)),
            'a'..='z' | 'A'..='Z' | '_' | '~' => token(Kind::Word, lex::run(rest, is_in_word)),
            '"' => match rest[1..].find('"') {
                Some(length) => Ok((length + 2, Some((Kind::Quoted, &rest[1..=length])))),
                None => Err(here(Diagnostic::error("this quote is never closed"))),
            },
            first => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
                Some(symbol) => token(Kind::Symbol, symbol.len()),
                None => Err(here(Diagnostic::expected("Lustre", Some(&rest[..first.len_utf8()])))),
            },
        }
    }

    fn comment(&mut self, rest: &'a str) -> Result<Option<Piece<'a>>, Diagnostic> {
        // What is not understood here might be a property, and must not pass for a comment.
        let unknown = || Diagnostic::unsupported("this kind of annotation is not supported");
        let word = |text: &'a str| &text[..lex::run(text, |character| character.is_ascii_alphabetic())];
        let is_item =
            |word: &str| ["assume", "guarantee", "mode", "require", "ensure", "import"].contains(&word);
        if let Some(line) = rest.strip_prefix("--") {
            let annotation = line.strip_prefix(['%', '!']).map(word).unwrap_or_default();
            let known =
                [PROPERTY, MAIN].into_iter().find(|known| known[3..].eq_ignore_ascii_case(annotation));
            return match known {
                Some(known) => Ok(Some((known.len(), Some((Kind::Symbol, known))))),
                None if line.strip_prefix('@').map(word).is_some_and(is_item) => Err(unknown()),
                None => Ok(Some((lex::run(rest, |character| character != '\n'), None))),
            };
        }
        let marks = [("(*", "*)"), ("/*", "*/")];
        let Some((inside, end)) = marks.iter().find_map(|(open, end)| Some((rest.strip_prefix(open)?, *end)))
        else {
            return Ok(None);
        };
        if inside.strip_prefix('@').map(|after| word(after.trim_start())) == Some("contract") {
            self.contract_end = Some(end);
            let length = rest.find("contract").unwrap_or_default() + "contract".len();
            return Ok(Some((length, Some((Kind::Symbol, CONTRACT)))));
        } else if inside
            .strip_prefix(['@', '%', '!'])
            .map(word)
            .is_some_and(|word| is_item(word) || word == "PROPERTY")
        {
            return Err(unknown());
        }
        let length = inside.find(end).ok_or_else(|| Diagnostic::error("this comment is never closed"))?;
        Ok(Some((length + 4, None)))
    }
}
