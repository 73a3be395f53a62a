//! The provenance graph for Graphviz.

use crate::words::one_line;
use crate::{Judgement, Label, Provenance};

impl Judgement<'_> {
    /// The graph in the DOT language. Arrows lead from a requirement or a claim to what it rests on, the fill
    /// shows a claim's own label, and what fails the profile has a thick red border.
    pub fn to_dot(&self) -> String {
        const FAILING: &str = ", color=\"#b00020\", penwidth=3";
        let case = self.case();
        let mut dot =
            String::from("digraph assurance {\n  node [shape=box, style=filled, fontname=\"sans-serif\"];\n");
        for claim in case.claims() {
            let (node, own) = (claim.index, claim.claim());
            let weakened = claim.weakest() != own.label().into();
            let beneath = if weakened { format!(" (at weakest {})", claim.weakest()) } else { String::new() };
            let basis = format!("{}{beneath}{}", own.verdict().word(), claim.caveats());
            let label = label(&[claim.id(), &own.to_string(), &basis]);
            let border = if self.blocker(claim).is_some() { FAILING } else { "" };
            dot += &format!("  c{node} [label={label}, fillcolor=\"{}\"{border}];\n", fill(claim));
            dot.extend(claim.premises().iter().map(|premise| format!("  c{node} -> c{};\n", premise.index)));
        }
        for (node, row) in case.coverage().enumerate() {
            let label = label(&[row.requirement().id(), row.requirement().text()]);
            let border = if row.is_supported() { "" } else { FAILING };
            dot += &format!("  r{node} [label={label}, shape=note, fillcolor=white{border}];\n");
            for claim in row.offered() {
                let style = if row.counts(claim) { "solid" } else { "dotted" };
                dot += &format!("  r{node} -> c{} [style={style}];\n", claim.index);
            }
        }
        dot + "}\n"
    }
}

fn fill(claim: Provenance<'_>) -> &'static str {
    match claim.claim().label() {
        Some(Label::Proved) => "#cdeccd",
        Some(Label::Validated | Label::Tested) => "#d3e5f7",
        Some(Label::Audited) => "#e4d9f3",
        Some(Label::Assumed) => "#fdf0bd",
        Some(Label::Experimental) => "#fbd9b5",
        Some(Label::Unsupported) | None => "#f6c9c9",
    }
}

/// A quoted label with each paragraph wrapped, since Graphviz wraps nothing.
fn label(paragraphs: &[&str]) -> String {
    const WIDTH: usize = 44;
    let mut lines = Vec::new();
    for paragraph in paragraphs {
        let mut line = String::new();
        for word in one_line(paragraph).split_whitespace() {
            if !line.is_empty() && line.len() + word.len() > WIDTH {
                lines.push(std::mem::take(&mut line));
            }
            line.extend([if line.is_empty() { "" } else { " " }, word]);
        }
        lines.push(line);
    }
    // Graphviz expands entities even in plain labels.
    let escape = |line: &String| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join(r"\n"))
}
