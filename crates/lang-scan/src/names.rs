//! What names stand for. Case does not matter.

use certes_controller::{Edge, Expr, Function, Step, Timer, Type, Var};
use certes_syntax::Span;
use indexmap::IndexMap;

#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    Var(Var),
    Constant(Expr),
    Type(Type),
    Function(Function),
    Timer(Timer),
    Edge(Edge),
    Step(Step),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) meaning: Meaning,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub(crate) globals: IndexMap<String, Entry>,
    /// Those of the function at hand, and of the loops that are open. They hide the globals.
    pub(crate) locals: IndexMap<String, Entry>,
    /// Each member's name, with its value in every enumeration that lists it.
    pub(crate) members: IndexMap<String, Vec<(Expr, Span)>>,
    /// In milliseconds.
    pub(crate) period: Option<u32>,
    /// Whether an atom of a formula is being read. There `PREV` takes inputs too, and may be anything at tick 0.
    pub(crate) is_in_atom: bool,
}

impl Names {
    pub(crate) fn get(&self, name: &str) -> Option<&Entry> {
        let key = name.to_lowercase();
        self.locals.get(&key).or_else(|| self.globals.get(&key))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = String> {
        let members =
            self.members.values().flatten().filter_map(|(member, _)| Some(member.as_literal()?.to_string()));
        self.locals.values().chain(self.globals.values()).map(|entry| entry.name.clone()).chain(members)
    }
}

/// `TIME` is a `DINT` of milliseconds, and bit strings are unsigned integers.
pub(crate) fn elementary(name: &str) -> Option<Type> {
    Some(match name.to_uppercase().as_str() {
        "BOOL" => Type::Bool,
        "SINT" => Type::SINT,
        "INT" => Type::INT,
        "DINT" | "TIME" => Type::DINT,
        "LINT" => Type::LINT,
        "USINT" | "BYTE" => Type::USINT,
        "UINT" | "WORD" => Type::UINT,
        "UDINT" | "DWORD" => Type::UDINT,
        "ULINT" | "LWORD" => Type::ULINT,
        "REAL" | "LREAL" => Type::Real,
        _ => return None,
    })
}

/// Words that start or join the parts of a program. Those that only follow one, such as `JITTER`, may be names.
#[rustfmt::skip]
pub(crate) fn is_keyword(name: &str) -> bool {
    let name = name.to_uppercase();
    elementary(&name).is_some() || matches!(name.strip_prefix("END_").unwrap_or(&name),
        "AND" | "AND_THEN" | "ARRAY" | "ASSUME" | "BY" | "CASE" | "CHART" | "CONSTANT" | "CONTROLLER" | "DO" | "ELSE"
        | "ELSIF" | "ENSURE" | "ERROR_BOUND" | "EXIT" | "EXTERN" | "FALSE" | "FLOAT64" | "FOR" | "FROM" | "FUNCTION" | "F_TRIG"
        | "GENERATE" | "IF" | "INITIAL_STEP" | "INVARIANT" | "LIVENESS" | "MOD" | "NOT" | "OF" | "OR" | "OR_ELSE" | "PERIOD"
        | "PREV" | "REPEAT" | "REQUIRE" | "RETURN" | "RULE" | "R_TRIG" | "SENSOR" | "STEP" | "THEN" | "TO" | "TOF" | "TON" | "TP"
        | "TRANSITION" | "TRUE" | "TYPE" | "VAR" | "VAR_INPUT" | "VAR_OUTPUT" | "VAR_TEMP" | "WHEN" | "WHILE" | "XOR")
}
