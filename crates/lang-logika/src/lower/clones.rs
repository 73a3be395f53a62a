//! Copies of records. Slang makes one by calling the constructor with the current arguments and then copying the `var`s
//! of the body, so the `val`s of the body are computed again. vcgen keeps them, so a copy that could tell is refused.

use std::collections::HashSet;

use certes_syntax::{Span, with_stack};

use super::library::SEQUENCES;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Form, Node};
use crate::mentions::Mentions;
use crate::types::Ty;

impl<'a> Lowerer<'_, 'a> {
    /// A `val`, within a value of this type, that a copy may give another value.
    fn recomputed_val(&self, ty: &Ty) -> Result<Option<&'a str>> {
        let data = match ty {
            Ty::Sequence(sequence) => return self.recomputed_val(&sequence.element),
            Ty::Data(data) if ty.is_record() => data,
            _ => return Ok(None),
        };
        // The fields that the constructor may see with other values than the first time.
        let mut changing = HashSet::new();
        for (field, ty) in self.catalog.fields(&data.class, &data.arguments)? {
            let name = field.parameter.name.text;
            let changes = match field.initialiser {
                Some(initialiser) => {
                    let body = std::slice::from_ref(&self.outline.defs[initialiser].0.body);
                    Mentions::of_statements(body).free.iter().any(|read| changing.contains(read))
                }
                None => field.is_var || ty.holds_mutable(),
            };
            changing.extend(changes.then_some(name));
            let is_recomputed = field.initialiser.is_some() && !field.is_var && !field.parameter.is_ghost;
            if is_recomputed && (changes || ty.holds_mutable()) {
                return Ok(Some(name));
            }
            if let Some(inner) = with_stack(|| self.recomputed_val(&ty))? {
                return Ok(Some(inner));
            }
        }
        Ok(None)
    }

    /// Whether nothing can have written the value since it was made. What a definition returns is held to this too.
    fn is_new(&self, node: &Node<'a>) -> bool {
        let is_field = |name: &str| {
            let mut fields = self.catalog.own_classes().flat_map(|class| &class.fields);
            fields.any(|field| field.parameter.name.text == name)
        };
        with_stack(|| match &*node.form {
            Form::Return(_) | Form::Dispatch(..) => true,
            Form::Name(name) if self.is_builtin(name) && (SEQUENCES.contains(name) || *name == "halt") => {
                true
            }
            Form::Name(name) if self.find(name).is_some() => false,
            Form::Name(name) => {
                self.outline.defs.contains_key(name) || self.catalog.constructor(name).is_some()
            }
            Form::Select(_, member) if self.outline.is_method(member.text) && !is_field(member.text) => true,
            Form::Infix(operator, ..) => self.outline.is_method(operator.text),
            Form::Apply(base, _) | Form::Specialise(base, _) | Form::Select(base, _) => self.is_new(base),
            Form::Block(statements) => {
                // Names that the block declares are out of scope by now, and may hide definitions.
                let hides = |statement: &Node<'a>| matches!(&*statement.form, Form::Declare { variable, .. } if self.is_new(&variable.name.node()));
                !statements.iter().any(hides) && statements.last().is_some_and(|last| self.is_new(last))
            }
            Form::If(_, then, Some(otherwise)) => self.is_new(then) && self.is_new(otherwise),
            Form::Match(_, cases) => cases.iter().all(|case| {
                let hides = case.pattern.variables().iter().any(|name| self.is_new(&name.node()));
                !hides && self.is_new(&case.body)
            }),
            _ => false,
        })
    }

    pub(super) fn stored(&mut self, node: &Node<'a>, ty: &Ty) -> Result<Typed> {
        let value = self.typed(node, ty)?;
        self.check_stored(node, ty)?;
        Ok(value)
    }

    /// For a value that is stored or returned, which copies it unless it is new.
    pub(super) fn check_stored(&self, node: &Node<'a>, ty: &Ty) -> Result<()> {
        if !ty.holds_mutable() || self.is_new(node) { Ok(()) } else { self.check_copied(ty, node.span) }
    }

    pub(super) fn check_copied(&self, ty: &Ty, span: Span) -> Result<()> {
        match self.recomputed_val(ty)? {
            Some(name) => {
                self.unsupported(span, format!("copying a `@record`, which computes its `val {name}` again,"))
            }
            None => Ok(()),
        }
    }
}
