//! Formulas whose bounds have names or units.

use std::collections::BTreeMap;
use std::time::Duration;

use certes_base::time::split_unit;

use crate::units::parse_duration;
use crate::{
    Atom, Context, ContextError, Formula, Interval, IntervalError, Missing, Node, ParseError, Side, parser,
};

/// What the names and units in a formula's bounds stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings {
    values: BTreeMap<String, u64>,
    tick: Option<Duration>,
    is_in_time: bool,
}

/// A formula that remembers which of its bounds were written as names, so that all copies of one
/// can be weakened together.
///
/// ```
/// use certes_mtl_core::{Bindings, Interval, Template};
///
/// let bindings = Bindings::new().with_tick(std::time::Duration::from_millis(10)).with("n", 3);
/// let template = Template::parse("G(p -> F[0,n] q | F[0,n-1] stop) & G[0,1s] on", &bindings)?;
/// let relaxed = template.context("n")?.fill(Interval::new(0, 7)?);
/// assert_eq!(relaxed.to_string(), "G(p -> F[0,7] q | F[0,6] stop) & G[0,100] on");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    formula: Formula<Atom>,
    /// Each with its operator's index, in the order of the text.
    mentions: Vec<(usize, Mention)>,
}

/// A name in an interval, as `n` in `[0,n-1]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mention {
    name: String,
    offset: i64,
    is_lower: bool,
}

impl Bindings {
    /// No names, and no units.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every bound a [time](Interval::is_time), as a log with timestamps needs. Amounts are then
    /// nanoseconds, and only a bound that is written in steps needs a tick.
    ///
    /// ```
    /// use certes_mtl_core::{Bindings, Template};
    ///
    /// let template = Template::parse("F[0,250ms] done", &Bindings::new().in_time())?;
    /// assert_eq!(template.formula().to_string(), "F[0,0.25s] done");
    /// # Ok::<(), certes_mtl_core::ParseError>(())
    /// ```
    #[must_use]
    pub fn in_time(self) -> Self {
        Self { is_in_time: true, ..self }
    }

    /// Whether bounds are times, and not steps.
    pub fn is_in_time(&self) -> bool {
        self.is_in_time
    }

    /// `[0,inf]` in the unit of its bounds.
    pub fn all(&self) -> Interval {
        if self.is_in_time { Interval::ALL_TIME } else { Interval::ALL }
    }

    /// Gives a name an amount, as [`steps`](Self::steps) reads one.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, steps: u64) -> Self {
        self.values.insert(name.into(), steps);
        self
    }

    /// Says how long a step lasts, so that bounds may be written as times.
    #[must_use]
    pub fn with_tick(self, tick: Duration) -> Self {
        Self { tick: Some(tick).filter(|tick| !tick.is_zero()), ..self }
    }

    /// How long a step lasts, if that was said.
    pub fn tick(&self) -> Option<Duration> {
        self.tick
    }

    /// The value of a name.
    pub fn get(&self, name: &str) -> Option<u64> {
        self.values.get(name).copied()
    }

    /// The steps in `30`, `30 ticks` or `1.5s`, or [in time](Self::in_time) their nanoseconds.
    ///
    /// As steps, a time must be a whole number of ticks: to round it either way would change the requirement.
    pub fn steps(&self, text: &str) -> Result<u64, ParseError> {
        let error = |message: String| ParseError::new(message, 0..text.len());
        let (number, unit) = split_unit(text);
        let text = text.trim();
        if number.is_empty() || unit.is_empty() && number.contains('.') {
            return Err(error(format!("`{text}` is not a bound: write a whole number of steps, or a time")));
        }
        let is_time = !["", "tick", "ticks", "step", "steps"].contains(&unit.as_str());
        let written: u128 = if is_time {
            parse_duration(text)?.as_nanos()
        } else {
            number.parse().map_err(|_| error(IntervalError::TooLarge.to_string()))?
        };
        let amount = match self.tick.map(|tick| (tick, tick.as_nanos())) {
            _ if is_time == self.is_in_time || written == 0 => written,
            None if is_time => {
                let message = format!("`{text}` is a time, but no tick says how long a step lasts");
                return Err(error(message).lacking(Missing::Tick));
            }
            None => {
                let message = format!("`{text}` has no unit, and no tick says how long a step lasts");
                return Err(error(message).lacking(Missing::Tick));
            }
            Some((_, tick)) if self.is_in_time => written.saturating_mul(tick),
            Some((_, tick)) if written.is_multiple_of(tick) => written / tick,
            Some((tick, _)) => {
                return Err(error(format!("`{text}` is not a whole number of ticks of {tick:?}")));
            }
        };
        let interval = self.all().with_bounds(amount.try_into().unwrap_or(u64::MAX), None);
        interval.map(Interval::lower).map_err(|cause| error(cause.to_string()))
    }

    /// One end of an interval: an amount, or a name with an amount added or taken away.
    pub(crate) fn end(&self, text: &str, is_lower: bool) -> Result<(u64, Option<Mention>), ParseError> {
        let error = |message: String| ParseError::new(message, 0..text.len());
        if !text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Ok((self.steps(text)?, None));
        }
        let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let name = &text[..text.len() - rest.len()];
        let offset = match rest.trim().split_at_checked(1) {
            Some(("+", amount)) => self.steps(amount)? as i64,
            Some(("-", amount)) => -(self.steps(amount)? as i64),
            _ if rest.is_empty() => 0,
            _ => {
                return Err(error(format!(
                    "`{text}` is not a bound: write a number, or a name as in `n` or `n-1`"
                )));
            }
        };
        let value = self
            .get(name)
            .ok_or_else(|| error(format!("the bound `{name}` has no value")).lacking(Missing::Value))?;
        let total = value.checked_add_signed(offset).ok_or_else(|| {
            error(format!("`{text}` is negative when {name} = {}", self.all().spell(value)))
        })?;
        Ok((total, Some(Mention { name: name.to_owned(), offset, is_lower })))
    }
}

