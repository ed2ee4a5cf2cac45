//! Order, rewrites, skips, grants and the failure rules.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::{Barrier, Notify};
use wasmhook::{Action, Decision, Failure, Grant, Hook, Layer, Mode, OnFailure, Outcome, Response, Status};

use crate::{command, hooks, puppet, says, session};

fn fails(name: &str) -> Hook {
    Hook::from_fn(name, |_| Err("broken".into()))
}

/// Adds its name to the command.
fn appends(name: &'static str) -> Hook {
    let append = move |event: &wasmhook::Event| match &event.actions[0] {
        Action::Run(command) => Ok(Response::pass().set_target(0, format!("{} {name}", command.text))),
        _ => Err("no command".into()),
    };
    Hook::from_fn(name, append).grant(Grant::Rewrite)
}

fn deciders(outcome: &Outcome) -> Vec<&str> {
    outcome.deciders().map(|report| report.hook.as_str()).collect()
}

#[tokio::test]
async fn the_strictest_decision_wins() {
    let ladder = [
        Decision::Pass,
        Decision::Allow,
        Decision::Ask,
        Decision::Defer,
        Decision::Retry(5),
        Decision::Retry(50),
        Decision::Deny,
    ];
    for (at, &weaker) in ladder.iter().enumerate() {
        for &stricter in &ladder[at..] {
            for (a, b) in [(weaker, stricter), (stricter, weaker)] {
                let hook = |name, decision| says(name, Response::new(decision, "")).grant(Grant::Approve);
                assert_eq!(
                    hooks([hook("a", a), hook("b", b)]).dispatch(command("x")).await.decision,
                    stricter
                );
            }
        }
    }
}

#[tokio::test]
async fn every_denier_is_reported_in_order_of_priority() {
    let outcome = hooks([
        says("late", Response::deny("Third.")).priority(200).grant(Grant::Rewrite),
        says("b", Response::retry("Second.", 5)),
        says("asks", Response::ask("Unheard.")),
        puppet("z", json!({"act": "deny", "text": "First."})).priority(-1),
    ])
    .dispatch(command("x"))
    .await;
    assert_eq!(outcome.reason(), "First. [z]\nSecond. [b]\nThird. [late]");
    assert_eq!(deciders(&outcome), ["z", "b", "late"]);
    assert!(outcome.reports[0].fuel > 0 && !outcome.reports[0].time.is_zero());
}

#[tokio::test]
async fn rewriters_chain_and_guards_are_matched_against_the_result() {
    let outcome = hooks([
        appends("b"),
        appends("a"),
        appends("c").priority(1),
        appends("d").command_pattern("b$").unwrap(),
        says("original", Response::deny("")).priority(0).command_pattern("^x$").unwrap(),
        says("final", Response::ask("")).priority(0).command_pattern("d$").unwrap(),
    ])
    .dispatch(command("x"))
    .await;
    assert_eq!(outcome.rewritten_input(), Some(&json!({"command": "x c a b d"})));
    assert_eq!(deciders(&outcome), ["final"]);
}

#[tokio::test]
async fn guards_run_concurrently() {
    let barrier = Arc::new(Barrier::new(3));
    let meets = |name| {
        let barrier = barrier.clone();
        Hook::from_async(name, move |_| {
            let barrier = barrier.clone();
            async move { Ok(Response::pass().context(barrier.wait().await.is_leader().to_string())) }
        })
    };
    assert_eq!(hooks(["a", "b", "c"].map(meets)).dispatch(command("x")).await.context.len(), 3);
}

#[tokio::test]
async fn an_allow_is_void_once_a_later_hook_rewrites() {
    let approver =
        |name| says(name, Response::allow().set_target(0, "y")).grant(Grant::Approve).grant(Grant::Rewrite);
    let unchanged = says("z", Response::pass().set_target(0, "y")).grant(Grant::Rewrite);
    for (other, decision) in
        [(appends("z"), Decision::Pass), (appends("a"), Decision::Allow), (unchanged, Decision::Allow)]
    {
        let outcome = hooks([approver("m"), other]).dispatch(command("x")).await;
        assert_eq!(
            (outcome.decision, outcome.adjustments.is_empty()),
            (decision, decision == Decision::Allow)
        );
    }
}

