//! Terms as values.

use super::frame::{Binding, Extent, Site};
use super::{Compiled, Compiler, Context, Role};
use crate::fault::Cause;
use crate::parser::ast::{Binder, Form};
use crate::program::{Bind, NodeId, Op, SetOp, Update};
use crate::resolve::{self, ScopeId, TermId, TermKind};
use crate::value::{Buffer, Value};

impl Compiler<'_> {
    pub(super) fn value(&mut self, site: Site, context: Context) -> Compiled<NodeId> {
        self.descend(site, |compiler| compiler.term(site, context))
    }

    pub(super) fn values(&mut self, site: Site, terms: &[TermId], context: Context) -> Compiled<Vec<NodeId>> {
        terms.iter().map(|&term| self.value(site.at(term), context)).collect()
    }

    fn term(&mut self, site: Site, context: Context) -> Compiled<NodeId> {
        if let Some(callee) = self.callee(site) {
            return self.application(site, callee, self.entering(site, context));
        }
        let op = match *self.kind(site) {
            TermKind::Number(number) => {
                let at = self.push(Op::Constant(Value::TRUE));
                match self.compute(|evaluator| evaluator.number(at, number)) {
                    Ok(value) => return Ok(self.constant(value)),
                    Err(problem) => Op::Fail(Box::new(problem)),
                }
            }
            TermKind::Text(ref text) => return self.text(text).map(|value| self.constant(value)),
            TermKind::Local(scope, index, _) if let Some(binding) = self.local(scope, index, site.env) => {
                return self.bound(binding, context);
            }
            TermKind::Form(form, ref parts) => return self.form(site, form, parts, context),
            TermKind::Bind { binder: Binder::Temporal, .. } => return Ok(self.temporal_in_value()),
            TermKind::Bind { binder, set: None, .. } => return Ok(self.unbounded(binder)),
            TermKind::Bind { binder, scope, set: Some(set), body } => {
                let set = self.value(site.at(set), context)?;
                let bind =
                    self.bind(scope, set, site.at(body), |compiler, body| compiler.value(body, context))?;
                match binder {
                    Binder::Forall | Binder::Temporal => Op::Forall(bind),
                    Binder::Exists => Op::Exists(bind),
                    Binder::Choose => Op::Choose(bind),
                    Binder::Filter => Op::Set(SetOp::Filter(bind)),
                    Binder::Map => Op::Set(SetOp::Map(bind)),
                    Binder::Function => Op::Function(bind),
                }
            }
            TermKind::Component { tuple, index, size } => {
                Op::Component(self.value(site.at(tuple), context)?, index as u32, size as u32)
            }
            TermKind::Within(scope, ref arguments, term) => {
                let env =
                    self.open_with(scope, site.env, arguments, site.env, Extent::Value(context.assigning));
                let body = self.value(Site { term, env }, context)?;
                return Ok(self.close(env, body));
            }
            TermKind::Except(function, ref updates) => {
                let function = self.value(site.at(function), context)?;
                Op::Except(
                    function,
                    updates
                        .iter()
                        .map(|update| self.update(site, update, context))
                        .collect::<Compiled<_>>()?,
                )
            }
            TermKind::Opaque(what) => {
                return Ok(self.failure(Cause::Unsupported, format!("cannot evaluate {what}")));
            }
            TermKind::Local(..) | TermKind::Apply(..) | TermKind::Operator(_) => {
                return Err(self.problem(Cause::Unsupported, "this name is used outside its scope"));
            }
        };
        Ok(self.add(op))
    }

    /// `NativeFold(start, items, \E total, item : next)`.
    pub(super) fn fold(
        &mut self,
        site: Site,
        [start, items, step]: [TermId; 3],
        context: Context,
    ) -> Compiled<NodeId> {
        let binding = |term| match *self.kind(site.at(term)) {
            TermKind::Bind { scope, set: None, body, .. } => Some((scope, body)),
            _ => None,
        };
        let Some((total_scope, (item_scope, next))) =
            binding(step).and_then(|(scope, inner)| Some((scope, binding(inner)?)))
        else {
            return Err(self.problem(Cause::Meaningless, "a fold must bind two names"));
        };
        let (start, items) = (self.value(site.at(start), context)?, self.value(site.at(items), context)?);
        let total = self.bound_slot();
        let name = self.push(Op::Slot(total));
        let next = self.with_name(total_scope, name, site.at(next));
        let bind = self.bind(item_scope, items, next, |compiler, next| compiler.value(next, context))?;
        Ok(self.add(Op::Fold(bind, total, start)))
    }

    pub(super) fn temporal_in_value(&mut self) -> NodeId {
        self.failure(Cause::Meaningless, "a temporal formula has no value in a state or a step")
    }

    fn unbounded(&mut self, binder: Binder) -> NodeId {
        let message = match binder {
            Binder::Choose => {
                "CHOOSE needs a set to choose from, or a model value in its place: add `Name = Name` to the configuration"
            }
            _ => "a bound name needs a set to range over, as in `x \\in S`",
        };
        self.failure(Cause::Meaningless, message)
    }

    /// A body in which a scope's one name stands for a node.
    pub(super) fn with_name(&mut self, scope: ScopeId, node: NodeId, body: Site) -> Site {
        Site { env: self.open(scope, body.env, vec![Binding::Node(node)], Extent::Static), ..body }
    }

    pub(super) fn bind(
        &mut self,
        scope: ScopeId,
        set: NodeId,
        body: Site,
        compile: impl FnOnce(&mut Self, Site) -> Compiled<NodeId>,
    ) -> Compiled<Bind> {
        let slot = self.bound_slot();
        let name = self.push(Op::Slot(slot));
        let body = self.with_name(scope, name, body);
        Ok(Bind { slot, set, body: compile(self, body)? })
    }

    fn update(&mut self, site: Site, update: &resolve::Update, context: Context) -> Compiled<Update> {
        let path = self.values(site, &update.path, context)?;
        let slot = self.new_slot(Role::Old, self.frames.len());
        let old = Binding::Old(self.push(Op::Slot(slot)), context.now);
        let env = self.open(update.scope, site.env, vec![old], Extent::Static);
        Ok(Update { path: path.into(), slot, value: self.value(Site { term: update.value, env }, context)? })
    }

    /// Compiles a conjunction's or a disjunction's operands, up to one that is sure to decide it.
    pub(super) fn operands(
        &mut self,
        terms: &[TermId],
        decisive: Option<bool>,
        mut compile: impl FnMut(&mut Self, TermId) -> Compiled<NodeId>,
    ) -> Compiled<Vec<NodeId>> {
        let mut nodes = Vec::new();
        for &term in terms {
            if decisive.is_none() || nodes.last().is_none_or(|&last| self.truth(last) != decisive) {
                nodes.push(compile(self, term)?);
            }
        }
        Ok(nodes)
    }

    /// `IF` or `CASE`: guards and results in turn, then perhaps the result when no guard holds.
    pub(super) fn arms(
        &mut self,
        site: Site,
        parts: &[TermId],
        context: Context,
        mut result: impl FnMut(&mut Self, Site) -> Compiled<NodeId>,
    ) -> Compiled<NodeId> {
        let (mut arms, mut last) = (Vec::new(), None);
        for arm in parts.chunks(2) {
            let guard = if let [guard, _] = arm {
                self.value(site.at(*guard), context)?
            } else {
                self.constant(Value::TRUE)
            };
            match self.truth(guard) {
                Some(false) => {}
                Some(true) => {
                    last = Some(result(self, site.at(arm[arm.len() - 1]))?);
                    break;
                }
                None => arms.push((guard, result(self, site.at(arm[1]))?)),
            }
        }
        let last = last.unwrap_or_else(|| self.failure(Cause::Meaningless, "no arm of this CASE applies"));
        Ok(arms.into_iter().rfold(last, |otherwise, (guard, then)| self.choice(guard, then, otherwise)))
    }

    pub(super) fn form(
        &mut self,
        site: Site,
        form: Form,
        parts: &[TermId],
        context: Context,
    ) -> Compiled<NodeId> {
        let op = match form {
            Form::And | Form::Or => {
                let operands = self.operands(parts, Some(form == Form::Or), |compiler, term| {
                    compiler.value(site.at(term), context)
                })?;
                return Ok(self.junction(form == Form::And, operands));
            }
            Form::If | Form::Case => {
                return self.arms(site, parts, context, |compiler, arm| compiler.value(arm, context));
            }
            Form::Index => {
                let key = self.value(site.at(parts[1]), context)?;
                return self.index(site.at(parts[0]), key, context);
            }
            Form::MayStutter | Form::MustChange => {
                let stays = self.unchanged(site.at(parts[1]), context, false)?;
                let first = if form == Form::MayStutter { stays } else { self.not(stays) };
                let action = self.value(site.at(parts[0]), context)?;
                return Ok(self.junction(form == Form::MustChange, vec![first, action]));
            }
            Form::WeakFairness | Form::StrongFairness => return Ok(self.temporal_in_value()),
            Form::Set => Op::Set(SetOp::List(self.values(site, parts, context)?.into())),
            Form::Tuple => Op::Tuple(self.values(site, parts, context)?.into()),
            Form::FunctionSet => Op::Set(SetOp::Functions(
                self.value(site.at(parts[0]), context)?,
                self.value(site.at(parts[1]), context)?,
            )),
            Form::Product => {
                let sets = self.values(site, parts, context)?;
                let (domain, sets) = self.keyed((1..).map(Value::count).zip(sets).collect())?;
                Op::Set(SetOp::Product(domain, sets))
            }
            Form::Record | Form::RecordSet => {
                let nodes = self.values(site, parts, context)?;
                let fields =
                    nodes.chunks(2).filter_map(|field| Some((self.program.constant(field[0])?, field[1])));
                let (domain, values) = self.keyed(fields.collect())?;
                if form == Form::Record {
                    Op::Record(domain, values)
                } else {
                    Op::Set(SetOp::Product(domain, values))
                }
            }
        };
        Ok(self.add(op))
    }

    /// The set of some keys, and their nodes in its order.
    pub(super) fn keyed(&mut self, mut fields: Vec<(Value, NodeId)>) -> Compiled<(Value, Box<[NodeId]>)> {
        fields.sort_by(|a, b| self.program.heap.compare(a.0, b.0));
        if let Some(twice) = fields.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let name = self.program.heap.key_text(twice[0].0);
            return Err(self.problem(Cause::Meaningless, format!("the field `{name}` is given twice")));
        }
        let (mut keys, nodes): (Buffer, Vec<_>) = fields.into_iter().unzip();
        Ok((self.compute(|evaluator| evaluator.set_of(nodes[0], &mut keys))?, nodes.into()))
    }
}
