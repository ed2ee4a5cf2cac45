//! What `grep` and its kin show of the files under a folder.

use super::mark::NAME;
use super::walk::Walker;
use super::{Args, Invocation, Narrowing, Use};

/// The options of all of them that take a value.
const WITH_VALUE: &str = "-e -f -A -B -C -m -d --regexp --file --context --after-context --before-context --max-count \
    --max-depth --include --exclude --exclude-dir --directories";
const ONLY_RG: &str =
    "-M -g -t -T -r -j --glob --iglob --type --type-not --replace --max-columns --color --sort";

pub(super) const GIT_GREP: &str = "git grep";

/// One search, as its command line shows it.
pub(super) struct Search<'a> {
    args: Args<'a>,
    is_grep: bool,
    is_git: bool,
    /// The operands that are not the pattern, nor git's revisions or exclusions.
    pub files: Vec<&'a str>,
}

impl<'a> Search<'a> {
    pub fn of(program: &str, words: &'a [String]) -> Option<Self> {
        let (is_grep, is_git) =
            (matches!(program, "grep" | "egrep" | "fgrep" | "zgrep" | "rgrep"), program == GIT_GREP);
        let args = match program {
            "rg" | "ag" | "ack" => Args::parse(words, &format!("{WITH_VALUE} {ONLY_RG}")),
            _ => (is_grep || is_git).then(|| Args::parse(words, WITH_VALUE))?,
        };
        let has_pattern = !args.has("-e -f --regexp --file --files");
        let is_for_git = |word: &&str| {
            word.starts_with(':')
                || word.contains(['~', '^'])
                || ["HEAD", "main", "master", "origin"].contains(&word.split('/').next().unwrap_or(word))
        };
        let files = args
            .operands
            .iter()
            .skip(has_pattern.into())
            .copied()
            .filter(|word| !(is_git && is_for_git(word)))
            .collect();
        Some(Self { args, is_grep: is_grep && program != "rgrep", is_git, files })
    }

    fn is_deep(&self) -> bool {
        !self.is_grep
            || self.args.has("-r -R --recursive --dereference-recursive")
            || self.args.value("-d --directories") == Some("recurse")
    }

    pub fn lists_files(&self) -> bool {
        self.args.has("-l --files-with-matches --files-without-match --files")
            || (self.is_grep || self.is_git) && self.args.has("-L")
    }

    /// What it looks through, as `folder/**/name`.
    fn trees(&self) -> Vec<String> {
        let roots = if self.files.is_empty() { &["."] } else { &self.files[..] };
        let types = self.args.values("-t --type").map(|kind| format!("*.{kind}"));
        let globs = self.args.values("-g --glob --iglob --include").filter(|glob| !glob.starts_with('!'));
        let mut globs =
            Vec::from_iter(globs.map(|glob| glob.trim_start_matches("**/").to_owned()).chain(types));
        globs.extend(globs.is_empty().then(|| "*".to_owned()));
        let roots = roots.iter().filter(|_| self.is_deep());
        roots.flat_map(|root| globs.iter().map(move |glob| format!("{root}/**/{glob}"))).collect()
    }

    /// What it prints if it lists files.
    pub fn listed(&self) -> String {
        let some_of = |tree: &String| {
            tree.replacen("/**/", &format!("/**/{NAME}"), 1).trim_end_matches('*').to_owned() + "\n"
        };
        match self.trees() {
            trees if trees.is_empty() => format!("{NAME}\n"),
            trees => trees.iter().map(some_of).collect(),
        }
    }

    fn narrowing(&self, program: &str) -> Narrowing {
        let (args, is_grep) = (&self.args, program.ends_with("grep"));
        let negated = args.values("-g --glob --iglob").filter_map(|glob| glob.strip_prefix('!'));
        let of_git =
            args.operands.iter().filter_map(|path| path.strip_prefix(":!").or(path.strip_prefix(":^")));
        // A glob overrides what rg would leave out.
        let sees_all = is_grep
            || args.has("-u --unrestricted")
            || args.values("-g --glob --iglob").any(|glob| !glob.starts_with('!'));
        let hidden = (!sees_all && !self.is_git && !args.has("-. --hidden")).then_some(".*");
        let names = args.values("--exclude").chain(negated).chain(of_git).chain(hidden).map(str::to_owned);
        Narrowing {
            except: names.chain(args.values("--exclude-dir").map(|glob| format!("{glob}/"))).collect(),
            skips_ignored: !sees_all
                && !args.has("--no-ignore --no-ignore-vcs --no-index --no-exclude-standard"),
            by_content: true,
        }
    }
}

impl Walker<'_> {
    pub fn note_search(&mut self, command: &Invocation, search: Search) {
        let (args, cwd, is_rg) = (&search.args, &command.cwd, command.program == "rg");
        if is_rg && search.files.is_empty() && self.piped_from.is_some() {
            return;
        }
        let shows_lines = !search.lists_files() && !args.has("-c -q --count --quiet --silent");
        let is_bare = args.has("-h --no-filename --json")
            || is_rg && args.has("-I")
            || args.has("--heading") && !args.has("-n");
        let shown = if is_bare { Use::Read } else { Use::Search };

        for file in search.files.iter().filter(|_| !args.has("--files")) {
            // Given only one of the files that were found, it does not show its name.
            let are_many = self.in_bulk && !self.narrowing_of(&command.locate(file)).by_content;
            let how = match file.contains("**/") {
                true if !shows_lines => continue,
                true if are_many || args.has("-H --with-filename") => shown,
                false if search.is_deep() => Use::ReadTree,
                _ => Use::Read,
            };
            self.note(how, cwd, file);
        }
        let narrowing = search.narrowing(&command.program);
        for tree in search.trees() {
            self.narrow(cwd, tree.split("/**/").next().unwrap_or_default(), narrowing.clone());
            if shows_lines {
                self.note(shown, cwd, &tree);
            }
        }
    }
}
