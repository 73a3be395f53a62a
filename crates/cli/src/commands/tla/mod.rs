//! `check` and `weaken` on TLA+ specifications.

mod conformance;
mod session;
mod sweep;

use std::path::{Path, PathBuf};

use certes_base::Budget;
use certes_lang_tla::{Failure, Instance, Options};
use certes_lasso::Outcome;
use certes_lasso::mtl::{Atom, Context};
use certes_model_check::{Checker, Property};
use certes_syntax::Diagnostic;

use self::session::{Search, Session, witness};
use super::model::ModelOptions;
use crate::findings::Heading;
use crate::report::Report;
use crate::requirement::Requirement;

#[derive(Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "TLA+")]
pub(super) struct CheckOptions {
    /// Decide whether this log, in JSON Lines or CSV, is a behaviour of the model
    #[arg(long, value_name = "LOG", conflicts_with = "mtl")]
    trace: Option<PathBuf>,
    /// Allow steps that the log has no row for, if they change nothing that it records
    #[arg(long, requires = "trace")]
    hidden_steps: bool,
    /// Go on after a violation, until every property has its verdict
    #[arg(long, conflicts_with_all = ["mtl", "trace"])]
    keep_going: bool,
    /// Store 64 bits for each state in place of the state, at a small risk that each claim states
    #[arg(long, conflicts_with_all = ["mtl", "trace"])]
    fingerprints: bool,
}

pub(super) fn check(
    file: &Path,
    (options, own): (&ModelOptions, &CheckOptions),
    requirement: Option<&Requirement>,
    budget: &Budget,
) -> Result<Report, Diagnostic> {
    let mut session = Session::open(file, options)?;
    let log = own.trace.as_ref().map(|path| session.read(path)).transpose()?;
    session.sweep(options, budget, |session, instance| match (requirement, &log) {
        (Some(requirement), _) => check_formula(session, instance, requirement, budget),
        (_, Some(log)) => conformance::check(session, instance, log, own.hidden_steps, budget),
        (None, None) => {
            let options = Options::default().going_on(own.keep_going).with_fingerprints(own.fingerprints);
            let outcome = instance.check(&options, budget)?;
            session.add_outcome(instance, &outcome);
            Ok(())
        }
    })
}

fn check_formula(
    session: &mut Session,
    instance: &mut Instance,
    requirement: &Requirement,
    budget: &Budget,
) -> Result<(), Failure> {
    let formula = requirement.formula.try_map(|atom| instance.atom(atom, &requirement.source))?;
    let basis = session.basis(instance, Search::Timed);
    let mut checker = Checker::new(instance.timed_model(budget)?);
    let verdict =
        checker.check(&Property::Mtl(formula), budget).map_err(|error| checker.model().explain(error))?;
    let (heading, verdict) = (
        session.heading(Heading::of(&requirement.formula)),
        verdict.map(|run| witness(&checker.model().trace(&run))),
    );
    session.findings.add_verdict(&heading, &verdict, &basis);
    session.stats = Some(checker.stats());
    Ok(())
}

pub(super) fn weaken(
    file: &Path,
    options: &ModelOptions,
    requirement: &Requirement,
    context: &Context<Atom>,
    budget: &Budget,
) -> Result<Report, Diagnostic> {
    if options.sweep()?.instances().len() > 1 {
        return Err(Diagnostic::error("`weaken` takes one value for each --const"));
    }
    Session::open(file, options)?.sweep(options, budget, |session, instance| {
        let lowered = context.try_map(|atom| instance.atom(atom, &requirement.source))?;
        let basis = session.basis(instance, Search::Timed);
        let mut checker = Checker::new(instance.timed_model(budget)?);
        let found = checker.weaken(&lowered, budget).map_err(|error| checker.model().explain(error))?;
        let vacuity = match found.outcome().interval(context.interval()) {
            Some(interval) if !matches!(found.outcome(), Outcome::Unknown { .. }) => checker
                .vacuity(&lowered.fill(interval), budget)
                .map_err(|error| checker.model().explain(error))?,
            _ => None,
        };
        session.findings.add_weakening(
            (context, &lowered),
            &found,
            |run| witness(&checker.model().trace(run)),
            vacuity,
            &basis,
        );
        session.stats = Some(checker.stats());
        Ok(())
    })
}
