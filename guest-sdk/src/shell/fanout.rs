//! Programs that run a command for each of many items: `xargs`, `parallel`, `find` and the like.

use super::mark::{self, ANY, NAME};
use super::state::Shell;
use super::walk::Walker;
use super::wrappers::child;
use super::{Args, Invocation, Narrowing, Use};

/// The parts of a `find` expression that do not narrow what it finds.
const FIND_OPTIONS: [&str; 10] =
    ["-o", "-depth", "-mindepth", "-maxdepth", "-xdev", "-mount", "-print", "-print0", "-type", "-delete"];

impl Walker<'_> {
    /// Follows the commands that this one runs. Returns whether it is such a command.
    pub fn fan_out(&mut self, command: &Invocation, shell: &Shell, stdin: &str) -> bool {
        match command.program.as_str() {
            "xargs" => self.xargs(command, shell, stdin),
            "parallel" => self.parallel(command, shell, stdin),
            "find" => self.find(command, shell),
            "fd" | "fdfind" => self.fd(command, shell),
            "git" => return self.submodules(command, shell),
            _ => return false,
        }
        true
    }

    fn run_with(&mut self, template: &[String], hole: &str, item: &str, shell: Shell) {
        let words: Vec<_> = template.iter().map(|word| word.replace(hole, item)).collect();
        self.nested(|walker| walker.execute(&words, shell, ""));
    }

    fn xargs(&mut self, command: &Invocation, shell: &Shell, stdin: &str) {
        let with_value =
            "-I -J -n -P -L -d -E -s -a --max-args --max-procs --max-lines --delimiter --arg-file";
        let (options, template) = Args::leading(&command.args, with_value);
        let from_file = options.value("-a --arg-file").map(|file| self.content(&command.locate(file)));
        let input = from_file.as_deref().unwrap_or(stdin).replace('\0', "\n");
        let input = if input.is_empty() { ANY.into() } else { input };
        let template = if template.is_empty() { &["echo".to_owned()] } else { template };

        if let Some(hole) = options.value("-I -J --replace").or(options.has("-i --replace").then_some("{}")) {
            return input.lines().for_each(|item| self.run_with(template, hole, item.trim(), child(shell)));
        }
        let items: Vec<_> = input.split_whitespace().map(str::to_owned).collect();
        let batch =
            options.value("-n -L --max-args").and_then(|count| count.parse().ok()).unwrap_or(usize::MAX);
        for items in items.chunks(batch.max(1)) {
            self.in_bulk = batch > 1;
            self.nested(|walker| walker.execute(&[template, items].concat(), child(shell), ""));
        }
        self.in_bulk = false;
    }

    fn parallel(&mut self, command: &Invocation, shell: &Shell, stdin: &str) {
        let (_, words) = Args::leading(&command.args, "-j -P -n -N -a --jobs --joblog --timeout --halt");
        let (template, listed) =
            words.split_at(words.iter().position(|word| word.starts_with(":::")).unwrap_or(words.len()));
        let listed = listed.iter().map(String::as_str).filter(|word| !word.starts_with(":::"));
        for item in listed.chain(stdin.lines()) {
            let holes = template.iter().any(|word| word.contains("{}"));
            let words: Vec<_> = template
                .iter()
                .map(|word| word.replace("{}", item))
                .chain((!holes).then(|| item.to_owned()))
                .collect();
            // It joins its words into a script, unless it is told to quote them.
            self.process(&words.join(" "), child(shell), "");
            if words.len() > 1 {
                self.nested(|walker| walker.execute(&words, child(shell), ""));
            }
        }
    }

    fn find(&mut self, command: &Invocation, shell: &Shell) {
        let words = &command.args[command
            .args
            .iter()
            .take_while(|word| matches!(word.as_str(), "-H" | "-L" | "-P" | "-E" | "--"))
            .count()..];
        let (roots, mut expression) =
            words.split_at(words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count());
        let roots = if roots.is_empty() { &[".".to_owned()] } else { roots };

        let narrowing = Narrowing { except: left_out(expression), ..Narrowing::default() };
        roots.iter().for_each(|root| self.narrow(&command.cwd, root, narrowing.clone()));

        let (mut search, mut negated, mut prints) =
            (Found { roots, names: Vec::new(), narrowed: false, deep: true }, false, true);
        while let [word, rest @ ..] = expression {
            expression = rest;
            match (word.as_str(), rest) {
                ("-exec" | "-execdir" | "-ok" | "-okdir", _) => {
                    let template;
                    (template, expression) = rest.split_at(
                        rest.iter().position(|word| word == ";" || word == "+").unwrap_or(rest.len()),
                    );
                    for path in search.paths().iter().map(|path| command.locate(path)) {
                        let cwd = if word.ends_with("dir") {
                            mark::locate(&path, "..")
                        } else {
                            command.cwd.clone()
                        };
                        self.in_bulk = expression.first().is_some_and(|end| end == "+");
                        self.run_with(template, "{}", &path, Shell { cwd, ..child(shell) });
                    }
                    (prints, self.in_bulk) = (false, false);
                }
                ("-delete", _) => search
                    .paths()
                    .iter()
                    .for_each(|path| drop(self.note(Use::DeleteTree, &command.cwd, path))),
                ("-name" | "-iname", [name, rest @ ..]) if !negated => {
                    search.names.push(name);
                    expression = rest;
                }
                // What was named so far is what is left out.
                ("-prune", [next, ..]) if next == "-o" => {
                    search = Found { names: Vec::new(), narrowed: false, ..search }
                }
                ("-maxdepth", [depth, ..]) if depth == "1" => {
                    search.deep = false;
                    self.listed.extend(roots.iter().map(|root| command.locate(root)));
                }
                ("-type", [kind, ..]) => search.narrowed |= kind != "f",
                _ => search.narrowed |= word.starts_with('-') && !FIND_OPTIONS.contains(&word.as_str()),
            }
            negated = matches!(word.as_str(), "!" | "-not");
        }
        if prints {
            self.output.extend(search.paths().into_iter().map(|path| path + "\n"));
        }
    }

    fn submodules(&mut self, command: &Invocation, shell: &Shell) -> bool {
        let Some(("submodule", inner)) = command.git() else { return false };
        let Some(at) = inner.args.iter().position(|word| word == "foreach") else { return false };
        let script = Args::leading(&inner.args[at + 1..], "").1.join(" ");
        self.process(&script, Shell { cwd: inner.locate(&NAME.to_string()), ..child(shell) }, "");
        true
    }

    fn fd(&mut self, command: &Invocation, shell: &Shell) {
        let at = command
            .args
            .iter()
            .position(|word| matches!(word.as_str(), "-x" | "-X" | "--exec" | "--exec-batch"));
        let args = Args::parse(
            &command.args[..at.unwrap_or(command.args.len())],
            "-e -t -d -E --extension --type --max-depth --exclude",
        );
        let roots = args.operands.get(1..).filter(|roots| !roots.is_empty()).unwrap_or(&["."]);
        let except = args.values("-E --exclude").chain((!args.has("-H -u --hidden")).then_some(".*"));
        let narrowing = Narrowing {
            except: except.map(str::to_owned).collect(),
            skips_ignored: !args.has("-I -u --no-ignore"),
            by_content: false,
        };
        roots.iter().for_each(|root| self.narrow(&command.cwd, root, narrowing.clone()));
        for path in roots.iter().map(|root| mark::locate(&command.cwd, &format!("{root}/**/{NAME}"))) {
            let Some(mut template) = at.map(|at| command.args[at + 1..].to_vec()) else {
                self.output += &format!("{path}\n");
                continue;
            };
            template.extend((!template.iter().any(|word| word.contains("{}"))).then(|| "{}".to_owned()));
            self.run_with(&template, "{}", &path, child(shell));
        }
    }
}

