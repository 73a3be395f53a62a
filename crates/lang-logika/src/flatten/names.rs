//! The qualified names that a script declares, and which of them a simple name can stand for.

use std::collections::HashSet;
use std::rc::Rc;

use certes_syntax::with_stack;

use crate::ast::{ClassKind, DEFAULT, Form, Node, OF_CLASS};

pub(super) fn qualified(owner: &str, name: &str) -> String {
    if owner.is_empty() { name.to_owned() } else { format!("{owner}.{name}") }
}

pub(super) fn member_name(class: &str, member: &str) -> String {
    format!("{class}{OF_CLASS}{member}")
}

/// The type of `@enum object Day` is `Day.Type`.
pub(super) fn type_name(declared: &str, kind: &ClassKind<'_>) -> String {
    if let ClassKind::Enum(_) = kind { qualified(declared, "Type") } else { declared.to_owned() }
}

/// The name of a definition or a variable.
fn simple_name<'a>(statement: &Node<'a>) -> Option<&'a str> {
    match &*statement.form {
        Form::Def(def) => Some(def.name.text),
        Form::Declare { variable, .. } => Some(variable.name.text),
        _ => None,
    }
}

/// Every qualified name. The flat script borrows its names from here.
#[derive(Default)]
pub(crate) struct Declared {
    terms: HashSet<String>,
    types: HashSet<String>,
}

impl Declared {
    pub(crate) fn of(statements: &[Node<'_>]) -> Self {
        let mut declared = Self::default();
        declared.add(statements, "");
        declared
    }

    fn add(&mut self, statements: &[Node<'_>], owner: &str) {
        let qualify = |name| qualified(owner, name);
        for statement in statements {
            let term = match &*statement.form {
                Form::Object(name, members) => {
                    let object = qualify(name.text);
                    with_stack(|| self.add(members, &object));
                    object
                }
                Form::Class(class) => {
                    let name = qualify(class.name.text);
                    self.types.insert(type_name(&name, &class.kind));
                    for member in class.members.iter().filter_map(simple_name) {
                        self.terms.insert(member_name(&name, member));
                        self.terms.insert(member_name(&name, member) + DEFAULT);
                    }
                    match &class.kind {
                        ClassKind::Trait | ClassKind::Alias(_) => continue,
                        ClassKind::Enum(elements) => {
                            self.terms.extend(elements.iter().map(|element| qualified(&name, element.text)));
                        }
                        ClassKind::Datatype | ClassKind::Record => {}
                    }
                    name
                }
                _ if let Some(name) = simple_name(statement) => qualify(name),
                _ => continue,
            };
            self.terms.insert(term);
        }
    }

    pub(super) fn find_term(&self, name: &str) -> Option<&str> {
        self.terms.get(name).map(String::as_str)
    }

    pub(super) fn find_type(&self, name: &str) -> Option<&str> {
        self.types.get(name).map(String::as_str)
    }

    pub(super) fn term(&self, name: &str) -> &str {
        self.find_term(name).expect("every declaration is collected")
    }

    pub(super) fn ty(&self, name: &str) -> &str {
        self.find_type(name).expect("every declaration is collected")
    }
}

/// Members of an object that can be used by their simple names, within it or after an import.
#[derive(Clone, Copy)]
pub(super) enum Opening<'a> {
    All(&'a str),
    One(&'a str, &'a str),
}

/// The openings around some code, outermost first.
#[derive(Clone, Default)]
pub(super) struct Surroundings<'a>(Rc<Vec<Opening<'a>>>);

impl<'a> Surroundings<'a> {
    pub(super) fn with(&self, opening: Opening<'a>) -> Self {
        Self(Rc::new([&self.0[..], &[opening]].concat()))
    }

    /// An import from another file opens nothing.
    pub(super) fn import(&mut self, declared: &'a Declared, from: &str, member: &'a str) {
        if let Some(object) = self.term(declared, from) {
            *self =
                self.with(if member == "_" { Opening::All(object) } else { Opening::One(object, member) });
        }
    }

    pub(super) fn term(&self, declared: &'a Declared, path: &str) -> Option<&'a str> {
        self.find(path, |name| declared.find_term(name))
    }

    pub(super) fn ty(&self, declared: &'a Declared, path: &str) -> Option<&'a str> {
        self.find(path, |name| declared.find_type(name))
    }

    fn find(&self, path: &str, lookup: impl Fn(&str) -> Option<&'a str>) -> Option<&'a str> {
        let first = path.split('.').next().unwrap_or(path);
        let within = |opening: &Opening<'a>| match *opening {
            Opening::One(_, member) if member != first => None,
            Opening::All(object) | Opening::One(object, _) => lookup(&qualified(object, path)),
        };
        self.0.iter().rev().find_map(within).or_else(|| lookup(path))
    }
}
