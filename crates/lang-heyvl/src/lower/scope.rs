//! Variables and types by name.

use certes_expectation::{Type, Var};
use certes_syntax::{Diagnostic, Span};
use indexmap::IndexMap;

use super::Lowering;
use crate::Result;
use crate::ast::{self, Parameter};

/// Innermost last. Each variable has the name in its declaration.
pub(super) type Scopes<'a> = Vec<IndexMap<&'a str, (Var, Span)>>;

const TYPES: [(&str, Type); 8] = [
    ("Bool", Type::Bool),
    ("UInt", Type::UInt),
    ("Int", Type::Int),
    ("UReal", Type::UReal),
    ("Real", Type::Real),
    ("EUReal", Type::EUReal),
    ("Uint", Type::UInt),
    ("Realplus", Type::EUReal),
];

pub(super) fn builtin_type(name: &str) -> Option<Type> {
    TYPES.into_iter().find_map(|(own, ty)| (own == name).then_some(ty))
}

impl Lowering<'_> {
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(IndexMap::new());
        let result = inside(self);
        self.scopes.pop();
        result
    }

    pub(super) fn bind(&mut self, name: Span, var: &Var) -> Result<()> {
        self.outline.refer(name, name);
        let text = self.text(name);
        let earlier = self.scopes.last_mut().and_then(|scope| scope.insert(text, (var.clone(), name)));
        earlier.map_or(Ok(()), |_| self.declared_twice(name))
    }

    pub(super) fn declare(&mut self, name: Span, ty: Type) -> Result<Var> {
        let var = Var::new(self.text(name), ty);
        self.bind(name, &var).map(|()| var)
    }

    pub(super) fn declare_each(&mut self, parameters: &[Parameter]) -> Result<Vec<Var>> {
        parameters
            .iter()
            .map(|parameter| self.ty(&parameter.ty).and_then(|ty| self.declare(parameter.name, ty)))
            .collect()
    }

    pub(super) fn var(&mut self, name: Span) -> Result<Var> {
        let text = self.text(name);
        let Some((var, declared)) = self.scopes.iter().rev().find_map(|scope| scope.get(text)) else {
            let unknown = Diagnostic::error(format!("unknown variable `{text}`")).at(self.source, name);
            if self.callables.contains_key(text) {
                return Err(unknown.with_help(format!("a call needs parentheses, as in `{text}()`")));
            }
            return Err(unknown.suggest(text, self.scopes.iter().flat_map(IndexMap::keys)));
        };
        self.outline.refer(name, *declared);
        Ok(var.clone())
    }

    pub(super) fn ty(&mut self, &ast::Type { lists, name }: &ast::Type) -> Result<Type> {
        let text = self.text(name);
        self.domains.get(text).into_iter().for_each(|declared| self.outline.refer(name, *declared));
        let Some(ty) =
            builtin_type(text).or_else(|| self.domains.get(text).map(|_| Type::Domain(text.into())))
        else {
            let known = TYPES.into_iter().map(|(name, _)| name).chain(self.domains.keys().copied());
            return Err(Diagnostic::error(format!("unknown type `{text}`"))
                .at(self.source, name)
                .suggest(text, known));
        };
        Ok((0..lists).fold(ty, |element, _| Type::list(element)))
    }
}
