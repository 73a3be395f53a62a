//! Solves constraints by propagating intervals up and down their code, and splitting where that stalls.

use super::code::{Instruction, Kind, Slot};
use super::layout::Layout;
use super::plan::Target;
use crate::system::Type;
use crate::system::bounds::Bounds;
use crate::system::terms::Primitive;

/// Propagation can creep, as in `x < y & y < x`, and splitting is then faster.
const MOST_ROUNDS: usize = 8;

#[derive(Debug)]
pub(super) struct Solver {
    pub(super) targets: Vec<Target>,
    code: Vec<Instruction>,
    roots: Vec<Slot>,
    /// The slots that earlier stages filled.
    given: Vec<Slot>,
}

/// Bounds for each of a solver's targets.
pub(super) type Region = Vec<Bounds>;

pub(super) enum Narrowed {
    Empty,
    Solution(Region),
    Halves(Region, Region),
}

const TRUE: Bounds = Bounds { low: 1, high: 1 };
const FALSE: Bounds = Bounds { low: 0, high: 0 };

impl Solver {
    pub(super) fn new(targets: Vec<Target>, code: Vec<Instruction>, roots: Vec<Slot>) -> Self {
        let mut given: indexmap::IndexSet<Slot> =
            code.iter().flat_map(|each| each.operands).chain(roots.clone()).collect();
        for slot in code.iter().map(|each| each.result).chain(targets.iter().map(|target| target.slot)) {
            given.swap_remove(&slot);
        }
        Self { targets, code, roots, given: given.into_iter().collect() }
    }

    pub(super) fn cost(&self) -> usize {
        self.code.len()
    }

    pub(super) fn everything(&self, layout: &Layout) -> Region {
        self.targets.iter().map(|target| layout.fields[target.variable].members.bounds).collect()
    }

    /// `cells` is scratch space, as long as `slots`.
    pub(super) fn narrow(
        &self,
        mut region: Region,
        layout: &Layout,
        slots: &[i128],
        cells: &mut [Bounds],
    ) -> Narrowed {
        self.given.iter().for_each(|&slot| cells[slot as usize] = Bounds::point(slots[slot as usize]));
        let mut rounds = 0;
        loop {
            let is_point = region.iter().all(|bounds| bounds.value().is_some());
            rounds += 1;
            match self.propagate(&mut region, layout, cells) {
                None => return Narrowed::Empty,
                // On single values the upward pass is exact.
                Some(_) if is_point => return Narrowed::Solution(region),
                Some(true) if rounds < MOST_ROUNDS => {}
                Some(_) if let Some(open) = region.iter().position(|bounds| bounds.value().is_none()) => {
                    let (middle, mut upper) = ((region[open].low + region[open].high) >> 1, region.clone());
                    (region[open].high, upper[open].low) = (middle, middle + 1);
                    return Narrowed::Halves(region, upper);
                }
                Some(_) => {}
            }
        }
    }

    /// Whether the region shrank, or `None` if it has no solution.
    fn propagate(&self, region: &mut Region, layout: &Layout, cells: &mut [Bounds]) -> Option<bool> {
        let snap = |target: &Target, bounds| {
            let members = &layout.fields[target.variable].members;
            members
                .within(bounds)
                .map(|(first, last)| Bounds { low: members.nth(first), high: members.nth(last) })
        };
        for (target, &bounds) in self.targets.iter().zip(region.iter()) {
            cells[target.slot as usize] = snap(target, bounds)?;
        }
        for instruction in &self.code {
            cells[instruction.result as usize] =
                upward(instruction, instruction.operands.map(|slot| cells[slot as usize]));
        }
        for &root in &self.roots {
            cells[root as usize] = cells[root as usize].meet(TRUE)?;
        }
        for instruction in self.code.iter().rev() {
            let operands = instruction.operands.map(|slot| cells[slot as usize]);
            for (slot, wanted) in instruction.operands.into_iter().zip(downward(
                instruction,
                cells[instruction.result as usize],
                operands,
            )) {
                cells[slot as usize] = cells[slot as usize].meet(wanted)?;
            }
        }
        let mut shrank = false;
        for (target, bounds) in self.targets.iter().zip(region) {
            let narrowed = snap(target, cells[target.slot as usize])?;
            shrank |= std::mem::replace(bounds, narrowed) != narrowed;
        }
        Some(shrank)
    }
}

