//! The hook's key-value store, with values kept as JSON.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Host, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Hook,
    Session,
}

/// A store that is private to the hook, of up to 1 MB.
///
/// All that one call does with it is a single transaction, so reading a value and then setting it is
/// safe however many calls race. If the call fails, nothing is stored.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub(crate) host: &'a Host,
    pub(crate) scope: Scope,
}

impl State<'_> {
    /// The value, unless there is none or it has expired.
    pub fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>> {
        Ok(self.host.0.get(self.scope, key).map(|json| serde_json::from_slice(&json)).transpose()?)
    }

    /// Stores a value.
    pub fn set(self, key: &str, value: &impl Serialize) -> Result<()> {
        self.host.0.set(self.scope, key, &serde_json::to_vec(value)?, None);
        Ok(())
    }

    /// Stores a value that expires after this long.
    pub fn set_for(self, key: &str, value: &impl Serialize, life: Duration) -> Result<()> {
        self.host.0.set(self.scope, key, &serde_json::to_vec(value)?, Some(life));
        Ok(())
    }

    /// Removes a value, if there is one.
    pub fn delete(self, key: &str) {
        self.host.0.delete(self.scope, key);
    }
}
