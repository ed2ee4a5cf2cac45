//! What a plugin can ask of its host.

use crate::Value;

/// The host's side of a call. It holds the parts of the event that can be large, which are copied
/// into the plugin only when asked for.
///
/// A `pointer` is a JSON Pointer such as `/file_path`, or `""` for the whole value.
///
/// Only this crate implements the trait, so that it can gain methods. Tests use
/// [`FakeHost`](crate::testing::FakeHost).
pub trait Host: Sealed {
    /// The prompt, response or message that the event is about.
    fn text(&self) -> Option<String>;

    /// The new text that the action at this position writes: a whole file, or what an edit or a
    /// patch adds.
    fn content(&self, action: usize) -> Option<String>;

    /// The tool's input, in the runtime's own keys.
    fn tool_input(&self, pointer: &str) -> Option<Value>;

    /// The tool's output or error.
    fn tool_output(&self, pointer: &str) -> Option<Value>;

    /// Everything that the runtime sent.
    fn raw(&self, pointer: &str) -> Option<Value>;
}

pub trait Sealed {}
