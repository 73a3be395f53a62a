//! The cone of a system as a solver's terms. A state is at position 0, and its successor at position 1.

use certes_smt_bridge::{Op, Profile, Solver, Substitution, Term, View};
use indexmap::IndexSet;
use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::drift::Drift;
use super::encode::{Encoded, Encoder, Vectors};
use super::link::{Solved, switch};
use super::projection::{Point, is_number};
use crate::system::cone::Cone;
use crate::system::replay::{Problem, Row};
use crate::system::terms::{FALSE, Id, Node, Primitive};
use crate::system::{Terms, Type};

/// More comparisons than this slow every query more than they help.
const MOST_PREDICATES: usize = 64;

pub(super) struct Machine {
    pub(super) cone: Cone,
    /// The state variables and then the inputs, each by its number in the system, with its type.
    pub(super) variables: Vec<(usize, Type)>,
    /// Those at position 0.
    terms: Vec<Term>,
    states: usize,
    /// What every state meets.
    pub(super) domain: Term,
    pub(super) start: Term,
    /// For each next value that is assigned, its assignment. It can always be met, whatever else is chosen.
    pub(super) definitions: FxHashMap<Term, Term>,
    /// The rest of the step.
    pub(super) constraints: Term,
    pub(super) step: Term,
    /// The system's own comparisons that are about one state.
    pub(super) predicates: Vec<Term>,
    /// A Boolean that holds in the first state and in no other.
    pub(super) first: Option<Term>,
    pub(super) vectors: Vectors,
    pub(super) is_linear: bool,
    has_words: bool,
    /// A value for each of the system's variables, for where it makes no difference.
    blank: Row,
}

/// The states and the steps that are to be ruled out. A state that has no successor takes no step.
#[derive(Clone, PartialEq)]
pub(super) struct Target {
    pub(super) state: Term,
    pub(super) step: Term,
    /// If it is one case of a wider target: that one, and a condition that picks the case and never changes in a run.
    pub(super) case_of: Option<Box<(Target, Term)>>,
}

impl Target {
    pub(super) fn new(state: Term, step: Term) -> Self {
        Self { state, step, case_of: None }
    }

    /// The same where a condition holds, which must never change in a run.
    pub(super) fn given(self, condition: Term) -> Encoded<Self> {
        Ok(Self {
            state: self.state.and(&condition)?,
            step: self.step.and(&condition)?,
            case_of: Some((self, condition).into()),
        })
    }

    /// The widest target that it is a case of, and what picks that case.
    pub(super) fn generalised(&self) -> (&Self, Term) {
        self.case_of.as_deref().map_or((self, Term::bool(true)), |(wider, case)| (wider, case.clone()))
    }
}

/// What a machine is made for.
#[derive(Clone, Copy, Default)]
pub(super) struct Outline<'a> {
    /// What will be asked about.
    pub(super) roots: &'a [Id],
    /// What every state or step is taken to meet.
    pub(super) assumed: &'a [Id],
    /// Whether each of those counts only under `switch("assumed", position)`.
    pub(super) has_switches: bool,
    /// Whether bounded integers are to be integers, and not bit-vectors. Beside words that would be slow, so
    /// they are only if the words can be too.
    pub(super) prefers_integers: bool,
}

/// The parts of a conjunction.
pub(super) fn conjuncts(term: &Term) -> Vec<Term> {
    let mut found = Vec::new();
    let mut pending = vec![term];
    while let Some(term) = pending.pop() {
        match term.view() {
            View::Apply(Op::And, parts) => pending.extend(parts.iter().rev()),
            _ if term.as_bool() == Some(true) => {}
            _ => found.push(term.clone()),
        }
    }
    found
}

