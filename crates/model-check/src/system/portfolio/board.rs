//! A question in parts, and what the engines have found of each.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use certes_base::Budget;
use certes_lasso::Reason;

use crate::Stats;
use crate::system::backend::{Backend, Reply};
use crate::system::replay::Problem;
use crate::system::{EngineKind, Proof};

/// What one engine says of one part of a question.
pub(super) struct Finding<T> {
    pub(super) answer: Option<T>,
    /// Why another engine or more effort might do better.
    pub(super) doubt: Option<Reason>,
    /// An answer in doubt replaces another only if it is as firm.
    pub(super) is_firm: bool,
}

impl<T> From<Result<T, Reason>> for Finding<T> {
    fn from(found: Result<T, Reason>) -> Self {
        Self { doubt: found.as_ref().err().cloned(), answer: found.ok(), is_firm: true }
    }
}

/// Gives a finding for each of these parts. The number is the work that the engine's turn allows.
pub(super) type Asking<T> =
    dyn Fn(&mut dyn Backend, &mut Problem, &[usize], u64, &Budget) -> Reply<Vec<Finding<T>>> + Send + Sync;

/// Engines on several threads may work on it at once.
pub(super) struct Board<T> {
    pub(super) ask: Box<Asking<T>>,
    notes: Mutex<Notes<T>>,
}

struct Notes<T> {
    parts: Vec<Option<(Finding<T>, Proof)>>,
    stats: Stats,
}

impl<T> Board<T> {
    pub(super) fn new(parts: usize, stats: Stats, ask: Box<Asking<T>>) -> Arc<Self> {
        let parts = (0..parts).map(|_| None).collect();
        Arc::new(Self { ask, notes: Mutex::new(Notes { parts, stats }) })
    }

    fn notes(&self) -> MutexGuard<'_, Notes<T>> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The parts that have no answer beyond doubt.
    pub(super) fn open(&self) -> Vec<usize> {
        let notes = self.notes();
        (0..notes.parts.len()).filter(|&part| notes.is_open(part)).collect()
    }

    /// Notes what an engine found of some parts, and what it had searched by then.
    pub(super) fn post(
        &self,
        engine: EngineKind,
        searched: &Stats,
        findings: impl Iterator<Item = (usize, Finding<T>)>,
    ) {
        let mut notes = self.notes();
        // An engine that is still stopping must not change a result that is complete.
        if !(0..notes.parts.len()).any(|part| notes.is_open(part)) {
            return;
        }
        for (part, finding) in findings {
            let is_better =
                finding.is_firm || notes.parts[part].as_ref().is_none_or(|(known, _)| !known.is_firm);
            if notes.is_open(part) && finding.answer.is_some() && (is_better || finding.doubt.is_none()) {
                notes.parts[part] = Some((finding, Proof { engine, searched: searched.clone() }));
            }
        }
        let has_dead_end = notes.stats.has_dead_end || searched.has_dead_end;
        if !notes.stats.is_complete && (searched.is_complete || searched.states >= notes.stats.states) {
            notes.stats = searched.clone();
        }
        notes.stats.has_dead_end = has_dead_end;
    }

    /// The best answer to each part, and all that is known of the states. Nothing can be posted afterwards.
    pub(super) fn close(&self) -> (Vec<Option<(T, Proof)>>, Stats) {
        let mut notes = self.notes();
        let parts = std::mem::take(&mut notes.parts).into_iter();
        (
            parts.map(|part| part.and_then(|(finding, proof)| Some((finding.answer?, proof)))).collect(),
            notes.stats.clone(),
        )
    }
}

impl<T> Notes<T> {
    fn is_open(&self, part: usize) -> bool {
        self.parts[part].as_ref().is_none_or(|(finding, _)| finding.doubt.is_some())
    }
}
