//! Claims and requirements, checked and joined into a graph.

use std::borrow::Borrow;
use std::collections::{BTreeMap, VecDeque};
use std::hash::{Hash, Hasher};

use indexmap::{IndexMap, IndexSet};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use crate::standing::{self, Standing};
use crate::{CaseError, Claim, ContentHash, Coverage, Label, Provenance, Requirement, Role};

/// Collects the parts of a [`Case`], in any order.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CaseBuilder {
    title: Option<String>,
    claims: Vec<Claim>,
    requirements: Vec<Requirement>,
    generated: IndexSet<String>,
}

impl CaseBuilder {
    /// Names the case in reports.
    pub fn with_title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Adds a claim.
    pub fn claim(self, claim: Claim) -> Self {
        self.claims([claim])
    }

    /// Adds claims.
    pub fn claims(mut self, claims: impl IntoIterator<Item = Claim>) -> Self {
        if self.claims.is_empty() {
            // Collecting takes over a vector's buffer, where extending would copy it.
            self.claims = claims.into_iter().collect();
        } else {
            self.claims.extend(claims);
        }
        self
    }

    /// Adds a requirement.
    pub fn requirement(mut self, requirement: Requirement) -> Self {
        self.requirements.push(requirement);
        self
    }

    /// Records that code is generated for a target, which G3 then asks a [`Role::Backend`] claim to cover.
    pub fn generates(mut self, target: impl Into<String>) -> Self {
        self.generated.insert(target.into());
        self
    }

    /// Checks the parts and works out what each claim rests on, in time linear in claims and premises.
    pub fn build(self) -> Result<Case, CaseError> {
        let mut case = Case {
            title: self.title,
            claims: IndexSet::with_capacity(self.claims.len()),
            requirements: IndexMap::with_capacity(self.requirements.len()),
            generated: self.generated,
            files: BTreeMap::new(),
            graph: DiGraph::default(),
            order: Vec::new(),
            standings: Vec::new(),
        };
        for requirement in self.requirements {
            let id = requirement.id().to_owned();
            if id.trim().is_empty() {
                return Err(CaseError::UnnamedRequirement { text: requirement.text().to_owned() });
            }
            if let Some((first, _)) = case.requirements.insert(id, (requirement, Vec::new())) {
                return Err(CaseError::DuplicateRequirement { requirement: first.id().to_owned() });
            }
        }
        for claim in self.claims {
            case.admit(claim.within_validated_slice())?;
        }
        case.check_covers()?;
        case.graph = case.link()?;
        case.order = case.premises_first()?;
        case.standings = standing::of_all(&case);
        Ok(case)
    }
}

/// A claim that a set finds by its identifier, which is thus stored once.
#[derive(Clone, Debug)]
struct ById(Claim);

impl Borrow<str> for ById {
    fn borrow(&self) -> &str {
        self.0.id()
    }
}

impl Hash for ById {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.id().hash(state);
    }
}

impl PartialEq for ById {
    fn eq(&self, other: &Self) -> bool {
        self.0.id() == other.0.id()
    }
}

impl Eq for ById {}

/// Claims whose premises all exist and form no cycle, with the requirements they are meant to show.
#[derive(Clone, Debug)]
pub struct Case {
    title: Option<String>,
    claims: IndexSet<ById>,
    /// Each with the claims offered for it.
    requirements: IndexMap<String, (Requirement, Vec<usize>)>,
    generated: IndexSet<String>,
    /// What each file held when last looked at; `None` if it was gone.
    pub(crate) files: BTreeMap<String, Option<ContentHash>>,
    /// Node `i` is claim `i`. An edge leads from a claim to a premise, and holds its place in the claim's list.
    pub(crate) graph: DiGraph<(), u32>,
    /// Every claim, after all of its premises.
    pub(crate) order: Vec<usize>,
    pub(crate) standings: Vec<Standing>,
}

impl Case {
    /// A case of claims alone.
    pub fn new(claims: impl IntoIterator<Item = Claim>) -> Result<Self, CaseError> {
        Self::builder().claims(claims).build()
    }

    /// Starts a case with a title, requirements or generated code.
    pub fn builder() -> CaseBuilder {
        CaseBuilder::default()
    }

    /// Takes the case apart, to add to it. What [`Case::refresh`] saw is forgotten.
    pub fn into_builder(self) -> CaseBuilder {
        CaseBuilder {
            title: self.title,
            claims: self.claims.into_iter().map(|claim| claim.0).collect(),
            requirements: self.requirements.into_values().map(|(requirement, _)| requirement).collect(),
            generated: self.generated,
        }
    }

