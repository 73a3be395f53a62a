//! Waits for input no longer than a budget allows.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use certes_base::Budget;

const CHUNK: usize = 1 << 16;
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// Reads what a thread of its own has read. Once the budget is spent, reading fails.
pub(super) struct Patient {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    budget: Budget,
}

impl Patient {
    pub(super) fn new(mut input: impl Read + Send + 'static, budget: &Budget) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(4);
        let mut buffer = vec![0; CHUNK];
        std::thread::Builder::new().spawn(move || {
            loop {
                let chunk = match input.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    read => read.map(|length| buffer[..length].to_vec()),
                };
                if sender.send(chunk).is_err() {
                    return;
                }
            }
        })?;
        Ok(Self { chunks, chunk: Cursor::default(), budget: budget.clone() })
    }
}

impl Read for Patient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.budget.check().map_err(io::Error::other)?;
            match self.chunks.recv_timeout(LOOK_EVERY) {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) => {}
                // An interrupt also ends what feeds a pipe, and that is not the end of its run.
                Err(RecvTimeoutError::Disconnected) => {
                    return self.budget.check().map(|()| 0).map_err(io::Error::other);
                }
            }
        }
        self.chunk.read(buffer)
    }
}
