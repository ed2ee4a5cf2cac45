//! Any text, as a patch, a command or a path, gives actions whose paths are normal.
#![no_main]

use serde_json::json;
use wasmhook::{Action, Environment, Runtime};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (runtime, cwd, tool, input) in [
        (Runtime::Codex, "/srv/shop", "apply_patch", json!({"command": text})),
        (Runtime::Codex, "/srv/shop", "Bash", json!({"command": text})),
        (Runtime::Claude, "/srv/shop", "Read", json!({"file_path": text})),
        (Runtime::Claude, r"C:\shop", "Read", json!({"file_path": text})),
    ] {
        let payload =
            json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": tool, "tool_input": input});
        let event =
            runtime.decode(payload.to_string().as_bytes(), &Environment::of_process(runtime)).unwrap();
        assert!(!event.actions.is_empty());
        for (at, action) in event.actions.iter().enumerate() {
            drop(event.content(at));
            if let Action::Read(path) | Action::Write(path) | Action::Delete(path) = action {
                assert!(path.split('/').all(|name| name != "." && name != ".."), "{path}");
            }
        }
    }
});
