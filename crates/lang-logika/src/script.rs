use std::collections::{HashMap, HashSet};

use certes_syntax::{Diagnostic, Outline, Source, Span};
use certes_vcgen::{Budget, Conditions, Kind, Obligation, Pool, Program, Var};

use crate::Completion;
use crate::completion::{Written, completions};
use crate::lower::Unlisted;

/// A Logika script that is parsed and type-checked.
#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) source: Source,
    pub(crate) program: Program,
    pub(crate) remarks: Remarks,
}

/// What lowering learns besides the program.
#[derive(Clone, Debug, Default)]
pub(crate) struct Remarks {
    pub(crate) warnings: Vec<Diagnostic>,
    /// Each with the procedure that it concerns, or none for all.
    pub(crate) shortfalls: Vec<(Option<String>, Diagnostic)>,
    pub(crate) outline: Outline,
    /// The loops that are proved by their invariants.
    pub(crate) loops: Vec<(Span, Written)>,
    /// The counters of `for` loops, which no `Modifies` lists.
    pub(crate) counters: HashSet<Var>,
    /// For a loop with no `Modifies` and a record that it writes, the entries that list just the fields written.
    pub(crate) fields_written: HashMap<(Span, Var), Vec<String>>,
}

impl Script {
    /// The name of the procedure that holds the script's own statements.
    pub const TOP_LEVEL: &str = "top level";

    /// Parses and checks a script, and reports the first error or unsupported construct.
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        crate::lower::script(source, Unlisted::Nothing)
    }

    /// The script with what its loops lack: a `Modifies` where there is none, and the clauses that its proofs need.
    /// Those are also given as Slang. See [`Program::infer`].
    pub fn infer(&self, pool: &Pool, budget: &Budget) -> Result<(Self, Vec<Completion>), Diagnostic> {
        let open = self.with_open_frames()?;
        let inferred = open.program.infer(pool, budget).map_err(|error| diagnose(&self.source, &error))?;
        let mut completions = completions(&self.source, &open.remarks, &inferred);
        // A clause may need what the file cannot say there, such as a literal whose type it has not imported.
        for completion in &mut completions {
            completion.edit.take_if(|(span, text)| {
                let mut edited = self.source.text().to_owned();
                edited.replace_range(span.range(), text);
                Self::parse(&Source::new(self.source.name(), edited)).is_err()
            });
        }
        Ok((Self { program: inferred.program().clone(), ..open }, completions))
    }

    /// The obligations as Horn clauses, in which a loop with no `Modifies` may write anything. See
    /// [`Program::horn_clauses`].
    pub fn horn_clauses(&self) -> Result<certes_vcgen::smt::Horn, Diagnostic> {
        self.with_open_frames()?.program.horn_clauses().map_err(|error| diagnose(&self.source, &error))
    }

    fn with_open_frames(&self) -> Result<Self, Diagnostic> {
        crate::lower::script(&self.source, Unlisted::Inferred)
    }

    /// Whether it has a loop that [`infer`](Self::infer) could add to.
    pub fn has_loops(&self) -> bool {
        !self.remarks.loops.is_empty()
    }

    /// The program, whose spans point into the source.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The program's obligations and facts.
    pub fn conditions(&self) -> Result<Conditions, Diagnostic> {
        self.program.conditions().map_err(|error| diagnose(&self.source, &error))
    }

    /// What a reader of the verdicts should know, such as that justifications are not checked.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.remarks.warnings
    }

    /// An unsupported construct that gives Logika facts for this obligation which we lack. If there is
    /// one, a proof that fails says nothing. A proof, or an execution that fails, still stands.
    pub fn shortfall(&self, obligation: &Obligation) -> Option<&Diagnostic> {
        let applies = |owner: &Option<String>| owner.as_ref().is_none_or(|owner| owner == obligation.owner());
        let found = self.remarks.shortfalls.iter().find(|(owner, _)| applies(owner));
        found
            .filter(|_| !matches!(obligation.kind(), Kind::Modifies | Kind::Inference))
            .map(|(_, shortfall)| shortfall)
    }

    /// The declarations at the top level, and what each name refers to.
    pub fn outline(&self) -> &Outline {
        &self.remarks.outline
    }
}

pub(crate) fn diagnose(source: &Source, error: &certes_vcgen::Error) -> Diagnostic {
    let diagnostic =
        if error.is_limitation() { Diagnostic::unsupported } else { Diagnostic::error }(error.to_string());
    error.span().into_iter().fold(diagnostic, |diagnostic, span| diagnostic.at(source, span))
}
