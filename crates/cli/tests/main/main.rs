//! The command, run as its users run it.

mod assure;
mod deep_terms;
mod defaults;
#[cfg(target_os = "linux")]
mod endings;
mod export;
mod fret;
mod gate;
mod heyvl;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod logs;
mod lustre;
mod manual;
mod monitor;
#[cfg(unix)]
mod recordings;
mod requirements;
mod saved_forms;
mod scan;
mod stored;
mod timers;
mod tla;
mod verify;
mod weaken;
