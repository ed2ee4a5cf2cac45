//! Stacks the system's, the user's and the project's config. A lower layer can add hooks, but cannot
//! take away what a higher one has set.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::file::{self, Parsed};
use super::trust::{Records, Review};
use super::{
    Config, ConfigError, LastGood, Source, standard, state_folder, system_config_file, untrusted,
    user_config_file,
};
use crate::project::{self, POLICY_FILE};
use crate::{Folders, Hook, Layer, Plugin, git};

/// The files that make up the policy. One that does not exist is passed over, but for `config`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Layers {
    /// The machine's file.
    pub system: Option<PathBuf>,
    /// The user's file.
    pub user: Option<PathBuf>,
    /// A trusted file that must exist, and has the user's standing.
    pub config: Option<PathBuf>,
    /// The project's file, which is not trusted until a record says so.
    pub project: Option<PathBuf>,
    /// The folder of those records.
    pub trust: Option<PathBuf>,
}

impl Layers {
    /// The system's file alone.
    pub fn system() -> Self {
        Self { system: Some(system_config_file()), ..Self::default() }
    }

    /// The system's file, and this one in place of the user's and the project's.
    pub fn with_config(file: impl Into<PathBuf>) -> Self {
        Self { config: Some(file.into()), ..Self::system() }
    }

    /// The usual three files, for an event with these folders.
    pub fn for_project(folders: &Folders) -> Self {
        // A worktree lacks a file that was never committed, but is under it all the same.
        let root = Path::new(&folders.project);
        let in_main = || git::main_worktree(root).filter(|main| main.join(POLICY_FILE).exists());
        let folder =
            project::policy_folder(folders).map(Path::to_owned).or_else(in_main).unwrap_or(root.to_owned());
        Self {
            user: user_config_file(),
            project: Some(folder.join(POLICY_FILE))
                .filter(|file| file.is_absolute() && Some(file) != user_config_file().as_ref()),
            trust: state_folder().map(|folder| folder.join("trust")),
            ..Self::system()
        }
    }

    /// Reads the files. One that is broken does not keep the others from applying; see
    /// [`Config::sources`].
    pub fn load(&self) -> Config {
        self.stack(None)
    }

    /// Like [`Layers::load`], but a trusted file that no longer parses counts as it last did, and
    /// every answer has a message about that. Trust and plugins are checked afresh.
    pub fn reload(&self, last_good: &LastGood) -> Config {
        self.stack(Some(last_good))
    }

    fn stack(&self, last_good: Option<&LastGood>) -> Config {
        let mut stack = self.above_project(last_good);
        let mut files = Vec::from_iter(
            [&self.system, &self.user, &self.config, &self.project].into_iter().flatten().cloned(),
        );
        if let Some(path) = &self.project {
            let records = Records::new(self.trust.as_deref(), path);
            let mut text = exists(path).then(|| untrusted::read(path));
            if let Some(last_good) = last_good {
                let readable = text.as_mut().and_then(|text| text.as_mut().ok()).filter(|_| records.exist());
                let check =
                    |stack: &Stack, text: &str| untrusted::parse_trusted_or_not(stack, text, path, &records);
                last_good.mend(&mut stack, path, readable, check);
            }
            match text.as_ref().and_then(|text| records.trusted(text.as_ref().ok()?, &stack)) {
                Some(parsed) => stack.add(path, Layer::Project, Ok(parsed)),
                None => untrusted::add(&mut stack, path, text, &records),
            }
            files.extend(records.paths);
        }
        stack.config.files.append(&mut files);
        stack.finish()
    }

    /// What trusting the project's file, as it is now, would mean.
    pub fn review(&self) -> Result<Review, ConfigError> {
        let path = self.project.as_deref().unwrap_or(POLICY_FILE.as_ref());
        Review::new(path, Records::new(self.trust.as_deref(), path), &self.above_project(None))
    }

    /// Forgets that the project's file was ever trusted, and says whether it was.
    pub fn revoke(&self) -> io::Result<bool> {
        self.project.as_ref().map_or(Ok(false), |path| Records::new(self.trust.as_deref(), path).remove())
    }

