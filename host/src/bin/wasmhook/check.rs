//! `wasmhook check`: validates the config, and compiles what it names.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use wasmhook::{Hooks, Readiness};

use crate::{Policy, block_on, sandbox, terminal};

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    policy: Policy,
}

impl Check {
    pub fn print(self) -> Result<ExitCode> {
        let sandbox = sandbox();
        let all = block_on(Hooks::new(sandbox.clone(), self.policy.load()?).prepare())?;

        let mut lines = vec![match (&self.policy.config, wasmhook::user_config_file()) {
            (Some(file), _) => format!("Config: {}", file.display()),
            (None, Some(file)) if file.exists() => format!("Config: {}", file.display()),
            (None, Some(file)) => {
                format!("Config: none at {}, so only the standard policy applies", file.display())
            }
            (None, None) => "Config: none, so only the standard policy applies".to_owned(),
        }];
        lines.extend(all.iter().flat_map(describe));
        if all.is_empty() {
            lines.push("warning: there are no hooks, so everything passes".to_owned());
        }
        if self.policy.config.is_none() && self.stray_config() {
            lines.push(
                "warning: ./wasmhook.toml is not in force; name it with `--config`, here and in the hook"
                    .to_owned(),
            );
        }
        lines.extend(
            sandbox.cache_problem().map(|why| format!("warning: every run will compile again: {why}")),
        );
        terminal::print(&lines);

        let failed = all.iter().filter(|hook| hook.failure.is_some()).count();
        anyhow::ensure!(failed == 0, "{failed} of {} hooks cannot run", all.len());
        Ok(ExitCode::SUCCESS)
    }

    fn stray_config(&self) -> bool {
        let user = wasmhook::user_config_file().and_then(|file| file.canonicalize().ok());
        std::fs::canonicalize("wasmhook.toml").is_ok_and(|here| Some(here) != user)
    }
}

fn describe(hook: &Readiness) -> Vec<String> {
    let (name, plugin) = (&hook.hook, hook.plugin.as_deref().unwrap_or_default());
    let version = hook.manifest.as_ref().map_or("", |manifest| &manifest.version);
    let status = match &hook.failure {
        Some(failure) => format!("error: {name}: {failure}"),
        None => {
            format!("ok: {name} ({plugin} {version}{})", if hook.snapshot { ", from a snapshot" } else { "" })
        }
    };
    [status]
        .into_iter()
        .chain(hook.warnings.iter().map(|warning| format!("warning: {name}: {warning}")))
        .collect()
}
