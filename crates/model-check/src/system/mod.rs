//! A typed transition system, which every engine can check.
//!
//! ```
//! use certes_model_check::mtl::{Context, Formula, Interval};
//! use certes_model_check::system::{Domain, Moment, Op, System, SystemChecker};
//! use certes_model_check::{Budget, Outcome, Span};
//!
//! // A tank that gains one or two units at each step, until it has at least nine.
//! let (mut system, here) = (System::new(), Span::default());
//! let level = system.state("level", Domain::Range(0, 10))?;
//! let inflow = system.input("inflow", Domain::Range(1, 2))?;
//! let terms = system.terms();
//! let (zero, nine) = (terms.integer(0), terms.integer(9));
//! let full = terms.binary(Op::Ge, level, nine, here)?;
//! let risen = terms.binary(Op::Add, level, inflow, here)?;
//! let later = terms.if_then_else(full, level, risen)?;
//! system.assign(Moment::Initially, level, zero, here)?;
//! system.assign(Moment::Next, level, later, here)?;
//!
//! let context = Context::only_candidate(Formula::atom(full).eventually(Interval::new(0, 5)?))?;
//! let found = SystemChecker::new(system)?.weaken(&context, &Budget::unlimited())?;
//! assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 9)?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A variable that nothing assigns or constrains takes any value of its domain. As in NuSMV, temporal
//! properties ignore runs that end, but one that such a run has already broken holds only
//! [vacuously](crate::Vacuity::BrokenByEndedRun). An evaluation that fails in a reachable state, or an assignment
//! that leaves its variable's domain there, is a [`Fault`] and gives no verdict.

mod backend;
pub mod bits;
pub(crate) mod bounds;
mod build;
mod checker;
mod choice;
mod clocked;
mod completion;
mod cone;
mod error;
mod evaluate;
mod fold;
mod legs;
mod machine;
#[cfg(feature = "smt")]
mod observer;
mod phases;
mod portfolio;
pub(crate) mod relation;
pub(crate) mod replay;
mod show;
#[cfg(feature = "smt")]
mod smt;
mod specification;
mod steady;
mod stoppable;
mod stretch;
#[cfg(feature = "bdd")]
mod symbolic;
pub(crate) mod terms;
mod timer;
mod types;
mod value;
pub mod view;

use certes_base::Span;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use self::bounds::Bounds;
pub use self::build::Op;
pub use self::checker::{EngineKind, Proof, SystemChecker, SystemRun};
use self::choice::Alternative;
pub use self::choice::Choice;
pub use self::error::{Fault, SystemError};
pub use self::phases::{Phase, Timer};
#[cfg(feature = "smt")]
pub use self::smt::{Certificate, InvariantVerdict, Method, Prover, Uncertified};
pub use self::specification::{Conflict, Grounds, Review, Specification, Trigger};
pub use self::stretch::Stretch;
pub use self::terms::{Expr, Terms};
use self::terms::{FALSE, FIRST_SYMBOL, Id, Node, Primitive, TRUE, Variable};
use self::types::Members;
pub use self::types::{Domain, MAX_WORD_WIDTH, Type};
pub use self::value::{Valuation, Value};
use crate::Fairness;

/// When an assignment or a constraint applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    /// In the first state.
    Initially,
    /// At each step. It may mention inputs and next values, and an assignment gives the next value.
    Next,
    /// In every state.
    Always,
}

/// Variables, with the assignments and constraints that say how they start and change.
#[derive(Debug)]
pub struct System {
    pub(crate) terms: Terms,
    names: FxHashSet<String>,
    assignments: IndexMap<(usize, Moment), (Vec<Alternative>, Span)>,
    constraints: Vec<(Moment, Id)>,
    pub(crate) fairness: Vec<Fairness<Expr>>,
    /// The variable that holds the [previous](Self::previous) value of an expression.
    histories: FxHashMap<Id, Expr>,
}

impl Default for System {
    fn default() -> Self {
        Self::new()
    }
}

impl System {
    /// A system with no variables.
    pub fn new() -> Self {
        Self {
            terms: Terms::new(),
            names: FxHashSet::default(),
            assignments: IndexMap::new(),
            constraints: Vec::new(),
            fairness: Vec::new(),
            histories: FxHashMap::default(),
        }
    }

