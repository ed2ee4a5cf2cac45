//! `wasmhook install` and `wasmhook uninstall`.

use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Args;
use wasmhook::{Environment, Hooks, Registration, Runtime};

use super::handler::Launcher;
use super::settings::Settings;
use super::target::Target;
use super::{opencode, read, replace};
use crate::{Policy, block_on, sandbox, terminal};

#[derive(Args)]
pub struct Uninstall {
    /// claude, codex, gemini, copilot, cursor or opencode
    runtime: Runtime,
    /// Change this project's settings instead of the user's
    #[arg(long)]
    project: bool,
}

#[derive(Args)]
pub struct Install {
    #[command(flatten)]
    place: Uninstall,
    /// Change nothing, and print the settings, as for an administrator's managed file
    #[arg(long)]
    print: bool,
    /// The command for the runtime to start, instead of this binary's path
    #[arg(long, value_name = "COMMAND")]
    binary: Option<String>,
    #[command(flatten)]
    policy: Policy,
}

impl Uninstall {
    fn locate(&self) -> Result<(&'static Target, PathBuf)> {
        let (target, root) =
            (Target::of(self.runtime)?, Environment::of_process(self.runtime).folders().project);
        Ok((target, target.file(self.project.then_some(Path::new(&root)))?))
    }

    pub fn work(self) -> Result<ExitCode> {
        let (target, file) = self.locate()?;
        let text = read(&file)?.unwrap_or_default();
        let (present, rest) = if self.runtime == Runtime::OpenCode {
            (opencode::launcher(&text).is_some(), None)
        } else {
            let settings = Settings::parse(target, &text, &file)?;
            let present = !settings.installed().is_empty();
            settings.set(&[]).with_context(|| format!("{} is left as it is", file.display()))?;
            let is_empty = target.owns_file()
                && settings.value()["hooks"].as_object().is_some_and(|events| events.is_empty());
            (present, (!is_empty).then(|| settings.text()))
        };
        match rest {
            _ if !present => {}
            Some(text) => replace(&file, text.as_bytes())?,
            None => fs::remove_file(&file)?,
        }
        terminal::print(&[format!(
            "wasmhook {} {}.",
            if present { "is removed from" } else { "is not in" },
            file.display()
        )]);
        Ok(ExitCode::SUCCESS)
    }
}

impl Install {
    pub fn work(self) -> Result<ExitCode> {
        let ((target, file), runtime) = (self.place.locate()?, self.place.runtime);
        let text_of =
            |path: PathBuf| path.into_os_string().into_string().ok().context("the path is not UTF-8");
        let launcher = Launcher {
            binary: self.binary.map_or_else(|| text_of(env::current_exe()?), Ok)?,
            config: self.policy.config.as_ref().map(|file| text_of(path::absolute(file)?)).transpose()?,
        };

        // Compiling now makes the first call fast, and shows which events the plugins want.
        let config = self.policy.here().load();
        let broken: Vec<_> =
            config.sources().iter().filter_map(|source| Some(source.error.as_ref()?.to_string())).collect();
        let hooks = block_on(Hooks::new(sandbox(), config).prepare())?;
        let mut events: Vec<Registration> = runtime.usual_events().collect();
        for wanted in hooks.iter().flat_map(|hook| hook.events_on(runtime)) {
            events.extend((!events.contains(&wanted)).then_some(wanted));
        }

        let old = if self.print { None } else { read(&file)? };
        let new = if runtime == Runtime::OpenCode {
            ensure!(
                old.as_deref().is_none_or(|text| opencode::launcher(text).is_some()),
                "{} is not ours, and is left as it is",
                file.display()
            );
            opencode::plugin(&launcher)
        } else {
            let settings = Settings::parse(target, old.as_deref().unwrap_or_default(), &file)?;
            let handlers = events
                .iter()
                .map(|event| Ok((event.event, launcher.handler(runtime, *event)?)))
                .collect::<Result<Vec<_>>>()?;
            settings.set(&handlers).with_context(|| format!("{} is left as it is", file.display()))?;
            settings.text()
        };
        if self.print {
            print!("{new}");
            return Ok(ExitCode::SUCCESS);
        }
        if old.as_ref() != Some(&new) {
            replace(&file, new.as_bytes())?;
        }

        let failures =
            hooks.iter().filter_map(|hook| Some(format!("{}: {}", hook.hook, hook.failure.as_ref()?)));
        let mut lines = vec![format!("wasmhook is in {}, with {} hooks.", file.display(), hooks.len())];
        lines.extend(
            broken
                .into_iter()
                .chain(failures)
                .map(|fault| format!("warning: gates deny until this is mended: {fault}")),
        );
        lines.push(format!("{} `wasmhook doctor` checks that it is on.", target.next_step));
        terminal::print(&lines);
        Ok(ExitCode::SUCCESS)
    }
}
