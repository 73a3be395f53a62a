use std::sync::Arc;

use super::error::Size;
use super::{BuildError, Expr, Form, Role, Type, Var};
use crate::{Kind, Obligation, Span};

/// A statement of a controller's or a function's body. Clones share it.
#[derive(Clone, Debug)]
pub struct Stmt {
    action: Arc<Action>,
    pub(crate) size: Size,
}

#[derive(Debug)]
pub(crate) enum Action {
    /// `place` is `var`, or an element of it.
    Assign {
        var: Var,
        place: Expr,
        value: Expr,
    },
    If {
        arms: Vec<(Expr, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
    },
    For {
        counter: Var,
        first: i128,
        step: i128,
        count: usize,
        body: Vec<Stmt>,
    },
    /// An obligation, which does nothing at run time.
    Check(Obligation, Expr),
}

impl Stmt {
    /// Assigns to a variable, or to an element of one. Parts of timers and charts cannot be assigned.
    pub fn assign(place: impl Into<Expr>, value: impl Into<Expr>) -> Result<Self, BuildError> {
        let place = place.into();
        let var = assignable(&place)?;
        Self::store(var, place, value.into())
    }

    /// Assigns to a variable that is made by this crate.
    pub(super) fn set(var: &Var, value: impl Into<Expr>) -> Result<Self, BuildError> {
        Self::store(var.clone(), var.into(), value.into())
    }

    fn store(var: Var, place: Expr, value: Expr) -> Result<Self, BuildError> {
        let value = value.expecting(place.ty())?;
        let size = Size::above(place.ty().length(), [place.size(), value.size()])?;
        Ok(Self { action: Action::Assign { var, place, value }.into(), size })
    }

    /// Runs the first arm whose condition is true, or else `otherwise`.
    pub fn branch(arms: Vec<(Expr, Vec<Stmt>)>, otherwise: Vec<Stmt>) -> Result<Self, BuildError> {
        arms.iter().try_for_each(|(condition, _)| condition.clone().expecting(&Type::Bool).map(drop))?;
        let statements = arms.iter().flat_map(|(_, body)| body).chain(&otherwise).map(|each| each.size);
        let size = Size::above(1, statements.chain(arms.iter().map(|(condition, _)| condition.size())))?;
        Ok(Self { action: Action::If { arms, otherwise }.into(), size })
    }

    /// Runs `body` if the condition is true.
    pub fn when(condition: impl Into<Expr>, body: Vec<Stmt>) -> Result<Self, BuildError> {
        Self::branch(vec![(condition.into(), body)], Vec::new())
    }

    /// Runs `body` with a [counter](Var::counter) at `first`, `first + step` and so on, up to `last`.
    pub fn repeat(
        counter: &Var,
        (first, last, step): (i64, i64, i64),
        body: Vec<Stmt>,
    ) -> Result<Self, BuildError> {
        let [first, last, step] = [first, last, step].map(i128::from);
        if counter.role() != Role::Counter || step == 0 {
            return Err(BuildError::new("a loop needs a counter, and a step that is not zero"));
        }
        let count = if (last - first).signum() == -step.signum() { 0 } else { (last - first) / step + 1 };
        // Generated loops step once past their last value.
        for value in [first, step, first + count * step] {
            counter.ty().check(value.into())?;
        }
        let (once, count) = (
            Size::above(1, body.iter().map(|each| each.size))?,
            usize::try_from(count).unwrap_or(usize::MAX),
        );
        let size = Size::above(once.cost.saturating_mul(count.saturating_sub(1)), [once])?;
        Ok(Self { action: Action::For { counter: counter.clone(), first, step, count, body }.into(), size })
    }

    /// Obliges a condition to hold wherever this is reached. It does nothing at run time.
    pub fn oblige(
        kind: Kind,
        statement: impl Into<String>,
        condition: impl Into<Expr>,
        span: impl Into<Option<Span>>,
    ) -> Result<Self, BuildError> {
        let condition = condition.into().expecting(&Type::Bool)?;
        if condition.calls_external() {
            return Err(BuildError::new("an obligation cannot call an external function"));
        }
        Self::check(Obligation::new(kind, statement, span.into().unwrap_or_default()), condition)
    }

    /// How many of [the most operations](super::MAX_OPERATIONS) it takes.
    pub fn operations(&self) -> usize {
        self.size.cost
    }

    pub(super) fn check(site: Obligation, condition: Expr) -> Result<Self, BuildError> {
        Ok(Self { size: Size::above(1, [condition.size()])?, action: Action::Check(site, condition).into() })
    }

    pub(crate) fn action(&self) -> &Action {
        &self.action
    }
}

/// The variable that an assignment to `place` changes.
pub(super) fn assignable(place: &Expr) -> Result<Var, BuildError> {
    let whole = if let Form::Index([array, _]) = place.form() { array } else { place };
    let Form::Var(var) = whole.form() else {
        return Err(BuildError::new("only a variable, or an element of one, can be assigned"));
    };
    let (owner, _) = var.name().rsplit_once('.').unwrap_or((var.name(), ""));
    let what = match var.role() {
        Role::Input => "is an input",
        Role::Parameter => "is a parameter",
        Role::Counter => "counts a loop",
        _ if var.is_part() => "sets its own parts",
        Role::Output | Role::Register | Role::Temporary => return Ok(var.clone()),
    };
    Err(BuildError::new(format!("this cannot be assigned: `{owner}` {what}")))
}
