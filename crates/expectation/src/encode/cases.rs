//! Case splitting by linear decision diagrams (Chaki, Gurfinkel and Strichman, FMCAD 2009).
//!
//! A deep unrolling tests a few quantities, such as `toSend - sent`, against many constants, and between the
//! tests it only does arithmetic on fractions. A solver repeats that arithmetic in its simplex for every case.
//! A diagram does it once for each part and each case that the part can tell apart, and leaves the solver only
//! the tests. With many quantities a diagram explodes, and then the formula stays as it is.

use certes_smt_bridge::{Op, Sort, Term, Value, View};
use indexmap::IndexSet;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::error::Result;
use crate::rational::{Fraction, plus, times};
use crate::{BigInt, BigRational, Budget, deeper};

const MAX_QUANTITIES: usize = 12;
const STEPS_PER_PART: usize = 400;
const MAX_STEPS: usize = 8_000_000;

type Id = u32;
const FALSE: Id = 0;
const TRUE: Id = 1;

/// Weights of atoms, in the order of the atoms.
type Weights = Vec<(usize, Fraction)>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Truth(bool),
    /// A constant, and weighted atoms.
    Sum(Fraction, Weights),
    Branch {
        test: usize,
        then: Id,
        otherwise: Id,
    },
}

/// That a quantity is below a bound, or at most that. A quantity of sort Bool is tested for being true.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Test {
    quantity: usize,
    bound: Fraction,
    is_inclusive: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Ite,
    Add,
    /// By the second operand, which is a constant.
    Scale,
    /// That the first operand is at most the second, or with `TRUE` as the third, below it.
    Compare,
}

#[derive(Default)]
struct Diagrams {
    nodes: IndexSet<Node, FxBuildHasher>,
    tests: IndexSet<Test, FxBuildHasher>,
    quantities: IndexSet<Weights, FxBuildHasher>,
    atoms: IndexSet<Term, FxBuildHasher>,
    results: FxHashMap<(Operation, [Id; 3]), Id>,
    of_terms: FxHashMap<Term, Id>,
    allowance: usize,
    budget: Budget,
}

/// An equivalent formula in which the arithmetic is done, unless that takes too long.
pub(super) fn split(formula: &Term, budget: &Budget) -> Result<Option<Term>> {
    let parts = formula.node_count();
    let allowance = (parts * STEPS_PER_PART).min(MAX_STEPS);
    let mut diagrams = Diagrams { allowance, budget: budget.clone(), ..Diagrams::default() };
    diagrams.nodes.extend([false, true].map(Node::Truth));
    let root = diagrams.diagram(formula);
    budget.check()?;
    root.map(|root| diagrams.formula(root, &mut FxHashMap::default())).transpose()
}

fn number(term: &Term) -> Option<BigRational> {
    match term.as_literal()? {
        Value::Int(number) => Some(number.clone().into()),
        value => value.as_real().cloned(),
    }
}

fn scaled(weights: &Weights, factor: &BigRational) -> Weights {
    weights.iter().map(|(atom, weight)| (*atom, Fraction(times(&weight.0, factor)))).collect()
}

fn added(a: &Weights, b: Weights) -> Weights {
    let mut all = b;
    for (atom, weight) in a {
        match all.binary_search_by_key(atom, |entry| entry.0) {
            Ok(at) => all[at].1.0 = plus(&all[at].1.0, &weight.0),
            Err(at) => all.insert(at, (*atom, weight.clone())),
        }
    }
    all.retain(|(_, weight)| !weight.0.is_zero());
    all
}

impl Diagrams {
    fn node(&mut self, node: Node) -> Id {
        self.nodes.insert_full(node).0 as Id
    }

    fn constant(&mut self, value: BigRational) -> Id {
        self.node(Node::Sum(Fraction(value), Weights::new()))
    }

    fn diagram(&mut self, term: &Term) -> Option<Id> {
        if let Some(&known) = self.of_terms.get(term) {
            return Some(known);
        }
        let diagram = deeper(|| self.build(term))?;
        self.of_terms.insert(term.clone(), diagram);
        Some(diagram)
    }

