//! An instance as a state machine for the model checker.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use certes_model_check::{Budget, Fairness, Merging, Sink, Step, StopReason};
use certes_syntax::Diagnostic;

use crate::compile::Behaviour;
use crate::eval::{Eval, Evaluator};
use crate::program::{NodeId, Program};
use crate::state::Layout;
use crate::value::{Buffer, Value};
use crate::{Fault, Instance, State};

/// A compiled predicate on states, or action. Only the instance that compiled it accepts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    pub(crate) node: NodeId,
    pub(crate) is_about_steps: bool,
    /// For an atom with `prev`, its bit in a state's history.
    history: Option<u8>,
    owner: u32,
}

impl Atom {
    pub(crate) fn new(program: &Program, node: NodeId) -> Self {
        Self { node, is_about_steps: program.reads_state(node, 1), history: None, owner: program.identity }
    }

    pub(crate) fn as_history(self, bit: usize) -> Self {
        Self { is_about_steps: false, history: Some(bit as u8), ..self }
    }
}

/// Which action of the specification took a step. [`Model::trace`] shows its name and arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Action(pub(crate) u32);

impl Action {
    /// The first repetition of a dead end, which changes only its history.
    pub(crate) const REPEAT: Self = Self(u32::MAX);
}

/// The bit of a history which says that [`Action::REPEAT`] led here.
const HAS_REPEATED: u32 = 1 << 31;

/// An [`Instance`] as a [`certes_model_check::Model`].
#[derive(Debug)]
pub struct Model<'a> {
    pub(crate) instance: &'a Instance,
    pub(crate) behaviour: &'a Behaviour,
    pub(crate) layout: Layout,
    /// Whether time is counted, and so no state stutters. Only with a clock are states then merged.
    pub(crate) is_timed: bool,
    uses_symmetry: bool,
    /// For each action, whether it has taken a step.
    pub(crate) fired: Vec<AtomicBool>,
}

impl Instance {
    /// The behaviours as TLA+ defines them, in which every state may stutter. `VIEW` applies, or else
    /// `SYMMETRY` where no temporal property is asked. `budget` bounds each single evaluation.
    pub fn model(&mut self, budget: &Budget) -> Result<Model<'_>, Diagnostic> {
        self.program.budget = budget.clone();
        self.whole_model(false)
    }

    /// The behaviours for a formula that counts time: one step of the next-state action is one tick, only a
    /// dead end repeats, and `SYMMETRY` and `VIEW` are set aside. Fairness and constraints apply. With a
    /// [clock](Self::set_clock), that counts the ticks, and `VIEW` applies too.
    pub fn timed_model(&mut self, budget: &Budget) -> Result<Model<'_>, Diagnostic> {
        self.program.budget = budget.clone();
        self.whole_model(true)
    }

    fn whole_model(&self, is_timed: bool) -> Result<Model<'_>, Diagnostic> {
        let behaviour = self.behaviour()?;
        self.trust_fairness()?;
        if let Some(&(_, place)) = behaviour.assumed.last() {
            let message = "only the configuration's own properties can be checked under temporal conjuncts other than WF, SF and []<>";
            return Err(self.resolved.at(place, Diagnostic::unsupported(message)));
        }
        Ok(Model {
            is_timed,
            layout: Layout::marked(&self.program, is_timed && !self.histories.is_empty()),
            ..Model::new(self, behaviour, !is_timed && self.plan.view.is_none() && !self.program.uses_level)
        })
    }

    pub(crate) fn trust_fairness(&self) -> Result<(), Diagnostic> {
        self.outdated_fairness.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn behaviour(&self) -> Result<&Behaviour, Diagnostic> {
        self.plan.behaviour.as_ref().ok_or_else(|| {
            Diagnostic::error("the configuration names no behaviours")
                .with_help("give SPECIFICATION, or INIT and NEXT")
        })
    }
}

impl<'a> Model<'a> {
    pub(crate) fn new(instance: &'a Instance, behaviour: &'a Behaviour, uses_symmetry: bool) -> Self {
        Self {
            instance,
            behaviour,
            layout: Layout::new(&instance.program),
            is_timed: false,
            uses_symmetry: uses_symmetry && instance.plan.symmetry.is_some(),
            fired: instance.program.labels.iter().map(|_| AtomicBool::new(false)).collect(),
        }
    }

