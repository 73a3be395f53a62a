//! Evaluates atoms on rows as they stream past.

use certes_base::Progress;
use certes_mtl_core::{Atom, AtomKind, Comparison, Operand, Truth};
use indexmap::IndexSet;

use super::arithmetic::{Piece, Program};
use super::cell::{Dialect, Value, same_ignoring_case};
use super::{ReadError, Reading, Request, Warning};
use crate::Trace;
use crate::trace::Signal;

/// Enough to suggest a value, and little enough to ignore the cost.
const VALUES_KEPT: usize = 64;

pub(super) struct Sampler<'r> {
    request: &'r Request,
    /// One for each column.
    dialects: Vec<Dialect>,
    columns: Vec<String>,
    probes: Vec<Probe<'r>>,
    rows: usize,
    /// Rows taken or passed over, which paces the checks of the budget.
    seen: usize,
    /// The atoms that were skipped, each with the column that it lacks.
    missing: Vec<(&'r Atom, String)>,
}

/// A cell that its atom cannot use, or a limit.
pub(super) enum Fault {
    Cell {
        #[cfg_attr(
            not(any(feature = "csv", feature = "jsonl")),
            expect(dead_code, reason = "only tables merge")
        )]
        column: usize,
        message: String,
    },
    Other(Box<ReadError>),
}

struct Probe<'r> {
    atom: &'r Atom,
    test: Test<'r>,
    signal: Signal,
    last: Truth,
    /// A value other than the last that it had in rows between two steps.
    between: Option<Truth>,
    missed: usize,
    /// Whether a column that is compared with a named value has held a name.
    has_met_name: bool,
}

enum Test<'r> {
    Flag(usize),
    Compare {
        sides: [Term<'r>; 2],
        comparison: Comparison,
        match_case: bool,
        /// For a comparison with a named value: the spellings that matched it, and some that did not.
        spellings: Option<Box<[IndexSet<String>; 2]>>,
    },
    Computed(Program),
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
            let orders = !matches!(comparison, Comparison::Eq | Comparison::Ne);
            let needed = orders || is_value(left) || matches!(right, Operand::Braced(_));
            vec![(left, !is_value(left)), (right, needed && !is_value(right))]
        }
        _ => Vec::new(),
    }
}

/// The names that must be columns.
#[cfg(feature = "csv")]
pub(super) fn required_names(request: &Request) -> impl Iterator<Item = &str> {
    let operands = request.atoms.iter().flat_map(operands).filter(|&(_, needed)| needed);
    operands
        .map(|(operand, _)| operand.text().trim())
        .chain(request.clock.iter().map(|clock| clock.column.as_str()))
}

/// The column with this name. Letter case counts if `is_exact`, or to tell two columns apart.
pub(super) fn find_column<S: AsRef<str>>(
    columns: &[S],
    name: &str,
    is_exact: bool,
    header_line: usize,
) -> Result<Option<usize>, ReadError> {
    let is_exact = is_exact || columns.iter().any(|column| column.as_ref() == name);
    let matches = |column: &str| if is_exact { column == name } else { same_ignoring_case(column, name) };
    match Vec::from_iter((0..columns.len()).filter(|&index| matches(columns[index].as_ref())))[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        _ => Err(ReadError::line(header_line, format!("several columns are named `{name}`"))),
    }
}

impl Fault {
    #[cfg(any(feature = "csv", feature = "jsonl"))]
    pub(super) fn column(&self) -> Option<usize> {
        if let Self::Cell { column, .. } = *self { Some(column) } else { None }
    }

    pub(super) fn at(self, line: usize) -> ReadError {
        match self {
            Self::Cell { message, .. } => ReadError::line(line, message),
            Self::Other(error) => *error,
        }
    }
}

impl<'r> Sampler<'r> {
    /// `header_line` is where the names of the `columns` stand.
    pub(super) fn new<S: AsRef<str>>(
        request: &'r Request,
        dialects: &[Dialect],
        columns: &[S],
        header_line: usize,
    ) -> Result<Self, ReadError> {
        let is_symbolic = dialects.iter().any(|dialect| dialect.symbolic);
        let mut probes = Vec::new();
        let mut missing = Vec::new();
        for atom in &request.atoms {
            match Test::new(atom, columns, is_symbolic, header_line) {
                Ok(test) => probes.push(Probe {
                    atom,
                    test,
                    signal: Signal::default(),
                    last: Truth::Unknown,
                    between: None,
                    missed: 0,
                    has_met_name: false,
                }),
                Err(ReadError::UnknownName { name, .. }) if request.skips_missing => {
                    missing.push((atom, name))
                }
                Err(error) => return Err(error),
            }
        }
        let columns = columns.iter().map(|column| column.as_ref().to_owned()).collect();
        Ok(Self { request, dialects: dialects.to_vec(), columns, probes, rows: 0, seen: 0, missing })
    }

