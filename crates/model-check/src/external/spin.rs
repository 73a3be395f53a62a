//! Spin, for Promela models.

use std::ffi::OsString;
use std::path::PathBuf;

use certes_base::Budget;
use certes_lasso::{Answer, Oracle, Reason, Trace};
use certes_mtl_core::{Atom, Formula};

use super::child::{Folder, Output};
use super::never::{MARK, claim};
use super::pan::{Error, Verifier, Watching};
use super::{ExternalError, Halt, answered, refuted};
use crate::Verdict;
use crate::tableau::Gates;

/// How Spin's errors begin.
const ASSERTION: &str = "assertion violated";
const CYCLE: &str = "acceptance cycle";
const CLAIM_ENDS: &str = "end state in claim reached";

/// A property that a Promela model states.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stated {
    /// No assertion fails, and no index lies outside its array.
    Assertions,
    /// Where no process can move, each has ended or stands at an `end` label.
    EndStates,
    /// No run passes the `accept` labels of its processes infinitely often.
    AcceptLabels,
    /// The `ltl` block or the never claim of this name.
    Claim(String),
}

/// Asks Spin, which needs a C compiler. A witness is the trail as Spin's verifier replays it.
///
/// One tick is one step of one process: a statement, a rendezvous, or a whole `d_step` or unblocked
/// `atomic` sequence. Statement merging and partial-order reduction are off, since both lose steps.
/// Where no process can move, the last state repeats. No fairness is assumed. A `hidden` variable is part of
/// the state like any other.
///
/// The model's embedded C code is compiled and run.
#[derive(Clone, Debug)]
pub struct Spin {
    model: PathBuf,
    program: OsString,
    arguments: Vec<OsString>,
    /// Each macro's name and value.
    constants: Vec<(String, String)>,
    compiler: OsString,
    deepest: u64,
}

impl Spin {
    /// Checks the Promela file at this path. For a formula, its own `ltl` blocks, never claims and
    /// `accept` labels are set aside.
    pub fn new(model: impl Into<PathBuf>) -> Self {
        Self {
            model: model.into(),
            program: "spin".into(),
            arguments: Vec::new(),
            constants: Vec::new(),
            compiler: "cc".into(),
            deepest: 10_000_000,
        }
    }

    /// Runs this program in place of `spin`, with these arguments before the others.
    #[must_use]
    pub fn with_command(
        self,
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        Self { program: program.into(), arguments: arguments.into_iter().map(Into::into).collect(), ..self }
    }

    /// Defines a macro as a word or a number. A model that defines it too must do so under `#ifndef`, or
    /// it is refused, since its own value would win.
    #[must_use]
    pub fn with_constant(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.constants.push((name.into(), value.into()));
        self
    }

    /// Compiles the verifier with this program in place of `cc`.
    #[must_use]
    pub fn with_compiler(self, compiler: impl Into<OsString>) -> Self {
        Self { compiler: compiler.into(), ..self }
    }

    /// How deep the search may go before its answer is unknown. The default is 10^7.
    #[must_use]
    pub fn with_depth(self, deepest: u64) -> Self {
        Self { deepest, ..self }
    }

    fn ask(&self, formula: &Formula<Atom>, budget: &Budget) -> Result<Answer<Atom, String>, Halt> {
        let gates = Gates::violating(formula);
        let verifier = self.generated(&claim(&gates, budget)?, budget)?;
        verifier.compile(&self.compiler, Watching::Claims, budget)?;
        match verifier.search(&["-a", "-N", "certes"], self.deepest, budget)? {
            None => Ok(Answer::Holds),
            Some(Error { message, transcript }) if message.starts_with(CYCLE) => {
                Ok(refuted(formula, lasso(&transcript, &gates).into_iter(), &transcript))
            }
            Some(error) => Err(self.refusal(error).into()),
        }
    }

