//! CTL operators and delays on sets of the reachable states from which a fair run starts.

use super::encode::Encoder;
use super::graph::Heading;
use super::manager::Bdd;
use super::space::{Fair, Found, Space, lasting};
use crate::ctl::CtlAlgebra;
use crate::system::replay::Problem;
use crate::system::{Expr, Fault, SystemRun};
use crate::verdict::Halt;
use crate::{CheckError, Ctl, Delay, Extremum, Quantifier};

pub(super) struct Sets<'a> {
    pub(super) encoder: &'a mut Encoder,
    pub(super) problem: &'a mut Problem,
    pub(super) space: &'a Space,
    pub(super) fair: &'a Fair,
}

impl Sets<'_> {
    pub(super) fn satisfies(&mut self, formula: &Ctl<Expr>) -> Found<bool> {
        // Every state here is reachable, so `AG p` needs no search.
        let (satisfying, asked) = match formula.under_always() {
            Some(operand) => (operand.evaluate(self)?, &Bdd::True),
            None => (formula.evaluate(self)?, self.space.rings.first().unwrap_or(&Bdd::False)),
        };
        let failing = self.not(&satisfying)?;
        Ok(!self.encoder.manager.meets(&failing, asked)?)
    }

    pub(super) fn delay(&mut self, extremum: Extremum, from: &Ctl<Expr>, to: &Ctl<Expr>) -> Found<Delay> {
        let (from, to) = (from.evaluate(self)?, to.evaluate(self)?);
        let (manager, graph) = (&self.encoder.manager, &self.space.graph);
        if extremum == Extremum::Least {
            let found = graph.search(manager, Heading::Forward, &from, &self.fair.states, &Bdd::True, &to)?;
            let is_met = manager.meets(&found.all, &to)?;
            return Ok(if is_met { Delay::Steps(found.rings.len() as u64 - 1) } else { Delay::Infinite });
        } else if from.is_empty() || to.is_empty() {
            return Ok(Delay::Undefined);
        }
        // The states that can be `steps` or more from a start with no goal on the way.
        let open = manager.minus(&self.fair.states, &to)?;
        let start = manager.and(&from, &open)?;
        let mut late = graph.search(manager, Heading::Forward, &start, &open, &Bdd::True, &Bdd::False)?.all;
        let mut steps = 0;
        while !late.is_empty() {
            let later = manager.and(&late, &graph.post(manager, &late, &Bdd::True)?)?;
            if later == late {
                return Ok(Delay::Infinite);
            }
            (late, steps) = (later, steps + 1);
        }
        Ok(Delay::Steps(steps))
    }
}

impl CtlAlgebra<Expr> for Sets<'_> {
    type Set = Bdd;
    type Error = Halt<SystemRun, Fault>;

    fn constant(&mut self, value: bool) -> Found<Bdd> {
        Ok(if value { self.fair.states.clone() } else { Bdd::False })
    }

    fn atom(&mut self, &atom: &Expr) -> Found<Bdd> {
        if self.problem.system.terms.is_about_steps(atom) {
            return Err(CheckError::StepAtomInCtl.into());
        }
        let set = self.space.atom(self.encoder, self.problem, atom.index())?;
        Ok(self.encoder.manager.and(&set, &self.fair.states)?)
    }

    fn not(&mut self, set: &Bdd) -> Found<Bdd> {
        Ok(self.encoder.manager.minus(&self.fair.states, set)?)
    }

    fn and(&mut self, left: &Bdd, right: &Bdd) -> Found<Bdd> {
        Ok(self.encoder.manager.and(left, right)?)
    }

    fn some_next(&mut self, set: &Bdd) -> Found<Bdd> {
        let manager = &self.encoder.manager;
        Ok(manager.and(&self.fair.states, &self.space.graph.pre(manager, set, &Bdd::True)?)?)
    }

    fn some_always(&mut self, set: &Bdd) -> Found<Bdd> {
        Ok(lasting(&self.encoder.manager, &self.space.graph, &self.fair.conditions, set)?.1)
    }

    fn until(&mut self, quantifier: Quantifier, p: &Bdd, q: &Bdd, width: Option<u64>) -> Found<Bdd> {
        if (quantifier, width) == (Quantifier::Exists, None) {
            return Ok(self.space.graph.reaching(&self.encoder.manager, q, p, &Bdd::True)?);
        }
        let mut found = q.clone();
        for _ in 0..width.unwrap_or(u64::MAX) {
            let before = crate::ctl::next(self, quantifier, &found)?;
            let more = self.encoder.manager.or(&found, &self.encoder.manager.and(p, &before)?)?;
            if more == found {
                break;
            }
            found = more;
        }
        Ok(found)
    }

    fn same(left: &Bdd, right: &Bdd) -> bool {
        left == right
    }
}
