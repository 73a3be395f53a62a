//! The names that some code uses and does not declare, and the earlier values that it asks for.

use std::collections::{BTreeSet, HashMap};

use certes_syntax::with_stack;
use indexmap::{IndexMap, IndexSet};

use crate::ast::{Argument, Def, Form, Node, Parameter, Pattern, PatternForm, Step, StepForm, THIS};

/// Which earlier values of a variable are asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recalled {
    pub(crate) old: bool,
    pub(crate) versions: BTreeSet<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Mentions<'a> {
    pub(crate) free: IndexSet<&'a str>,
    /// The members and operators that it uses, each of which may be a method of any class.
    pub(crate) members: IndexSet<&'a str>,
    /// Those that it selects from `this`.
    pub(crate) own_members: IndexSet<&'a str>,
    /// Whether it uses `this` in another way, so that other expressions may stand for it.
    pub(crate) shares_this: bool,
    pub(crate) recalled: IndexMap<&'a str, Recalled>,
    /// Whether it has a `while`.
    pub(crate) loops: bool,
    /// The declarations in scope, and how many there are of each name.
    declared: Vec<&'a str>,
    counts: HashMap<&'a str, usize>,
}

impl<'a> Mentions<'a> {
    pub(crate) fn of_def(def: &Def<'a>) -> Self {
        let mut mentions = Self::default();
        mentions.scoped(&def.parameters, |this| this.node(&def.body));
        mentions
    }

    pub(crate) fn of_statements(statements: &[Node<'a>]) -> Self {
        let mut mentions = Self::default();
        mentions.nodes(statements);
        mentions
    }

    fn declare(&mut self, name: &'a str) {
        self.declared.push(name);
        *self.counts.entry(name).or_default() += 1;
    }

    fn mention(&mut self, name: &'a str) {
        if self.counts.get(name).is_none_or(|&count| count == 0) {
            self.free.insert(name);
        }
    }

    fn scoped(&mut self, parameters: &[Parameter<'a>], walk: impl FnOnce(&mut Self)) {
        let depth = self.declared.len();
        parameters.iter().for_each(|parameter| self.declare(parameter.name.text));
        with_stack(|| walk(self));
        for name in self.declared.drain(depth..) {
            self.counts.entry(name).and_modify(|count| *count -= 1);
        }
    }

    fn nodes<'t>(&mut self, nodes: impl IntoIterator<Item = &'t Node<'a>>)
    where
        'a: 't,
    {
        nodes.into_iter().for_each(|node| with_stack(|| self.node(node)));
    }

    fn arguments(&mut self, arguments: &[Argument<'a>]) {
        self.nodes(arguments.iter().map(|argument| &argument.value));
    }

    fn node(&mut self, node: &Node<'a>) {
        match &*node.form {
            Form::Number(_) | Form::Text(..) | Form::Def(_) => {}
            Form::Class(_) | Form::Object(..) | Form::Import(..) | Form::Position(_) => {}
            Form::Name(name) => {
                self.shares_this |= *name == THIS;
                self.mention(name);
            }
            Form::Select(inner, member) if matches!(*inner.form, Form::Name(THIS)) => {
                self.members.insert(member.text);
                self.own_members.insert(member.text);
                self.shares_this |= member.text == "asInstanceOf";
                self.mention(THIS);
            }
            Form::Select(inner, member) => {
                self.members.insert(member.text);
                self.nodes([inner]);
            }
            Form::Specialise(inner, _) | Form::Prefix(_, inner) | Form::Induct(inner) => self.nodes([inner]),
            Form::Infix(operator, left, right) => {
                self.members.insert(operator.text);
                self.nodes([left, right]);
            }
            Form::Assign(left, right) => self.nodes([left, right]),
            Form::While(guard, body) => {
                self.loops = true;
                self.nodes([guard, body]);
            }
            Form::Apply(callee, arguments) => {
                self.recall(node);
                self.nodes([callee]);
                self.arguments(arguments);
            }
            Form::Lambda(parameters, body) => self.scoped(parameters, |this| this.node(body)),
            Form::Tuple(items) => self.nodes(items),
            Form::If(condition, then, otherwise) => {
                self.nodes([condition, then].into_iter().chain(otherwise))
            }
            Form::Block(statements) => self.scoped(&[], |this| this.nodes(statements)),
            Form::Declare { variable, value, .. } => {
                self.nodes([value]);
                self.declare(variable.name.text);
            }
            Form::Return(value) => self.nodes(value),
            Form::Deduce(steps) => self.steps(steps),
            Form::Match(subject, cases) => {
                self.nodes([subject]);
                for case in cases {
                    self.pattern(&case.pattern);
                    self.scoped(&[], |this| {
                        case.pattern.variables().iter().for_each(|name| this.declare(name.text));
                        this.nodes(case.guard.iter().chain([&case.body]));
                    });
                }
            }
            Form::For(generators, body) => self.scoped(&[], |this| {
                for generator in generators {
                    this.nodes([&generator.range]);
                    this.declare(generator.variable.text);
                    this.nodes(&generator.filter);
                }
                this.nodes([body]);
            }),
            Form::Matching(whole, pattern) | Form::Part(whole, pattern, _) => {
                self.nodes([whole]);
                self.pattern(pattern);
            }
            Form::Dispatch(member, _) => drop(self.members.insert(member.text)),
        }
    }

    fn pattern(&mut self, pattern: &Pattern<'a>) {
        if let PatternForm::Value(value) = &pattern.form {
            self.nodes([value]);
        }
        pattern.parts().iter().for_each(|part| with_stack(|| self.pattern(part)));
    }

    fn recall(&mut self, call: &Node<'a>) {
        let Some((word @ ("Old" | "At"), [variable, rest @ ..])) = call.as_call() else { return };
        let Some(name) = variable.value.root() else { return };
        let recalled = self.recalled.entry(name.text).or_default();
        recalled.old |= word == "Old";
        if let Some(Form::Number(version)) = rest.first().map(|argument| &*argument.value.form) {
            recalled.versions.extend(usize::try_from(version));
        }
    }

    fn steps(&mut self, steps: &[Step<'a>]) {
        for step in steps {
            match &step.form {
                StepForm::Claim(claim, justification) => {
                    self.nodes([claim]);
                    if let Some(justification) = justification {
                        self.mention(justification.name.text);
                        self.arguments(justification.arguments.as_deref().unwrap_or_default());
                    }
                }
                StepForm::Assume(hypothesis) => self.nodes([hypothesis]),
                StepForm::Subproof(parameters, steps) => self.scoped(parameters, |this| this.steps(steps)),
                StepForm::Assert(claim, steps) => {
                    self.scoped(&[], |this| this.steps(steps));
                    self.nodes([claim]);
                }
                StepForm::Sequent { premises, conclusion, steps } => {
                    self.nodes(premises);
                    self.scoped(&[], |this| this.steps(steps));
                    self.nodes([conclusion]);
                }
            }
        }
    }
}