impl Machine {
    pub(super) fn new(problem: &Problem, outline: Outline<'_>) -> Solved<Self> {
        let terms = &problem.system.terms;
        let asked = || outline.roots.iter().chain(outline.assumed).copied();
        let cone = Cone::core(problem, |_, _| Solved::Ok(true))?.with(problem, asked());
        let relations = &problem.relations;
        let parts = [&relations.start, &relations.step]
            .map(|relation| relation.parts(|variable| cone.contains(variable)));
        let roots = Vec::from_iter(
            asked().chain(parts.into_iter().flatten()).chain([relations.start.fails, relations.step.fails]),
        );
        let nodes = terms.cone(roots.iter().copied(), |_| false);
        let is_word = |variable: usize| terms.variables[variable].members.ty.is_word();
        let has_words = nodes.iter().any(|&id| terms.ty(id).is_word()) || cone.variables().any(is_word);
        let is_linear = nodes.iter().all(|&id| is_linear(terms, id));
        let only_counts = is_linear && nodes.iter().all(|&id| Encoder::needs_no_bits(terms, id));
        let vectors = if outline.prefers_integers && (only_counts || !has_words) {
            Vectors::None
        } else if Encoder::are_bounded(terms, cone.variables(), &nodes) {
            Vectors::All
        } else {
            Vectors::Words
        };
        let mut encoder = Encoder::with(terms, vectors);

        let mut variables =
            Vec::from_iter(cone.variables().map(|variable| (variable, terms.variables[variable].members.ty)));
        variables.sort_by_key(|&(variable, _)| terms.variables[variable].is_input);
        let states = variables.partition_point(|&(variable, _)| !terms.variables[variable].is_input);
        let domains = |encoder: &Encoder<'_>, variables: &[(usize, Type)], position| {
            variables
                .iter()
                .map(|&(variable, _)| encoder.domain(variable, position))
                .collect::<Encoded<Vec<_>>>()
        };
        let mut domain = domains(&encoder, &variables[..states], 0)?;
        let mut constraints = domains(&encoder, &variables[states..], 0)?;
        for (position, &id) in outline.assumed.iter().enumerate() {
            let applies = if outline.has_switches { switch("assumed", position) } else { Term::bool(true) };
            let is_of_states = !terms.uses(id).step();
            domain.extend(is_of_states.then(|| applies.implies(&encoder.at(id, 0)?)).transpose()?);
            constraints.push(applies.implies(&encoder.at(id, is_of_states.into())?)?);
        }

        let start = relations.start.parts(|variable| cone.contains(variable)).map(|part| encoder.at(part, 0));
        let start = Term::all(start.collect::<Encoded<Vec<_>>>()?)?;
        let mut definitions = FxHashMap::default();
        let mut step = Vec::new();
        for assignment in relations.step.assignments.iter().filter(|each| cone.contains(each.variable)) {
            let definition =
                encoder.at(assignment.holds, 0)?.and(&encoder.domain(assignment.variable, 1)?)?;
            definitions.insert(encoder.variable(assignment.variable, 1)?, definition.clone());
            step.push(definition);
        }
        for &(variable, _) in &variables[..states] {
            if !definitions.contains_key(&encoder.variable(variable, 1)?) {
                constraints.push(encoder.domain(variable, 1)?);
            }
        }
        for &constraint in &relations.step.constraints {
            constraints.push(encoder.at(constraint, 0)?);
        }
        let constraints = Term::all(constraints)?;

