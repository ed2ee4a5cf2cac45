//! Signatures, and `add` from a file or a URL.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::{fs, thread};

use wasmhook_tests::{Project, Ran, bash, guest, hook, repository};

use crate::project;

/// Returns the config's line that requires the new key.
fn keygen(project: &Project, name: &str) -> String {
    project.feed(&["keygen", name, "--no-password"], "").stdout.lines().last().unwrap().to_owned() + "\n"
}

fn config(project: &Project) -> String {
    fs::read_to_string(project.home.join(".config/wasmhook/wasmhook.toml")).unwrap_or_default()
}

fn builtin(name: &str) -> String {
    repository().join(format!("host/builtin/{name}.wasm")).display().to_string()
}

#[test]
fn a_layer_that_lists_signers_runs_only_what_they_signed() {
    let project = project();
    let (plugin, signers) = (
        project.write("p.wasm", fs::read(guest("frozen-migrations")).unwrap()),
        keygen(&project, "team.key"),
    );
    keygen(&project, "other.key");
    let project = project.config(signers + &hook("p", plugin.to_str().unwrap(), ""));
    let sign = |key| assert_eq!(project.feed(&["sign", "p.wasm", "--key", key], "").code, 0);

    project.run(&bash("ls")).assert_failed_closed("is missing");
    sign("other.key");
    project.run(&bash("ls")).assert_failed_closed("not among the `signers`");
    sign("team.key");
    project.run(&bash("ls")).assert_silent();
    assert!(project.feed(&["inspect", "p.wasm", "--signer", "team.pub"], "").stdout.contains(", verified"));
    assert_eq!(project.feed(&["inspect", "p.wasm", "--signer", "other.pub"], "").code, 1);

    let signature = fs::read_to_string(project.root.join("p.wasm.minisig")).unwrap();
    project.write("p.wasm.minisig", format!("\u{feff}{}", signature.replace('\n', "\r\n")));
    project.run(&bash("ls")).assert_silent();
    fs::copy(guest("puppet"), &plugin).unwrap();
    project.run(&bash("ls")).assert_failed_closed("does not match");
    project.write("p.wasm.minisig", "nonsense");
    project.run(&bash("ls")).assert_failed_closed("not a minisign signature");

    assert!(project.feed(&["add", "p.wasm", "--yes"], "").stderr.contains("no valid signature"));
    assert!(project.feed(&["keygen", "team.key", "--no-password"], "").stderr.contains("there already"));
}

#[test]
fn add_asks_keeps_the_comments_and_asks_again_for_more() {
    for mine in
        ["", "# Mine.\n", "\u{feff}# Mine.\r\ndefaults = true  # Keep.\r\n\r\n[audit]\r\ncapture = false\r\n"]
    {
        let project = project().config(mine);
        let add = |plugin: &str, rest: &[&str]| {
            project.feed(&[&["add", &builtin(plugin), "--name", "x"], rest].concat(), "y\n")
        };
        let limit = ["--settings", "{ max = 1, per_seconds = 600 }", "--yes"];

        assert!(add("rate-limit", &["--yes"]).stderr.contains("--settings"));
        let unasked = add("rate-limit", &limit[..2]);
        assert!(unasked.stdout.contains("state = true") && unasked.stderr.contains("--yes"), "{unasked:?}");
        assert!(config(&project) == mine && !project.home.join(".config/wasmhook/plugins").exists());

        assert_eq!(add("rate-limit", &limit).code, 0);
        assert!(
            config(&project).starts_with(mine) && config(&project).contains("sha256 = "),
            "{}",
            config(&project)
        );
        assert_eq!([0, 1].map(|_| project.run(&bash("ls")).decision()), ["pass", "deny"]);

        // The first wants nothing more, and the second does.
        assert_eq!(add("rate-limit", &[]).code, 0);
        assert!(add("rate-limit", &["--mode", "shadow"]).stdout.contains("stops enforcing"));
        let limited = config(&project).replace("grants = { state = true }", "");
        let project = project.config(&limited);
        let more = project.feed(&["add", &builtin("rate-limit"), "--name", "x"], "");
        assert!(
            more.code == 1
                && more.stdout.contains("state = true")
                && config(&project) == limited
                && !limited.contains("shadow"),
            "{more:?}"
        );
    }
}

#[test]
fn a_plugin_does_not_take_over_another_hook_by_its_name() {
    let theirs =
        hook("frozen-migrations", "plugins/a.wasm", "source = 'a.wasm'\ngrants = { approve = true }");
    let project = project().config(&theirs);
    let ran = project.feed(&["add", guest("frozen-migrations").to_str().unwrap()], "");
    assert!(ran.code == 1 && ran.stdout.contains("approve") && config(&project) == theirs, "{ran:?}");
}

#[test]
fn add_downloads_over_https_and_a_failure_changes_nothing() {
    let (project, (tls, certificate)) = (project(), crate::tls());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (origin, tls) = (format!("https://{}", listener.local_addr().unwrap()), Arc::new(tls));
    thread::spawn(move || {
        let wasm = fs::read(guest("frozen-migrations")).unwrap();
        for stream in listener.incoming().flatten() {
            let secured =
                rustls::StreamOwned::new(rustls::ServerConnection::new(tls.clone()).unwrap(), stream);
            let (mut stream, mut head) = (BufReader::new(secured), String::new());
            while stream.read_line(&mut head).is_ok_and(|length| length > 2) {}
            let (status, length, body) = match head.split([' ', '?']).nth(1).unwrap_or_default() {
                "/v1/p.wasm" => (200, wasm.len(), &wasm[..]),
                "/cut.wasm" => (200, wasm.len(), &wasm[..1000]),
                "/page.wasm" => (200, 6, &b"<html>"[..]),
                _ => (404, 0, &[][..]),
            };
            let head =
                format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n");
            let _ = stream
                .get_mut()
                .write_all(&[head.as_bytes(), body].concat())
                .and_then(|()| stream.get_mut().flush());
        }
    });
    let roots = project.write("../roots.pem", certificate);
    let add =
        |url: String| Ran::of(project.command(&["add", "--yes", &url]).env("SSL_CERT_FILE", &roots), b"");

    for (path, cause) in [("gone", "404"), ("cut", "cannot download"), ("page", "HTML page")] {
        let ran = add(format!("{origin}/{path}.wasm?token=hunter2"));
        assert!(
            ran.stderr.contains(cause)
                && !ran.stderr.contains("hunter2")
                && !project.home.join(".config").exists(),
            "{ran:?}"
        );
    }
    assert!(add(origin.replace("https", "http")).stderr.contains("only downloaded over https"));
    assert_eq!(add(format!("{origin}/v1/p.wasm?token=hunter2")).code, 0);
    assert!(config(&project).contains("frozen-migrations") && !config(&project).contains("hunter2"));
}
