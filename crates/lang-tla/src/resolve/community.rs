//! Where TLC runs Java in place of a definition of the community's modules.

use super::{Term, TermKind};
use crate::parser::ast::Binder;

/// Operators whose definition only holds the place of the Java code.
const PLACEHOLDERS: &[(&str, &str)] = &[
    ("CSV", "CSVRead CSVRecords"),
    ("GraphViz", "DotDiGraph"),
    (
        "IOUtils",
        "atoi Deserialize IODeserialize IOEnv IOEnvExec IOEnvExecTemplate IOExec IOExecTemplate Serialize",
    ),
    ("Json", "JsonDeserialize ndJsonDeserialize ToJson ToJsonArray ToJsonObject"),
    ("Statistics", "ChiSquare"),
    ("SVG", "NodeOfRingNetwork NodesOfDirectedMultiGraph SVGElemToString"),
    ("TLCExt", "AssertError CounterExample PickSuccessor TLCEvalDefinition ToTrace Trace"),
];

pub(super) fn is_placeholder(module: &str, operator: &str) -> bool {
    PLACEHOLDERS
        .iter()
        .any(|(each, operators)| *each == module && operators.split(' ').any(|each| each == operator))
}

/// Has each `CHOOSE` among an operator's terms pick what the Java code does.
///
/// The definition is otherwise kept, since a user's own module may have the same name.
pub(super) fn steer_choices(module: &str, operator: &str, terms: &mut [Term]) {
    let steered = match (module, operator) {
        // The element that is chosen first is folded in last.
        ("FiniteSetsExt", "FoldSet") | ("Functions", "FoldFunction" | "FoldFunctionOnSet") => {
            Binder::ChooseLast
        }
        ("SequencesExt", "SetToSeq") => Binder::ChooseListing,
        _ => return,
    };
    for term in terms {
        if let TermKind::Bind { binder: binder @ Binder::Choose, set: Some(_), .. } = &mut term.kind {
            *binder = steered;
        }
    }
}
