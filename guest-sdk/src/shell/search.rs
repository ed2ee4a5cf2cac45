//! What `grep` and its kin show of the files under a folder.

use super::mark::NAME;
use super::walk::Walker;
use super::{Args, Invocation, Narrowing, Use};

/// The options of all of them that take a value.
const WITH_VALUE: &str = "-e -f -A -B -C -m -d --regexp --file --context --after-context --before-context --max-count \
    --max-depth --include --exclude --exclude-dir --directories";
const ONLY_RG: &str =
    "-M -g -t -T -r -j --glob --iglob --type --type-not --replace --max-columns --color --sort";

/// One search, as its command line shows it.
pub(super) struct Search<'a> {
    args: Args<'a>,
    is_grep: bool,
    is_git: bool,
    /// The operands that are not the pattern.
    pub files: Vec<&'a str>,
}

impl<'a> Search<'a> {
    /// `program` is `git` for `git grep`.
    pub fn of(program: &str, words: &'a [String]) -> Option<Self> {
        let (is_grep, is_git) =
            (matches!(program, "grep" | "egrep" | "fgrep" | "zgrep" | "rgrep"), program == "git");
        let args = match program {
            "rg" | "ag" | "ack" => Args::parse(words, &format!("{WITH_VALUE} {ONLY_RG}")),
            _ => (is_grep || is_git).then(|| Args::parse(words, WITH_VALUE))?,
        };
        let has_pattern = !args.has("-e -f --regexp --file --files");
        let files = args.operands.iter().skip(has_pattern.into()).copied().collect();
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
        let negated = self.args.values("-g --glob --iglob").filter_map(|glob| glob.strip_prefix('!'));
        let of_git = self.files.iter().filter_map(|path| path.strip_prefix(":!").or(path.strip_prefix(":^")));
        let is_grep = program.ends_with("grep");
        let skips_hidden = !is_grep && !self.is_git && !self.args.has("-u -. --hidden --unrestricted");
        let except = self
            .args
            .values("--exclude --exclude-dir")
            .chain(negated)
            .chain(of_git)
            .chain(skips_hidden.then_some(".*"));
        let sees_ignored =
            is_grep || self.args.has("-u --unrestricted --no-ignore --no-index --no-exclude-standard");
        Narrowing { except: except.map(str::to_owned).collect(), skips_ignored: !sees_ignored }
    }
}

impl Walker<'_> {
    pub fn note_search(&mut self, command: &Invocation, mut search: Search) {
        let narrowing = search.narrowing(&command.program);
        search.files.retain(|path| !(search.is_git && path.starts_with(':')));
        // An operand of git's may be a revision.
        if search.is_git && search.args.before_dashes.is_none_or(|count| count == search.args.operands.len())
        {
            search.files.clear();
        }
        let (args, cwd) = (&search.args, &command.cwd);
        let shows_lines = !search.lists_files() && !args.has("-c -q --count --quiet --silent");
        let is_bare = args.has("-h --no-filename --json") || command.program == "rg" && args.has("-I");

        for file in search.files.iter().filter(|_| !args.has("--files")) {
            // What `find` lists may be one file, and then its name is not shown.
            let how = match file.contains("/**/") {
                true if !shows_lines => continue,
                true if args.has("-H --with-filename") => Use::Search,
                false if search.is_deep() => Use::ReadTree,
                _ => Use::Read,
            };
            self.note(how, cwd, file);
        }
        for tree in search.trees() {
            self.narrow(cwd, tree.split("/**/").next().unwrap_or_default(), narrowing.clone());
            if shows_lines {
                self.note(if is_bare { Use::Read } else { Use::Search }, cwd, &tree);
            }
        }
    }
}
