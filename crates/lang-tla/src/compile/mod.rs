//! From terms to nodes. Operators are inlined with their arguments passed by name, constants are folded,
//! and each use of a variable is bound to the slot of the state that it speaks of.

mod action;
mod build;
mod call;
mod expression;
mod frame;
mod level;
mod native;
mod register;
mod sharing;
mod streamline;
mod temporal;

use certes_syntax::with_stack;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::frame::{Binding, Env, Frame, Site, Thunk, ThunkId};
pub(crate) use self::temporal::{Behaviour, Part};
use crate::eval::Scratch;
use crate::fault::{Cause, Problem};
use crate::parser::ast::Place;
use crate::program::{FunctionId, NodeId, Op, Program, Slot};
use crate::resolve::{DefinitionId, InstanceId, Resolved, TermId};
use crate::value::Value;

/// Definitions may be nested this deeply within one another, and expressions within those.
const DEEPEST: usize = 20_000;
const MOST_NODES: usize = 1 << 22;

pub(crate) type Compiled<T> = Result<T, Problem>;

/// What a configuration puts in a definition's place.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Replacement {
    Value(Value),
    /// A function from tuples of arguments to an operator's values.
    Table(Value),
    Definition(DefinitionId),
    /// A definition that TLC would read under an instance's substitutions, which is not done here.
    Substituted,
}

pub(crate) type Replacements = FxHashMap<DefinitionId, Replacement>;

/// A set of slots for the variables of one state.
type LayerId = usize;

const PRESENT: LayerId = 0;
const GIVEN: LayerId = 1;
const BUILT: LayerId = 2;

/// A state that `ENABLED` or `\cdot` quantifies over. It has the variables of that operator's instance, and
/// of those around it.
#[derive(Default)]
struct Layer {
    instance: InstanceId,
    /// The innermost instance around that one and all the text that names these variables.
    named_from: InstanceId,
    born: Env,
    slots: Vec<(DefinitionId, Slot)>,
}

/// Which states a term's variables speak of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Context {
    now: LayerId,
    next: Option<LayerId>,
    /// The state whose variables the running action gives their values.
    assigning: Option<LayerId>,
    /// The instance from which the action came to its `ENABLED`, if that lies outside the operator's own. The
    /// variables of the instances within it are already replaced.
    outside: Option<InstanceId>,
}

impl Context {
    const PREDICATE: Self = Self { now: PRESENT, next: Some(GIVEN), assigning: None, outside: None };
    const INIT: Self = Self { now: BUILT, next: None, assigning: Some(BUILT), ..Self::PREDICATE };
    const NEXT: Self = Self { next: Some(BUILT), assigning: Some(BUILT), ..Self::PREDICATE };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Variable(LayerId),
    Parameter(FunctionId),
    /// The `@` of an `EXCEPT`.
    Old,
    Other,
}

#[derive(Clone, Copy)]
struct SlotInfo {
    role: Role,
    /// The frame that it lives as long as.
    born: Env,
}

