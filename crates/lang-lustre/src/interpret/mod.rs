//! A plain interpreter, which runs a node on the inputs of an engine's run.
//!
//! It works on the syntax and on concrete values, and shares no meaning of any operator with the lowering. A value
//! that does not exist, as after a division by zero, is `None`, and spreads to whatever needs it.

mod values;

use std::collections::hash_map::Entry;

use certes_model_check::BigInt;
use certes_model_check::system::Value;
use certes_syntax::with_stack;
use num_traits::ToPrimitive;
use rustc_hash::{FxHashMap, FxHashSet};

use self::values::{binary, part, scalar, truth, unary, with_part};
use crate::ast::{Binary, Call, Equation, Form, Id, Node, NodeKind, Role, Tree, Type};
use crate::data::{Data, Shape};

pub(crate) type Datum = Data<Option<Value>>;

const NOTHING: Datum = Data::Leaf(None);

/// What lasts from one instant to the next.
pub(crate) struct Interpreter<'a> {
    tree: &'a Tree,
    node: &'a Node,
    /// By the path of each call that has run.
    pasts: FxHashMap<String, Past>,
}

#[derive(Default)]
struct Past {
    memories: FxHashMap<String, Datum>,
    has_broken_an_assumption: bool,
}

/// What happened at one instant.
pub(crate) struct Instant {
    /// Of the node's own variables, in order.
    pub(crate) values: Vec<Datum>,
    pub(crate) atoms: Vec<Option<bool>>,
    /// The keys of the duties that were not met.
    pub(crate) broken: FxHashSet<String>,
    pub(crate) meets_premises: bool,
}

struct Frame<'a> {
    node: &'a Node,
    path: String,
    caller: Option<(Place<'a>, &'a Call)>,
    values: Vec<Option<Datum>>,
}

#[derive(Clone, Default)]
struct Place<'a> {
    frame: Option<usize>,
    indices: Vec<(&'a str, i64)>,
}

/// The work of one instant.
struct Step<'a, 'r> {
    tree: &'a Tree,
    pasts: &'r mut FxHashMap<String, Past>,
    /// Gives an input, a free constant or the first value of a memory.
    choose: &'r dyn Fn(&str) -> Datum,
    frames: Vec<Frame<'a>>,
    by_path: FxHashMap<String, usize>,
    constants: FxHashMap<&'a str, Datum>,
    /// The operands of `pre` that have been met, with their labels.
    pending: Vec<(Place<'a>, String, Id)>,
    /// What each frame is to remember.
    stores: FxHashMap<(usize, String), Datum>,
}

fn inside<'a>(frame: usize) -> Place<'a> {
    Place { frame: Some(frame), indices: Vec::new() }
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(tree: &'a Tree, node: &'a Node) -> Self {
        Self { tree, node, pasts: FxHashMap::default() }
    }

    /// Runs one instant.
    pub(crate) fn step(&mut self, atoms: &[Id], choose: &dyn Fn(&str) -> Datum) -> Instant {
        let main = Frame {
            node: self.node,
            path: String::new(),
            caller: None,
            values: vec![None; self.node.variables.len()],
        };
        let mut step = Step {
            tree: self.tree,
            pasts: &mut self.pasts,
            choose,
            frames: vec![main],
            by_path: FxHashMap::default(),
            constants: FxHashMap::default(),
            pending: Vec::new(),
            stores: FxHashMap::default(),
        };
        let atoms = atoms.iter().map(|&atom| truth(step.value(atom, &inside(0)))).collect();
        let mut instant =
            Instant { values: Vec::new(), atoms, broken: FxHashSet::default(), meets_premises: true };
        let outcomes = step.run_all(&mut instant.broken);
        instant.values = step.frames[0].values.iter().flatten().cloned().collect();
        step.commit();
        step.judge(&outcomes, &mut instant);
        instant
    }
}

impl<'a> Step<'a, '_> {
    /// Runs every frame. Gives each check that does not hold, by its frame and position, with its value.
    fn run_all(&mut self, broken: &mut FxHashSet<String>) -> Vec<(usize, usize, Option<bool>)> {
        let mut outcomes = Vec::new();
        let mut frame = 0;
        while frame < self.frames.len() || !self.pending.is_empty() {
            if let Some((place, label, operand)) = self.pending.pop() {
                let value = self.value(operand, &place);
                self.stores.extend(place.frame.map(|frame| ((frame, label), value)));
                continue;
            }
            let node = self.frames[frame].node;
            for (position, (name, variable)) in node.variables.iter().enumerate() {
                let value = self.variable(frame, position);
                if variable.ty.as_ref().is_some_and(|ty| !self.is_in_bounds(&value, ty, &inside(frame))) {
                    broken.insert(format!("{}{name}", self.frames[frame].path));
                }
            }
            for equation in node.equations.iter().filter(|equation| equation.left.is_empty()) {
                self.value(equation.right, &inside(frame));
            }
            for (position, check) in node.checks.iter().enumerate() {
                let always = Data::Leaf(Some(Value::Bool(true)));
                let trigger = check.trigger.map_or(always, |trigger| self.value(trigger, &inside(frame)));
                let holds = truth(Data::Leaf(binary(
                    Binary::Implies,
                    trigger,
                    self.value(check.condition, &inside(frame)),
                )));
                outcomes.extend((holds != Some(true)).then_some((frame, position, holds)));
            }
            frame += 1;
        }
        outcomes
    }

