//! Guesses at one loop's invariant, from its procedure's text and from the states that runs have reached.
//!
//! A guess that a state refutes never costs a query.

mod formulas;
pub(super) mod linear;
mod relations;
mod table;
mod variants;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use self::formulas::{Formulas, MAX_SIZE};
use self::table::{Quantity, Table};
use self::variants::Variants;
use super::loops::LoopInfo;
use crate::interpret::trials::Sample;
use crate::program::expr::Kind;
use crate::{BigInt, BigRational, Budget, Expr, Halt, Op, Program, Type, Value, Var};

const MAX_QUANTITIES: usize = 12;
/// A guess that has no value in so many states is not evaluated again, since it may be one that runs long.
const MAX_DOUBTS: usize = 4;
const MAX_CALLS: usize = 6;
/// How many guesses of one batch are tried on the states, and how many of each kind go on to the solver.
const MAX_TRIED: usize = 2_000;
const MAX_PLAIN: usize = 400;
const MAX_RICH: usize = 32;
const MAX_CASES: usize = 16;
const MAX_IN_A_CASE: usize = 40;

/// Whether a solver can be expected to show a state in which it fails.
pub(super) fn is_plain(expr: &Expr) -> bool {
    let is_constant = |part: &Expr| part.free_vars().next().is_none();
    expr.parts().all(|part| match (part.kind(), part.operands()) {
        (Kind::Quantifier { .. } | Kind::Bounded { .. } | Kind::Call(_), _) => false,
        (Kind::Apply(Op::Repeat | Op::Concat), _) => false,
        (Kind::Apply(Op::Mul), factors) => factors.iter().any(is_constant),
        (Kind::Apply(Op::Eq | Op::Ne), [left, _]) => !left.checked_ty().has_container(),
        (Kind::Apply(op), [_, divisor]) if op.divides() => is_constant(divisor),
        _ => true,
    })
}

pub(super) struct Guesser<'a> {
    program: &'a Program,
    info: &'a LoopInfo<'a>,
    budget: Budget,
    samples: Vec<Sample>,
    formulas: Formulas,
    constants: Vec<BigInt>,
    /// Its rows are the samples, and the states in which the solver has shown an equality to fail.
    table: Table,
    /// The text of every guess that was tried, of those that no state refuted, and of the table's equalities.
    tried: FxHashSet<String>,
    passed: FxHashSet<String>,
    equalities: FxHashSet<String>,
}

fn number(value: Result<Value, Halt>) -> Option<BigRational> {
    match value.ok()? {
        Value::Int(value) => Some(value.into()),
        Value::Real(value) => Some(value),
        _ => None,
    }
}

/// The numbers in a value: itself, its length or its fields.
fn numbers_in(value: Expr) -> Vec<Expr> {
    match value.checked_ty() {
        Type::Range(..) => vec![value.cast(Type::Int)],
        Type::Seq(_) => vec![value.length()],
        Type::Data(data) if let [only] = data.variants() => {
            only.fields.iter().flat_map(|(name, _)| numbers_in(value.field(name))).collect()
        }
        ty if ty.is_number() => vec![value],
        _ => Vec::new(),
    }
}

fn quantities(info: &LoopInfo<'_>) -> Vec<Quantity> {
    let read_by = |exprs: &mut dyn Iterator<Item = &Expr>| -> FxHashSet<Var> {
        exprs.flat_map(Expr::parts).filter_map(Expr::as_var).cloned().collect()
    };
    let read = read_by(&mut info.procedure.expressions());
    let read_here =
        read_by(&mut info.statements().flat_map(crate::Stmt::expressions).chain([&info.looping.guard]));
    let mut vars = Vec::from_iter(info.visible.iter().filter(|var| read.contains(var)));
    vars.sort_by_key(|var| (!info.modified.contains(var), !read_here.contains(var)));
    let mut found = Vec::new();
    for var in vars {
        let quantity = |changes| move |expr| Quantity { expr, changes };
        found.extend(numbers_in(var.expr()).into_iter().map(quantity(info.modified.contains(var))));
        if info.recalled.contains(var) {
            found.extend(numbers_in(var.old()).into_iter().map(quantity(false)));
        }
    }
    found.truncate(MAX_QUANTITIES);
    found.sort_by_key(|quantity| quantity.changes);
    found
}

