//! Lets a long-lived process ride out an edit that does not parse.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::ConfigError;
use super::layers::Stack;
use crate::{Hook, Response};

/// The latest text of each config file that parsed. See [`Layers::reload`](super::Layers::reload).
#[derive(Debug, Default)]
pub struct LastGood(HashMap<PathBuf, String>);

impl LastGood {
    /// The text to go by. If that is not today's, every answer says so.
    pub(super) fn choose(
        &mut self,
        stack: &mut Stack,
        path: &Path,
        text: Result<String, ConfigError>,
        check: impl Fn(&Stack, &str) -> Result<(), ConfigError>,
    ) -> Result<String, ConfigError> {
        match (text.clone().and_then(|text| check(stack, &text).map(|()| text)), self.0.get(path)) {
            (Ok(good), _) => drop(self.0.insert(path.to_owned(), good)),
            (Err(error), Some(good)) => {
                let notice =
                    format!("wasmhook keeps the last good policy, since the config is broken: {error}");
                let hook = Hook::answering(Response::pass().message(notice));
                stack.config.hooks.push(hook.events(["*"]).expect("a valid selector"));
                return Ok(good.clone());
            }
            (Err(_), None) => {}
        }
        text
    }
}
