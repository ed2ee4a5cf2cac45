//! Odd input is judged like any other, and what cannot be judged is denied with its cause.

use serde_json::json;
use wasmhook_tests::{Project, bash, hook, pre};

use crate::project;

fn no_rm() -> Project {
    project().config(hook(
        "no-rm",
        "builtin:rule",
        "command_pattern = '^rm '\nsettings = { decision = 'deny', reason = 'No rm.' }",
    ))
}

#[test]
fn odd_but_valid_input_is_judged() {
    let project = no_rm();
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    for (before, extra) in [
        ("", r#""\ud83d \udc00\ud83d\ud83d\ude00 \\ud83d""#.as_bytes()),
        ("", br#"{"k\udead": 123456789012345678901234567890}"#),
        ("", b"\"not UTF-8: \xff\xc3\""),
        ("", nested(998).as_bytes()),
        ("", format!("[\"\\ud800{}\"]", "[".repeat(5000)).as_bytes()),
        ("\u{feff} \r\n", b"null"),
    ] {
        let event = |command: &str| {
            let start = format!(
                r#"{before}{{"hook_event_name": "PreToolUse", "new": 1, "tool_name": "Bash", "tool_input": {{"command": "{command}", "x": "#
            );
            [start.as_bytes(), extra, b"}}\r\n"].concat()
        };
        project.feed(&["run"], event("rm x")).assert_denied("No rm.");
        project.feed(&["run"], event("ls")).assert_silent();
    }
}

#[test]
fn a_plugin_can_read_and_a_hook_can_rewrite_the_deepest_input() {
    let config =
        hook("a", "puppet", "grants = { rewrite = true }\nsettings = { act = 'set-target', text = 'ls' }")
            + &hook("b", "puppet", "settings = { act = 'echo' }");
    let deep = format!("{}{}", "[".repeat(998), "]".repeat(998));
    let event = bash("x").to_string().replace(r#""command":"x""#, &format!(r#""command":"x","deep":{deep}"#));
    let ran = project().config(config).feed(&["run"], event);
    assert!(
        ran.code == 0 && ran.stdout.contains(&format!(r#""updatedInput":{{"command":"ls","deep":{deep}}}"#)),
        "{}",
        ran.stderr
    );
}

#[test]
fn what_cannot_be_judged_is_denied_with_the_cause() {
    for (input, cause) in [
        ("{\"hook_event_name\": \"PreToolUse\", \"tool_na".to_owned(), "not valid JSON"),
        (format!("{0}{0}", bash("ls")), "trailing characters"),
        ("[]".to_owned(), "not an object with a `hook_event_name`"),
        ("{}".to_owned(), "not an object with a `hook_event_name`"),
        (json!({"hook_event_name": "PreToolUse", "tool_name": 1}).to_string(), "`tool_name` is missing"),
        ("[".repeat(1_000_000), "nesting is over the limit"),
    ] {
        project().feed(&["run"], input).assert_failed_closed(cause);
    }
    let prompt = project().run(&json!({"hook_event_name": "UserPromptSubmit"}));
    assert_eq!((prompt.code, &prompt.json()["decision"]), (2, &json!("block")));
}

#[test]
fn the_registered_event_says_whether_unreadable_input_is_at_a_gate() {
    let run = |args: &[&str]| {
        let ran = project().feed(&[&["run"], args].concat(), "{oops");
        (ran.code, ran.json())
    };
    let (code, stop) = run(&["--hook-event", "Stop"]);
    assert_eq!(
        (code, stop.as_object().unwrap().keys().collect::<Vec<_>>()),
        (0, vec![&"systemMessage".to_owned()])
    );
    assert_eq!(
        run(&["--hook-event", "PermissionRequest"]).1["hookSpecificOutput"]["decision"]["behavior"],
        "deny"
    );
    assert_eq!(run(&["--hook-event", "PreCompact"]).1["decision"], "block");
    assert_eq!(run(&["--hook-event", "Misspelt"]).0, 2);
    project().feed(&["run", "--hook-event", "Misspelt"], "{}").assert_failed_closed("hook_event_name");
    project()
        .feed(&["run", "--hook-event", "PreToolUse"], r#"{"hook_event_name": "New"}"#)
        .assert_failed_closed("unknown event");
    assert_eq!(run(&["--runtime", "a3s"]).1["action"], "block");
    assert_eq!(run(&["--runtime", "a3s", "--hook-event", "post_tool_use"]).1["action"], "continue");
}

#[test]
fn a_known_tool_with_senseless_input_is_asked_about_and_matches_every_pattern() {
    for (tool, input) in [
        ("Bash", json!({"command": ["rm", "x"]})),
        ("Bash", json!(null)),
        ("Write", json!({"path": "a"})),
        ("Write", json!({"file_path": ""})),
        ("Write", json!({"file_path": "a\u{0}b"})),
        ("Write", json!({"file_path": "a", "content": {"hidden": "text"}})),
        ("Grep", json!("text")),
    ] {
        assert_eq!(project().run(&pre(tool, input.clone())).decision(), "ask", "{input}");
        no_rm().run(&pre(tool, input)).assert_denied("No rm.");
    }
}

#[test]
fn unknown_tools_and_events_are_delivered() {
    project().run(&pre("FutureTool", json!(7))).assert_silent();
    let event = json!({"hook_event_name": "FutureEvent", "anything": []});
    project().run(&event).assert_silent();
    let seen = project()
        .config(hook("p", "puppet", "events = ['other']\nsettings = { act = 'echo' }"))
        .run(&event)
        .json();
    assert!(
        seen["systemMessage"]
            .as_str()
            .unwrap()
            .contains(r#"kind: Other, runtime: "claude", name: "FutureEvent""#)
    );
}