/// A comparison's sides under each relation that may last longer than it does.
fn loosened(formula: &Expr) -> Vec<Expr> {
    let Some((left, right)) = formula.as_comparison().filter(|_| is_plain(formula)) else {
        return vec![formula.clone(), formula.negated()];
    };
    let mut found = vec![formula.clone()];
    found.extend([Op::Eq, Op::Le, Op::Ge, Op::Lt, Op::Gt, Op::Ne].map(|op| formula.with_op(op)));
    if *left.checked_ty() == Type::Int {
        found.extend([left.le(right + 1), left.ge(right - 1)]);
    }
    found
}

impl<'a> Guesser<'a> {
    pub(super) fn new(
        program: &'a Program,
        info: &'a LoopInfo<'a>,
        samples: Vec<Sample>,
        budget: &Budget,
    ) -> Self {
        let mut guesser = Self {
            program,
            info,
            budget: budget.clone(),
            samples,
            formulas: Formulas::of(program, info),
            constants: program.constants(info.owner),
            table: Table { quantities: Vec::new(), rows: Vec::new() },
            tried: FxHashSet::default(),
            passed: FxHashSet::default(),
            equalities: FxHashSet::default(),
        };
        guesser.table = guesser.tabulate(quantities(info), guesser.samples.iter());
        guesser
    }

    pub(super) fn quantities(&self) -> Vec<Expr> {
        self.table.quantities.iter().map(|quantity| quantity.expr.clone()).collect()
    }

