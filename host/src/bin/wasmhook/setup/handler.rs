//! The entry that has a runtime call us, and how to tell one when we see it.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use wasmhook::{Registration, Runtime};

/// Some runtimes carry on when a hook is missing or killed, and block only on exit code 2 with text
/// on stderr. It is a script for `sh` because they run commands in the user's own shell.
const FAIL_CLOSED: &str =
    r#""$0" "$@" || { [ $? = 2 ] || echo "wasmhook could not run; see wasmhook doctor" >&2; exit 2; }"#;

/// The start of every command line: the binary, and the config if one was given.
#[derive(Clone, PartialEq)]
pub struct Launcher {
    pub binary: String,
    pub config: Option<String>,
}

impl Launcher {
    pub fn handler(&self, runtime: Runtime, Registration { event, gate, .. }: Registration) -> Result<Value> {
        // Codex gives a hook no more than this at the end of a session.
        let seconds =
            if runtime == Runtime::Codex && matches!(event, "SessionEnd" | "Interrupt") { 3 } else { 30 };
        let deadline = (seconds * 1000 * 5 / 6).to_string();
        let wrapped = gate && cfg!(unix) && matches!(runtime, Runtime::Codex | Runtime::Gemini);

        let mut words = if wrapped { vec!["/bin/sh", "-c", FAIL_CLOSED] } else { Vec::new() };
        words.extend([
            &self.binary,
            "run",
            "--runtime",
            runtime.name(),
            "--hook-event",
            event,
            "--deadline-ms",
            &deadline,
        ]);
        words.extend(self.config.iter().flat_map(|config| ["--config", config]));
        let command = shlex::try_join(words)?;

        let (mut handler, fail_closed) = match runtime {
            Runtime::Gemini => (json!({"name": "wasmhook", "timeout": seconds * 1000}), None),
            Runtime::Copilot => (json!({"timeoutSec": seconds}), None),
            Runtime::Cursor => (json!({"timeout": seconds}), Some(("failClosed", json!(true)))),
            _ => (json!({"timeout": seconds}), Some(("onFailure", json!("block")))),
        };
        (handler["type"], handler["command"]) = (json!("command"), json!(command));
        if let Some((key, value)) = fail_closed.filter(|_| gate) {
            handler[key] = value;
        }
        Ok(handler)
    }

    /// Reads back an entry that does nothing but call us, also one that was written by hand or for a
    /// binary elsewhere. One that was written by hand for a config of its own is the user's.
    pub fn of(handler: &Value) -> Option<Self> {
        let line = handler["command"].as_str().or(handler["bash"].as_str())?;
        let words: Vec<String> = match handler["args"].as_array() {
            Some(args) => {
                [line].into_iter().chain(args.iter().filter_map(Value::as_str)).map(str::to_owned).collect()
            }
            None => shlex::split(line)?,
        };
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let [binary, "run", flags @ ..] =
            words.strip_prefix(&["/bin/sh", "-c", FAIL_CLOSED]).unwrap_or(&words)
        else {
            return None;
        };
        let (pairs, []) = flags.as_chunks::<2>() else { return None };
        let flag = |name| pairs.iter().find(|[given, _]| *given == name).map(|[_, value]| *value);
        let all @ [_, event, _, config] =
            ["--runtime", "--hook-event", "--deadline-ms", "--config"].map(flag);

        let named = Path::new(binary).file_stem().is_some_and(|name| name == "wasmhook");
        let is_ours = all.iter().flatten().count() == pairs.len()
            && (all[..3].iter().all(Option::is_some) || named && (event.is_some() || config.is_none()));
        is_ours.then(|| Self { binary: (*binary).to_owned(), config: config.map(str::to_owned) })
    }
}
