//! Lowers specifications.

use certes_model_check::mtl::{Formula, Interval, MAX_EXPANSION, Node, Temporal};
use certes_model_check::system::{Expr, Op};
use certes_model_check::{Ctl, Property};
use certes_syntax::with_stack;

use super::names::{Scope, join};
use super::{Lowered, Lowering};
use crate::ast::{self, Form, Id, Tree};
use crate::places::Places;
use crate::specification::Question;
use crate::{Kind, Specification};

/// LTL or CTL, as far as building a formula goes.
pub(crate) trait Logic: Sized + std::ops::Not<Output = Self> {
    fn connect(self, operator: Op, right: Self) -> Self;
    fn temporal(form: &Form, operands: Vec<Self>) -> Result<Self, String>;
}

impl<A: Clone> Logic for Formula<A> {
    fn connect(self, operator: Op, right: Self) -> Self {
        match operator {
            Op::And => self.and(right),
            Op::Or => self.or(right),
            Op::Implies => self.implies(right),
            Op::Iff => self.iff(right),
            _ => !self.iff(right),
        }
    }

    fn temporal(form: &Form, operands: Vec<Self>) -> Result<Self, String> {
        let built = match *form {
            Form::Linear(Node::Timed(operator, interval)) => {
                Self::apply(Node::Timed(operator, interval), operands)
            }
            Form::Linear(Node::Previous) => Self::apply(Node::Previous, operands),
            Form::Linear(Node::WeakPrevious) => Self::apply(Node::WeakPrevious, operands),
            Form::Linear(_) => Self::apply(Node::Next, operands),
            Form::BoundedSince(_) if operands[0].size() > MAX_EXPANSION / 2 => {
                return Err(format!("the formula grows past the limit of {MAX_EXPANSION} operators"));
            }
            Form::BoundedSince(interval) => {
                let meanwhile = interval.lower().checked_sub(1).and_then(|last| Interval::new(0, last).ok());
                let meanwhile = meanwhile.and_then(|window| {
                    Self::apply(Node::Timed(Temporal::Historically, window), [operands[0].clone()])
                });
                let since = Self::apply(Node::Timed(Temporal::Since, interval), operands);
                meanwhile.into_iter().chain(since).reduce(Self::and)
            }
            _ => None,
        };
        built.ok_or_else(|| "a CTL operator cannot be used in LTL".to_owned())
    }
}

impl Logic for Ctl<Expr> {
    fn connect(self, operator: Op, right: Self) -> Self {
        match operator {
            Op::And => self.and(right),
            Op::Or => self.or(right),
            Op::Implies => self.implies(right),
            Op::Iff => self.iff(right),
            _ => !self.iff(right),
        }
    }

    fn temporal(form: &Form, mut operands: Vec<Self>) -> Result<Self, String> {
        let (&Form::Branching(quantifier, node), Some(last)) = (form, operands.pop()) else {
            return Err("an LTL operator cannot be used in CTL".to_owned());
        };
        Ok(match (node, operands.pop()) {
            (Node::Timed(_, interval), Some(first)) => first.until(quantifier, interval, last),
            (Node::Timed(Temporal::Always, interval), None) => last.always(quantifier, interval),
            (Node::Timed(_, interval), None) => last.eventually(quantifier, interval),
            _ => last.next(quantifier),
        })
    }
}

/// The formula at `id`. `leaf` is offered each part, and must take those that are no connective.
pub(crate) fn formula<L: Logic>(
    (places, tree): (&Places, &Tree),
    id: Id,
    leaf: &mut impl FnMut(Id, bool) -> Lowered<Option<L>>,
) -> Lowered<L> {
    use Op::{And, Iff, Implies, Or, Xor};
    let node = &tree.nodes[id];
    let is_boolean = matches!(node.form, Form::Not | Form::Binary(And | Or | Xor | Implies | Iff));
    let is_connective =
        is_boolean || matches!(node.form, Form::Linear(_) | Form::BoundedSince(_) | Form::Branching(..));
    if let Some(leaf) = leaf(id, is_connective)? {
        return Ok(leaf);
    }
    let operands = node.operands.iter().map(|&operand| with_stack(|| formula((places, tree), operand, leaf)));
    let mut operands = operands.collect::<Lowered<Vec<L>>>()?;
    match node.form {
        Form::Not => Ok(!operands.remove(0)),
        Form::Binary(operator) => Ok(operands.remove(0).connect(operator, operands.remove(0))),
        ref form => L::temporal(form, operands).map_err(|why| places.error(node.span, why)),
    }
}

