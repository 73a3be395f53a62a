//! Basic blocks, turned into loops and forward jumps.

use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::stmt::{Action, Target};
use crate::error::{Result, ensure};
use crate::{Clause, Error, Expr, Label, Loop, Span, Stmt, deeper};

/// A block of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(usize);

/// A control-flow graph of basic blocks, as a compiler holds it. The first block is the entry.
///
/// Declare the variables that blocks share before the graph. A block with no jump leaves the graph.
///
/// ```
/// use certes_vcgen::{Graph, Stmt, Type, Var};
///
/// let i = Var::new("i", Type::Int);
/// let mut graph = Graph::new();
/// let head = graph.block([]);
/// let step = graph.block([Stmt::assign(&i, &i + 1)]);
/// let done = graph.block([Stmt::assert(i.equals(10))]);
/// graph.invariant(head, i.le(10)).branch(head, i.lt(10), step, done).jump(step, head);
/// let body = [Stmt::declare(&i, 0), graph.into_stmt()];
/// ```
#[derive(Clone, Debug, Default)]
pub struct Graph {
    blocks: Vec<Basic>,
    /// Whether it was given a block of another graph.
    misused: bool,
}

#[derive(Clone, Debug, Default)]
struct Basic {
    statements: Vec<Stmt>,
    condition: Option<Expr>,
    successors: Vec<usize>,
    invariants: Vec<Clause>,
    measure: Vec<Expr>,
}

impl Basic {
    fn span(&self) -> Option<Span> {
        self.statements
            .iter()
            .find_map(|statement| statement.span)
            .or(self.condition.as_ref().and_then(Expr::span))
    }
}

impl Graph {
    /// A graph with no blocks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a block.
    pub fn block(&mut self, statements: impl IntoIterator<Item = Stmt>) -> BlockId {
        self.blocks.push(Basic { statements: statements.into_iter().collect(), ..Basic::default() });
        BlockId(self.blocks.len() - 1)
    }

    fn edit(&mut self, block: BlockId, change: impl FnOnce(&mut Basic)) -> &mut Self {
        self.misused |= self.blocks.get_mut(block.0).map(change).is_none();
        self
    }

    /// Ends a block with a jump.
    pub fn jump(&mut self, from: BlockId, to: BlockId) -> &mut Self {
        self.edit(from, |block| (block.condition, block.successors) = (None, vec![to.0]))
    }

    /// Ends a block with a conditional jump.
    pub fn branch(
        &mut self,
        from: BlockId,
        condition: impl Into<Expr>,
        then: BlockId,
        otherwise: BlockId,
    ) -> &mut Self {
        self.edit(from, |block| {
            (block.condition, block.successors) = (Some(condition.into()), vec![then.0, otherwise.0])
        })
    }

    /// Adds a clause that holds whenever this block, the head of a loop, is entered.
    pub fn invariant(&mut self, head: BlockId, clause: impl Into<Clause>) -> &mut Self {
        self.edit(head, |block| block.invariants.push(clause.into()))
    }

    /// Adds a measure to the loop with this head. See [`Loop::decreases`].
    pub fn decreases(&mut self, head: BlockId, measure: impl Into<Expr>) -> &mut Self {
        self.edit(head, |block| block.measure.push(measure.into()))
    }

    /// The graph as one statement. Building the program fails if the graph is irreducible, which is when
    /// a loop can be entered at two blocks, if a block that heads no loop has an invariant, or if a block
    /// in a loop breaks or continues.
    pub fn into_stmt(self) -> Stmt {
        self.structure().unwrap_or_else(|error| Action::Invalid(error).into())
    }

