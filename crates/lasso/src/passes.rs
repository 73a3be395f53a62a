//! Three-valued truth as two ordinary passes over a formula.
//!
//! In negation normal form every operator is monotone, so one pass takes whatever is unknown as false, and the
//! other takes it as true. A row `R` says where something holds, in steps or in time.

use certes_mtl_core::{Formula, Polarity, Side, Subformula, Truth};

use crate::TraceError;
use crate::trace::truth;

/// For each subformula, where its normal form holds and where that of its negation does. Only the
/// polarities that occur are filled in.
#[derive(Clone, Debug)]
pub(crate) struct Pass<R>(Vec<[R; 2]>);

#[derive(Clone, Debug)]
pub(crate) struct Passes<'a, A, R> {
    pub(crate) formula: &'a Formula<A>,
    polarities: Vec<Option<Polarity>>,
    possibly: Pass<R>,
    /// `None` where nothing is unknown.
    surely: Option<Pass<R>>,
}

impl<R> Pass<R> {
    fn row<A>(&self, at: Subformula<'_, A>, polarity: Polarity) -> &R {
        &self.0[at.index()][usize::from(polarity == Polarity::Negative)]
    }

    /// The row of an operand that `at` has, in a polarity that it has there.
    pub(crate) fn signed<A>(&self, at: Subformula<'_, A>, side: Side, polarity: Polarity) -> &R {
        self.row(at.operand(side).expect("the node has this operand"), polarity)
    }

    /// The row that an operand has in the normal form when `at` has `polarity`. It is not for `<->` or an edge.
    pub(crate) fn operand<A>(&self, at: Subformula<'_, A>, side: Side, polarity: Polarity) -> &R {
        self.signed(
            at,
            side,
            at.node().operand_polarity(side, polarity).expect("the operand has one polarity"),
        )
    }

    /// Those of the left operand, if there are two, and of the last.
    pub(crate) fn operands<A>(&self, at: Subformula<'_, A>, polarity: Polarity) -> (Option<&R>, &R) {
        let first = self.operand(at, Side::Left, polarity);
        if at.node().arity() == 2 {
            (Some(first), self.operand(at, Side::Right, polarity))
        } else {
            (None, first)
        }
    }
}

impl<'a, A, R> Passes<'a, A, R> {
    /// `row` is given a subformula, a polarity, the rows below it, and whether the unknown counts as true.
    pub(crate) fn new(
        formula: &'a Formula<A>,
        may_be_unknown: bool,
        mut row: impl FnMut(Subformula<'a, A>, Polarity, &Pass<R>, bool) -> Result<R, TraceError>,
    ) -> Result<Self, TraceError>
    where
        R: Default,
    {
        let polarities = formula.polarities();
        let mut pass = |is_optimistic| {
            let mut pass = Pass(Vec::with_capacity(formula.size()));
            for at in formula.subformulas() {
                let mut row_as = |polarity| match polarities[at.index()] {
                    Some(only) if only != polarity => Ok(R::default()),
                    _ => row(at, polarity, &pass, is_optimistic),
                };
                let rows = [row_as(Polarity::Positive)?, row_as(Polarity::Negative)?];
                pass.0.push(rows);
            }
            Ok::<_, TraceError>(pass)
        };
        let possibly = pass(true)?;
        let surely = if may_be_unknown { Some(pass(false)?) } else { None };
        Ok(Self { formula, polarities, possibly, surely })
    }

    /// A polarity that a subformula has in the formula.
    pub(crate) fn polarity(&self, at: Subformula<'_, A>) -> Polarity {
        self.polarities[at.index()].unwrap_or(Polarity::Positive)
    }

    /// All that it has.
    pub(crate) fn polarities(&self, at: Subformula<'_, A>) -> impl Iterator<Item = Polarity> + use<A, R> {
        let only = self.polarities[at.index()];
        [Polarity::Positive, Polarity::Negative]
            .into_iter()
            .filter(move |&sign| only.is_none_or(|only| only == sign))
    }

    pub(crate) fn optimistic(&self) -> &Pass<R> {
        &self.possibly
    }

    /// Where the normal form of the subformula, negated if `polarity` says so, is not refuted.
    pub(crate) fn possibly(&self, at: Subformula<'_, A>, polarity: Polarity) -> &R {
        self.possibly.row(at, polarity)
    }

    pub(crate) fn surely(&self, at: Subformula<'_, A>, polarity: Polarity) -> &R {
        self.surely.as_ref().unwrap_or(&self.possibly).row(at, polarity)
    }

    /// A subformula's value at the position that `holds` looks up in a row.
    pub(crate) fn truth(&self, at: Subformula<'_, A>, holds: impl Fn(&R) -> bool) -> Truth {
        if at.index() >= self.polarities.len() {
            return Truth::Unknown;
        }
        let polarity = self.polarity(at);
        let value = truth(holds(self.surely(at, polarity)), holds(self.possibly(at, polarity)));
        if polarity == Polarity::Positive { value } else { !value }
    }

    pub(crate) fn heap_bytes(&self, of_row: impl Fn(&R) -> usize) -> usize {
        self.surely.iter().chain([&self.possibly]).flat_map(|pass| pass.0.iter().flatten()).map(of_row).sum()
    }
}
