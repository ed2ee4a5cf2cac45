//! What `grep` and its kin show of the files under a folder.

use super::walk::Walker;
use super::{Args, Invocation, Use};

pub(super) fn is_search(program: &str) -> bool {
    matches!(program, "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack")
}

/// Whether it prints any of the lines that it finds.
pub(super) fn shows_lines(args: &Args) -> bool {
    !args.has("-l -c -q --files-with-matches --files-without-match --count --quiet --silent")
}

impl Walker<'_> {
    pub fn note_search(&mut self, command: &Invocation, args: &Args, files: &[&str]) {
        let is_grep = command.program.ends_with("grep");
        let is_deep = !is_grep
            || args.has("-r -R --recursive --dereference-recursive")
            || args.value("-d") == Some("recurse");
        let is_bare =
            args.has(if is_grep { "-h --no-filename" } else { "-h -I --no-filename --json --heading" });
        let shown = if is_bare { Use::Read } else { Use::Search };
        let mut note = |how, path: &str| drop(self.note(how, &command.cwd, path));
        if args.has("--files") {
            return;
        }

        for file in files {
            let is_found = file.contains("/**/");
            note(if is_deep || is_found { Use::ReadTree } else { Use::Read }, file);
            if is_found && shows_lines(args) {
                note(shown, file);
            }
        }
        let globs = Vec::from_iter(args.values("-g --glob --include").filter(|glob| !glob.starts_with('!')));
        // The others pass over the files that are hidden or that git ignores.
        let sees_all = is_grep || args.has("-u -. --hidden --no-ignore --unrestricted");
        for root in if files.is_empty() { &["."] } else { files }.iter().filter(|_| is_deep) {
            globs.iter().for_each(|glob| note(Use::Read, &format!("{root}/{glob}")));
            match &globs[..] {
                _ if !shows_lines(args) => {}
                _ if !sees_all => note(Use::Search, root),
                [] => note(shown, &format!("{root}/**/*")),
                _ => globs.iter().for_each(|glob| note(shown, &format!("{root}/**/{glob}"))),
            }
        }
    }
}
