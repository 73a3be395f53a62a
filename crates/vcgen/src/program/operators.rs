//! Rust's operators and short methods for building expressions, from variables too.

use std::ops;

use crate::{Expr, Op, Type, Var};

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),*) => $op:ident;)*) => {
        methods!(@for Expr: $($(#[$doc])* $name($($operand),*) => $op;)*);
        methods!(@for Var: $($(#[$doc])* $name($($operand),*) => $op;)*);
    };
    (@for $receiver:ty: $($(#[$doc:meta])* $name:ident($($operand:ident),*) => $op:ident;)*) => {
        impl $receiver {
            $(
                $(#[$doc])*
                #[must_use]
                pub fn $name(&self, $($operand: impl Into<Expr>),*) -> Expr {
                    Expr::apply(Op::$op, [self.into(), $($operand.into()),*])
                }
            )*

            /// This number as another type. See [`Op::Cast`].
            #[must_use]
            pub fn cast(&self, ty: Type) -> Expr {
                Expr::apply(Op::Cast(ty), [self.into()])
            }

            /// A field of this struct or enum.
            #[must_use]
            pub fn field(&self, name: &str) -> Expr {
                Expr::apply(Op::Field(name.to_owned()), [self.into()])
            }

            /// Whether this enum's value is of a variant.
            #[must_use]
            pub fn is(&self, variant: &str) -> Expr {
                Expr::apply(Op::Is(variant.to_owned()), [self.into()])
            }
        }
    };
}

methods! {
    /// `self && other`, with a short circuit.
    and(other) => And;
    /// `self || other`, with a short circuit.
    or(other) => Or;
    /// `other` holds if `self` does, with a short circuit.
    implies(other) => Implies;
    /// `then` if `self` holds, else `otherwise`.
    ite(then, otherwise) => Ite;
    /// `self == other`.
    equals(other) => Eq;
    /// `self != other`.
    differs(other) => Ne;
    /// `self < other`.
    lt(other) => Lt;
    /// `self <= other`.
    le(other) => Le;
    /// `self > other`.
    gt(other) => Gt;
    /// `self >= other`.
    ge(other) => Ge;
    /// The length of this sequence.
    length() => Len;
    /// This sequence followed by another.
    concat(other) => Concat;
    /// The element of this sequence or map at an index or key.
    get(index) => Index;
    /// A copy of this sequence or map with one element set.
    updated(index, element) => Update;
    /// Whether this map has a key.
    contains(key) => Contains;
    /// A copy of this map without a key.
    without(key) => Remove;
}

macro_rules! operators {
    ($($receiver:ty),*) => {$(
        operators!(@binary $receiver: Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
            BitAnd bitand StrictAnd, BitOr bitor StrictOr, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr);

        impl ops::Not for $receiver {
            type Output = Expr;
            fn not(self) -> Expr {
                Expr::apply(Op::Not, [self.into()])
            }
        }

        impl ops::Neg for $receiver {
            type Output = Expr;
            fn neg(self) -> Expr {
                Expr::apply(Op::Neg, [self.into()])
            }
        }
    )*};
    (@binary $receiver:ty: $($trait:ident $method:ident $op:ident),*) => {$(
        impl<Right: Into<Expr>> ops::$trait<Right> for $receiver {
            type Output = Expr;
            fn $method(self, right: Right) -> Expr {
                Expr::apply(Op::$op, [self.into(), right.into()])
            }
        }
    )*};
}

operators!(Expr, &Expr, &Var);

impl Var {
    /// Its value when the procedure was entered.
    pub fn old(&self) -> Expr {
        self.expr().old()
    }
}

impl Expr {
    /// The sequence of these elements.
    pub fn seq(element: Type, elements: impl IntoIterator<Item = impl Into<Expr>>) -> Expr {
        Expr::apply(Op::Seq(element), elements.into_iter().map(Into::into))
    }
}
