//! What classes inherit, and which class's method a call on a trait reaches.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::Hoisted;
use super::names::Declared;
use crate::ast::{DEFAULT, Def, Form, Name, Node, OF_CLASS, Role};
use crate::catalog::lineage;

#[derive(Default)]
struct Summary<'a> {
    parents: Vec<&'a str>,
    /// The names of its own fields and methods, each with the positions of its definitions in the flat script.
    members: HashMap<&'a str, Vec<usize>>,
    /// The classes and traits that extend it at any distance.
    heirs: Vec<&'a str>,
}

/// The classes and traits of a script.
pub(super) struct Classes<'a>(IndexMap<&'a str, Summary<'a>>);

impl<'a> Classes<'a> {
    pub(super) fn of(hoisted: &[Hoisted<'a>]) -> Self {
        let mut classes = Self(IndexMap::new());
        for (at, each) in hoisted.iter().enumerate() {
            match &*each.node.form {
                Form::Class(class) => {
                    // A name that is declared twice is an error later, and until then keeps the members of both.
                    let summary = classes.0.entry(class.name.text).or_default();
                    summary.parents.extend(class.parents.iter().map(|parent| parent.name.text));
                    for field in &class.fields {
                        summary.members.entry(field.parameter.name.text).or_default();
                    }
                }
                Form::Def(def) if let Some((class, member)) = def.as_member() => {
                    classes.0.entry(class).or_default().members.entry(member).or_default().push(at);
                }
                _ => {}
            }
        }
        for heir in Vec::from_iter(classes.0.keys().copied()) {
            for ancestor in classes.lineage(heir).into_iter().skip(1) {
                classes.0.entry(ancestor).or_default().heirs.push(heir);
            }
        }
        classes
    }

    fn lineage(&self, class: &'a str) -> IndexSet<&'a str> {
        lineage(class, |name| self.0.get(name).map(|summary| summary.parents.clone()).unwrap_or_default())
    }

    /// The names that stand for members of `this` in a hoisted statement.
    pub(super) fn members_in_scope(&self, statement: &Node<'a>) -> Rc<HashSet<&'a str>> {
        let Form::Def(def) = &*statement.form else { return Rc::default() };
        let Some((class, _)) = def.name.text.split_once(OF_CLASS) else { return Rc::default() };
        let lineage = self.lineage(class).into_iter().filter_map(|name| self.0.get(name));
        Rc::new(lineage.flat_map(|summary| summary.members.keys().copied()).collect())
    }

    /// The positions of what each heir of a trait defines under a name.
    fn redefinitions(&self, owner: &str, member: &str) -> impl Iterator<Item = &Vec<usize>> {
        self.0[owner].heirs.iter().filter_map(move |heir| self.0[heir].members.get(member))
    }

    /// Makes each method that is overridden abstract, and keeps its body as a default for the other classes.
    pub(super) fn split_defaults(&mut self, hoisted: &mut Vec<Hoisted<'a>>, declared: &'a Declared) {
        for at in 0..hoisted.len() {
            let Some(def) = def_at(hoisted, at).filter(|def| !def.is_abstract()) else { continue };
            let Some((owner, member)) = def.as_member() else { continue };
            if self.redefinitions(owner, member).next().is_none() {
                continue;
            }
            let mut default = def.clone();
            default.name.text = declared.term(&format!("{}{DEFAULT}", def.name.text));
            let dispatch = Node::dispatch(Name { text: member, ..def.name }, &def.parameters[1..]);
            let body = contract_of(def).cloned().into_iter().chain([dispatch]).collect();
            def.body = Node::new(Form::Block(body), def.body.span);

            self.0[owner].members.entry(member).or_default().push(hoisted.len());
            let node = Node::new(Form::Def(Box::new(default)), hoisted[at].node.span);
            hoisted.push(Hoisted { node, surroundings: hoisted[at].surroundings.clone() });
        }
    }

    /// Links each abstract method with its implementations. One that has no contract takes that of the abstract method.
    /// Where there is none and all are functions or fields, the abstract method is a function too.
    pub(super) fn inherit(&self, hoisted: &mut [Hoisted<'a>]) {
        for at in 0..hoisted.len() {
            let Some(declared) = def_at(hoisted, at).filter(|def| def.is_abstract()).cloned() else {
                continue;
            };
            let Some((owner, member)) = declared.as_member() else { continue };
            let mut are_functions = true;
            for &position in
                self.redefinitions(owner, member).chain([&self.0[owner].members[member]]).flatten()
            {
                let Some(def) = def_at(hoisted, position).filter(|def| !def.is_abstract()) else { continue };
                if def.role() != Role::Function {
                    are_functions = false;
                    inherit_contract(def, &declared);
                }
            }
            if let Some(def) = def_at(hoisted, at) {
                let is_function = are_functions && contract_of(def).is_none();
                let is_pure = def.role() != Role::Method;
                def.annotations.retain(|&annotation| annotation == "helper");
                def.annotations.extend(is_pure.then_some("pure"));
                def.annotations.extend(is_function.then_some("strictpure"));
            }
        }
    }
}

fn def_at<'h, 'a>(hoisted: &'h mut [Hoisted<'a>], at: usize) -> Option<&'h mut Def<'a>> {
    if let Form::Def(def) = &mut *hoisted[at].node.form { Some(def) } else { None }
}

fn contract_of<'t, 'a>(def: &'t Def<'a>) -> Option<&'t Node<'a>> {
    def.body.statements().first().filter(|first| first.arguments_of("Contract").is_some())
}

fn inherit_contract<'a>(def: &mut Def<'a>, declared: &Def<'a>) {
    let names = |def: &Def<'a>| Vec::from_iter(def.parameters.iter().map(|parameter| parameter.name.text));
    let is_heir = contract_of(def).is_none() && names(def) == names(declared);
    if let (true, Some(contract), Form::Block(body)) = (is_heir, contract_of(declared), &mut *def.body.form) {
        body.insert(0, contract.clone());
    }
}
