//! The members of a class as definitions of the script, and what they inherit.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::names::{Surroundings, member_name};
use super::{Flattener, Hoisted};
use crate::ast::{Class, ClassKind, Def, Field, Form, Name, Node, OF_CLASS, Parameter, Role, THIS, TypeName};
use crate::catalog::lineage;
use crate::contract::clauses;
use crate::{Result, error, unsupported};

/// Methods that Scala calls where their names are not written.
const IMPLICIT: [&str; 2] = ["apply", "update"];

fn function<'a>(name: Name<'a>, result: Option<TypeName<'a>>, body: Node<'a>) -> Def<'a> {
    let (type_parameters, parameters) = Default::default();
    Def { annotations: vec!["strictpure"], name, type_parameters, parameters, result, body }
}

/// An invariant as a function that says whether it holds. Each clause may guard those after it.
fn invariant<'a>(def: &Def<'a>) -> Def<'a> {
    let word = |text| Name { text, ..def.name };
    let both = |left: Node<'a>, right: Node<'a>| {
        let span = left.span.to(right.span);
        Node::new(Form::Infix(word("&&"), left, right), span)
    };
    let body = clauses(def.body.arguments_of("Invariant").unwrap_or_default()).cloned().reduce(both);
    function(def.name, Some(word("B").ty()), body.unwrap_or_else(|| word("true").node()))
}

fn receiver<'a>(class: &Class<'a>) -> Parameter<'a> {
    let arguments = class.type_parameters.iter().map(|(name, _)| name.ty()).collect();
    let ty = Some(TypeName { name: class.name, arguments });
    Parameter { name: Name { text: THIS, ..class.name }, ty, is_ghost: false }
}

impl<'a> Flattener<'a> {
    pub(super) fn hoist_members(
        &self,
        class: &mut Class<'a>,
        mut around: Surroundings<'a>,
    ) -> Result<Vec<Hoisted<'a>>> {
        let mut hoisted = Vec::new();
        for member in std::mem::take(&mut class.members) {
            let mut def = match &*member.form {
                Form::Import(from, name) => {
                    around.import(self.declared, from, name);
                    continue;
                }
                Form::Def(def) => self.method(class, def)?,
                Form::Declare { variable, is_var, value } => self.field(class, variable, *is_var, value)?,
                _ => return unsupported(self.source, member.span, "this member of a class"),
            };
            let hides =
                |own: &&(Name<'a>, bool)| class.type_parameters.iter().any(|(of, _)| of.text == own.0.text);
            if let Some((name, _)) = def.type_parameters.iter().find(hides) {
                return unsupported(self.source, name.span, "a type parameter that hides one of its class");
            }
            def.type_parameters.splice(0..0, class.type_parameters.iter().copied());
            def.name.text = self.qualify(class, def.name);
            let node = Node::new(Form::Def(Box::new(def)), member.span);
            hoisted.push(Hoisted { node, surroundings: around.clone() });
        }
        Ok(hoisted)
    }

    fn qualify(&self, class: &Class<'a>, member: Name<'a>) -> &'a str {
        self.declared.term(&member_name(class.name.text, member.text))
    }

    fn method(&self, class: &mut Class<'a>, written: &Def<'a>) -> Result<Def<'a>> {
        let name = written.name;
        let mut def = match written.role() {
            _ if IMPLICIT.contains(&name.text) => {
                return unsupported(self.source, name.span, format!("defining `{}`", name.text));
            }
            _ if written.is_abstract() && !matches!(class.kind, ClassKind::Trait) => {
                return error(self.source, name.span, format!("`{}` needs a body", name.text));
            }
            Role::Fact | Role::Theorem => {
                return unsupported(self.source, name.span, "a fact or a theorem in a class");
            }
            Role::Invariant => {
                class.invariants.push(self.qualify(class, name));
                invariant(written)
            }
            _ => written.clone(),
        };
        class.has_own_equality |= name.text == "isEqual";
        def.parameters.insert(0, receiver(class));
        Ok(def)
    }

    /// A `val` that is always what it was defined as becomes a method. Any other field is stored, and what is hoisted
    /// gives its first value.
    fn field(
        &self,
        class: &mut Class<'a>,
        variable: &Parameter<'a>,
        is_var: bool,
        value: &Node<'a>,
    ) -> Result<Def<'a>> {
        let is_record = matches!(class.kind, ClassKind::Record);
        if variable.is_ghost && !is_record {
            return unsupported(self.source, variable.name.span, "a `@spec` field outside a `@record`");
        }
        if is_var && !is_record {
            return error(self.source, variable.name.span, "only a `@record` can have a `var`");
        }
        let mut def = function(variable.name, variable.ty.clone(), value.clone());
        if !is_record || (!is_var && matches!(*value.form, Form::Number(_))) {
            def.parameters.push(receiver(class));
            return Ok(def);
        }
        def.annotations.extend(variable.is_ghost.then_some("spec"));
        def.parameters.extend(class.fields.iter().map(|field| field.parameter.clone()));
        let initialiser = Some(self.qualify(class, variable.name));
        class.fields.push(Field { parameter: variable.clone(), is_var, initialiser });
        class.has_own_equality = true;
        Ok(def)
    }
}

#[derive(Default)]
struct Summary<'a> {
    parents: Vec<&'a str>,
    /// Its own fields and methods. A method comes with its position in the flat script.
    members: HashMap<&'a str, Option<usize>>,
}

/// The classes and traits of a script.
pub(super) struct Classes<'a>(IndexMap<&'a str, Summary<'a>>);

impl<'a> Classes<'a> {
    pub(super) fn of(hoisted: &[Hoisted<'a>]) -> Self {
        let mut classes = IndexMap::<_, Summary<'a>>::new();
        for (at, each) in hoisted.iter().enumerate() {
            match &*each.node.form {
                Form::Class(class) => {
                    let parents = class.parents.iter().map(|parent| parent.name.text).collect();
                    let members =
                        class.fields.iter().map(|field| (field.parameter.name.text, None)).collect();
                    classes.insert(class.name.text, Summary { parents, members });
                }
                Form::Def(def) if let Some((class, member)) = def.as_member() => {
                    classes.entry(class).or_default().members.insert(member, Some(at));
                }
                _ => {}
            }
        }
        Self(classes)
    }

    /// The class itself, and what it extends at any distance.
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

    /// Links each abstract method with its implementations. One that has no contract takes that of the abstract method.
    /// Where there is none and all are functions or fields, the abstract method is a function too.
    pub(super) fn inherit(&self, hoisted: &mut [Hoisted<'a>]) {
        let lineages: Vec<_> = self.0.keys().map(|class| self.lineage(class)).collect();
        for at in 0..hoisted.len() {
            let Some(declared) = def_at(hoisted, at).filter(|def| def.is_abstract()).cloned() else {
                continue;
            };
            let Some((owner, member)) = declared.as_member() else { continue };
            let heirs = self.0.values().zip(&lineages).filter(|(_, lineage)| lineage.contains(owner));
            let mut are_functions = true;
            for position in heirs.filter_map(|(heir, _)| *heir.members.get(member)?) {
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
