//! End-to-end tests: the real binary or the crate's public API, with real components.

mod a3s;
mod bad_input;
mod builtin;
mod cache;
mod claude;
mod cli;
mod config;
mod dispatch;
mod embedding;
mod field_reports;
mod grants;
mod layers;
mod matchers;
mod properties;
mod runtimes;
mod sandbox;
mod setup;
mod standard;

use serde_json::{Value, json};
use wasmhook::{Config, Event, Hook, Hooks, Plugin, Response, Sandbox, Session};
use wasmhook_tests::{Project, build_folder, guest};

fn project() -> Project {
    Project::new(env!("CARGO_BIN_EXE_wasmhook-under-test"))
}

fn sandbox() -> Sandbox {
    Sandbox::long_lived(Some(build_folder("test-cache/wasmhook")))
}

/// Hooks in a pooled sandbox of their own, with no standard policy.
fn hooks(all: impl IntoIterator<Item = Hook>) -> Hooks {
    let hooks = Hooks::new(sandbox(), Config::empty());
    all.into_iter().for_each(|hook| hooks.register(hook));
    hooks
}

fn session() -> Session {
    Session::new("s", "/home/dev/project")
}

fn command(text: &str) -> Event {
    session().tool_call("Bash", json!({"command": text})).unwrap()
}

/// A closure that always gives this response.
fn says(name: &str, response: Response) -> Hook {
    Hook::from_async(name, move |_| std::future::ready(Ok(response.clone())))
}

fn puppet(name: &str, settings: Value) -> Hook {
    Hook::wasm(name, Plugin::file(guest("puppet"))).settings(settings)
}

fn payloads(file: &str) -> Vec<Value> {
    let text =
        std::fs::read_to_string(wasmhook_tests::repository().join("tests/payloads").join(file)).unwrap();
    // The few that nest too deeply for serde_json have a test of their own, as text.
    text.lines()
        .filter(|line| !line.contains("[[[["))
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
