//! Any text is a config, or an error whose line is in that text.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = wasmhook::Config::parse(text, "/srv/shop/wasmhook.toml") {
        assert!(error.line <= Some(text.split('\n').count()));
    }
});
