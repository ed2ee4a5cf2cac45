//! Each grant, with and without, against real files, processes and servers.

mod files;
mod http;
mod state;
mod workspace;

use wasmhook_tests::{Project, Ran, bash, hook};

use crate::project;

/// A project whose only hook is the `reacher` plugin, with these grants.
fn granted(grants: &str) -> Project {
    regrant(project(), grants)
}

fn regrant(project: Project, grants: &str) -> Project {
    project.config(format!(
        "defaults = false\n{}",
        hook("reacher", "reacher", &format!("timeout_ms = 20000\ngrants = {{ {grants} }}"))
    ))
}

/// The event that has the plugin take these steps in the project.
fn steps(project: &Project, steps: &str) -> String {
    project.here(bash(steps)).to_string()
}

fn take(project: &Project, text: &str) -> Ran {
    project.feed(&["run"], steps(project, text))
}

#[track_caller]
fn result(ran: Ran) -> String {
    assert_eq!(ran.decision(), "pass", "{ran:?}");
    ran.json()["systemMessage"].as_str().unwrap().to_owned()
}
