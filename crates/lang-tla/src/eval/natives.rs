//! The operators of the standard modules that are not written in TLA+.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Eval, Evaluator};
use crate::fault::Cause;
use crate::program::{Bind, Infinite, Native, NodeId, Op, SetOp, Slot};
use crate::value::{Buffer, Heap, Items, Shape, Value};

const MOST_PRINTED: usize = 1_000;
const MOST_PERMUTED: usize = 9;

impl<'a> Evaluator<'a> {
    #[inline(never)]
    pub(super) fn length(&mut self, sequence: NodeId) -> Eval<Value> {
        let value = self.value(sequence)?;
        match self.heap.open(value) {
            (Shape::Sequence, items) => Ok(Value::count(items.len())),
            _ if let Some(text) = self.heap.as_text(value) => Ok(Value::count(text.chars().count())),
            _ => Err(self.expected("a sequence", sequence, value)),
        }
    }

    #[inline]
    fn items(&mut self, node: NodeId, sequence: Value) -> Eval<Items<'a>> {
        match self.heap.open(sequence) {
            (Shape::Sequence, items) => Ok(items),
            _ => Err(self.expected("a sequence", node, sequence)),
        }
    }

    fn pairs(
        &mut self,
        node: NodeId,
        function: Value,
    ) -> Eval<impl Iterator<Item = (Value, Value)> + use<'a>> {
        let heap = self.heap;
        heap.pairs(function).ok_or_else(|| self.expected("a function", node, function))
    }

    pub(crate) fn text(&mut self, node: NodeId, text: &str) -> Eval<Value> {
        self.heap.text(&mut self.scratch.interner, text).ok_or_else(|| self.out_of_room(node))
    }

    #[inline(never)]
    pub(super) fn native(&mut self, node: NodeId, native: Native, arguments: &[NodeId]) -> Eval<Value> {
        let (first, mut out) = (self.value(arguments[0])?, Buffer::new());
        match native {
            Native::Head | Native::Tail if first == Value::EMPTY_SEQUENCE => {
                return Err(self.fail(
                    Cause::Meaningless,
                    node,
                    format!("the empty sequence has no {native:?}"),
                ));
            }
            Native::Head => return Ok(self.items(arguments[0], first)?.at(0)),
            Native::Tail if let (Shape::Sequence, items) = self.heap.open(first) => {
                out.extend(items.rest().iter())
            }
            Native::Append => {
                out.extend(self.items(arguments[0], first)?.iter());
                out.push(self.value(arguments[1])?);
            }
            Native::Concatenate if let (Shape::Sequence, items) = self.heap.open(first) => {
                let second = self.value(arguments[1])?;
                let others = self.items(arguments[1], second)?;
                if items.len() + others.len() >= Heap::LARGEST {
                    return Err(self.out_of_room(node));
                }
                out.extend(items.iter().chain(others.iter()));
            }
            Native::SubSeq if let (Shape::Sequence, items) = self.heap.open(first) => {
                out.extend(self.part(node, arguments, items.len())?.map(|at| items.at(at)));
            }
            Native::Tail | Native::Concatenate | Native::SubSeq => {
                return self.on_text(node, native, arguments, first);
            }
            Native::MapsTo => {
                let value = self.value(arguments[1])?;
                return self.function_of(node, &mut [(first, value)]);
            }
            Native::Merge => {
                let second = self.value(arguments[1])?;
                let mut pairs =
                    Vec::from_iter(self.pairs(arguments[0], first)?.chain(self.pairs(arguments[1], second)?));
                pairs.sort_by(|a, b| self.heap.compare(a.0, b.0));
                pairs.dedup_by_key(|pair| pair.0);
                return self.function_of(node, &mut pairs);
            }
            Native::IsFiniteSet => return self.is_finite(arguments[0], first).map(Value::boolean),
            Native::ToString => {
                self.check_exact(arguments[0], first)?;
                let text = self
                    .heap
                    .whole(first)
                    .ok_or_else(|| self.fail(Cause::Unsupported, node, "this text is too long"))?;
                return self.text(node, &text);
            }
            Native::Permutations => return self.permutations(node, first),
            Native::Print => {
                if self.scratch.is_folding {
                    self.check_budget(node)?;
                }
                self.scratch
                    .printed
                    .iter_mut()
                    .filter(|all| all.len() < MOST_PRINTED)
                    .for_each(|all| all.push(first));
                return Ok(Value::TRUE);
            }
            Native::Assert if first == Value::FALSE => {
                let message = self.value(arguments[1])?;
                return Err(self.fail(Cause::Assertion, node, self.heap.key_text(message)));
            }
            Native::Assert if first == Value::TRUE => return Ok(first),
            Native::Assert => return Err(self.expected("TRUE or FALSE", arguments[0], first)),
            Native::Indices => {
                let length = self.items(arguments[0], first)?.len();
                return self.positions(node, length);
            }
            Native::Values => out.extend(self.pairs(arguments[0], first)?.map(|(_, value)| value)),
            Native::Elements => out.extend(self.ordered(arguments[0], first)?.iter()),
            Native::ToJson | Native::ToJsonArray | Native::ToJsonObject => {
                self.check_exact(arguments[0], first)?;
                let json = match (native, self.heap.open(first).0) {
                    (Native::ToJsonArray, Shape::Sequence | Shape::Set) | (Native::ToJson, _) => {
                        self.heap.json(first)
                    }
                    (Native::ToJsonObject, Shape::Function) => self.heap.json(first),
                    // TLC numbers a tuple's items from 0.
                    (Native::ToJsonObject, _) => {
                        let items = self.items(arguments[0], first)?.iter().enumerate();
                        items.map(|(index, item)| (index.to_string(), self.heap.json(item))).collect()
                    }
                    _ => return Err(self.expected("a sequence or a set", arguments[0], first)),
                };
                return self.text(node, &json.to_string());
            }
            Native::ToInteger => {
                let number = self.heap.as_text(first).and_then(|text| text.parse::<i32>().ok());
                let number =
                    number.ok_or_else(|| self.expected("a string of digits", arguments[0], first))?;
                return self.number(node, number.into());
            }
            Native::Sum => {
                let mut sum = 0;
                for (_, value) in self.pairs(arguments[0], first)? {
                    sum += i64::from(
                        self.heap
                            .as_integer(value)
                            .ok_or_else(|| self.expected("an integer", node, value))?,
                    );
                }
                return self.number(node, sum);
            }
            Native::Shuffle if self.heap.open(first).0 == Shape::Suspended => {
                let count = self.integer(arguments[1])?;
                out.extend(self.sample(arguments[0], count.into())?);
            }
            Native::Shuffle => {
                out.extend(self.elements(arguments[0], first)?.iter());
                let mut draws = DefaultHasher::new();
                for last in 1..out.len() {
                    last.hash(&mut draws);
                    out.swap(last, (draws.finish() % (last as u64 + 1)) as usize);
                }
            }
        }
        self.intern(node, Shape::Sequence, &out)
    }

    #[inline(never)]
    pub(super) fn folded(&mut self, node: NodeId, bind: &Bind, total: Slot, start: NodeId) -> Eval<Value> {
        let (mut so_far, sequence) = (self.value(start)?, self.value(bind.set)?);
        for item in self.items(bind.set, sequence)?.iter() {
            self.tick(node)?;
            self.set_slot(total, so_far);
            self.set_slot(bind.slot, item);
            so_far = self.value(bind.body)?;
        }
        Ok(so_far)
    }

    /// A set's elements, if equal sets are sure to have them in the same order.
    fn ordered(&mut self, node: NodeId, set: Value) -> Eval<Items<'a>> {
        let elements = self.elements(node, set)?;
        if elements.len() > 1 {
            self.check_exact(node, set)?;
        }
        Ok(elements)
    }

    /// The positions, from 0, that a `SubSeq` asks for.
    fn part(&mut self, node: NodeId, arguments: &[NodeId], length: usize) -> Eval<std::ops::Range<usize>> {
        match (self.integer(arguments[1])?, self.integer(arguments[2])?) {
            (from, to) if from > to => Ok(0..0),
            (from, to) if from >= 1 && to as usize <= length => Ok(from as usize - 1..to as usize),
            (from, to) => {
                Err(self.fail(Cause::Meaningless, node, format!("{from}..{to} is not within 1..{length}")))
            }
        }
    }

    #[cold]
    fn on_text(&mut self, node: NodeId, native: Native, arguments: &[NodeId], first: Value) -> Eval<Value> {
        let heap = self.heap;
        let text = heap.as_text(first).ok_or_else(|| self.expected("a sequence", arguments[0], first))?;
        let length = text.chars().count();
        let kept = match native {
            Native::Concatenate => {
                let second = self.value(arguments[1])?;
                let more =
                    heap.as_text(second).ok_or_else(|| self.expected("a string", arguments[1], second))?;
                return self.text(node, &(text + more));
            }
            Native::Tail if length == 0 => {
                return Err(self.fail(Cause::Meaningless, node, "the empty string has no Tail"));
            }
            Native::Tail => 1..length,
            _ => self.part(node, arguments, length)?,
        };
        self.text(node, &String::from_iter(text.chars().take(kept.end).skip(kept.start)))
    }

    fn is_finite(&mut self, node: NodeId, set: Value) -> Eval<bool> {
        if self.heap.open(set).0 == Shape::Set {
            return Ok(true);
        }
        self.resume(node, set, "a set", |evaluator, inner| match evaluator.program.op(inner) {
            Op::Set(SetOp::Infinite(Infinite::Naturals | Infinite::Integers | Infinite::Strings)) => {
                Ok(false)
            }
            Op::Set(SetOp::Sequences(items)) if evaluator.members(*items).is_ok() => Ok(false),
            _ if evaluator.members(inner).is_ok() => Ok(true),
            _ => Err(evaluator.fail(Cause::Unsupported, node, "cannot tell whether this set is finite")),
        })
    }

    fn permutations(&mut self, node: NodeId, set: Value) -> Eval<Value> {
        let elements = self.elements(node, set)?;
        if elements.len() > MOST_PERMUTED {
            return Err(self.fail(
                Cause::Unsupported,
                node,
                format!("at most {MOST_PERMUTED} elements can be permuted"),
            ));
        }
        let mut all = Buffer::new();
        for mut number in 0..(1..=elements.len()).product() {
            self.tick(node)?;
            let mut images = Buffer::from_iter(elements.iter());
            for last in 1..images.len() {
                images.swap(last, number % (last + 1));
                number /= last + 1;
            }
            all.push(self.function_on(node, set, &mut images)?);
        }
        self.set_of(node, &mut all)
    }
}
