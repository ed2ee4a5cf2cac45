//! Hides the lines that a search has found in protected files. Refusing the search itself would
//! make every project with a `.env` unsearchable.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use wasmhook_sdk::prelude::*;
use wasmhook_sdk::shell::{Analysis, Use};

const MARKER: &str = "[redacted by protect-paths]";

/// The runtimes that cannot replace a tool's output.
pub const TOO_LATE_ON: [&str; 2] = ["a3s", "cursor"];

pub fn redact(event: &Event, line: &Analysis, host: &Host, is_hidden: impl Fn(&str) -> bool) -> Response {
    let by_shell = line.files.iter().filter(|file| file.how == Use::Search);
    let by_tool = event.actions.iter().filter_map(|action| match action {
        Action::Search(search) if !search.names_only => Some(search.path.as_str()),
        Action::Mcp(_) => Some(&event.folders.cwd),
        _ => None,
    });
    // A file's name may start where the search did, or where the command ran.
    let mut folders =
        BTreeSet::from_iter(by_shell.filter_map(|file| file.path.split("/**/").next()).chain(by_tool));
    let Some(mut output) = (!folders.is_empty()).then(|| host.tool_output("")).flatten() else {
        return Response::pass();
    };
    folders.extend(
        line.commands.iter().map(|command| &command.cwd).chain([&event.folders.cwd]).map(String::as_str),
    );

    let mut known = BTreeMap::new();
    let mut is_hidden = |name: &str| {
        let mut paths = folders.iter().map(|folder| event.folders.resolve_from(folder, name));
        // Other text may come before a colon too, such as the key `api.key`.
        let is_path = (name.starts_with('.') || name.contains('/')) && !name.contains(' ');
        *known
            .entry(name.to_owned())
            .or_insert_with(|| paths.any(|path| is_hidden(&path) && (is_path || host.exists(&path))))
    };
    let mut count = 0;
    each_text(&mut output, &mut |_, text| count += hide(text, &mut is_hidden));
    match count {
        0 => Response::pass(),
        _ => Response::pass()
            .rule("redacted")
            .set_output(&output)
            .message(format!("protect-paths found {count} line(s) of protected files in a search's output.")),
    }
}

/// A match is `file:text`, a line near one is `file-text`, and a numbered line belongs to the
/// heading above it. Returns how many were hidden.
fn hide(text: &mut String, is_hidden: &mut impl FnMut(&str) -> bool) -> usize {
    let plain = without_colours(text);
    let matched: BTreeSet<_> =
        plain.lines().filter_map(|line| file_of(labelled(line).1)).filter(|file| is_hidden(file)).collect();
    let (mut clean, mut heading, mut count) = (String::new(), "", 0);
    for (label, line) in plain.split_inclusive('\n').map(labelled) {
        clean += label;
        let mut prefixes = line.match_indices([':', '-', '\0']).map(|(at, _)| &line[..at]);
        let kept = match number_of(line) {
            Some(number) if is_hidden(heading) => Some(number),
            _ => prefixes.find(|prefix| matched.contains(prefix)),
        };
        if number_of(line).is_none() && !matches!(line.trim(), "" | "--") {
            heading = line.trim().trim_start_matches("File: ").trim_end_matches(':');
        }
        match kept.filter(|kept| !line[kept.len() + 1..].trim().is_empty()) {
            Some(kept) => {
                clean.extend([&line[..=kept.len()], MARKER, &line[line.trim_end().len()..]]);
                count += 1;
            }
            None => clean += line,
        }
    }
    if count > 0 {
        *text = clean;
    }
    count
}

/// Gemini puts a label in front of a command's first line.
fn labelled(line: &str) -> (&str, &str) {
    line.strip_prefix("Output: ").map_or(("", line), |rest| ("Output: ", rest))
}

/// What comes before the first colon that is not a drive's.
fn file_of(line: &str) -> Option<&str> {
    let start = if matches!(line.as_bytes(), [_, b':', b'\\' | b'/', ..]) { 2 } else { 0 };
    Some(&line[..start + line[start..].find([':', '\0'])?])
}

/// The start of a line such as `12:text`, `L12: text` or `  Line 12: text`.
fn number_of(line: &str) -> Option<&str> {
    let start = &line[..line.find([':', '-'])?];
    start.trim_start().trim_start_matches("Line ").trim_start_matches('L').parse::<u32>().ok().map(|_| start)
}

fn without_colours(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once("\x1b[") else { return text.into() };
    let after_codes =
        rest.split("\x1b[").map(|part| part.split_once(['m', 'K']).map_or(part, |(_, after)| after));
    [first].into_iter().chain(after_codes).collect()
}
