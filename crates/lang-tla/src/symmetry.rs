//! Symmetry: the group that some permutations of model values generate, and a state's least image.

use std::cmp::Ordering;

use certes_syntax::with_stack;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::eval::{Eval, Evaluator};
use crate::fault::Cause;
use crate::program::NodeId;
use crate::value::{Buffer, Shape, Value};

/// Every state is tried under every permutation, so a larger group would cost more than it saves.
const LARGEST_GROUP: usize = 50_000;

/// For each model value, its image.
type Permutation = Box<[Value]>;

#[derive(Debug)]
pub(crate) struct Symmetry {
    /// The identity comes first.
    group: Vec<Permutation>,
    node: NodeId,
}

impl Symmetry {
    /// The group that the value of `node` generates.
    pub(crate) fn new(evaluator: &mut Evaluator<'_>, node: NodeId) -> Eval<Self> {
        let identity = Permutation::from_iter(evaluator.heap.model_values());
        let mut group = IndexSet::<_, FxBuildHasher>::from_iter([identity.clone()]);
        let mut generators = Vec::new();
        for function in evaluator.listed(node)?.iter() {
            let pairs = evaluator.heap.pairs(function).map(Vec::from_iter);
            let permutes = |pairs: &Vec<(Value, Value)>| {
                pairs
                    .iter()
                    .all(|(key, _)| key.is_model_value() && pairs.iter().any(|(_, image)| image == key))
            };
            let Some(pairs) = pairs.filter(permutes) else {
                return Err(evaluator.expected("a permutation of model values", node, function));
            };
            let mut permutation = identity.clone();
            pairs.into_iter().for_each(|(key, image)| permutation[key.bits() as usize] = image);
            if group.contains(&permutation) {
                continue;
            }
            generators.push(permutation);
            let mut closed = 0;
            while let Some(known) = group.get_index(closed).cloned() {
                group.extend(
                    generators
                        .iter()
                        .map(|then| known.iter().map(|image| then[image.bits() as usize]).collect()),
                );
                closed += 1;
                if group.len() > LARGEST_GROUP {
                    let message =
                        format!("this symmetry has more than the limit of {LARGEST_GROUP} permutations");
                    return Err(evaluator.fail(Cause::Unsupported, node, message));
                }
            }
        }
        Ok(Self { group: group.into_iter().collect(), node })
    }

    /// Replaces the variables' values by their least image, taking the variables in order.
    pub(crate) fn minimise(&self, evaluator: &mut Evaluator<'_>, values: &mut [Value]) -> Eval<()> {
        let mut best = SmallVec::<[u32; 32]>::from_iter(0..self.group.len() as u32);
        for value in values {
            let (mut least, mut kept) = (self.image(evaluator, *value, best[0])?, 1);
            for at in 1..best.len() {
                let image = self.image(evaluator, *value, best[at])?;
                match evaluator.heap.compare(image, least) {
                    Ordering::Greater => continue,
                    Ordering::Less => (least, kept) = (image, 0),
                    Ordering::Equal => {}
                }
                best[kept] = best[at];
                kept += 1;
            }
            best.truncate(kept);
            *value = least;
        }
        Ok(())
    }

    #[inline]
    fn image(&self, evaluator: &mut Evaluator<'_>, value: Value, permutation: u32) -> Eval<Value> {
        if value.is_model_value() {
            return Ok(self.group[permutation as usize][value.bits() as usize]);
        } else if permutation == 0 || !value.is_stored() {
            return Ok(value);
        }
        evaluator.remembered_image(value, permutation, |evaluator| {
            with_stack(|| self.rebuild(evaluator, value, permutation))
        })
    }

    fn rebuild(&self, evaluator: &mut Evaluator<'_>, value: Value, permutation: u32) -> Eval<Value> {
        let (heap, mut images) = (evaluator.heap, Buffer::new());
        let (shape, words) = heap.open(value);
        for word in words.iter() {
            images.push(self.image(evaluator, word, permutation)?);
        }
        if shape == Shape::Function {
            let (old_keys, new_keys) = (heap.open(words.at(0)).1, heap.open(images[0]).1);
            let values = images.clone();
            for (at, key) in old_keys.iter().enumerate() {
                let image = self.image(evaluator, key, permutation)?;
                if new_keys.at(at) != image {
                    images[1 + heap.position(new_keys, image).unwrap_or(at)] = values[1 + at];
                }
            }
        } else if shape == Shape::Set {
            images.sort_unstable_by(|&a, &b| heap.compare(a, b));
        }
        if images.iter().copied().eq(words.iter()) {
            Ok(value)
        } else {
            evaluator.intern(self.node, shape, &images)
        }
    }
}
