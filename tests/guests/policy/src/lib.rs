//! The benchmark's policy, for wasmhook.

mod rules;

use rules::Rules;
use wasmhook_sdk::prelude::*;

#[derive(serde::Deserialize)]
pub struct Settings {
    regexes: bool,
}

impl Plugin for Rules {
    type Settings = Settings;

    fn configure(settings: Settings) -> Result<Self> {
        let rules = if settings.regexes { Self::regexes() } else { Self::Substring };
        // The first match builds tables that later ones use, and the snapshot keeps them.
        if settings.regexes {
            rules.refuse("git log --oneline | head -n 20 && cargo test --workspace");
        }
        Ok(rules)
    }

    fn handle(&self, event: &Event, _host: &Host) -> Result<Response> {
        Ok(if event.commands().any(|command| self.refuse(command)) {
            Response::deny("No.")
        } else {
            Response::pass()
        })
    }
}

export_plugin!(Rules);
