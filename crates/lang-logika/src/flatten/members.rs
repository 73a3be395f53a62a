//! The members of a class as definitions of the script.

use super::names::{Surroundings, member_name};
use super::{Flattener, Hoisted};
use crate::ast::{Class, ClassKind, Def, Field, Form, Name, Node, Parameter, Role, THIS, TypeName};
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
            class.derived.push(self.qualify(class, variable.name));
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
