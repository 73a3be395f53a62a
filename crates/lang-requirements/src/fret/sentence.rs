//! A FRETish sentence: `[scope] [condition] component shall [timing] satisfy response`.

use super::expression::{Dialect, Expression, Form, Parser};

#[derive(Debug)]
pub(super) struct Sentence<'a> {
    pub(super) scope: Option<Scope<'a>>,
    pub(super) condition: Option<Condition<'a>>,
    pub(super) timing: Timing<Expression<'a>>,
    /// The number and the unit of `within`, `for` or `after`.
    pub(super) duration: Option<String>,
    pub(super) response: Expression<'a>,
}

#[derive(Debug)]
pub(super) struct Scope<'a> {
    pub(super) kind: ScopeKind,
    pub(super) mode: Expression<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ScopeKind {
    In,
    NotIn,
    Before,
    After,
    OnlyIn,
    OnlyBefore,
    OnlyAfter,
}

#[derive(Debug)]
pub(super) struct Condition<'a> {
    /// Whether it triggers wherever it holds, as with `whenever`, and not only where it becomes true.
    pub(super) is_holding: bool,
    pub(super) test: Expression<'a>,
}

/// `S` is a stop condition.
#[derive(Clone, Debug)]
pub(super) enum Timing<S> {
    Immediately,
    Next,
    Finally,
    Eventually,
    Always,
    Never,
    Within,
    For,
    After,
    Until(S),
    Before(S),
}

impl<'a> Sentence<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, String> {
        let mut parser = Parser::new(text.strip_suffix('.').unwrap_or(text), Dialect::Sentence)?;
        let scope = scope(&mut parser)?;
        let condition = condition(&mut parser)?;
        component(&mut parser)?;
        parser.eat(",");
        let timing = timing(&mut parser)?;
        let has_duration = matches!(timing, Timing::Within | Timing::For | Timing::After);
        let duration = has_duration.then(|| duration(&mut parser)).transpose()?;
        parser.eat(",");
        parser.expect("satisfy")?;
        let response = parser.expression()?;
        parser.finish()?;
        Ok(Self { scope, condition, timing, duration, response })
    }

    /// What an export's `scope.type`, `condition` and `timing` may say of this sentence.
    pub(super) fn field_values(&self) -> [&'static [&'static str]; 3] {
        let scope: &[&str] = match self.scope.as_ref().map(|scope| scope.kind) {
            None => &["null"],
            Some(ScopeKind::In) => &["in"],
            Some(ScopeKind::NotIn) => &["notin"],
            Some(ScopeKind::Before) => &["before"],
            Some(ScopeKind::After) => &["after"],
            Some(ScopeKind::OnlyIn) => &["onlyIn"],
            Some(ScopeKind::OnlyBefore) => &["onlyBefore"],
            Some(ScopeKind::OnlyAfter) => &["onlyAfter"],
        };
        let condition: &[&str] = match &self.condition {
            None => &["null"],
            Some(Condition { is_holding: true, .. }) => &["holding", "noTrigger"],
            Some(_) => &["regular"],
        };
        let timing: &[&str] = match self.timing {
            Timing::Immediately => &["immediately"],
            Timing::Next => &["next"],
            Timing::Finally => &["finally"],
            Timing::Eventually => &["eventually", "null"],
            Timing::Always => &["always"],
            Timing::Never => &["never"],
            Timing::Within => &["within"],
            Timing::For => &["for"],
            Timing::After => &["after"],
            Timing::Until(_) => &["until"],
            Timing::Before(_) => &["before"],
        };
        [scope, condition, timing]
    }
}

impl ScopeKind {
    /// Whether it forbids the timed response in the rest of the run, and asks for nothing in the part that it names.
    pub(super) fn is_only(self) -> bool {
        matches!(self, Self::OnlyIn | Self::OnlyBefore | Self::OnlyAfter)
    }
}

impl<S> Timing<S> {
    pub(super) fn try_map<T, E>(&self, map: impl FnOnce(&S) -> Result<T, E>) -> Result<Timing<T>, E> {
        Ok(match self {
            Self::Immediately => Timing::Immediately,
            Self::Next => Timing::Next,
            Self::Finally => Timing::Finally,
            Self::Eventually => Timing::Eventually,
            Self::Always => Timing::Always,
            Self::Never => Timing::Never,
            Self::Within => Timing::Within,
            Self::For => Timing::For,
            Self::After => Timing::After,
            Self::Until(stop) => Timing::Until(map(stop)?),
            Self::Before(stop) => Timing::Before(map(stop)?),
        })
    }
}

