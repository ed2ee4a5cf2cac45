//! What a runtime's files say about wasmhook, and what is missing from them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use wasmhook::{Readiness, Runtime};

use super::settings::{Installed, Settings};
use super::target::Target;
use super::{opencode, probe};
use crate::check::Finding;
use crate::files::read;

/// What a runtime's files hold.
#[derive(Default)]
pub struct Setup {
    /// Our handlers, each with its file.
    pub ours: Vec<(PathBuf, Installed)>,
    /// All of each file, lowest precedence first.
    pub settings: Vec<(PathBuf, Value)>,
    pub findings: Vec<Finding>,
}

impl Setup {
    pub fn read(target: &'static Target, root: &Path) -> Result<Self> {
        let (mut setup, mut files) = (Self::default(), vec![target.file(None)?, target.file(Some(root))?]);
        match target.runtime {
            Runtime::Claude => files.push(root.join(".claude/settings.local.json")),
            Runtime::Copilot => files.extend([
                target.user_folder()?.join("settings.json"),
                root.join(".github/copilot/settings.json"),
                root.join(".github/copilot/settings.local.json"),
            ]),
            _ => {}
        }
        files.extend(target.managed_file.map(PathBuf::from));
        files.dedup();

        for file in files {
            let Some(text) = read(&file)? else { continue };
            if let Some(launcher) = opencode::launcher(&text) {
                let mut args = vec![
                    "run",
                    "--runtime",
                    "opencode",
                    "--hook-event",
                    "tool.execute.before",
                    "--deadline-ms",
                    "25000",
                ];
                args.extend(launcher.config.iter().flat_map(|config| ["--config", config]));
                let handler = json!({"command": launcher.binary, "args": args});
                setup.ours.push((
                    file.clone(),
                    Installed { event: "tool.execute.before".to_owned(), handler, group: Value::Null },
                ));
                let altered = text != opencode::plugin(&launcher);
                setup.findings.extend(altered.then(|| {
                    Finding::Error(format!("{} is edited or outdated; install again", file.display()))
                }));
                continue;
            }
            match Settings::parse(target, &text, &file) {
                Ok(settings) => {
                    setup.ours.extend(settings.installed().into_iter().map(|ours| (file.clone(), ours)));
                    setup.settings.push((file, settings.value()));
                }
                Err(error) if text.contains("wasmhook") => {
                    setup.findings.push(Finding::Error(format!("{error:#}")))
                }
                Err(_) => {}
            }
        }
        Ok(setup)
    }

    pub fn examine(&self, target: &Target, hooks: &[Readiness], root: &Path) -> Vec<Finding> {
        let (runtime, mut findings) = (target.runtime, self.findings.clone());
        findings.extend(probe::all(target, &self.ours, root));
        findings
            .extend(self.disabled(target, root).into_iter().chain(self.hobbled(runtime)).map(Finding::Error));

        // Our OpenCode plugin passes every event on.
        let is_registered =
            |event| runtime == Runtime::OpenCode || self.ours.iter().any(|(_, ours)| ours.event == event);
        for hook in hooks {
            let wanted = hook.events_on(runtime);
            let missing = wanted.iter().filter(|wanted| !is_registered(wanted.event));
            findings.extend(missing.map(|wanted| {
                Finding::Error(format!(
                    "`{}` needs {}, which is not registered; run `wasmhook install {runtime}`",
                    hook.hook, wanted.event
                ))
            }));
            let idle = wanted.is_empty() && hook.failure.is_none();
            findings.extend(
                idle.then(|| {
                    Finding::Warning(format!("{runtime} has none of the events of `{}`", hook.hook))
                }),
            );
        }
        findings.extend(self.consent(target, root));
        findings
    }
}