    fn build(&mut self, term: &Term) -> Option<Id> {
        use Operation::{Add, Compare, Ite, Scale};
        if let Some(truth) = term.as_bool() {
            return Some(if truth { TRUE } else { FALSE });
        }
        if let Some(number) = number(term) {
            return Some(self.constant(number));
        }
        let View::Apply(op, operands) = term.view() else { return self.atom(term) };
        let is_scalar = |operand: &Term| matches!(operand.sort(), Sort::Bool | Sort::Int | Sort::Real);
        let is_understood = match op {
            Op::Not | Op::And | Op::Or | Op::Implies | Op::Ite | Op::Eq | Op::Le | Op::Lt => true,
            Op::Add | Op::Sub | Op::ToReal => true,
            Op::Mul => matches!(operands, [_, factor] if number(factor).is_some()),
            _ => false,
        };
        if !is_understood || !operands.iter().all(is_scalar) {
            return self.atom(term);
        }
        let parts: Vec<_> = operands.iter().map(|operand| self.diagram(operand)).collect::<Option<_>>()?;
        let mut fold = |step: fn(Id, Id) -> (Operation, [Id; 3])| {
            parts[1..].iter().try_fold(parts[0], |result, &part| {
                let (operation, operands) = step(result, part);
                self.apply(operation, operands)
            })
        };
        match (op, &parts[..]) {
            (Op::And, _) => fold(|a, b| (Ite, [a, b, FALSE])),
            (Op::Or, _) => fold(|a, b| (Ite, [a, TRUE, b])),
            (Op::Add, _) => fold(|a, b| (Add, [a, b, FALSE])),
            (Op::Mul, _) => fold(|a, b| (Scale, [a, b, FALSE])),
            (Op::Implies, _) => fold(|a, b| (Ite, [a, b, TRUE])),
            (Op::Le, _) => fold(|a, b| (Compare, [a, b, FALSE])),
            (Op::Lt, _) => fold(|a, b| (Compare, [a, b, TRUE])),
            (Op::ToReal, &[a]) => Some(a),
            (Op::Not, &[a]) => self.apply(Ite, [a, FALSE, TRUE]),
            (Op::Ite, &[condition, a, b]) => self.apply(Ite, [condition, a, b]),
            (Op::Sub, &[a, b]) => {
                let minus_one = self.constant(-BigRational::one());
                let opposite = self.apply(Scale, [b, minus_one, FALSE])?;
                self.apply(Add, [a, opposite, FALSE])
            }
            (Op::Eq, &[a, b]) if *operands[0].sort() == Sort::Bool => {
                let not_b = self.apply(Ite, [b, FALSE, TRUE])?;
                self.apply(Ite, [a, b, not_b])
            }
            (Op::Eq, &[a, b]) => {
                let (below, above) =
                    (self.apply(Compare, [a, b, FALSE])?, self.apply(Compare, [b, a, FALSE])?);
                self.apply(Ite, [below, above, FALSE])
            }
            _ => None,
        }
    }

    /// A term whose inside is not looked at.
    fn atom(&mut self, term: &Term) -> Option<Id> {
        let weights = vec![(self.atoms.insert_full(term.clone()).0, Fraction(BigRational::one()))];
        if *term.sort() == Sort::Bool {
            return self.test(weights, BigRational::zero(), true, [TRUE, FALSE]);
        }
        Some(self.node(Node::Sum(Fraction::default(), weights)))
    }

    fn test(
        &mut self,
        weights: Weights,
        bound: BigRational,
        is_inclusive: bool,
        [then, otherwise]: [Id; 2],
    ) -> Option<Id> {
        let quantity = self.quantities.insert_full(weights).0;
        let test = self.tests.insert_full(Test { quantity, bound: Fraction(bound), is_inclusive }).0;
        (quantity < MAX_QUANTITIES).then(|| self.node(Node::Branch { test, then, otherwise }))
    }

    fn is_integral(&self, weights: &Weights) -> bool {
        weights.iter().all(|(atom, _)| *self.atoms[*atom].sort() == Sort::Int)
    }

    /// That `constant + weights` is at most 0, or below it. Multiples of a quantity are tested as that quantity.
    fn compare(&mut self, constant: &BigRational, weights: &Weights, is_strict: bool) -> Option<Id> {
        let Some((_, Fraction(first))) = weights.first() else {
            return Some(if constant.is_negative() || (constant.is_zero() && !is_strict) {
                TRUE
            } else {
                FALSE
            });
        };
        let is_integral = self.is_integral(weights);
        let mut factor = first.recip();
        if is_integral {
            let denominators =
                scaled(weights, &factor).into_iter().map(|(_, weight)| weight.0.denom().clone());
            factor *= denominators.fold(BigInt::one(), |all, own| all.lcm(&own));
        }
        // A negative factor turns `q ≤ b` into the negation of `q < b`.
        let is_flipped = factor.is_negative();
        let (mut bound, mut is_inclusive) = (-times(constant, &factor), is_strict == is_flipped);
        if is_integral {
            bound = if is_inclusive { bound.floor() } else { bound.ceil() - BigRational::one() };
            is_inclusive = true;
        }
        self.test(
            scaled(weights, &factor),
            bound,
            is_inclusive,
            if is_flipped { [FALSE, TRUE] } else { [TRUE, FALSE] },
        )
    }

