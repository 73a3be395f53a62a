//! The types that a script declares, and what each written type stands for.

mod build;
mod check;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use certes_syntax::{Source, Span, with_stack};
use indexmap::{IndexMap, IndexSet};

use crate::ast::{Class, ClassKind, Field, Form, Name, Node, TUPLE, TypeName};
use crate::types::{Data, Ty};
use crate::{Result, error, unsupported};

/// Generic recursion and inference can double a type at each step.
const MAX_TYPE_SIZE: usize = 50;

/// The classes of Sireum's library. The lowering knows their methods.
const LIBRARY: &str = "@datatype trait Option[T]
    @datatype class None[T] extends Option[T]
    @datatype class Some[T](value: T) extends Option[T]";

/// What type parameters stand for.
pub(crate) type Environment<'a> = HashMap<&'a str, Ty>;

/// The name of the field of a trait's value that holds a field of one of its classes.
pub(crate) fn variant_field(class: &str, field: &str) -> String {
    format!("{class}.{field}")
}

/// The `name` of an element, from its qualified name.
pub(crate) fn element_text(element: &str) -> &str {
    element.rsplit('.').next().unwrap_or(element)
}

/// A class, and what it extends at any distance.
pub(crate) fn lineage<'a>(class: &'a str, parents: impl Fn(&str) -> Vec<&'a str>) -> IndexSet<&'a str> {
    let mut lineage = IndexSet::new();
    let mut pending = vec![class];
    while let Some(name) = pending.pop() {
        if lineage.insert(name) {
            pending.extend(parents(name));
        }
    }
    lineage
}

fn classes_in<'t, 'a>(statements: &'t [Node<'a>]) -> impl Iterator<Item = &'t Class<'a>> {
    statements.iter().filter_map(|statement| match &*statement.form {
        Form::Class(class) => Some(&**class),
        _ => None,
    })
}

/// The declarations of the library's classes.
pub(crate) fn library() -> Result<Vec<Node<'static>>> {
    static SOURCE: LazyLock<Source> = LazyLock::new(|| Source::new("library", LIBRARY));
    Ok(crate::parser::parse(&SOURCE)?.statements)
}

pub(crate) struct Catalog<'t, 'a> {
    source: &'a Source,
    classes: IndexMap<&'a str, &'t Class<'a>>,
    /// How many of those are the script's own. The library's follow.
    own: usize,
    lineages: HashMap<&'a str, IndexSet<&'a str>>,
    /// The enum of each element.
    elements: IndexMap<&'a str, &'a str>,
    /// The script's strings, and the names of those elements.
    texts: IndexSet<&'a str>,
    built: RefCell<HashMap<(&'a str, Vec<Ty>), Ty>>,
    /// The classes whose types are being built.
    building: RefCell<IndexSet<&'a str>>,
}

impl<'t, 'a> Catalog<'t, 'a> {
    pub(crate) fn of(
        source: &'a Source,
        statements: &'t [Node<'a>],
        library: &'t [Node<'a>],
        texts: &[&'a str],
    ) -> Result<Self> {
        let mut classes = IndexMap::new();
        let mut elements = IndexMap::new();
        for class in classes_in(statements) {
            if classes.insert(class.name.text, class).is_some() {
                return error(source, class.name.span, format!("`{}` is declared twice", class.name.text));
            }
            let ClassKind::Enum(names) = &class.kind else { continue };
            if let Some(twice) =
                names.iter().find(|name| elements.insert(name.text, class.name.text).is_some())
            {
                return error(source, twice.span, format!("`{}` is declared twice", twice.text));
            }
        }
        let own = classes.len();
        // A script that declares one of the library's classes means its own throughout.
        if classes_in(library).all(|class| !classes.contains_key(class.name.text)) {
            classes.extend(classes_in(library).map(|class| (class.name.text, class)));
        }
        let parents = |name: &str| {
            let parents = classes.get(name).into_iter().flat_map(|class| &class.parents);
            parents.map(|parent| parent.name.text).collect()
        };
        let lineages = classes.keys().map(|&name| (name, lineage(name, parents))).collect();
        let (built, building) = Default::default();
        let texts = texts.iter().copied().chain(elements.keys().copied().map(element_text)).collect();
        let catalog = Self { source, classes, own, lineages, elements, texts, built, building };
        catalog.own_classes().try_for_each(|class| catalog.check(class))?;
        Ok(catalog)
    }

    pub(crate) fn own_classes(&self) -> impl Iterator<Item = &'t Class<'a>> {
        self.classes.values().take(self.own).copied()
    }

    pub(crate) fn class(&self, name: &str) -> Option<&'t Class<'a>> {
        self.classes.get(name).copied()
    }

    /// A class that makes values, as a trait or an enum does not.
    pub(crate) fn constructor(&self, name: &str) -> Option<&'t Class<'a>> {
        self.class(name).filter(|class| matches!(class.kind, ClassKind::Datatype | ClassKind::Record))
    }

    pub(crate) fn is_from_library(&self, name: &str) -> bool {
        self.classes.get_index_of(name).is_some_and(|at| at >= self.own)
    }

