use wasmhook_sdk::prelude::*;

fn guard(event: &Event, _host: &Host) -> Result<Response> {
    if event.writes_under("migrations/applied") {
        return Ok(Response::deny("Write a new migration instead.").rule("frozen"));
    }
    Ok(Response::pass())
}

export_hook!(guard);