pub(crate) struct Compiler<'a> {
    resolved: &'a Resolved,
    replacements: &'a Replacements,
    pub(crate) program: &'a mut Program,
    scratch: Scratch,
    frames: Vec<Frame>,
    thunks: Vec<Thunk>,
    layers: Vec<Layer>,
    slots: Vec<SlotInfo>,
    constants: FxHashMap<Value, NodeId>,
    /// The nodes that copies of a text may share.
    shared: FxHashMap<sharing::Likeness, NodeId>,
    /// For some inputs, the table in which the next memo goes, and how many columns that has.
    open_tables: FxHashMap<Box<[Slot]>, (u32, u32)>,
    definition_thunks: FxHashMap<(DefinitionId, Env), ThunkId>,
    /// The thunks of arguments that are just a name.
    name_thunks: FxHashMap<(DefinitionId, Env, InstanceId), ThunkId>,
    forced: FxHashMap<(ThunkId, Context), NodeId>,
    applied: FxHashMap<(DefinitionId, Env, InstanceId, Context, Vec<Binding>), NodeId>,
    functions: FxHashMap<call::Variant, FunctionId>,
    /// How many functions that were given operators are being compiled.
    open_variants: usize,
    /// For each function: where it primes a parameter, and whether an argument depends on the state.
    hazards: FxHashMap<FunctionId, (Option<Place>, bool)>,
    /// Where `ENABLED` or `\cdot` uses any function's parameter, and whether any argument has primes.
    step_hazard: (Option<Place>, bool),
    /// With whether each has been looked up.
    levels: IndexMap<(DefinitionId, Env), (level::Level, bool), FxBuildHasher>,
    labels: FxHashMap<DefinitionId, u32>,
    /// The nodes that read a register whose value depends on the search.
    register_readers: FxHashSet<NodeId>,
    /// How many steps have been named, and how many copies the enclosing unrolled quantifiers make.
    named: usize,
    copies: usize,
    depth: usize,
    /// The innermost place in the user's text, at which faults in built-in modules are shown.
    place: Place,
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(
        resolved: &'a Resolved,
        replacements: &'a Replacements,
        program: &'a mut Program,
    ) -> Self {
        let role = |slot: usize| {
            Some(slot / program.width).filter(|&layer| layer <= BUILT).map_or(Role::Other, Role::Variable)
        };
        Self {
            resolved,
            replacements,
            slots: (0..program.slots).map(|slot| SlotInfo { role: role(slot), born: 0 }).collect(),
            program,
            scratch: Scratch::default(),
            frames: vec![Frame::root()],
            thunks: Vec::new(),
            layers: (PRESENT..=BUILT).map(|_| Layer::default()).collect(),
            constants: FxHashMap::default(),
            shared: FxHashMap::default(),
            open_tables: FxHashMap::default(),
            definition_thunks: FxHashMap::default(),
            name_thunks: FxHashMap::default(),
            forced: FxHashMap::default(),
            applied: FxHashMap::default(),
            functions: FxHashMap::default(),
            open_variants: 0,
            hazards: FxHashMap::default(),
            step_hazard: (None, false),
            levels: IndexMap::default(),
            labels: FxHashMap::default(),
            register_readers: FxHashSet::default(),
            named: 0,
            copies: 1,
            depth: 0,
            place: Place::default(),
        }
    }

    /// An expression of the root module, about a state or a given step.
    pub(crate) fn expression(&mut self, term: TermId) -> Compiled<NodeId> {
        self.value(Site::root(term), Context::PREDICATE)
    }

    /// As [`expression`](Self::expression), or `None` if it is about a step or a behaviour.
    pub(crate) fn state_function(&mut self, term: TermId) -> Compiled<Option<NodeId>> {
        let is_about_a_state = self.level(Site::root(term)) <= level::Level::State;
        is_about_a_state.then(|| self.expression(term)).transpose()
    }

    /// Whether an error left a function half compiled, so that nothing else can be.
    pub(crate) fn has_open_function(&self) -> bool {
        self.program.functions.iter().any(|function| function.reads.is_none())
    }

    /// The same node, with its faults shown at `place`. A constant has no place of its own.
    pub(crate) fn placed(&mut self, node: NodeId, place: Place) -> NodeId {
        self.place = place;
        self.push(Op::Deep(node))
    }

    fn problem(&self, cause: Cause, message: impl Into<String>) -> Problem {
        Problem::new(cause, self.place, message)
    }

    /// Works on a term, one level further down.
    fn descend<T>(&mut self, site: Site, work: impl FnOnce(&mut Self) -> Compiled<T>) -> Compiled<T> {
        let (outer, place) = (self.place, self.resolved.terms[site.term].place);
        if !self.resolved.is_built_in(place) {
            self.place = place;
        }
        if self.depth == DEEPEST {
            let message =
                format!("definitions nest more than {DEEPEST} levels deep here, perhaps in a circle");
            return Err(self.problem(Cause::Meaningless, message));
        } else if self.program.ops.len().max(self.frames.len()) > MOST_NODES {
            return Err(self.problem(
                Cause::Unsupported,
                format!("the specification expands to more than {MOST_NODES} nodes"),
            ));
        }
        self.depth += 1;
        let done = with_stack(|| work(self));
        (self.depth, self.place) = (self.depth - 1, outer);
        done
    }

    fn new_slot(&mut self, role: Role, born: Env) -> Slot {
        self.slots.push(SlotInfo { role, born });
        self.program.slots = self.slots.len();
        self.slots.len() as Slot - 1
    }

    /// The slots from `first` on that live no longer than the frame `env`.
    fn owned_since(&self, first: usize, env: Env) -> Box<[Slot]> {
        (first..self.slots.len())
            .filter(|&slot| self.slots[slot].born >= env)
            .map(|slot| slot as Slot)
            .collect()
    }
}
