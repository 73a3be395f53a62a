//! Adds nodes: works out what each reads and costs, and from that folds it or has it remembered.

use std::sync::atomic::AtomicU32;

use super::frame::Env;
use super::{Compiled, Compiler};
use crate::eval::{Eval, Evaluator};
use crate::fault::Cause;
use crate::program::{Act, Facts, Lifetime, MOST_INPUTS, Memo, NodeId, Op, Read, SetOp, Slot};
use crate::value::Value;

/// A constant that takes more turns than this is left until it is needed.
const FOLDING_TICKS: u32 = 2_000;
const WORTH_REMEMBERING: u32 = 16;
const COST_OF_LOOKING_UP: u32 = 5;
/// The usual number of turns of a loop.
const TURNS: u32 = 6;
/// A wider row takes longer to clear, and spans more lines of the cache.
const MOST_COLUMNS: u32 = 31;
const TALLEST: u32 = 24;

impl Compiler<'_> {
    /// Adds a node as it is.
    pub(super) fn push(&mut self, op: Op) -> NodeId {
        let (parts, bound) = op.parts();
        let facts = |node: &NodeId| self.program.facts(*node);
        let mut reads = Vec::from_iter(parts.iter().flat_map(|part| facts(part).reads.iter().copied()));
        reads.extend(match op {
            Op::Slot(slot) | Op::Checked(slot) | Op::Act(Act::Assign(slot, _) | Act::AssignIn(slot, _)) => {
                Some(Read::Slot(slot))
            }
            Op::Cached(slot, Lifetime::Scope, _) => Some(Read::Cache(slot)),
            Op::Call(function, _) | Op::Act(Act::Call(function, _)) => Some(Read::Function(function)),
            _ => None,
        });
        let mut reads = self.program.settle(reads);
        reads.retain(|read| !matches!(read, Read::Slot(slot) | Read::Cache(slot) if bound.contains(slot)));
        let height = match op {
            Op::Deep(_) => 0,
            _ => 1 + parts.iter().map(|part| facts(part).height).max().unwrap_or(0),
        };
        let cost = self.cost(&op, &parts).min(1_000);
        self.program.facts.push(Facts { place: self.place, reads: reads.into(), cost, height });
        if parts.iter().any(|part| self.register_readers.contains(part)) {
            self.register_readers.insert(self.program.ops.len() as NodeId);
        }
        self.program.ops.push(op);
        self.program.ops.len() as NodeId - 1
    }

    fn cost(&self, op: &Op, parts: &[NodeId]) -> u32 {
        let cost = |node: &NodeId| self.program.facts(*node).cost;
        let all = parts.iter().map(cost).fold(0, u32::saturating_add).min(1 << 20);
        match op {
            Op::Constant(_) | Op::Slot(_) => 0,
            Op::Once(..) | Op::Cached(_, Lifetime::State | Lifetime::Step, _) => 1,
            Op::Memo(..) => COST_OF_LOOKING_UP + all / 8,
            Op::Cached(..) => 1 + all / 2,
            Op::And(_) | Op::Or(_) | Op::If(..) => 1 + (parts.first().map_or(0, cost) + all) / 2,
            Op::Forall(bind)
            | Op::Exists(bind)
            | Op::Choose(bind)
            | Op::Fold(bind, ..)
            | Op::Function(bind)
            | Op::Set(SetOp::Filter(bind) | SetOp::Map(bind)) => {
                8 + cost(&bind.set) + TURNS * (2 + cost(&bind.body))
            }
            Op::In(_, set) if matches!(self.program.op(self.program.bare(*set)), Op::Set(_)) => 16 + all,
            Op::In(_, set)
                if self.program.constant(*set).is_some_and(|set| self.program.heap.is_bisected(set)) =>
            {
                40 + all
            }
            Op::In(..) => 6 + all,
            Op::Apply(..) | Op::Field(..) => 3 + all,
            Op::Call(..) | Op::Enabled(_) | Op::Subset(..) => 32 + all,
            Op::Set(SetOp::Range(..)) => 1 + all,
            Op::Set(SetOp::List(_)) | Op::Tuple(_) | Op::Record(..) | Op::Native(..) => 10 + all,
            Op::Set(_) | Op::Except(..) => 16 + all,
            _ => 1 + all,
        }
    }

    /// Adds an expression's node, or something faster with the same value.
    pub(super) fn add(&mut self, op: Op) -> NodeId {
        self.shared(op, Self::add_new)
    }

    fn add_new(&mut self, op: Op) -> NodeId {
        // These are better gone through than listed.
        let is_generated = matches!(
            op,
            Op::Set(SetOp::Range(..) | SetOp::Subsets(_) | SetOp::Functions(..) | SetOp::Product(..))
        );
        let mut node = self.push(op);
        if self.program.facts(node).height > TALLEST {
            node = self.push(Op::Deep(node));
        }
        let facts = self.program.facts(node);
        if facts.reads.is_empty() {
            return match Evaluator::new(self.program, &mut self.scratch).fold(node, FOLDING_TICKS) {
                Some(value) => self.constant(value),
                None => self.push(Op::Once(AtomicU32::new(Value::UNSET.bits()), node)),
            };
        }
        if is_generated || facts.cost < WORTH_REMEMBERING { node } else { self.remember(node) }
    }

    /// Has a node's results remembered, if its inputs are known and few.
    pub(super) fn remember(&mut self, node: NodeId) -> NodeId {
        let facts = self.program.facts(node);
        let inputs = self.program.settle(facts.reads.to_vec()).into_iter().filter_map(|read| match read {
            Read::Slot(slot) => Some(Some(slot)),
            Read::Cache(_) => None,
            Read::Function(_) => Some(None),
        });
        match inputs.collect::<Option<Box<[_]>>>() {
            Some(inputs) if inputs.len() <= MOST_INPUTS && !matches!(self.program.op(node), Op::Memo(..)) => {
                let saving = (facts.cost.max(WORTH_REMEMBERING) - COST_OF_LOOKING_UP) as i32;
                let memo = self.new_memo(inputs, saving);
                self.push(Op::Memo(Box::new(memo), node))
            }
            _ => node,
        }
    }

    /// Takes the next column of the table for these inputs.
    fn new_memo(&mut self, inputs: Box<[Slot]>, saving: i32) -> Memo {
        let padded = std::array::from_fn(|at| inputs.get(at).copied().unwrap_or_default());
        let arity = inputs.len() as u32;
        let (table, columns) = self.open_tables.entry(inputs).or_insert((0, MOST_COLUMNS));
        if *columns == MOST_COLUMNS {
            (*table, *columns) = (self.program.tables, 0);
            self.program.tables += 1;
        }
        let memo = Memo {
            number: self.program.memos,
            table: *table,
            column: *columns,
            saving,
            inputs: padded,
            arity,
        };
        *columns += 1;
        self.program.memos += 1;
        memo
    }

    pub(crate) fn constant(&mut self, value: Value) -> NodeId {
        let node = self.constants.get(&value).copied().unwrap_or_else(|| self.push(Op::Constant(value)));
        *self.constants.entry(value).or_insert(node)
    }

    pub(super) fn truth(&self, node: NodeId) -> Option<bool> {
        self.program.constant(node)?.as_boolean()
    }

    /// A node that is an error if it is ever evaluated.
    pub(super) fn failure(&mut self, cause: Cause, message: impl Into<String>) -> NodeId {
        let problem = self.problem(cause, message);
        self.push(Op::Fail(Box::new(problem)))
    }

    /// Evaluates something now, however long it takes.
    pub(crate) fn compute<T>(&mut self, work: impl FnOnce(&mut Evaluator<'_>) -> Eval<T>) -> Compiled<T> {
        Evaluator::new(self.program, &mut self.scratch).finish(work)
    }

    pub(super) fn text(&mut self, text: &str) -> Compiled<Value> {
        let at = self.constant(Value::TRUE);
        self.compute(|evaluator| evaluator.text(at, text))
    }

    pub(super) fn not(&mut self, operand: NodeId) -> NodeId {
        self.add(Op::Not(operand))
    }

    /// The conjunction if `unit` is true, and otherwise the disjunction.
    pub(super) fn junction(&mut self, unit: bool, mut operands: Vec<NodeId>) -> NodeId {
        operands.retain(|&operand| self.truth(operand) != Some(unit));
        if let Some(decisive) = operands.iter().position(|&operand| self.truth(operand).is_some()) {
            operands.truncate(decisive + 1);
        }
        while let [.., test, last] = operands[..]
            && !unit
            && self.is_bookkeeping(test, &[last])
        {
            operands.truncate(operands.len() - 2);
            operands.push(self.constant(Value::TRUE));
        }
        match operands[..] {
            [] => self.constant(Value::boolean(unit)),
            [only] => only,
            _ => self.add(if unit { Op::And(operands.into()) } else { Op::Or(operands.into()) }),
        }
    }

    pub(super) fn is_act(&self, node: NodeId) -> bool {
        matches!(self.program.op(node), Op::Act(_))
    }

    /// Makes a frame's body start by forgetting what the frame's thunks held.
    pub(super) fn close(&mut self, env: Env, body: NodeId) -> NodeId {
        let reads = &self.program.facts(body).reads;
        let caches = self.frames[env].caches.iter().copied();
        let used = Box::from_iter(caches.filter(|&slot| reads.binary_search(&Read::Cache(slot)).is_ok()));
        self.after_reset(used, body)
    }

    pub(super) fn after_reset(&mut self, slots: Box<[u32]>, body: NodeId) -> NodeId {
        if slots.is_empty() {
            return body;
        } else if !self.is_act(body) {
            return self.add(Op::Reset(slots, body));
        }
        let reset = self.push(Op::Act(Act::Reset(slots.clone())));
        let both = self.all(vec![reset, body]);
        let reads = &mut self.program.facts[both as usize].reads;
        let is_outer =
            |read: &Read| !matches!(read, Read::Slot(slot) | Read::Cache(slot) if slots.contains(slot));
        *reads = reads.iter().copied().filter(is_outer).collect();
        both
    }

    /// The conjunction of actions and tests.
    pub(super) fn all(&mut self, conjuncts: Vec<NodeId>) -> NodeId {
        let is_led_by_false = conjuncts
            .iter()
            .find(|&&node| self.truth(node) != Some(true))
            .is_some_and(|&node| self.truth(node).is_some());
        if is_led_by_false || !conjuncts.iter().any(|&node| self.is_act(node)) {
            return self.junction(true, conjuncts);
        }
        // The reads come from the conjuncts as given, since some have had slots taken out of theirs.
        let whole = self.push(Op::Act(Act::All(conjuncts.as_slice().into())));
        let flat = conjuncts.iter().flat_map(|node| match self.program.op(*node) {
            Op::Act(Act::All(inner)) => &inner[..],
            Op::Constant(Value::TRUE) => &[],
            _ => std::slice::from_ref(node),
        });
        self.program.ops[whole as usize] = Op::Act(Act::All(flat.copied().collect()));
        whole
    }

    /// The disjunction of actions and tests.
    pub(super) fn any(&mut self, mut options: Vec<NodeId>) -> NodeId {
        options.retain(|&option| self.truth(option) != Some(false));
        if options.len() == 1 || !options.iter().any(|&node| self.is_act(node)) {
            return self.junction(false, options);
        }
        let flat = options.iter().flat_map(|node| match self.program.op(*node) {
            Op::Act(Act::Any(inner)) => &inner[..],
            _ => std::slice::from_ref(node),
        });
        let op = Op::Act(Act::Any(flat.copied().collect()));
        self.push(op)
    }

    pub(super) fn choice(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        match self.truth(condition) {
            Some(truth) => [otherwise, then][usize::from(truth)],
            None if self.is_bookkeeping(condition, &[then, otherwise]) => self.constant(Value::TRUE),
            None if self.is_act(then) || self.is_act(otherwise) => {
                self.push(Op::Act(Act::If(condition, then, otherwise)))
            }
            None => self.add(Op::If(condition, then, otherwise)),
        }
    }
}
