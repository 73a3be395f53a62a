//! FRET's expressions in our syntax, with their variables resolved.

use std::collections::HashSet;

use certes_syntax::with_stack;

use super::expression::{Bounds, DEEPEST, Expression, Form, sum};
use super::lexer::tokens;
use super::names::{Meanings, is_plain, unescaped, unquoted};
use super::piece::Piece;
use super::temporal::{Reach, Window, choose};
use crate::Options;

/// Variables defined from each other could otherwise double the work at each level.
const MOST_OPERANDS: usize = 100_000;
const LONGEST: usize = 1 << 18;

pub(super) const NO_LAST_STEP: &str = "it speaks of the last step, which only a log has";

/// What a requirement's names may stand for.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub(super) mapped: &'a Meanings<'a>,
    pub(super) assigned: Option<&'a Meanings<'a>>,
}

/// The text that an expression is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Sentence,
    /// An exported formula, with the sentence's duration. Future intervals that end within one of it end at `n`,
    /// plus or minus that one.
    Formula(Option<u64>),
    Assignment,
    /// Its names are the model's, and are not looked up again.
    Mapping,
}

/// Which value of a comparison's terms is wanted. `preInt` and `preReal` have one at the start and another later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Moment {
    Start,
    Later,
    /// The step before a later one.
    Previous,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Place<'r> {
    origin: Origin,
    reach: &'r Reach,
    moment: Moment,
    /// Under a negation, or on the left of an implication.
    is_premise: bool,
    depth: usize,
}

pub(super) struct Translator<'a> {
    names: Names<'a>,
    options: &'a Options,
    /// `10.0` may be written `10`, which integer variables of a model need, unless that could turn a
    /// division into one that truncates.
    drops_zeros: bool,
    operands: usize,
    /// Whether the comparison at hand has a `preInt` or a `preReal`.
    looks_back: bool,
    /// The names that had to be written in braces.
    braced_names: HashSet<String>,
}

type Translated = Result<Piece, String>;

impl<'a> Translator<'a> {
    /// For the expressions of `text`.
    pub(super) fn new(text: &str, names: Names<'a>, options: &'a Options) -> Self {
        let divides = text.contains('/')
            || names.mapped.has_division()
            || names.assigned.is_some_and(Meanings::has_division);
        Self {
            names,
            options,
            drops_zeros: !divides,
            operands: 0,
            looks_back: false,
            braced_names: HashSet::new(),
        }
    }

    pub(super) fn translate(
        &mut self,
        expression: &Expression<'_>,
        origin: Origin,
        reach: &Reach,
    ) -> Translated {
        self.piece(expression, Place { origin, reach, moment: Moment::Later, is_premise: false, depth: 0 })
    }

    pub(super) fn into_braced_names(self) -> HashSet<String> {
        self.braced_names
    }

    fn piece(&mut self, expression: &Expression<'_>, place: Place<'_>) -> Translated {
        self.operands += 1;
        if place.depth > DEEPEST || self.operands > MOST_OPERANDS {
            return Err(format!(
                "its formula, with its variables' definitions, passes the limit of {DEEPEST} levels or {MOST_OPERANDS} operands"
            ));
        }
        let piece = with_stack(|| self.form(&expression.form, Place { depth: place.depth + 1, ..place }))?;
        if piece.len() > LONGEST {
            return Err(format!("its formula grows past the limit of {LONGEST} bytes"));
        }
        Ok(piece)
    }

    fn form(&mut self, form: &Form<'_>, place: Place<'_>) -> Translated {
        Ok(match form {
            Form::Truth(value) => Piece::Truth(*value),
            Form::Number(number) => Piece::Number(self.number(number).to_owned()),
            Form::Braced(text) if place.moment == Moment::Previous => Piece::Previous((*text).to_owned()),
            Form::Braced(text) => Piece::Braced((*text).to_owned()),
            Form::Name("FTP") => self.first(),
            // FRET also lets the last step excuse a deadline. Here that leaves the deadline open.
            Form::Name("LAST") if place.is_premise => self.last(),
            Form::Name("LAST") => Piece::Truth(false),
            Form::Name(name) => self.variable(name, place)?,
            Form::Unary("-", _, operand) => match self.piece(operand, place)? {
                Piece::Number(number) if !number.starts_with('-') => Piece::Number(format!("-{number}")),
                other => Piece::Braced(format!("-{}", other.term()?)),
            },
            Form::Unary("!", _, operand) => !self.piece(operand, Place { is_premise: true, ..place })?,
            Form::Unary(operator, bounds, operand) => {
                let duration = match (place.origin, *operator) {
                    (Origin::Formula(duration), "F" | "G") => duration,
                    _ => None,
                };
                self.piece(operand, place)?.unary(operator, &interval(*bounds, duration))
            }
            Form::Logical(operator, bounds, both) => self.logical(operator, *bounds, both, place)?,
            Form::Comparison(comparison, both) => self.comparison(comparison, both, place)?,
            Form::Arithmetic(operator, both) => {
                let left = self.piece(&both[0], place)?.term()?;
                let right = self.piece(&both[1], place)?.term()?;
                Piece::Braced(match (*operator, right.parse::<usize>()) {
                    ("^", Ok(power @ 1..=8)) => vec![left; power].join(" * "),
                    ("^", _) => return Err("it has a power other than a constant from 1 to 8".into()),
                    _ => format!("{left} {operator} {right}"),
                })
            }
            Form::Call(function, arguments) => self.call(function, arguments, place)?,
        })
    }

