//! Times wasmhook beside its peers. `tests/benches/run` installs those and runs this; its arguments,
//! if any, pick sections.
//!
//! Each side's answers are checked before it is timed.

mod accuracy;
mod dispatch;
mod extism;
mod process;
mod server;
mod timing;
mod wide;

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let sections: [(&str, fn()); 8] = [
        ("dispatch", dispatch::compare),
        ("run", process::compare),
        ("growth", process::growth),
        ("serve", server::compare),
        ("soak", server::soak),
        ("wide", wide::table),
        ("languages", wide::languages),
        ("accuracy", accuracy::compare),
    ];
    assert!(chosen.iter().all(|chosen| sections.iter().any(|(name, _)| name == chosen)), "no such section");
    for (name, section) in sections {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            section();
        }
    }
}
