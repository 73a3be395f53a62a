use std::env;
use std::fmt;
use std::path::Path;

use crate::term::symbol::builtin_identifier;
use crate::{SolverError, Theory};

/// Which solver's own options and habits to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// Z3.
    Z3,
    /// cvc5.
    Cvc5,
    /// Only what the SMT-LIB standard prescribes, and less if the solver refuses some of that.
    Standard,
    /// Yices 2, as `yices-smt2`.
    Yices,
    /// Bitwuzla.
    Bitwuzla,
}

impl Profile {
    fn of(word: &str) -> Option<Self> {
        let name = Path::new(word).file_name()?.to_str()?.to_lowercase();
        match name.split(['-', '.', '_']).next()? {
            "z3" => Some(Self::Z3),
            "cvc5" => Some(Self::Cvc5),
            "yices" => Some(Self::Yices),
            "bitwuzla" => Some(Self::Bitwuzla),
            _ => None,
        }
    }

    /// The flags that make the solver read commands from a pipe.
    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Z3 => &["-in"],
            Self::Cvc5 => &["--lang=smt2", "--incremental"],
            Self::Yices => &["--incremental", "--smt2-model-format"],
            Self::Bitwuzla | Self::Standard => &[],
        }
    }

    /// Whether the solver has every command that we use, so that a refusal is about the question.
    pub(super) fn is_complete(self) -> bool {
        matches!(self, Self::Z3 | Self::Cvc5)
    }
}

/// How to start a solver. Nothing runs until a [`Session`](crate::Session) or a pool asks a question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solver {
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
    pub(super) profile: Profile,
    pub(super) logic: Option<String>,
    pub(super) options: Vec<(String, String)>,
}

impl Solver {
    /// `z3` from `PATH`.
    pub fn z3() -> Self {
        Self::new("z3", [""; 0])
    }

    /// `cvc5` from `PATH`.
    pub fn cvc5() -> Self {
        Self::new("cvc5", [""; 0])
    }

    /// Any command that speaks SMT-LIB on its standard input and output. No shell is involved.
    ///
    /// If a word of it names z3, cvc5, yices or bitwuzla, as in `ssh host z3`, that profile is used, and the flags for
    /// reading from a pipe are added where missing.
    pub fn new(program: impl Into<String>, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let program = program.into();
        let mut arguments: Vec<String> = arguments.into_iter().map(Into::into).collect();
        let named = [&program].into_iter().chain(&arguments).find_map(|word| Profile::of(word));
        let profile = named.unwrap_or(Profile::Standard);
        for flag in profile.flags() {
            let name = flag.split('=').next().unwrap_or(flag);
            if !arguments.iter().any(|given| given.starts_with(name)) {
                arguments.push((*flag).to_owned());
            }
        }
        Self { program, arguments, profile, logic: None, options: Vec::new() }
    }

    /// [`Solver::new`] from one line, split into words as a POSIX shell would, or from a file's path.
    pub fn from_command_line(line: &str) -> Result<Self, SolverError> {
        let words = if Path::new(line).is_file() { Some(vec![line.to_owned()]) } else { shlex::split(line) };
        match words.as_deref() {
            Some([program, arguments @ ..]) => Ok(Self::new(program, arguments)),
            _ => Err(SolverError::Start {
                command: line.to_owned(),
                cause: "the command line is empty, or has an open quote".to_owned(),
            }),
        }
    }

    /// The command line in `CERTES_SOLVER`, else the first of [`Solver::installed`].
    pub fn discover() -> Result<Self, SolverError> {
        match env::var("CERTES_SOLVER") {
            Ok(line) if !line.trim().is_empty() => Self::from_command_line(&line),
            _ => Self::installed().into_iter().next().ok_or(SolverError::NotFound),
        }
    }

    /// Those of z3 and cvc5 that are on `PATH`, in that order.
    pub fn installed() -> Vec<Self> {
        let path = env::var_os("PATH").unwrap_or_default();
        let on_path = |solver: &Self| {
            let file = format!("{}{}", solver.program, env::consts::EXE_SUFFIX);
            env::split_paths(&path).any(|folder| folder.join(&file).is_file())
        };
        [Self::z3(), Self::cvc5()].into_iter().filter(on_path).collect()
    }

    /// Overrides the profile, as for a wrapper script. It adds no flags.
    #[must_use]
    pub fn with_profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// Sets a logic, such as `QF_BV`. The default allows every theory.
    pub fn with_logic(self, logic: &str) -> Result<Self, SolverError> {
        Ok(Self { logic: Some(builtin_identifier(logic, &[])?), ..self })
    }

    /// Sets an option when the process starts, such as `smt.mbqi` to `false`. The value is a symbol or a number.
    pub fn with_option(mut self, name: &str, value: &str) -> Result<Self, SolverError> {
        if value.parse::<f64>().is_err() {
            builtin_identifier(value, &[])?;
        }
        self.options.push((builtin_identifier(name, &[])?, value.to_owned()));
        Ok(self)
    }

    /// The profile in use.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// Whether terms may use a theory, itself or through an encoding. An unknown solver is taken to have them all.
    pub fn supports(&self, theory: Theory) -> bool {
        use Theory::*;
        match self.profile {
            Profile::Yices => !matches!(theory, Quantifiers | Floats | Sequences),
            Profile::Bitwuzla => !matches!(theory, Integers | Reals | Nonlinear | Sequences | Datatypes),
            Profile::Z3 | Profile::Cvc5 | Profile::Standard => true,
        }
    }

    /// What to call a solver that does not say.
    pub(super) fn short_name(&self) -> String {
        match (self.profile, Path::new(&self.program).file_name()) {
            (Profile::Standard, Some(file)) => file.to_string_lossy().into_owned(),
            (profile, _) => format!("{profile:?}"),
        }
    }

    /// Whether the program may be a wrapper, whose own children must be killed with it. The others stay
    /// in our process group, where Ctrl-C reaches them and `ssh` can ask for a password.
    pub(super) fn needs_own_group(&self) -> bool {
        Profile::of(&self.program).is_none() && !Path::new(&self.program).ends_with("ssh")
    }
}

impl fmt::Display for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.program)?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {argument}"))
    }
}
