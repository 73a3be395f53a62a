//! What a solver lacks, and how a process is set up to do without it.

use crate::theory::Theories;
use crate::{Profile, Solver, Theory};

/// The parts of SMT-LIB that we can do without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Lacks {
    /// `get-info`. The solver is then known by its command.
    pub(super) info: bool,
    /// Unsat cores of any kind. A core then has everything.
    pub(super) cores: bool,
    /// Cores of named assertions beside assumptions. A tracked assertion then hangs on an assumption of its own.
    pub(super) named_cores: bool,
    pub(super) models: bool,
    /// Scopes, assumptions and a second check. Each check then gets a process of its own.
    pub(super) scopes: bool,
    /// The logic `ALL`. It then gets the one that the assertions need.
    pub(super) logic_all: bool,
    pub(super) seed: bool,
    pub(super) resource_limit: bool,
    /// Datatypes, and conversions between integers and bit-vectors. They are then encoded.
    pub(super) datatypes: bool,
    pub(super) constant_arrays: bool,
}

impl Lacks {
    pub(super) fn of(profile: Profile) -> Self {
        let small = Self { named_cores: true, resource_limit: true, ..Self::default() };
        match profile {
            Profile::Z3 | Profile::Cvc5 | Profile::Standard => Self::default(),
            Profile::Yices => Self { datatypes: true, constant_arrays: true, ..small },
            Profile::Bitwuzla => Self { info: true, ..small },
        }
    }

    /// What it lacks while the assertions use these theories. Yices has another engine for nonlinear arithmetic.
    pub(super) fn with_theories(self, profile: Profile, theories: Theories) -> Self {
        let is_nonlinear = profile == Profile::Yices && theories.has(Theory::Nonlinear);
        Self { cores: self.cores || is_nonlinear, logic_all: self.logic_all || is_nonlinear, ..self }
    }

    /// The same without what a command asks for, if we can do without that and have not been.
    pub(super) fn without(mut self, command: &str) -> Option<Self> {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| command.starts_with(prefix));
        let part = match command {
            _ if starts(&["(get-info"]) => &mut self.info,
            _ if starts(&["(set-option :produce-unsat", "(get-unsat", "(assert (! "]) => &mut self.cores,
            _ if starts(&["(set-option :produce-models"]) => &mut self.models,
            _ if starts(&["(push", "(pop", "(check-sat-assuming"]) => &mut self.scopes,
            _ if starts(&["(set-option :random-seed"]) => &mut self.seed,
            _ if starts(&["(set-option :reproducible-resource-limit"]) => &mut self.resource_limit,
            _ if starts(&["(declare-datatypes"]) => &mut self.datatypes,
            "(set-logic ALL)" => &mut self.logic_all,
            _ => return None,
        };
        (!std::mem::replace(part, true)).then_some(self)
    }

    /// The smallest subset of the standard in which a question can be put, unless that is what this is.
    pub(super) fn smallest(self) -> Option<Self> {
        let smallest = Self {
            cores: true,
            scopes: true,
            logic_all: true,
            datatypes: true,
            constant_arrays: true,
            ..self
        };
        (smallest != self).then_some(smallest)
    }
}

/// What will be asked of a process besides verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Needs {
    pub(crate) models: bool,
    pub(crate) cores: bool,
}

impl Default for Needs {
    /// Nothing says beforehand whether a session's values will be read. Its first tracked assertion tells of cores.
    fn default() -> Self {
        Self { models: true, cores: false }
    }
}

/// What a process must be told before anything else, and cannot be told again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Setup {
    pub(super) needs: Needs,
    has_named_cores: bool,
    pub(super) seed: Option<u32>,
    logic: Option<String>,
}

impl Setup {
    pub(super) fn new(
        solver: &Solver,
        lacks: Lacks,
        needs: Needs,
        seed: Option<u32>,
        theories: Theories,
    ) -> Self {
        let logic = match solver.profile {
            _ if solver.logic.is_some() => solver.logic.clone(),
            // Z3 allows every theory by default, and older versions lose some under `ALL`.
            Profile::Z3 => None,
            _ if !lacks.logic_all => Some("ALL".to_owned()),
            Profile::Yices if theories.has(Theory::BitVectors) => Some("QF_AUFBVNIA".to_owned()),
            Profile::Yices => Some("QF_AUFNIRA".to_owned()),
            _ => Some(theories.logic()),
        };
        Self {
            needs: Needs { models: needs.models && !lacks.models, cores: needs.cores && !lacks.cores },
            has_named_cores: !lacks.named_cores,
            seed: if lacks.seed { None } else { seed },
            logic,
        }
    }

    /// The commands, one to a line.
    pub(super) fn commands(&self, solver: &Solver) -> String {
        let mut options = vec![("print-success", "true".to_owned())];
        for (name, is_wanted) in [
            ("produce-models", self.needs.models),
            ("produce-unsat-cores", self.needs.cores && self.has_named_cores),
            ("produce-unsat-assumptions", self.needs.cores),
        ] {
            options.extend(is_wanted.then(|| (name, "true".to_owned())));
        }
        if let Some(seed) = self.seed {
            let names: &[&str] = match solver.profile {
                Profile::Cvc5 => &["seed", "sat-random-seed"],
                Profile::Bitwuzla => &["seed"],
                _ => &["random-seed"],
            };
            options.extend(names.iter().map(|&name| (name, seed.to_string())));
        }
        options.extend(solver.options.iter().map(|(name, value)| (name.as_str(), value.clone())));
        let options = options.iter().map(|(name, value)| format!("(set-option :{name} {value})\n"));
        options.chain(self.logic.iter().map(|logic| format!("(set-logic {logic})\n"))).collect()
    }
}
