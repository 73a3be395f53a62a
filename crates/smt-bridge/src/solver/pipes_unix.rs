//! A child's three pipes under one `poll`, so that no thread stands between us and a reply.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

#[derive(Debug)]
pub(super) struct Pipes {
    stdin: ChildStdin,
    stdout: ChildStdout,
    stderr: Option<ChildStderr>,
    buffer: Vec<u8>,
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

impl Pipes {
    pub(super) fn new(stdin: ChildStdin, stdout: ChildStdout, stderr: ChildStderr) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&stdin, true)?;
        rustix::io::ioctl_fionbio(&stderr, true)?;
        Ok(Self { stdin, stdout, stderr: Some(stderr), buffer: vec![0; 1 << 16] })
    }

    /// Moves what bytes it can, waiting at most `patience`. Fails once the output has ended.
    pub(super) fn pump(
        &mut self,
        input: &mut &[u8],
        output: &mut Vec<u8>,
        errors: &mut Vec<u8>,
        patience: Duration,
    ) -> io::Result<()> {
        if !input.is_empty() {
            match self.stdin.write(input) {
                Ok(written) => *input = &input[written..],
                Err(error) if is_transient(&error) => {}
                // What the solver wrote before it stopped reading says more than the broken pipe.
                Err(_) => *input = &[],
            }
        }
        let readable = || PollFd::new(&self.stdout, PollFlags::IN);
        let mut fds = [
            readable(),
            self.stderr.as_ref().map_or_else(readable, |stderr| PollFd::new(stderr, PollFlags::IN)),
            PollFd::new(&self.stdin, PollFlags::OUT),
        ];
        let watched = if input.is_empty() { 2 } else { 3 };
        match poll(&mut fds[..watched], Timespec::try_from(patience).ok().as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let [has_output, has_errors] = [0, 1].map(|at| !fds[at].revents().is_empty());
        if has_errors && let Some(stderr) = &mut self.stderr {
            match stderr.read(&mut self.buffer) {
                Err(error) if is_transient(&error) => {}
                Ok(0) | Err(_) => self.stderr = None,
                Ok(read) => errors.extend_from_slice(&self.buffer[..read]),
            }
        }
        if has_output {
            match self.stdout.read(&mut self.buffer) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(read) => output.extend_from_slice(&self.buffer[..read]),
                Err(error) if is_transient(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
