//! A tester's binary counters, whether as diagrams or as a solver's terms.

use certes_base::StopReason;

use crate::system::bits::Logic;

pub(crate) type Built<L> = Result<<L as Logic>::Bit, StopReason>;

/// Numbers are unsigned, of equal length, with the highest bit first.
pub(crate) trait Counters: Logic + Sized {
    /// A bit of the tester, now and next.
    fn memory(&self, index: u32) -> [Self::Bit; 2];

    fn number(&self, value: u64, bits: usize) -> Vec<Self::Bit> {
        (0..bits).rev().map(|bit| self.constant(value >> bit & 1 == 1)).collect()
    }

    fn is_less(&self, a: &[Self::Bit], b: &[Self::Bit]) -> Built<Self> {
        a.iter().zip(b).try_rfold(self.constant(false), |below, (a, b)| {
            self.ite(a, &self.and(b, &below)?, &self.or(b, &below)?)
        })
    }

    fn is_equal(&self, a: &[Self::Bit], b: &[Self::Bit]) -> Built<Self> {
        self.minus(&self.not(&self.is_less(a, b)?), &self.is_less(b, a)?)
    }

    /// One less than a number that is not zero.
    fn decremented(&self, a: &[Self::Bit]) -> Result<Vec<Self::Bit>, StopReason> {
        let mut borrow = self.constant(true);
        let mut bits = Vec::new();
        for bit in a.iter().rev() {
            bits.insert(0, self.ite(&borrow, &self.not(bit), bit)?);
            borrow = self.minus(&borrow, bit)?;
        }
        Ok(bits)
    }
}
