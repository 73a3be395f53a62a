//! The signals of requirements that have no model.

mod kinds;
mod term;

use std::collections::HashMap;

use certes_model_check::system::{Domain, Expr, Op, System, SystemError, Type, Value};
use certes_model_check::{BigInt, BigRational};
use certes_mtl_core::Atom;
use certes_syntax::{Diagnostic, Source, Span, with_stack};
use indexmap::{IndexMap, IndexSet};

use self::kinds::{Kind, Kinds};
use self::term::{Operation, Term};
use crate::{Declaration, SignalType};

/// What atoms mean over free signals, so that requirements can be a model of their own.
///
/// A signal that is not declared gets its type from its uses, and if it is a number it is real. A name that stands
/// only on the right of `=` or `!=`, opposite no number or truth value, is a value that differs from all others.
///
/// ```
/// use certes_lang_requirements::model_check::system::Specification;
/// use certes_lang_requirements::model_check::Budget;
/// use certes_lang_requirements::{Document, Options, Signals, Source};
///
/// let source = Source::new("modes.req", "A: F[0,3] mode = run \n B: G[0,5] mode = idle");
/// let document = Document::parse(&source, &Options::new())?;
/// let formulas = Vec::from_iter(document.requirements().iter().map(|each| each.formula().unwrap().0.formula()));
///
/// let (system, signals) = Signals::new(document.declarations(), formulas.iter().flat_map(|each| each.atoms()));
/// let lowered = formulas.iter().map(|each| each.try_map(|atom| signals.atom(atom, &source)).unwrap());
/// let review = Specification::new(system, lowered)?.review(&Budget::unlimited())?;
/// assert_eq!(review.conflicts[0].grounds.requirements, [0, 1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Signals {
    meanings: HashMap<Atom, Result<Expr, Refusal>>,
    values: IndexSet<String>,
    guessed_reals: Vec<String>,
}

#[derive(Clone, Debug)]
enum Refusal {
    Wrong(String),
    Unsupported(String),
}

impl From<SystemError> for Refusal {
    fn from(error: SystemError) -> Self {
        Self::Wrong(error.to_string())
    }
}

