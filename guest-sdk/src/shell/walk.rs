//! Follows a script's syntax tree.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::rc::Rc;

use brush_parser::ast::{
    AndOr, AndOrList, Command, CompoundCommand, CompoundList, ExtendedTestExpr, FunctionBody,
    IfClauseCommand, Pipeline,
};

use super::mark::{self, ANY};
use super::state::{MAX_PATHS, Paths, Shell, merge};
use super::{Analysis, Doubt, FileUse, Narrowing, Use};
use crate::Folders;

const MAX_DEPTH: usize = 32;
const MAX_COMMANDS: usize = 5000;

pub(super) struct Walker<'a> {
    pub folders: &'a Folders,
    pub found: Analysis,
    /// What has been printed since the innermost pipe or substitution began.
    pub output: String,
    /// What the line itself has put in files, which it may go on to run.
    pub contents: BTreeMap<String, String>,
    /// The symbolic links that it has made.
    pub links: BTreeMap<String, String>,
    /// What the latest search of each folder left out.
    narrowings: BTreeMap<String, Narrowing>,
    /// The folders that `find` has listed one level of. Unlike a wildcard, it shows hidden files.
    pub listed: BTreeSet<String>,
    /// In a pipeline's later commands: how many files had been used when it began.
    pub piped_from: Option<usize>,
    /// Whether the command is given all that was found at once, as by `xargs`.
    pub in_bulk: bool,
    pub functions: Vec<Rc<FunctionBody>>,
    depth: usize,
    steps: usize,
}

impl<'a> Walker<'a> {
    pub fn new(folders: &'a Folders) -> Self {
        let (found, output, contents, links, narrowings, listed, functions) = Default::default();
        Self {
            folders,
            found,
            output,
            contents,
            links,
            narrowings,
            listed,
            functions,
            piped_from: None,
            in_bulk: false,
            depth: 0,
            steps: 0,
        }
    }

    pub fn doubt(&mut self, doubt: Doubt) {
        self.found.doubts.insert(doubt);
    }

    /// Records a use of the path that `given` names from `cwd`, and returns that path.
    pub fn note(&mut self, how: Use, cwd: &str, given: &str) -> String {
        let path = mark::locate(cwd, given);
        let follows =
            |rest: &&str| !rest.is_empty() || !matches!(how, Use::Delete | Use::DeleteTree | Use::Move);
        let linked = self.links.iter().find_map(|(link, target)| {
            Some(mark::locate(target, self.folders.below(link, &path).filter(follows)?))
        });
        let folder = path.strip_suffix('*').or(path.strip_suffix(mark::NAME)).filter(|_| how == Use::Read);
        let hidden = folder
            .filter(|folder| self.listed.contains(folder.trim_end_matches('/')))
            .map(|folder| format!("{folder}.*"));
        let is_stream =
            ["/dev/null", "/dev/std", "/dev/fd/", "/dev/tty"].iter().any(|stream| path.starts_with(stream));
        for path in [path.clone()]
            .into_iter()
            .chain(linked)
            .chain(hidden)
            .filter(|_| !is_stream && !matches!(given, "" | "-"))
        {
            let used = FileUse { narrowing: self.narrowing_of(&path), path, how };
            // Two equal searches may yet be shown in different ways.
            if how == Use::Search
                || !self.found.files.iter().rev().take(MAX_PATHS).any(|recent| *recent == used)
            {
                self.found.files.push(used);
            }
        }
        path
    }

    /// Records what a search of this folder leaves out, for whichever commands use what it finds.
    pub fn narrow(&mut self, cwd: &str, root: &str, narrowing: Narrowing) {
        self.narrowings.insert(mark::locate(cwd, root), narrowing);
    }

    pub fn narrowing_of(&self, path: &str) -> Narrowing {
        path.split_once("/**/").and_then(|(root, _)| self.narrowings.get(root).cloned()).unwrap_or_default()
    }

    /// Does `work` one level further in, unless the line has already been followed far enough.
    pub fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        if self.depth >= MAX_DEPTH || self.steps > MAX_COMMANDS {
            self.doubt(Doubt::TooComplex);
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Returns what `work` prints, instead of letting it through.
    pub fn capture<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let outer = mem::take(&mut self.output);
        let result = work(self);
        (mem::replace(&mut self.output, outer), result)
    }

