//! The commands that change the shell itself.

use super::mark::{ANY, NAME};
use super::state::{Paths, Shell};
use super::walk::Walker;
use super::{Args, Invocation, Use};

impl Walker<'_> {
    /// Hands the shell back if the command is not one of these.
    #[allow(clippy::result_large_err, reason = "it is moved either way")]
    pub fn builtin(&mut self, command: &Invocation, mut shell: Shell, stdin: &str) -> Result<Paths, Shell> {
        let words = &command.args;
        match command.program.as_str() {
            "cd" | "pushd" | "popd" => {
                let target = match (command.program.as_str(), Args::parse(words, "").operands.first()) {
                    ("popd", _) => shell.pushed.pop().unwrap_or(ANY.into()),
                    (_, None) => self.variable("HOME", &shell).concat(),
                    (_, Some(&"-")) => self.variable("OLDPWD", &shell).concat(),
                    (_, Some(folder)) => command.locate(folder),
                };
                shell.pushed.extend((command.program == "pushd").then(|| command.cwd.clone()));
                shell.set("OLDPWD", &command.cwd);
                // A folder that an earlier command names may have been made by it.
                let mut earlier = self.found.commands.iter().filter(|other| other.program != "cd");
                let made = earlier.any(|other| {
                    other.args.iter().any(|word| self.folders.below(&target, &other.locate(word)).is_some())
                });
                let unchecked = !made && !shell.stops_on_error && super::mark::is_known(&target);
                (shell.unchecked_cd, shell.past_cd) = (unchecked.then(|| command.cwd.clone()), false);
                shell.cwd = target;
            }
            // Their assignments have been made, and only the names are left.
            "export" => shell.exported.extend(words.iter().cloned()),
            "local" | "declare" | "typeset" => shell.locals.extend(words.iter().cloned()),
            "readonly" => {}
            "unset" if words.first().is_some_and(|flag| flag == "-f") => {
                shell.functions.retain(|name, _| !words.contains(name))
            }
            "unset" => Args::parse(words, "").operands.iter().for_each(|name| shell.set(name, "")),
            "set" => {
                shell.stops_on_error |= Args::parse(words, "-o").has("-e");
                if let Some(dashes) = words.iter().position(|word| word == "--") {
                    shell.parameters = Some(words[dashes + 1..].to_vec());
                }
            }
            "shift" => {
                let count = words.first().and_then(|count| count.parse().ok()).unwrap_or(1);
                shell.parameters = shell.parameters.map(|all| all.into_iter().skip(count).collect());
            }
            "printf" if words.len() > 1 && words[0] == "-v" => {
                let (printed, ()) = self.capture(|walker| walker.print(command, ""));
                shell.set(&words[1], printed);
            }
            "read" => read(words, stdin, &mut shell),
            "mapfile" | "readarray" => {
                let name =
                    Args::parse(words, "-d -n -O -s -u").operands.first().map_or("MAPFILE", |name| name);
                shell.variables.insert(name.to_owned(), stdin.lines().map(str::to_owned).collect());
            }
            "trap" => {
                let action = Args::leading(words, "")
                    .1
                    .first()
                    .filter(|action| *action != "-" && !shell.traps.contains(action));
                shell.traps.extend(action.cloned());
            }
            "eval" => return Ok(self.script(&words.join(" "), shell, stdin)),
            "source" | "." => {
                let path = self.note(Use::Read, &command.cwd, words.first().map_or("", |file| file));
                if let Some(script) = self.script_in(&path, stdin) {
                    return Ok(self.script(&script, shell, ""));
                }
            }
            "command" | "builtin" | "exec" => {
                let (options, rest) = Args::leading(words, "-a");
                match rest.first() {
                    Some(name) if options.has("-v -V") => self.output += &format!("/{NAME}/bin/{name}\n"),
                    _ => return Ok(self.nested(|walker| walker.execute(rest, shell, stdin))),
                }
            }
            _ => return Err(shell),
        }
        Ok(vec![shell])
    }
}

fn read(words: &[String], stdin: &str, shell: &mut Shell) {
    let args = Args::parse(words, "-a -d -i -n -N -p -t -u");
    let line = stdin.lines().next().map_or(ANY.into(), str::to_owned);
    let names = if args.operands.is_empty() { &["REPLY"] } else { &args.operands[..] };
    let mut fields = line.trim().splitn(names.len(), ' ');
    for name in names {
        // An unknown line has as many fields as are asked for.
        shell.set(name, fields.next().unwrap_or(if super::mark::is_known(&line) { "" } else { &line }));
    }
    if let Some(array) = args.value("-a") {
        shell.variables.insert(array.to_owned(), line.split_whitespace().map(str::to_owned).collect());
    }
}
