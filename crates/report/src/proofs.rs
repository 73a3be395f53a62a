//! What proving a program finds besides verdicts.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::verdict::Verdict;

/// Variables with their values, as the program's language writes them.
pub type Values = IndexMap<String, String>;

/// How one program came out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileResult {
    /// Its path.
    pub name: String,
    /// Its verdict.
    pub verdict: Verdict,
    /// How many of the report's claims are about it.
    pub claims: usize,
    /// What else its summary says, if its proofs were tried.
    pub tally: Option<Tally>,
}

/// What a program's summary says besides the verdicts of its claims.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Tally {
    /// Of a program with obligations.
    Program {
        /// How many it has.
        obligations: usize,
        /// How many are proved vacuously.
        vacuous: usize,
        /// How many are unknown only because they rest on one that is not proved.
        dependent: usize,
        /// Whether some proof assumes that a loop ends.
        partial: bool,
        /// The premises, with their places.
        given: Vec<String>,
    },
    /// Of a controller.
    Controller {
        /// Whether its proofs take `REAL` for real numbers.
        reals: bool,
        /// How many warnings say that its claims may hold for an empty reason.
        doubts: usize,
    },
}

/// Why a proof fails.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Disproof {
    /// Whether a run shows the claim false. If not, it may be true.
    pub real: bool,
    /// What shows it.
    #[serde(flatten)]
    pub shown: Shown,
}

/// The values at which a proof fails.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Shown {
    /// A state in which a bound on an expectation is exceeded.
    Bound {
        /// Whether evaluation confirmed the solver's values.
        checked: bool,
        /// The state.
        values: Values,
        /// What the program chooses from there.
        choices: Values,
        /// The two sides of the comparison.
        sides: Vec<Side>,
        /// The statements that account for the difference.
        blame: Vec<Blame>,
    },
    /// An execution that breaks the claim.
    Execution {
        /// The values where it does.
        values: Values,
        /// The values that it starts with.
        inputs: Values,
        /// What it chooses, in order.
        choices: Vec<(String, String)>,
        /// The inputs that have changed since.
        #[serde(default)]
        changed: Values,
    },
    /// A state that the annotations allow, and that no execution was found to reach.
    Gap {
        /// The state.
        values: Values,
        /// Whether evaluation confirmed the solver's values.
        checked: bool,
        /// How many iterations of each loop were searched.
        iterations: Option<usize>,
    },
    /// The claim's `witness` or `step`.
    Scans {
        /// What fails in the last scan.
        note: Option<String>,
    },
}

/// One side of a comparison that fails.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    /// What it is.
    pub name: String,
    /// Its value, if that could be computed.
    pub value: Option<String>,
}

/// A statement that accounts for a failure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Blame {
    /// Its line.
    pub line: Option<usize>,
    /// What it is.
    pub description: String,
}

/// Whether a place in a program can be reached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reach {
    /// The program.
    pub file: String,
    /// The place's line.
    pub line: Option<usize>,
    /// What kind of place it is.
    pub condition: String,
    /// The answer, if the solver gave one.
    pub satisfiable: Option<bool>,
}

/// What inference added to a loop.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Completion {
    /// The program.
    pub file: String,
    /// The loop's line.
    pub line: usize,
    /// The arguments that its `Invariant` lacks, in the program's language.
    pub arguments: Vec<String>,
    /// A measure that shows it to end.
    pub decreases: Option<String>,
    /// What adds the arguments to the file.
    pub edit: Option<Edit>,
}

/// A change to a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Edit {
    /// The first byte to replace.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
    /// What goes there.
    pub text: String,
}

/// What is known at one line.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LineFacts {
    /// The line.
    pub line: usize,
    /// The facts before its statement, if one that can run starts there.
    pub facts: Option<Vec<Fact>>,
    /// Whether its conditions can be met, in sentences.
    #[serde(default)]
    pub reachability: Vec<String>,
    /// Its obligations.
    pub obligations: Vec<Goal>,
}

/// An obligation in full.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    /// The name of its claim.
    pub name: String,
    /// What it says.
    #[serde(default)]
    pub statement: String,
    /// How its proof came out.
    #[serde(default)]
    pub detail: String,
    /// What is to be shown, and from what.
    #[serde(flatten)]
    pub sequent: Sequent,
}

/// What is to be shown, and from what.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sequent {
    /// What may be used.
    pub facts: Vec<Fact>,
    /// What is to be shown.
    pub goal: String,
}

/// Something that a proof may use.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fact {
    /// What it says.
    pub text: String,
    /// What kind of construct gives it.
    pub origin: String,
    /// That construct's line.
    pub line: Option<usize>,
    /// Whether the proof needed it, if there is a proof.
    pub used: Option<bool>,
}

impl Fact {
    pub(crate) fn source(&self) -> String {
        self.line.map_or(self.origin.clone(), |line| format!("{}, line {line}", self.origin))
    }
}

/// The expectation before a statement.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expectation {
    /// The statement's procedure.
    pub procedure: String,
    /// Its line.
    pub line: usize,
    /// Its column.
    pub column: usize,
    /// Its first line of text.
    #[serde(default)]
    pub statement: String,
    /// The expectation.
    pub expectation: String,
}