    fn branch(&self, id: Id) -> Option<(usize, Id, Id)> {
        if let Node::Branch { test, then, otherwise } = self.nodes[id as usize] {
            Some((test, then, otherwise))
        } else {
            None
        }
    }

    /// The value where a test holds and where it fails. No test of the diagram comes before that one.
    fn cases(&self, id: Id, first: usize) -> [Id; 2] {
        match self.branch(id) {
            Some((test, then, otherwise)) if test == first => [then, otherwise],
            // Below a lower bound, the quantity is below this one too.
            Some((test, then, _)) if self.tests[test].quantity == self.tests[first].quantity => [then, id],
            _ => [id, id],
        }
    }

    fn apply(&mut self, operation: Operation, operands: [Id; 3]) -> Option<Id> {
        match (operation, operands) {
            (Operation::Ite, [TRUE, only, _] | [FALSE, _, only] | [only, TRUE, FALSE]) => return Some(only),
            (Operation::Ite, [_, a, b]) if a == b => return Some(a),
            _ => {}
        }
        if let Some(&known) = self.results.get(&(operation, operands)) {
            return Some(known);
        }
        self.allowance = self.allowance.checked_sub(1)?;
        if self.allowance.is_multiple_of(4096) {
            self.budget.check().ok()?;
        }
        let order = |&test: &usize| {
            (self.tests[test].quantity, &self.tests[test].bound.0, self.tests[test].is_inclusive)
        };
        let result = match operands.iter().filter_map(|&id| Some(self.branch(id)?.0)).min_by_key(order) {
            None => self.on_leaves(operation, operands)?,
            Some(test) => {
                let cases = operands.map(|id| self.cases(id, test));
                let [then, otherwise] =
                    deeper(|| [0, 1].map(|side| self.apply(operation, cases.map(|both| both[side]))));
                let (then, otherwise) = (then?, otherwise?);
                if operation == Operation::Compare {
                    // Comparing leaves makes tests that may belong above this one.
                    let holds = self.node(Node::Branch { test, then: TRUE, otherwise: FALSE });
                    self.apply(Operation::Ite, [holds, then, otherwise])?
                } else if self.cases(otherwise, test)[0] == then {
                    otherwise
                } else {
                    self.node(Node::Branch { test, then, otherwise })
                }
            }
        };
        self.results.insert((operation, operands), result);
        Some(result)
    }

    fn on_leaves(&mut self, operation: Operation, [a, b, flag]: [Id; 3]) -> Option<Id> {
        let (Node::Sum(Fraction(c), v), Node::Sum(Fraction(d), w)) =
            (&self.nodes[a as usize], &self.nodes[b as usize])
        else {
            return None;
        };
        let sum = match operation {
            Operation::Add => Node::Sum(Fraction(plus(c, d)), added(v, w.clone())),
            Operation::Scale => Node::Sum(Fraction(times(c, d)), scaled(v, d)),
            Operation::Compare if v == w => {
                return Some(if c < d || (c == d && flag == FALSE) { TRUE } else { FALSE });
            }
            Operation::Compare => {
                return self.compare(&(c - d), &added(v, scaled(w, &-BigRational::one())), flag == TRUE);
            }
            Operation::Ite => return None,
        };
        Some(self.node(sum))
    }

    fn formula(&self, id: Id, known: &mut FxHashMap<Id, Term>) -> Result<Term> {
        let Some((test, then, otherwise)) = self.branch(id) else { return Ok(Term::bool(id == TRUE)) };
        if let Some(known) = known.get(&id) {
            return Ok(known.clone());
        }
        let [then, otherwise] = deeper(|| [then, otherwise].map(|side| self.formula(side, known)));
        let formula = self.condition(&self.tests[test])?.ite(&then?, &otherwise?)?;
        known.insert(id, formula.clone());
        Ok(formula)
    }

    fn condition(&self, test: &Test) -> Result<Term> {
        let weights = &self.quantities[test.quantity];
        if let Some(truth) = Some(&self.atoms[weights[0].0]).filter(|atom| *atom.sort() == Sort::Bool) {
            return Ok(truth.clone());
        }
        let is_integral = self.is_integral(weights);
        let literal = |Fraction(number): &Fraction| {
            if is_integral { Term::int(number.to_integer()) } else { Term::real(number.clone()) }
        };
        let summand = |(atom, weight): &(usize, Fraction)| match &self.atoms[*atom] {
            atom if is_integral || *atom.sort() == Sort::Real => atom.times(&literal(weight)),
            atom => Term::apply(Op::ToReal, [atom.clone()])?.times(&literal(weight)),
        };
        let quantity = Term::apply(Op::Add, weights.iter().map(summand).collect::<Result<Vec<_>, _>>()?)?;
        Ok(Term::apply(if test.is_inclusive { Op::Le } else { Op::Lt }, [quantity, literal(&test.bound)])?)
    }
}