    fn number<'n>(&self, number: &'n str) -> &'n str {
        match number.split_once('.') {
            Some((whole, fraction)) if self.drops_zeros && fraction.bytes().all(|digit| digit == b'0') => {
                whole
            }
            _ => number,
        }
    }

    /// On a timed log with a tick, `Z FALSE` would hold for that tick and not for the first row.
    fn first(&self) -> Piece {
        if self.options.bindings.is_in_time() { Piece::first() } else { Piece::Truth(false).unary("Z", "") }
    }

    fn last(&self) -> Piece {
        if self.options.is_for_logs { Piece::last() } else { Piece::Truth(false) }
    }

    fn logical(
        &mut self,
        operator: &str,
        bounds: Bounds,
        [left, right]: &[Expression<'_>; 2],
        place: Place<'_>,
    ) -> Translated {
        let bindings = &self.options.bindings;
        let steps_by_ticks = bindings.is_in_time() && bindings.tick().is_some();
        let is_exported = matches!(place.origin, Origin::Formula(_));
        match (operator, &left.form) {
            ("->", _) if left.is_last() && !self.options.is_for_logs => return Err(NO_LAST_STEP.into()),
            ("&", _) if is_exported && steps_by_ticks && (left.is_next() || right.is_next()) => {
                return Err(
                    "it has no FRETish sentence, and its formula would miss a change between ticks".into()
                );
            }
            // `eventually`, which the end of a log leaves open.
            ("U", Form::Unary("!", _, last)) if last.is_last() => {
                return Ok(self.piece(right, place)?.unary("F", &interval(bounds, None)));
            }
            // The start of a scope. As an implication, it counts as a trigger.
            ("|", Form::Unary("!", _, start)) if is_exported && right.is_next() => {
                let start = self.piece(start, Place { is_premise: true, ..place })?;
                return Ok(start.implies(self.piece(right, place)?));
            }
            _ => {}
        }
        let left = self.piece(left, Place { is_premise: place.is_premise || operator == "->", ..place })?;
        let right = self.piece(right, place)?;
        let interval = interval(bounds, None);
        Ok(match (operator, bounds) {
            ("xor", _) => !left.binary("<->", "", right),
            // FRET's operators need their left operand from offset 0.
            ("U" | "R", Some((1.., _))) => left.binary(&format!("{operator}0"), &interval, right),
            ("S" | "T", Some((lower @ 1.., _))) => {
                let (meanwhile, joint) = if operator == "S" { ("H", "&") } else { ("O", "|") };
                let early = left.clone().unary(meanwhile, &format!("[0,{}]", lower - 1));
                early.binary(joint, "", left.binary(operator, &interval, right))
            }
            _ => left.binary(operator, &interval, right),
        })
    }

    fn comparison(&mut self, comparison: &str, both: &[Expression<'_>; 2], place: Place<'_>) -> Translated {
        let at = |this: &mut Self, moment| {
            let left = this.piece(&both[0], Place { moment, ..place })?;
            left.compared(comparison, this.piece(&both[1], Place { moment, ..place })?)
        };
        if place.moment == Moment::Previous {
            return Err("it takes the previous value of a comparison as a number".into());
        }
        let outer = std::mem::take(&mut self.looks_back);
        let mut compared = at(self, Moment::Later)?;
        if self.looks_back {
            compared = choose(self.first(), at(self, Moment::Start)?, compared);
        }
        self.looks_back = outer;
        Ok(compared)
    }

    fn variable(&mut self, written: &str, place: Place<'_>) -> Translated {
        if place.origin != Origin::Mapping {
            if let Some(meaning) = self.names.mapped.get(written) {
                let piece = self.definition(meaning, Place { origin: Origin::Mapping, ..place });
                return piece.map_err(|why| format!("`{written}` is mapped to `{meaning}`, and {why}"));
            }
            if let Some(assignment) = self.names.assigned.and_then(|assigned| assigned.get(written)) {
                // Assignments are in Lustre, where `->` is not an implication.
                if tokens(assignment)?.iter().any(|token| ["->", "pre", "if", "fby"].contains(token)) {
                    return Err(format!(
                        "the variable table defines `{written}` with Lustre's `pre`, `->` or `if`; map it to a signal"
                    ));
                }
                return self.definition(assignment, Place { origin: Origin::Assignment, ..place });
            }
        }
        let name = match place.origin {
            Origin::Formula(_) => unquoted(&unescaped(written)),
            _ => unquoted(written),
        };
        if name.contains(['{', '}']) {
            return Err(format!("the name `{name}` has a brace; map it to a signal"));
        }
        if !is_plain(&name) {
            self.braced_names.insert(name.clone());
        }
        Ok(if place.moment == Moment::Previous { Piece::Previous(name) } else { Piece::Name(name) })
    }

    fn definition(&mut self, text: &str, place: Place<'_>) -> Translated {
        self.piece(&Expression::of_formula(text)?, place)
    }

    fn call(&mut self, function: &str, arguments: &[Expression<'_>], place: Place<'_>) -> Translated {
        let is_in_time = self.options.bindings.is_in_time();
        match (function, arguments) {
            ("abs" | "absReal" | "absInt", [number]) => {
                Ok(Piece::Braced(format!("abs({})", self.piece(number, place)?.term()?)))
            }
            ("min" | "minReal" | "minInt" | "max" | "maxReal" | "maxInt", [left, right]) => {
                let left = self.piece(left, place)?.term()?;
                let right = self.piece(right, place)?.term()?;
                Ok(Piece::Braced(format!("{}({left}, {right})", &function[..3])))
            }
            ("preInt" | "preReal", [initial, number]) => {
                self.looks_back = true;
                match place.moment {
                    Moment::Start => self.piece(initial, place),
                    Moment::Later => self.piece(number, Place { moment: Moment::Previous, ..place }),
                    Moment::Previous => Err(format!("its `{function}` looks two steps back")),
                }
            }
            ("preBool", [initial, held]) => {
                let held = self.piece(held, Place { reach: &place.reach.delayed(), ..place })?;
                Ok(match self.piece(initial, place)? {
                    Piece::Truth(true) => held.unary("Z", ""),
                    initial => Piece::Truth(false).unary("Z", "").and(initial).or(held.unary("Y", "")),
                })
            }
            ("ite", [test, then, otherwise]) => {
                Ok(choose(self.piece(test, place)?, self.piece(then, place)?, self.piece(otherwise, place)?))
            }
            ("persisted", [counts @ .., held]) => place.reach.persisted(
                self.window(function, counts, place)?,
                self.piece(held, place)?,
                is_in_time,
            ),
            ("occurred", [counts @ .., event]) => place.reach.occurred(
                self.window(function, counts, place)?,
                self.piece(event, place)?,
                is_in_time,
            ),
            ("persists", [counts @ .., held]) => {
                place.reach.persists(self.window(function, counts, place)?, self.piece(held, place)?)
            }
            ("occurs", [counts @ .., event]) => {
                place.reach.occurs(self.window(function, counts, place)?, self.piece(event, place)?)
            }
            ("prevOcc", [event, held]) => {
                place.reach.at_previous(self.piece(event, place)?, self.piece(held, place)?)
            }
            ("nextOcc", [event, held]) => {
                place.reach.at_next(self.piece(event, place)?, self.piece(held, place)?, self.last())
            }
            _ => Err(format!("it calls `{function}`, which is not known here, or not with these arguments")),
        }
    }

    /// The `n`, or the `m, n`, of a temporal condition. They count steps, whatever the unit of the timing.
    fn window(
        &mut self,
        function: &str,
        counts: &[Expression<'_>],
        place: Place<'_>,
    ) -> Result<Window, String> {
        let mut count = |count| match self.piece(count, place)? {
            Piece::Number(number) if let Some(steps) = sum(&number) => Ok(steps),
            _ => Err(format!("its `{function}` needs whole numbers of steps")),
        };
        match counts {
            [upper] => Ok(Window { lower: 0, upper: count(upper)? }),
            [lower, upper] => Ok(Window { lower: count(lower)?, upper: count(upper)? }),
            _ => Err(format!("its `{function}` needs two or three arguments")),
        }
    }
}

/// In our syntax, with `n` for `duration`.
fn interval(bounds: Bounds, duration: Option<u64>) -> String {
    match (bounds, duration) {
        (None, _) => String::new(),
        (Some((0, upper)), Some(duration)) if upper == duration => "[0,n]".to_owned(),
        (Some((0, upper)), Some(duration)) if upper.abs_diff(duration) == 1 => {
            if upper < duration { "[0,n-1]" } else { "[0,n+1]" }.to_owned()
        }
        (Some((lower, upper)), _) => format!("[{lower},{upper}]"),
    }
}
