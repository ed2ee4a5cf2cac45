//! Faults that people have met with other hook tools.

use serde_json::json;
use wasmhook_tests::{bash, hook, pre, repository};

use crate::project;

fn rewriter(name: &str, sleep_ms: u32) -> String {
    hook(
        name,
        "puppet",
        &format!(
            "grants = {{ rewrite = true }}\nsettings = {{ act = 'set-target', text = '{name}', sleep_ms = {sleep_ms} }}"
        ),
    )
}

fn frozen() -> wasmhook_tests::Project {
    project().config(hook(
        "frozen",
        "builtin:protect-paths",
        "settings = { deny_write = ['migrations/applied/**'] }",
    ))
}

#[test]
fn a_deleted_guard_denies() {
    project().config(hook("guard", "gone.wasm", "")).run(&bash("x")).assert_failed_closed("gone.wasm");
}

#[test]
fn a_bad_command_line_denies_at_a_gate_and_never_keeps_the_agent_going() {
    for args in [
        &["run", "--bogus"][..],
        &["rnu"],
        &[],
        &["run", "--runtime", "vim"],
        &["run", "--deadline-ms=soon"],
        &["--config", "x", "run"],
    ] {
        project().feed(args, bash("x").to_string()).assert_failed_closed("command line is wrong");
        let stop = project().feed(args, r#"{"hook_event_name":"Stop"}"#);
        assert!(
            stop.code == 0
                && stop.json().get("decision").is_none()
                && stop.json()["systemMessage"].is_string(),
            "{stop:?}"
        );
    }
    let a3s = project().feed(
        &["run", "--bogus", "--runtime=a3s"],
        crate::a3s::call("bash", json!({"command": "x"})).to_string(),
    );
    assert_eq!(a3s.json()["action"], "block");
}

#[test]
fn a_bare_deny_has_the_event_name_a_reason_and_no_null() {
    let ran =
        project().config(hook("no", "builtin:rule", "settings = { decision = 'deny' }")).run(&bash("x"));
    ran.assert_denied("[no]");
    assert!(ran.code == 0 && !ran.stdout.contains("null"));
}

#[test]
fn what_a_guest_prints_is_not_on_our_stdout() {
    let ran =
        project().config(hook("p", "puppet", "settings = { act = 'print', text = 'No.' }")).run(&bash("x"));
    ran.assert_denied("No.");
    assert_eq!((ran.stdout.lines().count(), ran.stderr.as_str()), (1, ""));
}

#[test]
fn competing_rewrites_are_settled_by_order_and_not_by_speed() {
    for (a, b) in [(0, 100), (100, 0)] {
        let answer = project().config(rewriter("b", b) + &rewriter("a", a)).run(&bash("x")).json();
        assert_eq!(answer["hookSpecificOutput"]["updatedInput"], json!({"command": "b"}));
    }
}

#[test]
fn a_hook_with_no_opinion_neither_erases_a_rewrite_nor_approves_it() {
    for silent in ["a", "z"] {
        for grants in ["", "grants = { rewrite = true }"] {
            let config = rewriter("m", 0)
                + &hook(silent, "puppet", &format!("{grants}\nsettings = {{ act = 'pass' }}"));
            let expected = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "m"}}});
            assert_eq!(project().config(config).run(&bash("x")).json(), expected);
        }
    }
    project().run(&bash("ls")).assert_silent();
}

#[test]
fn a_halt_also_denies_the_pending_call() {
    let ran = project()
        .config(hook("p", "puppet", "settings = { act = 'halt', text = 'Enough.' }"))
        .run(&bash("touch x"));
    ran.assert_denied("Enough.");
    assert_eq!((&ran.json()["continue"], &ran.json()["stopReason"]), (&json!(false), &json!("Enough.")));
}

#[test]
fn an_mcp_servers_name_matches_no_tool_and_check_says_so() {
    let project =
        project().config(hook("db", "builtin:rule", "matcher = 'mcp__db'\nsettings = { decision = 'deny' }"));
    project.run(&pre("mcp__db__q", json!({}))).assert_silent();
    assert!(project.feed(&["check"], "").stdout.contains("write `mcp__db__.*`"));
}

#[test]
fn one_invalid_entry_is_loud() {
    let config = hook("good", "builtin:rule", "settings = { decision = 'ask' }")
        + &hook("bad", "builtin:rule", "matcher = ['Bash']");
    project().config(config).run(&bash("x")).assert_failed_closed("wasmhook.toml:8: invalid type");
}

