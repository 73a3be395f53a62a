//! Turns what an engine found on a model or a trace into a report, whatever the model's language.

use std::hash::Hash;

use certes_assurance::{self as assurance, Evidence, Scope};
use certes_lasso::mtl::{Atom, Context, Formula, Interval};
use certes_lasso::{Outcome, Trace, Weakening};
use certes_model_check::{Stats, Vacuity, Verdict as Found};
use certes_syntax::Diagnostic;
use serde_json::{Value, json};

use crate::evidence::Dossier;
use crate::report::{Claim, Report, Verdict};
use crate::witness::Witness;

#[derive(Debug)]
pub(crate) struct Findings {
    pub(crate) report: Report,
    pub(crate) dossier: Dossier,
}

/// What a claim is called, and where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    pub(crate) name: String,
    pub(crate) kind: &'static str,
    pub(crate) line: Option<usize>,
    pub(crate) statement: String,
}

/// What a result on a model rests on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Basis {
    pub(crate) engine: String,
    pub(crate) method: String,
    pub(crate) scope: Scope,
    /// Identifiers given to [`Dossier::add_premise`].
    pub(crate) premises: Vec<String>,
    /// The file that the heading's line is in, unless that is the model's first.
    pub(crate) origin: Option<String>,
}

impl Heading {
    /// The formula of `--mtl`.
    pub(crate) fn of(formula: &Formula<Atom>) -> Self {
        Self { name: formula.to_string(), kind: "mtl", line: None, statement: formula.to_string() }
    }

    pub(crate) fn claim(&self, verdict: Verdict) -> Claim {
        Claim::new(&self.name, self.kind, self.line, verdict)
    }

    /// The line that tells people of it.
    pub(crate) fn summary(&self, verdict: Verdict) -> String {
        let place = self.line.map_or(String::new(), |line| format!("line {line}: "));
        format!("{:<8} {place}{}", verdict.word(), self.name)
    }
}

fn bounds(interval: Interval) -> Value {
    json!([interval.lower(), interval.upper()])
}

impl Findings {
    /// Hashes the input files, so call it before reading them.
    pub(crate) fn about(files: impl IntoIterator<Item = impl AsRef<std::path::Path>>) -> Self {
        Self { report: Report::new(), dossier: Dossier::about(files) }
    }

    pub(crate) fn add(&mut self, shown: Claim, basis: assurance::Claim) {
        self.dossier.add(&mut self.report, shown, basis);
    }

    pub(crate) fn add_verdict(&mut self, heading: &Heading, found: &Found<Witness>, basis: &Basis) {
        let verdict = match found {
            Found::Holds(_) => Verdict::Holds,
            Found::Refuted(_) => Verdict::Refuted,
            Found::Unknown(_) => Verdict::Unknown,
        };
        let mut shown = heading.claim(verdict);
        shown.set("engine", basis.engine.as_str());
        self.report.say(heading.summary(verdict));
        match found {
            Found::Holds(Some(vacuity)) => self.say_vacuous(vacuity),
            Found::Refuted(Some(witness)) => {
                shown.set("witness", json!(witness));
                self.report.text += &witness.text();
            }
            Found::Unknown(reason) => {
                shown.set("reason", reason.to_string());
                self.report.say(format!("         {reason}"));
            }
            Found::Holds(None) | Found::Refuted(None) => {}
        }
        let mut claim = found.claim(&heading.name, &heading.statement, &basis.method);
        if let (Some(file), Some(line)) = (&basis.origin, heading.line) {
            shown.set("file", file.as_str());
            claim = claim.with_origin(format!("{file}:{line}"));
        }
        self.add(shown, claim.with_scope(basis.scope.clone()).resting_on_all(&basis.premises));
    }

    fn say_vacuous(&mut self, vacuity: &Vacuity) {
        let lead = if matches!(vacuity, Vacuity::NotRuledOut(_)) { "but" } else { "but vacuously:" };
        self.report.say(format!("         {lead} {vacuity}"));
    }

    /// Reports an outcome, and gives the entry of `claims` to [`add`](Self::add) for it.
    pub(crate) fn add_outcome(&mut self, context: &Context<Atom>, outcome: &Outcome) -> Claim {
        let (written, interval) = (context.interval(), outcome.interval(context.interval()));
        let formula = context.fill(interval.unwrap_or(written));
        let mut weakening = json!({
            "outcome": outcome.name(),
            "interval": interval.map(bounds),
            "written": bounds(written),
            "path": context.path().to_string(),
            "formula": interval.map(|_| formula.to_string()),
        });
        let (verdict, summary) = match outcome {
            Outcome::Holds => (Verdict::Holds, "holds as written".to_owned()),
            Outcome::Weakened(found) => (
                Verdict::Holds,
                format!("weakened: {written} fails, and {found} is the strongest bound that holds"),
            ),
            Outcome::Unbounded(found) => {
                (Verdict::Holds, format!("unbounded: no finite bound holds, but {found} does"))
            }
            Outcome::Impossible => {
                (Verdict::Refuted, format!("impossible: no bound holds, not even {}", context.weakest()))
            }
            Outcome::Unknown { reached, reason } => {
                weakening["reason"] = reason.to_string().into();
                (
                    Verdict::Unknown,
                    format!("unknown: {reached} is the strongest bound that is not refuted, but {reason}"),
                )
            }
        };
        self.report.set("weakening", weakening);
        self.report.say(format!("{summary}\n  {formula}"));
        Heading::of(&formula).claim(verdict)
    }

