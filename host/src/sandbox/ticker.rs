//! Advances the engine's epoch while any plugin runs, and sleeps while none does.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

/// A busy plugin looks at the clock, and lets other tasks run, this often.
const TICK: Duration = Duration::from_millis(2);

/// It has a thread of its own, since a plugin could starve a task.
pub(super) struct Ticker {
    running: Arc<AtomicUsize>,
    thread: Thread,
}

/// Keeps the ticker going while it lives.
pub(super) struct Ticking<'a>(&'a AtomicUsize);

impl Ticker {
    pub fn start(engine: &Engine) -> io::Result<Self> {
        let running = Arc::new(AtomicUsize::new(0));
        let (engine, watched) = (engine.weak(), Arc::downgrade(&running));
        let tick = move || {
            engine.upgrade()?.increment_epoch();
            Some(watched.upgrade()?.load(Ordering::SeqCst))
        };
        let thread =
            thread::Builder::new().name("wasmhook-epoch".into()).stack_size(128 << 10).spawn(move || {
                while let Some(running) = tick() {
                    // A call during the last sleep has left a token, so a steady stream of short calls
                    // never pays to wake this thread.
                    if running == 0 {
                        thread::park();
                    }
                    thread::sleep(TICK);
                }
            })?;
        Ok(Self { running, thread: thread.thread().clone() })
    }

    pub fn ticking(&self) -> Ticking<'_> {
        self.running.fetch_add(1, Ordering::SeqCst);
        self.thread.unpark();
        Ticking(&self.running)
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        // Let go of the shared count first, so that the thread finds it gone and ends.
        self.running = Arc::default();
        self.thread.unpark();
    }
}
