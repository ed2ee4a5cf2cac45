//! A small agent loop with hooks around its tools. A script stands in for the model.
//!
//! Run it with `cargo run --example agent_loop`. It works in a temporary folder.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use wasmhook::{Config, Decision, Grant, Hook, Hooks, Plugin, Response, Sandbox, Session};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    // Pass `wasmhook::cache_folder()` to keep compiled plugins between runs.
    let hooks = Hooks::new(Sandbox::long_lived(None), Config::standard());
    hooks.register(Hook::wasm("frozen-migrations", Plugin::builtin("protect-paths")?).settings(
        json!({"deny_write": ["migrations/applied/**"], "reason": "Write a new migration instead."}),
    ));
    hooks.register(
        Hook::wasm("drafts", Plugin::builtin("redirect-writes")?)
            .settings(json!({"from": "docs", "to": "drafts"}))
            .grant(Grant::Rewrite),
    );
    hooks.register(
        Hook::from_fn("no-empty-files", |event| match event.content(0).as_deref() {
            Some("") => Ok(Response::deny("Say something in the file.")),
            _ => Ok(Response::pass()),
        })
        .matcher("Write")?,
    );
    hooks.set_tool_schema("Write", &json!({"type": "object", "required": ["file_path", "content"]}))?;

    let project = tempfile::tempdir()?;
    let session = Session::new("example", project.path());
    let model = [
        ("Write", json!({"file_path": "migrations/applied/001.sql", "content": "drop table users;"})),
        ("Write", json!({"file_path": "notes.txt", "content": ""})),
        ("Write", json!({"file_path": "docs/guide.md", "content": "Hello."})),
        ("Read", json!({"file_path": "drafts/guide.md"})),
        ("Read", json!({"file_path": ".env"})),
    ];
    for (tool, input) in model {
        println!("{tool} {}", input["file_path"]);
        println!("  -> {}", call_tool(&hooks, &session, project.path(), tool, input).await?);
    }
    hooks.finish_background().await;
    Ok(())
}

/// Returns what the model is told.
async fn call_tool(
    hooks: &Hooks,
    session: &Session,
    project: &Path,
    tool: &str,
    input: Value,
) -> Result<Value> {
    let before = hooks.dispatch(session.tool_call(tool, input)?).await;
    if let Some(denial) = before.denial() {
        return Ok(serde_json::to_value(denial)?);
    }
    if before.decision > Decision::Allow {
        return Ok(json!(format!("A person must decide: {}", before.reason())));
    }

    // The input may have been rewritten, so take it from the outcome.
    let input = before.event.tool_input().context("a tool call has input")?;
    let path = project.join(input["file_path"].as_str().context("no path")?);
    let output = match input["content"].as_str() {
        Some(content) => {
            fs::create_dir_all(path.parent().context("no folder")?)?;
            fs::write(&path, content)?;
            format!("Wrote {}", path.strip_prefix(project)?.display())
        }
        None => fs::read_to_string(&path)?,
    };

    let after = hooks.dispatch(session.tool_result(tool, input.clone(), json!(output))?).await;
    Ok(after.event.tool_output().cloned().unwrap_or_default())
}
