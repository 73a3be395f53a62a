//! Symbolic execution. For a proof it cuts loops at their invariants and calls at their contracts.
//! In a search for a failing execution it unrolls and inlines them instead.

mod calls;
mod definedness;
mod descents;
mod facts;
mod inference;
mod loops;
mod measure;
mod owners;
mod paths;
mod unroll;

use std::sync::Arc;

use certes_smt_bridge::Term;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use facts::{Chain, Check};
use paths::State;
pub(crate) use unroll::{Unrolling, unroll};

use crate::conditions::Context;
use crate::conditions::ledger::{Ledger, Scope, Support};
use crate::encode::Encoder;
use crate::error::Result;
use crate::program::Item;
use crate::program::stmt::{Action, Block, Target};
use crate::{Clause, Error, Expr, Kind, Origin, Place, Program, Span, Stmt, Var, deeper};

/// Inlining and unrolling multiply when they nest.
const MAX_COPIES: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Settings {
    /// How many calls deep functions are unfolded.
    pub(crate) depth: usize,
    /// A bound on containers and quantified ranges. With one, only a model means anything.
    pub(crate) size: Option<usize>,
}

impl Settings {
    pub(crate) const FIRST: Self = Self { depth: 2, size: None };
}

/// The variable that switches on the fence around what was unfolded.
pub(crate) fn fence() -> Term {
    Term::var("fence", certes_smt_bridge::Sort::Bool)
}

/// Generates the obligations of a procedure, a function or the axioms.
/// Their number and order do not depend on the settings.
pub(crate) fn generate(program: &Program, owner: Option<Item>, settings: Settings) -> Result<Ledger> {
    let mut executor = Executor::new(program, owner, settings);
    executor.owner()?;
    executor.probe_definitions();
    Ok(executor.ledger)
}

struct Executor<'p> {
    program: &'p Program,
    encoder: Encoder<'p>,
    settings: Settings,
    ledger: Ledger,
    chain: Chain,
    /// The background facts on the chain.
    known: IndexSet<Term, FxBuildHasher>,
    state: State,
    /// States that have jumped, and wait for their target.
    jumps: Vec<(Target, State)>,
    /// How many versions each name has.
    versions: FxHashMap<Arc<str>, usize>,
    /// The procedure or function whose code is being executed.
    running: Option<Item>,
    context: Context,
    /// The place to blame where an expression has none.
    span: Option<Span>,
    /// Every instance of a function that may not terminate, with the first place that needed one.
    doubtful: (IndexSet<(Term, usize), FxBuildHasher>, Option<Span>),
    /// How many bodies were repeated on request.
    copies: usize,
    unrolling: Option<Unrolling>,
}

impl<'p> Executor<'p> {
    fn new(program: &'p Program, owner: Option<Item>, settings: Settings) -> Self {
        let encoder =
            Encoder::new(program, owner.map_or(0..0, |owner| program.analysis().hidden_from(owner)));
        Self {
            program,
            encoder: if settings == Settings::FIRST { encoder } else { encoder.searching(settings.size) },
            settings,
            ledger: Ledger::new(program, owner, settings.depth),
            chain: Chain::default(),
            known: IndexSet::default(),
            state: State::first(),
            jumps: Vec::new(),
            versions: FxHashMap::default(),
            running: owner,
            context: Context::default(),
            span: None,
            doubtful: Default::default(),
            copies: 0,
            unrolling: None,
        }
    }

    fn scope(&self) -> Scope {
        self.state.scope.clone()
    }

