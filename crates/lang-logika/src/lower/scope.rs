//! What the names of values and types stand for.

use std::collections::HashMap;

use certes_syntax::{Diagnostic, Span};
use certes_vcgen::{Expr, Var};

use super::Lowerer;
use crate::Result;
use crate::ast::{Name, Parameter, TypeName};
use crate::types::Ty;

/// Names from Sireum's library that start like a user's own.
const LIBRARY: [&str; 8] = ["this", "ops", "conversions", "extension", "org", "_", "$", "seqIndexValidSize"];

#[derive(Clone)]
pub(super) struct Binding {
    pub(super) value: Expr,
    pub(super) ty: Ty,
    /// Whether it is a `var`.
    pub(super) is_var: bool,
    pub(super) declared: Span,
    /// Where it is in its sequence, if it is the element of a `for`.
    pub(super) position: Option<Var>,
}

impl Binding {
    pub(super) fn new(name: Name<'_>, value: impl Into<Expr>, ty: Ty) -> Self {
        Self { value: value.into(), ty, is_var: false, declared: name.span, position: None }
    }
}

/// Nested scopes of local names.
#[derive(Default)]
pub(super) struct Names<'a> {
    /// The bindings of each name, innermost last, each with its position in `order`.
    bindings: HashMap<&'a str, Vec<(usize, Binding)>>,
    order: Vec<&'a str>,
    /// Where the innermost scope starts in `order`.
    start: usize,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let names = &mut self.frame.names;
        let outer = std::mem::replace(&mut names.start, names.order.len());
        let result = work(self);
        let names = &mut self.frame.names;
        for name in names.order.drain(std::mem::replace(&mut names.start, outer)..) {
            names.bindings.get_mut(name).and_then(Vec::pop);
        }
        result
    }

    pub(super) fn bind(&mut self, name: Name<'a>, binding: Binding) -> Result<()> {
        let names = &mut self.frame.names;
        let bindings = names.bindings.entry(name.text).or_default();
        if name.text != "_" && bindings.last().is_some_and(|(position, _)| *position >= names.start) {
            return self.error(name.span, format!("`{}` is declared twice", name.text));
        }
        bindings.push((names.order.len(), binding));
        names.order.push(name.text);
        Ok(())
    }

    /// Binds a parameter to a new variable. `inferred` is its type if none is written.
    pub(super) fn bind_new(&mut self, parameter: &Parameter<'a>, inferred: Option<&Ty>) -> Result<Var> {
        let ty = match (&parameter.ty, inferred) {
            (None, Some(inferred)) => inferred.clone(),
            _ => self.parameter_type(parameter)?,
        };
        if let Some(inferred) = inferred.filter(|inferred| **inferred != ty) {
            return self.error(parameter.name.span, format!("expected {inferred}, found {ty}"));
        }
        let var = Var::new(parameter.name.text, ty.lowered());
        self.bind(parameter.name, Binding::new(parameter.name, &var, ty)).map(|()| var)
    }

    /// A top-level variable as the present definition sees it, whatever local name hides it.
    pub(super) fn global(&self, name: &str) -> Option<Binding> {
        let (binding, constant) = self.globals.get(name)?;
        let value = self.frame.captured.get(name).or(constant.as_ref().filter(|_| self.frame.role.is_some()));
        Some(Binding { value: value.unwrap_or(&binding.value).clone(), ..binding.clone() })
    }

    pub(super) fn find(&self, name: &str) -> Option<Binding> {
        let local = self.frame.names.bindings.get(name).and_then(|bindings| bindings.last());
        local.map(|(_, binding)| binding.clone()).or_else(|| self.global(name))
    }

    pub(super) fn lookup(&mut self, name: Name<'a>) -> Result<Binding> {
        let binding = self.find(name.text).ok_or_else(|| self.unknown(name))?;
        self.remarks.outline.refer(name.span, binding.declared);
        Ok(binding)
    }

    /// Whether a name still has the meaning that the library gives it.
    pub(super) fn is_builtin(&self, name: &str) -> bool {
        self.find(name).is_none()
            && !self.outline.defs.contains_key(name)
            && self.catalog.class(name).is_none()
    }

    pub(super) fn unknown(&self, name: Name<'a>) -> Diagnostic {
        let known = self.frame.names.order.iter().chain(self.globals.keys()).chain(self.outline.defs.keys());
        let unknown = Diagnostic::error(format!("unknown name `{}`", name.text)).at(self.source, name.span);
        let is_slip = known.clone().any(|known| known.eq_ignore_ascii_case(name.text));
        if self.imports
            || LIBRARY.contains(&name.text)
            || (name.text.starts_with(char::is_uppercase) && !is_slip)
        {
            return self.lacks(name.span, format!("`{}`, which this file does not define,", name.text));
        }
        unknown.suggest(name.text, known)
    }

    pub(super) fn written_type<'p>(&self, parameter: &'p Parameter<'a>) -> Result<&'p TypeName<'a>> {
        match &parameter.ty {
            Some(ty) => Ok(ty),
            None => self.error(parameter.name.span, format!("`{}` needs a type", parameter.name.text)),
        }
    }

    pub(super) fn parameter_type(&self, parameter: &Parameter<'a>) -> Result<Ty> {
        self.value_type(self.written_type(parameter)?)
    }

    pub(super) fn value_type(&self, written: &TypeName<'a>) -> Result<Ty> {
        self.catalog.value_type(written, &self.frame.types)
    }

    pub(super) fn resolve(&self, written: &TypeName<'a>) -> Result<Ty> {
        self.catalog.resolve(written, &self.frame.types)
    }

    pub(super) fn construct(&self, name: Name<'a>, arguments: &[Ty]) -> Result<Ty> {
        self.catalog.construct(name, arguments, &self.frame.types)
    }
}
