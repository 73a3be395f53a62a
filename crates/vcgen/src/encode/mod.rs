//! Expressions as terms.

mod functions;
mod operators;
mod translate;
pub(crate) mod types;

use std::ops::Range;

use certes_smt_bridge::Term;
use rustc_hash::FxHashSet;

use functions::Application;
pub use translate::Translation;
use types::{uninterpreted, well_typed, within};

use crate::error::{Result, ensure};
use crate::program::expr::Kind;
use crate::{Error, Expr, Op, Program, Type, Value, Var, deeper};

/// Gives a free variable's term, now or, with `true`, on entry.
pub(crate) type Lookup<'a> = &'a dyn Fn(&Var, bool) -> Option<Term>;

/// How many parts a search for small failures may encode before it is given up.
const SEARCH_STEPS: usize = 300_000;

/// A fact that gives meaning to symbols in encoded terms.
#[derive(Clone, Debug)]
pub(crate) struct Background {
    pub(crate) term: Term,
    /// The function whose definition or contract it is. The others hold by construction.
    pub(crate) function: Option<usize>,
}

pub(crate) struct Encoder<'p> {
    program: &'p Program,
    /// In a search for small failures: ranges are restricted to this size and their quantifiers expanded.
    pub(crate) size_bound: Option<usize>,
    /// The components whose definitions may not be used, since they rest on what is being checked.
    opaque: Range<usize>,
    steps_left: usize,
    locals: Vec<(Var, Term)>,
    /// The variables of the enclosing quantifiers.
    bound: Vec<Term>,
    /// When the part being encoded is evaluated.
    guard: Term,
    /// The application whose function's body is being encoded.
    inside: Option<Term>,
    /// Functions whose quantified definition is already among `background`.
    axiomatised: FxHashSet<usize>,
    background: Vec<Background>,
    /// Applications that are left to be unfolded.
    applications: Vec<Application>,
}

impl<'p> Encoder<'p> {
    pub(crate) fn new(program: &'p Program, opaque: Range<usize>) -> Self {
        let (locals, bound, axiomatised, background, applications) = Default::default();
        let guard = Term::bool(true);
        Self {
            program,
            size_bound: None,
            opaque,
            steps_left: usize::MAX,
            locals,
            bound,
            guard,
            inside: None,
            axiomatised,
            background,
            applications,
        }
    }

    pub(crate) fn searching(self, size_bound: Option<usize>) -> Self {
        Self { size_bound, steps_left: SEARCH_STEPS, ..self }
    }

    pub(crate) fn step(&mut self) -> Result<()> {
        ensure!(self.steps_left > 0, "the search is too large");
        self.steps_left -= 1;
        Ok(())
    }

    pub(crate) fn take_background(&mut self) -> Vec<Background> {
        self.axiomatised.clear();
        std::mem::take(&mut self.background)
    }

    /// Encodes an expression that is evaluated only where `path` holds.
    pub(crate) fn term_on(&mut self, path: &Term, expr: &Expr, lookup: Lookup<'_>) -> Result<Term> {
        self.guarded(path, |this| this.term(expr, lookup))
    }

    fn term(&mut self, expr: &Expr, lookup: Lookup<'_>) -> Result<Term> {
        self.step()?;
        deeper(|| self.term_here(expr, lookup))
    }

    fn term_here(&mut self, expr: &Expr, lookup: Lookup<'_>) -> Result<Term> {
        let operands = expr.operands();
        match expr.kind() {
            Kind::Invalid(error) => Err(error.clone()),
            Kind::Literal(value) => literal(value, expr.checked_ty()),
            Kind::Var(var) => {
                let local =
                    self.locals.iter().rev().find(|(local, _)| local == var).map(|(_, term)| term.clone());
                local
                    .or_else(|| lookup(var, false))
                    .ok_or_else(|| Error::new(format!("`{}` has no value", var.name())))
            }
            Kind::Old => self.term(&operands[0], &|var, _| lookup(var, true)),
            Kind::Let(var) => {
                let value = self.term(&operands[0], lookup)?;
                self.with_locals([(var.clone(), value)], |this| this.term(&operands[1], lookup))
            }
            Kind::Undefined => {
                let arguments: Vec<_> = self.inside.iter().cloned().collect();
                self.arbitrary("undefined", &arguments, expr.checked_ty())
            }
            Kind::Quantifier { universal, vars } => match self.size_bound.and_then(|_| expr.over_ranges()) {
                Some(bounded) => self.term(&bounded, lookup),
                None => self.quantifier(*universal, vars, None, operands, lookup),
            },
            Kind::Bounded { universal, var } => {
                let range = (self.term(&operands[0], lookup)?, self.term(&operands[1], lookup)?);
                match self.size_bound.filter(|_| !self.is_open(&range.0) && !self.is_open(&range.1)) {
                    Some(size) => self.expand(*universal, var, range, size, &operands[2], lookup),
                    None => self.quantifier(
                        *universal,
                        std::slice::from_ref(var),
                        Some(range),
                        &operands[2..],
                        lookup,
                    ),
                }
            }
            Kind::Call(function) => {
                let arguments =
                    operands.iter().map(|operand| self.term(operand, lookup)).collect::<Result<_>>()?;
                let defined = self.program.parts().functions.get_full(function.name());
                match defined.filter(|(_, _, definition)| definition.function == *function) {
                    Some((at, ..)) => self.call(at, arguments),
                    None => {
                        Err(Error::new(format!("the function `{}` is not in the program", function.name())))
                    }
                }
            }
            Kind::Apply(op) => {
                let mut terms: Vec<Term> = Vec::new();
                for operand in operands {
                    let when = match (op, &terms[..]) {
                        _ if !operand.is_partial() => None,
                        (Op::And | Op::Implies | Op::Ite, [test]) => Some(test.clone()),
                        (Op::Or, [test]) | (Op::Ite, [test, _]) => Some(test.not()?),
                        _ => None,
                    };
                    terms.push(match when {
                        Some(when) => self.guarded(&when, |this| this.term(operand, lookup))?,
                        None => self.term(operand, lookup)?,
                    });
                }
                let types: Vec<_> = operands.iter().map(Expr::checked_ty).collect();
                self.operation(op, &types, expr.checked_ty(), &terms)
            }
        }
    }

