use num_traits::{One, Zero};

use crate::error::{Result, ensure};
use crate::{BigInt, BigRational, Error, Expr, Type};

const MAX_OUTCOMES: u64 = 10_000;
/// For distributions whose weights grow with the number of trials.
const MAX_TRIALS: u64 = 1_000;

/// A distribution over finitely many values. A fault in it is reported when the program is built.
#[derive(Clone, Debug)]
#[must_use]
pub struct Distribution {
    /// Each probability with its value.
    pub(crate) outcomes: Vec<(Expr, Expr)>,
    /// The probability that the user wrote, which may not be one.
    pub(crate) chance: Option<Expr>,
    pub(super) fault: Option<Error>,
}

impl Distribution {
    /// `true` with a probability, which is any `UReal` expression, and otherwise `false`.
    pub fn flip(probability: impl Into<Expr>) -> Self {
        let probability = probability.into();
        let outcomes = vec![(probability.clone(), true.into()), (Expr::from(1) - &probability, false.into())];
        let fault = probability.expect(&Type::UReal, "a probability").err();
        Self { outcomes, chance: Some(probability), fault }
    }

    /// `true` and `false` at the odds `yes : no`.
    pub fn bernoulli(yes: u64, no: u64) -> Self {
        Self::weighted(|| Ok(vec![(yes.into(), true.into()), (no.into(), false.into())]))
    }

    /// Each integer from `least` to `greatest` equally often.
    pub fn uniform(least: u64, greatest: u64) -> Self {
        Self::weighted(|| {
            ensure!(least <= greatest, "the range of a uniform distribution is empty: {least} > {greatest}");
            at_most(greatest - least, MAX_OUTCOMES - 1, "steps between its ends")?;
            Ok((least..=greatest).map(|value| (BigInt::one(), Expr::int(value))).collect())
        })
    }

    /// The number of successes in `trials`, each of which succeeds at the odds `yes : no`.
    pub fn binomial(trials: u64, yes: u64, no: u64) -> Self {
        Self::weighted(|| {
            at_most(trials, MAX_TRIALS, "trials")?;
            ensure!(yes > 0 || no > 0, "the odds of a binomial distribution are 0 : 0");
            let power = |base: u64, exponent: u64| BigInt::from(base).pow(exponent as u32);
            let weight =
                |(k, ways): (u64, BigInt)| (ways * power(yes, k) * power(no, trials - k), Expr::int(k));
            Ok((0..).zip(ways_to_choose(trials, trials)).map(weight).collect())
        })
    }

    /// The number of marked items among `draws` from a `population` of which `marked` are marked.
    pub fn hypergeometric(population: u64, marked: u64, draws: u64) -> Self {
        Self::weighted(|| {
            at_most(draws, MAX_TRIALS, "draws")?;
            ensure!(marked.max(draws) <= population, "a population of {population} has too few items");
            let others = ways_to_choose(population - marked, draws).into_iter().rev();
            let weights = ways_to_choose(marked, draws).into_iter().zip(others).map(|(a, b)| a * b);
            Ok(weights.zip((0u64..).map(Expr::int)).collect())
        })
    }

    fn weighted(weights: impl FnOnce() -> Result<Vec<(BigInt, Expr)>>) -> Self {
        let outcomes = weights().and_then(|mut weights| {
            weights.retain(|(weight, _)| !weight.is_zero());
            ensure!(!weights.is_empty(), "all weights of a distribution are zero");
            let total: BigInt = weights.iter().map(|(weight, _)| weight).sum();
            let share = |(weight, value)| (Expr::real(BigRational::new(weight, total.clone())), value);
            Ok(weights.into_iter().map(share).collect())
        });
        Self { fault: outcomes.as_ref().err().cloned(), outcomes: outcomes.unwrap_or_default(), chance: None }
    }
}

fn at_most(count: u64, limit: u64, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::limitation(format!("a distribution has more than the limit of {limit} {what}")));
    }
    Ok(())
}

/// The binomial coefficients of `n` over 0 to `last`.
fn ways_to_choose(n: u64, last: u64) -> Vec<BigInt> {
    let mut ways = vec![BigInt::one()];
    for k in 0..last {
        ways.push(&ways[k as usize] * n.saturating_sub(k) / (k + 1));
    }
    ways
}
