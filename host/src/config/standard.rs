//! The standard policy: the hooks that are on with no config at all.

use std::path::{self, Path, PathBuf};

use serde_json::json;

use super::{cache_folder, state_folder, user_config_file};
use crate::{Grant, Hook, Layer, Plugin};

/// `policy_files` are the config and its plugins, which the agent must not change unasked.
pub(super) fn hooks<'a>(policy_files: impl IntoIterator<Item = &'a Path>) -> Vec<Hook> {
    let config_folder = user_config_file().and_then(|file| Some(file.parent()?.to_owned()));
    let host_paths: Vec<_> = [config_folder, cache_folder(), state_folder(), std::env::current_exe().ok()]
        .into_iter()
        .flatten()
        .chain(policy_files.into_iter().filter_map(|file| path::absolute(file).ok()))
        .map(|path: PathBuf| path.to_string_lossy().into_owned())
        .collect();

    let protect_paths = json!({"credentials": true, "guardrails": true, "host_paths": host_paths});
    vec![
        hook("protect-paths", &["tool.before"]).settings(protect_paths),
        hook("secret-guard", &["tool.before", "prompt.submit", "tool.after"]).grant(Grant::Redact),
        hook("shell-guard", &["tool.before"]),
    ]
}

/// Naming the events spares all other events the loading of the plugin.
fn hook(name: &str, events: &[&str]) -> Hook {
    let plugin = Plugin::builtin(name).expect("a built-in plugin");
    Hook::wasm(name, plugin).layer(Layer::Standard).events(events).expect("valid events")
}
