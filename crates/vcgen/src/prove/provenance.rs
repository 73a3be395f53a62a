//! What each proof rests on, through the obligations and functions that its core names.
//!
//! Invariants and recursion make these dependencies cyclic. That is sound, by induction on the length
//! of an execution, provided that every member of the cycle has a proof.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Prover, Used};
use crate::conditions::ledger::{Content, Entry, Support};
use crate::program::items::Meaning;
use crate::program::{Item, address};
use crate::{Clause, Kind, Origin, Program, Span};

/// What sort of thing a [`Premise`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PremiseKind {
    /// An assumption in a procedure's body.
    Assumption,
    /// An axiom.
    Axiom,
    /// A postcondition of a procedure without a body.
    Contract,
    /// That a function or a lemma returns for all arguments that it accepts, which was not shown.
    Termination,
}

/// Something that proofs take on trust. It displays as its statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Premise {
    kind: PremiseKind,
    statement: Arc<str>,
    label: Option<Arc<str>>,
    span: Option<Span>,
}

impl Premise {
    /// What sort of thing it is.
    pub fn kind(&self) -> PremiseKind {
        self.kind
    }

    /// The label of its [`Clause`](crate::Clause), if that has one.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// Whether no proof may take it on trust, so that it occurs only in a [`Reason`](crate::Reason). The others are
    /// meant to be assumed.
    pub fn is_suspect(&self) -> bool {
        self.kind == PremiseKind::Termination
    }

    /// Where it is written.
    pub fn span(&self) -> Option<Span> {
        self.span
    }
}

impl fmt::Display for Premise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.statement)
    }
}

/// The graph of dependencies. Its nodes are the obligations, then the functions, then the procedures.
pub(super) struct Provenance<'a> {
    program: &'a Program,
    /// The obligations of each owner.
    owned: FxHashMap<Option<Item>, Range<usize>>,
    /// The nodes that establish each invariant or postcondition.
    establishing: FxHashMap<usize, Vec<usize>>,
    first_function: usize,
    users: Vec<Vec<usize>>,
    /// The nodes that rest directly on each premise.
    trusting: IndexMap<Premise, Vec<usize>>,
    /// For each node, an obligation with no proof that it is or rests on.
    pub(super) lacking: Vec<Option<usize>>,
}

impl<'a> Provenance<'a> {
    pub(super) fn of(prover: &Prover<'_>, program: &'a Program) -> Self {
        let first_function = prover.obligations.len();
        let nodes = first_function + program.parts().items().count();
        let (owned, establishing, trusting) = Default::default();
        let users = vec![Vec::new(); nodes];
        let lacking = vec![None; nodes];
        let mut graph = Self { program, owned, establishing, first_function, users, trusting, lacking };
        for (index, obligation) in prover.obligations.iter().enumerate() {
            graph.owned.entry(obligation.ledger.owner).or_insert(index..index).end = index + 1;
            if let Some(owner @ Item::Procedure(at)) = obligation.ledger.owner
                && obligation.kind() == Kind::Postcondition
                && program.parts().procedures[at].is_lemma
            {
                // A lemma shows something only if the whole of it runs to its end.
                let lemma = graph.node_of(owner);
                graph.users[lemma].push(index);
            }
            if matches!(
                obligation.kind(),
                Kind::InvariantEntry | Kind::InvariantPreserved | Kind::Postcondition
            ) {
                graph.establishing.entry(obligation.goal().site.clause).or_default().push(index);
            }
        }
        // A lemma that always stops has no postcondition to prove, and its users must still need its ending.
        for (at, lemma) in program.parts().procedures.values().enumerate().filter(|(_, each)| each.is_lemma) {
            let node = graph.node_of(Item::Procedure(at));
            for clause in &lemma.ensures {
                graph.establishing.entry(address(clause)).or_default().push(node);
            }
        }
        let proofs = prover.standings.iter().map(|standing| &standing.proof);
        for (node, used) in proofs.enumerate().filter_map(|(node, used)| Some((node, used.as_ref()?))) {
            graph.add_uses(node, used);
        }
        program.parts().items().for_each(|item| graph.add_item(item));
        for used in &prover.endings.proofs {
            if let Some(owner) = used.ledger.owner {
                graph.add_uses(graph.node_of(owner), used);
            }
        }
        prover.endings.endless.iter().for_each(|&item| graph.add_termination(item));
        let unproved: Vec<_> =
            (0..first_function).filter(|&index| prover.standings[index].proof.is_none()).collect();
        unproved.iter().for_each(|&index| graph.lacking[index] = Some(index));
        for index in unproved {
            spread(&graph.users, &graph.users[index], |node| {
                graph.lacking[node].is_none() && graph.lacking[node].replace(index).is_none()
            });
        }
        graph
    }

