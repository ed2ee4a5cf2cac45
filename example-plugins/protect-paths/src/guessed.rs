//! What a tool that the host does not know, such as an MCP server's, may do to files. It goes by the
//! words in the tool's name and in its input's keys.

use wasmhook_sdk::Search;
use wasmhook_sdk::prelude::*;

const PATHS: &str =
    "path paths file files filename filenames filepath filepaths uri url dir directory folder source src";
const TARGETS: &str = "destination dest dst target output new";
const WRITES: &str = "write edit create update append replace patch insert put save modify mkdir";
const LISTS: &str = "list ls tree info stat exists glob find";

pub fn actions(event: &Event, host: &Host) -> Vec<Action> {
    let tool = match (&event.actions[..], &event.tool) {
        ([Action::Mcp(call)], _) => words(&call.tool),
        ([], Some(tool)) => words(&tool.native_name),
        _ => return Vec::new(),
    };
    let mut actions = Vec::new();
    each_text(&mut host.tool_input("").unwrap_or_default(), &mut |key, text| {
        let (key, given) = (words(key), text.trim().trim_start_matches("file://"));
        let names_path =
            any_of(&key[key.len().saturating_sub(1)..], &format!("{PATHS} destination dest dst"));
        if !names_path || given.is_empty() || given.contains("://") || given.contains('\n') {
            return;
        }
        let path = event.folders.resolve_from(&event.folders.cwd, given);
        actions.extend(match () {
            () if any_of(&key, TARGETS) && any_of(&tool, "copy move rename") => vec![Action::Write(path)],
            () if any_of(&tool, "move rename") => vec![Action::Read(path.clone()), Action::Delete(path)],
            () if any_of(&tool, "delete remove") => vec![Action::Delete(path)],
            () if any_of(&tool, WRITES) => vec![Action::Write(path)],
            () if any_of(&tool, LISTS) => Vec::new(),
            () => vec![Action::Search(Search { path, filter: None, names_only: false })],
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
