//! Which gates a [`Tester`](super::Tester) needs, and how many bits each takes.

use super::{Gate, Gates, Width};

/// The most bits that a tester may have.
pub(crate) const TESTER_BITS: u32 = 256;

pub(crate) struct Plan {
    pub(super) root: usize,
    /// The violation is `F root` and nothing looks back, so it can start in any reachable state.
    #[cfg_attr(not(feature = "bdd"), expect(dead_code, reason = "only diagrams know the reachable states"))]
    pub(crate) starts_anywhere: bool,
    /// For each gate, whether a run must show it at no position, at one, or perhaps at more.
    pub(super) demands: Vec<u8>,
}

impl Plan {
    /// `None` if the tester would need more bits than there are.
    pub(crate) fn new<A>(gates: &Gates<A>, may_start_anywhere: bool) -> Option<Self> {
        let looks_back = gates.gates.iter().zip(gates.used()).any(|(gate, used)| used && gate.is_past());
        let root = match gates.gates[gates.root] {
            Gate::Until(p, q, Width::Infinite)
                if may_start_anywhere && !looks_back && gates.gates[p] == Gate::Constant(true) =>
            {
                q
            }
            _ => gates.root,
        };
        let plan = Self { root, starts_anywhere: root != gates.root, demands: gates.demands(root) };
        let bits = gates.gates.iter().enumerate().map(|(index, &gate)| plan.bits(index, gate));
        (bits.fold(1, u64::saturating_add) <= TESTER_BITS.into()).then_some(plan)
    }

    pub(super) fn bits(&self, index: usize, gate: Gate) -> u64 {
        let counting = |largest: u64| u64::from(u64::BITS - largest.leading_zeros());
        match gate {
            _ if self.demands[index] == 0 => 0,
            Gate::Constant(_) | Gate::Literal { .. } | Gate::And(..) | Gate::Or(..) => 0,
            // A tester counts steps.
            Gate::Delayed(..) | Gate::Aged(..) => u64::MAX,
            Gate::Later(steps, _) if self.demands[index] == 1 => counting(steps),
            Gate::Later(steps, _) | Gate::Earlier { steps, .. } => steps,
            Gate::Until(.., width)
            | Gate::Release(.., width)
            | Gate::Since(.., width)
            | Gate::Trigger(.., width) => match width {
                Width::Steps(steps) => counting(steps),
                Width::Infinite => 1,
                Width::Hole => 2,
            },
        }
    }
}
