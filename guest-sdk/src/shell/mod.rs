//! What a command line really does: which commands it runs, in which folder, and which files they
//! read and write.
//!
//! ```
//! use wasmhook_sdk::shell::{self, Use};
//! use wasmhook_sdk::testing::Given;
//!
//! let event = Given::command("echo 'rm -rf /'; cd /srv && sudo -u web sh -c 'rm -r logs'").event;
//! let line = shell::analyze(&event);
//!
//! let programs: Vec<_> = line.commands.iter().map(|command| &command.program).collect();
//! assert_eq!(programs, ["echo", "cd", "sudo", "sh", "rm"]);
//! assert_eq!((line.files[0].path.as_str(), line.files[0].how), ("/srv/logs", Use::DeleteTree));
//! ```
//!
//! Nothing is executed. The line is parsed and followed as bash would run it, through lists,
//! pipelines, both arms of each branch, loops, functions, traps, substitutions, redirections,
//! here-documents, `cd`, variables, and wrappers such as `sudo`, `xargs` and `sh -c`. Quoted text,
//! comments and here-documents are data unless something runs them.
//!
//! A part of a word that cannot be known is one of the characters in [`mark`], and a command that
//! cannot be known is a [`Doubt`]. Wildcards are left as they are. What is in a script on disk, or
//! runs on another machine or in a container, is not seen.

mod args;
mod builtins;
mod expand;
mod fanout;
mod files;
mod filters;
mod inline;
pub mod mark;
mod output;
mod parse;
mod run;
mod search;
mod state;
mod walk;
mod words;
mod wrappers;

use std::collections::BTreeSet;

pub use self::args::Args;
use self::state::Shell;
use self::walk::Walker;
use crate::{Action, Event};

/// Follows every command line of the event.
pub fn analyze(event: &Event) -> Analysis {
    let mut walker = Walker::new(&event.folders);
    for action in &event.actions {
        if let Action::Run(command) = action {
            // Other shells are read as if they were bash, which works for plain commands.
            let text = if command.shell == "sh" { &command.text } else { &command.text.replace('\\', "/") };
            walker.process(text, Shell::new(&command.cwd), "");
        }
    }
    walker.found
}

/// What a command line may do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// The commands, in order. A wrapper comes before the command that it runs.
    pub commands: Vec<Invocation>,
    /// The files that redirections and well-known programs use, in order.
    pub files: Vec<FileUse>,
    /// What `rm` deletes instead if a folder is missing, because the line goes on after its `cd` fails.
    pub if_missing: Vec<(String, FileUse)>,
    /// Why the line may do more than this.
    pub doubts: BTreeSet<Doubt>,
}

impl Analysis {
    /// Whether the line could not be followed at all, so that a guard should ask about it.
    pub fn is_unreadable(&self) -> bool {
        self.doubts.contains(&Doubt::Syntax) || self.doubts.contains(&Doubt::TooComplex)
    }
}

/// A reason why an [`Analysis`] is not complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Doubt {
    /// The line, or a script inside it, does not parse.
    Syntax,
    /// It nests over 32 deep, or runs over 5,000 commands.
    TooComplex,
    /// It runs code that it has downloaded.
    DownloadedCode,
    /// It runs code that it has decoded or edited together.
    GeneratedCode,
    /// It runs a command that comes from the environment or a program's output, as `$EDITOR` does.
    UnknownProgram,
}

/// One command, after expansion.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invocation {
    /// The program's name, without its folder.
    pub program: String,
    /// Its arguments, without their quotes.
    pub args: Vec<String>,
    /// The folder in which it runs.
    pub cwd: String,
}

impl Invocation {
    /// Makes one of its arguments an absolute path, unless that starts with an unknown part.
    pub fn locate(&self, path: &str) -> String {
        mark::locate(&self.cwd, path)
    }

    /// Whether this is the command that `pattern` spells, such as `npm publish` or `git push --force`.
    /// Its plain words must be the first operands, and its flags may be anywhere.
    pub fn is(&self, pattern: &str) -> bool {
        let mut words = pattern.split_whitespace();
        words.next().is_some_and(|program| program.rsplit('/').next() == Some(&self.program))
            && args::spells(&self.args, words)
    }
}

/// One use of a file or folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileUse {
    /// Absolute, unless it starts with an unknown part. What `find` finds is written `folder/**/name`.
    pub path: String,
    /// What is done to it.
    pub how: Use,
    /// For a path with `**`, what the search that found it leaves out.
    pub narrowing: Narrowing,
}

/// What a search of a folder leaves out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Narrowing {
    /// Globs for files and folders, as the command spells them. One that ends in `/` is only for folders.
    pub except: Vec<String>,
    /// Whether it passes over what git ignores.
    pub skips_ignored: bool,
    /// Whether it goes by the files' contents, which may well leave only one.
    pub by_content: bool,
}

/// What a command does to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Use {
    /// Its contents are shown, copied or sent.
    Read,
    /// The same, for everything under it.
    ReadTree,
    /// Some lines of it, or of the files under it, are shown, each with its file's name.
    Search,
    /// It is created or changed.
    Write,
    /// It is deleted, if it is not a folder.
    Delete,
    /// It is deleted, with everything under it.
    DeleteTree,
    /// It is moved away, with everything under it.
    Move,
}
