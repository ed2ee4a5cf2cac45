//! What becomes of the lines that a search has found, on their way through a pipeline.

use super::walk::Walker;
use super::{Args, FileUse, Invocation, Use};

/// What a command shows of lines such as `file:12:text`.
#[derive(Clone, Copy)]
pub(super) enum Shown {
    Whole,
    /// Perhaps the text, without the file's name in front.
    Altered,
    NoText,
}

pub(super) fn shown_by(command: &Invocation) -> Shown {
    let args = Args::parse(&command.args, "-A -B -C -m -e -d -f -c -F");
    let script = args.operands.first().map_or(String::new(), |script| script.replace(' ', ""));
    let flags = Args::parse(&command.args, "-A -B -C -m -e");
    let is_from_start = |list: &str| list.starts_with('-') || list.split([',', '-']).next() == Some("1");
    match command.program.as_str() {
        "wc" | "sha256sum" | "md5sum" => Shown::NoText,
        "cut" if args.value("-d") == Some(":") && args.value("-f") == Some("1") => Shown::NoText,
        "awk" if args.value("-F") == Some(":") && script == "{print$1}" => Shown::NoText,
        "cut" if args.value("-f -c").is_some_and(is_from_start) => Shown::Whole,
        "grep" | "egrep" | "fgrep" | "rg" if flags.has("-c -q --count --quiet") => Shown::NoText,
        "grep" | "egrep" | "fgrep" | "rg" if !flags.has("-o -n -H -b --only-matching --line-number") => {
            Shown::Whole
        }
        "sed" if script.bytes().all(|byte| b"0123456789,pqd".contains(&byte)) && !args.has("-e -f") => {
            Shown::Whole
        }
        "head" | "tail" | "sort" | "less" | "more" => Shown::Whole,
        "cat" | "uniq" if command.args.is_empty() => Shown::Whole,
        _ => Shown::Altered,
    }
}

impl Walker<'_> {
    /// Records how the searches since this many files had been used end up being shown.
    pub fn show_since(&mut self, start: usize, shown: Shown) {
        let (start, is_found) =
            (start.min(self.found.files.len()), |file: &&mut FileUse| file.how == Use::Search);
        match shown {
            Shown::Whole => {}
            Shown::Altered => {
                self.found.files[start..].iter_mut().filter(is_found).for_each(|file| file.how = Use::Read)
            }
            Shown::NoText => self.found.files.extract_if(start.., |file| is_found(&file)).for_each(drop),
        }
    }

    /// Like [`Walker::capture`], for output that the line goes on to use as a value.
    pub fn consume<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let start = self.found.files.len();
        let captured = self.capture(work);
        self.show_since(start, Shown::Altered);
        captured
    }
}