impl Template {
    /// Reads the syntax of [`parse`](crate::parse), with names and units in bounds.
    pub fn parse(text: &str, bindings: &Bindings) -> Result<Self, ParseError> {
        let (formula, written) = parser::parse_with(text, bindings)?;
        let (mut timed, mut pending) = (Vec::new(), vec![(formula.root(), false)]);
        while let Some((at, is_left_done)) = pending.pop() {
            match at.operand(Side::Left).filter(|_| at.node().arity() == 2 && !is_left_done) {
                Some(left) => pending.extend([(at, true), (left, false)]),
                None => {
                    timed.extend(matches!(at.node(), Node::Timed(..)).then_some(at.index()));
                    pending.extend(at.operands().next_back().map(|last| (last, false)));
                }
            }
        }
        let mentions = timed
            .into_iter()
            .zip(written)
            .flat_map(|(index, names)| names.into_iter().map(move |name| (index, name)));
        Ok(Self { mentions: mentions.collect(), formula })
    }

    /// The same with its atoms' spans moved, for a formula that starts at `offset` in a longer text.
    #[must_use]
    pub fn shifted(self, offset: usize) -> Self {
        self.map_atoms(|atom| Atom::new(atom.kind().clone(), atom.span().shifted(offset)))
    }

    /// The same over other atoms.
    #[must_use]
    pub fn map_atoms(self, map: impl FnMut(&Atom) -> Atom) -> Self {
        Self { formula: self.formula.map(map), ..self }
    }

    /// The formula, with every name replaced by its value.
    pub fn formula(&self) -> &Formula<Atom> {
        &self.formula
    }

    /// The names of its bounds, in the order of their first mention.
    pub fn names(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.mentions
            .iter()
            .map(|(_, mention)| mention.name.as_str())
            .filter(|name| seen.insert(*name))
            .collect()
    }

    /// The name in the right bound of one of the formula's operators.
    pub fn name_at(&self, operator: crate::Subformula<'_, Atom>) -> Option<&str> {
        let found =
            self.mentions.iter().find(|(index, mention)| *index == operator.index() && !mention.is_lower);
        found.map(|(_, mention)| mention.name.as_str())
    }

    /// The context in which every copy of a named bound is the hole.
    pub fn context(&self, name: &str) -> Result<Context<Atom>, ContextError> {
        let mut copies = Vec::from_iter(self.mentions.iter().filter(|(_, mention)| mention.name == name));
        if copies.iter().any(|(_, mention)| mention.is_lower) {
            return Err(ContextError::LowerBound(name.to_owned()));
        }
        copies.sort_by_key(|(_, mention)| mention.offset != 0);
        let (_, first) = copies.first().ok_or_else(|| ContextError::NoSuchBound(name.to_owned()))?;
        let indices = Vec::from_iter(copies.iter().map(|(index, _)| *index));
        Ok(Context::at_indices(self.formula.clone(), &indices)?.named(name, first.offset))
    }

    /// Every bound that can be weakened: each name, and then each [candidate](Formula::candidates)
    /// whose right bound has none.
    pub fn contexts(&self) -> impl Iterator<Item = Context<Atom>> {
        let named = self.mentions.iter().filter(|(_, mention)| !mention.is_lower).map(|(index, _)| *index);
        let named = std::collections::HashSet::<usize>::from_iter(named);
        let alone = self.formula.candidates().into_iter().filter(move |at| !named.contains(&at.index()));
        let alone = alone.map(|at| Context::at_indices(self.formula.clone(), &[at.index()]));
        self.names().into_iter().map(|name| self.context(name)).chain(alone).flatten()
    }
}

impl From<Formula<Atom>> for Template {
    /// No bound has a name.
    fn from(formula: Formula<Atom>) -> Self {
        Self { formula, mentions: Vec::new() }
    }
}
