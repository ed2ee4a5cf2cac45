//! What a plugin can reach outside its instance. Each kind of grant has a module.

pub(super) mod files;
mod http;
mod state;
mod workspace;

use std::path::PathBuf;

pub(super) use self::http::Http;
pub(super) use self::state::Transaction;
use crate::{Grant, Hook, Sandbox};

/// One hook's grants.
pub(super) struct Granted {
    pub list: Vec<Grant>,
    /// Whether nothing may be changed or sent.
    pub dry_run: bool,
    state_file: Option<PathBuf>,
}

impl Granted {
    pub fn new(hook: &Hook, sandbox: &Sandbox) -> Self {
        let folder = sandbox.state_folder.as_ref().filter(|_| hook.has(&Grant::State));
        Self {
            list: hook.grants.clone(),
            dry_run: sandbox.dry_run,
            state_file: folder.map(|folder| state::file(folder, hook)),
        }
    }
}
