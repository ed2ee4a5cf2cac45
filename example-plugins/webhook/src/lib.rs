//! Posts events as JSON, with a `text` field that Slack and its kin show as it is.

use serde::Deserialize;
use wasmhook_sdk::HttpRequest;
use wasmhook_sdk::prelude::*;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Webhook {
    url: Option<String>,
    /// The variable that holds the URL, where that is a secret.
    url_env: Option<String>,
    /// The variable that holds a bearer token.
    token_env: Option<String>,
    /// Whether to send the tool's input and the prompt or message too.
    include_input: bool,
}

impl Plugin for Webhook {
    type Settings = Self;
    const EVENTS: &[&str] = &["notification", "turn.end", "error"];

    fn configure(settings: Self) -> Result<Self> {
        match (&settings.url, &settings.url_env) {
            (Some(url), None) => HttpRequest::get(url).origin().map(|_| settings),
            (None, Some(_)) => Ok(settings),
            _ => Err("set one of `url` and `url_env`".into()),
        }
    }

    fn wants(&self) -> Vec<String> {
        let origin =
            self.url.as_ref().and_then(|url| HttpRequest::get(url).origin().ok()).unwrap_or_default();
        let variables = self.url_env.iter().chain(&self.token_env).map(|name| format!("env:{name}"));
        variables.chain([format!("http:{origin}")]).collect()
    }

    fn handle(&self, event: &Event, host: &Host) -> Result<Response> {
        let url =
            self.url.clone().map_or_else(|| host.env(self.url_env.as_deref().unwrap_or_default()), Ok)?;
        let mut request = HttpRequest::post(url, &self.body(event, host));
        if let Some(name) = &self.token_env {
            request = request.header("authorization", format!("Bearer {}", host.env(name)?.trim()));
        }
        match host.fetch(&request)?.status {
            200..300 => Ok(Response::pass()),
            status => Err(format!("the webhook answered with status {status}").into()),
        }
    }
}

impl Webhook {
    fn body(&self, event: &Event, host: &Host) -> Value {
        let (tool, project) =
            (event.tool.as_ref().map(|tool| &tool.name), event.folders.project.rsplit('/').next());
        let about = tool.or(event.subject.as_ref()).map_or(String::new(), |about| format!(" ({about})"));
        let text = format!("{}: {}{about}", project.unwrap_or_default(), event.name);
        let mut body = json!({
            // In Slack's markup, `<!channel>` would notify everyone.
            "text": text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
            "event": event.name,
            "kind": event.kind.name(),
            "runtime": event.runtime,
            "session_id": event.session_id,
            "project": project,
            "tool": tool,
            "subject": event.subject,
        });
        if self.include_input {
            (body["tool_input"], body["message"]) = (json!(host.tool_input("")), json!(host.text()));
        }
        body
    }
}

export_plugin!(Webhook);

#[cfg(test)]
mod tests {
    use wasmhook_sdk::testing::{Given, World, configure};

    use super::*;

    const URL: &str = "https://hooks.example.com/secret-path";

    fn world(status: u16) -> World {
        World::granting(&["http:https://hooks.example.com", "env:HOOK"])
            .env("HOOK", URL)
            .env("TOKEN", "t")
            .reply(URL, status, "")
    }

    #[test]
    fn input_is_sent_only_when_asked_for_and_text_stays_text() {
        for include_input in [false, true] {
            let (plugin, world) = (
                configure::<Webhook>(json!({"url_env": "HOOK", "include_input": include_input})).unwrap(),
                world(200),
            );
            assert_eq!(
                Given::tool("<!here>", json!({"a": "private"})).inside(&world).send(&plugin),
                Response::pass()
            );
            let body = String::from_utf8(world.requests().remove(0).body).unwrap();
            assert!(
                body.contains("project: PreToolUse (&lt;!here&gt;)")
                    && body.contains("private") == include_input,
                "{body}"
            );
        }
    }

    #[test]
    fn a_failure_names_its_cause_and_not_the_url() {
        for (settings, status, cause) in [
            (json!({"url": URL}), 404, "status 404"),
            (json!({"url": URL, "token_env": "TOKEN"}), 200, r#"env = ["TOKEN"]"#),
        ] {
            let plugin = configure::<Webhook>(settings).unwrap();
            let error = Given::command("x")
                .inside(&world(status))
                .try_call(|event, host| plugin.handle(event, host))
                .unwrap_err()
                .to_string();
            assert!(error.contains(cause) && !error.contains("secret-path"), "{error}");
        }
        assert!(configure::<Webhook>(json!({"url": "hooks.example.com"})).is_err());
    }
}
