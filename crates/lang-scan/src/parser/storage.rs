//! Gives what is declared its variables in the controller.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use certes_controller::{BuildError, Clause, Expr, Op, Stmt, Type, Value, Var};
use certes_syntax::{Cursor, Span};

use super::platform::Limit;
use super::{Parsed, Parser};
use crate::lexer::{Kind, Token};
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
    at_address: HashMap<String, Meaning>,
    /// The global variable that is declared at each address.
    global_at: HashMap<String, (String, Span)>,
    /// For the inputs, outputs and memory, the size of the first address.
    sizes: HashMap<char, char>,
    /// Whether no other program runs beside this one.
    pub(super) is_alone: bool,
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

/// An address such as `%IX0.1`.
struct Address {
    area: char,
    size: char,
    /// It in one spelling, unless it is left open as in `%I*`.
    key: Option<String>,
}

impl Address {
    fn parse(text: &str) -> Option<Self> {
        let text = text.to_uppercase();
        let area = text[1..].chars().next().filter(|area| "IQM".contains(*area))?;
        let size = text[2..].chars().next().filter(|size| "XBWDL".contains(*size));
        let place = &text[2 + usize::from(size.is_some())..];
        let size = size.unwrap_or('X');
        let numbers = || place.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u64>>>();
        let key = if place == "*" { None } else { Some(format!("{area}{size}{:?}", numbers()?)) };
        Some(Self { area, size, key })
    }

    fn ty(&self) -> Type {
        match self.size {
            'X' => Type::Bool,
            'B' => Type::USINT,
            'W' => Type::UINT,
            'D' => Type::UDINT,
            _ => Type::ULINT,
        }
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

    pub(super) fn note_global_at(&mut self, address: Option<Token<'_>>, name: Token<'_>) {
        if let Some(key) = address.and_then(|address| Address::parse(address.text)?.key) {
            self.storage.global_at.entry(key).or_insert((name.text.to_owned(), name.span));
        }
    }

    fn address(&self, token: Token<'_>) -> Parsed<Address> {
        Address::parse(token.text)
            .ok_or_else(|| self.error(token.span, "expected an address, such as %IX0.1 or %QW2"))
    }

    /// What is known to be at an address. A global variable that is declared there comes first, unless it is `asker`.
    fn known_at(&mut self, address: &Address, asker: Span) -> Parsed<Option<Meaning>> {
        let Some(key) = &address.key else { return Ok(None) };
        match self.storage.global_at.get(key).cloned() {
            Some((name, span)) if span != asker => {
                self.global(Token { kind: Kind::Word, text: &name, span }).map(Some)
            }
            _ => Ok(self.storage.at_address.get(key).cloned()),
        }
    }

    /// An address that a body uses in place of a name.
    pub(super) fn direct(&mut self, token: Token<'_>) -> Parsed<Meaning> {
        let address = self.address(token)?;
        if !self.storage.is_reading_file {
            return self.resolve(token);
        } else if let Some(known) = self.known_at(&address, token.span)? {
            return Ok(known);
        }
        let meaning = self.at_address(token.text, token, &address.ty().into(), token.span)?;
        self.declare(token, meaning.clone(), false).map(|()| meaning)
    }

    /// A variable of the unit at hand. If it has an address, that decides who assigns it.
    pub(super) fn located(
        &mut self,
        name: Token<'_>,
        address: Option<Token<'_>>,
        shape: &Shape,
        storage: Storage,
    ) -> Parsed<Meaning> {
        let full_name = self.unit.qualified(name.text);
        let Some(token) = address else { return self.allocate(&full_name, shape, storage, name.span) };
        let address = self.address(token)?;
        match (self.known_at(&address, name.span)?, shape) {
            (None, _) => self.at_address(&full_name, token, shape, name.span),
            (Some(Meaning::Var(var)), Shape::Simple(simple))
                if *var.ty() == simple.ty
                    && simple.range.is_none()
                    && simple.initial.as_ref().is_none_or(|initial| initial == var.initial()) =>
            {
                Ok(Meaning::Var(var))
            }
            _ => Err(self.unsupported_at(token.span, "two different declarations at one address are")),
        }
    }

    fn at_address(&mut self, name: &str, token: Token<'_>, shape: &Shape, span: Span) -> Parsed<Meaning> {
        let address = self.address(token)?;
        let storage = match address.area {
            'I' => Storage::Sensed,
            'Q' => Storage::Driven,
            _ => Storage::Global,
        };
        let meaning = self.allocate(name, shape, storage, span)?;
        if let Some(key) = address.key {
            let first_size = *self.storage.sizes.entry(address.area).or_insert(address.size);
            let may_overlap = first_size != address.size || !matches!(shape, Shape::Simple(_));
            // Inputs that overlap have fewer values than those that do not.
            if may_overlap && address.area != 'I' {
                self.limit(Limit::Overlap);
            }
            self.storage.at_address.insert(key, meaning.clone());
        }
        Ok(meaning)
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
