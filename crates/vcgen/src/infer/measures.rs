//! Linear measures: first the gaps that the loop compares, then any that fits the iterations which the solver shows.

use certes_smt_bridge::{Draft, Sort, Status, Term, Value as Smt};

use super::bench::{Answer, Bench, Claim, Step};
use super::guess::{is_plain, linear};
use super::sites::Duty;
use crate::program::guesses;
use crate::{BigInt, BigRational, Expr, Type};

const MAX_GAPS: usize = 8;
const MAX_ROUNDS: usize = 30;
/// Small coefficients read better, so they are tried first.
const COEFFICIENT_BOUNDS: [i64; 2] = [1, 6];

/// The number that a solver's value of a quantity stands for.
pub(super) fn number(quantity: &Expr, value: &Smt) -> Option<BigRational> {
    match value {
        Smt::Int(value) => Some(value.clone().into()),
        Smt::Real(value) => Some(value.clone()),
        Smt::BitVec(bits) => Some(quantity.checked_ty().wrap(bits.unsigned().clone()).into()),
        _ => None,
    }
}

/// The values of some quantities before and after one iteration.
type Iteration = [Vec<BigInt>; 2];

enum Trial {
    Falls,
    Fails(Option<Iteration>),
}

impl Bench<'_> {
    /// Whether one of the gaps between what the guard compares is a measure.
    pub(super) fn guess_measure(&mut self, looping: usize) -> Step<bool> {
        let info = &self.loops[looping];
        let gaps = guesses::of_loop(info.looping, |var| info.visible.contains(var)).into_iter().flatten();
        for gap in gaps.filter(|gap| is_plain(gap) && !gap.is_partial()).take(MAX_GAPS) {
            if let Trial::Falls = self.try_measure(looping, linear::simplified(&gap), &[])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each measure that fails gives an iteration that the next must lower.
    pub(super) fn synthesise_measure(&mut self, looping: usize) -> Step<()> {
        let mut quantities =
            self.guessers.get(&looping).map(|guesser| guesser.quantities()).unwrap_or_default();
        quantities.retain(|quantity| *quantity.checked_ty() == Type::Int && !quantity.is_partial());
        let constants = self.program.constants(self.loops[looping].owner);
        let mut iterations = Vec::new();
        let mut measure = Expr::from(0);
        for _ in 0..MAX_ROUNDS {
            let Trial::Fails(Some(iteration)) = self.try_measure(looping, measure, &quantities)? else {
                break;
            };
            iterations.push(iteration);
            let mut fitting = None;
            for bound in COEFFICIENT_BOUNDS {
                if fitting.is_none() {
                    fitting = self.fit(&iterations, bound, &constants)?;
                }
            }
            let Some((coefficients, constant)) = fitting else { break };
            measure = linear::sum(&Type::Int, coefficients.into_iter().zip(&quantities), constant);
        }
        Ok(())
    }

    /// Coefficients and a constant under which every iteration falls from what is not negative. The constant is near
    /// one of the program's, or an unbounded quantity would have it grow for ever.
    fn fit(
        &mut self,
        iterations: &[Iteration],
        bound: i64,
        constants: &[BigInt],
    ) -> Step<Option<(Vec<BigInt>, BigInt)>> {
        let unknown = |at: usize| Term::var(&format!("coefficient.{at}"), Sort::Int);
        let unknowns = Vec::from_iter((0..=iterations[0][0].len()).map(unknown));
        let (constant, coefficients) = unknowns.split_last().ok_or(super::bench::Stop)?;
        let value = |state: &[BigInt]| {
            coefficients
                .iter()
                .zip(state)
                .fold(constant.draft(), |sum, (factor, value)| sum + factor * value.clone())
        };
        let near =
            |center: BigInt| constant.draft().ge(&center - bound) & constant.draft().le(center + bound);
        let centers = constants.iter().flat_map(|each| [each.clone(), -each, each * 2]);
        let mut conditions = vec![centers.fold(near(0.into()), |any, center| any | near(center))];
        conditions.extend(coefficients.iter().map(|each| each.draft().ge(-bound) & each.draft().le(bound)));
        conditions.extend(
            iterations.iter().map(|[before, after]| value(before).ge(0) & value(after).lt(value(before))),
        );
        let condition = conditions.into_iter().fold(Draft::from(true), |all, each| all & each).build()?;
        self.session.push();
        let status = self.session.declare(&unknowns).and_then(|()| self.session.check_assuming(&[condition]));
        let values = if status == Ok(Status::Sat) { self.session.values(&unknowns).ok() } else { None };
        self.session.pop()?;
        let mut numbers = Vec::from_iter(values.iter().flatten().filter_map(|value| value.as_int().cloned()));
        Ok(numbers.pop().map(|constant| (numbers, constant)))
    }

    /// Keeps a measure if it falls in every iteration. If not, it tells of one, in the values of these quantities.
    fn try_measure(&mut self, looping: usize, measure: Expr, quantities: &[Expr]) -> Step<Trial> {
        self.measures[looping] = Some(measure);
        let trial = self.check_measure(looping, quantities);
        if !matches!(trial, Ok(Trial::Falls)) {
            self.measures[looping] = None;
            self.sites
                .arrivals(looping)
                .for_each(|(site, _)| drop(self.supports.remove(&(site, Claim::Descent))));
        }
        trial
    }

    fn check_measure(&mut self, looping: usize, quantities: &[Expr]) -> Step<Trial> {
        let sites = self.sites;
        for (site, moment) in sites.arrivals(looping) {
            let Duty::Invariant(_, Some(start)) = sites.all[site].duty else { continue };
            let Some(violation) = self.violation(site, Claim::Descent) else { return Ok(Trial::Fails(None)) };
            let end = &sites.moments[moment];
            let both = [start, end.scope]
                .into_iter()
                .flat_map(|scope| quantities.iter().map(move |each| Ok(end.encode_in(scope, each)?.term)));
            let terms: Vec<_> = both.collect::<Step<_>>()?;
            let ready = self.plain(&self.available(site));
            let trial = self.at_site(site, &ready, |this| {
                this.session.declare(&terms)?;
                Ok(match this.ask(&ready, &violation)? {
                    Answer::Proved(support) => {
                        this.supports.insert((site, Claim::Descent), support);
                        Trial::Falls
                    }
                    Answer::Unknown => Trial::Fails(None),
                    Answer::Fails => {
                        let values = this.session.values(&terms).unwrap_or_default();
                        let mut before =
                            Vec::from_iter(values.iter().filter_map(|value| value.as_int().cloned()));
                        let after = (before.len() == terms.len()).then(|| before.split_off(quantities.len()));
                        Trial::Fails(after.map(|after| [before, after]))
                    }
                })
            })?;
            if let Trial::Fails(_) = trial {
                return Ok(trial);
            }
        }
        Ok(Trial::Falls)
    }
}
