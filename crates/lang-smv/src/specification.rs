use certes_model_check::system::Expr;
use certes_model_check::{Ctl, Property};
use certes_syntax::Span;

use crate::ast;
use crate::lexer::{self, Lexer};
use crate::places::Places;

/// What kind of question a [`Specification`] asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `INVARSPEC`.
    Invariant,
    /// `LTLSPEC`.
    Ltl,
    /// `SPEC` or `CTLSPEC`.
    Ctl,
    /// `PSLSPEC`.
    Psl,
    /// `COMPUTE MIN`.
    Minimum,
    /// `COMPUTE MAX`.
    Maximum,
}

impl Kind {
    /// One word in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Invariant => "invariant",
            Self::Ltl => "ltl",
            Self::Ctl => "ctl",
            Self::Psl => "psl",
            Self::Minimum | Self::Maximum => "compute",
        }
    }
}

/// A specification of the file, in one instance of its module.
#[derive(Clone, Debug)]
pub struct Specification {
    kind: Kind,
    keyword: Span,
    name: Option<String>,
    instance: String,
    text: String,
    pub(crate) question: Question,
}

#[derive(Clone, Debug)]
pub(crate) enum Question {
    Holds(Property<Expr>),
    Delay(Ctl<Expr>, Ctl<Expr>),
    Unsupported,
}

impl Specification {
    /// What it asks of its model's [checker](crate::Model::checker), unless it is a `COMPUTE` or is not supported.
    pub fn property(&self) -> Option<&Property<Expr>> {
        if let Question::Holds(property) = &self.question { Some(property) } else { None }
    }

    pub(crate) fn new(
        written: &ast::Specification,
        places: &Places,
        name: Option<String>,
        instance: String,
        question: Question,
    ) -> Self {
        let (mut lexer, mut text, mut end) = (Lexer::new(places.text(written.body), 0), String::new(), 0);
        while let token = lexer.token()
            && token.kind != lexer::Kind::End
        {
            text.extend((token.span.start() > end).then_some(' '));
            text += token.text;
            end = token.span.end();
        }
        Self { kind: written.kind, keyword: written.keyword, name, instance, text, question }
    }

    /// What it asks.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Where its keyword stands in the file.
    pub fn keyword(&self) -> Span {
        self.keyword
    }

    /// What `NAME` calls it, after the name of its instance.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The instance that it speaks of, unless that is `main`.
    pub fn instance(&self) -> Option<&str> {
        Some(self.instance.as_str()).filter(|instance| !instance.is_empty())
    }

    /// Its formula as written, on one line and without comments.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its formula and then, as NuSMV prints it, its instance. It is never empty.
    pub fn statement(&self) -> String {
        let text = if self.text.is_empty() { "(empty)" } else { &self.text };
        self.instance().map_or(text.to_owned(), |instance| format!("{text} IN {instance}"))
    }
}
