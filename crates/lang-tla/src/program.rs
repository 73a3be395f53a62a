//! A compiled specification: nodes that read and write numbered slots.
//!
//! Operators are inlined, so every bound name has a slot of its own and evaluation needs no environment.
//! Only recursion needs calls, and a call saves and restores the slots that its function owns.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use certes_model_check::Budget;

use crate::fault::Problem;
use crate::parser::ast::{Name, Place};
use crate::value::{Heap, Value};

pub(crate) type NodeId = u32;
pub(crate) type Slot = u32;
pub(crate) type FunctionId = u32;

/// The most inputs that a result can be remembered by.
pub(crate) const MOST_INPUTS: usize = 6;

#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Op {
    Constant(Value),
    Slot(Slot),
    /// A slot that may have no value yet, or an argument that could not be evaluated.
    Checked(Slot),
    Fail(Box<Problem>),

    /// Evaluated when first needed, and then held in the slot for its lifetime.
    Cached(Slot, Lifetime, NodeId),
    /// Empties slots first.
    Reset(Box<[Slot]>, NodeId),
    /// Has no inputs, and so is evaluated once.
    Once(AtomicU32, NodeId),
    /// Remembers a node's results by the values of its inputs.
    Memo(Box<Memo>, NodeId),
    /// Makes sure of enough stack.
    Deep(NodeId),
    Call(FunctionId, Box<[NodeId]>),

    Not(NodeId),
    And(Box<[NodeId]>),
    Or(Box<[NodeId]>),
    If(NodeId, NodeId, NodeId),
    Equal(NodeId, NodeId),
    In(NodeId, NodeId),
    Subset(NodeId, NodeId),
    Less(NodeId, NodeId),
    Forall(Bind),
    Exists(Bind),
    /// Whether the action has a step.
    Enabled(NodeId),
    /// An integer with the bit of each guard that is false.
    Failing(Box<[(u32, NodeId)]>),

    Arithmetic(Arithmetic, NodeId, NodeId),
    Native(Native, Box<[NodeId]>),
    Len(NodeId),
    Cardinality(NodeId),
    Choose(Bind),
    /// Goes through a sequence. The slot has the node's value at first, and then the body's latest.
    Fold(Bind, Slot, NodeId),

    Tuple(Box<[NodeId]>),
    /// A domain, and the values in its order.
    Record(Value, Box<[NodeId]>),
    Function(Bind),
    Apply(NodeId, NodeId),
    /// Applies a function to a constant. The hint is a position and the domain in which the key has it.
    Field(NodeId, Value, AtomicU64),
    /// Applies a constructor at one argument, without building its function.
    Pointwise(NodeId, NodeId),
    /// A tuple, a position in it, and the length that it must have.
    Component(NodeId, u32, u32),
    Domain(NodeId),
    Except(NodeId, Box<[Update]>),

    Set(SetOp),
    Act(Act),
}

/// Where a node's results are remembered.
#[derive(Debug)]
pub(crate) struct Memo {
    /// Its place among all memos.
    pub(crate) number: u32,
    pub(crate) table: u32,
    pub(crate) column: u32,
    /// The time that a hit saves.
    pub(crate) saving: i32,
    /// The first `arity` are the slots that the node reads.
    pub(crate) inputs: [Slot; MOST_INPUTS],
    pub(crate) arity: u32,
}

#[derive(Debug)]
pub(crate) enum SetOp {
    List(Box<[NodeId]>),
    Infinite(Infinite),
    Range(NodeId, NodeId),
    Union(NodeId, NodeId),
    Intersection(NodeId, NodeId),
    Difference(NodeId, NodeId),
    Filter(Bind),
    Map(Bind),
    Flatten(NodeId),
    Subsets(NodeId),
    Sequences(NodeId),
    Functions(NodeId, NodeId),
    /// The functions on a domain whose values, in its order, come from these sets.
    Product(Value, Box<[NodeId]>),
}

