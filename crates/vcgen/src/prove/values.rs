//! A program's values, read from a solver's model.

use std::sync::Arc;

use certes_smt_bridge::{Model, Term, Value as Smt};

use crate::encode::types::{contents, extent, field, is_variant};
use crate::{Type, Value};

/// How many elements are asked for one by one, in case the solver's array has no readable form.
const ASKED_ELEMENTS: usize = 8;
const LONGEST_READ: usize = 10_000;

/// The terms that a model must cover for [`read`].
pub(super) fn wanted(ty: &Type, term: &Term) -> Vec<Term> {
    let mut terms = vec![term.clone()];
    if let (Type::Seq(element), Ok(length), Ok(items)) = (ty, extent(term), contents(term)) {
        terms.push(length);
        if !element.has_container() {
            terms.extend((0..ASKED_ELEMENTS).filter_map(|at| items.select(&Term::int(at)).ok()));
        }
    }
    terms
}

/// `None` if the value is inexact or very large.
pub(super) fn read(model: &Model, ty: &Type, term: &Term) -> Option<Value> {
    Some(match ty {
        Type::Seq(element) => {
            let length = usize::try_from(model.eval(&extent(term).ok()?).ok()?.as_int()?).ok();
            let (length, items) = (length.filter(|&length| length <= LONGEST_READ)?, contents(term).ok()?);
            let item = |at| read(model, element, &items.select(&Term::int(at)).ok()?);
            Value::Seq(Arc::new((0..length).map(item).collect::<Option<_>>()?))
        }
        Type::Map(key, value) => {
            let Smt::Array(keys) = model.eval(&extent(term).ok()?).ok()? else { return None };
            let entry = |(index, _)| {
                let index = Term::from_value(index)?;
                Some((
                    read(model, key, &index)?,
                    read(model, value, &contents(term).ok()?.select(&index).ok()?)?,
                ))
            };
            let entries = (keys.default().as_bool() == Some(false)).then(|| keys.entries().map(entry))?;
            Value::Map(Arc::new(entries.collect::<Option<_>>()?))
        }
        Type::Data(data) => {
            let chosen =
                |&at: &usize| is_variant(term, at).is_ok_and(|test| model.eval(&test) == Ok(Smt::Bool(true)));
            let variant = (0..data.variants().len()).find(chosen)?;
            let types = data.field_types(variant);
            let fields =
                types.iter().enumerate().map(|(at, ty)| read(model, ty, &field(term, variant, at).ok()?));
            Value::Data(
                data.variants()[variant].name.clone(),
                crate::deeper(|| fields.collect::<Option<_>>())?,
            )
        }
        _ => match model.eval(term).ok()? {
            Smt::Bool(value) => Value::Bool(value),
            Smt::Int(value) => Value::Int(value),
            Smt::Real(value) => Value::Real(value),
            Smt::BitVec(bits) => Value::Int(ty.wrap(bits.unsigned().clone())),
            // Solvers end an element's name with its number.
            Smt::Element(name) => {
                let number = name.rsplit(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
                Value::Abstract(format!("{ty}#{}", number.unwrap_or(&name)).into())
            }
            _ => return None,
        },
    })
}
