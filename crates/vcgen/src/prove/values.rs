//! A program's values, read from a solver's model.

use std::sync::Arc;

use certes_smt_bridge::{Model, Term, Value as Smt};

use crate::encode::types::{contents, extent, field, has, index_and_element, is_variant, slot};
use crate::{Type, Value};

/// How many elements are asked for one by one, in case the solver's array has no readable form.
const ASKED_ELEMENTS: usize = 8;
const MAX_READ_LENGTH: usize = 10_000;

/// The terms that a model must cover for [`read`].
pub(super) fn wanted(ty: &Type, term: &Term) -> Vec<Term> {
    let mut terms = vec![term.clone()];
    if let (Some((index, element)), Ok(extent), Ok(items)) =
        (index_and_element(ty), extent(term), contents(term))
    {
        let indices = (0..ASKED_ELEMENTS).filter_map(|at| match ty {
            Type::Seq(_) => Some(Term::int(at)),
            _ => slot(term, at, index.sort().ok()?).ok(),
        });
        for index in indices.filter(|_| !element.has_container()) {
            terms.extend(items.select(&index).into_iter().chain(extent.select(&index)).chain([index]));
        }
        terms.push(extent);
    }
    terms
}

/// `None` if the value is inexact or very large.
pub(super) fn read(model: &Model, ty: &Type, term: &Term) -> Option<Value> {
    Some(match ty {
        Type::Seq(element) => {
            let length = usize::try_from(model.eval(&extent(term).ok()?).ok()?.as_int()?).ok();
            let length = length.filter(|&length| length <= MAX_READ_LENGTH)?;
            let items = contents(term).ok()?;
            let item = |at| read(model, element, &items.select(&Term::int(at)).ok()?);
            Value::Seq(Arc::new((0..length).map(item).collect::<Option<_>>()?))
        }
        Type::Map(key, value) => {
            let keys: Vec<_> = match model.eval(&extent(term).ok()?).ok()? {
                Smt::Array(keys) if keys.default().as_bool() == Some(false) => {
                    keys.entries().map(|(key, _)| Term::from_value(key)).collect::<Option<_>>()?
                }
                Smt::Array(_) if **key != Type::Bool => return None,
                _ => (0..ASKED_ELEMENTS)
                    .map(|at| slot(term, at, key.sort().ok()?).ok())
                    .collect::<Option<_>>()?,
            };
            let present = keys
                .iter()
                .filter(|key| has(term, key).is_ok_and(|has| model.eval(&has) == Ok(Smt::Bool(true))));
            let entry = |at: &Term| {
                Some((read(model, key, at)?, read(model, value, &contents(term).ok()?.select(at).ok()?)?))
            };
            Value::Map(Arc::new(present.map(entry).collect::<Option<_>>()?))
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
        _ => converted(ty, model.eval(term).ok()?)?,
    })
}

/// A value with no sequence or partial map in it.
fn converted(ty: &Type, value: Smt) -> Option<Value> {
    Some(match value {
        Smt::Array(array) if let Type::TotalMap(keys, values) = ty => {
            let entry = |(key, value): (&Smt, &Smt)| {
                Some((converted(keys, key.clone())?, converted(values, value.clone())?))
            };
            let entries: Vec<_> = array.entries().map(entry).collect::<Option<_>>()?;
            Value::total_map(converted(values, array.default().clone())?, entries)
        }
        Smt::Data(value) if let Type::Data(data) = ty => {
            let variant = value.constructor().index();
            let fields = data
                .field_types(variant)
                .into_iter()
                .zip(value.fields())
                .map(|(ty, field)| converted(&ty, field.clone()));
            Value::Data(
                data.variants()[variant].name.clone(),
                crate::deeper(|| fields.collect::<Option<_>>())?,
            )
        }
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
    })
}
