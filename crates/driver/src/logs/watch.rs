//! Judges requirements on a log while it comes.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use certes_assurance::{Evidence, Scope};
use certes_base::Budget;
use certes_lasso::log;
use certes_lasso::mtl::{Atom, Context, Formula, Truth};
use certes_lasso::read::{Live, ReadError, Request};
use certes_lasso::{Monitor, Reason, Sample, StopReason, TraceError};
use certes_model_check::Verdict as Found;
use certes_report::{Alert, Amounts, Census, Claim, Lapse, Run};
use certes_syntax::Diagnostic;

use super::judge::{silence, sort_warnings, unjudged};
use super::messages::about_reading;
use super::patient::Patient;
use crate::findings::{Failure, Findings};
use crate::options::Options;
use crate::requirement::{Requirement, Requirements, Stated};
use crate::subject::{Basis, Doubt, Judge, Weakened};

/// What a report calls the input of a monitor.
pub(crate) const LIVE_INPUT: &str = "standard input";
/// The budget is looked at once in so many rows.
const PACE: usize = 1 << 12;
/// What a monitor keeps for one stretch, with its queue's spare room.
const STRETCH_BYTES: usize = 64;

/// The monitors of all requirements, once their log has ended.
pub(crate) struct Watched<'a> {
    watches: Vec<Watch<'a>>,
    missing: HashMap<Atom, Diagnostic>,
    stopped: Option<StopReason>,
    /// Whether states were trusted through a pause that later rows showed to be a dropout.
    has_missed_a_dropout: bool,
    scope: Scope,
    rows: usize,
    longest_pause: Option<u64>,
    options: &'a Options,
}

/// The monitors of one requirement. Their atoms are places among a row's samples.
struct Watch<'a> {
    name: String,
    formula: &'a Formula<Atom>,
    bound: Option<Context<Atom>>,
    monitor: Result<Monitor<usize>, TraceError>,
    /// The triggers that have not fired yet, each with the monitor that its firing refutes.
    silent: Vec<(String, Monitor<usize>)>,
    census: Census,
}

impl<'a> Watch<'a> {
    fn new(requirement: &Requirement, stated: &'a Stated, live: &Live<'_>, options: &Options) -> Self {
        let formula = stated.formula();
        let place = |atom: &Atom| live.place_of(atom).expect("the request has every atom");
        let monitor = |formula: &Formula<Atom>| {
            let formula = formula.map(place);
            let made = match options.log.time {
                Some(_) => Monitor::in_time(&formula, options.requirements.tick),
                None => Monitor::in_steps(&formula),
            };
            made.map(|monitor| if options.log.grant_open { monitor.grant_open() } else { monitor })
        };
        let mut bounds = stated.template.contexts();
        let bound = bounds.next().filter(|_| bounds.next().is_none());
        let placed =
            bound.as_ref().and_then(|bound| bound.try_map(|atom| live.place_of(atom).ok_or(())).ok());
        let silent = formula
            .silent_triggers()
            .filter_map(|(trigger, silent)| Some((trigger.to_string(), monitor(&silent).ok()?)));
        let mut census = Census::default();
        census.timed = options.log.time.is_some();
        Self {
            name: requirement.listed.as_ref().map_or_else(|| formula.to_string(), |(id, _)| id.clone()),
            formula,
            bound,
            monitor: monitor(formula).map(|monitor| placed.iter().fold(monitor, Monitor::with_bound)),
            silent: silent.collect(),
            census,
        }
    }

    /// Does the same to each of its monitors, and tells of the violations that this shows.
    fn update(
        &mut self,
        live: &Live<'_>,
        options: &Options,
        alert: &mut dyn FnMut(&Alert),
        change: impl Fn(&mut Monitor<usize>) -> Result<(), TraceError>,
    ) -> Result<(), TraceError> {
        self.silent.iter_mut().try_for_each(|(_, monitor)| change(monitor))?;
        self.silent.retain(|(_, monitor)| monitor.verdict() != Truth::False);
        let Ok(monitor) = &mut self.monitor else { return Ok(()) };
        change(monitor)?;
        for violation in monitor.violations().to_vec() {
            let mut told = Alert::default();
            told.requirement.clone_from(&self.name);
            told.formula = self
                .formula
                .subformulas()
                .filter(|at| at.index() == violation.part)
                .map(|at| at.to_string())
                .collect();
            told.time = live.origin().map(|origin| origin.plus(violation.start).to_string());
            *(if told.time.is_some() { &mut told.nanoseconds } else { &mut told.step }) =
                Some(violation.start);
            told.line = live.line();
            told.strongest = self.strongest(options);
            self.census.count(0, || {
                let mut lapse = Lapse::default();
                lapse.start = violation.start;
                lapse.place = told.time.clone().unwrap_or_else(|| format!("step {}", violation.start));
                lapse
            });
            alert(&told);
        }
        Ok(())
    }

    fn strongest(&self, options: &Options) -> Option<String> {
        let amounts = Amounts { context: self.bound.as_ref()?, tick: options.requirements.tick };
        Some(
            self.monitor
                .as_ref()
                .ok()?
                .strongest()?
                .map_or("none".to_owned(), |interval| amounts.spelt(interval)),
        )
    }
}

