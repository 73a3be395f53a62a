//! The slow twin of the proof rules: explores every state, and solves for the exact value over the rationals.

mod equations;
pub(crate) mod flow;
mod linear;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::error::{Result, ensure};
use crate::evaluate::Evaluator;
use crate::program::calculus::Fixpoint;
use crate::program::expr::Kind;
use crate::program::stmt::{Action, Call};
use crate::{
    Budget, Choice, Direction, Error, Expr, Op, Procedure, Program, Progress, Stmt, Type, Value, Var,
};
use equations::{Equation, System};
use flow::Flow;

const MAX_STATES: usize = 1_000_000;
const MAX_CALL_DEPTH: usize = 100;
const MAX_HAVOCKED: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Frame {
    procedure: usize,
    /// In a caller, the point of its call.
    point: usize,
    values: BTreeMap<Var, Value>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    callers: Vec<Frame>,
    frame: Frame,
}

impl State {
    fn at(&self, point: usize) -> Self {
        let mut state = self.clone();
        state.frame.point = point;
        state
    }

    fn with(mut self, values: impl IntoIterator<Item = (Var, Value)>) -> Self {
        self.frame.values.extend(values);
        self
    }
}

struct Explorer<'a> {
    program: &'a Program,
    flows: &'a [Flow<'a>],
    /// Each with the unknown that stands for its value.
    states: IndexMap<State, usize, FxBuildHasher>,
    system: System,
}

impl Program {
    /// The exact expected value of a procedure's `post`, with costs, from these values of its inputs.
    ///
    /// It ignores `pre` and the annotations of rules, and runs the bodies of callees. Each loop denotes the fixed
    /// point that its proof is about. It fails with a [limitation](Error::is_limitation) unless finitely many
    /// states are reachable, `havoc` is on truth values only and each variable is set before it is read. Inside
    /// a cycle of states, assumptions must be Boolean and weights must add up to at most 1.
    pub fn evaluate(&self, procedure: &str, inputs: &[Value], budget: &Budget) -> Result<Value> {
        let declared = self.procedure(procedure)?.inputs();
        ensure!(
            declared.len() == inputs.len(),
            "`{procedure}` has {} inputs, not {}",
            declared.len(),
            inputs.len()
        );
        for (var, value) in declared.iter().zip(inputs) {
            ensure!(value.has_type(var.ty()), "`{var}` is {}, so it cannot be {value}", var.ty());
        }
        let flows = Vec::from_iter(self.procedures().map(|procedure| Flow::of(procedure.statements())));
        let mut explorer =
            Explorer { program: self, flows: &flows, states: IndexMap::default(), system: System::default() };
        let frame = explorer.enter(procedure, inputs.to_vec())?;
        let start = explorer.unknown(State { callers: Vec::new(), frame });

        let mut done = 0;
        while let Some((state, &unknown)) = explorer.states.get_index(done) {
            let state = state.clone();
            let statement = flows[state.frame.procedure].points[state.frame.point].statement;
            let equation = match statement {
                Some(statement) => {
                    explorer.step(&state, statement, unknown).map_err(|error| error.at(statement.span))
                }
                None => explorer.finish(state),
            };
            explorer.system.equations[unknown] = equation?;
            done += 1;
            if done % 1024 == 0 {
                budget.report(Progress::new("states explored", done as u64));
            }
            budget.check().and_then(|()| budget.check_states(explorer.states.len() as u64))?;
            if explorer.states.len() > MAX_STATES {
                return Err(Error::limitation(format!(
                    "there are more than the limit of {MAX_STATES} states"
                )));
            }
        }
        Ok(explorer.system.solve(budget)?.swap_remove(start))
    }
}

