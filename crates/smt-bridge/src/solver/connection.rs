//! The protocol with one live process. No verdict is read past a command that the solver dropped.

use std::fmt::Write;

use super::dialect::Setup;
use super::process::{Process, Watch, excerpt};
use crate::{Profile, QueryLimits, Solver, SolverError};

const ACKNOWLEDGE: &str = "(set-option :print-success true)";

#[derive(Debug)]
pub(super) struct Connection {
    process: Process,
    profile: Profile,
    /// What the process has been told. There is no setup until it has taken all of one.
    pub(super) setup: Option<Setup>,
    limits: QueryLimits,
    /// Whether acknowledgements are off. Each costs Z3 a write, and it reports a command that it drops
    /// without them, ahead of the verdict. Other solvers are not trusted to.
    is_quiet: bool,
    /// Whether they must stay on, since a caller's own commands may have replies that we do not expect.
    is_wary: bool,
    /// Whether its latest verdict was `unknown`.
    pub(super) has_given_up: bool,
    /// The command whose reply was an error, or never came.
    pub(super) failed: String,
}

impl Connection {
    pub(super) fn start(solver: &Solver) -> Result<Self, SolverError> {
        Ok(Self {
            process: Process::start(solver)?,
            profile: solver.profile,
            setup: None,
            limits: QueryLimits::new(),
            is_quiet: false,
            is_wary: false,
            has_given_up: false,
            failed: String::new(),
        })
    }

    pub(super) fn configure(
        &mut self,
        solver: &Solver,
        setup: Setup,
        watch: Watch<'_>,
    ) -> Result<(), SolverError> {
        self.tell(&setup.commands(solver), watch)?;
        self.setup = Some(setup);
        Ok(())
    }

    /// Returns the process to the state it started in.
    pub(super) fn reset(&mut self, watch: Watch<'_>) -> Result<(), SolverError> {
        let mut commands = String::new();
        if std::mem::take(&mut self.is_quiet) {
            let _ = writeln!(commands, "{ACKNOWLEDGE}");
        }
        commands += &self.limit_commands(QueryLimits::new());
        // cvc5 does not acknowledge a reset, so it shares a line, and a reply, with the next command.
        let separator = if self.profile == Profile::Cvc5 { ' ' } else { '\n' };
        let _ = writeln!(commands, "(reset){separator}{ACKNOWLEDGE}");
        self.setup = None;
        self.tell(&commands, watch)
    }

    /// Has every command acknowledged from now on.
    pub(super) fn be_wary(&mut self, watch: Watch<'_>) -> Result<(), SolverError> {
        self.is_wary = true;
        if std::mem::take(&mut self.is_quiet) {
            self.tell(&format!("{ACKNOWLEDGE}\n"), watch)
        } else {
            Ok(())
        }
    }

    /// What must come before further commands. Once Z3 has spent its resources, it refuses a `push` until they are lifted.
    pub(super) fn recovery_commands(&mut self) -> String {
        let mut lifted = self.limits;
        if std::mem::take(&mut self.has_given_up) && self.profile == Profile::Z3 {
            lifted.resources = None;
        }
        self.limit_commands(lifted)
    }

    /// The commands that bring the process's limits on time and work to `wanted`.
    pub(super) fn limit_commands(&mut self, wanted: QueryLimits) -> String {
        let mut commands = String::new();
        if wanted.time() != self.limits.time() {
            let millis = wanted.time().map(|time| time.as_millis().clamp(1, i32::MAX as u128));
            let _ = match self.profile {
                Profile::Z3 => {
                    writeln!(commands, "(set-option :timeout {})", millis.unwrap_or(u32::MAX.into()))
                }
                Profile::Cvc5 => writeln!(commands, "(set-option :tlimit-per {})", millis.unwrap_or(0)),
                Profile::Yices | Profile::Bitwuzla | Profile::Standard => Ok(()),
            };
        }
        if wanted.resources() != self.limits.resources() {
            let units = wanted.resources().unwrap_or(0);
            let _ = writeln!(commands, "(set-option :reproducible-resource-limit {units})");
        }
        self.limits = wanted;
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
            && !self.is_wary
            && !commands.is_empty()
            && !std::mem::replace(&mut self.is_quiet, true);
        let text = [if hush { "(set-option :print-success false)\n" } else { "" }, commands, question, "\n"]
            .concat();
        let mut input = text.as_bytes();
        if !self.is_quiet {
            self.acknowledge(commands, &mut input, watch)?;
        }
        let mut reply = self.reply_to(question, &mut input, watch)?;
        // The standard leaves it open whether turning them off is itself acknowledged.
        if hush && reply == "success" {
            reply = self.reply_to(question, &mut input, watch)?;
        }
        self.process.expect_silence(input).map(|()| reply)
    }

    fn reply_to(
        &mut self,
        command: &str,
        input: &mut &[u8],
        watch: Watch<'_>,
    ) -> Result<String, SolverError> {
        let reply = self.process.reply(input, watch).and_then(|reply| match reply {
            b"unsupported" => Err(SolverError::Refused(format!("it lacks {}", excerpt(command.as_bytes())))),
            _ => Ok(String::from_utf8_lossy(reply).into_owned()),
        });
        reply.inspect_err(|_| self.failed = excerpt(command.as_bytes()))
    }

    fn acknowledge(
        &mut self,
        commands: &str,
        input: &mut &[u8],
        watch: Watch<'_>,
    ) -> Result<(), SolverError> {
        commands.lines().try_for_each(|command| match self.reply_to(command, input, watch)?.as_str() {
            "success" => Ok(()),
            other => Err(SolverError::Nonsense(format!(
                "expected `success`, found `{}`",
                excerpt(other.as_bytes())
            ))),
        })
    }
}
