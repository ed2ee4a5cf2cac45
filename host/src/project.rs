//! Where a project's policy file is, and which folders besides its root belong to the project.

use std::path::{Path, PathBuf};

use crate::{Folders, git};

/// The name of a config file.
pub const POLICY_FILE: &str = "wasmhook.toml";

/// The nearest folder, from the project root up to the repository's, that has a policy file. An
/// agent that is started in a subfolder is still under the repository's policy.
pub(crate) fn policy_folder(folders: &Folders) -> Option<&Path> {
    folders
        .roots()
        .map(Path::new)
        .find(|root| Path::new(&folders.project).starts_with(root) && has_policy(root))
}

fn has_policy(folder: &Path) -> bool {
    folder.is_absolute() && folder.join(POLICY_FILE).symlink_metadata().is_ok()
}

fn policy_folder_above(folders: &Folders) -> Option<&Path> {
    // A file in one of these is no project's, and may be anybody's.
    let is_shared = |folder: &Path| {
        folder.parent().is_none()
            || folders.home.iter().chain([&folders.temp]).any(|shared| folder == Path::new(shared))
    };
    let up = |folder: &Path| {
        folder.parent().is_some_and(|parent| !is_shared(parent)) && !folder.join(".git").exists()
    };
    let below = Path::new(&folders.project).ancestors().take_while(|folder| up(folder));
    below.filter_map(Path::parent).find(|folder| has_policy(folder))
}

/// The folder of a policy file above the project root, and the worktree that the agent has gone to.
pub(crate) fn other_roots(folders: &Folders) -> Vec<PathBuf> {
    let project = Path::new(&folders.project);
    let mut roots =
        Vec::from_iter(policy_folder_above(folders).filter(|_| !has_policy(project)).map(Path::to_owned));
    if folders.cwd != folders.project
        && let (Some(own), Some(here)) = (git::root(project), git::root(folders.cwd.as_ref()))
        && own != here
        && git::same_repository(own, here)
    {
        let same_places = [project].into_iter().chain(roots.iter().map(PathBuf::as_path));
        roots.extend(Vec::from_iter(
            same_places.filter_map(|root| Some(here.join(root.strip_prefix(own).ok()?))),
        ));
    }
    roots
}
