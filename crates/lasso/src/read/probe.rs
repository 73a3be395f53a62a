//! Evaluates one atom on a row.

use certes_log::names::same_ignoring_case;
use certes_log::{Cell, Habits, Rows};
use certes_mtl_core::{Atom, AtomKind, Comparison, Function, Operand, Truth};
use indexmap::IndexSet;

use super::arithmetic::{self, Piece, Program};
use super::signals::{Files, Signals, Term};
use super::{ReadError, Warning};

/// Enough to suggest a value, and little enough to ignore the cost.
const VALUES_KEPT: usize = 64;

pub(super) struct Probe<'r> {
    pub(super) atom: &'r Atom,
    test: Test<'r>,
    /// The signals that it reads.
    pub(super) signals: Vec<usize>,
    /// Those of them that are events.
    pub(super) events: Vec<usize>,
    /// Texts that were taken as a value or as arithmetic, which they are not if a later row has such a column.
    pub(super) rivals: Vec<&'r str>,
    pub(super) has_met_empty_cell: bool,
}

enum Test<'r> {
    Flag(Term),
    Missing(Term),
    Compare {
        sides: [Side<'r>; 2],
        comparison: Comparison,
        match_case: bool,
        is_quoted: bool,
        named: Option<Box<NamedValue<'r>>>,
    },
    Computed(Program),
}

#[derive(Clone, Copy)]
enum Side<'r> {
    Signal(Term),
    Fixed(Cell<'r>),
}

/// What a column has shown about a name that it is compared with.
struct NamedValue<'r> {
    value: &'r str,
    is_quoted: bool,
    /// The spellings that matched it.
    matched: IndexSet<String>,
    /// Until one has, some that did not.
    others: IndexSet<String>,
    /// And one that is a slip away from it.
    near: Option<String>,
    has_met_name: bool,
}

/// A cell that its atom cannot use.
pub(super) struct Fault {
    pub(super) signal: Option<usize>,
    pub(super) message: String,
}

/// The operands of an atom, each with whether it must name a column.
fn operands(atom: &Atom) -> Vec<(&Operand, bool)> {
    let is_value = |operand: &Operand| matches!(operand, Operand::Number(_) | Operand::Text(_));
    match atom.kind() {
        AtomKind::Test(only) => vec![(only, true)],
        AtomKind::Compare(left, comparison, right) => {
            let orders = !matches!(comparison, Comparison::Eq | Comparison::Ne);
            let is_needed = orders || is_value(left) || !matches!(right, Operand::Name(_));
            vec![(left, !is_value(left)), (right, is_needed && !is_value(right))]
        }
        _ => Vec::new(),
    }
}

/// Every text in an atom that may name a column, each with whether it is meant as one.
pub(super) fn names_in(atom: &Atom) -> Vec<(&str, bool)> {
    let mut names = Vec::new();
    for (operand, is_needed) in operands(atom) {
        match operand {
            Operand::Name(name) => names.push((name.as_str(), is_needed)),
            Operand::Braced(text) => names.extend(
                arithmetic::names_in(text).into_iter().chain([text.as_str()]).map(|name| (name, true)),
            ),
            call => names.extend(call.as_call().map(|(_, name)| (name, true))),
        }
    }
    names
}

impl<'r> Probe<'r> {
    pub(super) fn new(atom: &'r Atom, signals: &mut Signals, files: &Files<'_>) -> Result<Self, ReadError> {
        let operands = operands(atom);
        let comparison =
            if let AtomKind::Compare(_, comparison, _) = *atom.kind() { Some(comparison) } else { None };
        // The texts that could name a column, and do not so far.
        let mut rivals = Vec::new();
        for (operand, _) in &operands {
            if matches!(operand, Operand::Name(_) | Operand::Braced(_))
                && !signals.has(operand.text(), files)?
            {
                rivals.push(operand.text());
            }
        }
        let is_expression =
            |operand: &Operand| matches!(operand, Operand::Braced(text) if rivals.contains(&&**text));
        let mut program = None;
        if operands.iter().any(|(operand, _)| is_expression(operand)) {
            let pieces = Vec::from_iter(operands.iter().map(|&(operand, _)| match operand {
                Operand::Name(name) | Operand::Braced(name) if !is_expression(operand) => Piece::Column(name),
                _ => Piece::Text(operand.text()),
            }));
            program = Program::new(&pieces, comparison, signals, files)?;
        }
        let test = match program {
            Some(program) => Test::Computed(program),
            None => {
                let test = Test::plain(atom, comparison, &rivals, signals, files)?;
                rivals.retain(|&rival| {
                    operands.iter().any(|&(each, is_needed)| each.text() == rival && !is_needed)
                });
                test
            }
        };
        let read = test.signals();
        let events = read.iter().copied().filter(|&signal| signals.all()[signal].is_event).collect();
        Ok(Self { atom, test, signals: read, events, rivals, has_met_empty_cell: false })
    }

