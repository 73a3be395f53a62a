//! Parses a FRET formula straight into our syntax.
//!
//! `LAST` is false: a model's runs never end, and a log is the start of a run that goes on.

use std::collections::{BTreeMap, HashMap};
use std::num::IntErrorKind;

use certes_syntax::with_stack;

use super::lexer::tokens;
use super::piece::Piece;

const DEEPEST: usize = 500;
/// Variables defined from each other could otherwise double the work at each level.
const MOST_TOKENS: usize = 100_000;
const LONGEST: usize = 1 << 18;

/// Operands of prefix operators bind at least this tightly.
const COMPARISON: u8 = 6;

#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub(super) mapped: &'a BTreeMap<String, String>,
    pub(super) assigned: Option<&'a HashMap<&'a str, &'a str>>,
}

struct Translator<'a> {
    /// In reverse.
    tokens: Vec<&'a str>,
    names: Option<Names<'a>>,
    duration: Option<u64>,
    /// `10.0` may be written `10`, which integer variables of a model need, unless that could turn a
    /// division into one that truncates.
    drops_zeros: bool,
    depth: usize,
    work: usize,
}

type Translated = Result<Piece, String>;

/// Future intervals that end within one of `duration` end at `n`, plus or minus that one.
pub(super) fn translate(text: &str, duration: Option<u64>, names: Names<'_>) -> Result<String, String> {
    let mut meanings = names
        .mapped
        .values()
        .map(String::as_str)
        .chain(names.assigned.into_iter().flat_map(|all| all.values().copied()));
    let drops_zeros = !text.contains('/') && !meanings.any(|meaning| meaning.contains('/'));
    let mut translator =
        Translator { tokens: Vec::new(), names: Some(names), duration, drops_zeros, depth: 0, work: 0 };
    translator.whole(text).map(Piece::text)
}

/// An operator in our spelling, and how tightly it binds.
fn infix(token: &str) -> Option<(&str, u8)> {
    Some(match token {
        "->" | "=>" => ("->", 1),
        "<->" | "<=>" => ("<->", 2),
        "|" | "or" => ("|", 3),
        "xor" => ("xor", 3),
        "&" | "and" => ("&", 4),
        "U" | "S" | "T" => (token, 5),
        "V" => ("R", 5),
        "=" | "==" => ("=", COMPARISON),
        "!=" | "<>" => ("!=", COMPARISON),
        "<" | "<=" | ">" | ">=" => (token, COMPARISON),
        "+" | "-" => (token, 7),
        "*" | "/" | "mod" => (token, 8),
        "^" => (token, 10),
        _ => return None,
    })
}

impl<'a> Translator<'a> {
    fn whole(&mut self, text: &'a str) -> Translated {
        let outer = std::mem::replace(&mut self.tokens, tokens(text)?);
        self.tokens.reverse();
        let piece = self.expression(0)?;
        match std::mem::replace(&mut self.tokens, outer).last() {
            Some(token) => Err(format!("its formula has an unexpected `{token}`")),
            None => Ok(piece),
        }
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.tokens.pop_if(|token| *token == wanted).is_some()
    }

    fn expect(&mut self, wanted: &str) -> Result<(), String> {
        if self.eat(wanted) { Ok(()) } else { Err(format!("its formula lacks a `{wanted}`")) }
    }

