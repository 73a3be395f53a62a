//! Random systems, each as a [`System`] and as a [`Model`] that tries every valuation with `i64`s.

use certes_model_check::system::{Choice, Domain, Expr, Moment, Op, System, Terms, Type, Value};
use certes_model_check::{DeadEnds, Fairness, Model, Sink, Span, Step};
use certes_testkit::{ATOMS, Rng};

const WORD: u32 = 3;
const SYMBOLS: [&str; 3] = ["red", "amber", "green"];

#[derive(Clone, Debug)]
enum Term {
    Constant(Type, i64),
    Now(usize),
    Next(usize),
    Not(Type, Box<Term>),
    Binary(Op, Type, Box<[Term; 2]>),
    Choose(Box<[Term; 3]>),
    Cast(Type, Box<Term>),
}

#[derive(Clone, Debug)]
struct Variable {
    ty: Type,
    values: Vec<i64>,
    is_input: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Plain {
    variables: Vec<Variable>,
    assignments: Vec<(Moment, usize, Vec<Term>)>,
    constraints: Vec<(Moment, Term)>,
    /// The first [`ATOMS`] are for formulas, and the others for fairness.
    atoms: Vec<Term>,
    fairness: Vec<Fairness<usize>>,
}

#[derive(Debug, thiserror::Error)]
#[error("an evaluation failed")]
pub(crate) struct Failed;

fn wrap(ty: Type, value: i64) -> i64 {
    match ty {
        Type::Word { signed, .. } => {
            let lowest = if signed { -(1 << (WORD - 1)) } else { 0 };
            (value - lowest).rem_euclid(1 << WORD) + lowest
        }
        _ => value,
    }
}

fn value(ty: Type, number: i64) -> Value {
    match ty {
        Type::Bool => (number == 1).into(),
        Type::Symbol => SYMBOLS[number as usize].into(),
        Type::Word { width, signed } => Value::Word { value: number.into(), width, signed },
        _ => number.into(),
    }
}

impl Term {
    fn value(&self, now: &[i64], next: &[i64]) -> Result<i64, Failed> {
        use Op::*;
        Ok(match self {
            Self::Constant(_, value) => *value,
            Self::Now(variable) => now[*variable],
            Self::Next(variable) => next[*variable],
            Self::Not(Type::Bool, a) => 1 - a.value(now, next)?,
            Self::Not(ty, a) => wrap(*ty, !a.value(now, next)?),
            Self::Cast(ty, a) => wrap(*ty, a.value(now, next)?),
            Self::Choose(parts) => parts[2 - parts[0].value(now, next)? as usize].value(now, next)?,
            Self::Binary(operator, ty, sides) => {
                let (a, b) = match (operator, ty, sides[0].value(now, next), sides[1].value(now, next)) {
                    (And, Type::Bool, Ok(0), _) | (And, Type::Bool, _, Ok(0)) => return Ok(0),
                    (Or, Type::Bool, Ok(1), _) | (Or, Type::Bool, _, Ok(1)) => return Ok(1),
                    (_, _, a, b) => (a?, b?),
                };
                let exact = match operator {
                    And => a & b,
                    Or => a | b,
                    Xor => a ^ b,
                    Eq => (a == b).into(),
                    Lt => (a < b).into(),
                    Ge => (a >= b).into(),
                    Add => a + b,
                    Sub => a - b,
                    Mul => a * b,
                    Div => a.checked_div(b).ok_or(Failed)?,
                    Rem => a.checked_rem(b).ok_or(Failed)?,
                    _ if !(0..=WORD.into()).contains(&b) => return Err(Failed),
                    Shl => a << b,
                    _ => a >> b,
                };
                wrap(*ty, exact)
            }
        })
    }

    fn is_about_steps(&self, variables: &[Variable]) -> bool {
        match self {
            Self::Constant(..) => false,
            Self::Now(variable) => variables[*variable].is_input,
            Self::Next(_) => true,
            Self::Not(_, a) | Self::Cast(_, a) => a.is_about_steps(variables),
            Self::Binary(_, _, parts) => parts.iter().any(|part| part.is_about_steps(variables)),
            Self::Choose(parts) => parts.iter().any(|part| part.is_about_steps(variables)),
        }
    }

