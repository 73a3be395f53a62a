//! FRET's expressions in our syntax, with their variables resolved.

use std::collections::HashSet;

use certes_syntax::with_stack;

use super::expression::{ARROW, Bounds, DEEPEST, Dialect, Expression, Form, sum};
use super::names::{Meanings, is_plain, unescaped, unquoted};
use super::piece::Piece;
use super::temporal::{Reach, Window, choose};
use crate::Options;

/// Variables defined from each other could otherwise double the work at each level.
const MOST_OPERANDS: usize = 100_000;
const LONGEST: usize = 1 << 18;
/// The functions that give a formula.
const CONDITIONS: [&str; 7] =
    ["preBool", "persisted", "occurred", "persists", "occurs", "prevOcc", "nextOcc"];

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

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Place<'r> {
    origin: Origin,
    reach: &'r Reach,
    /// How many steps earlier its value is wanted.
    delay: u64,
    /// How many steps are known to come before that one.
    history: u64,
    /// In a term of a comparison, where a choice cannot be written as a formula.
    is_compared: bool,
    /// Under a negation, or on the left of an implication.
    is_premise: bool,
    depth: usize,
}

/// A comparison is translated once for each way that the choices in its terms can go.
#[derive(Default)]
struct Case {
    decided: Vec<(Choice, bool)>,
    /// The first choice that it lacks.
    open: Option<Choice>,
}

#[derive(Clone, PartialEq)]
enum Choice {
    /// That this is the step with this number.
    Step(u64),
    Test(Piece),
}

impl Case {
    fn decide(&mut self, choice: Choice) -> bool {
        let knows_the_step = self.decided.iter().any(|decided| matches!(decided, (Choice::Step(_), true)));
        match self.decided.iter().find(|(other, _)| *other == choice) {
            Some(&(_, holds)) => holds,
            None if knows_the_step && matches!(choice, Choice::Step(_)) => false,
            None => {
                self.open.get_or_insert(choice);
                true
            }
        }
    }
}

