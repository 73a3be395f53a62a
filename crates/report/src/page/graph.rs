//! The provenance graph, in columns: each arrow leads right, to what a requirement or a claim rests on.

use std::collections::{BTreeMap, HashMap};

use certes_assurance::{Case, Freshness, Judgement, Label, Provenance};
use maud::{Markup, html};

use super::{Tone, left_out, prose};
use crate::results::Results;

const MOST_BOXES: usize = 60;
const WIDTH: usize = 270;
const HEIGHT: usize = 84;
const ACROSS: usize = 80;
const BETWEEN: usize = 14;

struct Node {
    /// An arrow that skips a column has a slot there with no box, and so passes behind none.
    content: Option<Markup>,
    rests_on: Vec<usize>,
    column: usize,
    middle: usize,
}

#[derive(Default)]
struct Graph<'a> {
    nodes: Vec<Node>,
    known: HashMap<&'a str, usize>,
}

pub(super) fn provenance(results: &Results<'_>) -> Markup {
    let Some(case) = results.case.as_deref() else { return html! {} };
    let mut graph = Graph::new(case, results.judgement.as_ref());
    let shown = graph.known.len();
    if graph.nodes.is_empty() {
        return html! {};
    }
    graph.assign_columns();
    graph.route();
    let height = graph.stack();
    let left = |node: &Node| node.column * (WIDTH + ACROSS);
    let width = graph.nodes.iter().map(left).max().unwrap_or(0) + WIDTH;
    html! {
        p.quiet { "An arrow leads to what a requirement or a claim rests on. Nothing is stronger than the weakest evidence beneath it." }
        div.wide { svg.graph width=(width) height=(height) {
            defs { marker #arrow markerWidth="7" markerHeight="7" refX="7" refY="3.5" orient="auto" { path d="M0 0L7 3.5L0 7z" {} } }
            @for node in &graph.nodes {
                @for next in node.rests_on.iter().map(|&next| &graph.nodes[next]) {
                    @let (from, bend) = (left(node) + WIDTH, left(next) - ACROSS / 2);
                    path.edge marker-end=[next.content.as_ref().map(|_| "url(#arrow)")]
                        d=(format!("M{from} {0}C{bend} {0} {bend} {1} {2} {1}h8", node.middle, next.middle, left(next) - 8)) {}
                }
                @if let Some(content) = &node.content {
                    foreignObject x=(left(node)) y=(node.middle - HEIGHT / 2) width=(WIDTH) height=(HEIGHT) { (content) }
                } @else {
                    path.edge d=(format!("M{} {}h{WIDTH}", left(node), node.middle)) {}
                }
            }
        } }
        (left_out(shown, case.claims().len(), "claims: first those with arrows"))
    }
}

fn boxed(tone: Tone, word: &str, id: &str, statement: &str) -> Markup {
    html! {
        div.node.(tone.class()) title={(id) "\n" (statement)} {
            div.head { b { (tone.sign()) " " (word) } " " span.quiet { (id) } }
            div.text { (prose(statement)) }
        }
    }
}

impl<'a> Graph<'a> {
    fn new(case: &'a Case, judgement: Option<&Judgement<'_>>) -> Self {
        let mut graph = Self::default();
        for row in case.coverage().take(MOST_BOXES / 2) {
            let (tone, word) =
                if row.is_supported() { (Tone::Good, "supported") } else { (Tone::Bad, "not supported") };
            let rests_on = row.offered().filter_map(|claim| graph.add_claim(claim, judgement)).collect();
            graph.add(Some(boxed(tone, word, row.requirement().id(), row.requirement().text())), rests_on);
        }
        let (linked, alone): (Vec<_>, Vec<_>) =
            case.claims().partition(|each| !each.claim().premises().is_empty());
        // Unless a profile judges them, boxes with no arrows would only repeat the table of claims.
        for claim in linked.into_iter().chain(alone.into_iter().filter(|_| judgement.is_some())) {
            graph.add_claim(claim, judgement);
        }
        graph
    }

    fn add(&mut self, content: Option<Markup>, rests_on: Vec<usize>) -> usize {
        self.nodes.push(Node { content, rests_on, column: 0, middle: 0 });
        self.nodes.len() - 1
    }

    /// A claim is drawn with all that it rests on or not at all, and its premises come before it.
    fn add_claim(&mut self, claim: Provenance<'a>, judgement: Option<&Judgement<'_>>) -> Option<usize> {
        if let Some(&node) = self.known.get(claim.id()) {
            return Some(node);
        }
        let is_new = |each: &&Provenance<'_>| !self.known.contains_key(each.id());
        if self.known.len() >= MOST_BOXES
            || self.known.len() + claim.dependencies().iter().filter(is_new).count() >= MOST_BOXES
        {
            return None;
        }
        let rests_on =
            claim.premises().into_iter().filter_map(|each| self.add_claim(each, judgement)).collect();
        let own = claim.claim();
        let mut word = own.verdict().word().to_owned();
        let mut tone = match (own.verdict(), own.label()) {
            (certes_assurance::Verdict::Refuted(_), _) => Tone::Bad,
            (_, Some(Label::Proved | Label::Validated | Label::Tested | Label::Audited)) => Tone::Good,
            _ => Tone::Doubtful,
        };
        for (applies, caveat, least) in [
            (claim.freshness() == Freshness::Stale, ", stale", Tone::Doubtful),
            (own.vacuous().is_some(), ", vacuous", Tone::Doubtful),
            (tone == Tone::Good && claim.unfounded_by().is_some(), ", unfounded", Tone::Doubtful),
            (judgement.is_some_and(|judgement| !judgement.passes_claim(claim.id())), ", fails", Tone::Bad),
        ] {
            if applies {
                (word, tone) = (word + caveat, tone.max(least));
            }
        }
        let node = self.add(Some(boxed(tone, &word, claim.id(), own.statement())), rests_on);
        self.known.insert(claim.id(), node);
        Some(node)
    }

    fn assign_columns(&mut self) {
        for node in (0..self.nodes.len()).rev() {
            for next in self.nodes[node].rests_on.clone() {
                self.nodes[next].column = self.nodes[next].column.max(self.nodes[node].column + 1);
            }
        }
    }

    /// Leads long arrows through slots, which arrows to the same box share.
    fn route(&mut self) {
        let mut slots = HashMap::new();
        for node in 0..self.nodes.len() {
            for (position, target) in self.nodes[node].rests_on.clone().into_iter().enumerate() {
                let skipped = self.nodes[node].column + 1..self.nodes[target].column;
                self.nodes[node].rests_on[position] = skipped.rev().fold(target, |next, column| {
                    *slots.entry((target, column)).or_insert_with(|| {
                        let slot = self.add(None, vec![next]);
                        self.nodes[slot].column = column;
                        slot
                    })
                });
            }
        }
    }

    /// Sets each box as level with those that rest on it as there is room for, and gives the height.
    fn stack(&mut self) -> usize {
        let mut columns: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        self.nodes
            .iter()
            .enumerate()
            .for_each(|(index, node)| columns.entry(node.column).or_default().push(index));
        let mut height = 0;
        for column in columns.into_values() {
            let level = |index: usize| {
                let above = Vec::from_iter(self.nodes.iter().filter(|node| node.rests_on.contains(&index)));
                above.iter().map(|node| node.middle).sum::<usize>() / above.len().max(1)
            };
            let mut levels = Vec::from_iter(column.into_iter().map(|index| (level(index), index)));
            levels.sort_unstable();
            let mut bottom = 0;
            for (level, index) in levels {
                let half = if self.nodes[index].content.is_some() { HEIGHT / 2 } else { 2 };
                self.nodes[index].middle = level.max(bottom + half);
                bottom = self.nodes[index].middle + half + BETWEEN;
            }
            height = height.max(bottom);
        }
        height
    }
}
