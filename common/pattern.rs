//! Globs over paths, as people write them in a config.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use super::facts::{Action, Folders, Search};
use super::path;

/// A glob over the paths of actions.
///
/// | Pattern | Starts at |
/// |---|---|
/// | `src/*.rs`, `./Cargo.lock` | The project root |
/// | `~/.ssh/**` | The home folder |
/// | `/etc/**`, `C:/Windows/**` | The file system's root |
/// | `*.pem`, `**/keys/*` | Any folder, in the project or out of it |
///
/// `*`, `?`, `[a-z]` and `{a,b}` stay within a name, and `**` spans folders. A pattern that ends in
/// a plain name or a `/` also covers everything under it. `\` is a separator, not an escape.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct PathPattern {
    /// The leading names that hold no wildcard. `None` if the pattern can start anywhere.
    base: Option<String>,
    /// One glob for each further name.
    names: Vec<String>,
}

/// Why some text is not a [`PathPattern`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternError(String);

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PatternError {}

impl FromStr for PathPattern {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, PatternError> {
        let invalid = |why: &str| PatternError(format!("`{text}` is not a valid path pattern: {why}"));
        let glob = text.trim().replace('\\', "/");
        if glob.is_empty() {
            return Err(invalid("it is empty"));
        }
        if ["$HOME", "${", "%USERPROFILE%"].iter().any(|variable| glob.starts_with(variable)) {
            return Err(invalid("variables are not expanded; the home folder is `~`"));
        }
        let all: Vec<&str> = glob.split('/').collect();
        let anywhere = all[0] == "**"
            || !(glob.trim_end_matches('/').contains('/')
                || matches!(all[0], "" | "~" | "." | "..")
                || path::is_windows(all[0]));
        let plain = all.iter().take_while(|name| !anywhere && !is_glob(name)).count();
        let base = (!anywhere).then(|| match plain {
            0 => ".".to_owned(),
            _ => all[..plain].join("/") + "/",
        });

        let mut names = Vec::from_iter(anywhere.then(|| "**".to_owned()));
        for &name in all[plain..].iter().filter(|name| !matches!(**name, "" | ".")) {
            if name == ".." {
                return Err(invalid("`..` cannot follow a wildcard"));
            }
            fast_glob::validate(name)
                .map_err(|_| invalid("every `[` and `{` must close before the next `/`"))?;
            names.push(name.to_owned());
        }
        if glob.starts_with('!') || names.iter().any(|name| name.starts_with('!')) {
            return Err(invalid("`!` cannot negate a pattern"));
        }
        if all.last().is_some_and(|last| !is_glob(last)) {
            names.push("**".to_owned());
        }
        names.dedup_by(|a, b| a == "**" && b == "**");
        Ok(Self { base, names })
    }
}

impl TryFrom<String> for PathPattern {
    type Error = PatternError;

    fn try_from(text: String) -> Result<Self, PatternError> {
        text.parse()
    }
}

fn is_glob(name: &str) -> bool {
    name.contains(['*', '?', '[', '{'])
}

impl Action {
    /// The paths that the action names. Those in a search's filter count, wildcards and all.
    pub fn reach(&self, folders: &Folders) -> Vec<Cow<'_, str>> {
        let mut paths = Vec::from_iter(self.path().map(Cow::from));
        if let Self::Search(Search { path, filter: Some(filter), .. }) = self {
            let choices = alternatives(filter);
            let globs = choices.iter().flat_map(|choice| choice.split([',', ' ']));
            let wanted = globs.filter(|glob| !glob.is_empty() && !glob.starts_with('!'));
            paths
                .extend(wanted.map(|glob| folders.resolve_from(path, glob.trim_start_matches("**/")).into()));
        }
        paths
    }
}

