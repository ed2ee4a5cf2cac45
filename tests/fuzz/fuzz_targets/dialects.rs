//! Any bytes are an event or an error, on every runtime, and a failure at a gate denies.
#![no_main]

use wasmhook::{Environment, Failure, Outcome, Runtime};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for runtime in Runtime::ALL {
        let mut outcome = match runtime.decode(input, &Environment::of_process(*runtime)) {
            Ok(event) => Outcome::failed(event, Failure::TooLate),
            Err(error) => error.into_outcome(),
        };
        assert!(outcome.reply().json.is_object());
        assert_eq!(outcome.decision.denies(), outcome.event.gate);
    }
});
