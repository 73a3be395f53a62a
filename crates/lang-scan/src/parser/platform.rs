//! Where PLCs differ in what plain Structured Text means. Each such point is a [`Choice`] that is tried both ways, an
//! obligation that the program does not depend on it, or a [`Limit`] of every claim.

use std::collections::HashMap;

use certes_controller::{BuildError, Expr, Function, Kind, Stmt, Value};
use certes_syntax::{Diagnostic, Severity, Span};

use super::{Parsed, Parser};

/// A constant that is true on some PLCs. Unless the user gives its value, a claim must hold with both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Choice {
    name: &'static str,
    question: &'static str,
}

impl Choice {
    pub(super) const TIME_IN_SECONDS: Self = Self {
        name: "PLC_TIME_IN_SECONDS",
        question: "a TIME converts to and from a number of seconds, and not of milliseconds",
    };
    pub(super) const HALF_TO_EVEN: Self = Self {
        name: "PLC_HALF_TO_EVEN",
        question: "a REAL that is halfway rounds to the even integer, and not away from zero",
    };
    pub(super) const BOOL_FROM_LOW_BIT: Self = Self {
        name: "PLC_BOOL_FROM_LOW_BIT",
        question: "an integer converts to the BOOL in its lowest bit, and not to whether it is other than zero",
    };
    pub(super) const DISABLED_KEEPS: Self = Self {
        name: "PLC_DISABLED_KEEPS",
        question: "a function whose EN is false leaves its target as it is, and does not give it zero",
    };
    pub(super) const FOR_KEEPS_LAST: Self = Self {
        name: "PLC_FOR_KEEPS_LAST",
        question: "a FOR leaves its counter as it was in the last round, and not one step on",
    };
    pub(super) const ENO_AT_START: Self =
        Self { name: "PLC_ENO_AT_START", question: "the ENO of an instance is true before its first call" };
    const ALL: [Self; 9] = [
        Self::ENO_AT_START,
        Self::FOR_KEEPS_LAST,
        Self::TIME_IN_SECONDS,
        Self::HALF_TO_EVEN,
        Self::BOOL_FROM_LOW_BIT,
        Self::DISABLED_KEEPS,
        Self { name: "PLC_F_TRIG_AT_START", question: "a falling edge is seen at a first call with FALSE" },
        Self { name: "PLC_COUNTS_UP_TO_PV", question: "a counter stops at PV" },
        Self { name: "PLC_COUNTS_DOWN_TO_ZERO", question: "a counter stops at 0" },
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|choice| choice.name.eq_ignore_ascii_case(name))
    }
}

/// The constant by which a user says that each operation wraps in the type of its operands.
const KEEPS_WIDTH: &str = "PLC_KEEPS_WIDTH";

/// What no claim covers, once the program uses something.
#[derive(Clone, Copy, Debug)]
pub(super) enum Limit {
    Outside,
    Overflow,
    Rounding,
    RealBits,
    Time,
    Jitter,
    Preset,
    Count,
    Restart,
    Overlap,
    Alias,
    Preemption,
    Order,
    Library,
    Disabled,
    Chart,
}

impl Limit {
    fn words(self) -> &'static str {
        match self {
            Self::Outside => "writes from outside the program to what is not taken as an input",
            Self::Overflow => "a PLC on which a stored integer does not wrap",
            Self::Rounding => "the rounding of REAL and LREAL, which are taken as ℝ",
            Self::RealBits => "a PLC that converts between a bit string and a real by copying the bits",
            Self::Time => "a TIME below zero, past 24 days or finer than a millisecond",
            Self::Jitter => "scans that start early or late, since timers count periods",
            Self::Preset => {
                "a timer whose PT is not positive, or changes while its input or its output is on"
            }
            Self::Count => "a counter whose type is not the standard's",
            Self::Restart => "a restart with retained values",
            Self::Overlap => "addresses that overlap",
            Self::Alias => {
                "a caller that gives a VAR_IN_OUT a variable which the unit reaches in another way too"
            }
            Self::Preemption => "writes by another task during a scan",
            Self::Library => "a PID, INTEGRAL, DERIVATIVE, HYSTERESIS or RAMP other than MatIEC's",
            Self::Order => "a PLC that runs a task's programs in another order than they are listed",
            Self::Disabled => {
                "a PLC that gives a block no inputs while its EN is false, or keeps an EN that a later call leaves out"
            }
            Self::Chart => {
                "a PLC that runs a chart's actions before its transitions, in another order, or once more after their steps"
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Platform {
    /// Those that the user has settled, or the program has used.
    choices: HashMap<Choice, Expr>,
    /// `SQRT` and those of its kin that the program has used.
    pub(super) functions: HashMap<String, Function>,
    pub(super) keeps_width: bool,
    pub(super) notes: Vec<Diagnostic>,
    /// In the user's file, the declaration of the standard block that is being read.
    pub(super) standard_use: Span,
}

impl Parser<'_> {
    /// Takes the values that the user gives for choices.
    pub(super) fn settle_choices(&mut self) -> Parsed<()> {
        for (name, text) in std::mem::take(&mut self.overrides) {
            let choice = Choice::named(name);
            if choice.is_none() && !name.eq_ignore_ascii_case(KEEPS_WIDTH) {
                self.overrides.push((name, text));
                continue;
            }
            let is_true = match text.trim().to_uppercase().as_str() {
                "TRUE" | "1" => true,
                "FALSE" | "0" => false,
                _ => return Err(Diagnostic::error(format!("{name} is TRUE or FALSE"))),
            };
            self.builder.constant(name.to_uppercase(), is_true.into());
            match choice {
                Some(choice) => _ = self.platform.choices.insert(choice, is_true.into()),
                None => self.platform.keeps_width = is_true,
            }
        }
        Ok(())
    }

    /// A `.scan` file has one meaning, which is that of `FALSE`.
    pub(super) fn choice(&mut self, choice: Choice, span: Span) -> Parsed<Expr> {
        if !self.is_plain() {
            return Ok(false.into());
        } else if let Some(known) = self.platform.choices.get(&choice) {
            return Ok(known.clone());
        }
        let Choice { name, question } = choice;
        let span = if self.unit.instance.is_standard { self.platform.standard_use } else { span };
        if !self.has_prelude() {
            return Err(
                self.unsupported_at(span, &format!("outside a body, what depends on whether {question} is"))
            );
        }
        let unique = self.storage.unique(name);
        let value = self.build(span, |builder| builder.unknown_constant(&unique))?;
        self.platform.choices.insert(choice, value.clone());
        let note =
            Diagnostic::new(Severity::Note, format!("PLCs differ in whether {question}, so both are tried"));
        let help = format!("to try one alone, give --const {name}=TRUE or FALSE");
        self.platform.notes.push(note.at(self.source, span).with_help(help));
        Ok(value)
    }

    pub(super) fn limit(&mut self, limit: Limit) {
        if self.is_plain() && !self.unit.instance.is_standard {
            self.builder.leave_out(limit.words());
        }
    }

    /// Obliges a condition to hold before the statement at hand. A `.scan` file has one meaning, and needs none.
    pub(super) fn oblige(
        &mut self,
        kind: Kind,
        statement: &str,
        condition: Result<Expr, BuildError>,
        span: Span,
    ) -> Parsed<()> {
        let condition = self.built(span, condition)?;
        let is_met = condition.as_literal() == Some(&Value::Bool(true));
        if self.is_plain() && !is_met && !self.unit.instance.is_standard {
            let obligation = self.built(span, Stmt::oblige(kind, statement, condition, span))?;
            self.unit.prelude.push(obligation);
        }
        Ok(())
    }
}
