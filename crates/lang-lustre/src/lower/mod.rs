//! Turns a node into a transition system, with one step for each instant.
//!
//! The state is what `pre` remembers and the inputs are the node's. Every other variable is an expression over
//! those, which is built when it is first asked for. So a variable that is asked for while it is being built depends
//! on itself.

mod duties;
mod expression;
mod instance;
mod memory;
mod operators;
mod types;

use std::collections::VecDeque;

use certes_model_check::system::{Expr, Moment, System, SystemError};
use certes_syntax::{Diagnostic, Source, Span};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use self::duties::Stated;
pub(crate) use self::duties::{Duty, Premise};
use self::instance::{Instance, Slot};
use self::memory::{Clock, Memory, Plan};
use self::types::Scalar;
use crate::ast::{Id, Node, Tree};
use crate::data::Data;

/// The most expressions that a node may be lowered to, with every call inlined.
pub const MAX_EXPRESSIONS: usize = 2_000_000;

/// Each pass can merge or narrow the memories that read those of the pass before.
const MOST_PASSES: usize = 4;

type Lowered<T = Stream> = Result<T, Diagnostic>;
type Stream = Data<Signal>;

#[derive(Clone, Copy, Debug)]
struct Signal {
    expr: Expr,
    ty: Scalar,
}

/// Where an expression stands.
#[derive(Clone, Debug, Default)]
struct Scope<'a> {
    /// `None` outside every node.
    instance: Option<usize>,
    /// The indices of the equation of an array.
    indices: Vec<(&'a str, i64)>,
    /// Whether only the type is wanted, so that no variable is followed to its equation.
    is_sketch: bool,
    /// Whether integers and reals may mix.
    is_atom: bool,
}

/// What is to be lowered.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) source: &'a Source,
    pub(crate) tree: &'a Tree,
    pub(crate) node: &'a Node,
    pub(crate) atoms: &'a [Id],
    /// Whether the memory of a subrange holds only that, so that leaving it is a fault.
    pub(crate) trusts_subranges: bool,
}

/// What the lowering says of its system.
#[derive(Debug)]
pub(crate) struct Flat {
    pub(crate) duties: Vec<Duty>,
    pub(crate) premises: Vec<Premise>,
    pub(crate) atoms: Vec<Expr>,
    /// It is false of every step, and so holds only if there is none.
    pub(crate) takes_no_step: Expr,
    /// The system's variables for each input, free constant and memory.
    pub(crate) choices: FxHashMap<String, Data<String>>,
}

struct Lowering<'a> {
    source: &'a Source,
    tree: &'a Tree,
    trusts_subranges: bool,
    plan: &'a Plan,
    system: System,
    constants: FxHashMap<&'a str, Slot>,
    /// The named types that are being resolved.
    resolving: Vec<&'a str>,
    instances: Vec<Instance<'a>>,
    by_path: FxHashMap<String, usize>,
    clocks: Vec<Clock>,
    memories: IndexMap<String, Memory>,
    /// What each `pre` gives, by its path and label.
    remembered: FxHashMap<String, Stream>,
    /// The operands of `pre` that are still to be lowered, each with its key.
    pending: VecDeque<(Scope<'a>, Id, String)>,
    stated: Vec<Stated<'a>>,
    /// Everything whose value matters.
    roots: Vec<Expr>,
    choices: FxHashMap<String, Data<String>>,
    /// How many parts of values have been built, which folding hides from the system's size.
    work: usize,
}

/// Lowers the node until its memories are as few and as narrow as they will get.
pub(crate) fn lower(request: Request<'_>) -> Lowered<(System, Flat)> {
    let mut plan = Plan::default();
    let mut passes = 1;
    loop {
        let mut lowering = Lowering::new(request, &plan);
        let flat = lowering.whole(request)?;
        let better = lowering.better_plan()?;
        if better == plan || passes == MOST_PASSES {
            return Ok((lowering.system, flat));
        }
        plan = better;
        passes += 1;
    }
}

/// Fails unless the expression is a condition on the node's variables.
pub(crate) fn check_atom(request: Request<'_>, atom: Id) -> Lowered<()> {
    let plan = Plan::default();
    let mut lowering = Lowering::new(request, &plan);
    lowering.start(request.node)?;
    let scope = Scope { instance: Some(0), is_atom: true, ..Scope::default() };
    lowering.condition(atom, &scope)?;
    lowering.drain(1)
}

impl<'a> Lowering<'a> {
    fn new(request: Request<'a>, plan: &'a Plan) -> Self {
        Self {
            source: request.source,
            tree: request.tree,
            trusts_subranges: request.trusts_subranges,
            plan,
            system: System::new(),
            constants: FxHashMap::default(),
            resolving: Vec::new(),
            instances: Vec::new(),
            by_path: FxHashMap::default(),
            clocks: Vec::new(),
            memories: IndexMap::new(),
            remembered: FxHashMap::default(),
            pending: VecDeque::new(),
            stated: Vec::new(),
            roots: Vec::new(),
            choices: FxHashMap::default(),
            work: 0,
        }
    }

    fn whole(&mut self, request: Request<'a>) -> Lowered<Flat> {
        self.start(request.node)?;
        let scope = Scope { instance: Some(0), is_atom: true, ..Scope::default() };
        let atoms =
            request.atoms.iter().map(|&atom| self.condition(atom, &scope)).collect::<Lowered<Vec<_>>>()?;
        self.roots.extend(&atoms);
        self.drain(0)?;
        let span = request.node.name.span;
        let takes_no_step = self.system.terms().next(self.clocks[0].first);
        let takes_no_step = self.built(takes_no_step, span)?;
        let (duties, premises) = self.duties(takes_no_step)?;
        Ok(Flat { duties, premises, atoms, takes_no_step, choices: std::mem::take(&mut self.choices) })
    }

    /// Completes the instances from this one on and all memories, which may each bring more of both.
    fn drain(&mut self, mut completed: usize) -> Lowered<()> {
        loop {
            if completed < self.instances.len() {
                self.complete(completed)?;
                completed += 1;
            } else if let Some((scope, operand, key)) = self.pending.pop_front() {
                let value = self.stream(operand, &scope)?;
                self.store(&key, &value, self.tree.span(operand))?;
            } else {
                return Ok(());
            }
        }
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.source, span)
    }

    fn built<T>(&self, result: Result<T, SystemError>, span: Span) -> Lowered<T> {
        result.map_err(|error| self.error(span, error.to_string()))
    }

    fn constrain(&mut self, moment: Moment, condition: Expr, span: Span) -> Lowered<()> {
        self.roots.push(condition);
        let constrained = self.system.constrain(moment, condition);
        self.built(constrained, span)
    }

    /// Counts work, and fails once there has been too much.
    fn spend(&mut self, work: usize, span: Span) -> Lowered<()> {
        self.work = self.work.saturating_add(work);
        if self.work / 8 > MAX_EXPRESSIONS || self.system.terms().size() > MAX_EXPRESSIONS {
            let message = format!(
                "with its calls and arrays spelt out, the node passes the limit of {MAX_EXPRESSIONS} expressions"
            );
            return Err(self.error(span, message));
        }
        Ok(())
    }
}
