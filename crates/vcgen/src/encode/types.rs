//! Types as sorts.
//!
//! A sequence is a length with an array, and a map is an array of keys present with an array of values.
//! What such an array holds elsewhere does not count. Every operation leaves it equal to one fixed
//! array there, so equal values can be taken to be equal terms, which keeps equality free of quantifiers.

use certes_smt_bridge::{Constructor, Datatype, Function, Op, Sort, Term};

use crate::error::Result;
use crate::{DataType, Error, Type};

impl Type {
    /// The sort that stands for the type in queries.
    pub fn sort(&self) -> Result<Sort, Error> {
        self.validate()?;
        let pair = |first: (&str, Sort), second: (&str, Sort)| {
            Datatype::builder(&self.unique_name())
                .constructor("make")
                .field(first.0, first.1)
                .field(second.0, second.1)
                .build()
        };
        Ok(match self {
            Self::Bool => Sort::Bool,
            Self::Real => Sort::Real,
            Self::Int | Self::Range(..) | Self::Itself => Sort::Int,
            Self::Machine { bits, .. } => Sort::bit_vec(*bits)?,
            Self::Abstract(name) => Sort::declared(name),
            Self::Seq(element) => {
                pair(("length", Sort::Int), ("items", Sort::array(Sort::Int, element.sort()?)?))?.sort()
            }
            Self::Map(key, value) => {
                let keys = Sort::array(key.sort()?, Sort::Bool)?;
                pair(("keys", keys), ("values", Sort::array(key.sort()?, value.sort()?)?))?.sort()
            }
            Self::TotalMap(key, value) => Sort::array(key.sort()?, value.sort()?)?,
            Self::Data(data) => {
                let name = format!("data.{}", data.name());
                let mut builder = Datatype::builder(&name);
                for variant in data.variants() {
                    builder = builder.constructor(&variant.name);
                    for (field, ty) in &variant.fields {
                        builder = match ty {
                            Self::Itself => builder.recursive_field(field, &name),
                            _ => builder.field(field, ty.sort()?),
                        };
                    }
                }
                builder.build()?.sort()
            }
        })
    }

    /// A name that no other type has. A user's name comes with its length, so none can pass for `Int` or run into the next.
    pub(crate) fn unique_name(&self) -> String {
        match self {
            Self::Abstract(name) => format!("abstract{}.{name}", name.len()),
            Self::Data(data) => format!("data{}.{}", data.name().len(), data.name()),
            Self::Seq(element) => format!("Seq.{}.", element.unique_name()),
            Self::Map(key, value) => format!("Map.{}..{}.", key.unique_name(), value.unique_name()),
            Self::TotalMap(key, value) => format!("TotalMap.{}..{}.", key.unique_name(), value.unique_name()),
            _ => self.to_string(),
        }
    }
}

pub(crate) fn constructor(sort: &Sort, variant: usize) -> Result<Constructor> {
    let found = if let Sort::Datatype(datatype) = sort { datatype.constructor(variant) } else { None };
    found.ok_or_else(|| Error::new(format!("{sort} has no variant {variant}")))
}

pub(crate) fn field(value: &Term, variant: usize, position: usize) -> Result<Term> {
    Ok(Term::apply(Op::Field(constructor(value.sort(), variant)?, position), [value.clone()])?)
}

pub(crate) fn is_variant(value: &Term, variant: usize) -> Result<Term> {
    Ok(Term::apply(Op::Is(constructor(value.sort(), variant)?), [value.clone()])?)
}

/// Whether a value of a recursive enum is a field of another, or a field of that, down to a depth.
pub(crate) fn is_part_of(data: &DataType, part: &Term, whole: &Term, depth: usize) -> Result<Term> {
    let mut found = Term::bool(false);
    if depth == 0 {
        return Ok(found);
    }
    for (at, variant) in data.variants().iter().enumerate() {
        for (position, _) in variant.fields.iter().enumerate().filter(|(_, (_, ty))| *ty == Type::Itself) {
            let child = field(whole, at, position)?;
            let within = child.equals(part)?.or(&is_part_of(data, part, &child, depth - 1)?)?;
            found = found.or(&is_variant(whole, at)?.and(&within)?)?;
        }
    }
    Ok(found)
}

