//! The public, type-checked way to make expressions.

use certes_base::Span;
use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use super::evaluate::cast;
use super::terms::{FALSE, FIRST_SYMBOL, Id, Node, Number, Primitive, TRUE};
use super::{Expr, SystemError, Terms, Type, Value};

/// An operator with two operands. Words must have the same type on both sides, except in shifts and
/// concatenation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// On Booleans, or on each bit of words. A false operand decides it even if the other fails.
    And,
    /// On Booleans, or on each bit of words. A true operand decides it even if the other fails.
    Or,
    /// On Booleans, or on each bit of words.
    Xor,
    /// On Booleans, or on each bit of words.
    Implies,
    /// On Booleans, or on each bit of words.
    Iff,
    /// `=`.
    Eq,
    /// `!=`.
    Ne,
    /// `<`.
    Lt,
    /// `<=`.
    Le,
    /// `>`.
    Gt,
    /// `>=`.
    Ge,
    /// `+`.
    Add,
    /// `-`.
    Sub,
    /// `*`.
    Mul,
    /// Truncates towards zero, except on reals. A zero divisor is a fault.
    Div,
    /// Has the sign of the dividend. A zero divisor is a fault.
    Rem,
    /// Shifts a word by an integer or an unsigned word. More than its width is a fault.
    Shl,
    /// As [`Shl`](Self::Shl). A signed word keeps its sign.
    Shr,
    /// The unsigned word with the left operand's bits above the right one's.
    Concat,
}

type Built = Result<Expr, SystemError>;

impl Terms {
    /// `TRUE` or `FALSE`.
    pub fn boolean(&self, value: bool) -> Expr {
        self.expr(if value { TRUE } else { FALSE })
    }

    /// An integer.
    pub fn integer(&mut self, value: i64) -> Expr {
        let id = self.small(value.into(), Type::Int);
        self.expr(id)
    }

    /// A constant of any type.
    pub fn constant(&mut self, value: impl Into<Value>) -> Built {
        let id = match value.into() {
            Value::Bool(value) => Id::from(value),
            Value::Int(value) => self.number(value.into(), Type::Int),
            Value::Real(value) => self.number(value, Type::Real),
            Value::Symbol(name) => {
                let code = self.symbol(name);
                self.small(code, Type::Symbol)
            }
            Value::Word { value, width, signed } => {
                let (ty, number) = (Type::Word { width, signed }.checked()?, Number::from(value));
                if cast(&number, ty) != number {
                    return Err(SystemError::DoesNotFit(ty));
                }
                self.number(number, ty)
            }
        };
        Ok(self.expr(id))
    }

    /// An expression's type.
    pub fn type_of(&self, expr: Expr) -> Result<Type, SystemError> {
        Ok(self.ty(self.id(expr)?))
    }

    /// An expression's value, if it folded to a constant.
    pub fn value_of(&self, expr: Expr) -> Option<Value> {
        let id = self.id(expr).ok()?;
        Some(self.value(&self.as_number(id)?, self.ty(id)))
    }

    /// Whether an expression mentions an input or a next value.
    pub fn is_about_steps(&self, expr: Expr) -> bool {
        self.id(expr).is_ok_and(|id| self.uses(id).step())
    }

    /// A condition with the same value that is [about steps](Self::is_about_steps) if `other` is. It serves a language in
    /// which an invariant is about steps by its text, even where that part folds away.
    pub fn mentioning(&mut self, condition: Expr, other: Expr) -> Built {
        if self.is_about_steps(condition) || !self.is_about_steps(other) {
            return Ok(condition);
        }
        let (condition, other) = (self.id(condition)?, self.id(other)?);
        let unfolded =
            self.intern(Node::Binary(Primitive::Eq, other, other), Type::Bool, Bounds::of_type(Type::Bool));
        let id = self.logic(Primitive::And, condition, unfolded)?;
        Ok(self.expr(id))
    }

    /// The same expression in the next state. It may mention no input and no next value.
    pub fn next(&mut self, expr: Expr) -> Built {
        let id = self.about_one_state(self.id(expr)?)?;
        let id = self.shift(id);
        Ok(self.expr(id))
    }

