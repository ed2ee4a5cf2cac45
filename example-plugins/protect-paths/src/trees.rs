//! Commands and tools that show the lines of a whole tree. Where the lines will name their files
//! they are redacted afterwards, since refusing would make every project with a `.env` unsearchable.
//! Otherwise the tree must hold no protected file.

use std::collections::BTreeMap;

use wasmhook_sdk::prelude::*;
use wasmhook_sdk::shell::{Analysis, Invocation, Narrowing, Use, mark};

/// Folders whose keys are other people's fixtures.
const NOT_OURS: [&str; 5] = [".git", "node_modules", "target", ".venv", "venv"];

/// Commands that do not fail, as far as Claude Code is concerned, unless they are mistyped.
const SURE: &str =
    "grep egrep fgrep rg git find xargs head tail sort uniq wc cut sed cat less ls pwd cd echo true";

/// Whether the runtime can replace the call's output. Claude Code cannot if it fails.
fn can_redact(event: &Event, line: &Analysis, host: &Host) -> bool {
    let is_sure = |command: &Invocation| SURE.split(' ').any(|name| name == command.program);
    let mut roots = line
        .files
        .iter()
        .filter(|file| file.how == Use::Search)
        .filter_map(|file| file.path.split("/**/").next());
    match event.runtime.as_str() {
        "a3s" | "cursor" => false,
        "claude" => {
            line.commands.last().is_none_or(is_sure)
                && roots.all(|root| root.contains('*') || host.exists(root))
        }
        _ => true,
    }
}

/// A hidden file among those whose lines would be shown, and could not be redacted.
pub fn exposed(
    event: &Event,
    line: &Analysis,
    host: &Host,
    is_hidden: impl Fn(&str) -> bool,
) -> Option<String> {
    let is_final = !can_redact(event, line, host);
    let shown = line.files.iter().filter(|file| file.how == Use::Read || file.how == Use::Search && is_final);
    let by_shell = shown.filter_map(|file| Some((file.path.split_once("/**/")?, file.narrowing.clone())));
    let by_tool = event.actions.iter().filter_map(|action| match action {
        Action::Search(search) if is_final && !search.names_only => {
            let glob = search.filter.as_deref().filter(|glob| !glob.starts_with('!')).unwrap_or("*");
            Some(((search.path.as_str(), glob), Narrowing { skips_ignored: true, ..Narrowing::default() }))
        }
        _ => None,
    });

    let mut hidden_under = BTreeMap::new();
    by_shell.chain(by_tool).filter(|((root, _), _)| !mark::is_anywhere(root)).find_map(
        |((root, glob), narrowing)| {
            // A root with a wildcard is looked for from the folder above that.
            let wild = root.find(['*', '?', '[']).and_then(|at| root[..at].rfind('/'));
            let (plain, wild) =
                root.trim_end_matches('/').split_at(wild.unwrap_or(root.trim_end_matches('/').len()));
            let hidden = hidden_under.entry((plain, narrowing.skips_ignored)).or_insert_with(|| {
                let mut files = host.files_under(&format!("{plain}/"), &NOT_OURS, narrowing.skips_ignored);
                files.retain(|path| is_hidden(path));
                files
            });
            let wanted = format!("{wild}/**/{}", glob.replace(mark::NAME, "*").replace("**.", "*."));
            let is_reached = |below: &str| {
                fast_glob::glob_match(&wanted, below)
                    && !(wild.starts_with("/*") && below.starts_with("/."))
                    && !narrowing.except.iter().any(|glob| leaves_out(glob, below))
            };
            hidden.iter().find(|path| path.get(plain.len()..).is_some_and(is_reached)).cloned()
        },
    )
}

pub fn objection(path: &str) -> Response {
    let advice = "Search a narrower folder or fewer kinds of file, or leave it out, as by `--exclude`. \
        A plain `grep -rn`, whose lines name their files, works on most runtimes.";
    Response::deny(format!("This could show lines of {}, which is protected. {advice}", mark::show(path)))
        .rule("search")
}

/// Programs differ in where such a glob starts, so it may start anywhere.
fn leaves_out(glob: &str, path: &str) -> bool {
    let name = glob.trim_start_matches("./").trim_start_matches("**/").trim_start_matches("*/");
    let name = name.trim_end_matches('/').trim_end_matches("/**").trim_end_matches("/*");
    let matches = |rest| fast_glob::glob_match(format!("/**/{name}{rest}"), path);
    matches("/**") || !glob.ends_with('/') && matches("")
}