    /// Runs a script in the current shell.
    pub fn script(&mut self, text: &str, shell: Shell, stdin: &str) -> Paths {
        let Some(program) = super::parse::script(text) else {
            self.doubt(Doubt::Syntax);
            return vec![shell];
        };
        program.complete_commands.iter().fold(vec![shell], |paths, list| self.list(list, paths, stdin))
    }

    /// Runs a script in a shell of its own.
    pub fn process(&mut self, text: &str, shell: Shell, stdin: &str) {
        let paths = self.script(text, shell, stdin);
        self.exit(paths);
    }

    pub fn subshell(&mut self, list: &CompoundList, shell: &Shell, stdin: &str) {
        let paths = self.list(list, vec![shell.subshell()], stdin);
        self.exit(paths);
    }

    /// A trap sees the variables as they are at the end.
    fn exit(&mut self, paths: Paths) {
        for mut shell in paths {
            for trap in mem::take(&mut shell.traps) {
                self.script(&trap, shell.clone(), "");
            }
        }
    }

    fn list(&mut self, list: &CompoundList, paths: Paths, stdin: &str) -> Paths {
        list.0.iter().fold(paths, |paths, item| match item.1 {
            brush_parser::ast::SeparatorOperator::Sequence => self.and_or(&item.0, paths, stdin),
            brush_parser::ast::SeparatorOperator::Async => {
                self.and_or(&item.0, paths.clone(), stdin);
                paths
            }
        })
    }

    /// Commands are taken to succeed, except for tests. What follows `||` is followed as well.
    fn and_or(&mut self, list: &AndOrList, paths: Paths, stdin: &str) -> Paths {
        let (mut paths, mut previous, mut cut_short) =
            (self.pipeline(&list.first, paths, stdin), &list.first, Vec::new());
        for next in &list.additional {
            paths = match next {
                AndOr::And(pipeline) => {
                    cut_short.extend(
                        is_one_of(mem::replace(&mut previous, pipeline), "[[ [ test").then(|| paths.clone()),
                    );
                    self.pipeline(pipeline, paths, stdin)
                }
                AndOr::Or(pipeline) => {
                    paths
                        .iter_mut()
                        .filter(|shell| !shell.past_cd)
                        .for_each(|shell| shell.unchecked_cd = None);
                    let (printed, fallback) =
                        self.capture(|walker| walker.pipeline(pipeline, paths.clone(), stdin));
                    self.output.extend(printed.contains(mark::DOWNLOADED).then_some(printed));
                    merge([paths, fallback])
                }
            };
        }
        paths.iter_mut().for_each(|shell| shell.past_cd = true);
        merge([paths].into_iter().chain(cut_short))
    }

    fn pipeline(&mut self, pipeline: &Pipeline, paths: Paths, stdin: &str) -> Paths {
        if let [command] = &pipeline.seq[..] {
            return merge(paths.into_iter().map(|shell| self.command(command, shell, stdin)));
        }
        for shell in &paths {
            let (outer, start) = (self.piped_from, self.found.files.len());
            let printed = pipeline.seq.iter().fold(stdin.to_owned(), |piped, command| {
                let printed = self.capture(|walker| walker.command(command, shell.subshell(), &piped)).0;
                self.piped_from = Some(start);
                printed
            });
            self.piped_from = outer;
            self.output += &printed;
        }
        paths
    }

    fn command(&mut self, command: &Command, mut shell: Shell, stdin: &str) -> Paths {
        self.nested(|walker| match command {
            Command::Simple(simple) => walker.simple(simple, shell, stdin),
            Command::Compound(compound, redirects) => {
                let redirects: Vec<_> = redirects.iter().flat_map(|list| &list.0).collect();
                walker.redirected(&redirects, shell, stdin, |walker, shell, stdin| {
                    walker.compound(compound, shell, stdin)
                })
            }
            Command::Function(definition) => {
                shell.functions.insert(definition.fname.value.clone(), walker.functions.len());
                walker.functions.push(Rc::new(definition.body.clone()));
                vec![shell]
            }
            Command::ExtendedTest(test, redirects) => {
                walker.test(&test.expr, &mut shell);
                let redirects: Vec<_> = redirects.iter().flat_map(|list| &list.0).collect();
                walker.redirected(&redirects, shell, stdin, |_, shell, _| vec![shell])
            }
        })
    }