    /// An expression with the present values of some variables, which never change, in the place of their next ones.
    pub fn with_unchanged(&mut self, expr: Expr, variables: &[Expr]) -> Built {
        let mut replaced = FxHashMap::default();
        for &variable in variables {
            let (next, now) = (self.next(variable)?, self.id(variable)?);
            replaced.insert(self.id(next)?, now);
        }
        let id = self.substituted(self.id(expr)?, &mut replaced);
        Ok(self.expr(id))
    }

    /// Negates a Boolean, or each bit of a word.
    pub fn not(&mut self, expr: Expr) -> Built {
        let id = self.logical(self.id(expr)?)?;
        let id = self.negated(id);
        Ok(self.expr(id))
    }

    /// Applies an operator. `span` is where a fault, such as a zero divisor, is reported.
    pub fn binary(&mut self, operator: Op, left: Expr, right: Expr, span: Span) -> Built {
        let (a, b) = (self.id(left)?, self.id(right)?);
        let id = match operator {
            Op::And => self.logic(Primitive::And, a, b)?,
            Op::Or => self.logic(Primitive::Or, a, b)?,
            Op::Xor => self.logic(Primitive::Xor, a, b)?,
            Op::Implies | Op::Iff => {
                let not_a = self.logical(a).map(|a| self.negated(a))?;
                self.logic(if operator == Op::Iff { Primitive::Xor } else { Primitive::Or }, not_a, b)?
            }
            Op::Eq => self.equality(a, b)?,
            Op::Ne => self.equality(a, b).map(|equal| self.negated(equal))?,
            Op::Lt => self.arithmetic(Primitive::Lt, a, b)?,
            Op::Gt => self.arithmetic(Primitive::Lt, b, a)?,
            Op::Le => self.arithmetic(Primitive::Lt, b, a).map(|more| self.negated(more))?,
            Op::Ge => self.arithmetic(Primitive::Lt, a, b).map(|less| self.negated(less))?,
            Op::Add => self.arithmetic(Primitive::Add, a, b)?,
            Op::Sub => self.arithmetic(Primitive::Sub, a, b)?,
            Op::Mul => self.arithmetic(Primitive::Mul, a, b)?,
            Op::Div => self.division(Primitive::Div, a, b, span)?,
            Op::Rem => self.division(Primitive::Rem, a, b, span)?,
            Op::Shl => self.shifting(Primitive::Shl, a, b, span)?,
            Op::Shr => self.shifting(Primitive::Shr, a, b, span)?,
            Op::Concat => self.concatenation(a, b)?,
        };
        Ok(self.expr(id))
    }

    /// `then` if the condition holds, and else `otherwise`. Only the branch taken can fail.
    pub fn if_then_else(&mut self, condition: Expr, then: Expr, otherwise: Expr) -> Built {
        let condition = self.condition(condition)?;
        let (then, otherwise) = self.unified(self.id(then)?, self.id(otherwise)?)?;
        let id = self.conditional(condition, then, otherwise);
        Ok(self.expr(id))
    }

    /// Converts a Boolean, an integer, a real or a word to an integer, a real or a word. A real is
    /// rounded down, and a word keeps the low bits.
    pub fn cast(&mut self, expr: Expr, ty: Type) -> Built {
        let mut id = self.id(expr)?;
        let is_number = |ty| matches!(ty, Type::Int | Type::Real | Type::Word { .. });
        if !is_number(ty.checked()?) || !(is_number(self.ty(id)) || self.ty(id) == Type::Bool) {
            return Err(SystemError::Mismatch(self.ty(id), ty));
        }
        if self.ty(id) != ty && (ty == Type::Real || self.ty(id) == Type::Real) {
            id = self.converted(id, Type::Int);
        }
        let id = self.converted(id, ty);
        Ok(self.expr(id))
    }

    /// `value`, but a fault with this message and span wherever it is evaluated and `ok` is false.
    pub fn require(&mut self, ok: Expr, value: Expr, message: &str, span: Span) -> Built {
        let id = self.guarded(self.condition(ok)?, self.id(value)?, span, false, message);
        Ok(self.expr(id))
    }

    fn expect(&self, id: Id, expected: &'static str, fits: impl Fn(Type) -> bool) -> Result<Id, SystemError> {
        if fits(self.ty(id)) { Ok(id) } else { Err(SystemError::Expected { expected, found: self.ty(id) }) }
    }

