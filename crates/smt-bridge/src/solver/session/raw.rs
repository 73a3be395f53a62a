//! A caller's own commands, for what the crate lacks.

use super::{Session, misuse};
use crate::SolverError;
use crate::parse::sexp::Sexp;
use crate::solver::transcript::Step;

/// One command on one line, which leaves the scopes and the protocol to the session.
fn checked(command: &str) -> Result<String, SolverError> {
    let parsed = Sexp::one(command)
        .map_err(|error| misuse(&format!("this is not one command: {}", error.message())))?;
    let [name, arguments @ ..] = parsed.as_list().unwrap_or_default() else {
        return Err(misuse("a command is a list"));
    };
    let is_protocol = |option: &Sexp<'_>| matches!(option.text, ":print-success" | ":regular-output-channel");
    if matches!(name.as_word(), Some("push" | "pop" | "reset" | "reset-assertions" | "exit"))
        || arguments.iter().any(is_protocol)
    {
        return Err(misuse("the session keeps the scopes and the protocol to itself"));
    }
    parsed.on_one_line().ok_or_else(|| misuse("a literal or a symbol of the command has a line break"))
}

impl Session {
    /// Adds a command that has no reply, such as `(minimize x!i)`, to the current scope.
    ///
    /// Terms display as the solver knows them, once they are asserted or [declared](Self::declare).
    ///
    /// ```
    /// use certes_smt_bridge::{Session, Solver, Sort, Status, Term};
    ///
    /// let x = Term::var("x", Sort::Int);
    /// let mut session = Session::new(&Solver::discover()?);
    /// session.declare([&x])?;
    /// session.tell(&format!("(assert (= {x} 7))"))?;
    /// assert_eq!(session.check()?, Status::Sat);
    /// assert!(session.ask(&format!("(get-value ({x}))"))?.contains('7'));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tell(&mut self, command: &str) -> Result<(), SolverError> {
        self.add(Step::Raw(checked(command)?))?;
        self.has_raw_commands = true;
        Ok(())
    }

    /// Sends a command that has one reply, such as `(get-objectives)` or `(get-proof)`, and gives that as text, which
    /// a [`Parser`](crate::parse::Parser) can read. It must leave the stack as it is.
    ///
    /// Straight after a check it is about that check. No values or core can be read after it.
    pub fn ask(&mut self, command: &str) -> Result<String, SolverError> {
        let question = checked(command)?;
        self.has_raw_commands = true;
        if self.verdict.take().is_some() && self.connection.is_some() {
            let watch = self.errand_watch();
            self.connection.take_if(|connection| connection.be_wary(&watch).is_err());
            return self.errand(&question, |reply| Ok(reply.to_owned()));
        }
        self.adapting(|this| {
            this.transcribe(&[])?;
            this.converse("", &question)
        })
    }
}

/// With the feature `smtlib`, a session is a back end for the driver of `smtlib-lowlevel` 0.4, with its deadlines.
#[cfg(feature = "smtlib")]
impl smtlib_lowlevel::backend::Backend for Session {
    fn exec(&mut self, command: smtlib_lowlevel::ast::Command<'_>) -> Result<String, smtlib_lowlevel::Error> {
        use smtlib_lowlevel::ast::{Command, Option as Setting};
        let text = command.to_string();
        let levels = |count: &dyn ToString| 0..count.to_string().parse().unwrap_or(1usize);
        let done = match command {
            Command::SetOption(Setting::PrintSuccess(_) | Setting::ProduceModels(_))
            | Command::SetLogic(_) => Ok(()),
            Command::Push(count) => {
                levels(&count).for_each(|_| self.push());
                Ok(())
            }
            Command::Pop(count) => levels(&count).try_for_each(|_| self.pop()),
            _ if ["(check", "(get", "(echo"].iter().any(|start| text.starts_with(start)) => {
                return Ok(self.ask(&text).map_err(std::io::Error::other)?);
            }
            _ => self.tell(&text),
        };
        done.map_err(std::io::Error::other)?;
        Ok("success".to_owned())
    }
}
