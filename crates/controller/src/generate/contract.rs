//! A contract as one line that does not depend on how it was written or named.

use super::{list, structured_text};
use crate::model::{Form, deeper};
use crate::{Clause, Expr, Function, Op, Type};

impl Function {
    /// Its signature and contract, with any functions that they call. Evidence warrants an external function
    /// only if it states exactly this.
    pub fn contract(&self) -> String {
        // The callees include those of each callee.
        self.callees().iter().fold(self.own_contract(), |text, callee| {
            let body = structured_text::function_text(callee);
            let body = Vec::from_iter(body.split_whitespace()).join(" ");
            text + &format!(" where {} is {body}", callee.own_contract())
        })
    }

    fn own_contract(&self) -> String {
        let parameters = list(self.parameters().iter().map(|var| format!("{} : {}", var.name(), var.ty())));
        let mut text = format!("{}({parameters}) : {}", self.name(), self.result().ty());
        let mut add = |word, clauses: &[Clause]| {
            clauses.iter().for_each(|clause| text += &format!(" {word} {};", plain(&clause.condition)))
        };
        add("REQUIRE", self.requires());
        add("ENSURE", self.ensures());
        for var in self.parameters().iter().chain([self.result()]) {
            if let Type::Enum(enumeration) = var.ty().scalar() {
                text += &format!(
                    " {} is ({});",
                    enumeration.name(),
                    list(enumeration.members().map(String::from))
                );
            }
        }
        text
    }
}

fn plain(expr: &Expr) -> String {
    let operand = |operand: &Expr| match operand.form() {
        Form::Apply(op, operands) if operands.len() == 2 && !is_called(*op) => {
            format!("({})", plain(operand))
        }
        _ => plain(operand),
    };
    deeper(|| match (expr.form(), expr.form().operands()) {
        // A table's indices matter, and a member may have the name of a parameter.
        (Form::Literal(value), _) if matches!(expr.ty(), Type::Array(_) | Type::Enum(_)) => {
            format!("{}#{value}", expr.ty())
        }
        (Form::Literal(value), _) => value.to_string(),
        (Form::Var(var), _) => var.name().to_owned(),
        (Form::Previous(var), _) => format!("PREV({})", var.name()),
        (Form::Index([array, index]), _) => format!("{}[{}]", plain(array), plain(index)),
        (Form::Convert(from), _) => format!("TO_{}({})", expr.ty(), plain(from)),
        (Form::Apply(op, _), [a, b]) if !is_called(*op) => {
            format!("{} {} {}", operand(a), op.symbol(), operand(b))
        }
        (Form::Apply(op @ (Op::Shl | Op::Shr | Op::Ite), _), operands) => {
            format!("{}({})", op.symbol(), list(operands.iter().map(typed)))
        }
        (Form::Apply(op, _), operands) => format!("{}({})", op.symbol(), list(operands.iter().map(plain))),
        (Form::Call(function, _), arguments) => {
            format!("{}({})", function.name(), list(arguments.iter().map(plain)))
        }
    })
}

/// For where no other operand tells the width at which an integer wraps.
fn typed(expr: &Expr) -> String {
    match (expr.as_literal(), expr.ty()) {
        (Some(value), ty @ Type::Int(_)) => format!("{ty}#{value}"),
        _ => plain(expr),
    }
}

fn is_called(op: Op) -> bool {
    matches!(op, Op::Min | Op::Max | Op::Shl | Op::Shr)
}
