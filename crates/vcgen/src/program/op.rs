use crate::Type;

/// An operation on values. Operands are evaluated from left to right, and numbers never mix implicitly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// Negation, or the complement of a machine integer.
    Not,
    /// Conjunction that evaluates its right operand only if the left is true.
    And,
    /// Disjunction that evaluates its right operand only if the left is false.
    Or,
    /// Implication that evaluates its right operand only if the left is true.
    Implies,
    /// Conjunction that evaluates both operands; bitwise on machine integers.
    StrictAnd,
    /// Disjunction that evaluates both operands; bitwise on machine integers.
    StrictOr,
    /// Implication that evaluates both operands.
    StrictImplies,
    /// Exclusive or; bitwise on machine integers.
    Xor,
    /// If, then, else. Only the chosen operand is evaluated.
    Ite,
    /// Equality of contents.
    Eq,
    /// Inequality of contents.
    Ne,
    /// Less than.
    Lt,
    /// At most.
    Le,
    /// Greater than.
    Gt,
    /// At least.
    Ge,
    /// The opposite.
    Neg,
    /// The sum.
    Add,
    /// The difference.
    Sub,
    /// The product.
    Mul,
    /// The quotient, towards zero for integers. The divisor must not be zero.
    Div,
    /// The remainder of [`Op::Div`], with the sign of the dividend.
    Rem,
    /// Euclidean division of unbounded or ranged integers.
    EuclidDiv,
    /// The remainder of [`Op::EuclidDiv`], never negative.
    EuclidRem,
    /// A machine integer shifted left by another, read as unsigned. Bits shifted out are lost.
    Shl,
    /// A machine integer shifted right, keeping the sign if it has one.
    Shr,
    /// A number as another type. A real is floored; a machine type wraps; a range must be shown to fit.
    Cast(Type),
    /// The sequence of the operands, which have this type.
    Seq(Type),
    /// The sequence of a length, which must not be negative, and one element throughout.
    Repeat,
    /// The length of a sequence.
    Len,
    /// Two sequences joined.
    Concat,
    /// The element of a sequence or map at an index or key, which must be present unless the map is total.
    Index,
    /// A copy of a sequence with an existing element replaced, or of a map with a key set.
    Update,
    /// The empty map with these types of key and value.
    EmptyMap(Type, Type),
    /// The total map with this type of key and one value everywhere.
    ConstMap(Type),
    /// Whether a map has a key.
    Contains,
    /// A copy of a map without a key.
    Remove,
    /// A value of this type's variant with this name, from its fields.
    Construct(Type, String),
    /// Whether a value is of the variant with this name.
    Is(String),
    /// The field with this name. The value must be of the variant that has it.
    Field(String),
    /// A copy of a value with the named field replaced.
    WithField(String),
    /// The test of the last case of a match, which must be true since no case is left.
    Exhaustive,
}

impl Op {
    /// The type that the operand at a position must have, where earlier operands or the operation fix it.
    pub(super) fn expected(&self, position: usize, first: Option<&Type>) -> Option<Type> {
        match (self, position, first) {
            (Self::Seq(element), ..) => Some(element.clone()),
            (Self::Construct(Type::Data(data), name), ..) => {
                data.field_types(data.variant(name)?).get(position).cloned()
            }
            (
                Self::Index | Self::Update | Self::Contains | Self::Remove,
                1,
                Some(Type::Map(key, _) | Type::TotalMap(key, _)),
            ) => Some((**key).clone()),
            (
                Self::Update,
                2,
                Some(Type::Seq(element) | Type::Map(_, element) | Type::TotalMap(_, element)),
            ) => Some((**element).clone()),
            (Self::WithField(name), 1, Some(ty)) => field_type(ty, name),
            _ => None,
        }
    }

    /// Whether its last two operands have one type.
    pub(super) fn is_symmetric(&self) -> bool {
        use Op::*;
        matches!(
            self,
            StrictAnd | StrictOr | Xor | Ite | Eq | Ne | Lt | Le | Gt | Ge | Add | Sub | Mul | Shl | Shr
        ) || self.divides()
    }

    pub(crate) fn divides(&self) -> bool {
        matches!(self, Self::Div | Self::Rem | Self::EuclidDiv | Self::EuclidRem)
    }

    /// Whether it yields a number that a ranged type might not have.
    pub(crate) fn may_leave_range(&self) -> bool {
        matches!(self, Self::Neg | Self::Add | Self::Sub | Self::Mul | Self::Cast(_)) || self.divides()
    }

