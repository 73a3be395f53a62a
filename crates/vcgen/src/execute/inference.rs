//! A step of a written proof, which may use only what it cites.

use super::{Check, Executor, State};
use crate::conditions::ledger::Support;
use crate::encode::types::well_typed;
use crate::error::Result;
use crate::{Clause, Expr, Kind, Origin};

impl Executor<'_> {
    /// No execution fails an inference, so a search passes over it.
    pub(super) fn infer(&mut self, premises: &[Expr], conclusion: &Clause) -> Result<()> {
        if self.unrolling.is_some() {
            return Ok(());
        }
        // 1. All is forgotten but the types of the variables.
        let scope = self.scope();
        let chain = std::mem::take(&mut self.chain);
        let known = std::mem::take(&mut self.known);
        let state = std::mem::replace(&mut self.state, State { scope: scope.clone(), ..State::first() });
        for version in scope.now.values().chain(scope.entry.values()) {
            self.note(well_typed(&version.ty, &version.term)?);
        }

        // 2. The premises give the conclusion.
        for premise in premises {
            self.assume(&premise.into(), &scope, Origin::Checked, Support::Given)?;
        }
        let condition = &conclusion.condition;
        let check = Check { clause: Some(conclusion), ..Check::new(Kind::Inference, condition) };
        self.check(check, condition, &scope)?;

        // 3. The proof goes on with what was known before.
        self.chain = chain;
        self.known = known;
        self.state = state;
        Ok(())
    }
}
