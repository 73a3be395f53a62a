use crate::{Diagnostic, MAX_CHAIN, Nesting, with_stack};

/// A recursive-descent parser's place among its tokens. From five methods it gives the steps that every such
/// parser takes, and keeps its recursion within the stack and [`MAX_NESTING`](crate::MAX_NESTING).
///
/// ```
/// use certes_syntax::{Cursor, Diagnostic, Nesting, Source, Span};
///
/// /// Reads nested lists, in which each character is a token.
/// struct Lists(Source, usize, Nesting);
///
/// impl Cursor for Lists {
///     fn is(&self, text: &str) -> bool { self.0.text()[self.1..].starts_with(text) }
///     fn skip(&mut self) { self.1 += 1 }
///     fn point(&self, error: Diagnostic) -> Diagnostic { error.at(&self.0, Span::new(self.1, self.1 + 1)) }
///     fn expected(&self, what: &str) -> Diagnostic {
///         self.point(Diagnostic::expected(what, self.0.text().get(self.1..=self.1)))
///     }
///     fn nesting(&mut self) -> &mut Nesting { &mut self.2 }
/// }
///
/// fn depth(parser: &mut Lists) -> Result<usize, Diagnostic> {
///     parser.expect("[")?;
///     let inner = parser.listed("]", |parser| parser.nested(depth))?;
///     Ok(1 + inner.into_iter().max().unwrap_or(0))
/// }
///
/// let read = |text: &str| depth(&mut Lists(Source::new("list", text), 0, Nesting::default()));
/// assert_eq!(read("[[],[[]]]"), Ok(3));
/// assert_eq!(read("[[];").unwrap_err().to_string(), "list:1:4: expected `,` or `]`, found `;`");
/// assert!(read(&"[".repeat(100_000)).unwrap_err().message().contains("the limit of 1000 levels"));
/// ```
pub trait Cursor: Sized {
    /// Whether the next token is this keyword or symbol.
    fn is(&self, text: &str) -> bool;

    /// Takes the next token.
    fn skip(&mut self);

    /// Points a diagnostic at the next token.
    fn point(&self, diagnostic: Diagnostic) -> Diagnostic;

    /// The error when the next token is not `what`. See [`Diagnostic::expected`].
    fn expected(&self, what: &str) -> Diagnostic;

    /// The parser's count of its depth.
    fn nesting(&mut self) -> &mut Nesting;

    /// Takes the next token if it is this one.
    fn eat(&mut self, text: &str) -> bool {
        self.is(text).then(|| self.skip()).is_some()
    }

    /// Takes the next token, which must be this one.
    fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// One or more items, with commas between.
    fn separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items, with commas between, and then `closing`.
    fn listed<T>(
        &mut self,
        closing: &str,
        item: impl FnMut(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let items = if self.is(closing) { Vec::new() } else { self.separated(item)? };
        if self.eat(closing) { Ok(items) } else { Err(self.expected(&format!("`,` or `{closing}`"))) }
    }

    /// Counts a level for a construct that a loop builds, such as `a + b + c`, until the enclosing
    /// [`nested`](Self::nested) ends.
    fn deepen(&mut self) -> Result<(), Diagnostic> {
        self.nesting().enter().map_err(|error| self.point(error))
    }

    /// Refuses one more link of a chain that has `links` already, if that is [`MAX_CHAIN`]. It is for chains that
    /// later passes can follow to any depth, where [`deepen`](Self::deepen) would be too strict.
    fn may_chain(&self, links: usize) -> Result<(), Diagnostic> {
        if links < MAX_CHAIN {
            return Ok(());
        }
        Err(self
            .point(Diagnostic::error(format!("this chain is longer than the limit of {MAX_CHAIN} links"))))
    }

    /// Parses one level further down.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        let outer = self.nesting().clone();
        self.deepen()?;
        let parsed = with_stack(|| parse(self));
        *self.nesting() = outer;
        parsed
    }
}
