//! The settings of a runtime that switch our hooks off, or keep them from stopping a call.

use std::env;
use std::path::Path;

use serde_json::Value;
use wasmhook::Runtime;

use super::found::Setup;
use super::http;
use super::settings::Installed;
use super::target::Target;
use crate::files::read;

/// The variables that switch hooks off, and their values that do.
const VARIABLES: [(Runtime, &str, &[&str]); 3] = [
    (Runtime::Gemini, "GEMINI_RESTRICTED_MODE", &["true"]),
    (Runtime::Gemini, "GEMINI_CLI_TRUST_WORKSPACE", &["false"]),
    (Runtime::OpenCode, "OPENCODE_PURE", &["1", "true"]),
];

impl Setup {
    /// The runtime's own switches. Of two files that set one, the later wins.
    pub fn disabled(&self, target: &Target, root: &Path) -> Vec<String> {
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

        let codex = match target.runtime {
            Runtime::Codex => vec![read_toml(&root.join(".codex/config.toml")), codex_config(target)],
            _ => Vec::new(),
        };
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
        let variables = VARIABLES.iter().filter(|(runtime, name, off)| {
            *runtime == target.runtime
                && env::var(name).is_ok_and(|value| off.contains(&value.to_lowercase().as_str()))
        });
        let variables =
            variables.map(|(_, name, _)| format!("{name} in the environment switches our hooks off"));
        thrown.chain(listed).chain(features).chain(barred).chain(variables).collect()
    }

    /// Edits that keep our handlers from seeing, or from stopping, every call.
    pub fn hobbled(&self, runtime: Runtime) -> Vec<String> {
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

pub fn codex_config(target: &Target) -> Value {
    target.user_folder().map(|folder| read_toml(&folder.join("config.toml"))).unwrap_or_default()
}

/// Null if it cannot be read.
fn read_toml(file: &Path) -> Value {
    read(file).ok().flatten().and_then(|text| toml::from_str(&text).ok()).unwrap_or_default()
}
