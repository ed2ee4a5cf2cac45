//! The folder in which a session began, for runtimes whose events do not say.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use serde_json::Value;

use super::table::find_text;

/// The first text under this key in the event's transcript, which has one JSON object a line.
pub(super) fn first(body: &Value, key: &'static str) -> Option<String> {
    let path = Some(Path::new(find_text(body, "transcript_path")?)).filter(|path| path.is_file())?;
    let mut lines = BufReader::new(File::open(path).ok()?.take(16 << 20)).lines().map_while(Result::ok);
    lines.find_map(|line| find_text(&serde_json::from_str(&line).ok()?, key).map(str::to_owned))
}

/// Claude Code's `CLAUDE_PROJECT_DIR`.
pub(super) fn claude_root(body: &Value) -> Option<String> {
    // The transcript's folder is named after the root, with a dash for each other UTF-16 unit.
    let name = Path::new(find_text(body, "transcript_path")?).parent()?.file_name()?.to_str()?;
    let dashed = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).unwrap_or(b'-');
    let is_named = |folder: &&str| folder.encode_utf16().map(dashed).eq(name.bytes());
    // Several folders can have that name, and a new session has no transcript yet.
    let first = first(body, "cwd");
    let above = find_text(body, "cwd").into_iter().flat_map(|cwd| Path::new(cwd).ancestors());
    let mut candidates = first.as_deref().into_iter().chain(above.filter_map(Path::to_str));
    candidates.find(is_named).or(first.as_deref()).map(str::to_owned)
}
