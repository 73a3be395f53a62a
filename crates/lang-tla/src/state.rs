//! States, and how variables are packed into them.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use crate::eval::{Eval, Evaluator};
use crate::program::Program;
use crate::value::{Heap, Shape, Value};

const WORDS: usize = 8;

/// A state of a [`Model`](crate::Model), which [`Model::trace`](crate::Model::trace) can show.
///
/// It takes 32 bytes. Only the instance that it came from accepts it.
#[derive(Clone, Copy, Debug, Eq)]
pub struct State([Value; WORDS]);

impl PartialEq for State {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        Value::are_same(&self.0, &other.0)
    }
}

impl Hash for State {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for pair in self.0.chunks_exact(2) {
            hasher.write_u64(u64::from(pair[0].bits()) << 32 | u64::from(pair[1].bits()));
        }
    }
}

impl State {
    /// What stands for all the states whose view is this value.
    pub(crate) fn of_view(view: Value) -> Self {
        Self([view; WORDS])
    }
}

/// Each word is one variable or, where there are more variables than words, a tuple of several.
/// A step that changes none of a tuple's variables keeps its word.
#[derive(Debug)]
pub(crate) struct Layout {
    groups: Vec<Range<usize>>,
    /// For each variable, the bit of its group.
    group_bits: Vec<u32>,
    variables: usize,
    /// Whether the last word is the state's level.
    has_level: bool,
    /// What the last word but for the level holds, where states are handed out.
    mark: Option<Value>,
    /// The word after the variables, if it holds the state's history.
    history: Option<usize>,
}

impl Layout {
    pub(crate) fn new(program: &Program) -> Self {
        Self::with_mark(program, None, false)
    }

    /// A layout that gives up a word to tell its states from those of any other program.
    pub(crate) fn marked(program: &Program, has_history: bool) -> Self {
        Self::with_mark(program, Some(Value::mark(program.identity)), has_history)
    }

    fn with_mark(program: &Program, mark: Option<Value>, has_history: bool) -> Self {
        let variables = program.variables.len();
        let reserved =
            usize::from(program.uses_level) + usize::from(mark.is_some()) + usize::from(has_history);
        let words = variables.min(WORDS - reserved);
        let groups =
            Vec::from_iter((0..words).map(|word| word * variables / words..(word + 1) * variables / words));
        let group_bits = groups
            .iter()
            .enumerate()
            .flat_map(|(word, group)| group.clone().map(move |_| 1 << word))
            .collect();
        Self {
            groups,
            group_bits,
            variables,
            has_level: program.uses_level,
            mark,
            history: has_history.then_some(words),
        }
    }

    fn mark_position(&self) -> usize {
        WORDS - 1 - usize::from(self.has_level)
    }

    /// Whether a state was packed in this way, and so can be read.
    #[inline]
    pub(crate) fn owns(&self, state: &State) -> bool {
        self.mark.is_none_or(|mark| state.0[self.mark_position()] == mark)
    }

    /// `level` is kept only if the program asks for it. `from` must be the loaded present state.
    #[inline]
    pub(crate) fn pack(
        &self,
        evaluator: &mut Evaluator<'_>,
        values: &[Value],
        level: Value,
        from: Option<&State>,
    ) -> Eval<State> {
        let mut words = [Value::UNSET; WORDS];
        if self.groups.len() == self.variables {
            words.iter_mut().zip(values).for_each(|(word, value)| *word = *value);
        } else {
            let mut changed = (1_u32 << self.groups.len()) - 1;
            if let Some(from) = from {
                let compared = values.iter().zip(&evaluator.scratch.slots).zip(&self.group_bits);
                changed = compared
                    .fold(0, |changed, ((new, old), &bit)| changed | if new == old { 0 } else { bit });
                words = from.0;
            }
            while changed != 0 {
                let at = changed.trailing_zeros() as usize;
                words[at] = match &values[self.groups[at].clone()] {
                    &[only] => only,
                    several => evaluator.intern(0, Shape::Sequence, several)?,
                };
                changed &= changed - 1;
            }
        }
        if self.has_level {
            words[WORDS - 1] = level;
        }
        if let Some(mark) = self.mark {
            words[self.mark_position()] = mark;
        }
        Ok(State(words))
    }

    /// Writes the variables and then the level.
    #[inline]
    pub(crate) fn unpack(&self, heap: &Heap, state: &State, out: &mut [Value]) {
        for (group, &word) in self.groups.iter().zip(&state.0) {
            match &mut out[group.clone()] {
                [only] => *only = word,
                several => {
                    several.iter_mut().zip(heap.open(word).1.iter()).for_each(|(slot, value)| *slot = value)
                }
            }
        }
        out[self.variables] = if self.has_level { state.0[WORDS - 1] } else { Value::count(0) };
    }

    /// Puts a state in the slots of the present state (0), or of the one that a step reaches (1).
    #[inline]
    pub(crate) fn load(&self, evaluator: &mut Evaluator<'_>, which: usize, state: &State) {
        let scratch = &mut *evaluator.scratch;
        if scratch.loaded[which].as_ref() != Some(state) {
            scratch.loaded[which] = Some(*state);
            scratch.forget(which == 0);
            self.unpack(evaluator.heap, state, &mut scratch.slots[which * (self.variables + 1)..]);
        }
    }

    /// The bits that say which atoms with `prev` hold, if states have them.
    #[inline]
    pub(crate) fn history(&self, state: &State) -> Option<u32> {
        self.history.map(|word| state.0[word].bits())
    }

    pub(crate) fn with_history(&self, mut state: State, bits: u32) -> State {
        if let Some(word) = self.history {
            state.0[word] = Value::from_bits(bits);
        }
        state
    }

    pub(crate) fn without_level(&self, mut state: State) -> State {
        if self.has_level {
            state.0[WORDS - 1] = Value::UNSET;
        }
        state
    }
}
