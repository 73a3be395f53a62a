//! A [`System`] as a pass, an exporter or an engine of your own reads it.
//!
//! ```
//! use certes_model_check::Span;
//! use certes_model_check::system::view::Form;
//! use certes_model_check::system::{Domain, Expr, Moment, Op, System};
//!
//! fn text(system: &System, expr: Expr) -> Option<String> {
//!     Some(match system.form(expr).ok()? {
//!         Form::Constant(value) => value.to_string(),
//!         Form::Now(variable) => system.variables().nth(variable)?.name.to_owned(),
//!         Form::Binary(op, a, b) => format!("{op:?}({}, {})", text(system, a)?, text(system, b)?),
//!         Form::Require { value, .. } => text(system, value)?,
//!         _ => return None,
//!     })
//! }
//!
//! let mut system = System::new();
//! let fuel = system.state("fuel", Domain::Range(0, 9))?;
//! let one = system.terms().integer(1);
//! let less = system.terms().binary(Op::Sub, fuel, one, Span::default())?;
//! system.assign(Moment::Next, fuel, less, Span::default())?;
//!
//! let assignment = system.assignments().next().unwrap();
//! assert_eq!(text(&system, assignment.options[0].first).unwrap(), "Sub(fuel, 1)");
//! assert_eq!(system.variables().next().unwrap().domain, Domain::Range(0, 9));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use super::terms::{Node, Number, Primitive};
use super::types::Members;
use super::{Domain, Expr, Moment, Op, System, SystemError, Type, Value};
use crate::Fairness;

/// A state variable or an input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its values. Those of an enumeration are in the order that [`bits`](super::bits) numbers them by.
    pub domain: Domain,
    /// Whether it is chosen at each step, and is no part of the state.
    pub is_input: bool,
}

/// What a state variable is given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assignment {
    /// Its position among the [variables](System::variables).
    pub variable: usize,
    /// When that is.
    pub moment: Moment,
    /// It takes any value that one of these admits.
    pub options: Vec<Values>,
}

/// The values from `first` to `last`, where a condition holds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Values {
    /// The condition.
    pub condition: Expr,
    /// The least value.
    pub first: Expr,
    /// The same expression as `first`, unless both are constants.
    pub last: Expr,
}

/// The top of an expression. Equal parts are one [`Expr`], so a pass should remember what it has visited.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form<'a> {
    /// A constant.
    Constant(Value),
    /// The variable at this position, in the present state or step.
    Now(usize),
    /// The variable at this position, in the next state.
    Next(usize),
    /// The negation of a Boolean, or of each bit of a word.
    Not(Expr),
    /// An operator. It is never `Implies`, `Iff`, `Ne`, `Le`, `Gt`, `Ge` or `Concat`, which are made of the others.
    Binary(Op, Expr, Expr),
    /// If, then, else.
    Conditional(Expr, Expr, Expr),
    /// A conversion to the expression's [type](System::type_of).
    Cast(Expr),
    /// A value whose evaluation fails unless a condition holds.
    Require {
        /// The condition.
        ok: Expr,
        /// The value.
        value: Expr,
        /// What the fault says.
        message: &'a str,
    },
}

impl System {
    /// The state variables and the inputs, as they were declared.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = Variable<'_>> {
        self.terms.variables.iter().map(|each| Variable {
            name: &each.name,
            domain: self.domain(&each.members),
            is_input: each.is_input,
        })
    }

    /// The assignments. A value that may leave its variable's domain is wrapped in [`Form::Require`].
    pub fn assignments(&self) -> impl Iterator<Item = Assignment> {
        self.assignments.iter().map(|(&(variable, moment), (alternatives, _))| {
            let options = alternatives.iter().map(|each| Values {
                condition: self.terms.expr(each.condition),
                first: self.terms.expr(each.first),
                last: self.terms.expr(each.last),
            });
            Assignment { variable, moment, options: options.collect() }
        })
    }

    /// The constraints, each with when it applies.
    pub fn constraints(&self) -> impl Iterator<Item = (Moment, Expr)> {
        self.constraints.iter().map(|&(moment, id)| (moment, self.terms.expr(id)))
    }

    /// What an infinite run must meet to count.
    pub fn fairness(&self) -> &[Fairness<Expr>] {
        &self.fairness
    }

    /// An expression's type.
    pub fn type_of(&self, expr: Expr) -> Result<Type, SystemError> {
        self.terms.type_of(expr)
    }

    /// Two integers between which every value of an integer expression lies, if such are known.
    pub fn range_of(&self, expr: Expr) -> Option<(i64, i64)> {
        let id = self.terms.id(expr).ok().filter(|&id| self.terms.ty(id) == Type::Int)?;
        let bounds = self.terms.bounds(id);
        bounds.low.try_into().ok().zip(bounds.high.try_into().ok())
    }

    /// An expression's operator and operands.
    pub fn form(&self, expr: Expr) -> Result<Form<'_>, SystemError> {
        let terms = &self.terms;
        let id = terms.id(expr)?;
        Ok(match terms.node(id) {
            Node::Constant(value) => Form::Constant(self.member(value, terms.ty(id))),
            Node::Large(index) => Form::Constant(terms.value(&terms.large[index], terms.ty(id))),
            Node::Now(variable) => Form::Now(variable),
            Node::Next(variable) => Form::Next(variable),
            Node::Not(a) => Form::Not(terms.expr(a)),
            Node::Cast(a) => Form::Cast(terms.expr(a)),
            Node::Binary(op, a, b) => Form::Binary(operator(op), terms.expr(a), terms.expr(b)),
            Node::Ite(condition, a, b) => {
                Form::Conditional(terms.expr(condition), terms.expr(a), terms.expr(b))
            }
            Node::Guard { ok, value, site } => Form::Require {
                ok: terms.expr(ok),
                value: terms.expr(value),
                message: &terms.sites[site].message,
            },
        })
    }

    fn member(&self, code: i128, ty: Type) -> Value {
        self.terms.value(&Number::from_integer(code.into()), ty)
    }

    fn domain(&self, members: &Members) -> Domain {
        let &Members { ty, bounds, .. } = members;
        let listed = |code| self.member(code, ty);
        match (&members.list, ty, i64::try_from(bounds.low), i64::try_from(bounds.high)) {
            (Some(list), ..) => Domain::Enumeration(list.iter().copied().map(listed).collect()),
            (None, Type::Symbol, ..) => Domain::Enumeration((bounds.low..=bounds.high).map(listed).collect()),
            (None, Type::Int, Ok(low), Ok(high)) => Domain::Range(low, high),
            _ => Domain::All(ty),
        }
    }
}

fn operator(op: Primitive) -> Op {
    match op {
        Primitive::And => Op::And,
        Primitive::Or => Op::Or,
        Primitive::Xor => Op::Xor,
        Primitive::Eq => Op::Eq,
        Primitive::Lt => Op::Lt,
        Primitive::Add => Op::Add,
        Primitive::Sub => Op::Sub,
        Primitive::Mul => Op::Mul,
        Primitive::Div => Op::Div,
        Primitive::Rem => Op::Rem,
        Primitive::Shl => Op::Shl,
        Primitive::Shr => Op::Shr,
    }
}
