//! Calls, which are inlined, and the variables of each.

use certes_model_check::system::{Moment, Op, Value};
use certes_syntax::{Diagnostic, Span, with_stack};

use super::types::Scalar;
use super::{Lowered, Lowering, Scope, Signal, Stream};
use crate::ast::{Call, Equation, Form, Node, NodeKind};
use crate::data::{Data, Shape};

/// What an instance costs beside its expressions.
const WORK_OF_A_CALL: usize = 128;

#[derive(Clone, Debug, Default)]
pub(super) enum Slot {
    #[default]
    Unasked,
    Asked,
    Known(Stream),
}

pub(super) struct Instance<'a> {
    pub(super) node: &'a Node,
    /// The labels of the calls that lead to it, each followed by a dot.
    pub(super) path: String,
    caller: Option<(Scope<'a>, &'a Call)>,
    pub(super) clock: usize,
    /// The instance whose contract it is part of. That is itself, unless it is an imported contract.
    pub(super) owner: usize,
    slots: Vec<Slot>,
}

impl<'a> Lowering<'a> {
    /// Makes the first instance.
    pub(super) fn start(&mut self, node: &'a Node) -> Lowered<()> {
        let clock = self.base_clock(node.name.span)?;
        let slots = vec![Slot::Unasked; node.variables.len()];
        self.instances.push(Instance { node, path: String::new(), caller: None, clock, owner: 0, slots });
        Ok(())
    }

    /// The full name of a call or a memory.
    pub(super) fn key(&self, label: &str, scope: &Scope<'a>) -> String {
        let path = scope.instance.map_or("", |instance| &self.instances[instance].path);
        let indices =
            String::from_iter(scope.indices.iter().map(|(name, value)| format!("<{name}={value}>")));
        format!("{path}{label}{indices}")
    }

