//! The order of the variables, which decides how large the diagrams grow.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use crate::system::replay::Problem;
use crate::system::terms::{Id, Node, Primitive};
use crate::system::{Terms, Type};

/// Comparing two variables whose bits lie apart takes 2^bits nodes, which matters from this width on.
const FEWEST_INTERLEAVED_BITS: u32 = 4;

/// A variable is a hub if so many parts of the step read it, and they are a quarter of all.
const FEWEST_USES_OF_A_HUB: usize = 8;
const FEWEST_CHOICES_OF_A_SELECTOR: usize = 32;
/// A part with more variables than this says little about which of them belong together.
const LARGEST_LOCAL_PART: usize = 8;

/// A way to order the variables. Each is at times far better than all the others, so they are tried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Declared,
    /// Those that share a part of the step lie together.
    Drawn,
    /// The hubs, such as a program counter, and then the others from the last declared on.
    HubsThenReversed,
    /// The hubs, and then the others as the small parts of the step draw them together.
    HubsThenDrawn,
    /// The hubs, and then the others as the largest parts of the step come to read them.
    HubsThenRead,
}

impl Order {
    /// Where a trial tells nothing, an earlier one is preferred.
    pub(super) const ALL: [Self; 5] =
        [Self::Drawn, Self::Declared, Self::HubsThenDrawn, Self::HubsThenReversed, Self::HubsThenRead];

    /// The variables from top to bottom, in groups whose bits are interleaved.
    pub(super) fn groups(self, problem: &Problem, bits: &[u32]) -> Vec<Vec<usize>> {
        let mut groups = data_paths(problem, bits);
        let mut is_hub = selectors(&problem.system.terms);
        if self != Self::Declared {
            let mut parts = parts(problem);
            if self != Self::Drawn {
                is_hub.iter_mut().zip(hubs(&parts, bits.len())).for_each(|(known, more)| *known |= more);
            }
            let places = match self {
                Self::Declared | Self::Drawn => drawn_together(&parts, bits.len()),
                Self::HubsThenReversed => (0..bits.len()).rev().collect(),
                Self::HubsThenRead => as_read(&problem.system.terms, parts),
                Self::HubsThenDrawn => {
                    parts.iter_mut().for_each(|part| part.variables.retain(|&variable| !is_hub[variable]));
                    parts.retain(|part| part.variables.len() <= LARGEST_LOCAL_PART);
                    drawn_together(&parts, bits.len())
                }
            };
            groups.sort_by_key(|group| places[group[0]]);
        }
        let variables = &problem.system.terms.variables;
        groups.sort_by_cached_key(|group| {
            (!group.iter().any(|&variable| is_hub[variable]), group.len() > 1, !variables[group[0]].is_input)
        });
        groups
    }
}

/// An assignment or a constraint of the step.
struct Part {
    root: Id,
    variables: Vec<usize>,
}

fn parts(problem: &Problem) -> Vec<Part> {
    let part = |root| {
        let mut variables = Vec::from_iter(problem.system.terms.variables_under([root]));
        variables.sort_unstable();
        variables.dedup();
        Part { root, variables }
    };
    problem.relations.step.parts(|_| true).map(part).collect()
}

/// The variables that choose among many others, as the index of an array does. Each order has them as hubs, since a
/// diagram that reads one last must remember all that it chooses from.
fn selectors(terms: &Terms) -> Vec<bool> {
    let mut choices = vec![0; terms.variables.len()];
    for id in 0..terms.size() {
        if let Node::Binary(Primitive::Eq, a, b) = terms.node(id)
            && let (Node::Now(variable), Node::Constant(_)) | (Node::Constant(_), Node::Now(variable)) =
                (terms.node(a), terms.node(b))
        {
            choices[variable] += 1;
        }
    }
    choices.into_iter().map(|choices| choices >= FEWEST_CHOICES_OF_A_SELECTOR).collect()
}

