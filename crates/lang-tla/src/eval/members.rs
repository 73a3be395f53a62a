//! Goes through a set's elements in order, without listing the set where that can be avoided.

use std::hash::{DefaultHasher, Hasher};

use indexmap::IndexSet;

use super::{Eval, Evaluator, MOST_GENERATED};
use crate::fault::Cause;
use crate::program::{NodeId, Op, SetOp};
use crate::value::{Buffer, Heap, Items, Shape, Value};

pub(super) enum Members<'a> {
    Listed(Items<'a>),
    Range(i64, i64),
    Generated(Box<Generator<'a>>),
}

/// Picks one element of each of some sets, in every way.
pub(super) struct Generator<'a> {
    /// `None` for the subsets of one set, and otherwise the domain of the functions.
    domain: Option<Value>,
    sets: Vec<Items<'a>>,
    /// The positions to pick next, or `None` at the end.
    picks: Option<Vec<usize>>,
}

impl Members<'_> {
    /// Whether two of them could be one value, as `Nat` and `Nat \cup {0}` are.
    pub(super) fn may_repeat(&self) -> bool {
        let may_repeat = |items: &Items<'_>| items.len() > 1 && !items.iter().all(Value::is_exact);
        match self {
            Self::Listed(items) => may_repeat(items),
            Self::Range(..) => false,
            Self::Generated(generator) => {
                let Generator { domain, sets, .. } = &**generator;
                sets.iter().any(may_repeat) || sets.len() > 1 && domain.is_some_and(|keys| !keys.is_exact())
            }
        }
    }

    /// How large a set that is made of them may grow. Where they could not all be stored, it is given up early.
    pub(super) fn most_listed(&self) -> usize {
        if self.len() < Heap::LARGEST as i64 { Heap::LARGEST } else { MOST_GENERATED as usize }
    }

    /// How many there are, before any is taken.
    pub(super) fn len(&self) -> i64 {
        match self {
            Self::Listed(items) => items.len() as i64,
            Self::Range(low, high) => (high - low + 1).max(0),
            Self::Generated(generator) => match generator.domain {
                Some(_) => {
                    generator.sets.iter().fold(1, |count: i64, set| count.saturating_mul(set.len() as i64))
                }
                None => 2_i64.saturating_pow(generator.sets[0].len() as u32),
            },
        }
    }
}

impl Generator<'_> {
    fn advance(&mut self) {
        let Some(picks) = &mut self.picks else { return };
        let (count, is_subset) = (picks.len(), self.domain.is_none());
        let end =
            |at: usize| if is_subset { self.sets[0].len() - (count - 1 - at) } else { self.sets[at].len() };
        match (0..count).rfind(|&at| picks[at] + 1 < end(at)) {
            Some(at) => {
                picks[at] += 1;
                (at + 1..count)
                    .for_each(|later| picks[later] = if is_subset { picks[later - 1] + 1 } else { 0 });
            }
            None => self.picks = (is_subset && count < self.sets[0].len()).then(|| (0..=count).collect()),
        }
    }
}

