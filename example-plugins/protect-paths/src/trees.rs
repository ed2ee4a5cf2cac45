//! Commands and tools that show the lines of a whole tree. Where the lines will name their files
//! they are redacted afterwards, since refusing would make every project with a `.env` unsearchable.
//! Otherwise the tree must hold no protected file.

use wasmhook_sdk::prelude::*;
use wasmhook_sdk::shell::{Analysis, Args, Invocation, Narrowing, Use, mark};

/// Folders whose keys are other people's fixtures.
const NOT_OURS: [&str; 5] = [".git", "node_modules", "target", ".venv", "venv"];

/// How many trees one call may have us walk.
const MAX_TREES: usize = 16;

/// Whether what a search finds will reach the model as it is, and can be replaced on the way. On
/// Claude Code that of a command that fails cannot, which is one more reason for the short list.
pub fn can_redact(event: &Event, line: &Analysis) -> bool {
    let keeps_lines = |command: &Invocation| {
        let (args, is_reader) = (Args::parse(&command.args, "-A -B -C -m -e"), !searches_files(command));
        match command.program.as_str() {
            "cd" | "echo" | "true" | "sort" | "wc" | "find" | "xargs" | "sh" | "bash" | "zsh" | "timeout" => {
                true
            }
            "head" | "tail" => !args.has("-c --bytes"),
            "uniq" | "cat" => command.args.is_empty(),
            "grep" | "egrep" | "fgrep" | "rg" => {
                !(is_reader && args.has("-o -n -H -b --only-matching --line-number"))
            }
            _ => command.git().is_some_and(|(verb, _)| matches!(verb, "grep" | "ls-files")),
        }
    };
    !matches!(event.runtime.as_str(), "a3s" | "cursor")
        && line.commands.iter().all(keeps_lines)
        && !line.files.iter().any(|file| file.how == Use::Write)
        && !event.commands().any(|text| text.contains("$(") || text.contains('`'))
}

/// Whether a search has files to read, and so is not a filter.
fn searches_files(command: &Invocation) -> bool {
    let args = Args::parse(&command.args, "-A -B -C -m -e");
    args.has("-r -R --recursive")
        || command.program == "rg"
        || args.operands.len() > usize::from(!args.has("-e"))
}

/// A hidden file among those whose lines would be shown, and could not be redacted.
pub fn exposed(
    event: &Event,
    line: &Analysis,
    host: &Host,
    is_hidden: impl Fn(&str) -> bool,
) -> Option<String> {
    let is_final = !can_redact(event, line);
    let shown = line.files.iter().filter(|file| file.how == Use::Read || file.how == Use::Search && is_final);
    let by_shell = shown.filter_map(|file| Some((file.path.split_once("/**/")?, file.narrowing.clone())));
    let by_tool = event.actions.iter().filter_map(|action| match action {
        Action::Search(search) if is_final && !search.names_only => {
            let glob = search.filter.as_deref().filter(|glob| !glob.starts_with('!')).unwrap_or("*");
            Some(((search.path.as_str(), glob), Narrowing { except: Vec::new(), skips_ignored: true }))
        }
        _ => None,
    });
    let mut trees = Vec::from_iter(by_shell.chain(by_tool).filter(|((root, _), _)| !mark::is_anywhere(root)));
    trees.dedup();

    trees.iter().take(MAX_TREES).find_map(|((root, glob), narrowing)| {
        // A root with a wildcard is looked for from the folder above that.
        let plain =
            root.find(['*', '?', '[']).and_then(|at| root[..at].rfind('/')).map_or(*root, |end| &root[..end]);
        let wanted =
            format!("{}/**/{}", &root[plain.len()..], glob.replace(mark::NAME, "*").replace("**.", "*."));
        let skips_dots = root[plain.len()..].starts_with("/*");
        let is_left_out = |below: &str| {
            let matches = |glob: &String| {
                let glob = glob.trim_start_matches("./").trim_start_matches("**/").trim_start_matches("*/");
                let glob = glob.trim_end_matches("/**").trim_end_matches("/*").trim_end_matches('/');
                ["", "/**"].iter().any(|rest| fast_glob::glob_match(format!("**/{glob}{rest}"), &below[1..]))
            };
            skips_dots && below.starts_with("/.") || narrowing.except.iter().any(matches)
        };
        host.files_under(&format!("{plain}/"), &NOT_OURS, narrowing.skips_ignored).into_iter().find(|path| {
            let below = path.get(plain.trim_end_matches('/').len()..).unwrap_or("/");
            fast_glob::glob_match(&wanted, below) && is_hidden(path) && !is_left_out(below)
        })
    })
}
