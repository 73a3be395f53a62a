use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::rational::Fraction;
use crate::transform::Note;
use crate::{BigInt, BigRational, Error, Function, Op, Quantifier, Type, Value, Var, deeper};

/// A typed expression. One of type [`Type::EUReal`], or of a type that fits it, is an expectation.
///
/// An ill-typed expression carries its error outwards, so building needs no `?`. Clones share their parts.
/// It displays in HeyVL's notation, cut short if it is very long.
///
/// ```
/// use certes_expectation::{Expr, Type, Var};
///
/// let x = Var::new("x", Type::UInt);
/// let bound = x.expr().gt(0).iverson() * (&x + Expr::ratio(1, 2));
/// assert_eq!(bound.to_string(), "[x > 0] * (x + 0.5)");
/// assert_eq!(bound.ty(), Ok(&Type::EUReal));
/// assert!((&x + true).ty().is_err());
/// ```
///
/// # Equality is identity
///
/// `==` and hashing tell whether one expression is a clone of another. They take constant time, where a shared
/// graph can be exponentially large as a tree. To state that two have the same value, use [`Expr::equals`]. To
/// see what one is, use [`Expr::as_literal`] or its text.
///
/// ```
/// use certes_expectation::Expr;
///
/// let (one, another) = (Expr::int(1), Expr::int(1));
/// assert_eq!(one, one.clone());
/// assert_ne!(one, another);
/// assert_eq!(one.as_literal(), another.as_literal());
/// ```
#[derive(Clone)]
#[must_use]
pub struct Expr(Arc<Node>);

struct Node {
    kind: Kind,
    operands: Vec<Expr>,
    ty: Type,
    /// In ascending order.
    free: Arc<[Var]>,
    /// The size as a tree, saturating.
    size: u32,
    has_quantifier: bool,
    stamp: Stamp,
}

