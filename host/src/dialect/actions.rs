//! Works out what a tool call does from its input.

use serde_json::Value;

use super::table::{Dialect, Field};
use crate::event::ActionPlace;
use crate::{Action, Command, Event, Folders, McpCall, OtherAction, Search, Tool};

/// Tool calls inside tool calls go no deeper in real use.
const MAX_NESTING: usize = 4;

/// Sets the event's actions from its tool input as it stands.
pub(super) fn derive(event: &mut Event) {
    let (Some(tool), Some(pointer)) = (&event.tool, &event.places.input) else { return };
    let mut reader = Reader {
        dialect: event.runtime.dialect(),
        folders: &event.folders,
        found: Vec::new(),
        inner_tools: Vec::new(),
        depth: 0,
    };
    reader.call(&tool.native_name, event.tool_input().unwrap_or(&Value::Null), pointer);
    let Reader { found, inner_tools, .. } = reader;
    (event.actions, event.places.actions) = found.into_iter().unzip();
    event.inner_tools = inner_tools;
}

struct Reader<'a> {
    dialect: &'a Dialect,
    folders: &'a Folders,
    found: Vec<(Action, ActionPlace)>,
    inner_tools: Vec<Tool>,
    depth: usize,
}

/// A value that is not what the tool takes.
struct Nonsense;

impl Reader<'_> {
    fn call(&mut self, tool: &str, input: &Value, pointer: &str) {
        if let Some((_, _, fields)) = self.dialect.tools.iter().find(|row| row.0 == tool) {
            self.object(fields, input, pointer);
        } else if let Some(name) = tool.strip_prefix("mcp__") {
            let (server, tool) =
                name.split_once("__").map_or((None, name), |(server, tool)| (Some(server), tool));
            let call = McpCall { server: server.map(str::to_owned), tool: tool.to_owned() };
            self.found.push((Action::Mcp(call), ActionPlace::default()));
        }
    }

    fn object(&mut self, fields: &[Field], object: &Value, pointer: &str) {
        let (mut understood, mut nonsense) = (false, !object.is_object());
        for &field in fields.iter().filter(|_| object.is_object()) {
            match self.field(field, object, pointer) {
                Ok(present) => understood |= present,
                Err(Nonsense) => nonsense = true,
            }
        }
        if nonsense || !understood {
            self.found.push((Action::Opaque, ActionPlace::default()));
        }
    }

    /// Returns whether the object has the field.
    fn field(&mut self, field: Field, object: &Value, pointer: &str) -> Result<bool, Nonsense> {
        let text = |key: &str| match &object[key] {
            Value::Null => Ok(None),
            value => value.as_str().map(Some).ok_or(Nonsense),
        };
        let locate = |path: &str| (self.dialect.locate)(self.folders, path.trim());
        let path = |key: &str| match text(key)? {
            Some(path) if path.trim().is_empty() || path.contains('\0') => Err(Nonsense),
            path => Ok(path.map(locate)),
        };

        let (action, target, content) = match field {
            Field::Run { key, shell } => {
                let command = |text: &str| Command {
                    text: text.into(),
                    cwd: self.folders.cwd.clone(),
                    shell: shell.into(),
                };
                (text(key)?.map(command).map(Action::Run), Some(key), None)
            }
            Field::Read(key) => (path(key)?.map(Action::Read), Some(key), None),
            Field::Write { key, content } => (path(key)?.map(Action::Write), Some(key), content),
            Field::Patch { key, diff } => (path(key)?.map(Action::Write), Some(key), Some(diff)),
            Field::Fetch(key) => (text(key)?.map(|url| Action::Fetch(url.to_owned())), Some(key), None),
            Field::Spawn(key) => (Some(Action::Spawn(text(key)?.map(str::to_owned))), None, None),
            Field::Search { key, filter, names_only } => {
                let filter = filter.map_or(Ok(None), text)?.map(str::to_owned);
                let search = Search { path: locate(text(key)?.unwrap_or(".")), filter, names_only };
                (Some(Action::Search(search)), Some(key), None)
            }
            Field::Each(key, _) if object[key].is_null() => return Ok(false),
            Field::Each(key, fields) => {
                let items = object[key].as_array().ok_or(Nonsense)?;
                for (index, item) in items.iter().enumerate() {
                    self.object(fields, item, &format!("{pointer}/{key}/{index}"));
                }
                return Ok(!items.is_empty());
            }
            Field::Call => {
                let keys = &self.dialect.keys;
                let tool = text(keys.tool)?.filter(|_| self.depth < MAX_NESTING).ok_or(Nonsense)?;
                let found = self.found.len();
                self.inner_tools.push(self.dialect.tool(tool));
                self.depth += 1;
                self.call(tool, &object[keys.input], &format!("{pointer}/{}", keys.input));
                self.depth -= 1;
                // Approving the calls that we know must not approve this one too.
                if self.found.len() == found {
                    let call = OtherAction { kind: "call".to_owned(), target: tool.to_owned() };
                    self.found.push((Action::Other(call), ActionPlace::default()));
                }
                return Ok(true);
            }
            Field::Optional => return Ok(true),
        };
        let Some(action) = action else { return Ok(false) };
        let is_diff = matches!(field, Field::Patch { .. });
        self.found.push((action, ActionPlace { object: pointer.to_owned(), target, content, is_diff }));
        // Content that is not text could not be scanned.
        content.map_or(Ok(None), text).map(|_| true)
    }
}
