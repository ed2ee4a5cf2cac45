//! Misbehaving components are stopped with the right cause, and harm nothing else.

use std::time::Duration;

use serde_json::json;
use wasmhook::{Decision, Failure, Hook, Mode, Plugin};
use wasmhook_tests::{bash, guest, hook, pre};

use crate::{command, hooks, project, puppet, session};

type IsCause = fn(&Failure) -> bool;

/// The act, the hook's limits, the failure, and a part of its text.
const FAULTS: &[(&str, u64, u64, IsCause, &str)] = &[
    ("loop", 5_000_000, 60_000, |failure| matches!(failure, Failure::OutOfFuel(_)), "out of fuel"),
    ("loop", 1 << 62, 1000, |failure| *failure == Failure::Deadline(1000), "still computing"),
    ("sleep", 1 << 30, 1000, |failure| *failure == Failure::Timeout(1000), "timed out while waiting"),
    ("eat-memory", 1 << 30, 60_000, |failure| *failure == Failure::Memory(128), "memory limit"),
    ("recurse", 1 << 30, 60_000, |failure| *failure == Failure::StackOverflow, "stack overflow"),
    (
        "panic",
        1 << 30,
        60_000,
        |failure| matches!(failure, Failure::Panic(text) if text.contains("lib.rs:")),
        "strings snapped",
    ),
    ("exit", 1 << 30, 60_000, |failure| *failure == Failure::Exit(0), "exited with status 0"),
    ("error", 1 << 30, 60_000, |failure| matches!(failure, Failure::Error(_)), "the backend is down"),
    ("huge", 1 << 30, 60_000, |failure| matches!(failure, Failure::Trap(_)), "too much data"),
];

#[tokio::test]
async fn each_fault_has_its_own_failure_and_the_next_call_works() {
    for &(act, fuel, timeout_ms, is_cause, _) in FAULTS {
        let hook = puppet("p", json!({"act": act, "when": "now"}))
            .fuel(fuel)
            .timeout(Duration::from_millis(timeout_ms));
        let hooks = hooks([hook]);
        let outcome = hooks.dispatch(command("now")).await;
        let (name, failure) = outcome.failures().next().unwrap_or_else(|| panic!("{act} did not fail"));
        assert!(name == "p" && is_cause(failure), "{act}: {failure:?}");
        assert_eq!(outcome.decision, Decision::Deny);

        let next = hooks.dispatch(command("later")).await;
        assert_eq!(
            (next.decision, next.reports.len(), next.failures().count()),
            (Decision::Pass, 1, 0),
            "{act}"
        );
    }
}

#[test]
fn run_denies_each_fault_and_names_the_hook_and_the_cause() {
    for &(act, fuel, timeout_ms, _, cause) in FAULTS {
        let terms =
            format!("fuel = {fuel}\ntimeout_ms = {timeout_ms}\nsettings = {{ act = {act:?}, when = 'now' }}");
        let project = project().config(hook("unruly", "puppet", &terms));
        let ran = project.run(&bash("now"));
        ran.assert_failed_closed(cause);
        ran.assert_failed_closed("`unruly`");
        project.run(&bash("later")).assert_silent();
    }
}

#[test]
fn under_default_limits_it_is_fuel_that_ends_a_loop() {
    project()
        .config(hook("p", "puppet", "settings = { act = 'loop' }"))
        .run(&bash("x"))
        .assert_failed_closed("fuel");
}

#[tokio::test]
async fn configure_is_bounded_too() {
    for (act, cause) in
        [("loop", "fuel"), ("eat-memory", "memory"), ("panic", "panicked"), ("error", "refused the settings")]
    {
        let outcome = hooks([puppet("p", json!({"first": [act]}))]).dispatch(command("x")).await;
        assert!(
            outcome.decision == Decision::Deny && outcome.reason().contains(cause),
            "{}",
            outcome.reason()
        );
    }
}

#[tokio::test]
async fn memory_is_limited_on_both_sides() {
    for (memory_mb, fails) in [(1, true), (4, false)] {
        let outcome =
            hooks([puppet("p", json!({"act": "pass"})).memory_mb(memory_mb)]).dispatch(command("x")).await;
        assert_eq!(
            outcome.failures().next().map(|(_, failure)| failure),
            fails.then_some(&Failure::Memory(1))
        );
    }
}