    pub(super) fn result_type(&self, types: &[&Type]) -> Option<Type> {
        use Type::{Bool, Data, Int, Machine, Map, Range, Seq, TotalMap};
        if self.is_symmetric() && !matches!(types, [.., a, b] if a == b) {
            return None;
        }
        for (position, ty) in types.iter().enumerate() {
            if self.expected(position, types.first().copied()).is_some_and(|expected| expected != **ty) {
                return None;
            }
        }
        let ty: &Type = match (self, types) {
            (Self::Not, [ty @ (Bool | Machine { .. })])
            | (Self::StrictAnd | Self::StrictOr | Self::Xor, [ty @ (Bool | Machine { .. }), _])
            | (Self::Shl | Self::Shr, [ty @ Machine { .. }, _])
            | (Self::EuclidDiv | Self::EuclidRem, [ty @ (Int | Range(..)), _])
            | (Self::Ite, [Bool, ty, _])
            | (Self::Update, [ty @ Seq(_), Int, _] | [ty @ (Map(..) | TotalMap(..)), _, _])
            | (Self::Remove, [ty @ Map(..), _]) => ty,
            (Self::And | Self::Or | Self::Implies | Self::StrictImplies, [Bool, Bool])
            | (Self::Exhaustive, [Bool])
            | (Self::Eq | Self::Ne, [_, _])
            | (Self::Contains, [Map(..), _]) => &Bool,
            (Self::Lt | Self::Le | Self::Gt | Self::Ge, [ty, _]) if ty.is_number() => &Bool,
            (Self::Neg, [ty]) | (Self::Add | Self::Sub | Self::Mul | Self::Div, [ty, _])
                if ty.is_number() =>
            {
                ty
            }
            (Self::Rem, [ty, _]) if ty.is_integer() => ty,
            (Self::Cast(to), [from]) if from.is_number() && to.is_number() => to,
            (Self::Seq(element), _) => return Some(Type::seq(element.clone())),
            (Self::Repeat, [Int, element]) => return Some(Type::seq((*element).clone())),
            (Self::Len, [Seq(_)]) => &Int,
            (Self::Concat, [left @ Seq(_), right]) if left == right => left,
            (Self::Index, [Seq(element), Int] | [Map(_, element) | TotalMap(_, element), _]) => element,
            (Self::ConstMap(key), [value]) => return Some(Type::total_map(key.clone(), (*value).clone())),
            (Self::EmptyMap(key, value), []) => return Some(Type::map(key.clone(), value.clone())),
            (Self::Construct(ty @ Data(data), name), _)
                if data.field_types(data.variant(name)?).len() == types.len() =>
            {
                ty
            }
            (Self::Is(name), [Data(data)]) if data.variant(name).is_some() => &Bool,
            (Self::Field(name), [ty]) => return field_type(ty, name),
            (Self::WithField(name), [ty, _]) if field_type(ty, name).is_some() => ty,
            _ => return None,
        };
        Some(ty.clone())
    }

    /// The infix symbol and how tightly it binds.
    pub(super) fn infix(&self) -> Option<(&'static str, u8)> {
        Some(match self {
            Self::Implies => ("==>", 1),
            Self::StrictImplies => ("=>", 1),
            Self::And => ("&&", 2),
            Self::Or => ("||", 2),
            Self::StrictAnd => ("&", 2),
            Self::StrictOr => ("|", 2),
            Self::Xor => ("^", 2),
            Self::Eq => ("==", 3),
            Self::Ne => ("!=", 3),
            Self::Lt => ("<", 3),
            Self::Le => ("<=", 3),
            Self::Gt => (">", 3),
            Self::Ge => (">=", 3),
            Self::Shl => ("<<", 4),
            Self::Shr => (">>", 4),
            Self::Concat => ("++", 5),
            Self::Add => ("+", 5),
            Self::Sub => ("-", 5),
            Self::Mul => ("*", 6),
            Self::Div => ("/", 6),
            Self::Rem => ("%", 6),
            Self::EuclidDiv => ("div", 6),
            Self::EuclidRem => ("mod", 6),
            _ => return None,
        })
    }
}

fn field_type(ty: &Type, name: &str) -> Option<Type> {
    let Type::Data(data) = ty else { return None };
    data.field(name).map(|(variant, position)| data.field_types(variant).swap_remove(position))
}
