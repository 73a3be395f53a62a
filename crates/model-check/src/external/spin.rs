//! Spin, for Promela models.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use certes_base::{Budget, StopReason};
use certes_lasso::{Answer, Oracle, Reason, Trace};
use certes_mtl_core::{Atom, Formula};

use super::child::{Folder, Output};
use super::never::{MARK, claim};
use super::{ExternalError, Halt, answered, refuted};
use crate::tableau::Gates;

/// The first search goes this deep, and each next one ten times as far.
const FIRST_DEPTH: u64 = 100_000;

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
    /// Checks the Promela file at this path. Its own `ltl` formulas and never claims are set aside.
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
        let folder = self.compiled(&claim(&gates, budget)?, budget)?;
        let pan = folder.path().join("pan").into_os_string();
        let mut depth = FIRST_DEPTH.min(self.deepest);
        let output = loop {
            let output = folder.run(&pan, &["-a", "-n", "-N", "certes", &format!("-m{depth}")], budget)?;
            // A search that was cut short still says "errors: 0".
            match output.text.contains("max search depth too small")
                && !output.text.contains("acceptance cycle (")
            {
                true if depth < self.deepest => depth = depth.saturating_mul(10).min(self.deepest),
                true => {
                    return Err(Halt::Unknown(Reason::GaveUp(format!(
                        "Spin's search was cut off at depth {depth}"
                    ))));
                }
                false => break output,
            }
        };
        let says = |words: &str| output.text.contains(words);
        if says("acceptance cycle (") {
            let transcript = folder.run(&pan, &["-r", "-n", "-N", "certes"], budget)?.text;
            Ok(refuted(formula, lasso(&transcript, &gates).into_iter(), &transcript))
        } else if says("-DMEMLIM") || says("out of memory") {
            Err(budget
                .memory()
                .map_or(Halt::Unknown(Reason::GaveUp("Spin ran out of memory".into())), |bytes| {
                    StopReason::Memory(bytes).into()
                }))
        } else if output.is_success && says(", errors: 0") && !says("Search not completed") {
            Ok(if has_untracked_c(&folder) {
                Answer::Unknown(Reason::GaveUp(
                    "the model has C data that Spin does not compare between states".into(),
                ))
            } else {
                Answer::Holds
            })
        } else {
            Err(output.refusal(|line| line.starts_with("pan:") && !line.contains("trail")).into())
        }
    }

    fn compiled(&self, claim: &str, budget: &Budget) -> Result<Folder, Halt> {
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
        let memory = budget.memory().map(|bytes| format!("-DMEMLIM={}", (bytes >> 20).max(1)));
        let flags = ["-w", "-O1", "-DNOREDUCE", "-DNOFAIR", "-DVECTORSZ=65000", "-o", "pan", "pan.c"]
            .into_iter()
            .chain(memory.as_deref());
        folder.run(&self.compiler, &Vec::from_iter(flags.map(OsStr::new)), budget)?.succeeded()?;
        Ok(folder)
    }
}

/// Whether the verifier keeps C data that is `"UnMatched"` or `"Hidden"`, as its source shows.
fn has_untracked_c(folder: &Folder) -> bool {
    let has = |file: &str, mark: &str| {
        std::fs::read(folder.path().join(file))
            .is_ok_and(|text| String::from_utf8_lossy(&text).contains(mark))
    };
    has("pan.h", "#define HAS_STACK") || has("pan.c", ";\t/* Hidden */")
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
