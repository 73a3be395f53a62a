//! Formulas in the syntax of `LTLSPEC`.

use certes_model_check::mtl::{Atom, AtomKind, Comparison, Formula, Operand};
use certes_model_check::system::{Op, Value};
use certes_syntax::{Diagnostic, Source, Span};

use crate::ast::{Form, Id, Tree};
use crate::lower::temporal::formula;
use crate::parser::Parser;
use crate::places::Places;

/// Reads a formula with NuSMV's syntax, precedence and meaning, for use on a model or a trace.
///
/// ```
/// use certes_lang_smv::{Source, parse_ltl};
///
/// let formula = parse_ltl(&Source::new("formula", "G (call -> busy U [2,5] floor = 3)"))?;
/// assert_eq!(formula.to_string(), "G(call -> busy U0[2,5] floor = 3)");
/// # Ok::<(), certes_lang_smv::Diagnostic>(())
/// ```
pub fn parse_ltl(source: &Source) -> Result<Formula<Atom>, Diagnostic> {
    let (mut places, mut tree) = (Places::default(), Tree::default());
    places.add(source);
    let root = Parser::new(&places, &mut tree, Span::new(0, source.text().len())).whole_expression()?;
    formula((&places, &tree), root, &mut |id, is_connective| {
        let node = &tree.nodes[id];
        Ok(match node.form {
            _ if is_connective => None,
            _ if node.is_temporal => {
                return Err(places.error(node.span, "a temporal operator cannot be used inside this"));
            }
            Form::Constant(Value::Bool(value)) => Some(Formula::constant(value)),
            _ => Some(Formula::atom(Atom::new(atom(&tree, source, id), node.span))),
        })
    })
}

fn atom(tree: &Tree, source: &Source, id: Id) -> AtomKind {
    let operand = |id: Id| {
        let (node, text) = (&tree.nodes[id], source.slice(tree.span(id)).to_owned());
        let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.[]".contains(&byte));
        match node.form {
            Form::Name(_) | Form::Member(_) | Form::Index | Form::Constant(Value::Bool(_)) if is_plain => {
                Operand::Name(text)
            }
            Form::Constant(_) if is_plain => Operand::Number(text),
            Form::Negate if text[1..].bytes().all(|byte| byte.is_ascii_digit()) => Operand::Number(text),
            _ => Operand::Braced(text),
        }
    };
    let node = &tree.nodes[id];
    let comparison = match node.form {
        Form::Binary(Op::Eq) => Comparison::Eq,
        Form::Binary(Op::Ne) => Comparison::Ne,
        Form::Binary(Op::Lt) => Comparison::Lt,
        Form::Binary(Op::Le) => Comparison::Le,
        Form::Binary(Op::Gt) => Comparison::Gt,
        Form::Binary(Op::Ge) => Comparison::Ge,
        _ => return AtomKind::Test(operand(id)),
    };
    AtomKind::Compare(operand(node.operands[0]), comparison, operand(node.operands[1]))
}
