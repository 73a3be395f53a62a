//! The obligations of any front end to vcgen, as claims and as text.

use certes_assurance as assurance;
use certes_syntax::{Diagnostic, Source, Span};
use certes_vcgen::{self as vcgen, Conditions, Doubt, Finding, Obligation, Options, Reach, Reason, Var};
use serde_json::{Map, Value, json};

use super::{Run, explain};
use crate::report::{Claim, Verdict};

/// Gives the construct that the front end lacks, where that may be why a proof fails.
type Shortfall<'a> = &'a dyn Fn(&Obligation) -> Option<Diagnostic>;

pub(super) fn line_of(source: &Source, span: Option<Span>) -> Option<usize> {
    span.map(|span| source.line(span))
}

/// `file:line`, or the file alone.
pub(super) fn place(source: &Source, span: Option<Span>) -> String {
    line_of(source, span).map_or_else(|| source.name().to_owned(), |line| format!("{}:{line}", source.name()))
}

pub(super) fn warning(source: &Source, span: Option<Span>, message: String) -> Diagnostic {
    span.into_iter().fold(Diagnostic::warning(message), |warning, span| warning.at(source, span))
}

impl Run<'_> {
    pub(super) fn prove(
        &mut self,
        source: &Source,
        conditions: &Conditions,
        shortfall: Shortfall<'_>,
    ) -> Result<(), Diagnostic> {
        let explained = self
            .args
            .explain
            .as_ref()
            .map(|wanted| explain::line_span(source, wanted.line()?))
            .transpose()?;
        let options = Options::new().with_iterations(self.args.unroll).with_branches(explained.is_some());
        let found = conditions.prove_with(&options, self.pool()?, self.budget);
        if let Some(error) = found.setup_error() {
            return Err(Diagnostic::error(error.to_string()));
        }

        if found.findings().is_empty() {
            self.report.note_unchecked(format!("{} has nothing to prove", source.name()));
        }
        let (claims, first) = (found.claims(), self.report.claims.len());
        for (premise, claim) in found.premises().into_iter().zip(claims.premises) {
            self.dossier.add_premise(claim.with_origin(place(source, premise.span())));
        }
        for (finding, basis) in found.findings().iter().zip(claims.findings) {
            self.add_obligation(source, finding, basis, shortfall);
        }
        if let Some((reach, basis)) = found.inconsistency().zip(claims.consistency) {
            self.report.say(format!("{}: refuted: {}", place(source, reach.span()), basis.statement()));
            let claim =
                Claim::new(basis.statement(), "consistency", line_of(source, reach.span()), Verdict::Refuted);
            self.dossier.add(&mut self.report, claim, basis);
        }
        found.reachability().iter().for_each(|reach| self.add_reach(source, reach));
        if let Some(span) = explained {
            explain::explain(&mut self.report, source, span, conditions, &found);
        }
        self.summarise(source, &found, first);
        Ok(())
    }

    fn add_obligation(
        &mut self,
        source: &Source,
        finding: &Finding,
        basis: assurance::Claim,
        shortfall: Shortfall<'_>,
    ) {
        let (obligation, verdict) = (finding.obligation(), finding.verdict());
        let lacking = if let vcgen::Verdict::Unproved(_) = verdict { shortfall(obligation) } else { None };
        let word = match verdict {
            vcgen::Verdict::Holds(_) => Verdict::Holds,
            _ if lacking.is_some() => Verdict::Unsupported,
            vcgen::Verdict::Refuted(_) | vcgen::Verdict::Unproved(_) => Verdict::Refuted,
            _ => Verdict::Unknown,
        };
        let mut claim = Claim::new(
            obligation.name(),
            obligation.kind().to_string(),
            line_of(source, obligation.span()),
            word,
        );
        claim.set("file", source.name());
        let detail =
            if let vcgen::Verdict::Unknown(why) = verdict { why.to_string() } else { verdict.to_string() };
        claim.set("detail", &*detail);
        let mut details = vec![detail];
        match verdict {
            vcgen::Verdict::Refuted(counterexample) => {
                let choices = counterexample
                    .choices()
                    .iter()
                    .map(|(var, value)| json!([var.name(), value.to_string()]));
                let (inputs, values) = (named(counterexample.inputs()), named(counterexample.values()));
                let choices: Vec<_> = choices.collect();
                claim.set(
                    "failure",
                    json!({"real": true, "values": values, "inputs": inputs, "choices": choices}),
                );
                let changed: Vec<_> = counterexample
                    .changed_inputs()
                    .map(|(var, value)| format!("{} = {value}", var.name()))
                    .collect();
                details
                    .extend((!changed.is_empty()).then(|| format!("it starts with {}", changed.join(", "))));
            }
            vcgen::Verdict::Unproved(gap) => {
                let values: Map<_, _> = gap
                    .values()
                    .iter()
                    .map(|(name, value)| (name.clone(), value.to_string().into()))
                    .collect();
                let iterations = if let Doubt::NoFailure { iterations, .. } = gap.doubt() {
                    Some(iterations)
                } else {
                    None
                };
                claim.set("failure", json!({"real": false, "values": values, "checked": gap.is_checked(), "iterations": iterations}));
                if !gap.is_checked() {
                    details.push(
                        "these values are the solver's, and could not be checked by evaluation".to_owned(),
                    );
                }
            }
            _ => {}
        }
        if let Some(lacking) = lacking.filter(|lacking| !self.report.diagnostics.contains(lacking)) {
            self.report.add_diagnostic(lacking);
        }
        // One failure can leave many proofs without a foundation, and they would bury it.
        let is_routine =
            matches!(verdict, vcgen::Verdict::Holds(_) | vcgen::Verdict::Unknown(Reason::RestsOn(_)));
        if self.args.all || !is_routine {
            self.report.say(format!(
                "{}: {}: {}",
                place(source, obligation.span()),
                word.word(),
                obligation.name()
            ));
            details
                .iter()
                .filter(|_| word != Verdict::Holds)
                .for_each(|detail| self.report.say(format!("    {detail}")));
        }
        self.dossier.add(&mut self.report, claim, basis);
        let (source, obligation, proof) = (source.clone(), obligation.clone(), verdict.proof().cloned());
        self.report.show_sequent(move || explain::sequent(&source, &obligation, proof.as_ref()));
    }

    fn add_reach(&mut self, source: &Source, reach: &Reach) {
        let line = line_of(source, reach.span());
        let entry = json!({
            "file": source.name(),
            "line": line,
            "condition": reach.place().to_string(),
            "satisfiable": reach.is_satisfiable(),
        });
        if let Value::Array(entries) = self.report.fields.entry("reachability").or_insert_with(|| json!([])) {
            entries.push(entry);
        }
        if reach.is_suspect() {
            self.report.add_diagnostic(warning(source, reach.span(), reach.to_string()));
        }
    }

    /// `first` is the position of the file's first claim.
    fn summarise(&mut self, source: &Source, found: &vcgen::Report, first: usize) {
        let count =
            |verdict| self.report.claims[first..].iter().filter(|claim| claim.verdict == verdict).count();
        let verdicts = || found.findings().iter().map(Finding::verdict);
        let proofs = || verdicts().filter_map(vcgen::Verdict::proof);
        let dependent = verdicts()
            .filter(|verdict| matches!(verdict, vcgen::Verdict::Unknown(Reason::RestsOn(_))))
            .count();
        let others = [
            (proofs().filter(|proof| proof.vacuity().is_some()).count(), "of them vacuously"),
            (count(Verdict::Refuted), "refuted"),
            (count(Verdict::Unknown) - dependent, "unknown"),
            (count(Verdict::Unsupported), "unsupported"),
            (dependent, "resting on those"),
        ];
        let total = found.findings().len();
        let mut text = format!(
            "{} of {total} obligation{} proved",
            count(Verdict::Holds),
            if total == 1 { "" } else { "s" }
        );
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .for_each(|(count, what)| text += &format!(", {count} {what}"));
        if proofs().any(vcgen::Proof::is_partial) {
            text += " (partial correctness)";
        }
        let verdict = self.verdict();
        self.report.say(format!("{}: {}: {text}", source.name(), verdict.word()));
        for premise in found.premises() {
            let origin = line_of(source, premise.span()).map(|line| format!("line {line}"));
            let origin = origin.as_deref().or(premise.label()).map(|origin| format!(" ({origin})"));
            self.report.say(format!("    given {premise}{}", origin.unwrap_or_default()));
        }
        self.report.set_stat("obligations", self.report.claims.len());
    }
}

fn named(values: &[(Var, vcgen::Value)]) -> Map<String, Value> {
    values.iter().map(|(var, value)| (var.name().to_owned(), value.to_string().into())).collect()
}
