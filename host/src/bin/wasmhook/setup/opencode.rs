//! OpenCode has no command hooks, so it gets the Node adapter's plugin as one file.

use serde_json::{Value, json};

use super::handler::Launcher;

const SOURCES: [&str; 2] = [
    include_str!("../../../../clients/node/client.js"),
    include_str!("../../../../clients/node/opencode.js"),
];

const HEADER: &str = "// Written by `wasmhook install opencode`, which will overwrite any change.\n";
const OPTIONS: &str = "const options = ";

pub fn plugin(launcher: &Launcher) -> String {
    // OpenCode calls everything that a plugin's file exports.
    let lines =
        SOURCES.iter().flat_map(|source| source.lines()).filter(|line| !line.contains("\"./client.js\""));
    let code: String = lines.map(|line| format!("{}\n", line.trim_start_matches("export "))).collect();
    let options = json!({"binary": launcher.binary, "config": launcher.config});
    format!("{HEADER}{code}{OPTIONS}{options}\nexport const Wasmhook = opencodePlugin(options);\n")
}

/// `None` unless the text is a plugin that we wrote.
pub fn launcher(text: &str) -> Option<Launcher> {
    let options: Value =
        serde_json::from_str(text.strip_prefix(HEADER)?.lines().find_map(|line| line.strip_prefix(OPTIONS))?)
            .ok()?;
    Some(Launcher {
        binary: options["binary"].as_str()?.to_owned(),
        config: options["config"].as_str().map(str::to_owned),
    })
}
