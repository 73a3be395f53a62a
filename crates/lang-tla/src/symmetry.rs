//! Symmetry: the group that some permutations of model values generate, and a state's least image.

use certes_syntax::with_stack;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::eval::{Eval, Evaluator};
use crate::fault::Cause;
use crate::program::NodeId;
use crate::value::{Buffer, Items, Shape, Value};

/// Every state is tried under every permutation, so a larger group would cost more than it saves.
const LARGEST_GROUP: usize = 50_000;
const TABLE_BITS: u32 = 17;
/// Narrowing is quadratic in the size of a set.
const LARGEST_NARROWED: usize = 128;

/// For each model value, its image.
type Permutation = Box<[Value]>;

#[derive(Debug)]
pub(crate) struct Symmetry {
    /// The identity comes first.
    group: Vec<Permutation>,
    /// The set of all positions in the group.
    everything: Value,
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
        let everything =
            evaluator.intern(node, Shape::Set, &Vec::from_iter((0..group.len()).map(Value::count)))?;
        Ok(Self { group: group.into_iter().collect(), everything, node })
    }

    /// Replaces the variables' values by their least image, taking the variables in order.
    pub(crate) fn minimise(&self, evaluator: &mut Evaluator<'_>, values: &mut [Value]) -> Eval<()> {
        let mut candidates = self.everything;
        for value in values.iter_mut().filter(|value| value.is_stored() || value.is_model_value()) {
            let key = [*value, candidates];
            let found = match evaluator.scratch.images[1].get(&key, 0) {
                Some(found) => found,
                None => {
                    let found = self.least(evaluator, *value, candidates)?;
                    evaluator.scratch.images[1].insert(&key, 0, found, TABLE_BITS);
                    found
                }
            };
            let found = evaluator.heap.open(found).1;
            (*value, candidates) = (found.at(0), found.at(1));
        }
        Ok(())
    }

    /// A pair of a value's least image under some permutations, and the set of those that give it.
    fn least(&self, evaluator: &mut Evaluator<'_>, value: Value, candidates: Value) -> Eval<Value> {
        let heap = evaluator.heap;
        let mut best = Buffer::from_iter(heap.open(candidates).1.iter());
        if let (Shape::Set, elements) = heap.open(value)
            && best.len() > 1
            && elements.len() <= LARGEST_NARROWED
        {
            self.narrow(evaluator, elements, &mut best)?;
        }
        let mut least = self.image(evaluator, value, best[0])?;
        let mut kept = Buffer::new();
        for permutation in best {
            let image = self.image(evaluator, value, permutation)?;
            if heap.compare(image, least).is_lt() {
                (least, kept) = (image, Buffer::new());
            }
            kept.extend((image == least).then_some(permutation));
        }
        let kept = evaluator.intern(self.node, Shape::Set, &kept)?;
        evaluator.intern(self.node, Shape::Sequence, &[least, kept])
    }

    /// Keeps the permutations that give a set its least image, without storing the other images.
    fn narrow(
        &self,
        evaluator: &mut Evaluator<'_>,
        elements: Items<'_>,
        permutations: &mut Buffer,
    ) -> Eval<()> {
        let (heap, mut least, mut kept) = (evaluator.heap, Buffer::new(), Buffer::new());
        for &permutation in permutations.iter() {
            let mut images = Buffer::new();
            for element in elements.iter() {
                images.push(self.image(evaluator, element, permutation)?);
            }
            // The two agree on as long a start of the least image as this one has.
            let shared = least.iter().take_while(|element| images.contains(element)).count();
            if let Some(&missing) = least.get(shared) {
                if !images
                    .iter()
                    .any(|&image| !least[..shared].contains(&image) && heap.compare(image, missing).is_lt())
                {
                    continue;
                }
                kept.clear();
            }
            if kept.is_empty() {
                images.sort_unstable_by(|&a, &b| heap.compare(a, b));
                least = images;
            }
            kept.push(permutation);
        }
        *permutations = kept;
        Ok(())
    }

    /// `permutation` is a position in the group.
    #[inline]
    fn image(&self, evaluator: &mut Evaluator<'_>, value: Value, permutation: Value) -> Eval<Value> {
        let position = permutation.as_small().unwrap_or(0) as usize;
        if value.is_model_value() {
            return Ok(self.group[position][value.bits() as usize]);
        } else if position == 0 || !value.is_stored() {
            return Ok(value);
        } else if let Some(known) = evaluator.scratch.images[0].get(&[value, permutation], 0) {
            return Ok(known);
        }
        let image = with_stack(|| self.rebuild(evaluator, value, permutation))?;
        evaluator.scratch.images[0].insert(&[value, permutation], 0, image, TABLE_BITS);
        Ok(image)
    }

    fn rebuild(&self, evaluator: &mut Evaluator<'_>, value: Value, permutation: Value) -> Eval<Value> {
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