impl<'a> Evaluator<'a> {
    /// The elements of a set that is small enough to list.
    #[inline]
    pub(crate) fn listed(&mut self, set: NodeId) -> Eval<Items<'a>> {
        let value = self.value(set)?;
        self.elements(set, value)
    }

    #[inline]
    pub(crate) fn elements(&mut self, node: NodeId, set: Value) -> Eval<Items<'a>> {
        match self.heap.open(set) {
            (Shape::Set, elements) => Ok(elements),
            (Shape::Suspended, _) => Err(self.expected("a finite set", node, set)),
            _ => Err(self.expected("a set", node, set)),
        }
    }

    #[inline]
    pub(super) fn members(&mut self, set: NodeId) -> Eval<Members<'a>> {
        if let Op::Set(
            op @ (SetOp::Range(..) | SetOp::Subsets(_) | SetOp::Functions(..) | SetOp::Product(..)),
        ) = self.program.op(set)
        {
            return self.generate(set, op);
        }
        let value = self.value(set)?;
        match self.heap.open(value) {
            (Shape::Set, elements) => Ok(Members::Listed(elements)),
            _ => self.suspended_members(set, value),
        }
    }

    #[cold]
    fn suspended_members(&mut self, set: NodeId, value: Value) -> Eval<Members<'a>> {
        let members = self.resume(set, value, "a set", |evaluator, node| match evaluator.program.op(node) {
            Op::Set(op) => evaluator.generate(node, op),
            _ => Err(evaluator.fail(Cause::Meaningless, set, "expected a set, found a function")),
        });
        members.map_err(|failed| match self.scratch.problem.cause {
            Cause::Unlistable => self.unlistable(set),
            _ => failed,
        })
    }

    #[cold]
    pub(super) fn unlistable(&mut self, set: NodeId) -> super::Failed {
        self.fail(Cause::Unlistable, set, "cannot go through this set: it is infinite, or too large to list")
    }

    pub(super) fn generate(&mut self, node: NodeId, op: &SetOp) -> Eval<Members<'a>> {
        let (domain, sets) = match *op {
            SetOp::Range(low, high) => {
                return Ok(Members::Range(self.integer(low)?.into(), self.integer(high)?.into()));
            }
            SetOp::Subsets(set) => (None, vec![self.listed(set)?]),
            SetOp::Functions(from, to) => {
                let domain = self.value(from)?;
                let size = self.elements(from, domain)?.len();
                (Some(domain), if size == 0 { Vec::new() } else { vec![self.listed(to)?; size] })
            }
            SetOp::Product(domain, ref sets) => {
                let sets = Vec::from_iter(sets.iter().map(|&set| self.listed(set)));
                if sets.iter().flatten().any(|set| set.len() == 0) {
                    return Ok(Members::Listed(Items::default()));
                }
                (Some(domain), sets.into_iter().collect::<Eval<_>>()?)
            }
            _ => return Err(self.unlistable(node)),
        };
        let picks = match domain {
            Some(_) => sets.iter().all(|set| set.len() > 0).then(|| vec![0; sets.len()]),
            None => Some(Vec::new()),
        };
        Ok(Members::Generated(Box::new(Generator { domain, sets, picks })))
    }

    #[inline(always)]
    pub(super) fn next_member(&mut self, set: NodeId, members: &mut Members<'a>) -> Eval<Option<Value>> {
        self.tick(set)?;
        match members {
            Members::Listed(items) => Ok(std::mem::replace(items, items.rest()).get(0)),
            Members::Range(low, high) if *low > *high => Ok(None),
            Members::Range(low, _) => self.number(set, std::mem::replace(low, *low + 1)).map(Some),
            Members::Generated(generator) => self.next_generated(set, generator),
        }
    }

    /// A fixed pseudo-random choice of so many elements of a set that is too large to list.
    pub(super) fn sample(&mut self, set: NodeId, count: i64) -> Eval<IndexSet<Value>> {
        let (mut members, mut drawn, mut hasher) =
            (self.members(set)?, IndexSet::new(), DefaultHasher::new());
        // With half of the set left over, repeats stay rare.
        if members.may_repeat() || count > members.len().min(MOST_GENERATED) / 2 {
            return Err(self.unlistable(set));
        }
        let mut below = |bound: u64| {
            hasher.write_u8(0);
            hasher.finish() % bound
        };
        while (drawn.len() as i64) < count {
            self.tick(set)?;
            drawn.extend(match &mut members {
                Members::Listed(items) => items.get(below(items.len() as u64) as usize),
                Members::Range(low, high) => {
                    Some(self.number(set, *low + below((*high - *low + 1) as u64) as i64)?)
                }
                Members::Generated(generator) => {
                    generator.picks = Some(match generator.domain {
                        Some(_) => {
                            generator.sets.iter().map(|set| below(set.len() as u64) as usize).collect()
                        }
                        None => (0..generator.sets[0].len()).filter(|_| below(2) == 1).collect(),
                    });
                    self.next_generated(set, generator)?
                }
            });
        }
        Ok(drawn)
    }

    #[inline(never)]
    fn next_generated(&mut self, set: NodeId, generator: &mut Generator<'a>) -> Eval<Option<Value>> {
        let Some(picks) = &generator.picks else { return Ok(None) };
        let member = match generator.domain {
            Some(domain) => {
                let mut values = picks.iter().zip(&generator.sets).map(|(&pick, set)| set.at(pick)).collect();
                self.function_on(set, domain, &mut values)?
            }
            None => self.intern(
                set,
                Shape::Set,
                &Buffer::from_iter(picks.iter().map(|&pick| generator.sets[0].at(pick))),
            )?,
        };
        generator.advance();
        Ok(Some(member))
    }
}
