//! Each of A3S Code's events gets an answer in the shape that its handlers return.

use serde_json::{Value, json};
use wasmhook::{Hook, Response};
use wasmhook_tests::hook;

use crate::claude::reply;
use crate::{hooks, payloads, project, session};

const GATES: [&str; 6] =
    ["pre_tool_use", "permission_request", "pre_compact", "pre_prompt", "pre_planning", "pre_run_control"];
const OTHERS: &str = "post_tool_use post_compact generate_start generate_end session_start session_end skill_load \
    skill_unload post_response on_error pre_context_perception post_context_perception on_success pre_memory_recall \
    post_memory_recall post_planning pre_reasoning post_reasoning on_rate_limit on_confirmation intent_detection \
    post_run_control";

/// The event before a tool call, in `/home/dev/project`.
pub fn call(tool: &str, args: Value) -> Value {
    json!({"event_type": "pre_tool_use", "payload": {"tool": tool, "args": args, "working_directory": "/home/dev/project"}})
}

fn fields() -> Value {
    json!({"tool": "bash", "args": {"command": "x"}, "result": {"output": "x"}, "prompt": "p", "task_description": "t"})
}

async fn answer(event: &str, response: Response) -> Value {
    reply(event, fields(), &[response]).await.json
}

#[tokio::test]
async fn the_six_gates_block_retry_and_fail_closed_and_the_rest_continue() {
    let events: Vec<_> = GATES.into_iter().chain(OTHERS.split_whitespace()).collect();
    assert_eq!(events.len(), 28);
    for event in events {
        let (gate, go_on) = (GATES.contains(&event), json!({"action": "continue"}));
        assert_eq!(answer(event, Response::pass()).await, go_on);

        let blocked = answer(event, Response::deny("No.")).await;
        let blocks = gate || event == "pre_context_perception";
        assert_eq!(
            blocked,
            if blocks { json!({"action": "block", "reason": "No. [h]"}) } else { go_on },
            "{event}"
        );
        if gate {
            let reason = "Busy. [h]\nThis is temporary: retry after 250 ms.";
            assert_eq!(
                answer(event, Response::retry("Busy.", 250)).await,
                json!({"action": "retry", "reason": reason, "delayMs": 250})
            );
        }

        let broken = Hook::from_fn("h", |_| Err("broken".into())).events([event]).unwrap();
        let failed = hooks([broken]).dispatch(session().event(event, fields()).unwrap()).await.reply();
        assert_eq!(failed.json["action"], if gate { "block" } else { "continue" }, "{event}");
        assert!(failed.exit_code == 0 && failed.stderr.contains("broken"), "{event}");
    }
}

#[tokio::test]
async fn verbs_that_a3s_lacks_become_stricter() {
    for (event, response, action) in [
        ("pre_tool_use", Response::ask(""), "block"),
        ("pre_tool_use", Response::defer(""), "retry"),
        ("pre_tool_use", Response::pass().halt(""), "block"),
        ("permission_request", Response::allow().set_target(0, "y"), "block"),
    ] {
        assert_eq!(answer(event, response).await["action"], action);
    }
    for (event, response) in [
        ("pre_tool_use", Response::allow()),
        ("pre_tool_use", Response::pass().context("c").skip()),
        ("permission_request", Response::ask("")),
    ] {
        assert_eq!(answer(event, response).await, json!({"action": "continue"}));
    }
    let redacted = reply("post_tool_use", fields(), &[Response::pass().set_output(&json!("*"))]).await;
    assert!(redacted.stderr.contains("original output"));
}

#[tokio::test]
async fn rewrites_travel_in_modified() {
    let pass = Response::pass;
    for (event, response, modified) in [
        ("pre_tool_use", pass().set_target(0, "y"), json!({"updatedInput": {"command": "y"}})),
        ("pre_prompt", pass().set_prompt("q").context("c"), json!({"prompt": "q", "additionalContext": "c"})),
        (
            "pre_planning",
            pass().set_prompt("q").native("a3s", &json!({"hints": ["h"]})),
            json!({"modified_task": "q", "hints": ["h"]}),
        ),
        ("permission_request", Response::allow(), json!({"decision": "allow"})),
        ("intent_detection", pass().native("a3s", &json!({"intent": "locate"})), json!({"intent": "locate"})),
    ] {
        assert_eq!(answer(event, response).await, json!({"action": "continue", "modified": modified}));
    }
}

#[test]
fn a_plugins_rewrites_reach_the_runtime_through_run() {
    let rewriter = |act: &str, text: &str| {
        project().config(hook("p", "puppet", &format!("events = ['*']\ngrants = {{ rewrite = true }}\nsettings = {{ act = '{act}', text = '{text}' }}")))
    };
    let write = call("write", json!({"file_path": "a", "content": "old"}));
    assert_eq!(
        rewriter("set-content", "new").run(&write).json()["modified"]["updatedInput"],
        json!({"file_path": "a", "content": "new"})
    );
    assert_eq!(
        rewriter("set-input", r#"{"file_path": "b"}"#).run(&write).json()["modified"]["updatedInput"],
        json!({"file_path": "b"})
    );
    let prompt = json!({"event_type": "pre_prompt", "payload": {"prompt": "old"}});
    assert_eq!(rewriter("set-prompt", "new").run(&prompt).json()["modified"], json!({"prompt": "new"}));
}

#[test]
fn every_captured_payload_passes_the_standard_policy() {
    let (project, captured) = (project(), payloads("a3s.jsonl"));
    assert_eq!(captured.len(), 20);
    for payload in captured {
        let ran = project.run(&payload);
        assert_eq!((ran.json(), ran.stderr.as_str()), (json!({"action": "continue"}), ""), "{payload}");
    }
}
