//! `Old(x)` and `At(x, n)`, as ghost variables that are written beside the variable.

use certes_syntax::{Span, with_stack};
use certes_vcgen::{Expr, Stmt, Var};
use indexmap::IndexMap;

use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Argument, Form};

#[derive(Clone)]
struct Ghosts {
    old: Option<Var>,
    versions: IndexMap<usize, Var>,
    /// The latest version that every path to here has reached.
    reached: usize,
    /// Whether that is the present one on every path. Beyond it, Logika's numbering is its own affair.
    is_exact: bool,
}

/// The ghosts of each variable whose earlier values are asked for.
#[derive(Clone, Default)]
pub(super) struct History(IndexMap<Var, Ghosts>);

impl History {
    /// Joins the history after another branch.
    pub(super) fn join(&mut self, other: &Self) {
        for (ours, theirs) in self.0.iter_mut().filter_map(|(var, ours)| Some((ours, other.0.get(var)?))) {
            ours.is_exact &= theirs.is_exact && ours.reached == theirs.reached;
            ours.reached = ours.reached.min(theirs.reached);
        }
    }

    /// Gives up counting the versions of what a loop may write, and gives the ghosts that change with it.
    /// `None` stands for everything.
    pub(super) fn enter_loop(&mut self, modified: Option<&[Var]>) -> Vec<Var> {
        let changed =
            self.0.iter_mut().filter(|(var, _)| modified.is_none_or(|modified| modified.contains(var)));
        changed
            .filter_map(|(_, ghosts)| {
                ghosts.is_exact = false;
                ghosts.old.clone()
            })
            .collect()
    }
}

impl<'a> Lowerer<'_, 'a> {
    /// Takes the present value of a variable as its first.
    pub(super) fn start_history(&mut self, name: &'a str, value: &Expr) {
        let (Some(recalled), Some(var)) = (self.frame.recalled.get(name), value.as_var()) else { return };
        let ghost = |name: String| Var::new(name, var.ty().clone());
        let old = recalled.old.then(|| ghost(format!("Old({name})")));
        let versions: IndexMap<_, _> =
            recalled.versions.iter().map(|&n| (n, ghost(format!("At({name}, {n})")))).collect();
        self.frame.emitted.extend(old.iter().chain(versions.values()).map(|ghost| Stmt::declare(ghost, var)));
        self.frame.history.0.insert(var.clone(), Ghosts { old, versions, reached: 0, is_exact: true });
    }

    /// Emits statements that write these variables.
    pub(super) fn write(
        &mut self,
        vars: &[Var],
        statements: impl IntoIterator<Item = Stmt>,
        span: Span,
    ) -> Result<()> {
        self.refuse_borrowed(Some(vars), span)?;
        let frame = &mut self.frame;
        frame.writes += vars.len();
        let mut after = Vec::new();
        for var in vars {
            let Some(ghosts) = frame.history.0.get_mut(var) else { continue };
            frame.emitted.extend(ghosts.old.iter().map(|old| Stmt::assign(old, var)));
            if ghosts.is_exact {
                ghosts.reached += 1;
                after.extend(ghosts.versions.get(&ghosts.reached).map(|ghost| Stmt::assign(ghost, var)));
            }
        }
        frame.emitted.extend(statements.into_iter().chain(after));
        Ok(())
    }

    /// `Old(x)` or `At(x, n)`. `Old(r.x)` is `Old(r).x`.
    pub(super) fn recall(&mut self, word: &str, arguments: &[Argument<'a>], span: Span) -> Result<Typed> {
        if let ("Old", [Argument { value, .. }]) = (word, arguments)
            && let Form::Select(owner, field) = &*value.form
        {
            let owner =
                with_stack(|| self.recall(word, &[Argument { name: None, value: owner.clone() }], span))?;
            return match self.field(&owner, field.text)? {
                Some((value, _)) => Ok(value),
                None => self.unsupported(span, "`Old` of anything but a variable or a field"),
            };
        }
        let Some(name) = arguments.first().and_then(|first| first.value.as_name()) else {
            return self.unsupported(span, format!("`{word}` of anything but a variable"));
        };
        // An assignment must not read the ghost that is written just before it.
        if !self.frame.in_specification && !self.frame.in_assertion {
            return self.unsupported(span, format!("`{word}` outside a specification or an assertion"));
        }
        let binding = self.lookup(name)?;
        let Some(ghosts) = binding.value.as_var().and_then(|var| self.frame.history.0.get(var)) else {
            return self.unsupported(
                span,
                format!("`{word}` in a contract, or of a name that has no earlier values,"),
            );
        };
        let ghost = match (word, &arguments[1..]) {
            ("Old", []) => ghosts.old.as_ref(),
            ("At", [Argument { value, .. }]) => match &*value.form {
                Form::Number(n) => usize::try_from(n)
                    .ok()
                    .filter(|&n| n <= ghosts.reached)
                    .and_then(|n| ghosts.versions.get(&n)),
                _ => return self.error(value.span, "expected the number of a version"),
            },
            _ => return self.error(span, format!("wrong number of arguments for `{word}`")),
        };
        match ghost {
            Some(ghost) => Ok(self.value(ghost, binding.ty)),
            None => self.unsupported(span, "a version that not every path reaches, or that a loop makes,"),
        }
    }
}
