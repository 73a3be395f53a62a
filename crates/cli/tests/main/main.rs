//! The command, run as its users run it.

mod assure;
mod export;
mod heyvl;
#[cfg(unix)]
mod manual;
mod scan;
mod stored;
mod tla;
mod verify;
mod weaken;
