//! Times wasmhook beside its peers. `tests/benches/run` installs those and runs this; its argument,
//! if any, picks one of the sections.
//!
//! Each side's answers are checked before it is timed.

mod accuracy;
mod dispatch;
mod extism;
mod process;
mod timing;

fn main() {
    let chosen = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let sections: [(&str, fn()); 5] = [
        ("dispatch", dispatch::compare),
        ("run", process::compare),
        ("standard", process::standard),
        ("growth", process::growth),
        ("accuracy", accuracy::compare),
    ];
    assert!(
        chosen.as_ref().is_none_or(|chosen| sections.iter().any(|(name, _)| name == chosen)),
        "no such section"
    );
    for (name, section) in sections {
        if chosen.as_ref().is_none_or(|chosen| chosen == name) {
            section();
        }
    }
}
