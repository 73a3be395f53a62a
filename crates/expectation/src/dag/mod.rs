//! Simplified expressions in which equal parts are one node, so that branches and unrollings share them.
//!
//! Simplification keeps the value of an expression, and may narrow its type. What remains is `Not`, `And`,
//! `Or`, `Le`, `Eq`, `Ite`, `Embed`, the two implications, `Min`, `Max`, weighted sums, truncated `Sub`,
//! `Mul`, `Div`, `Mod`, the operations on lists, calls and quantifiers.

mod arithmetic;
mod logic;
mod substitute;

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::error::Result;
use crate::program::expr::{Kind, Stamp};
use crate::program::var::serial;
use crate::{BigRational, Budget, Error, Expr, Function, Op, Program, Type, Value, Var};

const MAX_NODES: usize = 4_000_000;
/// A node with its operands, numbers and entries in tables, roughly.
const NODE_BYTES: usize = 400;
/// Dead nodes are not looked for in a table smaller than this.
const FIRST_SWEEP: usize = 200_000;

pub(crate) struct Dag<'a> {
    pub(crate) program: &'a Program,
    pub(crate) budget: &'a Budget,
    id: u64,
    nodes: HashTable<(u64, Expr)>,
    made: u64,
    steps: u32,
    next_sweep: usize,
    /// Work fails past this many live nodes.
    pub(crate) limit: usize,
    memory: substitute::Memory,
    remembered: usize,
    inlined: FxHashMap<(Function, Vec<Expr>), Expr>,
    /// The variable that a bound one is renamed to. Always using the same keeps equal parts equal.
    renamed: FxHashMap<Var, Var>,
}

