//! The arguments of calls and constructors, and the type arguments that they show.

use certes_syntax::Span;
use certes_vcgen::Expr;

use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Argument, Form, Name, Node, Parameter, TypeName};
use crate::catalog::{Catalog, Environment};
use crate::types::Ty;

/// Starts the name of a type that stands in for a type parameter until that is known.
const UNKNOWN: char = '?';

/// What is written after the name of a callee, and what is expected of its result.
#[derive(Clone, Copy)]
pub(super) struct Site<'n, 'a> {
    pub(super) types: &'n [TypeName<'a>],
    pub(super) arguments: &'n [Argument<'a>],
    pub(super) expected: Option<&'n Ty>,
    pub(super) span: Span,
}

/// An argument, with the position of its parameter and its place.
pub(super) type Passed = (usize, Typed, Span);

/// The type parameters of a callee, each with what it is found to stand for.
pub(super) struct Inference<'a>(Vec<(&'a str, Option<Ty>)>);

fn unknown_at(ty: &Ty) -> Option<usize> {
    let Ty::Parameter(name) = ty else { return None };
    name.strip_prefix(UNKNOWN)?.parse().ok()
}

impl<'a> Inference<'a> {
    /// The first parameters stand for the `known` types.
    pub(super) fn new(parameters: &[(Name<'a>, bool)], known: &[Ty]) -> Self {
        Self(
            parameters
                .iter()
                .enumerate()
                .map(|(at, (name, _))| (name.text, known.get(at).cloned()))
                .collect(),
        )
    }

    pub(super) fn environment(&self) -> Environment<'a> {
        let stand_in = |at: usize| Ty::Parameter(format!("{UNKNOWN}{at}").into());
        self.0
            .iter()
            .enumerate()
            .map(|(at, (name, ty))| (*name, ty.clone().unwrap_or_else(|| stand_in(at))))
            .collect()
    }

    /// Learns from a value of type `found` where one of `wanted` belongs. A mismatch shows when types are compared.
    pub(super) fn learn(&mut self, catalog: &Catalog<'_, 'a>, wanted: &Ty, found: &Ty) {
        let is_alike = match (wanted, found) {
            (Ty::Data(own), Ty::Data(other)) => {
                catalog.lineage(&own.class).any(|name| catalog.extends(&other.class, name))
            }
            _ => std::mem::discriminant(wanted) == std::mem::discriminant(found),
        };
        if let Some((_, slot)) = unknown_at(wanted).and_then(|at| self.0.get_mut(at)) {
            *slot = slot.take().or_else(|| found.has_values().then(|| found.clone()));
        } else if is_alike {
            wanted
                .parts()
                .into_iter()
                .zip(found.parts())
                .for_each(|(wanted, found)| self.learn(catalog, wanted, found));
        }
    }
}

impl<'a> Lowerer<'_, 'a> {
    /// The type arguments that are written, which must be none or all.
    pub(super) fn written_types(&self, callee: &str, count: usize, site: Site<'_, 'a>) -> Result<Vec<Ty>> {
        if !site.types.is_empty() && site.types.len() != count {
            return self.error(site.span, format!("`{callee}` takes {count} type arguments"));
        }
        site.types.iter().map(|ty| self.value_type(ty)).collect()
    }

    pub(super) fn inferred(&self, inference: Inference<'a>, span: Span) -> Result<Vec<Ty>> {
        let types: Option<Vec<_>> = inference.0.into_iter().map(|(_, ty)| ty).collect();
        types.map_or_else(|| self.unsupported(span, "leaving out a type argument that no argument shows"), Ok)
    }

    pub(super) fn check_count(&self, callee: &str, count: usize, site: Site<'_, 'a>) -> Result<()> {
        match site.arguments.len() {
            given if given == count => Ok(()),
            given => self.error(site.span, format!("`{callee}` takes {count} arguments, not {given}")),
        }
    }

    /// Evaluates arguments in the order written. They are neither pinned nor conformed yet.
    pub(super) fn evaluate_arguments(
        &mut self,
        callee: &str,
        parameters: &[&Parameter<'a>],
        arguments: &[Argument<'a>],
        inference: &mut Inference<'a>,
    ) -> Result<Vec<Passed>> {
        let mut taken = vec![false; parameters.len()];
        let mut pending = Vec::new();
        for (written_at, Argument { name, value }) in arguments.iter().enumerate() {
            let named =
                |given: Name<'a>| parameters.iter().position(|parameter| parameter.name.text == given.text);
            let Some(at) = name.map_or(Some(written_at), named).filter(|&at| at < parameters.len()) else {
                return self.error(value.span, format!("`{callee}` has no parameter for this argument"));
            };
            if std::mem::replace(&mut taken[at], true) {
                return self.error(value.span, format!("`{}` is given twice", parameters[at].name.text));
            }
            if let Some(name) = name {
                self.unclaimed_names.remove(&name.span);
            }
            pending.push((written_at, at, value));
        }
        // `None()` shows no type and does nothing, so it waits for what the others show.
        let is_bare = |node: &Node<'a>| match &*node.form {
            Form::Apply(callee, arguments) => {
                arguments.is_empty() && callee.as_name().is_some_and(|name| self.is_constant_class(name.text))
            }
            _ => false,
        };
        pending.sort_by_key(|(.., value)| is_bare(value));
        let mut passed = Vec::new();
        for (written_at, at, value) in pending {
            let wanted =
                self.catalog.value_type(self.written_type(parameters[at])?, &inference.environment())?;
            let is_known = !wanted.contains(&|part| unknown_at(part).is_some());
            let argument = self.operand(value, is_known.then_some(&wanted))?;
            inference.learn(self.catalog, &wanted, &argument.ty);
            passed.push((written_at, (at, argument, value.span)));
        }
        passed.sort_by_key(|(written_at, _)| *written_at);
        Ok(passed.into_iter().map(|(_, passed)| passed).collect())
    }

    /// Whether a name is that of a class with no fields, whose values are made without any statement.
    fn is_constant_class(&self, name: &str) -> bool {
        let class = self.catalog.constructor(name).filter(|class| class.fields.is_empty());
        let is_hidden = self.find(name).is_some() || self.outline.defs.contains_key(name);
        class.is_some_and(|class| !self.catalog.has_invariants(class)) && !is_hidden
    }

    /// Pins arguments, and gives each as a value of its parameter's type, in the order of the parameters.
    pub(super) fn in_order(
        &mut self,
        mut passed: Vec<Passed>,
        types: &[Ty],
        span: Span,
    ) -> Result<Vec<(usize, Expr)>> {
        let mut values: Vec<_> = passed.iter().map(|(_, value, _)| value.clone()).collect();
        self.pin(&mut values, span)?;
        passed.iter_mut().zip(values).for_each(|((_, value, _), pinned)| *value = pinned);
        passed.sort_by_key(|(at, ..)| *at);
        passed
            .into_iter()
            .map(|(at, value, span)| Ok((at, self.conform(value, &types[at], span)?.expr)))
            .collect()
    }

    /// Only the script's own definitions and classes have parameters whose names are known. Anywhere else a name would
    /// be dropped, and `assert(done = T)` would be `assert(T)`.
    pub(super) fn refuse_named(&self, name: Option<Span>) -> Result<()> {
        match name {
            Some(span) => {
                Err(self.lacks(span, "naming this argument").with_help("a comparison is written with `==`"))
            }
            None => Ok(()),
        }
    }
}
