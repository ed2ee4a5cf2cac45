//! What a person must agree to in a runtime before it runs our hooks.

use std::env;
use std::path::Path;

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;
use wasmhook::Runtime;

use super::found::Setup;
use super::switches::codex_config;
use super::target::Target;
use crate::check::Finding;
use crate::files::read;

impl Setup {
    pub fn consent(&self, target: &Target, root: &Path) -> Option<Finding> {
        match target.runtime {
            Runtime::Codex => self.codex_approval(target),
            Runtime::Gemini => self.gemini_trust(target, root),
            // Its keys are digests that we cannot work out.
            Runtime::Copilot => {
                let (file, _) = self.settings.iter().find(|(_, all)| all["disabledHooks"][0].is_string())?;
                Some(Finding::Warning(format!("`disabledHooks` in {} may list ours", file.display())))
            }
            _ => None,
        }
    }

    /// Codex keeps a record for each handler, under `FILE:event_name:GROUP:HANDLER`.
    fn codex_approval(&self, target: &Target) -> Option<Finding> {
        let config = codex_config(target);
        let plain = |key: &str| key.replace('_', "").to_lowercase();
        let records = Vec::from_iter(self.ours.iter().map(|(file, ours)| {
            let groups =
                self.settings.iter().find(|(own, _)| own == file)?.1["hooks"][&ours.event].as_array()?;
            let group = groups.iter().position(|group| *group == ours.group)?;
            let handler =
                ours.group["hooks"].as_array()?.iter().position(|handler| *handler == ours.handler)?;
            let key = plain(&format!("{}:{}:{group}:{handler}", file.display(), ours.event));
            Some(config["hooks"]["state"].as_object()?.iter().find(|(other, _)| plain(other) == key)?.1)
        }));
        if records.iter().flatten().any(|record| record["enabled"] == false) {
            return Some(Finding::Error(
                "one of our hooks is disabled in Codex; enable it with /hooks".to_owned(),
            ));
        }
        let is_approved =
            records.iter().all(|record| record.is_some_and(|record| record["trusted_hash"].is_string()));
        (!is_approved)
            .then(|| Finding::Warning("Codex skips our hooks until you approve them with /hooks".to_owned()))
    }

    /// The longest rule above the folder counts. Without one, Gemini asks when it starts.
    fn gemini_trust(&self, target: &Target, root: &Path) -> Option<Finding> {
        let enabled = self
            .settings
            .iter()
            .rev()
            .find_map(|(_, all)| all["security"]["folderTrust"]["enabled"].as_bool());
        if enabled == Some(false) || env::var("GEMINI_CLI_TRUST_WORKSPACE").is_ok_and(|value| value == "true")
        {
            return None;
        }
        let text = read(&target.user_folder().ok()?.join("trustedFolders.json")).ok()??;
        let rules = CstRootNode::parse(&text, &Default::default()).ok()?.to_serde_value()?;
        let covers = |(folder, level): &(&String, &Value)| {
            Path::new(folder)
                .ancestors()
                .nth((*level == "TRUST_PARENT").into())
                .is_some_and(|folder| root.starts_with(folder))
        };
        let (_, level) = rules.as_object()?.iter().filter(covers).max_by_key(|(folder, _)| folder.len())?;
        (level == "DO_NOT_TRUST")
            .then(|| Finding::Error("Gemini does not trust this folder, so it runs no hook here".to_owned()))
    }
}
