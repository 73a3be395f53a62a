//! Sets of values that an assignment chooses from.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::bounds::Bounds;
use super::terms::{FALSE, Id, Primitive, TRUE};
use super::{Expr, SystemError, Terms, Type};

/// A set of values, which may depend on the state. An [`Expr`] converts into the set of its one value.
#[derive(Clone, Debug)]
pub struct Choice {
    /// A condition, and the first and last value that it admits. They differ only for constant ranges.
    pub(super) alternatives: Vec<(Option<Expr>, Expr, Expr)>,
}

/// The values from `first` to `last` are in the set if `condition` holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alternative {
    pub(crate) condition: Id,
    pub(crate) first: Id,
    pub(crate) last: Id,
}

impl From<Expr> for Choice {
    fn from(value: Expr) -> Self {
        Self { alternatives: vec![(None, value, value)] }
    }
}

impl Terms {
    /// The integers from `first` to `last`, both included.
    pub fn range(&mut self, first: i64, last: i64) -> Result<Choice, SystemError> {
        if first > last {
            return Err(SystemError::Empty);
        }
        Ok(Choice { alternatives: vec![(None, self.integer(first), self.integer(last))] })
    }

    /// The values of all these sets.
    pub fn union(
        &mut self,
        sets: impl IntoIterator<Item = impl Into<Choice>>,
    ) -> Result<Choice, SystemError> {
        self.joined(sets.into_iter().map(|set| (TRUE, set.into())).collect())
    }

    /// The set of the first case whose condition holds, and else `otherwise`.
    pub fn cases(
        &mut self,
        cases: impl IntoIterator<Item = (Expr, Choice)>,
        otherwise: Choice,
    ) -> Result<Choice, SystemError> {
        let (mut none_before, mut parts) = (TRUE, Vec::new());
        for (condition, set) in cases {
            let condition = self.condition(condition)?;
            parts.push((self.both(none_before, condition), set));
            let not_this = self.negated(condition);
            none_before = self.both(none_before, not_this);
        }
        parts.push((none_before, otherwise));
        self.joined(parts)
    }

    /// The same set in the next state.
    pub fn next_set(&mut self, set: &Choice) -> Result<Choice, SystemError> {
        let shifted = set.alternatives.iter().map(|&(condition, first, last)| {
            Ok((
                condition.map(|condition| self.next(condition)).transpose()?,
                self.next(first)?,
                self.next(last)?,
            ))
        });
        Ok(Choice { alternatives: shifted.collect::<Result<_, _>>()? })
    }

    /// Whether every value of `part` is in `whole`.
    pub fn is_subset(&mut self, part: &Choice, whole: &Choice) -> Result<Expr, SystemError> {
        let (mut part, mut whole) = (self.alternatives(part)?, self.alternatives(whole)?);
        let (a, b) = (self.ty(part[0].first), self.ty(whole[0].first));
        let ty = a.join(b).ok_or(SystemError::Mismatch(a, b))?;
        self.widen_all(&mut part, ty).and(self.widen_all(&mut whole, ty))?;
        let mut any_outside = FALSE;
        for each in part {
            // The least value of a range that is left out is its first, or follows a member of `whole`.
            let mut suspects = vec![each.first];
            for member in whole.iter().filter(|_| each.first != each.last) {
                let one = self.small(1, ty);
                suspects.push(self.operation(Primitive::Add, member.last, one));
            }
            for suspect in suspects {
                let inside = self.is_among(suspect, &whole);
                let (outside, asked) = (self.negated(inside), self.is_among(suspect, &[each]));
                let missing = self.both(asked, outside);
                any_outside = self.either(any_outside, missing);
            }
        }
        let holds = self.negated(any_outside);
        Ok(self.expr(holds))
    }

    /// The type of a set's members.
    pub fn type_of_members(&self, set: &Choice) -> Result<Type, SystemError> {
        self.type_of(set.alternatives[0].1)
    }

