//! The tool calls in a Claude Code transcript.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::{Value, json};
use wasmhook::{Environment, Event, Runtime};

/// Hands over each call with its time, and returns how many lines and calls could not be read.
pub fn each_call(path: &Path, mut visit: impl FnMut(Option<Timestamp>, Event)) -> Result<usize> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (mut environment, mut unreadable) = (Environment::of_process(Runtime::Claude), 0);
    environment.project = None;
    for line in BufReader::new(file).split(b'\n') {
        let line = line?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        let Ok(entry) = serde_json::from_slice::<Value>(line) else {
            unreadable += usize::from(!line.trim_ascii().is_empty());
            continue;
        };
        // The project is where the session began.
        environment.project = environment.project.or(entry["cwd"].as_str().map(Into::into));
        let time = entry["timestamp"].as_str().and_then(|time| time.parse().ok());
        let blocks = entry["message"]["content"].as_array().into_iter().flatten();
        for call in blocks.filter(|block| block["type"] == "tool_use") {
            let payload = json!({
                "hook_event_name": "PreToolUse",
                "session_id": entry["sessionId"],
                "cwd": entry["cwd"],
                "tool_name": call["name"],
                "tool_input": call["input"],
                "tool_use_id": call["id"],
            });
            match Runtime::Claude.decode(payload.to_string().as_bytes(), &environment) {
                Ok(event) => visit(time, event),
                Err(_) => unreadable += 1,
            }
        }
    }
    Ok(unreadable)
}