    pub(crate) fn condition(&self, expr: Expr) -> Result<Id, SystemError> {
        self.expect(self.id(expr)?, "a boolean", |ty| ty == Type::Bool)
    }

    pub(super) fn about_one_state(&self, id: Id) -> Result<Id, SystemError> {
        match self.uses(id) {
            uses if uses.next => Err(SystemError::Next),
            uses if uses.input => Err(SystemError::Input),
            _ => Ok(id),
        }
    }

    fn logical(&self, id: Id) -> Result<Id, SystemError> {
        self.expect(id, "a boolean or a word", |ty| ty == Type::Bool || ty.is_word())
    }

    /// The same value in a type that [joins](Type::join) its own with another.
    pub(super) fn widened(&mut self, id: Id, ty: Type) -> Result<Id, SystemError> {
        if (self.ty(id), ty) == (Type::Int, Type::IntOrSymbol) && self.bounds(id).high >= FIRST_SYMBOL {
            return Err(SystemError::LargeBesideSymbols);
        }
        Ok(self.converted(id, ty))
    }

    pub(super) fn unified(&mut self, a: Id, b: Id) -> Result<(Id, Id), SystemError> {
        let ty = self.ty(a).join(self.ty(b)).ok_or(SystemError::Mismatch(self.ty(a), self.ty(b)))?;
        Ok((self.widened(a, ty)?, self.widened(b, ty)?))
    }

    fn logic(&mut self, op: Primitive, a: Id, b: Id) -> Result<Id, SystemError> {
        let (a, b) = self.unified(self.logical(a)?, self.logical(b)?)?;
        Ok(self.operation(op, a, b))
    }

    fn equality(&mut self, a: Id, b: Id) -> Result<Id, SystemError> {
        if let (Type::Int, Type::Symbol) | (Type::Symbol, Type::Int) = (self.ty(a), self.ty(b)) {
            return Err(SystemError::Mismatch(self.ty(a), self.ty(b)));
        }
        self.unified(a, b).map(|(a, b)| self.operation(Primitive::Eq, a, b))
    }

    fn arithmetic(&mut self, op: Primitive, a: Id, b: Id) -> Result<Id, SystemError> {
        let fits = |ty: Type| ty == Type::Int || ty.is_word() || ty == Type::Real && op != Primitive::Rem;
        let expected = if op == Primitive::Rem { "an integer or a word" } else { "a number or a word" };
        let (a, b) = self.unified(self.expect(a, expected, fits)?, self.expect(b, expected, fits)?)?;
        Ok(self.operation(op, a, b))
    }

    fn division(&mut self, op: Primitive, a: Id, b: Id, span: Span) -> Result<Id, SystemError> {
        let result = self.arithmetic(op, a, b)?;
        let zero = self.small(0, self.ty(b));
        let ok = self.equality(b, zero).map(|is_zero| self.negated(is_zero))?;
        Ok(self.guarded(ok, result, span, false, "division by zero"))
    }

    fn width(&self, id: Id) -> Result<u32, SystemError> {
        match self.ty(id) {
            Type::Word { width, .. } => Ok(width),
            found => Err(SystemError::Expected { expected: "a word", found }),
        }
    }

    fn shifting(&mut self, op: Primitive, a: Id, by: Id, span: Span) -> Result<Id, SystemError> {
        let fits = |ty| matches!(ty, Type::Int | Type::Word { signed: false, .. });
        let (width, by) = (self.width(a)?, self.expect(by, "an integer or an unsigned word", fits)?);
        let amount = self.converted(by, Type::Int);
        let ok = self.lies_within(amount, super::bounds::Bounds::new(0, width.into()));
        let result = self.operation(op, a, by);
        Ok(self.guarded(ok, result, span, false, "a shift by more than the word's width, or by less than 0"))
    }

    fn concatenation(&mut self, high: Id, low: Id) -> Result<Id, SystemError> {
        let width = self.width(low)?;
        let ty = Type::Word { width: self.width(high)? + width, signed: false }.checked()?;
        let low = self.converted(low, Type::Word { width, signed: false });
        let (high, low, by) =
            (self.converted(high, ty), self.converted(low, ty), self.small(width.into(), Type::Int));
        let high = self.operation(Primitive::Shl, high, by);
        Ok(self.operation(Primitive::Or, high, low))
    }
}
