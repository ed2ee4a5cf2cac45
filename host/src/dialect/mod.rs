//! Translates between each runtime's JSON and our events and outcomes.
//!
//! What differs between runtimes is kept as tables, in one folder or file for each. The code that
//! reads the tables is shared.

mod a3s;
mod actions;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod decode;
mod gemini;
mod json;
mod names;
mod opencode;
mod patch;
mod reply;
mod rewrite;
mod session;
mod table;
mod transcript;

pub use self::decode::{DecodeError, Environment};
pub use self::json::MAX_EVENT_BYTES;
pub use self::names::Registration;
pub(crate) use self::names::{registrations, rules_out, selectors, unmatchable};
pub use self::reply::Reply;
pub(crate) use self::rewrite::{apply, withhold_output};
pub use self::session::Session;
use self::table::Dialect;
use crate::Runtime;

impl Runtime {
    fn dialect(self) -> &'static Dialect {
        match self {
            Self::Claude => &claude::DIALECT,
            Self::A3s => &a3s::DIALECT,
            Self::Codex => &codex::DIALECT,
            Self::Gemini => &gemini::DIALECT,
            Self::Copilot => &copilot::DIALECT,
            Self::Cursor => &cursor::DIALECT,
            Self::OpenCode => &opencode::DIALECT,
        }
    }
}
