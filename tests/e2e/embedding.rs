//! What a program that embeds the crate relies on.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;
use tokio::sync::Barrier;
use wasmhook::{Config, Decision, Failure, Grant, Hook, Hooks, Layer, OnFailure, Response, Sandbox};
use wasmhook_tests::hook;

use crate::{command, hooks, puppet, sandbox, says, session};

async fn names(hooks: &Hooks) -> Vec<String> {
    hooks.dispatch(command("x")).await.reports.into_iter().map(|report| report.hook).collect()
}

#[tokio::test]
async fn an_event_in_flight_keeps_the_hooks_that_it_started_with() {
    let barrier = Arc::new(Barrier::new(2));
    let waiting = barrier.clone();
    let slow = Hook::from_async("slow", move |_| {
        let barrier = waiting.clone();
        async move {
            barrier.wait().await;
            barrier.wait().await;
            Ok(Response::pass())
        }
    });
    let hooks = hooks([slow.grant(Grant::Rewrite), says("old", Response::deny(""))]);
    let change = async {
        barrier.wait().await;
        assert!(hooks.unregister("old") && hooks.unregister("slow") && !hooks.unregister("old"));
        hooks.register(says("new", Response::deny("")));
        hooks.register(says("new", Response::ask("")));
        assert_eq!(hooks.count(), 1);
        barrier.wait().await;
    };
    assert_eq!(tokio::join!(names(&hooks), change).0, ["old", "slow"]);
    assert_eq!(hooks.dispatch(command("x")).await.decision, Decision::Ask);
}

#[tokio::test(flavor = "multi_thread")]
async fn hooks_can_change_under_load_from_many_threads() {
    let hooks = hooks([puppet("fixed", json!({"act": "deny"}))]);
    let tasks = (0..8).map(|task| {
        let (hooks, name) = (hooks.clone(), format!("task-{task}"));
        async move {
            for _ in 0..25 {
                hooks.register(puppet(&name, json!({"act": "pass"})));
                let seen = names(&hooks).await;
                assert!(seen[0] == "fixed" && seen.contains(&name) && hooks.unregister(&name));
            }
        }
    });
    tasks.collect::<tokio::task::JoinSet<_>>().join_all().await;
    assert_eq!(hooks.count(), 1);
}

#[tokio::test]
async fn a_closure_fails_as_a_plugin_does() {
    let (release, blocked) = std::sync::mpsc::channel::<()>();
    let blocked = std::sync::Mutex::new(blocked);
    let brief = Duration::from_millis(50);
    for (hook, failure) in [
        (Hook::from_fn("h", |_| panic!("oops")), Failure::Panic("oops".into())),
        (Hook::from_async("h", |_| async { panic!("oops {}", 1 + 1) }), Failure::Panic("oops 2".into())),
        (Hook::from_fn("h", |_| Err("no".into())), Failure::Error("no".into())),
        (Hook::from_async("h", |_| std::future::pending()).timeout(brief), Failure::Timeout(50)),
        (
            Hook::from_fn("h", move |_| Ok(blocked.lock().unwrap().recv().map(|()| Response::pass())?))
                .timeout(brief),
            Failure::Timeout(50),
        ),
    ] {
        let outcome = hooks([hook]).dispatch(command("x")).await;
        assert_eq!(
            (outcome.decision, outcome.failures().collect::<Vec<_>>()),
            (Decision::Deny, vec![("h", &failure)])
        );
    }
    drop(release);
}

#[tokio::test]
async fn a_child_inherits_unless_it_has_its_own_and_always_keeps_what_is_mandatory() {
    let config =
        Config::parse(&hook("user", "builtin:rule", "settings = { decision = 'ask' }"), "w.toml").unwrap();
    let parent = Hooks::new(sandbox(), config);
    let (child, apart) = (parent.child(), parent.child_with([says("own", Response::pass())]));
    parent.register(says("system", Response::pass()).layer(Layer::System));
    child.register(says("extra", Response::pass()));
    let added = async |hooks: &Hooks| {
        let outcome =
            hooks.dispatch(session().tool_call("Read", json!({"file_path": ".env"})).unwrap()).await;
        assert!(outcome.reason().contains("credentials"));
        let standard = Hooks::new(Sandbox::one_shot(None), Config::standard());
        outcome
            .reports
            .into_iter()
            .map(|report| report.hook)
            .filter(|name| !standard.unregister(name))
            .collect::<Vec<_>>()
    };

    assert_eq!(added(&parent).await, ["system", "user"]);
    assert_eq!(added(&child.child()).await, ["extra", "system", "user"]);
    assert_eq!(added(&apart).await, ["own", "system"]);
    assert!(!child.unregister("user") && child.count() == parent.count() + 1);
}

