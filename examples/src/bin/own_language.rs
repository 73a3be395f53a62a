//! Adds a language to the driver, and so gets weakening, a sweep, a table and a page for it.
//!
//! A file of it lists phases that follow each other for ever. Each line is `NAME lasts STEPS`, where the steps are a
//! number or a constant.

use std::convert::Infallible;

use certes_driver::assurance::Scope;
use certes_driver::model_check::{Checker, Model, Sink};
use certes_driver::{
    Basis, Budget, Diagnostic, Driver, Failure, Job, Language, Options, Questions, Reading, Source, Span,
    Subject, report,
};

struct Phases;

/// A line's name and steps, with its place.
fn lines(source: &Source) -> Result<Vec<(&str, &str, Span)>, Diagnostic> {
    let line = |span| match source.slice(span).split_once(" lasts ") {
        Some((name, steps)) => Ok((name.trim(), steps.trim(), span)),
        None => Err(Diagnostic::error("expected `NAME lasts STEPS`").at(source, span)),
    };
    let spans = (1..).map_while(|number| source.line_span(number));
    spans.filter(|&span| !source.slice(span).trim().is_empty()).map(line).collect()
}

impl Language for Phases {
    fn names(&self) -> &[&str] {
        &["phases"]
    }

    fn read(&self, source: &Source, _: &Options) -> Result<Reading, Diagnostic> {
        lines(source).map(|_| Reading::default())
    }

    fn answer(&self, job: &mut Job<'_>, questions: &Questions<'_>) -> Result<(), Failure> {
        let phases = lines(job.source)?;
        let mut scope = Scope::new();
        for &(constant, value) in job.constants {
            if phases.iter().all(|&(_, steps, _)| steps != constant) {
                return Err(Diagnostic::error(format!("no phase lasts `{constant}`")).into());
            }
            scope = scope.with_constant(constant, value);
        }
        let mut schedule = Vec::new();
        for (phase, &(_, steps, span)) in phases.iter().enumerate() {
            let set = job.constants.iter().find(|(constant, _)| *constant == steps);
            let steps = set.map_or(steps, |(_, value)| value).parse::<u16>();
            let steps = steps.map_err(|why| Diagnostic::error(why.to_string()).at(job.source, span))?;
            schedule.extend(std::iter::repeat_n(phase, steps.into()));
        }
        let atoms = questions.lower(|atom, source| {
            let phase = phases.iter().position(|(name, ..)| *name == atom.to_string());
            phase.ok_or_else(|| Diagnostic::error("there is no such phase").at(source, atom.span()))
        });
        questions.put_to(&mut Instance { checker: Checker::new(Cycle(schedule)), scope }, &atoms, job)
    }
}

/// The phase at each step of one round.
struct Cycle(Vec<usize>);

impl Model for Cycle {
    type State = usize;
    type Label = ();
    type Atom = usize;
    type Error = Infallible;

    fn initial(&self, out: &mut Sink<usize>) -> Result<(), Infallible> {
        out.extend(self.0.first().map(|_| 0));
        Ok(())
    }

    fn successors(&self, &step: &usize, out: &mut Sink<((), usize)>) -> Result<(), Infallible> {
        out.push(((), (step + 1) % self.0.len()));
        Ok(())
    }

    fn holds(&self, &phase: &usize, &step: &usize) -> Result<bool, Infallible> {
        Ok(self.0[step] == phase)
    }
}

struct Instance {
    checker: Checker<Cycle>,
    scope: Scope,
}

impl Subject for Instance {
    type Atom = usize;
    type Oracle = Checker<Cycle>;

    fn oracle(&mut self) -> &mut Checker<Cycle> {
        &mut self.checker
    }

    fn basis(&self) -> Basis {
        Basis::proved("explicit", "exhaustive search", self.scope.clone())
    }
}

fn main() -> std::io::Result<()> {
    let lights = Source::new("lights.phases", "green lasts 20\namber lasts 3\nred lasts R\n");
    let mut options = Options::default();
    options.requirements.formula = Some("G(amber -> F[0,30] green)".into());
    options.constants.push("R=25,30,35".into());

    let found = Driver::new().with_language(Phases).weaken(lights, &options, &Budget::unlimited());
    print!("{}", report::text(&found));
    std::fs::write("lights.html", report::html(&found))
}