    /// Each member as a truth value, if the members are integers that can only be 0 or 1.
    pub fn as_truths(&mut self, set: &Choice) -> Result<Option<Choice>, SystemError> {
        let mut parts = Vec::new();
        for each in self.alternatives(set)? {
            let range = self.range_of(&each);
            if self.ty(each.first) != Type::Int || range.low < 0 || range.high > 1 {
                return Ok(None);
            }
            for end in [each.first, each.last] {
                let one = self.small(1, Type::Int);
                let truth = self.operation(Primitive::Eq, end, one);
                parts.push((each.condition, self.expr(truth).into()));
            }
        }
        self.joined(parts).map(Some)
    }

    /// Each member of a set of truth values as 0 or 1.
    pub fn as_integers(&mut self, set: &Choice) -> Result<Choice, SystemError> {
        let alternatives = set.alternatives.iter().map(|&(condition, first, last)| {
            Ok((condition, self.cast(first, Type::Int)?, self.cast(last, Type::Int)?))
        });
        Ok(Choice { alternatives: alternatives.collect::<Result<_, _>>()? })
    }

    pub(super) fn is_among(&mut self, value: Id, alternatives: &[Alternative]) -> Id {
        alternatives.iter().fold(FALSE, |any, each| {
            let matches = match each.first == each.last {
                true => self.operation(Primitive::Eq, value, each.first),
                false if self.ty(value) == Type::Real => FALSE,
                false => self.lies_within(value, self.range_of(each)),
            };
            let admitted = self.both(each.condition, matches);
            self.either(any, admitted)
        })
    }

    pub(crate) fn range_of(&self, alternative: &Alternative) -> Bounds {
        self.bounds(alternative.first).hull(self.bounds(alternative.last))
    }

    /// They are never empty, and all have one type.
    pub(super) fn alternatives(&self, set: &Choice) -> Result<Vec<Alternative>, SystemError> {
        let alternatives = set.alternatives.iter().map(|&(condition, first, last)| {
            let condition = condition.map_or(Ok(TRUE), |condition| self.id(condition))?;
            Ok(Alternative { condition, first: self.id(first)?, last: self.id(last)? })
        });
        alternatives.collect()
    }

    pub(super) fn widen_all(
        &mut self,
        alternatives: &mut [Alternative],
        ty: Type,
    ) -> Result<(), SystemError> {
        for each in alternatives {
            if ty == Type::Real && each.first != each.last {
                return Err(SystemError::Expected { expected: "an integer, to go with a range", found: ty });
            }
            (each.first, each.last) = (self.widened(each.first, ty)?, self.widened(each.last, ty)?);
        }
        Ok(())
    }

    fn joined(&mut self, parts: Vec<(Id, Choice)>) -> Result<Choice, SystemError> {
        let (mut all, mut joined) = (Vec::new(), None::<Type>);
        for (condition, set) in parts {
            for each in self.alternatives(&set)? {
                let (before, own) = (joined.unwrap_or(self.ty(each.first)), self.ty(each.first));
                joined = Some(before.join(own).ok_or(SystemError::Mismatch(before, own))?);
                all.push(Alternative { condition: self.both(condition, each.condition), ..each });
            }
        }
        self.widen_all(&mut all, joined.ok_or(SystemError::Empty)?)?;
        // Merging equal values keeps nested cases from multiplying them.
        let mut merged = IndexMap::<_, _, FxBuildHasher>::default();
        for each in all.iter().filter(|each| each.condition != FALSE).chain(all.first()) {
            let condition = merged.entry((each.first, each.last)).or_insert(FALSE);
            *condition = self.either(*condition, each.condition);
        }
        let public =
            |((first, last), condition)| (Some(self.expr(condition)), self.expr(first), self.expr(last));
        Ok(Choice { alternatives: merged.into_iter().map(public).collect() })
    }
}