/// The length of a sequence, or the keys of a map.
pub(crate) fn extent(container: &Term) -> Result<Term> {
    field(container, 0, 0)
}

pub(crate) fn contents(container: &Term) -> Result<Term> {
    field(container, 0, 1)
}

pub(crate) fn container(sort: &Sort, extent: Term, contents: Term) -> Result<Term> {
    Ok(Term::apply(Op::Construct(constructor(sort, 0)?), [extent, contents])?)
}

/// The array that the contents of this sort of container agree with wherever they do not count.
pub(crate) fn filler(sort: &Sort) -> Result<Term> {
    let array = constructor(sort, 0)?.fields().nth(1).map_or(Sort::Int, |(_, array)| array);
    Ok(Term::var("filler", array))
}

/// Whether a sequence has an index, or a map a key.
pub(crate) fn has(container: &Term, index: &Term) -> Result<Term> {
    let extent = extent(container)?;
    Ok(if *extent.sort() == Sort::Int {
        within(index, &Term::int(0), &extent)?
    } else {
        extent.select(index)?
    })
}

pub(crate) fn within(index: &Term, start: &Term, end: &Term) -> Result<Term> {
    Ok(start.le(index)?.and(&index.lt(end)?)?)
}

/// An uninterpreted function of the arguments.
pub(crate) fn uninterpreted(name: &str, arguments: &[Term], result: Sort) -> Result<Term> {
    Ok(Function::new(name, arguments.iter().map(|term| term.sort().clone()), result)
        .apply(arguments.iter().cloned())?)
}

/// The types of a container's indices and elements.
pub(crate) fn index_and_element(ty: &Type) -> Option<(&Type, &Type)> {
    match ty {
        Type::Seq(element) => Some((&Type::Int, element)),
        Type::Map(key, value) => Some((key, value)),
        _ => None,
    }
}

/// A variable to bind over a container's indices, named apart from those of the containers inside.
fn index_var(ty: &Type, index: &Type) -> Result<Term> {
    Ok(Term::var(&format!("index.{}", ty.unique_name()), index.sort()?))
}

/// What a term of the type's sort must satisfy to be a value of the type.
pub(crate) fn well_typed(ty: &Type, term: &Term) -> Result<Term> {
    well_typed_up_to(ty, term, None)
}

/// The same. With a size that no sequence in the value exceeds, it needs no quantifier for sequences.
pub(crate) fn well_typed_up_to(ty: &Type, term: &Term, size: Option<usize>) -> Result<Term> {
    let well_typed = |ty: &Type, term: &Term| well_typed_up_to(ty, term, size);
    let mut parts = Vec::new();
    match ty {
        _ if !ty.contains(|ty| matches!(ty, Type::Seq(_) | Type::Range(..))) => {}
        Type::Range(least, greatest) => {
            parts.extend(least.as_deref().map(|least| Term::int(least.clone()).le(term)).transpose()?);
            parts.extend(greatest.as_deref().map(|most| term.le(&Term::int(most.clone()))).transpose()?);
        }
        Type::Data(data) => {
            for variant in 0..data.variants().len() {
                for (position, ty) in data.field_types(variant).iter().enumerate() {
                    parts.push(
                        is_variant(term, variant)?
                            .implies(&well_typed(ty, &field(term, variant, position)?)?)?,
                    );
                }
            }
        }
        Type::Seq(element) => {
            parts.push(extent(term)?.ge(&Term::int(0))?);
            // Sequences within sequences would multiply the instances.
            if let Some(size) = size.filter(|_| !element.has_container()) {
                for at in (0..size).map(Term::int) {
                    parts
                        .push(has(term, &at)?.implies(&well_typed(element, &contents(term)?.select(&at)?)?)?);
                }
                return Ok(Term::all(parts)?);
            }
        }
        Type::TotalMap(key, value) => {
            let at = [index_var(ty, key)?];
            parts.push(Term::forall(&at, &well_typed(value, &term.select(&at[0])?)?, &[])?);
        }
        _ => {}
    }
    if let Some((index, element)) = index_and_element(ty) {
        let at = index_var(ty, index)?;
        let both =
            well_typed(index, &at)?.and(&well_typed_up_to(element, &contents(term)?.select(&at)?, None)?)?;
        parts.push(Term::forall(std::slice::from_ref(&at), &has(term, &at)?.implies(&both)?, &[])?);
    }
    Ok(Term::all(parts)?)
}

