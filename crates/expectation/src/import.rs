//! The types and expressions that mean the same in `certes-vcgen`.

use certes_vcgen as vcgen;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::{Error, Expr, Op, Type, Var, deeper};

fn differs(what: impl std::fmt::Display) -> Error {
    Error::limitation(format!("`{what}` has no counterpart among expectations"))
}

impl TryFrom<&vcgen::Type> for Type {
    type Error = Error;

    fn try_from(ty: &vcgen::Type) -> Result<Self> {
        Ok(match ty {
            vcgen::Type::Bool => Self::Bool,
            vcgen::Type::Int => Self::Int,
            vcgen::Type::Real => Self::Real,
            vcgen::Type::Seq(element) => Self::list(deeper(|| Self::try_from(&**element))?),
            vcgen::Type::Abstract(name) => Self::Domain(name.clone()),
            _ if *ty == vcgen::Type::natural() => Self::UInt,
            _ => return Err(differs(ty)),
        })
    }
}

/// Carries variables and expressions of `certes-vcgen` over, so that one front end can feed both engines.
///
/// It covers literals, variables, the connectives, comparisons, arithmetic other than integer division, and
/// lengths. Where `certes-vcgen` has an obligation that an operation is defined, the result agrees if it is.
///
/// ```
/// use certes_expectation::{Import, Type};
///
/// let n = certes_vcgen::Var::new("n", certes_vcgen::Type::Int);
/// let mut import = Import::new();
/// assert_eq!(import.expr(&(&n - 1).lt(5))?.iverson().to_string(), "[n - 1 < 5]");
/// assert_eq!(import.var(&n)?.ty(), &Type::Int);
/// assert!(import.expr(&(&n / 2)).is_err());
/// # Ok::<(), certes_expectation::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Import {
    vars: FxHashMap<vcgen::Var, Var>,
}

impl Import {
    /// Knows no variable yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The counterpart of a variable, which is the same each time.
    pub fn var(&mut self, var: &vcgen::Var) -> Result<Var> {
        let ty = Type::try_from(var.ty())?;
        Ok(self.vars.entry(var.clone()).or_insert_with(|| Var::new(var.name(), ty)).clone())
    }

    /// The counterpart of an expression. Its type may be narrower.
    pub fn expr(&mut self, expr: &vcgen::Expr) -> Result<Expr> {
        let ty = Type::try_from(expr.ty().map_err(|error| Error::invalid(error.to_string()))?)?;
        let (op, operands) = match (expr.as_var(), expr.as_literal(), expr.as_operation()) {
            (Some(var), ..) => return Ok(self.var(var)?.expr()),
            (_, Some(vcgen::Value::Bool(truth)), _) => return Ok((*truth).into()),
            (_, Some(vcgen::Value::Int(number)), _) => return Ok(Expr::int(number.clone())),
            (_, Some(vcgen::Value::Real(number)), _) => return Ok(Expr::real(number.clone())),
            (.., Some(operation)) => operation,
            _ => return Err(differs(expr)),
        };
        let mut operands: Vec<_> =
            deeper(|| operands.iter().map(|operand| self.expr(operand)).collect::<Result<_>>())?;
        use vcgen::Op as Own;
        let op = match op {
            Own::Not => Op::Not,
            Own::And | Own::StrictAnd => Op::And,
            Own::Or | Own::StrictOr => Op::Or,
            Own::Implies | Own::StrictImplies => Op::Implies,
            Own::Ite => Op::Ite,
            Own::Eq => Op::Eq,
            Own::Ne | Own::Xor => Op::Ne,
            Own::Lt => Op::Lt,
            Own::Le => Op::Le,
            Own::Gt => Op::Gt,
            Own::Ge => Op::Ge,
            Own::Add => Op::Add,
            Own::Mul => Op::Mul,
            Own::Div if ty == Type::Real => Op::Div,
            Own::EuclidRem => Op::Mod,
            Own::Len => Op::Len,
            Own::Sub | Own::Neg => {
                operands.splice(..0, (*op == Own::Neg).then(|| 0.into()));
                if !operands.iter().any(|operand| *operand.sort() == ty) {
                    // Between narrowed operands the difference would stop at 0.
                    let wide = Var::new("minuend", ty);
                    return Ok(Expr::let_in(&wide, &operands[0], &wide - &operands[1]));
                }
                Op::Sub
            }
            _ => return Err(differs(expr)),
        };
        let applied = Expr::apply(op, operands);
        applied.ty().map(drop).map(|()| applied)
    }
}
