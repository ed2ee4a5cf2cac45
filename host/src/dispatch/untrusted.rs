//! Confines the answers of an untrusted repository's hooks: they may pass, ask or deny, with a short
//! reason, and nothing else.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::entry::Entry;
use crate::aggregate::Ballot;
use crate::{Decision, Effect, Event, Failure, Hook, OnFailure, Report, Response, Status};

/// For all of them together.
const TIME: Duration = Duration::from_secs(10);

const MAX_REASON_CHARS: usize = 300;
const MAX_NAME_CHARS: usize = 40;

/// They run after all other hooks and one at a time, so they take nothing from those, and they stop
/// at the first failure that denies.
pub(super) async fn ask<'a>(
    entries: Vec<&'a Entry>,
    event: &Arc<Event>,
    deadline: Option<Instant>,
) -> Vec<(&'a Hook, Ballot)> {
    let mut ballots = Vec::new();
    // Away from a gate, a denial would be an instruction to the model.
    if entries.is_empty() || !event.gate {
        return ballots;
    }
    let deadline = deadline.into_iter().chain([Instant::now() + TIME]).min();
    for entry in entries {
        let Some(mut report) = entry.ask(event, deadline).await.map(|answer| answer.report) else { continue };
        tame_report(&mut report);
        let out_of_time = report.failure().is_some() && deadline <= Some(Instant::now());
        let on_failure = match event.tool {
            // A broken repository must not keep the user from asking the agent to mend it.
            None => OnFailure::Ignore,
            Some(_) if out_of_time => OnFailure::Deny,
            Some(_) => entry.hook.on_failure,
        };
        let settled = out_of_time || report.failure().is_some() && on_failure == OnFailure::Deny;
        ballots.push((&entry.hook, Ballot { report, on_failure, allow_void: None }));
        if settled {
            break;
        }
    }
    ballots
}

pub(super) fn tame_response(response: Response) -> Response {
    let halts = response.effects.iter().any(|effect| matches!(effect, Effect::Halt(_)));
    let decision = match response.decision {
        Decision::Pass | Decision::Allow if !halts => Decision::Pass,
        Decision::Ask if !halts => Decision::Ask,
        _ => Decision::Deny,
    };
    let rule = response.rule.map(|rule| name(&rule));
    Response { decision, reason: shorten(&response.reason, MAX_REASON_CHARS), rule, effects: Vec::new() }
}

/// The repository also chooses the hook's name, and many of the words in a failure.
fn tame_report(report: &mut Report) {
    report.hook = name(&report.hook);
    if let Status::Failed(failure) = &mut report.status {
        let text = failure.to_string();
        if text.chars().count() > MAX_REASON_CHARS || text.contains(char::is_control) {
            *failure = Failure::Host(shorten(&text, MAX_REASON_CHARS));
        }
    }
}

fn name(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_alphanumeric() || "-_.".contains(c) { c } else { '_' })
        .take(MAX_NAME_CHARS)
        .collect()
}

/// One line, so that none of it can pass for another hook's reason.
fn shorten(text: &str, most: usize) -> String {
    let mut short: String =
        text.chars().map(|c| if c.is_control() || c.is_whitespace() { ' ' } else { c }).take(most).collect();
    short.extend((text.chars().nth(most).is_some()).then_some('…'));
    short
}