    /// A copy that takes this one's expressions for its own. Those that either makes later must stay with it.
    fn fork(&self) -> Self {
        Self {
            terms: self.terms.fork(),
            names: self.names.clone(),
            assignments: self.assignments.clone(),
            constraints: self.constraints.clone(),
            fairness: self.fairness.clone(),
            histories: self.histories.clone(),
        }
    }

    /// The builder of this system's expressions.
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.terms
    }

    /// An expression's value, if it folded to a constant.
    pub fn value_of(&self, expr: Expr) -> Option<Value> {
        self.terms.value_of(expr)
    }

    /// Declares a state variable.
    pub fn state(&mut self, name: impl Into<String>, domain: Domain) -> Result<Expr, SystemError> {
        self.declare(name.into(), domain, false)
    }

    /// Declares an input, which is chosen at each step and is no part of the state.
    pub fn input(&mut self, name: impl Into<String>, domain: Domain) -> Result<Expr, SystemError> {
        self.declare(name.into(), domain, true)
    }

    /// Gives a state variable a value, or any one of a [set](Choice). `span` is where it is reported
    /// if the value can leave the variable's domain.
    pub fn assign(
        &mut self,
        moment: Moment,
        variable: Expr,
        value: impl Into<Choice>,
        span: Span,
    ) -> Result<(), SystemError> {
        let index = match self.terms.node(self.terms.id(variable)?) {
            Node::Now(index) if !self.terms.variables[index].is_input => index,
            _ => return Err(SystemError::NotAssignable),
        };
        let clashes = |other| {
            (other == moment || other == Moment::Always || moment == Moment::Always)
                && self.assignments.contains_key(&(index, other))
        };
        if [Moment::Initially, Moment::Next, Moment::Always].into_iter().any(clashes) {
            return Err(SystemError::Reassigned(self.terms.variables[index].name.clone()));
        }
        let mut alternatives = self.terms.alternatives(&value.into())?;
        for id in alternatives.iter().flat_map(|each| [each.condition, each.first]) {
            self.fits(moment, id)?;
        }
        self.confine(index, &mut alternatives, span)?;
        self.assignments.insert((index, moment), (alternatives, span));
        Ok(())
    }

    /// Keeps only the states or steps in which `condition` holds.
    pub fn constrain(&mut self, moment: Moment, condition: Expr) -> Result<(), SystemError> {
        let id = self.fits(moment, self.terms.condition(condition)?)?;
        self.constraints.push((moment, id));
        Ok(())
    }

    /// Counts only the infinite runs that meet `fairness`.
    pub fn assume_fair(&mut self, fairness: Fairness<Expr>) -> Result<(), SystemError> {
        match fairness {
            Fairness::Justice(condition) => self.terms.condition(condition)?,
            Fairness::Compassion(trigger, response) => {
                self.terms.condition(trigger).and(self.terms.condition(response))?
            }
        };
        self.fairness.push(fairness);
        Ok(())
    }

    /// The value that `value` had one step earlier. In the first state it may be anything that its type allows.
    ///
    /// This declares a state variable called `name`, unless an earlier call did.
    pub fn previous(&mut self, name: &str, value: Expr) -> Result<Expr, SystemError> {
        let id = self.terms.id(value)?;
        if let Some(&known) = self.histories.get(&id) {
            return Ok(known);
        }
        let ty = self.terms.ty(id);
        let members = match self.terms.node(id) {
            Node::Now(variable) => self.terms.variables[variable].members.clone(),
            _ if ty.is_word() || ty == Type::Real => Members { ty, bounds: Bounds::of_type(ty), list: None },
            _ => Members { ty, bounds: self.terms.bounds(id), list: None },
        };
        let history = self.add_variable(name.to_owned(), members, false)?;
        let always = Alternative { condition: TRUE, first: id, last: id };
        let index = self.terms.variables.len() - 1;
        self.assignments.insert((index, Moment::Next), (vec![always], Span::default()));
        self.histories.insert(id, history);
        Ok(history)
    }

    /// Fails if assignments depend on each other in a circle, as [`SystemChecker::new`] would.
    pub fn validate(&mut self) -> Result<(), SystemError> {
        relation::Relations::new(self).map(drop)
    }

    fn fits(&self, moment: Moment, id: Id) -> Result<Id, SystemError> {
        if moment == Moment::Next { Ok(id) } else { self.terms.about_one_state(id) }
    }

    fn declare(&mut self, name: String, domain: Domain, is_input: bool) -> Result<Expr, SystemError> {
        let members = match domain {
            Domain::All(Type::Symbol | Type::IntOrSymbol) => return Err(SystemError::Empty),
            Domain::All(ty) => Members { ty, bounds: Bounds::of_type(ty.checked()?), list: None },
            Domain::Range(low, high) if low > high => return Err(SystemError::Empty),
            Domain::Range(low, high) => {
                Members { ty: Type::Int, bounds: Bounds::new(low.into(), high.into()), list: None }
            }
            Domain::Enumeration(values) => self.enumeration(values)?,
        };
        self.add_variable(name, members, is_input)
    }

    fn add_variable(&mut self, name: String, members: Members, is_input: bool) -> Result<Expr, SystemError> {
        if !self.names.insert(name.clone()) {
            return Err(SystemError::Redeclared(name));
        }
        self.terms.variables.push(Variable { name, members, is_input });
        let id = self.terms.variable(self.terms.variables.len() - 1, false);
        Ok(self.terms.expr(id))
    }

    fn enumeration(&mut self, values: Vec<Value>) -> Result<Members, SystemError> {
        let constants: Vec<Expr> =
            values.into_iter().map(|value| self.terms.constant(value)).collect::<Result<_, _>>()?;
        let members = self.terms.union(constants).and_then(|set| self.terms.alternatives(&set))?;
        let ty = self.terms.ty(members[0].first);
        let list: Option<Vec<i128>> =
            members.iter().map(|each| self.terms.bounds(each.first).value()).collect();
        let mut list = list
            .filter(|_| matches!(ty, Type::Int | Type::Symbol | Type::IntOrSymbol))
            .ok_or(SystemError::Expected { expected: "symbols and integers below 2^100", found: ty })?;
        list.sort_unstable();
        let bounds = Bounds::new(list[0], list[list.len() - 1]);
        let has_gaps = bounds.high - bounds.low >= list.len() as i128;
        Ok(Members { ty, bounds, list: has_gaps.then_some(list) })
    }

    /// Gives the values their variable's type, and makes those outside its domain fail.
    fn confine(
        &mut self,
        index: usize,
        alternatives: &mut [Alternative],
        span: Span,
    ) -> Result<(), SystemError> {
        let Variable { name, members, .. } = self.terms.variables[index].clone();
        let (terms, given) = (&mut self.terms, members.ty);
        let found = terms.ty(alternatives[0].first);
        let ty = given.join(found).filter(|&ty| ty == given || found == Type::IntOrSymbol);
        terms.widen_all(alternatives, ty.ok_or(SystemError::Mismatch(given, found))?)?;
        let message = format!("`{name}` is assigned a value outside its type");
        // The numbers that stand for symbols lie within so wide a domain, but the symbols do not.
        let overlaps_symbols =
            (given, found) == (Type::Int, Type::IntOrSymbol) && members.bounds.high >= FIRST_SYMBOL;
        for each in alternatives {
            if overlaps_symbols && each.first == each.last {
                let first_symbol = terms.small(FIRST_SYMBOL, found);
                let is_integer = terms.operation(Primitive::Lt, each.first, first_symbol);
                each.first = terms.guarded(is_integer, each.first, span, true, &message);
                each.last = each.first;
            }
            let (range, is_range) = (terms.range_of(each), each.first != each.last);
            let inside = members.within(range).map_or(0, |(first, last)| (last - first).saturating_add(1));
            if range.is_finite() && inside <= range.high.abs_diff(range.low)
                || !range.is_finite() && members.bounds.is_finite()
            {
                let ok = match &members.list {
                    _ if is_range => FALSE,
                    None => terms.lies_within(each.first, members.bounds),
                    Some(list) => {
                        let matches: Vec<_> = list
                            .iter()
                            .map(|&member| terms.lies_within(each.first, Bounds::point(member)))
                            .collect();
                        terms.any_of(matches)
                    }
                };
                each.first = terms.guarded(ok, each.first, span, !is_range, &message);
                each.last = each.first;
            }
            (each.first, each.last) = (terms.converted(each.first, given), terms.converted(each.last, given));
        }
        Ok(())
    }
}
