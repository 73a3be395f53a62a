//! Short ways to write [`Expr::apply`].

use crate::{Expr, Op, Var};

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),*) => $op:ident;)*) => {
        impl Expr {$(
            $(#[$doc])*
            pub fn $name(&self $(, $operand: impl Into<Expr>)*) -> Expr {
                Expr::apply(Op::$op, [self.clone() $(, $operand.into())*])
            }
        )*}
    };
}

methods! {
    /// The expectation 1 where this holds, and 0 elsewhere.
    iverson() => Iverson;
    /// The expectation ∞ where this holds, and 0 elsewhere.
    embed() => Embed;
    /// Both hold.
    and(other) => And;
    /// At least one holds.
    or(other) => Or;
    /// See [`Op::Implies`].
    implies(other) => Implies;
    /// The lesser of the two.
    min(other) => Min;
    /// The greater of the two.
    max(other) => Max;
    /// The two have the same value.
    equals(other) => Eq;
    /// `self < other`.
    lt(other) => Lt;
    /// `self <= other`.
    le(other) => Le;
    /// `self > other`.
    gt(other) => Gt;
    /// `self >= other`.
    ge(other) => Ge;
    /// `then` if this holds, else `otherwise`.
    ite(then, otherwise) => Ite;
}

macro_rules! operators {
    ($($left:ty),*) => {$(
        operators!(@binary $left: Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Mod);

        impl std::ops::Not for $left {
            type Output = Expr;

            fn not(self) -> Expr {
                Expr::apply(Op::Not, [self.into()])
            }
        }
    )*};
    (@binary $left:ty: $($operator:ident $method:ident $op:ident),*) => {$(
        impl<Right: Into<Expr>> std::ops::$operator<Right> for $left {
            type Output = Expr;

            fn $method(self, right: Right) -> Expr {
                Expr::apply(Op::$op, [self.into(), right.into()])
            }
        }
    )*};
}

operators!(Expr, &Expr, &Var);
