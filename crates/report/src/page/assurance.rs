//! What the claims take for granted, and how the case stands.

use certes_assurance::Gate;
use maud::{Markup, html};

use super::{Tone, prose};
use crate::results::Results;

pub(super) fn assumptions(results: &Results<'_>) -> Markup {
    let Some(case) = results.case.as_ref().filter(|case| case.claims().len() > 0) else { return html! {} };
    let (instances, not_claimed) = (results.limits(), results.not_claimed());
    html! {
        @if case.assumptions().next().is_none() {
            p { "No claim is merely assumed." }
        } @else {
            p { "These are taken for granted. If one is false, so may be every claim that rests on it." }
            ul { @for assumption in case.assumptions().map(|each| each.claim()) { li {
                (prose(assumption.statement()))
                div.quiet { (assumption.verdict()) @if let Some(origin) = assumption.origin() { " · " (origin) } }
            } } }
        }
        @if !instances.is_empty() {
            h3 { "The claims are limited to" }
            ul { @for instance in &instances { li { (instance) } } }
        }
        @if !not_claimed.is_empty() {
            h3 { "Not claimed" }
            ul { @for limit in &not_claimed { li { (limit) } } }
        }
    }
}

pub(super) fn findings(results: &Results<'_>) -> Markup {
    let Some(judgement) = &results.judgement else { return html! {} };
    html! {
        p { "The case " (prose(&judgement.summary())) "." }
        @if !judgement.findings().is_empty() {
            div.wide { table {
                thead { tr { th {} th { "Subject" } th { "Problem" } th { "Remedy" } } }
                tbody { @for finding in judgement.findings() { tr {
                    td { (if finding.fails() { Tone::Bad.badge("fails") } else { Tone::Doubtful.badge("warning") }) }
                    td { (prose(&finding.subject().to_string())) }
                    td { (prose(finding.problem())) }
                    td { (prose(finding.remedy())) }
                } } }
            } }
        }
        @for regression in results.report.regressions.iter().flatten() {
            p { (Tone::Bad.badge("weaker than the baseline")) " " (prose(&regression.to_string())) }
        }
    }
}

pub(super) fn gates(results: &Results<'_>) -> Markup {
    let Some(case) = results.case.as_ref().filter(|case| case.claims().len() > 0) else { return html! {} };
    let gates = results.judgement.as_ref().map_or_else(
        || Gate::ALL.map(|gate| case.gate(gate)).to_vec(),
        |judgement| judgement.gates().to_vec(),
    );
    html! {
        p.quiet { "A gate is a question on the way from a model to a running system. It is closed once evidence answers it." }
        div.wide { table { tbody { @for gate in &gates { tr {
            td { (if gate.is_closed() { Tone::Good.badge("closed") } else { Tone::Doubtful.badge("open") }) }
            th { (gate.gate()) }
            td { (gate.gate().question()) @for reason in gate.reasons() { div.quiet { (prose(reason)) } } }
        } } } } }
    }
}
