//! Keeps secrets out of writes, commands and prompts, and redacts them from tool output. No answer
//! of this plugin repeats a secret.

mod formats;

use formats::Scanner;
use serde::Deserialize;
use wasmhook_sdk::prelude::*;

/// What stands in output where a secret was.
const MARKER: &str = "[redacted by secret-guard: ";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Regexes for further secrets.
    patterns: Vec<String>,
    /// Regexes for matches that are not secrets.
    allow: Vec<String>,
}

struct SecretGuard(Scanner);

impl Plugin for SecretGuard {
    type Settings = Settings;
    const EVENTS: &[&str] = &["tool.before", "prompt.submit", "tool.after"];
    const GRANTS: &[&str] = &["redact"];

    fn configure(settings: Settings) -> Result<Self> {
        Ok(Self(Scanner::new(settings.patterns, settings.allow)?))
    }

    fn handle(&self, event: &Event, host: &Host) -> Result<Response> {
        if event.kind == EventKind::ToolAfter {
            return Ok(host.tool_output("").map(|output| self.redact(output)).unwrap_or_default());
        }
        let advice = match event.tool {
            Some(_) => "Have the code or command take it from an environment variable instead.",
            None => "Remove it, and tell the agent the name of an environment variable that holds it.",
        };
        let mut objections = Vec::new();
        for (place, text) in outgoing(event, host) {
            if let Some(secret) = self.0.secrets(&text).next() {
                let line = text[..secret.range.start].matches('\n').count() + 1;
                let reason = format!("Line {line} of {place} holds a secret ({}). {advice}", secret.kind);
                objections.push(Response::deny(reason).rule(secret.kind));
            } else if place == WRITTEN && text.contains(MARKER) {
                let reason =
                    "This writes a redaction marker, which may take a real secret's place. Edit around it.";
                objections.push(Response::ask(reason).rule("marker"));
            }
        }
        Ok(Response::strictest(objections))
    }
}

const WRITTEN: &str = "the text being written";

/// What the event would store, run or send. Text that an edit removes is left out, so that a
/// secret can be deleted.
fn outgoing(event: &Event, host: &Host) -> Vec<(&'static str, String)> {
    let text = |(at, action): (usize, &Action)| match action {
        Action::Run(command) => Some(("the command", command.text.clone())),
        Action::Write(_) => Some((WRITTEN, host.content(at)?)),
        Action::Read(_) | Action::Search(_) => Some(("", String::new())),
        _ => None,
    };
    let known: Option<Vec<_>> = event.actions.iter().enumerate().map(text).collect();
    let mut texts = known.filter(|texts| !texts.is_empty()).unwrap_or_else(|| {
        let mut texts = Vec::new();
        each_text(&mut host.tool_input("").unwrap_or_default(), &mut |_, text| {
            texts.push(("the tool's input", std::mem::take(text)))
        });
        texts
    });
    texts.extend(host.text().map(|text| ("the prompt", text)));
    texts
}

impl SecretGuard {
    fn redact(&self, mut output: Value) -> Response {
        let mut count = 0;
        each_text(&mut output, &mut |_, text| {
            let (mut clean, mut done) = (String::new(), 0);
            for secret in self.0.secrets(text) {
                clean.extend([&text[done..secret.range.start], MARKER, secret.kind, "]"]);
                (done, count) = (secret.range.end, count + 1);
            }
            if done > 0 {
                *text = clean + &text[done..];
            }
        });
        match count {
            0 => Response::pass(),
            _ => Response::pass()
                .rule("redacted")
                .set_output(&output)
                .message(format!("secret-guard found {count} secret(s) in a tool's output.")),
        }
    }
}

export_plugin!(SecretGuard);

#[cfg(test)]
mod tests;
