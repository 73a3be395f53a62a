//! The interpreter: the meaning of programs, written without terms or solvers.

mod expr;
mod halt;
mod operators;
mod stmt;
pub(crate) mod trials;

use indexmap::IndexMap;

pub use halt::{Failure, Halt};

use crate::conditions::{Context, Site};
use crate::program::{Item, address};
use crate::{Budget, Clause, Expr, Kind, Program, Progress, Span, Value, Var};

const MAX_STEPS: u64 = 5_000_000;
const MAX_CALL_DEPTH: usize = 5_000;

type Store = IndexMap<Var, Value>;
type Step<T> = Result<T, Halt>;

impl Program {
    /// Runs a procedure, checking every contract, invariant, measure and partial operation on the way.
    ///
    /// `inputs` has its parameters and the globals that it uses. `choose` gives a value wherever any
    /// will do: for a havoc, a result not yet assigned, or what a procedure without a body writes.
    /// Returns the final values of the inputs and the results.
    ///
    /// ```
    /// use certes_vcgen::{Budget, Procedure, Program, Stmt, Type, Value, Var};
    ///
    /// let [n, half] = ["n", "half"].map(|name| Var::new(name, Type::Int));
    /// let halve = Procedure::new("halve").parameter(&n).result(&half).body([Stmt::assign(&half, &n / 2)]);
    /// let program = Program::builder().procedure(halve).build()?;
    /// let end = program.run("halve", &[(n, Value::from(-7))], |_| Some(0.into()), &Budget::unlimited())?;
    /// assert!(end.contains(&(half, Value::from(-3))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(
        &self,
        procedure: &str,
        inputs: &[(Var, Value)],
        mut choose: impl FnMut(&Var) -> Option<Value>,
        budget: &Budget,
    ) -> Result<Vec<(Var, Value)>, Halt> {
        let at = self.parts().procedures.get_index_of(procedure);
        let at = at.ok_or_else(|| Halt::Unknown(format!("there is no procedure `{procedure}`")))?;
        self.run_item(Item::Procedure(at), inputs, &mut choose, budget)
    }

    pub(crate) fn run_item(
        &self,
        item: Item,
        inputs: &[(Var, Value)],
        choose: &mut dyn FnMut(&Var) -> Option<Value>,
        budget: &Budget,
    ) -> Result<Vec<(Var, Value)>, Halt> {
        let mut machine = Machine::new(self, inputs, choose, budget)?;
        machine.start(item)?;
        Ok(machine.frame.now.into_iter().collect())
    }

    /// The value of an expression over this program's functions. `old(e)` is read as `e`.
    pub fn evaluate(&self, expr: &Expr, values: &[(Var, Value)], budget: &Budget) -> Result<Value, Halt> {
        Machine::new(self, values, &mut |_| None, budget)?.eval(expr)
    }
}

#[derive(Default)]
struct Frame {
    owner: Option<Item>,
    now: Store,
    entry: Store,
    bound: Store,
    /// Results that still have the value they started with, which is not worth showing.
    unset: Vec<Var>,
    /// The owner's measure on entry.
    measure: Vec<Value>,
    /// Whether evaluation is inside `old`.
    old: bool,
    context: Context,
    span: Option<Span>,
}

impl Frame {
    fn new(owner: Option<Item>, values: Store) -> Self {
        Self { owner, entry: values.clone(), now: values, ..Self::default() }
    }
}

struct Machine<'a> {
    program: &'a Program,
    choose: &'a mut dyn FnMut(&Var) -> Option<Value>,
    budget: &'a Budget,
    frame: Frame,
    observer: Option<&'a mut dyn FnMut(trials::Visit<'_>)>,
    steps: u64,
    max_steps: u64,
    depth: usize,
    /// Whether a limit was reached, after which nothing may be skipped as merely undecided.
    exhausted: bool,
    /// Whether a procedure is being run as a function, which makes no choices.
    pure: bool,
}

fn unknown<T>(reason: impl Into<String>) -> Step<T> {
    Err(Halt::Unknown(reason.into()))
}

impl<'a> Machine<'a> {
    fn new(
        program: &'a Program,
        values: &[(Var, Value)],
        choose: &'a mut dyn FnMut(&Var) -> Option<Value>,
        budget: &'a Budget,
    ) -> Step<Self> {
        if let Some((var, value)) = values.iter().find(|(var, value)| !value.has_type(var.ty())) {
            return unknown(format!("{value} is not a value for {var:?}"));
        }
        Ok(Self::in_frame(program, Frame::new(None, values.iter().cloned().collect()), choose, budget))
    }

