//! The order of the variables, which decides how large the diagrams grow.

use indexmap::IndexMap;

use crate::system::Type;
use crate::system::replay::Problem;
use crate::system::terms::{Node, Primitive};

/// Comparing two variables whose bits lie apart takes 2^bits nodes, which matters from this width on.
const FEWEST_INTERLEAVED_BITS: u32 = 4;

/// The variables from top to bottom, in groups whose bits are interleaved.
///
/// The order of declaration is often good, and at times far worse than FORCE's, so attempts alternate.
pub(super) fn groups(problem: &Problem, bits: &[u32], attempt: u32) -> Vec<Vec<usize>> {
    let mut groups = data_paths(problem, bits);
    if attempt % 2 == 1 {
        let places = drawn_together(problem);
        groups.sort_by(|a, b| places[a[0]].total_cmp(&places[b[0]]));
    }
    let variables = &problem.system.terms.variables;
    groups.sort_by_key(|group| (group.len() > 1, !variables[group[0]].is_input));
    groups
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
fn drawn_together(problem: &Problem) -> Vec<f64> {
    const ROUNDS: usize = 40;
    let terms = &problem.system.terms;
    let parts =
        problem.relations.step.parts(|_| true).map(|part| Vec::from_iter(terms.variables_under([part])));
    let parts = Vec::from_iter(parts.filter(|part| part.len() > 1));
    let mut places = Vec::from_iter((0..terms.variables.len()).map(|variable| variable as f64));
    for _ in 0..ROUNDS {
        // A variable's own place counts a little, which keeps ties in the order of declaration.
        let mut pulls = Vec::from_iter(places.iter().map(|place| (place * 1e-6, 1e-6)));
        for part in &parts {
            let size = part.len() as f64;
            let centre = part.iter().map(|&variable| places[variable]).sum::<f64>() / size;
            part.iter().for_each(|&variable| {
                pulls[variable] = (pulls[variable].0 + centre / size, pulls[variable].1 + 1.0 / size)
            });
        }
        let mut order = Vec::from_iter(0..places.len());
        order.sort_by(|&a, &b| (pulls[a].0 / pulls[a].1).total_cmp(&(pulls[b].0 / pulls[b].1)));
        order.into_iter().enumerate().for_each(|(place, variable)| places[variable] = place as f64);
    }
    places
}