#[tokio::test]
async fn skip_drops_only_later_hooks_of_its_own_layer_and_step() {
    let denies = |name| says(name, Response::deny(""));
    let outcome = hooks([
        appends("a-rewriter"),
        says("b-skips", Response::pass().skip()).grant(Grant::Skip).grant(Grant::Rewrite),
        appends("c-skipped"),
        denies("d-next-step"),
        puppet("e-skips", json!({"act": "skip"})).grant(Grant::Skip),
        Hook::from_fn("f-skipped", |_| unreachable!()),
        denies("g-system").layer(Layer::System),
        says("h-standard", Response::pass().skip()).grant(Grant::Skip).layer(Layer::Standard),
        denies("i-standard").layer(Layer::Standard),
    ])
    .dispatch(command("x"))
    .await;
    assert_eq!(outcome.rewritten_input(), Some(&json!({"command": "x a-rewriter"})));
    assert_eq!(deciders(&outcome), ["d-next-step", "g-system", "i-standard"]);
    assert_eq!(outcome.reports.iter().filter(|report| report.status == Status::Skipped).count(), 2);
}

#[tokio::test]
async fn a_power_without_its_grant_fails_and_names_the_line_to_add() {
    let pass = Response::pass;
    for (response, grant) in [
        (Response::allow(), Grant::Approve),
        (pass().set_target(0, "y"), Grant::Rewrite),
        (pass().set_input(&json!({"command": "y"})), Grant::Rewrite),
        (pass().set_output(&json!("")), Grant::Redact),
        (pass().skip(), Grant::Skip),
        (pass().native("claude", &json!({})), Grant::Native),
    ] {
        let outcome = hooks([says("h", response)]).dispatch(command("x")).await;
        assert_eq!((outcome.decision, outcome.rewritten_input()), (Decision::Deny, None));
        assert!(outcome.reason().contains(&format!("`grants = {{ {} = true }}`", grant.name())));
    }
}

#[tokio::test]
async fn an_effect_that_makes_no_sense_is_a_failure() {
    let pass = Response::pass;
    for response in [
        pass().set_target(1, "y"),
        pass().set_content(0, "y"),
        pass().set_prompt("y"),
        pass().set_output(&json!("")),
        pass().native("claude", &json!({"permissionDecision": "allow"})),
        pass().native("claude", &json!({"suppressOutput": null})),
    ] {
        let hook =
            says("h", response.clone()).grant(Grant::Rewrite).grant(Grant::Redact).grant(Grant::Native);
        let outcome = hooks([hook]).dispatch(command("x")).await;
        assert!(
            matches!(outcome.failures().next(), Some(("h", Failure::InvalidResponse(_)))),
            "{response:?}"
        );
    }
}

#[tokio::test]
async fn on_failure_applies_at_gates_and_a_failure_is_never_silent() {
    for (on_failure, decision) in [
        (OnFailure::Deny, Decision::Deny),
        (OnFailure::Ask, Decision::Ask),
        (OnFailure::Ignore, Decision::Pass),
    ] {
        let hooks = hooks([fails("h").on_failure(on_failure).events(["*"]).unwrap()]);
        let gate = hooks.dispatch(command("x")).await;
        assert_eq!(gate.decision, decision);
        assert!(
            (gate.reason() + &gate.messages.concat()).contains("`h` failed: it returned an error: broken")
        );

        let other = hooks.dispatch(session().event("SessionStart", json!({})).unwrap()).await;
        assert_eq!((other.decision, other.messages.len()), (Decision::Pass, 1));
    }
}

