//! Rules with priorities, as statements: all read one snapshot, and then all write.

use crate::Obligation;
use certes_base::Span;
use indexmap::IndexMap;

use super::stmt::assignable;
use super::{BuildError, ControllerBuilder, Expr, Form, Op, Stmt, Type, Var};
use crate::Kind;

/// Assignments that are made when a condition holds, unless a rule with a lower priority number makes others.
#[derive(Clone, Debug)]
pub struct Rule {
    name: String,
    priority: u32,
    condition: Expr,
    assignments: Vec<(Expr, Expr)>,
    span: Span,
}

/// One assignment of a rule, with its operands evaluated.
struct Write<'a> {
    rule: &'a Rule,
    fires: Var,
    index: Option<Expr>,
    value: Var,
}

impl Rule {
    /// A rule with no assignments yet.
    pub fn new(
        name: &str,
        priority: u32,
        condition: impl Into<Expr>,
        span: impl Into<Option<Span>>,
    ) -> Result<Self, BuildError> {
        let span = span.into().unwrap_or_default();
        let condition = condition.into().expecting(&Type::Bool)?;
        Ok(Self { name: name.to_owned(), priority, condition, assignments: Vec::new(), span })
    }

    /// Adds an assignment to a variable that is no array, or to an element of one.
    pub fn set(mut self, place: impl Into<Expr>, value: impl Into<Expr>) -> Result<Self, BuildError> {
        let place = place.into();
        assignable(&place)?;
        if place.ty().as_array().is_some() {
            return Err(BuildError::new("a rule assigns an array's elements, not the whole"));
        }
        let value = value.into().expecting(place.ty())?;
        self.assignments.push((place, value));
        Ok(self)
    }
}

impl ControllerBuilder {
    /// Runs all of the controller's rules at this point of the body.
    pub fn rules(&mut self, rules: &[Rule]) -> Result<(), BuildError> {
        if std::mem::replace(&mut self.has_rules, true) {
            return Err(BuildError::new(
                "the rules must stand together, since they all read the same values",
            ));
        }
        let (mut rivals, mut commits) = (IndexMap::<(Var, u32), Vec<Write<'_>>>::new(), Vec::new());
        for rule in rules {
            let name = self.names.claim(&rule.name).map_err(|error| error.at(rule.span))?;
            let (fires, decide) = self.kept(&name, "fires", rule.condition.clone())?;
            let (mut reads, mut stores, mut checks) = (Vec::new(), Vec::new(), Vec::new());
            for (number, (place, value)) in rule.assignments.iter().enumerate() {
                let (mut target, mut index) = (place.clone(), None);
                if let Form::Index([array, at]) = place.form() {
                    let (at, read) = self.kept(&name, &format!("index{number}"), at.clone())?;
                    reads.push(read);
                    target = array.index(&at)?.at(place.span());
                    index = Some(Expr::from(&at).convert(&Type::LINT)?);
                }
                let (value, read) = self.kept(&name, &format!("value{number}"), value.clone())?;
                reads.push(read);
                stores.push(Stmt::assign(target, &value)?);
                let (var, write) = (assignable(place)?, Write { rule, fires: fires.clone(), index, value });
                checks.push((var, write));
            }
            self.extend([decide, Stmt::when(&fires, reads)?])?;
            for (var, write) in checks {
                let earlier = rivals.entry((var.clone(), rule.priority)).or_default();
                earlier.iter().try_for_each(|other| self.push(agreement(&var, other, &write)?))?;
                earlier.push(write);
            }
            commits.push((rule.priority, Stmt::when(&fires, stores)?));
            self.controller.firings.push((format!("the rule `{name}`"), rule.span, fires));
        }
        commits.sort_by_key(|(priority, _)| *priority);
        self.extend(commits.into_iter().rev().map(|(_, commit)| commit))
    }
}

/// That two writes of one priority do not both happen, to one place, with different values.
fn agreement(var: &Var, first: &Write<'_>, second: &Write<'_>) -> Result<Stmt, BuildError> {
    let mut clash = Expr::from(&first.fires).with(Op::And, &second.fires)?;
    if let (Some(one), Some(other)) = (&first.index, &second.index) {
        clash = clash.with(Op::And, one.with(Op::Eq, other)?)?;
    }
    let name =
        format!("the rules `{}` and `{}` agree on `{}`", first.rule.name, second.rule.name, var.name());
    let agree = clash.with(Op::Implies, Expr::from(&first.value).with(Op::Eq, &second.value)?)?;
    Stmt::check(Obligation::new(Kind::Conflict, name, second.rule.span), agree)
}
