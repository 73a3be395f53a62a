//! Rewrites each name that is not local as the qualified name, or the member of `this`, that it stands for.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use certes_syntax::with_stack;

use super::names::{Declared, Surroundings, qualified};
use crate::ast::{
    Argument, Class, ClassKind, Def, Form, Name, Node, Parameter, Pattern, PatternForm, Step, StepForm, THIS,
    TypeName,
};

pub(super) struct Resolver<'a> {
    declared: &'a Declared,
    around: Surroundings<'a>,
    members: Rc<HashSet<&'a str>>,
    type_parameters: Vec<&'a str>,
    /// The local variables in scope, and how many there are of each name.
    locals: Vec<&'a str>,
    counts: HashMap<&'a str, usize>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        declared: &'a Declared,
        around: Surroundings<'a>,
        members: Rc<HashSet<&'a str>>,
    ) -> Self {
        let (type_parameters, locals, counts) = Default::default();
        Self { declared, around, members, type_parameters, locals, counts }
    }

    /// A statement of the flat script.
    pub(super) fn statement(&mut self, node: &mut Node<'a>) {
        match &mut *node.form {
            Form::Def(def) => self.def(def),
            Form::Class(class) => self.class(class),
            _ => self.node(node),
        }
    }

    fn def(&mut self, def: &mut Def<'a>) {
        self.type_parameters.extend(def.type_parameters.iter().map(|(name, _)| name.text));
        self.types(&mut def.result);
        // The type of `this` has its qualified name already.
        let written = usize::from(def.as_member().is_some());
        self.scoped(&mut def.parameters[written..], |this| this.node(&mut def.body));
    }

    fn class(&mut self, class: &mut Class<'a>) {
        self.type_parameters.extend(class.type_parameters.iter().map(|(name, _)| name.text));
        self.types(class.fields.iter_mut().flat_map(|field| &mut field.parameter.ty));
        if let ClassKind::Alias(ty) = &mut class.kind {
            self.types([ty]);
        }
    }

    pub(super) fn type_named(&self, written: &'a str) -> &'a str {
        let declared = self.around.ty(self.declared, written);
        declared.filter(|_| !self.type_parameters.contains(&written)).unwrap_or(written)
    }

    fn types<'t>(&self, types: impl IntoIterator<Item = &'t mut TypeName<'a>>)
    where
        'a: 't,
    {
        let mut pending = Vec::from_iter(types);
        while let Some(ty) = pending.pop() {
            ty.name.text = self.type_named(ty.name.text);
            pending.extend(&mut ty.arguments);
        }
    }

    fn declare(&mut self, name: &'a str) {
        self.locals.push(name);
        *self.counts.entry(name).or_default() += 1;
    }

    fn is_local(&self, name: &str) -> bool {
        self.counts.get(name).is_some_and(|&count| count > 0)
    }

    fn scoped(&mut self, parameters: &mut [Parameter<'a>], walk: impl FnOnce(&mut Self)) {
        let depth = self.locals.len();
        let around = self.around.clone();
        for parameter in parameters {
            self.types(&mut parameter.ty);
            self.declare(parameter.name.text);
        }
        with_stack(|| walk(self));
        for name in self.locals.drain(depth..) {
            self.counts.entry(name).and_modify(|count| *count -= 1);
        }
        self.around = around;
    }

    /// The name of a lemma or a constructor.
    fn path(&self, name: &mut Name<'a>) {
        name.text = self.around.term(self.declared, name.text).unwrap_or(name.text);
    }

    fn nodes<'t>(&mut self, nodes: impl IntoIterator<Item = &'t mut Node<'a>>)
    where
        'a: 't,
    {
        nodes.into_iter().for_each(|node| with_stack(|| self.node(node)));
    }

    fn arguments(&mut self, arguments: &mut [Argument<'a>]) {
        self.nodes(arguments.iter_mut().map(|argument| &mut argument.value));
    }

    fn node(&mut self, node: &mut Node<'a>) {
        let span = node.span;
        match &mut *node.form {
            Form::Number(_) | Form::Text(..) | Form::Dispatch(..) | Form::Position(_) => {}
            Form::Def(_) | Form::Class(_) | Form::Object(..) => {}
            Form::Import(from, member) => self.around.import(self.declared, from, member),
            Form::Name(name) if self.is_local(name) => {}
            &mut Form::Name(text) if self.members.contains(text) => {
                *node.form = Form::Select(Name { text: THIS, span }.node(), Name { text, span });
            }
            Form::Name(name) => *name = self.around.term(self.declared, name).unwrap_or(name),
            Form::Select(owner, member) => {
                self.nodes([&mut *owner]);
                let object = owner.as_name().filter(|object| !self.is_local(object.text));
                if let Some(name) =
                    object.and_then(|object| self.declared.find_term(&qualified(object.text, member.text)))
                {
                    *node.form = Form::Name(name);
                }
            }
            Form::Specialise(inner, types) => {
                self.types(types);
                self.nodes([inner]);
            }
            Form::Prefix(_, inner) | Form::Induct(inner) => self.nodes([inner]),
            Form::Infix(_, left, right) | Form::Assign(left, right) | Form::While(left, right) => {
                self.nodes([left, right]);
            }
            Form::Apply(callee, arguments) => {
                self.nodes([callee]);
                self.arguments(arguments);
            }
            Form::Lambda(parameters, body) => self.scoped(parameters, |this| this.node(body)),
            Form::Tuple(items) => self.nodes(items),
            Form::If(condition, then, otherwise) => {
                self.nodes([condition, then].into_iter().chain(otherwise))
            }
            Form::Block(statements) => {
                self.scoped(&mut [], |this| this.nodes(&mut *statements));
                statements.retain(|statement| !matches!(*statement.form, Form::Import(..)));
            }
            Form::Declare { variable, value, .. } => {
                self.types(&mut variable.ty);
                self.nodes([value]);
                self.declare(variable.name.text);
            }
            Form::Return(value) => self.nodes(value),
            Form::Deduce(steps) => self.steps(steps),
            Form::Match(subject, cases) => {
                self.nodes([subject]);
                for case in cases {
                    self.pattern(&mut case.pattern);
                    self.scoped(&mut [], |this| {
                        case.pattern.variables().iter().for_each(|name| this.declare(name.text));
                        this.nodes(case.guard.iter_mut().chain([&mut case.body]));
                    });
                }
            }
            Form::For(generators, body) => self.scoped(&mut [], |this| {
                for generator in generators {
                    this.nodes([&mut generator.range]);
                    this.declare(generator.variable.text);
                    this.nodes(&mut generator.filter);
                }
                this.nodes([body]);
            }),
            Form::Matching(whole, pattern) | Form::Part(whole, pattern, _) => {
                self.nodes([whole]);
                self.pattern(pattern);
            }
        }
    }

    fn pattern(&mut self, pattern: &mut Pattern<'a>) {
        let mut pending = vec![pattern];
        while let Some(pattern) = pending.pop() {
            match &mut pattern.form {
                PatternForm::Any | PatternForm::Rest => {}
                PatternForm::Typed(ty) => self.types([ty]),
                PatternForm::Value(value) => self.nodes([value]),
                PatternForm::Constructor(name, parts) => {
                    self.path(name);
                    pending.extend(parts);
                }
                PatternForm::Tuple(parts) => pending.extend(parts),
            }
        }
    }

    fn steps(&mut self, steps: &mut [Step<'a>]) {
        for step in steps {
            match &mut step.form {
                StepForm::Claim(claim, justification) => {
                    self.nodes([claim]);
                    if let Some(justification) = justification {
                        self.path(&mut justification.name);
                        self.types(&mut justification.types);
                        self.arguments(justification.arguments.as_deref_mut().unwrap_or_default());
                    }
                }
                StepForm::Assume(hypothesis) => self.nodes([hypothesis]),
                StepForm::Subproof(parameters, steps) => self.scoped(parameters, |this| this.steps(steps)),
                StepForm::Assert(claim, steps) => {
                    self.scoped(&mut [], |this| this.steps(steps));
                    self.nodes([claim]);
                }
                StepForm::Sequent { premises, conclusion, steps } => {
                    self.nodes(premises);
                    self.scoped(&mut [], |this| this.steps(steps));
                    self.nodes([conclusion]);
                }
            }
        }
    }
}