    fn obligations_of(&self, owner: Option<Item>) -> Range<usize> {
        self.owned.get(&owner).cloned().unwrap_or_default()
    }

    /// The nodes that facts rest on directly.
    fn supports(&self, used: &Used) -> Vec<usize> {
        let first = self.obligations_of(used.ledger.owner).start;
        let support = |&at: &usize| match used.ledger.entries[at].support {
            Support::Goal(position) => vec![first + position],
            Support::Clause(address) => self.establishing.get(&address).cloned().unwrap_or_default(),
            Support::Function(at) => vec![self.node_of(Item::Function(at))],
            Support::Given | Support::Trust(_) => Vec::new(),
        };
        let provisos = used.entries.iter().flat_map(|&at| used.ledger.entries[at].provisos.clone());
        used.entries.iter().flat_map(support).chain(provisos.map(|position| first + position)).collect()
    }

    pub(super) fn is_founded(&self, used: &Used) -> bool {
        self.supports(used).iter().all(|&node| self.lacking[node].is_none())
    }

    fn add_uses(&mut self, node: usize, used: &Used) {
        self.supports(used).into_iter().for_each(|support| self.users[support].push(node));
        for premise in used.entries.iter().filter_map(|&at| trusted(self.program, &used.ledger.entries[at])) {
            self.trusting.entry(premise).or_default().push(node);
        }
    }

    fn node_of(&self, item: Item) -> usize {
        match item {
            Item::Function(at) => self.first_function + at,
            Item::Procedure(at) => self.first_function + self.program.parts().functions.len() + at,
        }
    }

    /// A function means what its definition says only if no step of it, or of what it calls, can fail.
    fn add_item(&mut self, item: Item) {
        let callees = self.program.parts().callees(item).into_iter().map(|callee| self.node_of(callee));
        let node = self.node_of(item);
        for support in Vec::from_iter(callees.chain(self.obligations_of(Some(item)))) {
            self.users[support].push(node);
        }
        let program = self.program;
        let Item::Function(at) = item else { return };
        let Meaning::Procedure(name) = &program.parts().functions[at].meaning else { return };
        let procedure = &program.parts().procedures[name];
        // Only a contract with no body behind it is taken on trust.
        if procedure.body.is_some() {
            return;
        }
        for Clause { condition, label } in &procedure.ensures {
            let statement = program.show(condition).into();
            let span = condition.span().or(procedure.span);
            let premise = Premise { kind: PremiseKind::Contract, statement, label: label.clone(), span };
            self.trusting.entry(premise).or_default().push(node);
        }
    }

    fn add_termination(&mut self, item: Item) {
        let parts = self.program.parts();
        let (name, span) = match item {
            Item::Function(at) => (parts.functions[at].function.name(), parts.functions[at].span),
            Item::Procedure(at) => (&*parts.procedures[at].name, parts.procedures[at].span),
        };
        let statement = format!("`{name}` always returns").into();
        let premise = Premise { kind: PremiseKind::Termination, statement, label: None, span };
        let node = self.node_of(item);
        self.trusting.entry(premise).or_default().push(node);
    }

    /// The premises of each obligation, in the order of the source.
    pub(super) fn premises(&self) -> Vec<Vec<Premise>> {
        let mut found = vec![Vec::<Premise>::new(); self.users.len()];
        let mut trusting: Vec<_> = self.trusting.iter().collect();
        trusting.sort_by_key(|(premise, _)| premise.span);
        for (premise, direct) in trusting {
            spread(&self.users, direct, |node| {
                let is_new = found[node].last() != Some(premise);
                found[node].extend(is_new.then(|| premise.clone()));
                is_new
            });
        }
        found
    }
}

/// Visits the nodes and their users at any distance, going on from those for which `visit` is true.
fn spread(users: &[Vec<usize>], from: &[usize], mut visit: impl FnMut(usize) -> bool) {
    let mut pending = from.to_vec();
    while let Some(node) = pending.pop() {
        if visit(node) {
            pending.extend(&users[node]);
        }
    }
}

fn trusted(program: &Program, entry: &Entry) -> Option<Premise> {
    let (Support::Trust(label), Content::Holds(condition, _)) = (&entry.support, &entry.content) else {
        return None;
    };
    let kind = match entry.origin {
        Origin::Axiom => PremiseKind::Axiom,
        Origin::Contract => PremiseKind::Contract,
        _ => PremiseKind::Assumption,
    };
    Some(Premise { kind, statement: program.show(condition).into(), label: label.clone(), span: entry.span })
}
