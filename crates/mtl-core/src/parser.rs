//! An operator-precedence parser with explicit stacks.

use std::str::FromStr;

use crate::lexer::{self, Token};
use crate::printer::binding;
use crate::template::Mention;
use crate::{Atom, AtomKind, Bindings, Formula, Interval, Node, Operand, Span, Temporal};

/// How deeply [`parse`] lets operators and parentheses nest.
pub const MAX_DEPTH: usize = 10_000;

/// How many binary operators a text may have. A chain of them is deep with no nesting in its text.
const MOST_BINARY: usize = 100_000;

/// What is wrong with a formula's text, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    message: String,
    span: Span,
    missing: Option<Missing>,
}

/// What the [`Bindings`] lack, when a formula's text is not itself at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// The value of a named bound.
    Value,
    /// The length of a step, for a bound that is written as a time.
    Tick,
}

impl ParseError {
    pub(crate) fn new(message: impl Into<String>, span: impl Into<Span>) -> Self {
        Self { message: message.into(), span: span.into(), missing: None }
    }

    pub(crate) fn lacking(self, missing: Missing) -> Self {
        Self { missing: Some(missing), ..self }
    }

    pub(crate) fn at(self, span: impl Into<Span>) -> Self {
        Self { span: span.into(), ..self }
    }

    /// What to add to the bindings, if that would mend it.
    pub fn missing(&self) -> Option<Missing> {
        self.missing
    }

    pub(crate) fn shifted(self, offset: usize) -> Self {
        Self { span: self.span.shifted(offset), ..self }
    }

    /// The bytes to blame.
    pub fn span(&self) -> Span {
        self.span
    }
}

/// Reads a formula.
///
/// Operators, tightest first: `! X Y Z F G O H rise fall`, then `R R0 M T`, `U U0 W S`, `&`, `|`, and last `->`
/// and `<->`, which need parentheses to mix. `->` groups to the right and the others to the left.
/// An omitted interval is `[0,inf]`.
///
/// ```
/// let error = certes_mtl_core::parse("G(p -> F[3,1] q)").unwrap_err();
/// assert_eq!(error.span().range(), 8..13);
/// ```
pub fn parse(text: &str) -> Result<Formula<Atom>, ParseError> {
    Ok(parse_with(text, &Bindings::new())?.0)
}

/// The formula, and the names in each timed operator's interval, in the order of the text.
pub(crate) fn parse_with(
    text: &str,
    bindings: &Bindings,
) -> Result<(Formula<Atom>, Vec<Vec<Mention>>), ParseError> {
    let tokens = lexer::tokens(text, bindings)?;
    let mut parser =
        Parser { tokens, at: 0, pending: Vec::new(), mentions: Vec::new(), omitted: bindings.all() };
    let (mut operand, mut binary) = (parser.operand()?, 0);
    loop {
        let (token, span) = parser.advance();
        if let Some(node) = parser.infix(&token) {
            binary += 1;
            if binary > MOST_BINARY {
                let message =
                    format!("the formula has more than the limit of {MOST_BINARY} binary operators");
                return Err(ParseError::new(message, span));
            }
            let left = parser.reduce_before(operand, &node, span)?;
            parser.push(Pending::Infix(left, node), span)?;
            operand = parser.operand()?;
            continue;
        }
        if !matches!(token, Token::Close | Token::End) {
            return Err(ParseError::new("expected an operator such as `&`, `->` or `U`", span));
        }
        operand = parser.reduce(operand, |_| true);
        match (token, parser.pending.pop()) {
            (Token::Close, Some(_)) => {}
            (Token::Close, None) => return Err(ParseError::new("this `)` closes nothing", span)),
            (_, Some(Pending::Open(open))) => return Err(ParseError::new("this `(` is never closed", open)),
            _ => return Ok((operand, parser.mentions)),
        }
    }
}

impl FromStr for Formula<Atom> {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse(text)
    }
}

enum Pending {
    Open(Span),
    Prefix(Node<Atom>),
    Infix(Formula<Atom>, Node<Atom>),
}

struct Parser {
    tokens: Vec<(Token, Span)>,
    at: usize,
    pending: Vec<Pending>,
    mentions: Vec<Vec<Mention>>,
    /// What an operator with no interval has.
    omitted: Interval,
}

impl Parser {
    fn peek(&self) -> &Token {
        &self.tokens[self.at].0
    }

