//! Operations as terms. Every term is total: where the operation would fail, its value is of no account.

use certes_smt_bridge::{BitOp, Op as Smt, Sort, Term};

use super::Encoder;
use super::types::{
    alike, constructor, container, contents, extent, field, filler, has, is_variant, uninterpreted, within,
};
use crate::error::Result;
use crate::{Error, Op, Type};

/// A sequence of a literal length up to this is written out element by element.
const MAX_WRITTEN_OUT_LENGTH: usize = 32;

fn bits(op: BitOp, operands: &[Term]) -> Result<Term> {
    Ok(Term::apply(Smt::Bits(op), operands.iter().cloned())?)
}

impl Encoder<'_> {
    /// `types` are those of the operands, and `result` is the operation's.
    pub(super) fn operation(
        &mut self,
        op: &Op,
        types: &[&Type],
        result: &Type,
        terms: &[Term],
    ) -> Result<Term> {
        let plain = |op| Term::apply(op, terms.iter().cloned());
        Ok(match (op, types, terms) {
            (Op::Ite, ..) => plain(Smt::Ite)?,
            (Op::Eq, [ty, _], [left, right]) => self.equal(ty, left, right)?,
            (Op::Ne, [ty, _], [left, right]) => self.equal(ty, left, right)?.not()?,
            (Op::Gt, _, [left, right]) => {
                self.operation(&Op::Lt, types, result, &[right.clone(), left.clone()])?
            }
            (Op::Ge, _, [left, right]) => {
                self.operation(&Op::Le, types, result, &[right.clone(), left.clone()])?
            }
            (Op::Exhaustive, _, [test]) => test.clone(),
            (Op::Cast(to), [from], [value]) => cast(from, to, value)?,
            (Op::Seq(_), ..) => {
                append(&container(&result.sort()?, Term::int(0), filler(&result.sort()?)?)?, terms)?
            }
            (Op::Construct(Type::Data(data), name), ..) => {
                plain(Smt::Construct(constructor(&result.sort()?, data.variant(name).unwrap_or_default())?))?
            }
            (Op::ConstMap(key), _, [value]) => self.constant_map(key, result, value)?,
            (Op::Index, [Type::TotalMap(..), _], _) => plain(Smt::Select)?,
            (Op::Update, [Type::TotalMap(..), ..], _) => plain(Smt::Store)?,
            (_, [Type::Machine { signed, .. }, ..], _) => bits(machine_op(op, *signed)?, terms)?,
            (Op::Not, ..) => plain(Smt::Not)?,
            (Op::And | Op::StrictAnd, ..) => plain(Smt::And)?,
            (Op::Or | Op::StrictOr, ..) => plain(Smt::Or)?,
            (Op::Implies | Op::StrictImplies, ..) => plain(Smt::Implies)?,
            (Op::Xor, ..) => plain(Smt::Xor)?,
            (Op::Lt, ..) => plain(Smt::Lt)?,
            (Op::Le, ..) => plain(Smt::Le)?,
            (Op::Neg, ..) => plain(Smt::Neg)?,
            (Op::Add, ..) => plain(Smt::Add)?,
            (Op::Sub, ..) => plain(Smt::Sub)?,
            (Op::Mul, ..) => plain(Smt::Mul)?,
            (Op::Div, [Type::Real, _], _) => plain(Smt::Div)?,
            (Op::EuclidDiv, ..) => plain(Smt::IntDiv)?,
            (Op::EuclidRem, ..) => plain(Smt::Mod)?,
            (Op::Div | Op::Rem, _, [dividend, divisor]) => {
                let euclidean = if *op == Op::Div { Smt::IntDiv } else { Smt::Mod };
                let negate = |term: &Term| Term::apply(Smt::Neg, [term.clone()]);
                let mirrored = Term::apply(euclidean.clone(), [negate(dividend)?, divisor.clone()])?;
                dividend.ge(&Term::int(0))?.ite(&plain(euclidean)?, &negate(&mirrored)?)?
            }
            (Op::Is(name), [Type::Data(data)], [value]) => {
                is_variant(value, data.variant(name).unwrap_or_default())?
            }
            (Op::Field(name) | Op::WithField(name), [Type::Data(data), ..], [value, new @ ..]) => {
                let (variant, position) = data.field(name).unwrap_or_default();
                let Some(new) = new.first() else { return field(value, variant, position) };
                let fields = (0..data.variants()[variant].fields.len())
                    .map(|at| if at == position { Ok(new.clone()) } else { field(value, variant, at) });
                Term::apply(
                    Smt::Construct(constructor(value.sort(), variant)?),
                    fields.collect::<Result<Vec<_>>>()?,
                )?
            }
            _ => self.on_container(op, result, terms)?,
        })
    }

    /// cvc5 has constant arrays only of literals, so any other is an array that a quantifier describes.
    fn constant_map(&mut self, key: &Type, result: &Type, value: &Term) -> Result<Term> {
        if value.as_literal().is_some() {
            return Ok(Term::apply(Smt::ConstArray(key.sort()?), [value.clone()])?);
        }
        let map = uninterpreted("constant", std::slice::from_ref(value), result.sort()?)?;
        let at = [Term::var("position", key.sort()?)];
        let element = map.select(&at[0])?;
        self.define_for(&map, Term::forall(&at, &element.equals(value)?, &[vec![element]])?, None)?;
        Ok(map)
    }

    fn equal(&mut self, ty: &Type, left: &Term, right: &Term) -> Result<Term> {
        let same = left.equals(right)?;
        if ty.has_container() && same.as_bool().is_none() {
            if self.is_open(&same) {
                return alike(ty, left, right, false);
            }
            self.define(alike(ty, left, right, true)?.implies(&same)?, None)?;
        }
        Ok(same)
    }

    fn on_container(&mut self, op: &Op, result: &Type, terms: &[Term]) -> Result<Term> {
        Ok(match (op, terms) {
            (Op::Len, [sequence]) => extent(sequence)?,
            (Op::Contains, [map, key]) => has(map, key)?,
            (Op::Index, [base, index]) => contents(base)?.select(index)?,
            (Op::Update, [base, index, element]) => {
                let (before, after) = (contents(base)?, contents(base)?.store(index, element)?);
                match result {
                    Type::Map(..) => {
                        container(base.sort(), extent(base)?.store(index, &Term::bool(true))?, after)?
                    }
                    _ => container(base.sort(), extent(base)?, has(base, index)?.ite(&after, &before)?)?,
                }
            }
            (Op::Remove, [map, key]) => {
                let values = contents(map)?.store(key, &filler(map.sort())?.select(key)?)?;
                container(map.sort(), extent(map)?.store(key, &Term::bool(false))?, values)?
            }
            (Op::EmptyMap(key, _), []) => {
                let sort = result.sort()?;
                container(
                    &sort,
                    Term::apply(Smt::ConstArray(key.sort()?), [Term::bool(false)])?,
                    filler(&sort)?,
                )?
            }
            (Op::Repeat, [length, element]) => {
                let length = length.ge(&Term::int(0))?.ite(length, &Term::int(0))?;
                self.tabulate("repeat", terms, &result.sort()?, length, |_| Ok(element.clone()))?
            }
            (Op::Concat, [left, right]) => match short(&extent(right)?) {
                Some(length) => {
                    let items = (0..length).map(|at| Ok(contents(right)?.select(&Term::int(at))?));
                    append(left, &items.collect::<Result<Vec<_>>>()?)?
                }
                None => {
                    let split = extent(left)?;
                    self.tabulate("concat", terms, left.sort(), split.plus(&extent(right)?)?, |at| {
                        Ok(at.lt(&split)?.ite(
                            &contents(left)?.select(at)?,
                            &contents(right)?.select(&at.minus(&split)?)?,
                        )?)
                    })?
                }
            },
            _ => return Err(Error::new(format!("{op:?} has no encoding on these operands"))),
        })
    }

    /// The sequence of a length whose elements are given by their index, as a function of `arguments`.
    fn tabulate(
        &mut self,
        name: &str,
        arguments: &[Term],
        sort: &Sort,
        length: Term,
        element: impl Fn(&Term) -> Result<Term>,
    ) -> Result<Term> {
        if let Some(length) = short(&length) {
            let items = (0..length).map(|at| element(&Term::int(at))).collect::<Result<Vec<_>>>()?;
            return append(&container(sort, Term::int(0), filler(sort)?)?, &items);
        }
        let items = uninterpreted(name, arguments, filler(sort)?.sort().clone())?;
        let zero = Term::int(0);
        let holds_at = |at: &Term| {
            Ok::<_, Error>(within(at, &zero, &length)?.implies(&items.select(at)?.equals(&element(at)?)?)?)
        };
        let definition = match self.size_bound.filter(|_| !self.is_open(&items)) {
            // Twice the bound, since two bounded sequences may be joined.
            Some(bound) => {
                let each = (0..2 * bound).map(|at| holds_at(&Term::int(at))).collect::<Result<Vec<_>>>()?;
                Term::all(each)?.and(&length.le(&Term::int(2 * bound))?)?
            }
            None => {
                let at = [Term::var("position", Sort::Int)];
                Term::forall(&at, &holds_at(&at[0])?, &[vec![items.select(&at[0])?]])?
            }
        };
        self.define_for(&items, definition, None)?;
        container(sort, length, items)
    }
}

