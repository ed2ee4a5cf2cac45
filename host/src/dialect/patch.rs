//! The patch format of OpenAI's models, which changes many files at once:
//!
//! ```text
//! *** Begin Patch
//! *** Add File: a.txt
//! +one
//! *** Update File: b.txt
//! *** Move to: c.txt
//! *** Delete File: d.txt
//! *** End Patch
//! ```

use std::ops::Range;

/// One file of a patch, as positions in the text.
pub(super) struct Change {
    pub path: Range<usize>,
    /// The lines that are written to it. `None` if it is deleted or moved away.
    pub body: Option<Range<usize>>,
}

/// Headers are found wherever they start a line, because the runtimes' own parsers are lenient too.
pub(super) fn changes(text: &str) -> Vec<Change> {
    let (mut changes, mut end) = (Vec::<Change>::new(), 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        let header = line.trim_start().strip_prefix("*** ").and_then(|header| header.split_once(':'));
        let last_body = changes.last_mut().map(|change| &mut change.body);
        match (header, last_body) {
            (Some((verb @ ("Add File" | "Update File" | "Delete File" | "Move to"), path)), last_body) => {
                if let ("Move to", Some(body)) = (verb, last_body) {
                    *body = None;
                }
                let start = end - path.trim_start().len();
                changes.push(Change {
                    path: start..start + path.trim().len(),
                    body: (verb != "Delete File").then_some(end..end),
                });
            }
            (_, Some(Some(body))) => body.end = end,
            _ => {}
        }
    }
    changes
}

/// If the command line has a patch and names `apply_patch`: the folder that it has changed to by then.
pub(super) fn applied_by(line: &str) -> Option<String> {
    let (before, rest) = line.split_once("*** Begin Patch")?;
    let around = [before, rest.rsplit_once("*** End Patch").map_or("", |(_, after)| after)].join("\n");
    // The command may itself be quoted, as the script of `bash -c`.
    let around = around.replace(['\'', '"', '\\'], "");
    let (mut folder, mut outer) = (".".to_owned(), Vec::new());
    for piece in around.split_inclusive(['\n', ';', '&', '|', '(', ')']) {
        let command = piece.trim_end_matches([';', '&', '|', '(', ')']).trim();
        let mut words = command.split([' ', '\t', '<']);
        if words.any(|word| matches!(word.rsplit('/').next(), Some("apply_patch" | "applypatch"))) {
            return Some(folder);
        }
        let target = command.strip_prefix("cd ").or(command.split_once(" cd ").map(|(_, target)| target));
        match target.map(|target| target.trim().trim_start_matches("-- ")) {
            Some(target) if target.starts_with(['/', '~']) => folder = target.to_owned(),
            Some(target) => folder.extend(["/", target]),
            None => {}
        }
        match piece.chars().last() {
            Some('(') if outer.len() < 64 => outer.push(folder.clone()),
            Some(')') => folder = outer.pop().unwrap_or(folder),
            _ => {}
        }
    }
    None
}
