//! HeyVL programs.

use std::path::Path;
use std::time::Duration;

use certes_assurance as assurance;
use certes_base::Budget;
use certes_expectation::{self as expectation, Counterexample, Finding, Obligation, Reason, Var};
use certes_lang_heyvl::Script;
use certes_smt_bridge::Query;
use certes_syntax::{Diagnostic, Source};
use serde_json::{Map, Value, json};

use super::obligations::{line_of, place, warning};
use super::{Explain, Run, explain};
use crate::export::{Fact, Sequent};
use crate::report::{Claim, Verdict};

/// Further parts to blame are left to `--json`.
const MAX_BLAMED: usize = 5;
/// A page goes without an expectation that takes longer.
const TIME_TO_EXPLAIN: Duration = Duration::from_millis(500);

pub(super) fn verify(run: &mut Run<'_>, source: &Source) -> Result<(), Diagnostic> {
    let script = Script::parse(source)?;
    if let Some(wanted) = &run.args.explain {
        let line = if let Explain::Line(line) = wanted {
            Some(explain::line_span(source, line.get())?)
        } else {
            None
        };
        run.explain_expectations(source, &script, line)?;
    }
    let proved = script.program().prove(run.pool()?, run.budget);
    if let Some(error) = proved.setup_error() {
        return Err(Diagnostic::error(error.to_string()));
    }

    let (claims, first) = (proved.claims(), run.report.claims.len());
    for (premise, claim) in proved.premises().into_iter().zip(claims.premises) {
        run.dossier.add_premise(claim.with_origin(place(source, premise.span())));
    }
    for (finding, basis) in proved.findings().iter().zip(claims.findings) {
        run.add_bound(source, &script, finding, basis);
    }
    run.summarise_bounds(source, &proved, first);
    Ok(())
}

pub(super) fn queries(source: &Source) -> Result<Vec<Query>, Diagnostic> {
    let script = Script::parse(source)?;

    script.program().queries(&Budget::unlimited()).map_err(|error| script.diagnostic(&error))
}

/// A procedure as a JANI model. It need not be named if no other has a body.
pub(crate) fn jani(file: &Path, procedure: Option<&str>) -> Result<String, Diagnostic> {
    let script = Script::parse_executable(&Source::read(file)?)?;
    let names =
        Vec::from_iter(script.program().procedures().filter(|own| own.has_body()).map(|own| own.name()));
    let name = match (procedure, &names[..]) {
        (Some(name), _) | (None, &[name]) => name,
        (None, []) => {
            return Err(Diagnostic::error(format!("{} has no procedure with a body", file.display())));
        }
        (None, _) => {
            let error = Diagnostic::error(format!("{} has several procedures", file.display()));
            return Err(error.with_help(format!("choose with --procedure among {}", names.join(", "))));
        }
    };
    script.program().to_jani(name).map_err(|error| match script.diagnostic(&error) {
        unknown if !names.contains(&name) => unknown.suggest(name, &names),
        other => other,
    })
}

fn named(values: &[(Var, expectation::Value)]) -> Map<String, Value> {
    let mut map = Map::new();
    for (var, value) in values {
        // A name may be shadowed, or be chosen twice.
        let mut name = var.name().to_owned();
        while map.contains_key(&name) {
            name.push('\'');
        }
        map.insert(name, value.to_string().into());
    }
    map
}

fn failure(source: &Source, found: &Counterexample, is_real: bool) -> Value {
    let side = |side: &expectation::Side| json!({"name": side.name, "value": side.value.as_ref().map(ToString::to_string)});
    let blame = |blame: &expectation::Blame| json!({"line": line_of(source, blame.span), "description": blame.description});
    json!({
        "real": is_real,
        "checked": found.is_replayed(),
        "values": named(found.state()),
        "choices": named(found.choices()),
        "sides": Vec::from_iter(found.sides().into_iter().flatten().map(side)),
        "blame": Vec::from_iter(found.blame().iter().map(blame)),
    })
}

fn details(source: &Source, found: &Counterexample) -> Vec<String> {
    let choices =
        Vec::from_iter(found.choices().iter().map(|(var, value)| format!("{var} = {value}"))).join(", ");
    let blame = found.blame().iter().take(MAX_BLAMED).map(|blame| {
        format!("line {}: it runs into {}", line_of(source, blame.span).unwrap_or(0), blame.description)
    });
    let unchecked = "these values are the solver's, and could not be checked by evaluation";
    let choices = (!choices.is_empty()).then(|| format!("it chooses {choices}"));
    choices.into_iter().chain(blame).chain((!found.is_replayed()).then(|| unchecked.to_owned())).collect()
}

