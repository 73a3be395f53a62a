//! What a `Modifies` clause leaves alone within a `@record`.
//!
//! vcgen forgets a variable as a whole. So each field that the clause does not cover gets a clause of its own, which
//! says that it is unchanged, and is proved like any other.

use certes_syntax::{Span, with_stack};
use certes_vcgen::{Clause, Expr, Op, Var};
use indexmap::IndexMap;

use super::Lowerer;
use super::scope::Binding;
use crate::Result;
use crate::contract::Place;
use crate::types::{Family, Ty};

/// Ends a path that leads into a sequence.
const ELEMENT: &str = "()";

/// A variable that may be written.
pub(super) struct Modified {
    pub(super) var: Var,
    pub(super) binding: Binding,
    /// For each entry of the clause, the fields that lead from the variable to it.
    paths: Vec<Vec<String>>,
    pub(super) span: Span,
}

impl Modified {
    /// As they would be written in a `Modifies` clause.
    pub(super) fn entries(&self) -> Vec<String> {
        let entry = |path: &Vec<String>| {
            let fields = path.iter().filter(|field| *field != ELEMENT);
            fields.fold(self.var.name().to_owned(), |entry, field| format!("{entry}.{field}"))
        };
        self.paths.iter().map(entry).collect()
    }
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
    pub(super) fn modified(&mut self, places: &[Place<'a>]) -> Result<Vec<Modified>> {
        let mut entries = Vec::new();
        for Place { root, fields } in places {
            entries.push((self.lookup(*root)?, fields.iter().map(ToString::to_string).collect(), root.span));
        }
        Ok(self.by_variable(entries))
    }

    /// Notes a write to a place, or to fields within it, for a loop that has no `Modifies`.
    pub(super) fn note_written(&mut self, mut place: &Expr, fields: &[&str]) {
        let mut path: Vec<_> = fields.iter().map(ToString::to_string).collect();
        while let Some((op @ (Op::Field(_) | Op::Index), [base, ..])) = place.as_operation() {
            match op {
                Op::Field(name) => path.insert(0, name.clone()),
                _ => path = vec![ELEMENT.to_owned()],
            }
            place = base;
        }
        self.frame.written.extend(place.as_var().map(|var| (var.clone(), path)));
    }

    /// What the writes from a position on have written, of the variables that are in scope.
    pub(super) fn written_since(&self, start: usize, span: Span) -> Vec<Modified> {
        let entry = |(var, path): &(Var, Vec<String>)| {
            let binding = self.find(var.name()).filter(|binding| binding.value.as_var() == Some(var))?;
            Some((binding, path.clone(), span))
        };
        self.by_variable(self.frame.written[start..].iter().filter_map(entry).collect())
    }

    fn by_variable(&self, entries: Vec<(Binding, Vec<String>, Span)>) -> Vec<Modified> {
        let mut modified = IndexMap::new();
        for (binding, path, span) in entries {
            let can_change = binding.is_var || binding.ty.is_mutable();
            let var = binding.value.as_var().filter(|var| can_change && !self.frame.read_only.contains(var));
            if let Some(var) = var.cloned() {
                modified
                    .entry(var.clone())
                    .or_insert(Modified { var, binding, paths: Vec::new(), span })
                    .paths
                    .push(path);
            }
        }
        modified.into_values().collect()
    }

    /// That the parts of a variable which it may not write are as they were in `before`.
    pub(super) fn unchanged(&self, modified: &Modified, before: Expr) -> Result<Vec<Clause>> {
        let Binding { value, ty, is_var, .. } = modified.binding.clone();
        let paths: Vec<_> = modified.paths.iter().map(Vec::as_slice).collect();
        let equations = self.unchanged_in(Part { now: value, before, ty, is_var }, &paths)?;
        Ok(equations
            .into_iter()
            .map(|each| Clause::labelled("not in Modifies", each.at(modified.span)))
            .collect())
    }

    fn unchanged_in(&self, part: Part, paths: &[&[String]]) -> Result<Vec<Expr>> {
        let is_listed = paths.iter().any(|path| path.is_empty());
        Ok(match &part.ty {
            _ if is_listed && part.is_var => Vec::new(),
            _ if paths.is_empty() || !part.ty.is_mutable() => vec![part.now.equals(part.before)],
            Ty::Data(data) if data.family == Family::Record => {
                let mut equations = Vec::new();
                for (field, ty) in self.catalog.fields(&data.class, &data.arguments)? {
                    let name = field.parameter.name.text;
                    let mut within: Vec<_> = paths
                        .iter()
                        .filter(|path| path.first().is_some_and(|first| first == name))
                        .map(|path| &path[1..])
                        .collect();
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
