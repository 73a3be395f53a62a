//! Reads and assigns what a path stands for.

use certes_controller::{BuildError, Expr, Kind, Op, Stmt, Type, Var};
use certes_syntax::{Cursor, Diagnostic, Span};

use super::arithmetic::{on_bits, unsigned};
use super::operand::{Form, Operand};
use super::storage::is_within;
use super::{Parsed, Parser};
use crate::names::Meaning;

/// The value at `index`, where the first of `values` is at `first`. Halving keeps it shallow.
pub(super) fn pick(index: &Expr, first: i128, values: &[Expr]) -> Result<Expr, BuildError> {
    if let [only] = values {
        return Ok(only.clone());
    }
    let (low, high) = values.split_at(values.len() / 2);
    let middle = first + low.len() as i128;
    let is_low = index.with(Op::Lt, Expr::literal(middle, index.ty())?)?;
    Expr::apply(Op::Ite, [is_low, pick(index, first, low)?, pick(index, middle, high)?])
}

fn mask(position: u32, ty: &Type) -> Result<Expr, BuildError> {
    Expr::literal(1 << position, &unsigned(ty))?.convert(ty)
}

/// How a variable is read.
pub(super) type Reader<'r> = &'r dyn Fn(&Var) -> Result<Expr, BuildError>;

