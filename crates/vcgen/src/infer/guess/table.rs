//! The values of a loop's quantities in the states that were seen, and the equalities and bounds that those meet.

use num_traits::{Signed, ToPrimitive, Zero};

use super::linear::{relation, sum};
use super::relations::{Column, Columns, residue, times};
use crate::{BigInt, BigRational, Expr, Op, Type};

const MAX_DEGREE: usize = 4;
const MAX_MONOMIALS: usize = 70;
/// A polynomial with more terms than this fits the rows by accident, and would cost the solver dearly.
const MAX_TERMS: usize = 6;
/// A relation needs this many more rows than independent columns, or it may be an accident.
const SPARE_ROWS: usize = 3;
/// How many of the program's constants, beyond the values that were seen, are tried as a bound.
const THRESHOLDS: usize = 3;
/// Sums of three are tried only among so few quantities.
const MAX_FOR_TRIPLES: usize = 8;

#[derive(Clone)]
pub(super) struct Quantity {
    pub(super) expr: Expr,
    /// Whether the loop may change it.
    pub(super) changes: bool,
}

#[derive(Clone)]
pub(super) struct Table {
    /// Those that change come last, so that equalities define them.
    pub(super) quantities: Vec<Quantity>,
    pub(super) rows: Vec<Vec<BigRational>>,
}

/// A product of quantities, by their positions, ascending.
type Monomial = Vec<usize>;

fn divides(factor: &[usize], product: &[usize]) -> bool {
    let mut rest = product.iter();
    factor.iter().all(|wanted| rest.any(|found| found == wanted))
}

impl Table {
    fn ty(&self, at: usize) -> &Type {
        self.quantities[at].expr.checked_ty()
    }

    /// The positions of the quantities of each type, since types do not mix.
    fn families(&self) -> Vec<Vec<usize>> {
        let mut families = indexmap::IndexMap::<_, Vec<_>>::new();
        (0..self.quantities.len()).for_each(|at| families.entry(self.ty(at)).or_default().push(at));
        families.into_values().collect()
    }

    fn changes(&self, positions: impl IntoIterator<Item = usize>) -> bool {
        positions.into_iter().any(|at| self.quantities[at].changes)
    }

    /// A basis of the linear equalities that hold in every row. With no rows, that is `false`.
    pub(super) fn equalities(&self) -> Vec<Expr> {
        if self.rows.is_empty() {
            return vec![false.into()];
        }
        self.families().iter().flat_map(|family| self.relations(family, 1)).collect()
    }

    pub(super) fn polynomials(&self) -> Vec<Expr> {
        self.families().iter().flat_map(|family| self.relations(family, MAX_DEGREE)).collect()
    }

    /// Monomials come by degree. One that depends on those before it gives an equality, and its multiples no news.
    fn relations(&self, family: &[usize], max_degree: usize) -> Vec<Expr> {
        let residues = Vec::from_iter(self.rows.iter().map(|row| Vec::from_iter(row.iter().map(residue))));
        let mut columns = Columns::default();
        let mut added = Vec::<Monomial>::new();
        let mut dependent = Vec::<Monomial>::new();
        let mut found = Vec::new();
        let mut pending = std::collections::VecDeque::from([Monomial::new()]);
        while let Some(monomial) = pending.pop_front() {
            if monomial.len() > 1
                && (columns.rank() + SPARE_ROWS > self.rows.len() || added.len() > MAX_MONOMIALS)
            {
                break;
            }
            if dependent.iter().any(|factor| divides(factor, &monomial)) {
                continue;
            }
            let column =
                residues.iter().map(|row| monomial.iter().fold(1, |product, &at| times(product, row[at])));
            added.push(monomial.clone());
            match columns.add(column.collect()) {
                Column::Dependent(coefficients) => {
                    found.extend(
                        coefficients.and_then(|coefficients| self.equality(family[0], &added, coefficients)),
                    );
                    dependent.push(monomial);
                }
                Column::Independent if monomial.len() < max_degree => {
                    let later = family.iter().filter(|&at| Some(at) >= monomial.last());
                    pending.extend(later.map(|&at| [&monomial[..], &[at]].concat()));
                }
                Column::Independent => {}
            }
        }
        found
    }

    /// The first monomial is the constant.
    fn equality(&self, member: usize, monomials: &[Monomial], mut coefficients: Vec<BigInt>) -> Option<Expr> {
        let is_used = |at: &usize| !coefficients[*at].is_zero();
        let used = Vec::from_iter((1..monomials.len()).rev().filter(is_used));
        let changing = *used.iter().rev().find(|&&at| self.changes(monomials[at].iter().copied()))?;
        // A quantity with only a few values is a root of many polynomials.
        let degree = monomials[monomials.len() - 1].len();
        let is_varied = |at: usize| {
            std::collections::BTreeSet::from_iter(self.rows.iter().map(|row| &row[at])).len() > degree + 1
        };
        if degree > 1
            && (used.len() > MAX_TERMS
                || !used.iter().flat_map(|&at| &monomials[at]).all(|&at| is_varied(at)))
        {
            return None;
        }
        // What changes reads best on the left.
        if degree > 1 && coefficients[changing].is_negative() {
            coefficients.iter_mut().for_each(|each| *each = -&*each);
        }
        let product = |&at: &usize| {
            monomials[at]
                .iter()
                .map(|&factor| self.quantities[factor].expr.clone())
                .reduce(|left, right| left * right)
        };
        let products: Vec<_> = used.iter().map(product).collect::<Option<_>>()?;
        let parts = Vec::from_iter(used.iter().map(|&at| coefficients[at].clone()).zip(&products));
        Some(relation(Op::Eq, self.ty(member), &parts, coefficients[0].clone()))
    }