fn hubs(parts: &[Part], variables: usize) -> Vec<bool> {
    let mut uses = vec![0; variables];
    parts.iter().flat_map(|part| &part.variables).for_each(|&variable| uses[variable] += 1);
    uses.into_iter().map(|uses| uses >= FEWEST_USES_OF_A_HUB && 4 * uses >= parts.len()).collect()
}

/// A place for each variable, as a walk through the parts from the largest on first meets it.
fn as_read(terms: &Terms, mut parts: Vec<Part>) -> Vec<usize> {
    parts.sort_by_key(|part| part.variables.len());
    let mut pending = Vec::from_iter(parts.iter().map(|part| part.root));
    let mut places = vec![usize::MAX; terms.variables.len()];
    let mut seen = FixedBitSet::with_capacity(terms.size());
    let mut visits = 0;
    while let Some(id) = pending.pop() {
        if !seen.put(id) {
            visits += 1;
            if let Some(variable) = terms.node(id).variable() {
                places[variable] = places[variable].min(visits);
            }
            let first = pending.len();
            pending.extend(terms.node(id).operands());
            pending[first..].reverse();
        }
    }
    places
}

/// Joins the wide variables that are copied to, added to or compared with each other.
fn data_paths(problem: &Problem, bits: &[u32]) -> Vec<Vec<usize>> {
    let terms = &problem.system.terms;
    let mut leaders = Vec::from_iter(0..bits.len());
    let find = |leaders: &mut Vec<usize>, mut variable: usize| {
        while leaders[variable] != variable {
            leaders[variable] = leaders[leaders[variable]];
            variable = leaders[variable];
        }
        variable
    };
    // For each expression, a wide variable that its value is made from.
    let mut sources: Vec<Option<usize>> = Vec::with_capacity(terms.size());
    for id in 0..terms.size() {
        let (a, b) = match terms.node(id) {
            Node::Now(variable) | Node::Next(variable) => {
                ((bits[variable] >= FEWEST_INTERLEAVED_BITS).then_some(variable), None)
            }
            Node::Constant(_) | Node::Large(_) => (None, None),
            Node::Not(a) | Node::Cast(a) | Node::Guard { value: a, .. } => (sources[a], None),
            Node::Binary(Primitive::Shl | Primitive::Shr, a, _) => (sources[a], None),
            Node::Binary(_, a, b) | Node::Ite(_, a, b) => (sources[a], sources[b]),
        };
        if let Some((a, b)) = a.zip(b) {
            let (a, b) = (find(&mut leaders, a), find(&mut leaders, b));
            leaders[a.max(b)] = a.min(b);
        }
        sources.push(a.or(b).filter(|_| terms.ty(id) != Type::Bool));
    }
    let mut groups = IndexMap::<usize, Vec<usize>>::new();
    (0..bits.len())
        .for_each(|variable| groups.entry(find(&mut leaders, variable)).or_default().push(variable));
    groups.into_values().collect()
}

/// A place for each variable, near those that share a part of the step with it. This is FORCE, of Aloul,
/// Markov and Sakallah: each variable moves to the mean centre of its parts, again and again.
fn drawn_together(parts: &[Part], variables: usize) -> Vec<usize> {
    const ROUNDS: usize = 40;
    let mut places = Vec::from_iter(0..variables);
    for _ in 0..ROUNDS {
        // A variable's own place counts a little, which keeps ties in the order of declaration.
        let mut pulls = Vec::from_iter(places.iter().map(|&place| (place as f64 * 1e-6, 1e-6)));
        for Part { variables, .. } in parts.iter().filter(|part| part.variables.len() > 1) {
            let size = variables.len() as f64;
            let centre = variables.iter().map(|&variable| places[variable] as f64).sum::<f64>() / size;
            for &variable in variables {
                pulls[variable] = (pulls[variable].0 + centre / size, pulls[variable].1 + 1.0 / size);
            }
        }
        let mut order = Vec::from_iter(0..variables);
        order.sort_by(|&a, &b| (pulls[a].0 / pulls[a].1).total_cmp(&(pulls[b].0 / pulls[b].1)));
        order.into_iter().enumerate().for_each(|(place, variable)| places[variable] = place);
    }
    places
}