fn upward(instruction: &Instruction, [a, b, c]: [Bounds; 3]) -> Bounds {
    match (instruction.kind, a.value(), b.value()) {
        (Kind::Ite, Some(condition), _) => {
            if condition != 0 {
                b
            } else {
                c
            }
        }
        (Kind::Ite, None, _) => b.hull(c),
        (Kind::Binary(_), Some(a), Some(b)) => Bounds::point(instruction.apply(a, b, || 0)),
        (Kind::Binary(op), ..) => Bounds::of_operation(op, instruction.ty, a, b).wrapped(instruction.ty),
        (_, Some(a), _) => Bounds::point(instruction.apply(a, 0, || 0)),
        (Kind::Wrap, ..) => a.wrapped(instruction.ty),
        (Kind::Not | Kind::Complement, ..) => Bounds::of_type(instruction.ty),
    }
}

/// What the operands must lie in for the result to lie in `result`.
fn downward(instruction: &Instruction, result: Bounds, [a, b, c]: [Bounds; 3]) -> [Bounds; 3] {
    const ANY: Bounds = Bounds::ANY;
    let (ty, truth) = (instruction.ty, result.value().filter(|_| instruction.ty == Type::Bool));
    let exact = |op, a, b| Bounds::of_operation(op, Type::Int, a, b);
    let never_wraps = |op| exact(op, a, b).wrapped(ty) == exact(op, a, b);
    let when = |applies: bool, bounds| if applies { bounds } else { ANY };
    let without = |bounds: Bounds, other: Bounds| match other.value() {
        Some(value) if value == bounds.low => Bounds { low: value + 1, ..ANY },
        Some(value) if value == bounds.high => Bounds { high: value - 1, ..ANY },
        _ => ANY,
    };
    let [first, second] = match (instruction.kind, truth) {
        (Kind::Ite, _) => {
            let (then, otherwise) =
                (a != FALSE && b.meet(result).is_some(), a != TRUE && c.meet(result).is_some());
            return [
                Bounds { low: (!otherwise).into(), high: then.into() },
                when(!otherwise, result),
                when(!then, result),
            ];
        }
        (Kind::Not, Some(value)) => [Bounds::point(value ^ 1), ANY],
        (Kind::Binary(Primitive::And), Some(1)) | (Kind::Binary(Primitive::Or), Some(0)) => [result; 2],
        (Kind::Binary(Primitive::And), Some(_)) => [when(b == TRUE, FALSE), when(a == TRUE, FALSE)],
        (Kind::Binary(Primitive::Or), Some(_)) => [when(b == FALSE, TRUE), when(a == FALSE, TRUE)],
        (Kind::Binary(Primitive::Eq), Some(1)) | (Kind::Binary(Primitive::Xor), Some(0)) => [b, a],
        (Kind::Binary(Primitive::Eq | Primitive::Xor), Some(_)) => [without(a, b), without(b, a)],
        (Kind::Binary(Primitive::Lt), Some(1)) => {
            [Bounds { high: b.high - 1, ..ANY }, Bounds { low: a.low + 1, ..ANY }]
        }
        (Kind::Binary(Primitive::Lt), Some(_)) => {
            [Bounds { low: b.low, ..ANY }, Bounds { high: a.high, ..ANY }]
        }
        (Kind::Binary(Primitive::Add), _) if never_wraps(Primitive::Add) => {
            [exact(Primitive::Sub, result, b), exact(Primitive::Sub, result, a)]
        }
        (Kind::Binary(Primitive::Sub), _) if never_wraps(Primitive::Sub) => {
            [exact(Primitive::Add, result, b), exact(Primitive::Sub, a, result)]
        }
        (Kind::Wrap, _) => [when(a.wrapped(ty) == a, result), ANY],
        _ => [ANY; 2],
    };
    [first, second, ANY]
}