#[test]
fn windows_paths_are_guarded_in_every_spelling() {
    let project = frozen();
    let write = |path: &str| {
        let mut event = pre("Write", json!({"file_path": path}));
        event["cwd"] = json!(r"C:\p");
        project.run(&event)
    };
    for path in [
        r"C:\p\migrations\applied\1.sql",
        r"c:/P/Migrations/APPLIED/1.sql",
        r"migrations\new\..\applied\1.sql",
        r"\\?\C:\p\migrations\applied\1.sql",
        r"C:\p\migrations\applied. \1.sql",
        r"C:\p\migrations\applied::$INDEX_ALLOCATION\1.sql",
        r"C:migrations\applied\1.sql",
        r"\p\migrations\applied\1.sql",
        "/c/p/migrations/applied/1.sql",
    ] {
        write(path).assert_denied("protected");
    }
    for path in
        [r"C:\p\migrations\2.sql", r"D:\p\migrations\applied\1.sql", r"C:\p2\migrations\applied\1.sql"]
    {
        write(path).assert_silent();
    }
}

#[test]
fn a_large_payload_is_judged_whole_and_one_over_the_cap_is_denied() {
    let write = |path: &str, size| {
        pre("Write", json!({"content": "", "file_path": path}))
            .to_string()
            .replace(r#""content":""#, &format!(r#""content":"{}"#, "x".repeat(size)))
    };
    frozen().feed(&["run"], write("migrations/applied/1.sql", 5_000_000)).assert_denied("protected");
    frozen().feed(&["run"], write("data.txt", 5_000_000)).assert_silent();
    frozen()
        .feed(&["run"], write("data.txt", wasmhook::MAX_EVENT_BYTES))
        .assert_failed_closed("size limit of 128 MB");
}

#[test]
fn raw_control_characters_and_empty_input_block() {
    project()
        .feed(&["run"], bash("a\nb").to_string().replace(r"\n", "\n"))
        .assert_failed_closed("control character");
    project().feed(&["run"], "").assert_failed_closed("it is empty");
}

#[test]
fn a_stop_hook_cannot_keep_the_agent_going_twice_or_by_failing() {
    let stop = |plugin, settings: &str, active| {
        let config = hook("p", plugin, &format!("events = ['Stop']\nsettings = {{ {settings} }}"));
        let ran =
            project().config(config).run(&json!({"hook_event_name": "Stop", "stop_hook_active": active}));
        ran.code != 0
            || ran.json().get("decision").is_some()
            || ran.json().get("hookSpecificOutput").is_some()
    };
    for (plugin, settings, first_time) in [
        ("puppet", "act = 'panic'", false),
        ("puppet", "act = 'keep-going', text = 'Test it.'", true),
        ("builtin:rule", "decision = 'deny'", true),
        ("builtin:rule", "context = 'More.'", true),
    ] {
        assert_eq!(
            (stop(plugin, settings, false), stop(plugin, settings, true)),
            (first_time, false),
            "{settings}"
        );
    }
}

#[test]
fn joined_context_stays_under_the_cap_and_the_user_is_told() {
    let context = |name: &str, text: String| {
        hook(name, "builtin:rule", &format!("settings = {{ context = '{text}' }}"))
    };
    let config =
        context("a", "a".repeat(6000)) + &context("b", "😀".repeat(3000)) + &context("c", "Short.".into());
    let answer = project().config(config).run(&bash("x")).json();
    let joined = answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert!((9990..=10_000).contains(&joined.encode_utf16().count()));
    assert!(
        joined.contains(&"a".repeat(4900))
            && joined.contains(&"😀".repeat(2450))
            && joined.ends_with("[cut]\nShort.")
    );
    assert!(answer["systemMessage"].as_str().unwrap().contains("was cut"));
}

#[test]
fn hooks_that_do_not_match_are_never_compiled() {
    let matchers = [
        "matcher = 'Bash'",
        "path_pattern = 'db/**'",
        "command_pattern = 'rm'",
        "events = ['Stop']",
        "session_id = 'other'",
    ];
    let hooks: String = (0..15).map(|n| hook(&format!("h{n}"), "puppet", matchers[n % 5])).collect();
    let project = project().cold().config(format!("defaults = false\n{hooks}"));
    project.run(&pre("Read", json!({"file_path": "a"}))).assert_silent();
    assert!(project.cached("cwasm").is_empty() && project.cached("json").is_empty());
}

#[test]
fn every_captured_payload_is_read_by_the_host_and_by_a_plugin() {
    let project = project().config(hook("p", "puppet", "events = ['*']\nsettings = { act = 'echo' }"));
    let captured = std::fs::read_to_string(repository().join("tests/payloads/claude.jsonl")).unwrap();
    for line in captured.lines() {
        let ran = project.feed(&["run"], line);
        let seen = ran.json()["systemMessage"].as_str().unwrap().to_owned();
        assert!(
            ran.code == 0
                && seen.starts_with("Event {")
                && !seen.contains("Opaque")
                && !seen.contains("wasmhook"),
            "{line}: {ran:?}"
        );
    }
    assert_eq!(captured.lines().count(), 76);
}
