//! What a run of Certes found, as typed values. [`text()`], [`json`], [`csv()`], [`html`], [`junit()`] and [`sarif()`] are plain
//! functions of a [`Report`], and [`Report::from_json`] reads one back. `certes-driver` makes reports.
//!
//! ```
//! use certes_report::{Claim, Report, Verdict};
//!
//! let mut report = Report::new();
//! report.add_claim(Claim::new("the door is shut while moving", "invariant", Some(12), Verdict::Holds));
//! assert_eq!(certes_report::text(&report), "holds    line 12: the door is shut while moving\n");
//!
//! let saved = Report::from_json(&certes_report::json(&report))?;
//! assert_eq!(saved.claims[0].line, Some(12));
//! assert!(certes_report::html(&saved).contains("the door is shut"));
//! # Ok::<(), certes_report::Diagnostic>(())
//! ```
//!
//! Logs and sequents are too large to save, so a report that was read back is shown without them.

mod amount;
mod assurance;
mod baseline;
mod bounds;
mod census;
mod claim;
mod conflict;
mod exhibits;
mod explain;
mod junit;
mod message;
mod page;
mod proofs;
mod report;
mod results;
mod sarif;
mod table;
mod text;
mod timing;
mod verdict;
mod witness;

pub use amount::{Amounts, Keeping};
pub use assurance::{Assurance, Dependencies, Judged};
pub use baseline::{Change, Gate, Trend, compare};
pub use bounds::{
    Answer, Bound, Constants, Front, Margin, NamedBound, Pair, Point, Refutation, Row, TradedBound, Words,
};
pub use census::{Alert, Census, Lapse, Responses};
#[doc(no_inline)]
pub use certes_syntax::Diagnostic;
pub use claim::{Certification, Claim, Delay, Departure, Difference, IdleRows, Nearest};
pub use conflict::{Conflict, Repair};
pub use exhibits::{Moved, Run, Scene, Site};
pub use explain::{Explanation, Gap, Open, Violation};
pub use junit::junit;
pub use message::{Level, Message};
pub use page::html;
pub use proofs::{
    Blame, Completion, Disproof, Edit, Expectation, Fact, FileResult, Goal, LineFacts, Reach, Sequent, Shown,
    Side, Tally, Values,
};
pub use report::{Command, Count, Inquiry, Instance, Report, Signal, Stats, Sweep, json};
pub use sarif::sarif;
pub use table::csv;
pub use text::{evidence, facts, text};
pub use timing::{Certainty, Phase, Timer, VariedConstant};
pub use verdict::{Outcome, Verdict};
pub use witness::{Counting, Stretch, Witness};
