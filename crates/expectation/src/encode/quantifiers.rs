//! Removes infima and suprema, and the quantifiers that a counterexample only has to instantiate.
//!
//! A counterexample wants each part of the claim low or high. An infimum that it wants low can be replaced by
//! its body at fresh variables, but only if a value *near* the infimum will do, since none may attain it. That
//! is so where the path from the nearest comparison is continuous and the comparison is strict: an *open* place.
//! How near it must be can depend on every quantified variable of the comparison, so it must mention them all.
//! Elsewhere the infimum becomes a fresh number with the facts that bound it. All this is dual for suprema.

use num_traits::Signed;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dag::Dag;
use crate::error::Result;
use crate::program::expr::{Binder, Kind};
use crate::transform::Noted;
use crate::{Expr, Function, Op, Quantifier, Type, Var, deeper};

/// A quantifier over at most this many truth values is written out.
const MAX_EXPANDED: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Want {
    Low,
    High,
    Both,
}

impl Want {
    fn flipped(self) -> Self {
        match self {
            Self::Low => Self::High,
            Self::High => Self::Low,
            Self::Both => Self::Both,
        }
    }
}

pub(super) struct Eliminator<'d, 'a> {
    pub(super) dag: &'d mut Dag<'a>,
    /// Occurrences of one part in one role can share their fresh variables: the same values suit them all.
    known: FxHashMap<(Expr, Want, bool), Expr>,
    /// The variables of the quantifiers that remain. None of them occurs free in a claim or a fact.
    bound: FxHashSet<Var>,
    pub(super) choices: Vec<Var>,
    /// What a counterexample must satisfy.
    pub(super) facts: Vec<Expr>,
}

impl<'d, 'a> Eliminator<'d, 'a> {
    pub(super) fn new(dag: &'d mut Dag<'a>) -> Self {
        let (known, bound, choices, facts) = Default::default();
        Self { dag, known, bound, choices, facts }
    }

    pub(super) fn eliminate(&mut self, formula: &Expr, want: Want) -> Result<Expr> {
        let formula = self.dag.simplify(formula)?;
        self.part(&formula, want, false)
    }

    pub(super) fn add_fact(&mut self, fact: &Expr) -> Result<()> {
        let fact = self.eliminate(fact, Want::High)?;
        self.facts.push(fact);
        Ok(())
    }

    /// The variables of remaining quantifiers on which a part depends.
    pub(super) fn enclosing(&self, part: &Expr) -> Vec<Var> {
        part.free().iter().filter(|var| self.bound.contains(var)).cloned().collect()
    }

    fn part(&mut self, part: &Expr, want: Want, is_open: bool) -> Result<Expr> {
        if !part.has_quantifier() {
            return Ok(part.clone());
        }
        let key = (part.clone(), want, is_open && want != Want::Both && *part.sort() != Type::Bool);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        self.dag.step()?;
        let result = deeper(|| self.rewrite(part, want, key.2))?;
        self.known.insert(key, result.clone());
        Ok(result)
    }

    /// [`Self::part`] for what `whole` is made of, or equal to. Fresh values in it can depend only on the
    /// quantified variables that it mentions, so its place is not open if it lacks one.
    fn inside(&mut self, whole: &Expr, part: &Expr, want: Want, is_open: bool) -> Result<Expr> {
        let is_open = is_open && self.enclosing(whole).iter().all(|var| part.mentions(var));
        self.part(part, want, is_open)
    }

    fn rewrite(&mut self, part: &Expr, want: Want, is_open: bool) -> Result<Expr> {
        let operands = part.operands();
        match part.kind() {
            Kind::Bind(binder) => return self.quantifier(part, binder, want, is_open),
            Kind::Apply(op @ (Op::Implies | Op::CoImplies)) => {
                let expanded = self.dag.expand_implication(*op, &operands[0], &operands[1]);
                return self.inside(part, &expanded, want, is_open);
            }
            Kind::Mark(_) if operands.len() > 1 && want != Want::Low => {
                return self.inside(part, &operands[0], want, is_open);
            }
            _ => {}
        }
        let rewrite = |(position, operand)| {
            let (want, is_open) = role(part, position, want, is_open);
            self.inside(part, operand, want, is_open)
        };
        let operands = operands.iter().enumerate().map(rewrite).collect::<Result<_>>()?;
        self.dag.rebuild(part, operands)
    }

