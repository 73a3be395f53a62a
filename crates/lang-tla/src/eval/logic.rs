//! Connectives, quantifiers, comparisons and arithmetic.

use super::members::Members;
use super::{Eval, Evaluator, Failed};
use crate::fault::Cause;
use crate::program::{Arithmetic, Bind, NodeId, Op};
use crate::value::Value;

impl<'a> Evaluator<'a> {
    #[inline(never)]
    pub(super) fn not(&mut self, operand: NodeId) -> Eval<Value> {
        // These are `#`, `<=` and `>=`, and this spares them a jump.
        let truth = match *self.program.op(operand) {
            Op::Equal(a, b) => self.equality(operand, a, b)? == Value::TRUE,
            Op::Less(a, b) => self.integer(a)? < self.integer(b)?,
            _ => self.truth(operand)?,
        };
        Ok(Value::boolean(!truth))
    }

    /// The conjunction if `unit` is true, and the disjunction if it is false.
    #[inline(never)]
    pub(super) fn junction(&mut self, unit: Value, operands: &[NodeId]) -> Eval<Value> {
        for &operand in operands {
            let value = self.evaluate(operand)?;
            if value != unit {
                return value
                    .as_boolean()
                    .map(|_| value)
                    .ok_or_else(|| self.expected("TRUE or FALSE", operand, value));
            }
        }
        Ok(unit)
    }

    #[inline(never)]
    pub(super) fn choice(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> Eval<Value> {
        let chosen = if self.truth(condition)? { then } else { otherwise };
        self.value(chosen)
    }

    #[inline(never)]
    pub(super) fn equality(&mut self, node: NodeId, a: NodeId, b: NodeId) -> Eval<Value> {
        // Most comparisons are of a part of a value, and this spares them a jump.
        let a = match *self.program.op(a) {
            Op::Field(function, key, ref hint) => self.field(a, function, key, hint)?,
            Op::Apply(function, key) => self.application(a, function, key)?,
            _ => self.value(a)?,
        };
        let b = self.value(b)?;
        self.equal(node, a, b).map(Value::boolean)
    }

    #[inline(never)]
    pub(super) fn membership(&mut self, element: NodeId, set: NodeId) -> Eval<Value> {
        let element = self.value(element)?;
        self.contains(set, element).map(Value::boolean)
    }

    #[inline(never)]
    pub(super) fn less(&mut self, a: NodeId, b: NodeId) -> Eval<Value> {
        Ok(Value::boolean(self.integer(a)? < self.integer(b)?))
    }

    #[inline(never)]
    pub(super) fn failing(&mut self, guards: &[(u32, NodeId)]) -> Eval<Value> {
        let mut bits = 0;
        for &(bit, guard) in guards {
            bits |= usize::from(!self.truth(guard)?) << bit;
        }
        Ok(Value::count(bits))
    }

    /// The first element for which the body is `wanted`.
    #[inline(always)]
    fn find(&mut self, bind: &Bind, members: &mut Members<'a>, wanted: bool) -> Eval<Option<Value>> {
        while let Some(member) = self.next_member(bind.set, members)? {
            self.set_slot(bind.slot, member);
            if self.truth(bind.body)? == wanted {
                return Ok(Some(member));
            }
        }
        Ok(None)
    }

    #[inline(never)]
    pub(super) fn quantify(&mut self, bind: &Bind, is_existential: bool) -> Eval<Value> {
        let mut members = self.members(bind.set)?;
        Ok(Value::boolean(self.find(bind, &mut members, is_existential)?.is_some() == is_existential))
    }

    #[inline(never)]
    pub(super) fn choose(&mut self, node: NodeId, bind: &Bind) -> Eval<Value> {
        let mut members = self.members(bind.set)?;
        let (may_repeat, chosen) = (members.may_repeat(), self.find(bind, &mut members, true)?);
        // Values that cannot be listed are ordered by where they are written, so equal sets could yield different ones.
        if may_repeat && self.find(bind, &mut members, true)?.is_some() {
            let message = "cannot choose among values that are infinite, or too large to list";
            return Err(self.fail(Cause::Unlistable, node, message));
        }
        chosen.ok_or_else(|| self.fail(Cause::Meaningless, node, "no element satisfies this CHOOSE"))
    }

    #[inline(never)]
    pub(super) fn arithmetic(
        &mut self,
        node: NodeId,
        operator: Arithmetic,
        a: NodeId,
        b: NodeId,
    ) -> Eval<Value> {
        let (a, b) = (self.integer(a)?.into(), self.integer(b)?.into());
        let result = arithmetic(operator, a, b).ok_or_else(|| self.undefined(node, operator, a, b))?;
        self.number(node, result)
    }

    #[cold]
    #[inline(never)]
    fn undefined(&mut self, node: NodeId, operator: Arithmetic, a: i64, b: i64) -> Failed {
        let message = match operator {
            Arithmetic::Divide => format!("{a} is divided by 0"),
            Arithmetic::Remainder => format!("{a} % {b} is undefined: the divisor must be positive"),
            _ => format!("{a}^{b} is undefined"),
        };
        self.fail(Cause::Meaningless, node, message)
    }
}

/// `None` where the result is undefined. The operands have 32 bits.
#[inline]
fn arithmetic(operator: Arithmetic, a: i64, b: i64) -> Option<i64> {
    match operator {
        Arithmetic::Add => Some(a + b),
        Arithmetic::Subtract => Some(a - b),
        Arithmetic::Multiply => Some(a * b),
        Arithmetic::Divide => (b != 0).then(|| (a * b.signum()).div_euclid(b.abs())),
        Arithmetic::Remainder => (b > 0).then(|| a.rem_euclid(b)),
        Arithmetic::Power => (b >= 0 && (a, b) != (0, 0)).then(|| a.saturating_pow(b as u32)),
        Arithmetic::BitAnd => Some(a & b),
        Arithmetic::BitOr => Some(a | b),
        Arithmetic::BitXor => Some(a ^ b),
        Arithmetic::ShiftRight => Some(((a as u32).wrapping_shr(b as u32) as i32).into()),
    }
}
