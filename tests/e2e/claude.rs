//! Each of Claude Code's events gets an answer of the form that it accepts.

use serde_json::{Value, json};
use wasmhook::{Grant, Hook, Reply, Response};

use crate::{hooks, says, session};

/// Every event, how it is blocked, and whether it takes context.
const EVENTS: [(&str, &str, bool); 35] = [
    ("PreToolUse", "permission", true),
    ("PreSkillShellCommand", "permission", false),
    ("PreModelSwitch", "permission", false),
    ("PermissionRequest", "behavior", false),
    ("PostToolUse", "block", true),
    ("PostToolUseFailure", "block", true),
    ("PostToolBatch", "block", true),
    ("UserPromptSubmit", "prompt", true),
    ("UserPromptExpansion", "prompt", true),
    ("Stop", "block", true),
    ("SubagentStop", "block", true),
    ("PreCompact", "block", false),
    ("ConfigChange", "block", false),
    ("TaskCreated", "block", false),
    ("TaskCompleted", "exit", false),
    ("TeammateIdle", "exit", false),
    ("WorktreeCreate", "exit", false),
    ("Elicitation", "decline", false),
    ("ElicitationResult", "decline", false),
    ("SessionStart", "", true),
    ("Setup", "", true),
    ("SubagentStart", "", true),
    ("Notification", "", true),
    ("PostModelSwitch", "", true),
    ("PermissionDenied", "", false),
    ("CwdChanged", "", false),
    ("FileChanged", "", false),
    ("MessageDisplay", "", false),
    ("SessionEnd", "", false),
    ("PostCompact", "", false),
    ("StopFailure", "", false),
    ("Interrupt", "", false),
    ("InstructionsLoaded", "", false),
    ("DirectoryAdded", "", false),
    ("WorktreeRemove", "", false),
];

const GATES: [&str; 6] = [
    "PreToolUse",
    "PreSkillShellCommand",
    "PermissionRequest",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "PreCompact",
];

/// The reply when hooks `h`, `hh`, ..., which have every grant, give these responses.
pub async fn reply(event: &str, fields: Value, responses: &[Response]) -> Reply {
    let hook = |(at, response): (usize, &Response)| {
        let hook = says(&"h".repeat(at + 1), response.clone()).events([event]).unwrap();
        [Grant::Approve, Grant::Rewrite, Grant::Redact, Grant::Native, Grant::Skip]
            .into_iter()
            .fold(hook, Hook::grant)
    };
    hooks(responses.iter().enumerate().map(hook))
        .dispatch(session().event(event, fields).unwrap())
        .await
        .reply()
}

fn fields() -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": "x"}, "tool_response": {"stdout": "x"}, "prompt": "p"})
}

async fn answer(event: &str, responses: &[Response]) -> Value {
    reply(event, fields(), responses).await.json
}

fn specific(event: &str, mut fields: Value) -> Value {
    fields["hookEventName"] = json!(event);
    json!({"hookSpecificOutput": fields})
}

#[tokio::test]
async fn each_event_is_denied_in_its_own_way() {
    let why = "No. [h]";
    for (event, how, _) in EVENTS {
        let mut block = json!({"decision": "block", "reason": why});
        let expected = match how {
            "permission" => {
                specific(event, json!({"permissionDecision": "deny", "permissionDecisionReason": why}))
            }
            "behavior" => specific(event, json!({"decision": {"behavior": "deny", "message": why}})),
            "decline" => specific(event, json!({"action": "decline"})),
            "block" => block,
            "prompt" => {
                block["hookSpecificOutput"] = json!({"hookEventName": event, "suppressOriginalPrompt": true});
                block
            }
            "exit" => json!({"systemMessage": why}),
            _ => {
                json!({"systemMessage": format!("wasmhook: A hook objected, but {event} on claude cannot be blocked: {why}")})
            }
        };
        let reply = reply(event, fields(), &[Response::deny("No.")]).await;
        let exit = if how == "exit" { (2, why) } else { (0, "") };
        assert_eq!((&reply.json, (reply.exit_code, reply.stderr.as_str())), (&expected, exit), "{event}");
    }
}

#[tokio::test]
async fn context_goes_only_where_it_is_taken_and_messages_and_halts_go_everywhere() {
    for (event, _, takes_context) in EVENTS {
        assert_eq!(answer(event, &[Response::pass()]).await, json!({}), "{event}");
        let expected =
            if takes_context { specific(event, json!({"additionalContext": "a\nb"})) } else { json!({}) };
        assert_eq!(
            answer(event, &["a", "b"].map(|text| Response::pass().context(text))).await,
            expected,
            "{event}"
        );
        assert_eq!(
            answer(event, &[Response::pass().message("Hi.")]).await,
            json!({"systemMessage": "Hi."}),
            "{event}"
        );
        let halted = answer(event, &[Response::pass().halt("Stop.")]).await;
        assert_eq!((&halted["continue"], &halted["stopReason"]), (&json!(false), &json!("Stop.")), "{event}");
    }
}

#[tokio::test]
async fn a_failure_blocks_at_the_gates_and_only_warns_elsewhere() {
    for (event, ..) in EVENTS {
        let hook = Hook::from_fn("h", |_| Err("broken".into())).events([event]).unwrap();
        let reply = hooks([hook]).dispatch(session().event(event, fields()).unwrap()).await.reply();
        let warned = reply.json.as_object().unwrap().keys().eq(["systemMessage"]);
        let blocked = ["\"deny\"", "\"block\""].iter().any(|word| reply.json.to_string().contains(word));
        assert_eq!((blocked, warned), (GATES.contains(&event), !GATES.contains(&event)), "{event}");
        assert_eq!(reply.exit_code == 2, blocked && event != "PermissionRequest", "{event}");
    }
}

