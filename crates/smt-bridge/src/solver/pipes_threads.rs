//! A child's three pipes where there is no `poll`: a thread for each, which ends with its pipe.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread::Builder;
use std::time::Duration;

/// Whether the bytes are from standard output, and the bytes. None mark its end.
type Chunk = (bool, Vec<u8>);

#[derive(Debug)]
pub(super) struct Pipes {
    input: Sender<Vec<u8>>,
    chunks: Mutex<Receiver<Chunk>>,
}

fn forward(mut pipe: impl Read, is_output: bool, chunks: &SyncSender<Chunk>) {
    let mut buffer = vec![0; 1 << 16];
    loop {
        let read = pipe.read(&mut buffer).unwrap_or(0);
        if chunks.send((is_output, buffer[..read].to_vec())).is_err() || read == 0 {
            return;
        }
    }
}

impl Pipes {
    pub(super) fn new(mut stdin: ChildStdin, stdout: ChildStdout, stderr: ChildStderr) -> io::Result<Self> {
        let (input, pending) = mpsc::channel::<Vec<u8>>();
        let (output, chunks) = mpsc::sync_channel(16);
        let errors = output.clone();
        Builder::new().spawn(move || pending.iter().try_for_each(|bytes| stdin.write_all(&bytes)))?;
        Builder::new().spawn(move || forward(stdout, true, &output))?;
        Builder::new().spawn(move || forward(stderr, false, &errors))?;
        Ok(Self { input, chunks: Mutex::new(chunks) })
    }

    /// Moves what bytes it can, waiting at most `patience`. Fails once the output has ended.
    pub(super) fn pump(
        &mut self,
        input: &mut &[u8],
        output: &mut Vec<u8>,
        errors: &mut Vec<u8>,
        patience: Duration,
    ) -> io::Result<()> {
        let _ = self.input.send(std::mem::take(input).to_vec());
        match self.chunks.get_mut().map_err(|_| ErrorKind::Other)?.recv_timeout(patience) {
            Ok((false, bytes)) => errors.extend(bytes),
            Ok((true, bytes)) if !bytes.is_empty() => output.extend(bytes),
            Err(RecvTimeoutError::Timeout) => {}
            _ => return Err(ErrorKind::UnexpectedEof.into()),
        }
        Ok(())
    }
}
