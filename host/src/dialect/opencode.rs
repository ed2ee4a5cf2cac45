//! OpenCode has no command hooks, so this is the JSON of our own plugin for it.
//!
//! An event is `{"hook", "directory", "input", "output"}`, with the two arguments that OpenCode hands
//! a hook. An answer may have `decision: "deny"` with a `reason`, and `args`, `output` and `context`.

use serde_json::json;

use super::Reply;
use super::reply::fields;
use super::table::Can::{Context, Deny, ReplaceOutput, Rewrite};
use super::table::{Dialect, EventRow, Field, GLOB, KEYS, Keys, ToolRow, event};
use crate::EventKind::*;
use crate::Outcome;
use crate::common::path;

pub(super) static DIALECT: Dialect = Dialect {
    name_key: "hook",
    keys: Keys {
        session: "input/sessionID",
        cwd: "directory",
        call_id: "input/callID",
        tool: "input/tool",
        input: "output/args|input/args",
        output: "output/output",
        ..KEYS
    },
    locate: |folders, given| path::resolve(&folders.cwd, given),
    ..Dialect::usual(EVENTS, TOOLS, encode)
};

#[rustfmt::skip]
static EVENTS: &[EventRow] = &[
    event("tool.execute.before", ToolBefore).gate().takes(&[Deny, Rewrite]),
    event("tool.execute.after", ToolAfter).takes(&[ReplaceOutput, Context]),
    event("chat.message", PromptSubmit).gate().text("prompt|output/parts/0/text").takes(&[Deny, Context]),
    event("session.idle", TurnEnd),
    event("session.created", SessionStart),
    event("session.deleted", SessionEnd),
    event("session.compacted", CompactAfter),
    event("session.error", Error),
    event("experimental.session.compacting", CompactBefore),
    event("chat.params", ModelBefore),
];

static TOOLS: &[ToolRow] = &[
    ("bash", "Bash", &[Field::Run("command", "workdir", "sh")]),
    ("write", "Write", &[Field::Write("filePath", "content")]),
    ("edit", "Edit", &[Field::Write("filePath", "newString")]),
    ("apply_patch|patch", "Edit", &[Field::Patch("patchText")]),
    ("read", "Read", &[Field::Read("filePath")]),
    ("glob|list", "Glob", &[GLOB]),
    ("grep", "Grep", &[Field::Grep("path", "include")]),
    ("webfetch", "WebFetch", &[Field::Fetch("url")]),
    ("task", "Agent", &[Field::Spawn("subagent_type")]),
];

fn encode(outcome: &Outcome, row: &EventRow) -> Reply {
    let json = match outcome.refusal(row) {
        Some(reason) => fields([("decision", Some(json!("deny"))), ("reason", Some(reason))]),
        None => fields([
            ("args", outcome.rewritten_input().cloned()),
            ("output", outcome.output_text(row)),
            ("context", outcome.joined_context()),
        ]),
    };
    outcome.reply_aside(json, false)
}
