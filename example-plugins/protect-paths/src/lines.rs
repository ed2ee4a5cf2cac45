//! Tells which file a line of a search's or a diff's output is from.

use std::collections::BTreeMap;

const MAX_NAME_BYTES: usize = 1024;

/// What some text is, taken as a file's name.
#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    Hidden,
    Open,
    Missing,
}

/// Reads output line by line. Its methods return where a hidden file's text starts in the line.
pub struct Reader<'a> {
    look_up: &'a dyn Fn(&str) -> Name,
    /// For a file that cannot be found, as when the command has changed its folder or deleted it.
    would_hide: &'a dyn Fn(&str) -> bool,
    with_git: bool,
    known: BTreeMap<&'a str, Name>,
    /// The last line that could be a file's name above its numbered lines.
    heading: &'a str,
    in_diff: bool,
}

impl<'a> Reader<'a> {
    pub fn new(
        look_up: &'a dyn Fn(&str) -> Name,
        would_hide: &'a dyn Fn(&str) -> bool,
        with_git: bool,
    ) -> Self {
        Self { look_up, would_hide, with_git, known: BTreeMap::new(), heading: "", in_diff: false }
    }

    fn name(&mut self, text: &'a str) -> Name {
        match text.len() {
            1..=MAX_NAME_BYTES => *self.known.entry(text).or_insert_with(|| (self.look_up)(text)),
            _ => Name::Missing,
        }
    }

    /// A match is `file:text`, a line near one is `file-text`, and `12:text`, `L12: text` or
    /// `Line 12: text` belongs to the heading above it.
    pub fn in_search(&mut self, whole: &'a str) -> Option<usize> {
        // Gemini puts a label in front of a command's first line.
        let line = whole.strip_prefix("Output: ").unwrap_or(whole);
        let start = line.find([':', '-']).map(|end| &line[..end]);
        let is_number = |start: &&str| {
            start.trim_start().trim_start_matches("Line ").trim_start_matches('L').parse::<u32>().is_ok()
        };
        let end = match start.filter(is_number) {
            Some(number) if self.name(self.heading) == Name::Hidden => Some(number.len()),
            Some(_) => self.end_of_name(line),
            None if matches!(line.trim(), "" | "--") => None,
            None => {
                self.heading = line.trim().trim_start_matches("File: ").trim_end_matches(':');
                // Git puts the revision that it searches first.
                let revision = line.split_once(':').filter(|(before, _)| {
                    self.with_git && !before.contains(' ') && self.name(before) == Name::Missing
                });
                self.end_of_name(line).or_else(|| {
                    revision.and_then(|(before, rest)| Some(before.len() + 1 + self.end_of_name(rest)?))
                })
            }
        };
        Some(whole.len() - line.len() + end? + 1)
    }

    fn end_of_name(&mut self, line: &'a str) -> Option<usize> {
        let drive = if matches!(line.as_bytes(), [_, b':', b'\\' | b'/', ..]) { 2 } else { 0 };
        let line = &line[..line.floor_char_boundary(MAX_NAME_BYTES)];
        let colon = line[drive..].find([':', '\0']).map(|at| drive + at);
        let is_path = |name: &str| (name.starts_with('.') || name.contains('/')) && !name.contains(' ');
        let start = &line[..colon.unwrap_or(line.len())];
        let whole = colon.map(|_| self.name(start));
        if matches!(whole, Some(Name::Hidden | Name::Open)) {
            return colon.filter(|_| whole == Some(Name::Hidden));
        }
        for (at, _) in start.match_indices('-').take(32) {
            let (name, rest) = (&start[..at], &start[at + 1..]);
            let has_number = rest.split_once('-').is_some_and(|(number, _)| number.parse::<u32>().is_ok());
            let file = name.rsplit('/').next().unwrap_or(name);
            if (has_number || !file.contains(' ')) && self.name(name) == Name::Hidden {
                return Some(at);
            }
            // After a name such as `a.rs` and a line's number, all is text.
            if has_number && file.contains('.') {
                break;
            }
        }
        // Other text comes before a colon too, such as the key in `api.key: 1`.
        colon.filter(|_| is_path(start) && (self.would_hide)(start))
    }

    pub fn in_diff(&mut self, line: &'a str) -> Option<usize> {
        if line.starts_with("diff ") || line.starts_with("commit ") {
            // Plain `diff -r` has no other header.
            self.in_diff =
                line.starts_with("diff -r") && line.split_whitespace().rev().take(2).any(self.would_hide);
            return None;
        } else if let Some(name) = line.strip_prefix("--- ").or(line.strip_prefix("+++ ")) {
            let name = name.split('\t').next().unwrap_or(name).trim().trim_matches('"');
            let of_git = name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(name);
            if (self.would_hide)(of_git) || name == "/dev/null" {
                self.in_diff |= name != "/dev/null";
                return None;
            }
        }
        match line.split_once(" @@ ") {
            Some((range, _)) if self.in_diff && line.starts_with("@@") => Some(range.len() + " @@ ".len()),
            _ => (self.in_diff && line.starts_with(['+', '-', ' ', '<', '>'])).then_some(1),
        }
    }
}