    /// Whether an atom reads this column.
    #[cfg(any(feature = "csv", feature = "jsonl"))]
    pub(super) fn reads(&self, column: usize) -> bool {
        self.probes.iter().any(|probe| match &probe.test {
            Test::Flag(own) => *own == column,
            Test::Compare { sides, .. } => {
                sides.iter().any(|side| matches!(*side, Term::Column(own) if own == column))
            }
            Test::Computed(program) => program.columns().any(|own| own == column),
        })
    }

    /// Adds `count` steps with the same values. `cell` gives a column's text, empty if there is none.
    #[inline]
    pub(super) fn rows<'c>(&mut self, count: usize, cell: impl Fn(usize) -> &'c str) -> Result<(), Fault> {
        self.rows = self.rows.saturating_add(count);
        self.pace(count).map_err(|error| Fault::Other(error.into()))?;
        for probe in &mut self.probes {
            probe.last = probe.evaluate(&self.dialects, &cell)?;
            probe.missed += usize::from(probe.between.take().is_some_and(|between| between != probe.last));
            probe.signal.repeat(probe.last, count);
        }
        Ok(())
    }

    /// Notes a row that no step samples.
    #[cfg(any(feature = "csv", feature = "jsonl"))]
    pub(super) fn pass_over<'c>(&mut self, cell: impl Fn(usize) -> &'c str) -> Result<(), Fault> {
        self.pace(1).map_err(|error| Fault::Other(error.into()))?;
        for probe in &mut self.probes {
            let value = probe.evaluate(&self.dialects, &cell)?;
            probe.between =
                probe.between.or(Some(value).filter(|&value| value != probe.last && value != Truth::Unknown));
        }
        Ok(())
    }

    #[inline]
    fn pace(&mut self, count: usize) -> Result<(), ReadError> {
        self.seen = self.seen.saturating_add(count);
        if self.seen >= 1 << 16 {
            self.seen = 0;
            Trace::<Atom>::log(self.rows.max(1))?;
            let budget = &self.request.budget;
            budget.check().and(budget.check_memory(self.rows / 4 * self.probes.len()))?;
            budget.report(Progress::new("steps read", self.rows as u64));
        }
        Ok(())
    }

    pub(super) fn finish(mut self, loop_start: Option<usize>) -> Result<Reading, ReadError> {
        for probe in std::mem::take(&mut self.probes) {
            match probe.absent_column().map(str::to_owned) {
                None => self.probes.push(probe),
                Some(name) if self.request.skips_missing => self.missing.push((probe.atom, name)),
                Some(name) => {
                    let atom = Box::new(probe.atom.clone());
                    return Err(ReadError::UnknownName { atom, name, known: self.columns });
                }
            }
        }
        let mut trace = loop_start.map_or(Trace::log(self.rows), |start| Trace::lasso(self.rows, start))?;
        let missed = self.probes.iter().filter(|probe| probe.missed > 0);
        let missed =
            missed.map(|probe| Warning::BetweenTicks { atom: probe.atom.clone(), count: probe.missed });
        let missing =
            self.missing.into_iter().map(|(atom, name)| Warning::NoSignal { atom: atom.clone(), name });
        let warnings = self.probes.iter().filter_map(Probe::warning).chain(missed).chain(missing).collect();
        trace.signals.extend(self.probes.into_iter().map(|probe| (probe.atom.clone(), probe.signal)));
        Ok(Reading { trace, warnings, timing: None })
    }
}

