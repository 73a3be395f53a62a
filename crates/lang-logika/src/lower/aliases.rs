//! Mutable values with two names. vcgen has only copies, so a write that both names would see is refused.

use certes_syntax::Span;
use certes_vcgen::Var;

use super::Lowerer;
use crate::Result;
use crate::ast::{Form, Name, Node};

impl<'a> Lowerer<'_, 'a> {
    /// Whether an expression may be another name for a mutable value, although it is no variable or part of one.
    pub(super) fn may_alias(&self, mut node: &Node<'a>) -> bool {
        loop {
            node = match &*node.form {
                Form::Select(_, member) | Form::Infix(member, ..) if self.outline.is_method(member.text) => {
                    return true;
                }
                Form::Apply(base, _)
                | Form::Specialise(base, _)
                | Form::Select(base, _)
                | Form::Induct(base) => base,
                _ => break,
            };
        }
        let is_call = |name: Name<'a>| match self.find(name.text) {
            Some(binding) => binding.ty.holds_functions(),
            None => self.outline.defs.contains_key(name.text),
        };
        matches!(*node.form, Form::If(..) | Form::Block(_) | Form::Match(..))
            || node.as_name().is_some_and(is_call)
    }

    /// The variables that the value of an expression may be, or be a mutable part of.
    pub(super) fn mutable_variables_in(&self, node: &Node<'a>) -> Vec<Var> {
        let free = self.outline.mentions(std::slice::from_ref(node)).free;
        let named = free.iter().filter_map(|name| self.find(name));
        let reached =
            free.iter().flat_map(|name| self.outline.variables_of(name)).filter_map(|name| self.global(name));
        let mutable = named.chain(reached).filter(|binding| binding.ty.holds_mutable());
        mutable.filter_map(|binding| binding.value.as_var().cloned()).collect()
    }

    /// Does work during which these variables may share a value, and so must not be written.
    pub(super) fn borrowing<T>(&mut self, vars: Vec<Var>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.borrowed.len();
        self.frame.borrowed.extend(vars);
        let result = work(self);
        self.frame.borrowed.truncate(outer);
        result
    }

    /// `None` stands for writes that are not known.
    pub(super) fn refuse_borrowed(&self, written: Option<&[Var]>, span: Span) -> Result<()> {
        match self.frame.borrowed.iter().find(|var| written.is_none_or(|written| written.contains(var))) {
            Some(var) => self.unsupported(
                span,
                format!("a write to `{}` while a pattern or a `for` refers to it", var.name()),
            ),
            None => Ok(()),
        }
    }
}
