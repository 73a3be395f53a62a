//! Facts and sequents, spelled as Slang.

use certes_vcgen::{Notation, Op, Type, Value, Var};

use crate::types::{INTEGERS, Ty};

/// The start of the name of the function that applies a function value.
pub(crate) const APPLY: &str = "value of type ";
/// The start of the name of the function that turns an index into a position counted from 0.
pub(crate) const POSITION: &str = "position in ";

pub(crate) struct Slang;

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Bool => "B".to_owned(),
        Type::Seq(element) => format!("Seq[{}]", type_name(element)),
        _ => INTEGERS
            .into_iter()
            .find(|name| Ty::Integer(name).lowered() == *ty)
            .map_or_else(|| ty.to_string(), str::to_owned),
    }
}

fn quantifier(universal: bool) -> char {
    if universal { '∀' } else { '∃' }
}

impl Notation for Slang {
    /// Temporaries and earlier values are named after expressions, and `Res` is only for `Ensures`.
    fn can_name(&self, var: &Var) -> bool {
        var.name() != "Res" && !var.name().contains(['‹', '(', ' '])
    }

    fn infix(&self, op: &Op) -> Option<&str> {
        match op {
            Op::Implies => Some("___>:"),
            Op::StrictImplies => Some("__>:"),
            Op::Xor => Some("|^"),
            _ => None,
        }
    }

    fn operation(&self, op: &Op, operands: &[String]) -> Option<String> {
        Some(match (op, operands) {
            (Op::Ite, [test, then, otherwise]) => format!("if ({test}) {then} else {otherwise}"),
            (Op::Cast(Type::Int), [value]) => format!("{value}.toZ"),
            (Op::Cast(ty), [value]) => format!("{}.fromZ({value})", type_name(ty)),
            (Op::Len, [sequence]) => format!("{sequence}.size"),
            (Op::Index, [sequence, index]) => format!("{sequence}({index})"),
            (Op::Update, [sequence, index, element]) => format!("{sequence}({index} ~> {element})"),
            (Op::Repeat, [length, element]) => format!("create({length}, {element})"),
            _ => return None,
        })
    }

    fn call(&self, function: &str, arguments: &[String]) -> String {
        match arguments {
            [callee, rest @ ..] if function.starts_with(APPLY) => format!("{callee}({})", rest.join(", ")),
            [index] if function.starts_with(POSITION) => format!("position({index})"),
            _ => format!("{function}({})", arguments.join(", ")),
        }
    }

    fn literal(&self, value: &Value, ty: &Type) -> String {
        match value {
            Value::Bool(value) => if *value { "T" } else { "F" }.to_owned(),
            _ if *ty == Type::Int => value.to_string(),
            _ => format!("{}\"{value}\"", type_name(ty).to_lowercase()),
        }
    }

    fn let_in(&self, var: &str, value: &str, body: &str) -> String {
        format!("{{ val {var} = {value}; {body} }}")
    }

    fn quantifier(&self, universal: bool, vars: &[Var], body: &str) -> String {
        let vars: Vec<_> =
            vars.iter().map(|var| format!("{}: {}", var.name(), type_name(var.ty()))).collect();
        format!("{}{{ ({}) => {body} }}", quantifier(universal), vars.join(", "))
    }

    fn elements(&self, universal: bool, var: &str, sequence: &str, body: &str) -> String {
        format!("{}({sequence})({var} => {body})", quantifier(universal))
    }

    fn old(&self, text: &str) -> String {
        format!("In({text})")
    }

    fn bounded(&self, universal: bool, var: &str, start: &str, end: &str, body: &str) -> String {
        format!("{}({start} until {end})({var} => {body})", quantifier(universal))
    }
}
