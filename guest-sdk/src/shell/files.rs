//! Which of their arguments well-known programs read, write and delete.

use super::Use::{self, Delete, DeleteTree, Move, Read, ReadTree, Write};
use super::mark::{self, NAME};
use super::output::basename;
use super::search::{GIT_GREP, Search};
use super::walk::Walker;
use super::{Args, Invocation, Narrowing};

/// Programs, what they do to each operand, and their options that take a value.
#[rustfmt::skip]
const PLAIN: &[(&str, Use, &str)] = &[
    ("cat tac nl rev bat batcat less more strings hexdump hd od xxd base64 base32 zcat zless", Read, ""),
    ("head tail", Read, "-n -c"),
    ("sort uniq cut paste join column fold fmt expand pr comm iconv shuf", Read, "-d -f -k -t -o -w"),
    ("diff sdiff cmp view vi vim nvim nano emacs code", Read, ""),
    ("tee sponge touch", Write, "-d -r -t"),
    ("truncate", Write, "-s -r --size"),
    ("shred", Write, "-n -s"),
    ("unlink rmdir", Delete, ""),
    ("trash trash-put", Move, ""),
    ("rimraf", DeleteTree, ""),
];

/// Programs whose first operand is a pattern or a program, unless one of these options gives it,
/// and their other options that take a value.
#[rustfmt::skip]
const FILTERS: &[(&str, &str, &str)] = &[
    ("sed gsed", "-e -f --expression --file", ""),
    ("awk gawk mawk", "-f", "-F -v -i"),
    ("perl ruby", "-e -E", "-M -I"),
    ("jq yq", "-f --from-file", "--arg --argjson --indent -o"),
];