#[tokio::test]
async fn nothing_survives_a_call() {
    for first in [json!([]), json!(["work"])] {
        let hooks = hooks([puppet("p", json!({"act": "count", "first": first}))]);
        for _ in 0..3 {
            assert_eq!(hooks.dispatch(command("x")).await.reason(), "call 1 [p]");
        }
    }
}

#[test]
fn a_plugin_has_no_environment_stdin_files_or_network() {
    let project = project();
    let file = project.write("private.txt", "x");
    let project =
        project.config(hook("p", "puppet", &format!("settings = {{ act = 'snoop', text = {file:?} }}")));
    project.run(&bash("x")).assert_denied(r#"variables: 0, stdin: "", files: false, sockets: false"#);
}

#[tokio::test]
async fn a_flood_of_output_is_cut_and_the_answer_stands() {
    let outcome = hooks([puppet("p", json!({"act": "flood", "text": "No."}))]).dispatch(command("x")).await;
    let log = &outcome.reports[0].log;
    assert_eq!(outcome.reason(), "No. [p]");
    assert!(log.len() == 8192 && log.ends_with("line 19999\n"));
}

#[tokio::test]
async fn a_costly_configure_is_paid_once_and_the_snapshot_can_print() {
    let hooks = hooks([
        puppet("cheap", json!({"act": "print"})),
        puppet("costly", json!({"act": "print", "first": ["work"]})),
        // A snapshot of this one would hold a stale handle to stdout.
        puppet("noisy", json!({"act": "print", "first": ["work", "print"]})),
    ]);
    let snapshots: Vec<_> = hooks.prepare().await.iter().map(|hook| hook.snapshot).collect();
    assert_eq!(snapshots, [false, true, false]);

    let outcome = hooks.dispatch(command("x")).await;
    let [cheap, costly, noisy] = &outcome.reports[..] else { panic!("{outcome:?}") };
    assert_eq!([&*cheap.log, &costly.log, &noisy.log], ["{}\n", "{}\n", "{}\n{}\n"]);
    assert!(costly.fuel < cheap.fuel && noisy.fuel > 100 * costly.fuel, "{outcome:?}");
}

#[tokio::test]
async fn a_plugin_that_is_unfit_for_a_snapshot_works_without_one() {
    let hooks = hooks([puppet("p", json!({"first": ["work", "fragment"], "act": "deny", "text": "No."}))]);
    assert!(!hooks.prepare().await[0].snapshot);
    assert_eq!(hooks.dispatch(command("x")).await.reason(), "No. [p]");
}

#[test]
fn a_variable_is_hidden_in_a_refusal_of_the_settings() {
    let project = project().config(hook(
        "p",
        "puppet",
        "grants = { env = ['SECRET'] }\nsettings = { first = ['tell-secret'] }",
    ));
    let mut run = project.command(&["run"]);
    wasmhook_tests::Ran::of(run.env("SECRET", "hunter2hunter2"), bash("x").to_string().as_bytes())
        .assert_failed_closed("settings: [hidden]");
}

#[test]
fn hooks_with_other_settings_do_not_share_a_snapshot() {
    let config = |text| {
        hook(text, "puppet", &format!("settings = {{ first = ['work'], act = 'deny', text = '{text}' }}"))
    };
    let project = project().config(config("one") + &config("two"));
    for _ in 0..2 {
        project.run(&bash("x")).assert_denied("one [one]\ntwo [two]");
    }
}

#[tokio::test]
async fn fuel_and_memory_grow_with_the_event_and_only_a_plugin_that_reads_it_pays() {
    let hooks = hooks([
        puppet("ignores", json!({"act": "pass"})),
        puppet("reads", json!({"act": "measure"})).fuel(10_000_000).memory_mb(2),
    ]);
    let write =
        |size| session().tool_call("Write", json!({"file_path": "a", "content": "x".repeat(size)})).unwrap();
    let (small, large) = (hooks.dispatch(write(5)).await, hooks.dispatch(write(20_000_000)).await);
    assert_eq!(large.reason(), "20000000 bytes [reads]");
    assert!(large.reports[1].fuel > 10_000_000);
    assert_eq!(small.reports[0].fuel, large.reports[0].fuel);
}

#[test]
fn the_event_and_its_payload_reach_the_plugin_whole() {
    let project = project().config(hook(
        "p",
        "puppet",
        "events = ['*']\nsettings = { act = 'echo', text = '/content' }",
    ));
    let mut event = pre("Write", json!({"file_path": "a/../b.txt", "content": "héllo"}));
    for (key, value) in [
        ("agent_id", "a1"),
        ("agent_type", "scout"),
        ("permission_mode", "plan"),
        ("hook_event_name", "PostToolUse"),
        ("tool_response", "done"),
    ] {
        event[key] = json!(value);
    }
    let answer = project.run(&event).json();
    assert_eq!(answer["hookSpecificOutput"]["additionalContext"], r#"[null,"héllo","héllo","done","s"]"#);
    for part in [
        r#"kind: ToolAfter, runtime: "claude", name: "PostToolUse", gate: false, session_id: Some("s"), call_id: Some("call-1")"#,
        r#"agent: Some(Agent { id: "a1", kind: Some("scout") }), permission_mode: Some("plan")"#,
        r#"cwd: "/home/dev/project", project: "/home/dev/project""#,
        r#"actions: [Write("/home/dev/project/b.txt")]"#,
    ] {
        assert!(answer["systemMessage"].as_str().unwrap().contains(part), "{answer}");
    }
}

#[tokio::test]
async fn a_file_that_is_no_plugin_is_refused_as_what_it_is() {
    let real = std::fs::read(guest("puppet")).unwrap();
    let unknown_import = r#"(component (import "a:b/c" (func)) (instance $i) (export "wasmhook:plugin/hook@1.0.0" (instance $i)))"#;
    for (bytes, cause) in [
        (Vec::new(), "not WebAssembly"),
        (b"<!doctype html>".to_vec(), "not WebAssembly"),
        (wat::parse_str("(module)").unwrap(), "core module"),
        (wat::parse_str("(component)").unwrap(), "wasmhook:plugin/hook"),
        (wat::parse_str(unknown_import).unwrap(), "a:b/c"),
        (real[..real.len() / 2].to_vec(), "cannot be loaded"),
    ] {
        let outcome = hooks([Hook::wasm("p", Plugin::bytes(bytes))]).dispatch(command("x")).await;
        assert!(
            outcome.decision == Decision::Deny && outcome.reason().contains(cause),
            "{}",
            outcome.reason()
        );
    }
}

#[tokio::test]
async fn more_calls_than_slots_wait_their_turn() {
    let hooks = hooks([puppet("p", json!({"act": "pass", "sleep_ms": 20})).timeout(Duration::from_secs(60))]);
    let calls = (0..400).map(|_| {
        let hooks = hooks.clone();
        async move { hooks.dispatch(command("x")).await }
    });
    for outcome in calls.collect::<tokio::task::JoinSet<_>>().join_all().await {
        assert_eq!((outcome.decision, outcome.reports.len()), (Decision::Pass, 1));
    }
}

#[tokio::test]
async fn dropping_a_dispatch_stops_its_plugin_and_frees_its_slot() {
    for act in ["sleep", "loop"] {
        let hooks = hooks([puppet("p", json!({"act": act, "when": "now"}))
            .fuel(1 << 62)
            .timeout(Duration::from_secs(60))]);
        hooks.prepare().await;
        // More than there are slots.
        for _ in 0..150 {
            assert!(
                tokio::time::timeout(Duration::from_millis(1), hooks.dispatch(command("now"))).await.is_err()
            );
        }
        assert_eq!(hooks.dispatch(command("later")).await.decision, Decision::Pass);
    }
}

#[tokio::test]
async fn sleeping_background_hooks_cannot_crowd_out_a_guard() {
    let sleeper =
        puppet("sleeper", json!({"act": "sleep"})).mode(Mode::Background).timeout(Duration::from_secs(600));
    let hooks = hooks([sleeper, puppet("guard", json!({"act": "pass"}))]);
    hooks.prepare().await;
    for _ in 0..300 {
        assert_eq!(hooks.dispatch(command("x")).await.decision, Decision::Pass);
        tokio::task::yield_now().await;
    }
}