    fn structure(self) -> Result<Stmt> {
        let count = self.blocks.len();
        let edges = || {
            self.blocks
                .iter()
                .enumerate()
                .flat_map(|(from, block)| block.successors.iter().map(move |&to| (from, to)))
        };
        ensure!(!self.misused && edges().all(|(_, to)| to < count), "a block belongs to another graph");
        if edges().next().is_none() && self.blocks.iter().all(|block| block.invariants.is_empty()) {
            return Ok(Stmt::block(self.blocks.into_iter().take(1).flat_map(|block| block.statements)));
        }
        let mut graph = DiGraph::<(), (), usize>::with_capacity(count, count);
        for _ in 0..count {
            graph.add_node(());
        }
        graph.extend_with_edges(edges());
        let entry = NodeIndex::new(0);
        let mut search = DfsPostOrder::new(&graph, entry);
        let mut order: Vec<_> = std::iter::from_fn(|| search.next(&graph)).map(NodeIndex::index).collect();
        order.reverse();
        let mut rank = vec![None; count];
        order.iter().enumerate().for_each(|(at, &block)| rank[block] = Some(at));

        let dominators = dominators::simple_fast(&graph, entry);
        let predecessors = |block: usize| {
            let all =
                graph.neighbors_directed(NodeIndex::new(block), petgraph::Incoming).map(NodeIndex::index);
            all.filter(|&from| rank[from].is_some())
        };
        // Inner loops come first, and each block is given the head of the innermost loop around it.
        let (mut enclosing, mut is_head) = (vec![None; count], vec![false; count]);
        for &head in order.iter().rev() {
            let mut pending: Vec<_> = predecessors(head).filter(|&from| rank[from] >= rank[head]).collect();
            is_head[head] = !pending.is_empty();
            let block = &self.blocks[head];
            let fail = |message: &str| Err(Error::new(message).or_at(block.span()));
            let dominated = |&from: &usize| {
                dominators
                    .dominators(NodeIndex::new(from))
                    .into_iter()
                    .flatten()
                    .any(|node| node.index() == head)
            };
            if !pending.iter().all(dominated) {
                return fail("the graph is irreducible: a loop through this block has two entries");
            }
            if !(is_head[head] || block.invariants.is_empty() && block.measure.is_empty()) {
                return fail("a block that heads no loop has an invariant or a measure");
            }
            while let Some(mut block) = pending.pop() {
                while let Some(outer) = enclosing[block] {
                    block = outer;
                }
                if block != head {
                    enclosing[block] = Some(head);
                    pending.extend(predecessors(block));
                }
            }
        }

        for &block in order.iter().filter(|&&block| is_head[block] || enclosing[block].is_some()) {
            if let Some(jump) = loose_loop_jump(&self.blocks[block].statements) {
                let message =
                    "a block in a loop of the graph cannot break or continue: jump, or exit a label";
                return Err(Error::new(message).or_at(jump.span));
            }
        }

        let mut members = vec![Vec::new(); count + 1];
        order.iter().for_each(|&block| members[enclosing[block].unwrap_or(count)].push(block));
        let labels = || (0..count).map(|_| Label::new()).collect();
        let mut layout = Layout {
            blocks: self.blocks,
            rank,
            is_head,
            members,
            starts: labels(),
            repeats: labels(),
            end: Label::new(),
        };
        let statements = layout.level(count);
        Ok(Stmt::labelled(&layout.end, statements))
    }
}

/// A break or a continue that no loop among the statements encloses.
fn loose_loop_jump(statements: &[Stmt]) -> Option<&Stmt> {
    let within = |block| deeper(|| loose_loop_jump(block));
    statements.iter().find_map(|statement| match &statement.action {
        Action::Jump(Target::Break | Target::Continue) => Some(statement),
        Action::If(_, then, otherwise) => within(&then.0).or_else(|| within(&otherwise.0)),
        Action::Block(block) => within(&block.0),
        _ => None,
    })
}

struct Layout {
    blocks: Vec<Basic>,
    rank: Vec<Option<usize>>,
    is_head: Vec<bool>,
    /// The blocks and inner heads directly inside each loop, and last those inside none, in order.
    members: Vec<Vec<usize>>,
    starts: Vec<Label>,
    /// For a loop's head, the end of its body.
    repeats: Vec<Label>,
    end: Label,
}

impl Layout {
    fn level(&mut self, head: usize) -> Vec<Stmt> {
        let mut statements = Vec::new();
        for block in std::mem::take(&mut self.members[head]) {
            statements.push(Action::Mark(self.starts[block].clone()).into());
            statements.push(if self.is_head[block] {
                deeper(|| self.looping(block))
            } else {
                self.basic(block)
            });
        }
        statements
    }

    fn looping(&mut self, head: usize) -> Stmt {
        let block = &mut self.blocks[head];
        let (invariants, measure) =
            (std::mem::take(&mut block.invariants), std::mem::take(&mut block.measure));
        let span = block.span();
        let mut body = vec![self.basic(head)];
        body.extend(self.level(head));
        let body = [Stmt::labelled(&self.repeats[head], body)];
        Stmt { span, ..Loop { invariants, measure, ..Loop::new(true) }.body(body) }
    }

    fn basic(&mut self, from: usize) -> Stmt {
        let Basic { mut statements, condition, successors, .. } = std::mem::take(&mut self.blocks[from]);
        let jump = |&to: &usize| {
            Stmt::exit(if self.rank[to] <= self.rank[from] { &self.repeats[to] } else { &self.starts[to] })
        };
        statements.push(match (condition, &successors[..]) {
            (Some(condition), [then, otherwise]) => Stmt::if_else(condition, [jump(then)], [jump(otherwise)]),
            _ => successors.first().map_or_else(|| Stmt::exit(&self.end), jump),
        });
        Stmt::block(statements)
    }
}
