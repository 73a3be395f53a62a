//! The driver as a library user meets it. The command's tests cover each job at length.

mod jobs;
mod saved;
