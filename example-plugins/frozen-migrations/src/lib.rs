//! Refuses changes to migrations that have already run.

use wasmhook_sdk::prelude::*;

fn guard(event: &Event, _host: &Host) -> Result<Response> {
    if event.writes_under("migrations/applied") {
        return Ok(Response::deny("Applied migrations are immutable. Write a new migration instead."));
    }
    Ok(Response::pass())
}

export_hook!(guard);

#[test]
fn only_applied_migrations_are_frozen() {
    use wasmhook_sdk::testing::Given;

    assert_eq!(Given::write("migrations/applied/1.sql", "").call(guard).decision, Decision::Deny);
    assert_eq!(Given::delete("migrations").call(guard).decision, Decision::Deny);
    assert_eq!(Given::write("migrations/2.sql", "").call(guard).decision, Decision::Pass);
    assert_eq!(Given::read("migrations/applied/1.sql").call(guard).decision, Decision::Pass);
}
