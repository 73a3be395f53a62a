//! The two languages that the parser reads, and the words that each reserves.

use certes_controller::Type;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    #[default]
    Scan,
    /// Plain Structured Text.
    Plain,
}

impl Dialect {
    /// Words that start or join the parts of a program. Those that only follow one, such as `JITTER`, may be names.
    #[rustfmt::skip]
    pub(crate) fn reserves(self, name: &str) -> bool {
        let name = name.to_uppercase();
        let opening = name.strip_prefix("END_");
        match self {
            Self::Scan => elementary(&name).is_some() || matches!(opening.unwrap_or(&name),
                "AND" | "AND_THEN" | "ARRAY" | "ASSUME" | "BY" | "CASE" | "CHART" | "CONSTANT" | "CONTROLLER" | "DO"
                | "ELSE" | "ELSIF" | "ENSURE" | "ERROR_BOUND" | "EXIT" | "EXTERN" | "FALSE" | "FLOAT64" | "FOR" | "FROM"
                | "FUNCTION" | "FUNCTION_BLOCK" | "F_TRIG" | "GENERATE" | "IF" | "INITIAL_STEP" | "INVARIANT"
                | "LIVENESS" | "MOD" | "NOT" | "OF" | "OR" | "OR_ELSE" | "PERIOD" | "PREV" | "REPEAT" | "REQUIRE"
                | "RETURN" | "RULE" | "R_TRIG" | "SENSOR" | "STEP" | "THEN" | "TO" | "TOF" | "TON" | "TP" | "TRANSITION"
                | "TRUE" | "TYPE" | "VAR" | "VAR_INPUT" | "VAR_OUTPUT" | "VAR_TEMP" | "WHEN" | "WHILE" | "XOR"),
            // Vendors reserve different words, so only those are that the grammar cannot do without.
            Self::Plain => is_section(&name) || match opening {
                Some(opening) => matches!(opening,
                    "ACTION" | "CASE" | "CONFIGURATION" | "FOR" | "FUNCTION" | "FUNCTION_BLOCK" | "IF" | "PROGRAM"
                    | "REPEAT" | "RESOURCE" | "STEP" | "STRUCT" | "TRANSITION" | "TYPE" | "VAR" | "WHILE"),
                None => matches!(&*name,
                    "AND" | "AND_THEN" | "ARRAY" | "BY" | "CASE" | "DO" | "ELSE" | "ELSIF" | "EXIT" | "FALSE" | "FOR"
                    | "FUNCTION" | "FUNCTION_BLOCK" | "IF" | "MOD" | "NOT" | "OF" | "OR" | "OR_ELSE" | "PROGRAM"
                    | "REPEAT" | "RETURN" | "THEN" | "TO" | "TRUE" | "UNTIL" | "WHILE" | "XOR"),
            },
        }
    }
}

/// Whether a word opens a section of variables in plain Structured Text.
pub(crate) fn is_section(word: &str) -> bool {
    let kinds = ["", "_INPUT", "_OUTPUT", "_IN_OUT", "_TEMP", "_EXTERNAL", "_GLOBAL"];
    let lacking = ["_STAT", "_INST", "_ACCESS", "_CONFIG", "_GENERIC"];
    let kind = word.split_at_checked(3).filter(|(start, _)| start.eq_ignore_ascii_case("VAR"));
    kind.is_some_and(|(_, kind)| kinds.iter().chain(&lacking).any(|known| kind.eq_ignore_ascii_case(known)))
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

/// Whether a word starts a type or a literal of Structured Text that has no meaning here.
#[rustfmt::skip]
pub(crate) fn is_lacking_type(word: &str) -> bool {
    let word = word.to_uppercase();
    word.starts_with("ANY_") || matches!(&*word,
        "STRING" | "WSTRING" | "CHAR" | "WCHAR" | "DATE" | "LDATE" | "LTIME" | "TIME_OF_DAY" | "TOD" | "LTIME_OF_DAY"
        | "LTOD" | "DATE_AND_TIME" | "DT" | "LDATE_AND_TIME" | "LDT" | "POINTER" | "REFERENCE" | "REF_TO" | "UNION"
        | "STRUCT" | "ANY")
}