    /// Its value, if it is a flag that the row gives as `0` or `1`. That is the commonest case by far.
    #[inline]
    pub(super) fn bit(&self, signals: &Signals, rows: &impl Rows) -> Option<bool> {
        let Test::Flag(Term::Now(signal)) = self.test else { return None };
        signals.bit(signal, rows)
    }

    /// `None` where it reads an event that this position lacks.
    pub(super) fn evaluate(&mut self, signals: &Signals, rows: &impl Rows) -> Result<Option<Truth>, Fault> {
        if self.events.iter().any(|&event| signals.is_absent(event)) {
            return Ok(None);
        }
        let fault = |term: Option<Term>, problem: String| Fault {
            signal: term.map(Term::signal),
            message: format!("{problem}, but `{}` needs one", self.atom),
        };
        let value = match &mut self.test {
            &mut Test::Flag(term) => match signals.cell(term, rows) {
                cell if let Some(truth) = cell.truth() => truth.into(),
                cell if cell.is_missing() => Truth::Unknown,
                cell => return Err(fault(Some(term), format!("`{}` is not a truth value", cell.text()))),
            },
            &mut Test::Missing(term) => signals.cell(term, rows).is_missing().into(),
            Test::Computed(program) => {
                program.evaluate(signals, rows).map_err(|(term, why)| fault(Some(term), why.to_string()))?
            }
            Test::Compare { sides, comparison, match_case, is_quoted, named } => {
                let [left, right] = sides.map(|side| match side {
                    Side::Signal(term) => signals.cell(term, rows),
                    Side::Fixed(value) => value,
                });
                if left.is_missing() || right.is_missing() {
                    Truth::Unknown
                } else {
                    let holds = match comparison {
                        Comparison::Eq | Comparison::Ne => {
                            let is_equal = match left.equals(right, *match_case) {
                                // What stands in quotes is text, even beside cells that are numbers.
                                Err(_) if *is_quoted => Ok(left.text() == right.text()),
                                other => other,
                            };
                            if let (Some(named), &Ok(is_equal)) = (named, &is_equal) {
                                named.see(left, is_equal);
                            }
                            is_equal.map(|is_equal| is_equal == (*comparison == Comparison::Eq))
                        }
                        _ => left.order(right).map(|order| comparison.accepts(order)),
                    };
                    let culprit = sides[usize::from(left.number().is_some())].term();
                    holds.map_err(|why| fault(culprit, why.to_string()))?.into()
                }
            }
        };
        if value == Truth::Unknown && !self.has_met_empty_cell {
            let is_empty = |&signal: &usize| {
                !signals.all()[signal].is_held && signals.cell(Term::Now(signal), rows) == Cell::Empty
            };
            self.has_met_empty_cell = self.signals.iter().any(is_empty);
        }
        Ok(Some(value))
    }

    fn named(&self) -> Option<&NamedValue<'r>> {
        if let Test::Compare { named, .. } = &self.test { named.as_deref() } else { None }
    }

    /// A name that was taken as a value, although only numbers and truth values were compared with it.
    pub(super) fn absent_column(&self) -> Option<&str> {
        let named = self.named().filter(|_| matches!(self.test, Test::Compare { match_case: false, .. }))?;
        let is_compared = !named.matched.is_empty() || !named.others.is_empty();
        let is_truth_word = Cell::parse(named.value).truth().is_some() && named.value.len() > 1;
        (is_compared && !named.has_met_name && !is_truth_word).then_some(named.value)
    }

    /// A bare value that no row has, and the value or the column that it was likely meant to be.
    pub(super) fn misspelling<'c>(&'c self, columns: &'c [String]) -> Option<(&'c str, &'c str)> {
        let named = self.named().filter(|named| named.matched.is_empty() && !named.is_quoted)?;
        let is_near = |column: &&String| {
            !same_ignoring_case(column, named.value) && certes_log::names::is_slip(named.value, column)
        };
        Some((named.value, named.near.as_ref().or_else(|| columns.iter().find(is_near))?))
    }

    pub(super) fn warning(&self) -> Option<Warning> {
        let NamedValue { value, matched, others, .. } = self.named()?;
        let atom = self.atom.clone();
        match matched.len() {
            0 => Some(Warning::ValueNeverOccurs {
                atom,
                value: (*value).to_owned(),
                values: others.iter().cloned().collect(),
            }),
            1 => None,
            _ => {
                let other =
                    matched.iter().find(|other| other != value && same_ignoring_case(other, value))?;
                Some(Warning::MixedCase { atom, other: other.clone() })
            }
        }
    }
}