#[tokio::test]
async fn a_rewrite_that_the_tool_would_refuse_is_denied() {
    let schema = json!({"type": "object", "required": ["target"], "properties": {"target": {"enum": ["staging", "test"]}}});
    for (tool, input, decision) in [
        ("deploy", json!({"target": "staging"}), Decision::Pass),
        ("deploy", json!({"target": "moon"}), Decision::Deny),
        ("deploy", json!({}), Decision::Deny),
        ("other", json!({}), Decision::Pass),
        ("other", json!([]), Decision::Deny),
        ("Bash", json!({"cmd": "ls"}), Decision::Deny),
    ] {
        let hooks = hooks([says("h", Response::pass().set_input(&input))
            .grant(Grant::Rewrite)
            .on_failure(OnFailure::Ignore)]);
        hooks.set_tool_schema("deploy", &schema).unwrap();
        let outcome =
            hooks.child().dispatch(session().tool_call(tool, json!({"command": "x"})).unwrap()).await;
        assert_eq!(
            (outcome.decision, outcome.rewritten_input()),
            (decision, (decision == Decision::Pass).then_some(&input))
        );
    }
    assert!(hooks([]).set_tool_schema("deploy", &json!({"type": 7})).is_err());
}

#[tokio::test]
async fn a_denial_is_a_hook_denied_error() {
    let error = async |response| json!(hooks([says("h", response)]).dispatch(command("x")).await.denial());
    let blocked =
        json!({"type": "hook_denied", "reason": "No. [h]", "retryable": false, "retry_after_ms": null});
    let reason = "Busy. [h]\nThis is temporary: retry after 1000 ms.";
    let retry = json!({"type": "hook_denied", "reason": reason, "retryable": true, "retry_after_ms": 1000});
    assert_eq!(error(Response::deny("No.")).await, blocked);
    assert_eq!(error(Response::retry("Busy.", 1000)).await, retry);
    assert_eq!(error(Response::ask("")).await, json!(null));
}

#[tokio::test]
async fn a_run_control_request_is_admitted_once() {
    let fired = Arc::new(AtomicUsize::new(0));
    let counter = fired.clone();
    let gate = Hook::from_fn("gate", move |event| {
        counter.fetch_add(1, Ordering::SeqCst);
        Ok(if event.text() == Some("bad") { Response::retry("", 1) } else { Response::pass() })
    });
    let hooks = hooks([gate.events(["pre_run_control"]).unwrap()]);
    let steer = async |id: &str, input: &str| {
        hooks
            .dispatch(session().run_control("run", id, json!({"kind": "steer", "input": input})).unwrap())
            .await
    };
    let fired = || fired.swap(0, Ordering::SeqCst);

    let (first, racing) = tokio::join!(steer("a", "left"), steer("a", "left"));
    assert_eq!(
        (first.decision, racing.decision, steer("a", "left").await.decision, fired()),
        (Decision::Pass, Decision::Pass, Decision::Pass, 1)
    );

    let conflict = steer("a", "right").await;
    assert_eq!(conflict.failures().next().unwrap().1, &Failure::DuplicateRequest("a".into()));
    assert_eq!((conflict.decision, fired()), (Decision::Deny, 0));

    // Refusals are judged afresh, and take no room in the table.
    for id in (0..300).chain([0]) {
        assert_eq!(steer(&id.to_string(), "bad").await.decision, Decision::Retry(1));
    }
    assert_eq!((steer("a", "right").await.decision, fired()), (Decision::Deny, 301));

    for id in 0..256 {
        assert_eq!(steer(&id.to_string(), "left").await.decision, Decision::Pass);
    }
    assert_eq!(steer("refused", "bad").await.decision, Decision::Retry(1));
    assert_eq!(steer("0", "right").await.decision, Decision::Deny);
    assert_eq!(steer("a", "right").await.decision, Decision::Pass);
}

#[tokio::test]
async fn a_hook_that_shares_a_standard_hooks_name_does_not_replace_it() {
    let hooks = Hooks::new(sandbox(), Config::standard());
    hooks.register(says("protect-paths", Response::pass()));
    let outcome = hooks.dispatch(session().tool_call("Read", json!({"file_path": ".env"})).unwrap()).await;
    assert_eq!(outcome.decision, Decision::Deny);
}

#[tokio::test]
async fn waiting_for_background_hooks_does_not_drop_new_ones() {
    let barrier = Arc::new(Barrier::new(2));
    let meets = Hook::from_async("later", move |_| {
        let barrier = barrier.clone();
        async move { Ok(Response::pass().context(barrier.wait().await.is_leader().to_string())) }
    });
    let hooks = hooks([meets.mode(wasmhook::Mode::Background)]);
    assert!(hooks.dispatch(command("first")).await.adjustments.is_empty());
    let ((), second) = tokio::join!(biased; hooks.finish_background(), hooks.dispatch(command("second")));
    assert!(second.adjustments.is_empty());
}
