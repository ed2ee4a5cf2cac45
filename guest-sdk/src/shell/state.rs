//! What a shell knows, on each of the ways through a script.

use std::collections::{BTreeMap, BTreeSet};

use super::mark::ANY;

/// How many ways through the branches are followed apart. Any more are blurred into one.
pub(super) const MAX_PATHS: usize = 4;

/// What a shell process knows at one point of one way through the script.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Shell {
    pub cwd: String,
    /// Where `popd` goes.
    pub pushed: Vec<String>,
    /// A plain variable is an array of one. One that is absent comes from the environment.
    pub variables: BTreeMap<String, Vec<String>>,
    pub exported: BTreeSet<String>,
    /// `$1` and on, unless they are unknown.
    pub parameters: Option<Vec<String>>,
    /// Positions in the walker's `functions`.
    pub functions: BTreeMap<String, usize>,
    pub traps: Vec<String>,
    /// The variables that the current function has declared `local`.
    pub locals: Vec<String>,
    /// Whether `set -e` is on.
    pub stops_on_error: bool,
    /// The folder from before the last `cd`, for as long as nothing has checked that it succeeded.
    pub unchecked_cd: Option<String>,
    /// Whether a command can now run even if that `cd` failed.
    pub past_cd: bool,
}

impl Shell {
    pub fn new(cwd: &str) -> Self {
        Self { cwd: cwd.to_owned(), ..Self::default() }
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.insert(name.to_owned(), vec![value.into()]);
    }

    pub fn subshell(&self) -> Self {
        Self { traps: Vec::new(), ..self.clone() }
    }

    /// Keeps only what this has in common with another.
    fn blur(&mut self, other: &Self) {
        if self.cwd != other.cwd {
            self.cwd = ANY.into();
        }
        self.variables.retain(|name, value| other.variables.get(name) == Some(value));
        self.functions.extend(other.functions.clone());
        self.traps.extend(
            other.traps.iter().filter(|trap| !self.traps.contains(trap)).cloned().collect::<Vec<_>>(),
        );
    }
}

/// The states in which the shell may be.
pub(super) type Paths = Vec<Shell>;

pub(super) fn merge(all: impl IntoIterator<Item = Paths>) -> Paths {
    let mut merged = Paths::new();
    for shell in all.into_iter().flatten() {
        if merged.contains(&shell) {
            continue;
        }
        match merged.get_mut(MAX_PATHS - 1) {
            Some(last) => last.blur(&shell),
            None => merged.push(shell),
        }
    }
    merged
}
