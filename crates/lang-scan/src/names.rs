//! What names stand for. Case does not matter.

use std::sync::Arc;

use certes_controller::{Callable, Edge, Expr, Function, Step, Stmt, Timer, Type, Var};
use certes_syntax::{Source, Span};
use indexmap::IndexMap;

#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    Var(Var),
    Constant(Expr),
    Type(Type),
    Function(Function),
    /// Each with how to call it, unless it is run once in every scan.
    Timer(Timer, Option<Callable>),
    Edge(Edge, Option<Callable>),
    Step(Step),
    Block(Block),
    Instance(Arc<Instance>),
}

/// A function block, which is read anew for each instance.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) source: Source,
    /// Where its text goes on after its name.
    pub(crate) start: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Instance {
    /// Its full name, with those of the instances around it.
    pub(crate) name: String,
    pub(crate) members: IndexMap<String, Entry>,
    pub(crate) inputs: IndexMap<String, Var>,
    pub(crate) outputs: IndexMap<String, Var>,
    pub(crate) body: Vec<Stmt>,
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
    /// Those of the function or the instance at hand, and of the loops that are open. They hide the globals.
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
        | "ELSIF" | "ENSURE" | "ERROR_BOUND" | "EXIT" | "EXTERN" | "FALSE" | "FLOAT64" | "FOR" | "FROM" | "FUNCTION"
        | "FUNCTION_BLOCK" | "F_TRIG"
        | "GENERATE" | "IF" | "INITIAL_STEP" | "INVARIANT" | "LIVENESS" | "MOD" | "NOT" | "OF" | "OR" | "OR_ELSE" | "PERIOD"
        | "PREV" | "REPEAT" | "REQUIRE" | "RETURN" | "RULE" | "R_TRIG" | "SENSOR" | "STEP" | "THEN" | "TO" | "TOF" | "TON" | "TP"
        | "TRANSITION" | "TRUE" | "TYPE" | "VAR" | "VAR_INPUT" | "VAR_OUTPUT" | "VAR_TEMP" | "WHEN" | "WHILE" | "XOR")
}