    fn above_project(&self, last_good: Option<&LastGood>) -> Stack {
        let mut stack = Stack::new();
        for (path, layer, optional) in [
            (&self.system, Layer::System, true),
            (&self.user, Layer::User, true),
            (&self.config, Layer::User, false),
        ] {
            let Some(path) = path else { continue };
            let mut text = (!optional || exists(path)).then(|| file::read(path));
            if let Some(last_good) = last_good {
                let readable = text.as_mut().and_then(|text| text.as_mut().ok());
                last_good.mend(&mut stack, path, readable, |stack, text| stack.parse(text, path).map(drop));
            }
            if let Some(text) = text {
                stack.add(path, layer, text.and_then(|text| stack.parse(&text, path)));
            }
        }
        stack
    }
}

/// A link to nothing, or a file that we may not look at, is a config that has gone missing, and not
/// the absence of one.
pub(super) fn exists(path: &Path) -> bool {
    !path
        .symlink_metadata()
        .is_err_and(|error| matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory))
}

/// The layers so far.
pub(super) struct Stack {
    pub standard: Vec<Hook>,
    /// The standard hooks that a layer has set, which no lower one can change.
    settled: HashSet<String>,
    /// The configs and plugins, which the agent must not change unasked.
    files: Vec<PathBuf>,
    pub config: Config,
}

impl Stack {
    pub fn new() -> Self {
        Self {
            standard: standard::hooks(),
            settled: HashSet::new(),
            files: Vec::new(),
            config: Config::empty(),
        }
    }

    /// An entry that bears the name of a standard hook starts out as that hook.
    pub fn parse(&self, text: &str, path: &Path) -> Result<Parsed, ConfigError> {
        file::parse(text, path, &self.standard, &|_| Ok(()), None)
    }

    pub fn watch(&mut self, plugins: &[Plugin]) {
        self.config
            .files
            .extend(plugins.iter().flat_map(|plugin| [plugin.path().to_owned(), plugin.signature_file()]));
    }

    /// Adds a trusted file.
    pub fn add(&mut self, path: &Path, layer: Layer, parsed: Result<Parsed, ConfigError>) {
        self.files.push(path.to_owned());
        let mut source =
            Source { path: path.to_owned(), layer, error: parsed.as_ref().err().cloned(), notes: Vec::new() };
        self.config.hooks.extend(source.error.clone().map(|error| Hook::failing(error.into())));

        if let Ok(Parsed { defaults, audit, hooks, plugins }) = parsed {
            self.watch(&plugins);
            match audit {
                Some(_) if layer == Layer::Project => {
                    source.notes.push("`[audit]` is ignored in a project".to_owned())
                }
                _ => self.config.audit = self.config.audit.or(audit.unwrap_or_default()),
            }
            self.files.extend(plugins.iter().map(|plugin| plugin.path().to_owned()));
            for hook in hooks {
                match self
                    .standard
                    .iter_mut()
                    .find(|own| hook.layer == Layer::Standard && own.name == hook.name)
                {
                    Some(own) if self.settled.insert(hook.name.clone()) => *own = hook,
                    settled => {
                        source.notes.extend(settled.map(|own| {
                            format!("a higher layer has set `{}`, so this entry runs beside it", own.name)
                        }));
                        self.config.hooks.push(hook.layer(layer));
                    }
                }
            }
            if defaults == Some(false) {
                self.standard.retain(|hook| self.settled.contains(&hook.name));
                source.notes.extend(
                    self.standard.iter().map(|hook| format!("a higher layer keeps `{}` on", hook.name)),
                );
            }
            self.settled
                .extend(self.standard.iter().filter(|_| defaults.is_some()).map(|hook| hook.name.clone()));
        }
        self.config.sources.push(source);
    }

    pub fn finish(mut self) -> Config {
        standard::protect(&mut self.standard, &self.files);
        self.config.hooks.append(&mut self.standard);
        self.config
    }
}
