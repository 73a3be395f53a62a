//! Ctrl-C, and the other signals that ask the command to end.

use std::time::Duration;

use certes_driver::CancelToken;

/// After a second interrupt, the engines have this long to end their child processes. `timeout` and some
/// supervisors send two signals at once.
const LAST_CHANCE: Duration = Duration::from_secs(1);

/// The first interrupt lets the engine report what it has learnt; the second ends the process.
pub(crate) fn cancel_token() -> CancelToken {
    let token = CancelToken::new();
    let shared = token.clone();
    // Without a handler an interrupt still ends the process, only with no report.
    let _ = on_interrupt(move || {
        if shared.is_cancelled() {
            std::thread::sleep(LAST_CHANCE);
            std::process::exit(130);
        }
        shared.cancel();
    });
    token
}

#[cfg(not(unix))]
fn on_interrupt(react: impl Fn() + Send + 'static) -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(react)
}

/// `nohup` protects a run by having it ignore a hang-up, which a handler would undo.
#[cfg(unix)]
fn on_interrupt(react: impl Fn() + Send + 'static) -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let hang_up = (!ignores_hang_up()).then_some(SIGHUP);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| react())).map(drop)
}

/// Safe code cannot ask how a signal is handled. Linux lists those that are ignored, and elsewhere a child, which
/// inherits that, can try it on itself.
#[cfg(unix)]
fn ignores_hang_up() -> bool {
    let listed = || {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
        let ignored = u128::from_str_radix(mask.trim(), 16).ok()?;
        Some(ignored >> (signal_hook::consts::SIGHUP - 1) & 1 == 1)
    };
    listed().unwrap_or_else(|| {
        let survivor = std::process::Command::new("/bin/sh").args(["-c", "kill -s HUP $$"]).output();
        survivor.is_ok_and(|survivor| survivor.status.success())
    })
}
