//! Compiles in a child process. Wasmtime's compiler has no limits of its own, and a component of one
//! kilobyte can make it use all of a machine's memory.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::sync::{Mutex, PoisonError};

use super::Sandbox;
use super::engine::settings;
use crate::Failure;

/// A Python plugin, of 18 MB, needs about a third of each.
#[cfg(unix)]
const LIMITS: [(rustix::process::Resource, u64); 3] = {
    use rustix::process::Resource::{Core, Cpu, Data};
    [(Data, 3 << 30), (Cpu, 120), (Core, 0)]
};

/// The exit code for a component that is not valid. Its reason is on stderr.
const INVALID: u8 = 3;

#[derive(Clone)]
pub(super) struct Compiler {
    program: PathBuf,
    args: Vec<String>,
}

pub(super) enum Refusal {
    /// It would end the same way again, at the same cost.
    OverLimits,
    Other(Failure),
}

impl Sandbox {
    /// Compiles in a child process with limits on memory and time, as a host that runs plugins
    /// unread should. The command must be one of this same program that calls [`Sandbox::be_compiler`].
    #[must_use]
    pub fn with_compiler(self, program: impl Into<PathBuf>, args: &[&str]) -> Self {
        let compiler =
            Compiler { program: program.into(), args: args.iter().map(|&arg| arg.to_owned()).collect() };
        Self { compiler: Some(compiler), ..self }
    }

    /// Limits this process, and compiles the component on stdin to stdout.
    pub fn be_compiler() -> io::Result<ExitCode> {
        #[cfg(unix)]
        for (resource, limit) in LIMITS {
            let limits = rustix::process::getrlimit(resource);
            let current = Some(limits.current.map_or(limit, |current| current.min(limit)));
            rustix::process::setrlimit(resource, rustix::process::Rlimit { current, ..limits })?;
        }
        let mut wasm = Vec::new();
        io::stdin().read_to_end(&mut wasm)?;
        match wasmtime::Engine::new(&settings()).and_then(|engine| engine.precompile_component(&wasm)) {
            Ok(code) => {
                io::stdout().write_all(&code).and_then(|()| io::stdout().flush()).map(|()| ExitCode::SUCCESS)
            }
            Err(error) => write!(io::stderr(), "{error:#}").map(|()| INVALID.into()),
        }
    }
}

impl Compiler {
    pub fn compile(&self, wasm: &[u8]) -> Result<Vec<u8>, Refusal> {
        // Each uses every core, and many at once would add their memory up.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);

        let mut command = Command::new(&self.program);
        command.args(&self.args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let ended = command.spawn().and_then(|mut child| {
            child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(wasm))?;
            child.wait_with_output()
        });
        let failure = |why: &dyn std::fmt::Display| {
            Refusal::Other(Failure::Host(format!("the compiler could not run: {why}.")))
        };
        let ended = ended.map_err(|error| failure(&error))?;
        let message = String::from_utf8_lossy(&ended.stderr).into_owned();
        match ended.status.code() {
            Some(0) => Ok(ended.stdout),
            Some(code) if code == i32::from(INVALID) => Err(Refusal::Other(Failure::InvalidPlugin(message))),
            _ if hit_limit(ended.status) => Err(Refusal::OverLimits),
            _ => Err(failure(&ended.status)),
        }
    }
}

/// Running out of memory or stack aborts.
#[cfg(unix)]
fn hit_limit(status: std::process::ExitStatus) -> bool {
    use rustix::process::Signal;
    std::os::unix::process::ExitStatusExt::signal(&status)
        .is_some_and(|signal| [Signal::ABORT, Signal::XCPU].iter().any(|limit| limit.as_raw() == signal))
}

#[cfg(not(unix))]
fn hit_limit(_: std::process::ExitStatus) -> bool {
    false
}