    /// `lowered` is `context` over the model's own atoms.
    pub(crate) fn add_weakening<A: Eq + Hash, W>(
        &mut self,
        (context, lowered): (&Context<Atom>, &Context<A>),
        found: &Weakening<A, W>,
        witness: impl Fn(&W) -> Witness,
        vacuity: Option<Vacuity>,
        basis: &Basis,
    ) {
        let mut shown = self.add_outcome(context, found.outcome());
        shown.set("engine", basis.engine.as_str());
        let evidence = Evidence::proved("Certes", &basis.method);
        let mut claim = found
            .outcome()
            .claim("weakened", context, evidence, basis.scope.clone())
            .resting_on_all(&basis.premises);
        if let Some(vacuity) = vacuity {
            self.say_vacuous(&vacuity);
            claim = claim.vacuous_because(vacuity.to_string());
        }
        let rounds = Vec::from_iter(found.rounds().iter().map(ToString::to_string));
        self.report.say(format!("\nRounds:\n  {}", rounds.join("\n  ")));
        self.report.fields["weakening"]["rounds"] = json!(rounds);
        if let Some(counterexample) = found.counterexample() {
            let (witness, refuted) =
                (witness(counterexample.witness()), refuted_interval(context, found.outcome()));
            let named =
                named(counterexample.trace(), context.formula().atoms().zip(lowered.formula().atoms()));
            self.report.say(format!("\nThis run refutes {refuted}:\n{}", witness.text()));
            self.say_timeline(named.as_ref(), &context.fill(refuted));
            self.report.fields["weakening"]["refutes"] = bounds(refuted);
            self.report.fields["weakening"]["witness"] = json!(witness);
            if shown.verdict == Verdict::Refuted {
                shown.set("witness", json!(witness));
            }
        }
        self.add(shown, claim);
    }

    pub(crate) fn say_timeline(&mut self, trace: Option<&Trace<Atom>>, formula: &Formula<Atom>) {
        if let Some(marking) = trace.and_then(|trace| trace.mark(formula).ok()) {
            self.report.text += &marking.timeline().to_string();
        }
    }

    pub(crate) fn add_stats(&mut self, stats: &Stats, engine: &str) {
        let exact = stats.states.to_string();
        // JSON's numbers end at about 10^308.
        let count: Value = serde_json::from_str(&exact).unwrap_or_else(|_| exact.as_str().into());
        self.report.set_stat(if stats.is_complete { "distinct_states" } else { "states_seen" }, count);
        self.report.set_stat("depth", stats.depth);
        self.report.set_stat("engine", engine);
        self.report
            .set_stat("complete", self.report.claims.iter().all(|claim| claim.verdict != Verdict::Unknown));
        let extent = if stats.is_complete { "reachable states" } else { "states seen, of perhaps more" };
        self.report.say(format!("\n{exact} {extent}, depth {}, {engine} engine", stats.depth));
    }

    pub(crate) fn finish(mut self) -> Result<Report, Diagnostic> {
        self.dossier.finish(&mut self.report)?;
        Ok(self.report)
    }
}

/// The weakest interval that the evidence of this outcome is sure to refute.
pub(crate) fn refuted_interval(context: &Context<Atom>, outcome: &Outcome) -> Interval {
    let (written, direction) = (context.interval(), context.direction());
    match outcome.interval(written) {
        None => context.weakest(),
        Some(found) if found == written => written,
        Some(found) => direction.next_stronger(found).unwrap_or(written),
    }
}

/// The same trace over the atoms as the user wrote them.
fn named<'a, A: Eq + Hash + 'a>(
    trace: &Trace<A>,
    atoms: impl Iterator<Item = (&'a Atom, &'a A)>,
) -> Option<Trace<Atom>> {
    let length = trace.length();
    let mut named =
        trace.loop_start().map_or(Trace::log(length), |start| Trace::lasso(length, start)).ok()?;
    for (written, own) in atoms {
        named = named.with(written.clone(), (0..length as u64).map(|time| trace.value(own, time))).ok()?;
    }
    Some(named)
}