    pub(super) fn callee(&self, call: &Call, scope: &Scope<'a>) -> Lowered<&'a Node> {
        let name = &call.node;
        let Some(node) = self.tree.nodes.get(&name.text) else {
            return Err(self
                .error(name.span, format!("unknown node `{}`", name.text))
                .suggest(&name.text, self.tree.nodes.keys()));
        };
        if node.kind == NodeKind::Function && !node.has_body {
            let message = format!("`{}` is a function with no body, which is not supported", name.text);
            return Err(Diagnostic::unsupported(message).at(self.source, name.span));
        } else if node.kind == NodeKind::Node {
            self.clock_of(scope, name.span)?;
        }
        Ok(node)
    }

    /// The instance of a call. The first time, it is made.
    pub(super) fn instance(&mut self, call: &'a Call, scope: &Scope<'a>, span: Span) -> Lowered<usize> {
        let path = self.key(&call.label, scope) + ".";
        if let Some(&known) = self.by_path.get(&path) {
            return Ok(known);
        }
        let node = self.callee(call, scope)?;
        let Some(caller) = scope.instance else {
            return Err(Diagnostic::unsupported("calls in constants and types are not supported")
                .at(self.source, span));
        };
        let mut callers =
            std::iter::successors(Some(caller), |&inner| self.instances[inner].caller.as_ref()?.0.instance);
        // An atom may call the very node that it is about.
        if !scope.is_atom && callers.any(|outer| std::ptr::eq(self.instances[outer].node, node)) {
            return Err(self.error(call.node.span, format!("`{}` calls itself", node.name.text)));
        }
        self.spend(WORK_OF_A_CALL + path.len(), span)?;
        let clock = self.clock_for(call, &path, scope, span)?;
        let position = self.instances.len();
        let owner = if node.kind == NodeKind::Contract { self.instances[caller].owner } else { position };
        let slots = vec![Slot::Unasked; node.variables.len()];
        self.by_path.insert(path.clone(), position);
        self.instances.push(Instance {
            node,
            path,
            caller: Some((scope.clone(), call)),
            clock,
            owner,
            slots,
        });
        if node.inputs == 0 {
            self.all_arguments(position)?;
        }
        Ok(position)
    }

    /// One result of a call. The others are not asked for, since they may depend on this one.
    pub(super) fn result(&mut self, call: &'a Call, result: usize, scope: &Scope<'a>, span: Span) -> Lowered {
        let node = self.callee(call, scope)?;
        let output = node.outputs[result];
        if scope.is_sketch {
            return self.sketched_result(call, node, output, scope);
        }
        let instance = self.instance(call, scope, span)?;
        let value = self.variable(instance, output)?;
        let Some(clock) = call.clock else { return Ok(value) };
        let ticks = self.condition(clock, scope)?;
        let Some(defaults) = &call.defaults else {
            return self.required(ticks, &value, "this is read at an instant at which it has no value", span);
        };
        let defaults = Data::list(self.streams(defaults, scope)?).into_streams();
        if defaults.len() != node.outputs.len() {
            let message =
                format!("`{}` has {} results, and each needs a default", node.name.text, node.outputs.len());
            return Err(self.error(span, message));
        }
        let key = format!("{}.held.{}", self.key(&call.label, scope), node.variable(output).0);
        self.held(&key, ticks, [&value, &defaults[result]], scope, span)
    }

    /// A result's type may depend on constant arguments, so it takes an instance, which is removed at once.
    fn sketched_result(
        &mut self,
        call: &'a Call,
        node: &'a Node,
        output: usize,
        scope: &Scope<'a>,
    ) -> Lowered {
        let instance = self.instances.len();
        let stated = self.stated.len();
        let caller = Some((scope.clone(), call));
        let slots = vec![Slot::Unasked; node.variables.len()];
        let path = self.key(&call.label, scope) + ".";
        self.instances.push(Instance { node, path, caller, clock: 0, owner: instance, slots });
        let sketch = self.sketch(instance, output)?;
        if self.instances.len() > instance + 1 {
            let message = "a size that depends on a call is not supported here";
            return Err(Diagnostic::unsupported(message).at(self.source, call.node.span));
        }
        self.instances.pop();
        let others = self.stated.split_off(stated).into_iter().filter(|each| each.instance != instance);
        self.stated.extend(others);
        Ok(sketch)
    }

    pub(super) fn name(&mut self, name: &'a str, scope: &Scope<'a>, span: Span) -> Lowered {
        if let Some(&(_, value)) = scope.indices.iter().rfind(|(index, _)| *index == name) {
            return Ok(Data::Leaf(Signal { expr: self.system.terms().integer(value), ty: Scalar::INT }));
        }
        let node = scope.instance.map(|instance| self.instances[instance].node);
        if let Some((position, _, variable)) = node.and_then(|node| node.variables.get_full(name))
            && let Some(instance) = scope.instance
        {
            let is_sketch = scope.is_sketch && !variable.is_constant;
            return if is_sketch {
                self.sketch(instance, position)
            } else {
                self.variable(instance, position)
            };
        } else if let Some(&(_, enumeration)) = self.tree.members.get(name) {
            let expr = self.literal(Value::from(name), span)?;
            return Ok(Data::Leaf(Signal { expr, ty: Scalar::Enumeration(enumeration) }));
        } else if self.tree.constants.contains_key(name) {
            return self.constant(name);
        }
        let known = node.into_iter().flat_map(|node| node.variables.keys());
        let known = known.chain(self.tree.constants.keys()).chain(self.tree.members.keys());
        Err(self.error(span, format!("unknown name `{name}`")).suggest(name, known))
    }

    fn constant(&mut self, name: &'a str) -> Lowered {
        let constant = &self.tree.constants[name];
        match self.constants.insert(name, Slot::Asked) {
            Some(Slot::Known(value)) => {
                self.constants.insert(name, Slot::Known(value.clone()));
                return Ok(value);
            }
            Some(_) => {
                return Err(self.error(constant.span, format!("the constant `{name}` is defined by itself")));
            }
            None => {}
        }
        let scope = Scope::default();
        let ty = constant.ty.as_ref().map(|ty| self.resolve(ty, &scope)).transpose()?;
        let value = match (constant.value, ty) {
            (Some(id), None) => self.stream(id, &scope)?,
            (Some(id), Some(ty)) => {
                let value = self.stream(id, &scope)?;
                let value = self.typed(&value, &ty, constant.span)?;
                self.keep_bounds(name, &value, constant.span)?;
                value
            }
            (None, ty) => self.free(
                &format!("const.{name}"),
                &ty.expect("the parser asks for one"),
                true,
                constant.span,
            )?,
        };
        self.constants.insert(name, Slot::Known(value.clone()));
        Ok(value)
    }

    fn keep_bounds(&mut self, name: &str, constant: &Stream, span: Span) -> Lowered<()> {
        for &signal in constant.leaves() {
            let inside = self.is_in_bounds(signal, span)?;
            match self.system.terms().value_of(inside) {
                Some(Value::Bool(true)) => {}
                Some(_) => {
                    return Err(self.error(span, format!("the constant `{name}` lies outside its subrange")));
                }
                None => {
                    let message = "a constant of a subrange that depends on a free constant is not supported";
                    return Err(Diagnostic::unsupported(message).at(self.source, span));
                }
            }
        }
        Ok(())
    }

    /// Any value of a type: a new one at each instant, unless it `is_constant`.
    fn free(&mut self, key: &str, ty: &Data<Scalar>, is_constant: bool, span: Span) -> Lowered {
        let named = ty.named(key);
        self.choices.insert(key.to_owned(), named.map(&mut |(name, _)| name.clone()));
        named.try_map(&mut |&(ref name, &ty)| {
            let domain = self.domain(ty);
            let declared =
                if is_constant { self.system.state(name, domain) } else { self.system.input(name, domain) };
            let expr = self.built(declared, span)?;
            if is_constant {
                let kept = self.system.assign(Moment::Next, expr, expr, span);
                self.built(kept, span)?;
            }
            let inside = self.is_in_bounds(Signal { expr, ty }, span)?;
            self.constrain(if is_constant { Moment::Initially } else { Moment::Next }, inside, span)?;
            Ok(Signal { expr, ty })
        })
    }

    fn declared_type(&mut self, instance: usize, position: usize) -> Lowered<Option<Data<Scalar>>> {
        let scope = Scope { instance: Some(instance), ..Scope::default() };
        let (_, variable) = self.instances[instance].node.variable(position);
        variable.ty.as_ref().map(|ty| self.resolve(ty, &scope)).transpose()
    }

    /// Some value of a variable's type.
    fn sketch(&mut self, instance: usize, position: usize) -> Lowered {
        let span = self.instances[instance].node.variable(position).1.span;
        match self.declared_type(instance, position)? {
            Some(ty) => ty.try_map(&mut |&ty| self.sample(ty, span)),
            None => self.variable(instance, position),
        }
    }

    pub(super) fn variable(&mut self, instance: usize, position: usize) -> Lowered {
        match &self.instances[instance].slots[position] {
            Slot::Known(value) => return Ok(value.clone()),
            Slot::Asked => return Err(self.cycle(instance, position)),
            Slot::Unasked => self.instances[instance].slots[position] = Slot::Asked,
        }
        let value = with_stack(|| self.definition(instance, position))?;
        self.instances[instance].slots[position] = Slot::Known(value.clone());
        Ok(value)
    }

    fn cycle(&self, instance: usize, position: usize) -> Diagnostic {
        let node = self.instances[instance].node;
        let (name, variable) = node.variable(position);
        let equation = variable.definition.map(|(equation, place)| (&node.equations[equation], place));
        let span = equation.map_or(variable.span, |(equation, place)| equation.left[place].span);
        if equation.is_some_and(|(equation, _)| !equation.indices.is_empty()) {
            let message = format!(
                "elements of `{name}` depend on `{name}` at the same instant, which is not supported"
            );
            return Diagnostic::unsupported(message).at(self.source, span);
        }
        self.error(span, format!("`{name}` depends on itself at the same instant"))
            .with_help("a cycle needs a `pre`")
    }

    fn definition(&mut self, instance: usize, position: usize) -> Lowered {
        let Instance { node, ref caller, ref path, .. } = self.instances[instance];
        let (name, variable) = node.variable(position);
        let caller = caller.clone().filter(|_| position < node.inputs);
        let key = format!("{path}{name}");
        let ty = self.declared_type(instance, position)?;
        let (value, span) = match (caller, variable.definition, &ty) {
            (Some((scope, call)), ..) if call.arguments.len() == node.inputs => {
                let argument = call.arguments[position];
                (self.stream(argument, &scope)?, self.tree.span(argument))
            }
            (Some((_, call)), ..) => (self.all_arguments(instance)?.swap_remove(position), call.node.span),
            (None, Some((equation, place)), _) => {
                let equation = &node.equations[equation];
                (self.defined(instance, equation, place, ty.as_ref())?, self.tree.span(equation.right))
            }
            (None, None, ty) => {
                let ty = ty.as_ref().expect("the parser asks for a type or a value");
                return self.free(&key, ty, variable.is_constant, variable.span);
            }
        };
        let Some(ty) = ty else { return Ok(value) };
        let value = self.typed(&value, &ty, span)?;
        self.state_bounds(instance, position, &value)?;
        Ok(value)
    }

    /// The arguments of a call, of which one may stand for several.
    fn all_arguments(&mut self, instance: usize) -> Lowered<Vec<Stream>> {
        let node = self.instances[instance].node;
        let (scope, call) = self.instances[instance].caller.clone().expect("only a call has arguments");
        let arguments = Data::list(self.streams(&call.arguments, &scope)?).into_streams();
        if arguments.len() != node.inputs {
            let message =
                format!("`{}` takes {} arguments, not {}", node.name.text, node.inputs, arguments.len());
            return Err(self.error(call.node.span, message));
        }
        Ok(arguments)
    }

    /// What an equation gives the variable at this place on its left.
    fn defined(
        &mut self,
        instance: usize,
        equation: &'a Equation,
        place: usize,
        ty: Option<&Data<Scalar>>,
    ) -> Lowered {
        let scope = Scope { instance: Some(instance), ..Scope::default() };
        let span = self.tree.span(equation.right);
        let count = equation.left.len();
        match (self.tree.form(equation.right), ty) {
            (_, Some(ty)) if !equation.indices.is_empty() => self.elements(equation, ty, scope),
            (Form::Call(call), _) if self.callee(call, &scope)?.outputs.len() == count => {
                self.result(call, place, &scope, span)
            }
            (Form::List(parts), _) if parts.len() == count => self.stream(parts[place], &scope),
            _ => Ok(self.right_side(instance, equation)?.swap_remove(place)),
        }
    }

    fn right_side(&mut self, instance: usize, equation: &'a Equation) -> Lowered<Vec<Stream>> {
        let scope = Scope { instance: Some(instance), ..Scope::default() };
        let streams = self.stream(equation.right, &scope)?.into_streams();
        if streams.len() != equation.left.len() {
            let message =
                format!("this gives {} values, but {} are defined", streams.len(), equation.left.len());
            return Err(self.error(self.tree.span(equation.right), message));
        }
        Ok(streams)
    }

    /// The array of `a[i] = …`, from the first index that `scope` lacks.
    fn elements(&mut self, equation: &'a Equation, ty: &Data<Scalar>, scope: Scope<'a>) -> Lowered {
        let Some(index) = equation.indices.get(scope.indices.len()) else {
            return self.stream(equation.right, &scope);
        };
        let Data::Group(Shape::Array, parts) = ty else {
            return Err(
                self.error(equation.left[0].span, format!("`{index}` indexes something that is no array"))
            );
        };
        let elements = (0..).zip(parts).map(|(position, part)| {
            let mut inner = scope.clone();
            inner.indices.push((index, position));
            self.elements(equation, part, inner)
        });
        Ok(Data::Group(Shape::Array, elements.collect::<Lowered<_>>()?))
    }

    /// Lowers what no one has asked for, since it may be wrong or may hold an assertion.
    pub(super) fn complete(&mut self, instance: usize) -> Lowered<()> {
        let node = self.instances[instance].node;
        for position in 0..node.variables.len() {
            self.variable(instance, position)?;
        }
        for equation in node.equations.iter().filter(|equation| equation.left.is_empty()) {
            self.right_side(instance, equation)?;
        }
        let scope = Scope { instance: Some(instance), ..Scope::default() };
        for (position, check) in node.checks.iter().enumerate() {
            let trigger = check.trigger.map(|trigger| self.condition(trigger, &scope)).transpose()?;
            let mut holds = self.condition(check.condition, &scope)?;
            if let Some(trigger) = trigger {
                holds = self.apply(Op::Implies, trigger, holds, check.span)?;
            }
            self.state_check(instance, position, holds, trigger);
        }
        Ok(())
    }
}
