use wasmhook_sdk::Search;
use wasmhook_sdk::testing::{Given, configure};

use super::*;

fn rule(settings: &Value, given: &Given) -> Option<String> {
    given.send(&configure::<ProtectPaths>(settings.clone()).unwrap()).rule
}

fn search(path: &str, filter: Option<&str>, names_only: bool) -> Given {
    let search = Search { path: path.to_owned(), filter: filter.map(str::to_owned), names_only };
    Given::tool("Grep", json!({})).action(Action::Search(search))
}

#[test]
fn a_teams_lists_guard_their_own_kind_of_action() {
    let settings = json!({
        "deny_read": ["secrets/**"],
        "allow_read": ["secrets/README.md"],
        "deny_write": ["migrations/applied/**"],
        "ask_write": ["*.lock", "migrations"],
    });
    for (given, expected) in [
        (Given::write("migrations/applied/1.sql", ""), Some("deny-write")),
        (Given::delete("migrations"), Some("deny-write")),
        (Given::write("migrations/2.sql", ""), Some("ask-write")),
        (Given::write("web/yarn.lock", ""), Some("ask-write")),
        (Given::read("secrets/db"), Some("deny-read")),
        (search("/home/dev/project/secrets", None, false), Some("deny-read")),
        (search("/home/dev/project", Some("secrets/*.txt"), false), Some("deny-read")),
        (Given::tool("Write", json!({})).action(Action::Opaque), Some("opaque")),
        (
            Given::write("a.lock", "").action(Action::Read("/home/dev/project/secrets/db".into())),
            Some("deny-read"),
        ),
        (Given::read("secrets/README.md"), None),
        (Given::read("migrations/applied/1.sql"), None),
        (Given::write("secrets/db", ""), None),
        (Given::read(".env"), None),
    ] {
        assert_eq!(rule(&settings, &given).as_deref(), expected, "{:?}", given.event.actions);
    }
}

#[test]
fn credentials_are_refused_and_their_neighbours_are_not() {
    let settings = json!({"credentials": true});
    let secret = ".env api/.env.production prod.env .ENV ~/.ssh/id_ed25519 ~/.ssh/work /root/.aws/credentials \
                  ~/.config/gcloud/application_default_credentials.json ~/.kube/config tls/server.key privkey.pem \
                  cert-key.pem ~/.netrc";
    for path in secret.split_whitespace() {
        assert_eq!(rule(&settings, &Given::read(path)).as_deref(), Some("credentials"), "{path}");
    }
    let harmless = ".env.example .env.local.sample ~/.ssh/id_ed25519.pub ~/.ssh/known_hosts ~/.ssh/config \
                    ~/.aws/config src/env.rs .env.d.ts .env/bin/activate fullchain.pem cacert.pem src/key.rs";
    for path in harmless.split_whitespace() {
        assert_eq!(rule(&settings, &Given::read(path)), None, "{path}");
    }
    for (given, refused) in [
        (search("/home/dev/.ssh", None, false), true),
        (search("/home/dev/project", Some("**/.env*"), false), true),
        (search("/home/dev/project", Some("**/.env*"), true), false),
        (search("/home/dev/project", Some("*.rs"), false), false),
    ] {
        assert_eq!(rule(&settings, &given).is_some(), refused, "{:?}", given.event.actions);
    }
}

#[test]
fn changing_a_guardrail_is_asked_about() {
    let settings = json!({"guardrails": true, "host_paths": ["/home/dev/.cache/wasm[hook]"]});
    for (given, asked) in [
        (Given::write("wasmhook.toml", ""), true),
        (Given::write("~/.claude/settings.json", ""), true),
        (Given::write("~/.cache/wasm[hook]/a", ""), true),
        (Given::delete("~/.cache"), true),
        (Given::delete(".claude"), true),
        (Given::read("wasmhook.toml"), false),
        (Given::write(".vscode/settings.json", ""), false),
    ] {
        assert_eq!(rule(&settings, &given).is_some(), asked, "{:?}", given.event.actions);
    }
}

#[test]
fn settings_that_protect_nothing_are_refused() {
    for settings in [json!({}), json!({"deny_write": ["a/["]}), json!({"deny_writes": ["a"]})] {
        assert!(configure::<ProtectPaths>(settings).is_err());
    }
}