impl Lowering<'_> {
    pub(super) fn specification(
        &mut self,
        written: &ast::Specification,
        scope: Scope,
    ) -> Lowered<Specification> {
        let scope = written.within.map_or(Ok(scope), |within| self.instance(within, scope))?;
        let question = match (written.kind, &written.formulas[..]) {
            (Kind::Invariant, &[id]) => Question::Holds(self.invariant(id, scope)?),
            (Kind::Ltl, &[id]) => {
                Question::Holds(Property::Mtl(self.logic(id, scope, true, Formula::atom)?))
            }
            (_, &[id]) => Question::Holds(Property::Ctl(self.logic(id, scope, false, Ctl::atom)?)),
            (_, &[from, to]) => Question::Delay(
                self.logic(from, scope, false, Ctl::atom)?,
                self.logic(to, scope, false, Ctl::atom)?,
            ),
            _ => Question::Unsupported,
        };
        let instance = self.names.scopes[scope].clone();
        let name = written.name.as_ref().map(|name| join(&instance, name));
        Ok(Specification::new(written, self.places, name, instance, question))
    }

    /// As in NuSMV, one whose text mentions an input is about steps, and so asks nothing of a dead end.
    fn invariant(&mut self, id: Id, scope: Scope) -> Lowered<Property<Expr>> {
        self.mentioned_step = None;
        let (trigger, invariant) = self.triggered(id, scope)?;
        let trigger = trigger.map(|trigger| self.without_frozen_next(trigger, id)).transpose()?;
        let mut invariant = self.without_frozen_next(invariant, id)?;
        if let Some(step) = self.mentioned_step {
            invariant = self.build(self.tree.span(id), |terms| terms.mentioning(invariant, step))?;
        }
        Ok(trigger.map_or(Property::Invariant(invariant), |trigger| Property::TriggeredInvariant {
            invariant,
            trigger,
        }))
    }

    /// To NuSMV the `next` of a frozen variable is that variable, which a dead end has too.
    fn without_frozen_next(&mut self, condition: Expr, id: Id) -> Lowered<Expr> {
        if !self.terms().is_about_steps(condition) {
            return Ok(condition);
        }
        let frozen = self.names.frozen.clone();
        self.build(self.tree.span(id), |terms| terms.with_unchanged(condition, &frozen))
    }

    /// A condition, after its left side if it is an implication.
    fn triggered(&mut self, id: Id, scope: Scope) -> Lowered<(Option<Expr>, Expr)> {
        let (whole, node) = (self.condition(id, scope)?, &self.tree.nodes[id]);
        let trigger =
            (node.form == Form::Binary(Op::Implies)).then(|| self.condition(node.operands[0], scope));
        Ok((trigger.transpose()?, whole))
    }

    /// Each largest part with no temporal operator is one atom, so `d != 0 -> n / d > 1` cannot fail.
    /// An implication is kept around it, for the vacuity check to see.
    fn logic<L: Logic>(
        &mut self,
        id: Id,
        scope: Scope,
        allows_steps: bool,
        atom: fn(Expr) -> L,
    ) -> Lowered<L> {
        let (places, tree) = (self.places, self.tree);
        formula((places, tree), id, &mut |id, is_connective| {
            if is_connective && tree.nodes[id].is_temporal {
                return Ok(None);
            }
            let (trigger, whole) = self.triggered(id, scope)?;
            if !allows_steps && self.terms().is_about_steps(whole) {
                return Err(
                    places.error(tree.span(id), "CTL is about states, and can use neither inputs nor `next`")
                );
            }
            let trigger = trigger.filter(|&trigger| allows_steps || !self.terms().is_about_steps(trigger));
            Ok(Some(
                trigger
                    .into_iter()
                    .fold(atom(whole), |whole, trigger| atom(trigger).connect(Op::Implies, whole)),
            ))
        })
    }
}
