//! Uses of names: thunks, inlined operators, variables, and calls of what is recursive.

use super::frame::{Binding, Callee, Env, Extent, Site, Suspension, ThunkId};
use super::level::Level;
use super::{BUILT, Compiled, Compiler, Context, GIVEN, Layer, LayerId, PRESENT, Replacement, Role};
use crate::fault::Cause;
use crate::parser::ast::{DefinitionForm, Form};
use crate::program::{Act, Bind, Function, FunctionId, Lifetime, NodeId, Op, Read, Slot};
use crate::resolve::{Body, DefinitionId, TermKind};

/// Past this many nodes, operators on values are called like recursive ones.
const MOST_INLINED: usize = 1 << 18;

/// A recursion that passes on a new operator each time would be compiled without end.
const MOST_OPEN_VARIANTS: usize = 8;

/// What a function is compiled for. An operator cannot be passed while running, so each choice gets its own function.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    id: DefinitionId,
    home: Env,
    context: Context,
    is_action: bool,
    /// The operators among its arguments, with their positions.
    operators: Vec<(usize, Binding)>,
}

impl Variant {
    fn of_value(Callee { id, home, .. }: Callee<'_>, context: Context) -> Self {
        Self { id, home, context, is_action: false, operators: Vec::new() }
    }
}

