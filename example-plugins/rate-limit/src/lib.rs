//! Lets `max` matching events through in any `per_seconds`, and tells the rest when to retry.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use serde::Deserialize;
use wasmhook_sdk::prelude::*;

/// The times of this many events fit in the state's quota.
const LARGEST_MAX: usize = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RateLimit {
    max: NonZeroUsize,
    per_seconds: NonZeroU32,
    /// Whether each session has a budget of its own.
    #[serde(default)]
    per_session: bool,
}

impl Plugin for RateLimit {
    type Settings = Self;
    const GRANTS: &[&str] = &["state"];

    fn configure(settings: Self) -> Result<Self> {
        if settings.max.get() > LARGEST_MAX {
            return Err(format!("`max` can be {LARGEST_MAX} at most").into());
        }
        Ok(settings)
    }

    fn handle(&self, event: &Event, host: &Host) -> Result<Response> {
        let state = if self.per_session { host.session_state() } else { host.state() };
        // Each kind is counted apart, so a call's permission request does not count it twice.
        let (key, window) = (event.kind.name(), u64::from(self.per_seconds.get()) * 1000);
        let mut times: Vec<u64> = state.get(key)?.unwrap_or_default();
        // The clock is read once the store is locked, so the times are in order.
        let now = host.now().as_millis() as u64;
        times.retain(|time| time + window > now);

        if let Some(oldest) = times.len().checked_sub(self.max.get()).map(|at| times[at]) {
            let reason = format!(
                "The limit of {} in {} s is used up. Wait, or do other work.",
                self.max, self.per_seconds
            );
            return Ok(Response::retry(reason, (oldest + window - now).min(window)).rule("over-budget"));
        }
        times.push(now);
        state.set_for(key, &times, Duration::from_millis(window))?;
        Ok(Response::pass())
    }
}

export_plugin!(RateLimit);

#[cfg(test)]
mod tests {
    use wasmhook_sdk::testing::{Given, World, configure};

    use super::*;

    fn call(limit: &RateLimit, world: &World, session: &str) -> Decision {
        let mut given = Given::command("x").inside(world);
        given.event.session_id = Some(session.to_owned());
        given.send(limit).decision
    }

    #[test]
    fn the_window_slides_and_refusals_cost_nothing() {
        let (limit, world) =
            (configure(json!({"max": 2, "per_seconds": 10})).unwrap(), World::granting(&["state"]));
        for (wait, expected) in [
            (0, Decision::Pass),
            (4, Decision::Pass),
            (1, Decision::Retry(5000)),
            (5, Decision::Pass),
            (0, Decision::Retry(4000)),
        ] {
            world.advance(Duration::from_secs(wait));
            assert_eq!(call(&limit, &world, "a"), expected);
        }
    }

    #[test]
    fn sessions_share_the_budget_unless_told_otherwise() {
        for per_session in [false, true] {
            let limit = configure(json!({"max": 1, "per_seconds": 1, "per_session": per_session})).unwrap();
            let world = World::granting(&["state"]);
            assert_eq!(
                ["a", "b"].map(|session| call(&limit, &world, session).denies()),
                [false, !per_session]
            );
        }
    }

    #[test]
    #[should_panic = "grants = { state = true }"]
    fn it_needs_its_grant() {
        call(&configure(json!({"max": 1, "per_seconds": 1})).unwrap(), &World::default(), "a");
    }
}
