//! Declared types as types of vcgen.
//!
//! A class is a struct, and a trait is an enum with a variant for each class that extends it.

use std::rc::Rc;

use certes_syntax::{Span, with_stack};
use certes_vcgen::Type;

use super::{Catalog, environment, variant_field};
use crate::ast::{Class, ClassKind};
use crate::types::{Data, Family, Ty, shown};
use crate::{Result, error, unsupported};

/// A variant, and each of its fields with its type. `None` is the type that is being built.
type Variant<'a> = (&'a str, Vec<(String, Option<Ty>)>);

fn enumeration(name: &str, variants: &[Variant<'_>]) -> Type {
    let lowered = |ty: &Option<Ty>| ty.as_ref().map_or(Type::Itself, Ty::lowered);
    let variants = variants.iter().map(|(variant, fields)| {
        (*variant, fields.iter().map(|(field, ty)| (field.as_str(), lowered(ty))).collect())
    });
    Type::enumeration(name, variants)
}

impl<'t, 'a> Catalog<'t, 'a> {
    pub(super) fn declared_type(&self, class: &'t Class<'a>, arguments: &[Ty], span: Span) -> Result<Ty> {
        let name = class.name.text;
        if arguments.len() != class.type_parameters.len() {
            return error(self.source, span, format!("wrong number of type arguments for `{name}`"));
        }
        let key = (name, arguments.to_vec());
        if let Some(ty) = self.built.borrow().get(&key) {
            return Ok(ty.clone());
        }
        if !self.building.borrow_mut().insert(name) {
            let what =
                format!("`{name}` within itself, other than as a trait in a field of one of its classes,");
            return unsupported(self.source, span, what);
        }
        let ty = with_stack(|| self.build(class, arguments, span));
        self.building.borrow_mut().pop();
        let ty = self.storable(ty?, span)?;
        self.built.borrow_mut().insert(key, ty.clone());
        Ok(ty)
    }

    fn build(&self, class: &'t Class<'a>, arguments: &[Ty], span: Span) -> Result<Ty> {
        let name = class.name.text;
        let (family, variants) = match &class.kind {
            ClassKind::Alias(ty) => return self.resolve(ty, &environment(class, arguments)),
            ClassKind::Enum(elements) => {
                (Family::Enum, elements.iter().map(|each| (each.text, Vec::new())).collect())
            }
            ClassKind::Trait => (Family::Trait, self.trait_variants(name, arguments)?),
            ClassKind::Datatype => (Family::Datatype, vec![self.only_variant(name, arguments)?]),
            ClassKind::Record => (Family::Record, vec![self.only_variant(name, arguments)?]),
        };
        let fields = || variants.iter().flat_map(|(_, fields)| fields).map(|(_, ty)| ty.as_ref());
        let parts = || fields().flatten();
        if let Some(part) = parts().find(|part| family != Family::Record && part.holds_mutable()) {
            return unsupported(
                self.source,
                span,
                format!("the mutable {part} within the immutable `{name}`"),
            );
        }
        if variants.is_empty() {
            return unsupported(self.source, span, format!("`{name}`, which no class extends,"));
        }
        let leaves = self.leaves(name);
        let mut kin =
            leaves.iter().flat_map(|leaf| self.lineage(leaf.name.text)).filter_map(|each| self.class(each));
        let data = Data {
            lowered: enumeration(&shown(name, arguments), &variants),
            class: name.to_owned(),
            arguments: arguments.to_vec(),
            family,
            has_invariants: leaves.iter().any(|leaf| self.has_invariants(leaf))
                || parts().any(Ty::has_invariants),
            has_own_equality: kin.any(|each| each.has_own_equality) || parts().any(Ty::has_own_equality),
            holds_functions: parts().any(Ty::holds_functions),
        };
        if data.has_invariants && fields().any(|ty| ty.is_none()) {
            return unsupported(self.source, span, format!("an invariant within the recursive `{name}`"));
        }
        match data.lowered.sort() {
            Ok(_) => Ok(Ty::Data(Rc::new(data))),
            Err(reason) => unsupported(self.source, span, format!("the type `{name}`, where {reason},")),
        }
    }

    /// Whether it declares or inherits an invariant.
    pub(crate) fn has_invariants(&self, class: &Class<'a>) -> bool {
        self.lineage(class.name.text)
            .filter_map(|each| self.class(each))
            .any(|each| !each.invariants.is_empty())
    }

    fn only_variant(&self, class: &'a str, arguments: &[Ty]) -> Result<Variant<'a>> {
        let fields = self.fields(class, arguments)?.into_iter();
        Ok((class, fields.map(|(field, ty)| (field.parameter.name.text.to_owned(), Some(ty))).collect()))
    }

    fn trait_variants(&self, name: &str, arguments: &[Ty]) -> Result<Vec<Variant<'a>>> {
        let mut variants = Vec::new();
        for leaf in self.leaves(name) {
            let environment = environment(leaf, arguments);
            let mut fields = Vec::new();
            for field in &leaf.fields {
                let written = self.field_type(field)?;
                let is_itself = written.name.text == name
                    && !environment.contains_key(name)
                    && self.arguments_of(written, &environment)? == arguments;
                let ty = if is_itself { None } else { Some(self.value_type(written, &environment)?) };
                fields.push((variant_field(leaf.name.text, field.parameter.name.text), ty));
            }
            variants.push((leaf.name.text, fields));
        }
        Ok(variants)
    }

    /// Strings can only be compared. So each literal of the script is a variant, and any other string is a number.
    pub(crate) fn string(&self) -> Ty {
        let build = || {
            let quoted: Vec<_> = self.texts.iter().map(|text| format!("\"{text}\"")).collect();
            let literals = quoted.iter().map(|text| (text.as_str(), Vec::new()));
            let other = ("String", vec![("number", Type::Int)]);
            Ty::Data(Rc::new(Data {
                class: String::new(),
                arguments: Vec::new(),
                family: Family::Text,
                lowered: Type::enumeration("String", literals.chain([other])),
                has_invariants: false,
                has_own_equality: false,
                holds_functions: false,
            }))
        };
        // No class has this name, so it is free as a key.
        self.built.borrow_mut().entry(("\"\"", Vec::new())).or_insert_with(build).clone()
    }
}
