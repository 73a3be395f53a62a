//! NuSMV and nuXmv, in batch mode.

use std::ffi::OsString;
use std::fmt::Write;

use certes_base::Budget;
use certes_lasso::read::{self, ReadError, Request};
use certes_lasso::{Answer, Oracle, Reason, Trace, Vacuity};
use certes_mtl_core::ltl::{self, ExportError, Syntax};
use certes_mtl_core::{Atom, AtomKind, Formula, Operand, Span};
use indexmap::IndexSet;

use super::child::{Folder, Output};
use super::{ExternalError, Halt, answered, refuted};

const SPECIFICATIONS: [&str; 6] = ["SPEC", "CTLSPEC", "LTLSPEC", "INVARSPEC", "PSLSPEC", "COMPUTE"];
#[rustfmt::skip]
const OTHER_SECTIONS: [&str; 19] = [
    "MODULE", "VAR", "IVAR", "FROZENVAR", "FUN", "DEFINE", "MDEFINE", "CONSTANTS", "ASSIGN", "INIT", "TRANS", "INVAR",
    "URGENT", "FAIRNESS", "JUSTICE", "COMPASSION", "ISA", "PRED", "MIRROR",
];

/// Asks the BDD engine of NuSMV or nuXmv, with intervals unrolled into `X`. A witness is the trace as
/// the checker printed it.
///
/// It cannot tell whether a finite bound exists, and gets slow from widths of about 100.
#[derive(Clone, Debug)]
pub struct NuSmv {
    program: OsString,
    arguments: Vec<OsString>,
    /// The model without its specifications, split where `main`'s sections may go.
    parts: [String; 2],
}

impl NuSmv {
    /// `model` is the text of an SMV file. Its own specifications are left out.
    pub fn new(model: &str) -> Self {
        let (mut parts, mut part) = ([String::new(), String::new()], 0);
        let (mut is_kept, mut last_word, mut is_in_main) = (true, "", false);
        for token in tokens(model) {
            let is_section = OTHER_SECTIONS.contains(&token);
            part += usize::from(part == 0 && is_in_main && token == "MODULE");
            is_in_main |= (last_word, token) == ("MODULE", "main");
            is_kept = is_section || is_kept && !SPECIFICATIONS.contains(&token);
            // Line ends stay, so that the checker's messages name the right lines.
            parts[part].extend(token.chars().filter(|&c| is_kept || c == '\n'));
            last_word = if token.starts_with(char::is_alphabetic) { token } else { last_word };
        }
        Self { program: "NuSMV".into(), arguments: Vec::new(), parts }
    }

    /// Runs this program in place of `NuSMV`, with these arguments before the file's name.
    #[must_use]
    pub fn with_command(
        self,
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        Self { program: program.into(), arguments: arguments.into_iter().map(Into::into).collect(), ..self }
    }

    /// Whether the model has a fairness condition, which every answer then takes as given.
    pub fn assumes_fairness(&self) -> bool {
        self.has_section(&["FAIRNESS", "JUSTICE", "COMPASSION"])
    }

    fn has_section(&self, keywords: &[&str]) -> bool {
        self.parts.iter().flat_map(|part| tokens(part)).any(|word| keywords.contains(&word))
    }

    /// Runs the checker on the model with these further sections in `main`.
    fn run(&self, flags: &[&str], sections: &str, budget: &Budget) -> Result<Output, Halt> {
        // The first part may end in a comment, unless the second follows on its line.
        let gap = if self.parts[1].is_empty() { "\n" } else { " " };
        let file = format!("{}{gap}{sections} {}\n", self.parts[0], self.parts[1]);
        let own = flags.iter().chain(&["model.smv"]).map(OsString::from);
        let arguments = Vec::from_iter(self.arguments.iter().cloned().chain(own));
        Ok(Folder::with("model.smv", &file, &self.program)?
            .run(&self.program, &arguments, budget)?
            .succeeded()?)
    }

    /// Why a run may end. The checker ignores such runs, and cannot tell what they have broken.
    fn ending(&self, budget: &Budget) -> Result<Option<Reason>, ExternalError> {
        // Assignments alone always allow a step.
        if !self.has_section(&["TRANS", "INVAR"]) {
            return Ok(None);
        }
        let output = match self.run(&["-ctt"], "", budget) {
            Ok(output) => output,
            Err(Halt::Unknown(reason)) => return Ok(Some(reason)),
            Err(Halt::Failed(error)) => return Err(error),
        };
        let says = |words: &str| output.text.contains(words);
        let why =
            "the checker ignores runs that end, and this model may have one; our own engines judge those";
        let goes_on = says("The transition relation is total") || says("so the machine is deadlock-free");
        Ok((!goes_on).then(|| Reason::GaveUp(why.into())))
    }

