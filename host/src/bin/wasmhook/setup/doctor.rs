//! `wasmhook doctor`: finds what leaves policy silently off.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use wasmhook::{Environment, Runtime};

use super::found::Setup;
use super::handler::Launcher;
use super::target::Target;
use crate::Policy;
use crate::check::{Finding, list, survey};
use crate::terminal::Output;

#[derive(Args)]
pub struct Doctor {
    /// Look at this runtime alone, instead of all in which wasmhook is found
    runtime: Option<Runtime>,
    #[command(flatten)]
    policy: Policy,
    #[command(flatten)]
    output: Output,
}

impl Doctor {
    pub fn work(self) -> Result<ExitCode> {
        let root = PathBuf::from(Environment::of_process(Runtime::Claude).folders().project);
        let targets = self
            .runtime
            .map_or(Ok(Target::all()), |runtime| Target::of(runtime).map(std::slice::from_ref))?;
        let mut setups = targets
            .iter()
            .map(|target| Ok((target, Setup::read(target, &root)?)))
            .collect::<Result<Vec<_>>>()?;
        setups.retain(|(_, setup)| !setup.ours.is_empty() || !setup.findings.is_empty());

        let (mut lines, mut faults, mut surveyed) = (Vec::new(), 0, None);
        let mut sections = Vec::new();
        let mut report = |heading: &str, findings: &[Finding]| {
            let as_error = |finding: &Finding| match finding {
                Finding::Mistake(text) => Finding::Error(text.clone()),
                other => other.clone(),
            };
            let findings = Vec::from_iter(findings.iter().map(as_error));
            sections.push(json!({"about": heading, "findings": findings}));
            faults += findings.iter().filter(|finding| finding.is_fault()).count();
            lines.extend(
                [format!("{heading}:")]
                    .into_iter()
                    .chain(findings.iter().map(|finding| format!("  {finding}"))),
            );
        };
        for (target, setup) in &setups {
            // What counts is the config that the runtime's own command line names.
            let named = setup
                .ours
                .iter()
                .find_map(|(_, ours)| Launcher::of(&ours.handler)?.config)
                .map(PathBuf::from);
            let config = named.or(self.policy.config.clone());
            if surveyed.as_ref().is_none_or(|(last, _)| *last != config) {
                let (findings, hooks) = survey(&Policy { config: config.clone() })?;
                report("Policy", &findings);
                surveyed = Some((config, hooks));
            }
            report(
                target.runtime.name(),
                &setup.examine(target, surveyed.as_ref().map_or(&[], |(_, hooks)| hooks), &root),
            );
        }
        if setups.is_empty() {
            report("Policy", &survey(&self.policy)?.0);
            let name = self.runtime.map_or("RUNTIME", Runtime::name);
            report(
                "Runtimes",
                &[Finding::Error(format!("wasmhook is not installed; run `wasmhook install {name}`"))],
            );
        }
        let hooks = list(surveyed.as_ref().map_or(&[], |(_, hooks)| hooks));
        self.output.print(&lines, &json!({"ok": faults == 0, "sections": sections, "hooks": hooks}));
        ensure!(faults == 0, "policy is not fully on: {faults} fault(s)");
        Ok(ExitCode::SUCCESS)
    }
}
