//! A controller as a model whose states are searched.

use std::ops::Range;

use certes_base::Budget;
use certes_lang_scan::Script;
use certes_lang_scan::controller::{self, BuildError, CheckError, Checker, Premise, Value};
use certes_lasso::Trace;
use certes_lasso::mtl::Atom;
use certes_model_check::system::{Certificate, Expr, Timer, Uncertified, Value as SystemValue};
use certes_model_check::{Property, Stats};
use certes_report::{Claim, Phase, Verdict, Witness};
use certes_syntax::Diagnostic;
use serde_json::json;

use super::{origin, placed};
use crate::languages::system;
use crate::{Basis, Certified, Failure, Job, Questions, Subject};

const LEFT_TO_VERIFY: &str = "contracts, charts and error bounds, which `certes verify` proves";

struct Instance<'a> {
    script: &'a Script,
    checker: Checker,
}

fn instance<'a>(
    script: &'a Script,
    checker: Result<Checker, BuildError>,
    entered: &[&Premise],
    job: &mut Job<'_>,
) -> Result<Instance<'a>, Diagnostic> {
    let checker =
        checker.map_err(|error| Diagnostic::error(error.to_string()))?.with_system(job.configurer()?);
    for premise in checker.premises().iter().filter(|premise| !entered.contains(premise)) {
        let claim = premise
            .claim(&[])
            .with_origin(premise.span().map_or_else(|| job.origin(None), |span| origin(script, span)));
        job.findings.share([claim]);
    }
    Ok(Instance { script, checker })
}

/// The job has the claims of the premises that are `entered` already.
pub(super) fn answer(
    script: &Script,
    entered: &[&Premise],
    job: &mut Job<'_>,
    questions: &Questions<'_>,
) -> Result<(), Failure> {
    // The checker is built for the conditions, so an atom is first known by its place among them.
    let mut conditions = Vec::new();
    let places = questions.lower(|atom, source| {
        conditions.push(script.atom(atom, source)?);
        Ok(conditions.len() - 1)
    });
    let mut instance = instance(script, script.controller().checker(&conditions), entered, job)?;
    let atoms =
        places.into_iter().map(|(atom, place)| (atom, place.map(|place| instance.checker.atoms()[place])));
    let atoms = atoms.collect();
    questions.put_to(&mut instance, &atoms, job)?;
    job.findings.note_limits(instance.checker.scope());
    // The search left out what the requirements do not depend on, so it counted no whole states.
    let mut stats: Stats = instance.checker.stats();
    stats.is_complete = false;
    job.findings.note_stats(stats, instance.checker.engine());
    Ok(())
}

pub(super) fn check_invariants(script: &Script, job: &mut Job<'_>) -> Result<(), Failure> {
    let controller = script.controller();
    let mut instance = instance(script, controller.invariant_checker(), &[], job)?;
    let properties = Vec::from_iter(instance.checker.atoms().iter().copied().map(Property::Invariant));
    let verdicts =
        instance.checker.check_all(&properties, job.budget).map_err(|error| instance.explain(error))?;
    let Basis { scope, premises, .. } = instance.basis();
    let scope = scope.not_claiming(LEFT_TO_VERIFY);
    for ((found, engine), invariant) in
        verdicts.into_iter().zip(instance.checker.engines()).zip(controller.invariants())
    {
        let name = invariant.name();
        let basis =
            found.claim(name, name, engine.method()).with_scope(scope.clone()).resting_on_all(&premises);
        let mut shown = Claim::new(name, "invariant", job.line(invariant.span()), Verdict::Unknown);
        shown.engine = Some(engine.to_string());
        job.findings.add_found(shown, found.map(|run| witness(&run)), basis);
    }
    if properties.is_empty() {
        job.note_no_property("the controller has no invariant", &instance.checker.stats());
    }
    job.findings.report.not_covered = vec![LEFT_TO_VERIFY.to_owned()];
    job.findings.note_stats(instance.checker.stats(), instance.checker.engine());
    Ok(())
}

pub(super) fn witness(run: &controller::Run) -> Witness {
    fn json(value: &Value) -> serde_json::Value {
        match value {
            Value::Bool(value) => json!(value),
            // A larger integer would lose digits in most readers of JSON.
            Value::Int(value) if value.unsigned_abs() <= 1 << 53 => json!(*value as i64),
            Value::Array(values) => values.iter().map(json).collect(),
            other => json!(other.to_string()),
        }
    }
    let row = |row: &[(String, Value)]| row.iter().map(|(name, value)| (name.clone(), json(value))).collect();
    let stretch = |each: &controller::Stretch| {
        let last = || row(&each.scan(each.length()));
        system::stretch((each.start(), each.length()), row(&each.scan(0)), last, each.rates())
    };
    let list = || match run.scans() {
        [] => (vec![row(run.start())], Vec::new()),
        scans => (scans.iter().map(|scan| row(scan)).collect(), Vec::new()),
    };
    let witness =
        Witness::in_stretches(run.stretches().iter().map(stretch).collect(), run.loop_start(), list);
    Witness { own_text: Some(run.to_string()), ..witness }
}

impl Subject for Instance<'_> {
    type Atom = Expr;
    type Oracle = Checker;

    fn oracle(&mut self) -> &mut Checker {
        &mut self.checker
    }

    fn basis(&self) -> Basis {
        let engine = self.checker.engine();
        Basis {
            premises: self.checker.premises().iter().map(|premise| premise.id().to_owned()).collect(),
            has_period: self.checker.scope().constants().any(|(name, _)| name == "PERIOD"),
            ..Basis::proved(engine, engine.method(), self.checker.scope().clone())
        }
    }

    fn witness(&self, run: &controller::Run, _: &Trace<Atom>) -> Witness {
        witness(run)
    }

    fn phases(&self, run: &controller::Run, scans: Range<u64>, atoms: &[Expr]) -> Option<Vec<Phase>> {
        let json = |value: &SystemValue| match value {
            SystemValue::Word { value, .. } => system::json(&SystemValue::Int(value.clone())),
            other => system::json(other),
        };
        let constants = self.checker.scope().constants().filter(|&(name, _)| name != "PERIOD");
        let constants =
            Vec::from_iter(constants.filter_map(|(name, value)| Some((name, value.parse::<i128>().ok()?))));
        // A timer is compared with its limit in the scan that would take it there.
        let limits = |timer: &Timer| {
            let near = timer.constant..=timer.constant + timer.rate.abs();
            constants.iter().copied().filter(|(_, value)| near.contains(value)).collect()
        };
        let phases = self.checker.phases(run, scans, atoms.iter().copied());
        Some(phases.iter().map(|phase| system::phase(phase, json, limits)).collect())
    }

    fn certificate(
        &mut self,
        claim: Certified<'_, Expr>,
        budget: &Budget,
    ) -> Result<Certificate, Uncertified> {
        system::certificate(self.checker.system(), claim, budget)
    }

    fn explain(&self, error: CheckError) -> Failure {
        match &error {
            CheckError::Fault { message, span, run, .. } => {
                let diagnostic = placed(self.script, Diagnostic::error(message), span.unwrap_or_default());
                Failure::Input(
                    diagnostic.with_help("`certes verify` shows the scan"),
                    Some(witness(run).into()),
                )
            }
            CheckError::LongLoop { span, .. } => {
                let message =
                    "a loop that can take more rounds than its arrays and constants suggest is not supported";
                placed(self.script, Diagnostic::unsupported(message), *span).into()
            }
            other => Failure::Unfinished(other.to_string()),
        }
    }
}