    pub(crate) fn enum_of(&self, element: &str) -> Option<&'a str> {
        self.elements.get(element).copied()
    }

    pub(crate) fn lineage(&self, class: &str) -> impl Iterator<Item = &'a str> {
        self.lineages.get(class).into_iter().flatten().copied()
    }

    /// Whether the first is the second, or extends it.
    pub(crate) fn extends(&self, class: &str, ancestor: &str) -> bool {
        self.lineages.get(class).is_some_and(|lineage| lineage.contains(ancestor))
    }

    /// The classes that a value of this class or trait can be of.
    pub(crate) fn leaves(&self, name: &str) -> Vec<&'t Class<'a>> {
        let heirs = self.classes.keys().filter(|heir| self.extends(heir, name));
        heirs.filter_map(|heir| self.constructor(heir)).collect()
    }

    /// The stored fields of a class, with their types.
    pub(crate) fn fields(&self, class: &str, arguments: &[Ty]) -> Result<Vec<(&'t Field<'a>, Ty)>> {
        let Some(class) = self.class(class) else { return Ok(Vec::new()) };
        let environment = environment(class, arguments);
        let typed =
            |field: &'t Field<'a>| Ok((field, self.value_type(self.field_type(field)?, &environment)?));
        class.fields.iter().map(typed).collect()
    }

    fn field_type<'f>(&self, field: &'f Field<'a>) -> Result<&'f TypeName<'a>> {
        let name = field.parameter.name;
        let untyped = || error(self.source, name.span, format!("`{}` needs a type", name.text));
        field.parameter.ty.as_ref().map_or_else(untyped, Ok)
    }

    /// Another class or trait of a type's family. They all take the same arguments.
    pub(crate) fn relative(&self, data: &Data, text: &'a str, span: Span) -> Result<Ty> {
        self.construct(Name { text, span }, &data.arguments, &Environment::new())
    }

    /// A type parameter, apart from any type that it hides.
    pub(crate) fn parameter(&self, name: &str) -> Ty {
        Ty::parameter(name, self.classes.contains_key(name))
    }

    pub(crate) fn value_type(&self, written: &TypeName<'a>, environment: &Environment<'a>) -> Result<Ty> {
        self.storable(self.resolve(written, environment)?, written.name.span)
    }

    pub(crate) fn storable(&self, ty: Ty, span: Span) -> Result<Ty> {
        match ty {
            _ if !ty.has_values() => unsupported(self.source, span, format!("a value of type {ty}")),
            _ if ty.size() > MAX_TYPE_SIZE => {
                unsupported(self.source, span, format!("a type of more than {MAX_TYPE_SIZE} parts"))
            }
            _ => Ok(ty),
        }
    }

    pub(crate) fn resolve(&self, written: &TypeName<'a>, environment: &Environment<'a>) -> Result<Ty> {
        self.construct(written.name, &self.arguments_of(written, environment)?, environment)
    }

    fn arguments_of(&self, written: &TypeName<'a>, environment: &Environment<'a>) -> Result<Vec<Ty>> {
        written
            .arguments
            .iter()
            .map(|argument| with_stack(|| self.value_type(argument, environment)))
            .collect()
    }

    pub(crate) fn construct(
        &self,
        name: Name<'a>,
        arguments: &[Ty],
        environment: &Environment<'a>,
    ) -> Result<Ty> {
        let Name { text, span } = name;
        let parameter = environment.get(text).cloned();
        if let (None, Some(class)) = (&parameter, self.class(text)) {
            return self.declared_type(class, arguments, span);
        }
        let mutable = text.starts_with('M');
        match (text, arguments) {
            ("=>", [_, ..]) => Ok(Ty::Function(arguments.into())),
            (TUPLE, [_, _, ..]) => self.tuple(arguments, span),
            ("ISZ" | "MSZ", [element]) => Ok(Ty::sequence(mutable, Ty::Z, element.clone())),
            ("IS" | "MS", [index @ (Ty::Integer("Z") | Ty::Parameter(_)), element]) => {
                Ok(Ty::sequence(mutable, index.clone(), element.clone()))
            }
            ("IS" | "MS", [index, _]) => unsupported(self.source, span, format!("an index of type {index}")),
            ("ISZ" | "MSZ" | "IS" | "MS", _) => {
                error(self.source, span, format!("wrong number of type arguments for `{text}`"))
            }
            _ => match parameter.or_else(|| self.builtin(text)) {
                Some(ty) if arguments.is_empty() => Ok(ty),
                Some(_) => error(self.source, span, format!("`{text}` takes no type arguments")),
                None => unsupported(self.source, span, format!("the type `{text}`")),
            },
        }
    }

    /// A type of the library that takes no arguments.
    pub(crate) fn builtin(&self, name: &str) -> Option<Ty> {
        if name == "String" { Some(self.string()) } else { Ty::named(name) }
    }

    /// A tuple does not copy its parts, so a mutable one would have two names.
    pub(crate) fn tuple(&self, parts: &[Ty], span: Span) -> Result<Ty> {
        match parts.iter().find(|part| part.holds_mutable()) {
            Some(part) => unsupported(self.source, span, format!("a tuple that holds the mutable {part}")),
            None => self.storable(Ty::Tuple(parts.into()), span),
        }
    }
}

fn environment<'a>(class: &Class<'a>, arguments: &[Ty]) -> Environment<'a> {
    class.type_parameters.iter().map(|(name, _)| name.text).zip(arguments.iter().cloned()).collect()
}
