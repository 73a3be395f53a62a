//! Harnesses with which Kani checks the generated Rust itself.

use super::rust::{Writer, composed, externals_argument, filled, name, signature, type_name};
use crate::{Clause, Controller, Type};

/// How many scans from power-on the harness for the invariants takes.
const SCANS: usize = 8;

impl Controller {
    /// Invariants over ℝ need not hold on doubles, so Kani is asked about them only where there are no reals.
    fn has_invariants_for_kani(&self) -> bool {
        !self.invariants.is_empty() && !self.has_reals
    }

    /// What each harness shows.
    #[cfg(feature = "validate")]
    pub(crate) fn harnesses(&self) -> Vec<String> {
        let invariants = self
            .has_invariants_for_kani()
            .then(|| format!("the invariants hold for {SCANS} scans from power-on"));
        ["no scan from any state panics".to_owned()].into_iter().chain(invariants).collect()
    }
}

fn any(ty: &Type) -> String {
    format!("kani::any::<{}>()", type_name(ty))
}

impl Writer {
    fn all(&mut self, clauses: &[Clause]) -> String {
        clauses
            .iter()
            .fold("true".to_owned(), |all, clause| format!("{all} && {}", self.expr(&clause.condition)))
    }

    pub(super) fn harnesses(&mut self, controller: &Controller) {
        let (own, externals) = (name(&controller.name), externals_argument(controller, ", &_Contracts"));
        self.code.open("\n#[cfg(kani)]\nmod proofs {");
        if controller.has_reals {
            self.code.line("// Run Kani with --no-overflow-checks. Otherwise it takes a NaN for a failure.");
        }
        self.code.line("use super::*;");
        if !externals.is_empty() {
            self.contracts(controller);
        }
        let inputs = filled("Inputs", &controller.inputs, &any);
        self.code.line("");
        self.code.line("#[kani::proof]");
        self.code.open("pub fn _no_scan_panics() {");
        self.code.line(format!("({}).scan(&{inputs}{externals});", filled(&own, &controller.state, &any)));
        self.code.close("}");
        if controller.has_invariants_for_kani() {
            let (assumed, promised) = (self.all(&controller.assumptions), self.all(&controller.invariants));
            self.code.line("");
            self.code.open(format!("impl {own} {{"));
            self.code.line(format!("fn _is_assumed(&self, inputs: &Inputs) -> bool {{ {assumed} }}"));
            self.code.line(format!(
                "fn _is_promised(&self, previous: &Self, inputs: &Inputs) -> bool {{ {promised} }}"
            ));
            self.code.close("}");
            self.code.line("");
            self.code.line("#[kani::proof]");
            self.code.open("pub fn _invariants_hold() {");
            self.code.line(format!("let mut _unit = {own}::POWER_ON;"));
            self.code.open(format!("for _ in 0..{SCANS} {{"));
            self.code.line(format!("let (previous, inputs) = (_unit, {inputs});"));
            self.code.line("kani::assume(_unit._is_assumed(&inputs));");
            self.code.line(format!("_unit.scan(&inputs{externals});"));
            self.code.line("assert!(_unit._is_promised(&previous, &inputs));");
            self.code.close("}");
            self.code.close("}");
        }
        self.code.close("}");
    }

    /// External functions that give anything which their contracts allow.
    fn contracts(&mut self, controller: &Controller) {
        self.code.line("");
        self.code.line("struct _Contracts;");
        self.code.open("impl Externals for _Contracts {");
        for function in controller.externals() {
            let (result, required, ensured) =
                (name(function.name()), self.all(function.requires()), self.all(function.ensures()));
            self.code.open(signature(function, Some("&self")) + " {");
            self.code.line(format!("let {result} = {};", composed(function.result().ty(), &any)));
            self.code.line(format!("kani::assume(!({required}) || {ensured});"));
            self.code.line(result);
            self.code.close("}");
        }
        self.code.close("}");
    }
}
