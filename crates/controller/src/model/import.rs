//! A controller that stands for someone else's program, which runs on a PLC that is not wholly known.

use super::{BuildError, ControllerBuilder, Expr, Role, Stmt, Type, Var};

/// Why a failing run of an imported program is no counterexample, if an external function bears on it.
pub(crate) const ONLY_BOUNDS: &str = "it does not follow from the bounds that are known of a function, though it may from the function's values";

/// What is known of the PLC.
#[derive(Clone, Debug, Default)]
pub(crate) struct Import {
    pub(crate) not_claimed: Vec<String>,
    pub(crate) has_singles: bool,
}

impl ControllerBuilder {
    /// Makes it a model of a program that is written for a PLC. From here on a name may also have `_` anywhere,
    /// letters of any script and the marks `.,[]%#-`, as in `belts[1].motor`, and needs no [instance](Self::instance).
    ///
    /// A PLC does not give [every operation](super::Op) the value that this crate does, so a log is not
    /// [followed](super::Controller::follow) through a scan that breaks an obligation. Its external functions are the
    /// PLC's own, so a failure that depends on one of their results is unknown.
    pub fn import(&mut self) {
        self.controller.import.get_or_insert_default();
    }

    /// Names something that no claim about an [imported](Self::import) program covers.
    pub fn leave_out(&mut self, what: &str) {
        let not_claimed = &mut self.controller.import.get_or_insert_default().not_claimed;
        if !not_claimed.iter().any(|known| known == what) {
            not_claimed.push(what.to_owned());
        }
    }

    /// Says that an [imported](Self::import) program has reals of 32 bits, so that no step to doubles holds of it.
    pub fn use_singles(&mut self) {
        self.controller.import.get_or_insert_default().has_singles = true;
    }

    /// Declares a `BOOL` that may be anything, but is the same in every scan. It is a register that takes the
    /// value of the input `name.in` at this point of the first scan.
    pub fn unknown_constant(&mut self, name: &str) -> Result<Expr, BuildError> {
        let constant = self.register(name, Type::Bool, None)?;
        let chosen = self.part(name, "in", Type::Bool, Role::Input)?;
        let is_first = self.is_first_scan()?;
        self.push(Stmt::when(&is_first, vec![Stmt::set(&constant, &chosen)?])?)?;
        Ok(Expr::from(&constant))
    }

    /// A temporary that is true in the first scan alone, from this point of the body on.
    pub(super) fn is_first_scan(&mut self) -> Result<Var, BuildError> {
        if let Some(known) = &self.first_scan {
            return Ok(known.clone());
        }
        let owner = self.controller.name.clone();
        let has_started = self.part(&owner, "started#", Type::Bool, Role::Register)?;
        let (is_first, read) = self.kept(&owner, "first#", Expr::from(&has_started).not()?)?;
        self.extend([read, Stmt::set(&has_started, true)?])?;
        Ok(self.first_scan.insert(is_first).clone())
    }
}