fn short(length: &Term) -> Option<usize> {
    usize::try_from(length.as_literal()?.as_int()?).ok().filter(|&length| length <= MAX_WRITTEN_OUT_LENGTH)
}

fn append(sequence: &Term, elements: &[Term]) -> Result<Term> {
    let (mut length, mut items) = (extent(sequence)?, contents(sequence)?);
    for element in elements {
        items = items.store(&length, element)?;
        length = length.plus(&Term::int(1))?;
    }
    container(sequence.sort(), length, items)
}

fn machine_op(op: &Op, signed: bool) -> Result<BitOp> {
    let either = |when_signed, otherwise| if signed { when_signed } else { otherwise };
    Ok(match op {
        Op::Not => BitOp::Not,
        Op::Neg => BitOp::Neg,
        Op::StrictAnd => BitOp::And,
        Op::StrictOr => BitOp::Or,
        Op::Xor => BitOp::Xor,
        Op::Add => BitOp::Add,
        Op::Sub => BitOp::Sub,
        Op::Mul => BitOp::Mul,
        Op::Shl => BitOp::Shl,
        Op::Shr => either(BitOp::AShr, BitOp::LShr),
        Op::Div => either(BitOp::SDiv, BitOp::UDiv),
        Op::Rem => either(BitOp::SRem, BitOp::URem),
        Op::Lt => either(BitOp::SLt, BitOp::ULt),
        Op::Le => either(BitOp::SLe, BitOp::ULe),
        _ => return Err(Error::new(format!("{op:?} has no encoding on machine integers"))),
    })
}

