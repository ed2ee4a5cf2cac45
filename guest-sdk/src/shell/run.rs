//! Runs a simple command: its assignments, its redirections, and whatever its name turns out to be.

use brush_parser::ast::{
    Assignment, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item,
    IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect, SimpleCommand, SubshellCommand,
};

use super::filters::shown_by;
use super::mark::{self, ANY, DOWNLOADED, GENERATED};
use super::state::{Paths, Shell};
use super::walk::Walker;
use super::{Doubt, Invocation, Use};

/// Their arguments may be assignments.
const DECLARERS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Walker<'_> {
    pub fn simple(&mut self, command: &SimpleCommand, mut shell: Shell, stdin: &str) -> Paths {
        let name = command.word_or_name.as_ref().map(|word| word.value.as_str());
        let (prefix, suffix) =
            (command.prefix.iter().flat_map(|list| &list.0), command.suffix.iter().flat_map(|list| &list.0));
        let mut words = name.map(|name| self.fields(name, &mut shell)).unwrap_or_default();
        for item in suffix.clone() {
            match item {
                Item::AssignmentWord(assignment, _) if name.is_some_and(|name| DECLARERS.contains(&name)) => {
                    words.push(self.assign(assignment, &mut shell));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.extend(self.fields(&word.value, &mut shell))
                }
                Item::ProcessSubstitution(_, command) => words.push(self.substitute(command, &shell, stdin)),
                Item::IoRedirect(_) => {}
            }
        }

        // Before a command, an assignment is for that command alone.
        let assigns = prefix.clone().any(|item| matches!(item, Item::AssignmentWord(..)));
        let (outer, mut temporary) = ((assigns && !words.is_empty()).then(|| shell.clone()), Vec::new());
        for item in prefix.clone() {
            if let Item::AssignmentWord(assignment, _) = item {
                temporary.push(self.assign(assignment, &mut shell));
            }
        }
        shell.exported.extend(temporary.iter().filter(|_| outer.is_some()).cloned());

        let redirects: Vec<_> = prefix
            .chain(suffix)
            .filter_map(|item| if let Item::IoRedirect(redirect) = item { Some(redirect) } else { None })
            .collect();
        let mut paths = self
            .redirected(&redirects, shell, stdin, |walker, shell, stdin| walker.call(&words, shell, stdin));
        if let Some(outer) = outer {
            for (shell, name) in paths.iter_mut().map(|shell| (shell, &temporary)) {
                shell.variables.retain(|known, _| !name.contains(known));
                shell.variables.extend(
                    name.iter().filter_map(|name| Some((name.clone(), outer.variables.get(name)?.clone()))),
                );
                shell.exported.retain(|known| !name.contains(known) || outer.exported.contains(known));
            }
        }
        paths
    }

    /// Returns the variable's name.
    fn assign(&mut self, assignment: &Assignment, shell: &mut Shell) -> String {
        let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) =
            &assignment.name;
        let mut values = match &assignment.value {
            AssignmentValue::Scalar(word) => vec![self.text(&word.value, shell)],
            AssignmentValue::Array(items) => {
                items.iter().flat_map(|(_, word)| self.fields(&word.value, shell)).collect()
            }
        };
        let earlier = shell.variables.remove(name).unwrap_or_default();
        match (&assignment.name, &assignment.value) {
            (AssignmentName::VariableName(_), AssignmentValue::Scalar(_)) if assignment.append => {
                values[0].insert_str(0, &earlier.concat())
            }
            (AssignmentName::VariableName(_), _) if !assignment.append => {}
            (AssignmentName::ArrayElementName(_, index), _)
                if index.parse().is_ok_and(|at: usize| at < earlier.len()) =>
            {
                let at = index.parse().unwrap_or(0);
                values = [&earlier[..at], &values, &earlier[at + 1..]].concat();
            }
            _ => drop(values.splice(..0, earlier)),
        }
        // Variables that are made of each other could double in size with each command.
        if values.iter().map(|value| value.len() + 1).sum::<usize>() > 1 << 20 {
            self.doubt(Doubt::TooComplex);
            values.clear();
        }
        shell.variables.insert(name.clone(), values);
        name.clone()
    }

    /// Returns the name of the file that `<(command)` stands for.
    fn substitute(&mut self, command: &SubshellCommand, shell: &Shell, stdin: &str) -> String {
        let (printed, ()) = self.consume(|walker| walker.subshell(&command.list, shell, stdin));
        let path = format!("/dev/fd/{}", 63 + self.contents.len());
        self.contents.insert(path.clone(), printed);
        path
    }

    /// What a file holds, as far as is known.
    pub fn content(&self, path: &str) -> String {
        self.contents.get(path).cloned().unwrap_or(ANY.into())
    }

    pub fn redirected(
        &mut self,
        redirects: &[&IoRedirect],
        mut shell: Shell,
        stdin: &str,
        work: impl FnOnce(&mut Self, Shell, &str) -> Paths,
    ) -> Paths {
        let (mut input, mut output, mut reader) = (None, None, None);
        for redirect in redirects {
            let (fd, kind, word) = match redirect {
                IoRedirect::HereDocument(_, here) => {
                    input = Some(self.document(&here.doc.value, here.requires_expansion, &mut shell));
                    continue;
                }
                IoRedirect::HereString(_, word) => {
                    input = Some(self.text(&word.value, &mut shell) + "\n");
                    continue;
                }
                IoRedirect::File(_, Kind::Read, Target::ProcessSubstitution(_, command)) => {
                    let path = self.substitute(command, &shell, stdin);
                    input = Some(self.content(&path));
                    continue;
                }
                IoRedirect::File(_, _, Target::ProcessSubstitution(_, command)) => {
                    reader.get_or_insert_with(Vec::new).push(command);
                    continue;
                }
                IoRedirect::File(_, _, Target::Fd(_)) => continue,
                IoRedirect::File(fd, kind, Target::Filename(word) | Target::Duplicate(word)) => {
                    (*fd, kind, word)
                }
                IoRedirect::OutputAndError(word, append) => {
                    (None, if *append { &Kind::Append } else { &Kind::Write }, word)
                }
            };
            let file = self.text(&word.value, &mut shell);
            match kind {
                Kind::DuplicateInput | Kind::DuplicateOutput
                    if file.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {}
                Kind::Read | Kind::DuplicateInput => {
                    let path = self.note(Use::Read, &shell.cwd, &file);
                    input = Some(self.content(&path));
                }
                _ => {
                    let path = self.note(Use::Write, &shell.cwd, &file);
                    output = if matches!(fd, None | Some(1)) {
                        Some((path, matches!(kind, Kind::Append)))
                    } else {
                        output
                    };
                }
            }
        }

        let stdin = input.as_deref().unwrap_or(stdin);
        if output.is_none() && reader.is_none() {
            return work(self, shell, stdin);
        }
        let before = shell.subshell();
        let (printed, paths) = match &output {
            Some((path, _)) if path == "/dev/null" => self.capture(|walker| work(walker, shell, stdin)),
            _ => self.consume(|walker| work(walker, shell, stdin)),
        };
        for command in reader.unwrap_or_default() {
            self.subshell(&command.list, &before, &printed);
        }
        if let Some((path, append)) = output {
            let earlier = self.contents.remove(&path).filter(|_| append).unwrap_or_default();
            self.contents.insert(path, earlier + &printed);
        }
        paths
    }

    /// Runs a function, a builtin or a program.
    pub fn call(&mut self, words: &[String], mut shell: Shell, stdin: &str) -> Paths {
        let Some(&function) = words.first().and_then(|name| shell.functions.get(name)) else {
            return self.execute(words, shell, stdin);
        };
        let (body, outer) = (self.functions[function].clone(), shell.clone());
        (shell.parameters, shell.locals) = (Some(words[1..].to_vec()), Vec::new());
        let redirects: Vec<_> = body.1.iter().flat_map(|list| &list.0).collect();
        let mut paths = self.redirected(&redirects, shell, stdin, |walker, shell, stdin| {
            walker.compound(&body.0, shell, stdin)
        });
        for shell in &mut paths {
            let hidden = std::mem::replace(&mut shell.locals, outer.locals.clone()).into_iter();
            shell
                .variables
                .extend(hidden.filter_map(|name| Some((name.clone(), outer.variables.get(&name)?.clone()))));
            shell.parameters.clone_from(&outer.parameters);
        }
        paths
    }

    /// Runs a builtin or a program.
    pub fn execute(&mut self, words: &[String], shell: Shell, stdin: &str) -> Paths {
        let [name, args @ ..] = words else { return vec![shell] };
        let mut program = name.rsplit(['/', '\\']).next().unwrap_or(name).to_owned();
        if self.folders.ignore_case {
            program = program.to_lowercase().trim_end_matches(".exe").to_owned();
        }
        self.check_code(&program);
        let command = Invocation { program, args: args.to_vec(), cwd: shell.cwd.clone() };
        if !self.found.commands.iter().rev().take(4).any(|recent| *recent == command) {
            self.found.commands.push(command.clone());
        }

        if let Some(start) = self.piped_from {
            self.show_since(start, shown_by(&command));
        }
        let shell = match self.builtin(&command, shell, stdin) {
            Ok(paths) => return paths,
            Err(shell) => shell,
        };
        let file = name.contains('/').then(|| command.locate(name));
        let launched = file.is_some_and(|file| self.launch_file(&file, &command, &shell, stdin))
            || self.launch(&command, &shell, stdin)
            || self.fan_out(&command, &shell, stdin);
        self.interpret(&command, &shell, stdin);
        self.note_files(&command, stdin);
        if let Some(stayed) = shell.unchecked_cd.clone().filter(|_| shell.past_cd && command.program == "rm")
        {
            let surely = std::mem::take(&mut self.found.files);
            self.note_files(&Invocation { cwd: stayed, ..command.clone() }, stdin);
            let otherwise = std::mem::replace(&mut self.found.files, surely);
            self.found.if_missing.extend(otherwise.into_iter().map(|file| (shell.cwd.clone(), file)));
        }
        if !launched {
            self.print(&command, stdin);
        }
        vec![shell]
    }

    /// Notes what is unknown about text that is about to be run.
    pub fn check_code(&mut self, code: &str) {
        match code {
            _ if code.contains(DOWNLOADED) => self.doubt(Doubt::DownloadedCode),
            _ if code.contains(GENERATED) => self.doubt(Doubt::GeneratedCode),
            _ if !mark::is_known(code) => self.doubt(Doubt::UnknownProgram),
            _ => {}
        }
    }
}
