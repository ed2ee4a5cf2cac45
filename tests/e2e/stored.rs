//! What users have stored must open in every later version.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use wasmhook_tests::{Server, bash, repository};

use crate::project;

#[test]
fn format_1_opens_whole() {
    let project = project();
    let stored = |name: &str| fs::read(repository().join("tests/stored/1").join(name)).unwrap();
    for name in ["wasmhook.toml", "reacher.wasm", "reacher.wasm.minisig"] {
        project.write(name, stored(name));
    }
    // The names of these files are part of the format. They are digests of where the project is.
    let (root, digest) = (project.root.display(), |text: String| hex::encode(Sha256::digest(text)));
    for (name, place) in [
        ("trust.json", format!("trust/{}.json", digest(root.to_string()))),
        (
            "state.sqlite",
            format!("state/keeper-{}.sqlite", &digest(format!("{root}/wasmhook.toml\0keeper"))[..32]),
        ),
        ("audit.jsonl", "audit/audit.jsonl".to_owned()),
    ] {
        project.write(format!("../.local/state/wasmhook/{place}"), stored(name));
    }

    let logged: Value = serde_json::from_slice(&stored("audit.jsonl")).unwrap();
    assert_eq!(project.feed(&["log", "--json"], "").json(), logged);
    project.write("none.toml", "");
    assert_eq!(project.feed(&["replay", "--json", "--config", "none.toml"], "").json()["replayed"], 1);
    assert_eq!(project.run(&project.here(bash("get colour"))).json(), json!({"systemMessage": "green"}));
    assert_eq!(
        Server::start(&project, &[]).run(&project.here(bash("get colour"))).json()["systemMessage"],
        "green"
    );
}
