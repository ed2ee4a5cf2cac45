//! Any command line is analysed or found unreadable. It is data, and is never run.
#![no_main]

use wasmhook_sdk::prelude::*;
use wasmhook_sdk::shell;
use wasmhook_sdk::testing::Given;

libfuzzer_sys::fuzz_target!(|line: &str| {
    drop(Given::command(line).call(|event, _| {
        drop(shell::analyze(event));
        Ok(Response::pass())
    }));
});
