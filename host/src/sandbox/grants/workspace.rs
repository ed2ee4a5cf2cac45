//! The `workspace` grant: facts about files, without their contents.

use std::fs;
use std::path::{Component, Path, PathBuf};

use wasmtime::Result;

use crate::common::path;
use crate::sandbox::bindings::wasmhook::plugin::workspace;
use crate::sandbox::guest::Guest;
use crate::{Grant, git, tree};

const MAX_NAMES: usize = 10_000;

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Longer than any system's longest path.
const MAX_PATH_BYTES: usize = 32 << 10;

impl Guest {
    /// `None` for a path that is not of this system, which must not be taken for a relative one.
    fn local<'a>(&self, path: &'a str) -> Result<Option<&'a Path>> {
        self.require(Grant::Workspace)?;
        Ok(local(path))
    }
}

fn local(path: &str) -> Option<&Path> {
    Some(Path::new(path)).filter(|local| {
        local.is_absolute() && path.len() <= MAX_PATH_BYTES && (cfg!(windows) || !path.starts_with("//"))
    })
}

impl workspace::Host for Guest {
    fn resolve(&mut self, path: String) -> Result<String> {
        self.local(&path)?;
        Ok(follow_links(&path))
    }

    fn exists(&mut self, path: String) -> Result<bool> {
        Ok(self.local(&path)?.is_some_and(|path| path.symlink_metadata().is_ok()))
    }

    fn names_in(&mut self, folder: String) -> Result<Vec<String>> {
        let entries = self.local(&folder)?.and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
        let mut names: Vec<_> = entries
            .flatten()
            .take(MAX_NAMES)
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        Ok(names)
    }

    fn files_under(
        &mut self,
        folder: String,
        except: Vec<String>,
        skip_ignored: bool,
    ) -> Result<Vec<String>> {
        let files = self.local(&folder)?.map(|folder| tree::files_under(folder, &except, skip_ignored));
        Ok(files.iter().flatten().map(|file| path::resolve("/", &file.to_string_lossy())).collect())
    }

    fn git_branch(&mut self, folder: String) -> Result<Option<String>> {
        Ok(self.local(&folder)?.and_then(|_| git::branch(Path::new(&follow_links(&folder)))))
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that a write is about to create.
pub(super) fn follow_links(path: &str) -> String {
    let Some(local) = local(path) else { return path.to_owned() };
    let (mut real, mut links_left) = (PathBuf::new(), MAX_LINKS);
    walk(&mut real, local, &mut links_left);
    path::resolve("/", &real.to_string_lossy())
}

fn walk(real: &mut PathBuf, path: &Path, links_left: &mut usize) {
    for component in path.components() {
        match component {
            Component::ParentDir => drop(real.pop()),
            Component::Normal(name) => {
                real.push(name);
                if let Some(target) = fs::read_link(&real).ok().filter(|_| *links_left > 0) {
                    *links_left -= 1;
                    real.pop();
                    walk(real, &target, links_left);
                }
            }
            _ => real.push(component),
        }
    }
}
