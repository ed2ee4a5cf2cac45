//! The benchmark's policy, for Extism.
#![cfg(target_family = "wasm")]

#[path = "../../policy/src/rules.rs"]
mod rules;

use std::sync::LazyLock;

use extism_pdk::{FnResult, plugin_fn};
use rules::Rules;
use serde::Deserialize;

#[derive(Deserialize)]
struct Event {
    tool_input: Input,
}

#[derive(Deserialize)]
struct Input {
    command: String,
}

fn judge(rules: &Rules, event: &[u8]) -> FnResult<&'static str> {
    let event: Event = serde_json::from_slice(event)?;
    Ok(if rules.refuse(&event.tool_input.command) { "deny" } else { "pass" })
}

#[plugin_fn]
pub fn substring(event: Vec<u8>) -> FnResult<&'static str> {
    judge(&Rules::Substring, &event)
}

#[plugin_fn]
pub fn regexes(event: Vec<u8>) -> FnResult<&'static str> {
    static RULES: LazyLock<Rules> = LazyLock::new(Rules::regexes);
    judge(&RULES, &event)
}
