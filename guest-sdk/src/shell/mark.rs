//! Private-use characters that stand for the parts of a word that cannot be known.

use crate::common::path;

/// Some name or relative path, such as a date, or a file that `ls` lists.
pub const NAME: char = '\u{E000}';
/// Anything at all, such as an environment variable.
pub const ANY: char = '\u{E001}';
/// Text that a decoder or a stream editor has produced.
pub const GENERATED: char = '\u{E002}';
/// Text from the network.
pub const DOWNLOADED: char = '\u{E003}';

/// Whether all of the text is known.
pub fn is_known(text: &str) -> bool {
    !text.contains([NAME, ANY, GENERATED, DOWNLOADED])
}

/// Whether a path could be anywhere.
pub fn is_anywhere(path: &str) -> bool {
    path.starts_with([ANY, GENERATED, DOWNLOADED])
}

/// The text for a person, with `…` for each unknown part, and for any run of letters and digits so
/// long that it may be a secret.
pub fn show(text: &str) -> String {
    let runs = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()).map(|run| {
        let word = run.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        if word.len() >= 20 && word.contains(|c: char| c.is_ascii_digit()) {
            run.replace(word, "…")
        } else {
            run.to_owned()
        }
    });
    runs.collect::<String>().replace([NAME, ANY, GENERATED, DOWNLOADED], "…")
}

pub(super) fn locate(cwd: &str, given: &str) -> String {
    match given {
        _ if is_anywhere(given) => given.to_owned(),
        _ if is_anywhere(cwd) && !given.starts_with('/') => format!("{cwd}/{given}"),
        _ => path::resolve(cwd, given),
    }
}
