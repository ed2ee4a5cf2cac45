//! `state`, and the plugins that live on it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use serde_json::json;
use wasmhook::{Decision, Grant, Hook, Plugin};
use wasmhook_tests::{Project, Ran, Server, bash, hook, pre};

use super::{granted, result, steps, take};
use crate::cli::eventually;
use crate::{command, project};

fn files(project: &Project) -> Vec<PathBuf> {
    let entries = fs::read_dir(project.home.join(".local/state/wasmhook/state")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "sqlite").collect()
}

#[test]
fn the_store_needs_its_grant_and_is_opened_only_when_used() {
    for step in ["get a", "set a 1", "delete a"] {
        take(&granted(""), step).assert_failed_closed("grants = { state = true }");
    }
    let project = granted("state = true");
    assert_eq!(result(take(&project, "sleep 0")), "done");
    assert!(project.feed(&["explain", "set a 1; get a"], "").stdout.contains("done; 1"));
    assert!(!project.home.join(".local/state/wasmhook/state").exists());

    assert_eq!(result(take(&project, "set a 1; set b 2; delete b")), "done; done; done");
    assert!(project.feed(&["explain", "get a; set a 3"], "").stdout.contains("1; done"));
    assert_eq!(result(take(&project, "get a; get b")), "1; none");
    assert_eq!(files(&project)[0].parent().unwrap().metadata().unwrap().mode() & 0o777, 0o700);
}

#[test]
fn hooks_configs_and_sessions_are_kept_apart() {
    let reacher = |name, pattern| {
        hook(name, "reacher", &format!("command_pattern = '{pattern}'\ngrants = {{ state = true }}"))
    };
    let config = format!("defaults = false\n{}{}", reacher("a/", ""), reacher("a?", "^get"));
    let project = project().config(&config);
    assert_eq!(result(take(&project, "set k 1; session-set k 2")), "done; done");
    assert_eq!(result(take(&project, "get k; session-get k")), "1; 2\nnone; none");

    assert_eq!(result(Server::start(&project, &[]).run(&bash("get k; session-get k"))), "1; 2\nnone; none");

    let mut other_session = bash("session-get k; get k");
    other_session["session_id"] = json!("other");
    assert_eq!(result(project.run(&other_session)), "none; 1");
    project.write("other.toml", config);
    assert_eq!(
        result(project.feed(&["run", "--config", "other.toml"], steps(&project, "sleep 0; get k"))),
        "done; none"
    );
}

#[test]
fn entries_expire_and_the_quota_holds_on_both_sides() {
    let project = granted("state = true");
    assert_eq!(
        result(take(&project, "set brief 1 1; set long 2 3600000; fill big 1000000; sleep 5")),
        "done; done; done; done"
    );
    assert_eq!(result(take(&project, "get brief; get long")), "none; 2");
    take(&project, "set long 3; fill more 100000").assert_failed_closed("over the quota");
    assert_eq!(result(take(&project, "get long; delete big; fill more 100000")), "2; done; done");
}

#[test]
fn a_call_that_fails_after_it_has_answered_stores_nothing() {
    let project = granted("state = true");
    take(&project, "set a 1; try-fetch http://127.0.0.1:0").assert_failed_closed("needs the `http` grant");
    assert_eq!(result(take(&project, "get a")), "none");
}

#[test]
fn a_kill_loses_nothing_that_was_answered_and_keeps_nothing_that_was_not() {
    let project = granted("state = true, write = ['out']");
    assert_eq!(result(take(&project, "set a 1; set b 1")), "done; done");

    let (slow, sign) = (
        steps(&project, "set a 2; fill big 900000; fs-write out/holding; sleep 600000; set b 2"),
        project.root.join("out/holding"),
    );
    let mut child = project.start(&["run"], &slow);
    eventually(|| fs::remove_file(&sign).is_ok());
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(result(take(&project, "get a; get b; get big")), "1; 1; none");

    let server = Server::start(&project, &[]);
    assert_eq!(result(server.run(&project.here(bash("set b 3")))), "done");
    let mut caller = server.connect();
    caller.send("POST /hook/claude", slow.len(), slow.as_bytes());
    eventually(|| sign.exists());
    drop(server);
    assert_eq!(result(take(&project, "get a; get b; get big")), "1; 3; none");
}

