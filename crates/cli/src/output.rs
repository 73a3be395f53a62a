//! Everything that reaches the terminal.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use certes_driver::report::{Alert, Command};
use certes_driver::{Progress, Report, Verdict, report};

const CLEAR_LINE: &str = "\r\x1b[2K";

/// Prints the report and gives its exit code.
pub(crate) fn finish(report: &Report, json: bool) -> ExitCode {
    match print(report, json) {
        // A reader that left early, such as `head`, changes no verdict.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "error: cannot write the report: {error}");
            Verdict::Rejected.exit_code().into()
        }
        _ => report.verdict.exit_code().into(),
    }
}

/// Prints a violation at once. An output that fails is reported with the report.
pub(crate) fn alert(alert: &Alert, json: bool) {
    let _ = writeln!(io::stdout(), "{}", if json { alert.to_json() } else { alert.to_string() });
}

fn print(report: &Report, json: bool) -> io::Result<()> {
    let mut errors = io::stderr().lock();
    let terminal = errors.is_terminal();
    if terminal {
        let _ = errors.write_all(CLEAR_LINE.as_bytes());
    }
    let mut out = BufWriter::new(io::stdout().lock());
    if json && report.command == Some(Command::Monitor) {
        out.write_all(report.to_json_line().as_bytes())?;
    } else if json {
        out.write_all(report::json(report).as_bytes())?;
    } else {
        let colour = terminal && std::env::var_os("NO_COLOR").is_none();
        for message in &report.diagnostics {
            // The report is still wanted where the diagnostics have no reader.
            let _ = writeln!(errors, "{}", message.diagnostic().render(colour));
        }
        out.write_all(report::text(report).as_bytes())?;
    }
    out.flush()
}

/// A listener that keeps one line of progress on standard error, if that is a terminal.
pub(crate) fn progress_line() -> Option<impl Fn(Progress<'_>) + Send + Sync> {
    const EVERY: Duration = Duration::from_millis(250);
    let started = Instant::now();
    let last_shown = Mutex::new(started);
    io::stderr().is_terminal().then_some(move |progress: Progress<'_>| {
        if let Ok(mut last_shown) = last_shown.try_lock()
            && last_shown.elapsed() >= EVERY
        {
            *last_shown = Instant::now();
            let _ = write!(io::stderr(), "{CLEAR_LINE}{progress} ({} s)", started.elapsed().as_secs());
        }
    })
}
