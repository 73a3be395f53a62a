//! A controller as a model for `certes-model-check`.

use certes_model_check::system::{self, Moment, SystemChecker, SystemError, SystemRun};

use crate::circuit::{Circuit, Encoding, Style, TRUE, Unrolled, Wire};
use crate::model::Site;
use crate::{BuildError, Controller, Expr, Kind, Premise, Trace};

/// A controller in the form that the explicit, BDD and SMT engines check.
///
/// Only scans that meet the assumptions and the external functions' contracts are taken. A reachable zero
/// divisor, bad index, unmet precondition or conflict of rules is a [`Fault`](system::Fault).
#[derive(Debug)]
pub struct Checker {
    system: SystemChecker,
    atoms: Vec<system::Expr>,
    encoding: Encoding,
    circuit: Circuit,
    premises: Vec<Premise>,
}

impl Controller {
    /// A checker with an atom for each of `conditions`. Tick 0 is the first scan, and an atom sees a scan's
    /// inputs and the outputs that it leaves. What the conditions do not depend on is left out.
    pub fn checker(&self, conditions: &[Expr]) -> Result<Checker, BuildError> {
        let (mut unrolled, mut atoms, mut kept) =
            (Unrolled::scan(self, Style::Exact), Vec::new(), Vec::new());
        for (number, condition) in conditions.iter().enumerate() {
            self.admit(condition)?;
            let (value, defined) = unrolled.at_end(condition);
            let name = format!("the divisors, indices and calls in atom {} are defined", number + 1);
            unrolled.sites.insert(Site::new(Kind::Index, name, Default::default()), defined);
            atoms.push((value, false));
            // An atom is built on what the scan computes, but a trace should show the outputs that it names.
            let named = unrolled.before(condition);
            kept.extend(
                unrolled
                    .circuit
                    .leaves([named], false)
                    .into_iter()
                    .filter(|leaf| unrolled.circuit.registers.contains_key(leaf)),
            );
        }
        Checker::new(self, unrolled, &atoms, &kept).map_err(|error| BuildError::new(error.to_string()))
    }

    /// A checker with an atom for each of the [invariants](Self::invariants), to be checked as
    /// [`Property::Invariant`](certes_model_check::Property::Invariant). Its states are the values of
    /// all outputs and registers. Inputs are no part of them.
    pub fn invariant_checker(&self) -> Result<Checker, BuildError> {
        let mut unrolled = Unrolled::scan(self, Style::Exact);
        let atoms =
            Vec::from_iter(self.invariants.iter().map(|invariant| match invariant.is_about_state() {
                true => (unrolled.before(&invariant.condition), false),
                false => (unrolled.after(&invariant.condition), true),
            }));
        let state = unrolled.state.concat();
        Checker::new(self, unrolled, &atoms, &state).map_err(|error| BuildError::new(error.to_string()))
    }
}

impl Checker {
    /// Each atom says whether it must be judged on scans.
    fn new(
        controller: &Controller,
        unrolled: Unrolled,
        atoms: &[(Wire, bool)],
        kept: &[Wire],
    ) -> Result<Self, SystemError> {
        let (premises, given): (Vec<_>, Vec<_>) = Premise::all(controller, &unrolled).into_iter().unzip();
        let sites = Vec::from_iter(
            unrolled.sites.iter().chain(&unrolled.inner_sites).filter(|(_, wire)| **wire != TRUE),
        );
        let roots = atoms
            .iter()
            .map(|(wire, _)| wire)
            .chain(kept)
            .chain(&given)
            .chain(sites.iter().map(|(_, wire)| *wire));
        let (encoding, mut system) = Encoding::new(&unrolled.circuit, &Vec::from_iter(roots.copied()))?;
        given.iter().try_for_each(|&wire| system.constrain(Moment::Next, encoding.expr(wire)))?;
        for (site, &holds) in sites {
            let (message, anything) =
                (format!("a scan breaks this obligation: {}", site.name), system.terms().boolean(true));
            let guard = system.terms().require(encoding.expr(holds), anything, &message, site.span)?;
            system.constrain(Moment::Next, guard)?;
        }
        let atom = |&(wire, of_scans): &(Wire, bool)| {
            if of_scans { encoding.of_scans(wire, &mut system) } else { Ok(encoding.expr(wire)) }
        };
        let atoms = atoms.iter().map(atom).collect::<Result<_, _>>()?;
        Ok(Self { system: SystemChecker::new(system)?, atoms, encoding, circuit: unrolled.circuit, premises })
    }

    /// Changes the engine or its settings.
    #[must_use]
    pub fn configured(self, configure: impl FnOnce(SystemChecker) -> SystemChecker) -> Self {
        Self { system: configure(self.system), ..self }
    }

    /// The atoms, in the order of what they were made for.
    pub fn atoms(&self) -> &[system::Expr] {
        &self.atoms
    }

    /// What checks and weakens formulas over the atoms.
    pub fn system(&mut self) -> &mut SystemChecker {
        &mut self.system
    }

    /// The engine that gave the latest answer.
    pub fn engine(&self) -> system::EngineKind {
        self.system.engine()
    }

    /// One of its runs, in the controller's own names and values.
    pub fn trace(&self, run: &SystemRun) -> Trace {
        self.encoding.trace(&self.circuit, run)
    }

    /// What its results rest on.
    pub fn premises(&self) -> &[Premise] {
        &self.premises
    }
}
