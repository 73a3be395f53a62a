//! Questions about one claim of a case.

use std::fmt;

use petgraph::graph::NodeIndex;
use petgraph::visit::{Bfs, DfsPostOrder, Reversed, Walker};

use crate::standing::{self, Standing};
use crate::{Artifact, Case, Claim, Freshness, Weakest};

/// A claim in its case: what it rests on, and what rests on it.
///
/// Methods that return lists take time linear in the graph. The others look up what the case worked out
/// when it was built.
#[derive(Clone, Copy)]
pub struct Provenance<'a> {
    pub(crate) case: &'a Case,
    pub(crate) index: usize,
}

impl<'a> Provenance<'a> {
    /// The claim itself.
    pub fn claim(self) -> &'a Claim {
        self.case.claim(self.index)
    }

    /// The claim's identifier.
    pub fn id(self) -> &'a str {
        self.claim().id()
    }

    /// The weakest labels of the claim and everything beneath it: the strength of the guarantee.
    pub fn weakest(self) -> Weakest {
        self.standing().weakest
    }

    /// The worst freshness of the claim and everything beneath it.
    pub fn freshness(self) -> Freshness {
        self.standing().freshness
    }

    /// A claim at or beneath this one that is refuted or unknown, or uses a premise outside its scope.
    pub fn unfounded_by(self) -> Option<Self> {
        self.other(self.standing().unfounded_by)
    }

    /// A claim at or beneath this one whose files have changed.
    pub fn stale_by(self) -> Option<Self> {
        self.other(self.standing().stale_by)
    }

    /// A vacuous claim at or beneath this one.
    pub fn vacuous_by(self) -> Option<Self> {
        self.other(self.standing().vacuous_by)
    }

    /// The files of this claim's own evidence that have changed or are gone.
    pub fn changed_files(self) -> Vec<&'a Artifact> {
        let changed =
            |artifact: &&Artifact| standing::file_freshness(self.case, artifact) == Freshness::Stale;
        self.claim().artifacts().iter().filter(changed).collect()
    }

    /// The direct premises, in the order given.
    pub fn premises(self) -> Vec<Self> {
        let mut premises: Vec<_> = self.case.graph.neighbors(self.node()).map(|node| self.at(node)).collect();
        premises.reverse();
        premises
    }

    /// The direct premises that are used outside their scope, each with the limit exceeded.
    pub fn misused_premises(self) -> Vec<(Self, String)> {
        let misuses = standing::misuses(self.case, self.index);
        let mut misuses: Vec<_> = misuses.map(|(premise, gap)| (self.case.at(premise), gap)).collect();
        misuses.reverse();
        misuses
    }

    /// Everything beneath the claim, each once and after its own premises.
    pub fn dependencies(self) -> Vec<Self> {
        let search = DfsPostOrder::new(&self.case.graph, self.node()).iter(&self.case.graph);
        search.filter(|&node| node != self.node()).map(|node| self.at(node)).collect()
    }

    /// The dependencies than which no other is weaker. Those with no label are the weakest of all.
    pub fn weakest_dependencies(self) -> Vec<Self> {
        let mut dependencies = self.dependencies();
        let labels = dependencies.iter().map(|dependency| Weakest::from(dependency.claim().label()));
        if let Some(weakest) = labels.reduce(Weakest::and) {
            dependencies.retain(|other| other.claim().label().is_none_or(|label| weakest.contains(label)));
        }
        dependencies
    }

    /// Every claim that falls with this one, nearest first.
    pub fn dependents(self) -> Vec<Self> {
        let upwards = Reversed(&self.case.graph);
        Bfs::new(upwards, self.node()).iter(upwards).skip(1).map(|node| self.at(node)).collect()
    }

    pub(crate) fn node(self) -> NodeIndex {
        NodeIndex::new(self.index)
    }

    fn at(self, node: NodeIndex) -> Self {
        self.case.at(node.index())
    }

    fn other(self, index: Option<u32>) -> Option<Self> {
        index.map(|index| self.case.at(index as usize))
    }

    fn standing(self) -> Standing {
        self.case.standings[self.index]
    }
}

impl fmt::Debug for Provenance<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Provenance").field("id", &self.id()).field("weakest", &self.weakest()).finish()
    }
}
