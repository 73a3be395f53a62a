//! Gives what is declared its variables in the controller.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use certes_controller::{BuildError, Clause, Expr, Op, Stmt, Type, Value, Var};
use certes_syntax::{Cursor, Span};

use super::addresses::Addresses;
use super::platform::Limit;
use super::{Parsed, Parser};
use crate::names::Meaning;
use crate::shape::{Group, Shape, Simple};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    Constant,
    /// An input. The program assigns only a copy of it.
    Sensed,
    /// What others assign between scans: an input, and an output too if the program assigns it.
    Shared,
    /// An output if the program assigns it. Otherwise only others can, so it is an input.
    Driven,
    /// The same for a register, unless there are other programs, with which it is shared.
    Global,
    Output,
    Register,
    Temporary,
}

/// What is known of the variables of plain Structured Text.
#[derive(Default)]
pub(super) struct Ledger {
    /// The names of those that would be inputs, had the program not been seen to assign them.
    pub(super) assigned: HashSet<String>,
    /// As that was when this reading began.
    known_assigned: HashSet<String>,
    pub(super) inputs: HashSet<Var>,
    /// Those that outlive a call.
    pub(super) lasting: HashSet<Var>,
    pub(super) ranges: HashMap<Var, [Value; 2]>,
    /// The timers that a call has been read for.
    pub(super) timed: HashSet<String>,
    /// How often each name was asked for, in lower case.
    names: HashMap<String, usize>,
    pub(super) addresses: Addresses,
    /// Whether no other program runs beside this one.
    pub(super) is_alone: bool,
    /// Whether some unit has `.ENO`, so that instances must remember their calls.
    pub(super) reads_eno: bool,
    pub(super) is_retained: bool,
    pub(super) has_odd_period: bool,
    /// Whether the source is the file, in which unread declarations stand.
    pub(super) is_reading_file: bool,
}

impl Ledger {
    pub(super) fn knowing(assigned: HashSet<String>) -> Self {
        Self { known_assigned: assigned.clone(), assigned, ..Self::default() }
    }

    /// The name, with a number if it is taken. A local variable may have a global one's.
    pub(super) fn unique(&mut self, name: &str) -> String {
        let count = self.names.entry(name.to_lowercase()).or_default();
        *count += 1;
        if *count == 1 { name.to_owned() } else { format!("{name}#{count}") }
    }
}

pub(super) fn is_within(value: &Expr, [low, high]: &[Value; 2]) -> Result<Expr, BuildError> {
    let compared = |op, end: &Value| value.with(op, Expr::literal(end.clone(), value.ty())?);
    compared(Op::Ge, low)?.with(Op::And, compared(Op::Le, high)?)
}

impl Parser<'_> {
    /// A temporary for a value on its way.
    pub(super) fn scratch(&mut self, ty: &Type, span: Span) -> Parsed<Var> {
        let name = self.storage.unique("value#");
        self.build(span, |builder| builder.temporary(&name, ty.clone(), None))
    }

    pub(super) fn allocate(
        &mut self,
        name: &str,
        shape: &Shape,
        storage: Storage,
        span: Span,
    ) -> Parsed<Meaning> {
        let name = if self.is_plain() { self.storage.unique(name) } else { name.to_owned() };
        let storage = match storage {
            Storage::Global if !self.storage.is_alone => Storage::Shared,
            other => other,
        };
        if storage == Storage::Shared {
            self.limit(Limit::Preemption);
        }
        self.allocate_part(name, shape, storage, span)
    }

    fn allocate_part(
        &mut self,
        name: String,
        shape: &Shape,
        storage: Storage,
        span: Span,
    ) -> Parsed<Meaning> {
        self.spend(1 + name.len() / 16)?;
        match shape {
            Shape::Simple(simple) if storage == Storage::Constant => {
                self.builder.constant(name, simple.start());
                self.built(span, Expr::literal(simple.start(), &simple.ty)).map(Meaning::Constant)
            }
            Shape::Simple(simple) => self.variable(&name, simple, storage, span).map(Meaning::Var),
            Shape::Group(group, _) => self.nested(|this| {
                let mut items = Vec::new();
                for (position, item) in group.items.iter().enumerate() {
                    items.push(this.allocate_part(
                        name.clone() + &group.suffix(position),
                        item,
                        storage,
                        span,
                    )?);
                }
                Ok(Meaning::Group(Arc::new(Group { keys: group.keys.clone(), items })))
            }),
            Shape::Instance(maker, presets)
                if matches!(storage, Storage::Register | Storage::Output | Storage::Global) =>
            {
                self.instance(&name, *maker, presets, span)
            }
            Shape::Instance(..) => Err(self.unsupported_at(
                span,
                "an instance that is passed, shared with other programs or temporary is",
            )),
        }
    }

    /// A range is assumed of an input. Of anything else it is an invariant, or in plain Structured Text an
    /// obligation of each assignment.
    fn variable(&mut self, name: &str, simple: &Simple, storage: Storage, span: Span) -> Parsed<Var> {
        let ty = || simple.ty.clone();
        let start = Some(simple.start());
        let is_assigned = self.storage.known_assigned.contains(name);
        let var = match storage {
            Storage::Sensed | Storage::Shared | Storage::Driven | Storage::Global if !is_assigned => {
                return self.input(name, simple, span);
            }
            Storage::Sensed => {
                let input = self.input(name, simple, span)?;
                let copy =
                    self.build(span, |builder| builder.temporary(&format!("{name}.copy"), ty(), None))?;
                self.build(span, |builder| builder.push(Stmt::assign(&copy, &input)?))?;
                self.names.sensed.insert(copy.clone(), input);
                copy
            }
            Storage::Shared => {
                let input = self.input(&format!("{name}.in"), simple, span)?;
                let output = self.build(span, |builder| builder.output(name, ty(), start))?;
                self.build(span, |builder| builder.push(Stmt::assign(&output, &input)?))?;
                self.names.given.insert(output.clone(), input);
                output
            }
            Storage::Output | Storage::Driven => {
                self.build(span, |builder| builder.output(name, ty(), start))?
            }
            Storage::Temporary => self.build(span, |builder| builder.temporary(name, ty(), start))?,
            _ => self.build(span, |builder| builder.register(name, ty(), start))?,
        };
        if storage != Storage::Temporary {
            self.storage.lasting.insert(var.clone());
        }
        match &simple.range {
            Some(range) if self.is_plain() => _ = self.storage.ranges.insert(var.clone(), range.clone()),
            Some(range) => self.build(span, |builder| builder.invariant(range_clause(&var, range, span)?))?,
            None => {}
        }
        Ok(var)
    }

    fn input(&mut self, name: &str, simple: &Simple, span: Span) -> Parsed<Var> {
        let input = self.build(span, |builder| builder.input(name, simple.ty.clone()))?;
        if let Some(range) = &simple.range {
            self.build(span, |builder| {
                builder.assume(range_clause(&input, range, span)?.because("its declared range"))
            })?;
        }
        self.storage.inputs.insert(input.clone());
        Ok(input)
    }
}

fn range_clause(var: &Var, range: &[Value; 2], span: Span) -> Result<Clause, BuildError> {
    let [low, high] = range;
    Ok(Clause::new(format!("{} is in {low}..{high}", var.name()), is_within(&var.into(), range)?)?.at(span))
}