    fn count_copy(&mut self) -> Result<()> {
        self.copies += 1;
        if self.copies > MAX_COPIES {
            let message = format!("inlining and unrolling would repeat more than {MAX_COPIES} bodies");
            return Err(Error::limitation(message).or_at(self.span));
        }
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Result<()> {
        self.statements(block)?;
        self.close(block);
        Ok(())
    }

    /// Runs a block and leaves its variables in scope.
    fn statements(&mut self, block: &Block) -> Result<()> {
        block.0.iter().try_for_each(|statement| deeper(|| self.statement(statement)))
    }

    fn close(&mut self, block: &Block) {
        for var in block.0.iter().flat_map(Stmt::declared) {
            if !self.program.parts().globals.contains(var) {
                self.state.scope.now.remove_mut(&var.id());
            }
        }
    }

    fn statement(&mut self, statement: &Stmt) -> Result<()> {
        // A jump may land here even if nothing falls through.
        if let Action::Mark(label) = &statement.action {
            return self.arrive(&Target::Label(label.clone()), 0).map(|()| self.note_joint());
        }
        if self.is_dead() {
            return Ok(());
        }
        self.encoder.step()?;
        self.context = Context::of(statement);
        self.span = statement.span;
        if let (Some(span), None) = (statement.span, &self.unrolling) {
            self.ledger.statements.push((span, self.point()));
        }
        match &statement.action {
            Action::Declare(var, value) | Action::Assign { var, value, .. } => {
                self.assign(var, value.as_ref())?
            }
            Action::Assume(clause) => {
                self.defined(&clause.condition, &self.scope())?;
                let since = self.ledger.entries.len();
                self.assume(clause, &self.scope(), Origin::Assumption, Support::Trust(clause.label.clone()))?;
                self.probe_since(since, Place::Assumption, statement.span.or(clause.condition.span()));
            }
            Action::Assert(clause) => self.establish(Kind::Assertion, clause)?,
            Action::Infer(premises, conclusion) => self.infer(premises, conclusion)?,
            Action::If(condition, then, otherwise) => {
                self.defined(condition, &self.scope())?;
                let arm = |this: &mut Self, holds| {
                    let (place, block) = if holds { (Place::Then, then) } else { (Place::Else, otherwise) };
                    this.probe(place, condition.span().or(statement.span));
                    this.block(block)
                };
                self.either(condition, &self.scope(), arm)?;
                self.note_joint();
            }
            Action::While(looping) if self.unrolling.is_some() => self.unroll_loop(statement, looping)?,
            Action::While(looping) => self.prove_loop(statement, looping)?,
            Action::Call(call) => self.call(call)?,
            Action::Block(block) => self.block(block)?,
            Action::Jump(target) => {
                self.jumps.push((target.clone(), self.state.clone()));
                self.state.ended = true;
            }
            Action::Stop => self.stop(statement)?,
            Action::Invalid(error) => return Err(error.clone()),
            Action::Mark(_) => {}
        }
        Ok(())
    }

    fn assign(&mut self, var: &Var, value: Option<&Expr>) -> Result<()> {
        let version = match value {
            Some(value) => {
                self.defined(value, &self.scope())?;
                self.define(var.name(), value, &self.scope())?
            }
            None => self.choose(var.name(), var.ty())?,
        };
        self.state.scope.now.insert_mut(var.id(), version);
        Ok(())
    }

    /// Requires a clause to be defined and true in the present state.
    fn establish(&mut self, kind: Kind, clause: &Clause) -> Result<()> {
        let scope = self.scope();
        let condition = &clause.condition;
        self.defined(condition, &scope)?;
        let span = if kind == Kind::Assertion { self.span.or(condition.span()) } else { condition.span() };
        self.check(Check { span, clause: Some(clause), ..Check::new(kind, condition) }, condition, &scope)
    }

    /// Reports each write in the blocks to a variable that is `outside` them and not listed.
    /// That is a fault of the text, so it counts even where the write cannot be reached.
    fn check_frame(
        &mut self,
        blocks: &[&Block],
        listed: &[Var],
        outside: impl Fn(&Var) -> bool,
    ) -> Result<()> {
        let program = self.program;
        let listed = IndexSet::<_>::from_iter(listed);
        for statement in blocks.iter().flat_map(|block| block.statements()) {
            for var in program.analysis().writes(program.parts(), statement) {
                if outside(var) && !listed.contains(var) {
                    let subject = var.expr();
                    let check = Check { span: statement.span, ..Check::new(Kind::Modifies, &subject) };
                    self.record_goal(&check, (false.into(), Scope::default()), &Term::bool(false))?;
                }
            }
        }
        Ok(())
    }
}
