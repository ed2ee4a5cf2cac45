//! Guards credentials, the agent's own guardrails and a team's paths from the file tools.

mod standard;

use serde::Deserialize;
use wasmhook_sdk::prelude::*;

#[derive(Default, Deserialize)]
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

    fn configure(settings: Self) -> Result<Self> {
        let listed = [&settings.deny_read, &settings.deny_write, &settings.ask_write];
        let standard = settings.credentials || settings.guardrails || !settings.host_paths.is_empty();
        if !standard && listed.iter().all(|patterns| patterns.is_empty()) {
            return Err("nothing is protected: set `deny_read`, `deny_write` or `ask_write`".into());
        }
        Ok(settings)
    }

    fn handle(&self, event: &Event, _host: &dyn Host) -> Result<Response> {
        let objections = event.actions.iter().filter_map(|action| self.objection(event, action));
        Ok(objections.rev().max_by_key(|response| response.decision).unwrap_or_default())
    }
}

impl ProtectPaths {
    fn objection(&self, event: &Event, action: &Action) -> Option<Response> {
        if *action == Action::Opaque {
            let reason = "The tool's input does not say what it would touch. Check its arguments.";
            return Some(Response::ask(reason).rule("opaque"));
        }
        let (folders, path) = (&event.folders, action.path()?);
        let listed =
            |patterns: &[PathPattern]| patterns.iter().any(|pattern| pattern.touches(folders, action));
        let shown = folders.below(&folders.project, path).filter(|rest| !rest.is_empty()).unwrap_or(path);
        let advice = self.reason.as_deref().unwrap_or("Leave it alone, or ask the user.");

        let (decision, rule, reason) = if matches!(action, Action::Read(_) | Action::Search(_)) {
            if self.allow_read.iter().any(|pattern| pattern.matches(folders, path)) {
                return None;
            } else if listed(&self.deny_read) {
                (Decision::Deny, "deny-read", format!("{shown} is protected from reading. {advice}"))
            } else if self.credentials && standard::reads_credentials(folders, action) {
                let advice = "Ask the user for what you need, or read an example file instead.";
                (Decision::Deny, "credentials", format!("{shown} holds credentials. {advice}"))
            } else {
                return None;
            }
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
