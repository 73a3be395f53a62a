//! What one thread needs to evaluate, and how it keeps that from one call to the next.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::memo::{Account, Table};
use crate::fault::{Cause, Problem};
use crate::parser::ast::Place;
use crate::program::{Program, Slot};
use crate::state::State;
use crate::value::{Interner, Value};

#[derive(Debug)]
pub(crate) struct Scratch {
    pub(crate) slots: Vec<Value>,
    pub(crate) interner: Interner,
    /// The states whose variables are in the slots: the present one, and the one that a step reaches.
    pub(crate) loaded: [Option<State>; 2],
    /// The steps that an action has found. Each is its label's number, then the variables' values.
    pub(crate) steps: Vec<Value>,
    /// When wanted, the arguments of each of those steps' actions.
    pub(crate) arguments: Option<Vec<Vec<Value>>>,
    /// When wanted, what `Print` was given.
    pub(crate) printed: Option<Vec<Value>>,
    /// What symmetry has worked out: images of values, and least images.
    pub(crate) images: [Table; 2],
    /// The memos' tables, and their total size.
    pub(super) tables: Vec<Table>,
    pub(super) table_words: usize,
    /// One for each memo.
    pub(super) accounts: Vec<Account>,
    /// The sets `1..n` for small `n`.
    pub(super) positions: Vec<Value>,
    pub(super) state_caches: Vec<Slot>,
    pub(super) step_caches: Vec<Slot>,
    /// The slots that the running action has assigned, in order.
    pub(super) trail: Vec<Slot>,
    pub(super) problem: Problem,
    pub(super) deferred: Vec<Problem>,
    pub(super) ticks: u32,
    pub(super) calls: u32,
    pub(super) is_folding: bool,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            interner: Interner::default(),
            loaded: [None; 2],
            steps: Vec::new(),
            arguments: None,
            printed: None,
            images: Default::default(),
            tables: Vec::new(),
            table_words: 0,
            accounts: Vec::new(),
            positions: Vec::new(),
            state_caches: Vec::new(),
            step_caches: Vec::new(),
            trail: Vec::new(),
            problem: Problem::new(Cause::Meaningless, Place::default(), ""),
            deferred: Vec::new(),
            ticks: 0,
            calls: 0,
            is_folding: false,
        }
    }
}

impl Scratch {
    /// Makes room for what was compiled since it was last used.
    #[inline]
    pub(super) fn fit(&mut self, program: &Program) {
        if self.slots.len() < program.slots {
            self.slots.resize(program.slots, Value::UNSET);
        }
        if self.accounts.len() < program.memos as usize {
            self.accounts.resize(program.memos as usize, Account::default());
            self.tables.resize(program.tables as usize, Table::default());
        }
    }

    /// Forgets what was worked out about the last step, and perhaps about the state that it left.
    #[inline]
    pub(crate) fn forget(&mut self, also_state: bool) {
        self.step_caches.drain(..).for_each(|slot| self.slots[slot as usize] = Value::UNSET);
        if also_state {
            self.state_caches.drain(..).for_each(|slot| self.slots[slot as usize] = Value::UNSET);
        }
    }
}

type Spare = Mutex<Vec<Scratch>>;

/// The scratches of one program. A thread keeps one until it ends or turns to another program, and the
/// next thread then inherits what that one remembered.
#[derive(Debug, Default)]
pub(crate) struct Pool(Arc<Spare>);

struct Loan {
    lender: Weak<Spare>,
    scratch: Option<Scratch>,
}

thread_local! {
    static LOAN: RefCell<Loan> = const { RefCell::new(Loan { lender: Weak::new(), scratch: None }) };
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(lender) = self.lender.upgrade() {
            lender.lock().unwrap_or_else(PoisonError::into_inner).extend(self.scratch.take());
        }
    }
}

impl Pool {
    #[inline]
    pub(crate) fn with<T>(&self, work: impl FnOnce(&mut Scratch) -> T) -> T {
        LOAN.with_borrow_mut(|loan| {
            if loan.lender.as_ptr() != Arc::as_ptr(&self.0) {
                self.lend(loan);
            }
            work(loan.scratch.get_or_insert_with(Scratch::default))
        })
    }

    #[cold]
    fn lend(&self, loan: &mut Loan) {
        let scratch = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        *loan = Loan { lender: Arc::downgrade(&self.0), scratch };
    }
}
