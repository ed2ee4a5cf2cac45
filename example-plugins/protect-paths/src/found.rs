//! Hides the lines of protected files in the output of a search or a diff.

use std::borrow::Cow;

use wasmhook_sdk::prelude::*;
use wasmhook_sdk::shell::{Analysis, Invocation, Use};

use crate::lines::{Name, Reader};

const MARKER: &str = "[redacted by protect-paths]";
const MAX_FOLDERS: usize = 8;

pub fn redact(event: &Event, line: &Analysis, host: &Host, is_hidden: impl Fn(&str) -> bool) -> Response {
    let by_tool = |action: &Action| match action {
        Action::Search(search) => !search.names_only,
        Action::Mcp(call) => call.tool.contains("grep") || call.tool.contains("search"),
        _ => false,
    };
    let searches = event.actions.iter().any(by_tool) || line.files.iter().any(|file| file.how == Use::Search);
    let diffs = line.commands.iter().any(shows_diff);
    let Some(mut output) = (searches || diffs).then(|| host.tool_output("")).flatten() else {
        return Response::pass();
    };

    // A file's name may start where the command ran, where the search did, or at the project root.
    let ran_in =
        line.commands.iter().map(|command| command.git().map_or(command.cwd.clone(), |(_, git)| git.cwd));
    let others =
        event.actions.iter().filter_map(Action::path).chain([&*event.folders.cwd, &*event.folders.project]);
    let mut folders = Vec::new();
    for folder in ran_in.chain(others.map(str::to_owned)) {
        folders.extend((folders.len() < MAX_FOLDERS && !folders.contains(&folder)).then_some(folder));
    }
    let look_up = |name: &str| {
        let paths = Vec::from_iter(folders.iter().map(|folder| event.folders.resolve_from(folder, name)));
        let real = Vec::from_iter(paths.iter().filter(|path| host.exists(path)));
        match real.iter().any(|path| is_hidden(path) || is_hidden(&host.resolve(path))) {
            true => Name::Hidden,
            false if !real.is_empty() => Name::Open,
            false => Name::Missing,
        }
    };
    let would_hide = |name: &str| is_hidden(&event.folders.resolve_from(&folders[0], name));
    let with_git = line.commands.iter().any(|command| command.program == "git");

    let mut count = 0;
    each_text(&mut output, &mut |_, text| {
        let plain = without_colours(text);
        let mut reader = Reader::new(&look_up, &would_hide, with_git);
        let (mut clean, before) = (String::new(), count);
        for line in plain.split_inclusive('\n') {
            let in_diff = diffs.then(|| reader.in_diff(line)).flatten();
            match in_diff.or_else(|| searches.then(|| reader.in_search(line))?) {
                Some(start) if !line[start..].trim().is_empty() => {
                    clean.extend([&line[..start], MARKER, &line[line.trim_end().len()..]]);
                    count += 1;
                }
                _ => clean += line,
            }
        }
        if count > before {
            *text = clean;
        }
    });
    match count {
        0 => Response::pass(),
        _ => Response::pass()
            .rule("redacted")
            .set_output(&output)
            .message("protect-paths found lines of protected files in a tool's output."),
    }
}

fn shows_diff(command: &Invocation) -> bool {
    command.program == "diff"
        || command.git().is_some_and(|(verb, _)| matches!(verb, "diff" | "show" | "log" | "stash"))
}

fn without_colours(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once("\x1b[") else { return text.into() };
    let after_code = |part| {
        let code = str::trim_start_matches(part, |c: char| c.is_ascii_digit() || c == ';');
        code.strip_prefix(['m', 'K']).map_or(["\x1b[", part], |after| ["", after])
    };
    [first].into_iter().chain(rest.split("\x1b[").flat_map(after_code)).collect()
}
