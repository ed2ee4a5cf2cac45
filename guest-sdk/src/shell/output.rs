//! What well-known programs print, since that may become a path, an argument or a script.

use super::expand::unescape;
use super::mark::{self, ANY, DOWNLOADED, GENERATED, NAME};
use super::search::{GIT_GREP, Search};
use super::walk::Walker;
use super::{Args, Invocation, Use};

/// No script or list of paths is longer, and output that is fed back into itself could double.
const MAX_OUTPUT_BYTES: usize = 1 << 20;

impl Walker<'_> {
    pub fn print(&mut self, command: &Invocation, stdin: &str) {
        let words = &command.args;
        let operands = |with_value| Args::parse(words, with_value).operands;
        let lines = |each: &dyn Fn(&str) -> String, items: Vec<&str>| {
            items.iter().map(|item| each(item) + "\n").collect()
        };
        let input = |files: &[&str]| match files {
            [] | ["-"] => stdin.to_owned(),
            _ => files.iter().map(|file| self.content(&command.locate(file))).collect(),
        };
        let downloaded = || {
            stdin.contains(DOWNLOADED)
                || operands("").iter().any(|file| self.content(&command.locate(file)).contains(DOWNLOADED))
        };
        let unknown = |mark| format!("{}\n", if downloaded() { DOWNLOADED } else { mark });

        let printed: String = match command.program.as_str() {
            "echo" => {
                let flags = words
                    .iter()
                    .take_while(|word| matches!(word.as_str(), "-n" | "-e" | "-E" | "-ne" | "-en"))
                    .count();
                let text = words[flags..].join(" ") + "\n";
                if words[..flags].iter().any(|flag| flag.contains('e')) { unescape(&text) } else { text }
            }
            "printf" => printf(Args::leading(words, "-v").1),
            "pwd" => format!("{}\n", command.cwd),
            "dirname" => lines(&dirname, operands("")),
            "basename" => lines(
                &|path| basename(path).replace(ANY, &NAME.to_string()),
                operands("-s").into_iter().take(1).collect(),
            ),
            "realpath" | "readlink" => lines(&|path| command.locate(path), operands("")),
            "which" => lines(&|name| format!("/{NAME}/bin/{name}"), operands("")),
            "mktemp" => {
                let args = Args::parse(words, "-p --suffix");
                let beside = args
                    .operands
                    .first()
                    .filter(|_| !args.has("-t --tmpdir"))
                    .map(|template| dirname(template));
                format!(
                    "{}/{NAME}\n",
                    args.value("-p --tmpdir").or(beside.as_deref()).unwrap_or(&self.folders.temp)
                )
            }
            "ls" => match (operands(""), Args::parse(words, "").has("-d")) {
                (paths, listed) if listed || paths.iter().any(|path| path.contains('*')) => {
                    lines(&str::to_owned, paths)
                }
                (paths, _) if paths.is_empty() => "*\n".to_owned(),
                _ => format!("{NAME}\n"),
            },
            "git" if words.iter().all(|word| word == "ls-files" || word == "-z") => "**/*\n".to_owned(),
            "git"
                if words.first().is_some_and(|verb| verb == "ls-files")
                    && matches!(operands("")[1..], [] | ["."]) =>
            {
                format!("**/{NAME}\n")
            }
            "git"
                if let Some(("grep", inner)) = command.git()
                    && let Some(search) = Search::of(GIT_GREP, &inner.args).filter(Search::lists_files) =>
            {
                search.listed()
            }
            "git" if words.iter().any(|word| word == "--show-toplevel") => {
                let roots =
                    self.folders.roots().filter(|root| self.folders.below(root, &command.cwd).is_some());
                format!("{}\n", roots.max_by_key(|root| root.len()).unwrap_or(&command.cwd))
            }
            "git" if words.iter().any(|word| matches!(word.as_str(), "show" | "cat-file" | "config")) => {
                format!("{ANY}\n")
            }
            "git" | "date" | "whoami" | "id" | "hostname" | "uname" | "uuidgen" | "nproc" | "seq" | "wc" => {
                format!("{NAME}\n")
            }
            "cat" | "sort" | "uniq" | "tac" | "shuf" => input(&operands("-k -t -n")),
            "head" | "tail" => some_of(&input(&operands("-n -c"))),
            "tee" | "pv" => stdin.to_owned(),
            program if let Some(search) = Search::of(program, words) => match search.lists_files() {
                true => search.listed(),
                false => some_of(&input(&search.files)),
            },
            "curl" | "wget" | "fetch" | "http" | "https" | "xh" | "aria2c" | "nc" | "iwr" | "irm" => {
                return self.download(command);
            }
            // These reshape each line, which leaves a list of paths where it was.
            "sed" | "awk" | "cut" | "tr" if stdin.contains([NAME, '*']) && !downloaded() => lines(
                &|line| if line.contains(' ') { GENERATED.into() } else { line.to_owned() },
                stdin.lines().collect(),
            ),
            "sed" | "awk" | "cut" | "tr" | "rev" | "base64" | "base32" | "xxd" | "openssl" | "gunzip"
            | "zcat" => unknown(GENERATED),
            "true" | "false" | ":" | "test" | "[" | "sleep" | "exit" | "return" | "mkdir" | "touch"
            | "chmod" | "rm" | "cp" | "mv" => return,
            _ => unknown(ANY),
        };
        match self.output.len() + printed.len() > MAX_OUTPUT_BYTES {
            true => self.output = format!("{GENERATED}\n"),
            false => self.output += &printed,
        }
    }

    fn download(&mut self, command: &Invocation) {
        let (to_file, by_name) = match command.program.as_str() {
            "wget" => ("-O --output-document", true),
            _ => ("-o --output", Args::parse(&command.args, "-o -H -X -d -u").has("-O --remote-name")),
        };
        let args = Args::parse(&command.args, &format!("{to_file} -H -X -d -u -P"));
        let url = args.operands.iter().rfind(|word| word.contains('/') || !mark::is_known(word));
        let named = url.filter(|_| by_name).map(|url| {
            format!("{}/{}", args.value("-P").unwrap_or("."), basename(url.split('?').next().unwrap_or(url)))
        });
        match args.value(to_file).or(named.as_deref()).filter(|file| !matches!(*file, "-" | "/dev/stdout")) {
            Some(file) => {
                let path = self.note(Use::Write, &command.cwd, file);
                self.contents.insert(path, DOWNLOADED.into());
            }
            None => self.output.extend([DOWNLOADED, '\n']),
        }
    }
}