impl Compiler<'_> {
    pub(super) fn bound(&mut self, binding: Binding, context: Context) -> Compiled<NodeId> {
        match binding {
            Binding::Node(node) => Ok(node),
            Binding::Old(node, layer) if layer == context.now => Ok(node),
            Binding::Old(..) => Err(self.problem(Cause::Unsupported, "`@` cannot be primed")),
            Binding::Thunk(thunk) => self.force(thunk, context),
            Binding::Parameter(function, slot, layer) => {
                if layer != context.now {
                    self.hazards.entry(function).or_default().0 = Some(self.place);
                    self.check_hazard(function)?;
                }
                Ok(self.push(Op::Checked(slot)))
            }
            Binding::Operator(..) => {
                Err(self.problem(Cause::Meaningless, "expected a value, found an operator"))
            }
        }
    }

    /// A call evaluates its arguments first, so priming a parameter cannot reach the variables in them.
    fn check_hazard(&self, function: FunctionId) -> Compiled<()> {
        let Some(&(Some(place), true)) = self.hazards.get(&function) else { return Ok(()) };
        let message = "a recursive operator cannot prime a parameter while its arguments depend on the state";
        Err(crate::fault::Problem::new(Cause::Unsupported, place, message))
    }

    /// Notes an action that speaks of another step than the one in which calls evaluate their arguments.
    pub(super) fn in_another_step(&mut self, action: NodeId) -> Compiled<()> {
        let is_parameter = |read: &Read| matches!(*read, Read::Slot(slot) if matches!(self.slots[slot as usize].role, Role::Parameter(_)));
        if self.program.facts(action).reads.iter().any(is_parameter) {
            self.step_hazard.0 = Some(self.place);
        }
        self.check_step_hazard()
    }

    fn check_step_hazard(&self) -> Compiled<()> {
        let (Some(place), true) = self.step_hazard else { return Ok(()) };
        let message = "a recursive operator cannot use a parameter under `ENABLED` or `\\cdot` while one is given primes";
        Err(crate::fault::Problem::new(Cause::Unsupported, place, message))
    }

    /// The same context for all uses of a term that cannot tell them apart, so that they share a node.
    fn plainest(level: Level, context: Context) -> Context {
        let is_plain = level == Level::Constant || (level == Level::State && context.now == PRESENT);
        if is_plain { Context::PREDICATE } else { context }
    }

    fn force(&mut self, id: ThunkId, context: Context) -> Compiled<NodeId> {
        let (thunk, context) = (self.thunks[id], Self::plainest(self.thunk_level(id), context));
        if let Some(&node) = self.forced.get(&(id, context)) {
            return Ok(node);
        }
        let mut node = match thunk.source {
            Suspension::Argument(site) => self.value(site, context)?,
            Suspension::Definition(definition) => self.defined(definition, thunk.owner, context)?,
        };
        if let Some(lifetime) = self.lifetime(node, self.frames[thunk.owner].extent, context) {
            let slot = self.new_slot(Role::Other, if lifetime == Lifetime::Scope { thunk.owner } else { 0 });
            self.frames[thunk.owner].caches.push(slot);
            node = self.shared(Op::Cached(slot, lifetime, node), Self::push);
        }
        self.forced.insert((id, context), node);
        Ok(node)
    }

    /// How long a node's value can be held, if it can and that is worth it.
    fn lifetime(&self, node: NodeId, extent: Extent, context: Context) -> Option<Lifetime> {
        let facts = self.program.facts(node);
        let layer = |read: &Read| match *read {
            Read::Slot(slot) if let Role::Variable(layer) = self.slots[slot as usize].role => Some(layer),
            Read::Function(_) => Some(BUILT),
            _ => None,
        };
        let all_within = |last| facts.reads.iter().all(|read| layer(read).is_some_and(|layer| layer <= last));
        let is_settled = facts.reads.iter().all(|read| layer(read) < Some(BUILT));
        match extent {
            _ if facts.cost < 3
                || facts.reads.is_empty()
                || matches!(self.program.op(node), Op::Cached(..)) =>
            {
                None
            }
            _ if all_within(PRESENT) => Some(Lifetime::State),
            _ if all_within(GIVEN) => Some(Lifetime::Step),
            Extent::Static => None,
            _ => (is_settled || extent == Extent::Value(context.assigning)).then_some(Lifetime::Scope),
        }
    }

    /// The same node, evaluated at most once for each state.
    pub(super) fn once_per_state(&mut self, node: NodeId) -> NodeId {
        let Some(lifetime) = self.lifetime(node, Extent::Static, Context::PREDICATE) else { return node };
        let slot = self.new_slot(Role::Other, 0);
        self.push(Op::Cached(slot, lifetime, node))
    }

    /// The value of a definition that has no parameters.
    fn defined(&mut self, id: DefinitionId, home: Env, context: Context) -> Compiled<NodeId> {
        let (Body::Term(term) | Body::Mapped(_, term)) = self.body(id) else {
            return Err(self.problem(Cause::Meaningless, "this has no definition"));
        };
        let (site, callee) = (Site { term, env: home }, Callee { id, home, arguments: &[] });
        match *self.kind(site) {
            TermKind::Bind { set: Some(set), .. } if self.is_function(id) => self.descend(site, |compiler| {
                let (set, slot) = (compiler.value(site.at(set), context)?, compiler.bound_slot());
                let key = compiler.push(Op::Slot(slot));
                let body = compiler.call_with(Variant::of_value(callee, context), vec![key])?;
                Ok(compiler.add(Op::Function(Bind { slot, set, body })))
            }),
            _ if self.resolved.definitions[id].is_recursive => {
                self.call_with(Variant::of_value(callee, context), Vec::new())
            }
            _ => self.value(site, context),
        }
    }

    fn is_function(&self, id: DefinitionId) -> bool {
        self.resolved.definitions[id].form == DefinitionForm::Function
            && matches!(self.body(id), Body::Term(_))
    }

    /// `f[key]`. A function defined as `f[x \in S] == e` is evaluated only where it is applied.
    pub(super) fn index(&mut self, site: Site, key: NodeId, context: Context) -> Compiled<NodeId> {
        let (function, named) =
            (self.value(site, context)?, std::iter::successors(Some(site), |&site| self.given(site)).last());
        match named.and_then(|named| self.callee(named)) {
            Some(callee) if self.is_function(callee.id) && self.program.constant(function).is_none() => {
                let thunk = self.definition_thunk(callee);
                let context = Self::plainest(self.thunk_level(thunk), context);
                self.call_with(Variant::of_value(callee, context), vec![key])
            }
            _ => Ok(self.add(
                match (self.program.op(self.program.bare(function)), self.program.constant(key)) {
                    (Op::Function(_), _) | (_, None) => Op::Apply(function, key),
                    (_, Some(key)) => Op::Field(function, key, 0.into()),
                },
            )),
        }
    }

    pub(super) fn bound_slot(&mut self) -> Slot {
        self.new_slot(Role::Other, self.frames.len())
    }

    pub(super) fn application(
        &mut self,
        site: Site,
        callee: Callee<'_>,
        context: Context,
    ) -> Compiled<NodeId> {
        let definition = &self.resolved.definitions[callee.id];
        let term = match self.body(callee.id) {
            Body::Native => return self.native_value(site, &definition.name.text, callee.arguments, context),
            Body::Variable(position) => {
                return Ok(self.named_variable(site, callee.id, position, context.now));
            }
            Body::Mapped(instance, _)
                if self.resolved.around(instance, self.layers[context.now].instance) == instance
                    && context.outside.is_none_or(|outside| instance <= outside) =>
            {
                return Ok(self.named_variable(site, callee.id, 0, context.now));
            }
            Body::Term(term) if !callee.arguments.is_empty() => term,
            Body::Term(_) | Body::Mapped(..) => {
                let thunk = self.definition_thunk(callee);
                return self.force(thunk, context);
            }
            Body::Constant | Body::Promised => {
                return match self.replacements.get(&callee.id) {
                    Some(&Replacement::Value(value)) => Ok(self.constant(value)),
                    Some(&Replacement::Table(table)) => {
                        let (table, key) =
                            (self.constant(table), self.form(site, Form::Tuple, callee.arguments, context)?);
                        Ok(self.add(Op::Apply(table, key)))
                    }
                    Some(Replacement::Substituted) => {
                        let name = &definition.name.text;
                        let message = format!(
                            "`{name}` is replaced by a definition that uses what this instance substitutes"
                        );
                        Err(self.problem(Cause::Unsupported, message))
                    }
                    _ => {
                        Err(self
                            .problem(Cause::Meaningless, format!("`{}` has no value", definition.name.text)))
                    }
                };
            }
        };
        let level = self.level(site);
        let context = Self::plainest(level, context);
        let takes_values = level <= Level::State && definition.parameters.iter().all(|&arity| arity == 0);
        if definition.is_recursive || (takes_values && self.program.ops.len() > MOST_INLINED) {
            return self.call(site, callee, context, false);
        }
        let env = self.open_with(
            definition.scope,
            callee.home,
            callee.arguments,
            site.env,
            Extent::Value(context.assigning),
        );
        let key =
            (callee.id, callee.home, self.frames[env].caller, context, self.frames[env].bindings.clone());
        if let Some(&node) = self.applied.get(&key) {
            return Ok(node);
        }
        let body = self.value(Site { term, env }, context)?;
        let node = if takes_values && self.is_better_called(callee, body) {
            self.call(site, callee, context, false)?
        } else {
            self.close(env, body)
        };
        self.applied.insert(key, node);
        Ok(node)
    }

    /// Whether an operator is a loop over its arguments alone. As a function it has one table of results for all its
    /// uses, keyed by those values, where each inlined copy has its own.
    fn is_better_called(&mut self, callee: Callee<'_>, inlined: NodeId) -> bool {
        let is_loop = matches!(
            self.program.op(self.program.bare(inlined)),
            Op::Cardinality(_) | Op::Forall(_) | Op::Exists(_) | Op::Choose(_) | Op::Fold(..)
        );
        let is_remembered = matches!(self.program.op(inlined), Op::Memo(..));
        is_loop && is_remembered && callee.home == 0 && self.definition_level(callee.id, 0) == Level::Constant
    }

    fn named_variable(&mut self, site: Site, id: DefinitionId, position: usize, layer: LayerId) -> NodeId {
        self.layers[layer].named_from =
            self.resolved.around(self.layers[layer].named_from, self.instance_of(site));
        self.variable(id, position, layer)
    }

    pub(super) fn variable(&mut self, id: DefinitionId, position: usize, layer: LayerId) -> NodeId {
        let slot = match self.layers[layer].slots.iter().find(|(variable, _)| *variable == id) {
            _ if layer <= BUILT => (layer * self.program.width + position) as Slot,
            Some(&(_, slot)) => slot,
            None => {
                let slot = self.new_slot(Role::Variable(layer), self.layers[layer].born);
                self.layers[layer].slots.push((id, slot));
                slot
            }
        };
        self.shared(if layer < BUILT { Op::Slot(slot) } else { Op::Checked(slot) }, Self::push)
    }

    /// The context within the definition that a term uses. Instances are numbered outermost first.
    pub(super) fn entering(&self, site: Site, context: Context) -> Context {
        let own = context.assigning.map_or(0, |layer| self.layers[layer].instance);
        let from = self.resolved.around(self.instance_of(site), own);
        let enters = |callee: Callee<'_>| {
            let Body::Term(body) = self.body(callee.id) else { return false };
            self.resolved.terms[body].instance.is_some_and(|inner| self.resolved.around(inner, own) > from)
        };
        if from < context.outside.unwrap_or(own) && self.callee(site).is_some_and(enters) {
            Context { outside: Some(from), ..context }
        } else {
            context
        }
    }

    /// Compiles the action of the operator at `site`, with a state for it to quantify over.
    ///
    /// An argument or an override can bring in text from outside the operator's instance. Its variables must not be
    /// independent of those that they stand for, so the state is then one of the instance around both.
    pub(super) fn with_layer(
        &mut self,
        site: Site,
        compile: impl Fn(&mut Self, LayerId) -> Compiled<NodeId>,
    ) -> Compiled<(LayerId, NodeId)> {
        let mut instance = self.instance_of(site);
        loop {
            let (layer, born) = (self.layers.len(), self.frames.len());
            self.frames.push(super::Frame::root());
            self.layers.push(Layer { instance, named_from: instance, born, slots: Vec::new() });
            let action = compile(self, layer)?;
            if self.layers[layer].named_from == instance {
                return Ok((layer, action));
            }
            instance = self.layers[layer].named_from;
        }
    }

    pub(super) fn slots_of(&self, layer: LayerId) -> Box<[Slot]> {
        self.layers[layer].slots.iter().map(|&(_, slot)| slot).collect()
    }

    pub(super) fn call(
        &mut self,
        site: Site,
        callee: Callee<'_>,
        context: Context,
        is_action: bool,
    ) -> Compiled<NodeId> {
        let (mut variant, mut values) =
            (Variant { is_action, ..Variant::of_value(callee, context) }, Vec::new());
        let arities = &self.resolved.definitions[callee.id].parameters;
        for (position, &term) in callee.arguments.iter().enumerate() {
            if arities.get(position).is_some_and(|&arity| arity > 0) {
                variant.operators.push((position, self.binding(site.at(term), site.env)));
            } else {
                values.push(term);
            }
        }
        self.step_hazard.1 |= self.highest(site, &values) >= Level::Action;
        self.check_step_hazard()?;
        let arguments = self.values(site, &values, context)?;
        self.call_with(variant, arguments)
    }

    fn call_with(&mut self, variant: Variant, arguments: Vec<NodeId>) -> Compiled<NodeId> {
        let takes_operators = usize::from(!variant.operators.is_empty());
        let function = match self.functions.get(&variant) {
            Some(&known) => known,
            None if self.open_variants + takes_operators > MOST_OPEN_VARIANTS => {
                let message =
                    "a recursive operator must pass on the operators that it was given, and no new ones";
                return Err(self.problem(Cause::Unsupported, message));
            }
            None => {
                let id = self.program.functions.len();
                self.functions.insert(variant.clone(), id as FunctionId);
                self.open_variants += takes_operators;
                let compiled = self.function(&variant, arguments.len());
                self.open_variants -= takes_operators;
                // Another claim may call it, and must meet the same problem.
                if let Err(problem) = &compiled {
                    self.program.functions[id].body = self.push(Op::Fail(Box::new(problem.clone())));
                }
                compiled?
            }
        };
        let is_about_state = |read: &Read| match *read {
            Read::Slot(slot) => {
                ![Role::Other, Role::Parameter(function)].contains(&self.slots[slot as usize].role)
            }
            Read::Function(_) => true,
            Read::Cache(_) => false,
        };
        if arguments.iter().any(|&argument| self.program.facts(argument).reads.iter().any(is_about_state)) {
            self.hazards.entry(function).or_default().1 = true;
            self.check_hazard(function)?;
        }
        Ok(match variant.is_action {
            true => self.push(Op::Act(Act::Call(function, arguments.into()))),
            false => self.add(Op::Call(function, arguments.into())),
        })
    }

    fn function(&mut self, variant: &Variant, arity: usize) -> Compiled<FunctionId> {
        let Variant { id: definition, home, context, is_action, .. } = *variant;
        let (id, first_slot) = (self.program.functions.len() as FunctionId, self.slots.len());
        self.program.functions.push(Function::default());
        let Body::Term(term) = self.body(definition) else {
            return Err(self.problem(Cause::Meaningless, "this has no definition"));
        };
        let env = self.open(self.resolved.definitions[definition].scope, home, Vec::new(), Extent::Action);
        let parameters = Box::from_iter((0..arity).map(|_| self.new_slot(Role::Parameter(id), env)));
        self.frames[env].bindings =
            parameters.iter().map(|&slot| Binding::Parameter(id, slot, context.now)).collect();
        for &(position, operator) in &variant.operators {
            self.frames[env].bindings.insert(position, operator);
        }
        let site = Site { term, env };
        let body = if is_action {
            self.inner_action(site, context)?
        } else if self.is_function(definition) {
            let (constructor, key) = (self.value(site, context)?, self.push(Op::Checked(parameters[0])));
            self.push(Op::Pointwise(constructor, key))
        } else {
            self.value(site, context)?
        };
        let is_outer = |read: &Read| match *read {
            Read::Slot(slot) => !parameters.contains(&slot),
            other => other != Read::Function(id),
        };
        let reads = Some(
            self.program
                .settle(self.program.facts(body).reads.to_vec())
                .into_iter()
                .filter(is_outer)
                .collect(),
        );
        self.program.functions[id as usize] =
            Function { parameters, owned: self.owned_since(first_slot, env), body, reads };
        // Its reads are known only now, and with them whether its results can be remembered.
        if !is_action && arity > 0 {
            self.program.functions[id as usize].body = self.remember(body);
        }
        Ok(id)
    }
}
