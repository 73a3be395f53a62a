//! The traceability matrix.

use crate::words::join;
use crate::{Case, Coverage, Provenance};

const HEADER: [&str; 11] = [
    "requirement",
    "text",
    "supported",
    "claim",
    "statement",
    "counts",
    "label",
    "weakest",
    "freshness",
    "scope",
    "evidence",
];

impl Case {
    /// The traceability matrix as CSV: a row for each claim offered for a requirement, and one for each
    /// requirement that has none.
    ///
    /// A cell that a spreadsheet would run as a formula begins with an added `'`.
    pub fn to_csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut write = |cells: &[String]| {
            writer.write_record(cells.iter().map(|cell| inert(cell))).expect("the rows are equally long");
        };
        write(&HEADER.map(str::to_owned));
        for row in self.coverage() {
            let required = row.requirement();
            let start = [required.id().to_owned(), required.text().to_owned(), yes_or_no(row.is_supported())];
            let blank = row.offered().next().is_none().then(Default::default);
            for end in row.offered().map(|claim| claim_cells(row, claim)).chain(blank) {
                write(&[&start[..], &end].concat());
            }
        }
        String::from_utf8_lossy(&writer.into_inner().expect("writing to memory cannot fail")).into_owned()
    }
}

fn claim_cells(row: Coverage<'_>, claim: Provenance<'_>) -> [String; 8] {
    let own = claim.claim();
    [
        own.id().to_owned(),
        own.to_string(),
        yes_or_no(row.counts(claim)),
        join(own.label(), ""),
        claim.weakest().to_string(),
        claim.freshness().to_string(),
        own.scope().to_string(),
        own.verdict().to_string(),
    ]
}

fn yes_or_no(answer: bool) -> String {
    if answer { "yes" } else { "no" }.to_owned()
}

fn inert(cell: &str) -> String {
    let formula = cell.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{cell}", if formula { "'" } else { "" })
}