    fn tabulate<'s>(&self, quantities: Vec<Quantity>, samples: impl Iterator<Item = &'s Sample>) -> Table {
        let row = |sample: &Sample| {
            sample
                .evaluate(self.program, quantities.iter().map(|each| &each.expr))
                .into_iter()
                .map(number)
                .collect()
        };
        Table { rows: samples.filter_map(row).collect(), quantities }
    }

    /// The guesses that the loop can state and may change, tidied, each with its text.
    fn usable(&self, guesses: impl IntoIterator<Item = Expr>) -> impl Iterator<Item = (String, Expr)> {
        let mut names = Vec::from_iter(self.info.scope.iter().map(|var| var.name().to_owned()));
        let matters = |guess: &Expr| self.info.is_changed(guess) || guess.as_literal().is_some();
        let usable = guesses
            .into_iter()
            .filter(move |guess| guess.size() <= MAX_SIZE && matters(guess) && self.info.can_state(guess));
        let tidied = usable
            .map(move |guess| linear::simplified(&guess.tidied(&mut names)))
            .filter(|guess| guess.ty().is_ok() && guess.size() <= MAX_SIZE);
        tidied.map(|guess| (guess.to_string(), guess))
    }

    /// Those of the guesses that hold in these states. One that cannot be evaluated is given the benefit of the doubt.
    fn holding<'s, T>(
        &self,
        guesses: Vec<(T, Expr)>,
        samples: impl Iterator<Item = &'s Sample>,
    ) -> Vec<(T, Expr)> {
        let mut guesses = Vec::from_iter(guesses.into_iter().map(|guess| (guess, MAX_DOUBTS)));
        for sample in samples.take_while(|_| self.budget.check().is_ok()) {
            let tested = guesses.iter().filter(|(_, patience)| *patience > 0);
            let mut values = sample.evaluate(self.program, tested.map(|((_, guess), _)| guess)).into_iter();
            guesses.retain_mut(|(_, patience)| match if *patience > 0 { values.next() } else { None } {
                Some(Ok(Value::Bool(false)) | Err(Halt::Failed(_))) => false,
                Some(Err(_)) => {
                    *patience -= 1;
                    true
                }
                _ => true,
            });
        }
        guesses.into_iter().map(|(guess, _)| guess).collect()
    }

    /// The guesses that are new, and that no sample refutes unless they were made to fit them.
    fn sift(&mut self, guesses: impl IntoIterator<Item = Expr>, fit_the_samples: bool) -> Vec<Expr> {
        let mut new = Vec::from_iter(self.usable(guesses.into_iter().take(MAX_TRIED)));
        new.retain(|(text, _)| self.tried.insert(text.clone()));
        let passing = if fit_the_samples { new } else { self.holding(new, self.samples.iter()) };
        self.passed.extend(passing.iter().map(|(text, _)| text.clone()));
        passing.into_iter().map(|(_, guess)| guess).collect()
    }

    fn stated(&self) -> Vec<Expr> {
        self.formulas.conditions.iter().chain(&self.formulas.claims).flat_map(loosened).collect()
    }

    /// The user's own candidates, the linear formulas of the text, linear equalities and bounds.
    pub(super) fn plain(&mut self) -> Vec<Expr> {
        let mut names = Vec::from_iter(self.info.scope.iter().map(|var| var.name().to_owned()));
        let own = self.info.looping.candidates.iter().map(|candidate| candidate.tidied(&mut names));
        let mut found = Vec::from_iter(own.filter(|candidate| self.tried.insert(candidate.to_string())));
        found.extend(self.new_equalities());
        found.extend(self.sift(self.stated().into_iter().filter(is_plain), false));
        found.extend(self.sift(self.table.bounds(&self.constants), true).into_iter().take(MAX_PLAIN));
        found
    }

    fn new_equalities(&mut self) -> Vec<Expr> {
        let equalities = self.table.equalities();
        self.equalities.extend(Vec::from_iter(self.usable(equalities.clone()).map(|(text, _)| text)));
        self.sift(equalities, true)
    }

    pub(super) fn is_equality(&self, candidate: &Expr) -> bool {
        self.equalities.contains(&candidate.to_string())
    }

    /// The equalities that also hold in a state which broke some. This ends at the strongest that are inductive, as in
    /// Karr's analysis, however poor the samples were.
    pub(super) fn widen_equalities(&mut self, state: Vec<BigRational>) -> Vec<Expr> {
        self.table.rows.push(state);
        self.new_equalities()
    }

    /// The text's formulas with counters for their bounds, and quantified ones over parts of their ranges.
    fn variants(&self) -> Vec<Expr> {
        let variants = Variants::new(self.info);
        let mut wholes = self.formulas.claims.clone();
        wholes.extend(
            self.formulas
                .claims
                .iter()
                .filter(|claim| matches!(claim.kind(), Kind::Bounded { .. }))
                .map(Expr::negated),
        );
        wholes.extend(variants.over_sequences(&self.formulas.conditions));
        wholes.extend(Vec::from_iter(wholes.iter().flat_map(|whole| variants.instances(whole))));
        let ranges = wholes.iter().flat_map(|whole| variants.with_ranges(whole));
        let counted = wholes.iter().flat_map(|whole| variants.with_counters(whole));
        wholes.iter().cloned().chain(ranges).chain(counted).collect()
    }

    /// The variants that are plain, sums of three, and remainders.
    pub(super) fn linear(&mut self) -> Vec<Expr> {
        let table = self.tabulate(self.table.quantities.clone(), self.samples.iter());
        let mut found = self.sift(self.variants().into_iter().filter(is_plain), false);
        found.extend(self.sift([table.triples(), table.congruences()].concat(), true));
        found.truncate(MAX_PLAIN);
        found
    }

    /// The variants with quantifiers, calls or products, and polynomial equalities.
    pub(super) fn rich(&mut self) -> Vec<Expr> {
        let mut guesses = [self.variants(), self.stated()].concat();
        guesses.retain(|guess| !is_plain(guess));
        let table = self.tabulate(self.table.quantities.clone(), self.samples.iter());
        let fitted = [self.with_calls(&guesses), table.polynomials()].concat();
        let mut found = self.sift(fitted.into_iter().take(MAX_RICH / 4), true);
        let stated = self.sift(guesses, false);
        found.extend(stated.into_iter().filter(|guess| !self.is_empty_quantifier(guess)).take(MAX_RICH));
        found
    }

    /// Equalities in which the calls that these guesses make are quantities, as in `r + f(i) == f(n)`.
    fn with_calls(&self, guesses: &[Expr]) -> Vec<Expr> {
        let is_call = |part: &&Expr| {
            matches!(part.kind(), Kind::Call(_)) && part.checked_ty().is_number() && self.info.can_state(part)
        };
        let mut texts = IndexSet::new();
        let calls = guesses
            .iter()
            .flat_map(Expr::parts)
            .filter(is_call)
            .filter(|call| texts.insert(call.to_string()));
        let has_values = |call: &&Expr| {
            let lacking = self
                .samples
                .iter()
                .filter(|sample| sample.evaluate(self.program, [*call].into_iter())[0].is_err());
            lacking.take(MAX_DOUBTS).count() < MAX_DOUBTS
        };
        let quantity = |call: &Expr| Quantity { expr: call.clone(), changes: self.info.is_changed(call) };
        let mut quantities =
            Vec::from_iter(calls.take(4 * MAX_CALLS).filter(has_values).take(MAX_CALLS).map(quantity));
        if quantities.is_empty() {
            return Vec::new();
        }
        quantities.extend(self.table.quantities.iter().cloned());
        let table = self.tabulate(quantities, self.samples.iter());
        if table.rows.len() > table.quantities.len() { table.equalities() } else { Vec::new() }
    }

    /// Whether it is universal, and its range is empty in every one of many states.
    fn is_empty_quantifier(&self, guess: &Expr) -> bool {
        let (Kind::Bounded { universal: true, .. }, [start, end, _]) = (guess.kind(), guess.operands())
        else {
            return false;
        };
        let is_never_seen = || {
            self.samples.len() > MAX_CASES
                && !self.holding(vec![((), end.le(start))], self.samples.iter()).is_empty()
        };
        start.is_alike(end) || is_never_seen()
    }

    /// Implications: what holds in the states where a condition of the text does, or once the body has run.
    pub(super) fn cases(&mut self) -> Vec<Expr> {
        let firsts = self
            .tabulate(self.table.quantities.clone(), self.samples.iter().filter(|sample| sample.is_first));
        let Formulas { claims, conditions } = &self.formulas;
        let atoms = conditions
            .iter()
            .chain(claims)
            .filter(|each| each.as_comparison().is_some() || each.as_var().is_some());
        let tests = firsts
            .equalities()
            .into_iter()
            .chain(atoms.cloned())
            .filter(|test| is_plain(test) && self.info.can_state(test));
        let mut texts = IndexSet::new();
        let tests =
            tests.flat_map(|test| [test.negated(), test]).filter(|test| texts.insert(test.to_string()));
        let stated = Vec::from_iter(self.stated().into_iter().filter(is_plain));
        let mut cases = Vec::new();
        for test in tests {
            let passes = |sample: &&Sample| {
                sample.evaluate(self.program, [&test].into_iter())[0] == Ok(Value::Bool(true))
            };
            let inside = Vec::from_iter(self.samples.iter().filter(passes));
            if inside.len() == self.samples.len() && !inside.is_empty() {
                continue;
            }
            let table = self.tabulate(self.table.quantities.clone(), inside.iter().copied());
            let stated = self.holding(self.usable(stated.iter().cloned()).collect(), inside.iter().copied());
            let facts = stated
                .into_iter()
                .chain(self.usable([table.equalities(), table.bounds(&self.constants)].concat()));
            let news = facts.filter(|(text, fact)| !self.passed.contains(text) && !fact.is_alike(&test));
            cases.extend(news.take(MAX_IN_A_CASE).map(|(_, fact)| test.implies(fact)));
            if cases.len() >= MAX_CASES * MAX_IN_A_CASE {
                break;
            }
        }
        self.sift(cases, true)
    }
}