    /// Checks what the model itself states, as Spin means it: its assertions, its `accept` labels, and each of its
    /// `ltl` blocks and never claims. If it has none of the last, its end states are checked too.
    pub fn check_own(&self, budget: &Budget) -> Result<Vec<(Stated, Verdict<String>)>, ExternalError> {
        let verifier = match self.generated("", budget) {
            Ok(verifier) => verifier,
            Err(Halt::Unknown(reason)) => return Ok(vec![(Stated::Assertions, Verdict::Unknown(reason))]),
            Err(Halt::Failed(error)) => return Err(error),
        };
        let claims = verifier.claims();
        let mut questions = vec![Stated::Assertions];
        questions.extend(claims.is_empty().then_some(Stated::EndStates));
        questions.extend(verifier.has_accept_labels().then_some(Stated::AcceptLabels));
        questions.extend(claims.into_iter().map(Stated::Claim));

        let (mut findings, mut compiled) = (Vec::<(_, Verdict<_>)>::new(), None);
        for stated in questions {
            // The assertion that ends a claim cannot be told from one of the model's.
            let may_assert = findings.first().is_none_or(|(_, first)| matches!(first, Verdict::Holds(_)));
            let (watching, flags, signs): (_, &[&str], &[&str]) = match &stated {
                Stated::Assertions => (Watching::Processes, &["-E"], &[ASSERTION]),
                Stated::EndStates => (Watching::Processes, &["-A"], &["invalid end state"]),
                Stated::AcceptLabels => {
                    (Watching::Processes, &["-A", "-E", "-a"], &[CYCLE, "accept stutter"])
                }
                Stated::Claim(name) => {
                    (Watching::Claims, &["-a", "-N", name], &[CYCLE, CLAIM_ENDS, ASSERTION])
                }
            };
            let mut search = || {
                if compiled != Some(watching) {
                    verifier.compile(&self.compiler, watching, budget)?;
                    compiled = Some(watching);
                }
                verifier.search(flags, self.deepest, budget)
            };
            let verdict = match search() {
                Ok(None) => Verdict::Holds(None),
                Ok(Some(error)) if error.message.starts_with(ASSERTION) && !may_assert => {
                    Verdict::Unknown(Reason::GaveUp(format!("Spin stopped at `{}`", error.message)))
                }
                Ok(Some(error)) if signs.iter().any(|sign| error.message.starts_with(sign)) => {
                    Verdict::Refuted(Some(error.transcript))
                }
                Ok(Some(error)) => return Err(self.refusal(error)),
                Err(Halt::Unknown(reason)) => Verdict::Unknown(reason),
                Err(Halt::Failed(error)) => return Err(error),
            };
            findings.push((stated, verdict));
        }
        Ok(findings)
    }

    fn refusal(&self, error: Error) -> ExternalError {
        ExternalError::Refused { program: self.program.to_string_lossy().into_owned(), output: error.message }
    }

    fn generated(&self, claim: &str, budget: &Budget) -> Result<Verifier, Halt> {
        let unreadable =
            |error| ExternalError::Run { program: self.program.to_string_lossy().into_owned(), error };
        let path = std::path::absolute(&self.model).map_err(unreadable)?;
        let path = path.to_str().filter(|path| !path.contains(['"', '\n', '\r']));
        let path = path.ok_or_else(|| {
            unreadable(std::io::Error::other("the model's path cannot stand in an #include"))
        })?;
        let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        // Spin leaves a `hidden` variable out of the state, and so merges states that differ in it.
        let mut text = format!("#define hidden\n#include \"{path}\"\n{claim}");
        for (name, value) in &self.constants {
            if !is_plain(name) || !is_plain(value) {
                let why = std::io::Error::other("a Promela constant and its value must be words or numbers");
                return Err(unreadable(why).into());
            }
            // The macro stands for one of ours, so it follows a change to that only if the model left it alone.
            text = format!(
                "#define certes_value_{name} {value}\n#define {name} certes_value_{name}\n{text}\
                 #undef certes_value_{name}\n#define certes_value_{name} 1987654321\n#if {name} != 1987654321\n\
                 #error the model sets {name} itself: put its definition under ifndef\n#endif\n"
            );
        }
        let folder = Folder::with("claim.pml", &text, &self.program)?;
        // These optimisations reset or hide variables that the model no longer reads, though an atom may.
        let arguments =
            [&self.arguments[..], &["-a", "-o1", "-o2", "-o3", "claim.pml"].map(OsString::from)].concat();
        folder.run(&self.program, &arguments, budget)?.succeeded().and_then(|output: Output| {
            if output.text.contains("Error") { Err(output.refusal(|_| true)) } else { Ok(()) }
        })?;
        Ok(Verifier::new(folder))
    }
}

/// The atoms' values at each move of the claim.
fn lasso(transcript: &str, gates: &Gates<Atom>) -> Option<Trace<Atom>> {
    let (mut letters, mut loop_start) = (Vec::<usize>::new(), None);
    for line in transcript.lines() {
        loop_start = loop_start.or(line.contains("<<<<<START OF CYCLE>>>>>").then_some(letters.len()));
        letters.extend(line.strip_prefix(MARK).and_then(|letter| letter.trim().parse::<usize>().ok()));
    }
    let empty = Trace::lasso(letters.len(), loop_start?).ok()?;
    let mut atoms = gates.atoms.iter().enumerate();
    atoms.try_fold(empty, |trace, (bit, atom)| {
        trace.with(atom.clone(), letters.iter().map(|letter| letter >> bit & 1 == 1)).ok()
    })
}

impl Oracle<Atom> for Spin {
    type Witness = String;
    type Error = ExternalError;

    fn check(
        &mut self,
        formula: &Formula<Atom>,
        budget: &Budget,
    ) -> Result<Answer<Atom, String>, ExternalError> {
        answered(self.ask(formula, budget))
    }
}
