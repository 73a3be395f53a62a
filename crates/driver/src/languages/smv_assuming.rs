//! An SMV model's own specifications, on those of its runs that meet what is assumed.

use certes_assurance::{self as assurance, Evidence};
use certes_lang_smv::{Model, Specification};
use certes_lasso::mtl::{Formula, Interval};
use certes_lasso::{Answer, Oracle, Reason};
use certes_model_check::system::Expr;
use certes_model_check::{Assuming, Property, Verdict as Found};
use certes_report::{Claim, Verdict};

use super::smv::site;
use super::system::witness;
use crate::premises::Premises;
use crate::requirement::Reader;
use crate::{Failure, Job, Subject};

const BRANCHING: &str = "--assume restricts runs, so it takes only LTLSPEC and INVARSPEC";

fn on_runs(specification: &Specification) -> Option<Formula<Expr>> {
    match *specification.property()? {
        Property::Mtl(ref formula) => Some(formula.clone()),
        Property::Invariant(invariant) | Property::TriggeredInvariant { invariant, .. } => {
            Some(Formula::atom(invariant).always(Interval::ALL))
        }
        _ => None,
    }
}

pub(super) fn check(job: &mut Job<'_>, model: &mut Model) -> Result<(), Failure> {
    let premises = Premises::assumed(&Reader::new(job.options), Default::default(), job.findings)?;
    let assumption = premises.conjunction(|atom, source| model.atom(atom, source))?;
    let assumed = job.findings.share(premises.claims());
    for specification in model.specifications().to_vec() {
        let statement = specification.statement();
        let name = specification.name().unwrap_or(&statement);
        let line = job.source.line(specification.keyword());
        let mut shown = Claim::new(name, specification.kind().name(), Some(line), Verdict::Unsupported);
        shown.site = Some(site(&specification));
        let Some(formula) = on_runs(&specification) else {
            shown.reason = Some(BRANCHING.to_owned());
            job.findings
                .add(shown, assurance::Claim::new(name, &statement, Evidence::unsupported(BRANCHING)));
            continue;
        };
        let mut runs = Assuming::new(model.checker(), assumption.as_ref());
        let found = runs.check(&formula, job.budget).and_then(|answer| {
            Ok(match answer {
                Answer::Holds => Found::Holds(runs.vacuity(&formula, job.budget)?),
                Answer::Refuted(run) => Found::Refuted(Some(witness(run.witness()))),
                Answer::NoneWithin(depth) => Found::Unknown(Reason::Bounded(depth)),
                Answer::Unknown(reason) => Found::Unknown(reason),
                _ => Found::Unknown(Reason::GaveUp("the checker's answer is of a new kind".into())),
            })
        });
        let found = found.map_err(|error| Subject::explain(model, error))?;
        let basis = Subject::basis(model);
        let scope = job.options.requirements.tick.into_iter().fold(basis.scope, crate::question::at_tick);
        let claim = found.claim(name, &statement, model.engine().method()).with_scope(scope);
        shown.engine = basis.engine;
        shown.given.clone_from(&assumed);
        job.findings.add_found(shown, found, claim.resting_on_all(basis.premises.iter().chain(&assumed)));
    }
    Ok(())
}