fn cast(from: &Type, to: &Type, value: &Term) -> Result<Term> {
    let operand = std::slice::from_ref(value);
    let whole = match (from, to) {
        _ if from == to => return Ok(value.clone()),
        (&Type::Machine { bits: narrow, signed }, &Type::Machine { bits: wide, .. }) => {
            return match wide.checked_sub(narrow) {
                Some(0) => Ok(value.clone()),
                Some(more) => {
                    bits(if signed { BitOp::SignExtend(more) } else { BitOp::ZeroExtend(more) }, operand)
                }
                None => bits(BitOp::Extract(wide - 1, 0), operand),
            };
        }
        (&Type::Machine { bits: width, signed: true }, _) => {
            let (natural, negative) =
                (bits(BitOp::ToNat, operand)?, bits(BitOp::SLt, &[value.clone(), Term::bits(width, 0)?])?);
            negative.ite(&natural.minus(&Term::int(crate::BigInt::from(1) << width))?, &natural)?
        }
        (Type::Machine { .. }, _) => bits(BitOp::ToNat, operand)?,
        (Type::Real, _) => Term::apply(Smt::ToInt, [value.clone()])?,
        _ => value.clone(),
    };
    match to {
        Type::Machine { bits: width, .. } => bits(BitOp::FromInt(*width), &[whole]),
        Type::Real => Ok(Term::apply(Smt::ToReal, [whole])?),
        _ => Ok(whole),
    }
}