impl Signals {
    /// The signals of these atoms, as the variables of a system, and what the atoms mean in it.
    pub fn new<'a>(
        declarations: impl IntoIterator<Item = &'a Declaration>,
        atoms: impl IntoIterator<Item = &'a Atom>,
    ) -> (System, Self) {
        // A name that is declared with two types has none.
        let mut declared = IndexMap::<&str, Option<SignalType>>::new();
        for Declaration { name, ty } in declarations {
            declared.entry(name).or_insert(Some(*ty)).take_if(|other| other != ty);
        }
        let mut read = IndexMap::new();
        for atom in atoms {
            read.entry(atom).or_insert_with(|| Term::of_atom(atom, &|name| declared.contains_key(name)));
        }
        let terms = Vec::from_iter(read.values().flatten());
        let kind = |ty: Option<SignalType>| {
            if ty == Some(SignalType::Boolean) { Kind::Boolean } else { Kind::Number }
        };
        let kinds = Kinds::infer(declared.iter().map(|(&name, &ty)| (name, kind(ty))), &terms);

        let mut domains = HashMap::new();
        for (&name, &kind) in &kinds.of_signals {
            let ty = if kind == Kind::Boolean { SignalType::Boolean } else { SignalType::Real };
            domains.insert(name, declared.get(name).copied().unwrap_or(Some(ty)).map(domain));
        }
        for class in kinds.classes(&terms) {
            // With this many unnamed values, all signals can differ from each other and from all that is remembered.
            let others =
                (1..=class.signals.len() * (1 + class.memory)).map(|number| format!("\"other\" {number}"));
            let named = class.values.iter().map(|&value| Value::from(value));
            let values = Vec::from_iter(others.map(|other| Value::from(&*other)).chain(named));
            domains
                .extend(class.signals.iter().map(|&name| (name, Some(Domain::Enumeration(values.clone())))));
        }

        let mut lowering =
            Lowering { system: System::new(), domains, signals: IndexMap::new(), values: IndexSet::new() };
        let meaning = |(&atom, term): (&&Atom, &Result<Term, String>)| {
            let term = term.as_ref().map_err(|why| Refusal::Unsupported(why.clone()));
            (atom.clone(), term.and_then(|term| lowering.condition(term)))
        };
        let meanings = read.iter().map(meaning).collect();
        let is_guessed = |name: &&String| {
            kinds.of_signals[name.as_str()] == Kind::Number && !declared.contains_key(name.as_str())
        };
        let guessed_reals = lowering.signals.keys().filter(is_guessed).cloned().collect();
        (lowering.system, Self { meanings, values: lowering.values, guessed_reals })
    }

    /// The meaning of one of the atoms. An error points into its source.
    pub fn atom(&self, atom: &Atom, source: &Source) -> Result<Expr, Diagnostic> {
        let diagnostic = match self.meanings.get(atom) {
            Some(&Ok(meaning)) => return Ok(meaning),
            Some(Err(Refusal::Wrong(why))) => Diagnostic::error(format!("in `{atom}`: {why}"))
                .with_help("a signal has one type, which its declaration or its first use tells"),
            Some(Err(Refusal::Unsupported(why))) => {
                Diagnostic::unsupported(format!("`{atom}` cannot be used: {why}"))
            }
            None => Diagnostic::error(format!("`{atom}` was not among the atoms")),
        };
        Err(diagnostic.at(source, atom.span()))
    }

    /// The names that were taken for values.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(String::as_str)
    }

    /// The signals that were taken for real numbers, since they are not declared.
    pub fn guessed_reals(&self) -> &[String] {
        &self.guessed_reals
    }

    /// The names in an atom, whether of signals or of values.
    pub fn names_in(atom: &Atom) -> Vec<String> {
        let name = |part: &Term| if let Term::Name(name) = part { Some(name.clone()) } else { None };
        Term::of_atom(atom, &|_| false).map_or(Vec::new(), |term| term.parts().filter_map(name).collect())
    }
}

fn domain(ty: SignalType) -> Domain {
    match ty {
        SignalType::Boolean => Domain::All(Type::Bool),
        SignalType::Integer => Domain::All(Type::Int),
        SignalType::Range(low, high) => Domain::Range(low, high),
        SignalType::Real => Domain::All(Type::Real),
    }
}

struct Lowering<'a> {
    system: System,
    /// `None` for a signal whose declarations disagree.
    domains: HashMap<&'a str, Option<Domain>>,
    /// A signal is declared when it is first read.
    signals: IndexMap<String, Expr>,
    values: IndexSet<String>,
}

type Lowered = Result<Expr, Refusal>;

