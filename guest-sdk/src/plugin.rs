//! The trait that a plugin implements, and the macros that export it.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Event, Host, Response};

/// Any error. `?` converts to it, and so does `"some text".into()`.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// An `Err` from a plugin is a failure of its hook, which at a gate denies.
pub type Result<T> = std::result::Result<T, Error>;

/// A policy with settings. Export it with [`export_plugin!`](crate::export_plugin).
///
/// ```
/// use wasmhook_sdk::prelude::*;
///
/// #[derive(serde::Deserialize)]
/// #[serde(deny_unknown_fields)]
/// struct Frozen {
///     paths: Vec<PathPattern>,
/// }
///
/// impl Plugin for Frozen {
///     type Settings = Self;
///
///     fn configure(settings: Self) -> Result<Self> {
///         Ok(settings)
///     }
///
///     fn handle(&self, event: &Event, _host: &Host) -> Result<Response> {
///         if self.paths.iter().any(|pattern| event.writes(pattern)) {
///             return Ok(Response::deny("That file is frozen."));
///         }
///         Ok(Response::pass())
///     }
/// }
///
/// export_plugin!(Frozen);
/// ```
pub trait Plugin: Sized + 'static {
    /// The hook's `settings` table. With `#[serde(deny_unknown_fields)]`, a misspelt key is an
    /// error instead of a rule that is silently off.
    type Settings: DeserializeOwned;

    /// The events to handle unless the config lists others, spelled as in the config.
    const EVENTS: &[&str] = &["tool.before"];

    /// The grants that the plugin needs, such as `rewrite` or `read:docs`. Only the config can give
    /// them, but `wasmhook check` says which are missing.
    const GRANTS: &[&str] = &[];

    /// Checks and digests the settings. Do costly work here, such as building regexes: the host
    /// then does it once, and starts every call from a snapshot. It cannot if this function prints,
    /// or reads the clock, the environment or random numbers.
    fn configure(settings: Self::Settings) -> Result<Self>;

    /// The events that these settings call for, beyond [`Plugin::EVENTS`].
    fn events(&self) -> Vec<String> {
        Vec::new()
    }

    /// The grants that these settings need, beyond [`Plugin::GRANTS`] and spelled in the same way.
    fn wants(&self) -> Vec<String> {
        Vec::new()
    }

    /// Judges one event. Nothing that it changes outlives the call.
    fn handle(&self, event: &Event, host: &Host) -> Result<Response>;
}

/// The settings of a plugin that takes none. Any key is refused.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoSettings {}

/// Exports a `fn(&Event, &Host) -> Result<Response>` as a plugin without settings.
///
/// It judges tool calls, unless the [events](Plugin::EVENTS) and perhaps the
/// [grants](Plugin::GRANTS) follow: `export_hook!(hide, events = ["tool.after"], grants = ["redact"])`.
#[macro_export]
macro_rules! export_hook {
    ($handle:path $(, events = $events:expr)? $(, grants = $grants:expr)? $(,)?) => {
        const _: () = {
            struct ExportedHook;

            impl $crate::Plugin for ExportedHook {
                type Settings = $crate::NoSettings;
                $(const EVENTS: &[&str] = &$events;)?
                $(const GRANTS: &[&str] = &$grants;)?

                fn configure(_: Self::Settings) -> $crate::Result<Self> {
                    Ok(Self)
                }

                fn handle(&self, event: &$crate::Event, host: &$crate::Host) -> $crate::Result<$crate::Response> {
                    $handle(event, host)
                }
            }

            $crate::export_plugin!(ExportedHook);
        };
    };
}

/// Exports a [`Plugin`], under the name and version of the crate that calls this.
#[macro_export]
macro_rules! export_plugin {
    ($plugin:ty) => {
        #[cfg(target_family = "wasm")]
        const _: () = {
            struct Exported;

            impl $crate::bindings::Package for Exported {
                type Plugin = $plugin;
                const NAME: &str = env!("CARGO_PKG_NAME");
                const VERSION: &str = env!("CARGO_PKG_VERSION");
            }

    $crate::bindings::export!(Exported with_types_in $crate::bindings);
        };

        // A native build, for tests, exports nothing. This keeps the plugin from being dead code.
        #[cfg(not(target_family = "wasm"))]
        const _: () = {
            let _ = (<$plugin as $crate::Plugin>::configure, <$plugin as $crate::Plugin>::handle);
        };
    };
}

/// Builds a plugin from the JSON text of its settings.
pub(crate) fn configure<P: Plugin>(settings: &str) -> Result<P> {
    let settings = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(settings))
        .map_err(|error| {
            // The position is in JSON that the user never sees. The key is of more use.
            let position = format!(" at line {} column {}", error.inner().line(), error.inner().column());
            error.to_string().trim_end_matches(&position).to_owned()
        })?;
    P::configure(settings)
}
