//! The worst violations on logs, and the distribution of response times beside the bound.

use maud::{Markup, html};

use super::{left_out, prose};
use crate::census::{Census, Responses};
use crate::results::Results;

const MOST_FIGURES: usize = 40;
const LEFT: f64 = 70.0;
const WIDTH: f64 = 620.0;
const TOP: f64 = 28.0;
const BOTTOM: f64 = 190.0;

pub(super) fn figures(results: &Results<'_>) -> Markup {
    let counted = results.report.claims.iter().filter_map(|claim| Some((claim, claim.census.as_ref()?)));
    let all =
        Vec::from_iter(counted.filter(|(_, census)| census.violations > 0 || census.responses.is_some()));
    html! {
        @for (claim, census) in all.iter().take(MOST_FIGURES) {
            h3 { span.code { (claim.as_written.as_ref().filter(|_| claim.line.is_none()).unwrap_or(&claim.name)) } }
            @if let Some(responses) = &census.responses { (histogram(census, responses)) }
            @if let Some(violations) = census.violations_in_words() {
                p { (violations) "." @if census.violations > census.worst.len() { " These are the worst:" } }
                ul { @for lapse in &census.worst { li { (prose(&census.lapse_in_words(lapse))) } } }
            }
        }
        (left_out(MOST_FIGURES, all.len(), "requirements"))
    }
}

fn histogram(census: &Census, responses: &Responses) -> Markup {
    let Responses { bar, histogram, .. } = responses;
    let end = bar * histogram.len() as u64;
    // A deadline that is far off would squeeze the bars, and is named at the edge.
    let span = responses.deadline.saturating_add(*bar).clamp(end, 4 * end);
    let across = |amount: u64| (LEFT + WIDTH * amount.min(span) as f64 / span as f64).round();
    let tallest = histogram.iter().copied().max().unwrap_or(1);
    let step = super::round_step(span as f64 / 6.0);
    let caption = census.responses_in_words().unwrap_or_default();
    html! { figure {
        figcaption { (caption) }
        svg.plot viewBox="0 0 760 220" role="img" aria-label=(caption) {
            @for (index, &count) in histogram.iter().enumerate().filter(|(_, count)| **count > 0) {
                @let start = index as u64 * bar;
                // One late answer among a million must still be seen.
                @let height = ((BOTTOM - TOP) * count as f64 / tallest as f64).round().max(3.0);
                rect.bar.late[start > responses.deadline] x=(across(start)) y=(BOTTOM - height)
                    width=((across(start + bar) - across(start) - 1.0).max(1.0)) height=(height) {
                    title { (count) " from " (census.amount(start)) }
                }
            }
            path.axis d=(format!("M{LEFT} {TOP}V{BOTTOM}h{WIDTH}")) {}
            text.tick x=(LEFT - 8.0) y=(TOP + 4.0) text-anchor="end" { (tallest) }
            @for tick in (0..=span / step).map(|tick| tick * step) {
                text.tick x=(across(tick)) y=(BOTTOM + 18.0) text-anchor="middle" { (super::plot::amount(tick, census.timed)) }
            }
            path.asked d=(format!("M{} {TOP}V{BOTTOM}", across(responses.deadline))) {}
            text.asked x=(across(responses.deadline)) y=(TOP - 8.0) text-anchor="middle" { "asked: " (census.amount(responses.deadline)) }
        }
    } }
}
