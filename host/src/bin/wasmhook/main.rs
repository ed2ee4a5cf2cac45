//! The `wasmhook` command: a thin shell around the library's public API.

mod check;
mod detach;
mod explain;
mod run;
mod setup;
mod terminal;
mod trust;

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser};
use wasmhook::{Environment, Event, Folders, Hooks, Layers, Runtime, Sandbox};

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
    /// Have an agent runtime call wasmhook
    Install(setup::install::Install),
    /// Take wasmhook out of a runtime's settings
    Uninstall(setup::install::Uninstall),
    /// Prove that policy is on, or say what keeps it off
    Doctor(setup::doctor::Doctor),
    /// Let this project's wasmhook.toml have its grants
    Trust(trust::Trust),
    /// Compile the component on stdin, within limits
    #[command(hide = true)]
    Compile,
    /// Do what `run` must not keep the agent waiting for
    #[command(hide = true)]
    Finish(detach::Finish),
}

/// Where the hooks come from.
#[derive(Args, Clone, Default)]
struct Policy {
    /// Use this file instead of the user's and the project's wasmhook.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Policy {
    fn layers(&self, folders: &Folders) -> Layers {
        self.config.as_ref().map_or_else(|| Layers::for_project(folders), Layers::with_config)
    }

    /// The layers for an agent that is started in the current folder.
    fn here(&self) -> Layers {
        self.layers(&Environment::of_process(Runtime::Claude).folders())
    }

    fn hooks(&self, sandbox: Sandbox, event: &Event) -> Hooks {
        Hooks::new(sandbox, self.layers(&event.folders).load())
    }
}

fn sandbox() -> Sandbox {
    Sandbox::one_shot(wasmhook::cache_folder())
        .with_compiler(env::current_exe().unwrap_or_default(), &["compile"])
}

fn block_on<T>(work: impl Future<Output = T>) -> io::Result<T> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work))
}

fn main() -> ExitCode {
    let done = match Command::try_parse() {
        Ok(Command::Run(run)) => return run.answer(None),
        Ok(Command::Explain(explain)) => explain.print(),
        Ok(Command::Check(check)) => check.print(),
        Ok(Command::Install(install)) => install.work(),
        Ok(Command::Uninstall(uninstall)) => uninstall.work(),
        Ok(Command::Doctor(doctor)) => doctor.work(),
        Ok(Command::Trust(trust)) => trust.work(),
        Ok(Command::Compile) => Sandbox::be_compiler().map_err(Into::into),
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