impl<'a> Watched<'a> {
    pub(crate) fn read(
        input: impl Read + Send + 'static,
        requirements: &'a Requirements,
        options: &'a Options,
        findings: &mut Findings,
        budget: &Budget,
        alert: &mut dyn FnMut(&Alert),
    ) -> Result<Self, Diagnostic> {
        let given = &options.log;
        given.are_in_time(&[])?;
        if given.sort || given.merge || given.loop_start.is_some() || !given.per.is_empty() {
            let error = Diagnostic::error("--sort, --merge, --per and --loop-start need the whole log");
            return Err(error.with_help("save it, and use `certes eval`"));
        }
        let mut watched = Self {
            watches: Vec::new(),
            missing: HashMap::new(),
            stopped: None,
            has_missed_a_dropout: false,
            scope: Scope::new(),
            rows: 0,
            longest_pause: None,
            options,
        };
        let request = given.request(requirements, false);
        match (watched.follow(input, requirements, &request, budget, alert), budget.check()) {
            (Ok(warnings), _) => {
                watched.missing = sort_warnings(warnings, LIVE_INPUT, requirements, findings)
            }
            (Err(ReadError::Stopped(reason)), _) | (Err(_), Err(reason)) => watched.stopped = Some(reason),
            (Err(error), _) => {
                return Err(about_reading(error, &[Path::new(LIVE_INPUT)], false, requirements));
            }
        }
        watched.scope = given.scope(&[LIVE_INPUT.to_owned()], watched.longest_pause);
        findings.report.stats.rows = Some(watched.rows);
        Ok(watched)
    }

    fn follow(
        &mut self,
        input: impl Read + Send + 'static,
        requirements: &'a Requirements,
        request: &Request,
        budget: &Budget,
        alert: &mut dyn FnMut(&Alert),
    ) -> Result<Vec<certes_lasso::read::Warning>, ReadError> {
        let options = self.options;
        let input = Patient::new(input, budget).map_err(ReadError::Io)?;
        let mut live = Live::new(log::open(input, &request.options().live(), budget)?, request, budget)?;
        let stated = requirements.all.iter().filter_map(|each| Some((each, each.stated.as_ref().ok()?)));
        self.watches = stated.map(|(each, stated)| Watch::new(each, stated, &live, options)).collect();
        let mut before = live.elapsed();
        while live.advance()? {
            self.watches.iter_mut().try_for_each(|watch| take_row(watch, &live, options, alert))?;
            if live.origin().is_some_and(|origin| origin.has_unit()) && self.rows > 0 {
                let pause = live.elapsed() - std::mem::replace(&mut before, live.elapsed());
                self.longest_pause = self.longest_pause.max(Some(pause.as_nanos() as u64));
            }
            self.rows += 1;
            if self.rows.is_multiple_of(PACE) {
                budget.check()?;
                let kept = self.watches.iter().flat_map(|watch| &watch.monitor).map(Monitor::stretches);
                budget.check_memory(kept.sum::<usize>() * STRETCH_BYTES)?;
            }
        }
        for watch in &mut self.watches {
            watch.update(&live, options, alert, |monitor| {
                monitor.finish();
                Ok(())
            })?;
        }
        self.has_missed_a_dropout = live.has_missed_a_dropout();
        live.finish()
    }

    fn watch(&self, formula: &Formula<Atom>) -> Option<&Watch<'a>> {
        self.watches.iter().find(|watch| watch.formula == formula)
    }
}

fn take_row(
    watch: &mut Watch<'_>,
    live: &Live<'_>,
    options: &Options,
    alert: &mut dyn FnMut(&Alert),
) -> Result<(), TraceError> {
    let samples = live.samples();
    if let Some(pause) = live.pause() {
        watch.update(live, options, alert, |monitor| {
            monitor.pass(pause.known_until).map(|()| monitor.forget())
        })?;
    }
    watch.update(live, options, alert, |monitor| match live.origin() {
        Some(_) => monitor.row(live.elapsed(), |&place| samples[place]),
        None => monitor.step(|&place| {
            let (Sample::State(value) | Sample::Event(value)) = samples[place];
            value
        }),
    })
}

impl Judge for Watched<'_> {
    fn weaken(&mut self, _: &Context<Atom>) -> Result<Weakened, Failure> {
        Err(Failure::Unfinished("a monitor judges requirements as they are written".into()))
    }

    fn check(&mut self, formula: &Formula<Atom>) -> Result<(Found<()>, Option<Arc<Run>>), Failure> {
        if let Some(why) = formula.atoms().find_map(|atom| self.missing.get(atom)) {
            return Err(Failure::Formula(why.clone()));
        }
        let monitor = self.watch(formula).map(|watch| watch.monitor.as_ref()).transpose();
        let verdict =
            monitor.map_err(|error| unjudged(error.clone()))?.map_or(Truth::Unknown, Monitor::verdict);
        let found = match (verdict, self.stopped) {
            _ if self.has_missed_a_dropout => {
                let why = "an early pause was a dropout, as only later rows showed: say with --gap how long a row's values last";
                Found::Unknown(Reason::GaveUp(why.into()))
            }
            (Truth::False, _) => Found::Refuted(Some(())),
            (_, Some(reason)) => Found::Unknown(reason.into()),
            (Truth::True, None) => Found::Holds(None),
            (Truth::Unknown, None) => Found::Unknown(Reason::Unrecorded),
        };
        Ok((found, None))
    }

    fn vacuity(&mut self, formula: &Formula<Atom>) -> Result<Option<Doubt>, Failure> {
        Ok(self.watch(formula).and_then(|watch| watch.silent.first()).map(|(trigger, _)| silence(trigger)))
    }

    fn basis(&self) -> Basis {
        Basis::new(Evidence::tested([LIVE_INPUT]), self.scope.clone())
    }

    fn annotate(&mut self, written: &Formula<Atom>, shown: &mut Claim) {
        let Some(watch) = self.watch(written) else { return };
        shown.census = Some(watch.census.clone());
        let strongest = watch.strongest(self.options).filter(|_| watch.census.violations > 0);
        shown.detail = strongest.map(|bound| format!("the strongest bound that is not refuted is {bound}"));
    }
}
