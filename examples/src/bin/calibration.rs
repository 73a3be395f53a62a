//! Holds two implementations of a calibration loop to their TLA+ model, by their logs.
//!
//! The model is checked exhaustively at small constants. The logs come from the production constants,
//! where it has billions of states. With `--log` or `--faulty-log`, this prints a log for `certes check --trace`.

use std::collections::VecDeque;
use std::error::Error;

use certes_lang_tla::model_check::Conformance;
use certes_lang_tla::{Budget, Config, Difference, Followed, Instance, Options, Pace, Source, Specification};

const WINDOW: usize = 32;
const WARMUP: usize = 4;
const THRESHOLD: usize = 3;
const READINGS: usize = 2_000;

/// Keeps a running count of outliers, where the model counts them afresh.
#[derive(Default)]
struct Calibrator {
    recent: VecDeque<bool>,
    outliers: usize,
    /// The fault: an outlier that leaves the window stays in the count.
    never_forgets: bool,
}

impl Calibrator {
    fn read(&mut self, outlier: bool) {
        if self.recent.len() == WINDOW && self.recent.pop_front() == Some(true) && !self.never_forgets {
            self.outliers -= 1;
        }
        self.recent.push_back(outlier);
        self.outliers += usize::from(outlier);
    }

    fn recalibrate(&mut self) {
        self.recent.clear();
        self.outliers = 0;
    }

    fn mode(&self) -> &'static str {
        match self.recent.len() {
            ..WARMUP => "warming",
            _ if self.outliers >= THRESHOLD => "degraded",
            _ => "trusted",
        }
    }

    /// The window itself is not logged. `Latest` is a definition of the model.
    fn row(&self) -> String {
        format!("{{\"Latest\": {}, \"mode\": \"{}\"}}\n", self.recent.back() == Some(&true), self.mode())
    }
}

fn log(never_forgets: bool) -> String {
    let mut calibrator = Calibrator { never_forgets, ..Calibrator::default() };
    let mut log = calibrator.row();
    for time in 1..=READINGS {
        calibrator.read(time % 23 == 0 || time % 101 == 0);
        log += &calibrator.row();
        if calibrator.mode() == "degraded" {
            calibrator.recalibrate();
            log += &calibrator.row();
        }
    }
    log
}

fn instance(constants: &[(&str, usize)]) -> Result<Instance, Box<dyn Error>> {
    let module = Source::new("Calibration.tla", include_str!("../../models/Calibration.tla"));
    let config = Config::new(&Source::new("Calibration.cfg", include_str!("../../models/Calibration.cfg")));
    let config = constants.iter().fold(config, |config, (name, value)| config.with_constant(*name, value));
    Ok(Instance::new(&Specification::parse(&module, &[]), &config, &Budget::unlimited())?)
}

fn follow(log: &str) -> Result<Followed, Box<dyn Error>> {
    let mut model = instance(&[("Window", WINDOW), ("Warmup", WARMUP), ("Threshold", THRESHOLD)])?;
    let log = model.read_log(&Source::new("log", log))?;
    Ok(model.follow(&log, Pace::Lockstep, &Budget::unlimited())?)
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(flag @ ("--log" | "--faulty-log")) = std::env::args().nth(1).as_deref() {
        print!("{}", log(flag == "--faulty-log"));
        return Ok(());
    }
    let report = instance(&[])?.check(&Options::default(), &Budget::unlimited())?;
    println!("the model holds at small constants: {}", report.holds());
    for (name, never_forgets) in [("the implementation", false), ("the faulty one", true)] {
        let Followed { conformance, nearest, .. } = follow(&log(never_forgets))?;
        match conformance {
            Conformance::Conforms(run) => println!("{name} conforms on all {} rows", run.states.len()),
            Conformance::Departs { row, .. } => println!("{name} departs from the model at row {row}"),
            Conformance::Unknown(reason) => println!("{name} was not decided: {reason}"),
        }
        for Difference { column, logged, model, .. } in
            nearest.iter().flat_map(|nearest| &nearest.differences)
        {
            println!("  {column} is {logged}, where the model has {model}");
        }
    }
    Ok(())
}

#[test]
fn the_model_holds_and_only_the_faulty_log_departs() {
    let report = instance(&[]).unwrap().check(&Options::default(), &Budget::unlimited()).unwrap();
    assert!(report.holds());
    assert!(log(false).contains("degraded"));
    assert!(matches!(follow(&log(false)).unwrap().conformance, Conformance::Conforms(_)));

    // The third outlier comes at reading 69, when the first has left the window.
    let faulty = follow(&log(true)).unwrap();
    assert!(matches!(faulty.conformance, Conformance::Departs { row: 69, .. }));
    let differences =
        faulty.nearest.unwrap().differences.into_iter().map(|each| [each.column, each.logged, each.model]);
    assert_eq!(Vec::from_iter(differences), [["mode", "degraded", "\"trusted\""]]);
}
