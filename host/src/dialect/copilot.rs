//! GitHub Copilot CLI. An event that was registered in camelCase has camelCase keys and names no
//! event. One from Claude's settings has Claude's keys and tool names, but Copilot's tool input.

use serde_json::{Value, json};

use super::Reply;
use super::reply::{fields, specific};
use super::table::Can::{Allow, Ask, Context, Deny, KeepGoing, ReplaceOutput, Rewrite};
use super::table::{Dialect, EventRow, Field, KEYS, Keys, SHELL, ToolRow, event};
use crate::EventKind::*;
use crate::{Decision, Layer, Outcome};

pub(super) static DIALECT: Dialect = Dialect {
    name_key: "hook_event_name|hookName",
    keys: Keys {
        session: "sessionId|session_id",
        tool: "toolName|tool_name",
        input: "toolArgs|toolInput|tool_input",
        output: "toolResult/textResultForLlm|tool_result/text_result_for_llm|error",
        ..KEYS
    },
    text_limit: Some(10_000),
    ..Dialect::usual(EVENTS, TOOLS, encode)
};

#[rustfmt::skip]
static EVENTS: &[EventRow] = &[
    event("preToolUse", ToolBefore).gate().takes(&[Allow, Ask, Deny, Rewrite, Context]),
    // It fires for every call, straight after preToolUse.
    event("permissionRequest", ToolPermission).gate().never_registered().takes(&[Allow, Ask, Deny]),
    event("postToolUse", ToolAfter).takes(&[ReplaceOutput, Context]),
    event("postToolUseFailure", ToolAfter).narrow().takes(&[Context]),
    event("userPromptSubmitted", PromptSubmit).alias("UserPromptSubmit").gate().text("prompt").takes(&[Deny, Rewrite, Context]),
    event("agentStop", TurnEnd).alias("Stop").takes(&[KeepGoing]),
    event("subagentStart", AgentStart).subject("agentName|agent_name").takes(&[Context]),
    event("subagentStop", AgentEnd).subject("agentName|agent_name").text("response|last_assistant_message").takes(&[KeepGoing]),
    event("sessionStart", SessionStart).subject("source").takes(&[Context]),
    event("sessionEnd", SessionEnd).subject("reason"),
    event("preCompact", CompactBefore).subject("trigger"),
    event("errorOccurred", Error).text("error/message"),
    event("notification", Notification).subject("notification_type").text("message").takes(&[Context]),
];

static TOOLS: &[ToolRow] = &[
    ("bash|local_shell|Bash", "Bash", &[SHELL]),
    ("powershell", "Bash", &[Field::Run("command", "", "powershell")]),
    ("write_bash", "Bash", &[Field::Run("input", "", "sh"), Field::Optional]),
    ("create|Write", "Write", &[Field::Write("path|file_path", "file_text|content")]),
    // In a permission request, every change to a file is an `edit` with a diff.
    (
        "edit|Edit|apply_patch",
        "Edit",
        &[Field::Patch("input|patch"), Field::Write("path", "new_str"), Field::Diff("file_path", "diff")],
    ),
    (
        "str_replace_editor",
        "Edit",
        &[Field::Depending(|input| match input["command"].as_str() {
            Some("view") => &[Field::Read("path")],
            _ => &[Field::Write("path", "file_text|new_str")],
        })],
    ),
    ("view|Read", "Read", &[Field::Read("path|file_path")]),
    ("glob|Glob", "Glob", &[Field::Glob("paths|path", "pattern")]),
    ("grep|rg|Grep", "Grep", &[Field::Grep("paths|path", "glob")]),
    ("web_fetch|WebFetch", "WebFetch", &[Field::Fetch("url")]),
    ("task|Task|Agent", "Agent", &[Field::Spawn("agent_type")]),
];

fn encode(outcome: &Outcome, row: &EventRow) -> Reply {
    let (refusal, verb) = (outcome.refusal(row), outcome.verb(row));
    let word = (verb != Decision::Pass).then(|| json!(verb.to_string()));
    let mut json = match row.kind {
        ToolBefore => {
            let (reason, input) = (word.as_ref().map(|_| json!(outcome.reason())), outcome.input_to_run(row));
            let decision = |key| {
                fields([
                    ("permissionDecision", word.clone()),
                    ("permissionDecisionReason", reason.clone()),
                    (key, input.clone()),
                ])
            };
            let claudes =
                specific("PreToolUse", decision("updatedInput")).filter(|_| outcome.event.via_claude);
            decision("modifiedArgs").into_iter().chain(fields([("hookSpecificOutput", claudes)])).collect()
        }
        ToolPermission => fields([
            ("behavior", word.filter(|_| verb != Decision::Ask)),
            ("message", refusal),
            ("interrupt", outcome.halt.as_ref().map(|_| json!(true))),
        ]),
        // A prompt cannot be blocked, but the model can be sent the refusal in its place.
        PromptSubmit => {
            // The model takes this for the user's words, so a repository must not choose them.
            let is_trusted = outcome.deciders().all(|report| report.layer != Layer::Untrusted);
            let notice = refusal.map(|reason| {
                let reason = reason.as_str().filter(|_| is_trusted).unwrap_or("see `wasmhook log`.");
                json!(format!("Do nothing but tell the user that their prompt was refused: {reason}"))
            });
            fields([("modifiedPrompt", notice.or(outcome.rewritten_prompt().map(Value::from)))])
        }
        _ => fields([
            (
                "modifiedResult",
                outcome
                    .output_text(row)
                    .map(|text| json!({"resultType": "success", "textResultForLlm": text})),
            ),
            ("decision", outcome.keep_going.as_ref().map(|_| json!("block"))),
            ("reason", outcome.keep_going.clone().map(Value::from)),
        ]),
    };
    json.extend(fields([("additionalContext", outcome.joined_context())]));
    // For a hook from Claude's settings, exit code 2 would take the place of the reason.
    outcome.reply_aside(json, row.has_tool && !outcome.event.via_claude)
}