/// Takes the first of these phrases that comes next.
fn eat_any(parser: &mut Parser<'_>, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| parser.eat(phrase))
}

fn scope<'a>(parser: &mut Parser<'a>) -> Result<Option<Scope<'a>>, String> {
    const IN: &[&str] = &["in", "when in", "if in", "during", "while"];
    let kind = if parser.eat("only after") {
        ScopeKind::OnlyAfter
    } else if parser.eat("only before") {
        ScopeKind::OnlyBefore
    } else if parser.eat("only") {
        eat_any(parser, IN).then_some(ScopeKind::OnlyIn).ok_or("its `only` has no scope")?
    } else if parser.eat("except") {
        eat_any(parser, IN).then_some(ScopeKind::NotIn).ok_or("its `except` has no scope")?
    } else if eat_any(parser, &["when not in", "if not in", "unless in"]) {
        ScopeKind::NotIn
    } else if eat_any(parser, IN) {
        ScopeKind::In
    } else if parser.eat("after") {
        ScopeKind::After
    } else if parser.eat("before") {
        ScopeKind::Before
    } else {
        return Ok(None);
    };
    parser.eat("mode");
    let mode = parser.expression()?;
    parser.eat("mode");
    parser.eat(",");
    Ok(Some(Scope { kind, mode }))
}

/// Clauses such as `when a, and unless b is false`, joined from left to right.
fn condition<'a>(parser: &mut Parser<'a>) -> Result<Option<Condition<'a>>, String> {
    let mut whole: Option<Condition<'a>> = None;
    loop {
        let joint = if parser.eat("or") { "|" } else { "&" };
        parser.eat("and");
        let is_holding = parser.eat("whenever");
        let is_unless = !is_holding && parser.eat("unless");
        if !(is_holding || is_unless || eat_any(parser, &["upon", "when", "where", "if"])) {
            return Ok(whole);
        }
        let mut test = parser.expression()?;
        parser.eat("is true");
        if parser.eat("is false") != is_unless {
            test = Expression::new(Form::Unary("!", None, test.into()))?;
        }
        parser.eat(",");
        whole = Some(match whole {
            None => Condition { is_holding, test },
            Some(earlier) => Condition {
                is_holding: is_holding && earlier.is_holding,
                test: Expression::new(Form::Logical(joint, None, Box::new([earlier.test, test])))?,
            },
        });
    }
}

/// `the pump shall`, or `shall the pump`.
fn component(parser: &mut Parser<'_>) -> Result<(), String> {
    let is_inverted = parser.eat("shall");
    parser.eat("the");
    parser.take()?;
    if is_inverted { Ok(()) } else { parser.expect("shall") }
}

fn timing<'a>(parser: &mut Parser<'a>) -> Result<Timing<Expression<'a>>, String> {
    if parser.eat("until") {
        return parser.expression().map(Timing::Until);
    }
    if parser.eat("before") {
        return parser.expression().map(Timing::Before);
    }
    let timings: [(&[&str], _); 9] = [
        (
            &["immediately", "initially", "at the first timepoint", "at the same timepoint"],
            Timing::Immediately,
        ),
        (&["at the next timepoint"], Timing::Next),
        (&["finally", "at the last timepoint"], Timing::Finally),
        (&["eventually"], Timing::Eventually),
        (&["always"], Timing::Always),
        (&["never"], Timing::Never),
        (&["within"], Timing::Within),
        (&["for"], Timing::For),
        (&["after"], Timing::After),
    ];
    let written = timings.into_iter().find(|(phrases, _)| eat_any(parser, phrases));
    Ok(written.map_or(Timing::Eventually, |(_, timing)| timing))
}

fn duration(parser: &mut Parser<'_>) -> Result<String, String> {
    let number = parser.take()?;
    // `2seconds` is one token.
    let has_unit = number.ends_with(char::is_alphabetic);
    Ok(if has_unit { number.to_owned() } else { format!("{number} {}", parser.take()?) })
}