    /// The name of the case.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// A claim, with what it rests on and what rests on it.
    pub fn get(&self, id: &str) -> Option<Provenance<'_>> {
        self.claims.get_index_of(id).map(|index| self.at(index))
    }

    /// Every claim, in the order given.
    pub fn claims(&self) -> impl ExactSizeIterator<Item = Provenance<'_>> {
        (0..self.claims.len()).map(|index| self.at(index))
    }

    /// Every requirement with the claims offered for it, in the order given.
    pub fn coverage(&self) -> impl ExactSizeIterator<Item = Coverage<'_>> {
        self.requirements.values().map(|(requirement, offered)| Coverage { case: self, requirement, offered })
    }

    /// One requirement with the claims offered for it.
    pub fn requirement(&self, id: &str) -> Option<Coverage<'_>> {
        self.requirements.get(id).map(|(requirement, offered)| Coverage { case: self, requirement, offered })
    }

    /// Every claim that is labelled assumed.
    pub fn assumptions(&self) -> impl Iterator<Item = Provenance<'_>> {
        self.claims().filter(|claim| claim.claim().label() == Some(Label::Assumed))
    }

    /// The targets for which code is generated: those declared, and those that a claim covers.
    pub fn generated(&self) -> impl ExactSizeIterator<Item = &str> {
        self.generated.iter().map(String::as_str)
    }

    /// Compares the evidence with the files as they are now. `current` is asked once for each path, and
    /// answers `None` for a file that is gone.
    pub fn refresh(&mut self, mut current: impl FnMut(&str) -> Option<ContentHash>) {
        self.files.clear();
        for artifact in self.claims.iter().flat_map(|claim| claim.0.artifacts()) {
            if !self.files.contains_key(artifact.path()) {
                self.files.insert(artifact.path().to_owned(), current(artifact.path()));
            }
        }
        self.standings = standing::of_all(self);
    }

    pub(crate) fn at(&self, index: usize) -> Provenance<'_> {
        Provenance { case: self, index }
    }

    pub(crate) fn claim(&self, index: usize) -> &Claim {
        &self.claims[index].0
    }

    fn admit(&mut self, claim: Claim) -> Result<(), CaseError> {
        let id = || claim.id().to_owned();
        let blank = |field, text: &str| text.trim().is_empty().then_some(field);
        let blank_field = blank("id", claim.id())
            .or(blank("statement", claim.statement()))
            .or_else(|| claim.evidence()?.blank_field());
        if let Some(field) = blank_field {
            return Err(CaseError::Blank { claim: id(), field });
        }
        let index = self.claims.len();
        for requirement in claim.supports() {
            let Some((_, offered)) = self.requirements.get_mut(requirement) else {
                return Err(CaseError::UnknownRequirement { claim: id(), requirement: requirement.clone() });
            };
            if offered.last() != Some(&index) {
                offered.push(index);
            }
        }
        if claim.role() == Role::Backend {
            self.generated.extend(claim.covers().iter().cloned());
        }
        match self.claims.insert_full(ById(claim)) {
            (_, true) => Ok(()),
            (first, false) => Err(CaseError::DuplicateClaim { claim: self.claim(first).id().to_owned() }),
        }
    }

    fn check_covers(&self) -> Result<(), CaseError> {
        for ById(claim) in &self.claims {
            let role = claim.role();
            let exists = |subject: &str| match role {
                Role::Specification => self.requirements.contains_key(subject),
                Role::Deployment | Role::Representation => self.claims.contains(subject),
                _ => role == Role::Backend,
            };
            if let Some(subject) = claim.covers().iter().find(|subject| !exists(subject)) {
                return Err(CaseError::NotCoverable {
                    claim: claim.id().into(),
                    subject: subject.clone(),
                    role,
                });
            }
        }
        Ok(())
    }

    fn link(&self) -> Result<DiGraph<(), u32>, CaseError> {
        let edges = self.claims.iter().map(|claim| claim.0.premises().len()).sum();
        let mut graph = DiGraph::with_capacity(self.claims.len(), edges);
        for _ in &self.claims {
            graph.add_node(());
        }
        for (index, ById(claim)) in self.claims.iter().enumerate() {
            for (premise, place) in claim.premises().iter().zip(0..) {
                let target = self.claims.get_index_of(premise.id()).ok_or_else(|| {
                    CaseError::DanglingPremise { claim: claim.id().into(), premise: premise.id().into() }
                })?;
                graph.add_edge(NodeIndex::new(index), NodeIndex::new(target), place);
            }
        }
        Ok(graph)
    }

    /// A topological order that keeps the order given wherever it can.
    fn premises_first(&self) -> Result<Vec<usize>, CaseError> {
        let mut order = Vec::with_capacity(self.claims.len());
        let mut search = DfsPostOrder::empty(&self.graph);
        for root in self.graph.node_indices() {
            search.move_to(root);
            while let Some(node) = search.next(&self.graph) {
                // A premise that is still unfinished is further up the search path.
                let open =
                    |&premise: &NodeIndex| premise == node || !search.finished.contains(premise.index());
                if let Some(premise) = self.graph.neighbors(node).find(open) {
                    return Err(CaseError::Circular { cycle: self.shortest_path(premise, node) });
                }
                order.push(node.index());
            }
        }
        Ok(order)
    }

    fn shortest_path(&self, from: NodeIndex, to: NodeIndex) -> Vec<String> {
        let mut reached_from = vec![None; self.claims.len()];
        let mut queue = VecDeque::from([from]);
        while let Some(node) = queue.pop_front() {
            for premise in self.graph.neighbors(node) {
                if premise != from && reached_from[premise.index()].is_none() {
                    reached_from[premise.index()] = Some(node);
                    queue.push_back(premise);
                }
            }
        }
        let backwards = std::iter::successors(Some(to), |node| reached_from[node.index()]);
        let mut path: Vec<_> = backwards.map(|node| self.claim(node.index()).id().to_owned()).collect();
        path.reverse();
        path
    }
}

impl PartialEq for Case {
    fn eq(&self, other: &Self) -> bool {
        self.title == other.title
            && self.claims().map(Provenance::claim).eq(other.claims().map(Provenance::claim))
            && self.requirements.iter().eq(&other.requirements)
            && self.generated().eq(other.generated())
            && self.files == other.files
    }
}

impl Eq for Case {}
