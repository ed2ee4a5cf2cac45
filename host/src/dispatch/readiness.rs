//! Whether a hook is fit to run, and what about it looks like a mistake.

use super::entry::{Body, Entry};
use crate::hook::Handler;
use crate::matcher::Selector;
use crate::{Failure, Grant, Hook, Layer, Manifest, Mode, dialect, grant};

/// What [`Hooks::prepare`](crate::Hooks::prepare) found out about one hook.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Readiness {
    /// The hook's name.
    pub hook: String,
    /// Its plugin's file or `builtin:` name. A closure has none.
    pub plugin: Option<String>,
    /// What the plugin says about itself.
    pub manifest: Option<Manifest>,
    /// Whether its calls start from a snapshot taken after `configure`.
    pub snapshot: bool,
    /// Why it would fail on every event.
    pub failure: Option<Failure>,
    /// What is valid, but probably not what was meant.
    pub warnings: Vec<String>,
}

impl Readiness {
    pub(super) async fn of(entry: &Entry) -> Self {
        let (failure, facts) = match &entry.body {
            Body::Wasm(program) => (program.prepare().await.err(), program.known_facts()),
            Body::Closure(_) => (None, None),
        };
        let manifest = facts.map(|facts| facts.manifest.clone());
        Self {
            hook: entry.hook.name.clone(),
            plugin: match &entry.hook.handler {
                Handler::Wasm(plugin) => Some(plugin.to_string()),
                Handler::Closure(_) => None,
            },
            warnings: warnings(&entry.hook, entry.known_events().unwrap_or_default(), manifest.as_ref()),
            snapshot: facts.is_some_and(|facts| facts.snapshot),
            manifest,
            failure,
        }
    }
}

fn warnings(hook: &Hook, events: &[Selector], manifest: Option<&Manifest>) -> Vec<String> {
    let matchers = &hook.matchers;
    let mut warnings = matchers.name.as_ref().map(dialect::unmatchable).unwrap_or_default();
    let mut warn = |holds: bool, text: &str| warnings.extend(holds.then(|| text.to_owned()));

    let narrowed = matchers.name.is_some() || matchers.path.is_some() || matchers.command.is_some();
    warn(
        matchers.name.is_some() && matchers.ignores_name(),
        "its events have no name for `matcher` to test, so that is ignored",
    );
    warn(
        matchers.path.is_some() && matchers.command.is_some(),
        "`path_pattern` does not look inside commands, so it and `command_pattern` hardly ever both hold",
    );
    warn(
        hook.layer == Layer::Standard && narrowed,
        "its matchers narrow the standard policy; to add a rule, give the hook another name",
    );
    warn(
        hook.layer == Layer::Standard && hook.mode != Mode::Enforce,
        "its `mode` switches this part of the standard policy off",
    );
    for (key, is_set, commands) in [
        ("path_pattern", matchers.path.is_some(), false),
        ("command_pattern", matchers.command.is_some(), true),
    ] {
        warn(
            is_set && events.iter().any(|selector| !selector.has_actions),
            &format!("`{key}` never matches on its events that have no tool"),
        );
        let ruled_out = matchers.name.as_ref().is_some_and(|name| dialect::rules_out(name, commands));
        warn(
            is_set && ruled_out,
            &format!("`{key}` has nothing to test on the tools that `matcher` selects"),
        );
    }
    let nameless = events.iter().any(|selector| !selector.has_name);
    warn(
        matchers.name.is_some() && nameless && !matchers.ignores_name(),
        "`matcher` never matches on its events that have no tool or subject",
    );
    for wanted in
        manifest.iter().flat_map(|manifest| &manifest.grants).filter_map(|spec| Grant::from_spec(spec))
    {
        warn(
            !grant::holds(&hook.grants, &wanted),
            &format!("its plugin wants the `{}` grant; add `{wanted}`", wanted.name()),
        );
    }
    warnings
}
