//! Formulas whose bounds have names or units.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::units::{parse_duration, split_unit};
use crate::{
    Atom, Context, ContextError, Formula, Interval, IntervalError, Missing, Node, ParseError, Side, parser,
};

/// What the names and units in a formula's bounds stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings {
    values: BTreeMap<String, u64>,
    tick: Option<Duration>,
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

    /// Gives a name a number of steps.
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

    /// The steps in `30`, `30 ticks` or `1.5s`. A time must be a whole number of ticks: to round it
    /// either way would change the requirement.
    pub fn steps(&self, text: &str) -> Result<u64, ParseError> {
        let error = |message: String| ParseError::new(message, 0..text.len());
        let (text, (number, unit)) = (text.trim(), split_unit(text));
        let steps = match (["", "tick", "ticks", "step", "steps"].contains(&unit.as_str()), self.tick) {
            _ if number.is_empty() || unit.is_empty() && number.contains('.') => {
                return Err(error(format!("`{text}` is not a bound: write a whole number of steps")));
            }
            (true, _) => number.parse().map_err(|_| error(IntervalError::TooLarge.to_string()))?,
            (false, tick) => match (parse_duration(text)?.as_nanos(), tick) {
                (time, Some(tick)) if time % tick.as_nanos() == 0 => (time / tick.as_nanos()) as u64,
                (_, Some(tick)) => {
                    return Err(error(format!("`{text}` is not a whole number of ticks of {tick:?}")));
                }
                (_, None) => {
                    return Err(error(format!("`{text}` is a time, but no tick says how long a step lasts"))
                        .lacking(Missing::Tick));
                }
            },
        };
        if steps > Interval::MAX_BOUND { Err(error(IntervalError::TooLarge.to_string())) } else { Ok(steps) }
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
        let total = value
            .checked_add_signed(offset)
            .ok_or_else(|| error(format!("`{text}` is negative when {name} = {value}")))?;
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
        Self {
            formula: self.formula.map(|atom| Atom::new(atom.kind().clone(), atom.span().shifted(offset))),
            ..self
        }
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
