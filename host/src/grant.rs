//! The powers that a hook has only if its config gives them.

use serde::Deserialize;

use crate::{Decision, Effect, Failure, Response};

/// A power beyond passing, asking and denying. Using one without its grant is a failure of the hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Grant {
    /// Answer `allow`, which skips the user's prompt.
    Approve,
    /// Rewrite a tool's input or a prompt.
    Rewrite,
    /// Replace a tool's output.
    Redact,
    /// Drop later hooks.
    Skip,
    /// Set output fields that only one runtime knows.
    Native,
}

impl Grant {
    /// Its key in a config.
    pub fn name(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Rewrite => "rewrite",
            Self::Redact => "redact",
            Self::Skip => "skip",
            Self::Native => "native",
        }
    }

    pub(crate) fn needed_for(effect: &Effect) -> Option<Self> {
        match effect {
            Effect::SetTarget(_) | Effect::SetContent(_) | Effect::SetInput(_) | Effect::SetPrompt(_) => {
                Some(Self::Rewrite)
            }
            Effect::SetOutput(_) => Some(Self::Redact),
            Effect::Skip => Some(Self::Skip),
            Effect::Native(_) => Some(Self::Native),
            Effect::Context(_)
            | Effect::Message(_)
            | Effect::Halt(_)
            | Effect::KeepGoing(_)
            | Effect::Other(_) => None,
        }
    }
}

/// The powers that a response uses.
fn used_by(response: &Response) -> impl Iterator<Item = Grant> {
    let approve = (response.decision == Decision::Allow).then_some(Grant::Approve);
    approve.into_iter().chain(response.effects.iter().filter_map(Grant::needed_for))
}

/// Fails if the response uses a power that is not among those granted.
pub(crate) fn check(granted: &[Grant], response: &Response) -> Result<(), Failure> {
    match used_by(response).find(|grant| !granted.contains(grant)) {
        Some(missing) => Err(Failure::NotGranted(missing.name())),
        None => Ok(()),
    }
}
