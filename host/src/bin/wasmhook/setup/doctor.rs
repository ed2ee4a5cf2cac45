//! `wasmhook doctor`: finds what leaves policy silently off.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use wasmhook::{Environment, Readiness, Runtime};

use super::handler::Launcher;
use super::settings::{Installed, Settings};
use super::target::Target;
use super::{http, opencode, probe};
use crate::Policy;
use crate::check::{Finding, list, survey};
use crate::files::read;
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

/// What a runtime's files hold.
#[derive(Default)]
struct Setup {
    /// Our handlers, each with its file.
    ours: Vec<(PathBuf, Installed)>,
    /// All of each file, lowest precedence first.
    settings: Vec<(PathBuf, Value)>,
    findings: Vec<Finding>,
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

impl Setup {
    fn read(target: &'static Target, root: &Path) -> Result<Self> {
        let (mut setup, mut files) = (Self::default(), vec![target.file(None)?, target.file(Some(root))?]);
        match target.runtime {
            Runtime::Claude => files.push(root.join(".claude/settings.local.json")),
            Runtime::Copilot => files.extend([
                target.user_folder()?.join("settings.json"),
                root.join(".github/copilot/settings.json"),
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

    fn examine(&self, target: &Target, hooks: &[Readiness], root: &Path) -> Vec<Finding> {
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
        if runtime == Runtime::Codex && !codex_config(target).contains("trusted_hash") {
            findings.push(Finding::Warning(
                "Codex has no approved hooks, and skips ours until you approve them with /hooks".to_owned(),
            ));
        }
        findings
    }

    /// The runtime's own switches. Of two files that set one, the later wins.
    fn disabled(&self, target: &Target, root: &Path) -> Vec<String> {
        let switches =
            [("/disableAllHooks", true), ("/allowManagedHooksOnly", true), ("/hooksConfig/enabled", false)];
        let is_managed = self
            .ours
            .iter()
            .any(|(file, _)| target.managed_file.is_some_and(|managed| file == Path::new(managed)));
        let thrown = switches.into_iter().filter(|_| !is_managed).filter_map(|(pointer, off)| {
            let (file, value) =
                self.settings.iter().rev().find_map(|(file, all)| Some((file, all.pointer(pointer)?)))?;
            (*value == off).then(|| {
                format!("`{}` in {} switches our hooks off", pointer[1..].replace('/', "."), file.display())
            })
        });
        let lists_us = |all: &Value| {
            all["hooksConfig"]["disabled"]
                .as_array()
                .is_some_and(|names| names.iter().any(|name| name.to_string().contains("wasmhook")))
        };
        let listed = self
            .settings
            .iter()
            .filter(|(_, all)| lists_us(all))
            .map(|(file, _)| format!("`hooksConfig.disabled` in {} lists wasmhook", file.display()));

        let project = read(&root.join(".codex/config.toml"))
            .ok()
            .flatten()
            .filter(|_| target.runtime == Runtime::Codex);
        let codex = [project.unwrap_or_default(), codex_config(target)]
            .map(|text| toml::from_str::<Value>(&text).unwrap_or_default());
        let is_off = |key: &&str| codex.iter().find_map(|all| all["features"][key].as_bool()) == Some(false);
        let features = ["hooks", "codex_hooks"]
            .into_iter()
            .filter(is_off)
            .map(|key| format!("`features.{key}` in Codex's config.toml switches hooks off"));
        let lists =
            Vec::from_iter(self.settings.iter().filter_map(|(_, all)| all["allowedHttpHookUrls"].as_array()));
        let is_allowed = |url: &str| {
            let mut patterns = lists.iter().copied().flatten().filter_map(Value::as_str);
            lists.is_empty() || patterns.any(|pattern| http::matches(pattern, url))
        };
        let barred = self
            .ours
            .iter()
            .filter_map(|(_, ours)| ours.handler["url"].as_str())
            .find(|url| !is_allowed(url));
        let barred = barred.map(|url| format!("`allowedHttpHookUrls` does not allow {url}"));
        thrown.chain(listed).chain(features).chain(barred).collect()
    }

    /// Edits that keep our handlers from seeing, or from stopping, every call.
    fn hobbled(&self, runtime: Runtime) -> Vec<String> {
        let mut found = Vec::new();
        for (file, Installed { event, handler, group }) in &self.ours {
            let narrowed =
                group["matcher"].as_str().is_some_and(|matcher| !matches!(matcher, "" | "*" | ".*"));
            let key = [
                ("matcher", narrowed),
                ("if", !handler["if"].is_null()),
                ("async", handler["async"] == true),
            ]
            .into_iter()
            .find(|(_, set)| *set);
            found.extend(key.map(|(key, _)| {
                format!(
                    "our {event} hook in {} has `{key}`, so it cannot stop every call; install again",
                    file.display()
                )
            }));
        }
        let is_invalid = |group: &Value| {
            let is_known = |handler: &Value| {
                ["command", "http", "mcp_tool", "prompt", "agent"].iter().any(|kind| handler["type"] == *kind)
            };
            let handlers = group["hooks"]
                .as_array()
                .filter(|_| group["matcher"].is_null() || group["matcher"].is_string());
            handlers.is_none_or(|handlers| {
                handlers.iter().any(|handler| !is_known(handler) || handler["timeout"].is_string())
            })
        };
        for (file, all) in self
            .settings
            .iter()
            .filter(|(file, _)| runtime == Runtime::Claude && self.ours.iter().any(|(own, _)| own == file))
        {
            if ["PreToolUse", "PermissionRequest"]
                .iter()
                .filter_map(|event| all["hooks"][event].as_array())
                .flatten()
                .any(is_invalid)
            {
                found.push(format!(
                    "another hook in {} is not valid, for which Claude Code drops the whole file",
                    file.display()
                ));
            }
        }
        found
    }
}

fn codex_config(target: &Target) -> String {
    let file = target
        .user_folder()
        .ok()
        .filter(|_| target.runtime == Runtime::Codex)
        .map(|folder| folder.join("config.toml"));
    file.and_then(|file| read(&file).ok()?).unwrap_or_default()
}
