//! Code given to an interpreter on the line, as by `python -c`.
//!
//! It is not parsed. A call of a well-known function on literal text is followed, and no more.

use super::expand::unescape;
use super::mark::{self, ANY};
use super::state::Shell;
use super::walk::Walker;
use super::wrappers::child;
use super::{Args, Invocation, Use};

/// Interpreters, the options that give them code, and their other options that take a value.
const INTERPRETERS: &[(&str, &str, &str)] = &[
    ("python pypy", "-c", "-m -W -X"),
    ("node nodejs bun tsx", "-e -pe --eval --print", "-r --require --import"),
    ("perl", "-e -E", "-M -I"),
    ("ruby", "-e", "-r -I"),
    ("php", "-r", "-d"),
    ("awk gawk mawk", "", "-F -v -f"),
];

const RUNS: &str = "system popen Popen run call check_call check_output getoutput exec execSync execFile execFileSync \
                    spawn spawnSync shell_exec passthru";
const DELETES: &str = "rmtree remove_tree rm_rf rm_r remove_dir rmSync rmdirSync";
const READS: &str = "open readFile readFileSync file_get_contents";
const WRITES: &str = "writeFile writeFileSync appendFileSync file_put_contents remove unlink unlinkSync";

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    Sign(char),
}

impl Walker<'_> {
    /// Follows what the code does, if the command is an interpreter.
    pub fn interpret(&mut self, command: &Invocation, shell: &Shell, stdin: &str) {
        let name = command.program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let Some((_, gives_code, with_value)) =
            INTERPRETERS.iter().find(|row| row.0.split(' ').any(|known| known == name))
        else {
            return;
        };
        let (options, rest) = Args::leading(&command.args, &format!("{gives_code} {with_value}"));
        let code = match rest.first() {
            _ if options.values(gives_code).next().is_some() => {
                Vec::from_iter(options.values(gives_code)).join("\n")
            }
            _ if options.has("-m -f") => return,
            Some(code) if gives_code.is_empty() || options.has("-p") && name.starts_with("node") => {
                code.clone()
            }
            Some(file) if file != "-" => self.script_in(&command.locate(file), stdin).unwrap_or_default(),
            _ => stdin.to_owned(),
        };
        // Unknown values among known code are data.
        if code.trim().chars().count() == 1 {
            self.check_code(&code);
        }

        let tokens = tokens(&code);
        for (at, token) in tokens.iter().enumerate() {
            match *token {
                Token::Name(function) => self.follow_call(function, &tokens[at + 1..], shell),
                Token::Text(script)
                    if matches!(name, "perl" | "ruby" | "php") && code.contains(&format!("`{script}`")) =>
                {
                    self.embedded(script, shell)
                }
                _ => {}
            }
        }
    }

    fn follow_call(&mut self, function: &str, after: &[Token], shell: &Shell) {
        let among = |names: &str| names.split_whitespace().any(|name| name == function);
        let arguments = after.strip_prefix(&[Token::Sign('(')]).unwrap_or(after);
        if among(RUNS) {
            let listed = arguments.iter().take_while(|token| {
                matches!(token, Token::Text(_) | Token::Name("f" | "r") | Token::Sign('[' | ','))
            });
            match &Vec::from_iter(
                listed.filter_map(
                    |token| if let Token::Text(text) = token { Some(unescape(text)) } else { None },
                ),
            )[..]
            {
                [] => {}
                [script] => self.embedded(script, shell),
                words => drop(
                    self.capture(|walker| walker.nested(|walker| walker.execute(words, child(shell), ""))),
                ),
            }
        } else if among(DELETES) || among(READS) || among(WRITES) || function == "Path" {
            let Some((path, rest)) = self.path_argument(arguments, shell) else { return };
            let how = match rest {
                _ if among(DELETES) => Use::DeleteTree,
                [Token::Sign(')'), Token::Sign('.'), Token::Name("read_text" | "read_bytes"), ..] => {
                    Use::Read
                }
                [
                    Token::Sign(')'),
                    Token::Sign('.'),
                    Token::Name("write_text" | "write_bytes" | "unlink"),
                    ..,
                ] => Use::Write,
                _ if function == "Path" => return,
                [Token::Sign(','), Token::Text(mode), ..]
                | [Token::Sign(','), Token::Name("mode"), Token::Sign('='), Token::Text(mode), ..]
                    if function == "open" && mode.contains(['w', 'a', 'x']) =>
                {
                    Use::Write
                }
                _ if among(WRITES) => Use::Write,
                _ => Use::Read,
            };
            self.note(how, &shell.cwd, &path);
        }
    }

    /// A literal path, perhaps under the home folder, and the tokens after it.
    fn path_argument<'t>(&self, tokens: &'t [Token<'t>], shell: &Shell) -> Option<(String, &'t [Token<'t>])> {
        let is_helper = |token: &&Token| {
            matches!(
                token,
                Token::Sign('.' | '(')
                    | Token::Name(
                        "os" | "path"
                            | "pathlib"
                            | "Path"
                            | "File"
                            | "Dir"
                            | "expanduser"
                            | "expand_path"
                            | "join"
                            | "r"
                    )
            )
        };
        let home = || self.variable("HOME", shell).concat();
        match &tokens[tokens.iter().take_while(is_helper).count()..] {
            [Token::Text(path), rest @ ..] => {
                Some((path.strip_prefix('~').map_or((*path).to_owned(), |below| home() + below), rest))
            }
            [Token::Name("home" | "homedir"), Token::Sign('('), Token::Sign(')'), rest @ ..] => match rest {
                [Token::Sign('/' | '+' | ','), Token::Text(below), rest @ ..] => {
                    Some((mark::locate(&home(), &format!("./{below}")), rest))
                }
                _ => Some((home(), rest)),
            },
            _ => None,
        }
    }

    /// The text may be only a piece of a command, so it is no fault of the line if it does not parse.
    fn embedded(&mut self, script: &str, shell: &Shell) {
        let doubts = self.found.doubts.clone();
        // What a format string fills in is not known.
        let script = if script.contains('{') && !script.contains("{}") {
            blank_holes(script)
        } else {
            script.to_owned()
        };
        self.capture(|walker| walker.process(&script, child(shell), ""));
        self.found.doubts.retain(|doubt| *doubt != super::Doubt::Syntax || doubts.contains(doubt));
    }
}

fn blank_holes(text: &str) -> String {
    let mut parts = text.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |done, part| {
        format!(
            "{}{ANY}{}",
            done.trim_end_matches('$'),
            part.split_once('}').map_or(part, |(_, after)| after)
        )
    })
}

/// Names, string literals and signs. Comments are left out.
fn tokens(code: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), code);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '\'' | '`' => {
                let quote = &rest[..if rest.as_bytes().get(..3) == Some(&[first as u8; 3]) { 3 } else { 1 }];
                let body = &rest[quote.len()..];
                let escaped =
                    |at: usize| body[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
                let end = body
                    .match_indices(quote)
                    .map(|(at, _)| at)
                    .find(|at| !escaped(*at))
                    .unwrap_or(body.len());
                tokens.push(Token::Text(&body[..end]));
                rest.len().min(end + 2 * quote.len())
            }
            _ if rest.starts_with("# ") || rest.starts_with("// ") => rest.find('\n').unwrap_or(rest.len()),
            _ if first.is_alphanumeric() || first == '_' => {
                let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
                tokens.push(Token::Name(&rest[..length]));
                length
            }
            _ => {
                tokens.extend((!first.is_whitespace()).then_some(Token::Sign(first)));
                first.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    tokens
}