    fn build(&self, terms: &mut Terms, variables: &[Expr]) -> Expr {
        let mut of = |part: &Self| part.build(terms, variables);
        match self {
            Self::Constant(ty, number) => terms.constant(value(*ty, *number)),
            Self::Now(variable) => Ok(variables[*variable]),
            Self::Next(variable) => terms.next(variables[*variable]),
            Self::Not(_, a) => Ok(of(a)).and_then(|a| terms.not(a)),
            Self::Cast(ty, a) => Ok(of(a)).and_then(|a| terms.cast(a, *ty)),
            Self::Binary(operator, _, parts) => {
                Ok(parts.each_ref().map(of)).and_then(|[a, b]| terms.binary(*operator, a, b, Span::default()))
            }
            Self::Choose(parts) => {
                Ok(parts.each_ref().map(of)).and_then(|[a, b, c]| terms.if_then_else(a, b, c))
            }
        }
        .unwrap()
    }
}

/// What a random term may mention: states, inputs, and the next values of variables below a number.
#[derive(Clone, Copy)]
struct Scope {
    states: usize,
    inputs: bool,
    nexts: usize,
    may_fail: bool,
}

impl Plain {
    pub(crate) fn random(rng: &mut Rng, step_atoms: bool) -> Self {
        let mut plain = Self::default();
        for index in 0..rng.usize(1..=4) {
            let ty = if index < 2 { any_type(rng) } else { Type::Bool };
            let values = match ty {
                Type::Bool => vec![0, 1],
                Type::Symbol => [vec![0, 1, 2], vec![0, 2]].into_iter().nth(rng.usize(0..2)).unwrap(),
                Type::Word { .. } => (0..1 << WORD).map(|value| wrap(ty, value)).collect(),
                _ if rng.u8(0..4) == 0 => vec![-2, 0, 1, 5],
                _ => (rng.i64(-3..=0)..=rng.i64(0..=5)).collect(),
            };
            plain.variables.push(Variable { ty, values, is_input: index > 0 && rng.u8(0..4) == 0 });
        }
        let (count, may_fail) = (plain.variables.len(), rng.u8(0..6) == 0);
        let state = Scope { states: count, inputs: false, nexts: 0, may_fail };
        let step = Scope { inputs: true, nexts: count, ..state };
        for index in (0..count).filter(|&index| !plain.variables[index].is_input).collect::<Vec<_>>() {
            let earlier = Scope { states: index, ..state };
            let moments: &[_] = match rng.u8(0..12) {
                0 => &[(Moment::Always, earlier)],
                1 => &[(Moment::Initially, earlier)],
                2 | 3 => &[(Moment::Next, Scope { nexts: index, ..step })],
                _ => &[(Moment::Initially, earlier), (Moment::Next, Scope { nexts: index, ..step })],
            };
            for &(moment, scope) in moments {
                let values =
                    (0..1 + rng.usize(0..4) / 3).map(|_| plain.assigned(rng, index, scope)).collect();
                plain.assignments.push((moment, index, values));
            }
        }
        for (moment, scope) in [(Moment::Initially, state), (Moment::Always, state), (Moment::Next, step)] {
            if rng.u8(0..6) == 0 {
                let constraint = plain.term(rng, Type::Bool, 2, Scope { may_fail: false, ..scope });
                plain.constraints.push((moment, constraint));
            }
        }
        for index in 0..ATOMS + 4 {
            let scope = if (step_atoms || index >= ATOMS) && rng.u8(0..4) == 0 { step } else { state };
            let atom = plain.term(rng, Type::Bool, 1, Scope { may_fail: false, ..scope });
            plain.atoms.push(atom);
        }
        let fairness = [
            Fairness::Justice(ATOMS),
            Fairness::Justice(ATOMS + 1),
            Fairness::Compassion(ATOMS + 2, ATOMS + 3),
            Fairness::Compassion(ATOMS + 3, ATOMS),
        ];
        plain.fairness = fairness.into_iter().filter(|_| rng.u8(0..5) == 0).collect();
        plain
    }

    /// A value that stays in the variable's domain, unless the scope may fail.
    fn assigned(&self, rng: &mut Rng, index: usize, scope: Scope) -> Term {
        let Variable { ty, values, .. } = &self.variables[index];
        let constant = |value: i64| Term::Constant(*ty, value);
        let mut term = self.term(rng, *ty, 2, scope);
        if *ty == Type::Int && scope.states > index && rng.bool() {
            let risen = Term::Binary(Op::Add, *ty, [Term::Now(index), constant(1)].into());
            term = Term::Choose([self.term(rng, Type::Bool, 1, scope), risen, term].into());
        }
        if scope.may_fail || !matches!(ty, Type::Int | Type::Symbol) {
            return term;
        }
        let matches = values
            .iter()
            .map(|&value| Term::Binary(Op::Eq, Type::Bool, [term.clone(), constant(value)].into()));
        let is_member = matches.reduce(|a, b| Term::Binary(Op::Or, Type::Bool, [a, b].into())).unwrap();
        Term::Choose([is_member, term, constant(values[0])].into())
    }

