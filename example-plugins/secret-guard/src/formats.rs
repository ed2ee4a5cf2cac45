//! Well-known formats of secret. Each has a prefix or a label of its own: randomness alone is no
//! sign of a secret, since hashes and lock files are full of it.

use std::ops::Range;

use regex::bytes::{Regex, RegexBuilder};
use wasmhook_sdk::Result;

/// Each must start a word. A group named `secret` narrows what is redacted.
const FORMATS: &[(&str, &str)] = &[
    ("aws-key", r"A[KS]IA[A-Z0-9]{16}\b"),
    (
        "aws-key",
        r#"(?i:(?:aws_?)?secret_?access_?key)\\?["']?\s*[=:]\s*\\?["']?(?<secret>[A-Za-z0-9/+]{40,})"#,
    ),
    ("github-token", r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{50,}"),
    ("gitlab-token", r"gl(?:pat|dt|rt|ptt)-[\w.-]{19,}\w"),
    ("slack-token", r"x(?:ox[abeprs]|app)-[0-9]+-[A-Za-z0-9-]{10,}"),
    ("slack-webhook", r"hooks\.slack\.com/services/(?<secret>T\w+/B\w+/[A-Za-z0-9]{20,})"),
    ("stripe-key", r"[sr]k_live_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9]{32,}"),
    ("anthropic-key", r"sk-ant-[a-z]+[0-9]+-[\w-]{32,}"),
    ("openai-key", r"sk-(?:proj|svcacct|admin)-[\w-]{40,}|sk-[A-Za-z0-9]{48,}"),
    ("google-key", r"AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{50,}"),
    ("azure-key", r"AccountKey=(?<secret>[A-Za-z0-9/+]{40,}=*)"),
    ("npm-token", r"npm_[A-Za-z0-9]{36,}"),
    ("pypi-token", r"pypi-AgE[\w-]{50,}"),
    ("docker-token", r"dckr_pat_[\w-]{27,}"),
    ("huggingface-token", r"hf_[A-Za-z0-9]{34,}"),
    ("sendgrid-key", r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("digitalocean-token", r"do[opr]_v1_[0-9a-f]{64}"),
    ("shopify-token", r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    ("vault-token", r"hv[sb]\.[\w-]{24,}"),
    ("age-key", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    // The header alone is only a mention. Lines may be numbered, quoted or joined by a literal `\n`.
    (
        "private-key",
        r"BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:[^\n]*\n){0,4}?[^\n]{0,80}?(?<secret>[A-Za-z0-9/+]{56,}(?:(?:[^-]|-[^-])*-----END|(?:[^\n]{0,8}\n[^\n]{0,40}?[A-Za-z0-9/+]{20,})*))",
    ),
];

pub struct Secret {
    pub kind: &'static str,
    pub range: Range<usize>,
}

pub struct Scanner {
    /// All formats at once, so that text is read only once.
    any: Regex,
    /// The same one by one, to tell what a match is.
    each: Vec<(&'static str, Regex)>,
    allow: Vec<Regex>,
}

/// Secrets are ASCII, and Unicode's tables would triple the size of the plugin.
fn compile(pattern: &str) -> Result<Regex> {
    Ok(RegexBuilder::new(pattern)
        .unicode(false)
        .build()
        .map_err(|error| format!("`{pattern}` is not a valid regex: {error}"))?)
}

impl Scanner {
    pub fn new(patterns: Vec<String>, allow: Vec<String>) -> Result<Self> {
        // A literal `\n`, a colour code or `%20` before a secret does not make it the end of another word.
        let known = FORMATS.iter().map(|(kind, format)| {
            (*kind, format!(r"(?:\b|\\[nt]|\x1b\[[0-9;]*[mK]|%[0-9A-F]{{2}}|_)(?<whole>{format})"))
        });
        let all: Vec<_> = known.chain(patterns.into_iter().map(|pattern| ("custom", pattern))).collect();
        let each =
            all.iter().map(|(kind, pattern)| Ok((*kind, compile(pattern)?))).collect::<Result<Vec<_>>>()?;
        if each.iter().any(|(_, regex)| regex.is_match(b"")) {
            return Err("a pattern matches empty text, and so everything".into());
        }
        let unnamed = |pattern: &str| {
            format!(
                "(?:{})",
                pattern
                    .replace("(?<secret>", "(?:")
                    .replace("(?P<secret>", "(?:")
                    .replace("(?<whole>", "(?:")
            )
        };
        let any = compile(&Vec::from_iter(all.iter().map(|(_, pattern)| unnamed(pattern))).join("|"))?;
        // The regex builds its tables as it goes. Those for ordinary text are then in the snapshot.
        any.is_match(include_bytes!("lib.rs"));
        Ok(Self { any, each, allow: allow.iter().map(|pattern| compile(pattern)).collect::<Result<_>>()? })
    }

    /// In order, and without overlap.
    pub fn secrets(&self, text: &str) -> impl Iterator<Item = Secret> {
        self.any.find_iter(text.as_bytes()).filter_map(|found| {
            let bounded = &text.as_bytes()[..text.len().min(found.end() + 1)];
            let (kind, groups) = self
                .each
                .iter()
                .find_map(|(kind, regex)| Some((*kind, regex.captures_at(bounded, found.start())?)))?;
            let secret = groups.name("secret").or(groups.name("whole")).or(groups.get(0))?;
            let range = text.floor_char_boundary(secret.start())
                ..text.ceil_char_boundary(secret.end().min(found.end()));
            let harmless = is_placeholder(&text[range.clone()])
                || self.allow.iter().any(|allowed| allowed.is_match(found.as_bytes()));
            (!harmless).then_some(Secret { kind, range })
        })
    }
}

/// What documentation puts in a secret's place.
fn is_placeholder(secret: &str) -> bool {
    secret.len() < 120
        && (secret.contains("EXAMPLE")
            || ["xxxxxxxx", "0000000000", "your-", "your_", "placeholder"]
                .iter()
                .any(|sign| secret.to_ascii_lowercase().contains(sign)))
}