/// A list of all the files in a folder, once it has been narrowed.
fn some_of(lines: &str) -> String {
    let narrow = |line: &str| {
        line.strip_suffix('*')
            .filter(|folder| folder.is_empty() || folder.ends_with('/'))
            .map_or(line.to_owned(), |folder| format!("{folder}{NAME}"))
    };
    lines.lines().map(|line| narrow(line) + "\n").collect()
}

pub(super) fn basename(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

fn dirname(path: &str) -> String {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/".to_owned(),
        Some((folder, _)) if folder.ends_with("/**") => format!("{folder}/{NAME}"),
        Some((folder, _)) => folder.to_owned(),
        None if mark::is_anywhere(path) => path.to_owned(),
        None => ".".to_owned(),
    }
}

/// The format is used again for as long as there are arguments.
fn printf(words: &[String]) -> String {
    let Some((format, values)) = words.split_first() else { return String::new() };
    let (format, mut values, mut printed) =
        (unescape(&format.replace("%%", "")), values.iter().peekable(), String::new());
    loop {
        let mut parts = format.split('%');
        printed.extend(parts.next());
        for part in parts {
            printed.extend(values.next().map(String::as_str));
            printed.extend(part.split_once(|c: char| c.is_ascii_alphabetic()).map(|(_, after)| after));
        }
        if values.peek().is_none() || !format.contains('%') || printed.len() > MAX_OUTPUT_BYTES {
            return printed;
        }
    }
}
