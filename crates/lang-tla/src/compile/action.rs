//! Terms as actions, in which the first `x' = e` or `x' \in S` gives `x` its value.

use super::frame::{Binding, Extent, Site, Unfolded};
use super::level::Level;
use super::{Compiled, Compiler, Context, Role};
use crate::parser::ast::{Binder, Form, Name};
use crate::program::{Act, Label, NodeId, Op, SetOp, Slot};
use crate::resolve::{Body, ScopeId, TermId, TermKind};
use crate::value::{Shape, Value};

/// Quantifiers over constant sets are unrolled into at most this many copies of a body, in each of which
/// what depends only on the bound names is folded.
const MOST_COPIES: usize = 128;
const MOST_NODES_TO_UNROLL: usize = 1 << 16;

/// Where an action stands, which decides whether a definition there names a step.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// One of the ways to take a step, within this many definitions that name it.
    Option(u8),
    /// A conjunct of the next-state action itself, whose disjuncts are options again.
    Guarded,
    /// All that is left of what `ENABLED` asks about.
    Enabled,
    Inner,
}

impl Compiler<'_> {
    /// The conjunction of some predicates, as what gives the initial states.
    pub(super) fn initial(&mut self, conjuncts: &[Site]) -> Compiled<NodeId> {
        let nodes =
            conjuncts.iter().map(|&site| self.inner_action(site, Context::INIT)).collect::<Compiled<_>>()?;
        let body = self.all(nodes);
        Ok(self.root_label("Init", conjuncts[0], body))
    }

    pub(super) fn next_state(&mut self, site: Site) -> Compiled<NodeId> {
        let body = self.action(site, Context::NEXT, Position::Option(0))?;
        self.streamline(body);
        Ok(self.root_label("Next", site, body))
    }

    fn root_label(&mut self, text: &str, site: Site, body: NodeId) -> NodeId {
        self.place = self.resolved.terms[site.term].place;
        self.program
            .labels
            .push(Label { name: Name { text: text.into(), place: self.place }, is_leaf: false });
        self.push(Op::Act(Act::Named(self.program.labels.len() as u32 - 1, Box::default(), body)))
    }

    pub(super) fn inner_action(&mut self, site: Site, context: Context) -> Compiled<NodeId> {
        self.action(site, context, Position::Inner)
    }

    fn action(&mut self, site: Site, context: Context, position: Position) -> Compiled<NodeId> {
        let context = self.entering(site, context);
        let assigns_from = if context.assigning == Some(context.now) { Level::State } else { Level::Action };
        if self.level(site) < assigns_from {
            return self.value(site, context);
        }
        self.descend(site, |compiler| {
            if let Some(unfolded) = compiler.unfold(site, Extent::Action) {
                return compiler.unfolded_action(&unfolded, context, position);
            }
            match (compiler.native(site), compiler.callee(site), compiler.kind(site)) {
                (Some((name, operands)), ..) => compiler.native_action(site, name, operands, context),
                (_, Some(callee), _)
                    if compiler.resolved.definitions[callee.id].is_recursive
                        && matches!(compiler.body(callee.id), Body::Term(_)) =>
                {
                    compiler.call(site, callee, context, true)
                }
                (.., TermKind::Form(form, parts)) => {
                    compiler.form_action(site, *form, parts, context, position)
                }
                (
                    ..,
                    &TermKind::Bind {
                        binder: binder @ (Binder::Exists | Binder::Forall),
                        scope,
                        set: Some(set),
                        body,
                    },
                ) => {
                    let set = compiler.value(site.at(set), context)?;
                    compiler.quantified(binder, (scope, set), site.at(body), context, position)
                }
                _ => compiler.value(site, context),
            }
        })
    }

    fn unfolded_action(
        &mut self,
        unfolded: &Unfolded,
        context: Context,
        position: Position,
    ) -> Compiled<NodeId> {
        let node = match (unfolded.definition, position) {
            (Some(id), Position::Option(depth)) => {
                let (name, labels) = (&self.resolved.definitions[id].name, &mut self.program.labels);
                let label = *self.labels.entry(id).or_insert_with(|| {
                    labels.push(Label { name: name.clone(), is_leaf: true });
                    labels.len() as u32 - 1
                });
                self.named += 1;
                let named = self.named;
                let body = self.action(unfolded.site, context, Position::Option(depth.saturating_add(1)))?;
                self.program.labels[label as usize].is_leaf &= self.named == named;
                let arguments = if unfolded.is_opened {
                    self.shown_arguments(unfolded.site, context)?
                } else {
                    Vec::new()
                };
                self.place = name.place;
                // Where every option has a name of its own, the options can join their neighbours.
                let is_named = |node: &NodeId| matches!(self.program.op(*node), Op::Act(Act::Named(..)));
                match self.program.op(body) {
                    Op::Constant(Value::FALSE) | Op::Act(Act::Named(..)) => body,
                    Op::Act(Act::Any(options)) if options.iter().all(is_named) => body,
                    _ => self.push(Op::Act(Act::Named(label, arguments.into(), body))),
                }
            }
            (Some(_), Position::Guarded) => self.inner_action(unfolded.site, context)?,
            _ => self.action(unfolded.site, context, position)?,
        };
        Ok(if unfolded.is_opened { self.close(unfolded.site.env, node) } else { node })
    }

    /// The arguments to show with an action's name: all of them, if all are values.
    fn shown_arguments(&mut self, body: Site, context: Context) -> Compiled<Vec<NodeId>> {
        let bindings = self.frames[body.env].bindings.clone();
        let has_no_value = |binding: &Binding| match *binding {
            Binding::Thunk(thunk) => self.thunk_level(thunk) > Level::State,
            other => matches!(other, Binding::Operator(..)),
        };
        if bindings.iter().any(has_no_value) {
            return Ok(Vec::new());
        }
        bindings.into_iter().map(|binding| self.bound(binding, context)).collect()
    }

    fn form_action(
        &mut self,
        site: Site,
        form: Form,
        parts: &[TermId],
        context: Context,
        position: Position,
    ) -> Compiled<NodeId> {
        match (form, parts) {
            (Form::And | Form::Or, &[only]) => self.action(site.at(only), context, position),
            (Form::And, _) => {
                let (named, is_outermost) =
                    (self.named, matches!(position, Position::Option(0 | 1) | Position::Guarded));
                let conjuncts = self.operands(parts, Some(false), |compiler, term| {
                    let position = if is_outermost && compiler.named == named {
                        Position::Guarded
                    } else {
                        Position::Inner
                    };
                    compiler.action(site.at(term), context, position)
                })?;
                Ok(self.all(conjuncts))
            }
            (Form::Or, _) => {
                let position = if position == Position::Guarded { Position::Option(2) } else { position };
                let options = self.operands(parts, None, |compiler, term| {
                    compiler.action(site.at(term), context, position)
                })?;
                Ok(self.any(options))
            }
            (Form::If | Form::Case, _) => {
                self.arms(site, parts, context, |compiler, arm| compiler.action(arm, context, position))
            }
            (Form::MayStutter, &[action, subscript]) => {
                let options = vec![
                    self.action(site.at(action), context, position)?,
                    self.unchanged(site.at(subscript), context, true)?,
                ];
                Ok(self.any(options))
            }
            (Form::MustChange, &[action, subscript]) => {
                self.changing(site.at(action), site.at(subscript), context, position)
            }
            _ => self.value(site, context),
        }
    }

    fn changing(
        &mut self,
        action: Site,
        subscript: Site,
        context: Context,
        position: Position,
    ) -> Compiled<NodeId> {
        let step = self.inner_action(action, context)?;
        let changes = if position == Position::Enabled {
            let pairs = self.pairs(subscript, context)?;
            self.push(Op::Act(Act::Changes(pairs.into_iter().flatten().collect())))
        } else {
            let stays = self.unchanged(subscript, context, false)?;
            self.not(stays)
        };
        Ok(self.all(vec![step, changes]))
    }

    fn quantified(
        &mut self,
        binder: Binder,
        (scope, set): (ScopeId, NodeId),
        body: Site,
        context: Context,
        position: Position,
    ) -> Compiled<NodeId> {
        let position = if binder == Binder::Exists { position } else { Position::Inner };
        let elements = match self.program.constant(set).map(|set| self.program.heap.open(set)) {
            Some((Shape::Set, elements)) if elements.len() * self.copies <= MOST_COPIES => {
                Vec::from_iter(elements.iter())
            }
            _ => Vec::new(),
        };
        if !elements.is_empty() && self.program.ops.len() < MOST_NODES_TO_UNROLL {
            self.copies *= elements.len();
            let copy = |&element: &Value| {
                let element = self.constant(element);
                let body = self.with_name(scope, element, body);
                self.action(body, context, position)
            };
            let copies = elements.iter().map(copy).collect::<Compiled<_>>();
            self.copies /= elements.len();
            return Ok(if binder == Binder::Exists { self.any(copies?) } else { self.all(copies?) });
        }
        let (first_slot, env) = (self.slots.len(), self.frames.len());
        let bind = self.bind(scope, set, body, |compiler, body| compiler.action(body, context, position))?;
        Ok(match (binder == Binder::Exists, self.is_act(bind.body)) {
            (true, true) => self.push(Op::Act(Act::Exists(bind))),
            (false, true) => self.push(Op::Act(Act::Forall(bind, self.owned_since(first_slot, env)))),
            (true, false) => self.add(Op::Exists(bind)),
            (false, false) => self.add(Op::Forall(bind)),
        })
    }

    /// The slot of a variable that the running action may give its value.
    fn assignable(&self, node: NodeId, context: Context) -> Option<Slot> {
        let Op::Checked(slot) = *self.program.op(node) else { return None };
        let is_level = slot + 1 == self.program.statistics();
        (self.slots[slot as usize].role == Role::Variable(context.assigning?) && !is_level).then_some(slot)
    }

    fn native_action(
        &mut self,
        site: Site,
        name: &str,
        operands: &[TermId],
        context: Context,
    ) -> Compiled<NodeId> {
        match (name, operands) {
            ("=" | "\\in" | "\\subseteq", &[left, right]) => {
                let (left, right) =
                    (self.value(site.at(left), context)?, self.value(site.at(right), context)?);
                Ok(match (self.assignable(left, context), name) {
                    (Some(slot), "=") => self.push(Op::Act(Act::Assign(slot, right))),
                    (Some(slot), _) => {
                        let set =
                            if name == "\\in" { right } else { self.add(Op::Set(SetOp::Subsets(right))) };
                        self.push(Op::Act(Act::AssignIn(slot, set)))
                    }
                    (None, "=") => self.add(Op::Equal(left, right)),
                    (None, "\\in") => self.add(Op::In(left, right)),
                    (None, _) => self.add(Op::Subset(left, right)),
                })
            }
            ("UNCHANGED", &[inner]) => self.unchanged(site.at(inner), context, true),
            ("=>", &[condition, result]) => self.implication(site.at(condition), context, |compiler| {
                compiler.inner_action(site.at(result), context)
            }),
            ("/\\", _) => self.form_action(site, Form::And, operands, context, Position::Inner),
            ("\\/", _) => self.form_action(site, Form::Or, operands, context, Position::Inner),
            ("\\cdot", &[first, second]) => {
                let (middle, both) = self.with_layer(site, |compiler, middle| {
                    let first = compiler.inner_action(
                        site.at(first),
                        Context { next: Some(middle), assigning: Some(middle), ..context },
                    )?;
                    let second =
                        compiler.inner_action(site.at(second), Context { now: middle, ..context })?;
                    Ok(compiler.all(vec![first, second]))
                })?;
                self.in_another_step(both)?;
                Ok(self.after_reset(self.slots_of(middle), both))
            }
            _ => self.value(site, context),
        }
    }

    /// `A \cdot B` as a test of a step: whether there is a state between.
    pub(super) fn composed_value(&mut self, site: Site, context: Context) -> Compiled<NodeId> {
        let (_, action) = self.with_layer(site, |compiler, nothing| {
            compiler.inner_action(site, Context { assigning: Some(nothing), ..context })
        })?;
        Ok(self.add(Op::Enabled(action)))
    }

    /// `ENABLED action`, or `ENABLED <<action>>_subscript`.
    pub(super) fn enabled(
        &mut self,
        site: Site,
        action: TermId,
        subscript: Option<TermId>,
        context: Context,
    ) -> Compiled<NodeId> {
        let (layer, action) = self.with_layer(site, |compiler, layer| {
            let context =
                Context { now: context.now, next: Some(layer), assigning: Some(layer), outside: None };
            match subscript {
                Some(subscript) => {
                    compiler.changing(site.at(action), site.at(subscript), context, Position::Enabled)
                }
                None => compiler.action(site.at(action), context, Position::Enabled),
            }
        })?;
        self.in_another_step(action)?;
        let action = self.after_reset(self.slots_of(layer), action);
        Ok(if self.is_act(action) { self.add(Op::Enabled(action)) } else { action })
    }

    /// The new and the old value of a term, or of each item if it is a tuple.
    fn pairs(&mut self, site: Site, context: Context) -> Compiled<Vec<[NodeId; 2]>> {
        let mut open = vec![[self.value(site, self.primed(context)?)?, self.value(site, context)?]];
        let mut pairs = indexmap::IndexSet::new();
        while let Some(pair) = open.pop() {
            match pair.map(|node| self.program.op(self.program.bare(node))) {
                [Op::Tuple(new), Op::Tuple(old)] if new.len() == old.len() => {
                    open.extend(new.iter().zip(old).rev().map(|(&new, &old)| [new, old]));
                }
                // An instance's variables may all be mapped to constants.
                [Op::Tuple(new), &Op::Constant(old)]
                    if let (Shape::Sequence, old) = self.program.heap.open(old)
                        && old.len() == new.len() =>
                {
                    let items = Vec::from_iter(new.iter().copied().zip(old.iter()).rev());
                    open.extend(items.into_iter().map(|(new, old)| [new, self.constant(old)]));
                }
                _ => drop(pairs.insert(pair)),
            }
        }
        Ok(pairs.into_iter().collect())
    }

    /// The positions of the variables that are not items of a subscript.
    pub(super) fn left_out(&mut self, subscript: Site) -> Compiled<Vec<usize>> {
        let pairs = self.pairs(subscript, Context::PREDICATE)?;
        let is_item = |position: usize| {
            let is_it = |old| matches!(*self.program.op(self.program.bare(old)), Op::Slot(slot) if slot as usize == position);
            pairs.iter().any(|&[_, old]| is_it(old))
        };
        Ok((0..self.program.variables.len()).filter(|&position| !is_item(position)).collect())
    }

    pub(super) fn unchanged(&mut self, site: Site, context: Context, may_assign: bool) -> Compiled<NodeId> {
        let pairs = self.pairs(site, context)?;
        let keep = |[new, old]: [NodeId; 2]| match self.assignable(new, context).filter(|_| may_assign) {
            Some(slot) => self.push(Op::Act(Act::Assign(slot, old))),
            None => self.add(Op::Equal(new, old)),
        };
        let conjuncts = pairs.into_iter().map(keep).collect();
        Ok(self.all(conjuncts))
    }
}
