//! `Contract(…)` and `Invariant(…)`, taken apart.

use certes_syntax::Source;

use crate::ast::{Argument, Def, Form, Name, Node, Role};
use crate::completion::Written;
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
    pub(crate) reads: Vec<Place<'a>>,
    pub(crate) modifies: Vec<Place<'a>>,
    /// The clauses outside any `Case`.
    pub(crate) common: Case<'t, 'a>,
    pub(crate) cases: Vec<Case<'t, 'a>>,
    pub(crate) body: Vec<&'t Node<'a>>,
}

/// The arguments that are not descriptions.
pub(crate) fn clauses<'t, 'a>(arguments: &'t [Argument<'a>]) -> impl Iterator<Item = &'t Node<'a>> {
    arguments.iter().map(|argument| &argument.value).filter(|node| node.as_text().is_none())
}

/// An entry of `Reads` or `Modifies`.
pub(crate) struct Place<'a> {
    pub(crate) root: Name<'a>,
    /// The fields that lead from the variable to it, up to any index.
    pub(crate) fields: Vec<&'a str>,
}

fn places<'a>(source: &Source, arguments: &[Argument<'a>]) -> Result<Vec<Place<'a>>> {
    let place = |written: &Node<'a>| {
        let (mut node, mut fields) = (written, Vec::new());
        loop {
            match &*node.form {
                &Form::Name(text) => return Ok(Place { root: Name { text, span: node.span }, fields }),
                Form::Select(owner, field) => {
                    fields.insert(0, field.text);
                    node = owner;
                }
                Form::Apply(sequence, _) => {
                    fields.clear();
                    node = sequence;
                }
                _ => return unsupported(source, written.span, "this form of `Reads` or `Modifies`"),
            }
        }
    };
    clauses(arguments).map(place).collect()
}

/// One `Invariant(…)` at the start of a loop's body.
pub(crate) struct LoopContract<'t, 'a> {
    pub(crate) is_written: bool,
    pub(crate) modifies: Option<Vec<Place<'a>>>,
    pub(crate) claims: Vec<&'t Node<'a>>,
    pub(crate) written: Written,
}

impl<'t, 'a> LoopContract<'t, 'a> {
    /// A `for` has one for each of its generators, and `position` picks among them.
    pub(crate) fn of(source: &Source, body: &'t Node<'a>, position: usize) -> Result<Self> {
        let mut invariants =
            body.statements().iter().map_while(|each| Some((each.span, each.arguments_of("Invariant")?)));
        let mut contract = Self {
            is_written: false,
            modifies: None,
            claims: Vec::new(),
            written: Written::Nothing(body.span),
        };
        let Some((span, parts)) = invariants.nth(position) else { return Ok(contract) };
        contract.is_written = true;
        contract.written = Written::Clauses(span, !parts.is_empty());
        for part in clauses(parts) {
            match part.arguments_of("Modifies") {
                Some(entries) => {
                    contract.written = Written::Modifies(part.span);
                    contract.modifies.get_or_insert_default().extend(places(source, entries)?);
                }
                None => contract.claims.push(part),
            }
        }
        Ok(contract)
    }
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
                Some(("Reads", arguments)) => contract.reads.extend(places(source, arguments)?),
                Some(("Modifies", arguments)) => contract.modifies.extend(places(source, arguments)?),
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
