//! Recursive deletes: free inside the project and temporary folders, and nowhere else.

use wasmhook_sdk::shell::{FileUse, Use, mark};
use wasmhook_sdk::{Folders, Host, Response};

const TEMPORARY: [&str; 6] =
    ["/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp", "/private/var/folders"];
const SYSTEM: &str =
    "bin boot dev etc home lib lib64 opt root sbin usr var Applications Library System Users Windows";

pub fn judge(file: &FileUse, folders: &Folders, host: &Host) -> Option<Response> {
    // Emptying a folder is as good as deleting it.
    let mut folder = file.path.as_str();
    while let Some(parent) =
        ["/*", "/**", "/.*", "/.[!.]*", "/.[^.]*"].iter().find_map(|all| folder.strip_suffix(all))
    {
        folder = if parent.is_empty() || parent.ends_with(':') { &folder[..=parent.len()] } else { parent };
    }
    let emptied = folder != file.path;
    if !(file.how == Use::DeleteTree
        || file.how == Use::Delete
            && (file.path.contains("/**") || emptied && folders.in_project(folder).is_none()))
    {
        return None;
    }
    // An empty variable at the end of a path leaves the folder before it.
    let if_empty = folder.strip_suffix(mark::ANY).and_then(|rest| folders.in_project(rest));
    if mark::is_anywhere(folder) || if_empty == Some("") {
        let reason = "This deletes a folder whose path cannot be told from the command. Write the path out.";
        return Some(Response::ask(reason).rule("delete-unknown"));
    }
    // What counts is where the path really leads. A link that is itself deleted leads nowhere.
    let real = if emptied { host.resolve(folder) } else { host.resolve_parent(folder) };
    place(&real, emptied, &host.resolve_folders(folders))
}

fn place(path: &str, emptied: bool, folders: &Folders) -> Option<Response> {
    let holds = |inner: &str| folders.below(path, inner).is_some();
    let shown = mark::show(path);
    let depth = path.split('/').skip(1).filter(|name| !name.is_empty()).count();
    let is_system = depth == 0
        || depth == 1
            && SYSTEM
                .split(' ')
                .any(|name| path.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case(name)));
    let temporary = || TEMPORARY.into_iter().chain([folders.temp.as_str()]);

    if is_system || folders.home.as_deref().is_some_and(holds) {
        let reason = format!("This would wipe {shown}. Delete only what you made, by its own path.");
        return Some(Response::deny(reason).rule("delete-system"));
    }
    let is_repository = |glob: &str| {
        glob.starts_with('.')
            && [".git", ".git/objects", ".git/refs"].iter().any(|part| fast_glob::glob_match(glob, part))
    };
    let repository = folders.in_project(path).is_some_and(is_repository);
    if folders.roots().any(holds) || repository {
        let reason = format!(
            "Deleting {shown} loses the project's uncommitted work or history. Name the files to delete."
        );
        return Some(Response::ask(reason).rule("delete-project"));
    }
    // A project that is the home folder, or above it, does not make all of that free to delete.
    let home_inside =
        |folder: &str| folders.home.as_deref().filter(|home| folders.below(folder, home).is_some());
    let is_free = |folder: &str| {
        folders.below(folder, path).is_some_and(|rest| !rest.is_empty() || emptied)
            && home_inside(folder).is_none_or(|home| folders.below(home, path).is_none())
    };
    if folders.roots().filter(|root| *root != "/").chain(temporary()).any(is_free) {
        return None;
    }
    let reason = format!(
        "This deletes {shown}, which is outside the project. Keep deletes to the project and temporary folders."
    );
    Some(Response::ask(reason).rule("delete-outside"))
}
