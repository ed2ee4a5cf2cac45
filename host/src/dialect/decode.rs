//! From a runtime's JSON to an [`Event`].

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{actions, json};
use crate::common::path;
use crate::event::{Changed, Places};
use crate::{Agent, Event, EventKind, Failure, Folders, Outcome, Runtime, Tool, git};

/// The facts about an event that are not in its payload.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Environment {
    /// The project root that the runtime names. Without one, it is the git root above the working
    /// directory, or else that directory.
    pub project: Option<PathBuf>,
    /// The working directory of events that name none.
    pub cwd: PathBuf,
    /// The user's home folder.
    pub home: Option<PathBuf>,
    /// The folder for temporary files.
    pub temp: PathBuf,
    /// The runtime's name for the event that the hook was registered for. It stands in when the
    /// payload names none, or cannot be read.
    pub hook_event: Option<String>,
}

impl Environment {
    /// This process's environment, as a hook started by `runtime` would read it.
    pub fn of_process(runtime: Runtime) -> Self {
        let project =
            runtime.dialect().project_variable.and_then(env::var_os).filter(|folder| !folder.is_empty());
        Self {
            project: project.map(PathBuf::from),
            cwd: env::current_dir().unwrap_or_default(),
            home: env::home_dir(),
            temp: env::temp_dir(),
            hook_event: None,
        }
    }

    fn folders(&self, cwd: Option<&str>) -> Folders {
        let own_cwd = path::resolve("/", &self.cwd.to_string_lossy());
        let absolute = |folder: &Path| path::resolve(&own_cwd, &folder.to_string_lossy());
        let cwd = path::resolve(&own_cwd, cwd.unwrap_or("."));
        let git_root =
            Path::new(&cwd).ancestors().find(|folder| folder.is_absolute() && folder.join(".git").exists());
        let project = self.project.as_deref().or(git_root).map_or_else(|| cwd.clone(), absolute);
        let worktree = git_root
            .filter(|root| *root != Path::new(&project) && git::same_repository(root, Path::new(&project)));
        Folders {
            other_roots: Vec::from_iter(worktree.map(absolute)),
            project,
            home: self.home.as_deref().map(absolute),
            temp: absolute(&self.temp),
            ignore_case: cfg!(target_os = "macos") || path::is_windows(&cwd) || cwd.starts_with("//"),
            cwd,
        }
    }
}

/// Input that cannot be judged.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct DecodeError {
    cause: String,
    event: Box<Event>,
}

impl DecodeError {
    /// What to answer: a denial, unless the input is known not to be a gate.
    pub fn into_outcome(self) -> Outcome {
        Outcome::failed(self.event, Failure::Input(self.cause))
    }
}

impl Runtime {
    /// Reads one event from the runtime's JSON. Fields and events that we do not know are kept.
    pub fn decode(self, input: &[u8], environment: &Environment) -> Result<Event, DecodeError> {
        let unreadable = |cause| DecodeError { cause, event: Box::new(self.unreadable(environment)) };
        let payload = json::parse(input).map_err(unreadable)?;
        let dialect = self.dialect();
        let registered =
            environment.hook_event.as_deref().filter(|name| !dialect.event(name).name.is_empty());
        let named = payload.get(dialect.name_key).and_then(Value::as_str).filter(|name| !name.is_empty());
        let Some(name) = named.or(registered).filter(|_| payload.is_object()).map(str::to_owned) else {
            return Err(unreadable(format!("it is not an object with a `{}` key", dialect.name_key)));
        };
        if let Some(gate) =
            registered.filter(|gate| dialect.event(gate).gate && dialect.event(&name).name.is_empty())
        {
            return Err(unreadable(format!("it is an unknown event, and the hook is registered for {gate}")));
        }

        let event = self.read(name, payload, input.len(), environment);
        let row = dialect.event(&event.name);
        let missing = match row.text {
            _ if row.has_tool && event.tool.is_none() => dialect.keys.tool,
            Some(key) if row.kind == EventKind::PromptSubmit && event.text().is_none() => key,
            _ => return Ok(event),
        };
        Err(DecodeError {
            cause: format!("its `{missing}` is missing, or is not text"),
            event: Box::new(event),
        })
    }

    /// Stands in for an event that could not be read. Unless the environment names another, it is
    /// a tool call, and so a gate.
    pub fn unreadable(self, environment: &Environment) -> Event {
        let dialect = self.dialect();
        let known = environment.hook_event.as_deref().filter(|name| !dialect.event(name).name.is_empty());
        self.read(known.unwrap_or(dialect.events[0].name).to_owned(), json!({}), 0, environment)
    }

    fn read(self, name: String, payload: Value, size: usize, environment: &Environment) -> Event {
        let dialect = self.dialect();
        let (row, keys) = (dialect.event(&name), &dialect.keys);
        let body = payload.pointer(dialect.body).unwrap_or(&Value::Null);
        let text = |key: &str| body.get(key)?.as_str().filter(|text| !text.is_empty());
        let owned = |key: &str| text(key).map(str::to_owned);
        let place = |key: &str| format!("{}/{key}", dialect.body);

        let failed = row.kind == EventKind::ToolAfter && (keys.tool_failed)(body);
        let tool = text(keys.tool).filter(|_| row.has_tool).map(|name| Tool { failed, ..dialect.tool(name) });
        let outputs = keys.output.iter().filter(|_| row.kind == EventKind::ToolAfter);
        let places = Places {
            text: row.text.map(place),
            input: tool.as_ref().map(|_| place(keys.input)),
            output: outputs.map(|key| place(key)).find(|pointer| payload.pointer(pointer).is_some()),
            actions: Vec::new(),
        };
        // Claude matches a changed file by its name alone.
        let subject = row.subject.and_then(|key| match key {
            "file_path" => text(key)?.rsplit(['/', '\\']).next(),
            _ => text(key),
        });
        let mut event = Event {
            kind: row.kind,
            runtime: self,
            name: if row.name.is_empty() { name } else { row.name.to_owned() },
            gate: row.gate,
            session_id: owned("session_id"),
            call_id: keys.call_id.iter().find_map(|key| owned(key)),
            agent: owned("agent_id").map(|id| Agent { id, kind: owned("agent_type") }),
            permission_mode: owned("permission_mode"),
            stop_hook_active: body["stop_hook_active"] == true,
            subject: subject.map(str::to_owned),
            skill: keys.skill.iter().find_map(|key| owned(key)),
            folders: environment.folders(keys.cwd.iter().find_map(|key| text(key))),
            tool,
            actions: Vec::new(),
            narrow: row.narrow,
            inner_tools: Vec::new(),
            size,
            places,
            changed: Changed::default(),
            payload,
        };
        actions::derive(&mut event);
        event
    }
}