/// A node that gives variables values, perhaps in several ways. Any other node in its place is a test.
#[derive(Debug)]
pub(crate) enum Act {
    Assign(Slot, NodeId),
    AssignIn(Slot, NodeId),
    /// Assigns the first slot of each pair from the second, which is a variable of the present state.
    Keep(Box<[[Slot; 2]]>),
    All(Box<[NodeId]>),
    Any(Box<[NodeId]>),
    /// Any of the options whose bit is in none of these [`Op::Failing`].
    Guarded(Box<[NodeId]>, Box<[NodeId]>),
    If(NodeId, NodeId, NodeId),
    /// With the slots that its body owns.
    Forall(Bind, Box<[Slot]>),
    Exists(Bind),
    Reset(Box<[Slot]>),
    Call(FunctionId, Box<[NodeId]>),
    /// Names the steps of its body, with these arguments.
    Named(u32, Box<[NodeId]>, NodeId),
    /// Under `ENABLED`: some pair of a new and an old value differs, or its variable is still free.
    Changes(Box<[NodeId]>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bind {
    pub(crate) slot: Slot,
    pub(crate) set: NodeId,
    pub(crate) body: NodeId,
}

#[derive(Debug)]
pub(crate) struct Update {
    pub(crate) path: Box<[NodeId]>,
    /// Holds `@`.
    pub(crate) slot: Slot,
    pub(crate) value: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifetime {
    /// Until a reset.
    Scope,
    State,
    Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Infinite {
    Naturals,
    Integers,
    Strings,
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    /// With zeros coming in.
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Native {
    Head,
    Tail,
    Append,
    Concatenate,
    SubSeq,
    MapsTo,
    Merge,
    IsFiniteSet,
    ToString,
    Permutations,
    Print,
    Assert,
    Indices,
    Values,
    /// A set's elements, as a sequence in their order.
    Elements,
    Sum,
    Shuffle,
    ToJson,
    ToJsonArray,
    ToJsonObject,
    ToInteger,
}

/// What a node's value depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Read {
    Slot(Slot),
    /// The slot of a [`Lifetime::Scope`] cache that an outer node resets.
    Cache(Slot),
    /// Whatever a function reads that was still being compiled.
    Function(FunctionId),
}

#[derive(Debug)]
pub(crate) struct Facts {
    pub(crate) place: Place,
    /// Sorted.
    pub(crate) reads: Box<[Read]>,
    /// A rough time to evaluate it, in which a trivial node takes 1.
    pub(crate) cost: u32,
    /// The nodes on its longest path that have not made sure of their stack.
    pub(crate) height: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub(crate) parameters: Box<[Slot]>,
    pub(crate) owned: Box<[Slot]>,
    pub(crate) body: NodeId,
    /// `None` while it is being compiled.
    pub(crate) reads: Option<Box<[Read]>>,
}

#[derive(Debug)]
pub(crate) struct Label {
    pub(crate) name: Name,
    /// Whether it names an action that is not split into further ones.
    pub(crate) is_leaf: bool,
}

#[derive(Debug)]
pub(crate) struct Program {
    /// Tells it from every other program, so that an atom of another is refused.
    pub(crate) identity: u32,
    pub(crate) heap: Heap,
    pub(crate) ops: Vec<Op>,
    pub(crate) facts: Vec<Facts>,
    pub(crate) functions: Vec<Function>,
    pub(crate) slots: usize,
    pub(crate) variables: Vec<String>,
    /// How many memos there are, and how many tables they share.
    pub(crate) memos: u32,
    pub(crate) tables: u32,
    /// The number of variables, and one more for the state's level. The first slots are this many for a
    /// state, for the state that a given step reaches, and for a state that is being built.
    pub(crate) width: usize,
    /// What names steps.
    pub(crate) labels: Vec<Label>,
    /// Whether `TLCGet("level")` is used, so that states must carry their level.
    pub(crate) uses_level: bool,
    /// Where a choice that TLC makes at random is used.
    pub(crate) random: Option<Place>,
    /// Bounds one evaluation, which a search cannot interrupt.
    pub(crate) budget: Budget,
}

impl Program {
    pub(crate) fn new(heap: Heap, variables: Vec<String>, budget: &Budget) -> Self {
        static PROGRAMS: AtomicU32 = AtomicU32::new(0);
        let width = variables.len() + 1;
        Self {
            identity: PROGRAMS.fetch_add(1, Ordering::Relaxed),
            heap,
            ops: Vec::new(),
            facts: Vec::new(),
            functions: Vec::new(),
            slots: 3 * width + 1,
            variables,
            memos: 0,
            tables: 0,
            width,
            labels: Vec::new(),
            uses_level: false,
            random: None,
            budget: budget.clone(),
        }
    }

    /// The slot that tells a postcondition about the search.
    pub(crate) fn statistics(&self) -> Slot {
        3 * self.width as Slot
    }

    /// Whether a node reads the present state (0), or the one that a given step reaches (1).
    pub(crate) fn reads_state(&self, node: NodeId, which: usize) -> bool {
        let is_in_state =
            |read: &Read| matches!(*read, Read::Slot(slot) if slot as usize / self.width == which);
        self.settle(self.facts(node).reads.to_vec()).iter().any(is_in_state)
    }

    /// The variables that a node reads, with a prime or without.
    pub(crate) fn variables_read(&self, node: NodeId) -> Vec<usize> {
        let variable = |read| match read {
            Read::Slot(slot) if slot as usize / self.width < 2 => Some(slot as usize % self.width),
            _ => None,
        };
        self.settle(self.facts(node).reads.to_vec()).into_iter().filter_map(variable).collect()
    }

    #[inline]
    pub(crate) fn op(&self, node: NodeId) -> &Op {
        &self.ops[node as usize]
    }

    pub(crate) fn facts(&self, node: NodeId) -> &Facts {
        &self.facts[node as usize]
    }

    pub(crate) fn constant(&self, node: NodeId) -> Option<Value> {
        if let Op::Constant(value) = self.op(node) { Some(*value) } else { None }
    }

    /// The node under those that only make it faster and need nothing done first.
    #[inline]
    pub(crate) fn bare(&self, mut node: NodeId) -> NodeId {
        while let Op::Cached(.., inner) | Op::Once(_, inner) | Op::Memo(.., inner) = self.op(node) {
            node = *inner;
        }
        node
    }

    /// The same reads, with each function that is now compiled replaced by its own.
    pub(crate) fn settle(&self, mut reads: Vec<Read>) -> Vec<Read> {
        let (mut settled, mut seen) = (Vec::new(), Vec::new());
        while let Some(read) = reads.pop() {
            match read {
                Read::Function(id) if let Some(own) = &self.functions[id as usize].reads => {
                    if !seen.contains(&id) {
                        seen.push(id);
                        reads.extend(own);
                    }
                }
                _ => settled.push(read),
            }
        }
        settled.sort_unstable();
        settled.dedup();
        settled
    }
}

impl Op {
    /// The nodes directly under it, and the slots that it gives them.
    pub(crate) fn parts(&self) -> (Vec<NodeId>, Vec<Slot>) {
        let nodes = match self {
            Self::Constant(_) | Self::Slot(_) | Self::Checked(_) | Self::Fail(_) => vec![],
            Self::Set(SetOp::Infinite(_)) | Self::Act(Act::Reset(_) | Act::Keep(_)) => vec![],
            Self::Reset(slots, body) => return (vec![*body], slots.to_vec()),
            Self::Forall(bind)
            | Self::Exists(bind)
            | Self::Choose(bind)
            | Self::Function(bind)
            | Self::Set(SetOp::Filter(bind) | SetOp::Map(bind))
            | Self::Act(Act::Forall(bind, _) | Act::Exists(bind)) => {
                return (vec![bind.set, bind.body], vec![bind.slot]);
            }
            Self::Fold(bind, total, start) => {
                return (vec![*start, bind.set, bind.body], vec![bind.slot, *total]);
            }
            Self::Except(function, updates) => {
                let inner =
                    updates.iter().flat_map(|update| update.path.iter().copied().chain([update.value]));
                return (
                    inner.chain([*function]).collect(),
                    updates.iter().map(|update| update.slot).collect(),
                );
            }
            Self::Cached(.., a)
            | Self::Once(_, a)
            | Self::Memo(.., a)
            | Self::Deep(a)
            | Self::Not(a)
            | Self::Enabled(a)
            | Self::Len(a)
            | Self::Cardinality(a)
            | Self::Component(a, ..)
            | Self::Domain(a)
            | Self::Field(a, ..)
            | Self::Set(SetOp::Flatten(a) | SetOp::Subsets(a) | SetOp::Sequences(a))
            | Self::Act(Act::Assign(_, a) | Act::AssignIn(_, a)) => vec![*a],
            Self::Act(Act::Named(_, arguments, body)) => [&arguments[..], &[*body]].concat(),
            Self::Act(Act::Guarded(guards, options)) => [&guards[..], options].concat(),
            Self::Failing(guards) => guards.iter().map(|&(_, guard)| guard).collect(),
            Self::Equal(a, b)
            | Self::In(a, b)
            | Self::Subset(a, b)
            | Self::Less(a, b)
            | Self::Arithmetic(_, a, b)
            | Self::Apply(a, b)
            | Self::Pointwise(a, b)
            | Self::Set(
                SetOp::Range(a, b)
                | SetOp::Union(a, b)
                | SetOp::Intersection(a, b)
                | SetOp::Difference(a, b)
                | SetOp::Functions(a, b),
            ) => vec![*a, *b],
            Self::If(a, b, c) | Self::Act(Act::If(a, b, c)) => vec![*a, *b, *c],
            Self::Call(_, nodes)
            | Self::And(nodes)
            | Self::Or(nodes)
            | Self::Native(_, nodes)
            | Self::Tuple(nodes)
            | Self::Record(_, nodes)
            | Self::Set(SetOp::List(nodes) | SetOp::Product(_, nodes))
            | Self::Act(Act::All(nodes) | Act::Any(nodes) | Act::Call(_, nodes) | Act::Changes(nodes)) => {
                nodes.to_vec()
            }
        };
        (nodes, Vec::new())
    }
}
