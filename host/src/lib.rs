//! Runs an AI coding agent's hooks as sandboxed WebAssembly components, and gives the agent one
//! decision.
//!
//! ```
//! use serde_json::json;
//! use wasmhook::{Config, Decision, Hook, Hooks, Plugin, Sandbox, Session};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> anyhow::Result<()> {
//! let hooks = Hooks::new(Sandbox::long_lived(None), Config::empty());
//! hooks.register(
//!     Hook::wasm("frozen", Plugin::builtin("protect-paths")?)
//!         .settings(json!({"deny_write": ["migrations/applied/**"]})),
//! );
//!
//! let session = Session::new("session-1", "/srv/shop");
//! let call = session.tool_call("Write", json!({"file_path": "migrations/applied/1.sql", "content": ""}))?;
//! let outcome = hooks.dispatch(call).await;
//! assert_eq!(outcome.decision, Decision::Deny);
//! # Ok(())
//! # }
//! ```
//!
//! To speak a runtime's own JSON, get the [`Event`] from [`Runtime::decode`] and hand the
//! [`Outcome`] to [`Outcome::reply`].
//!
//! Dispatch needs a Tokio runtime with its timer enabled, and its I/O too for the `http` grant.

// Imports point one way, from the last group to the first.

// Data.
#[allow(dead_code, reason = "only the guest SDK uses some of it")]
mod common;
mod event;
mod failure;
mod outcome;
mod plugin;
mod signature;
mod stamp;

// Pure rules.
mod aggregate;
mod grant;
mod matcher;

// What runtimes and users write, and what is written for them.
mod audit;
mod config;
mod dialect;
mod git;
mod hook;
mod private;
mod project;
mod tree;

// The only user of Wasmtime.
mod sandbox;

mod dispatch;

pub use audit::{Audit, Capture, HookRecord, Record};
pub use common::facts::{Action, Agent, Command, EventKind, Folders, McpCall, OtherAction, Search, Tool};
pub use common::grant::Grant;
pub use common::response::{Decision, Edit, Effect, Extension, Response};
pub use config::{
    Config, ConfigError, LastGood, Layers, Review, Source, cache_folder, state_folder, system_config_file,
    user_config_file,
};
pub use dialect::{DecodeError, Environment, MAX_EVENT_BYTES, Registration, Reply, Session};
pub use dispatch::{Hooks, InvalidSchema, Readiness};
pub use event::{Event, Runtime};
pub use failure::Failure;
pub use hook::{Hook, HookError, Limits};
pub use matcher::InvalidPattern;
pub use outcome::{HookDenied, Layer, Mode, OnFailure, Outcome, Report, Status};
pub use plugin::{MAX_PLUGIN_BYTES, Manifest, Plugin};
pub use project::POLICY_FILE;
pub use sandbox::{Inspection, Sandbox};
pub use signature::Signer;
pub use stamp::Stamp;

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;