impl<'a> Explorer<'a> {
    fn procedure(&self, frame: &Frame) -> &'a Procedure {
        &self.program.0.procedures[frame.procedure]
    }

    fn enter(&self, name: &str, arguments: Vec<Value>) -> Result<Frame> {
        match self.program.0.procedures.get_full(name) {
            Some((procedure, _, found)) if found.has_body() => {
                let values = found.inputs.iter().cloned().zip(arguments).collect();
                Ok(Frame { procedure, point: self.flows[procedure].entry, values })
            }
            _ => Err(Error::limitation(format!("`{name}` has no body to run"))),
        }
    }

    fn value(&self, state: &State, expr: &Expr) -> Result<Value> {
        let lookup = |part: &Expr| {
            if let Kind::Var(var) = part.kind() { state.frame.values.get(var).cloned() } else { None }
        };
        Evaluator::new(self.program, &lookup).value(expr)
    }

    fn unknown(&mut self, state: State) -> usize {
        *self.states.entry(state).or_insert_with(|| self.system.add(Equation::constant(Value::zero())))
    }

    fn go(&mut self, state: State) -> Equation {
        Equation::Sum(Value::zero(), vec![(1.into(), self.unknown(state))])
    }

    /// Returns to the caller, or gives the post.
    fn finish(&mut self, mut state: State) -> Result<Equation> {
        let procedure = self.procedure(&state.frame);
        let Some(caller) = state.callers.pop() else {
            return Ok(Equation::constant(self.value(&state, &procedure.combined(&procedure.post))?));
        };
        let call = &self.flows[caller.procedure].points[caller.point];
        let results = procedure.outputs.iter().map(|output| self.value(&state, &output.expr()));
        let results: Vec<_> = results.collect::<Result<_>>()?;
        let targets = call.statement.map_or(&[][..], Stmt::writes).iter().cloned();
        Ok(self.go(State { frame: caller, ..state }.at(call.next[0]).with(targets.zip(results))))
    }

    /// The value before a statement, from the values of the states after it.
    fn step(&mut self, state: &State, statement: &Stmt, unknown: usize) -> Result<Equation> {
        let next = self.flows[state.frame.procedure].points[state.frame.point].next;
        let [mut first, second] = next.map(|point| state.at(point));
        Ok(match &statement.action {
            Action::Block(_) => self.go(first),
            Action::Declare(var, _) => {
                first.frame.values.remove(var);
                self.go(first)
            }
            Action::Assign(var, value) => self.go(first.with([(var.clone(), self.value(state, value)?)])),
            Action::Sample(var, distribution) => {
                let mut terms = Vec::new();
                for (probability, value) in &distribution.outcomes {
                    let probability = self.value(state, probability)?;
                    ensure!(probability <= 1.into(), "a probability is {probability}");
                    if !probability.is_bottom() {
                        terms.push((
                            probability,
                            self.unknown(first.clone().with([(var.clone(), self.value(state, value)?)])),
                        ));
                    }
                }
                Equation::Sum(Value::zero(), terms)
            }
            Action::Havoc(direction, vars) => {
                if vars.len() > MAX_HAVOCKED || vars.iter().any(|var| *var.ty() != Type::Bool) {
                    return Err(Error::limitation("this choice is among too many values"));
                }
                let values =
                    |bits: u32| vars.iter().cloned().zip((0..).map(move |at| (bits >> at & 1 == 1).into()));
                let options = (0..1 << vars.len()).map(|bits| self.unknown(first.clone().with(values(bits))));
                Equation::Extremum(*direction, options.collect())
            }
            Action::Assert(direction, e) | Action::Assume(direction, e) => {
                let (value, is_assertion) =
                    (self.value(state, e)?, matches!(statement.action, Action::Assert(..)));
                let (best, worst) =
                    direction.pick((Value::Infinity, Value::zero()), (Value::zero(), Value::Infinity));
                if value == best {
                    self.go(first)
                } else if value == worst {
                    Equation::constant(if is_assertion { worst } else { best })
                } else if is_assertion {
                    Equation::Extremum(
                        *direction,
                        vec![self.system.add(Equation::constant(value)), self.unknown(first)],
                    )
                } else {
                    Equation::Apply(
                        direction.pick(Op::Implies, Op::CoImplies),
                        Some(value),
                        self.unknown(first),
                    )
                }
            }
            Action::Compare(direction, e) => Equation::Apply(
                direction.pick(Op::Compare, Op::CoCompare),
                Some(self.value(state, e)?),
                self.unknown(first),
            ),
            Action::Validate(direction) => {
                let (op, best) =
                    direction.pick((Op::Compare, Value::Infinity), (Op::CoCompare, Value::zero()));
                Equation::Apply(op, Some(best), self.unknown(first))
            }
            Action::Negate(direction) => {
                Equation::Apply(direction.pick(Op::Not, Op::CoNot), None, self.unknown(first))
            }
            Action::Tick(cost) => {
                Equation::Sum(self.value(state, cost)?, vec![(1.into(), self.unknown(first))])
            }
            Action::Weigh(weight) => match self.value(state, weight)? {
                weight if weight.is_bottom() => Equation::constant(weight),
                weight => Equation::Sum(Value::zero(), vec![(weight, self.unknown(first))]),
            },
            Action::If(condition, _) => {
                self.go(if self.value(state, condition)?.is_top() { first } else { second })
            }
            Action::Choose(choice, _) => {
                let both = [first, second].map(|state| self.unknown(state));
                match choice {
                    Choice::Demonic => Equation::Extremum(Direction::Lower, both.into()),
                    Choice::Angelic => Equation::Extremum(Direction::Upper, both.into()),
                    Choice::Additive => {
                        Equation::Sum(Value::zero(), both.map(|unknown| (1.into(), unknown)).into())
                    }
                }
            }
            Action::Call(call) => self.call(state, call)?,
            Action::While(looped) => {
                let fixpoint = looped.rule.fixpoint(self.procedure(&state.frame));
                self.system.heads.insert(unknown, fixpoint == Fixpoint::Least);
                let taken =
                    self.unknown(if self.value(state, &looped.guard)?.is_top() { first } else { second });
                Equation::Extremum(
                    Direction::Lower,
                    vec![self.system.add(Equation::constant(fixpoint.ceiling())), taken],
                )
            }
        })
    }

    fn call(&mut self, state: &State, call: &Call) -> Result<Equation> {
        if state.callers.len() == MAX_CALL_DEPTH {
            return Err(Error::limitation(format!(
                "calls nest more deeply than the limit of {MAX_CALL_DEPTH}"
            )));
        }
        let arguments =
            call.arguments.iter().map(|argument| self.value(state, argument)).collect::<Result<_>>()?;
        let callers = state.callers.iter().chain([&state.frame]).cloned().collect();
        Ok(self.go(State { callers, frame: self.enter(&call.callee, arguments)? }))
    }
}
