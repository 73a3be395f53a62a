//! Facts and sequents, spelled as Slang.

use certes_vcgen::{Notation, Op, Type, Value, Var};

use crate::ast::OF_CLASS;
use crate::types::{INTEGERS, Ty};

/// The start of the name of the function that applies a function value.
pub(crate) const APPLY: &str = "value of type ";
/// The start of the name of the function that turns an index into a position counted from 0.
pub(crate) const POSITION: &str = "position in ";

/// The name of a variable whose value is evaluated only for its obligations.
pub(crate) const CHECKED: &str = "‹checked›";

pub(crate) const OPTION: &str = "Option";
pub(crate) const NONE: &str = "None";
pub(crate) const SOME: &str = "Some";
pub(crate) const SOME_VALUE: &str = "Some.value";

const POSITION_OF: &str = "Idx[Z](";

/// The name of the position of the element of a `for`.
pub(crate) fn position_name(element: &str) -> String {
    format!("{POSITION_OF}{element})")
}

pub(crate) struct Slang;

fn construction(ty: &Type, variant: &str, fields: &[String]) -> String {
    let name = ty.to_string();
    match name.find('[') {
        _ if name.ends_with(".Type") || name == "String" => variant.to_owned(),
        // No field shows the type arguments.
        Some(arguments) if fields.is_empty() => format!("{variant}{}()", &name[arguments..]),
        _ => format!("{variant}({})", fields.join(", ")),
    }
}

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
        var.name().starts_with(POSITION_OF) || (var.name() != "Res" && !var.name().contains(['‹', '(', ' ']))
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
            (Op::Construct(ty, variant), fields) => construction(ty, variant, fields),
            (Op::Is(variant), [value]) => match variant.as_str() {
                NONE => format!("{value}.isEmpty"),
                SOME => format!("{value}.nonEmpty"),
                _ => format!("{value}.isInstanceOf[{variant}]"),
            },
            (Op::Field(field), [value]) if field == SOME_VALUE => format!("{value}.get"),
            (Op::Field(field), [value]) => {
                let (class, field) = field.rsplit_once('.')?;
                format!("{value}.asInstanceOf[{class}].{field}")
            }
            (Op::WithField(field), [value, new]) => format!("{value}({field} = {new})"),
            _ => return None,
        })
    }

    fn call(&self, function: &str, arguments: &[String]) -> String {
        match arguments {
            [callee, rest @ ..] if function.starts_with(APPLY) => format!("{callee}({})", rest.join(", ")),
            [index] if function.starts_with(POSITION) => format!("position({index})"),
            [receiver, rest @ ..] if let Some((_, method)) = function.split_once(OF_CLASS) => {
                let method = method.split(['[', ' ']).next().unwrap_or(method);
                if rest.is_empty() {
                    format!("{receiver}.{method}")
                } else {
                    format!("{receiver}.{method}({})", rest.join(", "))
                }
            }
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
        if var == CHECKED { format!("({body})") } else { format!("{{ val {var} = {value}; {body} }}") }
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
