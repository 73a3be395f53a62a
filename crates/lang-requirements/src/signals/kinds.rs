//! Tells from their uses which names are signals, and of what kind.

use indexmap::{IndexMap, IndexSet};

use super::term::{Operation, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Boolean,
    Number,
    /// It is only ever compared for equality, with words and with others of this kind.
    Symbol,
}

/// The kind of each signal. A name that is not listed is a value.
pub(super) struct Kinds<'a> {
    pub(super) of_signals: IndexMap<&'a str, Kind>,
}

impl<'a> Kinds<'a> {
    /// The first use that tells a name's kind decides it. Any other that disagrees fails when it is lowered.
    pub(super) fn infer(declared: impl Iterator<Item = (&'a str, Kind)>, atoms: &[&'a Term]) -> Self {
        let mut kinds = Self { of_signals: declared.collect() };
        loop {
            let known = kinds.of_signals.len();
            for atom in atoms {
                kinds.expect(atom, Kind::Boolean);
                atom.parts().for_each(|part| kinds.learn_from(part));
            }
            if kinds.of_signals.len() == known {
                break;
            }
        }
        // What stands only on the right of an equality is a value, as on a log.
        for (operation, operands) in atoms.iter().flat_map(|atom| atom.parts()).filter_map(applied) {
            let signals = if matches!(operation, Operation::Equality(_)) { &operands[..1] } else { operands };
            signals.iter().for_each(|operand| kinds.expect(operand, Kind::Symbol));
        }
        kinds
    }

    fn of(&self, mut term: &Term) -> Option<Kind> {
        loop {
            return match term {
                Term::Truth(_) => Some(Kind::Boolean),
                Term::Number(..) => Some(Kind::Number),
                Term::Word(_) => None,
                Term::Name(name) => self.of_signals.get(name.as_str()).copied(),
                Term::Apply(Operation::Previous | Operation::Choice, operands) => {
                    term = operands.last()?;
                    continue;
                }
                Term::Apply(
                    Operation::Not | Operation::Logic(_) | Operation::Equality(_) | Operation::Order(_),
                    _,
                ) => Some(Kind::Boolean),
                Term::Apply(..) => Some(Kind::Number),
            };
        }
    }

    fn expect(&mut self, term: &'a Term, kind: Kind) {
        let mut pending = vec![term];
        while let Some(term) = pending.pop() {
            match term {
                Term::Name(name) => _ = self.of_signals.entry(name).or_insert(kind),
                Term::Apply(Operation::Previous, operands) => pending.extend(operands),
                Term::Apply(Operation::Choice, operands) => pending.extend(&operands[1..]),
                _ => {}
            }
        }
    }

    fn learn_from(&mut self, term: &'a Term) {
        let Some((operation, mut operands)) = applied(term) else { return };
        if operation == Operation::Choice {
            self.expect(&operands[0], Kind::Boolean);
            operands = &operands[1..];
        }
        let kind = match operation {
            Operation::Not | Operation::Logic(_) => Some(Kind::Boolean),
            Operation::Equality(_) | Operation::Choice => {
                operands.iter().find_map(|operand| self.of(operand))
            }
            Operation::Previous => None,
            _ => Some(Kind::Number),
        };
        if let Some(kind) = kind {
            operands.iter().for_each(|operand| self.expect(operand, kind));
        }
    }

    /// The symbolic signals in classes that are compared with each other, each with the values that it meets.
    pub(super) fn classes(&self, atoms: &[&'a Term]) -> Vec<Class<'a>> {
        let mut classes = Vec::<Class<'a>>::new();
        for atom in atoms {
            let mut class = Class::default();
            for part in atom.parts() {
                match part {
                    Term::Name(name) if self.of(part) == Some(Kind::Symbol) => _ = class.signals.insert(name),
                    Term::Name(name) | Term::Word(name) if self.of(part).is_none() => {
                        _ = class.values.insert(name)
                    }
                    Term::Apply(Operation::Previous, _) => class.memory += 1,
                    _ => {}
                }
            }
            let linked =
                Vec::from_iter(classes.extract_if(.., |other| !other.signals.is_disjoint(&class.signals)));
            for other in linked {
                class.signals.extend(other.signals);
                class.values.extend(other.values);
                class.memory = class.memory.max(other.memory);
            }
            classes.extend((!class.signals.is_empty()).then_some(class));
        }
        classes
    }
}

#[derive(Default)]
pub(super) struct Class<'a> {
    pub(super) signals: IndexSet<&'a str>,
    pub(super) values: IndexSet<&'a str>,
    /// No atom reads them further back than so many steps.
    pub(super) memory: usize,
}

fn applied(term: &Term) -> Option<(Operation, &[Term])> {
    if let Term::Apply(operation, operands) = term { Some((*operation, operands)) } else { None }
}