    /// Gives each step of an action, which is the initial predicate if there is no state to leave.
    #[inline]
    pub(crate) fn steps(
        &self,
        evaluator: &mut Evaluator<'_>,
        from: Option<&State>,
        mut take: impl FnMut(Action, State),
    ) -> Eval<()> {
        let width = self.instance.program.width;
        let mut level = Value::count(1);
        if let Some(from) = from {
            self.layout.load(evaluator, 0, from);
            level = Value::from_bits(evaluator.scratch.slots[width - 1].bits() + 1);
        }
        evaluator.scratch.slots[3 * width - 1] = if from.is_some() { level } else { Value::count(0) };
        evaluator.find_steps(if from.is_some() { self.behaviour.next } else { self.behaviour.init })?;
        let steps = std::mem::take(&mut evaluator.scratch.steps);
        for step in steps.chunks_exact(width) {
            take(Action(step[0].bits()), self.layout.pack(evaluator, &step[1..], level, from)?);
        }
        if from.is_some() {
            evaluator.scratch.steps = steps;
        }
        Ok(())
    }

    fn successors_with_history(
        &self,
        from: &State,
        history: u32,
        out: &mut Sink<(Action, State)>,
    ) -> Result<(), Fault> {
        let mut steps = Vec::new();
        self.instance
            .evaluate(|evaluator| self.steps(evaluator, Some(from), |action, to| steps.push((action, to))))?;
        if steps.is_empty() && history & HAS_REPEATED == 0 {
            // A dead end repeats, and from then on each previous value is the present one.
            let history = self.history_of_step(from, from)? | HAS_REPEATED;
            out.push((Action::REPEAT, self.layout.with_history(*from, history)));
        }
        for (action, to) in steps {
            self.fired[action.0 as usize].store(true, Relaxed);
            out.push((action, self.layout.with_history(to, self.history_of_step(from, &to)?)));
        }
        Ok(())
    }

    fn history_of_step(&self, from: &State, to: &State) -> Result<u32, Fault> {
        let mut history = 0;
        for (bit, &backwards) in self.instance.histories.iter().enumerate() {
            history |= u32::from(self.all_hold(&[backwards], to, Some(from))?) << bit;
        }
        Ok(history)
    }

    fn time(&self, name: &str, clock: NodeId, state: &State) -> Result<i64, Fault> {
        self.accept(state)?;
        let value = self.instance.evaluate(|evaluator| {
            self.layout.load(evaluator, 0, state);
            evaluator.value(clock)
        })?;
        let heap = &self.instance.program.heap;
        let no_integer =
            || Diagnostic::error(format!("the clock {name} is {}, no integer", heap.brief(value)));
        Ok(heap.as_integer(value).ok_or_else(no_integer)?.into())
    }

    #[inline]
    fn node(&self, atom: &Atom) -> Result<NodeId, Fault> {
        if atom.owner == self.instance.program.identity {
            return Ok(atom.node);
        }
        Err(Diagnostic::error("the atom was compiled by another instance").into())
    }

    #[inline]
    fn accept(&self, state: &State) -> Result<(), Fault> {
        if self.layout.owns(state) {
            return Ok(());
        }
        Err(Diagnostic::error("the state is not one of this model").into())
    }

