//! One requirement of an export.
//!
//! It is built from its sentence, since FRET's formulas lose the duration's unit, leave conditions on the past
//! unexpanded and find edges by a step. The exported formula serves where the export does not show that FRET
//! read the sentence as we do.

use std::collections::HashSet;

use certes_mtl_core::{Atom, AtomKind, Missing, Operand, ParseError, Template};
use serde_json::Value;

use super::expression::{Expression, Form};
use super::piece::Piece;
use super::sentence::Sentence;
use super::temporal::Reach;
use super::timing::{Demand, Trigger};
use super::translate::{NO_LAST_STEP, Names, Origin, Translator};
use super::{first_text, text};
use crate::Options;

const NO_FORMULA: &str = "FRET has given it no future-time formula";

pub(super) struct Entry<'a> {
    pub(super) fields: &'a Value,
    pub(super) names: Names<'a>,
    pub(super) options: &'a Options,
}

/// Why a requirement has no formula.
pub(super) struct Refusal {
    pub(super) message: String,
    pub(super) missing: Option<Missing>,
}

/// A formula, and its text in our syntax.
type Stated = Result<(Template, String), Refusal>;

/// What an export's scope, condition and timing say of our reading of its sentence.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Agreement {
    Confirmed,
    Unstated,
    Contradicted,
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self { message, missing: None }
    }
}

impl From<&str> for Refusal {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl From<ParseError> for Refusal {
    fn from(error: ParseError) -> Self {
        Self { message: error.to_string(), missing: error.missing() }
    }
}

impl Entry<'_> {
    pub(super) fn formula(&self) -> Stated {
        if !["", "null"].contains(&text(self.semantics(), "probability")) {
            return Err("it is probabilistic".into());
        }
        let sentence = match Sentence::parse(self.sentence()) {
            Ok(sentence) => sentence,
            Err(why) if self.exported_formula().is_none() && !self.sentence().is_empty() => {
                return Err(format!("{NO_FORMULA}, and as FRETish {why}").into());
            }
            Err(_) => return self.of_exported_formula(["", "null"].contains(&self.scope_type())),
        };
        match self.agreement(&sentence) {
            Agreement::Confirmed if !self.options.avoids_past => self.of_sentence(&sentence),
            Agreement::Contradicted => self.of_exported_formula(self.scope_type() == "null"),
            _ => self.of_exported_formula(sentence.scope.is_none()).or_else(|_| self.of_sentence(&sentence)),
        }
    }

    fn semantics(&self) -> &Value {
        &self.fields["semantics"]
    }

    fn sentence(&self) -> &str {
        text(self.fields, "fulltext")
    }

    fn exported_formula(&self) -> Option<&str> {
        first_text(self.semantics(), ["ftExpanded", "ftInfAUExpanded", "ft"])
    }

    fn scope_type(&self) -> &str {
        text(&self.semantics()["scope"], "type")
    }

    fn agreement(&self, sentence: &Sentence<'_>) -> Agreement {
        let stated =
            [self.scope_type(), text(self.semantics(), "condition"), text(self.semantics(), "timing")];
        let mut pairs = stated.iter().zip(sentence.field_values());
        if pairs.any(|(stated, expected)| !stated.is_empty() && !expected.contains(stated)) {
            Agreement::Contradicted
        } else if stated.contains(&"") {
            Agreement::Unstated
        } else {
            Agreement::Confirmed
        }
    }

    fn of_sentence(&self, sentence: &Sentence<'_>) -> Stated {
        let mut translator = Translator::new(self.sentence(), self.names, self.options);
        let inside = match &sentence.scope {
            Some(scope) => {
                scope.kind.inside(translator.translate(&scope.mode, Origin::Sentence, &Reach::Mode)?)
            }
            None => Piece::Truth(true),
        };
        let reach = Reach::within(inside.clone());
        let mut translate = |part: &Expression<'_>| translator.translate(part, Origin::Sentence, &reach);
        let trigger = match &sentence.condition {
            None => Trigger::Entry,
            Some(condition) if condition.is_holding => Trigger::Holding(translate(&condition.test)?),
            Some(condition) => Trigger::Onset(translate(&condition.test)?),
        };
        let demand = Demand {
            scope: sentence.scope.as_ref().map(|scope| scope.kind),
            inside,
            trigger,
            timing: sentence.timing.try_map(&mut translate)?,
            response: translate(&sentence.response)?,
            is_in_time: self.options.bindings.is_in_time(),
        };
        if demand.needs_an_end() && !self.options.is_for_logs {
            return Err(NO_LAST_STEP.into());
        }
        let duration = sentence.duration.as_deref().map(in_whole_ticks);
        self.template(demand.formula(), duration.as_deref(), &translator.into_braced_names())
    }