    fn advance(&mut self) -> (Token, Span) {
        let token = self.tokens[self.at].clone();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    fn push(&mut self, pending: Pending, span: Span) -> Result<(), ParseError> {
        if self.pending.len() == MAX_DEPTH {
            return Err(ParseError::new(
                format!("nested more deeply than the limit of {MAX_DEPTH} levels"),
                span,
            ));
        }
        self.pending.push(pending);
        Ok(())
    }

    /// Stacks prefix operators and parentheses up to an atom, and gives the atom.
    fn operand(&mut self) -> Result<Formula<Atom>, ParseError> {
        loop {
            let (token, span) = self.advance();
            let pending = match token {
                Token::Open => Pending::Open(span),
                Token::Not => Pending::Prefix(Node::Not),
                Token::Operand(Operand::Name(word)) if let Some(end) = self.end_of_the_run(&word) => {
                    return Ok(end);
                }
                Token::Operand(operand) => match self.prefix(&operand) {
                    Some(node) => Pending::Prefix(node),
                    None => return self.atom(operand, span),
                },
                Token::Interval(..) => return Err(ParseError::new("this operator takes no interval", span)),
                _ => return Err(ParseError::new("expected a formula", span)),
            };
            self.push(pending, span)?;
        }
    }

    /// `first()` or `last()`. Without the parentheses, those words are names.
    fn end_of_the_run(&mut self, word: &str) -> Option<Formula<Atom>> {
        let node = match (word, &self.tokens[self.at..]) {
            ("first", [(Token::Open, _), (Token::Close, _), ..]) => Node::First,
            ("last", [(Token::Open, _), (Token::Close, _), ..]) => Node::Last,
            _ => return None,
        };
        self.at += 2;
        Formula::apply(node, [])
    }

    /// The prefix operator that a word is. Before a comparison it is a name, as in `X < 3`.
    fn prefix(&mut self, operand: &Operand) -> Option<Node<Atom>> {
        match (operand, self.peek()) {
            (_, Token::Compare(_)) => None,
            (Operand::Name(word), Token::Open) if word == "rise" => Some(Node::Rise),
            (Operand::Name(word), Token::Open) if word == "fall" => Some(Node::Fall),
            (Operand::Name(word), _) => match word.as_str() {
                "X" => Some(Node::Next),
                "Y" => Some(Node::Previous),
                "Z" => Some(Node::WeakPrevious),
                word => self.timed(word, false),
            },
            _ => None,
        }
    }

    fn infix(&mut self, token: &Token) -> Option<Node<Atom>> {
        match token {
            Token::And => Some(Node::And),
            Token::Or => Some(Node::Or),
            Token::Implies => Some(Node::Implies),
            Token::Iff => Some(Node::Iff),
            Token::Operand(Operand::Name(word)) => self.timed(if word == "V" { "R" } else { word }, true),
            _ => None,
        }
    }

    fn timed(&mut self, word: &str, binary: bool) -> Option<Node<Atom>> {
        let operator =
            Temporal::ALL.into_iter().find(|op| op.symbol() == word && op.is_binary() == binary)?;
        let Token::Interval(interval, mentions) = self.peek().clone() else {
            self.mentions.push(Vec::new());
            return Some(Node::Timed(operator, self.omitted));
        };
        self.advance();
        self.mentions.push(mentions);
        Some(Node::Timed(operator, interval))
    }

    fn atom(&mut self, left: Operand, span: Span) -> Result<Formula<Atom>, ParseError> {
        if let &Token::Compare(comparison) = self.peek() {
            self.advance();
            return match self.advance() {
                (Token::Operand(right), end) => {
                    Ok(Formula::atom(Atom::new(AtomKind::Compare(left, comparison, right), span.to(end))))
                }
                (_, end) => Err(ParseError::new("expected a name or a value to compare with", end)),
            };
        }
        match &left {
            Operand::Name(word) if word == "TRUE" || word == "true" => Ok(Formula::constant(true)),
            Operand::Name(word) if word == "FALSE" || word == "false" => Ok(Formula::constant(false)),
            Operand::Name(_) | Operand::Braced(_) | Operand::Call(..) => {
                Ok(Formula::atom(Atom::new(AtomKind::Test(left), span)))
            }
            _ => Err(ParseError::new("a value is not a formula: compare it with something", span)),
        }
    }

    /// Applies the stacked operators that `take` accepts, up to the nearest open parenthesis.
    fn reduce(&mut self, mut operand: Formula<Atom>, take: impl Fn(&Node<Atom>) -> bool) -> Formula<Atom> {
        loop {
            operand = match self.pending.pop() {
                Some(Pending::Prefix(node)) => operand.under(node),
                Some(Pending::Infix(left, node)) if take(&node) => left.followed_by(operand).under(node),
                other => {
                    self.pending.extend(other);
                    return operand;
                }
            };
        }
    }

    fn reduce_before(
        &mut self,
        operand: Formula<Atom>,
        next: &Node<Atom>,
        span: Span,
    ) -> Result<Formula<Atom>, ParseError> {
        let operand = self.reduce(operand, |node| binding(node) > binding(next));
        match (self.pending.last(), next) {
            (Some(Pending::Infix(_, Node::Implies)), Node::Iff)
            | (Some(Pending::Infix(_, Node::Iff)), Node::Implies) => Err(ParseError::new(
                "`->` and `<->` need parentheses to mix, because tools disagree on them",
                span,
            )),
            (_, Node::Implies) => Ok(operand),
            _ => Ok(self.reduce(operand, |node| binding(node) == binding(next))),
        }
    }
}
