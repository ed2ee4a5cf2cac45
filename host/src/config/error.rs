//! A config error that says where it is, and what was probably meant.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Why a config cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct ConfigError {
    /// The file.
    pub path: PathBuf,
    /// The line, counted from 1, if the fault has one.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map_or(String::new(), |line| format!(":{line}"));
        write!(f, "{}{line}: {}", self.path.display(), self.message)
    }
}

impl ConfigError {
    pub(super) fn in_file(path: &Path, message: impl ToString) -> Self {
        Self { path: path.to_owned(), line: None, message: message.to_string() }
    }

    pub(super) fn at(path: &Path, text: &str, span: Range<usize>, message: impl ToString) -> Self {
        let line = text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        Self { path: path.to_owned(), line: Some(line), message: with_suggestion(message.to_string()) }
    }
}

/// Shortens serde's "unknown field `a`, expected one of `b`, `c`" to the one that is close, if any is.
fn with_suggestion(message: String) -> String {
    let suggested = || {
        let (unknown, expected) =
            message.split_once(", expected ").filter(|_| message.starts_with("unknown"))?;
        let given = unknown.split('`').nth(1)?.to_lowercase();
        let known = expected.split('`').skip(1).step_by(2);
        let (distance, closest) = known.map(|name| (strsim::osa_distance(name, &given), name)).min()?;
        (distance <= 3).then(|| format!("{unknown}; did you mean `{closest}`?"))
    };
    suggested().unwrap_or(message)
}