    fn expression(&mut self, least: u8) -> Translated {
        self.depth += 1;
        let mut left = with_stack(|| self.operand())?;
        while let Some((operator, binding)) =
            self.tokens.last().and_then(|token| infix(token)).filter(|(_, binding)| *binding >= least)
        {
            self.tokens.pop();
            let (lower, interval) = self.interval(false)?;
            let right = self.expression(binding + u8::from(operator != "->"))?;
            left = match operator {
                "^" => match (left.term()?, right.text().parse::<usize>()) {
                    (base, Ok(power @ 1..=8)) => Piece::Braced(vec![base; power].join(" * ")),
                    _ => return Err("it has a power other than a constant from 1 to 8".into()),
                },
                _ if binding > COMPARISON => {
                    Piece::Braced(format!("{} {operator} {}", left.term()?, right.term()?))
                }
                _ if binding == COMPARISON => left.compared(operator, right)?,
                "xor" => left.binary("<->", "", right).unary("!", ""),
                // FRET's operators need their left operand from offset 0.
                "U" | "R" if lower > 0 => left.binary(&format!("{operator}0"), &interval, right),
                "S" | "T" if lower > 0 => {
                    let (meanwhile, joint) = if operator == "S" { ("H", "&") } else { ("O", "|") };
                    left.clone().unary(meanwhile, &format!("[0,{}]", lower - 1)).binary(
                        joint,
                        "",
                        left.binary(operator, &interval, right),
                    )
                }
                _ => left.binary(operator, &interval, right),
            };
            if left.len() > LONGEST {
                return Err(format!("its formula grows past the limit of {LONGEST} bytes"));
            }
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Translated {
        self.work += 1;
        if self.depth > DEEPEST || self.work > MOST_TOKENS {
            return Err(format!(
                "its formula, with its variables' definitions, passes the limit of {DEEPEST} levels or {MOST_TOKENS} operands"
            ));
        }
        Ok(match self.tokens.pop().ok_or("its formula ends too early")? {
            "(" => self.expression(0).and_then(|inner| self.expect(")").map(|()| inner))?,
            "!" | "~" | "not" => self.expression(COMPARISON)?.unary("!", ""),
            operator @ ("X" | "Y" | "Z" | "F" | "G" | "O" | "H") => {
                let (_, interval) = self.interval(matches!(operator, "F" | "G"))?;
                self.expression(COMPARISON)?.unary(operator, &interval)
            }
            "-" => match self.expression(9)? {
                Piece::Number(number) if !number.starts_with('-') => Piece::Number(format!("-{number}")),
                other => Piece::Braced(format!("-{}", other.term()?)),
            },
            "LAST" => Piece::Truth(false),
            "FTP" => Piece::Truth(false).unary("Z", ""),
            word if word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false") => {
                Piece::Truth(word.len() == 4)
            }
            word if word.starts_with('{') => Piece::Braced(word[1..word.len() - 1].to_owned()),
            word if word.starts_with(|c: char| c.is_ascii_digit()) => {
                let whole = word
                    .split_once('.')
                    .filter(|(_, fraction)| self.drops_zeros && fraction.bytes().all(|digit| digit == b'0'));
                Piece::Number(whole.map_or(word, |(whole, _)| whole).to_owned())
            }
            word if !word.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                return Err(format!("its formula has an unexpected `{word}`"));
            }
            function if self.eat("(") => self.call(function)?,
            name => self.variable(name)?,
        })
    }

    fn variable(&mut self, name: &'a str) -> Translated {
        if let Some(meaning) = self.names.and_then(|names| names.mapped.get(name)) {
            // Its names are the model's, and are not looked up again.
            let names = self.names.take();
            let piece = self
                .definition(meaning)
                .map_err(|why| format!("`{name}` is mapped to `{meaning}`, and {why}"));
            self.names = names;
            return piece;
        }
        let Some(&assignment) = self.names.and_then(|names| names.assigned?.get(name)) else {
            return Ok(if name.contains('%') {
                Piece::Braced(name.to_owned())
            } else {
                Piece::Name(name.to_owned())
            });
        };
        // Assignments are in Lustre, where `->` is not an implication.
        if tokens(assignment)
            .is_ok_and(|tokens| tokens.iter().any(|token| ["->", "pre", "if", "fby"].contains(token)))
        {
            return Err(format!(
                "the variable table defines `{name}` with Lustre's `pre`, `->` or `if`; map it to a signal"
            ));
        }
        self.definition(assignment)
    }

