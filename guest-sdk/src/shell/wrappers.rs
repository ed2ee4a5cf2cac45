//! Programs that run another command or a script: `sudo`, `env`, `sh -c` and their kin.

use super::mark::{self, DOWNLOADED};
use super::state::Shell;
use super::walk::Walker;
use super::{Args, Invocation};

const SHELLS: [&str; 9] = ["sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish", "csh"];

/// The wrapper's words, its options that take a value, and how many operands precede the command.
#[rustfmt::skip]
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("sudo", "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir", 0),
    ("doas", "-u -C", 0),
    ("pkexec", "--user", 0),
    ("runuser", "-u -g -c --user --command", 0),
    ("su", "-c -s -g --command --shell", usize::MAX),
    ("env", "-u -C -S -P --unset --chdir --split-string", 0),
    ("timeout", "-s -k --signal --kill-after", 1),
    ("gtimeout", "-s -k --signal --kill-after", 1),
    ("time", "-f -o --format --output", 0),
    ("nice", "-n --adjustment", 0),
    ("ionice", "-c -n --class --classdata", 0),
    ("chrt", "", 1),
    ("taskset", "", 1),
    ("nohup", "", 0),
    ("setsid", "", 0),
    ("stdbuf", "-i -o -e", 0),
    ("unbuffer", "", 0),
    ("caffeinate", "-t -w", 0),
    ("flock", "-c -w -E --command --timeout", 1),
    ("script", "-c --command", usize::MAX),
    ("watch", "-n --interval", 0),
    ("busybox", "", 0),
    ("toybox", "", 0),
    ("strace", "-e -o -p -s -u -E", 0),
    ("ltrace", "-e -o -p -s -u", 0),
    ("xvfb-run", "-n -s -f -e --server-args", 0),
    ("cross-env", "", 0),
    ("npx", "-c -p --call --package", 0),
    ("bunx", "-p --package", 0),
    ("npm exec", "-c -w --call --package --workspace", 0),
    ("pnpm exec", "", 0),
    ("pnpm dlx", "--package", 0),
    ("yarn exec", "", 0),
    ("yarn dlx", "-p --package", 0),
    ("uv run", "-p --python --with --project --package --directory --extra --group --env-file", 0),
    ("uvx", "-p --python --from --with", 0),
    ("poetry run", "", 0),
    ("pipenv run", "", 0),
    ("conda run", "-n -p --name --prefix", 0),
    ("bundle exec", "", 0),
    ("direnv exec", "", 1),
    ("python -m", "", 0),
    ("python3 -m", "", 0),
];

impl Walker<'_> {
    /// Follows the command that this one runs. Returns whether it is such a command.
    pub fn launch(&mut self, command: &Invocation, shell: &Shell, stdin: &str) -> bool {
        if SHELLS.contains(&command.program.as_str()) {
            self.launch_shell(command, shell, stdin);
            return true;
        }
        let found = WRAPPERS.iter().find_map(|&(name, with_value, skip)| {
            match name.strip_prefix(&command.program)? {
                "" => Some((&command.args[..], with_value, skip)),
                verb => command
                    .args
                    .split_first()
                    .filter(|(first, _)| verb.strip_prefix(' ') == Some(first))
                    .map(|(_, rest)| (rest, with_value, skip)),
            }
        });
        let Some((words, with_value, skip)) = found else { return false };

        let (options, rest) = Args::leading(words, with_value);
        let (more, rest) = Args::leading(rest.get(skip..).unwrap_or_default(), with_value);
        let rest = rest.strip_prefix(&["-".to_owned()]).unwrap_or(rest);
        let (assignments, rest) = rest.split_at(
            rest.iter()
                .take_while(|word| word.split_once('=').is_some_and(|(name, _)| !name.contains(' ')))
                .count(),
        );
        let mut inner = child(shell);
        for (name, value) in assignments.iter().filter_map(|word| word.split_once('=')) {
            inner.set(name, value);
            inner.exported.insert(name.to_owned());
        }
        let chdir = if command.program == "env" { "-C --chdir" } else { "-D --chdir --directory" };
        inner.cwd = command.locate(options.value(chdir).unwrap_or("."));

        let script = match command.program.as_str() {
            "su" | "script" => Args::parse(words, with_value).value("-c --command").map(str::to_owned),
            "runuser" | "flock" | "npx" | "npm" => {
                options.value("-c --command --call").or(more.value("-c --command")).map(str::to_owned)
            }
            "env" => options.value("-S --split-string").map(|start| format!("{start} {}", rest.join(" "))),
            "watch" => Some(rest.join(" ")),
            _ => None,
        };
        let opens_shell = command.program == "su"
            || matches!(command.program.as_str(), "sudo" | "doas") && options.has("-s -i");
        match script {
            Some(script) => self.process(&script, inner, stdin),
            None if opens_shell && rest.is_empty() => self.process(stdin, inner, ""),
            None => drop(self.nested(|walker| walker.execute(rest, inner, stdin))),
        }
        true
    }

    fn launch_shell(&mut self, command: &Invocation, shell: &Shell, stdin: &str) {
        // A shell's options may also start with `+`, which turns them off.
        let off = |word: &String| {
            word.strip_prefix('+').map_or(word.clone(), |flags| format!("-{}", flags.replace('n', "e")))
        };
        let words: Vec<_> = command.args.iter().map(off).collect();
        let (options, rest) = Args::leading(&words, "-o -O --rcfile --init-file");
        let (script, parameters, stdin) = match rest {
            _ if options.has("-n --version") => return,
            [script, parameters @ ..] if options.has("-c") => {
                (Some(script.clone()), parameters.get(1..).unwrap_or_default(), stdin)
            }
            [file, parameters @ ..] if !options.has("-s") && file != "-" => {
                (self.script_in(&command.locate(file), stdin), parameters, stdin)
            }
            parameters => (Some(stdin.to_owned()), parameters, ""),
        };
        match script {
            Some(script) => {
                self.process(&script, Shell { parameters: Some(parameters.to_vec()), ..child(shell) }, stdin)
            }
            None => self.output.push(mark::ANY),
        }
    }

    /// Runs a file by its path, if it is a shell script that the line has written or downloaded.
    pub fn launch_file(&mut self, path: &str, command: &Invocation, shell: &Shell, stdin: &str) -> bool {
        let is_script = |text: &String| match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
            Some(interpreter) => interpreter.split(['/', ' ']).any(|word| SHELLS.contains(&word)),
            None => mark::is_known(text) || text.contains(DOWNLOADED) && path.ends_with("sh"),
        };
        let Some(script) = self.contents.get(path).cloned().filter(is_script) else { return false };
        self.process(&script, Shell { parameters: Some(command.args.clone()), ..child(shell) }, stdin);
        true
    }

    /// The text of a file that is about to be run, if the line shows it.
    pub fn script_in(&self, path: &str, stdin: &str) -> Option<String> {
        if matches!(path, "/dev/stdin" | "/dev/fd/0") {
            Some(stdin.to_owned())
        } else {
            self.contents.get(path).cloned()
        }
    }
}

/// A new process sees only the exported variables.
pub(super) fn child(shell: &Shell) -> Shell {
    let mut child = Shell { parameters: None, ..shell.subshell() };
    child
        .variables
        .retain(|name, _| shell.exported.contains(name) || matches!(name.as_str(), "HOME" | "TMPDIR"));
    child
}
