//! Builds the test plugins from their sources.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::{build_folder, repository};

/// The component that the package of this name builds.
pub fn guest(name: &str) -> PathBuf {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        build_guests("wasm32-wasip2", &["puppet", "reacher", "policy", "frozen-migrations"])
    });
    BUILT.join(name.replace('-', "_")).with_extension("wasm")
}

/// Builds packages for a Wasm target, adding that if it is missing, and returns their folder.
pub fn build_guests(target: &str, packages: &[&str]) -> PathBuf {
    let folder = build_folder("guests");
    std::fs::create_dir_all(&folder).unwrap();
    // Test runners may start many processes at once, and rustup takes no lock of its own.
    let lock = std::fs::File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();

    let libraries = run(Command::new("rustc").args(["--print", "target-libdir", "--target", target]));
    if !Path::new(libraries.trim()).exists() {
        run(Command::new("rustup").args(["target", "add", target]));
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--profile", "plugin", "--target", target, "--target-dir"]).arg(&folder);
    run(cargo.args(packages.iter().map(|name| format!("--package={name}"))));
    folder.join(target).join("plugin")
}

fn run(command: &mut Command) -> String {
    let output =
        command.current_dir(repository()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