#[tokio::test]
async fn a_tool_call_takes_every_verb() {
    let (rewrite, defer) = (|| Response::pass().set_target(0, "y"), || Response::defer("Later."));
    for (responses, verb, rewritten) in [
        (vec![Response::allow()], "allow", false),
        (vec![Response::allow().set_target(0, "y")], "allow", true),
        (vec![rewrite(), Response::ask("")], "ask", true),
        (vec![defer()], "defer", false),
        (vec![rewrite(), defer()], "deny", false),
        (vec![rewrite(), defer(), Response::ask("")], "deny", false),
        (vec![defer(), Response::ask("")], "ask", false),
        (vec![Response::retry("", 5)], "deny", false),
        (vec![rewrite(), Response::deny("")], "deny", false),
    ] {
        let output = &answer("PreToolUse", &responses).await["hookSpecificOutput"];
        assert_eq!(output["permissionDecision"], verb, "{responses:?}");
        assert_eq!(
            output.get("updatedInput"),
            rewritten.then_some(&json!({"command": "y"})),
            "{responses:?}"
        );
    }
    assert!(
        answer("PreToolUse", &[Response::retry("", 750)]).await.to_string().contains("retry after 750 ms")
    );
}

#[tokio::test]
async fn a_permission_request_is_approved_denied_or_left_to_the_user() {
    let updates = json!([{"type": "setMode", "mode": "acceptEdits", "destination": "session"}]);
    let widen = Response::allow().native("claude", &json!({"updatedPermissions": updates}));
    for (responses, decision) in [
        (
            vec![Response::allow().set_target(0, "y")],
            json!({"behavior": "allow", "updatedInput": {"command": "y"}}),
        ),
        (vec![widen.clone()], json!({"behavior": "allow", "updatedPermissions": updates})),
        (vec![widen, Response::ask("")], Value::Null),
        (
            vec![Response::pass().halt("Stop.")],
            json!({"behavior": "deny", "message": "Stop. [h]", "interrupt": true}),
        ),
    ] {
        assert_eq!(answer("PermissionRequest", &responses).await["hookSpecificOutput"]["decision"], decision);
    }
}

#[tokio::test]
async fn what_an_event_cannot_take_becomes_a_denial_and_is_recorded() {
    for (event, response) in [
        ("PermissionRequest", Response::pass().set_target(0, "y")),
        ("PermissionRequest", Response::defer("")),
        ("PreSkillShellCommand", Response::pass().set_target(0, "y")),
        ("PreSkillShellCommand", Response::ask("")),
        ("UserPromptSubmit", Response::pass().set_prompt("q")),
        ("UserPromptSubmit", Response::ask("")),
        ("PreCompact", Response::defer("")),
    ] {
        let hook = says("h", response).events([event]).unwrap().grant(Grant::Rewrite);
        let mut outcome = hooks([hook]).dispatch(session().event(event, fields()).unwrap()).await;
        assert!(!outcome.decision.denies());
        let json = outcome.reply().json.to_string();
        assert!(
            outcome.adjustments[0].contains("became deny")
                && (json.contains("\"deny\"") || json.contains("\"block\"")),
            "{json}"
        );
    }
}

#[tokio::test]
async fn output_is_replaced_or_the_user_is_warned() {
    let replaced = answer("PostToolUse", &[Response::pass().set_output(&json!({"stdout": "*"}))]).await;
    assert_eq!(replaced, specific("PostToolUse", json!({"updatedToolOutput": {"stdout": "*"}})));
    let failure = reply(
        "PostToolUseFailure",
        json!({"tool_name": "Bash", "error": "x"}),
        &[Response::pass().set_output(&json!("*"))],
    )
    .await;
    assert!(failure.json["systemMessage"].as_str().unwrap().contains("original output"));
}

#[tokio::test]
async fn native_fields_reach_the_events_that_have_them() {
    for (event, fields) in [
        (
            "SessionStart",
            json!({"initialUserMessage": "Hi", "sessionTitle": "t", "watchPaths": ["a"], "reloadSkills": true}),
        ),
        ("UserPromptSubmit", json!({"sessionTitle": "t"})),
        ("PostToolUse", json!({"classifierContext": "c"})),
        ("PermissionDenied", json!({"retry": true})),
        ("MessageDisplay", json!({"displayContent": "d"})),
        ("FileChanged", json!({"watchPaths": []})),
        ("WorktreeCreate", json!({"worktreePath": "/w"})),
    ] {
        assert_eq!(
            answer(event, &[Response::pass().native("claude", &fields)]).await,
            specific(event, fields)
        );
    }
    let accepted =
        answer("Elicitation", &[Response::allow().native("claude", &json!({"content": {"name": "db"}}))])
            .await;
    assert_eq!(accepted, specific("Elicitation", json!({"action": "accept", "content": {"name": "db"}})));
    assert_eq!(
        answer("Stop", &[Response::pass().native("claude", &json!({"suppressOutput": true}))]).await,
        json!({"suppressOutput": true})
    );
    assert_eq!(answer("Stop", &[Response::pass().native("a3s", &json!({"hints": []}))]).await, json!({}));
}

#[tokio::test]
async fn an_allow_does_not_accept_what_the_user_has_declined() {
    let reply = reply("ElicitationResult", json!({"action": "decline"}), &[Response::allow()]).await;
    assert_eq!(reply.json, json!({}));
}