    fn quantifier(&mut self, part: &Expr, binder: &Binder, want: Want, is_open: bool) -> Result<Expr> {
        let (body, enclosing) = (&part.operands()[0], self.enclosing(part));
        let is_formula = *part.sort() == Type::Bool;
        let is_finite = binder.vars.iter().all(|var| *var.ty() == Type::Bool);
        let instantiated = if binder.quantifier.is_least() { Want::Low } else { Want::High };

        if want == instantiated && if is_formula { enclosing.is_empty() } else { is_open || is_finite } {
            let values =
                Vec::from_iter(binder.vars.iter().map(|var| fresh(var.name(), var.ty(), &enclosing)));
            if enclosing.is_empty() {
                self.choices.extend(values.iter().flat_map(Expr::free).cloned());
            }
            let instance = self.dag.substitute(body, binder.vars.iter().cloned().zip(values))?;
            return self.inside(part, &instance, want, is_open);
        }
        if is_finite && binder.vars.len() <= MAX_EXPANDED {
            let op = if binder.quantifier.is_least() { Op::Min } else { Op::Max };
            let both =
                |body: Expr, var| Expr::apply(op, [true, false].map(|truth| Expr::let_in(var, truth, &body)));
            let expanded = self.dag.simplify(&binder.vars.iter().fold(body.clone(), both))?;
            return self.inside(part, &expanded, want, is_open);
        }
        if is_formula {
            let vars = Vec::from_iter(binder.vars.iter().map(Var::twin));
            self.bound.extend(vars.iter().cloned());
            let renaming = || binder.vars.iter().cloned().zip(vars.iter().map(Var::expr));
            let renamed = part.operands().iter().map(|operand| self.dag.substitute(operand, renaming()));
            let mut operands: Vec<_> = renamed.collect::<Result<_>>()?;
            operands[0] = self.part(&operands[0], want, false)?;
            if operands[1..].iter().any(Expr::has_quantifier) {
                operands.truncate(1);
                return Ok(self
                    .dag
                    .bind(Binder { vars, trigger_lengths: Vec::new(), ..binder.clone() }, operands));
            }
            return Ok(self.dag.bind(Binder { vars, ..binder.clone() }, operands));
        }

        let limit = fresh("limit", &Type::EUReal, &enclosing);
        let within = |a: &Expr, b: &Expr| if binder.quantifier.is_least() { a.le(b) } else { a.ge(b) };
        let bounds_body = |bound: &Expr| Expr::bind(Quantifier::Forall, &binder.vars, within(bound, body));
        if want != instantiated {
            self.add_fact(&Expr::bind(Quantifier::Forall, &enclosing, bounds_body(&limit)))?;
        }
        if want != instantiated.flipped() {
            let other = Var::new("bound", Type::EUReal);
            let is_tightest = bounds_body(&other.expr()).implies(within(&other.expr(), &limit));
            self.add_fact(&Expr::bind(Quantifier::Forall, enclosing.iter().chain([&other]), is_tightest))?;
        }
        self.dag.simplify(&limit)
    }
}

/// An unknown value that may depend on these variables.
fn fresh(name: &str, ty: &Type, enclosing: &[Var]) -> Expr {
    if enclosing.is_empty() {
        return Var::new(name, ty.clone()).expr();
    }
    Function::new(name, enclosing, ty.clone()).call(enclosing)
}

/// How a counterexample wants an operand, and whether its place is open.
fn role(part: &Expr, position: usize, want: Want, is_open: bool) -> (Want, bool) {
    let operands = part.operands();
    match (part.kind(), position) {
        (Kind::Apply(Op::And | Op::Or | Op::Embed | Op::Min | Op::Max), _) => (want, is_open),
        (Kind::Apply(Op::Ite), 1..) | (Kind::Mark(_), 0) => (want, is_open),
        (Kind::Apply(Op::Not), _) | (Kind::Apply(Op::Sub), 1) => (want.flipped(), false),
        (Kind::Apply(Op::Sub), _) => (want, false),
        // A comparison that is wanted false is strict.
        (Kind::Apply(Op::Le), 0) => (want.flipped(), want == Want::Low),
        (Kind::Apply(Op::Le), _) => (want, want == Want::Low),
        (Kind::Linear(weights), _) if weights[position].0.is_negative() => (want.flipped(), is_open),
        (Kind::Linear(_), _) => (want, is_open),
        // ∞ · x jumps as x falls to 0.
        (Kind::Apply(Op::Mul), _) if part.sort().is_unsigned() => {
            (want, is_open && (want == Want::High || operands[1 - position].sort().is_finite()))
        }
        // The sides of a claim get the roles that they have in it, and so the same fresh variables.
        (Kind::Mark(note), 1 | 2) => match note.noted() {
            Noted::Inequality { relation: relation @ (Op::Le | Op::Ge | Op::Lt), .. } => {
                let is_lesser = (position == 1) != (*relation == Op::Ge);
                (if is_lesser { Want::High } else { Want::Low }, *relation != Op::Lt)
            }
            _ => (Want::Both, false),
        },
        _ => (Want::Both, false),
    }
}