    fn term(&self, rng: &mut Rng, ty: Type, depth: usize, scope: Scope) -> Term {
        use Op::*;
        if depth == 0 || rng.u8(0..5) == 0 {
            let fitting = self.variables.iter().enumerate().filter(|(_, each)| each.ty == ty);
            let leaves = fitting.flat_map(|(index, each)| {
                let now = if each.is_input { scope.inputs } else { index < scope.states };
                [
                    now.then_some(Term::Now(index)),
                    (!each.is_input && index < scope.nexts && rng.bool()).then_some(Term::Next(index)),
                ]
            });
            let leaves = Vec::from_iter(leaves.flatten());
            let number = match ty {
                Type::Bool => rng.i64(0..2),
                Type::Symbol => rng.i64(0..3),
                _ => wrap(ty, rng.i64(-3..5)),
            };
            return rng.choice(leaves).filter(|_| rng.u8(0..4) > 0).unwrap_or(Term::Constant(ty, number));
        }
        let part = |rng: &mut Rng, ty| self.term(rng, ty, depth - 1, scope);
        let binary = |rng: &mut Rng, operators: &[Op], of| {
            Term::Binary(*rng.choice(operators).unwrap(), ty, [part(rng, of), part(rng, of)].into())
        };
        let is_word = matches!(ty, Type::Word { .. });
        match (ty, rng.u8(0..8)) {
            (Type::Symbol, _) | (_, 0) => {
                Term::Choose([part(rng, Type::Bool), part(rng, ty), part(rng, ty)].into())
            }
            (_, 1) if ty != Type::Int => Term::Not(ty, part(rng, ty).into()),
            (_, 2) if ty != Type::Int => binary(rng, &[And, Or, Xor], ty),
            (Type::Bool, _) => match rng.choice(&self.variables).unwrap().ty {
                of @ (Type::Bool | Type::Symbol) => binary(rng, &[Eq], of),
                of => binary(rng, &[Eq, Lt, Ge], of),
            },
            (_, 3) => match any_type(rng) {
                Type::Symbol => part(rng, ty),
                of => Term::Cast(ty, part(rng, of).into()),
            },
            (_, 4) if is_word => {
                let by = if scope.may_fail {
                    part(rng, Type::Int)
                } else {
                    Term::Constant(Type::Int, rng.i64(0..=3))
                };
                Term::Binary([Shl, Shr][rng.usize(0..2)], ty, [part(rng, ty), by].into())
            }
            (_, 5) if scope.may_fail => binary(rng, &[Div, Rem], ty),
            (_, 5) => {
                let (divisor, zero) = (part(rng, ty), Term::Constant(ty, 0));
                let is_zero = Term::Binary(Eq, Type::Bool, [divisor.clone(), zero.clone()].into());
                let result = Term::Binary([Div, Rem][rng.usize(0..2)], ty, [part(rng, ty), divisor].into());
                Term::Choose([is_zero, zero, result].into())
            }
            _ => binary(rng, &[Add, Sub, Mul], ty),
        }
    }

    /// The system, and the expression of each atom.
    pub(crate) fn system(&self) -> (System, Vec<Expr>) {
        let (mut system, mut variables) = (System::new(), Vec::new());
        for (index, Variable { ty, values, is_input }) in self.variables.iter().enumerate() {
            let domain = match ty {
                Type::Int | Type::Symbol => {
                    Domain::Enumeration(values.iter().map(|&number| value(*ty, number)).collect())
                }
                _ => Domain::All(*ty),
            };
            let name = format!("v{index}");
            variables.push(
                if *is_input { system.input(name, domain) } else { system.state(name, domain) }.unwrap(),
            );
        }
        for (moment, variable, values) in &self.assignments {
            let values = Vec::from_iter(
                values.iter().map(|value| Choice::from(value.build(system.terms(), &variables))),
            );
            let set = system.terms().union(values).unwrap();
            system.assign(*moment, variables[*variable], set, Span::default()).unwrap();
        }
        for (moment, constraint) in &self.constraints {
            let constraint = constraint.build(system.terms(), &variables);
            system.constrain(*moment, constraint).unwrap();
        }
        let atoms = Vec::from_iter(self.atoms.iter().map(|atom| atom.build(system.terms(), &variables)));
        for fairness in &self.fairness {
            let fairness = match *fairness {
                Fairness::Justice(response) => Fairness::Justice(atoms[response]),
                Fairness::Compassion(trigger, response) => {
                    Fairness::Compassion(atoms[trigger], atoms[response])
                }
            };
            system.assume_fair(fairness).unwrap();
        }
        (system, atoms)
    }

