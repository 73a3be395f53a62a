//! Checks that a body mentions only what it can see, and collects the functions and types that it uses.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::error::identifier;
use super::{Action, BuildError, Clause, Enumeration, Expr, Form, Function, Stmt, Type, Var, deeper};

/// Names that differ only in case are one, as in Structured Text.
#[derive(Clone, Debug, Default)]
pub(super) struct Names(FxHashSet<String>);

impl Names {
    pub(super) fn claim(&mut self, name: &str) -> Result<String, BuildError> {
        self.take(identifier(name)?)
    }

    /// Takes a name of an imported program. None of its marks ends a quoted symbol of SMT-LIB.
    pub(super) fn claim_imported(&mut self, name: &str) -> Result<String, BuildError> {
        let is_allowed = |character: char| character.is_alphanumeric() || "_.,[]%#-".contains(character);
        if name.is_empty() || !name.chars().all(is_allowed) {
            return Err(BuildError::new(format!("`{}` is no name", name.escape_debug())));
        }
        self.take(name.to_owned())
    }

    fn take(&mut self, name: String) -> Result<String, BuildError> {
        if self.0.insert(name.to_lowercase()) {
            Ok(name)
        } else {
            Err(BuildError::new(format!("`{name}` is declared twice")))
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains(&name.to_lowercase())
    }
}

#[derive(Debug, Default)]
pub(super) struct Scope {
    visible: FxHashSet<Var>,
    /// The counters of the loops that are open. One may not hide another.
    counters: FxHashSet<String>,
    pub(super) has_previous: bool,
    pub(super) has_history: bool,
    pub(super) has_reals: bool,
    functions: IndexSet<Function>,
    enumerations: IndexSet<Enumeration>,
}

impl Scope {
    pub(super) fn admit<'a>(&mut self, vars: impl IntoIterator<Item = &'a Var>) {
        for var in vars {
            self.note(var.ty());
            self.visible.insert(var.clone());
        }
    }

    fn note(&mut self, ty: &Type) {
        self.has_reals |= *ty.scalar() == Type::Real;
        if let Type::Enum(enumeration) = ty.scalar() {
            self.enumerations.insert(enumeration.clone());
        }
    }

    /// Notes a function after all that it calls.
    pub(super) fn function(&mut self, function: &Function) {
        if !self.functions.contains(function) {
            self.has_reals |= function.has_reals();
            self.functions.extend(function.callees().iter().chain([function]).cloned());
            self.enumerations.extend(function.enumerations().iter().cloned());
        }
    }

    pub(super) fn clauses(&mut self, clauses: &[Clause], place: &str) -> Result<(), BuildError> {
        clauses
            .iter()
            .try_for_each(|clause| self.expr(&clause.condition, place).map_err(|error| error.at(clause.span)))
    }

    pub(super) fn expr(&mut self, expr: &Expr, place: &str) -> Result<(), BuildError> {
        self.note(expr.ty());
        let unseen =
            |what: String| Err(BuildError::new(format!("{what} cannot be used in {place}")).at(expr.span()));
        match expr.form() {
            Form::Previous(_) if !self.has_previous => return unseen("a previous value".to_owned()),
            Form::Var(var)
                if self.has_history && var.remembers().is_some_and(|of| self.visible.contains(of)) => {}
            Form::Var(var) | Form::Previous(var) if !self.visible.contains(var) => {
                return unseen(format!("`{}`", var.name()));
            }
            Form::Call(function, _) => self.function(function),
            _ => {}
        }
        deeper(|| expr.form().operands().iter().try_for_each(|operand| self.expr(operand, place)))
    }

    pub(super) fn statements(&mut self, statements: &[Stmt], place: &str) -> Result<(), BuildError> {
        statements.iter().try_for_each(|statement| deeper(|| self.statement(statement, place)))
    }

    fn statement(&mut self, statement: &Stmt, within: &str) -> Result<(), BuildError> {
        match statement.action() {
            Action::Assign { place, value, .. } => self.expr(place, within).and(self.expr(value, within)),
            Action::Check(_, condition) => self.expr(condition, within),
            Action::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.expr(condition, within)?;
                    self.statements(body, within)?;
                }
                self.statements(otherwise, within)
            }
            Action::For { counter, body, .. } => {
                let name = counter.name().to_lowercase();
                if !self.counters.insert(name.clone()) {
                    return Err(BuildError::new("a loop's counter has the name of that of a loop around it"));
                }
                self.admit([counter]);
                self.statements(body, within)?;
                self.visible.remove(counter);
                self.counters.remove(&name);
                Ok(())
            }
        }
    }

    pub(super) fn into_uses(self) -> (Vec<Function>, Vec<Enumeration>) {
        (self.functions.into_iter().collect(), self.enumerations.into_iter().collect())
    }
}
