//! One question with a system of its own, so that no engine sees the signals that have no part in it.

use certes_mtl_core::{Context, Formula};
use rustc_hash::FxHashMap;

use super::Specification;
use crate::system::legs::{Leg, Legs};
use crate::system::replay::Problem;
use crate::system::terms::{Id, Node};
use crate::system::{Expr, System, SystemError, SystemRun, Value};

/// A run in which numbers count is listed step by step, up to this length.
const LONGEST_LISTED: u64 = 1 << 16;

/// Whether some run meets the requirements and violates the claim.
pub(crate) struct Part {
    pub(crate) problem: Problem,
    pub(crate) requirements: Vec<Formula<Expr>>,
    pub(crate) claim: Formula<Expr>,
    /// The claim with a hole, whose bound the run should need as weak as can be.
    pub(crate) context: Option<Context<Expr>>,
    /// For each of its variables, that of the specification.
    pub(super) variables: Vec<usize>,
}

impl Part {
    pub(super) fn new(
        specification: &Specification,
        given: &[usize],
        claim: &Formula<Expr>,
        context: Option<&Context<Expr>>,
    ) -> Result<Self, SystemError> {
        let mut variables = specification.support(claim);
        variables.extend(given.iter().flat_map(|&each| &specification.supports[each]));
        variables.sort_unstable();
        variables.dedup();
        let whole = &specification.problem.system;
        let mut copy =
            Copy { whole, own: System::new(), variables: FxHashMap::default(), nodes: FxHashMap::default() };
        // A variable is declared after those whose past it holds.
        variables.iter().try_for_each(|&variable| copy.declare(variable))?;
        let mut atom = |atom: &Expr| copy.expression(atom.index());
        let requirements =
            given.iter().map(|&each| specification.requirements[each].map(&mut atom)).collect();
        let claim = claim.map(&mut atom);
        let context =
            context.map(|context| context.try_map(|each| Ok::<_, SystemError>(atom(each)))).transpose()?;
        Ok(Self { problem: Problem::new(copy.own)?, requirements, claim, context, variables })
    }

    /// That the requirements imply a formula, which is its right operand.
    pub(super) fn implying(&self, formula: Formula<Expr>) -> Formula<Expr> {
        conjunction(&self.requirements).implies(formula)
    }

    /// An engine's lasso as legs in which nothing changes. A variable that it omits has some value of its domain.
    pub(super) fn legs(&self, run: &SystemRun) -> Option<Legs> {
        let loop_start = run.loop_start()? as u64;
        let variables = &self.problem.system.terms.variables;
        let mut found = Legs::default();
        for stretch in run.stretches().iter() {
            let (pieces, length) = match stretch.rates().len() {
                0 => (1, stretch.length()),
                _ if run.length() > LONGEST_LISTED => return None,
                _ => (stretch.length(), 1),
            };
            if stretch.start() == loop_start {
                found.loop_start = Some(found.legs.len());
            }
            for state in (0..pieces).map(|offset| stretch.state(offset)) {
                // The copy has no names for symbols, so they come as their numbers.
                let row = variables.iter().map(|variable| match state.get(&variable.name) {
                    Some(&Value::Bool(value)) => num_bigint::BigInt::from(u8::from(value)).into(),
                    Some(Value::Int(value)) => value.clone().into(),
                    Some(Value::Real(value)) => value.clone(),
                    _ => super::runs::some_member(&variable.members),
                });
                found.legs.push(Leg { length, ..Leg::single(row.collect()) });
            }
        }
        found.loop_start.is_some().then_some(found)
    }
}

pub(super) fn conjunction<'a>(formulas: impl IntoIterator<Item = &'a Formula<Expr>>) -> Formula<Expr> {
    formulas.into_iter().cloned().reduce(Formula::and).unwrap_or(Formula::constant(true))
}

struct Copy<'a> {
    whole: &'a System,
    own: System,
    variables: FxHashMap<usize, Id>,
    nodes: FxHashMap<Id, Id>,
}

impl Copy<'_> {
    fn declare(&mut self, variable: usize) -> Result<(), SystemError> {
        let declared = &self.whole.terms.variables[variable];
        let own = match self.whole.remembered_by(variable) {
            Some(value) => {
                let value = self.expression(value);
                self.own.previous(&declared.name, value)?
            }
            None => self.own.add_variable(declared.name.clone(), declared.members.clone(), false)?,
        };
        self.variables.insert(variable, own.index());
        Ok(())
    }

    fn expression(&mut self, root: Id) -> Expr {
        let whole = &self.whole.terms;
        let terms = &mut self.own.terms;
        for id in whole.cone([root], |id| self.nodes.contains_key(&id)) {
            let of = |operand: Id| self.nodes[&operand];
            let own = match whole.node(id) {
                Node::Constant(_) | Node::Large(_) => {
                    terms.number(whole.as_number(id).unwrap_or_default(), whole.ty(id))
                }
                Node::Now(variable) | Node::Next(variable) => self.variables[&variable],
                Node::Not(a) => terms.negated(of(a)),
                Node::Binary(operation, a, b) => terms.operation(operation, of(a), of(b)),
                Node::Ite(condition, a, b) => terms.conditional(of(condition), of(a), of(b)),
                Node::Cast(a) => terms.converted(of(a), whole.ty(id)),
                // No expression of a specification can fail.
                Node::Guard { value, .. } => of(value),
            };
            self.nodes.insert(id, own);
        }
        terms.expr(self.nodes[&root])
    }
}
