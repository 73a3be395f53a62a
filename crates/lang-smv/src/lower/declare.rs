//! Turns declarations into the system's variables.

use certes_model_check::system::{self, Domain, Moment};
use certes_syntax::{Span, with_stack};

use super::names::{Entry, Named, Scope};
use super::{Lowered, Lowering, Meaning};
use crate::ast::{Element, Form, Id, Role, Type};

/// Each element of an array is a variable.
const WIDEST_INDEX: u32 = 16;

impl Lowering<'_> {
    /// Declares the variable of the entry at `index`, or each element of an array.
    pub(super) fn declare(&mut self, index: usize, role: Role, ty: &Type, scope: Scope) -> Lowered<Meaning> {
        let (name, named) = self.names.table.get_index(index).expect("entries are never removed");
        let (name, span) = (name.clone(), named.span);
        let domain = match &ty.element {
            Element::Boolean => Domain::All(system::Type::Bool),
            Element::Integer => Domain::All(system::Type::Int),
            Element::Real => Domain::All(system::Type::Real),
            &Element::Word { width, signed } => {
                Domain::All(system::Type::Word { width: self.width(width, scope)?, signed })
            }
            &Element::Range(range) => self.range(range, scope).map(|(low, high)| Domain::Range(low, high))?,
            Element::Enumeration(values) => Domain::Enumeration(values.clone()),
        };
        let (ranges, elements) = self.dimensions(&ty.dimensions, scope)?;
        self.count_names(elements - 1, span)?;
        self.names.elements += elements - 1;
        self.elements(name, role, &domain, &ranges, span)
    }

    /// Refuses arrays that have too many elements between them, before any is declared.
    pub(super) fn count_elements(&mut self) -> Lowered<()> {
        let mut total = 0_usize;
        for index in 0..self.names.table.len() {
            if let Named { entry: Entry::Variable(_, ty, scope), span, .. } = &self.names.table[index] {
                let (dimensions, scope, span) = (ty.dimensions.clone(), *scope, *span);
                total = total.saturating_add(self.dimensions(&dimensions, scope)?.1 - 1);
                self.count_names(total.saturating_sub(self.names.elements), span)?;
            }
        }
        Ok(())
    }

    /// The range of each dimension, and the number of elements.
    pub(super) fn dimensions(&mut self, written: &[Id], scope: Scope) -> Lowered<(Vec<(i64, i64)>, usize)> {
        let ranges: Vec<_> =
            written.iter().map(|&indices| self.indices(indices, scope)).collect::<Lowered<_>>()?;
        let length = |&(low, high): &(i64, i64)| {
            usize::try_from(high.abs_diff(low)).unwrap_or(usize::MAX).saturating_add(1)
        };
        let elements = ranges.iter().map(length).fold(1, usize::saturating_mul);
        Ok((ranges, elements))
    }

    fn indices(&mut self, id: Id, scope: Scope) -> Lowered<(i64, i64)> {
        let node = &self.tree.nodes[id];
        if node.form != Form::WordIndices {
            return self.range(id, scope);
        }
        match self.width(node.operands[0], scope)? {
            width @ 1..=WIDEST_INDEX => Ok((0, (1 << width) - 1)),
            _ => Err(self
                .places
                .unsupported(node.span, format!("an index outside the limit of 1 to {WIDEST_INDEX} bits"))),
        }
    }

    fn elements(
        &mut self,
        name: String,
        role: Role,
        domain: &Domain,
        ranges: &[(i64, i64)],
        span: Span,
    ) -> Lowered<Meaning> {
        if let [(low, high), inner @ ..] = ranges {
            let elements = (*low..=*high).map(|index| {
                with_stack(|| self.elements(format!("{name}[{index}]"), role, domain, inner, span))
            });
            return Ok(Meaning::Array(*low, elements.collect::<Lowered<_>>()?));
        }
        self.spend(
            if let Domain::Enumeration(values) = domain { values.len() } else { 1 } + name.len() / 64,
            span,
        )?;
        let variable = self.change(span, |system| {
            let variable = if role == Role::Input {
                system.input(name, domain.clone())?
            } else {
                system.state(name, domain.clone())?
            };
            if role == Role::Frozen {
                system.assign(Moment::Next, variable, variable, span)?;
            }
            Ok(variable)
        });
        if let (Role::Frozen, &Ok(variable)) = (role, &variable) {
            self.names.frozen.push(variable);
        }
        // An input with one value is that value, and so makes no invariant one about steps.
        match domain {
            _ if role != Role::Input => variable,
            &Domain::Range(low, high) if low == high => variable.map(|_| self.terms().integer(low)),
            Domain::Enumeration(values) if let [only] = &values[..] => {
                variable.and_then(|_| self.build(span, |terms| terms.constant(only.clone())))
            }
            _ => variable,
        }
        .map(Meaning::One)
    }

    pub(super) fn range(&mut self, id: Id, scope: Scope) -> Lowered<(i64, i64)> {
        let node = &self.tree.nodes[id];
        if node.form != Form::Range {
            return Err(self.places.error(node.span, "expected a range such as `0..7`"));
        }
        match (self.constant(node.operands[0], scope)?, self.constant(node.operands[1], scope)?) {
            (low, high) if low > high => {
                Err(self.places.error(node.span, format!("the range {low}..{high} is empty")))
            }
            range => Ok(range),
        }
    }

    pub(super) fn width(&mut self, id: Id, scope: Scope) -> Lowered<u32> {
        let width = self.constant(id, scope)?;
        u32::try_from(width)
            .map_err(|_| self.places.error(self.tree.span(id), format!("{width} is not a number of bits")))
    }
}