/// The globs that a `find` expression negates or prunes.
fn left_out(expression: &[String]) -> Vec<String> {
    let pruned = expression.iter().rposition(|word| word == "-prune").unwrap_or(0);
    let is_negated = |at: usize| at > 0 && matches!(expression[at - 1].as_str(), "!" | "-not");
    let tests = expression
        .windows(2)
        .enumerate()
        .filter(|(_, pair)| matches!(pair[0].as_str(), "-name" | "-iname" | "-path"));
    tests.filter(|(at, _)| *at < pruned || is_negated(*at)).map(|(_, pair)| pair[1].clone()).collect()
}

/// What a `find` expression has selected so far.
struct Found<'a> {
    roots: &'a [String],
    names: Vec<&'a str>,
    /// Whether tests other than names leave some files out.
    narrowed: bool,
    deep: bool,
}

impl Found<'_> {
    fn paths(&self) -> Vec<String> {
        let any = if self.narrowed { NAME.into() } else { "*".to_owned() };
        let names = if self.names.is_empty() { &[any.as_str()] } else { &self.names[..] };
        let folders = if self.deep { "/**/" } else { "/" };
        self.roots
            .iter()
            .flat_map(|root| names.iter().map(move |name| [root, folders, name].concat()))
            .collect()
    }
}
