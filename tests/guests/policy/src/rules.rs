//! The benchmark's two policies. Both sides compile this same file.

use regex::bytes::{RegexSet, RegexSetBuilder};

const PATTERNS: [&str; 10] = [
    r"\brm\s+-[a-z]*r[a-z]*f",
    r"\bgit\s+push\s.*--force",
    r"\bgit\s+reset\s+--hard",
    r"\bgit\s+clean\s+-[a-z]*f",
    r"\b(curl|wget)\s.*\|\s*(ba)?sh",
    r"\bdd\s.*of=/dev/",
    r"\bmkfs\.[a-z0-9]+",
    r"\bchmod\s+(-R\s+)?777",
    r"(?i)\bdrop\s+(table|database)",
    r"\b(npm|cargo)\s+publish",
];

pub enum Rules {
    Substring,
    Regexes(RegexSet),
}

impl Rules {
    /// Without Unicode classes these are quick to build, which favours a side that builds them per call.
    pub fn regexes() -> Self {
        Self::Regexes(RegexSetBuilder::new(PATTERNS).unicode(false).build().expect("valid patterns"))
    }

    pub fn refuse(&self, command: &str) -> bool {
        match self {
            Self::Substring => command.contains("rm -rf"),
            Self::Regexes(set) => set.is_match(command.as_bytes()),
        }
    }
}