/// One of the keys that a [`small`] map may have, or with the sort Bool, whether it has that one.
pub(crate) fn slot(map: &Term, at: usize, sort: Sort) -> Result<Term> {
    uninterpreted(&format!("slot.{at}"), std::slice::from_ref(map), sort)
}

/// Restricts the containers in a value to `size` elements, and gives a map's keys a form that can be read.
pub(crate) fn small(ty: &Type, term: &Term, size: usize) -> Result<Term> {
    let mut parts = Vec::new();
    let size_inside = size.div_ceil(2);
    match ty {
        Type::Seq(element) => {
            parts.push(extent(term)?.le(&Term::int(size))?);
            for at in (0..size).filter(|_| element.has_container()) {
                parts.push(small(element, &contents(term)?.select(&Term::int(at))?, size_inside)?);
            }
        }
        Type::Map(key, value) => {
            let mut keys = Term::apply(Op::ConstArray(key.sort()?), [Term::bool(false)])?;
            for at in 0..size {
                let slot = |sort| slot(term, at, sort);
                keys = keys.store(&slot(key.sort()?)?, &slot(Sort::Bool)?)?;
                parts.push(small(value, &contents(term)?.select(&slot(key.sort()?)?)?, size_inside)?);
            }
            parts.push(extent(term)?.equals(&keys)?);
        }
        Type::Data(data) if ty.has_container() => {
            for variant in 0..data.variants().len() {
                for (position, ty) in data.field_types(variant).iter().enumerate() {
                    parts.push(small(ty, &field(term, variant, position)?, size)?);
                }
            }
        }
        _ => {}
    }
    Ok(Term::all(parts)?)
}

/// Whether two values have the same contents. With `witnessed`, containers are compared at only one
/// arbitrary index, which serves to say that unequal ones differ somewhere.
pub(crate) fn alike(ty: &Type, left: &Term, right: &Term, witnessed: bool) -> Result<Term> {
    let mut parts = Vec::new();
    match (ty, index_and_element(ty)) {
        (_, Some((index, element))) => {
            let at = match witnessed {
                true => uninterpreted("difference", &[left.clone(), right.clone()], index.sort()?)?,
                false => index_var(ty, index)?,
            };
            let elements =
                alike(element, &contents(left)?.select(&at)?, &contents(right)?.select(&at)?, witnessed)?;
            let there = has(left, &at)?.implies(&elements)?;
            parts.push(extent(left)?.equals(&extent(right)?)?);
            parts.push(if witnessed { there } else { Term::forall(&[at], &there, &[])? });
        }
        (Type::Data(data), _) if ty.has_container() => {
            for variant in 0..data.variants().len() {
                let chosen = is_variant(left, variant)?;
                parts.push(chosen.equals(&is_variant(right, variant)?)?);
                for (position, ty) in data.field_types(variant).iter().enumerate() {
                    let (ours, theirs) = (field(left, variant, position)?, field(right, variant, position)?);
                    parts.push(chosen.implies(&alike(ty, &ours, &theirs, witnessed)?)?);
                }
            }
        }
        _ => parts.push(left.equals(right)?),
    }
    Ok(Term::all(parts)?)
}
