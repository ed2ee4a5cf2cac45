//! The folder in which a Claude Code session began. Command hooks are told it, but HTTP hooks are
//! not: a header gets no `CLAUDE_PROJECT_DIR`, and loses characters that are not Latin.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;
use wasmhook::Event;

/// The value of the project header that asks for this.
pub const FROM_TRANSCRIPT: &str = "transcript";

pub fn root(event: &Event) -> Option<PathBuf> {
    let transcript = Path::new(event.payload()["transcript_path"].as_str()?);
    // The transcript's folder is named after the root, with a dash for each other UTF-16 unit.
    let name = transcript.parent()?.file_name()?.to_str()?;
    let dashed = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).unwrap_or(b'-');
    let is_named = |folder: &&Path| folder.to_string_lossy().encode_utf16().map(dashed).eq(name.bytes());
    // Several folders can have that name, and a new session has no transcript yet.
    let first = first_folder(transcript);
    let mut candidates = first.as_deref().into_iter().chain(Path::new(&event.folders.cwd).ancestors());
    candidates.find(is_named).map(Path::to_owned).or(first.clone())
}

fn first_folder(transcript: &Path) -> Option<PathBuf> {
    let file = transcript.is_file().then(|| File::open(transcript))?.ok()?;
    let mut lines = BufReader::new(file.take(16 << 20)).lines().map_while(Result::ok);
    lines.find_map(|line| serde_json::from_str::<Value>(&line).ok()?["cwd"].as_str().map(PathBuf::from))
}
