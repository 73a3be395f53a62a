//! Evaluates atoms on rows as they stream past.

use certes_base::Progress;
use certes_mtl_core::{Atom, AtomKind, Comparison, Operand, Truth};
use indexmap::IndexSet;

use super::cell::{Dialect, Value, same_ignoring_case};
use super::{ReadError, Reading, Request, Warning};
use crate::Trace;
use crate::trace::Signal;

/// Enough to suggest a value, and little enough to ignore the cost.
const VALUES_KEPT: usize = 64;

pub(super) struct Sampler<'r> {
    request: &'r Request,
    dialect: Dialect,
    probes: Vec<Probe<'r>>,
    rows: usize,
}

struct Probe<'r> {
    atom: &'r Atom,
    left: Term<'r>,
    test: Option<(Comparison, Term<'r>)>,
    match_case: bool,
    signal: Signal,
    /// For a comparison with a named value: the spellings that matched it, and some that did not.
    spellings: Option<[IndexSet<String>; 2]>,
}

#[derive(Clone, Copy)]
enum Term<'r> {
    Column(usize),
    Fixed(Value<'r>),
}

/// The operands of an atom, each with whether it must be a column.
fn operands(atom: &Atom) -> Vec<(&Operand, bool)> {
    let is_value = |operand: &Operand| matches!(operand, Operand::Number(_) | Operand::Text(_));
    match atom.kind() {
        AtomKind::Test(only) => vec![(only, true)],
        AtomKind::Compare(left, comparison, right) => {
            let orders = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
            let needed = orders || is_value(left) || matches!(right, Operand::Braced(_));
            vec![(left, !is_value(left)), (right, needed && !is_value(right))]
        }
        _ => Vec::new(),
    }
}

/// The names that must be columns.
#[cfg(feature = "csv")]
pub(super) fn required_names(request: &Request) -> impl Iterator<Item = &str> {
    request
        .atoms
        .iter()
        .flat_map(operands)
        .filter(|&(_, needed)| needed)
        .map(|(operand, _)| operand.text().trim())
}

