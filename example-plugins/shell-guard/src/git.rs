//! Git commands that destroy uncommitted work or history, and commits to protected branches.

use wasmhook_sdk::shell::{Args, Invocation, mark};
use wasmhook_sdk::{Host, Response};

const WITH_VALUE: &str = "-b -B -c -C -e -m -o -s --orphan --source --exclude --message --push-option --repo";

pub fn judge(command: &Invocation, host: &Host) -> Option<Response> {
    if command.is("gh repo delete") {
        return Some(
            Response::ask("This deletes a remote repository. Archive it instead.").rule("git-remote"),
        );
    }
    let (verb, inner) = command.git()?;
    // Some of `git branch`'s flags take a value in other subcommands.
    let args = Args::parse(&inner.args, if verb == "branch" { "" } else { WITH_VALUE });
    let (first, forced) = (args.operands.first().copied().unwrap_or_default(), args.has("-f --force"));
    if args.has("-h --help --dry-run") || matches!(verb, "clean" | "push" | "rm" | "prune") && args.has("-n")
    {
        return None;
    }

    let discards = match verb {
        "reset" => args.has("--hard --merge"),
        "checkout" => forced || checks_out_files(&args, &inner, host),
        "switch" => forced || args.has("--discard-changes"),
        "restore" => !args.has("-S --staged --ours --theirs") || args.has("-W --worktree"),
        "clean" => {
            forced || command.args.iter().any(|word| word.eq_ignore_ascii_case("clean.requireForce=false"))
        }
        "stash" => matches!(first, "drop" | "clear"),
        "rm" => forced && !args.has("--cached"),
        "worktree" => first == "remove" && forced,
        "submodule" => first == "deinit" && forced,
        "checkout-index" => forced && !args.has("--prefix"),
        "read-tree" => args.has("--reset") && args.has("-u"),
        _ => false,
    };
    let forgets = match verb {
        "branch" => args.has("-D") || args.has("-d --delete") && forced,
        "reflog" => matches!(first, "expire" | "delete"),
        "gc" => args.value("--prune").is_some_and(|age| matches!(age, "now" | "all")),
        "update-ref" => args.has("-d"),
        "filter-branch" | "filter-repo" => !args.has("--analyze"),
        _ => false,
    };
    let overwrites = verb == "push"
        && (forced
            || args.has("-d --delete --mirror --prune")
            || args.operands.iter().any(|spec| spec.len() > 1 && spec.starts_with(['+', ':'])));

    let (rule, reason) = match () {
        () if discards => {
            ("git-discard", "throws away uncommitted work. Commit it or `git stash -u` it first.")
        }
        () if forgets => (
            "git-history",
            "can lose commits for good. Keep a branch or a tag on them, or use `git branch -d`.",
        ),
        () if overwrites => (
            "git-remote",
            "overwrites or deletes remote history. Push a new branch, or use `--force-with-lease`.",
        ),
        () => return None,
    };
    Some(Response::ask(format!("This `git {verb}` {reason}")).rule(rule))
}

/// `git checkout X` switches to a branch, or overwrites a file, depending on what X is.
fn checks_out_files(args: &Args, command: &Invocation, host: &Host) -> bool {
    let looks_like_file = |name: &str| {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        name.contains('*')
            || name.starts_with(['.', ':'])
            || name.ends_with('/')
            || (2..=5).contains(&extension.len()) && extension.chars().all(char::is_alphabetic)
    };
    match (&args.operands[..], args.before_dashes) {
        // Picking a side is how a conflict is resolved.
        _ if args.has("--ours --theirs -b -B --orphan --detach -t --track") => false,
        (operands, Some(before)) => operands.len() > before,
        ([name], None) => looks_like_file(name) || host.exists(&command.locate(name)),
        (operands, None) => operands.len() > 1 || args.has("--pathspec-from-file"),
    }
}

/// Follows the line's own changes of branch, so that `git switch -c fix && git commit` is fine.
pub fn protect_branches(commands: &[Invocation], protected: &[String], host: &Host) -> Option<Response> {
    let mut switched: Vec<(String, String)> = Vec::new();
    for (verb, inner) in commands.iter().filter(|_| !protected.is_empty()).filter_map(Invocation::git) {
        let args = Args::parse(&inner.args, WITH_VALUE);
        let near = |folder: &str| {
            [(folder, &*inner.cwd), (&inner.cwd, folder)]
                .iter()
                .any(|(a, b)| format!("{a}/").starts_with(&format!("{b}/")))
        };
        let back = |steps| {
            let earlier = switched.iter().rev().filter(|(folder, _)| near(folder)).nth(steps);
            earlier
                .map(|(_, branch)| branch.clone())
                .or_else(|| host.git_branch(&inner.cwd))
                .unwrap_or_default()
        };
        let current = || back(0);
        let pushed = |spec: &&str| match spec.trim_start_matches('+').rsplit(':').next().unwrap_or(spec) {
            name if name == "HEAD" || name == "@" || !mark::is_known(name) => current(),
            name => name.trim_start_matches("refs/heads/").to_owned(),
        };
        let changed = match verb {
            _ if args.has("--dry-run --abort --help") => continue,
            "checkout" | "switch" if args.before_dashes.is_none() => {
                let name = args.value("-b -B -c -C --orphan --create").or(args.operands.first().copied());
                let branch = name
                    .filter(|name| *name != ".")
                    .map(|name| if name == "-" { back(1) } else { name.to_owned() });
                switched.extend(branch.map(|branch| (inner.cwd.clone(), branch)));
                continue;
            }
            "merge" if args.has("--ff-only") => continue,
            "commit" | "merge" | "cherry-pick" | "revert" | "am" => vec![current()],
            "push" if args.has("--all --branches --mirror") => protected.to_vec(),
            "push" if args.operands.len() > 1 => args.operands[1..].iter().map(pushed).collect(),
            "push" if !args.has("--tags") => vec![current()],
            _ => continue,
        };
        if let Some(branch) =
            changed.iter().find(|branch| protected.iter().any(|glob| fast_glob::glob_match(glob, branch)))
        {
            let reason = format!(
                "The branch {branch} is protected. Work on a branch of your own, and open a pull request."
            );
            return Some(Response::deny(reason).rule("protected-branch"));
        }
    }
    None
}
