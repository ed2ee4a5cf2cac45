//! Stops destructive commands. It judges what a line would run, so that a mention of a command is
//! never mistaken for one.

mod deletes;
mod disks;
mod git;

use serde::Deserialize;
use wasmhook_sdk::prelude::*;
use wasmhook_sdk::shell::{self, Doubt};

const RULES: [&str; 12] = [
    "delete-system",
    "delete-outside",
    "delete-unknown",
    "delete-project",
    "disk-wipe",
    "git-discard",
    "git-history",
    "git-remote",
    "protected-branch",
    "download-run",
    "generated-code",
    "unreadable",
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ShellGuard {
    /// The ids of rules to switch off.
    disable: Vec<String>,
    /// Globs for the branches that take no direct commit or push.
    protected_branches: Vec<String>,
}

impl Plugin for ShellGuard {
    type Settings = Self;
    const GRANTS: &[&str] = &["workspace"];

    fn configure(settings: Self) -> Result<Self> {
        if let Some(unknown) = settings.disable.iter().find(|id| !RULES.contains(&id.as_str())) {
            return Err(format!("there is no rule `{unknown}`; the rules are {}", RULES.join(", ")).into());
        }
        for glob in &settings.protected_branches {
            fast_glob::validate(glob).map_err(|error| format!("`{glob}` is not a valid glob: {error}"))?;
        }
        Ok(settings)
    }

    fn handle(&self, event: &Event, host: &Host) -> Result<Response> {
        let line = shell::analyze(event);
        let doubts = line.doubts.iter().filter_map(|doubt| unseen(*doubt));
        let unexpected =
            line.if_missing.iter().filter(|(folder, _)| !host.exists(folder)).map(|(_, file)| file);
        let files = line
            .files
            .iter()
            .chain(unexpected)
            .flat_map(|file| [deletes::judge(file, &event.folders, host), disks::judge_file(file)]);
        let commands =
            line.commands.iter().flat_map(|command| [disks::judge(command), git::judge(command, host)]);
        let branches = git::protect_branches(&line.commands, &self.protected_branches, host);

        let objections = files.chain(commands).flatten().chain(branches).chain(doubts);
        let enabled = objections
            .filter(|response| response.rule.as_ref().is_none_or(|rule| !self.disable.contains(rule)));
        Ok(Response::strictest(enabled))
    }
}

fn unseen(doubt: Doubt) -> Option<Response> {
    let (rule, reason) = match doubt {
        Doubt::Syntax => (
            "unreadable",
            "This does not parse as a shell command, so it cannot be checked. Check its quotes and brackets.",
        ),
        Doubt::TooComplex => {
            ("unreadable", "This is too complex to be checked. Split it into simpler commands.")
        }
        Doubt::DownloadedCode => (
            "download-run",
            "This runs code straight from the network. Save it and read it first, or use a package manager.",
        ),
        Doubt::GeneratedCode => (
            "generated-code",
            "This runs code that it decodes or edits together, which cannot be checked. Write the commands out.",
        ),
        _ => return None,
    };
    Some(Response::ask(reason).rule(rule))
}

export_plugin!(ShellGuard);

#[cfg(test)]
mod tests;
