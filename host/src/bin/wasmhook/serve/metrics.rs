//! What `/metrics` reports. No label comes from an event, so their number is bounded.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use wasmhook::Outcome;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Metrics {
    registry: Registry,
    events: Family<Labels<2>, Counter>,
    failures: Family<Labels<1>, Counter>,
    seconds: Histogram,
    pub unauthorized: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let mut all = Self {
            registry: Registry::with_prefix("wasmhook"),
            events: Family::default(),
            failures: Family::default(),
            seconds: Histogram::new(exponential_buckets(25e-6, 4.0, 11)),
            unauthorized: Counter::default(),
        };
        all.registry.register("events", "Events answered", all.events.clone());
        all.registry.register("failures", "Failures of hooks and of the host", all.failures.clone());
        all.registry.register("event_seconds", "Time from a request to its answer", all.seconds.clone());
        all.registry.register("unauthorized", "Requests without the token", all.unauthorized.clone());
        all
    }

    pub fn count(&self, outcome: &Outcome, time: Duration) {
        let labels = [("runtime", outcome.event.runtime.name()), ("decision", outcome.decision.name())];
        self.events.get_or_create(&labels).inc();
        for (_, failure) in outcome.failures() {
            self.failures.get_or_create(&[("kind", failure.into())]).inc();
        }
        self.seconds.observe(time.as_secs_f64());
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
