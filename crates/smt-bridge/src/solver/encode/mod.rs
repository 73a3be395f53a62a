//! Terms for a solver that lacks datatypes, constant arrays or conversions of bit-vectors.
//!
//! Each becomes an uninterpreted function, with the instances of its axioms at the terms that occur. The instances are
//! true of the real thing, so `unsat` always carries over. `sat` does where the encoding [is exact](Encoding::is_exact).

mod arrays;
mod datatypes;
mod decode;

use indexmap::{IndexMap, IndexSet};

pub(super) use self::decode::Decoder;
use super::dialect::Lacks;
use crate::hash::FxBuildHasher;
use crate::term::{Kind, subterms};
use crate::{BigInt, BitOp, Datatype, Function, Op, Sort, SortError, Term, deeper};

type Encoded = Result<Term, SortError>;

#[derive(Debug, Default)]
pub(super) struct Encoding {
    lacks: Lacks,
    encoded: IndexMap<Term, Term, FxBuildHasher>,
    axioms: Vec<Term>,
    datatypes: IndexMap<String, Datatype, FxBuildHasher>,
    /// The encoded values of datatypes whose axioms are instantiated.
    described: IndexSet<Term, FxBuildHasher>,
    /// Each constant array with its element.
    constants: Vec<(Term, Term)>,
    /// Every index at which an array is read or written.
    indices: IndexSet<Term, FxBuildHasher>,
    /// How many terms there are whose encoding allows more than they do.
    loose: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    encoded: usize,
    datatypes: usize,
    described: usize,
    constants: usize,
    indices: usize,
    loose: usize,
}

/// An uninterpreted function of our own, applied. No caller's symbol starts as its does.
fn own(symbol: &str, arguments: &[Term], result: Sort) -> Encoded {
    let parameters = Vec::from_iter(arguments.iter().map(|argument| argument.sort().clone()));
    let symbol = crate::term::symbol::function(symbol, &parameters, &result);
    Function::internal(format!("!e{symbol}"), parameters, result).apply(arguments.iter().cloned())
}

fn natural_number(bits: &Term) -> Encoded {
    let Sort::BitVec { width } = *bits.sort() else {
        return Term::apply(Op::Bits(BitOp::ToNat), [bits.clone()]);
    };
    let worth = |position: u32| {
        let bit = Term::apply(Op::Bits(BitOp::Extract(position, position)), [bits.clone()])?;
        bit.draft().equals(1).ite(BigInt::from(1) << position, 0).build()
    };
    Term::apply(Op::Add, (0..width).map(worth).collect::<Result<Vec<_>, _>>()?)
}

impl Encoding {
    pub(super) fn new(lacks: Lacks) -> Self {
        Self { lacks, ..Self::default() }
    }

    pub(super) fn is_needed(&self) -> bool {
        self.lacks.datatypes || self.lacks.constant_arrays
    }

    /// Whether the solver knows a function as it is.
    pub(super) fn keeps(&self, function: &Function) -> bool {
        let is_kept = |sort: &Sort| {
            let is_completed = matches!(sort, Sort::Array { .. }) && !self.constants.is_empty();
            !is_completed && (!self.lacks.datatypes || datatypes::encoded_sort(sort).as_ref() == Ok(sort))
        };
        function.parameters().iter().chain([function.result()]).all(is_kept)
    }

    /// Whether a model of the encoding shows that the terms have one.
    pub(super) fn is_exact(&self) -> bool {
        self.loose == 0
    }

    pub(super) fn mark(&self) -> Mark {
        Mark {
            encoded: self.encoded.len(),
            datatypes: self.datatypes.len(),
            described: self.described.len(),
            constants: self.constants.len(),
            indices: self.indices.len(),
            loose: self.loose,
        }
    }

    pub(super) fn rewind(&mut self, mark: Mark) {
        self.encoded.truncate(mark.encoded);
        self.datatypes.truncate(mark.datatypes);
        self.described.truncate(mark.described);
        self.constants.truncate(mark.constants);
        self.indices.truncate(mark.indices);
        self.loose = mark.loose;
        self.axioms.clear();
    }

    pub(super) fn take_axioms(&mut self) -> Vec<Term> {
        std::mem::take(&mut self.axioms)
    }

    pub(super) fn term(&mut self, term: &Term) -> Encoded {
        if !self.is_needed() {
            return Ok(term.clone());
        }
        if let Some(known) = self.encoded.get(term) {
            return Ok(known.clone());
        }
        let encoded = deeper(|| self.new_term(term))?;
        self.encoded.insert(term.clone(), encoded.clone());
        if self.lacks.datatypes {
            self.constrain(&encoded, term.sort())?;
        }
        Ok(encoded)
    }

    fn new_term(&mut self, term: &Term) -> Encoded {
        if let Kind::Quantifier(_) = term.kind() {
            return self.quantifier(term);
        }
        if let Some(body) = term.unfolded() {
            return self.term(&body);
        }
        let operands: Vec<_> =
            term.arguments().iter().map(|part| self.term(part)).collect::<Result<_, _>>()?;
        let sort = self.sort(term.sort())?;
        let op = match term.kind() {
            Kind::Apply(op) => op,
            Kind::Call(function) => {
                let is_same =
                    operands.iter().map(Term::sort).eq(function.parameters()) && sort == *term.sort();
                return if is_same {
                    function.apply(operands)
                } else {
                    own(function.symbol(), &operands, sort)
                };
            }
            _ => return Ok(term.clone()),
        };
        if self.lacks.constant_arrays {
            self.note_indices(op, &operands)?;
        }
        match (op, &operands[..]) {
            (Op::ConstArray(_), [element]) if self.lacks.constant_arrays => {
                self.constant_array(element, sort)
            }
            _ if !self.lacks.datatypes => Term::apply(op.clone(), operands),
            (Op::ConstArray(index), _) => Term::apply(Op::ConstArray(self.sort(index)?), operands),
            (Op::Construct(constructor), _) => self.construct(constructor, &operands),
            (Op::Is(constructor), [value]) => datatypes::tester(constructor, value),
            (Op::Field(constructor, index), [value]) => self.field(constructor, *index, value),
            (Op::Bits(BitOp::ToNat), [bits]) => natural_number(bits),
            (Op::Bits(BitOp::FromInt(width)), [number]) => {
                let bits = own("from_int", &operands, sort)?;
                self.axioms
                    .push((number % (BigInt::from(1) << width)).equals(natural_number(&bits)).build()?);
                Ok(bits)
            }
            _ => Term::apply(op.clone(), operands),
        }
    }

    /// No list of instances covers a quantifier's terms, so it must need none.
    fn quantifier(&mut self, term: &Term) -> Encoded {
        for part in subterms([term]) {
            let is_constant =
                self.lacks.constant_arrays && matches!(part.kind(), Kind::Apply(Op::ConstArray(_)));
            let is_defined = matches!(part.kind(), Kind::Call(function) if function.is_defined());
            if is_constant || is_defined || self.sort(part.sort())? != *part.sort() {
                return Err(SortError("the solver lacks a theory that this quantifier uses".to_owned()));
            }
            // It may read a constant array where no instance says what that holds.
            if self.lacks.constant_arrays && matches!(part.sort(), Sort::Array { .. }) {
                self.loose += 1;
            }
        }
        Ok(term.clone())
    }
}
