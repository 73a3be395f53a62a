//! Constrained Horn clauses, and their text in the format of CHC-COMP.

use std::fmt::Write;

use indexmap::IndexSet;

use crate::parse::Interpretation;
use crate::term::script::Script;
use crate::term::{Kind, subterms};
use crate::{Function, Reason, Sort, SortError, Term};

/// For all values of its variables, the premises and the constraint give the head.
#[derive(Clone, Debug)]
struct Clause {
    premises: Vec<Term>,
    constraint: Term,
    /// `None` is false.
    head: Option<Term>,
}

/// Constrained Horn clauses: implications between unknown predicates, whose solution is an invariant.
///
/// ```
/// use certes_smt_bridge::{Function, Horn, Sort, Term};
///
/// let i = Term::var("i", Sort::Int);
/// let reached = Function::new("reached", [Sort::Int], Sort::Bool);
/// let here = reached.apply([i.clone()])?;
/// let mut horn = Horn::new();
/// horn.add([], i.draft().equals(0).build()?, Some(here.clone()))?;
/// horn.add([here.clone()], i.draft().lt(10).build()?, Some(reached.apply([(&i + 1).build()?])?))?;
/// horn.add([here], i.draft().gt(10).build()?, None)?;
/// assert!(horn.to_smtlib()?.starts_with("(set-logic HORN)"));
/// # Ok::<(), certes_smt_bridge::SortError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Horn {
    predicates: IndexSet<Function>,
    clauses: Vec<Clause>,
}

/// What [`Solver::solve_clauses`](crate::Solver::solve_clauses) found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HornAnswer {
    /// The clauses hold with these meanings of the predicates. They are only read back, so confirm them.
    Solved(Vec<(Function, Interpretation)>),
    /// No meanings make them hold.
    Refuted,
    /// There is no verdict.
    Unknown(Reason),
}

impl Horn {
    /// No clauses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds that the premises and the constraint give the head, or with no head that they cannot hold together.
    ///
    /// Each premise and the head is an uninterpreted predicate at any arguments. The constraint may have variables,
    /// but no other uninterpreted function and no quantifier.
    pub fn add(
        &mut self,
        premises: impl IntoIterator<Item = Term>,
        constraint: Term,
        head: Option<Term>,
    ) -> Result<(), SortError> {
        // The format wants distinct variables as arguments.
        let mut conjuncts = vec![constraint];
        let mut predicates = Vec::new();
        let mut on_variables = |application: Term| {
            let predicate = match application.kind() {
                Kind::Call(function) if *function.result() == Sort::Bool && function.is_uninterpreted() => {
                    function
                }
                _ => return Err(SortError(format!("{application} is no predicate's application"))),
            };
            let mut arguments = Vec::new();
            for argument in application.arguments() {
                if argument.is_var() && !arguments.contains(argument) {
                    arguments.push(argument.clone());
                } else {
                    let var = Term::internal(format!("!h{}", conjuncts.len()), argument.sort().clone());
                    conjuncts.push(var.equals(argument)?);
                    arguments.push(var);
                }
            }
            predicates.push(predicate.clone());
            predicate.apply(arguments)
        };
        let premises = premises.into_iter().map(&mut on_variables).collect::<Result<_, _>>()?;
        let head = head.map(on_variables).transpose()?;
        let constraint = Term::all(conjuncts)?;
        if constraint.has_quantifier() {
            return Err(SortError("a Horn clause cannot have a quantifier inside".to_owned()));
        }
        for part in subterms([&constraint]).filter(|part| !part.is_var()) {
            if let Kind::Call(function) = part.kind()
                && !function.is_builtin()
            {
                return Err(SortError(format!(
                    "a Horn clause cannot have the function `{}`",
                    function.name()
                )));
            }
        }
        self.predicates.extend(predicates);
        self.clauses.push(Clause { premises, constraint, head });
        Ok(())
    }

    pub(crate) fn predicates(&self) -> impl Iterator<Item = &Function> {
        self.predicates.iter()
    }

    /// A file in the format of CHC-COMP, which is `sat` if the clauses have a solution.
    pub fn to_smtlib(&self) -> Result<String, SortError> {
        // The format has one query, so all lead to one predicate.
        let mut whole = self.clone();
        if self.clauses.iter().filter(|clause| clause.head.is_none()).count() != 1 {
            let failure = Term::internal("!failure".to_owned(), Sort::Bool);
            whole.add([failure.clone()], Term::bool(true), None)?;
            for clause in &mut whole.clauses[..self.clauses.len()] {
                clause.head.get_or_insert_with(|| failure.clone());
            }
        }
        whole.clauses.sort_by_key(|clause| clause.head.is_none());
        Ok(format!("(set-logic HORN)\n{}(check-sat)\n(exit)\n", whole.commands()?))
    }

    /// The declarations and the assertions.
    pub(crate) fn commands(&self) -> Result<String, SortError> {
        let mut script = Script::default();
        self.predicates.iter().try_for_each(|predicate| script.declare_function(predicate))?;
        let mut assertions = String::new();
        for Clause { premises, constraint, head } in &self.clauses {
            let parts = premises.iter().chain(head).flat_map(Term::arguments).chain([constraint]);
            let mut variables = String::new();
            for part in subterms(parts) {
                script.declare_sort(part.sort())?;
                if part.is_var()
                    && !matches!(part.kind(), Kind::Call(function) if self.predicates.contains(function))
                {
                    let _ = write!(variables, "({part} {})", part.sort());
                }
            }
            let variables = if variables.is_empty() { "(!unused Bool)" } else { &variables };
            let body = String::from_iter(premises.iter().map(|premise| format!("{premise} ")));
            let body =
                if body.is_empty() { constraint.to_string() } else { format!("(and {body}{constraint})") };
            let head = head.clone().unwrap_or_else(|| Term::bool(false));
            let _ = writeln!(assertions, "(assert (forall ({variables}) (=> {body} {head})))");
        }
        Ok(script.text().to_owned() + &assertions)
    }
}
