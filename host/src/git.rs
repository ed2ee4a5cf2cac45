//! Facts about a git repository, read from its files, because starting git would take longer than
//! the rest of a call.

use std::path::{Path, PathBuf};

use crate::plugin::read_bounded;

/// The nearest folder, at or above this one, that is a worktree's root.
pub(crate) fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.is_absolute() && folder.join(".git").exists())
}

/// The main worktree, if `root` is a linked one. The repository must name `root` too, since any
/// folder could claim to belong to it.
pub(crate) fn main_worktree(root: &Path) -> Option<PathBuf> {
    let own = git_folder(root)?;
    let named = own.join(first_line(&own.join("gitdir"))?).canonicalize().ok()?;
    let common = own.join(first_line(&own.join("commondir"))?).canonicalize().ok()?;
    (named == root.join(".git").canonicalize().ok()? && common.ends_with(".git"))
        .then(|| common.parent().map(Path::to_owned))?
}

/// Whether both folders are the roots of worktrees of one repository.
pub(crate) fn same_repository(a: &Path, b: &Path) -> bool {
    let common = |root: &Path| {
        let own = git_folder(root)?;
        own.join(first_line(&own.join("commondir")).unwrap_or_default()).canonicalize().ok()
    };
    common(a).is_some_and(|a| Some(a) == common(b))
}

/// The branch that is checked out in or above the folder, unless HEAD is detached.
pub(crate) fn branch(folder: &Path) -> Option<String> {
    let head = first_line(&folder.ancestors().find_map(git_folder)?.join("HEAD"))?;
    // A repository in the reftable format keeps a placeholder here.
    head.strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid").map(str::to_owned)
}

/// In a linked worktree or a submodule, `.git` is a file that names the real folder.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let dot_git = root.join(".git");
    if dot_git.is_dir() {
        return Some(dot_git);
    }
    Some(root.join(first_line(&dot_git)?.strip_prefix("gitdir: ")?))
}

fn first_line(file: &Path) -> Option<String> {
    Some(str::from_utf8(&read_bounded(file, 1 << 20).ok()?).ok()?.lines().next()?.to_owned())
}
