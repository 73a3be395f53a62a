use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Kind, subterms, symbol};
use crate::parse::Interpretation;
use crate::{Sort, SortError, Term};

/// Definitions are dropped recursively.
const MAX_DEFINITION_DEPTH: usize = 100;

/// An uninterpreted function or constant, a defined one, or an operator of a theory that this crate lacks.
///
/// Two functions with the same name, signature and definition are the same function.
#[derive(Clone, PartialEq, Eq)]
pub struct Function(Arc<Signature>);

#[derive(PartialEq, Eq)]
struct Signature {
    symbol: String,
    name: String,
    parameters: Vec<Sort>,
    result: Sort,
    meaning: Meaning,
}

#[derive(PartialEq, Eq)]
enum Meaning {
    Uninterpreted,
    Builtin,
    /// With how deeply definitions nest in it.
    Defined(Interpretation, usize),
}

impl Function {
    /// An uninterpreted function. Any name is safe.
    pub fn new(name: &str, parameters: impl IntoIterator<Item = Sort>, result: Sort) -> Self {
        let parameters: Vec<_> = parameters.into_iter().collect();
        let symbol = symbol::function(name, &parameters, &result);
        Self(Arc::new(Signature {
            symbol,
            name: name.to_owned(),
            parameters,
            result,
            meaning: Meaning::Uninterpreted,
        }))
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
        Ok(Self::known_as(symbol, name, parameters.into_iter().collect(), result))
    }

    /// A [built-in](Self::builtin) whose name does not tell its sort, written as `(as set.empty (Set Int))`.
    pub fn qualified(
        name: &str,
        parameters: impl IntoIterator<Item = Sort>,
        result: Sort,
    ) -> Result<Self, SortError> {
        let symbol = format!("(as {} {result})", symbol::builtin_identifier(name, &[])?);
        Ok(Self::known_as(symbol, name, parameters.into_iter().collect(), result))
    }

    fn known_as(symbol: String, name: &str, parameters: Vec<Sort>, result: Sort) -> Self {
        Self(Arc::new(Signature {
            symbol,
            name: name.to_owned(),
            parameters,
            result,
            meaning: Meaning::Builtin,
        }))
    }

    /// The function that equals `body`, which the solver gets by `define-fun`. The parameters are distinct variables,
    /// and the body has no others. It may call uninterpreted functions, and defined ones up to 100 deep.
    ///
    /// ```
    /// use certes_smt_bridge::{Function, Model, Sort, Term, Value};
    ///
    /// let x = Term::var("x", Sort::Int);
    /// let square = Function::define("square", &[x.clone()], &(&x * &x).build()?)?;
    /// assert_eq!(Model::new().eval(&square.apply([Term::int(7)])?)?, Value::Int(49.into()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn define(name: &str, parameters: &[Term], body: &Term) -> Result<Self, SortError> {
        if let Some(stray) = body.vars().iter().find(|var| !parameters.contains(var)) {
            return Err(SortError(format!("{stray} is not a parameter of `{name}`")));
        }
        let depth_of = |part: &Term| match part.kind() {
            Kind::Call(function) if let Meaning::Defined(_, depth) = function.0.meaning => depth,
            _ => 0,
        };
        let depth = subterms([body]).map(depth_of).max().unwrap_or(0) + 1;
        if depth > MAX_DEFINITION_DEPTH {
            return Err(SortError(format!("definitions nest beyond the limit of {MAX_DEFINITION_DEPTH}")));
        }
        let sorts = Vec::from_iter(parameters.iter().map(|parameter| parameter.sort().clone()));
        let own = Vec::from_iter(
            sorts.iter().enumerate().map(|(at, sort)| Term::internal(format!("!a{at}"), sort.clone())),
        );
        let body = body.substitute(parameters.iter().cloned().zip(own.iter().cloned()))?;
        let result = body.sort().clone();
        // One name may have several definitions.
        let symbol = format!("{}!{:x}", symbol::function(name, &sorts, &result), body.0.hash);
        let meaning = Meaning::Defined(Interpretation { parameters: own, body }, depth);
        Ok(Self(Arc::new(Signature { symbol, name: name.to_owned(), parameters: sorts, result, meaning })))
    }

    /// A function of our own, with a symbol that no user's name maps to.
    pub(crate) fn internal(symbol: String, parameters: Vec<Sort>, result: Sort) -> Self {
        Self(Arc::new(Signature {
            name: symbol.clone(),
            symbol,
            parameters,
            result,
            meaning: Meaning::Uninterpreted,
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
        self.0.meaning == Meaning::Builtin
    }

    /// Its parameters and its body, if it came from [`Function::define`].
    pub fn definition(&self) -> Option<&Interpretation> {
        if let Meaning::Defined(definition, _) = &self.0.meaning { Some(definition) } else { None }
    }

    pub(crate) fn is_defined(&self) -> bool {
        self.definition().is_some()
    }

    pub(crate) fn is_uninterpreted(&self) -> bool {
        self.0.meaning == Meaning::Uninterpreted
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
