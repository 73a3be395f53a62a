//! Does what `certes weaken --model MODEL --requirements FILE --tick TICK --html PAGE` does, through the driver.

use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use certes_driver::mtl::parse_duration;
use certes_driver::{Budget, Driver, Options, report};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [model, requirements, tick, page] = &arguments[..] else {
        return Err("give a model, a file of requirements, a tick and the page to write".into());
    };

    let mut options = Options::default();
    options.requirements.file = Some(requirements.into());
    options.requirements.tick = Some(parse_duration(tick)?);
    let budget = Budget::unlimited().with_time(Duration::from_secs(60));

    let found = Driver::new().weaken(model, &options, &budget);

    for message in &found.diagnostics {
        eprintln!("{}", message.diagnostic().render(false));
    }
    print!("{}", report::text(&found));
    std::fs::write(page, report::html(&found))?;
    Ok(found.verdict.exit_code().into())
}