#[tokio::test]
async fn redactors_chain_and_a_failed_one_withholds_the_output() {
    let result = |output| session().tool_result("Read", json!({"file_path": "a"}), output).unwrap();
    let after = |hook: Hook| hook.events(["PostToolUse"]).unwrap().grant(Grant::Redact);
    let hides = |name, word| {
        after(Hook::from_fn(name, move |event| {
            Ok(Response::pass()
                .set_output(&event.tool_output().unwrap().to_string().replace(word, "*").parse()?))
        }))
    };
    let outcome = hooks([hides("a", "one"), hides("b", "two")]).dispatch(result(json!("one two"))).await;
    assert_eq!(outcome.replaced_output(), Some(&json!("* *")));

    let wrong_shape = after(says("h", Response::pass().set_output(&json!("text"))));
    for hook in [after(fails("h")).on_failure(OnFailure::Ignore), wrong_shape] {
        let output = json!({"type": "text", "file": {"content": "secret", "lines": ["secret", "secret"], "numLines": 2}});
        let outcome = hooks([hook]).dispatch(result(output)).await;
        let withheld = outcome.replaced_output().unwrap();
        assert!(
            withheld["type"] == "text"
                && withheld["file"]["numLines"] == 2
                && !withheld.to_string().contains("secret")
        );
    }
    let observer = fails("h").events(["PostToolUse"]).unwrap();
    assert_eq!(hooks([observer]).dispatch(result(json!("x"))).await.replaced_output(), None);
}

#[tokio::test]
async fn on_a_permission_request_a_rewriter_cannot_rewrite_twice_but_can_still_object() {
    let request = || {
        session()
            .event("PermissionRequest", json!({"tool_name": "Bash", "tool_input": {"command": "x"}}))
            .unwrap()
    };
    for (rewriter, decision) in
        [(appends("a"), Decision::Ask), (says("a", Response::deny("")).grant(Grant::Rewrite), Decision::Deny)]
    {
        let outcome =
            hooks([rewriter, says("ok", Response::allow()).grant(Grant::Approve)]).dispatch(request()).await;
        assert_eq!((outcome.decision, outcome.rewritten_input()), (decision, None));
    }
}

#[tokio::test]
async fn a_background_hook_gets_the_final_event_and_is_not_waited_for() {
    let (go, (sender, mut seen)) = (Arc::new(Notify::new()), tokio::sync::mpsc::unbounded_channel());
    let waiting = go.clone();
    let background = Hook::from_async("later", move |event| {
        let (go, sender) = (waiting.clone(), sender.clone());
        async move {
            go.notified().await;
            sender.send(event.tool_input().cloned())?;
            Ok(Response::deny(""))
        }
    });
    let hooks = hooks([appends("a"), background.mode(Mode::Background)]);
    let outcome = hooks.dispatch(command("x")).await;
    assert_eq!((outcome.decision, outcome.pending()), (Decision::Pass, vec!["later".to_owned()]));

    go.notify_one();
    hooks.finish_background().await;
    assert_eq!(seen.try_recv(), Ok(Some(json!({"command": "x a"}))));
}

#[tokio::test(start_paused = true)]
async fn no_guard_waits_for_a_shadow_hook() {
    let reached = Arc::new(Notify::new());
    let (waiting, reaching) = (reached.clone(), reached);
    let shadow = Hook::from_async("a-shadow", move |_| {
        let reached = waiting.clone();
        async move {
            reached.notified().await;
            Ok(Response::deny(""))
        }
    });
    let last = Hook::from_async("c-last", move |_| {
        reaching.notify_one();
        std::future::ready(Ok(Response::pass()))
    });
    let all = [shadow.mode(Mode::Shadow), says("b-may-skip", Response::pass()).grant(Grant::Skip), last];
    let outcome = hooks(all).dispatch(command("x")).await;
    assert_eq!(
        (outcome.decision, outcome.reports[0].response()),
        (Decision::Pass, Some(&Response::deny("")))
    );
}

#[test]
fn output_that_the_host_failed_to_check_is_withheld() {
    let result = session().tool_result("Bash", json!({"command": "x"}), json!("secret")).unwrap();
    assert_ne!(Outcome::failed(result, Failure::TooLate).replaced_output().unwrap(), "secret");
}