    /// Every valuation of the inputs or of the states, with 0 for the others.
    fn valuations(&self, of_inputs: bool) -> Vec<Vec<i64>> {
        self.variables.iter().fold(vec![vec![]], |rows, variable| {
            let values = if variable.is_input == of_inputs { &variable.values[..] } else { &[0] };
            rows.iter()
                .flat_map(|row| values.iter().map(move |&value| [&row[..], &[value]].concat()))
                .collect()
        })
    }

    /// Whether a start or a step is allowed. A part that fails allows everything, and is then a fault.
    fn allows(&self, now: Option<&[i64]>, next: &[i64]) -> Result<bool, Failed> {
        let skipped = if now.is_some() { Moment::Initially } else { Moment::Next };
        let value =
            |moment, term: &Term| term.value(now.filter(|_| moment == Moment::Next).unwrap_or(next), next);
        let assignments = self.assignments.iter().filter(|(moment, ..)| *moment != skipped).map(
            |(moment, variable, terms)| {
                let inside = |term| {
                    value(*moment, term).ok().filter(|value| self.variables[*variable].values.contains(value))
                };
                Some(terms.iter().map(inside).collect::<Option<Vec<_>>>()?.contains(&next[*variable]))
            },
        );
        let constraints = self.constraints.iter().filter(|(moment, _)| *moment != skipped);
        let parts = Vec::from_iter(
            assignments.chain(constraints.map(|(moment, term)| Some(value(*moment, term).ok()? == 1))),
        );
        if parts.contains(&Some(false)) {
            Ok(false)
        } else {
            parts.iter().all(Option::is_some).then_some(true).ok_or(Failed)
        }
    }
}

fn any_type(rng: &mut Rng) -> Type {
    let word = Type::Word { width: WORD, signed: rng.bool() };
    [Type::Bool, Type::Symbol, Type::Int, Type::Int, word][rng.usize(0..5)]
}

fn joined(state: &[i64], inputs: &[i64]) -> Vec<i64> {
    state.iter().zip(inputs).map(|(a, b)| a + b).collect()
}

impl Model for Plain {
    type State = Vec<i64>;
    type Label = Vec<i64>;
    type Atom = usize;
    type Error = Failed;

    fn initial(&self, out: &mut Sink<Vec<i64>>) -> Result<(), Failed> {
        self.valuations(false).into_iter().try_for_each(|state| {
            self.allows(None, &state).map(|allowed| out.extend(allowed.then_some(state)))
        })
    }

    fn successors(&self, state: &Vec<i64>, out: &mut Sink<(Vec<i64>, Vec<i64>)>) -> Result<(), Failed> {
        for inputs in self.valuations(true) {
            for next in self.valuations(false) {
                if self.allows(Some(&joined(state, &inputs)), &next)? {
                    out.push((inputs.clone(), next));
                }
            }
        }
        Ok(())
    }

    fn holds(&self, &atom: &usize, state: &Vec<i64>) -> Result<bool, Failed> {
        Ok(self.atoms[atom].value(state, state)? == 1)
    }

    fn is_about_steps(&self, &atom: &usize) -> bool {
        self.atoms[atom].is_about_steps(&self.variables)
    }

    fn holds_on_step(&self, &atom: &usize, step: Step<'_, Vec<i64>, Vec<i64>>) -> Result<bool, Failed> {
        Ok(self.atoms[atom].value(&joined(step.from, step.label.unwrap()), step.to)? == 1)
    }

    fn fairness(&self) -> Vec<Fairness<usize>> {
        self.fairness.clone()
    }

    fn dead_ends(&self) -> DeadEnds {
        DeadEnds::Ignore
    }
}
