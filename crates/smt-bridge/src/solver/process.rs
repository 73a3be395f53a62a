//! One supervised child: text goes in, whole replies come out, and dropping it kills and reaps it.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use certes_base::process::Supervised;

use super::frame::Frame;
use super::pipes::Pipes;
use crate::parse::sexp::MAX_DEPTH;
use crate::{Reason, Solver, SolverError};

/// How often a wait looks at the deadline and for cancellation.
const TICK: Duration = Duration::from_millis(10);
const MAX_REPLY_BYTES: usize = 64 << 20;
const EXCERPT_BYTES: usize = 400;

/// Fails when waiting should end.
pub(super) type Watch<'a> = &'a dyn Fn() -> Result<(), Reason>;

#[derive(Debug)]
pub(super) struct Process {
    child: Supervised,
    pipes: Pipes,
    output: Vec<u8>,
    /// Where the unread part of `output` starts.
    consumed: usize,
    /// The end of standard error.
    errors: Vec<u8>,
}

pub(super) fn excerpt(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(EXCERPT_BYTES)]);
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

impl Process {
    pub(super) fn start(solver: &Solver) -> Result<Self, SolverError> {
        let failed = |cause: String| SolverError::Start { command: solver.to_string(), cause };
        let mut command = Command::new(&solver.program);
        command.args(&solver.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = Supervised::spawn(&mut command, solver.needs_own_group())
            .map_err(|error| failed(error.to_string()))?;
        let (stdin, stdout, stderr) =
            child.take_pipes().ok_or_else(|| failed("it has no pipes".to_owned()))?;
        let pipes = Pipes::new(stdin, stdout, stderr).map_err(|error| failed(error.to_string()))?;
        Ok(Self { child, pipes, output: Vec::new(), consumed: 0, errors: Vec::new() })
    }

    /// Sends as much of `input` as it takes to get the next reply. `(error …)` is an error.
    pub(super) fn reply(&mut self, input: &mut &[u8], watch: Watch<'_>) -> Result<&[u8], SolverError> {
        let mut frame = Frame::default();
        loop {
            let unread = &self.output[self.consumed..];
            let end = frame.scan(unread);
            if unread[frame.start..].starts_with(b"(error") {
                self.consumed += frame.start;
                return Err(self.refusal());
            }
            if unread.len() > MAX_REPLY_BYTES || frame.deepest > MAX_DEPTH {
                return Err(SolverError::Nonsense("it is too long or too deeply nested".to_owned()));
            }
            if let Some(end) = end {
                let start = self.consumed;
                self.consumed += end;
                return Ok(&self.output[start + frame.start..start + end]);
            }
            self.output.drain(..std::mem::take(&mut self.consumed));
            watch().map_err(SolverError::Stopped)?;
            let pumped = self.pipes.pump(input, &mut self.output, &mut self.errors, TICK);
            self.errors.drain(..self.errors.len().saturating_sub(EXCERPT_BYTES));
            if pumped.is_err() {
                let ending =
                    self.child.end().map_or_else(|error| error.to_string(), |status| status.to_string());
                let words = [ending, excerpt(&self.output), excerpt(&self.errors)];
                let words: Vec<_> = words.into_iter().filter(|text| !text.is_empty()).collect();
                return Err(SolverError::Died(words.join("; ")));
            }
        }
    }

    /// Fails if the solver has said more than it was asked, or answered what it has not yet been sent.
    pub(super) fn expect_silence(&self, unsent: &[u8]) -> Result<(), SolverError> {
        match self.output[self.consumed..].trim_ascii() {
            [] if unsent.trim_ascii().is_empty() => Ok(()),
            extra => {
                Err(SolverError::Nonsense(format!("it said more than it was asked: {}", excerpt(extra))))
            }
        }
    }

    /// Solvers quote error messages inconsistently, so the end of one cannot be found with certainty.
    /// The process is discarded after an error, so it is enough to wait a moment for the text.
    fn refusal(&mut self) -> SolverError {
        let started = Instant::now();
        loop {
            let text = &self.output[self.consumed..];
            let end = text.windows(2).position(|pair| pair == b"\")");
            let message = excerpt(&text[b"(error".len()..end.unwrap_or(text.len())]);
            if end.is_some()
                || text.len() > EXCERPT_BYTES
                || started.elapsed() > 5 * TICK
                || self.pipes.pump(&mut &[][..], &mut self.output, &mut self.errors, TICK).is_err()
            {
                return SolverError::Refused(message.trim_start_matches('"').to_owned());
            }
        }
    }
}
