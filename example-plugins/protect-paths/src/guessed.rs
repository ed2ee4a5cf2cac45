//! What a tool that the host does not know, such as an MCP server's, may do to files. It goes by the
//! words in the tool's name and in its input's keys.

use wasmhook_sdk::Search;
use wasmhook_sdk::prelude::*;

/// The words of a key that names a path, of one that names where a file goes, and of one that only
/// hands a file to a program, as `--env-file` does.
const PATHS: &str = "path paths file files filename filenames filepath filepaths uri url dir directory folder source src \
    destination dest dst attachment attachments";
const TARGETS: &str = "destination dest dst target output new";
const HANDED: &str = "env key identity cert";

/// The words of a tool's name. One that has none of the last may mean another kind of path.
const READS: &str = "read cat view open content contents text";
const WRITES: &str = "write edit create update append replace patch insert put save modify mkdir";
const LISTS: &str = "list ls tree info stat exists glob";
const FILES: &str = "file files read directory dir folder";

pub fn actions(event: &Event, host: &Host) -> Vec<Action> {
    let tool = match (&event.actions[..], &event.tool) {
        ([Action::Mcp(call)], _) => words(&call.tool),
        ([], Some(tool)) => words(&tool.native_name),
        _ => return Vec::new(),
    };
    // With an owner and a repository, it names files on another machine.
    let Some(mut input) =
        host.tool_input("").filter(|input| input["owner"].is_null() || input["repo"].is_null())
    else {
        return Vec::new();
    };
    let mut actions = Vec::new();
    each_text(&mut input, &mut |key, text| {
        let (key, given) = (words(key), text.trim().trim_start_matches("file://"));
        let names_path = (any_of(&key[key.len() - 1..], PATHS) || key[0] == "path")
            && (!any_of(&key, HANDED) || any_of(&tool, READS));
        if !names_path || matches!(given, "" | "/") || given.contains("://") || given.contains('\n') {
            return;
        }
        let path = event.folders.resolve_from(&event.folders.cwd, given);
        let is_file = any_of(&tool, FILES)
            || any_of(&key, FILES)
            || given.contains(['/', '\\'])
            || given.starts_with('.');
        if !is_file && !host.exists(&path) {
            return;
        }
        let read = |path| Action::Search(Search { path, filter: None, names_only: false });
        actions.extend(match () {
            () if any_of(&key, TARGETS) && any_of(&tool, "copy move rename") => vec![Action::Write(path)],
            () if any_of(&tool, "move rename") => vec![read(path.clone()), Action::Delete(path)],
            () if any_of(&tool, "delete remove") => vec![Action::Delete(path)],
            () if any_of(&key, "source src attachment attachments")
                && !any_of(&tool, "edit write patch replace modify")
                || any_of(&tool, "upload gist") =>
            {
                vec![read(path)]
            }
            () if any_of(&tool, WRITES) => vec![Action::Write(path)],
            () if any_of(&tool, LISTS) && !any_of(&tool, READS) => Vec::new(),
            () => vec![read(path)],
        });
    });
    actions
}

/// The words of `read_file` or `readFile`, in lower case.
fn words(name: &str) -> Vec<String> {
    let pairs = name.chars().zip([' '].into_iter().chain(name.chars()));
    let apart = pairs.flat_map(|(letter, before)| {
        (letter.is_ascii_uppercase() && before.is_ascii_lowercase())
            .then_some('_')
            .into_iter()
            .chain([letter])
    });
    String::from_iter(apart).split(['_', '-', '.']).map(str::to_ascii_lowercase).collect()
}

fn any_of(words: &[String], list: &str) -> bool {
    list.split(' ').any(|listed| words.iter().any(|word| word == listed))
}