impl Parser<'_> {
    /// Unless it is an array, a struct or no value at all.
    pub(super) fn type_of(&self, meaning: &Meaning) -> Option<Type> {
        match meaning.sample() {
            Meaning::Var(var) => Some(var.ty().clone()),
            Meaning::Constant(value) => Some(value.ty().clone()),
            Meaning::Bit(..) => Some(Type::Bool),
            Meaning::Element(array, ..) => match self.type_of(array)? {
                Type::Array(array) => Some(array.element().clone()),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn load(&mut self, meaning: &Meaning, span: Span) -> Parsed<Expr> {
        self.load_with(meaning, span, &|var| Ok(var.into()))
    }

    pub(super) fn load_with(&mut self, meaning: &Meaning, span: Span, read: Reader<'_>) -> Parsed<Expr> {
        let value = match meaning {
            Meaning::Var(var) => {
                self.unit.instance.uses.mentioned.insert(var.clone());
                // A requirement sees an input as it was sensed.
                let sensed = self.names.sensed.get(var).filter(|_| !self.has_prelude());
                read(sensed.unwrap_or(var)).map(|value| value.at(span))
            }
            Meaning::Constant(value) => Ok(value.clone().at(span)),
            Meaning::Element(array, index, whole) => {
                self.load_with(array, span, read)?.index(index).map(|element| element.at(*whole))
            }
            Meaning::Bit(owner, position) => {
                let owner = self.load_with(owner, span, read)?;
                let masked =
                    mask(*position, owner.ty()).and_then(|mask| on_bits(Op::And, &[owner.clone(), mask]));
                masked.and_then(|masked| masked.with(Op::Ne, Expr::literal(0, owner.ty())?))
            }
            Meaning::Picked(group, index) => {
                self.spend(group.items.len())?;
                let load_all = |this: &mut Self| {
                    group.items.iter().map(|item| this.load_with(item, span, read)).collect()
                };
                let values: Vec<_> = self.nested(load_all)?;
                pick(index, group.indices().map_or(0, |(first, _)| first), &values)
            }
            _ => return Err(self.no_variable(span)),
        };
        self.built(span, value)
    }

    fn no_variable(&self, span: Span) -> Diagnostic {
        self.error(span, format!("`{}` is not a variable", self.source.one_line(span)))
    }

    /// The statements that assign a value of the place's type.
    pub(super) fn store(&mut self, place: &Meaning, value: Expr, span: Span) -> Parsed<Vec<Stmt>> {
        let statement = match place {
            Meaning::Var(var) => return self.store_in(var, value, span),
            Meaning::Element(..) => Stmt::assign(self.load(place, span)?, value),
            Meaning::Bit(owner, position) => {
                let old = self.load(owner, span)?;
                let new = mask(*position, old.ty()).and_then(|mask| {
                    let set = on_bits(Op::Or, &[old, mask.clone()])?;
                    Expr::apply(Op::Ite, [value, set.clone(), on_bits(Op::Xor, &[set, mask])?])
                });
                let new = self.built(span, new)?;
                return self.store(owner, new, span);
            }
            Meaning::Picked(..) => {
                let held = self.scratch(value.ty(), span)?;
                let hold = self.built(span, Stmt::assign(&held, value))?;
                let stores =
                    self.in_each(place, span, &mut |this, item| this.store(item, Expr::from(&held), span))?;
                return Ok([vec![hold], stores].concat());
            }
            Meaning::Constant(_) if self.is_plain() => {
                return Err(self.error(span, "this cannot be assigned: it is a constant, or counts a loop"));
            }
            _ => return Err(self.no_variable(span)),
        };
        self.built(span, statement).map(|statement| vec![statement])
    }

    fn store_in(&mut self, var: &Var, value: Expr, span: Span) -> Parsed<Vec<Stmt>> {
        let uses = &mut self.unit.instance.uses;
        uses.mentioned.insert(var.clone());
        uses.assigned.insert(var.clone());
        if self.is_plain() && self.storage.inputs.contains(var) {
            // The file is read again, and then this is no input.
            self.storage.assigned.insert(var.name().to_owned());
            return Ok(Vec::new());
        }
        let mut statements = vec![Stmt::assign(Expr::from(var).at(span), value)];
        if let Some(range @ [low, high]) = self.storage.ranges.get(var) {
            let statement = format!("the value is in {low}..{high}");
            statements.push(
                is_within(&var.into(), range)
                    .and_then(|holds| Stmt::oblige(Kind::Range, statement, holds, span)),
            );
        }
        self.built(span, statements.into_iter().collect())
    }

    /// Runs the statements for the one item that `meaning` is in the scan.
    pub(super) fn in_each(
        &mut self,
        meaning: &Meaning,
        span: Span,
        statements: &mut dyn FnMut(&mut Self, &Meaning) -> Parsed<Vec<Stmt>>,
    ) -> Parsed<Vec<Stmt>> {
        let Meaning::Picked(group, index) = meaning else { return statements(self, meaning) };
        self.spend(group.items.len())?;
        let mut arms = Vec::new();
        for (at, item) in (group.indices().map_or(0, |(first, _)| first)..).zip(&group.items) {
            let is_picked = Expr::literal(at, index.ty()).and_then(|at| index.with(Op::Eq, at));
            arms.push((
                self.built(span, is_picked)?,
                self.nested(|this| this.in_each(item, span, statements))?,
            ));
        }
        self.built(span, Stmt::branch(arms, Vec::new())).map(|branch| vec![branch])
    }

    /// The statements that give a place an operand's value, whole arrays and structs included.
    pub(super) fn assign(&mut self, place: &Meaning, operand: &Operand, span: Span) -> Parsed<Vec<Stmt>> {
        match (self.type_of(place), &operand.form) {
            (Some(ty), _) => self.stored(operand, &ty).and_then(|value| self.store(place, value, span)),
            (None, Form::Whole(source)) => self.copy(place, source, span),
            (None, _) if matches!(place.sample(), Meaning::Group(_)) => {
                Err(self.error(operand.span, "expected an array or a struct"))
            }
            (None, _) => Err(self.no_variable(span)),
        }
    }

    /// Both must have one shape.
    pub(super) fn copy(&mut self, place: &Meaning, source: &Meaning, span: Span) -> Parsed<Vec<Stmt>> {
        match (place.sample(), source.sample()) {
            (Meaning::Group(to), Meaning::Group(from))
                if to.keys == from.keys && to.items.len() == from.items.len() =>
            {
                let mut statements = Vec::new();
                for position in 0..to.items.len() {
                    let place = self.item_at(place, position)?;
                    let source = self.item_at(source, position)?;
                    statements.extend(self.nested(|this| this.copy(&place, &source, span))?);
                }
                Ok(statements)
            }
            (Meaning::Instance(_), _) => Err(self.unsupported_at(span, "copying an instance is")),
            _ if self.type_of(place).is_some() && self.type_of(place) == self.type_of(source) => {
                let value = self.load(source, span)?;
                self.store(place, value, span)
            }
            _ => Err(self.error(span, "these are of different types")),
        }
    }

    /// An item or a field of whichever group `meaning` is.
    fn item_at(&mut self, meaning: &Meaning, position: usize) -> Parsed<Meaning> {
        self.spend(1)?;
        self.through(meaning, &mut |_, owner| {
            Ok(if let Meaning::Group(group) = owner { &group.items[position] } else { owner }.clone())
        })
    }

    /// All the variables that a place may have.
    pub(super) fn variables_of(&mut self, meaning: &Meaning) -> Parsed<Vec<Var>> {
        let mut found = Vec::new();
        let mut pending = vec![meaning];
        while let Some(next) = pending.pop() {
            self.spend(1)?;
            match next {
                Meaning::Var(var) => found.push(var.clone()),
                Meaning::Group(group) | Meaning::Picked(group, _) => pending.extend(group.items.iter().rev()),
                Meaning::Bit(owner, _) => pending.push(owner),
                _ => {}
            }
        }
        Ok(found)
    }

    /// The statements that put back the initial values.
    pub(super) fn resets(&mut self, meaning: &Meaning, span: Span) -> Parsed<Vec<Stmt>> {
        let reset = |var: &Var| Stmt::assign(var, Expr::literal(var.initial().clone(), var.ty())?);
        let variables = self.variables_of(meaning)?;
        self.built(span, variables.iter().map(reset).collect())
    }
}
