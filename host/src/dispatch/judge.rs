//! The order in which hooks run: rewriters one at a time, then all others on the final event, and
//! an untrusted repository's last.

use std::sync::Arc;
use std::time::Instant;

use futures_util::future::{join, join_all};

use super::entry::{Answer, Entry};
use super::{Registry, untrusted};
use crate::aggregate::{Ballot, aggregate};
use crate::{
    Decision, Effect, Event, EventKind, Failure, Grant, Hook, Layer, Mode, OnFailure, Outcome, Report,
    Status, dialect,
};

pub(super) async fn judge(registry: &Registry, mut event: Arc<Event>, deadline: Option<Instant>) -> Outcome {
    let power = if event.kind == EventKind::ToolAfter { Grant::Redact } else { Grant::Rewrite };
    let goes_first = |entry: &&Entry| entry.hook.mode == Mode::Enforce && entry.hook.has(&power);
    let of = |layers: fn(Layer) -> bool| {
        registry.entries.iter().map(Arc::as_ref).filter(move |entry| layers(entry.hook.layer))
    };
    let mut tally = Tally::default();

    // The system's rewriters go last, so that no lower layer can undo their work.
    let rewriters = of(|layer| !matches!(layer, Layer::System | Layer::Untrusted))
        .chain(of(|layer| layer == Layer::System));
    for entry in rewriters.filter(goes_first) {
        if !entry.hook.matchers.hold(&event) {
            continue;
        }
        let Some(Answer { mut report, changed }) = tally.ask(entry, &event, deadline).await else { continue };
        let mut changed = changed.map(|changed| *changed);
        if let Some(Err(why)) = changed.as_ref().map(|changed| check_schema(registry, changed)) {
            (report.status, changed) = (Status::Failed(Failure::InvalidRewrite(why)), None);
        }
        if report.failure().is_some() && power == Grant::Redact {
            changed = dialect::withhold_output(&event);
        }
        if changed.is_some() {
            tally.void_allows();
        }
        tally.record(&entry.hook, report, &event);
        event = changed.map_or(event, Arc::new);
    }

    // A hook that may skip those after it has to answer before they start.
    tally.skipped.clear();
    let others = of(|layer| layer != Layer::Untrusted)
        .filter(|entry| !goes_first(entry) && entry.hook.matchers.hold(&event));
    let (shadows, guards): (Vec<_>, Vec<_>) = others.partition(|entry| entry.hook.mode == Mode::Shadow);
    let guarding = async {
        for wave in guards.split_inclusive(|entry| entry.hook.has(&Grant::Skip)) {
            let answers = join_all(wave.iter().map(|entry| tally.ask(entry, &event, deadline))).await;
            tally.record_all(wave, answers, &event);
        }
    };
    // No guard waits for a shadow hook, which could use up its time.
    let ((), answers) =
        join(guarding, join_all(shadows.iter().map(|entry| entry.ask(&event, deadline)))).await;
    tally.record_all(&shadows, answers, &event);

    let theirs = of(|layer| layer == Layer::Untrusted).filter(|entry| entry.hook.matchers.hold(&event));
    tally.ballots.extend(untrusted::ask(theirs.collect(), &event, deadline).await);

    tally.ballots.sort_by_key(|(hook, _)| hook.order());
    aggregate(event, tally.ballots.into_iter().map(|(_, ballot)| ballot))
}

fn check_schema(registry: &Registry, event: &Event) -> Result<(), String> {
    let (Some(tool), Some(input), true) = (&event.tool, event.tool_input(), event.changed.input) else {
        return Ok(());
    };
    registry.schemas.get(&tool.native_name).map_or(Ok(()), |validate| validate(input))
}

/// The answers so far.
#[derive(Default)]
struct Tally<'a> {
    ballots: Vec<(&'a Hook, Ballot)>,
    /// The layers in which a hook has skipped the rest of this step.
    skipped: Vec<Layer>,
}

impl<'a> Tally<'a> {
    async fn ask(&self, entry: &Entry, event: &Arc<Event>, deadline: Option<Instant>) -> Option<Answer> {
        match entry.hook.mode {
            _ if self.skipped.contains(&entry.hook.layer) => entry.not_run(event, Status::Skipped),
            Mode::Background => entry.not_run(event, Status::Pending),
            Mode::Enforce | Mode::Shadow => entry.ask(event, deadline).await,
        }
    }

    /// `event` is the one that the hook saw.
    fn record(&mut self, hook: &'a Hook, report: Report, event: &Event) {
        let response = report.response().filter(|_| hook.mode == Mode::Enforce);
        if hook.layer != Layer::Standard
            && response.is_some_and(|response| response.effects.contains(&Effect::Skip))
        {
            self.skipped.push(hook.layer);
        }
        let allows = response.is_some_and(|response| response.decision == Decision::Allow);
        let allow_void =
            (allows && !hook.matchers.cover(event)).then_some("its matchers cover only part of the call");
        // The deadline is a flag's to choose, and lower layers' to use up.
        let cut_off = hook.layer <= Layer::System
            && matches!(report.failure(), Some(Failure::TooLate | Failure::Compiling));
        self.ballots.push((
            hook,
            Ballot {
                report,
                on_failure: if cut_off { OnFailure::Deny } else { hook.on_failure },
                allow_void,
            },
        ));
    }

    fn record_all(&mut self, entries: &[&'a Entry], answers: Vec<Option<Answer>>, event: &Event) {
        for (entry, answer) in entries.iter().zip(answers) {
            if let Some(answer) = answer {
                self.record(&entry.hook, answer.report, event);
            }
        }
    }

    fn void_allows(&mut self) {
        for (_, ballot) in &mut self.ballots {
            ballot.allow_void = Some("a later hook rewrote the call");
        }
    }
}