    /// Bounds on each quantity, and on the sum and the difference of two. `constants` are the program's, ascending.
    pub(super) fn bounds(&self, constants: &[BigInt]) -> Vec<Expr> {
        let mut singles = Vec::new();
        let mut pairs = Vec::new();
        for family in self.families() {
            for (position, &first) in family.iter().enumerate() {
                singles.extend([[(-1, first)], [(1, first)]].map(Vec::from));
                let signs = [(1, -1), (-1, 1), (1, 1), (-1, -1)];
                pairs.extend(
                    family[..position]
                        .iter()
                        .flat_map(|&second| signs.map(|(one, other)| vec![(one, first), (other, second)])),
                );
            }
        }
        let rows = self.approximately();
        let forms = singles.iter().chain(&pairs).filter(|form| self.changes(form.iter().map(|(_, at)| *at)));
        forms
            .flat_map(|form| {
                self.limits(&rows, form, constants).into_iter().map(|limit| self.at_most(form, limit))
            })
            .collect()
    }

    /// That one quantity is at least or at most the sum of two others, where some row has them equal.
    pub(super) fn triples(&self) -> Vec<Expr> {
        let rows = self.approximately();
        let mut found = Vec::new();
        for family in self.families().iter().filter(|family| family.len() <= MAX_FOR_TRIPLES) {
            let pairs = family.iter().flat_map(|&first| {
                family.iter().filter(move |&&second| first < second).map(move |&second| [first, second])
            });
            for [first, second] in pairs {
                for &third in family.iter().filter(|third| {
                    ![first, second].contains(third) && self.changes([first, second, **third])
                }) {
                    let forms = [1, -1].map(|sign| [(sign, first), (sign, second), (-sign, third)]);
                    found.extend(
                        forms
                            .iter()
                            .filter(|form| greatest(&rows, *form) == Some(0))
                            .map(|form| self.at_most(form, 0)),
                    );
                }
            }
        }
        found
    }

    /// That an integer keeps its remainder by the greatest common divisor of its changes.
    pub(super) fn congruences(&self) -> Vec<Expr> {
        let congruence = |at: usize| {
            let values: Vec<i64> =
                self.rows.iter().map(|row| row[at].to_integer().to_i64()).collect::<Option<_>>()?;
            let mut modulus = 0;
            for value in &values {
                let mut difference = value.checked_sub(values[0])?.checked_abs()?;
                while difference != 0 {
                    (modulus, difference) = (difference, modulus % difference);
                }
            }
            let remainder = (modulus > 1).then(|| values[0].rem_euclid(modulus))?;
            Some(
                (sum(&Type::Int, [(1.into(), &self.quantities[at].expr)], (-remainder).into()) % modulus)
                    .equals(0),
            )
        };
        (0..self.quantities.len())
            .filter(|&at| self.changes([at]) && *self.ty(at) == Type::Int)
            .filter_map(congruence)
            .collect()
    }

    /// A guess loses nothing by rounding.
    fn approximately(&self) -> Vec<Vec<f64>> {
        let near =
            |value: &BigRational| if value.is_integer() { value.numer().to_f64() } else { value.to_f64() };
        self.rows
            .iter()
            .map(|row| row.iter().map(|value| near(value).unwrap_or(f64::NAN)).collect())
            .collect()
    }

    /// Numbers that a sum may never exceed, the plainest first.
    fn limits(&self, rows: &[Vec<f64>], form: &[(i8, usize)], constants: &[BigInt]) -> Vec<i64> {
        let Some(seen) = greatest(rows, form) else {
            return if rows.is_empty() { vec![0, -1, 1] } else { Vec::new() };
        };
        let mut limits = Vec::from_iter([0, -1, 1].into_iter().filter(|&limit| limit >= seen));
        let signed = constants.iter().filter_map(|constant| (constant * form[0].0).to_i32()).map(i64::from);
        let near = std::collections::BTreeSet::from_iter(
            signed.flat_map(|constant| [constant - 1, constant, constant + 1]),
        );
        if form.len() == 1 {
            limits.extend(near.range(seen..).take(THRESHOLDS));
        }
        if near.contains(&seen) || form.iter().all(|&(_, at)| self.changes([at])) {
            limits.push(seen);
        }
        limits
    }

    fn at_most(&self, form: &[(i8, usize)], limit: i64) -> Expr {
        let ty = self.ty(form[0].1);
        let parts = Vec::from_iter(form.iter().map(|&(sign, at)| (sign.into(), &self.quantities[at].expr)));
        if limit == -1 {
            relation(Op::Lt, ty, &parts, 0.into())
        } else {
            relation(Op::Le, ty, &parts, (-limit).into())
        }
    }
}

/// The greatest value of a sum, rounded up, unless there are no rows or it is huge.
fn greatest(rows: &[Vec<f64>], form: &[(i8, usize)]) -> Option<i64> {
    let values = rows.iter().map(|row| form.iter().map(|&(sign, at)| f64::from(sign) * row[at]).sum::<f64>());
    values.reduce(f64::max)?.ceil().to_i64().filter(|value| value.unsigned_abs() < 1 << 48)
}
