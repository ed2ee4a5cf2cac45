//! Reads `wasmhook.toml` files into hooks, on top of the standard policy.

mod error;
mod file;
mod grants;
mod keys;
mod last_good;
mod layers;
mod places;
mod standard;
mod trust;
mod untrusted;

use std::path::{Path, PathBuf};

pub use self::error::ConfigError;
use self::keys::AuditKeys;
pub use self::last_good::LastGood;
pub use self::layers::Layers;
use self::layers::Stack;
pub use self::places::{cache_folder, state_folder, system_config_file, user_config_file};
pub use self::trust::Review;
use crate::{Audit, Failure, Hook, Layer};

/// A list of hooks. Their plugins are not read until they are needed.
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) hooks: Vec<Hook>,
    sources: Vec<Source>,
    audit: AuditKeys,
    files: Vec<PathBuf>,
}

/// One of the files that a [`Config`] came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// The file.
    pub path: PathBuf,
    /// Its standing.
    pub layer: Layer,
    /// Why it could not be loaded. A hook that fails with this error stands in for it.
    pub error: Option<ConfigError>,
    /// What of it is not in force, and why.
    pub notes: Vec<String>,
}

impl Config {
    /// No hooks at all, not even the standard policy.
    pub fn empty() -> Self {
        Self { hooks: Vec::new(), sources: Vec::new(), audit: AuditKeys::default(), files: Vec::new() }
    }

    /// The standard policy alone.
    pub fn standard() -> Self {
        Stack::new().finish()
    }

    /// Reads a config file, under the machine's system layer. See [`Layers`] for the files that
    /// `wasmhook run` reads.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        Layers::with_config(path.as_ref()).load().valid()
    }

    /// Reads a config's text as if it were at `path`, which is where relative plugin paths start.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let mut stack = Stack::new();
        stack.add(path.as_ref(), Layer::User, stack.parse(text, path.as_ref()));
        stack.finish().valid()
    }

    /// Adds a hook that fails in this way on every event. Gates then deny, and other events warn
    /// the user.
    #[must_use]
    pub fn failing(mut self, failure: Failure) -> Self {
        self.hooks.push(Hook::failing(failure));
        self
    }

    /// The files that were read, highest layer first.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Every file whose change, coming or going would make for another policy. A [`Stamp`](crate::Stamp)
    /// of each shows that.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The user's audit log, as the config wants it. `None` if that is off.
    pub fn audit(&self) -> Option<Audit> {
        let AuditKeys { enabled, capture, max_mb } = self.audit;
        let usual = Audit::of_user().filter(|_| enabled != Some(false))?;
        // A broken file may have set a higher limit, and a typo must not cost the user their history.
        let is_broken =
            self.sources.iter().any(|source| source.layer <= Layer::User && source.error.is_some());
        let max_bytes =
            max_mb.map_or(if is_broken { u64::MAX } else { usual.max_bytes }, |mb| u64::from(mb.get()) << 20);
        Some(Audit { capture: capture == Some(true), max_bytes, ..usual })
    }

    /// The JSON Schema of `wasmhook.toml`.
    #[cfg(feature = "schema")]
    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(keys::File).to_value()
    }

    /// Fails if any file could not be loaded.
    pub fn valid(self) -> Result<Self, ConfigError> {
        self.sources.iter().find_map(|source| source.error.clone()).map_or(Ok(self), Err)
    }
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::Config(error.to_string())
    }
}