    /// What a variable stands for. Its intervals are in steps, and are never the requirement's timing.
    fn definition(&mut self, text: &'a str) -> Translated {
        let duration = self.duration.take();
        let piece = self.whole(text);
        self.duration = duration;
        piece
    }

    fn call(&mut self, function: &str) -> Translated {
        let mut arguments = vec![self.expression(0)?];
        while self.eat(",") {
            arguments.push(self.expression(0)?);
        }
        self.expect(")")?;
        let (last, first) =
            (arguments.pop().unwrap_or(Piece::Truth(true)), arguments.pop().filter(|_| arguments.is_empty()));
        Ok(match (function, first) {
            ("abs" | "absReal" | "absInt", None) if arguments.is_empty() => {
                Piece::Braced(format!("abs({})", last.term()?))
            }
            ("min" | "minReal" | "minInt" | "max" | "maxReal" | "maxInt", Some(first)) => {
                Piece::Braced(format!("{}({}, {})", &function[..3], first.term()?, last.term()?))
            }
            ("preBool", Some(Piece::Truth(initially))) => last.unary(if initially { "Z" } else { "Y" }, ""),
            ("preBool", Some(first)) => {
                Piece::Truth(false).unary("Z", "").binary("&", "", first).binary("|", "", last.unary("Y", ""))
            }
            ("persisted", Some(Piece::Number(count))) => last.unary("H", &format!("[0,{count}]")).binary(
                "&",
                "",
                Piece::Truth(true).unary("O", &format!("[{count},{count}]")),
            ),
            ("occurred", Some(Piece::Number(count))) => last.unary("O", &format!("[0,{count}]")),
            ("persists", Some(Piece::Number(count))) => last.unary("G", &format!("[0,{count}]")),
            ("occurs", Some(Piece::Number(count))) => last.unary("F", &format!("[0,{count}]")),
            ("preInt" | "preReal", _) => {
                return Err(format!("`{function}` needs a number's previous value, which atoms cannot hold"));
            }
            _ => return Err(format!("it calls `{function}`, which is not known here")),
        })
    }

    /// The lower bound, and the interval in our syntax: nothing, if none is written.
    fn interval(&mut self, may_be_timing: bool) -> Result<(u64, String), String> {
        let Some(written) = self.tokens.pop_if(|token| token.starts_with('[')) else {
            return Ok((0, String::new()));
        };
        let inside = written[1..written.len() - 1].trim();
        let sum = |text: &str| {
            // What is too large stays so, and the formula's parser names the limit.
            let term = |text: &str| match text.trim().parse::<u64>() {
                Err(error) if *error.kind() == IntErrorKind::PosOverflow => Some(u64::MAX),
                parsed => parsed.ok(),
            };
            text.split('+').try_fold(0_u64, |sum, text| Some(sum.saturating_add(term(text)?)))
        };
        let ends = match inside.split_once(',') {
            Some((lower, upper)) => sum(lower).zip(sum(upper)),
            None if let Some(upper) = inside.strip_prefix("<=") => Some(0).zip(sum(upper)),
            None if let Some(upper) = inside.strip_prefix('<') => {
                Some(0).zip(sum(upper).and_then(|upper| upper.checked_sub(1)))
            }
            None => inside.strip_prefix('=').and_then(sum).map(|both| (both, both)),
        };
        let (lower, upper) =
            ends.ok_or_else(|| format!("`{written}` in its formula is empty, or is no interval"))?;
        let upper = match self
            .duration
            .filter(|duration| may_be_timing && lower == 0 && duration.abs_diff(upper) <= 1)
        {
            Some(duration) => ["n-1", "n", "n+1"][(upper.cmp(&duration) as i8 + 1) as usize].to_owned(),
            None => upper.to_string(),
        };
        Ok((lower, format!("[{lower},{upper}]")))
    }
}
