//! Real agent clients, with `wasmhook run` as their hook and a mock for their model.
//! `tests/clients/run` installs them and runs this.

mod claude;
mod model;

use std::path::PathBuf;

use wasmhook_tests::{Project, repository};

/// A scratch project. It is only handed out where a client could reach nothing but our mock.
fn project() -> Project {
    let interfaces = std::fs::read_to_string("/proc/net/dev").unwrap();
    let only_loopback = interfaces.lines().skip(2).all(|line| line.trim_start().starts_with("lo:"));
    assert!(only_loopback, "this network namespace has more than loopback; use tests/clients/run");
    Project::new(env!("CARGO_BIN_EXE_wasmhook-under-test"))
}

fn installed(path: &str) -> PathBuf {
    let path = repository().join("tests/clients/node_modules").join(path);
    assert!(path.exists(), "{} is not installed; use tests/clients/run", path.display());
    path
}
