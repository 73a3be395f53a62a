//! The formulas in a procedure's text, said in the variables of one of its loops.

use crate::infer::loops::LoopInfo;
use crate::program::expr::Kind;
use crate::program::stmt::{Action, Block};
use crate::program::{Item, address};
use crate::{Expr, Op, Program, Type, Var, deeper};

/// A formula with more parts than this is no guess.
pub(super) const MAX_SIZE: usize = 200;
const MAX_VARIANTS: usize = 12;
const MAX_FORMULAS: usize = 150;
/// How many enclosing conditions, and how many assignments on the way back to the loop, a claim takes with it.
const MAX_CONDITIONS: usize = 4;
const MAX_DEFINITIONS: usize = 200;

pub(super) struct Formulas {
    /// What must be proved, and then what is assumed, with their parts.
    pub(super) claims: Vec<Expr>,
    /// What guards and branches test, with its parts.
    pub(super) conditions: Vec<Expr>,
}

struct Reader<'a> {
    program: &'a Program,
    info: &'a LoopInfo<'a>,
    /// The conditions of the enclosing branches.
    path: Vec<Expr>,
    /// The assignments so far, each with whether it comes after the loop.
    definitions: Vec<(&'a Var, &'a Expr, bool)>,
    is_after: bool,
    goals: Vec<Expr>,
    facts: Vec<Expr>,
    conditions: Vec<Expr>,
}

impl Formulas {
    pub(super) fn of(program: &Program, info: &LoopInfo<'_>) -> Self {
        let mut reader = Reader {
            program,
            info,
            path: Vec::new(),
            definitions: Vec::new(),
            is_after: false,
            goals: Vec::new(),
            facts: info.procedure.requires.iter().map(|clause| clause.condition.clone()).collect(),
            conditions: vec![info.looping.guard.clone()],
        };
        info.procedure.body.iter().for_each(|body| reader.block(body));
        let assertions = std::mem::take(&mut reader.goals);
        info.procedure.ensures.iter().for_each(|clause| reader.goal(&clause.condition));
        let claims = reader.goals.iter().chain(&assertions).chain(&reader.facts);
        Self { claims: reader.with_parts(claims), conditions: reader.with_parts(reader.conditions.iter()) }
    }
}

impl<'a> Reader<'a> {
    fn block(&mut self, block: &'a Block) {
        for statement in &block.0 {
            deeper(|| self.action(&statement.action));
            self.is_after |= address(statement) == address(self.info.statement);
        }
    }

    fn action(&mut self, action: &'a Action) {
        match action {
            Action::Declare(var, Some(value)) | Action::Assign { var, value: Some(value), .. } => {
                self.definitions.push((var, value, self.is_after));
                if *var.ty() == Type::Bool {
                    self.conditions.push(value.clone());
                }
            }
            Action::Assume(clause) => self.facts.push(clause.condition.clone()),
            Action::Assert(clause) => self.goal(&clause.condition),
            Action::Call(call) => {
                let (_, callee) = self.program.parts().callee(call);
                for clause in &callee.requires {
                    self.goal(&clause.condition.substituted(callee.parameter_vars().zip(&call.arguments)));
                }
            }
            Action::If(condition, then, otherwise) => {
                self.conditions.extend(self.variants(condition));
                for (taken, arm) in [(condition.clone(), then), (condition.negated(), otherwise)] {
                    self.path.push(taken);
                    self.block(arm);
                    self.path.pop();
                }
            }
            Action::While(looping) => {
                self.conditions.push(looping.guard.clone());
                self.facts.extend(looping.invariants.iter().map(|clause| clause.condition.clone()));
                self.block(&looping.setup);
                self.block(&looping.body);
            }
            Action::Block(block) => self.block(block),
            _ => {}
        }
    }

    fn goal(&mut self, claim: &Expr) {
        let condition =
            self.path.iter().rev().take(MAX_CONDITIONS).cloned().reduce(|inner, outer| outer.and(inner));
        self.goals.extend(self.variants(claim));
        if let Some(condition) = condition {
            self.goals.extend(self.variants(&condition.implies(claim)));
        }
    }

    /// A formula, and what it says before the assignments that follow the loop or that write what the loop cannot name.
    fn variants(&self, formula: &Expr) -> Vec<Expr> {
        let mut variants = vec![formula.clone()];
        for &(var, value, is_after) in self.definitions.iter().rev().take(MAX_DEFINITIONS) {
            if is_after || !self.info.visible.contains(var) || self.info.procedure.results.contains(var) {
                let affected =
                    variants.iter().filter(|variant| variant.size() <= MAX_SIZE && variant.mentions(var));
                let earlier = Vec::from_iter(affected.map(|variant| variant.substituted([(var, value)])));
                variants.extend(earlier.into_iter().take(MAX_VARIANTS - variants.len()));
            }
        }
        variants.reverse();
        variants
    }

    /// The formulas and their parts that the loop can state, each once. A predicate's body is among its parts.
    fn with_parts<'e>(&self, formulas: impl Iterator<Item = &'e Expr>) -> Vec<Expr> {
        let mut pending = std::collections::VecDeque::from_iter(
            formulas.filter(|each| each.size() <= 5 * MAX_SIZE).cloned(),
        );
        let mut found = Vec::<Expr>::new();
        for _ in 0..20 * MAX_FORMULAS {
            let Some(formula) = pending.pop_front().filter(|_| found.len() < MAX_FORMULAS) else { break };
            let is_conjunction = matches!(formula.as_operation(), Some((Op::And | Op::StrictAnd, _)));
            pending.extend(self.parts(&formula));
            let is_usable =
                *formula.checked_ty() == Type::Bool && !is_conjunction && formula.size() <= MAX_SIZE;
            if is_usable
                && self.info.can_state(&formula)
                && !found.iter().any(|known| known.is_alike(&formula))
            {
                found.push(formula);
            }
        }
        found
    }

    fn parts(&self, formula: &Expr) -> Vec<Expr> {
        match (formula.kind(), formula.operands()) {
            (Kind::Call(function), arguments) => {
                let at = self.program.parts().function_index(function);
                let body = self.program.parts().functions[at]
                    .body()
                    .filter(|_| !self.program.analysis()[Item::Function(at)].recursive);
                let is_usable = |body: &&Expr| {
                    body.size() <= MAX_SIZE
                        && !body.parts().any(|part| matches!(part.kind(), Kind::Undefined))
                };
                Vec::from_iter(
                    body.filter(is_usable)
                        .map(|body| body.substituted(function.parameters().iter().zip(arguments))),
                )
            }
            (Kind::Let(var), [value, body]) => vec![body.instantiated(var, value)],
            (Kind::Bounded { universal: true, var }, [start, end, body])
                if let Some((Op::And | Op::StrictAnd, both)) = body.as_operation() =>
            {
                both.iter().map(|part| Expr::forall_in(var, start, end, part)).collect()
            }
            (Kind::Quantifier { .. }, _) => Vec::from_iter(formula.over_ranges()),
            (Kind::Apply(_), operands) => {
                operands.iter().filter(|part| *part.checked_ty() == Type::Bool).cloned().collect()
            }
            _ => Vec::new(),
        }
    }
}