#[test]
fn a_file_that_is_newer_or_damaged_is_named_and_left_alone() {
    let project = granted("state = true");
    assert_eq!(result(take(&project, "set a 1")), "done");
    let file = files(&project).remove(0);
    let set_format = |format| {
        rusqlite::Connection::open(&file).unwrap().pragma_update(None, "user_version", format).unwrap()
    };

    set_format(2);
    take(&project, "set a 2").assert_failed_closed("format 2, from a newer wasmhook");
    set_format(1);
    assert_eq!(result(take(&project, "get a")), "1");
    fs::write(&file, "not a database, but somebody's notes").unwrap();
    take(&project, "get a").assert_failed_closed(file.to_str().unwrap());
}

#[test]
fn exactly_25_of_80_racing_runs_and_requests_pass_a_limit_of_25() {
    let terms = "timeout_ms = 20000\ngrants = { state = true }\nsettings = { max = 25, per_seconds = 3600 }";
    let project = project().config(hook("budget", "builtin:rate-limit", terms));
    assert_eq!(project.feed(&["check"], "").code, 0);

    let (server, event) = (Server::start(&project, &[]), bash("ls").to_string());
    let start = |_| {
        let (child, mut caller) = (project.start(&["run"], &event), server.connect());
        caller.send("POST /hook/claude", event.len(), event.as_bytes());
        (child, caller)
    };
    let racers = Vec::from_iter((0..40).map(start)).into_iter();
    let answers =
        racers.flat_map(|(child, mut caller)| [child.wait_with_output().unwrap().into(), caller.answer()]);
    let (passed, denied): (Vec<_>, Vec<_>) = answers.partition(|ran: &Ran| ran.decision() == "pass");
    assert_eq!((passed.len(), denied.len()), (25, 55));
    denied.iter().for_each(|ran| ran.assert_denied("retry after"));
}

#[tokio::test]
async fn calls_that_race_on_one_thread_take_turns() {
    let folder = tempfile::tempdir().unwrap();
    let hooks =
        wasmhook::Hooks::new(crate::sandbox().with_state_folder(folder.path()), wasmhook::Config::empty());
    let limit = Hook::wasm("budget", Plugin::builtin("rate-limit").unwrap())
        .settings(json!({"max": 25, "per_seconds": 3600}));
    hooks.register(limit.grant(Grant::State).timeout(std::time::Duration::from_secs(60)));
    let calls = (0..80).map(|_| {
        let hooks = hooks.clone();
        async move { hooks.dispatch(command("x")).await.decision }
    });
    let decisions = calls.collect::<tokio::task::JoinSet<_>>().join_all().await;
    assert_eq!(decisions.iter().filter(|decision| **decision == Decision::Pass).count(), 25);
    assert!(!decisions.contains(&Decision::Deny));
}

#[test]
fn require_tests_keeps_the_agent_going_once() {
    let project = project().config(hook("tests", "builtin:require-tests", "grants = { state = true }"));
    let done = |mut event: serde_json::Value| {
        event["hook_event_name"] = json!("PostToolUse");
        project.run(&event).assert_silent();
    };
    let stop = || project.run(&json!({"hook_event_name": "Stop", "session_id": "s"})).json();

    done(pre("Edit", json!({"file_path": "src/a.rs"})));
    assert!(stop()["reason"].as_str().unwrap().contains("You changed src/a.rs"));
    assert_eq!(stop(), json!({}));
    done(pre("Edit", json!({"file_path": "src/a.rs"})));
    done(bash("cargo +nightly test --workspace 2>&1 | tail"));
    assert_eq!(stop(), json!({}));
}