        let starts_with = FxHashSet::from_iter(conjuncts(&start));
        let is_first = |&&(variable, ty): &&(usize, Type)| {
            let [Ok(now), Ok(next)] = [0, 1].map(|position| encoder.variable(variable, position)) else {
                return false;
            };
            ty == Type::Bool
                && starts_with.contains(&now)
                && definitions.get(&next) == next.not().ok().as_ref()
        };
        let first = variables[..states]
            .iter()
            .find(is_first)
            .map(|&(variable, _)| encoder.variable(variable, 0))
            .transpose()?;
        let mut drift = Drift::new(first.as_ref());
        for assignment in relations
            .step
            .assignments
            .iter()
            .filter(|each| cone.contains(each.variable) && each.fails == FALSE)
        {
            let next = encoder.variable(assignment.variable, 1)?;
            if let [only] = &assignment.alternatives[..]
                && only.first == only.last
                && is_number(&next)
            {
                step.push(drift.bounds(&next, &encoder.at(only.first, 0)?)?);
            }
        }
        let asked_nodes = terms.cone(asked(), |_| false);
        let predicates = IndexSet::<Id>::from_iter(
            asked_nodes.iter().chain(&nodes).copied().filter(|&id| is_predicate(terms, id)),
        );
        let blank = terms
            .variables
            .iter()
            .map(|each| if each.members.bounds.is_finite() { each.members.nth(0) } else { 0 });
        Ok(Self {
            terms: variables
                .iter()
                .map(|&(variable, _)| encoder.variable(variable, 0))
                .collect::<Encoded<_>>()?,
            predicates: predicates
                .iter()
                .take(MOST_PREDICATES)
                .rev()
                .map(|&id| encoder.at(id, 0))
                .collect::<Encoded<_>>()?,
            domain: Term::all(domain)?,
            step: Term::all(step.into_iter().chain([constraints.clone()]))?,
            is_linear,
            has_words,
            blank: blank.map(|value| BigInt::from(value).into()).collect(),
            cone,
            variables,
            states,
            start,
            definitions,
            constraints,
            first,
            vectors,
        })
    }

    /// The solver, told what to expect.
    pub(super) fn tuned(&self, solver: &Solver) -> Solved<Solver> {
        let solver = solver.clone();
        Ok(match solver.profile() {
            // Told the logic, solvers hand bit-vectors straight to their SAT cores.
            _ if self.uses_bits() => solver.with_logic("QF_BV")?,
            _ if !self.is_arithmetic() => solver,
            // Its older simplex is the quicker on many small queries.
            Profile::Z3 => solver.with_option("smt.arith.solver", "2")?,
            // It would simplify all assertions again before each query.
            Profile::Cvc5 => solver.with_option("simplification", "none")?.with_logic("QF_LIRA")?,
            _ => solver,
        })
    }

    /// Whether every number is a bit-vector.
    pub(super) fn uses_bits(&self) -> bool {
        self.vectors == Vectors::All
    }

    /// Whether it has only Booleans and linear arithmetic.
    pub(super) fn is_arithmetic(&self) -> bool {
        self.is_linear && !self.uses_bits() && !self.has_words
    }

    /// An expression that lies under its roots.
    pub(super) fn encode(&self, terms: &Terms, id: Id) -> Encoded {
        Encoder::with(terms, self.vectors).at(id, 0)
    }

    pub(super) fn states(&self) -> &[Term] {
        &self.terms[..self.states]
    }

    /// The state variables and then the inputs, at a position.
    pub(super) fn at(&self, position: usize) -> Vec<Term> {
        let moved =
            |(&(variable, _), term): (&(usize, Type), &Term)| Encoder::named(variable, position, term.sort());
        self.variables.iter().zip(&self.terms).map(moved).collect()
    }

    pub(super) fn states_at(&self, position: usize) -> Vec<Term> {
        let mut variables = self.at(position);
        variables.truncate(self.states);
        variables
    }

    /// What moves a state or a step from position 0 to another.
    pub(super) fn shift(&self, position: usize) -> Encoded<Substitution> {
        let now = self.terms.iter().cloned().zip(self.at(position));
        Substitution::new(now.chain(self.states_at(1).into_iter().zip(self.states_at(position + 1))))
    }

    /// The values of rows from position 0 on.
    pub(super) fn point(&self, rows: &[Row]) -> Encoded<Point> {
        let mut values = Vec::new();
        for (position, row) in rows.iter().enumerate() {
            for (&(variable, ty), term) in self.variables.iter().zip(self.at(position)) {
                values.push((term.clone(), Encoder::literal(&row[variable], ty, term.sort())?));
            }
        }
        Point::new(values)
    }

    /// That the state at position 0 is that of a row.
    pub(super) fn is_state(&self, row: &Row) -> Encoded {
        let values = self.variables.iter().zip(self.states());
        let equal = values
            .map(|(&(variable, ty), term)| term.equals(&Encoder::literal(&row[variable], ty, term.sort())?));
        Term::all(equal.collect::<Encoded<Vec<_>>>()?)
    }

    /// The row with these values of the first variables. `None` for a value such as an irrational.
    pub(super) fn row(&self, values: &[certes_smt_bridge::Value]) -> Option<Row> {
        let mut row = self.blank.clone();
        for (&(variable, ty), value) in self.variables.iter().zip(values) {
            row[variable] = Encoder::number(ty, value)?;
        }
        Some(row)
    }

    /// What holds of every reachable state for plain reasons.
    pub(super) fn evident(&self) -> Encoded {
        self.first.as_ref().map_or(Ok(Term::bool(true)), |first| first.implies(&self.start))
    }
}

fn is_predicate(terms: &Terms, id: Id) -> bool {
    let Node::Binary(Primitive::Eq | Primitive::Lt, side, _) = terms.node(id) else { return false };
    !matches!(terms.ty(side), Type::Bool | Type::Symbol) && !terms.uses(id).step() && !terms.uses(id).guard
}

fn is_linear(terms: &Terms, id: Id) -> bool {
    let is_constant = |operand| terms.as_number(operand).is_some();
    match terms.node(id) {
        Node::Binary(Primitive::Mul, left, right) => is_constant(left) || is_constant(right),
        Node::Binary(Primitive::Div | Primitive::Rem, _, divisor) => is_constant(divisor),
        _ => true,
    }
}
