//! Where each runtime keeps its hooks, and in what form.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wasmhook::Runtime;

pub struct Target {
    pub runtime: Runtime,
    /// The variable that moves the user's folder, what it then lacks, and the folder under the home.
    user_folder: (&'static str, &'static str, &'static str),
    user_file: &'static str,
    project_file: &'static str,
    /// An administrator's file on Linux, which `--print` is for.
    pub managed_file: Option<&'static str>,
    /// Whether handlers sit in groups that have a `matcher`, as in Claude's settings.
    pub grouped: bool,
    pub allows_comments: bool,
    /// What is left for the user to do.
    pub next_step: &'static str,
}

static TARGETS: [Target; 6] = [
    Target {
        runtime: Runtime::Claude,
        user_folder: ("CLAUDE_CONFIG_DIR", "", ".claude"),
        user_file: "settings.json",
        project_file: ".claude/settings.json",
        managed_file: Some("/etc/claude-code/managed-settings.json"),
        grouped: true,
        allows_comments: false,
        next_step: "Restart any Claude Code session that is open.",
    },
    Target {
        runtime: Runtime::Codex,
        user_folder: ("CODEX_HOME", "", ".codex"),
        user_file: "hooks.json",
        project_file: ".codex/hooks.json",
        managed_file: None,
        grouped: true,
        allows_comments: false,
        next_step: "Start Codex, and approve the hooks with /hooks. Until then Codex skips them without a word.",
    },
    Target {
        runtime: Runtime::Gemini,
        user_folder: ("GEMINI_CLI_HOME", ".gemini", ".gemini"),
        user_file: "settings.json",
        project_file: ".gemini/settings.json",
        managed_file: Some("/etc/gemini-cli/settings.json"),
        grouped: true,
        allows_comments: true,
        next_step: "Restart Gemini CLI. It runs no hook at all in a folder that you do not trust.",
    },
    Target {
        runtime: Runtime::Copilot,
        user_folder: ("COPILOT_HOME", "", ".copilot"),
        user_file: "hooks/wasmhook.json",
        project_file: ".github/hooks/wasmhook.json",
        managed_file: Some("/etc/github-copilot/policy.d/wasmhook.json"),
        grouped: false,
        allows_comments: false,
        next_step: "Restart Copilot CLI. It runs a project's hooks only in a folder that you trust.",
    },
    Target {
        runtime: Runtime::Cursor,
        user_folder: ("", "", ".cursor"),
        user_file: "hooks.json",
        project_file: ".cursor/hooks.json",
        managed_file: Some("/etc/cursor/hooks.json"),
        grouped: false,
        allows_comments: false,
        next_step: "Restart Cursor, and try one command that should be denied and one that should not: wasmhook has not been tested with Cursor.",
    },
    Target {
        runtime: Runtime::OpenCode,
        user_folder: ("XDG_CONFIG_HOME", "opencode", ".config/opencode"),
        user_file: "plugins/wasmhook.js",
        project_file: ".opencode/plugins/wasmhook.js",
        managed_file: None,
        grouped: false,
        allows_comments: false,
        next_step: "Restart OpenCode.",
    },
];

impl Target {
    pub fn all() -> &'static [Self] {
        &TARGETS
    }

    pub fn of(runtime: Runtime) -> Result<&'static Self> {
        let found = TARGETS.iter().find(|target| target.runtime == runtime);
        found.with_context(|| {
            format!(
                "{runtime} has no settings file for hooks; register the Node or Python adapter on its session"
            )
        })
    }

    pub fn user_folder(&self) -> Result<PathBuf> {
        let (variable, below, in_home) = self.user_folder;
        let moved = Some(variable)
            .filter(|name| !name.is_empty())
            .and_then(env::var_os)
            .filter(|folder| !folder.is_empty());
        moved
            .map(|folder| Path::new(&folder).join(below))
            .or_else(|| Some(env::home_dir()?.join(in_home)))
            .context("there is no home folder")
    }

    /// The project's file if there is a project, else the user's.
    pub fn file(&self, project: Option<&Path>) -> Result<PathBuf> {
        project.map_or_else(
            || Ok(self.user_folder()?.join(self.user_file)),
            |root| Ok(root.join(self.project_file)),
        )
    }

    /// Whether the file is ours alone.
    pub fn owns_file(&self) -> bool {
        self.user_file.contains("wasmhook")
    }
}