    #[inline]
    fn all_hold(&self, nodes: &[NodeId], from: &State, to: Option<&State>) -> Result<bool, Fault> {
        self.accept(from)?;
        self.accept(to.unwrap_or(from))?;
        self.instance.evaluate(|evaluator| {
            self.layout.load(evaluator, 0, from);
            if let Some(to) = to {
                self.layout.load(evaluator, 1, to);
            }
            for &node in nodes {
                if !evaluator.truth(node)? {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }
}

impl certes_model_check::Model for Model<'_> {
    type State = State;
    type Label = Action;
    type Atom = Atom;
    type Error = Fault;

    fn initial(&self, out: &mut Sink<State>) -> Result<(), Fault> {
        let histories = if self.is_timed { 1 << self.instance.histories.len() } else { 1 };
        let take = |_, state| (0..histories).for_each(|bits| out.push(self.layout.with_history(state, bits)));
        self.instance.evaluate(|evaluator| self.steps(evaluator, None, take))
    }

    fn successors(&self, state: &State, out: &mut Sink<(Action, State)>) -> Result<(), Fault> {
        self.accept(state)?;
        if let Some(history) = self.layout.history(state) {
            return self.successors_with_history(state, history, out);
        }
        let take = |action: Action, next| {
            let fired = &self.fired[action.0 as usize];
            if !fired.load(Relaxed) {
                fired.store(true, Relaxed);
            }
            out.push((action, next));
        };
        self.instance.evaluate(|evaluator| self.steps(evaluator, Some(state), take))
    }

    fn holds(&self, atom: &Atom, state: &State) -> Result<bool, Fault> {
        let node = self.node(atom)?;
        let Some(bit) = atom.history else {
            return self.all_hold(&[node], state, atom.is_about_steps.then_some(state));
        };
        let history =
            self.layout.history(state).ok_or_else(|| Diagnostic::error("`prev` needs the timed model"))?;
        Ok(history >> bit & 1 == 1)
    }

    fn is_about_steps(&self, atom: &Atom) -> bool {
        atom.is_about_steps
    }

    fn holds_on_step(&self, atom: &Atom, step: Step<'_, State, Action>) -> Result<bool, Fault> {
        if atom.history.is_some() {
            return self.holds(atom, step.from);
        }
        self.all_hold(&[self.node(atom)?], step.from, Some(step.to))
    }

    fn fairness(&self) -> Vec<Fairness<Atom>> {
        self.behaviour.fairness.clone()
    }

    fn shared_bytes(&self) -> usize {
        self.instance.program.heap.bytes()
    }

    fn has_clock(&self) -> bool {
        self.is_timed && self.instance.clock.is_some()
    }

    fn duration(&self, step: Step<'_, State, Action>) -> Result<u64, Fault> {
        let Some((name, clock)) = &self.instance.clock else { return Ok(1) };
        let [before, after] = [self.time(name, *clock, step.from)?, self.time(name, *clock, step.to)?];
        let backwards = || Diagnostic::error(format!("the clock {name} goes back from {before} to {after}"));
        Ok(u64::try_from(after - before).map_err(|_| backwards())?)
    }

    fn stutters(&self) -> bool {
        !self.is_timed
    }

    #[inline]
    fn admits(&self, from: Option<&State>, state: &State) -> Result<bool, Fault> {
        if self.layout.history(state).is_some_and(|history| history & HAS_REPEATED != 0) {
            return Ok(true);
        }
        let plan = &self.instance.plan;
        let from = from.filter(|_| !plan.action_constraints.is_empty());
        Ok((plan.constraints.is_empty() || self.all_hold(&plan.constraints, state, None)?)
            && from.map_or(Ok(true), |from| self.all_hold(&plan.action_constraints, from, Some(state)))?)
    }

    fn merging(&self) -> Merging {
        match self.instance.plan.view.is_some() || self.instance.program.uses_level {
            _ if self.uses_symmetry => Merging::ForSafety,
            true if !self.is_timed => Merging::Always,
            true if self.has_clock() && self.instance.plan.view.is_some() => Merging::Always,
            _ => Merging::Never,
        }
    }

    fn representative(&self, state: &State) -> Result<State, Fault> {
        self.accept(state)?;
        let Instance { plan, program, .. } = self.instance;
        self.instance.evaluate(|evaluator| {
            let mut state = *state;
            if let Some(symmetry) = plan.symmetry.as_ref().filter(|_| self.uses_symmetry) {
                let mut values = Buffer::from_elem(Value::UNSET, program.width);
                self.layout.unpack(evaluator.heap, &state, &mut values);
                let (variables, level) = values.split_at_mut(program.width - 1);
                symmetry.minimise(evaluator, variables)?;
                state = self.layout.pack(evaluator, variables, level[0], None)?;
            }
            let Some(view) = plan.view else { return Ok(self.layout.without_level(state)) };
            self.layout.load(evaluator, 0, &state);
            let value = evaluator.value(view)?;
            evaluator.check_exact(view, value)?;
            Ok(self.layout.with_history(State::of_view(value), self.layout.history(&state).unwrap_or(0)))
        })
    }

    fn stop_reason(&self, error: &Fault) -> Option<StopReason> {
        error.stop_reason()
    }
}