/// An obligation as a page shows it: under its premises and, for a bound, the value that is bounded.
fn sequent(
    program: &expectation::Program,
    obligation: &Obligation,
    proof: Option<&expectation::Proof>,
) -> Sequent {
    let fact = |text: String, origin: &str| Fact { text, origin: origin.to_owned(), is_used: None };
    let premises = proof.into_iter().flat_map(expectation::Proof::premises);
    let mut facts = Vec::from_iter(premises.map(|each| fact(each.to_string(), "premise")));
    if obligation.kind() == expectation::Kind::Bound
        && let Ok(steps) =
            program.explain(obligation.owner(), &Budget::unlimited().with_time(TIME_TO_EXPLAIN))
    {
        facts.extend(
            steps.first().map(|step| fact(step.expectation.to_string(), "the expectation of the body")),
        );
    }
    Sequent { facts, goal: obligation.statement().to_owned() }
}

impl Run<'_> {
    fn add_bound(&mut self, source: &Source, script: &Script, finding: &Finding, basis: assurance::Claim) {
        use expectation::Verdict::{Holds, Refuted, Unknown, Unproved, Unsound};
        let (obligation, verdict) = (finding.obligation(), finding.verdict());
        let span = obligation.span();
        let word = match verdict {
            Holds(_) => Verdict::Holds,
            Refuted(_) | Unproved(_) => Verdict::Refuted,
            Unsound(_) => Verdict::Rejected,
            _ => Verdict::Unknown,
        };
        if let Some(why) = finding.unsoundness()
            && !matches!(verdict, Refuted(_))
        {
            let message = format!("this cannot prove the bound of `{}`: {why}", obligation.owner());
            let diagnostic = if word == Verdict::Rejected {
                Diagnostic::error(message)
            } else {
                Diagnostic::warning(message)
            };
            self.report.add_diagnostic(diagnostic.at(source, why.span().or(span).unwrap_or_default()));
        }
        if let Some(reason) = verdict.proof().and_then(expectation::Proof::vacuity)
            && obligation.kind() == expectation::Kind::Bound
        {
            self.report.add_diagnostic(warning(
                source,
                span,
                format!("`{}` holds vacuously: {reason}", obligation.owner()),
            ));
        }

        let mut claim =
            Claim::new(obligation.name(), obligation.kind().to_string(), line_of(source, span), word);
        claim.set("file", source.name());
        claim.set("detail", verdict.to_string());
        if let Some(found) = verdict.counterexample() {
            claim.set("failure", failure(source, found, matches!(verdict, Refuted(_))));
        }
        self.dossier.add(&mut self.report, claim, basis);
        let (program, shown, proof) =
            (script.program().clone(), obligation.clone(), verdict.proof().cloned());
        self.report.show_sequent(move || sequent(&program, &shown, proof.as_ref()));

        if self.args.all || !matches!(verdict, Holds(_) | Unknown(Reason::RestsOn(_))) {
            self.report.say(format!("{}: {}: {}", place(source, span), word.word(), obligation.name()));
            let reason = (word != Verdict::Holds).then(|| verdict.to_string());
            for line in reason
                .into_iter()
                .chain(verdict.counterexample().into_iter().flat_map(|found| details(source, found)))
            {
                self.report.say(format!("    {line}"));
            }
        }
    }

    /// `first` is the position of the file's first claim.
    fn summarise_bounds(&mut self, source: &Source, proved: &expectation::Report, first: usize) {
        let claims = &self.report.claims[first..];
        let count = |verdict| claims.iter().filter(|claim| claim.verdict == verdict).count();
        let is_dependent = |finding: &&Finding| {
            matches!(finding.verdict(), expectation::Verdict::Unknown(Reason::RestsOn(_)))
        };
        let dependent = proved.findings().iter().filter(is_dependent).count();
        let plural = if claims.len() == 1 { "" } else { "s" };
        let mut parts =
            vec![format!("{} of {} obligation{plural} proved", count(Verdict::Holds), claims.len())];
        let others = [Verdict::Rejected, Verdict::Refuted].map(|verdict| (count(verdict), verdict.word()));
        let others = others
            .into_iter()
            .chain([(count(Verdict::Unknown) - dependent, "unknown"), (dependent, "resting on those")]);
        parts.extend(others.filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")));

        if claims.is_empty() {
            self.report.note_unchecked(format!("{} has nothing to prove", source.name()));
        }
        let verdict = self.verdict();
        self.report.say(format!("{}: {}: {}", source.name(), verdict.word(), parts.join(", ")));
        for premise in proved.premises() {
            self.report.say(format!(
                "    given that {premise} (line {})",
                line_of(source, premise.span()).unwrap_or(0)
            ));
        }
        self.report.set_stat("obligations", self.report.claims.len());
    }
}