    pub fn compound(&mut self, compound: &CompoundCommand, mut shell: Shell, stdin: &str) -> Paths {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list, vec![shell], stdin),
            CompoundCommand::Subshell(subshell) => {
                self.subshell(&subshell.list, &shell, stdin);
                vec![shell]
            }
            CompoundCommand::IfClause(clause) => self.branches(clause, shell, stdin),
            CompoundCommand::CaseClause(case) => {
                for word in case.cases.iter().flat_map(|arm| &arm.patterns).chain([&case.value]) {
                    self.text(&word.value, &mut shell);
                }
                let arms = case.cases.iter().filter_map(|arm| arm.cmd.as_ref());
                let mut paths: Vec<_> = arms.map(|arm| self.list(arm, vec![shell.clone()], stdin)).collect();
                let has_default = case
                    .cases
                    .iter()
                    .any(|arm| arm.cmd.is_some() && arm.patterns.iter().any(|pattern| pattern.value == "*"));
                paths.extend((!has_default).then(|| vec![shell]));
                merge(paths)
            }
            CompoundCommand::ForClause(clause) => {
                let values = match &clause.values {
                    Some(words) => {
                        words.iter().flat_map(|word| self.fields(&word.value, &mut shell)).collect()
                    }
                    None => shell.parameters.clone().unwrap_or_else(|| vec![ANY.into()]),
                };
                values.iter().fold(vec![shell], |mut paths, value| {
                    paths.iter_mut().for_each(|shell| shell.set(&clause.variable_name, value));
                    self.list(&clause.body.list, paths, stdin)
                })
            }
            // One turn for each line that `read` may be given.
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                let lines = stdin.lines().take(MAX_COMMANDS).chain(stdin.is_empty().then_some(""));
                lines.fold(vec![shell], |paths, line| {
                    let paths = self.list(&clause.0, paths, line);
                    self.list(&clause.1.list, paths, "")
                })
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                for part in [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten() {
                    self.arithmetic(&part.value, &mut shell);
                }
                self.list(&clause.body.list, vec![shell], stdin)
            }
            CompoundCommand::Arithmetic(command) => {
                self.arithmetic(&command.expr.value, &mut shell);
                vec![shell]
            }
            CompoundCommand::Coprocess(coprocess) => {
                self.command(&coprocess.body, shell.subshell(), "");
                vec![shell]
            }
        }
    }

    fn branches(&mut self, clause: &IfClauseCommand, shell: Shell, stdin: &str) -> Paths {
        let others = clause.elses.iter().flatten().map(|arm| (arm.condition.as_ref(), &arm.body));
        let (before, mut untaken, mut ends) = (shell.clone(), vec![shell], Vec::new());
        for (condition, body) in [(Some(&clause.condition), &clause.then)].into_iter().chain(others) {
            let taken = match condition {
                Some(condition) => {
                    untaken = self.list(condition, untaken, stdin);
                    untaken.clone()
                }
                None => mem::take(&mut untaken),
            };
            let paths = self.list(body, taken, stdin);
            match body.0.last() {
                Some(last) if last.0.additional.is_empty() && is_one_of(&last.0.first, "exit") => {
                    self.exit(paths)
                }
                _ => ends.push(paths),
            }
        }
        let paths = merge(ends.into_iter().chain([untaken]));
        // What follows is still looked at if every arm exits.
        if paths.is_empty() { vec![before] } else { paths }
    }

    /// A test runs nothing but the substitutions in its words.
    fn test(&mut self, test: &ExtendedTestExpr, shell: &mut Shell) {
        match test {
            ExtendedTestExpr::And(a, b) | ExtendedTestExpr::Or(a, b) => {
                [a, b].into_iter().for_each(|side| self.test(side, shell))
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => self.test(inner, shell),
            ExtendedTestExpr::UnaryTest(_, word) => drop(self.text(&word.value, shell)),
            ExtendedTestExpr::BinaryTest(_, a, b) => drop([a, b].map(|word| self.text(&word.value, shell))),
        }
    }
}

/// Whether the pipeline is one command with one of these names.
fn is_one_of(pipeline: &Pipeline, names: &str) -> bool {
    let name = match &pipeline.seq[..] {
        [Command::Simple(simple)] => simple.word_or_name.as_ref().map_or("", |word| &word.value),
        [Command::ExtendedTest(..)] => "[[",
        _ => "",
    };
    names.split(' ').any(|known| known == name)
}