/// The graph that made a simplified node, and when. Other nodes have the default.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stamp {
    pub(crate) graph: u64,
    pub(crate) rank: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Literal(Value),
    Var(Var),
    Apply(Op),
    Call(Function),
    /// The operands are the value and the body.
    Let(Var),
    /// The operands are the body, then the terms of all triggers.
    Bind(Arc<Binder>),
    /// A weight for each operand, then a constant. Only simplification makes these.
    Linear(Box<[Fraction]>),
    /// Has the value of its first operand. The others are carried along for a counterexample.
    Mark(Note),
    Invalid(Arc<str>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Binder {
    pub(crate) quantifier: Quantifier,
    pub(crate) vars: Vec<Var>,
    pub(crate) trigger_lengths: Vec<usize>,
}

impl Drop for Node {
    fn drop(&mut self) {
        if self.size > 16 {
            let operands = std::mem::take(&mut self.operands);
            deeper(move || drop(operands));
        }
    }
}

fn free_vars(kind: &Kind, operands: &[Expr]) -> Arc<[Var]> {
    let all = |operands: &[Expr]| Vec::from_iter(operands.iter().flat_map(Expr::free).cloned());
    let mut free = match kind {
        Kind::Var(var) => vec![var.clone()],
        Kind::Let(var) => {
            let inside = operands[1].free().iter().filter(|free| *free != var);
            inside.chain(operands[0].free()).cloned().collect()
        }
        Kind::Bind(binder) => all(operands).into_iter().filter(|var| !binder.vars.contains(var)).collect(),
        _ => {
            let Some(widest) = operands.iter().max_by_key(|operand| operand.free().len()) else {
                return Arc::default();
            };
            let is_covered = |operand: &Expr| {
                Arc::ptr_eq(&operand.0.free, &widest.0.free)
                    || operand.free().iter().all(|v| widest.mentions(v))
            };
            if operands.iter().all(is_covered) {
                return widest.0.free.clone();
            }
            all(operands)
        }
    };
    free.sort();
    free.dedup();
    free.into()
}

impl Expr {
    pub(crate) fn stamped(kind: Kind, operands: Vec<Expr>, ty: Type, stamp: Stamp) -> Self {
        let size = operands.iter().fold(1u32, |size, operand| size.saturating_add(operand.size()));
        let has_quantifier = matches!(kind, Kind::Bind(_)) || operands.iter().any(Expr::has_quantifier);
        let free = free_vars(&kind, &operands);
        Self(Arc::new(Node { kind, operands, ty, free, size, has_quantifier, stamp }))
    }

    /// A node whose type follows from those of its operands, unless one of them is ill-typed.
    pub(crate) fn typed(
        kind: Kind,
        operands: Vec<Expr>,
        rule: impl FnOnce(&[&Type]) -> Result<Type, String>,
    ) -> Self {
        if let Some(invalid) = operands.iter().find(|operand| matches!(operand.kind(), Kind::Invalid(_))) {
            return invalid.clone();
        }
        match rule(&Vec::from_iter(operands.iter().map(Expr::sort))) {
            Ok(ty) => Self::stamped(kind, operands, ty, Stamp::default()),
            Err(message) => Self::invalid(&message),
        }
    }

    pub(crate) fn invalid(message: &str) -> Self {
        Self::leaf(Kind::Invalid(message.into()), Type::Bool)
    }

    fn leaf(kind: Kind, ty: Type) -> Self {
        Self::stamped(kind, Vec::new(), ty, Stamp::default())
    }

    /// A `UInt`, or an `Int` if it is negative.
    pub fn int(value: impl Into<BigInt>) -> Self {
        let value = BigRational::from(value.into());
        let ty = Type::of_number(&value);
        Self::leaf(Kind::Literal(value.into()), ty)
    }

    /// A `UReal`, or a `Real` if it is negative.
    pub fn real(value: BigRational) -> Self {
        let ty = if Type::of_number(&value).is_unsigned() { Type::UReal } else { Type::Real };
        Self::leaf(Kind::Literal(value.into()), ty)
    }

    /// The fraction as by [`Expr::real`].
    pub fn ratio(numerator: i64, denominator: i64) -> Self {
        if denominator == 0 {
            return Self::invalid("the denominator of a fraction is zero");
        }
        Self::real(BigRational::new(numerator.into(), denominator.into()))
    }

    /// The greatest expectation.
    pub fn infinity() -> Self {
        Self::leaf(Kind::Literal(Value::Infinity), Type::EUReal)
    }

    /// Any operation on its operands. Rust's operators and the methods of this type are short for it.
    pub fn apply(op: Op, operands: impl IntoIterator<Item = Expr>) -> Self {
        Self::typed(Kind::Apply(op), operands.into_iter().collect(), |types| {
            op.result_type(types).ok_or_else(|| {
                let types = Vec::from_iter(types.iter().map(ToString::to_string)).join(" and ");
                let types = if types.is_empty() { "nothing" } else { &types };
                format!("`{}` cannot be applied to {types}", op.notation().0)
            })
        })
    }

    /// `body` with `var` standing for `value`.
    pub fn let_in(var: &Var, value: impl Into<Expr>, body: impl Into<Expr>) -> Self {
        Self::typed(Kind::Let(var.clone()), vec![value.into(), body.into()], |types| {
            expect(types[0], var.ty(), format_args!("the value of `{var}`")).map(|()| types[1].clone())
        })
    }

    /// `body` over all values of `vars`.
    pub fn bind<'a>(
        quantifier: Quantifier,
        vars: impl IntoIterator<Item = &'a Var>,
        body: impl Into<Expr>,
    ) -> Self {
        let mut vars = Vec::from_iter(vars.into_iter().cloned());
        vars.sort();
        vars.dedup();
        let binder = Binder { quantifier, vars, trigger_lengths: Vec::new() };
        Self::typed(Kind::Bind(binder.into()), vec![body.into()], |types| {
            let what = format_args!("the body of `{}`", quantifier.word());
            expect(types[0], &quantifier.ty(), what).map(|()| quantifier.ty())
        })
    }

    /// Adds to this quantifier a list of terms that tells the solver when to instantiate it.
    pub fn triggered_by(&self, terms: impl IntoIterator<Item = Expr>) -> Self {
        let binder = match self.kind() {
            Kind::Bind(binder) => binder,
            Kind::Invalid(_) => return self.clone(),
            _ => return Self::invalid("only a quantifier can have a trigger"),
        };
        let operands = Vec::from_iter(self.operands().iter().cloned().chain(terms));
        let mut binder = Binder::clone(binder);
        binder
            .trigger_lengths
            .extend(Some(operands.len() - self.operands().len()).filter(|&added| added > 0));
        Self::typed(Kind::Bind(binder.into()), operands, |_| Ok(self.sort().clone()))
    }

    /// The type, or the first type error inside.
    pub fn ty(&self) -> Result<&Type> {
        if let Kind::Invalid(message) = self.kind() {
            Err(Error::invalid(&**message))
        } else {
            Ok(self.sort())
        }
    }

    /// The value, if the expression is a literal.
    pub fn as_literal(&self) -> Option<&Value> {
        if let Kind::Literal(value) = self.kind() { Some(value) } else { None }
    }

    /// Fails unless the expression is well typed and may stand where `wanted` is wanted.
    pub(crate) fn expect(&self, wanted: &Type, what: impl std::fmt::Display) -> Result<()> {
        expect(self.ty()?, wanted, what).map_err(Error::invalid)
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub(crate) fn operands(&self) -> &[Expr] {
        &self.0.operands
    }

    /// The operands, if this is that operation.
    pub(crate) fn operands_of(&self, op: Op) -> Option<&[Expr]> {
        matches!(self.kind(), Kind::Apply(own) if *own == op).then(|| self.operands())
    }

    /// The type of an expression that is known to be well typed.
    pub(crate) fn sort(&self) -> &Type {
        &self.0.ty
    }

    pub(crate) fn as_real(&self) -> Option<&BigRational> {
        self.as_literal()?.as_real()
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        self.as_literal()?.as_bool()
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.as_literal().is_some_and(Value::is_bottom)
    }

    pub(crate) fn is_infinity(&self) -> bool {
        self.as_literal() == Some(&Value::Infinity)
    }

    pub(crate) fn free(&self) -> &[Var] {
        &self.0.free
    }

    pub(crate) fn mentions(&self, var: &Var) -> bool {
        self.free().binary_search(var).is_ok()
    }

    pub(crate) fn size(&self) -> u32 {
        self.0.size
    }

    pub(crate) fn has_quantifier(&self) -> bool {
        self.0.has_quantifier
    }

    pub(crate) fn stamp(&self) -> Stamp {
        self.0.stamp
    }

    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

fn expect(found: &Type, wanted: &Type, what: impl std::fmt::Display) -> Result<(), String> {
    let hint =
        if (found, wanted) == (&Type::Bool, &Type::EUReal) { ": write `?(…)` or `[…]`" } else { "" };
    if found.fits(wanted) { Ok(()) } else { Err(format!("{what} must be {wanted}, but is {found}{hint}")) }
}

/// Each distinct part once, parents first.
pub(crate) fn parts<'a>(roots: impl IntoIterator<Item = &'a Expr>) -> Vec<&'a Expr> {
    let mut found = Vec::from_iter(roots);
    let mut seen = FxHashSet::default();
    found.retain(|root| seen.insert(*root));
    let mut next = 0;
    while let Some(&part) = found.get(next) {
        found.extend(part.operands().iter().filter(|operand| seen.insert(*operand)));
        next += 1;
    }
    found
}

/// An expression equals its clones alone, so two that were built alike are not equal.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl From<&Var> for Expr {
    fn from(var: &Var) -> Self {
        Self::leaf(Kind::Var(var.clone()), var.ty().clone())
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

impl From<bool> for Expr {
    fn from(value: bool) -> Self {
        Self::leaf(Kind::Literal(value.into()), Type::Bool)
    }
}

impl From<i32> for Expr {
    fn from(value: i32) -> Self {
        Self::int(value)
    }
}
