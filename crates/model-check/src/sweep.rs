//! The instances of a model that ranges of its constants give.

use std::str::FromStr;

const MOST_INSTANCES: usize = 100_000;

/// A constant and the values to try, written `W=3..8`, `Mode=fast,safe` or `Nodes={a},{a, b}`.
///
/// Apart from ranges of integers, the values are text for the model's language to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    name: String,
    values: Vec<String>,
}

/// Every combination of some constants' values, smallest first.
///
/// ```
/// use certes_model_check::Sweep;
///
/// let sweep = Sweep::new(["M=2..4".parse()?, "K=1,2".parse()?])?;
/// let values: Vec<_> = sweep.instances().map(|instance| [instance[0].1, instance[1].1].concat()).collect();
/// assert_eq!(values, ["21", "22", "31", "32", "41", "42"]);
/// # Ok::<(), certes_model_check::SweepError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sweep {
    axes: Vec<Axis>,
    /// For each instance, the position of its value on each axis.
    order: Vec<Vec<usize>>,
}

/// Why some text or axes make no sweep.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SweepError {
    /// There is no name, no `=` or no value.
    #[error("expected NAME=VALUE, NAME=LOW..HIGH, or several values separated by commas")]
    Malformed,
    /// A range ends before it starts.
    #[error("the range {0} is empty")]
    EmptyRange(String),
    /// Two axes have the same name.
    #[error("the constant `{0}` is given twice")]
    Repeated(String),
    /// There are too many combinations.
    #[error("a sweep can have at most {MOST_INSTANCES} instances")]
    TooLarge,
}

impl FromStr for Axis {
    type Err = SweepError;

    fn from_str(text: &str) -> Result<Self, SweepError> {
        let (name, list) =
            text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or(SweepError::Malformed)?;
        let (mut values, mut depth, mut is_quoted, mut previous) = (Vec::new(), 0_usize, false, ' ');
        let ends_value = |character| {
            let pair = (std::mem::replace(&mut previous, character), character);
            match pair {
                ('\\', _) if is_quoted => previous = ' ',
                (_, '"') => is_quoted = !is_quoted,
                _ if is_quoted => {}
                // An angle alone is a comparison or an arrow, and no bracket.
                (_, '{' | '[' | '(') | ('<', '<') => (depth, previous) = (depth + 1, ' '),
                (_, '}' | ']' | ')') | ('>', '>') => (depth, previous) = (depth.saturating_sub(1), ' '),
                _ => {}
            }
            character == ',' && depth == 0 && !is_quoted
        };
        for item in list.split(ends_value).map(str::trim) {
            let ends = item
                .split_once("..")
                .map(|(low, high)| (low.trim().parse::<i64>(), high.trim().parse::<i64>()));
            match ends {
                _ if item.is_empty() => return Err(SweepError::Malformed),
                Some((Ok(low), Ok(high))) if low > high => return Err(SweepError::EmptyRange(item.into())),
                Some((Ok(low), Ok(high)))
                    if high.abs_diff(low) >= MOST_INSTANCES.saturating_sub(values.len()) as u64 =>
                {
                    return Err(SweepError::TooLarge);
                }
                Some((Ok(low), Ok(high))) => values.extend((low..=high).map(|value| value.to_string())),
                _ => values.push(item.into()),
            }
        }
        Ok(Self { name: name.trim().into(), values })
    }
}

impl Default for Sweep {
    /// One instance, which sets nothing.
    fn default() -> Self {
        Self { axes: Vec::new(), order: vec![Vec::new()] }
    }
}

impl Sweep {
    /// With no axis there is one instance, which sets nothing.
    pub fn new(axes: impl IntoIterator<Item = Axis>) -> Result<Self, SweepError> {
        let (axes, mut order) = (Vec::from_iter(axes), vec![Vec::new()]);
        for (at, axis) in axes.iter().enumerate() {
            if axes[..at].iter().any(|earlier| earlier.name == axis.name) {
                return Err(SweepError::Repeated(axis.name.clone()));
            } else if order.len().saturating_mul(axis.values.len()) > MOST_INSTANCES {
                return Err(SweepError::TooLarge);
            }
            let extended =
                |start: Vec<usize>| (0..axis.values.len()).map(move |next| [&start[..], &[next]].concat());
            order = order.into_iter().flat_map(extended).collect();
        }
        order.sort_by_key(|positions| positions.iter().sum::<usize>());
        Ok(Self { axes, order })
    }

    /// Each instance's names and values. An instance comes after all those whose values come no later on
    /// any axis, so the first to fail is a smallest one.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = Vec<(&str, &str)>> {
        self.order.iter().map(|positions| {
            self.axes.iter().zip(positions).map(|(axis, &at)| (&*axis.name, &*axis.values[at])).collect()
        })
    }
}
