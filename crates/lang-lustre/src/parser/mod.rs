//! A recursive-descent parser for what Kind 2 and JKind read.

mod contract;
mod declaration;
mod expression;

use certes_syntax::{Cursor, Diagnostic, Nesting, Source, Span};
use rustc_hash::FxHashMap;

use crate::ast::{Id, Name, Tree};
use crate::lexer::{Kind, Token, tokens};

type Parsed<T = Id> = Result<T, Diagnostic>;

#[rustfmt::skip]
const KEYWORDS: [&str; 28] = [
    "and", "assert", "bool", "condact", "const", "div", "else", "enum", "false", "function", "if", "int", "let", "mod",
    "node", "not", "of", "or", "pre", "real", "returns", "struct", "subrange", "tel", "then", "true", "var", "xor",
];

pub(crate) struct Parser<'a> {
    source: &'a Source,
    tokens: Vec<Token<'a>>,
    next: usize,
    nesting: Nesting,
    tree: &'a mut Tree,
    /// How often each label has been given in the present node.
    labels: FxHashMap<String, usize>,
    /// Whether the text is an atom of a formula, which has some words of its own.
    is_atom: bool,
    /// The calls with a clock and no defaults that no `merge` has taken yet.
    unmerged: Vec<Id>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a Source, tree: &'a mut Tree, is_atom: bool) -> Parsed<Self> {
        Ok(Self {
            source,
            tokens: tokens(source)?,
            next: 0,
            nesting: Nesting::default(),
            tree,
            labels: FxHashMap::default(),
            is_atom,
            unmerged: Vec::new(),
        })
    }

    pub(crate) fn file(source: &Source) -> Parsed<Tree> {
        let mut tree = Tree::default();
        let mut parser = Parser::new(source, &mut tree, false)?;
        while parser.peek().kind != Kind::End {
            parser.declaration()?;
        }
        parser.link()?;
        parser.finish()?;
        Ok(tree)
    }

    /// Adds an expression from another text than the file's. Its spans all become `span`.
    pub(crate) fn stray(text: &str, tree: &mut Tree, is_atom: bool, span: Span) -> Parsed {
        let source = Source::new("", text);
        let first = tree.expressions.len();
        let mut parser = Parser::new(&source, tree, is_atom)?;
        let whole = parser.expression()?;
        parser.finish()?;
        tree.expressions[first..].iter_mut().for_each(|expression| expression.span = span);
        Ok(whole)
    }

    fn finish(self) -> Parsed<()> {
        match self.unmerged.first() {
            _ if self.peek().kind != Kind::End => Err(self.expected("the end")),
            Some(&call) => {
                let message = "`activate` with no default is supported only as a branch of `merge`";
                Err(Diagnostic::unsupported(message).at(self.source, self.tree.span(call)))
            }
            None => Ok(()),
        }
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    /// From `start` to the end of the latest token.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next.saturating_sub(1)].span)
    }

    fn is_name(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Word && !KEYWORDS.contains(&token.text)
    }

    fn name(&mut self) -> Parsed<Name> {
        if !self.is_name(0) {
            return Err(self.expected("a name"));
        }
        let token = self.peek();
        self.skip();
        Ok(Name { text: token.text.to_owned(), span: token.span })
    }

    fn quoted(&mut self) -> Option<String> {
        let token = self.peek();
        (token.kind == Kind::Quoted).then(|| self.skip()).map(|()| token.text.to_owned())
    }

    /// The error for a construct of Lustre that starts at the next token.
    fn lacks<T>(&self, constructs: &str) -> Parsed<T> {
        Err(self.point(Diagnostic::unsupported(format!("{constructs} are not supported"))))
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.source, span)
    }

    fn twice(&self, name: &Name) -> Diagnostic {
        self.error(name.span, format!("`{}` is declared twice", name.text))
    }

    /// `stem`, with a number that tells it from the others in this node.
    fn label(&mut self, stem: &str) -> String {
        if self.is_atom {
            return format!("{stem}#atom{}", self.tree.expressions.len());
        }
        let uses = self.labels.entry(stem.to_owned()).or_default();
        *uses += 1;
        format!("{stem}#{uses}")
    }
}

impl Cursor for Parser<'_> {
    fn is(&self, text: &str) -> bool {
        self.peek().text == text && self.peek().kind != Kind::Quoted
    }

    fn skip(&mut self) {
        self.next = (self.next + 1).min(self.tokens.len() - 1);
    }

    fn point(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.source, self.peek().span)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let token = self.peek();
        self.point(Diagnostic::expected(what, (token.kind != Kind::End).then_some(token.text)))
    }

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }
}
