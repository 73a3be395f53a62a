//! Negation normal form.

use crate::formula::Entry;
use crate::{Formula, MAX_EXPANSION, Node, Polarity, Side, Subformula, TooLarge};

impl<A: Clone> Formula<A> {
    /// An equivalent formula with no `->`, `<->`, `rise` or `fall`, and with `!` only on leaves. Edges get their
    /// meaning in steps.
    ///
    /// Each `<->` and each edge doubles its operands, so deep nests of them fail with [`TooLarge`].
    pub fn nnf(&self) -> Result<Self, TooLarge> {
        normalise(self, 0).map(|(formula, _)| formula)
    }
}

enum Task<'a, A> {
    Visit(Subformula<'a, A>, Polarity),
    Emit(Node<A>),
    MarkTracked,
}

/// The normal form, and the new index of the subformula whose index was `tracked`.
pub(crate) fn normalise<A: Clone>(
    formula: &Formula<A>,
    tracked: usize,
) -> Result<(Formula<A>, usize), TooLarge> {
    let mut out = Formula { entries: Default::default() };
    let mut new_index = 0;
    let mut tasks = vec![Task::Visit(formula.root(), Polarity::Positive)];
    while let Some(task) = tasks.pop() {
        match task {
            Task::MarkTracked => new_index = out.size() - 1,
            Task::Emit(_) if out.size() >= formula.size() + MAX_EXPANSION => return Err(TooLarge),
            Task::Emit(node) => {
                let start = (0..node.arity()).fold(out.size(), |end, _| end - out.entries[end - 1].size);
                out.entries.push_back(Entry { node, size: out.size() + 1 - start });
            }
            Task::Visit(at, polarity) => {
                tasks.extend((at.index() == tracked).then_some(Task::MarkTracked));
                tasks.extend(rewrite(at, polarity).into_iter().rev());
            }
        }
    }
    Ok((out, new_index))
}

/// One level of the normal form, in post-order.
fn rewrite<A: Clone>(at: Subformula<'_, A>, polarity: Polarity) -> Vec<Task<'_, A>> {
    let positive = polarity == Polarity::Positive;
    let pick = |kept, dual| Some(if positive { kept } else { dual });
    let node = match at.node() {
        leaf @ (Node::Atom(_) | Node::First | Node::Last) => {
            return std::iter::once(leaf.clone())
                .chain((!positive).then_some(Node::Not))
                .map(Task::Emit)
                .collect();
        }
        Node::Iff => {
            let mut tasks = Vec::new();
            for signs in [[Polarity::Positive, polarity], [Polarity::Negative, !polarity]] {
                tasks.extend(at.operands().zip(signs).map(|(operand, sign)| Task::Visit(operand, sign)));
                tasks.push(Task::Emit(Node::And));
            }
            tasks.push(Task::Emit(Node::Or));
            return tasks;
        }
        Node::Rise | Node::Fall => {
            let now = if matches!(at.node(), Node::Rise) { polarity } else { !polarity };
            let (step, junction) =
                if positive { (Node::Previous, Node::And) } else { (Node::WeakPrevious, Node::Or) };
            let both =
                at.operands().flat_map(|operand| [Task::Visit(operand, now), Task::Visit(operand, !now)]);
            return both.chain([Task::Emit(step), Task::Emit(junction)]).collect();
        }
        Node::Not => None,
        Node::Constant(value) => Some(Node::Constant(*value == positive)),
        Node::And => pick(Node::And, Node::Or),
        Node::Or | Node::Implies => pick(Node::Or, Node::And),
        Node::Next => Some(Node::Next),
        Node::Previous => pick(Node::Previous, Node::WeakPrevious),
        Node::WeakPrevious => pick(Node::WeakPrevious, Node::Previous),
        Node::Timed(operator, interval) => Some(Node::Timed(operator.under(polarity), *interval)),
    };
    [Side::Left, Side::Right]
        .into_iter()
        .filter_map(|side| Some(Task::Visit(at.operand(side)?, at.node().operand_polarity(side, polarity)?)))
        .chain(node.map(Task::Emit))
        .collect()
}
