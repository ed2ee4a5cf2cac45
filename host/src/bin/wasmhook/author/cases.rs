//! A `*.test.toml` file: what to test, and the cases.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wasmhook::{Config, Environment, Event, Layers, Runtime};

use crate::files;

pub const SESSION: &str = "test";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    config: Option<PathBuf>,
    /// The keys of one `[[hook]]`.
    hook: Option<Map<String, Value>>,
    #[serde(default, rename = "case")]
    pub cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    name: Option<String>,
    command: Option<String>,
    read: Option<String>,
    write: Option<String>,
    content: Option<String>,
    fetch: Option<String>,
    prompt: Option<String>,
    event: Option<Payload>,
    runtime: Option<String>,

    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    pub state: Map<String, Value>,
    #[serde(default)]
    pub session_state: Map<String, Value>,
    /// Events that come first, in the same session.
    #[serde(default)]
    pub before: Vec<Case>,

    pub decision: Option<String>,
    pub reason: Option<String>,
    pub rule: Option<String>,
    pub answer: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`event` is a table, JSON text, or the name of a JSON file")]
enum Payload {
    Table(Map<String, Value>),
    Text(String),
}

impl Suite {
    /// The cases, and their hooks. `instead` replaces what the file names.
    pub fn read(path: &Path, instead: Option<&Path>) -> Result<(Vec<Case>, Config)> {
        let text = files::read(path)?.context("there is no such file")?;
        let Self { config, hook, cases } = toml::from_str(&text)?;
        ensure!(!cases.is_empty(), "it has no `[[case]]`");

        let named = config.map(|file| folder_of(path).join(file));
        let config = match (instead.map(Path::to_owned), named, hook) {
            (Some(file), ..) | (None, Some(file), None) => {
                // The machine's layer is left out, so that a test means the same everywhere.
                let mut layers = Layers::default();
                layers.config = Some(file);
                layers.load().valid()?
            }
            (None, None, Some(_)) => Config::parse(&only_hook(&text)?, path)?,
            _ => bail!("it needs either `config = \"FILE\"` or a `[hook]` table with a `plugin`"),
        };
        Ok((cases, config))
    }
}

/// A config that has the suite's hook and no other.
fn only_hook(suite: &str) -> Result<String> {
    let mut document: toml_edit::DocumentMut = suite.parse()?;
    let mut hook = document.remove("hook").and_then(|hook| hook.into_table().ok()).unwrap_or_default();
    let plugin = hook.get("plugin").and_then(|plugin| plugin.as_str()).unwrap_or_default();
    let name =
        plugin.rsplit([':', '/', '\\']).next().unwrap_or_default().trim_end_matches(".wasm").to_owned();
    hook.entry("name").or_insert(name.into());
    Ok(format!("defaults = false\nhook = [{}]", hook.into_inline_table()))
}

impl Case {
    pub fn name(&self) -> String {
        let subject =
            [&self.command, &self.read, &self.write, &self.fetch, &self.prompt].into_iter().flatten();
        self.name.iter().chain(subject).next().cloned().unwrap_or("an event".to_owned())
    }

    pub fn is_only_an_event(&self) -> bool {
        [&self.decision, &self.reason, &self.rule, &self.answer].iter().all(|check| check.is_none())
            && self.files.len() + self.state.len() + self.session_state.len() + self.before.len() == 0
    }

    /// Writes the case's files, which may be in the scratch project or under `~`.
    pub fn lay_out(&self, environment: &Environment) -> Result<()> {
        for (name, content) in &self.files {
            let (base, path) = match (name.strip_prefix("~/"), &environment.home) {
                (Some(rest), Some(home)) => (home, Path::new(rest)),
                _ => (&environment.cwd, Path::new(name)),
            };
            let stays =
                path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            ensure!(stays, "`{name}` in `files` must be a path in the project, or under `~/`");
            files::replace(&base.join(path), content.as_bytes())?;
        }
        Ok(())
    }

    pub fn event(&self, suite: &Path, environment: &Environment) -> Result<Event> {
        let call =
            |tool, input| json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
        let content = self.content.as_deref().unwrap_or_default();
        let short = [
            self.command.as_ref().map(|command| call("Bash", json!({"command": command}))),
            self.read.as_ref().map(|path| call("Read", json!({"file_path": path}))),
            self.write.as_ref().map(|path| call("Write", json!({"file_path": path, "content": content}))),
            self.fetch.as_ref().map(|url| call("WebFetch", json!({"url": url, "prompt": ""}))),
            self.prompt.as_ref().map(|text| json!({"hook_event_name": "UserPromptSubmit", "prompt": text})),
            self.event.as_ref().map(|payload| payload.read(suite)).transpose()?,
        ];
        let Ok([mut payload]) = <[Value; 1]>::try_from(Vec::from_iter(short.into_iter().flatten())) else {
            bail!("a case needs exactly one of `command`, `read`, `write`, `fetch`, `prompt` and `event`");
        };
        ensure!(self.content.is_none() || self.write.is_some(), "`content` goes with `write`");
        ensure!(self.runtime.is_none() || self.event.is_some(), "`runtime` goes with `event`");
        let runtime =
            self.runtime.as_deref().map_or(Ok(Runtime::Claude), str::parse).map_err(anyhow::Error::msg)?;
        payload["session_id"] = json!(SESSION);

        // An event that names its own folder is judged there.
        let mut environment = environment.clone();
        environment.project.take_if(|_| payload["cwd"].is_string());
        runtime.decode(payload.to_string().as_bytes(), &environment).context("its event cannot be judged")
    }
}

impl Payload {
    fn read(&self, suite: &Path) -> Result<Value> {
        let text = match self {
            Self::Table(fields) => return Ok(fields.clone().into()),
            Self::Text(json) if json.trim_start().starts_with('{') => json.clone(),
            Self::Text(name) => {
                files::read(&folder_of(suite).join(name))?.with_context(|| format!("there is no {name}"))?
            }
        };
        let fields: Map<_, _> = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .context("its event is not a JSON object")?;
        Ok(fields.into())
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
