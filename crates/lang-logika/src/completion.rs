//! Inferred invariants as Slang, and the edits that put them into the source.

use certes_syntax::{Source, Span};
use certes_vcgen::{Inferred, Notation, Var};
use indexmap::IndexSet;

use crate::notation::Slang;
use crate::script::Remarks;

/// What inference adds to one loop.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// The loop.
    pub span: Span,
    /// The arguments that its `Invariant` lacks: any `Modifies`, and then clauses.
    pub arguments: Vec<String>,
    /// A measure that shows it to end, for which Slang has no syntax.
    pub decreases: Option<String>,
    /// A part of the source, and what to replace it by to add the arguments.
    pub edit: Option<(Span, String)>,
}

/// What a loop's text has of an invariant.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Written {
    /// None, in this body.
    Nothing(Span),
    /// This `Invariant(…)` without a `Modifies`, and whether it has any argument.
    Clauses(Span, bool),
    /// This `Modifies(…)`.
    Modifies(Span),
}

impl Written {
    fn edit(self, source: &Source, looping: Span, arguments: &[String]) -> Option<(Span, String)> {
        let line = source.slice(source.line_span(source.line(looping))?);
        let ending = if source.text().contains("\r\n") { "\r\n" } else { "\n" };
        let outer = format!("{ending}{}", &line[..line.len() - line.trim_start().len()]);
        let listed = format!("{outer}    {}", arguments.join(&format!(",{outer}    ")));
        let whole = format!("{outer}  Invariant({listed}{outer}  )");
        let at = |offset: usize| Span::new(offset, offset);
        Some(match self {
            Self::Modifies(modifies) => (at(modifies.end()), format!(",{listed}")),
            Self::Clauses(invariant, has_arguments) => {
                let inside = invariant.start() + source.slice(invariant).find('(')? + 1;
                (at(inside), listed + if has_arguments { "," } else { "" })
            }
            Self::Nothing(body) => match source.slice(body).strip_prefix('{') {
                Some(rest) if rest.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']) => {
                    (at(body.start() + 1), whole)
                }
                Some(_) => (at(body.start() + 1), format!("{whole}{outer} ")),
                None => (body, format!("{{{whole}{outer}  {}{outer}}}", source.slice(body))),
            },
        })
    }
}

/// A generic method is lowered once for each use, so one loop of the text may be several of the program.
pub(crate) fn completions(source: &Source, remarks: &Remarks, inferred: &Inferred) -> Vec<Completion> {
    let program = inferred.program();
    let complete = |&(span, written): &(Span, Written)| {
        let copies = || inferred.loops().iter().filter(|each| each.span == Some(span));
        let modified = copies()
            .flat_map(|each| each.modifies.iter().flatten())
            .filter(|var| Slang.can_name(var) && !remarks.counters.contains(var));
        let entries = |var: &Var| {
            let fields = remarks.fields_written.get(&(span, var.clone()));
            fields.cloned().unwrap_or_else(|| vec![var.name().to_owned()])
        };
        let modified = Vec::from_iter(IndexSet::<_>::from_iter(modified.flat_map(entries)));
        let modifies = (!modified.is_empty()).then(|| format!("Modifies({})", modified.join(", ")));
        let clauses = IndexSet::<_>::from_iter(
            copies().flat_map(|each| &each.invariants).map(|clause| program.show(clause)),
        );
        let arguments = Vec::from_iter(modifies.into_iter().chain(clauses));
        let decreases =
            copies().find_map(|each| each.decreases.as_ref()).map(|measure| program.show(measure));
        let edit = if arguments.is_empty() { None } else { written.edit(source, span, &arguments) };
        (edit.is_some() || decreases.is_some()).then_some(Completion { span, arguments, decreases, edit })
    };
    let mut all = Vec::from_iter(remarks.loops.iter().filter_map(complete));
    all.sort_by_key(|completion| completion.span);
    all.dedup();
    all
}
