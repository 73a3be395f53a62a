//! The verifier that Spin generates for a model.

use std::ffi::OsStr;

use certes_base::{Budget, StopReason};
use certes_lasso::Reason;

use super::child::Folder;
use super::{ExternalError, Halt};

/// The first search goes this deep, and each next one ten times as far.
const FIRST_DEPTH: u64 = 100_000;

pub(super) struct Verifier {
    folder: Folder,
    /// Its `pan.c`, as Spin wrote it.
    source: String,
}

/// Whose `accept` labels count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Watching {
    Processes,
    Claims,
}

/// What a search has found.
pub(super) struct Error {
    pub(super) message: String,
    /// The replay of the run to it.
    pub(super) transcript: String,
}

impl Verifier {
    pub(super) fn new(folder: Folder) -> Self {
        Self { source: read(&folder, "pan.c"), folder }
    }

    /// The number and the name of each kind of process that is a claim, from the source's table of kinds.
    fn numbered_claims(&self) -> impl Iterator<Item = (usize, &str)> {
        let table = self.source.lines().skip_while(|line| !line.starts_with("int Btypes[]")).skip(1);
        let rows = table.take_while(|line| !line.starts_with('}')).enumerate();
        rows.filter_map(|(number, row)| {
            Some((number, row.trim().strip_prefix("1,")?.trim().strip_prefix("/* ")?.strip_suffix(" */")?))
        })
    }

    pub(super) fn claims(&self) -> Vec<String> {
        self.numbered_claims().map(|(_, name)| name.to_owned()).collect()
    }

    /// The lines of the source that mark an `accept` label of a process. Those with more indentation are Spin's own.
    fn accept_marks(&self) -> Vec<&str> {
        let claims = Vec::from_iter(self.numbered_claims().map(|(number, _)| number));
        let owner = |line: &str| line.strip_prefix("\taccpstate[")?.split_once("][")?.0.parse::<usize>().ok();
        self.source.lines().filter(|line| owner(line).is_some_and(|owner| !claims.contains(&owner))).collect()
    }

    pub(super) fn has_accept_labels(&self) -> bool {
        !self.accept_marks().is_empty()
    }

    pub(super) fn compile(&self, compiler: &OsStr, watching: Watching, budget: &Budget) -> Result<(), Halt> {
        // A cycle through a process's label would pass for a run that the claim accepts.
        let dropped = if watching == Watching::Claims { self.accept_marks() } else { Vec::new() };
        let kept = Vec::from_iter(self.source.lines().filter(|line| !dropped.contains(line)));
        std::fs::write(self.folder.path().join("pan.c"), kept.join("\n") + "\n").map_err(|error| {
            ExternalError::Run { program: compiler.to_string_lossy().into_owned(), error }
        })?;
        let memory = budget.memory().map(|bytes| format!("-DMEMLIM={}", (bytes >> 20).max(1)));
        let flags = ["-w", "-O1", "-DNOREDUCE", "-DNOFAIR", "-DVECTORSZ=65000", "-o", "pan", "pan.c"]
            .into_iter()
            .chain(memory.as_deref())
            .chain((watching == Watching::Processes).then_some("-DNOCLAIM"));
        self.folder.run(compiler, &Vec::from_iter(flags), budget)?.succeeded()?;
        Ok(())
    }

    /// `None` only if a whole search has found no error.
    pub(super) fn search(
        &self,
        flags: &[&str],
        deepest: u64,
        budget: &Budget,
    ) -> Result<Option<Error>, Halt> {
        let pan = self.folder.path().join("pan").into_os_string();
        let run = |first: &str| self.folder.run(&pan, &[&[first, "-n"], flags].concat(), budget);
        let gave_up = |why: String| Err(Halt::Unknown(Reason::GaveUp(why)));
        let mut depth = FIRST_DEPTH.min(deepest);
        loop {
            let output = run(&format!("-m{depth}"))?;
            let says = |words: &str| output.text.contains(words);
            if let Some(message) = output.text.lines().find_map(|line| line.strip_prefix("pan:1: ")) {
                let transcript = format!("{message}\n{}", run("-r")?.text);
                return Ok(Some(Error { message: message.to_owned(), transcript }));
            } else if says("-DMEMLIM") || says("out of memory") {
                let limit = budget.memory().map(|bytes| Err(StopReason::Memory(bytes).into()));
                return limit.unwrap_or_else(|| gave_up("Spin ran out of memory".into()));
            }
            // A search that was cut short still says "errors: 0".
            let is_whole = output.is_success && says(", errors: 0") && !says("Search not completed");
            match (says("max search depth too small"), is_whole) {
                (true, _) if depth < deepest => depth = depth.saturating_mul(10).min(deepest),
                (true, _) => return gave_up(format!("Spin's search was cut off at depth {depth}")),
                (false, true) if self.has_untracked_c() => {
                    return gave_up("the model has C data that Spin does not compare between states".into());
                }
                (false, true) => return Ok(None),
                (false, false) => {
                    let is_statistic = |line: &str| {
                        ["elapsed time", "rate ", "trail"].iter().any(|words| line.contains(words))
                    };
                    let tells = |line: &str| {
                        (line.starts_with("pan") || line.contains("rror:")) && !is_statistic(line)
                    };
                    return Err(output.refusal(tells).into());
                }
            }
        }
    }

    /// Whether it keeps C data that is `"UnMatched"` or `"Hidden"`, as its source shows.
    fn has_untracked_c(&self) -> bool {
        read(&self.folder, "pan.h").contains("#define HAS_STACK") || self.source.contains(";\t/* Hidden */")
    }
}

fn read(folder: &Folder, file: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(folder.path().join(file)).unwrap_or_default()).into_owned()
}
