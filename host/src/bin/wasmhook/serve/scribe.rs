//! Writes the server's audit lines in batches, so that no event waits for the disk.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use wasmhook::Audit;

/// A line may be lost if the server is killed within this time of its answer.
const DELAY: Duration = Duration::from_millis(5);

const MAX_WAITING: usize = 4096;
const BATCH_BYTES: usize = 32 << 10;

type Line = (Arc<Audit>, Vec<u8>);

pub struct Scribe(SyncSender<Line>);

impl Scribe {
    /// The thread ends when the scribe has been dropped and all is written.
    pub fn start() -> io::Result<(Self, JoinHandle<()>)> {
        let (sender, lines) = mpsc::sync_channel(MAX_WAITING);
        Ok((
            Self(sender),
            thread::Builder::new().name("wasmhook-audit".into()).spawn(move || write_batches(&lines))?,
        ))
    }

    /// A long line, or one for which there is no room, is written at once.
    pub fn note(&self, audit: &Arc<Audit>, line: Vec<u8>) {
        let unsent = match line.len() {
            0 => return,
            1..BATCH_BYTES => self.0.try_send((audit.clone(), line)),
            _ => Err(TrySendError::Full((audit.clone(), line))),
        };
        if let Err(TrySendError::Full((audit, line))) = unsent {
            let _ = tokio::task::block_in_place(|| audit.append(&line));
        }
    }
}

fn write_batches(lines: &Receiver<Line>) {
    let mut failing = false;
    let mut write = |(audit, batch): Line| {
        let written = audit.append(&batch);
        if let (Err(error), false) = (&written, failing) {
            eprintln!("warning: the audit log cannot be written: {error}");
        }
        failing = written.is_err();
    };
    while let Ok(mut batch) = lines.recv() {
        thread::sleep(DELAY);
        for next in lines.try_iter() {
            if next.0 == batch.0 && batch.1.len() < BATCH_BYTES {
                batch.1.extend(next.1);
            } else {
                write(std::mem::replace(&mut batch, next));
            }
        }
        write(batch);
    }
}
