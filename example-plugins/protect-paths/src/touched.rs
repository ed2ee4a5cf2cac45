//! Every path that a call may touch: by its tool or its shell commands, as named, with wildcards
//! expanded, and through symbolic links.

use wasmhook_sdk::shell::{Analysis, Use, mark};
use wasmhook_sdk::{Action, Event, Host, Search};

/// How many folders one call's wildcards may have us look in.
const MAX_LISTINGS: usize = 500;

/// `protected` are the paths at and under which a search at any depth matters.
pub fn actions(
    event: &Event,
    line: &Analysis,
    protected: impl Iterator<Item = String> + Clone,
    host: &Host,
) -> Vec<Action> {
    let mut named: Vec<_> = event.actions.iter().filter(|action| action.path().is_some()).cloned().collect();
    let mut listings = MAX_LISTINGS;
    named.extend(crate::guessed::actions(event, host));
    for file in &line.files {
        let action = |path: String| match file.how {
            Use::Read => Action::Read(path),
            Use::ReadTree | Use::Search => Action::Search(Search { path, filter: None, names_only: false }),
            Use::Write => Action::Write(path),
            _ => Action::Delete(path),
        };
        // All that is in a folder is as good as the folder, whatever is on the disk just now.
        let whole = file.path.trim_end_matches(['*', '/']);
        let is_whole = file.path[whole.len()..].starts_with('/') && file.how == Use::DeleteTree;
        named.push(action(if is_whole { whole } else { &file.path }.to_owned()));

        // Walking a whole tree would take too long, so only its protected parts are looked at.
        let globs = match file.path.split_once("/**/") {
            Some(_) if matches!(file.how, Use::Read | Use::Search) => Vec::new(),
            Some((root, rest)) => {
                let bases = protected.clone();
                bases
                    .filter(|base| event.folders.below(root, base).is_some())
                    .flat_map(|base| within(&base, rest))
                    .collect()
            }
            None => Vec::from_iter(file.path.contains(['*', '?', '[']).then(|| file.path.clone())),
        };
        for glob in globs.iter().filter(|glob| !mark::is_anywhere(glob)) {
            let names: Vec<_> = glob.split('/').collect();
            named.extend(
                expand(names[0].to_owned(), &names[1..], host, &mut listings).into_iter().map(action),
            );
        }
    }

    let real = |action: &Action| match action {
        Action::Read(path) => Action::Read(host.resolve(path)),
        Action::Write(path) => Action::Write(host.resolve(path)),
        Action::Delete(path) => Action::Delete(host.resolve_parent(path)),
        Action::Search(search) => {
            Action::Search(Search { path: host.resolve(&search.path), ..search.clone() })
        }
        other => other.clone(),
    };
    let linked: Vec<_> =
        named.iter().filter_map(|action| Some(real(action)).filter(|real| real != action)).collect();
    [named, linked].concat()
}

/// The globs for what `**/rest` finds at or under `base`.
fn within(base: &str, rest: &str) -> Vec<String> {
    let is_found = base.rsplit('/').next().is_some_and(|name| fast_glob::glob_match(rest, name));
    [format!("{base}/**/{rest}")].into_iter().chain(is_found.then(|| base.to_owned())).collect()
}

fn expand(folder: String, globs: &[&str], host: &Host, listings: &mut usize) -> Vec<String> {
    let [glob, rest @ ..] = globs else { return Vec::from_iter(host.exists(&folder).then_some(folder)) };
    if !glob.contains(['*', '?', '[']) {
        return expand(format!("{folder}/{glob}"), rest, host, listings);
    }
    if *listings == 0 {
        return Vec::new();
    }
    *listings -= 1;
    let mut found = if *glob == "**" { expand(folder.clone(), rest, host, listings) } else { Vec::new() };
    for name in host.names_in(&format!("{folder}/")) {
        // The shell's wildcards pass over hidden files.
        if fast_glob::glob_match(glob, &name) && (glob.starts_with('.') || !name.starts_with('.')) {
            found.extend(expand(
                format!("{folder}/{name}"),
                if *glob == "**" { globs } else { rest },
                host,
                listings,
            ));
        }
    }
    found
}
