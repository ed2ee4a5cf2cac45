//! The files under a folder, nearest first.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::git;
use crate::plugin::read_bounded;

/// The walk ends once it has seen this many names and lines of `.gitignore` files.
const MAX_STEPS: usize = 20_000;

/// Links are listed and not followed. Folders with a name in `except` are left out.
pub(crate) fn files_under(root: &Path, except: &[String], skip_ignored: bool) -> Vec<PathBuf> {
    let repository = git::root(root).filter(|_| skip_ignored);
    let above =
        root.ancestors().skip(1).filter(|folder| repository.is_some_and(|top| folder.starts_with(top)));
    let (mut files, mut steps) = (Vec::new(), 0);
    let inherited = Vec::from_iter(above.filter_map(|folder| rules_in(folder, &mut steps)));

    // Each folder comes with the rules from above it, innermost first.
    let mut folders = VecDeque::from([(root.to_owned(), inherited)]);
    while let Some((folder, mut rules)) = folders.pop_front().filter(|_| steps < MAX_STEPS) {
        rules.splice(..0, repository.and_then(|_| rules_in(&folder, &mut steps)));
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_STEPS) {
            steps += 1;
            let (path, is_folder) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
            let verdict =
                rules.iter().map(|rules| rules.matched(&path, is_folder)).find(|found| !found.is_none());
            match is_folder {
                _ if verdict.is_some_and(|verdict| verdict.is_ignore()) => {}
                true if except.iter().any(|name| entry.file_name() == name.as_str()) => {}
                true => folders.push_back((path, rules.clone())),
                false => files.push(path),
            }
        }
    }
    files
}

fn rules_in(folder: &Path, steps: &mut usize) -> Option<Rc<Gitignore>> {
    let text = read_bounded(&folder.join(".gitignore"), 64 << 10).ok()?;
    let mut rules = GitignoreBuilder::new(folder);
    for line in String::from_utf8_lossy(&text).trim_start_matches('\u{feff}').lines() {
        *steps += 1;
        // Git passes over a line that it cannot read, too.
        let _ = rules.add_line(None, line);
    }
    rules.build().ok().map(Rc::new)
}