impl<'r> Sampler<'r> {
    /// `header_line` is where the names of the `columns` stand.
    pub(super) fn new<S: AsRef<str>>(
        request: &'r Request,
        dialect: Dialect,
        columns: &[S],
        header_line: usize,
    ) -> Result<Self, ReadError> {
        let column = |name: &str| {
            let exact = |column: &str| column == name;
            let loose = |column: &str| same_ignoring_case(column, name);
            let loosely = !dialect.symbolic && !columns.iter().any(|column| exact(column.as_ref()));
            let matches = |&index: &usize| {
                if loosely { loose(columns[index].as_ref()) } else { exact(columns[index].as_ref()) }
            };
            match (0..columns.len()).filter(matches).collect::<Vec<_>>()[..] {
                [] => Ok(None),
                [only] => Ok(Some(only)),
                _ => Err(ReadError::line(header_line, format!("several columns are named `{name}`"))),
            }
        };
        let term = |atom: &Atom, operand: &'r Operand, needed: bool| {
            let name = operand.text().trim();
            let found = match operand {
                Operand::Name(_) | Operand::Braced(_) => column(name)?,
                _ => None,
            };
            match found {
                Some(index) => Ok(Term::Column(index)),
                None if needed => Err(ReadError::UnknownName {
                    atom: Box::new(atom.clone()),
                    name: name.to_owned(),
                    known: columns.iter().map(|column| column.as_ref().to_owned()).collect(),
                }),
                None => {
                    let literal = Dialect { symbolic: true, decimal_comma: false }.value(operand.text());
                    Ok(Term::Fixed(literal.unwrap_or(Value { text: "", number: None })))
                }
            }
        };
        let mut probes = Vec::new();
        for atom in &request.atoms {
            let terms = operands(atom).into_iter().map(|(operand, needed)| term(atom, operand, needed));
            let terms = terms.collect::<Result<Vec<_>, _>>()?;
            let (left, test, quoted) = match (atom.kind(), &terms[..]) {
                (AtomKind::Compare(a, comparison, b), &[left, right]) => (
                    left,
                    Some((*comparison, right)),
                    [a, b].iter().any(|side| matches!(side, Operand::Text(_))),
                ),
                (_, &[only]) => (only, None, false),
                _ => return Err(ReadError::line(header_line, format!("`{atom}` has no meaning on a trace"))),
            };
            let names_value = matches!(test, Some((_, Term::Fixed(value))) if value.number.is_none() && !value.text.eq_ignore_ascii_case("true") && !value.text.eq_ignore_ascii_case("false"));
            let (match_case, spellings) = (dialect.symbolic || quoted, names_value.then(Default::default));
            probes.push(Probe { atom, left, test, match_case, signal: Signal::default(), spellings });
        }
        Ok(Self { request, dialect, probes, rows: 0 })
    }

    /// Adds a row. `cell` gives a column's text, empty if there is none.
    pub(super) fn row<'c>(&mut self, line: usize, cell: impl Fn(usize) -> &'c str) -> Result<(), ReadError> {
        for probe in &mut self.probes {
            let value = probe.evaluate(self.dialect, &cell);
            probe.signal.push(value.map_err(|problem| {
                ReadError::line(line, format!("{problem}, but `{}` needs one", probe.atom))
            })?);
        }
        self.rows += 1;
        if self.rows.is_multiple_of(1 << 16) {
            Trace::<Atom>::log(self.rows)?;
            self.request.budget.check()?;
            self.request.budget.report(Progress::new("rows read", self.rows as u64));
        }
        Ok(())
    }

    pub(super) fn finish(self, loop_start: Option<usize>) -> Result<Reading, ReadError> {
        let mut trace = loop_start.map_or(Trace::log(self.rows), |start| Trace::lasso(self.rows, start))?;
        let warnings = self.probes.iter().filter_map(Probe::warning).collect();
        trace.signals.extend(self.probes.into_iter().map(|probe| (probe.atom.clone(), probe.signal)));
        Ok(Reading { trace, warnings })
    }
}

impl Probe<'_> {
    fn evaluate<'c>(&mut self, dialect: Dialect, cell: impl Fn(usize) -> &'c str) -> Result<Truth, String> {
        let value = |term| match term {
            Term::Column(index) => dialect.value(cell(index)),
            Term::Fixed(value) => Some(value),
        };
        let Some(left) = value(self.left) else { return Ok(Truth::Unknown) };
        let Some((comparison, right)) = self.test else {
            return left
                .truth()
                .map(Truth::from)
                .ok_or_else(|| format!("`{}` is not a truth value", left.text));
        };
        let Some(right) = value(right) else { return Ok(Truth::Unknown) };
        let holds = left.compare(comparison, right, self.match_case)?;
        if let Some([matched, others]) = &mut self.spellings {
            let kept = match holds == (comparison == Comparison::Equal) {
                true => Some(matched),
                false => matched.is_empty().then_some(others),
            };
            if let Some(kept) = kept.filter(|kept| kept.len() < VALUES_KEPT && !kept.contains(left.text)) {
                kept.insert(left.text.to_owned());
            }
        }
        Ok(holds.into())
    }

    fn warning(&self) -> Option<Warning> {
        let (Some([matched, others]), Some((_, Term::Fixed(value)))) = (&self.spellings, self.test) else {
            return None;
        };
        let atom = self.atom.clone();
        match matched.len() {
            0 => Some(Warning::ValueNeverOccurs {
                atom,
                value: value.text.to_owned(),
                values: others.iter().cloned().collect(),
            }),
            1 => None,
            _ => matched
                .iter()
                .find(|other| *other != value.text)
                .map(|other| Warning::MixedCase { atom, other: other.clone() }),
        }
    }
}
