//! `workspace`.

use std::os::unix::fs::symlink;

use super::{granted, result, take};

#[test]
fn each_fact_needs_the_grant() {
    for step in ["resolve a", "exists a", "names .", "branch ."] {
        take(&granted(""), step).assert_failed_closed("grants = { workspace = true }");
    }
    take(&granted("workspace = true"), "fs-read .").assert_failed_closed("returned an error");
}

#[test]
fn links_are_followed_even_to_what_does_not_exist_yet() {
    let project = granted("workspace = true");
    project.write("real/sub/a", "");
    for (link, target) in
        [("dir", "real/sub"), ("real/sub/up", "../new"), ("chain", "dir/up"), ("ring", "ring")]
    {
        symlink(target, project.root.join(link)).unwrap();
    }
    for (path, real) in [
        ("dir/a", "real/sub/a"),
        ("dir/x/y", "real/sub/x/y"),
        ("chain", "real/new"),
        ("plain", "plain"),
        ("ring/a", "ring/a"),
    ] {
        assert_eq!(
            result(take(&project, &format!("resolve {path}"))),
            project.root.join(real).to_str().unwrap()
        );
    }
    assert_eq!(
        result(take(&project, "exists dir/a; exists chain; exists dir/b; names dir; names plain")),
        "true; true; false; a,up; "
    );
}

#[test]
fn the_branch_is_that_of_the_folders_own_worktree() {
    let project = granted("workspace = true");
    project.write("src/a", "");
    for args in [
        "init -q -b main",
        "commit -q --allow-empty -m first",
        "worktree add -q -b feature/x ../tree",
        "worktree add -q --detach loose",
    ] {
        project.git(args);
    }
    assert_eq!(
        result(take(&project, "branch .; branch src/new; branch ../tree; branch loose; branch ..")),
        "main; main; feature/x; none; none"
    );
}
