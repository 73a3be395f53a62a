use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Kind, symbol};
use crate::{Sort, SortError, Term};

/// An uninterpreted function or constant, or an operator of a theory that this crate lacks.
///
/// Two functions with the same name and signature are the same function.
#[derive(Clone, PartialEq, Eq)]
pub struct Function(Arc<Signature>);

#[derive(PartialEq, Eq)]
struct Signature {
    symbol: String,
    name: String,
    parameters: Vec<Sort>,
    result: Sort,
    builtin: bool,
}

impl Function {
    /// An uninterpreted function. Any name is safe.
    pub fn new(name: &str, parameters: impl IntoIterator<Item = Sort>, result: Sort) -> Self {
        let parameters: Vec<_> = parameters.into_iter().collect();
        let symbol = symbol::function(name, &parameters, &result);
        Self(Arc::new(Signature { symbol, name: name.to_owned(), parameters, result, builtin: false }))
    }

    /// An operator that the solver knows, such as `str.len`, or `(_ divisible 3)` with one index.
    /// It is never declared, and the signature is taken on trust.
    pub fn builtin(
        name: &str,
        indices: &[u32],
        parameters: impl IntoIterator<Item = Sort>,
        result: Sort,
    ) -> Result<Self, SortError> {
        let symbol = symbol::builtin_identifier(name, indices)?;
        let parameters = parameters.into_iter().collect();
        Ok(Self(Arc::new(Signature { symbol, name: name.to_owned(), parameters, result, builtin: true })))
    }

    /// A constant of our own, with a symbol that no user's name maps to.
    pub(super) fn internal(symbol: String, result: Sort) -> Self {
        Self(Arc::new(Signature {
            name: symbol.clone(),
            symbol,
            parameters: Vec::new(),
            result,
            builtin: false,
        }))
    }

    /// The function applied to arguments of its parameters' sorts.
    pub fn apply(&self, arguments: impl IntoIterator<Item = Term>) -> Result<Term, SortError> {
        let arguments: Vec<_> = arguments.into_iter().collect();
        if !arguments.iter().map(Term::sort).eq(self.parameters()) {
            return Err(super::op::mismatch(self.name(), &arguments));
        }
        Ok(Term::intern(Kind::Call(self.clone()), arguments, self.result().clone()))
    }

    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What it is called in SMT-LIB text.
    pub fn symbol(&self) -> &str {
        &self.0.symbol
    }

    /// The sorts of its parameters.
    pub fn parameters(&self) -> &[Sort] {
        &self.0.parameters
    }

    /// The sort of its result.
    pub fn result(&self) -> &Sort {
        &self.0.result
    }

    /// Whether it came from [`Function::builtin`].
    pub fn is_builtin(&self) -> bool {
        self.0.builtin
    }
}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.symbol().hash(state);
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.symbol())
    }
}
