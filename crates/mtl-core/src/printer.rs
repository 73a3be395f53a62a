//! Prints formulas so that the parser reads back the same tree.

use std::fmt;

use crate::{Formula, Node, Side, Subformula, Temporal};

/// How tightly a node holds its operands.
pub(crate) fn binding<A>(node: &Node<A>) -> u8 {
    match node {
        Node::Implies | Node::Iff => 0,
        Node::Or => 1,
        Node::And => 2,
        Node::Timed(Temporal::WeakUntil, _) => 3,
        Node::Timed(Temporal::StrongRelease, _) => 4,
        Node::Timed(operator, _) if operator.is_binary() => 4 - u8::from(operator.is_existential()),
        _ => 5,
    }
}

fn needs_parentheses<A>(parent: &Node<A>, side: Side, operand: &Node<A>) -> bool {
    match (parent, side, operand) {
        (Node::Rise | Node::Fall, ..) => true,
        (Node::Implies, Side::Right, Node::Implies) => false,
        (Node::And, Side::Left, Node::And) | (Node::Or, Side::Left, Node::Or) => false,
        _ => operand.arity() == 2 && binding(operand) <= binding(parent),
    }
}

enum Piece<'a, A> {
    Whole(Subformula<'a, A>),
    Operator(&'a Node<A>),
    Text(&'static str),
}

impl<A: fmt::Display> fmt::Display for Subformula<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pending = vec![Piece::Whole(*self)];
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(text) => f.write_str(text)?,
                Piece::Operator(node) => node.fmt(f)?,
                Piece::Whole(at) => pending.extend(pieces(at).into_iter().rev()),
            }
        }
        Ok(())
    }
}

fn pieces<A>(at: Subformula<'_, A>) -> Vec<Piece<'_, A>> {
    let node = at.node();
    let operand = |side| match at.operand(side) {
        Some(operand) if needs_parentheses(node, side, operand.node()) => {
            vec![Piece::Text("("), Piece::Whole(operand), Piece::Text(")")]
        }
        operand => operand.map(Piece::Whole).into_iter().collect(),
    };
    let mut pieces = operand(Side::Left);
    if node.arity() == 2 {
        pieces.extend([Piece::Text(" "), Piece::Operator(node), Piece::Text(" ")]);
        pieces.extend(operand(Side::Right));
    } else {
        if node.is_temporal() && pieces.len() == 1 {
            pieces.insert(0, Piece::Text(" "));
        }
        pieces.insert(0, Piece::Operator(node));
    }
    pieces
}

impl<A: fmt::Display> fmt::Display for Node<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Node::Atom(atom) => return write!(f, "{atom}"),
            Node::Timed(operator, interval) if interval.is_all() => operator.symbol(),
            Node::Timed(operator, interval) => return write!(f, "{}{interval}", operator.symbol()),
            Node::Constant(true) => "TRUE",
            Node::Constant(false) => "FALSE",
            Node::First => "first()",
            Node::Last => "last()",
            Node::Not => "!",
            Node::And => "&",
            Node::Or => "|",
            Node::Implies => "->",
            Node::Iff => "<->",
            Node::Next => "X",
            Node::Previous => "Y",
            Node::WeakPrevious => "Z",
            Node::Rise => "rise",
            Node::Fall => "fall",
        })
    }
}

impl<A: fmt::Display> fmt::Display for Formula<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(f)
    }
}
