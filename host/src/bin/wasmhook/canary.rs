//! A tool that is always denied, and has no side effects, so that `doctor` can test any policy.

use wasmhook::{Config, Event, Hook, Hooks, Response, Sandbox};

pub const TOOL: &str = "wasmhook-canary";
pub const ANSWER: &str = "The canary has reached wasmhook.";

pub fn is(event: &Event) -> bool {
    event.tool.as_ref().is_some_and(|tool| tool.native_name == TOOL)
}

pub fn hooks(sandbox: Sandbox, config: Config) -> Hooks {
    let hooks = Hooks::new(sandbox.dry_run(), config);
    hooks.register(Hook::from_async(TOOL, async |_| Ok(Response::deny(ANSWER))));
    hooks
}