    fn ask(&self, formula: &Formula<Atom>, budget: &Budget) -> Result<Answer<Atom, String>, Halt> {
        let atoms = IndexSet::<&Atom>::from_iter(formula.atoms());
        let name = |index: usize| {
            Atom::new(AtomKind::Test(Operand::Name(format!("certes_atom_{index}"))), Span::default())
        };
        let (names, mut sections) = (Vec::from_iter((0..atoms.len()).map(name)), String::new());
        for (name, &atom) in names.iter().zip(&atoms) {
            let text =
                ltl::export(&Formula::atom(atom.clone()), Syntax::NuSmv).map_err(ExternalError::from)?;
            let _ = write!(sections, "DEFINE {name} := {text}; ");
        }
        let renamed = formula.map(|atom| name(atoms.get_index_of(atom).unwrap_or(0)));
        let ltl = ltl::export(&renamed, Syntax::NuSmv)
            .map_err(|error: ExportError| Halt::Unknown(Reason::GaveUp(error.to_string())))?;
        let output = self.run(&[], &format!("{sections}LTLSPEC {ltl};"), budget)?;
        let verdicts = output.text.lines().filter(|line| line.starts_with("-- specification"));
        match Vec::from_iter(verdicts.filter_map(|line| Some(line.trim_end().rsplit_once(" is ")?.1)))[..] {
            ["true"] => Ok(Answer::Holds),
            ["false"] => {
                let transcript = &output.text[output.text.find("-- specification").unwrap_or(0)..];
                let lassos = lassos(transcript, &names).into_iter().filter_map(|read| {
                    let empty = Trace::lasso(read.length(), read.loop_start()?).ok()?;
                    let values = |name| {
                        (0..read.length() as u64).map(|time| read.value(name, time)).collect::<Vec<_>>()
                    };
                    atoms
                        .iter()
                        .zip(&names)
                        .try_fold(empty, |trace, (&atom, name)| trace.with(atom.clone(), values(name)).ok())
                });
                Ok(refuted(formula, lassos, transcript))
            }
            _ => Err(output.refusal(|_| true).into()),
        }
    }
}

/// A lasso for each loop marker, longest first. One of them is fair, and so then is each before it.
fn lassos(transcript: &str, names: &[Atom]) -> Vec<Trace<Atom>> {
    let read = |row| {
        read::nusmv_text(
            transcript.as_bytes(),
            &Request::new(names).with_loop_start(row),
            &Budget::unlimited(),
        )
        .map(|reading| reading.trace)
    };
    match read(None) {
        Err(ReadError::WhichLoop { rows }) => rows.into_iter().flat_map(|row| read(Some(row))).collect(),
        only => only.into_iter().collect(),
    }
}

/// Splits a model into comments, words and single characters.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let length = match () {
            () if rest.starts_with("/--") => rest.find("--/").map(|end| end + 3),
            () if rest.starts_with("--") => rest.find('\n'),
            () if first.is_alphabetic() || first == '_' => {
                rest.find(|c: char| !c.is_alphanumeric() && !"_$#-".contains(c))
            }
            () => Some(first.len_utf8()),
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    })
}

impl Oracle<Atom> for NuSmv {
    type Witness = String;
    type Error = ExternalError;

    fn check(
        &mut self,
        formula: &Formula<Atom>,
        budget: &Budget,
    ) -> Result<Answer<Atom, String>, ExternalError> {
        answered(self.ask(formula, budget))
    }

    fn vacuity(
        &mut self,
        formula: &Formula<Atom>,
        budget: &Budget,
    ) -> Result<Option<Vacuity>, ExternalError> {
        let vacuity = InfiniteRuns(self).vacuity(formula, budget)?;
        if vacuity.as_ref().is_some_and(Vacuity::checks_nothing) {
            return Ok(vacuity);
        }
        Ok(self.ending(budget)?.map(Vacuity::RunsInDoubt).or(vacuity))
    }
}

/// The checker with the usual test for vacuity, which knows nothing of runs that end.
struct InfiniteRuns<'a>(&'a NuSmv);

impl Oracle<Atom> for InfiniteRuns<'_> {
    type Witness = String;
    type Error = ExternalError;

    fn check(
        &mut self,
        formula: &Formula<Atom>,
        budget: &Budget,
    ) -> Result<Answer<Atom, String>, ExternalError> {
        answered(self.0.ask(formula, budget))
    }
}