    fn in_frame(
        program: &'a Program,
        frame: Frame,
        choose: &'a mut dyn FnMut(&Var) -> Option<Value>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            program,
            choose,
            budget,
            frame,
            observer: None,
            steps: 0,
            max_steps: MAX_STEPS,
            depth: 0,
            exhausted: false,
            pure: false,
        }
    }

    fn tick(&mut self, steps: usize) -> Step<()> {
        let before = self.steps;
        self.steps += steps as u64;
        let stop = match self.steps {
            now if now >= self.max_steps => Some(Halt::Unknown(format!(
                "the interpreter's limit of {} steps was reached",
                self.max_steps
            ))),
            now if now >> 12 != before >> 12 => {
                self.budget.report(Progress::new("steps interpreted", now));
                self.budget.check().err().map(Halt::Stopped)
            }
            _ => None,
        };
        self.exhausted |= stop.is_some();
        stop.map_or(Ok(()), Err)
    }

    fn fail<T>(
        &self,
        kind: Kind,
        expr: Option<&Expr>,
        clause: Option<&Clause>,
        span: Option<Span>,
    ) -> Step<T> {
        let site = Site {
            kind,
            context: self.frame.context,
            expr: expr.map_or(0, Expr::address),
            clause: clause.map_or(0, address),
        };
        let values =
            self.frame.now.iter().chain(&self.frame.bound).map(|(var, value)| (var.clone(), value.clone()));
        let values = values.filter(|(var, _)| kind == Kind::Postcondition || !self.frame.unset.contains(var));
        Err(Halt::Failed(Box::new(Failure {
            site,
            span: span.or(self.frame.span),
            values: values.collect(),
        })))
    }

    /// Does work in another frame, and gives that frame back.
    fn within<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<(T, Frame)> {
        if self.depth == MAX_CALL_DEPTH {
            self.exhausted = true;
            return unknown(format!("calls nest beyond the interpreter's limit of {MAX_CALL_DEPTH}"));
        }
        let outer = std::mem::replace(&mut self.frame, frame);
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        let frame = std::mem::replace(&mut self.frame, outer);
        Ok((result?, frame))
    }

    fn holds(&mut self, condition: &Expr) -> Step<bool> {
        Ok(self.eval(condition)? == Value::Bool(true))
    }

    /// Whether a clause that is only checked is false. One that cannot be evaluated is passed over:
    /// it does not steer the execution, and a later failure is a failure either way.
    fn is_violated(&mut self, clause: &Clause) -> Step<bool> {
        match self.holds(&clause.condition) {
            Err(Halt::Unknown(_)) if !self.exhausted => Ok(false),
            result => result.map(|holds| !holds),
        }
    }

    fn eval_all(&mut self, exprs: &[Expr]) -> Step<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    fn contract(&self, item: Item) -> (&'a [Clause], &'a [Expr], Context, Option<Span>) {
        match item {
            Item::Procedure(at) => {
                let procedure = &self.program.parts().procedures[at];
                (&procedure.requires, &procedure.measure, Context::of(procedure), procedure.span)
            }
            Item::Function(at) => {
                let definition = &self.program.parts().functions[at];
                (&definition.requires, &definition.measure, Context::of(definition), definition.span)
            }
        }
    }

    fn start(&mut self, item: Item) -> Step<()> {
        let (requires, measure, context, span) = self.contract(item);
        (self.frame.owner, self.frame.context, self.frame.span) = (Some(item), context, span);
        for clause in requires {
            if !self.holds(&clause.condition)? {
                return Err(Halt::Blocked);
            }
        }
        self.frame.measure = self.eval_all(measure)?;
        match item {
            Item::Procedure(at) => self.procedure(at),
            Item::Function(at) => self.function_body(at).map(drop),
        }
    }

    /// Checks a call's preconditions and measure, and gives the callee's frame.
    fn enter(&mut self, callee: Item, values: Store, call: Option<&Expr>) -> Step<Frame> {
        let (requires, measure, context, span) = self.contract(callee);
        let (violated, frame) =
            self.within(Frame { context, span, ..Frame::new(Some(callee), values) }, |this| {
                for clause in requires {
                    if this.is_violated(clause)? {
                        return Ok(Some(clause));
                    }
                }
                this.frame.measure = this.eval_all(measure)?;
                Ok(None)
            })?;
        let (analysis, span) = (self.program.analysis(), call.and_then(Expr::span));
        let recurses =
            self.frame.owner.is_some_and(|caller| analysis[caller].component == analysis[callee].component);
        match violated {
            Some(clause) => self.fail(Kind::Precondition, call, Some(clause), span),
            None if recurses && !lowered(&self.frame.measure, &frame.measure) => {
                self.fail(Kind::Termination, call, None, span)
            }
            None => Ok(frame),
        }
    }
}

/// Whether a measure fell, or there is none.
fn lowered(before: &[Value], after: &[Value]) -> bool {
    match before.iter().zip(after).find(|(was, is)| was != is) {
        Some((was, is)) => is < was && *was >= Value::from(0),
        None => before.is_empty(),
    }
}