impl Lowering<'_> {
    fn condition(&mut self, term: &Term) -> Lowered {
        let lowered = self.term(term)?;
        match self.system.type_of(lowered)? {
            Type::Bool => Ok(lowered),
            other => {
                Err(Refusal::Wrong(format!("expected a truth value, and found a value of type {other}")))
            }
        }
    }

    fn number(&mut self, number: BigRational) -> Lowered {
        let value = if number.is_integer() { Value::Int(number.to_integer()) } else { Value::Real(number) };
        Ok(self.system.terms().constant(value)?)
    }

    fn binary(&mut self, operator: Op, left: Expr, right: Expr) -> Lowered {
        Ok(self.system.terms().binary(operator, left, right, Span::default())?)
    }

    fn name(&mut self, name: &str) -> Lowered {
        match (self.signals.get(name), self.domains.get(name)) {
            (Some(&signal), _) => Ok(signal),
            (_, Some(Some(domain))) => {
                let signal = self.system.state(name, domain.clone())?;
                self.signals.insert(name.to_owned(), signal);
                Ok(signal)
            }
            (_, Some(None)) => Err(Refusal::Unsupported(format!("`{name}` is declared with two types"))),
            (_, None) => {
                self.values.insert(name.to_owned());
                Ok(self.system.terms().constant(name)?)
            }
        }
    }

    fn term(&mut self, term: &Term) -> Lowered {
        let (operation, operands) = match term {
            Term::Truth(value) => return Ok(self.system.terms().boolean(*value)),
            Term::Number(number, _) => return self.number(number.clone()),
            Term::Word(word) => return Ok(self.system.terms().constant(word.as_str())?),
            Term::Name(name) => return self.name(name),
            Term::Apply(operation, operands) => (*operation, operands),
        };
        let lowered = operands.iter().map(|operand| with_stack(|| self.term(operand)));
        let lowered = lowered.collect::<Result<Vec<_>, _>>()?;
        let [first, last] = [lowered[0], lowered[lowered.len() - 1]];
        let zero = self.system.terms().integer(0);
        match operation {
            Operation::Not => Ok(self.system.terms().not(first)?),
            Operation::Arithmetic(operator @ (Op::Div | Op::Rem)) => {
                self.division(operator, [first, last], term.has_only_integers())
            }
            Operation::Equality(operator) => {
                // A system can hold a number or a symbol, but here to compare the two is a slip.
                let [left, right] = [first, last].map(|side| self.system.type_of(side) == Ok(Type::Symbol));
                if left != right {
                    return Err(Refusal::Wrong("it compares a word with a number or a truth value".into()));
                }
                self.binary(operator, first, last)
            }
            Operation::Logic(operator) | Operation::Order(operator) | Operation::Arithmetic(operator) => {
                self.binary(operator, first, last)
            }
            Operation::Power(power) => {
                (1..power).try_fold(first, |product, _| self.binary(Op::Mul, product, first))
            }
            Operation::Negate => self.binary(Op::Sub, zero, first),
            Operation::Abs => {
                let opposite = self.binary(Op::Sub, zero, first)?;
                let is_negative = self.binary(Op::Lt, first, zero)?;
                Ok(self.system.terms().if_then_else(is_negative, opposite, first)?)
            }
            Operation::Extreme(operator) => {
                let is_first = self.binary(operator, first, last)?;
                Ok(self.system.terms().if_then_else(is_first, first, last)?)
            }
            Operation::Choice => Ok(self.system.terms().if_then_else(first, lowered[1], last)?),
            Operation::Previous => self.previous(&operands[0], first),
        }
    }

    fn previous(&mut self, written: &Term, value: Expr) -> Lowered {
        let mut name = String::new();
        for part in written.parts() {
            match part {
                Term::Apply(Operation::Previous, _) => name += "prev(",
                Term::Name(signal) => {
                    name = format!("prev({name}{signal}{}", ")".repeat(1 + name.len() / "prev(".len()))
                }
                _ => return Err(Refusal::Unsupported("`prev` takes one signal".into())),
            }
        }
        Ok(self.system.previous(&name, value)?)
    }

    /// It truncates only between integers, of which `2.0` is none.
    fn division(
        &mut self,
        operator: Op,
        [mut dividend, divisor]: [Expr; 2],
        has_only_integers: bool,
    ) -> Lowered {
        match self.system.value_of(divisor) {
            Some(Value::Int(number)) if number == BigInt::ZERO => {
                return Err(Refusal::Wrong("it divides by zero".into()));
            }
            Some(Value::Real(number)) if *number.numer() == BigInt::ZERO => {
                return Err(Refusal::Wrong("it divides by zero".into()));
            }
            Some(_) => {}
            None => return Err(Refusal::Unsupported("it divides by a signal, which may be zero".into())),
        }
        match (operator, self.system.value_of(dividend), self.system.value_of(divisor)) {
            (Op::Div, ..) if !has_only_integers => {
                dividend = self.system.terms().cast(dividend, Type::Real)?
            }
            // A model would truncate it, and a log would not.
            (Op::Div, Some(Value::Int(above)), Some(Value::Int(below)))
                if &above % &below != BigInt::ZERO =>
            {
                let choices =
                    format!("write {above}.0 / {below} for the fraction, or else {}", &above / &below);
                return Err(Refusal::Unsupported(format!(
                    "{above} / {below} can be read in two ways: {choices}"
                )));
            }
            _ => {}
        }
        self.binary(operator, dividend, divisor)
    }
}
