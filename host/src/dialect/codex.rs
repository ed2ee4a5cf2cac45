//! Codex CLI. Its JSON looks like Claude's, but one field that it does not expect voids an answer,
//! and the tool then runs.

use serde_json::{Value, json};

use super::reply::{fields, specific};
use super::table::Can::{Allow, Ask, Context, Deny, KeepGoing, ReplaceOutput, Rewrite};
use super::table::{Dialect, EventRow, Field, SHELL, ToolRow, event, find_text};
use super::{Reply, transcript};
use crate::EventKind::*;
use crate::common::path;
use crate::{Decision, Outcome};

pub(super) static DIALECT: Dialect = Dialect {
    workspace,
    locate: |folders, given| path::resolve(&folders.cwd, given),
    ..Dialect::usual(EVENTS, TOOLS, encode)
};

#[rustfmt::skip]
static EVENTS: &[EventRow] = &[
    event("PreToolUse", ToolBefore).gate().takes(&[Deny, Rewrite, Context]),
    event("PermissionRequest", ToolPermission).gate().takes(&[Allow, Ask, Deny]),
    event("PostToolUse", ToolAfter).takes(&[Deny, ReplaceOutput, Context]),
    event("UserPromptSubmit", PromptSubmit).gate().text("prompt").takes(&[Deny, Context]),
    event("Stop", TurnEnd).text("last_assistant_message").takes(&[KeepGoing]),
    event("SubagentStart", AgentStart).subject("agent_type").takes(&[Context]),
    event("SubagentStop", AgentEnd).subject("agent_type").text("last_assistant_message").takes(&[KeepGoing]),
    event("SessionStart", SessionStart).subject("source").takes(&[Context]),
    event("SessionEnd", SessionEnd).subject("reason"),
    event("PreCompact", CompactBefore).gate().subject("trigger").takes(&[Deny]),
    event("PostCompact", CompactAfter).subject("trigger"),
    event("Interrupt", ControlAfter),
];

static TOOLS: &[ToolRow] = &[
    ("Bash", "Bash", &[SHELL]),
    ("apply_patch", "Edit", &[Field::Patch("command")]),
    ("view_image", "Read", &[Field::Read("path")]),
    ("spawn_agent", "Agent", &[Field::Spawn("agent_type")]),
];

/// `cwd` is the folder of one command, which the model chooses. The session's own folder is in the
/// first line of its transcript.
fn workspace(body: &Value) -> Option<String> {
    find_text(body, "workspace_cwd").map(str::to_owned).or_else(|| transcript::first(body, "payload/cwd"))
}

fn encode(outcome: &Outcome, row: &EventRow) -> Reply {
    let refusal = outcome.refusal(row);
    let (mut own, mut block, mut stop) =
        (fields([("additionalContext", outcome.joined_context())]), None, None);
    match (row.kind, refusal, outcome.rewritten_input()) {
        (ToolBefore, Some(reason), _) => own.extend(fields([
            ("permissionDecision", Some(json!("deny"))),
            ("permissionDecisionReason", Some(reason)),
        ])),
        // Codex takes a rewrite only with this `allow`, which approves nothing.
        (ToolBefore, None, Some(input)) => own.extend(fields([
            ("permissionDecision", Some(json!("allow"))),
            ("updatedInput", Some(input.clone())),
        ])),
        (ToolPermission, Some(reason), _) => {
            own = fields([("decision", Some(json!({"behavior": "deny", "message": reason})))])
        }
        (ToolPermission, None, _) => {
            own = fields([(
                "decision",
                (outcome.decision == Decision::Allow).then(|| json!({"behavior": "allow"})),
            )])
        }
        (CompactBefore, reason, _) => stop = reason,
        // After a tool call, the reason of a block is what the model sees in place of the output.
        (_, reason, _) => {
            block = reason.or(outcome.output_text(row)).or(outcome.keep_going.clone().map(Value::from))
        }
    }
    let json = fields([
        ("hookSpecificOutput", specific(row.name, own)),
        ("decision", block.as_ref().map(|_| json!("block"))),
        ("reason", block),
        ("continue", stop.as_ref().map(|_| json!(false))),
        ("stopReason", stop),
        ("systemMessage", outcome.joined_messages()),
    ]);
    outcome.reply_with(json, matches!(row.kind, ToolBefore | PromptSubmit))
}