    fn guarded<T>(&mut self, when: &Term, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let inner = self.guard.and(when)?;
        let outer = std::mem::replace(&mut self.guard, inner);
        let result = work(self);
        self.guard = outer;
        result
    }

    fn with_locals<T>(
        &mut self,
        locals: impl IntoIterator<Item = (Var, Term)>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let depth = self.locals.len();
        self.locals.extend(locals);
        let result = work(self);
        self.locals.truncate(depth);
        result
    }

    /// Runs `work` with the variables bound, and gives it their terms.
    fn binding<T>(&mut self, vars: &[Var], work: impl FnOnce(&mut Self, &[Term]) -> Result<T>) -> Result<T> {
        let depth = self.bound.len();
        for var in vars {
            self.bound.push(Term::var(&format!("bound.{}", self.bound.len()), var.ty().sort()?));
        }
        let terms = self.bound[depth..].to_vec();
        let result = self.with_locals(vars.iter().cloned().zip(terms.clone()), |this| work(this, &terms));
        self.bound.truncate(depth);
        result
    }

    /// `parts` are the body and the terms of its pattern.
    fn quantifier(
        &mut self,
        universal: bool,
        vars: &[Var],
        range: Option<(Term, Term)>,
        parts: &[Expr],
        lookup: Lookup<'_>,
    ) -> Result<Term> {
        self.binding(vars, |this, terms| {
            let domain = match range {
                Some((start, end)) => within(&terms[0], &start, &end)?,
                None => all_well_typed(vars, terms)?,
            };
            let mut parts = parts.iter().map(|part| this.term(part, lookup)).collect::<Result<Vec<_>>>()?;
            let body = parts.remove(0);
            Ok(match universal {
                true => Term::forall(terms, &domain.implies(&body)?, &[parts])?,
                false => Term::exists(terms, &domain.and(&body)?, &[parts])?,
            })
        })
    }

    fn expand(
        &mut self,
        universal: bool,
        var: &Var,
        (start, end): (Term, Term),
        size: usize,
        body: &Expr,
        lookup: Lookup<'_>,
    ) -> Result<Term> {
        self.define(self.guard.implies(&end.le(&start.plus(&Term::int(size))?)?)?, None)?;
        let mut cases = Vec::new();
        for offset in 0..size {
            let at = start.plus(&Term::int(offset))?;
            let inside = at.lt(&end)?;
            if inside.as_bool() != Some(false) {
                let case = self.guarded(&inside, |this| {
                    this.with_locals([(var.clone(), at)], |this| this.term(body, lookup))
                })?;
                cases.push(if universal { inside.implies(&case)? } else { inside.and(&case)? });
            }
        }
        Ok(if universal { Term::all(cases)? } else { Term::any(cases)? })
    }

    fn open_vars(&self, term: &Term) -> Vec<Term> {
        let mut vars = if self.bound.is_empty() { Vec::new() } else { term.vars() };
        vars.retain(|var| self.bound.contains(var));
        vars
    }

    /// Whether a term mentions a variable of an enclosing quantifier.
    fn is_open(&self, term: &Term) -> bool {
        !self.open_vars(term).is_empty()
    }

    fn define(&mut self, fact: Term, function: Option<usize>) -> Result<()> {
        self.define_for(&Term::bool(true), fact, function)
    }

    /// Records a fact about `subject`, for all values of the enclosing quantifiers' variables.
    fn define_for(&mut self, subject: &Term, fact: Term, function: Option<usize>) -> Result<()> {
        let term = Term::forall(&self.open_vars(&fact), &fact, &[vec![subject.clone()]])?;
        if term.as_bool() != Some(true) {
            self.background.push(Background { term, function });
        }
        Ok(())
    }

    /// A value of the type that depends on the arguments in no known way.
    fn arbitrary(&mut self, name: &str, arguments: &[Term], ty: &Type) -> Result<Term> {
        let term = uninterpreted(&format!("{name}.{}", ty.unique_name()), arguments, ty.sort()?)?;
        self.define_for(&term, well_typed(ty, &term)?, None)?;
        Ok(term)
    }
}

fn all_well_typed(vars: &[Var], terms: &[Term]) -> Result<Term> {
    let each = vars.iter().zip(terms).map(|(var, term)| well_typed(var.ty(), term));
    Ok(Term::all(each.collect::<Result<Vec<_>>>()?)?)
}

fn literal(value: &Value, ty: &Type) -> Result<Term> {
    Ok(match (value, ty) {
        (Value::Int(value), Type::Machine { bits, .. }) => Term::bits(*bits, value.clone())?,
        (Value::Int(value), _) => Term::int(value.clone()),
        (Value::Real(value), _) => Term::real(value.clone()),
        _ => Term::bool(value.as_bool() == Some(true)),
    })
}
