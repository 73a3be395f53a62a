//! `Contract(…)` and `Invariant(…)`, taken apart.

use certes_syntax::Source;

use crate::ast::{Argument, Def, Form, Name, Node, Role};
use crate::{Result, error, unsupported};

#[derive(Default)]
pub(crate) struct Case<'t, 'a> {
    pub(crate) label: Option<&'a str>,
    pub(crate) requires: Vec<&'t Node<'a>>,
    pub(crate) ensures: Vec<&'t Node<'a>>,
}

/// A method's contract, with the statements after it.
#[derive(Default)]
pub(crate) struct Contract<'t, 'a> {
    pub(crate) is_written: bool,
    pub(crate) reads: Vec<Name<'a>>,
    pub(crate) modifies: Vec<Name<'a>>,
    /// The clauses outside any `Case`.
    pub(crate) common: Case<'t, 'a>,
    pub(crate) cases: Vec<Case<'t, 'a>>,
    pub(crate) body: Vec<&'t Node<'a>>,
}

/// The arguments that are not descriptions.
pub(crate) fn clauses<'t, 'a>(arguments: &'t [Argument<'a>]) -> impl Iterator<Item = &'t Node<'a>> {
    arguments.iter().map(|argument| &argument.value).filter(|node| node.as_text().is_none())
}

/// The names in `Reads` or `Modifies`.
pub(crate) fn variables<'a>(source: &Source, arguments: &[Argument<'a>]) -> Result<Vec<Name<'a>>> {
    let root = |node: &Node<'a>| {
        node.root().map_or_else(|| unsupported(source, node.span, "this form of `Reads` or `Modifies`"), Ok)
    };
    clauses(arguments).map(root).collect()
}

impl<'t, 'a> Case<'t, 'a> {
    fn add(&mut self, source: &Source, part: &'t Node<'a>) -> Result<()> {
        match part.as_call() {
            Some(("Requires", arguments)) => self.requires.extend(clauses(arguments)),
            Some(("Ensures", arguments)) => self.ensures.extend(clauses(arguments)),
            Some((other, _)) if other.starts_with("Info") => {
                return unsupported(source, part.span, "information flow");
            }
            _ => {
                return error(
                    source,
                    part.span,
                    "expected `Reads`, `Requires`, `Modifies`, `Ensures` or `Case`",
                );
            }
        }
        Ok(())
    }
}

impl<'t, 'a> Contract<'t, 'a> {
    pub(crate) fn of(source: &Source, def: &'t Def<'a>) -> Result<Self> {
        let mut contract = Self::default();
        if let (Role::Theorem, Some((_, arguments))) = (def.role(), def.body.as_call()) {
            let mut parts = clauses(arguments);
            contract.common.ensures.extend(parts.next());
            let body: Vec<_> = parts.collect();
            if let Some(stray) = body.iter().find(|part| !matches!(*part.form, Form::Deduce(_))) {
                return error(source, stray.span, "expected `Proof`: a theorem has one claim");
            }
            return Ok(Self { is_written: true, body, ..contract });
        }
        let statements = def.body.statements();
        let parts = statements.first().and_then(|first| first.arguments_of("Contract"));
        for part in clauses(parts.unwrap_or_default()) {
            match part.as_call() {
                Some(("Reads", arguments)) => contract.reads.extend(variables(source, arguments)?),
                Some(("Modifies", arguments)) => contract.modifies.extend(variables(source, arguments)?),
                Some(("Case", arguments)) => {
                    let mut case = Case {
                        label: arguments.first().and_then(|first| first.value.as_text()),
                        ..Case::default()
                    };
                    clauses(arguments).try_for_each(|part| case.add(source, part))?;
                    contract.cases.push(case);
                }
                _ => contract.common.add(source, part)?,
            }
        }
        let is_written = parts.is_some();
        Ok(Self { is_written, body: statements[usize::from(is_written)..].iter().collect(), ..contract })
    }
}
