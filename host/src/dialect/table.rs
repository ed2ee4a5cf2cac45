//! The form of the tables that describe a runtime.

use serde_json::Value;

use super::Reply;
use crate::{EventKind, Folders, Outcome, Tool};

pub(super) struct Dialect {
    /// The top-level key that names the event.
    pub name_key: &'static str,
    /// A JSON Pointer to the object that holds all other keys.
    pub body: &'static str,
    pub keys: Keys,
    /// The environment variable in which the runtime names the project root.
    pub project_variable: Option<&'static str>,
    /// The first is the one before a tool call.
    pub events: &'static [EventRow],
    pub tools: &'static [ToolRow],
    /// The most UTF-16 units of context, or of messages, that one answer can carry.
    pub text_limit: Option<usize>,
    /// The output fields that are open to the `native` grant on every event.
    pub native_everywhere: &'static [(&'static str, Shape)],
    /// Makes a path from a tool's input absolute, just as the runtime would.
    pub locate: fn(&Folders, &str) -> String,
    /// Writes an outcome that holds only what the event can carry.
    pub encode: fn(&Outcome, &EventRow) -> Reply,
}

/// Where there are several, the first that is present counts.
pub(super) struct Keys {
    pub cwd: &'static [&'static str],
    pub call_id: &'static [&'static str],
    pub skill: &'static [&'static str],
    pub tool: &'static str,
    pub input: &'static str,
    /// Below the body, so it may hold a `/`.
    pub output: &'static [&'static str],
    pub tool_failed: fn(&Value) -> bool,
}

impl Dialect {
    pub fn tool(&self, native_name: &str) -> Tool {
        let name = self.tools.iter().find(|tool| tool.0 == native_name).map_or(native_name, |tool| tool.1);
        Tool { name: name.to_owned(), native_name: native_name.to_owned(), failed: false }
    }

    pub fn event(&self, name: &str) -> &'static EventRow {
        static UNKNOWN: EventRow = event("", EventKind::Other);
        self.events.iter().find(|row| same_name(row.name, name)).unwrap_or(&UNKNOWN)
    }
}

/// Event names are compared without regard to letter case or separators.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"._- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// Something that an answer to an event can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Can {
    Allow,
    Ask,
    Defer,
    Retry,
    Deny,
    Rewrite,
    /// A rewrite can only be sent as part of an `allow`.
    RewriteIfAllowed,
    ReplaceOutput,
    Context,
    KeepGoing,
}

/// The type that a runtime-specific output field must have.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Bool,
    Text,
    Texts,
    Object,
    Objects,
    Any,
}

impl Shape {
    pub fn fits(self, value: &Value) -> bool {
        let all = |test| value.as_array().is_some_and(|items| items.iter().all(test));
        match self {
            Self::Bool => value.is_boolean(),
            Self::Text => value.is_string(),
            Self::Texts => all(Value::is_string as fn(&Value) -> bool),
            Self::Object => value.is_object(),
            Self::Objects => all(Value::is_object),
            Self::Any => !value.is_null(),
        }
    }
}

pub(super) struct EventRow {
    pub name: &'static str,
    pub kind: EventKind,
    pub gate: bool,
    /// Whether this is a special case of its kind, which the kind's usual names do not select.
    pub narrow: bool,
    pub has_tool: bool,
    /// The key that a `matcher` tests.
    pub subject: Option<&'static str>,
    /// The key of the prompt, response or message.
    pub text: Option<&'static str>,
    pub can: &'static [Can],
    /// The output fields open to the `native` grant. `*` stands for any.
    pub native: &'static [(&'static str, Shape)],
}

/// An event that can only be observed, until the methods below say more.
pub(super) const fn event(name: &'static str, kind: EventKind) -> EventRow {
    let narrow = matches!(kind, EventKind::Other);
    let has_tool = matches!(kind, EventKind::ToolBefore | EventKind::ToolPermission | EventKind::ToolAfter);
    EventRow { name, kind, gate: false, narrow, has_tool, subject: None, text: None, can: &[], native: &[] }
}

impl EventRow {
    pub const fn gate(self) -> Self {
        Self { gate: true, ..self }
    }

    pub const fn narrow(self) -> Self {
        Self { narrow: true, ..self }
    }

    pub const fn tool(self) -> Self {
        Self { has_tool: true, ..self }
    }

    pub const fn subject(self, key: &'static str) -> Self {
        Self { subject: Some(key), ..self }
    }

    pub const fn text(self, key: &'static str) -> Self {
        Self { text: Some(key), ..self }
    }

    pub const fn takes(self, can: &'static [Can]) -> Self {
        Self { can, ..self }
    }

    pub const fn native(self, native: &'static [(&'static str, Shape)]) -> Self {
        Self { native, ..self }
    }

    pub fn can(&self, verb: Can) -> bool {
        self.can.contains(&verb)
    }
}

/// The runtime's name for a tool, Claude's name for it, and what the keys of its input mean.
pub(super) type ToolRow = (&'static str, &'static str, &'static [Field]);

#[derive(Clone, Copy)]
pub(super) enum Field {
    Run {
        key: &'static str,
        shell: &'static str,
    },
    Read(&'static str),
    Write {
        key: &'static str,
        content: Option<&'static str>,
    },
    /// A write whose content is a unified diff.
    Patch {
        key: &'static str,
        diff: &'static str,
    },
    /// Without its key, a search starts in the working directory.
    Search {
        key: &'static str,
        filter: Option<&'static str>,
        names_only: bool,
    },
    Fetch(&'static str),
    Spawn(&'static str),
    /// An array of objects that each have these fields.
    Each(&'static str, &'static [Field]),
    /// The object is itself a tool call.
    Call,
    /// Input with none of the other fields is valid, and does nothing that we judge.
    Optional,
}

pub(super) const fn write(key: &'static str, content: &'static str) -> Field {
    Field::Write { key, content: Some(content) }
}

pub(super) const SHELL: Field = Field::Run { key: "command", shell: "sh" };
pub(super) const GLOB: Field = Field::Search { key: "path", filter: Some("pattern"), names_only: true };
pub(super) const GREP: Field = Field::Search { key: "path", filter: Some("glob"), names_only: false };
