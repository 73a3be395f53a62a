//! The protocol with one live process. No verdict is read past a command that the solver dropped.

use std::fmt::Write;
use std::sync::Arc;

use smtlib_lowlevel::ast::{Command, InfoFlag, Option as Setting};
use smtlib_lowlevel::lexicon::{Numeral, Symbol};

use super::process::{Process, Watch, excerpt};
use super::reply;
use crate::{Profile, QueryLimits, Solver, SolverError};

#[derive(Debug)]
pub(super) struct Connection {
    process: Process,
    profile: Profile,
    /// The name and version that the solver reports.
    pub(super) identity: Arc<(String, String)>,
    /// What the process has been told.
    pub(super) limits: QueryLimits,
    pub(super) has_cores: bool,
    /// Whether acknowledgements are off. Each costs Z3 a write, and it reports a command that it drops
    /// without them, ahead of the verdict. Other solvers are not trusted to.
    is_quiet: bool,
}

impl Connection {
    pub(super) fn open(solver: &Solver, seed: Option<u32>, watch: Watch<'_>) -> Result<Self, SolverError> {
        let mut connection = Self {
            process: Process::start(solver)?,
            profile: solver.profile,
            identity: Arc::default(),
            limits: QueryLimits::new(),
            has_cores: false,
            is_quiet: false,
        };
        connection.configure(solver, seed, watch)?;
        let mut info = |flag| match connection.ask("", &Command::GetInfo(flag).to_string(), watch)?.as_str() {
            "unsupported" => Ok("unknown".to_owned()),
            text => reply::info(text),
        };
        connection.identity = Arc::new((info(InfoFlag::Name)?, info(InfoFlag::Version)?));
        Ok(connection)
    }

    /// Returns the process to the state it started in.
    pub(super) fn reset(&mut self, solver: &Solver, watch: Watch<'_>) -> Result<(), SolverError> {
        let mut commands = String::new();
        if std::mem::take(&mut self.is_quiet) {
            let _ = writeln!(commands, "{}", Command::SetOption(Setting::PrintSuccess(true)));
        }
        commands += &self.limit_commands(QueryLimits::new());
        // cvc5 does not acknowledge a reset, so it shares a line, and a reply, with the next command.
        let separator = if self.profile == Profile::Cvc5 { ' ' } else { '\n' };
        let _ = writeln!(
            commands,
            "{}{separator}{}",
            Command::Reset,
            Command::SetOption(Setting::PrintSuccess(true))
        );
        self.tell(&commands, watch)?;
        self.configure(solver, self.limits.seed(), watch)
    }

    fn configure(&mut self, solver: &Solver, seed: Option<u32>, watch: Watch<'_>) -> Result<(), SolverError> {
        let set = |setting| format!("{}\n", Command::SetOption(setting));
        self.tell(&(set(Setting::PrintSuccess(true)) + &set(Setting::ProduceModels(true))), watch)?;
        self.has_cores = true;
        for setting in [Setting::ProduceUnsatCores(true), Setting::ProduceUnsatAssumptions(true)] {
            match self.ask("", set(setting).trim_end(), watch)?.as_str() {
                "success" => {}
                "unsupported" => self.has_cores = false,
                other => return Err(SolverError::Nonsense(excerpt(other.as_bytes()))),
            }
        }
        let mut commands = String::new();
        if let Some(seed) = seed {
            commands += &match self.profile {
                Profile::Cvc5 => format!("(set-option :seed {seed})\n(set-option :sat-random-seed {seed})\n"),
                _ => set(Setting::RandomSeed(Numeral::from_u128(seed.into()))),
            };
            self.limits = self.limits.with_seed(seed);
        }
        for (name, value) in &solver.options {
            let _ = writeln!(commands, "(set-option :{name} {value})");
        }
        // Z3 allows every theory by default, and older versions lose some under `ALL`.
        if let Some(logic) = solver.logic.as_deref().or((self.profile != Profile::Z3).then_some("ALL")) {
            let _ = writeln!(commands, "{}", Command::SetLogic(Symbol(logic)));
        }
        self.tell(&commands, watch)
    }

    /// The commands that bring the process's limits to `wanted`. The seed stays.
    pub(super) fn limit_commands(&mut self, wanted: QueryLimits) -> String {
        let mut commands = String::new();
        if wanted.time() != self.limits.time() {
            let millis = wanted.time().map(|time| time.as_millis().clamp(1, i32::MAX as u128));
            let _ = match self.profile {
                Profile::Z3 => {
                    writeln!(commands, "(set-option :timeout {})", millis.unwrap_or(u32::MAX.into()))
                }
                Profile::Cvc5 => writeln!(commands, "(set-option :tlimit-per {})", millis.unwrap_or(0)),
                Profile::Standard => Ok(()),
            };
        }
        if wanted.resources() != self.limits.resources() {
            let units = Numeral::from_u128(wanted.resources().unwrap_or(0).into());
            let _ = writeln!(commands, "{}", Command::SetOption(Setting::ReproducibleResourceLimit(units)));
        }
        self.limits = self.limits.seed().map_or(wanted, |seed| wanted.with_seed(seed));
        commands
    }

    fn tell(&mut self, commands: &str, watch: Watch<'_>) -> Result<(), SolverError> {
        let mut input = commands.as_bytes();
        self.acknowledge(commands, &mut input, watch)?;
        self.process.expect_silence(input)
    }

    /// Sends commands, one to a line, and a question in a single write, and returns the question's reply.
    pub(super) fn ask(
        &mut self,
        commands: &str,
        question: &str,
        watch: Watch<'_>,
    ) -> Result<String, SolverError> {
        let hush = self.profile == Profile::Z3
            && !commands.is_empty()
            && !std::mem::replace(&mut self.is_quiet, true);
        let text = [if hush { "(set-option :print-success false)\n" } else { "" }, commands, question, "\n"]
            .concat();
        let mut input = text.as_bytes();
        if !self.is_quiet {
            self.acknowledge(commands, &mut input, watch)?;
        }
        let mut reply = String::from_utf8_lossy(self.process.reply(&mut input, watch)?).into_owned();
        // The standard leaves it open whether turning them off is itself acknowledged.
        if hush && reply == "success" {
            reply = String::from_utf8_lossy(self.process.reply(&mut input, watch)?).into_owned();
        }
        self.process.expect_silence(input).map(|()| reply)
    }

    fn acknowledge(
        &mut self,
        commands: &str,
        input: &mut &[u8],
        watch: Watch<'_>,
    ) -> Result<(), SolverError> {
        commands.lines().try_for_each(|command| match self.process.reply(input, watch)? {
            b"success" => Ok(()),
            b"unsupported" => Err(SolverError::Refused(format!("it lacks {}", excerpt(command.as_bytes())))),
            other => Err(SolverError::Nonsense(format!("expected `success`, found `{}`", excerpt(other)))),
        })
    }
}