impl Side<'_> {
    fn term(self) -> Option<Term> {
        if let Self::Signal(term) = self { Some(term) } else { None }
    }
}

impl<'r> Test<'r> {
    /// A test with no arithmetic. `absent` are its texts that name no column so far.
    fn plain(
        atom: &'r Atom,
        comparison: Option<Comparison>,
        absent: &[&str],
        signals: &mut Signals,
        files: &Files<'_>,
    ) -> Result<Self, ReadError> {
        let meaningless = || ReadError::line(1, format!("`{atom}` has no meaning on a trace"));
        let operands = operands(atom);
        let mut sides = Vec::new();
        for &(operand, is_needed) in &operands {
            let text = operand.text();
            sides.push(match (operand.as_call(), comparison) {
                (Some((Function::Previous, name)), _) => Side::Signal(signals.previous(name, files)?),
                (Some((Function::Missing, name)), None) => {
                    return Ok(Self::Missing(Term::Now(signals.named(name, files)?)));
                }
                (Some(_), _) => return Err(meaningless()),
                _ if is_needed || matches!(operand, Operand::Name(_)) && !absent.contains(&text) => {
                    Side::Signal(Term::Now(signals.named(text, files)?))
                }
                // In quotes, `1E5` is no number, but the name of something such as a CAN frame.
                _ if text.is_empty()
                    || matches!(operand, Operand::Text(_))
                        && text.contains(['e', 'E'])
                        && !text.starts_with("0x") =>
                {
                    Side::Fixed(Cell::Name(text))
                }
                _ => {
                    // In a formula, `NA` is a name like any other.
                    let mut literally = Habits::default();
                    literally.is_symbolic = true;
                    Side::Fixed(Cell::parse_with(text, literally))
                }
            });
        }
        let is_quoted = operands.iter().any(|(operand, _)| matches!(operand, Operand::Text(_)));
        match (&sides[..], comparison) {
            (&[Side::Signal(only)], None) => Ok(Self::Flag(only)),
            (&[left, right], Some(comparison)) => Ok(Self::Compare {
                sides: [left, right],
                comparison,
                match_case: is_quoted || files.iter().any(|(_, rows)| rows.habits().is_symbolic),
                is_quoted,
                named: match right {
                    Side::Fixed(cell @ Cell::Name(value)) if cell.is_named() => {
                        Some(NamedValue::new(value, is_quoted).into())
                    }
                    _ => None,
                },
            }),
            _ => Err(meaningless()),
        }
    }

    fn signals(&self) -> Vec<usize> {
        match self {
            Self::Flag(term) | Self::Missing(term) => vec![term.signal()],
            Self::Compare { sides, .. } => {
                sides.iter().filter_map(|side| side.term()).map(Term::signal).collect()
            }
            Self::Computed(program) => program.terms().map(Term::signal).collect(),
        }
    }
}

impl<'r> NamedValue<'r> {
    fn new(value: &'r str, is_quoted: bool) -> Self {
        Self {
            value,
            is_quoted,
            matched: IndexSet::new(),
            others: IndexSet::new(),
            near: None,
            has_met_name: false,
        }
    }

    #[inline]
    fn see(&mut self, cell: Cell<'_>, is_equal: bool) {
        self.has_met_name |= cell.is_named();
        if !is_equal && !self.matched.is_empty() {
            return;
        }
        let text = cell.text();
        let kept = if is_equal { &mut self.matched } else { &mut self.others };
        if kept.contains(&*text) {
            return;
        }
        if kept.len() < VALUES_KEPT {
            kept.insert(text.clone().into_owned());
        }
        if !is_equal && self.near.is_none() && certes_log::names::is_slip(self.value, &text) {
            self.near = Some(text.into_owned());
        }
    }
}