/// Spells out the `{a,b}` groups of a glob, as far as a few hundred alternatives.
fn alternatives(glob: &str) -> Vec<String> {
    let (mut open, mut done) = (vec![glob.to_owned()], Vec::new());
    while let Some(glob) = open.pop() {
        let group = glob.split_once('}').and_then(|(head, after)| Some((head.rsplit_once('{')?, after)));
        match group.filter(|_| glob.len() < 1024 && open.len() + done.len() < 256) {
            Some(((before, choices), after)) => {
                open.extend(choices.split(',').map(|choice| [before, choice, after].concat()))
            }
            None => done.push(glob),
        }
    }
    done
}

impl PathPattern {
    /// Whether the pattern covers this absolute, normalised path.
    pub fn matches(&self, folders: &Folders, path: &str) -> bool {
        self.progress(folders, path).any(|reached| reached[self.names.len()])
    }

    /// Whether the action may touch a path that the pattern covers. Deleting a folder touches what
    /// is under it, a search touches what its filter names, and an opaque action touches anything.
    pub fn touches(&self, folders: &Folders, action: &Action) -> bool {
        match action {
            Action::Opaque => true,
            Action::Delete(path) => self.matches(folders, path) || self.leads_through(folders, path),
            _ => action.reach(folders).iter().any(|path| self.matches(folders, path)),
        }
    }

    /// Whether the pattern can start in any folder, even outside the project.
    pub fn starts_anywhere(&self) -> bool {
        self.base.is_none()
    }

    /// The folders in which the pattern starts: one for each root of the project if it is relative,
    /// and none if it can start anywhere.
    pub fn bases(&self, folders: &Folders) -> Vec<String> {
        let mut bases: Vec<_> = self
            .base
            .iter()
            .flat_map(|base| folders.roots().map(|root| folders.resolve_from(root, base)))
            .collect();
        bases.dedup();
        bases
    }

    /// The same pattern, starting in another folder.
    pub fn starting_at(&self, base: String) -> Self {
        Self { base: Some(base), names: self.names.clone() }
    }

    /// Whether `folder` is on the way to what the pattern covers. Past a `**` every path would be,
    /// so only the names before it count.
    fn leads_through(&self, folders: &Folders, folder: &str) -> bool {
        let bases = if self.starts_anywhere() { vec![folders.project.clone()] } else { self.bases(folders) };
        let fixed = self.names.iter().take_while(|name| *name != "**").count();
        bases.iter().any(|base| folders.below(folder, base).is_some())
            || self.progress(folders, folder).any(|reached| reached[..fixed].contains(&true))
    }

    /// How far the pattern gets along `path`, from each place where it can start.
    fn progress(&self, folders: &Folders, path: &str) -> impl Iterator<Item = Vec<bool>> {
        // The names of the folders above the project say nothing about a file inside it.
        let anywhere = self.starts_anywhere().then(|| folders.in_project(path).unwrap_or(path));
        let anchored = self.bases(folders).into_iter().filter_map(move |base| folders.below(&base, path));
        anywhere.into_iter().chain(anchored).map(|rest| self.follow(folders, rest))
    }

    /// For each `n`, whether the first `n` globs can account for all of `rest`.
    fn follow(&self, folders: &Folders, rest: &str) -> Vec<bool> {
        let fold = |text| if folders.ignore_case { str::to_lowercase(text).into() } else { Cow::from(text) };
        let mut reached = vec![false; self.names.len() + 1];
        reached[0] = true;
        self.skip_globstars(&mut reached);
        for name in rest.split('/').filter(|name| !name.is_empty()).map(fold) {
            reached[self.names.len()] = false;
            for (at, glob) in self.names.iter().enumerate().rev() {
                if reached[at] && glob != "**" {
                    reached[at] = false;
                    // Web frameworks have real names such as `[id]`.
                    reached[at + 1] |= fold(glob) == name || fast_glob::glob_match(&*fold(glob), &*name);
                }
            }
            self.skip_globstars(&mut reached);
        }
        reached
    }

    /// `**` may match no name at all.
    fn skip_globstars(&self, reached: &mut [bool]) {
        for (at, glob) in self.names.iter().enumerate() {
            reached[at + 1] |= reached[at] && glob == "**";
        }
    }
}
