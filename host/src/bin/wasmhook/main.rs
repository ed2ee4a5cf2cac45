//! The `wasmhook` command: a thin shell around the library's public API.

mod check;
mod detach;
mod explain;
mod run;
mod terminal;

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser};
use wasmhook::{Config, ConfigError, Hooks, Sandbox};

/// Runs an AI coding agent's hooks as sandboxed WebAssembly components.
#[derive(Parser)]
#[command(name = "wasmhook", version)]
enum Command {
    /// Be the hook: read one event on stdin, and print one answer on stdout
    Run(run::Run),
    /// Show how a command or an event would be judged, without side effects
    Explain(explain::Explain),
    /// Validate the config, and compile the plugins that it names
    Check(check::Check),
    /// Do what `run` must not keep the agent waiting for
    #[command(hide = true)]
    Finish(detach::Finish),
}

/// Where the hooks come from.
#[derive(Args, Clone, Default)]
struct Policy {
    /// Use this file instead of the user's wasmhook.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Policy {
    fn load(&self) -> Result<Config, ConfigError> {
        self.config.as_ref().map_or_else(Config::user, Config::load)
    }

    /// The hooks that are in force, which they are even if the config is broken.
    fn hooks(&self, sandbox: Sandbox) -> Hooks {
        Hooks::new(sandbox, self.load().unwrap_or_else(|error| Config::broken(error.into())))
    }
}

fn sandbox() -> Sandbox {
    Sandbox::one_shot(wasmhook::cache_folder())
}

fn block_on<T>(work: impl Future<Output = T>) -> io::Result<T> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work))
}

fn main() -> ExitCode {
    let done = match Command::try_parse() {
        Ok(Command::Run(run)) => return run.answer(None),
        Ok(Command::Explain(explain)) => explain.print(),
        Ok(Command::Check(check)) => check.print(),
        Ok(Command::Finish(finish)) => finish.work(),
        Err(usage) if usage.use_stderr() && is_hook_call() => return run::Run::salvage(&usage),
        Err(usage) => usage.exit(),
    };
    done.unwrap_or_else(|error| {
        eprintln!("error: {}", terminal::plain(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

/// Whether a command line that does not parse may be a runtime calling its hook. The usual exit
/// code for that, 2, would keep an agent from ever stopping.
fn is_hook_call() -> bool {
    let for_people = |word: &_| word != "run" && Command::command().find_subcommand(word).is_some();
    !io::stdin().is_terminal() && env::args_os().nth(1).is_none_or(|word| !for_people(&word))
}