pub(super) struct Translator<'a> {
    names: Names<'a>,
    options: &'a Options,
    /// `10.0` may be written `10`, which integer variables of a model need, unless that could turn a
    /// division into one that truncates.
    drops_zeros: bool,
    operands: usize,
    /// The case of the comparison at hand.
    case: Case,
    /// The variables whose assignments are being read.
    defining: Vec<String>,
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
            case: Case::default(),
            defining: Vec::new(),
            braced_names: HashSet::new(),
        }
    }

    pub(super) fn translate(
        &mut self,
        expression: &Expression<'_>,
        origin: Origin,
        reach: &Reach,
    ) -> Translated {
        self.piece(
            expression,
            Place { origin, reach, delay: 0, history: 0, is_compared: false, is_premise: false, depth: 0 },
        )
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
        Self::within_limit(piece)
    }

    fn within_limit(piece: Piece) -> Translated {
        if piece.len() > LONGEST {
            return Err(format!("its formula grows past the limit of {LONGEST} bytes"));
        }
        Ok(piece)
    }

    fn form(&mut self, form: &Form<'_>, place: Place<'_>) -> Translated {
        let is_formula = match form {
            Form::Unary(operator, ..) => *operator != "-",
            Form::Logical(..) | Form::Comparison(..) | Form::Name("FTP" | "LAST") => true,
            Form::Call(function, _) => CONDITIONS.contains(function),
            _ => false,
        };
        if is_formula && (place.delay > 0 || place.is_compared) {
            return Ok(self
                .form(form, Place { delay: 0, is_compared: false, ..place })?
                .earlier(place.delay));
        }
        // What is known of the steps before this one says nothing about an earlier position.
        let looks_back = matches!(form, Form::Call(function, _) if CONDITIONS.contains(function));
        let place = if looks_back { Place { history: 0, ..place } } else { place };
        Ok(match form {
            Form::Truth(value) => Piece::Truth(*value),
            Form::Number(number) => Piece::Number(self.number(number).to_owned()),
            Form::Braced(text) if place.delay > 0 => Piece::previous(text, place.delay),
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
        let outer = std::mem::take(&mut self.case);
        let compared = self.cases(comparison, both, Place { is_compared: true, ..place });
        self.case = outer;
        compared
    }

    fn cases(&mut self, comparison: &str, both: &[Expression<'_>; 2], place: Place<'_>) -> Translated {
        let left = self.piece(&both[0], place)?;
        let right = self.piece(&both[1], place)?;
        let Some(choice) = self.case.open.take() else { return left.compared(comparison, right) };
        let mut given = |holds| {
            self.case.decided.push((choice.clone(), holds));
            let compared = with_stack(|| self.cases(comparison, both, place));
            self.case.decided.pop();
            compared
        };
        let [then, otherwise] = [given(true)?, given(false)?];
        Self::within_limit(match choice {
            Choice::Step(step) => choose(self.first().earlier(step), then, otherwise),
            Choice::Test(test) => choose(test, then, otherwise),
        })
    }

    /// `first` at the first step, and else what `later` gives.
    fn followed(
        &mut self,
        first: &Expression<'_>,
        later: impl FnOnce(&mut Self, Place<'_>) -> Translated,
        place: Place<'_>,
    ) -> Translated {
        let afterwards = Place { history: place.history.max(1), ..place };
        match place.is_compared {
            _ if place.history > 0 => later(self, afterwards),
            true if self.case.decide(Choice::Step(place.delay)) => self.piece(first, place),
            true => later(self, afterwards),
            false => Ok(choose(self.first(), self.piece(first, place)?, later(self, afterwards)?)),
        }
    }

    fn previous(&mut self, operand: &Expression<'_>, place: Place<'_>) -> Translated {
        let history = place
            .history
            .checked_sub(1)
            .ok_or("it has a `pre` that no `->` guards, and so has no first value")?;
        if place.is_compared {
            return self.piece(operand, Place { delay: place.delay + 1, history, ..place });
        }
        Ok(self.piece(operand, Place { history, reach: &place.reach.delayed(), ..place })?.earlier(1))
    }

    fn variable(&mut self, written: &str, place: Place<'_>) -> Translated {
        if place.origin != Origin::Mapping {
            if let Some((meaning, _)) = self.names.mapped.get(written) {
                let piece = self.definition(
                    (meaning, Dialect::Formula),
                    Place { origin: Origin::Mapping, history: 0, ..place },
                );
                return piece.map_err(|why| format!("`{written}` is mapped to `{meaning}`, and {why}"));
            }
            if let Some(assignment) = self.names.assigned.and_then(|assigned| assigned.get(written)) {
                if self.defining.iter().any(|other| other == written) {
                    return Err(format!(
                        "the variable table defines `{written}` by itself, which no formula can say; map it to a signal"
                    ));
                }
                self.defining.push(written.to_owned());
                let piece = self.definition(assignment, Place { origin: Origin::Assignment, ..place });
                self.defining.pop();
                return piece;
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
        Ok(if place.delay > 0 { Piece::previous(&name, place.delay) } else { Piece::Name(name) })
    }

    fn definition(&mut self, (text, dialect): (&str, Dialect), place: Place<'_>) -> Translated {
        self.piece(&Expression::of(text, dialect)?, place)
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
                self.followed(initial, |this, place| this.previous(number, place), place)
            }
            (ARROW, [first, later]) => self.followed(first, |this, place| this.piece(later, place), place),
            ("pre", [operand]) if place.origin == Origin::Assignment => self.previous(operand, place),
            ("ite", [test, then, otherwise]) if place.is_compared => {
                let test =
                    self.piece(test, Place { delay: 0, is_compared: false, ..place })?.earlier(place.delay);
                let holds =
                    if let Piece::Truth(holds) = test { holds } else { self.case.decide(Choice::Test(test)) };
                self.piece(if holds { then } else { otherwise }, place)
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
