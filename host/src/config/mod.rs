//! Reads `wasmhook.toml` into hooks, on top of the standard policy.

mod error;
mod file;
mod grants;
mod standard;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use etcetera::BaseStrategy;
use futures_util::FutureExt;

pub use self::error::ConfigError;
use crate::hook::Handler;
use crate::outcome::HOST;
use crate::plugin::read_bounded;
use crate::{Failure, Hook, Layer};

/// Thousands of hooks fit in a tenth of this.
const MAX_CONFIG_BYTES: u64 = 8 << 20;

/// The user's config file, whether or not it exists.
pub fn user_config_file() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join("wasmhook").join("wasmhook.toml"))
}

/// The user's folder for compiled plugins.
pub fn cache_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("wasmhook"))
}

/// The user's folder for what hooks keep with the `state` grant.
pub fn state_folder() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("wasmhook"))
}

/// A valid list of hooks. Their plugins are not read until they are needed.
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) hooks: Vec<Hook>,
}

impl Config {
    /// No hooks at all, not even the standard policy.
    pub fn empty() -> Self {
        Self { hooks: Vec::new() }
    }

    /// The standard policy alone.
    pub fn standard() -> Self {
        Self { hooks: standard::hooks([]) }
    }

    /// The user's config file if there is one, else the standard policy.
    pub fn user() -> Result<Self, ConfigError> {
        // A link to nothing is a config that has gone missing, not the absence of one.
        let absent = |path: &PathBuf| {
            path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        };
        user_config_file().filter(|path| !absent(path)).map_or_else(|| Ok(Self::standard()), Self::load)
    }

    /// Reads a config file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let path = path.as_ref();
        let bytes =
            read_bounded(path, MAX_CONFIG_BYTES).map_err(|error| ConfigError::in_file(path, error))?;
        let text = str::from_utf8(&bytes)
            .map_err(|_| ConfigError::in_file(path, "it is not UTF-8; save it as UTF-8"))?;
        Self::parse(text, path)
    }

    /// Reads a config's text as if it were at `path`, which is where relative plugin paths start.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        Ok(Self { hooks: file::hooks(text, path.as_ref())? })
    }

    /// What to run when the config cannot be had: the standard policy, and a hook that fails in this
    /// way on every event. Gates then deny, and other events warn the user.
    pub fn broken(failure: Failure) -> Self {
        let fail = Handler::Closure(Arc::new(move |_| std::future::ready(Err(failure.clone())).boxed()));
        let reporter =
            Hook::new(HOST.to_owned(), fail).layer(Layer::Standard).events(["*"]).expect("a valid selector");
        Self { hooks: standard::hooks([]).into_iter().chain([reporter]).collect() }
    }
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::Config(error.to_string())
    }
}