    fn of_exported_formula(&self, is_unscoped: bool) -> Stated {
        let written = self.exported_formula().ok_or(NO_FORMULA)?;
        // Older exports mark names up for display.
        let written =
            ["<b>", "</b>", "<i>", "</i>"].iter().fold(written.to_owned(), |text, tag| text.replace(tag, ""));
        // FRET's formula for endless runs has lost the last step, and on a model only these scopes have one.
        let sees_the_end = if self.options.is_for_logs {
            written.contains("LAST")
        } else {
            ["in", "notin", "before", "onlyIn", "onlyAfter"].contains(&self.scope_type())
        };
        if text(self.semantics(), "timing") == "finally" && !sees_the_end {
            return Err(NO_LAST_STEP.into());
        }
        let sentence = self.sentence().to_lowercase();
        let duration = self.listed_duration().or_else(|| timings(&sentence).next().map(|(number, _)| number));
        if duration
            .is_some_and(|duration| future_counts(&sentence).any(|count| count.abs_diff(duration) <= 2))
        {
            return Err("its timing bound cannot be told from the bound of its `persists` or `occurs`".into());
        }
        let mut translator = Translator::new(&written, self.names, self.options);
        let reach = if is_unscoped { Reach::within(Piece::Truth(true)) } else { Reach::Unknown };
        let formula =
            translator.translate(&Expression::of_formula(&written)?, Origin::Formula(duration), &reach)?;
        if written.contains("LAST") && matches!(formula, Piece::Truth(_)) {
            return Err(NO_LAST_STEP.into());
        }
        let with_unit = duration.map(|duration| {
            let timing = timings(&sentence).find(|&(number, _)| number == duration);
            format!("{duration} {}", timing.map_or("ticks", |(_, unit)| unit))
        });
        self.template(formula, with_unit.as_deref(), &translator.into_braced_names())
    }

    /// That an internal variable always equals its assignment.
    pub(super) fn definition(&self, name: &str, is_boolean: bool) -> Stated {
        let mut translator = Translator::new("", self.names, self.options);
        // A name in braces is not looked up.
        let both = Box::new([Expression::new(Form::Braced(name))?, Expression::new(Form::Name(name))?]);
        let equal = if is_boolean { Form::Logical("<->", None, both) } else { Form::Comparison("=", both) };
        let reach = Reach::within(Piece::Truth(true));
        let formula = translator.translate(&Expression::new(equal)?, Origin::Sentence, &reach)?;
        self.template(formula.always(), None, &translator.into_braced_names())
    }

    /// Older exports have it in a list.
    fn listed_duration(&self) -> Option<u64> {
        let field = &self.semantics()["duration"];
        let duration = field.get(0).unwrap_or(field);
        duration.as_u64().or_else(|| duration.as_str()?.trim().parse().ok())
    }

    fn template(&self, formula: Piece, duration: Option<&str>, braced_names: &HashSet<String>) -> Stated {
        let mut bindings = self.options.bindings.clone();
        if let Some(duration) = duration {
            let amount = bindings.steps(duration)?;
            bindings = bindings.with("n", amount);
        }
        let text = formula.text();
        let template = Template::parse(&text, &bindings).map_err(|error| match error.missing() {
            missing @ Some(Missing::Tick) => Refusal {
                message: "it counts time points, as `after` and temporal conditions do, but no tick says how long one lasts"
                    .to_owned(),
                missing,
            },
            _ => error.into(),
        })?;
        Ok((template.map_atoms(|atom| with_bare_name(atom, braced_names)), text))
    }
}

/// FRET does not tell `"not ready"` the signal from `"not ready"` the value. On the right of a comparison, neither
/// does a bare name: it is the signal if there is one.
fn with_bare_name(atom: &Atom, braced_names: &HashSet<String>) -> Atom {
    match atom.kind() {
        AtomKind::Compare(left, comparison, Operand::Braced(name)) if braced_names.contains(name) => {
            Atom::new(AtomKind::Compare(left.clone(), *comparison, Operand::Name(name.clone())), atom.span())
        }
        _ => atom.clone(),
    }
}

/// The steps that lie within 1.5 ticks are those within 1.
fn in_whole_ticks(duration: &str) -> String {
    let duration = duration.to_lowercase();
    let ticks = duration.strip_suffix("ticks").or(duration.strip_suffix("tick"));
    match ticks.and_then(|number| number.trim().split_once('.')) {
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit.is_ascii_digit()) => {
            format!("{whole} ticks")
        }
        _ => duration,
    }
}

/// Each whole number after "within", "for" or "after", with the word that follows it.
fn timings(sentence: &str) -> impl Iterator<Item = (u64, &str)> {
    let ends = ["within", "for", "after"]
        .into_iter()
        .flat_map(|timing| sentence.match_indices(timing).map(|(at, word)| at + word.len()));
    ends.filter_map(|end| {
        let number = sentence[end..].trim_start();
        let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
        let word =
            rest.trim_start().split(|c: char| !c.is_alphabetic()).next().filter(|word| !word.is_empty())?;
        Some((number[..number.len() - rest.len()].parse().ok()?, word))
    })
}

/// The numbers in each `persists` and `occurs`, which FRET's formula shows as intervals like the timing's.
fn future_counts(sentence: &str) -> impl Iterator<Item = u64> {
    let calls = ["persists", "occurs"].into_iter().flat_map(|function| sentence.split(function).skip(1));
    let arguments = calls.filter_map(|rest| rest.trim_start().strip_prefix('('));
    arguments.flat_map(|list| list.split(',').map_while(|argument| argument.trim().parse().ok()))
}
