//! Gives a fixed answer to whatever its hook's matchers select: policy with no compiler.

use serde::Deserialize;
use wasmhook_sdk::prelude::*;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    decision: Option<String>,
    #[serde(default)]
    reason: String,
    context: Option<String>,
    message: Option<String>,
    retry_after_ms: Option<u64>,
}

struct Rule(Response);

impl Plugin for Rule {
    type Settings = Settings;

    fn configure(settings: Settings) -> Result<Self> {
        let only_informs =
            settings.reason.is_empty() && (settings.context.is_some() || settings.message.is_some());
        let word = settings.decision.map(|word| word.to_ascii_lowercase());
        let decision = match (word.as_deref(), settings.retry_after_ms) {
            (None | Some("deny" | "retry"), Some(delay)) => Decision::Retry(delay),
            (_, Some(_)) => return Err("`retry_after_ms` only goes with `decision = \"deny\"`".into()),
            (Some("retry"), None) => return Err("a retry needs `retry_after_ms`".into()),
            (Some("deny"), None) => Decision::Deny,
            (Some("defer"), None) => Decision::Defer,
            (Some("ask"), None) => Decision::Ask,
            (Some("allow"), None) => Decision::Allow,
            (Some("pass"), None) => Decision::Pass,
            (None, None) if only_informs => Decision::Pass,
            _ => return Err("`decision` must be \"deny\", \"defer\", \"ask\", \"allow\" or \"pass\"".into()),
        };
        let mut response = Response::new(decision, settings.reason);
        if let Some(context) = settings.context {
            response = response.context(context);
        }
        if let Some(message) = settings.message {
            response = response.message(message);
        }
        Ok(Self(response))
    }

    fn wants(&self) -> Vec<String> {
        Vec::from_iter((self.0.decision == Decision::Allow).then(|| "approve".to_owned()))
    }

    fn handle(&self, _event: &Event, _host: &dyn Host) -> Result<Response> {
        Ok(self.0.clone())
    }
}

export_plugin!(Rule);

#[cfg(test)]
mod tests {
    use super::*;
    use wasmhook_sdk::testing::{Given, configure};

    #[test]
    fn answers_as_configured() {
        for (settings, expected) in [
            (json!({"decision": "deny", "reason": "No."}), Response::deny("No.")),
            (json!({"decision": "Ask"}), Response::ask("")),
            (json!({"decision": "deny", "retry_after_ms": 5}), Response::retry("", 5)),
            (json!({"context": "c", "message": "m"}), Response::pass().context("c").message("m")),
        ] {
            assert_eq!(Given::command("ls").send(&configure::<Rule>(settings).unwrap()), expected);
        }
    }

    #[test]
    fn refuses_settings_that_would_do_nothing_or_are_unclear() {
        for (settings, cause) in [
            (json!({}), "`decision` must be"),
            (json!({"reason": "No.", "message": "m"}), "`decision` must be"),
            (json!({"decision": "block"}), "`decision` must be"),
            (json!({"decision": "ask", "retry_after_ms": 5}), "only goes with"),
            (json!({"desicion": "deny"}), "unknown field `desicion`"),
        ] {
            let error = configure::<Rule>(settings).err().unwrap().to_string();
            assert!(error.contains(cause) && !error.contains("column"), "{error}");
        }
    }
}
