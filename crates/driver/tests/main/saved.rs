use std::path::{Path, PathBuf};
use std::time::Duration;

use certes_driver::{Budget, Driver, Options, Report, Search, report};

fn example(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(path)
}

/// One report of each shape.
fn reports() -> Vec<Report> {
    let driver = Driver::new();
    let budget = &Budget::unlimited();
    let lift = &example("models/lift.smv");
    let plain = &Options::default();
    let asking = |formula: &str, search| {
        let mut options = Options::default();
        options.requirements.formula = Some(formula.into());
        options.weakening.search = search;
        options
    };
    let mut listed = Options::default();
    listed.requirements.file = Some(example("lift/lift.req"));
    listed.requirements.tick = Some(Duration::from_millis(500));
    let mut timed = listed.clone();
    timed.log.time = Some("time_s".into());
    let mut swept = listed.clone();
    swept.constants.push("travel=2..3".into());
    let two = "G(call -> F[0,2] (floor = wanted & F[0,1] state = idle))";
    let programs =
        ["programs/flawed-maximum.sc", "programs/weak-invariant.sc", "models/pump-flawed.scan"].map(example);
    vec![
        driver.weaken(lift, &asking("G(call -> F[0,8] served)", Search::Strongest), budget),
        driver.weaken(lift, &asking("G(call -> F[0,15] served)", Search::Margin), budget),
        driver.weaken(lift, &asking(two, Search::Pareto), budget),
        driver.weaken(lift, &asking(two, Search::Each), budget),
        driver.weaken(lift, &swept, budget),
        driver.check(lift, plain, budget),
        driver.check(lift, &asking("G nonsense", Search::Strongest), budget),
        driver.weaken_logs(&[example("lift/monday.csv"), example("lift/tuesday.csv")], &timed, budget),
        driver.follow(&example("models/mixer-flawed.scan"), &example("models/mixer.csv"), plain, budget),
        driver.verify(&programs, plain, budget),
        driver.assure(&example("assurance/case.toml"), plain),
    ]
}

#[test]
fn a_report_that_is_read_back_gives_the_same_json_table_and_verdicts() {
    for original in reports() {
        let json = report::json(&original);
        let saved = Report::from_json(&json).unwrap();
        assert_eq!(report::json(&saved), json);
        assert_eq!(report::csv(&saved).lines().count(), saved.rows().len() + 1);
        assert_eq!(report::text(&saved).lines().next(), report::text(&original).lines().next());
        let banner =
            |page: String| page.split("</header>").next().unwrap().split("<nav>").next().unwrap().to_owned();
        assert_eq!(banner(report::html(&saved)), banner(report::html(&original)));
    }
}

#[test]
fn a_page_shows_times_where_a_tick_is_known() {
    let mut options = Options::default();
    options.requirements.formula = Some("G(call -> F[0,4s] served)".into());
    options.requirements.tick = Some(Duration::from_millis(500));
    let page =
        report::html(&Driver::new().weaken(&example("models/lift.smv"), &options, &Budget::unlimited()));
    let (_, bounds) = page.split_once(r#"<section id="bounds">"#).unwrap();
    let (bounds, _) = bounds.split_once("</section>").unwrap();
    assert!(bounds.contains("[0,8] (4s)") && bounds.contains("[0,11] (5.5s)"), "{bounds}");
}