impl Walker<'_> {
    pub fn note_files(&mut self, command: &Invocation, stdin: &str) {
        let (program, words) = (command.program.as_str(), &command.args);
        let among = |names: &str| names.split(' ').any(|name| name == program);
        let mut note =
            |how, paths: &[&str]| paths.iter().for_each(|path| drop(self.note(how, &command.cwd, path)));

        if let Some((_, how, with_value)) = PLAIN.iter().find(|row| among(row.0)) {
            let args = Args::parse(words, with_value);
            note(*how, &args.operands);
            note(Write, args.value("-o").as_slice());
            if program == "tee" {
                self.contents
                    .extend(args.operands.iter().map(|file| (command.locate(file), stdin.to_owned())));
            }
        } else if let Some((_, gives_program, with_value)) = FILTERS.iter().find(|row| among(row.0)) {
            let args = Args::parse(words, &format!("{gives_program} {with_value}"));
            // jq's `--arg` takes two values, and yq may start with a verb.
            let others = args.values("--arg --argjson").count()
                + usize::from(program == "yq" && matches!(args.operands[..], ["e" | "eval", ..]));
            let files =
                args.operands.get(others + usize::from(!args.has(gives_program))..).unwrap_or_default();
            match program {
                "sed" | "gsed" | "perl" | "ruby" | "yq" if args.has("-i --in-place --inplace") => {
                    // BSD's `-i ''` leaves the script where the first file would be.
                    note(
                        Write,
                        files
                            .get(
                                usize::from(args.operands.first() == Some(&"") && !args.has(gives_program))..,
                            )
                            .unwrap_or_default(),
                    );
                }
                "awk" | "gawk" if args.value("-i") == Some("inplace") => note(Write, files),
                "perl" | "ruby" if !args.has("-n -p") => {}
                _ => note(Read, files),
            }
        } else if let Some(search) = Search::of(program, words) {
            self.note_search(command, search);
        } else {
            self.note_special(command);
        }
    }

    fn note_special(&mut self, command: &Invocation) {
        let words = &command.args;
        let mut note =
            |how, paths: &[&str]| paths.iter().for_each(|path| drop(self.note(how, &command.cwd, path)));
        match command.program.as_str() {
            "cp" | "mv" | "install" | "ln" | "rsync" | "scp" => self.copy(command),
            "chmod" | "chown" | "chgrp" => {
                // A mode such as `-x` looks like an option. A device's mode is not its content.
                let args = Args::parse(words, "");
                let paths = args
                    .operands
                    .iter()
                    .skip(usize::from(!args.has("-x -w -r")))
                    .filter(|path| !path.starts_with("/dev/"));
                note(Write, &Vec::from_iter(paths.copied()));
            }
            "unzip" => note(
                Write,
                Args::parse(words, "-d")
                    .value("-d")
                    .map(|folder| format!("{folder}/{NAME}"))
                    .as_deref()
                    .as_slice(),
            ),
            "dd" => {
                note(Read, &Vec::from_iter(words.iter().filter_map(|word| word.strip_prefix("if="))));
                note(Write, &Vec::from_iter(words.iter().filter_map(|word| word.strip_prefix("of="))));
            }
            "curl" => {
                let args = Args::parse(
                    words,
                    "-d -F -T --data --data-binary --data-urlencode --json --form --upload-file",
                );
                let sent = args.values("-d -F --data --data-binary --data-urlencode --json --form");
                let files = sent
                    .filter_map(|data| {
                        data.split_once('@').filter(|(key, _)| key.is_empty() || key.ends_with('='))
                    })
                    .map(|(_, file)| file);
                note(Read, &Vec::from_iter(files.chain(args.values("-T --upload-file"))));
                note(
                    Read,
                    &Vec::from_iter(args.operands.iter().filter_map(|url| url.strip_prefix("file://"))),
                );
            }
            "openssl" => {
                note(Read, Args::parse(words, "-in").value("-in").filter(|_| words[0] != "x509").as_slice())
            }
            "tar" => {
                // Its first word is a cluster of flags even without a dash.
                let dashed = |(at, word): (usize, &String)| {
                    if at == 0 && !word.starts_with('-') { format!("-{word}") } else { word.clone() }
                };
                let words: Vec<_> = words.iter().enumerate().map(dashed).collect();
                let args = Args::parse(&words, "-f -C -X -T --file --directory --exclude");
                let inside: Vec<_> = args
                    .operands
                    .iter()
                    .map(|path| {
                        mark::locate(&command.locate(args.value("-C --directory").unwrap_or(".")), path)
                    })
                    .collect();
                if args.has("-c -r -u --create") {
                    note(ReadTree, &Vec::from_iter(inside.iter().map(String::as_str)));
                    note(Write, args.value("-f --file").as_slice());
                } else if args.has("-x --extract") {
                    note(
                        Write,
                        args.value("-C --directory")
                            .map(|folder| format!("{folder}/{NAME}"))
                            .as_deref()
                            .as_slice(),
                    );
                }
            }
            "zip" => {
                let args = Args::parse(
                    &words[..words.iter().position(|word| word == "-x").unwrap_or(words.len())],
                    "",
                );
                let (archive, files) = args.operands.split_at(args.operands.len().min(1));
                note(Write, archive);
                note(ReadTree, files);
            }
            "git" => self.git(command),
            // A program that cannot be known is taken for `rm` if it is called like it.
            program
                if matches!(program, "rm" | "grm" | "Remove-Item" | "remove-item")
                    || !mark::is_known(program)
                        && words.first().is_some_and(|flags| matches!(flags.as_str(), "-rf" | "-fr")) =>
            {
                let args = Args::parse(words, "-Filter -Exclude -ErrorAction");
                let how = if args.has("-r -R --recursive") { DeleteTree } else { Delete };
                for path in &args.operands {
                    // With a final `/`, a link's target is emptied.
                    note(how, &[&if path.ends_with('/') { format!("{path}*") } else { (*path).to_owned() }]);
                }
            }
            _ => {}
        }
    }

    fn copy(&mut self, command: &Invocation) {
        let (program, cwd) = (command.program.as_str(), &command.cwd);
        let with_value = match program {
            "rsync" => "-e --exclude --include --filter --exclude-from",
            "scp" => "-i -o -P -F -J",
            _ => "-t -m -o -g -S --target-directory --mode",
        };
        let args = Args::parse(&command.args, with_value);
        let into = args.value("-t --target-directory");
        let Some((&target, sources)) =
            into.as_ref().map(|folder| (folder, &args.operands[..])).or(args.operands.split_last())
        else {
            return;
        };
        let is_local = |path: &str| !matches!(program, "rsync" | "scp") || !path.contains(':');
        let is_folder = into.is_some() || sources.len() > 1 || target.ends_with(['/', '.']);

        for source in sources {
            let from = command.locate(source);
            let uses: &[Use] = match program {
                _ if !is_local(source) => &[],
                "ln" => &[],
                "mv" => &[ReadTree, Move],
                _ => &[ReadTree],
            };
            uses.iter().for_each(|&how| drop(self.note(how, cwd, source)));

            // Without a look at the disk, the target may be the new name or the folder to put it in.
            let contents_only = source.ends_with("/.") || program == "rsync" && source.ends_with('/');
            let inside = if contents_only {
                format!("{target}/{NAME}")
            } else {
                format!("{target}/{}", basename(source))
            };
            for destination in [inside.as_str()]
                .into_iter()
                .chain((!is_folder).then_some(target))
                .filter(|_| is_local(target))
            {
                let to = self.note(Write, cwd, destination);
                if program == "ln" && destination == target {
                    self.links.insert(to.clone(), mark::locate(&mark::locate(&to, ".."), source));
                }
                if let Some(content) = self.contents.get(&from).cloned() {
                    self.contents.insert(to, content);
                }
            }
        }
        let prunes = command.args.iter().any(|word| word.starts_with("--del")) && !args.has("-n --dry-run");
        if program == "rsync" && prunes && is_local(target) {
            self.note(DeleteTree, cwd, &format!("{target}/**/{NAME}"));
        }
    }

    fn git(&mut self, command: &Invocation) {
        let Some((verb, inner)) = command.git() else { return };
        let args = Args::parse(&inner.args, if verb == "log" { "-S -G --grep" } else { "-s --source -b -B" });
        let after_dashes = &args.operands[args.before_dashes.unwrap_or(args.operands.len())..];
        let (how, paths) = match verb {
            "mv" => return self.copy(&Invocation { program: "mv".to_owned(), ..inner }),
            "rm" if !args.has("--cached -n --dry-run") => (Move, args.operands.clone()),
            "restore" if !args.has("-S --staged") || args.has("-W --worktree") => {
                (Write, args.operands.clone())
            }
            "checkout" => (Write, after_dashes.to_vec()),
            "show" | "cat-file" => {
                (Read, args.operands.iter().filter_map(|object| Some(object.split_once(':')?.1)).collect())
            }
            "diff" | "blame" if !args.has("--stat --name-only --name-status --quiet") => {
                (Read, args.operands.clone())
            }
            "log" if args.has("-p --patch") => (Read, args.operands.clone()),
            "grep" => {
                return Search::of(GIT_GREP, &inner.args)
                    .into_iter()
                    .for_each(|search| self.note_search(&inner, search));
            }
            "ls-files" => {
                let skips_ignored = !args.has("-o --others") || args.has("--exclude-standard");
                return self.narrow(&inner.cwd, ".", Narrowing { skips_ignored, ..Narrowing::default() });
            }
            _ => return,
        };
        paths.iter().for_each(|path| drop(self.note(how, &inner.cwd, path)));
    }
}

impl Invocation {
    /// If this is git: its subcommand, and the invocation with only that one's arguments and with
    /// any `-C` applied.
    pub fn git(&self) -> Option<(&str, Self)> {
        let (options, rest) =
            Args::leading(&self.args, "-C -c --git-dir --work-tree --namespace --config-env");
        let (verb, args) =
            rest.split_first().filter(|_| self.program == "git" || !mark::is_known(&self.program))?;
        let cwd =
            options.values("-C --work-tree").fold(self.cwd.clone(), |cwd, folder| mark::locate(&cwd, folder));
        Some((verb, Self { program: self.program.clone(), args: args.to_vec(), cwd }))
    }
}