impl<'a> Dag<'a> {
    pub(crate) fn new(program: &'a Program, budget: &'a Budget) -> Self {
        let (nodes, memory, inlined, renamed) = Default::default();
        let (next_sweep, limit) = (FIRST_SWEEP, MAX_NODES);
        Self {
            program,
            budget,
            id: serial(),
            nodes,
            made: 0,
            steps: 0,
            next_sweep,
            limit,
            memory,
            remembered: 0,
            inlined,
            renamed,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    fn owns(&self, expr: &Expr) -> bool {
        expr.stamp().graph == self.id
    }

    fn intern(&mut self, kind: Kind, operands: Vec<Expr>, ty: Type) -> Expr {
        let hash = FxBuildHasher.hash_one((&kind, &operands));
        let is_it =
            |(own, node): &(u64, Expr)| *own == hash && node.operands() == operands && *node.kind() == kind;
        if let Some((_, node)) = self.nodes.find(hash, is_it) {
            return node.clone();
        }
        self.made += 1;
        let node = Expr::stamped(kind, operands, ty, Stamp { graph: self.id, rank: self.made });
        self.nodes.insert_unique(hash, (hash, node.clone()), |entry| entry.0);
        node
    }

    /// Counts a unit of work, and now and then checks the limits.
    pub(crate) fn step(&mut self) -> Result<()> {
        self.steps = self.steps.wrapping_add(1);
        if !self.steps.is_multiple_of(256) {
            return Ok(());
        }
        self.budget.check()?;
        if self.len() > self.next_sweep || self.remembered > 4 * self.next_sweep {
            self.sweep();
            self.budget.check_memory(self.len() * NODE_BYTES)?;
            if self.len() > self.limit {
                return Err(Error::limitation(format!(
                    "the condition has more than the limit of {} parts",
                    self.limit
                )));
            }
        }
        Ok(())
    }

    /// Forgets the nodes that only the table holds. Parents go first, and so release their operands.
    fn sweep(&mut self) {
        self.memory.values_mut().for_each(|known| *known = FxHashMap::default());
        self.remembered = 0;
        let mut all = Vec::from_iter(self.nodes.drain());
        all.sort_unstable_by_key(|(_, node)| node.stamp().rank);
        while let Some(entry) = all.pop() {
            if entry.1.is_shared() {
                self.nodes.insert_unique(entry.0, entry, |entry| entry.0);
            }
        }
        self.next_sweep = (2 * self.len()).min(self.limit) + FIRST_SWEEP;
    }

    fn node(&mut self, op: Op, operands: &[&Expr], ty: Type) -> Expr {
        self.intern(Kind::Apply(op), operands.iter().copied().cloned().collect(), ty)
    }

    /// A node whose two operands may be swapped.
    fn symmetric(&mut self, op: Op, a: &Expr, b: &Expr, ty: Type) -> Expr {
        let order = |operand: &Expr| (operand.as_literal().is_some(), operand.stamp().rank);
        self.node(op, &if order(a) <= order(b) { [a, b] } else { [b, a] }, ty)
    }

    /// A truth value or a number.
    pub(crate) fn literal(&mut self, value: impl Into<Value>) -> Expr {
        let value = value.into();
        let ty = match &value {
            Value::Real(number) => Type::of_number(number),
            Value::Bool(_) => Type::Bool,
            _ => Type::EUReal,
        };
        self.intern(Kind::Literal(value), Vec::new(), ty)
    }

    pub(crate) fn var(&mut self, var: &Var) -> Expr {
        self.intern(Kind::Var(var.clone()), Vec::new(), var.ty().clone())
    }

    /// A node like `model` over simplified operands. It binds nothing that they did not already have bound.
    pub(crate) fn rebuild(&mut self, model: &Expr, operands: Vec<Expr>) -> Result<Expr> {
        if self.owns(model) && operands == model.operands() {
            return Ok(model.clone());
        }
        Ok(match model.kind() {
            Kind::Literal(value) => self.literal(value.clone()),
            Kind::Var(var) => self.var(var),
            Kind::Apply(op) => self.apply(*op, model.sort(), &operands),
            Kind::Call(function) => return self.call(function, operands),
            Kind::Let(var) => return self.substitute(&operands[1], [(var.clone(), operands[0].clone())]),
            Kind::Bind(binder) => self.bind((**binder).clone(), operands),
            Kind::Linear(weights) => {
                let constant = weights[operands.len()].0.clone();
                self.sum(weights.iter().map(|weight| &weight.0).zip(&operands), constant)
            }
            Kind::Mark(note) => self.mark(note, operands),
            Kind::Invalid(message) => return Err(Error::invalid(&**message)),
        })
    }

    pub(crate) fn call(&mut self, function: &Function, arguments: Vec<Expr>) -> Result<Expr> {
        if !self.program.0.inlined.contains(function) {
            return Ok(self.intern(Kind::Call(function.clone()), arguments, function.result().clone()));
        }
        let key = (function.clone(), arguments);
        if let Some(known) = self.inlined.get(&key) {
            return Ok(known.clone());
        }
        let body = self.unfold(function, &key.1)?;
        self.inlined.insert(key, body.clone());
        Ok(body)
    }

    /// The body of a defined function at these arguments.
    pub(crate) fn unfold(&mut self, function: &Function, arguments: &[Expr]) -> Result<Expr> {
        let body = &self.program.0.definitions[function].body;
        self.substitute(body, function.parameters().iter().cloned().zip(arguments.iter().cloned()))
    }

    /// `ty` is the type that the operation had before its operands were narrowed.
    fn apply(&mut self, op: Op, ty: &Type, operands: &[Expr]) -> Expr {
        let on_truths = *ty == Type::Bool;
        let [one, zero] = [1, 0].map(|number: i32| BigRational::from_integer(number.into()));
        match (op, operands) {
            (Op::Not | Op::CoNot, [a]) if on_truths => self.not(a),
            (Op::Not, [a]) => {
                let zero = self.literal(0);
                self.apply(Op::Compare, ty, &[a.clone(), zero])
            }
            (Op::CoNot, [a]) => {
                let infinity = self.literal(Value::Infinity);
                self.apply(Op::CoCompare, ty, &[a.clone(), infinity])
            }
            (Op::Embed, [a]) => self.embed(a),
            (Op::Iverson, [a]) => {
                let [one, zero] = [1, 0].map(|number| self.literal(number));
                self.ite(a, &one, &zero)
            }
            (Op::And | Op::Min, [a, b]) if on_truths => self.junction(Op::And, a, b),
            (Op::Or | Op::Max, [a, b]) if on_truths => self.junction(Op::Or, a, b),
            (Op::Implies | Op::Compare, [a, b]) if on_truths => self.unless(Op::Or, a, b),
            (Op::CoImplies | Op::CoCompare, [a, b]) if on_truths => self.unless(Op::And, a, b),
            (Op::Implies | Op::CoImplies, [a, b]) => self.implication(op, a, b),
            (Op::Compare | Op::CoCompare, [_, _]) => {
                let relation = if op == Op::Compare { Op::Le } else { Op::Lt };
                let holds = self.apply(relation, &Type::Bool, operands);
                self.embed(&holds)
            }
            (Op::Min | Op::Max, [a, b]) => self.extremum(op, a, b),
            (Op::Ite, [condition, a, b]) => self.ite(condition, a, b),
            (Op::Eq, [a, b]) => self.equal(a, b),
            (Op::Le, [a, b]) | (Op::Ge, [b, a]) => self.at_most(a, b),
            (Op::Ne | Op::Lt | Op::Gt, [a, b]) => {
                let opposite = match op {
                    Op::Ne => self.equal(a, b),
                    Op::Lt => self.at_most(b, a),
                    _ => self.at_most(a, b),
                };
                self.not(&opposite)
            }
            (Op::Add, [a, b]) => self.sum([(&one, a), (&one, b)], zero),
            (Op::Sub, [a, b]) if ty.is_unsigned() => self.monus(a, b),
            (Op::Sub, [a, b]) => self.sum([(&one, a), (&-&one, b)], zero),
            (Op::Mul, [a, b]) => self.product(a, b),
            (Op::Div | Op::Mod, [a, b]) => self.division(op, a, b),
            (Op::Len, [list]) => {
                let unchanged =
                    std::iter::successors(Some(list), |list| Some(&list.operands_of(Op::Store)?[0]));
                self.node(op, &[unchanged.last().unwrap_or(list)], Type::UInt)
            }
            _ => self.intern(Kind::Apply(op), operands.to_vec(), ty.clone()),
        }
    }
}
