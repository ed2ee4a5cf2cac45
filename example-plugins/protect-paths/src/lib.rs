//! Guards credentials, the agent's own guardrails and a team's paths, from file tools and shell
//! commands alike.

mod found;
mod guessed;
mod lines;
mod standard;
mod touched;
mod trees;

use std::cell::LazyCell;

use serde::Deserialize;
use wasmhook_sdk::Folders;
use wasmhook_sdk::prelude::*;
use wasmhook_sdk::shell::{self, mark};

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ProtectPaths {
    deny_read: Vec<PathPattern>,
    deny_write: Vec<PathPattern>,
    ask_write: Vec<PathPattern>,
    /// Exceptions to `deny_read` and `credentials`.
    allow_read: Vec<PathPattern>,
    reason: Option<String>,
    credentials: bool,
    guardrails: bool,
    /// The host's own files and folders, which count as guardrails. These are paths, not globs.
    host_paths: Vec<String>,
}

impl Plugin for ProtectPaths {
    type Settings = Self;
    const GRANTS: &[&str] = &["workspace"];

    fn configure(settings: Self) -> Result<Self> {
        let listed = [&settings.deny_read, &settings.deny_write, &settings.ask_write];
        let standard = settings.credentials || settings.guardrails || !settings.host_paths.is_empty();
        if !standard && listed.iter().all(|patterns| patterns.is_empty()) {
            return Err("nothing is protected: set `deny_read`, `deny_write` or `ask_write`, or name the hook `protect-paths` to adjust the standard policy".into());
        }
        Ok(settings)
    }

    fn events(&self) -> Vec<String> {
        Vec::from_iter(self.guards_reads().then(|| "tool.after".to_owned()))
    }

    fn wants(&self) -> Vec<String> {
        Vec::from_iter(self.guards_reads().then(|| "redact".to_owned()))
    }

    fn handle(&self, event: &Event, host: &Host) -> Result<Response> {
        let (line, folders) = (shell::analyze(event), &event.folders);
        if event.kind == EventKind::ToolAfter {
            let real = LazyCell::new(|| self.through_links(folders, host, false));
            return Ok(found::redact(event, &line, host, |path: &str| real.hides(folders, path)));
        }
        let patterns = self.deny_read.iter().chain(&self.deny_write).chain(&self.ask_write);
        let guardrails = standard::FOLDERS
            .iter()
            .chain(&["wasmhook.toml"])
            .filter(|_| self.guardrails)
            .map(|name| folders.resolve(name));
        let protected = patterns.flat_map(|pattern| pattern.bases(folders)).chain(guardrails);
        let actions = touched::actions(event, &line, protected, host);

        let real = LazyCell::new(|| self.through_links(folders, host, actions.iter().any(changes)));
        let mut objections =
            Vec::from_iter(actions.iter().filter_map(|action| real.objection(folders, action)));
        if self.guards_reads() {
            let exposed = trees::exposed(event, &line, host, |path: &str| real.hides(folders, path));
            objections
                .extend(exposed.map(|path| trees::objection(folders.in_project(&path).unwrap_or(&path))));
        }
        if self.guardrails && line.commands.iter().any(standard::changes_hooks) {
            objections.push(
                Response::ask("This changes which hooks guard the agent, so a person must approve.")
                    .rule("guardrails"),
            );
        }
        if event.actions.contains(&Action::Opaque) {
            objections.push(
                Response::ask("The tool's input does not say what it would touch. Check its arguments.")
                    .rule("opaque"),
            );
        }
        if line.is_unreadable() {
            objections.push(
                Response::ask("It cannot be told which files this command touches. Simplify it.")
                    .rule("unreadable"),
            );
        }
        Ok(Response::strictest(objections))
    }
}

fn changes(action: &Action) -> bool {
    matches!(action, Action::Write(_) | Action::Delete(_))
}

impl ProtectPaths {
    fn guards_reads(&self) -> bool {
        self.credentials || !self.deny_read.is_empty()
    }

    /// Whether a file must not be read.
    fn hides(&self, folders: &Folders, path: &str) -> bool {
        self.read_rule(folders, &Action::Read(path.to_owned())).is_some()
    }

    /// The rule against a read or a search, if there is one.
    fn read_rule(&self, folders: &Folders, action: &Action) -> Option<&'static str> {
        let (path, listed) = (action.path()?, |pattern: &PathPattern| pattern.touches(folders, action));
        let rule = match self.deny_read.iter().any(listed) {
            true => "deny-read",
            false => {
                (self.credentials && standard::reads_credentials(folders, action)).then_some("credentials")?
            }
        };
        (!self.allow_read.iter().any(|pattern| pattern.matches(folders, path))).then_some(rule)
    }

    /// The same settings, also covering wherever a protected path is a link to.
    fn through_links(&self, folders: &Folders, host: &Host, for_changes: bool) -> Self {
        let mut real = self.clone();
        for patterns in [&mut real.deny_read, &mut real.deny_write, &mut real.ask_write, &mut real.allow_read]
        {
            for pattern in patterns.clone() {
                let moved = pattern
                    .bases(folders)
                    .into_iter()
                    .filter_map(|base| Some(host.resolve(&base)).filter(|real| *real != base));
                patterns.extend(moved.map(|base| pattern.starting_at(base)));
            }
        }
        real.host_paths.extend(
            self.host_paths.iter().filter(|_| for_changes).map(|path| host.resolve(&folders.resolve(path))),
        );
        real
    }

    fn objection(&self, folders: &Folders, action: &Action) -> Option<Response> {
        let listed =
            |patterns: &[PathPattern]| patterns.iter().any(|pattern| pattern.touches(folders, action));
        // A search is objected to for what its filter names, if it has one.
        let named = action.reach(folders).pop()?;
        let shown = mark::show(folders.in_project(&named).filter(|rest| !rest.is_empty()).unwrap_or(&named));
        let advice = self.reason.as_deref().unwrap_or("Leave it alone, or ask the user.");

        let (decision, rule, reason) = if !changes(action) {
            let rule = self.read_rule(folders, action)?;
            let reason = match rule {
                "deny-read" => format!("{shown} is protected from reading. {advice}"),
                _ => format!(
                    "{shown} holds credentials. Ask the user for what you need, or read an example file instead."
                ),
            };
            (Decision::Deny, rule, reason)
        } else if listed(&self.deny_write) {
            (Decision::Deny, "deny-write", format!("{shown} is protected from changes. {advice}"))
        } else if listed(&self.ask_write) {
            (Decision::Ask, "ask-write", format!("Changing {shown} needs a person's approval. {advice}"))
        } else if self.guardrails && standard::changes_guardrails(folders, action, &self.host_paths) {
            (
                Decision::Ask,
                "guardrails",
                format!("{shown} is one of the agent's guardrails, so a person must approve."),
            )
        } else {
            return None;
        };
        Some(Response::new(decision, reason).rule(rule))
    }
}

export_plugin!(ProtectPaths);

#[cfg(test)]
mod tests;
