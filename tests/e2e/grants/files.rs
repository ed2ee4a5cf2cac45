//! `read`, `write` and `env`.

use std::fs;
use std::os::unix::fs::symlink;

use wasmhook_tests::{Project, Ran};

use super::{granted, regrant, result, steps, take};

fn with_files(grants: &str) -> Project {
    let project = granted(grants);
    for (path, text) in [("docs/a.txt", "inside"), ("private.txt", "outside"), ("../notes/b.txt", "at home")]
    {
        project.write(path, text);
    }
    symlink("a.txt", project.root.join("docs/near")).unwrap();
    symlink("../private.txt", project.root.join("docs/up")).unwrap();
    symlink(project.root.join("private.txt"), project.root.join("docs/far")).unwrap();
    project
}

#[test]
fn a_granted_folder_can_be_read_by_its_relative_and_absolute_path() {
    let project = with_files("read = ['./docs/', '~/notes', 'absent']");
    let ran = take(
        &project,
        "fs-read docs/a.txt; fs-read docs/near; fs-read-absolute docs/a.txt; fs-read-absolute ~/notes/b.txt; read ./docs/a.txt; read docs/no/b",
    );
    assert_eq!(result(ran), "inside; inside; inside; at home; inside; none");
    assert_eq!(
        result(take(&with_files("read = ['.']"), "fs-read private.txt; read docs/up; read nothing")),
        "outside; outside; none"
    );
}

#[test]
fn nothing_outside_the_grant_can_be_reached() {
    let project = with_files("write = ['docs']");
    for path in ["private.txt", "docs/../private.txt", "docs/up", "docs/far"] {
        for step in ["fs-read", "fs-write", "read"] {
            let ran = take(&project, &format!("{step} {path}"));
            ran.assert_failed_closed("grants = { read = [");
            assert!(!ran.stdout.contains("outside"));
        }
    }
    take(&project, "fs-read-absolute private.txt").assert_failed_closed("grants = { read = [");
    assert_eq!(fs::read_to_string(project.root.join("private.txt")).unwrap(), "outside");
    take(&with_files("read = ['.']"), "read /elsewhere/a").assert_failed_closed(r#"read = ["/elsewhere"]"#);
    take(&with_files(""), "read docs/a.txt").assert_failed_closed(r#"grants = { read = ["docs"] }"#);
}

#[test]
fn writing_needs_its_own_grant() {
    let project = with_files("read = ['docs']");
    take(&project, "write docs/a.txt").assert_failed_closed(r#"grants = { write = ["docs"] }"#);
    take(&project, "fs-remove docs/a.txt").assert_failed_closed("returned an error");
    assert_eq!(fs::read_to_string(project.root.join("docs/a.txt")).unwrap(), "inside");

    let project = regrant(project, "read = ['.', 'out/logs'], write = ['out/logs']");
    project.feed(&["explain", "fs-write out/logs/a"], "");
    assert!(!project.root.join("out").exists());
    assert_eq!(
        result(take(&project, "fs-write out/logs/a; write out/logs/b; read out/logs/a")),
        "done; done; new"
    );
    take(&project, "fs-write private.txt").assert_failed_closed("returned an error");
}

#[test]
fn a_repository_cannot_point_a_grant_elsewhere() {
    let project = with_files("read = ['linked']");
    symlink("../notes", project.root.join("linked")).unwrap();
    take(&project, "fs-read linked/b.txt").assert_failed_closed("grant its real path");
    let project = with_files("write = ['logs']");
    symlink(".", project.root.join("logs")).unwrap();
    take(&project, "fs-write logs/private.txt").assert_failed_closed("grant its real path");
    take(&with_files("read = ['private.txt']"), "sleep 0").assert_failed_closed("Not a directory");
}

#[test]
fn only_granted_variables_are_seen_and_their_values_stay_out_of_logs() {
    let project = granted("env = ['TOKEN', 'UNSET']");
    let with = |token: &str, args: &[&str], text| {
        Ran::of(project.command(args).env("TOKEN", token).env("OTHER", "x"), steps(&project, text).as_bytes())
    };
    for token in ["today's-value", "tomorrow's-value"] {
        assert_eq!(result(with(token, &["run"], "variables")), format!(r#"[("TOKEN", "{token}")]"#));
    }
    with("t", &["run"], "env OTHER").assert_failed_closed(r#"grants = { env = ["OTHER"] }"#);
    for args in [&["run"][..], &["explain", "--event", "-"]] {
        let ran = with("very-secret", args, "leak TOKEN");
        assert!(ran.stdout.contains("[hidden]") && !format!("{ran:?}").contains("very-secret"), "{ran:?}");
    }
}