impl<'r> Test<'r> {
    fn new<S: AsRef<str>>(
        atom: &'r Atom,
        columns: &[S],
        is_symbolic: bool,
        header_line: usize,
    ) -> Result<Self, ReadError> {
        let column = |name: &str| find_column(columns, name.trim(), is_symbolic, header_line);
        let unknown = |name: &str| ReadError::UnknownName {
            atom: Box::new(atom.clone()),
            name: name.trim().to_owned(),
            known: columns.iter().map(|column| column.as_ref().to_owned()).collect(),
        };
        let operands = operands(atom);
        let found = operands.iter().map(|(operand, _)| match operand {
            Operand::Name(name) | Operand::Braced(name) => column(name),
            _ => Ok(None),
        });
        let found: Vec<Option<usize>> = found.collect::<Result<_, _>>()?;
        let comparison =
            if let AtomKind::Compare(_, comparison, _) = *atom.kind() { Some(comparison) } else { None };
        let sides = || operands.iter().zip(&found);
        if sides().any(|((operand, _), found)| matches!((operand, found), (Operand::Braced(_), None))) {
            let pieces = Vec::from_iter(
                sides().map(|((operand, _), found)| found.map_or(Piece::Text(operand.text()), Piece::Column)),
            );
            if let Some(program) =
                Program::new(&pieces, comparison, |name| column(name)?.ok_or_else(|| unknown(name)))?
            {
                return Ok(Self::Computed(program));
            }
        }
        let terms = sides().map(|(&(operand, needed), found)| match found {
            Some(index) => Ok(Term::Column(*index)),
            None if needed => Err(unknown(operand.text())),
            None => {
                let literal = Dialect { symbolic: true, decimal_comma: false }.value(operand.text());
                Ok(Term::Fixed(literal.unwrap_or(Value { text: "", number: None })))
            }
        });
        match (&terms.collect::<Result<Vec<_>, _>>()?[..], comparison) {
            (&[Term::Column(only)], None) => Ok(Self::Flag(only)),
            (&[left, right], Some(comparison)) => Ok(Self::Compare {
                sides: [left, right],
                comparison,
                match_case: is_symbolic || operands.iter().any(|(side, _)| matches!(side, Operand::Text(_))),
                spellings: matches!(right, Term::Fixed(value) if value.is_named()).then(Box::default),
            }),
            _ => Err(ReadError::line(header_line, format!("`{atom}` has no meaning on a trace"))),
        }
    }
}

impl Probe<'_> {
    #[inline]
    fn evaluate<'c>(
        &mut self,
        dialects: &[Dialect],
        cell: impl Fn(usize) -> &'c str,
    ) -> Result<Truth, Fault> {
        let fault = |column, problem: String| Fault::Cell {
            column,
            message: format!("{problem}, but `{}` needs one", self.atom),
        };
        match &mut self.test {
            &mut Test::Flag(column) => match cell(column) {
                "0" => Ok(Truth::False),
                "1" => Ok(Truth::True),
                text => dialects[column].value(text).map_or(Ok(Truth::Unknown), |value| {
                    value
                        .truth()
                        .map(Truth::from)
                        .ok_or_else(|| fault(column, format!("`{text}` is not a truth value")))
                }),
            },
            Test::Computed(program) => program
                .evaluate(dialects, &cell)
                .map_err(|column| fault(column, format!("`{}` is not a number", cell(column)))),
            Test::Compare { sides, comparison, match_case, spellings } => {
                let [Some(left), Some(right)] = sides.map(|term| match term {
                    Term::Column(index) => dialects[index].value(cell(index)),
                    Term::Fixed(value) => Some(value),
                }) else {
                    return Ok(Truth::Unknown);
                };
                let holds = left.compare(*comparison, right, *match_case).map_err(|problem| {
                    let culprit = sides[usize::from(left.number.is_some())];
                    fault(if let Term::Column(column) = culprit { column } else { 0 }, problem)
                })?;
                if let Some([matched, others]) = spellings.as_deref_mut() {
                    self.has_met_name |= left.is_named();
                    let kept = match holds == (*comparison == Comparison::Eq) {
                        true => Some(matched),
                        false => matched.is_empty().then_some(others),
                    };
                    if let Some(kept) =
                        kept.filter(|kept| kept.len() < VALUES_KEPT && !kept.contains(left.text))
                    {
                        kept.insert(left.text.to_owned());
                    }
                }
                Ok(holds.into())
            }
        }
    }

    /// A name that was taken as a value, although only numbers and truth values were compared with it.
    fn absent_column(&self) -> Option<&str> {
        let Test::Compare {
            sides: [_, Term::Fixed(value)],
            spellings: Some(spellings),
            match_case: false,
            ..
        } = &self.test
        else {
            return None;
        };
        let is_compared = spellings.iter().any(|kept| !kept.is_empty());
        let is_truth_word = value.truth().is_some() && value.text.len() > 1;
        (is_compared && !self.has_met_name && !is_truth_word).then_some(value.text)
    }

    fn warning(&self) -> Option<Warning> {
        let Test::Compare { sides: [_, Term::Fixed(value)], spellings: Some(spellings), .. } = &self.test
        else {
            return None;
        };
        let (atom, [matched, others]) = (self.atom.clone(), &**spellings);
        match matched.len() {
            0 => Some(Warning::ValueNeverOccurs {
                atom,
                value: value.text.to_owned(),
                values: others.iter().cloned().collect(),
            }),
            1 => None,
            _ => matched
                .iter()
                .find(|other| *other != value.text && same_ignoring_case(other, value.text))
                .map(|other| Warning::MixedCase { atom, other: other.clone() }),
        }
    }
}
