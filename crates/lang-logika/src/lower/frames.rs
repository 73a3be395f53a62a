//! What a `Modifies` clause leaves alone within a `@record`.
//!
//! vcgen forgets a variable as a whole. So each field that the clause does not cover gets a clause of its own, which
//! says that it is unchanged, and is proved like any other.

use certes_syntax::{Span, with_stack};
use certes_vcgen::{Clause, Expr, Var};
use indexmap::IndexMap;

use super::Lowerer;
use super::scope::Binding;
use crate::Result;
use crate::contract::Place;
use crate::types::{Family, Ty};

/// A variable that may be written.
pub(super) struct Modified<'a> {
    pub(super) var: Var,
    pub(super) binding: Binding,
    /// For each entry of the clause, the fields that lead from the variable to it.
    paths: Vec<Vec<&'a str>>,
    pub(super) span: Span,
}

/// A variable or a field, now and at an earlier time.
struct Part {
    now: Expr,
    before: Expr,
    ty: Ty,
    is_var: bool,
}

impl<'a> Lowerer<'_, 'a> {
    /// The variables that the entries of a `Modifies` clause are within, apart from those that cannot change.
    pub(super) fn modified(&mut self, places: &[Place<'a>]) -> Result<Vec<Modified<'a>>> {
        let mut modified = IndexMap::new();
        for Place { root, fields } in places {
            let binding = self.lookup(*root)?;
            let can_change = binding.is_var || binding.ty.is_mutable();
            let Some(var) =
                binding.value.as_var().filter(|var| can_change && !self.frame.read_only.contains(var))
            else {
                continue;
            };
            let new =
                Modified { var: var.clone(), binding: binding.clone(), paths: Vec::new(), span: root.span };
            modified.entry(var.clone()).or_insert(new).paths.push(fields.clone());
        }
        Ok(modified.into_values().collect())
    }

    /// That the parts of a variable which it may not write are as they were in `before`.
    pub(super) fn unchanged(&self, modified: &Modified<'a>, before: Expr) -> Result<Vec<Clause>> {
        let Binding { value, ty, is_var, .. } = modified.binding.clone();
        let paths: Vec<_> = modified.paths.iter().map(Vec::as_slice).collect();
        let equations = self.unchanged_in(Part { now: value, before, ty, is_var }, &paths)?;
        Ok(equations
            .into_iter()
            .map(|each| Clause::labelled("not in Modifies", each.at(modified.span)))
            .collect())
    }

    fn unchanged_in(&self, part: Part, paths: &[&[&str]]) -> Result<Vec<Expr>> {
        let is_listed = paths.iter().any(|path| path.is_empty());
        Ok(match &part.ty {
            _ if is_listed && part.is_var => Vec::new(),
            _ if paths.is_empty() || !part.ty.is_mutable() => vec![part.now.equals(part.before)],
            Ty::Data(data) if data.family == Family::Record => {
                let mut equations = Vec::new();
                for (field, ty) in self.catalog.fields(&data.class, &data.arguments)? {
                    let name = field.parameter.name.text;
                    let mut within: Vec<_> =
                        paths.iter().filter_map(|path| path.strip_prefix(&[name])).collect();
                    within.extend(is_listed.then_some(&[][..]));
                    let field = Part {
                        now: part.now.field(name),
                        before: part.before.field(name),
                        ty,
                        is_var: field.is_var,
                    };
                    equations.extend(with_stack(|| self.unchanged_in(field, &within))?);
                }
                equations
            }
            _ => vec![part.now.length().equals(part.before.length())],
        })
    }
}
