//! The community's modules, and where TLC runs Java in place of their text.

use super::library::modules;

/// `Walks` is our own part of the two about graphs.
pub(super) const MODULES: &[(&str, &str)] = modules!("community":
    BagsExt Bitwise CSV Combinatorics DyadicRationals FiniteSetsExt Folds Functions GraphViz Graphs IOUtils Quorum
    Relation SVG SequencesExt ShiViz Statistics UndirectedGraphs VectorClocks Walks);

/// The operators whose text TLC does not read, even in a copy of the module that lies beside the specification.
const OVERRIDDEN: &[(&str, &str)] = &[
    ("BagsExt", "FoldBag"),
    ("Bitwise", "& | ^^ Not shiftR"),
    ("CSV", "CSVRead CSVRecords"),
    ("Combinatorics", "choose"),
    ("FiniteSetsExt", "FoldSet Quantify kSubset"),
    ("Functions", "AntiFunction FoldFunction FoldFunctionOnSet IsInjective"),
    ("GraphViz", "DotDiGraph"),
    ("Graphs", "AreConnectedIn IsStronglyConnected SimplePath"),
    (
        "IOUtils",
        "atoi Deserialize IODeserialize IOEnv IOEnvExec IOEnvExecTemplate IOExec IOExecTemplate Serialize",
    ),
    ("Json", "JsonDeserialize ndJsonDeserialize ToJson ToJsonArray ToJsonObject"),
    ("Randomization", "RandomSetOfSubsets RandomSubset"),
    ("SVG", "NodeOfRingNetwork NodesOfDirectedMultiGraph PointOnLine SVGElemToString"),
    (
        "SequencesExt",
        "AllSubSeqs Contains FoldLeft FoldLeftDomain FoldRight FoldRightDomain FoldSeq IsPrefix LongestCommonPrefix \
         RemoveFirst RemoveFirstMatch ReplaceAllSubSeqs ReplaceFirstSubSeq SelectInSeq SelectInSubSeq SelectLastInSeq \
         SelectLastInSubSeq SetToSeq SetToSeqs Suffixes",
    ),
    ("Statistics", "ChiSquare"),
    ("TLCExt", "AssertError CounterExample PickSuccessor TLCEvalDefinition ToTrace Trace"),
    ("UndirectedGraphs", "AreConnectedIn ConnectedComponents SimplePath"),
    ("VectorClocks", "CausalOrder"),
];

pub(super) fn is_overridden(module: &str, operator: &str) -> bool {
    OVERRIDDEN
        .iter()
        .any(|(each, operators)| *each == module && operators.split(' ').any(|each| each == operator))
}

pub(super) fn is_module(name: &str) -> bool {
    MODULES.iter().any(|(each, _)| *each == name)
}