    fn commit(&mut self) {
        for frame in &self.frames {
            let past = self.pasts.entry(frame.path.clone()).or_default();
            past.has_broken_an_assumption &= frame.node.kind != NodeKind::Function;
        }
        for ((frame, label), value) in self.stores.drain() {
            self.pasts.entry(self.frames[frame].path.clone()).or_default().memories.insert(label, value);
        }
    }

    /// The frame whose contract this one is part of.
    fn owner(&self, mut frame: usize) -> usize {
        while self.frames[frame].node.kind == NodeKind::Contract
            && let Some((Place { frame: Some(outer), .. }, _)) = self.frames[frame].caller
        {
            frame = outer;
        }
        frame
    }

    fn judge(&mut self, outcomes: &[(usize, usize, Option<bool>)], instant: &mut Instant) {
        let role =
            |frames: &[Frame<'_>], frame: usize, position: usize| frames[frame].node.checks[position].role;
        for &(frame, position, _) in outcomes {
            if role(&self.frames, frame, position) == Role::Assumption {
                let path = self.frames[self.owner(frame)].path.clone();
                self.pasts.entry(path).or_default().has_broken_an_assumption = true;
            }
        }
        for &(frame, position, holds) in outcomes {
            let owner = &self.frames[self.owner(frame)];
            match role(&self.frames, frame, position) {
                Role::Guarantee if self.pasts[&owner.path].has_broken_an_assumption => {}
                Role::Guarantee if !owner.node.has_body => instant.meets_premises = false,
                Role::Assumption if owner.caller.is_none() => instant.meets_premises = false,
                Role::Assertion => instant.meets_premises = false,
                _ if holds == Some(false) => {
                    _ = instant.broken.insert(format!("{}{position}", self.frames[frame].path))
                }
                _ => {}
            }
        }
    }

    /// A type's definition, and where the names in that are looked up.
    fn unaliased(&self, mut ty: &'a Type, place: &Place<'a>) -> (&'a Type, Place<'a>) {
        let mut place = place.clone();
        while let Type::Named(name) = ty {
            ty = &self.tree.types[&name.text].1;
            place = Place::default();
        }
        (ty, place)
    }

    fn is_in_bounds(&mut self, value: &Datum, ty: &'a Type, place: &Place<'a>) -> bool {
        let (ty, place) = self.unaliased(ty, place);
        match (value, ty) {
            (Data::Leaf(Some(Value::Int(value))), Type::Subrange(bounds, _)) => {
                let [low, high] = bounds.map(|bound| self.integer(bound?, &place).map(BigInt::from));
                low.is_none_or(|low| low <= *value) && high.is_none_or(|high| *value <= high)
            }
            (Data::Group(_, parts), Type::Array(element, _)) => {
                parts.iter().all(|part| self.is_in_bounds(part, element, &place))
            }
            (Data::Group(_, parts), Type::Tuple(types)) => {
                parts.iter().zip(types).all(|(part, ty)| self.is_in_bounds(part, ty, &place))
            }
            (Data::Group(_, parts), Type::Record(fields)) => {
                parts.iter().zip(fields).all(|(part, (_, ty))| self.is_in_bounds(part, ty, &place))
            }
            _ => true,
        }
    }

    fn integer(&mut self, id: Id, place: &Place<'a>) -> Option<i64> {
        let Value::Int(value) = scalar(self.value(id, place))? else { return None };
        Some(value.to_i64().unwrap_or(-1))
    }

    fn values(&mut self, ids: &[Id], place: &Place<'a>) -> Vec<Datum> {
        ids.iter().map(|&id| self.value(id, place)).collect()
    }

    fn value(&mut self, id: Id, place: &Place<'a>) -> Datum {
        with_stack(|| self.form(self.tree.form(id), place))
    }

    fn path(&self, place: &Place<'a>) -> &str {
        place.frame.map_or("", |frame| &self.frames[frame].path)
    }

    fn label(label: &str, place: &Place<'a>) -> String {
        place.indices.iter().fold(label.to_owned(), |label, (name, value)| format!("{label}<{name}={value}>"))
    }

    /// Both branches of a conditional and of an arrow are run, since their calls and memories go on.
    fn form(&mut self, form: &'a Form, place: &Place<'a>) -> Datum {
        match form {
            Form::Literal(value) => Data::Leaf(Some(value.clone())),
            Form::Name(name) => self.name(name, place),
            &Form::Unary(operator, operand) => {
                Data::Leaf(scalar(self.value(operand, place)).and_then(|value| unary(operator, value)))
            }
            &Form::Binary(operator, left, right) => {
                Data::Leaf(binary(operator, self.value(left, place), self.value(right, place)))
            }
            &Form::If(condition, then, otherwise) => {
                let holds = truth(self.value(condition, place));
                let node = place.frame.map(|frame| self.frames[frame].node);
                if node.is_some_and(|node| self.tree.compares_an_index(condition, &place.indices, node)) {
                    return holds
                        .map_or(NOTHING, |holds| self.value(if holds { then } else { otherwise }, place));
                }
                let [then, otherwise] = [then, otherwise].map(|branch| self.value(branch, place));
                holds.map_or(NOTHING, |holds| if holds { then } else { otherwise })
            }
            Form::Pre(operand, label) => {
                let label = Self::label(label, place);
                let remembered =
                    self.pasts.get(self.path(place)).and_then(|past| past.memories.get(&label)).cloned();
                let value =
                    remembered.unwrap_or_else(|| (self.choose)(&format!("{}{label}", self.path(place))));
                self.defer(place, label, *operand);
                value
            }
            &Form::Arrow(first, later) => {
                let [first, later] = [first, later].map(|branch| self.value(branch, place));
                if self.pasts.contains_key(self.path(place)) { later } else { first }
            }
            Form::List(parts) => Data::list(self.values(parts, place)),
            Form::Tuple(parts) => {
                Data::Group(Shape::Tuple, Data::list(self.values(parts, place)).into_streams())
            }
            Form::Array(parts) => Data::Group(Shape::Array, self.values(parts, place)),
            &Form::Repeat(element, size) => {
                let length = self.integer(size, place).unwrap_or_default();
                Data::Group(Shape::Array, vec![self.value(element, place); length.max(0) as usize])
            }
            Form::Record(name, given) => {
                let (Type::Record(fields), _) = self.unaliased(&self.tree.types[&name.text].1, place) else {
                    return NOTHING;
                };
                let ids = fields
                    .iter()
                    .filter_map(|(field, _)| given.iter().find(|(name, _)| name.text == field.text));
                let parts = ids.map(|&(_, id)| self.value(id, place)).collect();
                Data::Group(
                    Shape::Record(fields.iter().map(|(field, _)| field.text.clone()).collect()),
                    parts,
                )
            }
            Form::Field(whole, field) => part(self.value(*whole, place), |shape| shape.field(&field.text)),
            &Form::Index(whole, index) => {
                let position = self.integer(index, place);
                part(self.value(whole, place), |_| position?.try_into().ok())
            }
            Form::WithField(whole, field, new) => with_part(
                self.value(*whole, place),
                |shape| Some(shape.field(&field.text)? as i64),
                self.value(*new, place),
            ),
            &Form::WithIndex(whole, index, new) => {
                let [whole, new] = [whole, new].map(|id| self.value(id, place));
                let position = |shape: &Shape| match (shape, self.tree.form(index)) {
                    (Shape::Record(_), Form::Name(field)) => Some(shape.field(field)? as i64),
                    _ => self.integer(index, place),
                };
                with_part(whole, position, new)
            }
            &Form::Sampled(value, clock) => {
                let value = self.value(value, place);
                if truth(self.value(clock, place)) == Some(true) { value } else { value.map(&mut |_| None) }
            }
            Form::Call(call) => {
                self.frame_of(call, place);
                let results = 0..self.tree.nodes[&call.node.text].outputs.len();
                Data::list(Vec::from_iter(results.map(|result| self.result(call, result, place))))
            }
        }
    }

    /// Has an expression evaluated and remembered later in this instant, since it may need what is being evaluated now.
    fn defer(&mut self, place: &Place<'a>, label: String, id: Id) {
        if let Some(frame) = place.frame
            && let Entry::Vacant(store) = self.stores.entry((frame, label.clone()))
        {
            store.insert(NOTHING);
            self.pending.push((place.clone(), label, id));
        }
    }

    fn name(&mut self, name: &'a str, place: &Place<'a>) -> Datum {
        if let Some(&(_, value)) = place.indices.iter().rfind(|(index, _)| *index == name) {
            return Data::Leaf(Some(value.into()));
        } else if let Some(frame) = place.frame
            && let Some(position) = self.frames[frame].node.variables.get_index_of(name)
        {
            return self.variable(frame, position);
        }
        let Some(constant) = self.tree.constants.get(name) else { return Data::Leaf(Some(name.into())) };
        if !self.constants.contains_key(name) {
            let value = match constant.value {
                Some(id) => self.value(id, &Place::default()),
                None => (self.choose)(&format!("const.{name}")),
            };
            self.constants.insert(name, value);
        }
        self.constants[name].clone()
    }

    /// The frame of a call, if that runs at this instant.
    fn frame_of(&mut self, call: &'a Call, place: &Place<'a>) -> Option<usize> {
        let path = format!("{}{}.", self.path(place), Self::label(&call.label, place));
        if let Some(&known) = self.by_path.get(&path) {
            return Some(known);
        }
        let [ticks, restarts] = [call.clock, call.restart]
            .map(|condition| Some(truth(self.value(condition?, place)) == Some(true)));
        if ticks == Some(false) {
            // The arguments are on the caller's clock, so their own calls and memories go on.
            for (position, &argument) in call.arguments.iter().enumerate() {
                self.defer(place, format!("{path}argument {position}"), argument);
            }
            return None;
        } else if restarts == Some(true) {
            self.pasts.retain(|other, _| !other.starts_with(&path));
        }
        let node = &self.tree.nodes[&call.node.text];
        self.by_path.insert(path.clone(), self.frames.len());
        self.frames.push(Frame {
            node,
            path,
            caller: Some((place.clone(), call)),
            values: vec![None; node.variables.len()],
        });
        Some(self.frames.len() - 1)
    }

    fn result(&mut self, call: &'a Call, result: usize, place: &Place<'a>) -> Datum {
        let output = self.tree.nodes[&call.node.text].outputs[result];
        let value = self.frame_of(call, place).map(|frame| self.variable(frame, output));
        let (Some(defaults), Some(frame)) = (&call.defaults, place.frame) else {
            return value.unwrap_or(NOTHING);
        };
        let label = format!("{} result {result}", Self::label(&call.label, place));
        let default = Data::list(self.values(defaults, place)).into_streams().into_iter().nth(result);
        let before = self.pasts.get(self.path(place)).and_then(|past| past.memories.get(&label)).cloned();
        let held = value.or(before).or(default).unwrap_or(NOTHING);
        self.stores.insert((frame, label), held.clone());
        held
    }

    fn variable(&mut self, frame: usize, position: usize) -> Datum {
        if let Some(known) = &self.frames[frame].values[position] {
            return known.clone();
        }
        let node = self.frames[frame].node;
        let (name, variable) = node.variable(position);
        let nth =
            |all: Datum, position: usize| all.into_streams().into_iter().nth(position).unwrap_or(NOTHING);
        let value =
            match (self.frames[frame].caller.clone().filter(|_| position < node.inputs), variable.definition)
            {
                (Some((place, call)), _) if call.arguments.len() == node.inputs => {
                    self.value(call.arguments[position], &place)
                }
                (Some((place, call)), _) => nth(Data::list(self.values(&call.arguments, &place)), position),
                (None, None) => (self.choose)(&format!("{}{name}", self.frames[frame].path)),
                (None, Some((equation, place))) => {
                    let equation = &node.equations[equation];
                    let count = equation.left.len();
                    match (self.tree.form(equation.right), &variable.ty) {
                        (_, Some(ty)) if !equation.indices.is_empty() => {
                            self.elements(equation, (ty, inside(frame)), inside(frame))
                        }
                        (Form::Call(call), _) => with_stack(|| self.result(call, place, &inside(frame))),
                        (Form::List(parts), _) if parts.len() == count => {
                            self.value(parts[place], &inside(frame))
                        }
                        _ => nth(self.value(equation.right, &inside(frame)), place),
                    }
                }
            };
        self.frames[frame].values[position] = Some(value.clone());
        value
    }

    fn elements(
        &mut self,
        equation: &'a Equation,
        (ty, of_type): (&'a Type, Place<'a>),
        place: Place<'a>,
    ) -> Datum {
        let Some(index) = equation.indices.get(place.indices.len()) else {
            return self.value(equation.right, &place);
        };
        let (Type::Array(element, size), of_type) = self.unaliased(ty, &of_type) else { return NOTHING };
        let elements = (0..self.integer(*size, &of_type).unwrap_or_default()).map(|position| {
            let mut inner = place.clone();
            inner.indices.push((index, position));
            self.elements(equation, (element, of_type.clone()), inner)
        });
        Data::Group(Shape::Array, elements.collect())
    }
}
